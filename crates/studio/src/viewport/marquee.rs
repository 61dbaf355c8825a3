//! Selecting with a box.

use std::collections::HashSet;

use eframe::egui::{Modifiers, Painter, Pos2, Rect, Stroke, StrokeKind};

use super::tools::Gesture;
use crate::session::Session;
use crate::ui::UiContext;
use crate::view::Screen;

struct Marquee {
    corners: [Pos2; 2],
    keys: Modifiers,
}

/// With Shift it adds to the selection, and with Ctrl it takes from it.
pub fn begin(session: &Session, at: Pos2, keys: Modifiers) -> Option<Box<dyn Gesture>> {
    (!session.is_foreign()).then(|| Box::new(Marquee { corners: [at; 2], keys }) as Box<dyn Gesture>)
}

impl Gesture for Marquee {
    fn follow(&mut self, session: &mut Session, screen: &Screen, pointer: Pos2, is_over: bool) {
        self.corners[1] = pointer;
        if !is_over {
            return;
        }
        let rect = Rect::from_points(&self.corners);
        let is_caught = |&body: &usize| {
            session.is_drawn(body) && session.is_pickable(body) && touches(session, screen, body, rect)
        };
        let caught = session.with_intact_wholes((0..session.stage.props.len()).filter(is_caught).collect());
        if self.keys.command {
            let (caught, selected) = (HashSet::<usize>::from_iter(caught), session.selected_bodies());
            let others = session.selected_items().filter(|item| session.bodies_of(item).is_empty()).cloned();
            let left = session.items_of(selected.into_iter().filter(|body| !caught.contains(body)));
            session.select(Vec::from_iter(others.chain(left)));
        } else if self.keys.shift {
            session.select_more(session.items_of(caught));
        } else {
            session.select(session.items_of(caught));
        }
    }

    fn paint(&self, painter: &Painter, cx: &UiContext, _: &Screen) {
        let color = if self.keys.command { cx.palette.weak } else { cx.palette.outline };
        let (rect, edge) = (Rect::from_points(&self.corners), Stroke::new(1.0, color));
        painter.rect(rect, 0.0, color.gamma_multiply(0.12), edge, StrokeKind::Inside);
    }
}

/// Whether the middle of a body's box, or one of its edges, is in a rectangle. So a table is not taken along with
/// what lies in the middle of it.
fn touches(session: &Session, screen: &Screen, body: usize, rect: Rect) -> bool {
    let Some(bounds) = session.stage.props[body].bounds else { return false };
    let pose = session.drawn_pose(body);
    let corners = bounds.corners().map(|corner| screen.project(&(pose * corner)));
    let edges =
        (0..8).flat_map(|from| [1, 2, 4].map(|bit| [from, from | bit])).filter(|[from, to]| from != to);
    screen.project(&(pose * bounds.centre())).is_some_and(|middle| rect.contains(middle))
        || edges.filter_map(|[from, to]| Some([corners[from]?, corners[to]?])).any(|edge| crosses(edge, rect))
}

fn crosses([from, to]: [Pos2; 2], rect: Rect) -> bool {
    let corners = [rect.left_top(), rect.right_top(), rect.left_bottom(), rect.right_bottom()];
    let sides = corners.map(|corner| (corner - from).dot((to - from).rot90()));
    rect.intersects(Rect::from_two_pos(from, to))
        && sides.iter().any(|&it| it <= 0.0)
        && sides.iter().any(|&it| it >= 0.0)
}
