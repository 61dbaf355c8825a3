//! Two takes side by side: the one that is compared has the right half of the viewport, from the same eye.

use eframe::egui::{Align2, Color32, Rect, Role, Sense, Stroke, Ui, WidgetInfo, vec2};
use eframe::egui_wgpu::RenderState;
use manyworlds_worlds::Playable;

use super::canvas::Canvas;
use super::navigation::Navigator;
use super::plate::PlateFrame;
use super::through;
use crate::command::Switch;
use crate::palette::{Palette, tint};
use crate::render::{Lines, Picture};
use crate::session::{Playing, Session};
use crate::stage::{CROWD, Paint, add_cords};
use crate::ui::{UiContext, theme};
use crate::view::Screen;

/// How far above the viewport's foot the names of the two stand, in points, so that they clear its advice.
const NAMES: f32 = 50.0;

pub struct SecondView {
    gpu: Option<RenderState>,
    /// It is made when it is first needed.
    canvas: Option<Canvas>,
    navigator: Navigator,
    is_shown: bool,
}

/// The place of the world in view, and of the take if it has one.
pub fn split(session: &Session, whole: Rect) -> (Rect, Option<Rect>) {
    if !session.is_on(Switch::SideBySide) || session.playback.compared.is_none() {
        return (whole, None);
    }
    let (left, right) = whole.split_left_right_at_fraction(0.5);
    (left, Some(right))
}

impl SecondView {
    pub fn new(gpu: Option<&RenderState>) -> Self {
        Self { gpu: gpu.cloned(), canvas: None, navigator: Navigator::default(), is_shown: false }
    }

    /// Lets the pointer move the view from here too. Says whether the viewport has just been split or joined.
    pub fn show(&mut self, ui: &Ui, cx: &mut UiContext, rect: Option<Rect>) -> bool {
        if let Some(rect) = rect {
            let response =
                ui.interact(rect, ui.make_persistent_id("second view"), Sense::CLICK | Sense::DRAG);
            response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "The compared take"));
            let before = cx.session.view;
            self.navigator.navigate(&mut cx.session.view, &Screen::new(before, rect), &response, true);
            if cx.session.view != before {
                cx.session.switches.remove(&Switch::Camera);
            }
        }
        std::mem::replace(&mut self.is_shown, rect.is_some()) != rect.is_some()
    }

    /// Call once the view is settled for this frame.
    pub fn paint(
        &mut self,
        ui: &Ui,
        cx: &UiContext,
        first: Rect,
        second: Option<Rect>,
        plate: Option<&PlateFrame>,
    ) {
        let Some((rect, take)) = second.zip(cx.session.playback.compared.as_ref()) else { return };
        let painter = ui.painter_at(rect);
        if let Some(gpu) = &self.gpu {
            let canvas = self.canvas.get_or_insert_with(|| Canvas::new(gpu));
            let backdrop = plate.and_then(|plate| through::backdrop(cx.session, rect, plate));
            canvas.paint(&painter, rect, Picture { backdrop, ..picture(cx.session, take, cx.palette) });
        }
        through::paint(&painter, cx, rect, plate);
        ui.painter().vline(rect.left(), rect.y_range(), Stroke::new(2.0, cx.palette.panel));
        name(ui, cx.palette, first, cx.session.title(), cx.palette.strong);
        name(ui, cx.palette, rect, cx.session.name_of(&take.choice), cx.palette.compared);
    }
}

/// The take in its own shot, at the playhead.
fn picture(session: &Session, take: &Playing, palette: &Palette) -> Picture {
    let (stage, time) = (&take.stage, session.playback.time.min(take.stage.shot.end_time()));
    let is_shown = |body: usize| {
        let is_hidden = || {
            session.scene().body_named(&stage.shot.bodies[body].name).is_some_and(|it| session.is_hidden(it))
        };
        take.motion.is_born(&stage.shot.scene, body, time) && !is_hidden()
    };
    let place = |body: usize| match stage.props[body].moves {
        true => (take.motion.pose(body, time), Paint::Own),
        false => (stage.props[body].start, Paint::Own),
    };
    let mut picture = stage.picture(session.view, palette, &take.paint, is_shown, place);
    add_cords(&mut picture, &stage.shot, palette, time, take.motion.breaks(), |body| place(body).0);
    stage.markers.iter().for_each(|marker| marker.add_to(&mut picture, palette, false));
    if session.is_on(Switch::Paths) {
        let (width, opacity) =
            if stage.leading().len() > CROWD { (0.0, 0.2) } else { (take.paths.width, 1.0) };
        picture.lines.push(Lines {
            width,
            tint: tint(palette.compared, opacity),
            ..session.paths_in_sight(take)
        });
    }
    picture
}

fn name(ui: &Ui, palette: &Palette, view: Rect, text: String, color: Color32) {
    let painter = ui.painter_at(view);
    let galley = painter.layout_no_wrap(text, theme::bold(12.5), color);
    let plate = Align2::CENTER_BOTTOM
        .anchor_size(view.center_bottom() - vec2(0.0, NAMES), galley.size() + vec2(16.0, 6.0));
    painter.rect_filled(plate, 6.0, palette.panel.gamma_multiply(0.9));
    painter.galley(plate.center() - galley.size() / 2.0, galley, color);
}
