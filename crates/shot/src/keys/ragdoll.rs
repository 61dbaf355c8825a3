//! The keys of a `[[ragdoll]]`, and of a file of targets for a skeleton.

use manyworlds_physics::JointKind;

use super::Presence::*;
use super::ValueType::*;
use super::body::*;
use super::common::*;
use super::joint::{SWING, SWING_EVENLY, TWIST};
use super::number::*;
use super::spec::{KeySection, KeySpec, hidden, key, section};
use super::words;
use crate::limits;

pub const RAGDOLL: &[KeySection] = &[
    section("Figure", &[
        hidden("name", Text).required()
            .help("A name of its own, which its first body has too."),
        key("skeleton", "Skeleton", Text).required()
            .help("A BVH file, an FBX file with joints, or a glTF file with a skin."),
        CLIP, CLIP_START.shown(Always),
        key("height", "Height", Number(LENGTH)).otherwise("as in its file").shown(Always)
            .excludes(&["units", "scale"])
            .help("From sole to crown, in place of `units` and `scale`."),
        STATED_UNITS.shown(Removable).excludes(&["height"]), SCALE.shown(Removable).excludes(&["height"]), STATED_UP,
        POSITION.help("Where the clip's origin goes."), ROTATION, COLOR,
        key("pose", "Pose", Map(&Rotation)).shown(Removable)
            .help("Turns joints in their own axes, on every frame of the clip."),
        key("joints", "Limbs", Map(&Table(LIMB.keys))).shown(Removable)
            .help("Changes the limbs that these joints carry."),
        ID,
    ]),
    section("Fall", &[
        RELEASE.default("0").example("$first").shown(Always)
            .help("When physics takes it over from its clip."),
        // It is relaxed: limbs fall under their own weight, but do not flail.
        FIRMNESS.default("0.15"),
        VELOCITY.label("Shove")
            .help("What the whole figure gains at its release, on top of the clip's own velocity."),
        SPIN.help("The spin that it gains then."),
        IGNORE, IGNORE_SEVERAL,
    ]),
    MAY_VARY,
    section("Material", &[
        MASS.otherwise("70 kg at 1.75 m").shown(Always)
            .help("A human's goes by the cube of its height. Any other figure has the density of water."),
        // Flesh and clothes grip, and hardly bounce.
        FRICTION.default("0.6"), STATIC_FRICTION, BOUNCE.default("0.1"), COMBINE, COMBINE_EACH, DRAG,
    ]),
];

const FIRMNESS: KeySpec = key("stiffness", "Stiffness", Number(FRACTION)).shown(Always)
    .help("From 0, which is limp, to 1, which holds its pose.");

pub const LIMB_KINDS: [(&str, JointKind); 3] =
    [("ball", JointKind::Ball), ("hinge", JointKind::Hinge), ("fixed", JointKind::Fixed)];
const KIND: KeySpec = key("kind", "Kind", Words(&words(&LIMB_KINDS))).shown(Removable).takes(&["axis"])
    .help("Makes it another kind of joint.");
const AXIS: KeySpec = key("axis", "Axis", Direction).shown(Given)
    .help("The axis of a hinge, in the skeleton's rest pose.");

/// One entry of a ragdoll's `joints`.
pub const LIMB: KeySection = section("This limb", &[
    FIRMNESS.label("Its stiffness").otherwise("the figure's").example("$stiffness"),
    TWIST.shown(Always).needs(&["twists"]),
    SWING.shown(Always).needs(&["swings"]), SWING_EVENLY,
    MASS.label("Its mass").otherwise("its share").shown(Always)
        .help("The mass of this limb."),
    RADIUS.example("0.05").shown(Always)
        .help("The radius of its capsules."),
    KIND, AXIS,
]);

/// A file of targets for inverse kinematics.
pub const TARGETS: &[KeySpec] = &[
    hidden("reach", List(&Table(&[
        hidden("joint", Text).required(),
        hidden("offset", PLACE),
        hidden("position", PLACE).required(),
        hidden("from", Text),
        hidden("during", Span),
        hidden("fade", Lapse),
        hidden("tolerance", Number(ranged("m", 0.001, 1e-9..=limits::COORDINATE))),
    ]))),
    hidden("limit", List(&Table(&[
        hidden("joint", Text).required(), hidden("free", Flag), KIND, AXIS, TWIST, SWING,
    ]))),
    hidden("anatomy", Flag).default("true"),
];
