//! The icon, the label and the tip of each command.

use manyworlds_shot::ArrangementKind;

use super::icons;
use crate::command::{Addition, LockScope, Note, Switch, Tool, UiCommand};

/// How a command is shown.
pub struct About {
    pub icon: &'static str,
    pub label: &'static str,
    pub tip: &'static str,
}

impl UiCommand {
    pub(crate) fn about(&self) -> About {
        let (icon, label, tip) = match self {
            Self::Welcome => ("", "Start screen", "Examples and recent files"),
            Self::New => (icons::PLUS, "New shot", "Begin with an empty floor"),
            Self::Restart => (
                icons::CLIPS,
                "New shot from this frame",
                "Its bodies start as this world has them now, and it has no goals yet",
            ),
            Self::BuildOn => (
                icons::CLIPS,
                "Build on this take",
                "A new shot in which this world plays exactly, under what you add",
            ),
            Self::Open | Self::WithFile(..) | Self::OpenExample(_) => {
                (icons::OPEN, "Open…", "A shot, a store of worlds, or a glTF scene")
            }
            Self::Save => ("", "Save", "The shot, its goals and its takes"),
            Self::SaveAs => ("", "Save as…", ""),
            Self::Import => (
                icons::MESH,
                "Import a mesh or scene…",
                "glTF, USD, FBX, OBJ, STL or PLY. You can also drop a file on the window",
            ),
            Self::ImportRagdoll => (icons::FIGURE, "Ragdoll…", "From a BVH file, or a glTF file with a skin"),
            Self::Export => (icons::EXPORT, "Export…", "Write the world in view, or several as clips"),
            Self::Playblast => {
                (icons::CLIPS, "Playblast…", "Save the world in view as a GIF, a film, frames or a filmstrip")
            }
            Self::Plate => (
                icons::FRAME,
                "Plate…",
                "A picture, or numbered frames, behind the scene as a camera sees it",
            ),
            Self::SaveWorlds => ("", "Save sampled worlds…", "As a store, which holds the shot too"),
            Self::Quit => ("", "Quit", ""),
            Self::Undo => ("", "Undo", ""),
            Self::Redo => ("", "Redo", ""),
            Self::Duplicate => {
                ("", "Duplicate", "With their joints and forces. Shift + D also moves the copies")
            }
            Self::Delete => (icons::TRASH, "Delete", "A body takes its joints, forces and goals with it"),
            Self::Edit(action) => action.about(),
            Self::Add(addition) => addition.about(),
            Self::Arrange(kind) => arrangement(*kind),
            Self::Unarrange => ("", "Keep one copy", "Go back to a single body"),
            Self::ListCopies => (
                "",
                "Place copies one by one",
                "Give up the pattern, and keep each copy where it is, to move alone",
            ),
            Self::Topple => ("", "Tip the first", "Add a push that tips the first copy toward the second"),
            Self::SetKeyframe => (
                "",
                "Set a keyframe",
                "Key the selected body or camera on this frame. From then on, moving it sets a keyframe too",
            ),
            Self::StartRange => ("", "Play from this frame", ""),
            Self::EndRange => ("", "Play up to this frame", ""),
            Self::ClearRange => ("", "Play every frame", ""),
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
            Self::Carry => (
                icons::CARRY,
                "Carry it over",
                "Find the world of the shot as it is now that is most like this one, and meets the goals",
            ),
            Self::LockMotion(scope) => scope.about(),
            Self::Stop => {
                (icons::STOP, "Stop", "Stop simulating, sampling or searching, and keep what has been found")
            }
            Self::Star => {
                (icons::STAR, "Keep as a take", "Star the world in view. Takes are saved with the shot")
            }
            Self::AsWritten => ("", "Show the shot as written", "With nothing varied"),
            Self::Play => (icons::PLAY, "Play", ""),
            Self::ToStart => (icons::START, "First frame", ""),
            Self::ToEnd => (icons::END, "Last frame", ""),
            Self::NextFrame => ("", "Next frame", ""),
            Self::PreviousFrame => ("", "Previous frame", ""),
            Self::NextEvent => ("", "Next key, bounce or break", ""),
            Self::PreviousEvent => ("", "Previous key, bounce or break", ""),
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

/// An icon, a label and a tip.
type Caption = (&'static str, &'static str, &'static str);

fn arrangement(kind: ArrangementKind) -> Caption {
    match kind {
        ArrangementKind::Row => ("", "Row", "A straight line, spaced so that dominoes topple"),
        ArrangementKind::Grid => ("", "Grid", "A block of rows and layers"),
        ArrangementKind::Wall => ("", "Wall", "Courses in a running bond"),
        ArrangementKind::Ring => ("", "Round tower", "A wall that goes round in a ring"),
        ArrangementKind::Pyramid => ("", "Pyramid", "Each layer has one fewer than the last"),
        ArrangementKind::Tower => ("", "Tower", "A stack. Long blocks lie crosswise in it"),
        ArrangementKind::Curve => {
            ("", "Along a curve", "Draw a line, and they turn to follow it, as dominoes must")
        }
        ArrangementKind::Surface => {
            ("", "Over a surface", "Strewn over the other selected bodies, or else over what is beneath")
        }
    }
}

impl LockScope {
    fn about(self) -> Caption {
        match self {
            Self::Others => (
                icons::PINNED,
                "Keep the rest as it is",
                "Lock the motion of every body but the selected ones, while you drag or solve",
            ),
            Self::Selection => (
                "",
                "Lock the selection's motion",
                "No drag or search changes it, or lets another body knock it",
            ),
            Self::UpToNow => {
                ("", "Lock up to this frame", "Drags and searches change only what happens later")
            }
            Self::Nothing => ("", "Unlock all motion", ""),
        }
    }
}

impl Switch {
    fn about(self) -> Caption {
        match self {
            Self::Paths => {
                (icons::PATHS, "Paths", "Show the paths of the world in view, and of the sampled ones")
            }
            Self::Rejected => ("", "Rejected paths", "Show, faded, the worlds that miss a goal"),
            Self::Ghosts => (icons::GHOSTS, "Ghosts", "Play the matching worlds together"),
            Self::Heat => (icons::HEAT, "Heat map", "Show where the body ends"),
            Self::Exploded => (
                icons::EXPLODED,
                "Exploded view",
                "On the first frame, draw the pieces of fractured bodies apart",
            ),
            Self::SpeedGraph => {
                (icons::BOUNCE, "Speed graph", "How fast the selected body moves, frame by frame")
            }
            Self::SideBySide => {
                (icons::COMPARE, "Side by side", "Show the take that is compared in a view of its own")
            }
            Self::Snap => (icons::SNAP, "Snap", "To the grid, and to 15°. Holding Ctrl does the opposite"),
            Self::Surface => (
                icons::SURFACE,
                "Snap to surfaces",
                "A body that you drag lies flat on whatever is under the pointer",
            ),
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
    fn about(self) -> Caption {
        match self {
            Self::Die => (icons::DIE, "Die", ""),
            Self::Box => (icons::BOX, "Box", ""),
            Self::Sphere => (icons::SPHERE, "Sphere", ""),
            Self::Capsule => (icons::CAPSULE, "Capsule", ""),
            Self::Cylinder => (icons::CYLINDER, "Cylinder", ""),
            Self::Plane => (icons::PLANE, "Plane", "An endless floor or wall"),
            Self::Joint => (
                icons::JOINT,
                "Ball joint",
                "It turns every way. Select two bodies to join them, or one to hang it",
            ),
            Self::Hinge => (
                icons::JOINT,
                "Hinge",
                "On an edge, as a door or a lid has. To the other selected body, or the world",
            ),
            Self::Slider => (icons::JOINT, "Slider", "It travels along a line, as a drawer does"),
            Self::Weld => {
                (icons::JOINT, "Fixed joint", "It holds two selected bodies together, or one in its place")
            }
            Self::Rope => {
                (icons::JOINT, "Rope", "Between two selected bodies, or from one to a hook above it")
            }
            Self::Push => (icons::FORCE, "Push", "A force on the selected body, for a time"),
            Self::Torque => (icons::FORCE, "Torque", "A twist on the selected body, for a time"),
            Self::Field => (icons::FORCE, "Field", "A force on every body, such as a blast or a vortex"),
            Self::Spring => (icons::FORCE, "Spring", "From the selected body to the world, or to another"),
            Self::Pair => (icons::PARTS, "Pair", "Friction or bounce between the selected body and another"),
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
            Self::WantVisible => {
                (icons::EYE, "Keep visible", "The camera must see the body, with nothing before it")
            }
            Self::WantBounces => {
                (icons::WANT, "Want: bounces so many times", "As many as it does now, until you change that")
            }
            Self::KeyBounce => {
                (icons::BOUNCE, "Key: pin a bounce", "The one nearest to this frame, where it is now")
            }
            Self::Note(Note::OnTop) => {
                (icons::WANT, "Want: ends on top of this", "On the body that was selected last")
            }
            Self::Note(Note::Standing) => {
                (icons::WANT, "Want: left standing", "With the side up that it starts with")
            }
            Self::Note(Note::KnockedDown) => (icons::WANT, "Want: knocked down", ""),
            Self::Note(Note::Turns) => {
                (icons::WANT, "Want: turns over so many times", "Once, until you change that")
            }
            Self::Note(Note::Hoop) => (
                icons::WANT,
                "Want: through a hoop",
                "The selected ring, or a circle on its path at this frame",
            ),
            Self::Note(Note::Breaks) => {
                (icons::WANT, "Want: must break", "It loses a piece, comes unglued or breaks a joint")
            }
            Self::Note(Note::StaysWhole) => (icons::WANT, "Want: must stay whole", ""),
            Self::Note(Note::InRow) => {
                (icons::KEY, "Key: end in a row", "In the order that you selected them, anywhere")
            }
            Self::Note(Note::OnBeat) => (
                icons::KEY,
                "Key: stop on the beat",
                "In the order that you selected them, from this frame on",
            ),
            Self::KeySettles => (icons::KEY, "Key: comes to rest on this frame", ""),
            Self::Formation => (
                icons::GROUP,
                "Formation",
                "The selected bodies or pieces, or a new rain of blocks, fall into a word or a picture",
            ),
        }
    }
}

impl Tool {
    fn about(self) -> Caption {
        match self {
            Self::Select => (
                icons::SELECT,
                "Select",
                "Drag a box around bodies. With any other tool, hold Shift and drag",
            ),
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
            Self::Want => (icons::WANT, "Want", "Draw a box that the body must pass through"),
            Self::Avoid => (icons::AVOID, "Avoid", "Draw a box that the body must keep out of"),
            Self::Sketch => (icons::SKETCH, "Sketch", "Draw a path, and the body is thrown to follow it"),
            Self::Curve => {
                (icons::SKETCH, "Draw the curve", "Draw a new line for the selected copies to stand on")
            }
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
