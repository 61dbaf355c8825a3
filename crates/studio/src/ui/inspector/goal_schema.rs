//! Every key that a goal can hold, with how it is shown.

use toml_edit::Value;

use super::field::Kind::{self, *};
use super::field::{Field, Section, field, given, optional, scale, signed, unsigned};
use super::schema::{METRES, NAME, PLACE, SIZE, TRACK, ZERO};

#[rustfmt::skip]
const REGION: Kind = Group(&[
    given("min", "From", PLACE), given("max", "To", PLACE), given("center", "Centre", PLACE), given("radius", "Radius", Number(SIZE)),
    given("camera", "Seen from", Camera), given("rect", "Rectangle", Numbers(4, scale("", 0.002, -10.0, 10.0))),
]);
const FACE_UP: Field = optional("up", "Face up", Face, "'+y'").excludes(&["rotation"]);
const TURNED: Field = optional("rotation", "Rotation", Rotation, "$turn").excludes(&["up"]);
#[rustfmt::skip]
const FACING: Field = optional("facing", "Facing", Group(&[
    field("axis", "Side", Face, "'+y'").form(Value::is_str),
    field("axis", "Direction", Numbers(3, signed("", 0.01)), "[0.0, 1.0, 0.0]").form(Value::is_array),
    field("toward", "Point", PLACE, "$eye").form(Value::is_array),
    field("toward", "Camera", Camera, "$camera").form(|it| !it.is_array()).needs(&["cameras"]),
]), "{ axis = '+y', toward = $viewer }");
#[rustfmt::skip]
const SCREEN: Field = optional("screen", "On screen", Group(&[
    field("camera", "Camera", Camera, "$camera"),
    field("at", "Place", SomeAxes(2, scale("", 0.002, -10.0, 10.0)), ZERO).tip("Across and down, from 0 at the picture's left and top to 1"),
    field("within", "Within", Number(scale("", 0.001, 1e-4, 10.0)), "0.01").tip("In heights of the picture"),
]), "{ camera = $camera, at = [0.5, 0.5] }").needs(&["cameras"]);
const SHARE: Kind = Number(scale("", 0.005, 0.01, 1.0));
const SEEN_BY: Field = field("camera", "Camera", Camera, "$camera");
const THROUGH: Field = optional("through", "Through", Bodies(usize::MAX), "[$other]")
    .tip("These hide nothing, as glass does not");
#[rustfmt::skip]
const VISIBLE: Field = optional("visible", "Visible to", Group(&[
    SEEN_BY, field("share", "At least", SHARE, "0.9").tip("The share of the body that must show"), THROUGH,
]), "$camera").needs(&["cameras"]).excludes(&["hidden"]);
#[rustfmt::skip]
const HIDDEN: Field = optional("hidden", "Hidden from", Group(&[
    SEEN_BY, field("share", "Less than", SHARE, "0.01").tip("The share of the body that may show"), THROUGH,
]), "$camera").needs(&["cameras"]).excludes(&["visible"]);

const COUNT: Kind = Number(scale("", 1.0, 0.0, 1e3));
const COUNTS: Kind =
    Group(&[optional("min", "At least", COUNT, "1"), optional("max", "At most", COUNT, "9")]);
/// What cannot go with an event, or would not mean what it did.
const OTHER_MOMENTS: &[&str] =
    &["bounce", "settles", "at", "time", "during", "resting", "times", "hits_in_order"];
#[rustfmt::skip]
const EVENTS: Section = ("Events", &[
    optional("bounce", "At bounce", Number(scale("", 1.0, 1.0, 1e3)), "1").excludes(OTHER_MOMENTS).tip("The goal's moment is this bounce"),
    optional("settles", "Settles on", Frame, "$rest").form(|it| !it.is_bool() && !it.is_array()).excludes(OTHER_MOMENTS).tip("The frame on which it comes to rest for good"),
    given("settles", "Settles in", Frames).form(Value::is_array).removable(),
    given("settles", "As it settles", Flag).form(Value::is_bool).removable(),
    optional("bounces", "Bounces", COUNT, "2").form(|it| !it.is_inline_table()).tip("As a viewer would count them"),
    given("bounces", "Bounces", COUNTS).form(Value::is_inline_table).removable(),
]);
const EVERY: Field = optional("all", "Every body", Flag, "true").tip("Instead of any one of them");
const SPEEDS: &[Field] = &[
    optional("min", "At least", Number(unsigned("m/s", 0.02)), "0.0"),
    optional("max", "At most", Number(unsigned("m/s", 0.02)), "10.0"),
];

#[rustfmt::skip]
pub const CRITERION: &[Section] = &[("All at one moment", &[
    field("body", "Body", Bodies(usize::MAX), "[]").tip("Any of these"),
    field("at", "When", When, "''"),
    FACE_UP, TURNED, FACING, SCREEN, VISIBLE, HIDDEN,
    optional("resting", "At rest", Flag, "true"),
    optional("inside", "Inside", REGION, "$box"),
    optional("outside", "Outside", REGION, "$box"),
    optional("hits", "Hits", Bodies(usize::MAX), "$other").excludes(&["hits_in_order"]).takes(&["times"]).tip("Any of these"),
    optional("times", "Times", Number(scale("", 1.0, 1.0, 1e3)), "1").needs(&["hits"]),
    optional("hits_in_order", "Hits in order", Bodies(usize::MAX), "[$other]").excludes(&["hits", "times"]),
    optional("speed", "Speed", Group(SPEEDS), "{ max = 1.0 }"),
    optional("in_view", "In view of", Camera, "$camera").needs(&["cameras"]),
    optional("out_of_view", "Out of view of", Camera, "$camera").needs(&["cameras"]),
    optional("angle", "Within", Number(scale("°", 0.2, 0.01, 180.0)), "10").needs(&["up", "rotation", "facing"]),
    EVERY, NAME,
]), EVENTS];

#[rustfmt::skip]
pub const KEY: &[Section] = &[("Target", &[
    field("body", "Body", Bodies(usize::MAX), "[]").tip("Any of these"),
    field("time", "When", When, "''"),
    optional("position", "Position", SomeAxes(3, METRES), "$here"),
    FACE_UP, TURNED, FACING, SCREEN, VISIBLE, HIDDEN,
    optional("velocity", "Velocity", SomeAxes(3, signed("m/s", 0.02)), "$velocity"),
    optional("spin", "Spin", SomeAxes(3, signed("°/s", 4.0)), "$spin"),
    field("tolerance", "Tolerance", Number(scale("m", 0.0002, 1e-5, 100.0)), "0.001").needs(&["position", "velocity"]),
    field("angle", "Angle", Number(scale("°", 0.1, 0.01, 1e4)), "1").needs(&["up", "rotation", "facing", "spin"]),
    EVERY, NAME,
]), EVENTS];

#[rustfmt::skip]
pub const FOLLOW: &[Section] = &[("Path", &[
    field("body", "Body", Body, "''"),
    TRACK,
    optional("tolerance", "Tolerance", Number(scale("m", 0.001, 1e-5, 100.0)), "0.05").tip("How far from the path the body may typically be"),
    given("timing", "Timing", Words(&["exact", "free"])),
    optional("angle", "Angle", Number(scale("°", 0.2, 0.01, 180.0)), "15").needs(&["track"]),
    optional("during", "Frames", Frames, "[$first, $end]"),
    NAME,
])];
