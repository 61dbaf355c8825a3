//! Where a joint sits in each of its bodies, and what holds or drives each of its coordinates.

use std::f64::consts::PI;

use super::BodyModel;
use crate::math::{Mat3, Pose, Vec3};
use crate::{Coordinate, Freedom, Joint, JointKind, JointSpring, Motor};

/// The slop of an angle, in radians: a tenth of a degree.
pub(crate) const ANGULAR_SLOP: f64 = 0.002;

/// The middle one of three Euler angles must be held within this, in radians, to keep clear of gimbal lock.
const GIMBAL: f64 = 1.4;

#[derive(Clone, Debug)]
pub(crate) struct JointModel {
    /// Its place in the blueprint's [`SolveOrder`](crate::SolveOrder).
    pub rank: usize,
    /// The joint's frame in the own frame of its body, and of its base: at the anchor, with X along the
    /// axis and Y along the side. The two coincide where its angles are zero.
    pub frames: [Pose; 2],
    /// For each end: a pull of 1 N on 1 kg sways that body at about the root of this, in radians a second.
    pub leverage: [f64; 2],
    /// Whether it holds or limits a distance.
    pub is_rope: bool,
    /// That of the smaller body.
    pub slop: f64,
    /// Slower approaches to a limit do not bounce: of a length in m/s, and of an angle in radians a second.
    pub bounce_speeds: [f64; 2],
    pub rules: JointRules,
    /// If its turns are Euler angles, their axes in order from the base to the body. Otherwise each is a twist.
    pub gimbal: Option<[usize; 3]>,
    /// How many ends its hard limits have, with its cone as the last.
    pub stops: usize,
    /// The least radius of curvature of a cone that it may slide round, in radians.
    pub sharpest: Option<f64>,
}

/// A joint's freedoms, sorted by the rows that they need.
#[derive(Clone, Debug, Default)]
pub(crate) struct JointRules {
    /// Coordinates that are held at a value, beside those that its kind locks.
    pub locks: Vec<(Coordinate, f64)>,
    pub limits: Vec<(Coordinate, [f64; 2])>,
    pub soft_limits: Vec<(Coordinate, [f64; 2], JointSpring)>,
    pub springs: Vec<(Coordinate, JointSpring)>,
    pub motors: Vec<(Coordinate, Motor)>,
    /// How far each turn's limits, hard or soft, let it go from zero.
    reach: [Option<f64>; 3],
}

impl JointModel {
    pub fn new(joint: &Joint, bodies: &[BodyModel]) -> Self {
        let (x, y): (Vec3, Vec3) = (joint.axis.into(), joint.side.into());
        let frame = Pose { origin: joint.anchor.into(), rotation: Mat3 { x, y, z: x.cross(y) } };
        let ends = joint.ends().map(|end| end.map(|body| &bodies[body]));
        let at_start = || ends.map(|end| end.map_or(frame, |body| body.start.own_pose(&frame)));
        let frames = joint.frames.map_or_else(at_start, |frames| frames.map(Pose::from));
        let slop = ends.iter().flatten().map(|body| body.scale.slop).fold(f64::INFINITY, f64::min);
        let slowest = |of: fn(&BodyModel) -> f64| {
            ends.iter()
                .flatten()
                .filter(|body| !body.is_fixed)
                .map(|body| of(body))
                .fold(f64::INFINITY, f64::min)
        };
        let mut rules = JointRules::default();
        joint.axial().iter().chain(&joint.freedoms).for_each(|freedom| rules.add(freedom, slop));

        // A taut rope is a pendulum too, and a bead in a string of them is pulled back from both sides.
        let ropes = rules.ranges().filter(|(it, _)| matches!(it, Coordinate::Distance(_)));
        let rope = ropes.map(|(_, [_, length])| 2.0 / length).fold(0.0, f64::max);
        let leverage = |body: &BodyModel, anchor: Vec3| {
            let (arm, inverse) = (anchor - body.center, body.inertia.inverse);
            arm.norm() * (inverse.trace() - arm.unit().dot(inverse * arm.unit())) + rope
        };
        let cones = rules.ranges().filter(|(it, _)| matches!(it, Coordinate::Tilt(_) | Coordinate::Angle));
        let ellipse = joint.swing.map(|[a, b]| a.min(b) * a.min(b) / a.max(b));
        let sharpest = cones.map(|(_, [_, widest])| widest.min(PI)).chain(ellipse).reduce(f64::min);
        let limit_ends = rules.limits.iter().flat_map(|(_, ends)| ends).filter(|end| end.is_finite());
        Self {
            rank: 0,
            leverage: [0, 1].map(|end| ends[end].map_or(0.0, |body| leverage(body, frames[end].origin))),
            is_rope: rope > 0.0,
            frames,
            slop,
            bounce_speeds: [
                slowest(|it| it.scale.bounce_speed),
                slowest(|it| it.scale.bounce_speed / it.radius),
            ],
            gimbal: rules.gimbal().filter(|_| joint.kind == JointKind::Generic && sharpest.is_none()),
            stops: limit_ends.count() + usize::from(joint.swing.is_some()),
            sharpest: sharpest.map(|radius| radius.max(0.05)),
            rules,
        }
    }

    /// The most rows that it can have in a step. Its kind's locks and friction make six, and its swing's spring two.
    pub fn rows(&self) -> usize {
        let JointRules { locks, soft_limits, springs, motors, .. } = &self.rules;
        self.stops + 8 + locks.len() + 2 * soft_limits.len() + springs.len() + motors.len()
    }

    /// Whether a motor or a damper keeps its bodies moving.
    pub fn is_driven(&self) -> bool {
        self.rules.motors.iter().any(|(_, motor)| motor.speed != 0.0)
            || self.rules.springs.iter().any(|(_, spring)| spring.speed != 0.0 && spring.stiffness == 0.0)
    }
}

impl JointRules {
    fn add(&mut self, freedom: &Freedom, slop: f64) {
        let Freedom { coordinate, limits, softness, spring, motor } = *freedom;
        self.springs.extend(spring.map(|spring| (coordinate, spring)));
        self.motors.extend(motor.map(|motor| (coordinate, motor)));
        let Some([mut low, high]) = limits else { return };
        let play = if coordinate.is_length() { slop } else { ANGULAR_SLOP };
        if let Some(parts) = coordinate.parts() {
            // At zero a distance has no direction, so its parts are held instead.
            if high < play {
                let held = |part| Freedom { limits: Some([0.0; 2]), softness, ..Freedom::new(part) };
                return parts.for_each(|part| self.add(&held(part), slop));
            } else if low <= 0.0 {
                low = f64::NEG_INFINITY;
            }
        }
        if let Coordinate::Turn(axis) = coordinate {
            self.reach[axis] = Some(high.max(-low).min(self.reach[axis].unwrap_or(PI)));
        }
        let middle = 0.5 * (low + high);
        match (softness.map(|it| JointSpring::new(it.stiffness, it.damping, 0.0)), high - low < play) {
            (None, true) if self.locks.iter().any(|lock| lock.0 == coordinate) => {}
            (None, true) => self.locks.push((coordinate, middle)),
            (None, false) => self.limits.push((coordinate, [low, high])),
            (Some(spring), true) => self.springs.push((coordinate, JointSpring { rest: middle, ..spring })),
            (Some(spring), false) => self.soft_limits.push((coordinate, [low, high], spring)),
        }
    }

    /// What locks and hard limits leave of each coordinate.
    fn ranges(&self) -> impl Iterator<Item = (Coordinate, [f64; 2])> {
        self.locks.iter().map(|&(coordinate, at)| (coordinate, [at; 2])).chain(self.limits.iter().copied())
    }

    /// Z, Y, X, as Bullet has it. If Y is too free for the middle, the narrowest turn goes there.
    fn gimbal(&self) -> Option<[usize; 3]> {
        // Two sprung turns steady an axle, whose own turn would upset their twists.
        let is_sprung = |axis: usize| {
            self.springs.iter().any(|(at, it)| *at == Coordinate::Turn(axis) && it.stiffness > 0.0)
        };
        let has_axle = (0..3).filter(|&axis| is_sprung(axis)).count() == 2;
        let reach = |&[_, axis, _]: &[usize; 3]| {
            self.reach[axis].unwrap_or(if has_axle && is_sprung(axis) { 1.0 } else { PI })
        };
        let other = [[2, 0, 1], [1, 2, 0]].into_iter().min_by(|a, b| reach(a).total_cmp(&reach(b)));
        [[2, 1, 0]].into_iter().chain(other).find(|order| reach(order) < GIMBAL)
    }
}
