//! What the pointer is on, and what a drag of the left button does.

use eframe::egui::{CursorIcon, Event, Key, Modifiers, PointerButton, Pos2, Response, Ui};

use super::ensemble::{self, Grip};
use super::gizmo::{Gizmo, Handle, Mode};
use super::subject::GizmoTarget;
use super::tools::{self, Gesture};
use super::{Viewport, bounces, marquee, picking};
use crate::command::{Switch, Tool};
use crate::session::Session;
use crate::view::{Screen, Viewpoint};

/// What a drag of the left button is doing.
pub enum PointerDrag {
    Orbit,
    /// `last` is the pointer, and whether it snapped, when the grip was last changed.
    Handle {
        grip: Grip,
        gizmo: Gizmo,
        handle: Handle,
        last: Option<(Pos2, bool)>,
    },
    Tool(Box<dyn Gesture>),
}

impl Viewport {
    /// Follows the pointer, and gives the handle that it is on.
    pub(super) fn point(
        &mut self,
        ui: &Ui,
        session: &mut Session,
        screen: &Screen,
        response: &Response,
    ) -> Option<Handle> {
        if self.follow_transform(ui, session, screen, response) {
            return None;
        }
        let (origin, keys) = ui.input(|input| (input.pointer.press_origin(), input.modifiers));
        if let Some(origin) = origin.filter(|_| response.drag_started_by(PointerButton::Primary)) {
            let dragging = if keys.alt { None } else { begin_drag(session, screen, origin, keys) };
            self.dragging = Some((dragging.unwrap_or(PointerDrag::Orbit), origin, session.document.depth()));
        }
        let probed = self.probed.take();
        if self.dragging.is_some() {
            return self.drag(ui, session, screen, response);
        }
        let pointer = response.hover_pos().or(response.interact_pointer_pos())?;
        if !session.tool.has_gizmo() {
            ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
            match session.tool {
                _ if !response.clicked() => {}
                Tool::Select => picking::click(session, screen, pointer, keys),
                _ => tools::click(session, screen, pointer),
            }
            return None;
        }
        let handle = ensemble::gizmo(session).and_then(|gizmo| gizmo.hit(screen, pointer));
        if let Some(bounce) = bounces::under(session, screen, pointer).filter(|_| handle.is_none()) {
            ui.ctx().set_cursor_icon(CursorIcon::Grab);
            response.clone().on_hover_text_at_pointer("Drag to move this bounce");
            if response.clicked() {
                session.seek(bounce.time);
            }
            return None;
        }
        let is_on_body = picking::draggable(session, screen, pointer).is_some();
        if handle.is_some() || is_on_body {
            ui.ctx().set_cursor_icon(CursorIcon::Grab);
        } else if !response.dragged() {
            self.probe(ui, session, screen, pointer, probed);
        }
        if response.clicked() && (handle.is_none() || is_on_body) {
            picking::click(session, screen, pointer, keys);
        }
        handle
    }

    fn drag(
        &mut self,
        ui: &Ui,
        session: &mut Session,
        screen: &Screen,
        response: &Response,
    ) -> Option<Handle> {
        let (dragging, from, depth) = self.dragging.as_mut()?;
        let (pointer, keys, is_cancelled) =
            ui.input(|it| (it.pointer.interact_pos(), it.modifiers, it.key_pressed(Key::Escape)));
        let mut lit = None;
        match (dragging, pointer) {
            _ if is_cancelled => {
                session.director.abandon();
                session.document.revert_to(*depth);
            }
            (PointerDrag::Handle { grip, gizmo, handle, last }, Some(to)) => {
                let snap = session.is_on(Switch::Snap) != keys.command;
                // Letting go of Ctrl with the button must not undo the snap.
                let is_new = last.is_none_or(|last| last.0 != to || (last.1 != snap && response.dragged()));
                if is_new && grip.follow(session, screen, gizmo, *handle, [*from, to], snap) {
                    *last = Some((to, snap));
                }
                ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
                lit = Some(*handle);
            }
            (PointerDrag::Tool(gesture), Some(to)) => {
                for event in ui.input(|input| input.events.clone()) {
                    if let Event::PointerMoved(at) = event {
                        gesture.pass(at);
                    }
                }
                gesture.follow(session, screen, to, !response.dragged());
            }
            _ => {}
        }
        if is_cancelled || !response.dragged() {
            self.dragging = None;
        }
        lit
    }

    /// Looks for the path under the pointer. A large cloud takes milliseconds, so a worker does it.
    fn probe(
        &mut self,
        ui: &Ui,
        session: &mut Session,
        screen: &Screen,
        pointer: Pos2,
        before: Option<(Pos2, Viewpoint, u64)>,
    ) {
        let Some(cloud) = session.browser.cloud.clone().filter(|_| picking::shows_paths(session)) else {
            return;
        };
        self.probed = Some((pointer, screen.view, session.browser.epoch));
        if before.is_none_or(|before| before.2 != session.browser.epoch) {
            self.pick_worker.discard();
            self.pointed = None;
        }
        if self.probed != before {
            let screen = *screen;
            self.pick_worker.compute(move || Ok(cloud.pick(&screen, pointer)));
        }
        if self.pointed.is_some() {
            session.hovered = self.pointed;
            ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
        }
    }
}

fn begin_drag(session: &mut Session, screen: &Screen, at: Pos2, keys: Modifiers) -> Option<PointerDrag> {
    let marquee = |session: &Session| marquee::begin(session, at, keys).map(PointerDrag::Tool);
    if session.tool == Tool::Select {
        return marquee(session);
    } else if !session.tool.has_gizmo() {
        return tools::begin(session, screen, at).map(PointerDrag::Tool);
    }
    let on_handle = ensemble::gizmo(session).and_then(|gizmo| gizmo.hit(screen, at));
    let (grip, gizmo) = match (on_handle, bounces::under(session, screen, at)) {
        (Some(_), _) => Grip::take(session)?,
        _ if keys.shift => return marquee(session),
        (None, Some(bounce)) => {
            let (target, gizmo) =
                GizmoTarget::steered(session, bounce, session.pose(bounce.body, bounce.time), Mode::Move);
            target.begin(session).then(|| (Grip::One(target.into()), gizmo))?
        }
        (None, None) => {
            let Some(item) = picking::draggable(session, screen, at) else {
                return marquee(session).filter(|_| keys.command);
            };
            let is_among_many = session.has_many_selected()
                && session.bodies_of(&item).first().is_some_and(|it| session.selected_bodies().contains(it));
            if !is_among_many {
                session.select([item]);
            } else if session.is_selected(&item) {
                session.select_more([item]);
            }
            session.seek(session.playback.time);
            Grip::take(session)?
        }
    };
    Some(PointerDrag::Handle { grip, gizmo, handle: on_handle.unwrap_or(Handle::Free), last: None })
}
