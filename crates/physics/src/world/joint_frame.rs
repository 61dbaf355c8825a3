//! What can be measured at a joint: its locked directions, its twist or travel, and its swing.
//!
//! The body's turn against the base is split into a twist about the axis, and then a swing of the axis.
//! Unlike Euler angles, that has no singularity until the axis points straight back.

use std::f64::consts::{PI, TAU};

use arrayvec::ArrayVec;

use super::island::Placement;
use crate::math::{Mat3, Real, Vec3};
use crate::scene::JointModel;
use crate::solver::Jacobian;
use crate::{Joint, JointKind};

/// An angle or a length, and its rate of change.
#[derive(Clone, Copy)]
pub(super) struct Measure<T> {
    pub value: T,
    pub rate: Jacobian<T>,
    pub is_length: bool,
}

/// A joint's two frames in the world, the body's first.
pub(super) struct JointFrame<'a, T> {
    joint: &'a Joint,
    axes: [Mat3<T>; 2],
    /// From the base's anchor to the body's.
    offset: Vec3<T>,
    /// From each centre of mass to its own anchor.
    arms: [Vec3<T>; 2],
}

impl<'a, T: Real> JointFrame<'a, T> {
    pub fn new(joint: &'a Joint, model: &JointModel, ends: [&Placement<T>; 2]) -> Self {
        let anchors = [0, 1].map(|end| ends[end].pose.point(model.frames[end].origin));
        let axes = [0, 1].map(|end| model.frames[end].rotation.turned_by(&ends[end].pose.rotation));
        Self {
            joint,
            axes,
            offset: anchors[0] - anchors[1],
            arms: [0, 1].map(|end| anchors[end] - ends[end].center),
        }
    }

    /// The measures that the joint keeps at zero.
    pub fn locked(&self) -> ArrayVec<Measure<T>, 6> {
        let [a, b] = &self.axes;
        let square = |p: Vec3<T>, q: Vec3<T>| Measure {
            value: p.dot(q),
            rate: Jacobian::about(p.cross(q)),
            is_length: false,
        };
        let point = |direction| Measure {
            value: self.offset.dot(direction),
            rate: Jacobian::along(direction, self.arms),
            is_length: true,
        };
        let mut locked = ArrayVec::new();
        match self.joint.kind {
            JointKind::Slider => locked.extend([self.travel_along(b.y), self.travel_along(b.z)]),
            _ => locked.extend(a.columns().map(point)),
        }
        match self.joint.kind {
            JointKind::Ball => {}
            JointKind::Universal => locked.push(square(a.z, b.y)),
            JointKind::Hinge => locked.extend([square(a.x, b.y), square(a.x, b.z)]),
            JointKind::Slider | JointKind::Fixed => {
                locked.extend([square(a.x, b.y), square(a.x, b.z), square(a.y, b.z)])
            }
        }
        locked
    }

    fn travel_along(&self, direction: Vec3<T>) -> Measure<T> {
        let rate = Jacobian::along(direction, [self.arms[0], self.arms[1] + self.offset]);
        Measure { value: self.offset.dot(direction), rate, is_length: true }
    }

    /// The twist or the travel, less `from`, if the joint has either. A twist is within half a turn of `from`.
    pub fn axial(&self, from: f64) -> Option<Measure<T>> {
        let [a, b] = &self.axes;
        match self.joint.kind {
            JointKind::Slider => {
                Some(self.travel_along(b.x)).map(|travel| Measure { value: travel.value - from, ..travel })
            }
            JointKind::Ball | JointKind::Hinge => {
                let twist = (a.y.dot(b.z) - a.z.dot(b.y)).atan2(a.y.dot(b.y) + a.z.dot(b.z)) - from;
                let turns = libm::floor((twist.value() + PI) / TAU);
                let axis = (a.x + b.x) * (a.x.dot(b.x) + 1.0).clamped(0.01, 2.0).recip();
                Some(Measure { value: twist - turns * TAU, rate: Jacobian::about(axis), is_length: false })
            }
            JointKind::Universal | JointKind::Fixed => None,
        }
    }

    /// The angle of the swing and the axis that it is about, if the joint can swing.
    fn swing(&self) -> Option<(T, Vec3<T>)> {
        let [a, b] = &self.axes;
        matches!(self.joint.kind, JointKind::Ball | JointKind::Universal).then(|| {
            let across = b.x.cross(a.x);
            let axis = if across.value().norm_squared() > 1e-16 { across.unit() } else { b.y };
            (across.norm().atan2(b.x.dot(a.x)), axis)
        })
    }

    /// The swing as two measures: along itself, and round the cone, which is zero.
    pub fn swings(&self) -> Option<[Measure<T>; 2]> {
        let turn = |value, axis| Measure { value, rate: Jacobian::about(axis), is_length: false };
        let [a, b] = &self.axes;
        self.swing().map(|(angle, axis)| {
            if angle.value() > 1e-3 {
                [turn(angle, axis), turn(T::zero(), (a.x + b.x).unit().cross(axis))]
            } else {
                [b.y, b.z].map(|axis| turn(b.x.cross(a.x).dot(axis), axis))
            }
        })
    }

    /// The room that is left to the low limit, the high limit and the cone.
    pub fn limits(&self) -> [Option<Measure<T>>; 3] {
        let range = if self.joint.kind == JointKind::Slider { self.joint.travel } else { self.joint.twist };
        let axial = range.and_then(|[low, high]| Some((self.axial(0.5 * (low + high))?, 0.5 * (high - low))));
        [
            axial.map(|(at, half)| Measure { value: at.value + half, ..at }),
            axial.map(|(at, half)| Measure { value: -at.value + half, rate: at.rate.reversed(), ..at }),
            self.joint.swing.and_then(|half_angles| self.cone(half_angles)),
        ]
    }

    /// The cone is an ellipse in the plane of rotation vectors.
    fn cone(&self, half_angles: [f64; 2]) -> Option<Measure<T>> {
        let (angle, axis) = self.swing()?;
        let [a, b] = &self.axes;
        let [first, second] = half_angles.map(|half| 1.0 / (half * half).max(1e-6));
        let (y, z) = (axis.dot(b.y), axis.dot(b.z));
        let most = (y * y * first + z * z * second).sqrt().recip();
        let mut opening = -axis;
        if angle.value() > 0.25 * most.value() {
            // The limit changes as the swing goes round the cone.
            let cos = a.x.dot(b.x);
            let round = (b.x - a.x * cos) * (-(cos * cos) + 1.0).clamped(1e-8, 1.0).recip();
            opening += round * (most * most * most * y * z * (first - second));
        }
        Some(Measure { value: most - angle, rate: Jacobian::about(opening), is_length: false })
    }

    /// Independent directions in which the joint is free. The first is along `spin`, where there is a choice.
    pub fn free(&self, spin: Vec3<T>) -> ArrayVec<Jacobian<T>, 3> {
        let [a, b] = &self.axes;
        let led_by = |spin: Vec3<T>, otherwise| {
            if spin.value().norm_squared() > 1e-12 { spin.unit() } else { otherwise }
        };
        match self.joint.kind {
            JointKind::Ball => {
                let first = led_by(spin, b.x);
                let second = first.perpendicular();
                [first, second, first.cross(second)].map(Jacobian::about).into()
            }
            JointKind::Universal => {
                let locked = a.z.cross(b.y).unit();
                let first = led_by(spin.across(locked), b.y);
                [first, locked.cross(first)].map(Jacobian::about).into_iter().collect()
            }
            JointKind::Hinge | JointKind::Slider | JointKind::Fixed => {
                self.axial(0.0).map(|axial| axial.rate).into_iter().collect()
            }
        }
    }
}
