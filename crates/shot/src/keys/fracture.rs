//! The keys of a body's `fracture`, and of `[[glue]]`.

use manyworlds_fracture::{FracturePattern, MOST_PIECES};

use super::Presence::*;
use super::ValueType::*;
use super::arrangement::SEED;
use super::common::*;
use super::number::*;
use super::spec::{KeySection, KeySpec, key, section};
use super::words;

pub const FRACTURE_PATTERNS: [(&str, FracturePattern); 6] = [
    ("even", FracturePattern::Even),
    ("near", FracturePattern::Near(None)),
    ("radial", FracturePattern::Radial { center: None, axis: None }),
    ("splinters", FracturePattern::Splinters(None)),
    ("bricks", FracturePattern::Bricks(None)),
    ("shells", FracturePattern::Shells),
];

pub const FRACTURE: KeySpec = key("fracture", "Fracture", ShortTable(&[
    key("pieces", "Pieces", Whole(ranged("", 0.5, 2.0..=MOST_PIECES as f64))).default("30").shown(Always)
        .help("About how many pieces it is cut into."),
    BREAKS_AT,
    key("pattern", "Pattern", Words(&words(&FRACTURE_PATTERNS))).default("\"even\"").shown(Always)
        .help("How the cuts run. With `shells` there are none: the mesh is already in pieces."),
    SEED.help("Each number cuts it another way."),
    key("point", "Point", PLACE).otherwise("its middle").example(ZERO)
        .help("For `near` and `radial`: where the pieces are finest, in the body's own frame."),
    key("axis", "Axis", Direction).otherwise("across its thinnest side").example("[0.0, 0.0, 1.0]")
        .help("For `radial`: the direction of the blow, about which the cracks spread."),
    key("grain", "Grain", Direction).otherwise("along its longest side").example("[0.0, 1.0, 0.0]")
        .help("For `splinters`: the direction in which they are long."),
    key("brick", "Brick", Numbers(3, LENGTH)).otherwise("by `pieces`").example("[0.22, 0.07, 0.1]")
        .help("For `bricks`: the length, height and depth of one, in place of `pieces`."),
    GAP.help("For `shells`: pieces that are nearer than this hold together."),
    key("rough", "Rough", Number(FRACTION)).default("0").example("0.7")
        .help("How jagged the cuts look. They collide as if they were flat."),
    key("inside", "Inside", ShortTable(&[
        key("color", "Colour", Color).otherwise("the body's, or grey").example("'#c8c8c8'").shown(Always)
            .help("The colour of the cut faces."),
        key("picture", "Picture", Text).shown(Removable)
            .help("A PNG or a JPEG that repeats across them."),
        key("size", "Picture size", Number(LENGTH)).otherwise("the body's longest side").example("0.2")
            .help("The side of the square that one picture covers."),
    ])).example("{ color = '#c8c8c8' }")
        .help("How the cut faces look."),
    key("thickness", "Thickness", Number(LENGTH)).otherwise("1% of its diagonal").example("0.004")
        .help("The thickness that an open sheet is given, such as a pane or a paper cup."),
])).example("{ pieces = 30 }").even_if_fixed().unless(&["plane"])
    .help("Cuts it into pieces, `name.1`, `name.2` and so on. They are one body until a blow parts them.");

const BREAKS_AT: KeySpec = key("breaks_at", "Breaks at", Number(unsigned("m/s", 0.02))).default("3")
    .shown(Always)
    .help("The slowest approach that does damage.");
const GAP: KeySpec = key("gap", "Gap", Number(unsigned("m", 0.0002))).otherwise("by their size").example("0.003");

pub const GLUE: KeySection = section("Glue", &[
    NAME,
    key("bodies", "Bodies", GROUPS).required()
        .help("Those of these that touch at the start are joined. They may be fixed."),
    BREAKS_AT,
    GAP.help("Bodies that are nearer than this count as touching."),
]);
