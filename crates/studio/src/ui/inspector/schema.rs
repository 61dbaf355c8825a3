//! Every key that a shot's tables can hold, with how it is shown.

/// One key. Its `initial` is TOML: the value that it has when absent, or gets when added. A word that starts
/// with `$` there stands for something that suits the shot.
#[derive(Clone, Copy)]
pub struct Field {
    pub key: &'static str,
    pub label: &'static str,
    pub kind: Kind,
    pub initial: &'static str,
    pub tip: &'static str,
    pub presence: Presence,
    /// Keys that cannot go with it.
    pub excludes: &'static [&'static str],
    /// The kinds of joint, or the key, that it needs. An empty list needs nothing.
    pub needs: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    /// Shown even when absent.
    Always,
    /// Added from a menu, and removed again.
    Optional,
    /// Added from a menu, and removed only by adding another in its place.
    OneOf,
    /// Shown only where the file has it.
    Given,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Number(Scale),
    Numbers(usize, Scale),
    /// One number for all three axes, or one for each.
    PerAxis(Scale),
    /// Any of the three axes.
    SomeAxes(Scale),
    Rotation,
    /// A time, shown as a frame.
    Frame,
    Frames,
    /// A goal's `at`, `time` or `during`.
    When,
    Flag,
    Text,
    Words(&'static [&'static str]),
    Color,
    Face,
    Body,
    /// A list of at most so many. One may be written without brackets.
    Bodies(usize),
    Camera,
    Group(&'static [Field]),
    /// A list of tables.
    List(&'static [Field]),
    /// As TOML, which is also how any value of an unexpected shape is shown.
    Toml,
}

#[derive(Clone, Copy)]
pub struct Scale {
    pub unit: &'static str,
    /// How much a drag of one point changes it.
    pub speed: f64,
    pub range: [f64; 2],
}

pub type Section = (&'static str, &'static [Field]);

const fn scale(unit: &'static str, speed: f64, low: f64, high: f64) -> Scale {
    Scale { unit, speed, range: [low, high] }
}

const fn signed(unit: &'static str, speed: f64) -> Scale {
    scale(unit, speed, -1e6, 1e6)
}

const fn unsigned(unit: &'static str, speed: f64) -> Scale {
    scale(unit, speed, 0.0, 1e9)
}

const fn field(key: &'static str, label: &'static str, kind: Kind, initial: &'static str) -> Field {
    Field { key, label, kind, initial, tip: "", presence: Presence::Always, excludes: &[], needs: &[] }
}

const fn optional(key: &'static str, label: &'static str, kind: Kind, initial: &'static str) -> Field {
    Field { presence: Presence::Optional, ..field(key, label, kind, initial) }
}

const fn given(key: &'static str, label: &'static str, kind: Kind) -> Field {
    Field { presence: Presence::Given, ..field(key, label, kind, "0") }
}

impl Field {
    const fn tip(self, tip: &'static str) -> Self {
        Self { tip, ..self }
    }

    const fn excludes(self, excludes: &'static [&'static str]) -> Self {
        Self { excludes, ..self }
    }

    const fn needs(self, needs: &'static [&'static str]) -> Self {
        Self { needs, ..self }
    }

    const fn one_of(self, excludes: &'static [&'static str]) -> Self {
        Self { presence: Presence::OneOf, excludes, ..self }
    }
}

use Kind::*;

pub const DEGREES: Scale = signed("°", 0.5);
const METRES: Scale = signed("m", 0.005);
const SIZE: Scale = scale("m", 0.002, 1e-4, 1e4);
const PLACE: Kind = Numbers(3, METRES);
const DIRECTION: Kind = Numbers(3, signed("", 0.01));
const ZERO: &str = "[0, 0, 0]";
const NAME: Field = optional("name", "Name", Text, "$name");
const COLOR: Field = field("color", "Colour", Color, "'#c8c8c8'");
const POSITION: Field = field("position", "Position", PLACE, ZERO);
const ROTATION: Field = field("rotation", "Rotation", Rotation, ZERO).tip("About X, then Y, then Z");
const UNITS: Field = field("units", "Units", Words(&["m", "cm", "mm", "in", "ft"]), "'m'")
    .tip("That the file was modelled in");
const UP: Field = field("up", "Up axis", Words(&["y", "z"]), "'y'").tip("That the file was modelled with");
const KEYFRAME: &[Field] = &[field("time", "Frame", Frame, "0"), POSITION, ROTATION];
const ANIMATION: Field = optional(
    "animation",
    "Keyframes",
    List(KEYFRAME),
    "[{ time = $now, position = $start, rotation = $turn }]",
);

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
        field("duration", "Duration", Number(scale("s", 0.02, 0.05, 3600.0)), "3"),
        field("fps", "Frame rate", Number(scale("fps", 0.1, 1.0, 1000.0)), "24").tip("It never changes the motion"),
        field("start_frame", "First frame", Number(scale("", 1.0, -1e6, 1e6)), "0"),
    ]),
    ("Impacts may vary", &[
        field("impact.normal", "Tilt ±", Number(scale("°", 0.1, 0.0, 45.0)), "0").tip("The most that an impact's normal may tilt"),
        field("impact.bounce", "Bounce ±", Number(scale("", 0.005, 0.0, 1.0)), "0").tip("The most that its bounce may change, as a fraction"),
    ]),
    ("Surroundings", &[
        field("gravity", "Gravity", Numbers(3, signed("m/s²", 0.02)), "[0, -9.81, 0]"),
        optional("vary.gravity", "Gravity ±", PerAxis(unsigned("m/s²", 0.01)), "0.2"),
        optional("wind", "Wind", Numbers(3, signed("m/s", 0.05)), "[2.0, 0.0, 0.0]").tip("It moves bodies that have air drag"),
        optional("vary.wind", "Wind ±", PerAxis(unsigned("m/s", 0.02)), "0.5"),
        Field { presence: Presence::Given, ..field("import", "Imported scene", Group(IMPORT), "''") },
    ]),
];

const SHAPES: &[&str] =
    &["box", "sphere", "capsule", "cylinder", "plane", "mesh", "parts", "scale", "units", "up"];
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
    optional("collider", "Collider", Toml, "'hull'").needs(&["mesh", "parts", "imported"]).tip("A simpler shape to collide as: \"hull\", or such as { box = [1, 1, 1] }"),
    COLOR,
]);
const FIXED: Field = field("fixed", "Fixed", Flag, "false").tip("Nothing moves it").excludes(&[
    "velocity",
    "spin",
    "vary",
    "animation",
    "release",
]);
const FRICTION: Field =
    field("friction", "Friction", Number(unsigned("", 0.005)), "0.5").tip("A touching pair uses the mean");
const BOUNCE: Field =
    field("bounce", "Bounce", Number(scale("", 0.005, 0.0, 1.0)), "0.3").tip("A touching pair uses the mean");
const ROLLING: Field =
    optional("rolling_friction", "Rolling friction", Number(unsigned("m", 0.0001)), "0.002");
const SPINNING: Field =
    optional("spinning_friction", "Spin friction", Number(unsigned("m", 0.0001)), "0.002");

pub const FIXED_BODY: &[Section] = &[
    ("Place", &[FIXED, POSITION, ROTATION]),
    BODY_SHAPE,
    ("Material", &[FRICTION, BOUNCE, ROLLING, SPINNING]),
];

#[rustfmt::skip]
pub const MOVING_BODY: &[Section] = &[
    ("Start", &[
        FIXED, POSITION, ROTATION,
        field("velocity", "Velocity", Numbers(3, signed("m/s", 0.02)), ZERO),
        field("spin", "Spin", Numbers(3, signed("°/s", 4.0)), ZERO),
        ANIMATION.excludes(&["velocity", "spin"]).tip("The body follows these, and nothing pushes it off"),
        optional("release", "Release", Frame, "$now").needs(&["animation", "imported"]).tip("From here on, physics moves it"),
    ]),
    ("May vary", &[
        field("vary.velocity", "Velocity ±", PerAxis(unsigned("m/s", 0.01)), "0"),
        field("vary.spin", "Spin ±", PerAxis(unsigned("°/s", 2.0)), "0"),
        optional("vary.position", "Position ±", PerAxis(unsigned("m", 0.002)), "0.02"),
        optional("vary.rotation", "Rotation ±", PerAxis(scale("°", 0.5, 0.0, 180.0)), "30"),
        optional("vary.mass", "Mass ±", Number(unsigned("kg", 0.005)), "0"),
        optional("vary.friction", "Friction ±", Number(unsigned("", 0.002)), "0"),
        optional("vary.bounce", "Bounce ±", Number(unsigned("", 0.002)), "0"),
        optional("vary.drag", "Air drag ±", Number(unsigned("kg/m", 0.0002)), "0").needs(&["drag"]),
    ]),
    BODY_SHAPE,
    ("Material", &[
        FRICTION, BOUNCE,
        optional("density", "Density", Number(scale("kg/m³", 5.0, 1e-3, 1e6)), "1000").excludes(&["mass"]),
        optional("mass", "Mass", Number(scale("kg", 0.01, 1e-6, 1e9)), "1.0").excludes(&["density"]),
        optional("center_of_mass", "Centre of mass", PLACE, ZERO),
        ROLLING, SPINNING,
        optional("drag", "Air drag", Number(unsigned("kg/m", 0.0005)), "0.005"),
    ]),
];

pub const JOINT_KINDS: &[&str] = &["ball", "hinge", "universal", "slider", "fixed"];
const MOVABLE: &[&str] = &["ball", "hinge", "universal", "slider"];
const STIFFNESS: Field = field("stiffness", "Stiffness", Number(unsigned("", 0.05)), "0");
const DAMPING: Field = field("damping", "Damping", Number(unsigned("", 0.005)), "0");
const MOTOR: &[Field] = &[
    field("speed", "Speed", Number(signed("", 1.0)), "0").tip("In °/s; on a slider, m/s"),
    optional("strength", "Strength", Number(unsigned("", 0.05)), "1.0").tip("The greatest torque or force"),
];

#[rustfmt::skip]
pub const JOINT: &[Section] = &[("Joint", &[
    NAME,
    field("kind", "Kind", Words(JOINT_KINDS), "'ball'"),
    field("bodies", "Bodies", Bodies(2), "[]").tip("The base and the moving body, or one to join it to the world"),
    field("anchor", "Anchor", PLACE, ZERO),
    optional("axis", "Axis", DIRECTION, "[0.0, 0.0, 1.0]"),
    optional("side", "Side", DIRECTION, "[1.0, 0.0, 0.0]").needs(&["ball", "universal"]).tip("The first swing angle turns about this"),
    optional("twist", "Twist limits", Numbers(2, scale("°", 0.5, -180.0, 180.0)), "[-45, 45]").needs(&["ball", "hinge"]),
    optional("swing", "Swing limits", Numbers(2, scale("°", 0.5, 0.0, 179.0)), "45").needs(&["ball", "universal"]),
    optional("travel", "Travel limits", Numbers(2, METRES), "[-0.2, 0.2]").needs(&["slider"]),
    optional("friction", "Friction", Number(unsigned("N·m", 0.002)), "0.01").needs(MOVABLE),
    optional("spring", "Spring", Group(&[STIFFNESS, DAMPING, optional("rest", "Rest", Number(signed("", 0.1)), "0")]), "{ stiffness = 0.01 }").needs(MOVABLE),
    optional("motor", "Motor", Group(MOTOR), "{ speed = 90 }").needs(&["ball", "hinge", "slider"]),
])];

const BODY: Field = field("body", "Body", Body, "''");
const DURING: Field = optional("during", "Frames", Frames, "[0.0, $end]");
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
pub const CAMERA: &[Section] = &[("Camera", &[
    POSITION,
    field("rotation", "Rotation", Rotation, "$turn").one_of(&["look_at"]),
    field("look_at", "Look at", PLACE, "$here").one_of(&["rotation"]),
    field("fov", "Field of view", Number(scale("°", 0.2, 1.0, 170.0)), "40").one_of(&["height"]).tip("From bottom to top"),
    field("height", "Ortho height", Number(SIZE), "2.0").one_of(&["fov"]),
    field("aspect", "Aspect", Number(scale("", 0.005, 0.1, 10.0)), "1.7778"),
    ANIMATION,
])];

#[rustfmt::skip]
const REGION: Kind = Group(&[
    given("min", "From", PLACE), given("max", "To", PLACE), given("center", "Centre", PLACE), given("radius", "Radius", Number(SIZE)),
    given("camera", "Seen from", Camera), given("rect", "Rectangle", Numbers(4, scale("", 0.002, -10.0, 10.0))),
]);
const FACE_UP: Field = optional("up", "Face up", Face, "'+y'").excludes(&["rotation"]);
const TURNED: Field = optional("rotation", "Rotation", Rotation, "$turn").excludes(&["up"]);
const FACING: Field = optional(
    "facing",
    "Facing",
    Group(&[field("axis", "Face", Face, "'+y'"), field("toward", "Toward", PLACE, ZERO)]),
    "{ axis = '+y', toward = $eye }",
);
const SPEEDS: &[Field] = &[
    optional("min", "At least", Number(unsigned("m/s", 0.02)), "0.0"),
    optional("max", "At most", Number(unsigned("m/s", 0.02)), "10.0"),
];

#[rustfmt::skip]
pub const CRITERION: &[Section] = &[("All at one moment", &[
    field("body", "Body", Bodies(usize::MAX), "[]").tip("Any of these"),
    field("at", "When", When, "''"),
    FACE_UP, TURNED, FACING,
    optional("resting", "At rest", Flag, "true"),
    optional("inside", "Inside", REGION, "$box"),
    optional("outside", "Outside", REGION, "$box"),
    optional("hits", "Hits", Bodies(usize::MAX), "$other").excludes(&["hits_in_order"]).tip("Any of these"),
    optional("times", "Times", Number(scale("", 1.0, 1.0, 1e3)), "1").needs(&["hits"]),
    optional("hits_in_order", "Hits in order", Bodies(usize::MAX), "[$other]").excludes(&["hits", "times"]),
    optional("speed", "Speed", Group(SPEEDS), "{ max = 1.0 }"),
    optional("in_view", "In view of", Camera, "$camera").needs(&["cameras"]),
    optional("out_of_view", "Out of view of", Camera, "$camera").needs(&["cameras"]),
    optional("angle", "Within", Number(scale("°", 0.2, 0.01, 180.0)), "10").needs(&["up", "rotation", "facing"]),
    optional("all", "Every body", Flag, "true").tip("Instead of any one of them"),
    NAME,
])];

#[rustfmt::skip]
pub const KEY: &[Section] = &[("Target", &[
    BODY,
    field("time", "When", When, "''"),
    optional("position", "Position", SomeAxes(METRES), "$here"),
    FACE_UP, TURNED, FACING,
    optional("velocity", "Velocity", SomeAxes(signed("m/s", 0.02)), "$velocity"),
    optional("spin", "Spin", SomeAxes(signed("°/s", 4.0)), "$spin"),
    field("tolerance", "Tolerance", Number(scale("m", 0.0002, 1e-5, 100.0)), "0.001"),
    field("angle", "Angle", Number(scale("°", 0.1, 0.01, 1e4)), "1").needs(&["up", "rotation", "facing", "spin"]),
    NAME,
])];
