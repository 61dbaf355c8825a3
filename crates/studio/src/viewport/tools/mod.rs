//! The tools that have the pointer to themselves. Each has a line in the matches here.

mod click;
mod curve;
mod depth;
mod pose;
mod rectangle;
mod sketch;

use eframe::egui::{Painter, Pos2};
use manyworlds_shot::GoalKind;

use crate::command::Tool;
use crate::session::Session;
use crate::ui::UiContext;
use crate::view::Screen;

/// One drag of a tool. Its edits are one step to undo if they share a label, and Escape takes them back.
pub trait Gesture {
    /// Called on each frame of the drag. `is_over` is true on the last.
    fn follow(&mut self, session: &mut Session, screen: &Screen, pointer: Pos2, is_over: bool);

    /// Before that, it is given every place that the pointer has passed since the last frame.
    fn pass(&mut self, _: Pos2) {}

    /// What it shows over the picture while it lasts.
    fn paint(&self, _: &Painter, _: &UiContext, _: &Screen) {}
}

/// A drag that no tool takes orbits the view.
pub fn begin(session: &mut Session, screen: &Screen, at: Pos2) -> Option<Box<dyn Gesture>> {
    session.document.seal();
    session.director.end_drag();
    match session.tool {
        Tool::Pose => pose::begin(session, screen, at),
        Tool::Want => rectangle::begin(session, screen, GoalKind::Want, at),
        Tool::Avoid => rectangle::begin(session, screen, GoalKind::Avoid, at),
        Tool::Curve => curve::begin(session, at),
        Tool::Sketch => sketch::begin(session, screen, at),
        _ => None,
    }
}

pub fn click(session: &mut Session, screen: &Screen, at: Pos2) {
    match session.tool {
        Tool::Key => click::key(session, screen, at),
        Tool::Place => click::place(session, screen, at),
        Tool::Face => click::face(session, screen, at),
        _ => {}
    }
}

/// What to do with the current tool, if it is one of these.
pub fn advice(session: &Session) -> Option<&'static str> {
    Some(match session.tool {
        Tool::Select => "Drag a box around bodies. Shift adds to the selection, and Ctrl takes from it",
        Tool::Pose => "Drag a hand, a foot or a link of a chain, and the joints above it follow",
        Tool::Want => "Drag over the paths, for a box that the body must pass through",
        Tool::Avoid => "Drag over the paths, for a box that the body must keep out of",
        Tool::Place if session.playback.time == 0.0 => {
            "Click where in the picture the body must come to rest"
        }
        Tool::Place => "Click where in the picture the body must be on this frame",
        Tool::Face => "Click the side of a body that must face the camera, then Solve",
        Tool::Sketch if sketch::is_under_way(session) => {
            "Drag a path to bend it, or press D to draw from the body's start"
        }
        Tool::Sketch if session.sketches().next().is_some() => {
            "Drag the path to bend it, or draw another from the body"
        }
        Tool::Sketch => "Draw from the body along the way that it should go, bounces and all",
        Tool::Curve => "Draw the line that they stand on, or press Escape to keep this one",
        Tool::Key if session.playback.time == 0.0 => "Click where the body must come to rest",
        Tool::Key => "Click where the body must be on this frame",
        _ if session.visibility.is_isolating() => "The other bodies are hidden. Press / to see them again",
        Tool::Move | Tool::Rotate if session.has_many_selected() && session.playback.time == 0.0 => {
            "Drag to place them together. Right-click to group, align or drop them"
        }
        Tool::Move | Tool::Rotate | Tool::Scale | Tool::Throw => return None,
    })
}
