//! The keys of a `[[want]]`, an `[[avoid]]`, a `[[key]]`, a `[[follow]]` and a `[[formation]]`.

use super::Presence::*;
use super::ValueType::{self, *};
use super::common::*;
use super::number::*;
use super::spec::{KeySection, KeySpec, hidden, key, section};
use crate::limits::COORDINATE;

/// Of a want or an avoid.
pub const CRITERION: &[KeySection] = &[section("All at one moment", &[
    BODIES,
    key("at", "When", Moment).otherwise("any moment").shown(Always)
        .help("When it must hold."),
    WINDOW, FACE_UP, AXIS_UP, TURNED, FACING, SCREEN, VISIBLE, HIDDEN, STANDING, THROUGH_HOOP,
    ON_TOP_OF, IN_ROW, RELATIVE_TO.needs(&["inside", "outside"]),
    key("resting", "At rest", Flag).example("true")
        .help("Whether it moves under 2 mm and 1° a second."),
    key("inside", "Inside", REGION).example("$box")
        .help("Its origin is in this box, sphere, or part of a camera's picture."),
    key("outside", "Outside", REGION).example("$box")
        .help("Its origin is not."),
    key("hits", "Hits", GROUPS).example("$other").excludes(&["hits_in_order", "on_top_of"]).takes(&["times"])
        .help("It touches any of these."),
    key("times", "Times", COUNT_FROM_1).otherwise("at least once").example("1").needs(&["hits"])
        .help("How often it `hits`. Touches of one body under 0.04 s apart count as one."),
    key("times", "Times between", Table(&bounds(COUNT_FROM_1, ["1", "9"]))).shown(Removable)
        .example("{ min = 1 }").needs(&["hits"])
        .help("The least and the most times."),
    key("hits_in_order", "Hits in order", GROUPS).example("[$other]").excludes(&["hits", "times", "on_top_of"])
        .help("It touches each of these in turn. Other conditions hold while it touches the last."),
    key("speed", "Speed", Table(&bounds(Number(unsigned("m/s", 0.02)), ["0.0", "10.0"])))
        .example("{ max = 1.0 }")
        .help("Bounds on the speed of its centre of mass."),
    key("in_view", "In view of", CameraName).example("$camera").needs(&["cameras"])
        .help("Its origin is within this camera's picture. Other bodies do not hide it."),
    key("out_of_view", "Out of view of", CameraName).example("$camera").needs(&["cameras"])
        .help("Its origin is not."),
    ANGLE.label("Within").default("10").needs(&["up", "rotation", "facing", "standing"])
        .help("How nearly `up`, `facing`, `rotation` and `standing` must hold."),
    TOLERANCE.default("0.01").shown(Always).needs(&["in_row"])
        .help("How nearly `in_row` must hold, as a straight-line distance."),
    EVERY, BEAT, NAME, ENABLED,
]), EVENTS, BREAKING];

pub const KEY: &[KeySection] = &[section("Target", &[
    BODIES,
    key("time", "When", Moment).shown(Always)
        .help("When it must hold. At `\"end\"` the body must be at rest too."),
    WINDOW,
    key("position", "Position", SomeAxes(3, METRES)).example("$here")
        .help("Where its origin is."),
    FACE_UP, AXIS_UP, TURNED, FACING, SCREEN, VISIBLE, HIDDEN, STANDING,
    THROUGH_HOOP.excludes(&["time"]), ON_TOP_OF, IN_ROW, RELATIVE_TO.needs(&["position"]),
    key("velocity", "Velocity", SomeAxes(3, SPEED)).example("$velocity")
        .help("The velocity of its centre of mass."),
    key("spin", "Spin", SomeAxes(3, SPIN_RATE)).example("$spin")
        .help("How fast it turns about the world's axes."),
    TOLERANCE.default("0.001").shown(Always).needs(&["position", "in_row", "velocity"])
        .help("How nearly `position` and `in_row` must hold, as a straight-line distance, and `velocity` in m/s."),
    ANGLE.default("1").shown(Always).needs(&["up", "rotation", "facing", "standing", "spin"])
        .help("How nearly `up`, `facing`, `rotation` and `standing` must hold, and `spin` in degrees a second."),
    EVERY, BEAT, NAME, ENABLED,
]), EVENTS, BREAKING];

pub const FOLLOW: &[KeySection] = &[section("Path", &[
    BODY_NAME, TRACK.excludes(&["path"]),
    key("path", "Points", List(&PLACE)).shown(Given).example("[$start, $middle]").excludes(&["track", "timing"])
        .help("In place of a track, points that the body must pass. It may go any way between them."),
    key("path", "Timed points", List(&Table(&[KEY_TIME, POSITION.required()]))).shown(Given).excludes(&["track"])
        .example("[{ time = $first, position = $start }, { time = $end, position = $middle }]")
        .help("The same, each with its time."),
    TOLERANCE.otherwise("2% of the path's size, and at least 3 times a track's noise").example("0.05")
        .help("How far from the path the body may typically be."),
    key("timing", "Timing", Words(&["exact", "free"])).otherwise("exact, if there are times").shown(Given)
        .help("If it is free, only the order of the points counts, and the body may move on after the last."),
    ANGLE.default("15").needs(&["track"])
        .help("How far from a track's rotations it may typically be."),
    key("turns", "Turns", Flag).default("true").example("false").needs(&["track"])
        .help("Whether a track's rotations are followed."),
    DURING.otherwise("the whole shot")
        .help("When the path is followed. Without it, a timed path that reaches beyond the shot is refused."),
    NAME, ENABLED,
])];

const SHAPED: &[&str] = &["text", "picture", "mesh"];
const STIPPLED: &[&str] = &["text", "picture"];

pub const FORMATION: &[KeySection] = &[section("Formation", &[
    BODIES.help("A group, a body with copies, or a list. Those that are left over may go anywhere else."),
    key("time", "When", Moment).default("\"end\"").shown(Always)
        .help("When the places are filled. At `\"end\"` their bodies must be at rest too."),
    key("text", "Text", Text).example("'HELLO'").one_of(&["picture", "mesh", "places"])
        .help("Letters, over which as many places as there are bodies are spread. It may have several lines."),
    key("font", "Font file", Text).otherwise("Ubuntu Light").example("'font.ttf'").needs(&["text"])
        .help("A TrueType or OpenType file. Thin letters need the fewest bodies."),
    key("picture", "Picture", Text).example("'logo.png'").one_of(&["text", "mesh", "places"])
        .help("A PNG or JPEG file. The places cover what is opaque, or else what differs from its top left corner."),
    key("outline", "Outline only", Flag).default("false").example("true").needs(&["picture"])
        .help("Whether they run round the edge of that instead."),
    key("mesh", "Mesh", ShortTable(&[FILE, STATED_UNITS, STATED_UP, SCALE])).example("'places.obj'")
        .one_of(&["text", "picture", "places"])
        .help("A mesh, each of whose vertices is a place."),
    key("places", "Places", List(&SomeAxes(3, METRES))).example("[$here]").one_of(SHAPED)
        .help("The places themselves: where the bodies' origins must be."),
    key("center", "Centre", SomeAxes(3, METRES)).otherwise("the origin").example("{ x = 0.0, z = 0.0 }").needs(SHAPED)
        .help("Where its middle lies, or a mesh's origin. Without `y`, level places leave the height free."),
    key("turn", "Turn", Rotation).default(ZERO).example("[90, 0, 0]").needs(SHAPED)
        .help("Unturned, a text or a picture lies flat with its top toward −Z. `[90, 0, 0]` stands it up, facing +Z."),
    key("width", "Width", Number(LENGTH)).otherwise("what `spacing` gives").example("2.0").needs(STIPPLED)
        .help("From its first place to its last. If not all the bodies fit in that, it has fewer places."),
    key("spacing", "Spacing", Number(LENGTH)).otherwise("a body's diagonal, and 5%").example("0.15").needs(STIPPLED)
        .help("The least distance between two places."),
    FACE_UP, AXIS_UP, TURNED,
    TOLERANCE.default("0.001").shown(Always)
        .help("How near to its place each body must be."),
    ANGLE.default("1").needs(&["up", "rotation"])
        .help("How nearly `up` and `rotation` must hold."),
    NAME, ENABLED,
])];

const BODIES: KeySpec = key("body", "Body", GROUPS).required()
    .help("A body, a group or a list. Any of them may meet the goal.");
const EVERY: KeySpec = key("all", "Every body", Flag).default("false").example("true")
    .help("Each of the bodies must meet it, at its own moment.");
const BEAT: KeySpec = key("every", "Then every", Lapse).example("'2f'").needs(&["series"]).unless(&["in_row"])
    .help("The bodies meet it one after another, in the order of `body`, each this much later than the last.");
const ENABLED: KeySpec = key("enabled", "In use", Flag).default("true").shown(Removable)
    .help("With `false`, the goal is kept in the file and asks nothing.");
const WINDOW: KeySpec = hidden("during", Span)
    .help("In place of one time, a span at some moment of which it must hold.");
const TOLERANCE: KeySpec = key("tolerance", "Tolerance", Number(ranged("m", 0.0002, 1e-12..=COORDINATE)));
const ANGLE: KeySpec = key("angle", "Angle", Number(ranged("°", 0.1, 1e-9..=COORDINATE)));

const VECTOR: ValueType = Numbers(3, signed("", 0.01));
const FACE_UP: KeySpec = key("up", "Face up", Face).example("'+y'").excludes(&["rotation"])
    .help("This axis of the body points up.");
const AXIS_UP: KeySpec = key("up", "Axis up", VECTOR).shown(Removable).example("[0, 1, 0]").excludes(&["rotation"])
    .help("The same for any direction in the body.");
const TURNED: KeySpec = key("rotation", "Rotation", Rotation).example("$turn").excludes(&["up"])
    .help("The body is turned so.");
const FACING: KeySpec = key("facing", "Facing", Table(&[
    key("axis", "Side", Face).required().example("'+y'")
        .help("An axis of the body."),
    key("axis", "Direction", VECTOR).required().example("[0.0, 1.0, 0.0]")
        .help("Any direction in the body."),
    key("toward", "Point", PLACE).required().example("$eye")
        .help("The place that it points at."),
    key("toward", "Camera", CameraName).required().example("$camera").needs(&["cameras"])
        .help("The camera that it points at."),
])).example("{ axis = '+y', toward = $viewer }")
    .help("An axis of the body points from its origin at a place or a camera.");

const STANDING: KeySpec = key("standing", "Standing", Flag).example("true")
    .help("Whether the side that was up at the start still is. With `false`, the body is knocked down.");
const THROUGH_HOOP: KeySpec = key("through", "Through hoop", ShortTable(&[
    key("body", "Hoop", BodyName).shown(Given)
        .help("A fixed ring or frame, whose opening is the hoop."),
    CENTER.help("In place of a body, the centre of a circle."), RADIUS,
    key("direction", "Going", Direction).otherwise("either way through a body").example("'-y'")
        .help("The way that it must go. A circle is at right angles to this, and needs it."),
])).example("{ center = $here, radius = 0.15, direction = '-y' }")
    .help("Its origin passes through a hoop. Other conditions hold as it does.");
const ON_TOP_OF: KeySpec = key("on_top_of", "On top of", BodyName).example("$other").needs(&["others"])
    .excludes(&["hits", "times", "hits_in_order"])
    .help("It touches this body, and its origin is over that body and higher than its middle.");
const IN_ROW: KeySpec = key("in_row", "In a row", SomeAxes(3, METRES)).example("[0.1, 0.0, 0.0]")
    .needs(&["several"]).unless(&["every", "during", "bounce", "settles"])
    .help("Each body's origin is this far from that of the one before it in `body`. The row may lie anywhere.");
const RELATIVE_TO: KeySpec = key("relative_to", "Relative to", BodyName).example("$other")
    .help("`position`, `inside` and `outside` are measured from this body's origin, along the world's axes.");

/// From 0 at a picture's left or top to 1 at its right or bottom. It may lie beyond the picture.
const ON_SCREEN: NumberSpec = ranged("", 0.002, -10.0..=10.0);
const REGION: ValueType = Table(&[
    MIN, MAX, REGION_CENTER, REGION_RADIUS,
    key("camera", "Seen from", CameraName).shown(Given).needs(&["cameras"])
        .excludes(&["min", "max", "center", "radius"])
        .help("The region is all that this camera shows."),
    key("rect", "Rectangle", Numbers(4, ON_SCREEN)).default("[0, 0, 1, 1]").shown(Given).needs(&["camera"])
        .help("A part of its picture: left, top, right and bottom, from 0 at the top left to 1."),
]);
const SEEN_BY: KeySpec = key("camera", "Camera", CameraName).required().example("$camera")
    .help("The camera whose picture counts.");
const SCREEN: KeySpec = key("screen", "On screen", Table(&[
    SEEN_BY,
    key("at", "Place", SomeAxes(2, ON_SCREEN)).required()
        .help("Across and down, from 0 at the picture's left and top to 1."),
    key("within", "Within", Number(ranged("", 0.001, 1e-9..=10.0))).default("0.01").shown(Always)
        .help("How nearly, in heights of the picture."),
])).example("{ camera = $camera, at = [0.5, 0.5] }").needs(&["cameras"])
    .help("Its origin is at this place in a camera's picture.");

const SHARE: KeySpec = key("share", "At least", Number(ranged("", 0.005, 0.01..=1.0))).shown(Always);
const THROUGH: KeySpec = key("through", "Through", GROUPS).example("[$other]")
    .help("Bodies that hide nothing, such as glass.");
const VISIBLE: KeySpec = key("visible", "Visible to", ShortTable(&[
    SEEN_BY, SHARE.default("0.9").help("The share of the body that must show."), THROUGH,
])).example("$camera").needs(&["cameras"]).excludes(&["hidden"])
    .help("Most of the body is in this camera's picture, with no other body before it.");
const HIDDEN: KeySpec = key("hidden", "Hidden from", ShortTable(&[
    SEEN_BY, SHARE.label("Less than").default("0.01")
        .help("Less than this share of the body may show."), THROUGH,
])).example("$camera").needs(&["cameras"]).excludes(&["visible"])
    .help("Next to nothing of it is.");

const TURNS: ValueType = Number(signed("", 0.05));
const COUNT: ValueType = Whole(ranged("", 1.0, 0.0..=i32::MAX as f64));
const COUNT_FROM_1: ValueType = Whole(ranged("", 1.0, 1.0..=i32::MAX as f64));

const fn bounds(value: ValueType, [least, most]: [&'static str; 2]) -> [KeySpec; 2] {
    [
        key("min", "At least", value).example(least).help("The least that will do."),
        key("max", "At most", value).example(most).help("The most that will do."),
    ]
}

/// What cannot go with an event, or would not mean what it did.
const OTHER_MOMENTS: &[&str] =
    &["bounce", "settles", "at", "time", "during", "resting", "times", "hits_in_order"];

pub const EVENTS: KeySection = section("Events", &[
    key("bounce", "At bounce", COUNT_FROM_1).example("1").excludes(OTHER_MOMENTS)
        .help("The goal's moment is this bounce, as the body arrives. `hits` says what it must bounce on."),
    key("settles", "Settles on", Time).example("$rest").excludes(OTHER_MOMENTS)
        .help("The goal's moment is when it comes to rest for good, which it must do on this frame."),
    key("settles", "Settles in", Span).shown(Removable).excludes(OTHER_MOMENTS)
        .help("It does so within this span."),
    key("settles", "As it settles", Flag).shown(Removable).excludes(OTHER_MOMENTS)
        .help("It does so at the goal's own time, or at any."),
    key("bounces", "Bounces", COUNT).example("2")
        .help("How often it bounces, as a viewer would count."),
    key("bounces", "Bounces between", Table(&bounds(COUNT, ["1", "9"]))).shown(Removable).example("{ min = 1 }")
        .help("The least and the most bounces."),
    key("turns", "Turns", ShortTable(&[
        key("count", "Turns", TURNS).shown(Given)
            .help("So many whole turns, to within a quarter of one."),
        key("min", "At least", TURNS).example("1").excludes(&["count"]).help("In place of `count`, the least that will do."),
        key("max", "At most", TURNS).example("3").excludes(&["count"]).help("The most that will do."),
        key("about", "About", Direction).otherwise("any axis").example("'+z'")
            .help("An axis of the world. A turn counts if it is anticlockwise, seen from that side."),
    ])).example("1")
        .help("How many times it turns over."),
]);

const AS_ONE: &[&str] = &["all", "every", "in_row", "standing"];

pub const BREAKING: KeySection = section("Breaking", &[
    key("broken", "Broken", Flag).example("true").needs(&["breakable"]).excludes(AS_ONE)
        .help("Whether it has lost a piece, come unglued or broken a joint by then."),
    key("pieces", "In pieces", COUNT_FROM_1).example("2").needs(&["breakable"]).excludes(AS_ONE)
        .help("It is in about so many parts by then, give or take a fifth. Pieces that hold together are one part."),
    key("pieces", "In pieces between", Table(&bounds(COUNT_FROM_1, ["2", "9"]))).shown(Removable).example("{ min = 2 }")
        .needs(&["breakable"]).excludes(AS_ONE)
        .help("The least and the most parts."),
    key("breaks", "Breaks at", Time).example("$rest").needs(&["breakable"]).excludes(AS_ONE)
        .help("It first breaks on this frame."),
    key("breaks", "Breaks in", Span).shown(Removable).needs(&["breakable"]).excludes(AS_ONE)
        .help("It first breaks within this span."),
    key("breaks_on", "Breaks on bounce", COUNT_FROM_1).example("2").needs(&["breakable"]).excludes(AS_ONE)
        .help("It first breaks at the landing that would have been this bounce."),
    key("largest", "Largest part", Flag).default("false").example("true").needs(&["breakable"]).excludes(AS_ONE)
        .help("The other conditions are about the piece in the middle of its heaviest part."),
    key("part", "Part", REGION).example("{ center = $start, radius = 0.1 }").needs(&["several"])
        .help("The goal is about only the pieces in this region of their body's own frame, or the other bodies that start in it."),
]);
