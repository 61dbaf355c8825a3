//! Keys that several kinds of table have.

use super::Presence::*;
use super::ValueType::{self, *};
use super::number::*;
use super::spec::{KeySpec, hidden, key};

pub const PLACE: ValueType = Numbers(3, METRES);
pub const GROUPS: ValueType = Bodies(usize::MAX);
pub const ZERO: &str = "[0, 0, 0]";

pub const NAME: KeySpec = key("name", "Name", Text).example("$name")
    .help("What messages call it.");
pub const POSITION: KeySpec = key("position", "Position", PLACE).default(ZERO).shown(Always).even_if_fixed()
    .help("Where its origin is.");
pub const ROTATION: KeySpec = key("rotation", "Rotation", Rotation).default(ZERO).shown(Always)
    .even_if_fixed()
    .help("How it is turned: about X, then Y, then Z.");
pub const DURING: KeySpec = key("during", "Frames", Span).otherwise("always").example("[$first, $end]")
    .help("When it acts.");
pub const BODY_NAME: KeySpec = key("body", "Body", BodyName).required()
    .help("The body that it applies to.");
pub const ANCHORS: KeySpec = key("anchors", "Anchors", Two(&[
    key("0", "From", PLACE).shown(Given), key("1", "To", PLACE).shown(Given),
])).otherwise("the two centres of mass").shown(Given).example("[$start, $most]")
    .help("Its ends at the start, in the order of `bodies`. With one body, the second is on the world.");
pub const PRESET: KeySpec = key("vary", "Preset", Preset).shown(Always)
    .help("A preset: limits that suit the body's size and speed.");
pub const PRESET_IN_TABLE: KeySpec = hidden("vary.preset", Preset)
    .help("The same, beside limits of its own, which win.");

pub const KEY_TIME: KeySpec = key("time", "Frame", AnyTime).required()
    .help("The time of this keyframe, later than that of the one before.");
/// Whether a body is at rest as it arrives at a keyframe, and as it leaves.
pub const EASES: [(&str, [bool; 2]); 4] =
    [("none", [false, false]), ("in", [true, false]), ("out", [false, true]), ("both", [true, true])];
pub const ANIMATION: KeySpec = key("animation", "Keyframes", List(&Table(&[
    KEY_TIME,
    POSITION.otherwise("from the keyframes around it").example(ZERO),
    ROTATION.otherwise("from the keyframes around it").example(ZERO),
    key("ease", "Ease", Words(&super::words(&EASES))).default("\"none\"").shown(Always)
        .help("With `in` it slows to a stop as it arrives here, and with `out` it leaves from rest."),
]))).example("[{ time = $now, position = $start, rotation = $turn }]")
    .help("Keyframes that it follows.");

const NOT_A_BOX: &[&str] = &["center", "radius", "camera", "rect"];
const NOT_A_SPHERE: &[&str] = &["min", "max", "camera", "rect"];

pub const MIN: KeySpec = key("min", "From", PLACE).shown(Given)
    .example("$least").excludes(NOT_A_BOX).brings(&[("max", "$most")])
    .help("The lowest corner of a box.");
pub const MAX: KeySpec = key("max", "To", PLACE).shown(Given)
    .example("$most").excludes(NOT_A_BOX).brings(&[("min", "$least")])
    .help("Its highest corner.");
pub const CENTER: KeySpec = key("center", "Centre", PLACE).shown(Given)
    .help("The centre of a sphere.");
pub const RADIUS: KeySpec = key("radius", "Radius", Number(LENGTH)).shown(Given)
    .help("Its radius.");
pub const REGION_CENTER: KeySpec = CENTER.example("$middle").excludes(NOT_A_SPHERE).brings(&[("radius", "$around")]);
pub const REGION_RADIUS: KeySpec = RADIUS.example("$around").excludes(NOT_A_SPHERE).brings(&[("center", "$middle")]);

pub const FILE: KeySpec = key("file", "File", Text).required()
    .help("Its path, from the shot's own file.");
pub const UNITS: KeySpec = key("units", "Units", Words(&["m", "cm", "mm", "in", "ft"])).default("\"m\"")
    .help("The unit of length that the file was made in.");
pub const UP: KeySpec = key("up", "Up axis", Words(&["y", "z"])).default("\"y\"")
    .help("The axis that is up in the file.");
pub const STATED_UNITS: KeySpec = UNITS.otherwise("what the file states, or `\"m\"`").example("'m'");
pub const STATED_UP: KeySpec = UP.otherwise("what the file states, or `\"y\"`").example("'y'");
pub const FACTOR: NumberSpec = ranged("", 0.01, 1e-12..=1e12);
pub const SCALE: KeySpec = key("scale", "Scale", Number(FACTOR)).default("1")
    .help("A factor on its size, applied after `units` and `up`.");
pub const CLIP: KeySpec = key("clip", "Clip", Text).otherwise("the first").shown(Removable)
    .help("The name of an animation in a glTF file, or of a take in an FBX file.");
pub const CLIP_START: KeySpec = key("start", "Clip from", ClipTime).otherwise("its first motion").example("0")
    .help("Where the clip is when the shot starts: seconds, or its own frame counted from 0.");

pub const TRACK: KeySpec = key("track", "Track", ShortTable(&[
    FILE.label("Track file"), UNITS, UP,
    key("body", "Named", Text).shown(Removable)
        .help("Which body to read, if the file's `body` column names several."),
    key("fps", "Frame rate", Number(ranged("fps", 0.1, 1e-3..=1e6))).otherwise("the shot's").example("24")
        .help("For a track that has a `frame` column and no `time`."),
    key("range", "Range", Numbers(2, ranged("s", 0.01, f64::MIN..=f64::MAX))).otherwise("all")
        .shown(Removable)
        .help("Which rows to use, in the track's own seconds."),
    key("start", "Starts on", AnyTime).default("0").excludes(&["end"])
        .help("The time in the shot of its first row."),
    key("end", "Ends on", AnyTime).example("$now").excludes(&["start"])
        .help("In place of `start`, that of its last row. With 0, the shot begins where the track stops."),
])).shown(Given)
    .help("A measured motion to follow, from a CSV file.");
