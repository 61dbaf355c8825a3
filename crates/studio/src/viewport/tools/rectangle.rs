//! The Want and Avoid tools: a rectangle that a path must cross, or must not.

use eframe::egui::{Pos2, Rect};
use manyworlds_shot::GoalKind;

use super::Gesture;
use crate::command::Tool;
use crate::session::{Item, Session};
use crate::view::Screen;
use crate::viewport::through;

struct Rectangle {
    kind: GoalKind,
    /// The index of its goal's table.
    index: usize,
    from: Pos2,
}

pub fn begin(session: &Session, kind: GoalKind, from: Pos2) -> Option<Box<dyn Gesture>> {
    session.subject()?;
    Some(Box::new(Rectangle { kind, index: session.document.count(kind.word()), from }))
}

impl Gesture for Rectangle {
    fn follow(&mut self, session: &mut Session, screen: &Screen, to: Pos2, is_over: bool) {
        let drawn = Rect::from_two_pos(self.from, screen.rect.clamp(to));
        if drawn.size().min_elem() <= 2.0 {
            return;
        }
        let picture = through::picture(session, screen.rect).unwrap_or(screen.rect);
        let [[left, top], [right, bottom]] = [drawn.min, drawn.max].map(|it| through::share(picture, it));
        let aspect = picture.aspect_ratio().into();
        session.draw_rectangle(self.kind, self.index, aspect, [left, top, right, bottom]);
        if is_over {
            (session.selected, session.tool) = (Item::Table(self.kind.word(), self.index), Tool::Move);
        }
    }
}
