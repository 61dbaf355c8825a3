//! Every key that a shot's tables can hold, with how it is shown.

use toml_edit::Value;

use super::field::{Field, Kind, Presence, Scale, Section, field, given, optional, scale, signed, unsigned};
use crate::session::SHAPE_KEYS as SHAPES;
use Kind::*;

pub const DEGREES: Scale = signed("°", 0.5);
pub const METRES: Scale = signed("m", 0.005);
pub const SIZE: Scale = scale("m", 0.002, 1e-4, 1e4);
pub const PLACE: Kind = Numbers(3, METRES);
const DIRECTION: Kind = Numbers(3, signed("", 0.01));
pub const ZERO: &str = "[0, 0, 0]";
pub const NAME: Field = optional("name", "Name", Text, "$name");
const COLOR: Field = field("color", "Colour", Color, "'#c8c8c8'");
const POSITION: Field = field("position", "Position", PLACE, ZERO);
const ROTATION: Field = field("rotation", "Rotation", Rotation, ZERO).tip("About X, then Y, then Z");
const UNITS: Field = field("units", "Units", Words(&["m", "cm", "mm", "in", "ft"]), "'m'")
    .tip("That the file was modelled in");
const UP: Field = field("up", "Up axis", Words(&["y", "z"]), "'y'").tip("That the file was modelled with");
const KEYFRAME: &[Field] = &[field("time", "Frame", AnyFrame, "0"), POSITION, ROTATION];
const ANIMATION: Field = optional(
    "animation",
    "Keyframes",
    List(KEYFRAME),
    "[{ time = $now, position = $start, rotation = $turn }]",
);

pub const TRACK: Field =
    given("track", "Track", Toml).tip("A measured motion: a CSV file, or { file, units, up, range, start }");
const RATE: Scale = scale("×", 0.005, 0.001, 100.0);
const SPEED_KEY: &[Field] =
    &[field("time", "Frame", AnyFrame, "0"), field("speed", "Speed", Number(RATE), "1")];

const GRAVITY_KEY: &[Field] =
    &[KEYFRAME[0], field("value", "Gravity", Numbers(3, signed("m/s²", 0.02)), ZERO)];
const WIND_KEY: &[Field] = &[KEYFRAME[0], field("value", "Wind", Numbers(3, signed("m/s", 0.05)), ZERO)];

fn is_keyed(vector: &Value) -> bool {
    vector.as_array().is_some_and(|items| items.iter().any(Value::is_inline_table))
}

pub const PRESET: Field =
    field("vary", "Preset", Preset, "''").tip("Limits that suit the body's size and speed");

const IMPORT: &[Field] = &[
    field("file", "File", Text, "''"),
    UNITS,
    UP,
    field("scale", "Scale", Number(scale("", 0.01, 1e-6, 1e6)), "1"),
    field("fixed", "Fixed", Flag, "false")
        .tip("In a file with no physics, every mesh is loose unless this is set"),
    optional("start", "Start", Number(signed("s", 0.01)), "0")
        .tip("The time in the file at which the shot starts"),
];

#[rustfmt::skip]
pub const SHOT: &[Section] = &[
    ("Timing", &[
        field("start_frame", "First frame", Number(scale("", 1.0, -1e6, 1e6)), "0"),
        field("duration", "Last frame", AnyFrame, "3"),
        field("duration", "Duration", Seconds(scale("s", 0.02, 0.05, 3600.0)), "3").tip("On screen"),
        field("fps", "Frame rate", Number(scale("fps", 0.1, 1.0, 1000.0)), "24").tip("It never changes the motion"),
        field("speed", "Speed", Number(RATE), "1").form(|it| !it.is_array()).tip("Below 1 is slow motion. Keyframes stay on their frames"),
        field("speed", "Speed keys", List(SPEED_KEY), "[{ time = $now, speed = 1.0 }, { time = $soon, speed = 0.25 }]")
            .one_of(&[]).form(Value::is_array).tip("The speed changes evenly from each to the next"),
    ]),
    ("May vary", &[
        PRESET.tip("For impacts, and for each body that has no limits of its own"),
        field("impact.normal", "Impact tilt ±", Number(scale("°", 0.1, 0.0, 45.0)), "0").tip("The most that an impact's normal may tilt"),
        field("impact.bounce", "Bounce ±", Number(scale("", 0.005, 0.0, 1.0)), "0").tip("The most that its bounce may change, as a fraction"),
    ]),
    ("Surroundings", &[
        field("gravity", "Gravity", Numbers(3, signed("m/s²", 0.02)), "[0, -9.81, 0]").form(|it| !is_keyed(it)),
        field("gravity", "Gravity keys", List(GRAVITY_KEY), "[{ time = $now, value = $gravity }]").one_of(&[]).form(is_keyed).tip("It changes evenly from each to the next"),
        optional("vary.gravity", "Gravity ±", PerAxis(unsigned("m/s²", 0.01)), "0.2"),
        optional("wind", "Wind", Numbers(3, signed("m/s", 0.05)), "[2.0, 0.0, 0.0]").form(|it| !is_keyed(it)).tip("It moves bodies that have air drag"),
        optional("wind", "Wind keys", List(WIND_KEY), "[{ time = $now, value = $wind }]").form(is_keyed).tip("It changes evenly from each to the next"),
        optional("vary.wind", "Wind ±", PerAxis(unsigned("m/s", 0.02)), "0.5"),
        given("import", "Imported scene", Group(IMPORT)).removable(),
    ]),
];

const ROUND: Kind =
    Group(&[field("radius", "Radius", Number(SIZE), "0.05"), field("height", "Height", Number(SIZE), "0.1")]);
const SHAPE: [Field; 8] = [
    field("box", "Box", Numbers(3, SIZE), "[0.1, 0.1, 0.1]")
        .one_of(SHAPES)
        .tip("Full sizes. A moving cube is drawn as a die"),
    field("sphere", "Sphere", Number(SIZE), "0.05").one_of(SHAPES).tip("Its radius"),
    field("capsule", "Capsule", ROUND, "{ radius = 0.03, height = 0.1 }").one_of(SHAPES),
    field("cylinder", "Cylinder", ROUND, "{ radius = 0.05, height = 0.1 }").one_of(SHAPES),
    given("mesh", "Mesh", Text),
    field("scale", "Scale", PerAxis(scale("", 0.01, 1e-6, 1e6)), "1").needs(&["mesh"]),
    UNITS.needs(&["mesh"]),
    UP.needs(&["mesh"]),
];
const PART: &[Field] = &[
    SHAPE[0],
    SHAPE[1],
    SHAPE[2],
    SHAPE[3],
    SHAPE[4],
    SHAPE[5],
    SHAPE[6],
    SHAPE[7],
    POSITION,
    ROTATION,
    Field { presence: Presence::Optional, ..COLOR },
];

#[rustfmt::skip]
const BODY_SHAPE: Section = ("Shape", &[
    SHAPE[0], SHAPE[1], SHAPE[2], SHAPE[3], SHAPE[4], SHAPE[5], SHAPE[6], SHAPE[7],
    field("parts", "Parts", List(PART), "[{ box = [0.1, 0.1, 0.1] }]").one_of(SHAPES),
    optional("collider", "Collider", Toml, "'hull'").form(|it| !it.is_bool()).needs(&["mesh", "parts", "imported"]).tip("A simpler shape to collide as: \"hull\", or such as { box = [1, 1, 1] }"),
    optional("collider", "Collides", Flag, "false").form(Value::is_bool).tip("If not, it passes through everything"),
    COLOR,
]);
const FIXED: Field = field("fixed", "Fixed", Flag, "false").tip("Nothing moves it").excludes(&[
    "velocity",
    "spin",
    "vary",
    "animation",
    "release",
    "ride",
    "born",
]);
const MADE_OF: Field = optional("material", "Made of", Words(&manyworlds_shot::MATERIALS), "'wood'")
    .tip("Sets the density, friction, bounce and rolling friction that are not given");
const FRICTION: Field = field("friction", "Friction", Number(unsigned("", 0.005)), "0.5");
const STATIC: Field = optional("static_friction", "Static friction", FRICTION.kind, "$friction")
    .tip("The friction while it does not slip, which is at least that of sliding");
const BOUNCE: Field = field("bounce", "Bounce", Number(scale("", 0.005, 0.0, 1.0)), "0.3");
const RULE: Kind = Words(&["mean", "min", "max", "product"]);
const COMBINE: Field = optional("combine", "Combine", RULE, "'min'").form(Value::is_str).tip(
    "How a touching pair makes one friction, and one bounce, of its two. Without a rule it uses the mean",
);
const RULES: &[Field] =
    &[optional("friction", "Friction rule", RULE, "'min'"), optional("bounce", "Bounce rule", RULE, "'max'")];
const COMBINE_EACH: Field =
    optional("combine", "Separate rules", Group(RULES), "{ friction = 'min' }").form(Value::is_inline_table);
const ROLLING: Field =
    optional("rolling_friction", "Rolling friction", Number(unsigned("m", 0.0001)), "0.002")
        .tip("A touching pair uses the mean. If neither has one, a round body has about 2% of its radius");
const SPINNING: Field = Field { key: "spinning_friction", label: "Spin friction", ..ROLLING };

#[rustfmt::skip]
pub const PAIR: &[Section] = &[("Pair", &[
    given("bodies.0", "Between", Bodies(usize::MAX)), given("bodies.1", "And", Bodies(usize::MAX)),
    Field { presence: Presence::Optional, ..FRICTION }, Field { presence: Presence::Optional, ..BOUNCE },
])];

pub const FIXED_BODY: &[Section] = &[
    ("Place", &[FIXED, POSITION, ROTATION]),
    BODY_SHAPE,
    ("Material", &[MADE_OF, FRICTION, STATIC, BOUNCE, COMBINE, COMBINE_EACH, ROLLING, SPINNING]),
];

const KEYED: &[&str] = &["animation", "ride", "track", "keyed"];
const RELEASED: &[&str] = &["release", "vary.release"];
const VELOCITY: Field = field("velocity", "Velocity", Numbers(3, signed("m/s", 0.02)), ZERO);
const SPIN: Field = field("spin", "Spin", Numbers(3, signed("°/s", 4.0)), ZERO);
const RELEASE: Field =
    optional("release", "Release", Frame, "$later").takes(RELEASED).tip("From here on, physics moves it");
const DRAG: Field =
    optional("drag", "Air drag", Number(unsigned("kg/m", 0.0005)), "0.005").takes(&["vary.drag"]);
const DECAY: Kind = Number(scale("1/s", 0.005, 0.0, 1000.0));
const DAMPING_RATES: &[Field] =
    &[field("linear", "Linear", DECAY, "0"), field("angular", "Angular", DECAY, "0")];
const MASS: Kind = Number(scale("kg", 0.01, 1e-6, 1e9));

#[rustfmt::skip]
const RIDE: &[Field] = &[
    field("on", "On", Carrier, "$carrier").unless(&["skeleton"]), given("skeleton", "Skeleton", Text),
    given("position", "Offset", PLACE), given("rotation", "Turn", Rotation), given("from", "From", Frame),
];
#[rustfmt::skip]
const IGNORE: Field = optional("ignore", "Ignores", Group(&[
    field("bodies", "Bodies", Bodies(usize::MAX), "$ignored"), field("during", "Frames", Frames, "[$first, 'end']"),
]), "$ignored").tip("It passes through these, as a thrown prop through fingers");
#[rustfmt::skip]
const SCATTER: &[Field] = &[
    given("min", "From", PLACE), given("max", "To", PLACE), given("center", "Centre", PLACE), given("radius", "Radius", Number(SIZE)),
    field("seed", "Layout", Number(scale("", 1.0, 0.0, 1e9)), "0").tip("Each number scatters them another way"),
];

#[rustfmt::skip]
const MAY_VARY: Section = ("May vary", &[
    PRESET,
    field("vary.velocity", "Velocity ±", PerAxis(unsigned("m/s", 0.01)), "0"),
    field("vary.spin", "Spin ±", PerAxis(unsigned("°/s", 2.0)), "0"),
    field("vary.release", "Release ±", Lapse, "0").needs(&["release"]).tip("How much sooner or later it may be let go"),
    optional("vary.position", "Position ±", PerAxis(unsigned("m", 0.002)), "0.02"),
    optional("vary.rotation", "Rotation ±", PerAxis(scale("°", 0.5, 0.0, 180.0)), "30"),
    optional("vary.mass", "Mass ±", Number(unsigned("kg", 0.005)), "0"),
    optional("vary.friction", "Friction ±", Number(unsigned("", 0.002)), "0"),
    optional("vary.bounce", "Bounce ±", Number(unsigned("", 0.002)), "0"),
    optional("vary.drag", "Air drag ±", Number(unsigned("kg/m", 0.0002)), "0").needs(&["drag"]),
]);

#[rustfmt::skip]
pub const MOVING_BODY: &[Section] = &[
    ("Start", &[
        FIXED,
        POSITION.unless(&["scatter", "copies", "ride", "track"]), ROTATION.unless(&["scatter", "copies", "ride", "track"]),
        VELOCITY.unless(KEYED), SPIN.unless(KEYED),
        ANIMATION.excludes(&["velocity", "spin"]).unless(&["ride", "track", "count", "copies"]).takes(RELEASED).tip("The body follows these, and nothing pushes it off"),
        optional("ride", "Rides on", Group(RIDE), "$carrier").needs(&["carriers"]).unless(&["track", "count", "copies"])
            .excludes(&["animation", "velocity", "spin"]).brings(&[("release", "$later")]).takes(RELEASED)
            .tip("It keeps its offset from an animated body, node or bone"),
        TRACK,
        RELEASE.needs(&["animation", "ride", "imported"]).unless(&["track"]),
        optional("count", "Copies", Number(scale("", 1.0, 1.0, 1e4)), "20").unless(&["animation", "ride", "keyed", "copies"])
            .brings(&[("scatter", "$scatter")]).takes(&["scatter", "born"]).tip("Scattered through a region, with no overlap"),
        given("scatter", "Region", Group(SCATTER)),
        optional("born", "Born", Frame, "$now").form(|it| !it.is_array()).unless(&["count", "keyed"]).tip("It is not there before this frame"),
        optional("born", "Born over", Frames, "[$first, $later]").form(Value::is_array).needs(&["count"]).tip("One after another, between these frames"),
        optional("asleep", "Asleep", Flag, "true").excludes(&["velocity", "spin"]).tip("It stays where it starts until something touches it"),
        optional("held", "Held", Toml, "[[$later, 'end']]").unless(&["ride", "track"]).tip("Spans in which physics does not move it"),
        IGNORE,
        given("group", "Group", Text).removable(),
        given("id", "Id", Text).removable().tip("Its variation is drawn by this, so that a new name keeps every world"),
    ]),
    MAY_VARY,
    BODY_SHAPE,
    ("Material", &[
        MADE_OF, FRICTION, STATIC, BOUNCE, COMBINE, COMBINE_EACH,
        optional("density", "Density", Number(scale("kg/m³", 5.0, 1e-3, 1e6)), "1000").excludes(&["mass"]),
        optional("mass", "Mass", MASS, "1.0").excludes(&["density"]),
        optional("center_of_mass", "Centre of mass", PLACE, ZERO),
        ROLLING, SPINNING, DRAG,
        optional("damping", "Damping", Group(DAMPING_RATES), "{ linear = 0.04, angular = 0.1 }").tip("How fast its motion dies away by itself"),
        optional("lock_rotation", "Lock turning", Toml, "[true, false, true]").tip("Nothing turns it about these of its own X, Y and Z"),
    ]),
];

const FIRMNESS: Field = field("stiffness", "Stiffness", Number(scale("", 0.005, 0.0, 1.0)), "$stiffness")
    .tip("From 0, which is limp, to 1, which holds its pose");

#[rustfmt::skip]
pub const RAGDOLL: &[Section] = &[
    ("Figure", &[
        given("skeleton", "Skeleton", Text), given("clip", "Clip", Text).removable(),
        field("start", "Clip from", Number(unsigned("s", 0.01)), "0").tip("The time in the clip at which the shot starts"),
        field("height", "Height", Number(SIZE), "1.7").excludes(&["units", "scale"]),
        given("units", "Units", UNITS.kind).removable(), given("scale", "Scale", Number(scale("", 0.01, 1e-6, 1e6))).removable(),
        Field { presence: Presence::Optional, ..UP }, POSITION, ROTATION, COLOR,
        given("pose", "Pose", Toml).removable().tip("Turns of joints, on top of the clip"),
    ]),
    ("Fall", &[
        Field { presence: Presence::Always, initial: "$first", ..RELEASE }, FIRMNESS,
        optional("velocity", "Shove", VELOCITY.kind, ZERO).tip("Added to the clip's own velocity at the release"),
        optional("spin", "Spin", SPIN.kind, ZERO), IGNORE,
    ]),
    MAY_VARY,
    ("Material", &[field("mass", "Mass", MASS, "70"), FRICTION, STATIC, BOUNCE, COMBINE, COMBINE_EACH, DRAG]),
];

/// Of one entry of a ragdoll's `joints`.
#[rustfmt::skip]
pub const LIMB: Section = ("This limb", &[
    Field { label: "Its stiffness", ..FIRMNESS },
    field("twist", "Twist limits", Numbers(2, scale("°", 0.5, -180.0, 180.0)), "0").needs(&["twists"]),
    field("swing", "Swing limits", Numbers(2, scale("°", 0.5, 0.0, 179.0)), "0").needs(&["swings"]),
    field("mass", "Its mass", MASS, "1"),
    field("radius", "Radius", Number(SIZE), "0.05"),
    given("kind", "Kind", Words(&["ball", "hinge", "fixed"])).removable().takes(&["axis"]), given("axis", "Axis", DIRECTION),
]);

pub const JOINT_KINDS: &[&str] = &["ball", "hinge", "universal", "slider", "fixed", "rope", "generic"];
const ANCHORED: &[&str] = &["ball", "hinge", "universal", "slider", "fixed", "generic"];
const MOVABLE: &[&str] = &["ball", "hinge", "universal", "slider"];
const STIFFNESS: Field = field("stiffness", "Stiffness", Number(unsigned("", 0.05)), "0");
const DAMPING: Field = field("damping", "Damping", Number(unsigned("", 0.005)), "0");
const STRENGTH: Field =
    optional("strength", "Strength", Number(unsigned("", 0.05)), "1.0").tip("The greatest torque or force");
const MOTOR: &[Field] =
    &[field("speed", "Speed", Number(signed("", 1.0)), "0").tip("In °/s, or m/s"), STRENGTH];
const JOINT_SPRING: &[Field] =
    &[STIFFNESS, DAMPING, optional("rest", "Rest", Number(signed("", 0.1)), "0"), STRENGTH];
const SOFT: Field = optional("soft", "Soft", Group(&[STIFFNESS, DAMPING]), "{ stiffness = 100 }")
    .tip("Beyond its limits, a spring pulls it back");
const FREEDOM: &[Field] = &[
    optional("limits", "Limits", Numbers(2, signed("", 0.01)), "[0, 0]")
        .takes(&["soft"])
        .tip("Equal ends lock it"),
    SOFT.needs(&["limits"]),
    optional("spring", "Spring", Group(JOINT_SPRING), "{ stiffness = 1 }"),
    optional("motor", "Motor", Group(MOTOR), "{ speed = 1 }"),
];
const FREEDOMS: &[Field] = &[
    optional("x", "X", Group(FREEDOM), "{ limits = [0, 0] }"),
    optional("y", "Y", Group(FREEDOM), "{ limits = [0, 0] }"),
    optional("z", "Z", Group(FREEDOM), "{ limits = [0, 0] }"),
];

#[rustfmt::skip]
pub const JOINT: &[Section] = &[("Joint", &[
    NAME,
    field("kind", "Kind", Words(JOINT_KINDS), "'ball'"),
    field("bodies", "Bodies", Bodies(2), "[]").tip("The base and the moving body, or one to join it to the world"),
    field("anchor", "Anchor", PLACE, ZERO).needs(ANCHORED),
    given("anchors.0", "From", PLACE), given("anchors.1", "To", PLACE),
    optional("length", "Length", Number(unsigned("m", 0.005)), "1.0").needs(&["rope"]), SOFT.needs(&["rope"]),
    optional("axis", "Axis", DIRECTION, "[0.0, 0.0, 1.0]").needs(ANCHORED),
    optional("side", "Side", DIRECTION, "[1.0, 0.0, 0.0]").needs(&["ball", "universal", "generic"]).tip("The first swing angle turns about this"),
    optional("twist", "Twist limits", Numbers(2, scale("°", 0.5, -180.0, 180.0)), "[-45, 45]").needs(&["ball", "hinge"]),
    optional("swing", "Swing limits", Numbers(2, scale("°", 0.5, 0.0, 179.0)), "45").needs(&["ball", "universal"]),
    optional("travel", "Travel limits", Numbers(2, METRES), "[-0.2, 0.2]").needs(&["slider"]),
    optional("friction", "Friction", Number(unsigned("N·m", 0.002)), "0.01").needs(MOVABLE),
    optional("spring", "Spring", Group(JOINT_SPRING), "{ stiffness = 0.01 }").needs(MOVABLE),
    optional("motor", "Motor", Group(MOTOR), "{ speed = 90 }").needs(&["ball", "hinge", "slider"]),
    optional("linear", "Travel", Group(FREEDOMS), "{}").needs(&["generic"]).tip("In metres. An axis that is left out is free."),
    optional("angular", "Turning", Group(FREEDOMS), "{}").needs(&["generic"]).tip("In degrees. An axis that is left out is free."),
    optional("collide", "Collide", Flag, "true").tip("Whether its bodies collide with each other while it holds"),
    DURING,
])];

const BODY: Field = field("body", "Body", Body, "''");
const DURING: Field = optional("during", "Frames", Frames, "[$first, $end]");
const LOCAL: Field = field("local", "Turns with it", Flag, "false");

#[rustfmt::skip]
pub const PUSH: &[Section] = &[("Push", &[
    NAME, BODY, field("force", "Force", Numbers(3, signed("N", 0.05)), ZERO), field("vary", "Force ±", PerAxis(unsigned("N", 0.02)), "0"),
    optional("point", "At point", PLACE, ZERO).tip("In the body's own frame; else at its centre of mass"), LOCAL, DURING,
])];

#[rustfmt::skip]
pub const TORQUE: &[Section] = &[("Torque", &[
    NAME, BODY, field("torque", "Torque", Numbers(3, signed("N·m", 0.005)), ZERO),
    field("vary", "Torque ±", PerAxis(unsigned("N·m", 0.002)), "0"), LOCAL, DURING,
])];

#[rustfmt::skip]
pub const SPRING: &[Section] = &[("Spring", &[
    NAME, field("bodies", "Bodies", Bodies(2), "[]").tip("Two, or one to tie it to the world"),
    given("anchors.0", "From", PLACE), given("anchors.1", "To", PLACE), STIFFNESS, DAMPING,
    optional("length", "Rest length", Number(unsigned("m", 0.005)), "0.1"),
    optional("vary.length", "Length ±", Number(unsigned("m", 0.002)), "0"),
    optional("vary.stiffness", "Stiffness ±", Number(unsigned("", 0.02)), "0"), DURING,
])];

#[rustfmt::skip]
pub const FIELD: &[Section] = &[("Field", &[
    NAME, optional("bodies", "Bodies", Bodies(usize::MAX), "$watched").tip("Without this, it moves them all"),
    field("force", "Force", Numbers(3, signed("N", 0.05)), "[1.0, 0.0, 0.0]").one_of(&["strength", "axis", "inward"]).tip("The same way everywhere"),
    field("strength", "Strength", Number(signed("N", 0.05)), "1.0").one_of(&["force"]).brings(&[("center", ZERO)])
        .tip("Away from the centre. In a vortex it is around the axis, for each metre from it"),
    given("center", "Centre", PLACE),
    optional("axis", "Vortex axis", DIRECTION, "[0.0, 1.0, 0.0]").needs(&["strength"]).takes(&["inward"]),
    optional("inward", "Inward", Number(signed("N/m", 0.05)), "1.0").needs(&["axis"]),
    optional("falloff", "Falloff", Number(scale("", 0.02, 0.0, 10.0)), "2").brings(&[("center", ZERO)]).tip("The power by which it weakens with distance"),
    optional("reach", "Reach", Numbers(2, unsigned("m", 0.005)), "[0.0, 2.0]").brings(&[("center", ZERO)]).tip("At full strength within the first, and nothing beyond the second"),
    DURING,
])];

const FOV: Field =
    field("fov", "Field of view", Number(scale("°", 0.2, 1.0, 170.0)), "$fov").tip("From bottom to top");
const HEIGHT: Field = field("height", "Ortho height", Number(SIZE), "$height");
// A key's rows are indented, which leaves less room for their labels.
const FOV_KEY: &[Field] = &[KEYFRAME[0], Field { label: "Angle", ..FOV }];
const HEIGHT_KEY: &[Field] = &[KEYFRAME[0], Field { label: "Height", ..HEIGHT }];
const ZOOM: Field = field("fov", "Zoom keys", List(FOV_KEY), "[{ time = $now, fov = $fov }]")
    .form(Value::is_array)
    .tip("The view changes evenly from each to the next");

#[rustfmt::skip]
pub const CAMERA: &[Section] = &[("Camera", &[
    POSITION,
    field("rotation", "Rotation", Rotation, "$turn").one_of(&["look_at"]),
    field("look_at", "Look at", PLACE, "$here").one_of(&["rotation"]),
    FOV.one_of(&["height"]).form(|it| !it.is_array()),
    HEIGHT.one_of(&["fov"]).form(|it| !it.is_array()),
    ZOOM.one_of(&[]).unless(&["height"]),
    Field { key: "height", kind: List(HEIGHT_KEY), initial: "[{ time = $now, height = $height }]", ..ZOOM }.one_of(&[]).needs(&["height"]),
    field("aspect", "Aspect", Number(scale("", 0.005, 0.1, 10.0)), "1.7778"),
    ANIMATION,
])];
