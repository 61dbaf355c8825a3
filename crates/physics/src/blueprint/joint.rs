//! Joints, with their limits, springs and motors.

use nalgebra::{Isometry3, Vector3};
use serde::Serialize;

/// A joint between two bodies.
///
/// Angles and travel are those of `body` against `base`, and are zero at the start pose, unless it has `frames`.
#[derive(Clone, Debug, Serialize)]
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
    /// Its frame in the own frames of the body and of the base, for bodies that do not start where its angles are zero.
    /// It replaces the three fields above. Each is at the anchor, with X along the axis and Y along the side.
    pub frames: Option<[Isometry3<f64>; 2]>,
    /// The least and greatest turn about the axis, within ±π. For ball and hinge joints.
    pub twist: Option<[f64; 2]>,
    /// The half-angles of the cone that the axis stays in, each below π. For ball and universal joints.
    pub swing: Option<[f64; 2]>,
    /// The least and greatest travel of a slider.
    pub travel: Option<[f64; 2]>,
    /// The restitution of its hard limits, from 0 to 1.
    pub bounce: f64,
    /// The torque that resists turning; on a slider, the force that resists sliding.
    pub friction: f64,
    /// Pulls swing to zero, and twist or travel to its `rest`.
    pub spring: Option<JointSpring>,
    /// Drives the twist or the travel.
    pub motor: Option<Motor>,
    /// What holds or drives any other coordinate.
    pub freedoms: Vec<Freedom>,
    /// Whether the base is measured against the body instead, as it must be to measure the world.
    pub reversed: bool,
    /// The spans of time in which it holds. An end may be infinite.
    pub during: Vec<[f64; 2]>,
    /// Whether its bodies collide with each other while it holds.
    pub collide: bool,
    /// The force, in newtons, above which it lets go for good. An impulse counts as a force that lasts one step.
    pub breaks_under: Option<f64>,
}

impl Joint {
    pub fn holds_at(&self, time: f64) -> bool {
        self.during.iter().any(|&[from, to]| (from..to).contains(&time))
    }

    /// Its body and its base.
    pub(crate) fn ends(&self) -> [Option<usize>; 2] {
        [Some(self.body), self.base]
    }

    /// Its twist or travel, if its kind has either.
    pub(crate) fn axial(&self) -> Option<Freedom> {
        let (coordinate, limits) = match self.kind {
            JointKind::Ball | JointKind::Hinge => (Coordinate::Turn(0), self.twist),
            JointKind::Slider => (Coordinate::Travel(0), self.travel),
            JointKind::Universal | JointKind::Fixed | JointKind::Generic => return None,
        };
        Some(Freedom { coordinate, limits, softness: None, spring: self.spring, motor: self.motor })
    }

    /// A joint with no limits, friction, spring or motor.
    pub fn new(
        kind: JointKind,
        body: usize,
        base: Option<usize>,
        anchor: Vector3<f64>,
        axis: Vector3<f64>,
    ) -> Self {
        Self {
            kind,
            body,
            base,
            anchor,
            axis,
            side: crate::math::Vec3::from(axis).perpendicular().into(),
            frames: None,
            twist: None,
            swing: None,
            travel: None,
            bounce: 0.0,
            friction: 0.0,
            spring: None,
            motor: None,
            freedoms: Vec::new(),
            reversed: false,
            during: vec![[0.0, f64::INFINITY]],
            collide: false,
            breaks_under: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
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
    /// Is held only by its `freedoms`.
    Generic,
}

/// A length or an angle between a joint's two frames. Axes are numbered from X.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Coordinate {
    /// Along one of the base's axes.
    Travel(usize),
    /// About one axis: an Euler angle if the limits keep the joint clear of gimbal lock, and otherwise a twist.
    Turn(usize),
    /// Between the anchors, counting only these of the base's axes.
    Distance([bool; 3]),
    /// The angle by which one axis has swung.
    Tilt(usize),
    /// The angle of the whole rotation.
    Angle,
}

impl Coordinate {
    pub fn is_length(self) -> bool {
        matches!(self, Self::Travel(_) | Self::Distance(_))
    }

    /// If it has no sign, the signed coordinates that are zero where it is.
    pub(crate) fn parts(self) -> Option<impl Iterator<Item = Self>> {
        let (axes, part): (_, fn(usize) -> Self) = match self {
            Self::Travel(_) | Self::Turn(_) => return None,
            Self::Distance(axes) => (axes, Self::Travel),
            Self::Tilt(axis) => ([0, 1, 2].map(|other| other != axis), Self::Turn),
            Self::Angle => ([true; 3], Self::Turn),
        };
        Some((0..3).filter(move |&axis| axes[axis]).map(part))
    }
}

/// What holds or drives one coordinate of a joint.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Freedom {
    pub coordinate: Coordinate,
    /// The least and the most. Equal ends lock it. A turn's are at most 2π apart, and others may be infinite.
    pub limits: Option<[f64; 2]>,
    /// Without it, the limits are hard.
    pub softness: Option<Softness>,
    pub spring: Option<JointSpring>,
    pub motor: Option<Motor>,
}

impl Freedom {
    /// One that is wholly free.
    pub fn new(coordinate: Coordinate) -> Self {
        Self { coordinate, limits: None, softness: None, spring: None, motor: None }
    }
}

/// The spring and damper that act beyond a soft limit.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Softness {
    pub stiffness: f64,
    pub damping: f64,
}

/// Pushes a coordinate x with `stiffness · (rest − x) + damping · (speed − ẋ)`.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct JointSpring {
    /// N·m for each radian, or N/m.
    pub stiffness: f64,
    /// N·m for each radian a second, or N·s/m.
    pub damping: f64,
    pub rest: f64,
    pub speed: f64,
    /// The greatest torque or force. It may be infinite.
    pub strength: f64,
    /// Whether that sum is an acceleration, to be multiplied by the mass that the coordinate moves.
    pub per_mass: bool,
}

impl JointSpring {
    pub fn new(stiffness: f64, damping: f64, rest: f64) -> Self {
        Self { stiffness, damping, rest, speed: 0.0, strength: f64::INFINITY, per_mass: false }
    }
}

/// Drives a coordinate at a speed.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Motor {
    pub speed: f64,
    /// The greatest torque or force. It may be infinite.
    pub strength: f64,
}
