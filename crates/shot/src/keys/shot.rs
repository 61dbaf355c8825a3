//! The keys at the top of a shot, and those of a `[[camera]]`.

use super::Presence::*;
use super::ValueType::{self, *};
use super::common::*;
use super::number::*;
use super::spec::{KeySection, KeySpec, hidden, key, section};
use super::{body, force, fracture, goal, joint, layer, ragdoll};
use crate::{FrameRate, limits};

pub const SHOT: &[KeySection] = &[TIMING, MAY_VARY, SURROUNDINGS, MOTION, CRITERIA];

const RATE: ValueType = Number(ranged("×", 0.005, limits::SPEED));

const TIMING: KeySection = section("Timing", &[
    key("start_frame", "First frame", Whole(ranged("", 1.0, -1e6..=1e7))).default("0").shown(Always)
        .help("The number of the frame at time 0: in the shot, in an export, and in an imported scene."),
    key("duration", "Last frame", LastFrame).required()
        .help("The frame on which the shot ends."),
    key("duration", "Duration", Seconds(ranged("s", 0.02, limits::DURATION))).required()
        .help("How long it lasts on screen."),
    key("fps", "Frame rate", Number(ranged("fps", 0.1, 0.001..=FrameRate::MOST))).default("24").shown(Always)
        .help("It sets where the motion is sampled, and never changes it."),
    key("fps", "Frame ratio", Text).shown(Given).example("'24000/1001'")
        .help("A ratio, such as `\"24000/1001\"`. 23.976, 29.97 and 59.94 stand for the exact ratios."),
    key("speed", "Speed", RATE).default("1").shown(Always)
        .help("Physical seconds for each second on screen. Below 1 is slow motion."),
    key("speed", "Speed keys", List(&Table(&[KEY_TIME, keyed("speed", "Speed", RATE)])))
        .example("[{ time = $now, speed = 1.0 }, { time = $soon, speed = 0.25 }]").shown(OneOf)
        .help(EVENLY),
]);

const EVENLY: &str = "Keyframes, between which it changes evenly.";

const fn keyed(name: &'static str, label: &'static str, value: ValueType) -> KeySpec {
    key(name, label, value).required().help("The value at this keyframe.")
}

const MAY_VARY: KeySection = section("May vary", &[
    PRESET.help("A preset for impacts, and for each body that has no `vary` of its own."), PRESET_IN_TABLE,
    key("impact.normal", "Impact tilt ±", Number(ranged("°", 0.1, 0.0..=60.0))).default("0").shown(Always)
        .help("The most that each impact's normal may tilt."),
    key("impact.bounce", "Bounce ±", Number(FRACTION)).default("0").shown(Always)
        .help("The most that its restitution may change, as a fraction of itself. It never rises above 1."),
]);

const GRAVITY: ValueType = Numbers(3, signed("m/s²", 0.02));
const WIND: ValueType = Numbers(3, signed("m/s", 0.05));

const SURROUNDINGS: KeySection = section("Surroundings", &[
    key("gravity", "Gravity", GRAVITY).default("[0, -9.81, 0]").shown(Always)
        .help("The acceleration of a falling body."),
    key("gravity", "Gravity keys", List(&Table(&[KEY_TIME, keyed("value", "Gravity", GRAVITY)])))
        .example("[{ time = $now, value = $gravity }]").shown(OneOf)
        .help(EVENLY),
    key("vary.gravity", "Gravity ±", PerAxis(unsigned("m/s²", 0.01))).default("0").example("0.2")
        .help("How much gravity may differ."),
    key("wind", "Wind", WIND).default(ZERO).example("[2.0, 0.0, 0.0]")
        .help("The velocity of the air, which moves bodies that have `drag`."),
    key("wind", "Wind keys", List(&Table(&[KEY_TIME, keyed("value", "Wind", WIND)])))
        .example("[{ time = $now, value = $wind }]")
        .help(EVENLY),
    key("vary.wind", "Wind ±", PerAxis(unsigned("m/s", 0.02))).default("0").example("0.5")
        .help("How much the wind may differ."),
    key("import", "Import", ShortTable(&[
        FILE.help("A USD stage, a glTF or FBX scene, or an OBJ file of several objects."),
        STATED_UNITS.shown(Always), STATED_UP.shown(Always), SCALE.shown(Always),
        key("only", "Only", List(&Text)).otherwise("all").example("['*']")
            .help("The paths or names of the nodes to take, with all below them. `*` stands for any part of a name."),
        key("without", "Except", List(&Text)).example("['proxy']")
            .help("Those to leave out, with all below them."),
        key("variants", "Variants", List(&Text)).shown(Removable)
            .help("USD variants to use in place of the stage's own, each as `\"/Set/Pot{model=Fancy}\"`."),
        key("fixed", "Fixed", Flag).default("false").shown(Always)
            .help("Whether nodes are fixed where the scene does not say."),
        key("loose", "Loose", List(&Text)).example("['*']")
            .help("The paths or names of nodes that physics moves, with all below them, whatever `fixed` or the scene says."),
        key("start", "Start", ClipTime).otherwise("`start_frame` / `fps`").example("0")
            .help("The time in the file at which the shot starts."),
    ])).shown(Removable)
        .help("A scene whose nodes become bodies."),
]);

const MOTION: KeySection = section("Motion", &[
    hidden("body", Tables(body::BODY)).help("A rigid body, with a name and one shape."),
    hidden("ragdoll", Tables(ragdoll::RAGDOLL)).help("A figure of jointed bodies, made from a skeleton."),
    hidden("pair", Tables(&[body::PAIR])).help("The friction or the bounce between two particular bodies."),
    hidden("joint", Tables(&[joint::JOINT]))
        .help("A joint between two bodies, or between one and the world."),
    hidden("glue", Tables(&[fracture::GLUE])).help("Joins bodies that touch, until a blow parts them."),
    hidden("push", Tables(&[force::PUSH])).help("A force on one body."),
    hidden("torque", Tables(&[force::TORQUE])).help("A torque on one body."),
    hidden("spring", Tables(&[force::SPRING])).help("A spring between two points."),
    hidden("field", Tables(&[force::FIELD])).help("A force that depends on where a body is."),
    hidden("layer", Tables(&[layer::LAYER])).help("An approved take, on which new bodies are simulated."),
    hidden("paint", Tables(&[layer::PAINT])).help("Colours that make a picture appear."),
]);

/// All that a criteria file may hold.
pub const CRITERIA: KeySection = section("Criteria", &[
    hidden("camera", Tables(&[section("Camera", CAMERA)])).help("A camera, which goals may look through."),
    hidden("want", Tables(goal::CRITERION)).help("Something that must happen."),
    hidden("avoid", Tables(goal::CRITERION)).help("Something that must not happen."),
    hidden("key", Tables(goal::KEY)).help("A goal that is exact enough to steer toward."),
    hidden("follow", Tables(goal::FOLLOW)).help("A path or a track that a body must follow."),
    hidden("formation", Tables(goal::FORMATION)).help("Places that a crowd must fill, such as the letters of a word."),
]);

const FOV: ValueType = Number(ranged("°", 0.2, 0.01..=179.0));
const FOCAL_LENGTH: ValueType = Number(ranged("mm", 0.2, 0.1..=1e5));
const PLATE_OFFSET: f64 = limits::PLATE_OFFSET as f64;

pub const CAMERA: &[KeySpec] = &[
    hidden("name", Text).required()
        .help("A name of its own. One with an imported camera's name replaces it."),
    POSITION.help("Where it stands."),
    ROTATION.example("$turn").one_of(&["look_at"])
        .help("How it is turned. Unturned, it looks along −Z with +Y up."),
    key("look_at", "Look at", PLACE).example("$here").one_of(&["rotation"])
        .help("In place of `rotation`, a point that it faces at each keyframe."),
    key("fov", "Field of view", FOV).default("40").example("$fov").one_of(&["focal_length", "height"])
        .help("The angle of view, from bottom to top."),
    key("focal_length", "Focal length", FOCAL_LENGTH).example("$lens").one_of(&["fov", "height"])
        .help("In place of `fov`, the focal length of its lens."),
    key("height", "Ortho height", Number(LENGTH)).example("$height").one_of(&["fov", "focal_length"])
        .help("In place of `fov`, the height of an orthographic view."),
    key("fov", "Zoom keys", List(&Table(&[KEY_TIME, keyed("fov", "Angle", FOV)])))
        .example("[{ time = $now, fov = $fov }]").shown(OneOf).unless(&["focal_length", "height"])
        .help(EVENLY),
    key("focal_length", "Zoom keys", List(&Table(&[KEY_TIME, keyed("focal_length", "Length", FOCAL_LENGTH)])))
        .example("[{ time = $now, focal_length = $lens }]").shown(OneOf).needs(&["focal_length"])
        .help(EVENLY),
    key("height", "Zoom keys", List(&Table(&[KEY_TIME, keyed("height", "Height", Number(LENGTH))])))
        .example("[{ time = $now, height = $height }]").shown(OneOf).needs(&["height"])
        .help(EVENLY),
    key("aspect", "Aspect", Number(ranged("", 0.005, 0.01..=100.0))).otherwise("16/9").example("1.7778")
        .shown(Always)
        .help("The picture's width over its height."),
    key("sensor_width", "Sensor width", Number(ranged("mm", 0.1, 0.01..=1e4))).example("36").unless(&["height"])
        .otherwise("36 on the picture's longer side")
        .help("The width of the film that the picture covers."),
    key("plate", "Plate", ShortTable(&[
        FILE.label("Plate").help("A PNG or a JPEG. A run of `#` in its name stands for the frame's number."),
        key("offset", "Frame offset", Whole(ranged("", 0.2, -PLATE_OFFSET..=PLATE_OFFSET))).default("0")
            .help("Added to the shot's frame numbers to give the plate's."),
    ])).shown(Removable)
        .help("A picture, or numbered frames, to show behind the scene."),
    ANIMATION,
];
