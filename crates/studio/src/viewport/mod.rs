//! The 3D view.

mod annotations;
mod bounces;
mod budget;
mod canvas;
mod edits;
mod gizmo;
mod navigation;
mod overlay;
mod picking;
mod pointer;
mod scenery;
mod status;
mod subject;
mod through;
mod tools;

use eframe::egui::{Pos2, Rect, Response, Sense, Ui, Vec2};
use eframe::{egui_wgpu::RenderState, wgpu::DeviceType};

pub use navigation::look_from;

use crate::command::{Switch, Tool};
use crate::session::Session;
use crate::ui::Desk;
use crate::view::{Lens, View};
use crate::worker::{Crew, Worker};
use budget::Budget;
use gizmo::{Change, Handle};
use pointer::Grip;
use subject::Subject;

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
        self.place_view(desk.session, &response);
        let lens = Lens::new(desk.session.view, rect);
        self.pace(ui, desk, &response);

        canvas::paint(
            ui.painter(),
            rect,
            scenery::picture(desk.session, &lens, desk.palette, ui.pixels_per_point()),
        );
        through::paint(ui.painter(), desk, rect);
        if !desk.session.is_foreign() {
            annotations::show(ui, desk, &lens, desk.session.tool.has_gizmo() && lit.is_none());
            bounces::paint(ui.painter(), desk, &lens);
            self.paint_gizmo(ui, desk, &lens, lit);
            if let Some((Grip::Tool(gesture), ..)) = &self.grip {
                gesture.paint(ui.painter(), desk, &lens);
            }
        }
        overlay::show(ui, desk, rect);
    }

    fn place_view(&mut self, session: &mut Session, response: &Response) {
        let (aspect, before) = (f64::from(self.rect.aspect_ratio()), session.view);
        let orbits = matches!(self.grip, Some((Grip::Orbit, ..)));
        self.navigator.navigate(&mut session.view, &Lens::new(before, self.rect), response, orbits);
        let has_cloud = session.browser.cloud.as_ref().is_some_and(|cloud| cloud.shown.strands.len() >= 50);
        if self.framed.take_if(|_| has_cloud) == Some(session.view)
            && self.grip.is_none()
            && !session.is_on(Switch::Camera)
        {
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
        // Moving the view leaves the camera, from where that is.
        if session.view != before || session.camera().is_none() {
            session.switches.remove(&Switch::Camera);
        }
        if matches!(session.tool, Tool::Place | Tool::Face) && !session.is_on(Switch::Camera) {
            session.tool = Tool::Move;
        }
        through::follow(session, self.rect);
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
        if let (Tool::Throw, Some(body)) = (desk.session.tool, desk.session.selected_body()) {
            desk.session.want_spread(body);
        }
        let Some((subject, mut gizmo)) = Subject::of(desk.session).filter(|_| !desk.session.playback.running)
        else {
            return;
        };
        if let (Subject::Throw { seconds, .. }, Some(body)) = (&subject, desk.session.selected_body()) {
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
