//! What a goal's conditions imply, in forms that a query can test against a box, a parabola or a turn.

use nalgebra::{Quaternion, UnitQuaternion, Vector3};

use super::{Observable, Region};

/// The points `p` with `normal · p + offset ≥ 0`, as a unit normal and an offset.
type HalfSpace = (Vector3<f64>, f64);

/// Every state that meets some conditions is within these bounds. Others may be too.
#[derive(Clone, Debug, Default)]
pub struct StateBounds {
    /// The origin must be in the box between these two,
    pub min: Vector3<f64>,
    pub max: Vector3<f64>,
    /// and within these sides of frustums,
    pub sides: Vec<HalfSpace>,
    /// and out of each of these.
    pub holes: Vec<ExcludedVolume>,
    /// The least and the greatest.
    pub speed: Option<[f64; 2]>,
    pub cone: Option<RotationCone>,
    pub needs_rest: bool,
    /// The parts of a state that the conditions read. The spin goes with the rotation.
    pub needs_position: bool,
    pub needs_velocity: bool,
    pub needs_rotation: bool,
}

#[derive(Clone, Debug)]
pub enum ExcludedVolume {
    Convex(Vec<HalfSpace>),
    Ball(Vector3<f64>, f64),
}

/// The rotations within an angle of a set of them. The quaternions that turn an axis upward form a great
/// circle, and those of one rotation a pair of points. Either way, the cosine of half a rotation's angle from
/// the set is the length of its projection on the set's span.
#[derive(Clone, Debug)]
pub struct RotationCone {
    pub span: [Quaternion<f64>; 2],
    pub angle: f64,
}

impl StateBounds {
    /// No bounds yet, for conditions that read these.
    pub fn reading<'a>(observables: impl IntoIterator<Item = Observable<'a>>) -> Self {
        use Observable::*;
        let far = Vector3::repeat(f64::INFINITY);
        let mut bounds = Self { min: -far, max: far, ..Self::default() };
        for read in observables {
            bounds.needs_position |= matches!(read, Position | Picture(_) | Bearing(_) | State);
            bounds.needs_velocity |= matches!(read, Velocity | Activity | State);
            bounds.needs_rotation |= matches!(read, Rotation | Bearing(_) | Spin | Activity | State);
        }
        bounds
    }

    pub(super) fn keep_between(&mut self, min: Vector3<f64>, max: Vector3<f64>) {
        (self.min, self.max) = (self.min.sup(&min), self.max.inf(&max));
    }

    /// A frustum's camera is still.
    pub(super) fn keep_inside(&mut self, region: &Region) {
        match region {
            Region::Box { min, max } => self.keep_between(*min, *max),
            Region::Sphere { center, radius } => {
                self.keep_between(center.add_scalar(-radius), center.add_scalar(*radius))
            }
            Region::Frustum { camera, rect } => self.sides.extend(camera.sides(*rect, 0.0)),
        }
    }

    pub(super) fn keep_outside(&mut self, region: &Region) {
        let (x, y, z) = (Vector3::x(), Vector3::y(), Vector3::z());
        self.holes.push(match region {
            Region::Box { min, max } => ExcludedVolume::Convex(vec![
                (x, -min.x),
                (-x, max.x),
                (y, -min.y),
                (-y, max.y),
                (z, -min.z),
                (-z, max.z),
            ]),
            Region::Sphere { center, radius } => ExcludedVolume::Ball(*center, *radius),
            Region::Frustum { camera, rect } => ExcludedVolume::Convex(camera.sides(*rect, 0.0).to_vec()),
        });
    }

    pub(super) fn keep_turned(&mut self, target: &UnitQuaternion<f64>, angle: f64) {
        self.cone = Some(RotationCone { span: [**target, Quaternion::default()], angle });
    }

    pub(super) fn keep_upright(&mut self, axis: &Vector3<f64>, angle: f64) {
        // Half a turn about the direction midway between them takes the axis to +Y.
        let upright =
            Quaternion::from_imag((axis + Vector3::y()).try_normalize(1e-9).unwrap_or(Vector3::x()));
        self.cone =
            Some(RotationCone { span: [upright, Quaternion::from_imag(Vector3::y()) * upright], angle });
    }
}
