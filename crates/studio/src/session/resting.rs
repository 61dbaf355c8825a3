//! How much room bodies take, and how far they can go down before they rest on something.

use std::collections::HashSet;

use manyworlds_physics::BodyState;
use manyworlds_shot::VisualShape;
use nalgebra::{Isometry3, Point3, Translation3, Vector3};

use super::columns::Columns;
use super::{Mark, Session};
use crate::view::Bounds;

/// Bodies that are no deeper in each other than this, in metres, only touch. Numbers are written to a tenth of it.
const GRAZE: f64 = 1e-5;
/// The most steps of one search along the vertical.
const STEPS: usize = 2000;
/// What is so many times larger than a new body may be a room or a bowl, so its box says nothing of the space in it.
const ROOMY: f64 = 6.0;

pub(super) fn overlap(a: &Bounds, b: &Bounds) -> bool {
    (a.max.inf(&b.max) - a.min.sup(&b.min)).min() > GRAZE
}

/// A body at a pose, and the same with the box around it.
type Posed = (usize, Isometry3<f64>);
type Boxed = (Posed, Bounds);

fn lowered((body, pose): Posed, depth: f64) -> Posed {
    (body, Translation3::new(0.0, -depth, 0.0) * pose)
}

impl Session {
    /// Where a body is before physics takes it over. If it has keyframes, that goes by the playhead.
    pub fn set_up_pose(&self, body: usize) -> Isometry3<f64> {
        let (prop, time) = (self.stage.uncut_prop(body), self.playback.time);
        let is_keyed = prop.moves && !prop.is_loose;
        if is_keyed {
            self.pose(body, time.min(prop.released.unwrap_or(time)))
        } else {
            self.stage.props[body].start
        }
    }

    /// How far along a unit direction the farthest point of a body is, from the world's origin. Planes are left out.
    pub fn reach(&self, body: usize, pose: &Isometry3<f64>, direction: &Vector3<f64>) -> Option<f64> {
        let each = self.shot().bodies[body].visuals.iter().filter_map(|visual| {
            let pose = pose * visual.pose;
            let way = pose.inverse_transform_vector(direction);
            let own = match &visual.geometry {
                VisualShape::Plane => return None,
                VisualShape::Sphere { radius } => *radius,
                VisualShape::Box { size } => way.abs().dot(size) / 2.0,
                VisualShape::Capsule { radius, height } => radius + way.y.abs() * height / 2.0,
                VisualShape::Cylinder { radius, height } => {
                    radius * way.xz().norm() + way.y.abs() * height / 2.0
                }
                VisualShape::Mesh(mesh) => mesh.vertices.iter().map(|it| it.dot(&way)).reduce(f64::max)?,
            };
            Some(pose.translation.vector.dot(direction) + own)
        });
        each.reduce(f64::max)
    }

    /// The tightest box around these bodies, as they are set up.
    pub fn extent(&self, bodies: &[usize]) -> Option<Bounds> {
        let of = |&body: &usize| {
            let pose = self.set_up_pose(body);
            let side = |axis, sign: f64| Some(sign * self.reach(body, &pose, &Vector3::ith(axis, sign))?);
            let corner = |sign| Some(Point3::new(side(0, sign)?, side(1, sign)?, side(2, sign)?));
            Some(Bounds { min: corner(-1.0)?, max: corner(1.0)? })
        };
        bodies.iter().filter_map(of).reduce(Bounds::union)
    }

    /// The boxes that something new of this size should keep out of.
    pub(super) fn obstacles(&self, size: f64) -> Vec<Bounds> {
        let boxes = self.stage.props.iter().map(|prop| (prop.moves, Bounds::of(prop.corners(&prop.start))));
        boxes
            .filter_map(|(moves, it)| it.filter(|it| moves || 2.0 * it.half_size().max() < ROOMY * size))
            .collect()
    }

    /// How far each of these sets of bodies must go down to rest on what is under it. It is negative for one that has
    /// sunk into something. The lowest goes first, so that a stack stays one. With no plane, the floor is at 0.
    pub fn drops(&self, sets: &[Vec<usize>]) -> Vec<f64> {
        let (props, falling) = (&self.stage.props, HashSet::<&usize>::from_iter(sets.iter().flatten()));
        let boxed = |(body, pose): Posed| Some(((body, pose), Bounds::of(props[body].corners(&pose))?));
        let posed = |body: usize| (body, self.set_up_pose(body));
        let is_there = |body: &usize| {
            !falling.contains(body)
                && !self.is_marked(Mark::Hidden, *body)
                && self.shot().scene.due(*body) == 0.0
        };
        let others = Vec::from_iter((0..props.len()).filter(is_there).map(posed));
        let planes = Vec::from_iter(others.iter().copied().filter(|it| props[it.0].bounds.is_none()));

        let mut order =
            Vec::from_iter((0..sets.len()).filter_map(|set| Some((set, self.extent(&sets[set])?))));
        order.sort_by(|a, b| a.1.min.y.total_cmp(&b.1.min.y));
        let mut drops = vec![0.0; sets.len()];
        let mut widths = Vec::from_iter(order.iter().map(|it| 2.0 * it.1.half_size().xz().max()));
        widths.sort_by(f64::total_cmp);
        let mut solids = Columns::new(widths.get(widths.len() / 2).copied().unwrap_or(1.0));
        others.into_iter().filter_map(boxed).for_each(|it| solids.add(it.1, it));
        for (set, extent) in order {
            let own = Vec::from_iter(sets[set].iter().map(|&body| posed(body)).filter_map(boxed));
            let to_planes =
                own.iter().flat_map(|own| planes.iter().filter_map(|&plane| self.to_plane(own.0, plane)));
            let floor = to_planes.reduce(f64::min).unwrap_or(extent.min.y);
            let is_level_with =
                |a: &Bounds, b: &Bounds| (a.max.inf(&b.max) - a.min.sup(&b.min)).xz().min() > 0.0;
            let column = Vec::from_iter(solids.near(&extent).filter(|it| is_level_with(&it.1, &extent)));
            let pairs = own.iter().flat_map(|own| column.iter().map(move |&other| (own, other)));
            let pairs = Vec::from_iter(pairs.filter(|(own, other)| is_level_with(&own.1, &other.1)));
            drops[set] = self.drop_among(&pairs, floor);
            own.iter()
                .filter_map(|own| boxed(lowered(own.0, drops[set])))
                .for_each(|it| solids.add(it.1, it));
        }
        drops
    }

    /// By the shapes that collide. It is `reach` if that is less, and negative if they overlap.
    pub(super) fn gap(&self, a: Posed, b: Posed, reach: f64) -> f64 {
        let state = |pose: Isometry3<f64>| {
            let (position, still) = (pose.translation.vector, Vector3::zeros());
            BodyState { position, rotation: pose.rotation, velocity: still, spin: still }
        };
        let (scene, states) = (&self.shot().scene, [state(a.1), state(b.1)]);
        scene.clearance((a.0, &states[0]), (b.0, &states[1]), reach)
    }

    /// `None` for a wall or a ceiling.
    fn to_plane(&self, body: Posed, plane: Posed) -> Option<f64> {
        let surface = plane.1 * self.shot().bodies[plane.0].visuals.first()?.pose;
        let up = Some(surface * Vector3::y()).filter(|up| up.y > 0.05)?;
        let seen = (-self.reach(body.0, &body.1, &-up)? - surface.translation.vector.dot(&up)) / up.y;
        // What collides may differ from what is seen, or be nothing.
        let reach = self.shot().scene.radius(body.0);
        let gap = self.gap(lowered(body, seen), plane, reach);
        Some(seen + if gap < reach { gap / up.y } else { 0.0 })
    }

    /// The depth of the first contact within any of these pairs, whose first bodies go down as far as `floor`.
    fn drop_among(&self, pairs: &[(&Boxed, &Boxed)], floor: f64) -> f64 {
        // No step is so long that a body could pass through a sheet.
        let half = |body: usize| self.stage.props[body].bounds.map(|it| it.half_size());
        let strides =
            pairs.iter().filter_map(|it| half(it.0.0.0)).map(|half| half.min().max(0.01 * half.max()));
        let Some(stride) = strides.reduce(f64::min) else { return floor };
        // How far it can surely go on from a depth, or `None` if it is inside something there.
        let room = |depth: f64| {
            let each = pairs.iter().map(|((own, own_box), (other, other_box))| {
                let above = own_box.min.y - depth - other_box.max.y;
                match own_box.max.y - depth <= other_box.min.y {
                    true => f64::INFINITY,
                    false if above > 0.0 => above,
                    false => self.gap(lowered(*own, depth), *other, stride),
                }
            });
            each.into_iter().try_fold(f64::INFINITY, |least, gap| (gap > -GRAZE).then(|| least.min(gap)))
        };
        let mut heights = (0..STEPS).map(|step| floor.min(0.0) - stride * step as f64);
        let Some(mut free) = heights.find(|&depth| room(depth).is_some()) else { return 0.0 };
        let mut next = free;
        for _ in 0..STEPS {
            let Some(room) = room(next) else { break };
            if next == floor {
                return floor;
            }
            (free, next) = (next, floor.min(next + room.max(stride)));
        }
        while next - free > GRAZE / 100.0 {
            let middle = free.midpoint(next);
            *if room(middle).is_some() { &mut free } else { &mut next } = middle;
        }
        free - GRAZE
    }
}
