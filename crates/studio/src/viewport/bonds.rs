//! The bonds of the selected glue. They lie inside their bodies, so they are drawn over the picture.

use eframe::egui::{Painter, Rect, Stroke, Vec2};
use nalgebra::Point3;

use crate::ui::UiContext;
use crate::view::Screen;

/// Of more than this, an even share is drawn.
const MOST_BONDS: usize = 3000;

/// A line between the middles of two bodies that move, and a square on one that is held to the set. A bond that has
/// broken by the playhead is left out.
pub fn paint(painter: &Painter, cx: &UiContext, screen: &Screen) {
    let (session, color) = (&*cx.session, cx.palette.compared);
    let (bonds, bodies) = (session.selected_bonds(), &session.shot().scene.blueprint().bodies);
    let middle =
        |body: usize| screen.project(&(session.drawn_pose(body) * Point3::from(bodies[body].mass.center)));
    let drawn = bonds.iter().step_by(bonds.len().div_ceil(MOST_BONDS).max(1));
    for bond in drawn.filter(|bond| session.bond_holds(bond)) {
        let moving =
            Vec::from_iter(bond.bodies.into_iter().filter(|&it| session.stage.props[it].released.is_some()));
        if !moving.iter().all(|&body| session.is_drawn(body)) {
            continue;
        }
        match Vec::from_iter(moving.into_iter().map(middle))[..] {
            [Some(from), Some(to)] => {
                painter.line_segment([from, to], Stroke::new(1.5, color));
                [from, to].into_iter().for_each(|end| _ = painter.circle_filled(end, 2.5, color));
            }
            [Some(at)] => {
                painter.rect_filled(Rect::from_center_size(at, Vec2::splat(9.0)), 1.5, cx.palette.sunken);
                painter.rect_filled(Rect::from_center_size(at, Vec2::splat(6.0)), 1.0, color);
            }
            _ => {}
        }
    }
}
