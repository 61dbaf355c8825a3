//! The keys of a `[[joint]]`.

use manyworlds_physics::JointKind;

use super::Presence::*;
use super::ValueType::{self, *};
use super::common::*;
use super::number::*;
use super::spec::{KeySection, KeySpec, key, section};
use super::words;

pub const JOINT_KINDS: [(&str, JointKind); 7] = [
    ("ball", JointKind::Ball),
    ("hinge", JointKind::Hinge),
    ("universal", JointKind::Universal),
    ("slider", JointKind::Slider),
    ("fixed", JointKind::Fixed),
    ("rope", JointKind::Generic),
    ("generic", JointKind::Generic),
];
const ANCHORED: &[&str] = &["ball", "hinge", "universal", "slider", "fixed", "generic"];
const MOVABLE: &[&str] = &["ball", "hinge", "universal", "slider"];
const LIMITED: &[&str] = &["ball", "hinge", "universal", "slider", "rope", "generic"];
const SWINGING: &[&str] = &["ball", "universal"];

pub const JOINT: KeySection = section("Joint", &[
    NAME,
    key("kind", "Kind", Words(&words(&JOINT_KINDS))).required()
        .help("A ball turns every way. A hinge only twists, a universal swings, and a slider travels."),
    key("bodies", "Bodies", Bodies(2)).required()
        .help("The base and the moving body, or one body to join to the world."),
    key("anchor", "Anchor", PLACE).example(ZERO).shown(Always).of_kinds(ANCHORED)
        .help("Where it is in the world, at the start. A slider, a fixed joint or a generic one needs none."),
    ANCHORS.of_kinds(&["rope"]),
    key("length", "Length", Number(unsigned("m", 0.005))).otherwise("as at the start").example("1.0")
        .of_kinds(&["rope"])
        .help("The greatest distance between the anchors."),
    key("length", "Length range", Numbers(2, unsigned("m", 0.005))).shown(Removable).example("[0.0, 1.0]")
        .of_kinds(&["rope"])
        .help("The least and the greatest. Equal ends make a rod."),
    SOFT.of_kinds(&["rope"])
        .help("Makes it elastic beyond its length."),
    key("axis", "Axis", Direction).otherwise("toward the moving body").example("[0.0, 0.0, 1.0]")
        .of_kinds(ANCHORED)
        .help("In the world, at the start. A hinge and a slider need one."),
    key("side", "Side", Direction).example("[1.0, 0.0, 0.0]").of_kinds(&["ball", "universal", "generic"])
        .help("A direction across the axis. A universal joint's pins are `side` and `axis` × `side`."),
    TWIST.of_kinds(&["ball", "hinge"]),
    SWING.of_kinds(SWINGING), SWING_EVENLY.of_kinds(SWINGING),
    key("travel", "Travel limits", Numbers(2, METRES)).example("[-0.2, 0.2]").of_kinds(&["slider"])
        .help("The least and the greatest travel along the axis, from the start pose."),
    key("bounce", "Bounce", Number(FRACTION)).default("0").example("0.5").of_kinds(LIMITED)
        .help("The share of its speed that it keeps when it meets a hard limit, or a rope pulls taut."),
    key("friction", "Friction", Number(strength("N·m", 0.002))).default("0").example("0.01").of_kinds(MOVABLE)
        .help("A torque that resists turning. On a slider it is a force."),
    SPRING.example("{ stiffness = 0.01 }").of_kinds(MOVABLE),
    MOTOR.example("{ speed = 90 }").of_kinds(&["ball", "hinge", "slider"]),
    key("linear", "Travel", FREEDOMS).example("{}").of_kinds(&["generic"])
        .help("Its travel along each axis, in metres. An axis that is left out is free."),
    in_a_word("linear", "Travel").of_kinds(&["generic"]),
    key("angular", "Turning", FREEDOMS).example("{}").of_kinds(&["generic"])
        .help("Its turning about each axis, in degrees. An axis that is left out is free."),
    in_a_word("angular", "Turning").of_kinds(&["generic"]),
    key("collide", "Collide", Flag).otherwise("only on a rope").example("true")
        .help("Whether its bodies collide with each other while it holds."),
    key("breaks_under", "Breaks under", Number(strength("N", 1.0))).otherwise("no limit").example("1000")
        .help("The force above which it lets go for good."),
    DURING.help("When it holds."),
    key("during", "Spans", List(&Span)).shown(Removable)
        .help("Several such spans, between which it lets go."),
]);

pub const TWIST: KeySpec = key("twist", "Twist limits", Numbers(2, ranged("°", 0.5, -180.0..=180.0)))
    .example("[-45, 45]")
    .help("The least and the greatest turn about the axis, or a hinge's angle.");
const HALF_ANGLE: NumberSpec = ranged("°", 0.5, 0.0..=179.0);
pub const SWING: KeySpec = key("swing", "Swing limits", Numbers(2, HALF_ANGLE)).example("[45, 45]")
    .help("The half-angles of a cone that the axis stays in. The first is for turns about `side`.");
pub const SWING_EVENLY: KeySpec = key("swing", "Swing cone", Number(HALF_ANGLE)).shown(Removable).example("45")
    .help("The half-angle of a round cone.");

const STIFFNESS: KeySpec = key("stiffness", "Stiffness", Number(strength("", 0.05))).default("0")
    .shown(Always)
    .help("In N·m for each degree, or for a travel in N/m.");
const DAMPING: KeySpec = key("damping", "Damping", Number(strength("", 0.005))).default("0").shown(Always)
    .help("In N·m for each degree a second, or for a travel in N·s/m.");
const STRENGTH: KeySpec = key("strength", "Strength", Number(strength("", 0.05))).otherwise("no limit")
    .example("1.0")
    .help("The greatest torque or force that it gives.");
const SOFT: KeySpec = key("soft", "Soft", Table(&[STIFFNESS, DAMPING])).example("{ stiffness = 100 }");
const SPRING: KeySpec = key("spring", "Spring", Table(&[
    STIFFNESS, DAMPING,
    key("rest", "Rest", Number(signed("", 0.1))).default("0")
        .help("The twist in degrees, or the travel in metres, that it pulls toward."),
    STRENGTH,
])).help("Pulls the swing to 0, and the twist or the travel to `rest`.");
const MOTOR: KeySpec = key("motor", "Motor", Table(&[
    key("speed", "Speed", Number(signed("", 1.0))).required()
        .help("In degrees a second, or for a travel in m/s."),
    STRENGTH,
])).help("Drives the twist or the travel at a steady speed.");

/// The limits that each word stands for.
pub const FREEDOM_WORDS: [(&str, Option<[f64; 2]>); 2] = [("locked", Some([0.0; 2])), ("free", None)];
const FREEDOMS: ValueType = Table(&[
    freedom("x", "X"), in_a_word("x", "X"),
    freedom("y", "Y"), in_a_word("y", "Y"),
    freedom("z", "Z"), in_a_word("z", "Z"),
]);

const fn freedom(name: &'static str, label: &'static str) -> KeySpec {
    const KEYS: &[KeySpec] = &[
        key("limits", "Limits", Numbers(2, signed("", 0.01))).example("[0, 0]").takes(&["soft"])
            .help("From the start pose. Equal ends lock the axis there. Angles may be up to 360° apart."),
        SOFT.needs(&["limits"])
            .help("Lets it pass its limits, against a spring."),
        SPRING.example("{ stiffness = 1 }")
            .help("Pulls it toward `rest`."),
        MOTOR.example("{ speed = 1 }")
            .help("Drives it. With `speed = 0` and a `strength`, it is friction."),
    ];
    key(name, label, Table(KEYS)).example("{ limits = [0, 0] }")
        .help("The limits, spring and motor of this axis.")
}

const fn in_a_word(name: &'static str, label: &'static str) -> KeySpec {
    const WORDS: &[&str] = &words(&FREEDOM_WORDS);
    key(name, label, Words(WORDS)).shown(Removable).help("Locks it or frees it altogether.")
}
