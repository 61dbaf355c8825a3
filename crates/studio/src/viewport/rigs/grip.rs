//! A small dot in the scene that the pointer can take hold of.

use eframe::egui::{CursorIcon, Id, Key, Pos2, Rect, Response, Role, Stroke, Ui, Vec2};

use crate::ui::{UiContext, widgets};

pub struct Grip {
    pub response: Response,
    /// The pointer, on each frame of a drag on which it has moved.
    pub dragged_to: Option<Pos2>,
}

/// Escape takes back the edits of its drag. `id` must stay the same throughout one.
pub fn grip(ui: &Ui, cx: &mut UiContext, id: Id, name: &str, at: Pos2, radius: f32) -> Grip {
    let response =
        widgets::hotspot(ui, Rect::from_center_size(at, Vec2::splat(14.0)), id, Role::Slider, name);
    let is_lit = response.hovered() || response.dragged();
    let fill = if is_lit { cx.palette.strong } else { cx.palette.outline };
    ui.painter().circle(at, radius + f32::from(is_lit), fill, Stroke::new(1.5, cx.palette.panel));
    let document = &mut cx.session.document;
    if response.drag_started() {
        document.seal();
        ui.data_mut(|data| data.insert_temp(id, document.depth()));
    }
    let depth = ui.data(|data| data.get_temp::<usize>(id));
    let (is_cancelled, has_moved) =
        ui.input(|it| (it.key_down(Key::Escape), it.pointer.delta() != Vec2::ZERO));
    if let Some(depth) = depth.filter(|_| is_cancelled) {
        document.revert_to(depth);
    }
    if is_cancelled || !response.dragged() {
        ui.data_mut(|data| data.remove::<usize>(id));
    }
    let is_moved = depth.is_some() && !is_cancelled && response.dragged() && has_moved;
    let dragged_to = response.interact_pointer_pos().filter(|_| is_moved);
    Grip { response: response.on_hover_cursor(CursorIcon::Grab), dragged_to }
}

/// Lets another grip go on with a drag that this one began.
pub fn hand_over(ui: &Ui, from: Id, to: Id) {
    ui.ctx().set_dragged_id(to);
    ui.data_mut(|data| data.remove_temp::<usize>(from).map(|depth| data.insert_temp(to, depth)));
}
