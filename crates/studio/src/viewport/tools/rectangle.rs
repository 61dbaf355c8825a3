//! The Want and Avoid tools: a region that a path must cross, or must not.
//!
//! A rectangle makes a box. Through a camera, it makes that part of the camera's picture instead.

use eframe::egui::{Painter, Pos2, Rect, Stroke, StrokeKind};
use manyworlds_shot::GoalKind;

use super::Gesture;
use super::depth::PathsInView;
use crate::command::Tool;
use crate::session::{Item, Session, box_value};
use crate::ui::UiContext;
use crate::view::{Bounds, Screen};
use crate::viewport::through;

struct Rectangle {
    kind: GoalKind,
    /// The index of its goal's table.
    index: usize,
    from: Pos2,
    drawn: Rect,
    paths: PathsInView,
}

pub fn begin(session: &Session, screen: &Screen, kind: GoalKind, from: Pos2) -> Option<Box<dyn Gesture>> {
    let (index, paths) =
        (session.document.count(kind.word()), PathsInView::new(session, screen, session.subject()?));
    Some(Box::new(Rectangle { kind, index, from, drawn: Rect::from_pos(from), paths }))
}

impl Rectangle {
    fn region(&self, session: &Session, screen: &Screen) -> Option<toml_edit::Value> {
        if let Some(picture) = through::picture(session, screen.rect) {
            let [[left, top], [right, bottom]] =
                [self.drawn.min, self.drawn.max].map(|it| through::share(picture, it));
            return session.part_of_picture([left, top, right, bottom]);
        }
        let bounds = self.paths.box_under(session, screen, self.drawn)?;
        // The file gets no more digits than the hand gave.
        let step = 10_f64.powf(screen.metres_a_point(&bounds.centre()).log10().floor());
        let [min, max] = [bounds.min, bounds.max].map(|corner| corner.map(|it| (it / step).round() * step));
        (min < max).then(|| box_value(&Bounds { min, max }))
    }
}

impl Gesture for Rectangle {
    fn follow(&mut self, session: &mut Session, screen: &Screen, to: Pos2, is_over: bool) {
        let before = std::mem::replace(&mut self.drawn, Rect::from_two_pos(self.from, screen.rect.clamp(to)));
        let is_new = self.drawn != before && self.drawn.size().min_elem() > 2.0;
        if let Some(region) = is_new.then(|| self.region(session, screen)).flatten() {
            session.draw_region(self.kind, self.index, region);
        }
        if is_over && self.index < session.document.count(self.kind.word()) {
            (session.selected, session.tool) = (Item::Table(self.kind.word(), self.index), Tool::Move);
        }
    }

    fn paint(&self, painter: &Painter, cx: &UiContext, _: &Screen) {
        let edge = Stroke::new(1.0, cx.palette.strong.gamma_multiply(0.5));
        painter.rect_stroke(self.drawn, 0.0, edge, StrokeKind::Middle);
    }
}
