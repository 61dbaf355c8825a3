//! Joints, with their limits, springs and motors.

use nalgebra::{Isometry3, Vector3};

/// A joint between two bodies, which then do not collide with each other.
///
/// Angles and travel are those of `body` against `base`, and are zero at the start pose, unless it has `frames`.
#[derive(Clone, Debug)]
pub struct Joint {
    pub kind: JointKind,
    pub body: usize,
    /// `None` is the world.
    pub base: Option<usize>,
    /// In world coordinates at the start.
    pub anchor: Vector3<f64>,
    /// A unit vector, in world coordinates at the start: the axis of twist, or of a slider's travel.
    pub axis: Vector3<f64>,
    /// A unit vector at right angles to `axis`. The first `swing` angle is a turn about it. A universal
    /// joint's pins are this, on the base, and `axis × side`, on the body.
    pub side: Vector3<f64>,
    /// In place of those three, for bodies that do not start where its angles are zero: its frame in the own frames
    /// of the body and of the base. Each is at the anchor, with X along the axis and Y along the side.
    pub frames: Option<[Isometry3<f64>; 2]>,
    /// The least and greatest turn about the axis, within ±π. For ball and hinge joints.
    pub twist: Option<[f64; 2]>,
    /// The half-angles of the cone that the axis stays in, each below π. For ball and universal joints.
    pub swing: Option<[f64; 2]>,
    /// The least and greatest travel of a slider.
    pub travel: Option<[f64; 2]>,
    /// The torque that resists turning; on a slider, the force that resists sliding.
    pub friction: f64,
    pub spring: Option<JointSpring>,
    pub motor: Option<Motor>,
}

impl Joint {
    pub(crate) fn has_limits(&self) -> bool {
        self.twist.or(self.swing).or(self.travel).is_some()
    }

    /// A joint with no limits, friction, spring or motor.
    pub fn new(
        kind: JointKind,
        body: usize,
        base: Option<usize>,
        anchor: Vector3<f64>,
        axis: Vector3<f64>,
    ) -> Self {
        let side = crate::math::Vec3::from(axis).perpendicular().into();
        let (twist, swing, travel) = (None, None, None);
        Self {
            kind,
            body,
            base,
            anchor,
            axis,
            side,
            frames: None,
            twist,
            swing,
            travel,
            friction: 0.0,
            spring: None,
            motor: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JointKind {
    /// Turns every way.
    Ball,
    /// Twists only.
    Hinge,
    /// Swings about two pins, and passes twist on.
    Universal,
    /// Travels along the axis, and does not turn.
    Slider,
    Fixed,
}

/// Pulls every free direction of a joint back: swing to zero, and twist or travel to `rest`.
#[derive(Clone, Copy, Debug)]
pub struct JointSpring {
    /// N·m for each radian; on a slider, N/m.
    pub stiffness: f64,
    /// N·m for each radian a second; on a slider, N·s/m.
    pub damping: f64,
    pub rest: f64,
}

/// Drives a joint's twist or travel at a speed.
#[derive(Clone, Copy, Debug)]
pub struct Motor {
    pub speed: f64,
    /// The greatest torque; on a slider, force. It may be infinite.
    pub strength: f64,
}
