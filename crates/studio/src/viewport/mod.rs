//! The 3D view.

mod annotations;
mod beside;
mod bonds;
mod bounces;
mod budget;
mod canvas;
mod edits;
mod ensemble;
mod formations;
mod gizmo;
mod key_transform;
mod labels;
mod line_up;
mod marquee;
mod navigation;
mod overlay;
mod picking;
mod plate;
mod pointer;
mod regions;
mod relations;
mod rigs;
mod scene_label;
mod scenery;
mod status;
mod subject;
mod through;
mod tools;

use eframe::egui::{Pos2, Rect, Response, Sense, Ui, Vec2};
use eframe::{egui_wgpu::RenderState, wgpu::DeviceType};

pub use line_up::{align, distribute, drop_to_rest};
pub use navigation::look_from;

use crate::command::{Switch, Tool};
use crate::session::Session;
use crate::ui::UiContext;
use crate::view::{Screen, Viewpoint};
use crate::worker::{JobSystem, Worker};
use budget::SegmentBudget;
use canvas::Canvas;
use gizmo::{GizmoDelta, Handle};
use key_transform::KeyTransform;
use pointer::PointerDrag;
use subject::GizmoTarget;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Framing {
    Everything,
    /// Everything but [scenery](navigation::shot).
    Action,
    Selection,
    /// The action, if part of it is out of sight or all of it is small.
    IfNeeded,
    /// Everything, if the middle of the selected body, or an end of the selected joint, is out of sight.
    Added,
}

pub struct Viewport {
    pub rect: Rect,
    /// A request to frame the view, which waits until the shot has been built and simulated.
    pub framing: Option<Framing>,
    /// The drag under way, where it began, and the document's undo depth then.
    dragging: Option<(PointerDrag, Pos2, usize)>,
    /// The move that G, R or S has begun.
    transform: Option<KeyTransform>,
    /// The view as it was last framed, until the first cloud has been fitted into it too.
    framed: Option<Viewpoint>,
    /// The view as it was framed on an unfinished world, which is framed again once it is whole.
    framed_early: Option<(Viewpoint, Framing)>,
    navigator: navigation::Navigator,
    /// There is none without a GPU.
    canvas: Option<Canvas>,
    beside: beside::SecondView,
    budget: SegmentBudget,
    plate: plate::PlateReader,
    /// Whether the last frame asked for the next at once, so that the time between them is the GPU's.
    was_animating: bool,
    /// The pointer, the view and the browser's epoch for which a path was last looked for, and what was found.
    probed: Option<(Pos2, Viewpoint, u64)>,
    pointed: Option<u64>,
    pick_worker: Worker<Option<u64>>,
}

impl Viewport {
    pub fn new(jobs: &JobSystem, gpu: Option<&RenderState>) -> Self {
        Self {
            canvas: gpu.map(Canvas::new),
            beside: beside::SecondView::new(gpu),
            rect: Rect::from_min_size(Pos2::ZERO, Vec2::new(800.0, 600.0)),
            framing: Some(Framing::Action),
            dragging: None,
            transform: None,
            framed: None,
            framed_early: None,
            navigator: Default::default(),
            budget: SegmentBudget::new(
                gpu.map_or(DeviceType::Other, |gpu| gpu.adapter.get_info().device_type),
            ),
            plate: plate::PlateReader::new(jobs),
            was_animating: false,
            probed: None,
            pointed: None,
            pick_worker: jobs.worker(),
        }
    }

    pub fn is_busy(&self) -> bool {
        self.pick_worker.is_busy() || self.plate.is_busy() || self.framing.is_some()
    }

    pub fn is_dragging(&self) -> bool {
        self.dragging.is_some()
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut UiContext) {
        crate::ui::speed::show(ui, cx);
        let whole = Rect::from_min_size(ui.cursor().min, ui.available_size().max(Vec2::splat(1.0)));
        let (rect, second) = beside::split(cx.session, whole);
        if self.beside.show(ui, cx, second) {
            self.framing = self.framing.or(Some(Framing::IfNeeded));
        }
        let response = ui.allocate_rect(rect, Sense::CLICK | Sense::DRAG);
        ui.set_clip_rect(rect);
        self.rect = rect;
        self.pointed = self.pick_worker.latest().unwrap_or(self.pointed);
        let was_transforming = self.is_transforming();
        let lit = self.point(ui, cx.session, &Screen::new(cx.session.view, rect), &response);
        self.place_view(cx.session, &response);
        let screen = Screen::new(cx.session.view, rect);
        self.pace(ui, cx, &response);

        let plate = self.plate.update(cx.session).cloned();
        let plate = plate.as_ref();
        let mut picture = scenery::picture(cx.session, &screen, cx.palette, ui.pixels_per_point());
        picture.backdrop = plate.and_then(|plate| through::backdrop(cx.session, rect, plate));
        if let Some(canvas) = &mut self.canvas {
            canvas.paint(ui.painter(), rect, picture);
        }
        through::paint(ui.painter(), cx, rect, plate);
        if !cx.session.is_foreign() {
            let is_free = cx.session.tool.has_gizmo() && self.dragging.is_none() && !was_transforming;
            rigs::show(ui, cx, &screen, is_free);
            bonds::paint(ui.painter(), cx, &screen);
            regions::paint(ui.painter(), cx, &screen);
            let labels = annotations::show(ui, cx, &screen);
            bounces::paint(ui.painter(), cx, &screen);
            self.paint_gizmo(ui, cx, &screen, lit);
            labels::show(ui, cx, &screen, labels, cx.session.tool.has_gizmo() && lit.is_none());
            if let Some((PointerDrag::Tool(gesture), ..)) = &self.dragging {
                gesture.paint(ui.painter(), cx, &screen);
            }
        }
        ui.set_clip_rect(whole);
        self.beside.paint(ui, cx, rect, second, plate);
        overlay::show(ui, cx, whole);
        match &self.transform {
            Some(transform) => transform.paint(ui, cx, &screen),
            // A right click has just cancelled it.
            None if was_transforming => {}
            None => _ = response.context_menu(|ui| crate::ui::edit_menu::show(ui, cx)),
        }
    }

    fn place_view(&mut self, session: &mut Session, response: &Response) {
        let (aspect, before) = (f64::from(self.rect.aspect_ratio()), session.view);
        let orbits = matches!(self.dragging, Some((PointerDrag::Orbit, ..)));
        self.navigator.navigate(&mut session.view, &Screen::new(before, self.rect), response, orbits);
        let has_cloud = session.browser.cloud.as_ref().is_some_and(|cloud| cloud.shown.worlds.len() >= 50);
        if self.framed.take_if(|_| has_cloud) == Some(session.view)
            && self.dragging.is_none()
            && !session.is_on(Switch::Camera)
        {
            self.framing = Some(Framing::IfNeeded);
        }
        let is_unfinished = session.playback.reached().is_some();
        if let Some((view, framing)) = self.framed_early.take_if(|_| !is_unfinished) {
            self.framing =
                self.framing.or((view == session.view && self.dragging.is_none()).then_some(framing));
        }
        let has_world = is_unfinished || !session.playback.is_busy();
        if let Some(framing) = self.framing.take_if(|_| session.is_built() && has_world) {
            let selection =
                if framing == Framing::Selection { navigation::selection(session) } else { Vec::new() };
            let has_scenery = matches!(framing, Framing::Everything | Framing::Added);
            let points =
                if selection.is_empty() { navigation::shot(session, has_scenery) } else { selection };
            let (mut framed, screen) = (session.view, Screen::new(session.view, self.rect));
            // The buttons down one side are kept clear.
            framed.frame(&points, aspect * f64::from(1.0 - 50.0 / self.rect.width()).max(0.5));
            let is_in_sight = |point: &_| screen.project(point).is_some_and(|at| self.rect.contains(at));
            let is_needed = match framing {
                Framing::IfNeeded => {
                    !points.iter().all(is_in_sight) || session.view.distance > 1.5 * framed.distance
                }
                Framing::Added => {
                    let pivots = session.pivots().filter(|it| it.0 == session.selected).map(|it| it.1);
                    let prop = session.selected_body().map(|body| &session.stage.props[body]);
                    !pivots
                        .chain(prop.map(|it| it.start.translation.vector.into()))
                        .all(|it| is_in_sight(&it))
                }
                _ => true,
            };
            if is_needed {
                session.view = framed;
            }
            self.framed = (framing != Framing::Selection && !has_cloud).then_some(session.view);
            self.framed_early =
                (framing != Framing::Selection && is_unfinished).then_some((session.view, framing));
        }
        // Moving the view leaves the camera, from where that is.
        if session.view != before || session.camera().is_none() && session.is_built() {
            session.switches.remove(&Switch::Camera);
        }
        if matches!(session.tool, Tool::Place | Tool::Face) && !session.is_on(Switch::Camera) {
            session.tool = Tool::Move;
        }
        through::follow(session, self.rect);
    }

    fn pace(&mut self, ui: &Ui, cx: &mut UiContext, response: &Response) {
        let browser = &mut cx.session.browser;
        let moves_view = response.dragged() && matches!(self.dragging, None | Some((PointerDrag::Orbit, ..)));
        let is_animating = cx.session.playback.running
            || (moves_view && ui.input(|input| input.pointer.delta() != Vec2::ZERO));
        if let Some(cloud) = browser.cloud.as_ref().filter(|_| is_animating && self.was_animating) {
            let drawn = cloud.shown.segments.len() + cloud.rejected.segments.len();
            self.budget.observe(ui.input(|input| input.unstable_dt), drawn);
        }
        (browser.style.budget, browser.style.palette, self.was_animating) =
            (self.budget.segments, cx.palette, is_animating);
        if is_animating {
            ui.ctx().request_repaint();
        }
    }

    fn paint_gizmo(&self, ui: &Ui, cx: &mut UiContext, screen: &Screen, lit: Option<Handle>) {
        if let (Tool::Throw, Some(body)) = (cx.session.tool, cx.session.active_body()) {
            cx.session.want_spread(body);
        }
        let is_shown = !cx.session.playback.running && !self.is_transforming();
        let Some(mut gizmo) = ensemble::gizmo(cx.session).filter(|_| is_shown) else { return };
        if cx.session.tool == Tool::Throw
            && let Some((GizmoTarget::Throw { seconds, .. }, _)) = &GizmoTarget::of(cx.session)
            && let Some(body) = cx.session.active_body()
        {
            annotations::throw(ui.painter(), cx, screen, body, gizmo.centre, *seconds);
        }
        // The handles stay with the pointer even when the body cannot.
        if let Some((PointerDrag::Handle { gizmo: held, handle, last: Some((to, snap)), .. }, from, _)) =
            &self.dragging
            && !cx.session.is_on(Switch::Surface)
            && let Some(GizmoDelta::Shift(shift)) = held.change(*handle, screen, [*from, *to], *snap)
        {
            gizmo.centre = held.centre + shift;
        }
        gizmo.paint(ui.painter(), screen, lit);
    }
}
