//! The keys of a body's `arrange`.

use super::Presence::*;
use super::ValueType::*;
use super::common::*;
use super::number::*;
use super::spec::{KeySpec, hidden, key};
use super::words;
use crate::{ArrangementKind, limits};

const COUNT: NumberSpec = ranged("", 0.2, 1.0..=limits::TABLES as f64);
const GAP: NumberSpec = unsigned("m", 0.0005);

/// The studio shows its keys in a section of their own.
pub const ARRANGE: KeySpec = hidden("arrange", Table(ARRANGEMENT)).example("{ kind = 'row', count = 5 }")
    .help("In place of `count` and `scatter`, lays the copies out as a row, a wall, along a curve and so on.");

const ARRANGEMENT: &[KeySpec] = &[
    key("kind", "Kind", Words(&words(&ArrangementKind::WORDS))).required()
        .help("The pattern."),
    key("count", "Copies", Whole(COUNT)).shown(Always).example("10").of_kinds(&["row", "curve", "surface"])
        .help("How many there are. A curve without it has as many as fit."),
    key("across", "Across", Whole(COUNT)).default("1").shown(Always)
        .of_kinds(&["grid", "wall", "ring", "tower"])
        .help("How many lie side by side in one layer."),
    key("high", "High", Whole(COUNT)).default("1").shown(Always)
        .of_kinds(&["grid", "wall", "ring", "pyramid", "tower"])
        .help("How many layers there are."),
    key("deep", "Deep", Whole(COUNT)).default("1").shown(Always).of_kinds(&["grid"])
        .help("How many lie one behind another."),
    key("square", "Square", Flag).default("false").shown(Always).of_kinds(&["pyramid"])
        .help("Each layer is a square, and not a row."),
    key("gap", "Gap", Number(GAP)).otherwise("by its size").shown(Always)
        .help("The room between neighbours in one layer."),
    key("rise", "Gap above", Number(GAP)).default("0").example("0.05").of_kinds(&["grid"])
        .help("The room between layers. Without it, each rests on the one below."),
    key("twist", "Twist", Number(ranged("°", 0.5, -180.0..=180.0))).otherwise("0, or 90 if `across` is over 1")
        .example("10").of_kinds(&["tower"])
        .help("How far each layer is turned against the one below."),
    key("points", "Points", List(&PLACE)).example("[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0]]").shown(Given)
        .of_kinds(&["curve"])
        .help("The curve passes smoothly through these. They are measured from the body's `position`, along its axes."),
    key("closed", "Closed", Flag).default("false").shown(Always).of_kinds(&["curve"])
        .help("The curve returns to its first point."),
    key("on", "On", GROUPS).example("$other").of_kinds(&["row", "grid", "curve", "surface"])
        .help("Each copy is set down on these bodies, and leans with their surface."),
    key("area", "Area", Numbers(2, LENGTH)).otherwise("all of `on`").example("[1.0, 1.0]").of_kinds(&["surface"])
        .help("The size along X and Z of the part to cover, about the body's `position`. A plane needs one."),
    key("slope", "Steepest", Number(ranged("°", 0.5, 0.0..=80.0))).default("15").of_kinds(&["surface"])
        .help("Steeper parts stay bare."),
    SEED.of_kinds(&["surface"]),
    key("turn", "Turn each", Rotation).default(ZERO)
        .help("How each copy is turned in its place. The body's `rotation` turns the whole."),
];

pub const SEED: KeySpec = key("seed", "Seed", Whole(ranged("", 1.0, 0.0..=i32::MAX as f64))).default("0")
    .shown(Always)
    .help("Each number scatters them another way.");
