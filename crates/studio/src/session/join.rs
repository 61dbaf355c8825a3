//! New joints, placed to suit the bodies that they join, and where the joints of a shot are.

use manyworlds_physics::{Coordinate, ForceKind, Joint};
use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};
use toml_edit::{InlineTable, Value};

use super::author::round;
use super::{Item, Session};
use crate::document::edit::{self, Edit, numbers, table};
use crate::view::{Bounds, Ray};

/// How far a new hinge turns each way, in degrees: a door's swing.
const OPENING: f64 = 110.0;

/// A joint's frame on its body and on its base, in the world. Each is at the anchor, with X along the axis and Y along
/// the side.
pub fn joint_frames(
    joint: &Joint,
    start: impl Fn(usize) -> Isometry3<f64>,
    pose: impl Fn(usize) -> Isometry3<f64>,
) -> [Isometry3<f64>; 2] {
    let ends = [Some(joint.body), joint.base];
    let own = joint.frames.unwrap_or_else(|| {
        let axes =
            UnitQuaternion::from_basis_unchecked(&[joint.axis, joint.side, joint.axis.cross(&joint.side)]);
        let frame = Isometry3::from_parts(joint.anchor.into(), axes);
        ends.map(|end| end.map_or(frame, |body| start(body).inv_mul(&frame)))
    });
    [0, 1].map(|end| ends[end].map_or(own[end], |body| pose(body) * own[end]))
}

impl Session {
    /// Joins the active body to the other one that is selected, or else to the world. `kind` is a joint's in a shot.
    pub fn join(&mut self, kind: &str) {
        let Some(body) = self.subject() else { return };
        let selected = self.stage.one_of_each_whole(&self.selected_bodies());
        let name = |body: usize| self.shot().bodies[body].uncut().name.as_str();
        let base =
            selected.iter().copied().find(|&other| name(other) != name(body)).filter(|_| selected.len() == 2);
        let names = base.into_iter().chain([body]).map(name);
        let mut joint = table([("kind", kind.into()), ("bodies", Value::from_iter(names))]);
        joint.extend(self.joint_place(kind, body, base));
        self.append("joint", joint);
        // A joint follows the pose that the text gives its body, and an imported body has none there until it is moved.
        let (name, start) = (self.shot().bodies[body].name.clone(), self.stage.props[body].start);
        if self.shot().bodies[body].binding.is_some()
            && self.stage.props[body].is_loose
            && self.stage.family(body).is_none()
        {
            self.edit_body("add a joint", &name, |path| {
                let pose =
                    [("position", start.translation.vector), ("rotation", edit::degrees(&start.rotation))];
                pose.iter().map(|(key, value)| Edit::set(path, key, numbers(value))).collect()
            });
        }
        self.seek(0.0);
    }

    /// The keys that place a joint of some kind.
    pub fn joint_place(&self, kind: &str, body: usize, base: Option<usize>) -> InlineTable {
        let start = |body: usize| self.stage.uncut_prop(body).start;
        let bounds = |body: usize| {
            self.stage.uncut_prop(body).bounds.unwrap_or(Bounds::around(Point3::origin(), Vector3::zeros()))
        };
        let centre = |body: usize| start(body) * bounds(body).centre();
        let nearest = |body: usize, to: Point3<f64>| {
            start(body)
                * start(body).inverse_transform_point(&to).sup(&bounds(body).min).inf(&bounds(body).max)
        };
        // A plane is everywhere, so a joint to one is placed as one to the world is.
        let (base, radius) =
            (base.filter(|&it| self.stage.props[it].bounds.is_some()), bounds(body).radius());
        let above = |height: f64| centre(body) + Vector3::y() * round(height);
        let point = |point: Point3<f64>| numbers(&point.coords);
        let axis = |axis: Vector3<f64>| ("axis", numbers(&axis));
        match (kind, base) {
            ("rope", _) => {
                let hook = base.map_or(above(6.0 * radius), |base| nearest(base, centre(body)));
                let ray = Ray { origin: hook, direction: (centre(body) - hook).normalize() };
                let tie = self
                    .stage
                    .uncut_prop(body)
                    .hit(&start(body), &ray)
                    .map_or(centre(body), |way| ray.at(way));
                let ends = if base.is_some() { [hook, tie] } else { [tie, hook] };
                table([("anchors", Value::from_iter(ends.map(point)))])
            }
            ("hinge", _) => {
                let toward =
                    base.map(|base| start(body).inverse_transform_point(&nearest(base, centre(body))));
                let (edge, along) =
                    hinge_edge(&bounds(body), &(start(body).rotation.inverse() * Vector3::y()), toward);
                let twist = ("twist", numbers(&[-OPENING, OPENING]));
                table([("anchor", point(start(body) * edge)), axis(start(body) * along), twist])
            }
            ("slider", _) => {
                let (longest, travel) =
                    (Vector3::ith(bounds(body).half_size().imax(), 1.0), round(2.0 * radius));
                let travel = ("travel", numbers(&[-travel, travel]));
                table([("anchor", point(centre(body))), axis(start(body) * longest), travel])
            }
            ("generic", _) => table([("anchor", point(centre(body))), axis(Vector3::z())]),
            (_, Some(base)) => {
                let near = nearest(body, centre(base));
                table([("anchor", point(near.lerp(&nearest(base, near), 0.5)))])
            }
            ("ball" | "universal", None) => table([("anchor", point(above(3.0 * radius)))]),
            _ => table([("anchor", point(centre(body)))]),
        }
    }

    /// As the bodies are at the playhead.
    pub fn joint_frames(&self, joint: &Joint) -> [Isometry3<f64>; 2] {
        joint_frames(joint, |body| self.stage.props[body].start, |body| self.pose(body, self.playback.time))
    }

    /// The ends of a rope's or a spring's table at the start, in the order of its `anchors`.
    pub fn anchors_of(&self, item: &Item) -> Option<[Point3<f64>; 2]> {
        let start = |body: usize| self.stage.props[body].start;
        match *item {
            Item::Table("joint", index) => {
                let joint = self.own_joint(index)?;
                let kind = self.document.value(&format!("joint.{index}"), "kind")?.as_str()?;
                let is_rope = kind.trim().eq_ignore_ascii_case("rope")
                    && joint.freedoms.iter().any(|it| matches!(it.coordinate, Coordinate::Distance(_)));
                let [own, other] = joint_frames(joint, start, start).map(|frame| frame * Point3::origin());
                is_rope.then_some(if joint.base.is_some() { [other, own] } else { [own, other] })
            }
            Item::Table("spring", index) => {
                let mut springs =
                    self.shot().scene.blueprint().forces.iter().filter_map(|force| match force.kind {
                        ForceKind::Spring(spring) => Some((force.body, spring)),
                        _ => None,
                    });
                let (body, spring) = springs.nth(index)?;
                let [own, other] = spring.points.map(Point3::from);
                Some([start(body) * own, spring.other.map_or(other, |it| start(it) * other)])
            }
            _ => None,
        }
    }

    /// The places at which the shot's own joints and springs hold at the start, each with its table.
    pub fn pivots(&self) -> impl Iterator<Item = (Item, Point3<f64>)> {
        let tables = |kind: &'static str| (0..self.document.count(kind)).map(move |index| (kind, index));
        tables("joint").chain(tables("spring")).flat_map(|(kind, index)| {
            let (item, start) = (Item::Table(kind, index), |body: usize| self.stage.props[body].start);
            let of_joint =
                || Some(joint_frames(self.own_joint(index)?, start, start).map(|it| it * Point3::origin()));
            let points = if kind == "joint" { of_joint() } else { self.anchors_of(&item) };
            points.into_iter().flatten().map(move |point| (item.clone(), point))
        })
    }
}

/// The middle of the edge on which a body would be hung, and that edge's direction, in its own frame. An upright slab
/// is a door, and a flat one is a lid. The edge is the one nearest to a point, if there is one.
fn hinge_edge(
    bounds: &Bounds,
    up: &Vector3<f64>,
    toward: Option<Point3<f64>>,
) -> (Point3<f64>, Vector3<f64>) {
    let (half, upright) = (bounds.half_size(), up.iamax());
    let [first, second] = [(upright + 1) % 3, (upright + 2) % 3];
    let (wide, thin) = if half[first] > half[second] { (first, second) } else { (second, first) };
    let (mut along, mut across) = if half[upright] < half[thin] { (wide, thin) } else { (upright, wide) };
    let beyond = |axis: usize| toward.map_or(0.0, |point| (point - bounds.centre())[axis]);
    if beyond(along).abs() - half[along] > beyond(across).abs() - half[across] && toward.is_some() {
        std::mem::swap(&mut along, &mut across);
    }
    let side = if beyond(across) > 0.0 { 1.0 } else { -1.0 };
    let sign = if along == upright { up[upright].signum() } else { 1.0 };
    (bounds.centre() + Vector3::ith(across, side * half[across]), Vector3::ith(along, sign))
}
