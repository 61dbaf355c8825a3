//! Everything that a menu, a button or a shortcut can ask for, with its words and its keys.

use std::path::PathBuf;

use eframe::egui::{Key, KeyboardShortcut, Modifiers};

use crate::ui::icons;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Welcome,
    New,
    Open,
    Save,
    SaveAs,
    Import,
    Export,
    SaveWorlds,
    Quit,
    /// What a file dialog, or a dropped file, comes to.
    WithFile(Purpose, PathBuf),
    /// By its place among the built-in examples.
    OpenExample(usize),
    Undo,
    Redo,
    Duplicate,
    Delete,
    Add(Addition),
    Use(Tool),
    Sample,
    Refine,
    ClearWorlds,
    Solve,
    SolveAfresh,
    SolveSeveral,
    Stop,
    Star,
    AsWritten,
    Play,
    ToStart,
    ToEnd,
    NextFrame,
    PreviousFrame,
    FrameSelection,
    FrameAll,
    LookFrom(Side),
    Toggle(Switch),
    Shortcuts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Open,
    Save,
    Import,
    Export,
    SaveWorlds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Move,
    Rotate,
    Scale,
    Throw,
    Want,
    Avoid,
    Key,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Front,
    Back,
    Right,
    Left,
    Top,
    Bottom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Switch {
    Paths,
    Rejected,
    Ghosts,
    Heat,
    Snap,
    Loop,
    Orthographic,
    Camera,
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addition {
    Die,
    Box,
    Sphere,
    Capsule,
    Cylinder,
    Plane,
    Joint,
    Push,
    Torque,
    Spring,
    Camera,
    WantBox,
    WantSphere,
    WantFace,
    WantHit,
    AvoidBox,
    AvoidSphere,
    AvoidHit,
    Key,
}

/// How a command is shown.
pub struct About {
    pub icon: &'static str,
    pub label: &'static str,
    pub tip: &'static str,
}

const NONE: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const CTRL: Modifiers = Modifiers::COMMAND;
const BOTH: Modifiers = CTRL.plus(SHIFT);

/// A command's first entry is the one that menus show. Those after it are Maya's, or other habits.
pub const SHORTCUTS: &[(Command, Modifiers, Key)] = &[
    (Command::New, CTRL, Key::N),
    (Command::Open, CTRL, Key::O),
    (Command::Save, CTRL, Key::S),
    (Command::SaveAs, BOTH, Key::S),
    (Command::Import, CTRL, Key::I),
    (Command::Export, CTRL, Key::E),
    (Command::Quit, CTRL, Key::Q),
    (Command::Undo, CTRL, Key::Z),
    (Command::Redo, BOTH, Key::Z),
    (Command::Redo, CTRL, Key::Y),
    (Command::Duplicate, CTRL, Key::D),
    (Command::Duplicate, SHIFT, Key::D),
    (Command::Delete, NONE, Key::Delete),
    (Command::Delete, NONE, Key::X),
    (Command::Use(Tool::Move), NONE, Key::G),
    (Command::Use(Tool::Move), NONE, Key::W),
    (Command::Use(Tool::Rotate), NONE, Key::R),
    (Command::Use(Tool::Rotate), NONE, Key::E),
    (Command::Use(Tool::Scale), NONE, Key::S),
    (Command::Use(Tool::Throw), NONE, Key::T),
    (Command::Use(Tool::Want), NONE, Key::B),
    (Command::Use(Tool::Avoid), SHIFT, Key::B),
    (Command::Use(Tool::Key), NONE, Key::K),
    (Command::Sample, NONE, Key::F5),
    (Command::Solve, NONE, Key::F6),
    (Command::Refine, NONE, Key::M),
    (Command::Stop, NONE, Key::Escape),
    (Command::Star, SHIFT, Key::S),
    (Command::Play, NONE, Key::Space),
    (Command::ToStart, SHIFT, Key::ArrowLeft),
    (Command::ToEnd, SHIFT, Key::ArrowRight),
    (Command::PreviousFrame, NONE, Key::ArrowLeft),
    (Command::NextFrame, NONE, Key::ArrowRight),
    (Command::FrameSelection, NONE, Key::F),
    (Command::FrameSelection, NONE, Key::Period),
    (Command::FrameAll, NONE, Key::A),
    (Command::FrameAll, NONE, Key::Home),
    (Command::LookFrom(Side::Front), NONE, Key::Num1),
    (Command::LookFrom(Side::Back), CTRL, Key::Num1),
    (Command::LookFrom(Side::Right), NONE, Key::Num3),
    (Command::LookFrom(Side::Left), CTRL, Key::Num3),
    (Command::LookFrom(Side::Top), NONE, Key::Num7),
    (Command::LookFrom(Side::Bottom), CTRL, Key::Num7),
    (Command::Toggle(Switch::Orthographic), NONE, Key::Num5),
    (Command::Toggle(Switch::Camera), NONE, Key::Num0),
    (Command::Toggle(Switch::Paths), NONE, Key::P),
    (Command::Toggle(Switch::Ghosts), SHIFT, Key::G),
    (Command::Toggle(Switch::Heat), NONE, Key::H),
    (Command::Shortcuts, NONE, Key::F1),
];

impl Command {
    pub(crate) fn shortcut(&self) -> Option<KeyboardShortcut> {
        SHORTCUTS.iter().find(|it| it.0 == *self).map(|it| KeyboardShortcut::new(it.1, it.2))
    }

    pub(crate) fn about(&self) -> About {
        let (icon, label, tip) = match self {
            Self::Welcome => ("", "Start screen", "Examples and recent files"),
            Self::New => (icons::PLUS, "New shot", "Begin with an empty floor"),
            Self::Open | Self::WithFile(..) | Self::OpenExample(_) => {
                (icons::OPEN, "Open…", "A shot, a store of worlds, or a glTF scene")
            }
            Self::Save => ("", "Save", "The shot, its goals and its takes"),
            Self::SaveAs => ("", "Save as…", ""),
            Self::Import => (
                icons::MESH,
                "Mesh or scene…",
                "glTF, OBJ, STL or PLY. You can also drop a file on the window",
            ),
            Self::Export => (icons::EXPORT, "Export…", "Write the world in view as glTF, USD, CSV or a take"),
            Self::SaveWorlds => ("", "Save sampled worlds…", "As a store, which holds the shot too"),
            Self::Quit => ("", "Quit", ""),
            Self::Undo => ("", "Undo", ""),
            Self::Redo => ("", "Redo", ""),
            Self::Duplicate => ("", "Duplicate", ""),
            Self::Delete => (icons::TRASH, "Delete", "A body takes its joints, forces and goals with it"),
            Self::Add(addition) => addition.about(),
            Self::Use(tool) => tool.about(),
            Self::Sample => (
                icons::SAMPLE,
                "Sample",
                "Simulate many plausible worlds, within the limits of what may vary",
            ),
            Self::Refine => (
                icons::SIMILAR,
                "More like this",
                "Keep this world up to the current frame, and vary what follows",
            ),
            Self::ClearWorlds => ("", "Clear the worlds", ""),
            Self::Solve => (
                icons::SOLVE,
                "Solve",
                "Search and steer until every goal is met, close to the world in view",
            ),
            Self::SolveAfresh => ("", "Solve afresh", "Find a new world that meets every goal"),
            Self::SolveSeveral => ("", "Find eight solutions", "That look different, to browse"),
            Self::Stop => (icons::STOP, "Stop", "Stop sampling or searching, and keep what has been found"),
            Self::Star => {
                (icons::STAR, "Keep as a take", "Star the world in view. Takes are saved with the shot")
            }
            Self::AsWritten => ("", "Show the shot as written", "With nothing varied"),
            Self::Play => (icons::PLAY, "Play", ""),
            Self::ToStart => (icons::START, "First frame", ""),
            Self::ToEnd => (icons::END, "Last frame", ""),
            Self::NextFrame => ("", "Next frame", ""),
            Self::PreviousFrame => ("", "Previous frame", ""),
            Self::FrameSelection => ("", "Frame the selection", ""),
            Self::FrameAll => (icons::FRAME, "Frame everything", ""),
            Self::LookFrom(side) => {
                ("", ["Front", "Back", "Right", "Left", "Top", "Bottom"][*side as usize], "")
            }
            Self::Toggle(switch) => switch.about(),
            Self::Shortcuts => ("", "Mouse and keys", ""),
        };
        About { icon, label, tip }
    }
}

type Words = (&'static str, &'static str, &'static str);

impl Tool {
    fn about(self) -> Words {
        match self {
            Self::Move => (
                icons::MOVE,
                "Move",
                "On the first frame, place a body. On a later one, drag it and the motion follows",
            ),
            Self::Rotate => (
                icons::ROTATE,
                "Rotate",
                "On the first frame, turn a body. On a later one, the motion follows",
            ),
            Self::Scale => (icons::SCALE, "Scale", "Resize a body or a region"),
            Self::Throw => (icons::THROW, "Throw", "Aim a body's start velocity"),
            Self::Want => (icons::WANT, "Want", "Draw a rectangle that the body must pass through"),
            Self::Avoid => (icons::AVOID, "Avoid", "Draw a rectangle that the body must keep out of"),
            Self::Key => (icons::KEY, "Key", "Click where the body must be"),
        }
    }
}

impl Switch {
    fn about(self) -> Words {
        match self {
            Self::Paths => (icons::PATHS, "Paths", "Show the sampled worlds' paths"),
            Self::Rejected => ("", "Rejected paths", "Show, faded, the worlds that miss a goal"),
            Self::Ghosts => (icons::GHOSTS, "Ghosts", "Play the matching worlds together"),
            Self::Heat => (icons::HEAT, "Heat map", "Show where the body ends"),
            Self::Snap => (icons::SNAP, "Snap", "To the grid, and to 15°. Holding Ctrl does the opposite"),
            Self::Loop => (icons::ROTATE, "Loop", "Play again and again"),
            Self::Orthographic => ("", "Orthographic", ""),
            Self::Camera => {
                (icons::CAMERA, "Look through the camera", "The selected one, or else the shot's first")
            }
            Self::Text => ("", "Shot as text", "Read and edit the shot's TOML"),
        }
    }
}

impl Addition {
    fn about(self) -> Words {
        match self {
            Self::Die => (icons::DIE, "Die", ""),
            Self::Box => (icons::BOX, "Box", ""),
            Self::Sphere => (icons::SPHERE, "Sphere", ""),
            Self::Capsule => (icons::CAPSULE, "Capsule", ""),
            Self::Cylinder => (icons::CYLINDER, "Cylinder", ""),
            Self::Plane => (icons::PLANE, "Plane", "An endless floor or wall"),
            Self::Joint => (icons::JOINT, "Joint", "Join the selected body to the world, or to another"),
            Self::Push => (icons::FORCE, "Push", "A force on the selected body, for a time"),
            Self::Torque => (icons::FORCE, "Torque", "A twist on the selected body, for a time"),
            Self::Spring => (icons::FORCE, "Spring", "From the selected body to the world, or to another"),
            Self::Camera => (icons::CAMERA, "Camera from this view", ""),
            Self::WantBox => (
                icons::WANT,
                "Want: ends in a box",
                "Around the selected fixed body, or else where the body is now",
            ),
            Self::WantSphere => (icons::WANT, "Want: passes through a sphere", ""),
            Self::WantFace => (icons::WANT, "Want: rests with a face up", ""),
            Self::WantHit => (icons::WANT, "Want: hits a body", ""),
            Self::AvoidBox => (icons::AVOID, "Avoid: a box", ""),
            Self::AvoidSphere => (icons::AVOID, "Avoid: a sphere", ""),
            Self::AvoidHit => (icons::AVOID, "Avoid: hitting a body", ""),
            Self::Key => (icons::KEY, "Key: pin the body where it is now", ""),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_commands_share_a_shortcut() {
        for (place, (_, modifiers, key)) in SHORTCUTS.iter().enumerate() {
            assert!(
                SHORTCUTS[..place].iter().all(|other| (&other.1, &other.2) != (modifiers, key)),
                "{key:?}"
            );
        }
    }
}
