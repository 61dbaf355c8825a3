//! What the left button does in the viewport.

use crate::command::Words;
use crate::ui::icons;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Move,
    Rotate,
    Scale,
    Throw,
    Pose,
    Want,
    Avoid,
    Key,
    Sketch,
    /// These two are offered while a camera is looked through.
    Place,
    Face,
}

impl Tool {
    /// As they stand in the bar, in groups.
    pub(crate) const BAR: [&[Self]; 2] = [
        &[Self::Move, Self::Rotate, Self::Scale, Self::Throw, Self::Pose],
        &[Self::Want, Self::Avoid, Self::Key, Self::Sketch],
    ];

    /// Whether it works through the selection's gizmo. Any other has the pointer to itself, in `viewport::tools`.
    pub(crate) fn has_gizmo(self) -> bool {
        matches!(self, Self::Move | Self::Rotate | Self::Scale | Self::Throw)
    }

    pub(crate) fn about(self) -> Words {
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
            Self::Pose => {
                (icons::FIGURE, "Pose", "Drag a hand, a foot or the end of a chain to set its start pose")
            }
            Self::Want => (icons::WANT, "Want", "Draw a rectangle that the body must pass through"),
            Self::Avoid => (icons::AVOID, "Avoid", "Draw a rectangle that the body must keep out of"),
            Self::Sketch => (icons::SKETCH, "Sketch", "Draw a path, and the body is thrown to follow it"),
            Self::Key => (icons::KEY, "Key", "Click where the body must be"),
            Self::Place => {
                (icons::SPOT, "Place on screen", "Click where the body must be in the camera's picture")
            }
            Self::Face => {
                (icons::FACE, "Face the camera", "Click the side of a body that must face the camera")
            }
        }
    }
}
