//! Joints over the picture: each one's pivot, axis and limits, and a line to each of its bodies.

use std::f64::consts::TAU;

use eframe::egui::{self, Align2, FontId, Id, Painter, Pos2, Rect, Role, Shape, Stroke, Ui, Vec2, vec2};
use manyworlds_physics::{Coordinate, Joint, JointKind};
use manyworlds_shot::length;
use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};

use super::grip::grip;
use super::target::set_anchors;
use crate::command::Switch;
use crate::document::edit::{Edit, number, numbers};
use crate::session::{Item, Session};
use crate::stage::{joint_holds, rope_length};
use crate::ui::{UiContext, widgets};
use crate::view::Screen;

/// The radius of a limit's arc, in points: of the selected joint, which clears its gizmo, and of any other.
const SELECTED_ARC: f64 = 92.0;
const ARC: f64 = 26.0;
/// With more joints than this, as in a chain, those that are not selected show only their pivots.
const CROWDED: usize = 12;

/// A joint as it is drawn.
struct JointMark<'a> {
    joint: &'a Joint,
    /// On its body, and on its base.
    frames: [Isometry3<f64>; 2],
    screen: &'a Screen,
    /// Of its arcs, in metres.
    radius: f64,
    /// Across the axis and toward the body, in the frames' own axes. Twist is drawn from here.
    arm: Vector3<f64>,
}

pub fn show(ui: &Ui, cx: &mut UiContext, screen: &Screen, are_handled: bool) {
    let shot = cx.session.shot().clone();
    let blueprint = shot.scene.blueprint();
    let first_own = blueprint.joints.len().saturating_sub(cx.session.document.count("joint"));
    let selected_bodies = if blueprint.joints.is_empty() { Vec::new() } else { cx.session.selected_bodies() };
    for (index, joint) in blueprint.joints.iter().enumerate() {
        let session = &*cx.session;
        let item = index.checked_sub(first_own).map(|index| Item::Table("joint", index));
        // A ragdoll's own would only hide its limbs.
        let is_within_figure = item.is_none() && blueprint.bodies[joint.body].leader.is_some();
        let is_selected = item.as_ref().is_some_and(|item| session.is_selected(item));
        if !is_selected
            && (is_within_figure
                || !session.is_drawn(joint.body)
                || !joint_holds(&shot, index, session.playback.time, session.breaks()))
        {
            continue;
        }
        let mark = JointMark::new(session, joint, screen, if is_selected { SELECTED_ARC } else { ARC });
        let color = if is_selected { cx.palette.outline } else { cx.palette.compared };
        let stroke = Stroke::new(if is_selected { 2.0 } else { 1.3 }, color);
        let is_of_selection = selected_bodies.len() <= CROWDED && selected_bodies.contains(&joint.body);
        if rope_length(joint).is_none()
            && (is_selected || is_of_selection || blueprint.joints.len() <= CROWDED)
        {
            mark.paint_links(ui.painter(), session, stroke);
            mark.paint_limits(ui.painter(), stroke);
        }
        for (end, pivot) in
            mark.frames.iter().filter_map(|it| screen.project(&(it * Point3::origin()))).enumerate()
        {
            ui.painter().circle(pivot, 3.5, cx.palette.panel, stroke);
            // Only a click is taken, so that a drag still moves the body that the pivot is on.
            if let Some(item) =
                item.as_ref().filter(|_| are_handled && !is_selected && screen.rect.contains(pivot))
            {
                let (rect, name) = (Rect::from_center_size(pivot, Vec2::splat(11.0)), "Select this joint");
                let response =
                    widgets::hotspot(ui, rect, Id::unique(("pivot", index, end)), Role::Button, name);
                if response.on_hover_text(name).on_hover_cursor(egui::CursorIcon::PointingHand).clicked() {
                    cx.session.selected = item.clone();
                }
            }
        }
        if are_handled && item.as_ref() == Some(&cx.session.selected) && !cx.session.playback.running {
            mark.handle_limits(ui, cx, &format!("joint.{}", index - first_own));
        }
    }
    if are_handled && cx.session.playback.time == 0.0 {
        near_end(ui, cx, screen);
    }
}

/// The first end of the selected rope or spring, which moves in the plane of the view. Its last has the gizmo.
fn near_end(ui: &Ui, cx: &mut UiContext, screen: &Screen) {
    let session = &*cx.session;
    let Some(([end, other], table)) =
        session.anchors_of(&session.selected).zip(session.table_of(&session.selected))
    else {
        return;
    };
    let Some(at) = screen.project(&end) else { return };
    let held = grip(ui, cx, Id::unique("first anchor"), "First anchor", at, 4.5);
    if let Some(end) = held.dragged_to.and_then(|to| screen.ray(to).on_plane(&end, &screen.view.forward())) {
        cx.session.document.edit("move", [set_anchors(&table, [end, other])]);
    }
    held.response.on_hover_text("Drag to tie it on elsewhere");
}

impl<'a> JointMark<'a> {
    fn new(session: &Session, joint: &'a Joint, screen: &'a Screen, points: f64) -> Self {
        let frames = session.joint_frames(joint);
        let toward = frames[0].inverse_transform_point(&centre_of(session, joint.body));
        let arm = Vector3::new(0.0, toward.y, toward.z).try_normalize(1e-6).unwrap_or_else(Vector3::y);
        Self {
            joint,
            frames,
            screen,
            arm,
            radius: points * screen.metres_a_point(&(frames[1] * Point3::origin())),
        }
    }

    /// Of a point in the base's frame.
    fn project(&self, offset: Vector3<f64>) -> Option<Pos2> {
        self.screen.project(&(self.frames[1] * Point3::from(offset)))
    }

    fn line(&self, offsets: impl IntoIterator<Item = Vector3<f64>>) -> Vec<Pos2> {
        offsets.into_iter().map(|offset| self.project(offset)).collect::<Option<_>>().unwrap_or_default()
    }

    fn twisted(&self, angle: f64) -> Vector3<f64> {
        UnitQuaternion::new(Vector3::x() * angle) * self.arm * self.radius
    }

    /// The rim of the cone, which is an ellipse in the plane of rotation vectors.
    fn swung(&self, [first, second]: [f64; 2], round: f64) -> Vector3<f64> {
        UnitQuaternion::new(Vector3::new(0.0, first * round.cos(), second * round.sin()))
            * Vector3::x()
            * self.radius
    }

    /// A dashed line to each body, and the axis.
    fn paint_links(&self, painter: &Painter, session: &Session, stroke: Stroke) {
        let thin = Stroke::new(1.0, stroke.color.gamma_multiply(0.8));
        // Dashes are made one by one, however far off the screen an end is.
        let project =
            |point: Point3<f64>| Some(self.screen.rect.expand(2000.0).clamp(self.screen.project(&point)?));
        for (frame, body) in self.frames.iter().zip([Some(self.joint.body), self.joint.base]) {
            let Some(body) = body.filter(|&body| session.stage.props[body].bounds.is_some()) else {
                continue;
            };
            if let [Some(from), Some(to)] = [frame * Point3::origin(), centre_of(session, body)].map(project)
            {
                painter.extend(Shape::dashed_line(&[from, to], thin, 4.0, 3.0));
                painter.circle_filled(to, 2.0, stroke.color);
            }
        }
        let has_axis = !matches!(self.joint.kind, JointKind::Fixed | JointKind::Ball)
            || self.joint.twist.or(self.joint.swing).is_some();
        if has_axis {
            painter.line(self.line([-0.7, 0.7].map(|end| Vector3::x() * end * self.radius)), stroke);
        }
    }

    fn paint_limits(&self, painter: &Painter, stroke: Stroke) {
        let (joint, thin) = (self.joint, Stroke::new(1.0, stroke.color.gamma_multiply(0.6)));
        let steps =
            |[from, to]: [f64; 2]| (0..=48).map(move |step| from + (to - from) * f64::from(step) / 48.0);
        let fan = |rim: Vec<Pos2>, spokes: &[usize]| {
            let Some(pivot) = self.project(Vector3::zeros()).filter(|_| !rim.is_empty()) else { return };
            let mut shade = egui::Mesh::default();
            [pivot]
                .iter()
                .chain(&rim)
                .for_each(|&at| shade.colored_vertex(at, stroke.color.gamma_multiply(0.12)));
            (1..rim.len() as u32).for_each(|corner| shade.add_triangle(0, corner, corner + 1));
            painter.add(shade);
            spokes.iter().for_each(|&spoke| _ = painter.line_segment([pivot, rim[spoke]], thin));
            painter.line(rim, stroke);
        };
        let rail = |axis: usize, ends: [f64; 2]| {
            let line = self.line(ends.map(|end| Vector3::ith(axis, end.clamp(-1e3, 1e3))));
            line.iter().for_each(|&end| {
                _ = painter.rect_filled(Rect::from_center_size(end, Vec2::splat(6.0)), 1.0, stroke.color)
            });
            painter.line(line, stroke);
        };
        match joint.twist {
            Some(twist) => fan(self.line(steps(twist).map(|angle| self.twisted(angle))), &[0, 48]),
            None if joint.kind == JointKind::Hinge => {
                painter.line(self.line(steps([0.0, TAU]).map(|angle| self.twisted(angle) / 2.0)), thin);
            }
            None => {}
        }
        if joint.twist.is_some() {
            let hand = self.screen.project(&(self.frames[0] * Point3::from(self.arm * self.radius)));
            painter.line(self.project(Vector3::zeros()).into_iter().chain(hand).collect(), stroke);
        }
        if let Some(swing) = joint.swing {
            fan(self.line(steps([0.0, TAU]).map(|round| self.swung(swing, round))), &[0, 12, 24, 36]);
        }
        joint.travel.into_iter().for_each(|travel| rail(0, travel));
        for (coordinate, limits) in joint.freedoms.iter().filter_map(|it| Some((it.coordinate, it.limits?))) {
            match coordinate {
                _ if limits[0] == limits[1] => {}
                Coordinate::Travel(axis) => rail(axis, limits),
                Coordinate::Turn(axis) => {
                    let arm = Vector3::ith((axis + 1) % 3, self.radius);
                    let turned = |angle: f64| UnitQuaternion::new(Vector3::ith(axis, angle)) * arm;
                    fan(self.line(steps(limits).map(turned)), &[0, 48]);
                }
                _ => {}
            }
        }
    }

    /// A grip at each end of its twist or travel, and on each half-angle of its cone.
    fn handle_limits(&self, ui: &Ui, cx: &mut UiContext, table: &str) {
        let snaps = cx.session.is_on(Switch::Snap) != ui.input(|input| input.modifiers.command);
        let step = if snaps { 15.0 } else { 1.0 };
        let degrees = |angle: f64| (angle.to_degrees() / step).round() * step;
        let within = |value: f64, end: usize| if end == 0 { value.min(0.0) } else { value.max(0.0) };
        for (end, word) in ["Least", "Greatest"].into_iter().enumerate() {
            if let Some(twist) = self.joint.twist {
                let label = (format!("{word} twist"), format!("{:.0}°", twist[end].to_degrees()));
                if let Some(to) = self.limit(ui, cx, label, self.twisted(twist[end])) {
                    let range = if end == 0 { [-180, 0] } else { [0, 180] };
                    let angle = self.nearest(to, range, |angle| self.twisted(angle));
                    cx.session.document.edit(
                        "change a limit",
                        [Edit::set(table, &format!("twist.{end}"), number(degrees(angle)))],
                    );
                }
            }
            if let Some(travel) = self.joint.travel
                && let Some(to) = self.limit(
                    ui,
                    cx,
                    (format!("{word} travel"), length(travel[end].abs())),
                    Vector3::x() * travel[end],
                )
                && let Some(way) = self
                    .screen
                    .ray(to)
                    .along_line(&(self.frames[1] * Point3::origin()), &(self.frames[1] * Vector3::x()))
            {
                let way = number(within((way * 1e3).round() / 1e3, end));
                cx.session.document.edit("change a limit", [Edit::set(table, &format!("travel.{end}"), way)]);
            }
            if let Some(swing) = self.joint.swing {
                let round = TAU * end as f64 / 4.0;
                let label = (format!("Swing {}", end + 1), format!("{:.0}°", swing[end].to_degrees()));
                if let Some(to) = self.limit(ui, cx, label, self.swung(swing, round)) {
                    let angle =
                        degrees(self.nearest(to, [0, 179], |angle| self.swung([angle; 2], round))).min(179.0);
                    let mut both = swing.map(f64::to_degrees);
                    both[end] = angle;
                    let is_round = cx.session.document.value(table, "swing").is_some_and(|it| !it.is_array());
                    let new = if is_round { number(angle) } else { numbers(&both) };
                    cx.session.document.edit("change a limit", [Edit::set(table, "swing", new)]);
                }
            }
        }
    }

    /// A grip with its value beside it. Gives the pointer while it is dragged.
    fn limit(
        &self,
        ui: &Ui,
        cx: &mut UiContext,
        (name, value): (String, String),
        offset: Vector3<f64>,
    ) -> Option<Pos2> {
        let (at, pivot) = (self.project(offset)?, self.project(Vector3::zeros())?);
        let outward = if at == pivot { vec2(0.0, -1.0) } else { (at - pivot).normalized() };
        let galley = ui.painter().layout_no_wrap(value, FontId::proportional(11.0), cx.palette.outline);
        let rect = Align2::CENTER_CENTER
            .anchor_size(at + outward * (galley.size() / 2.0 + Vec2::splat(12.0)), galley.size());
        ui.painter().rect_filled(rect.expand2(vec2(4.0, 1.0)), 4.0, cx.palette.panel.gamma_multiply(0.9));
        ui.painter().galley(rect.min, galley, cx.palette.outline);
        let held = grip(ui, cx, Id::unique(("limit", &name)), &name, at, 4.5);
        held.response.on_hover_text(format!("{name}: drag to change it"));
        held.dragged_to
    }

    /// The angle, among these whole degrees, whose place is nearest to the pointer. That works from any side, where
    /// the arc's plane may be seen edge-on.
    fn nearest(&self, pointer: Pos2, [from, to]: [i32; 2], place: impl Fn(f64) -> Vector3<f64>) -> f64 {
        let angles = (from..=to).map(|degrees| f64::from(degrees).to_radians());
        let distances =
            angles.filter_map(|angle| Some((angle, self.project(place(angle))?.distance(pointer))));
        distances.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0.0, |it| it.0)
    }
}

fn centre_of(session: &Session, body: usize) -> Point3<f64> {
    let own = session.shot().scene.blueprint().bodies[body].mass.center;
    session.pose(body, session.playback.time) * Point3::from(own)
}
