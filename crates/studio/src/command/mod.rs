//! Everything that a menu, a button or a shortcut can ask for, with its keys.

mod words;

use std::path::PathBuf;

use eframe::egui::{Key, KeyboardShortcut, Modifiers};

pub use crate::tool::Tool;
pub(crate) use words::Words;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Welcome,
    New,
    Restart,
    Open,
    Save,
    SaveAs,
    Import,
    ImportRagdoll,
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
    Carry,
    Stop,
    Star,
    AsWritten,
    Play,
    ToStart,
    ToEnd,
    NextFrame,
    PreviousFrame,
    NextEvent,
    PreviousEvent,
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
    Ragdoll,
    Export,
    SaveWorlds,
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
    Field,
    Pair,
    Camera,
    WantBox,
    WantSphere,
    WantFace,
    WantHit,
    AvoidBox,
    AvoidSphere,
    AvoidHit,
    WantVisible,
    WantBounces,
    Key,
    KeyBounce,
    KeySettles,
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
    (Command::Use(Tool::Pose), NONE, Key::J),
    (Command::Use(Tool::Want), NONE, Key::B),
    (Command::Use(Tool::Avoid), SHIFT, Key::B),
    (Command::Use(Tool::Key), NONE, Key::K),
    (Command::Use(Tool::Sketch), NONE, Key::D),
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
    (Command::NextEvent, NONE, Key::ArrowUp),
    (Command::PreviousEvent, NONE, Key::ArrowDown),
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
