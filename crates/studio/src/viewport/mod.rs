//! The 3D view, and all that the pointer does in it.

mod annotations;
mod budget;
mod canvas;
mod gizmo;
mod navigation;
mod overlay;
mod picking;
mod scenery;
mod subject;

use eframe::egui::{
    Color32, CursorIcon, Key, PointerButton, Pos2, Rect, Response, Sense, Stroke, StrokeKind, Ui, Vec2,
};
use eframe::{egui_wgpu::RenderState, wgpu::DeviceType};
use manyworlds_shot::GoalKind;

pub use navigation::look_from;

use crate::command::{Switch, Tool};
use crate::session::{Item, Session};
use crate::ui::Desk;
use crate::view::{Lens, View};
use crate::worker::{Crew, Worker};
use budget::Budget;
use gizmo::{Change, Gizmo, Handle};
use subject::Subject;

/// What a drag of the left button is doing.
enum Grip {
    Orbit,
    /// `last` is the pointer, and whether it snapped, when the subject was last changed.
    Handle {
        subject: Box<Subject>,
        gizmo: Gizmo,
        handle: Handle,
        last: Option<(Pos2, bool)>,
    },
    Rectangle {
        kind: GoalKind,
        index: usize,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Framing {
    Everything,
    Selection,
    /// Everything, if part of it is out of sight or all of it is small.
    IfNeeded,
}

pub struct Viewport {
    pub rect: Rect,
    /// It is carried out once the shot has been built and simulated.
    pub framing: Option<Framing>,
    /// With where it began, and the document's depth then.
    grip: Option<(Grip, Pos2, usize)>,
    /// The view as it was last framed, until the first cloud has been fitted into it too.
    framed: Option<View>,
    navigator: navigation::Navigator,
    budget: Budget,
    /// Whether the last frame asked for the next at once, so that the time between them is the GPU's.
    was_animating: bool,
    /// The pointer, the view and the browser's epoch for which a path was last looked for, and what was found.
    probed: Option<(Pos2, View, u64)>,
    pointed: Option<u64>,
    prober: Worker<Option<u64>>,
}

impl Viewport {
    pub fn new(crew: &Crew, gpu: Option<&RenderState>) -> Self {
        gpu.into_iter().for_each(canvas::install);
        Self {
            rect: Rect::from_min_size(Pos2::ZERO, Vec2::new(800.0, 600.0)),
            framing: Some(Framing::Everything),
            grip: None,
            framed: None,
            navigator: Default::default(),
            budget: Budget::new(gpu.map_or(DeviceType::Other, |gpu| gpu.adapter.get_info().device_type)),
            was_animating: false,
            probed: None,
            pointed: None,
            prober: crew.worker(),
        }
    }

    pub fn is_busy(&self) -> bool {
        self.prober.is_busy() || self.framing.is_some()
    }

    pub fn is_gripped(&self) -> bool {
        self.grip.is_some()
    }

    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let (rect, response) =
            ui.allocate_exact_size(ui.available_size().max(Vec2::splat(1.0)), Sense::CLICK | Sense::DRAG);
        ui.set_clip_rect(rect);
        self.rect = rect;
        self.pointed = self.prober.latest().unwrap_or(self.pointed);
        let lit = self.point(ui, desk.session, &Lens::new(desk.session.view, rect), &response);
        let camera_frame = self.place_view(desk.session, &response);
        let lens = Lens::new(desk.session.view, rect);
        self.pace(ui, desk, &response);

        canvas::paint(
            ui.painter(),
            rect,
            scenery::picture(desk.session, &lens, desk.palette, ui.pixels_per_point()),
        );
        if let Some(frame) = camera_frame {
            ui.painter().rect_stroke(
                frame,
                0.0,
                Stroke::new(rect.size().max_elem(), Color32::from_black_alpha(130)),
                StrokeKind::Outside,
            );
        }
        if !desk.session.is_foreign() {
            let is_drawing = matches!(desk.session.tool, Tool::Want | Tool::Avoid | Tool::Key);
            annotations::show(ui, desk, &lens, !is_drawing && lit.is_none());
            self.paint_gizmo(ui, desk, &lens, lit);
        }
        overlay::show(ui, desk, rect);
    }

    /// Gives the frame of the camera that is looked through, if one is.
    fn place_view(&mut self, session: &mut Session, response: &Response) -> Option<Rect> {
        let (aspect, before) = (f64::from(self.rect.aspect_ratio()), session.view);
        let orbits = matches!(self.grip, Some((Grip::Orbit, ..)));
        self.navigator.navigate(&mut session.view, &Lens::new(before, self.rect), response, orbits);
        let has_cloud = session.browser.cloud.as_ref().is_some_and(|cloud| cloud.shown.strands.len() >= 50);
        if self.framed.take_if(|_| has_cloud) == Some(session.view) && self.grip.is_none() {
            self.framing = Some(Framing::IfNeeded);
        }
        if let Some(framing) = self.framing.take_if(|_| session.is_built() && !session.playback.is_busy()) {
            let selection =
                if framing == Framing::Selection { navigation::selection(session) } else { Vec::new() };
            let points = if selection.is_empty() { navigation::everything(session) } else { selection };
            let (mut framed, lens) = (session.view, Lens::new(session.view, self.rect));
            // The buttons down one side are kept clear.
            framed.frame(&points, aspect * f64::from(1.0 - 50.0 / self.rect.width()).max(0.5));
            let is_in_sight =
                points.iter().all(|point| lens.project(point).is_some_and(|at| self.rect.contains(at)));
            if framing != Framing::IfNeeded || !is_in_sight || session.view.distance > 1.5 * framed.distance {
                session.view = framed;
            }
            self.framed = (framing != Framing::Selection && !has_cloud).then_some(session.view);
        }
        let camera = session.selected_camera().or(session.shot().cameras.first()).cloned();
        let Some(camera) = camera.filter(|_| session.is_on(Switch::Camera) && session.view == before) else {
            session.switches.remove(&Switch::Camera);
            return None;
        };
        // The view is widened until the camera's whole picture fits, with a margin.
        let share = 0.9 * (aspect / camera.aspect).min(1.0);
        session.view = session.stage.view_through(&camera, session.playback.time);
        session.view.field_of_view = 2.0 * ((session.view.field_of_view / 2.0).tan() / share).atan();
        Some(Rect::from_center_size(
            self.rect.center(),
            Vec2::new(camera.aspect as f32, 1.0) * self.rect.height() * share as f32,
        ))
    }

    /// Follows the pointer, and gives the handle that it is on.
    fn point(&mut self, ui: &Ui, session: &mut Session, lens: &Lens, response: &Response) -> Option<Handle> {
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
        if matches!(session.tool, Tool::Want | Tool::Avoid | Tool::Key) {
            ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
            if response.clicked() && session.tool == Tool::Key {
                picking::place_key(session, lens, pointer);
            }
            return None;
        }
        let handle = Subject::of(session).and_then(|(_, gizmo)| gizmo.hit(lens, pointer));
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
            (Grip::Rectangle { kind, index }, Some(to)) => {
                let drawn = Rect::from_two_pos(*from, lens.rect.clamp(to));
                if drawn.size().min_elem() > 2.0 {
                    let [min, max] =
                        [drawn.min, drawn.max].map(|corner| (corner - lens.rect.min) / lens.rect.size());
                    let rect =
                        [min.x, min.y, max.x, max.y].map(|share| (f64::from(share) * 1e4).round() / 1e4);
                    session.draw_rectangle(*kind, *index, &lens.view, lens.rect.aspect_ratio().into(), rect);
                    if !response.dragged() {
                        (session.selected, session.tool) = (Item::Table(kind.word(), *index), Tool::Move);
                    }
                }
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

    fn pace(&mut self, ui: &Ui, desk: &mut Desk, response: &Response) {
        let browser = &mut desk.session.browser;
        let moves_view = response.dragged() && matches!(self.grip, None | Some((Grip::Orbit, ..)));
        let is_animating = desk.session.playback.running
            || (moves_view && ui.input(|input| input.pointer.delta() != Vec2::ZERO));
        if let Some(cloud) = browser.cloud.as_ref().filter(|_| is_animating && self.was_animating) {
            self.budget.observe(
                ui.input(|input| input.unstable_dt),
                cloud.shown.segments.len() + cloud.rejected.segments.len(),
            );
        }
        (browser.style.budget, browser.style.palette, self.was_animating) =
            (self.budget.segments, desk.palette, is_animating);
        if is_animating {
            ui.ctx().request_repaint();
        }
    }

    fn paint_gizmo(&self, ui: &Ui, desk: &mut Desk, lens: &Lens, lit: Option<Handle>) {
        let Some((subject, mut gizmo)) = Subject::of(desk.session).filter(|_| !desk.session.playback.running)
        else {
            return;
        };
        if let (Subject::Throw { seconds, .. }, Some(body)) = (&subject, desk.session.selected_body()) {
            desk.session.want_spread(body);
            annotations::throw(ui.painter(), desk, lens, body, gizmo.centre, *seconds);
        }
        // The handles stay with the pointer even when the body cannot.
        if let Some((Grip::Handle { gizmo: held, handle, last: Some((to, snap)), .. }, from, _)) = &self.grip
            && let Some(Change::Shift(shift)) = held.change(*handle, lens, [*from, *to], *snap)
        {
            gizmo.centre = held.centre + shift;
        }
        gizmo.paint(ui.painter(), lens, lit);
    }
}

fn take_hold(session: &mut Session, lens: &Lens, at: Pos2) -> Option<Grip> {
    if let Tool::Want | Tool::Avoid = session.tool {
        let kind = if session.tool == Tool::Want { GoalKind::Want } else { GoalKind::Avoid };
        session.document.seal();
        session.director.let_go();
        return session
            .subject()
            .map(|_| Grip::Rectangle { kind, index: session.document.count(kind.word()) });
    }
    let on_handle = Subject::of(session).and_then(|(_, gizmo)| gizmo.hit(lens, at));
    if on_handle.is_none() {
        session.selected = picking::graspable(session, lens, at)?;
        session.seek(session.playback.time);
    }
    let (subject, gizmo) = Subject::of(session)?;
    subject.begin(session).then(|| Grip::Handle {
        subject: subject.into(),
        gizmo,
        handle: on_handle.unwrap_or(Handle::Free),
        last: None,
    })
}
