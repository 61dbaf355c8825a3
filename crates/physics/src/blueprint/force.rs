//! Pushes, torques, springs and fields.

use nalgebra::Vector3;
use serde::Serialize;

use crate::math::{Real, Vec3};

/// A force beside gravity and the air.
#[derive(Clone, Debug, Serialize)]
pub struct Force {
    /// For messages. It has no effect on the motion.
    pub name: String,
    /// Unique among the forces. Parameters are keyed by it.
    pub id: String,
    pub body: usize,
    /// From when, and until when, it acts. The end may be infinite.
    pub during: [f64; 2],
    pub kind: ForceKind,
}

impl Force {
    pub(crate) fn acts_at(&self, time: f64) -> bool {
        (self.during[0]..self.during[1]).contains(&time)
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub enum ForceKind {
    /// A force at a point of the body's own frame, or at its centre of mass. With `local`, it turns with the body.
    Push {
        force: Vector3<f64>,
        vary: Vector3<f64>,
        point: Option<Vector3<f64>>,
        local: bool,
    },
    Torque {
        torque: Vector3<f64>,
        vary: Vector3<f64>,
        local: bool,
    },
    Spring(Spring),
    Field(Field),
}

/// A force on the centre of mass that depends on where that is.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Field {
    pub center: Vector3<f64>,
    pub flow: Flow,
    /// At a distance d beyond the start of its reach, the force is divided by (1 + d) to this power.
    pub falloff: f64,
    /// It is at full strength within the first distance, and nothing beyond the second, which may be infinite.
    pub reach: [f64; 2],
}

impl Field {
    pub(crate) fn force_at<T: Real>(&self, place: Vec3<T>) -> Vec3<T> {
        let offset = place - Vec3::constant(self.center);
        let (offset, force) = match self.flow {
            Flow::Uniform(force) => (offset, Vec3::constant(force)),
            Flow::Radial(strength) => (offset, offset.unit().scaled(strength)),
            Flow::Vortex { axis, around, inward } => {
                let offset = offset.across(Vec3::constant(axis));
                (offset, Vec3::constant(axis).cross(offset).scaled(around) - offset.scaled(inward))
            }
        };
        let (distance, [near, far]) = (offset.norm(), self.reach);
        if distance.value() > far {
            return Vec3::zero();
        }
        let base = (distance - near).at_least(0.0) + 1.0;
        let share = libm::pow(base.value(), -self.falloff);
        force * base.chain(share, -self.falloff * share / base.value())
    }
}

/// Which way a field pushes, and how hard at full strength.
#[derive(Clone, Copy, Debug, Serialize)]
pub enum Flow {
    Uniform(Vector3<f64>),
    /// Away from the centre.
    Radial(f64),
    /// Around a unit axis through the centre, and toward it, both in newtons for each metre from that axis.
    /// The field's distances are from the axis too.
    Vortex {
        axis: Vector3<f64>,
        around: f64,
        inward: f64,
    },
}

/// A damped spring from a point of a body to a point of another, or of the world.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Spring {
    /// `None` is the world.
    pub other: Option<usize>,
    /// Its two ends, in the own frames of the body and of the other.
    pub points: [Vector3<f64>; 2],
    /// Its length at rest.
    pub length: f64,
    pub stiffness: f64,
    pub damping: f64,
    pub vary_length: f64,
    /// It must be less than the stiffness.
    pub vary_stiffness: f64,
}
