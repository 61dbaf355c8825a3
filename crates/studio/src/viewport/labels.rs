//! Labels that are pinned to places in the scene. Each keeps clear of the others, of the gizmo and of the bounces' rings.

use eframe::egui::{Align2, FontId, Rect, Role, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo, vec2};

use super::bounces;
use super::gizmo::Gizmo;
use super::scene_label::{LabelLink, SceneLabel};
use super::subject::GizmoTarget;
use crate::ui::UiContext;
use crate::view::Screen;

/// In points: the steps by which a label moves aside, and the furthest that it goes.
const STEP: f32 = 10.0;
const FURTHEST: f32 = 110.0;
/// No gizmo reaches further from its centre, in points.
const GIZMO: f32 = 100.0;

/// Call once all else has been painted, so that a label which finds no room can still be read.
pub fn show(ui: &Ui, cx: &mut UiContext, screen: &Screen, labels: Vec<SceneLabel>, are_clickable: bool) {
    if labels.is_empty() {
        return;
    }
    let gizmo = GizmoTarget::of(cx.session).map(|it| it.1).filter(|_| !cx.session.playback.running);
    let mut taken = bounces::rects(cx.session, screen);
    for (index, label) in labels.into_iter().enumerate().filter(|it| screen.rect.contains(it.1.at)) {
        let SceneLabel { at, text, color, link } = label;
        let galley = ui.painter().layout_no_wrap(text, FontId::proportional(11.5), color);
        let home = Align2::CENTER_BOTTOM.anchor_size(at - vec2(0.0, 4.0), galley.size() + vec2(12.0, 5.0));
        let is_clear = |rect: &Rect| {
            screen.rect.contains_rect(*rect)
                && !taken.iter().any(|other| other.intersects(*rect))
                && !gizmo.is_some_and(|gizmo| crosses(&gizmo, screen, *rect))
        };
        let rect = shifts().map(|shift| home.translate(shift)).find(is_clear).unwrap_or(home);
        taken.push(rect);

        let edge = Stroke::new(1.0, color.gamma_multiply(0.6));
        if rect.distance_to_pos(at) > 2.0 * STEP {
            ui.painter().line_segment([at, rect.clamp(at)], (1.0, color.gamma_multiply(0.35)));
        }
        ui.painter().rect(rect, 5.0, cx.palette.panel.gamma_multiply(0.9), edge, StrokeKind::Inside);
        ui.painter().galley(rect.center() - galley.size() / 2.0, galley, color);
        if let Some(LabelLink { item, name, tip }) = link {
            let sense = if are_clickable { Sense::CLICK } else { Sense::hover() };
            let response = ui.interact(rect, ui.make_persistent_id(("label", index)), sense);
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &name));
            if response.on_hover_text(tip).clicked() {
                cx.session.selected = item;
            }
        }
    }
}

/// The least first.
fn shifts() -> impl Iterator<Item = Vec2> {
    let lengths = (1..).map(|count| STEP * count as f32).take_while(|&length| length <= FURTHEST);
    let ways = [Vec2::UP, Vec2::DOWN, Vec2::LEFT, Vec2::RIGHT];
    [Vec2::ZERO].into_iter().chain(lengths.flat_map(move |length| ways.map(|way| way * length)))
}

/// Whether one of its handles can be grabbed somewhere along the middle of a label.
fn crosses(gizmo: &Gizmo, screen: &Screen, label: Rect) -> bool {
    let is_near = screen.project(&gizmo.centre).is_some_and(|centre| label.distance_to_pos(centre) < GIZMO);
    let count = (label.width() / STEP).ceil() as u32;
    let places = (0..=count).flat_map(|step| [0.2, 0.8].map(|down| vec2(step as f32 / count as f32, down)));
    is_near && places.map(|share| label.lerp_inside(share)).any(|at| gizmo.hit(screen, at).is_some())
}
