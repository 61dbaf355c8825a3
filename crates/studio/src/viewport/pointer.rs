//! What the pointer is on, and what a drag of the left button does.

use eframe::egui::{CursorIcon, Event, Key, PointerButton, Pos2, Response, Ui};

use super::gizmo::{Gizmo, Handle, Mode};
use super::subject::Subject;
use super::tools::{self, Gesture};
use super::{Viewport, bounces, picking};
use crate::command::Switch;
use crate::session::Session;
use crate::view::{Lens, View};

/// What a drag of the left button is doing.
pub enum Grip {
    Orbit,
    /// `last` is the pointer, and whether it snapped, when the subject was last changed.
    Handle {
        subject: Box<Subject>,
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
        lens: &Lens,
        response: &Response,
    ) -> Option<Handle> {
        let (origin, keys) = ui.input(|input| (input.pointer.press_origin(), input.modifiers));
        if let Some(origin) = origin.filter(|_| response.drag_started_by(PointerButton::Primary)) {
            let grip = if keys.alt { None } else { take_hold(session, lens, origin) };
            self.grip = Some((grip.unwrap_or(Grip::Orbit), origin, session.document.depth()));
        }
        let probed = self.probed.take();
        if self.grip.is_some() {
            return self.drag(ui, session, lens, response);
        }
        let pointer = response.hover_pos().or(response.interact_pointer_pos())?;
        if !session.tool.has_gizmo() {
            ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
            if response.clicked() {
                tools::click(session, lens, pointer);
            }
            return None;
        }
        let handle = Subject::of(session).and_then(|(_, gizmo)| gizmo.hit(lens, pointer));
        if let Some(bounce) = bounces::under(session, lens, pointer).filter(|_| handle.is_none()) {
            ui.ctx().set_cursor_icon(CursorIcon::Grab);
            response.clone().on_hover_text_at_pointer("Drag to move this bounce");
            if response.clicked() {
                session.seek(bounce.time);
            }
            return None;
        }
        let is_on_body = picking::graspable(session, lens, pointer).is_some();
        if handle.is_some() || is_on_body {
            ui.ctx().set_cursor_icon(CursorIcon::Grab);
        } else if !response.dragged() {
            self.probe(ui, session, lens, pointer, probed);
        }
        if response.clicked() && (handle.is_none() || is_on_body) {
            picking::click(session, lens, pointer);
        }
        handle
    }

    fn drag(&mut self, ui: &Ui, session: &mut Session, lens: &Lens, response: &Response) -> Option<Handle> {
        let (grip, from, depth) = self.grip.as_mut()?;
        let (pointer, keys, is_cancelled) =
            ui.input(|it| (it.pointer.interact_pos(), it.modifiers, it.key_pressed(Key::Escape)));
        let mut lit = None;
        match (grip, pointer) {
            _ if is_cancelled => {
                session.director.abandon();
                session.document.revert_to(*depth);
            }
            (Grip::Handle { subject, gizmo, handle, last }, Some(to)) => {
                let snap = session.is_on(Switch::Snap) != keys.command;
                // Letting go of Ctrl with the button must not undo the snap.
                let is_new = last.is_none_or(|last| last.0 != to || (last.1 != snap && response.dragged()));
                if let Some(change) = gizmo.change(*handle, lens, [*from, to], snap).filter(|_| is_new) {
                    *last = Some((to, snap));
                    subject.apply(session, change);
                }
                ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
                lit = Some(*handle);
            }
            (Grip::Tool(gesture), Some(to)) => {
                for event in ui.input(|input| input.events.clone()) {
                    if let Event::PointerMoved(at) = event {
                        gesture.pass(at);
                    }
                }
                gesture.follow(session, lens, to, !response.dragged());
            }
            _ => {}
        }
        if is_cancelled || !response.dragged() {
            self.grip = None;
        }
        lit
    }

    /// Looks for the path under the pointer. A large cloud takes milliseconds, so a worker does it.
    fn probe(
        &mut self,
        ui: &Ui,
        session: &mut Session,
        lens: &Lens,
        pointer: Pos2,
        before: Option<(Pos2, View, u64)>,
    ) {
        let Some(cloud) = session.browser.cloud.clone().filter(|_| picking::shows_paths(session)) else {
            return;
        };
        self.probed = Some((pointer, lens.view, session.browser.epoch));
        if before.is_none_or(|before| before.2 != session.browser.epoch) {
            self.prober.discard();
            self.pointed = None;
        }
        if self.probed != before {
            let lens = *lens;
            self.prober.follow(move |link| {
                link.send(cloud.pick(&lens, pointer));
                Ok(())
            });
        }
        if self.pointed.is_some() {
            session.hovered = self.pointed;
            ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
        }
    }
}

fn take_hold(session: &mut Session, lens: &Lens, at: Pos2) -> Option<Grip> {
    if !session.tool.has_gizmo() {
        return tools::begin(session, lens, at).map(Grip::Tool);
    }
    let on_handle = Subject::of(session).and_then(|(_, gizmo)| gizmo.hit(lens, at));
    let (subject, gizmo) = match (on_handle, bounces::under(session, lens, at)) {
        (Some(_), _) => Subject::of(session)?,
        (None, Some(bounce)) => {
            Subject::steered(session, bounce, session.pose(bounce.body, bounce.time), Mode::Move)
        }
        (None, None) => {
            session.selected = picking::graspable(session, lens, at)?;
            session.seek(session.playback.time);
            Subject::of(session)?
        }
    };
    subject.begin(session).then(|| Grip::Handle {
        subject: subject.into(),
        gizmo,
        handle: on_handle.unwrap_or(Handle::Free),
        last: None,
    })
}
