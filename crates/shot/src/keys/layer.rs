//! The keys of a `[[layer]]` and of a `[[paint]]`.

use super::Presence::*;
use super::ValueType::*;
use super::common::*;
use super::spec::{KeySection, key, section};

pub const LAYER: KeySection = section("Layer", &[
    key("take", "Take", Text).required()
        .help("A `.worlds` file of one world. Its bodies join the shot, and play exactly as stored."),
    key("start", "Starts from", ClipTime).default("0")
        .help("Where the take is when the shot starts: its own seconds or frame, or `\"end\"`."),
    key("without", "Except", List(&Text)).shown(Removable)
        .help("The names of the take's bodies and groups that are left out."),
    NAME,
]);

pub const PAINT: KeySection = section("Paint", &[
    key("body", "Bodies", GROUPS).required()
        .help("The bodies, groups or copies that are painted."),
    key("picture", "Picture", Text).required()
        .help("A PNG or JPEG file. It fills the camera's frame."),
    key("camera", "Camera", CameraName).required()
        .help("The camera that sees the picture."),
    key("time", "When", Moment).default("\"end\"").shown(Always)
        .help("When the picture is whole. Each body has its colour from the first frame."),
    NAME,
]);
