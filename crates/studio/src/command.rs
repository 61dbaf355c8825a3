//! Everything that a menu, a button or a shortcut can ask for, with its keys.

use std::path::PathBuf;

use eframe::egui::{Key, KeyboardShortcut, Modifiers};
use manyworlds_shot::ArrangementKind;

#[derive(Clone, Debug, PartialEq)]
pub enum UiCommand {
    Welcome,
    New,
    Restart,
    BuildOn,
    Open,
    Save,
    SaveAs,
    Import,
    ImportRagdoll,
    Export,
    Playblast,
    Plate,
    SaveWorlds,
    Quit,
    /// What a file dialog, or a dropped file, comes to.
    WithFile(FileAction, PathBuf),
    /// Opens the built-in example at this index.
    OpenExample(usize),
    Undo,
    Redo,
    Duplicate,
    Delete,
    Edit(EditAction),
    Add(Addition),
    Arrange(ArrangementKind),
    Unarrange,
    ListCopies,
    Topple,
    SetKeyframe,
    Use(Tool),
    Sample,
    Refine,
    ClearWorlds,
    Solve,
    SolveAfresh,
    SolveSeveral,
    Carry,
    LockMotion(LockScope),
    Stop,
    Star,
    AsWritten,
    Play,
    ToStart,
    ToEnd,
    StartRange,
    EndRange,
    ClearRange,
    NextFrame,
    PreviousFrame,
    NextEvent,
    PreviousEvent,
    FrameSelection,
    FrameAll,
    LookFrom(ViewSide),
    Toggle(Switch),
    Shortcuts,
}

/// What can be done with a selection of any size.
#[derive(Clone, Debug, PartialEq)]
pub enum EditAction {
    SelectAll,
    SelectNone,
    InvertSelection,
    SelectGroup,
    Search,
    Cut,
    Copy,
    /// Asks the system for the clipboard's text, which comes back as `Insert`.
    Paste,
    Insert(String),
    Group,
    Ungroup,
    Hide,
    Isolate,
    ShowAll,
    Lock,
    UnlockAll,
    Drop,
    Fracture,
    Unfracture,
    Glue,
    /// Along an axis.
    Align(usize, Extreme),
    Distribute(usize),
    /// Adds a table of this kind, with no more than the keys that it needs.
    AddTable(&'static str),
    /// Asks for the file that an edit in the inspector waits for.
    PickFile,
}

/// The part of a body that is brought into line, along some axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extreme {
    Least,
    Middle,
    Most,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileAction {
    Open,
    Save,
    Import,
    Ragdoll,
    /// The file of a key in the inspector.
    Field,
    Export,
    SaveWorlds,
    Playblast,
    /// A playblast as numbered frames.
    Frames,
    Plate,
}

/// What to keep as it is while the motion is dragged or solved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LockScope {
    Selection,
    Others,
    UpToNow,
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ViewSide {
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
    Exploded,
    SpeedGraph,
    SideBySide,
    Snap,
    Surface,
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
    /// A ball joint.
    Joint,
    Hinge,
    Slider,
    Weld,
    Rope,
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
    Formation,
    Note(Note),
}

/// A goal as a director gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Note {
    OnTop,
    Standing,
    KnockedDown,
    Turns,
    Hoop,
    Breaks,
    StaysWhole,
    InRow,
    OnBeat,
}

impl Note {
    pub const ALL: [Self; 9] = [
        Self::OnTop,
        Self::Standing,
        Self::KnockedDown,
        Self::Turns,
        Self::Hoop,
        Self::Breaks,
        Self::StaysWhole,
        Self::InRow,
        Self::OnBeat,
    ];
}

/// What the left button does in the viewport.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Select,
    Move,
    Rotate,
    Scale,
    Throw,
    Pose,
    Want,
    Avoid,
    Key,
    Sketch,
    /// It is offered while copies along a curve are selected.
    Curve,
    /// These two are offered while a camera is looked through.
    Place,
    Face,
}

impl Tool {
    /// The tools of the top bar, in groups.
    pub(crate) const BAR: [&[Self]; 2] = [
        &[Self::Select, Self::Move, Self::Rotate, Self::Scale, Self::Throw, Self::Pose],
        &[Self::Want, Self::Avoid, Self::Key, Self::Sketch],
    ];

    /// Whether it works through the selection's gizmo. Any other has the pointer to itself, in `viewport::tools`.
    pub(crate) fn has_gizmo(self) -> bool {
        matches!(self, Self::Move | Self::Rotate | Self::Scale | Self::Throw)
    }
}

const NONE: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const CTRL: Modifiers = Modifiers::COMMAND;
const ALT: Modifiers = Modifiers::ALT;
const BOTH: Modifiers = CTRL.plus(SHIFT);

/// A command's first entry is the one that menus show. Those after it are Maya's, or other habits.
pub const SHORTCUTS: &[(UiCommand, Modifiers, Key)] = &[
    (UiCommand::New, CTRL, Key::N),
    (UiCommand::Open, CTRL, Key::O),
    (UiCommand::Save, CTRL, Key::S),
    (UiCommand::SaveAs, BOTH, Key::S),
    (UiCommand::Import, CTRL, Key::I),
    (UiCommand::Export, CTRL, Key::E),
    (UiCommand::Playblast, BOTH, Key::E),
    (UiCommand::Playblast, CTRL, Key::F12),
    (UiCommand::Quit, CTRL, Key::Q),
    (UiCommand::Undo, CTRL, Key::Z),
    (UiCommand::Redo, BOTH, Key::Z),
    (UiCommand::Redo, CTRL, Key::Y),
    (UiCommand::Duplicate, CTRL, Key::D),
    (UiCommand::Duplicate, SHIFT, Key::D),
    (UiCommand::Delete, NONE, Key::Delete),
    (UiCommand::Delete, NONE, Key::X),
    (UiCommand::Edit(EditAction::Cut), CTRL, Key::X),
    (UiCommand::Edit(EditAction::Copy), CTRL, Key::C),
    (UiCommand::Edit(EditAction::Paste), CTRL, Key::V),
    (UiCommand::Edit(EditAction::SelectAll), CTRL, Key::A),
    (UiCommand::Edit(EditAction::SelectNone), ALT, Key::A),
    (UiCommand::Edit(EditAction::InvertSelection), BOTH, Key::A),
    (UiCommand::Edit(EditAction::SelectGroup), NONE, Key::L),
    (UiCommand::Edit(EditAction::Search), CTRL, Key::F),
    (UiCommand::Edit(EditAction::Group), CTRL, Key::G),
    (UiCommand::Edit(EditAction::Ungroup), BOTH, Key::G),
    (UiCommand::Edit(EditAction::Hide), CTRL, Key::H),
    (UiCommand::Edit(EditAction::Isolate), NONE, Key::Slash),
    (UiCommand::Edit(EditAction::Isolate), SHIFT, Key::Slash),
    (UiCommand::Edit(EditAction::ShowAll), ALT, Key::H),
    (UiCommand::Edit(EditAction::Lock), CTRL, Key::L),
    (UiCommand::Edit(EditAction::UnlockAll), ALT, Key::L),
    (UiCommand::Edit(EditAction::Drop), NONE, Key::End),
    (UiCommand::Edit(EditAction::Fracture), SHIFT, Key::F),
    (UiCommand::Use(Tool::Select), NONE, Key::Q),
    (UiCommand::Use(Tool::Move), NONE, Key::G),
    (UiCommand::Use(Tool::Move), NONE, Key::W),
    (UiCommand::Use(Tool::Rotate), NONE, Key::R),
    (UiCommand::Use(Tool::Rotate), NONE, Key::E),
    (UiCommand::Use(Tool::Scale), NONE, Key::S),
    (UiCommand::Use(Tool::Throw), NONE, Key::T),
    (UiCommand::Use(Tool::Pose), NONE, Key::J),
    (UiCommand::Use(Tool::Want), NONE, Key::B),
    (UiCommand::Use(Tool::Avoid), SHIFT, Key::B),
    (UiCommand::Use(Tool::Key), NONE, Key::K),
    (UiCommand::Use(Tool::Sketch), NONE, Key::D),
    (UiCommand::Sample, NONE, Key::F5),
    (UiCommand::Solve, NONE, Key::F6),
    (UiCommand::Refine, NONE, Key::M),
    (UiCommand::LockMotion(LockScope::Others), SHIFT, Key::K),
    (UiCommand::Toggle(Switch::SpeedGraph), NONE, Key::V),
    (UiCommand::Stop, NONE, Key::Escape),
    (UiCommand::Star, SHIFT, Key::S),
    (UiCommand::Play, NONE, Key::Space),
    (UiCommand::ToStart, SHIFT, Key::ArrowLeft),
    (UiCommand::ToEnd, SHIFT, Key::ArrowRight),
    (UiCommand::StartRange, NONE, Key::OpenBracket),
    (UiCommand::EndRange, NONE, Key::CloseBracket),
    (UiCommand::SetKeyframe, NONE, Key::I),
    (UiCommand::PreviousFrame, NONE, Key::ArrowLeft),
    (UiCommand::NextFrame, NONE, Key::ArrowRight),
    (UiCommand::NextEvent, NONE, Key::ArrowUp),
    (UiCommand::PreviousEvent, NONE, Key::ArrowDown),
    (UiCommand::FrameSelection, NONE, Key::F),
    (UiCommand::FrameSelection, NONE, Key::Period),
    (UiCommand::FrameAll, NONE, Key::A),
    (UiCommand::FrameAll, NONE, Key::Home),
    (UiCommand::LookFrom(ViewSide::Front), NONE, Key::Num1),
    (UiCommand::LookFrom(ViewSide::Back), CTRL, Key::Num1),
    (UiCommand::LookFrom(ViewSide::Right), NONE, Key::Num3),
    (UiCommand::LookFrom(ViewSide::Left), CTRL, Key::Num3),
    (UiCommand::LookFrom(ViewSide::Top), NONE, Key::Num7),
    (UiCommand::LookFrom(ViewSide::Bottom), CTRL, Key::Num7),
    (UiCommand::Toggle(Switch::Orthographic), NONE, Key::Num5),
    (UiCommand::Toggle(Switch::Camera), NONE, Key::Num0),
    (UiCommand::Toggle(Switch::Paths), NONE, Key::P),
    (UiCommand::Toggle(Switch::Ghosts), SHIFT, Key::G),
    (UiCommand::Toggle(Switch::Heat), NONE, Key::H),
    (UiCommand::Toggle(Switch::Exploded), SHIFT, Key::E),
    (UiCommand::Shortcuts, NONE, Key::F1),
];

impl UiCommand {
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
