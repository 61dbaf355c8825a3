//! The keys of a `[[body]]`.

use manyworlds_physics::Combine;

use super::Presence::*;
use super::ValueType::{self, *};
use super::arrangement::{ARRANGE, SEED};
use super::common::*;
use super::fracture::FRACTURE;
use super::number::*;
use super::spec::{BodySlot as Slot, KeySection, KeySpec, hidden, key, section};
use super::words;
use crate::limits;
use crate::material::NAMED;

pub const BODY: &[KeySection] = &[START, MAY_VARY, SHAPE, MATERIAL];

const KEYED: &[&str] = &["animation", "ride", "track", "keyed"];
const PLACED: &[&str] = &["scatter", "copies", "ride", "track"];
const RELEASED: &[&str] = &["release", "vary.release"];

const START: KeySection = section("Start", &[
    hidden("name", Text).required()
        .help("A name of its own, or that of an imported node to adjust."),
    key("fixed", "Fixed", Flag).default("false").shown(Always).even_if_fixed()
        .excludes(&["velocity", "spin", "vary", "animation", "release", "ride", "born"])
        .help("Nothing moves it."),
    POSITION.unless(PLACED), ROTATION.unless(PLACED),
    VELOCITY.shown(Always).unless(KEYED), SPIN.shown(Always).unless(KEYED),
    ANIMATION.excludes(&["velocity", "spin"]).unless(&["ride", "track", "count", "copies", "arrange"])
        .takes(RELEASED)
        .help("Keyframes that it follows. Nothing pushes it off them."),
    key("ride", "Rides on", ShortTable(RIDE)).example("$carrier")
        .needs(&["carriers"]).unless(&["track", "count", "copies", "arrange"])
        .excludes(&["animation", "velocity", "spin"])
        .brings(&[("release", "$later")]).takes(RELEASED)
        .help("It keeps its offset from an animated body, node or bone."),
    TRACK.shown(Removable).unless(&["count", "copies", "arrange"]).excludes(&["animation", "ride", "velocity", "spin"])
        .help("A measured motion that it follows, and goes on from."),
    RELEASE.needs(&["animation", "ride", "imported"]).unless(&["track"]),
    key("count", "Copies", Whole(ranged("", 1.0, 1.0..=limits::TABLES as f64))).example("20")
        .unless(&["animation", "ride", "keyed", "copies", "arrange"]).brings(&[("scatter", "$scatter")])
        .takes(&["scatter", "born"]).even_if_fixed()
        .help("Makes so many copies, `name.1`, `name.2` and so on. Each varies on its own."),
    key("scatter", "Region", Table(SCATTER)).shown(Given).example("$scatter").needs(&["count"]).even_if_fixed()
        .help("Where the copies go, with no overlap. Without a `rotation`, each is turned at random."),
    ARRANGE,
    key("copies", "Listed copies", List(&BodyCopy)).shown(Removable).example("[{ position = $start }]")
        .unless(&["animation", "ride", "track", "count", "arrange"]).even_if_fixed()
        .help("In place of `count` and `scatter`, lists each copy with a start of its own."),
    BORN.unless(&["count", "arrange", "keyed"]),
    key("born", "Born over", Span).example("[$first, $later]").needs(&["count", "arrange"])
        .help("With `count` or `arrange`, the copies appear one after another, evenly in physical time."),
    ASLEEP,
    key("held", "Held", List(&Span)).example("[[$later, 'end']]").unless(&["ride", "track"])
        .help("Spans in which physics does not move it."),
    key("held", "Held once", Span).shown(Removable).example("[$later, 'end']").unless(&["ride", "track"])
        .help("One such span."),
    IGNORE, IGNORE_SEVERAL, REST,
    key("group", "Group", Text).example("$group").even_if_fixed()
        .help("Puts it in a group, whose name stands for all of its members."),
    ID,
]);

/// With the limits of variation, these are the keys in which copies may differ.
pub const OWN_START: &[KeySpec] = &[POSITION, ROTATION, VELOCITY, SPIN, BORN, ASLEEP, REST];
pub const OWN_BOX: KeySpec = hidden("box", Numbers(3, LENGTH))
    .help("Sizes of its own, if the body is a box. A `mass` goes with the volume.");

pub const VELOCITY: KeySpec = key("velocity", "Velocity", Numbers(3, SPEED)).default(ZERO)
    .sets(Slot::Vector(|body| &mut body.velocity))
    .help("The velocity of its centre of mass.");
pub const SPIN: KeySpec = key("spin", "Spin", Numbers(3, SPIN_RATE)).default(ZERO)
    .sets(Slot::Vector(|body| &mut body.spin))
    .help("How fast it turns about the world's axes.");
const ASLEEP: KeySpec = key("asleep", "Asleep", Flag).default("false").example("true")
    .excludes(&["velocity", "spin"])
    .sets(Slot::Flag(|body| &mut body.starts_asleep))
    .help("It stays where it starts until something touches it.");
const BORN: KeySpec = key("born", "Born", Time).default("0").example("$now")
    .help("When it appears. It waits longer if its place is taken.");
const REST: KeySpec = key("rest", "Rest pose", Table(&[POSITION, ROTATION])).otherwise("its start")
    .example("{ position = $start, rotation = $turn }").even_if_fixed()
    .help("The pose for which its joints and springs are written.");
pub const RELEASE: KeySpec = key("release", "Release", Time).example("$later").takes(RELEASED)
    .help("When physics takes it over from its keyframes or its ride.");
pub const ID: KeySpec = key("id", "Id", Text).otherwise("its name").shown(Removable).example("$id")
    .help("Its variation is drawn by this, so that a new name keeps every world.");

const RIDE: &[KeySpec] = &[
    key("on", "On", Carrier).required().example("$carrier").unless(&["skeleton"])
        .help("An animated body or node, a ragdoll's limb before its release, or a joint of `skeleton`."),
    key("skeleton", "Skeleton", ShortTable(&[
        FILE, CLIP, CLIP_START, STATED_UNITS, STATED_UP, SCALE, POSITION.shown(Optional), ROTATION.shown(Optional),
    ])).shown(Given).excludes(&["on"]).brings(&[("on", "$bone")])
        .help("A BVH or glTF file. It is not drawn, and does not collide."),
    key("position", "Offset", PLACE).otherwise("the body's own place, or 0").shown(Removable)
        .help("The offset, in the carrier's own axes."),
    key("rotation", "Turn", Rotation).otherwise("the body's own turn, or 0").shown(Removable)
        .help("The turn against the carrier."),
    key("from", "From", Time).default("0").shown(Removable)
        .help("When it is picked up. Until then it is still."),
];

const IGNORED: ValueType = ShortTable(&[
    key("bodies", "Bodies", GROUPS).required().example("$ignored")
        .help("Those that it passes through."),
    DURING.shown(Always).example("[$first, 'end']")
        .help("When it does so."),
]);
pub const IGNORE: KeySpec = key("ignore", "Ignores", IGNORED).example("$ignored").even_if_fixed()
    .help("Bodies that it passes through, as a thrown prop passes through fingers.");
pub const IGNORE_SEVERAL: KeySpec = key("ignore", "Ignores in turn", List(&IGNORED)).shown(Removable)
    .example("[{ bodies = $ignored, during = [$first, 'end'] }]").even_if_fixed()
    .help("Several of those, each for a time of its own.");

const SCATTER: &[KeySpec] = &[
    MIN, MAX, REGION_CENTER, REGION_RADIUS, SEED,
];

pub const MAY_VARY: KeySection = section("May vary", &[
    PRESET, PRESET_IN_TABLE,
    key("vary.velocity", "Velocity ±", PerAxis(unsigned("m/s", 0.01))).default("0").shown(Always)
        .sets(Slot::Vector(|body| &mut body.vary.velocity))
        .help("How much its starting velocity may differ, along the world's axes."),
    key("vary.spin", "Spin ±", PerAxis(unsigned("°/s", 2.0))).default("0").shown(Always)
        .sets(Slot::Vector(|body| &mut body.vary.spin))
        .help("How much its starting spin may differ."),
    key("vary.release", "Release ±", Lapse).default("0").shown(Always).needs(&["release"])
        .help("How much sooner or later it may be let go."),
    key("vary.position", "Position ±", PerAxis(unsigned("m", 0.002))).default("0").example("0.02")
        .sets(Slot::Vector(|body| &mut body.vary.position))
        .help("How far from its `position` it may start."),
    key("vary.rotation", "Rotation ±", PerAxis(unsigned("°", 0.5))).default("0").example("30")
        .sets(Slot::Vector(|body| &mut body.vary.rotation))
        .help("How far from its `rotation` it may start."),
    key("vary.mass", "Mass ±", Number(strength("kg", 0.005))).default("0")
        .sets(Slot::Number(|body| &mut body.vary.mass))
        .help("How much its mass may differ. It must be below the mass."),
    key("vary.friction", "Friction ±", Number(unsigned("", 0.002))).default("0")
        .help("How much its friction may differ, as long as that stays at least 0."),
    key("vary.bounce", "Bounce ±", Number(unsigned("", 0.002))).default("0")
        .help("How much its bounce may differ, as long as that stays from 0 to 1."),
    key("vary.drag", "Air drag ±", Number(unsigned("kg/m", 0.0002))).default("0").needs(&["drag"])
        .help("How much its drag may differ, as long as that stays at least 0."),
]);

/// A table has one of these.
pub const SHAPES: &[&str] = &["box", "sphere", "capsule", "cylinder", "plane", "mesh", "parts"];
pub const MESH_OPTIONS: &[&str] = &["scale", "units", "up"];
/// All that another shape replaces.
pub const SHAPE_KEYS: &[&str] =
    &["box", "sphere", "capsule", "cylinder", "plane", "mesh", "parts", "scale", "units", "up"];
/// Those by which a table says what a body collides as.
pub const COLLIDER_KEYS: &[&str] =
    &["collider", "box", "sphere", "capsule", "cylinder", "plane", "mesh", "parts"];

const SHAPE: KeySection = section("Shape", &[
    BOX, SPHERE, CAPSULE, CYLINDER, PLANE, MESH, MESH_SCALE, MESH_UNITS, MESH_UP, PARTS,
    key("collider", "Collider", Words(&["hull"])).otherwise("its shape").example("'hull'")
        .needs(&["mesh", "parts", "imported"]).even_if_fixed()
        .help("It collides and weighs as the convex hull of its shape."),
    key("collider", "Collider shape", Table(PLACED_SHAPE)).example("{ box = [0.1, 0.1, 0.1] }")
        .needs(&["mesh", "parts", "imported"]).even_if_fixed()
        .help("It collides and weighs as this shape, and its own is only shown."),
    key("collider", "Collides", Flag).example("false").even_if_fixed()
        .help("With `false`, it has its mass and its look, and touches nothing."),
    COLOR,
    key("mottle", "Mottle", Number(FRACTION)).default("0").example("0.15").needs(&["count", "copies", "arrange"])
        .even_if_fixed()
        .help("Each copy is lighter or darker than its `color` by up to this share, so that bricks can be told apart."),
    FRACTURE,
]);

/// A collider, or with a colour, one of a body's parts.
pub const PLACED_SHAPE: &[KeySpec] = &[
    BOX, SPHERE, CAPSULE, CYLINDER, PLANE, MESH, MESH_SCALE, MESH_UNITS, MESH_UP, PARTS.shown(Given),
    POSITION.help("Where it is in the body's own frame."), ROTATION,
    key("hull", "Hull", Flag).default("false").example("true").needs(&["mesh", "parts"])
        .help("Takes the convex hull of this shape in its place."),
];

const fn shape(name: &'static str, label: &'static str, value: ValueType) -> KeySpec {
    key(name, label, value).one_of(SHAPE_KEYS).even_if_fixed()
}

const BOX: KeySpec = shape("box", "Box", Numbers(3, LENGTH)).example("[0.1, 0.1, 0.1]")
    .help("A box of these full sizes. The studio draws a moving cube as a die.");
const SPHERE: KeySpec = shape("sphere", "Sphere", Number(LENGTH)).example("0.05")
    .help("A sphere of this radius.");
const CAPSULE: KeySpec = shape("capsule", "Capsule", Table(&[
    RADIUS.required(),
    key("height", "Height", Number(ranged("m", 0.002, 0.0..=LENGTH.range[1]))).required()
        .help("Its height without its caps."),
])).example("{ radius = 0.03, height = 0.1 }")
    .help("A capsule along Y. Its height leaves out its caps.");
const CYLINDER: KeySpec = shape("cylinder", "Cylinder", Table(&[
    RADIUS.required(),
    key("height", "Height", Number(LENGTH)).required()
        .help("Its full height."),
])).example("{ radius = 0.05, height = 0.1 }")
    .help("A cylinder along Y.");
const PLANE: KeySpec = shape("plane", "Plane", Flag).shown(Given)
    .help("The solid half-space below the body's own y = 0. It is always fixed.");
const MESH: KeySpec = key("mesh", "Mesh", Text).shown(Given).even_if_fixed()
    .excludes(&["box", "sphere", "capsule", "cylinder", "plane", "parts"])
    .help("A glTF, GLB, USD, FBX, OBJ, STL or PLY file. It collides as it was modelled, holes and hollows too.");
const MESH_SCALE: KeySpec = of_mesh(KeySpec { value: PerAxis(FACTOR), ..SCALE });
const MESH_UNITS: KeySpec = of_mesh(STATED_UNITS);
const MESH_UP: KeySpec = of_mesh(STATED_UP);
const PARTS: KeySpec = shape("parts", "Parts", List(&Part)).example("[{ box = [0.1, 0.1, 0.1] }]")
    .help("Several shapes as one body, each with its place. Where they overlap, both have mass.");
pub const COLOR: KeySpec = key("color", "Colour", Color).example("'#c8c8c8'").shown(Always).even_if_fixed()
    .help("Its colour, in place of a mesh's own.");

const fn of_mesh(option: KeySpec) -> KeySpec {
    option.shown(Always).needs(&["mesh"]).even_if_fixed()
}

/// What a body's `material` may be.
pub const MATERIALS: [&str; NAMED.len()] = words(&NAMED);
const DECAY: ValueType = Number(ranged("1/s", 0.005, 0.0..=limits::DAMPING));

const MATERIAL: KeySection = section("Material", &[
    key("material", "Made of", Words(&MATERIALS)).example("'wood'").even_if_fixed()
        .excludes(&["friction", "static_friction", "bounce", "density"])
        .help("Sets the density, friction, bounce and rolling friction that are not given."),
    FRICTION, STATIC_FRICTION, BOUNCE, COMBINE, COMBINE_EACH,
    key("density", "Density", Number(ranged("kg/m³", 5.0, limits::MASS))).default("1000").excludes(&["mass"])
        .help("It fills the whole shape, so give a hollow prop its `mass` instead."),
    MASS.otherwise("by its density").example("1.0").excludes(&["density"]),
    key("center_of_mass", "Centre of mass", PLACE).otherwise("the shape's").example(ZERO)
        .help("In the body's own frame. It moves the mass and keeps the inertia."),
    key("rolling_friction", "Rolling friction", Number(unsigned("m", 0.0001))).otherwise("by its radius")
        .example("0.002").even_if_fixed()
        .sets(Slot::OptionalNumber(|body| &mut body.material.rolling_friction))
        .help("The torque that resists rolling, for each newton that presses a pair together."),
    key("spinning_friction", "Spin friction", Number(unsigned("m", 0.0001))).otherwise("by its radius")
        .example("0.002").even_if_fixed()
        .sets(Slot::OptionalNumber(|body| &mut body.material.spinning_friction))
        .help("The same for spinning on the spot."),
    DRAG,
    key("damping", "Damping", Table(&[
        key("linear", "Linear", DECAY).default("0").shown(Always)
            .sets(Slot::Number(|body| &mut body.damping.linear))
            .help("The rate at which its velocity dies away."),
        key("angular", "Angular", DECAY).default("0").shown(Always)
            .sets(Slot::Number(|body| &mut body.damping.angular))
            .help("The rate at which its spin dies away."),
    ])).example("{ linear = 0.04, angular = 0.1 }")
        .help("Its velocity and spin die away as exp(−rate · t), whatever its mass."),
    key("damping", "Even damping", DECAY).default("0").shown(Removable)
        .help("One rate for both."),
    key("lock_rotation", "Lock turning", List(&Flag)).example("[true, false, true]")
        .help("Whether each of its own X, Y and Z is locked. Nothing changes its spin about a locked axis."),
    key("lock_rotation", "No turning", Flag).default("false").example("true").shown(Removable)
        .help("Locks all three."),
]);

pub const MASS: KeySpec = key("mass", "Mass", Number(ranged("kg", 0.01, limits::MASS)))
    .help("Its whole mass.");
pub const FRICTION: KeySpec = key("friction", "Friction", Number(unsigned("", 0.005))).default("0.5")
    .shown(Always).even_if_fixed()
    .help("Coulomb's coefficient of sliding friction.");
pub const STATIC_FRICTION: KeySpec = key("static_friction", "Static friction", FRICTION.value)
    .otherwise("`friction`").example("$friction").even_if_fixed()
    .help("The coefficient while it does not slip, which is at least `friction`.");
pub const BOUNCE: KeySpec = key("bounce", "Bounce", Number(FRACTION)).default("0.3").shown(Always)
    .even_if_fixed()
    .sets(Slot::Number(|body| &mut body.material.bounce))
    .help("Restitution: the share of its speed that it keeps in an impact.");
pub const DRAG: KeySpec = key("drag", "Air drag", Number(unsigned("kg/m", 0.0005))).default("0")
    .example("0.005").takes(&["vary.drag"])
    .sets(Slot::Number(|body| &mut body.material.drag))
    .help("The air pushes with `drag` × speed². A good `drag` is 0.6 × area × drag coefficient.");

pub const COMBINE_RULES: [(&str, Combine); 4] =
    [("mean", Combine::Mean), ("min", Combine::Min), ("max", Combine::Max), ("product", Combine::Product)];
const RULE: ValueType = Words(&words(&COMBINE_RULES));
pub const COMBINE: KeySpec = key("combine", "Combine", RULE).otherwise("the mean").example("'min'")
    .even_if_fixed()
    .help("How a touching pair makes one friction, and one bounce, of its two.");
pub const COMBINE_EACH: KeySpec = key("combine", "Separate rules", Table(&[
    key("friction", "Friction rule", RULE).example("'min'")
        .help("The rule for friction."),
    key("bounce", "Bounce rule", RULE).example("'max'")
        .help("The rule for bounce."),
])).example("{ friction = 'min' }").even_if_fixed()
    .help("A rule for each.");

pub const PAIR: KeySection = section("Pair", &[
    key("bodies", "Bodies", Two(&[
        key("0", "Between", GROUPS).shown(Given), key("1", "And", GROUPS).shown(Given),
    ])).required()
        .help("The two that touch. Either may be a group or a list."),
    FRICTION.otherwise("from the bodies").example("0.5").shown(Optional),
    BOUNCE.otherwise("from the bodies").example("0.3").shown(Optional),
]);
