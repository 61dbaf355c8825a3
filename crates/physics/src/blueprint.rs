//! The plain description of a scene, from which a [`Scene`](crate::Scene) is compiled.
//!
//! Everything is in metres, kilograms, seconds and radians. Values are taken to be finite and in range:
//! checking them, and saying where they are wrong, is the caller's job.

use nalgebra::{Isometry3, UnitQuaternion, Vector3};

use crate::{MassProperties, Shape};

/// Bodies, joints and forces, with the limits within which each may vary.
#[derive(Clone, Debug)]
pub struct Blueprint {
    pub gravity: Vector3<f64>,
    /// The most that each component of gravity may change.
    pub vary_gravity: Vector3<f64>,
    /// The velocity of the air, which acts on bodies that have `drag`.
    pub wind: Vector3<f64>,
    /// The most that each component of the wind may change.
    pub vary_wind: Vector3<f64>,
    pub impact: ImpactLimits,
    pub bodies: Vec<Body>,
    pub joints: Vec<Joint>,
    pub forces: Vec<Force>,
}

impl Default for Blueprint {
    fn default() -> Self {
        Self {
            gravity: Vector3::new(0.0, -9.81, 0.0),
            vary_gravity: Vector3::zeros(),
            wind: Vector3::zeros(),
            vary_wind: Vector3::zeros(),
            impact: ImpactLimits::default(),
            bodies: Vec::new(),
            joints: Vec::new(),
            forces: Vec::new(),
        }
    }
}

/// How far one impact may differ from the ideal one.
#[derive(Clone, Copy, Debug, Default)]
pub struct ImpactLimits {
    /// The most that the normal may tilt.
    pub tilt: f64,
    /// The most that the restitution may change, as a fraction of itself.
    pub bounce: f64,
}

/// One rigid body. Its own frame is the one that it was modelled in, whose origin need not be its centre of mass.
#[derive(Clone, Debug)]
pub struct Body {
    /// Unique in the scene. Parameters are keyed by it, so that adding a body reshuffles no other.
    pub name: String,
    pub parts: Vec<Part>,
    /// Unused by a body that is never simulated.
    pub mass: MassProperties,
    pub role: Role,
    /// Where the body's own frame starts. An animated body starts at its keyframes instead.
    pub pose: Isometry3<f64>,
    /// Of the centre of mass. An animated body gains this and `spin` at its release.
    pub velocity: Vector3<f64>,
    /// About the world's axes.
    pub spin: Vector3<f64>,
    pub material: Material,
    pub vary: Vary,
    /// Until this time it touches nothing, and a loose body waits where it starts. 0 for a fixed body.
    pub born: f64,
    pub ignores: Vec<Ignore>,
    /// The body whose `vary` of position, rotation, velocity, spin and release stands for its own. It moves both
    /// as one rigid figure. The two must have the same kind of role, and the same release.
    pub leader: Option<usize>,
}

/// A time in which two bodies pass through each other. It is enough that one of them lists it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ignore {
    pub other: usize,
    /// The end may be infinite.
    pub during: [f64; 2],
}

impl Body {
    /// A loose body at rest at the origin, of the default material, with nothing varied.
    pub fn new(name: impl Into<String>, parts: Vec<Part>, mass: MassProperties) -> Self {
        Self {
            name: name.into(),
            parts,
            mass,
            role: Role::Loose,
            pose: Isometry3::identity(),
            velocity: Vector3::zeros(),
            spin: Vector3::zeros(),
            material: Material::default(),
            vary: Vary::default(),
            born: 0.0,
            ignores: Vec::new(),
            leader: None,
        }
    }
}

/// A shape, placed in its body's own frame.
#[derive(Clone, Debug)]
pub struct Part {
    pub shape: Shape,
    pub pose: Isometry3<f64>,
}

/// What moves a body.
#[derive(Clone, Debug)]
pub enum Role {
    /// Nothing does. A body with a plane among its parts must be fixed.
    Fixed,
    /// Physics does.
    Loose,
    /// Its keyframes do, and from `release` on, physics. There is at least one, and their times rise.
    Animated { keyframes: Vec<Keyframe>, release: Option<f64> },
}

impl Role {
    /// Whether physics ever moves the body. [`Scene::release`](crate::Scene::release) says from when.
    pub fn is_simulated(&self) -> bool {
        matches!(self, Self::Loose | Self::Animated { release: Some(_), .. })
    }
}

/// A pose of a body's own frame. Between two, its origin goes straight and it takes the shortest turn.
#[derive(Clone, Copy, Debug)]
pub struct Keyframe {
    pub time: f64,
    pub position: Vector3<f64>,
    pub rotation: UnitQuaternion<f64>,
}

/// A touching pair uses the mean of each contact coefficient.
#[derive(Clone, Copy, Debug)]
pub struct Material {
    pub friction: f64,
    /// Restitution, from 0 to 1.
    pub bounce: f64,
    /// The torque that resists rolling, for each newton of normal force: a length.
    pub rolling_friction: f64,
    /// The torque that resists spinning about the normal, for each newton of normal force: a length.
    pub spinning_friction: f64,
    /// The air pushes with `drag · |w| · w`, where `w` is its velocity past the body; in kg/m.
    pub drag: f64,
}

impl Default for Material {
    fn default() -> Self {
        Self { friction: 0.5, bounce: 0.3, rolling_friction: 0.0, spinning_friction: 0.0, drag: 0.0 }
    }
}

/// The most that each quantity may change, either way, in its own unit. Vectors are along the world's axes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Vary {
    pub position: Vector3<f64>,
    /// A rotation vector, applied about the body's own origin.
    pub rotation: Vector3<f64>,
    pub velocity: Vector3<f64>,
    pub spin: Vector3<f64>,
    /// Less than the mass.
    pub mass: f64,
    pub friction: f64,
    pub bounce: f64,
    pub drag: f64,
    /// Of the time at which an animated body is released.
    pub release: f64,
}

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

/// A force beside gravity and the air.
#[derive(Clone, Debug)]
pub struct Force {
    /// Unique among the forces. Parameters are keyed by it.
    pub name: String,
    pub body: usize,
    /// From when, and until when, it acts. The end may be infinite.
    pub during: [f64; 2],
    pub kind: ForceKind,
}

#[derive(Clone, Copy, Debug)]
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
}

/// A damped spring from a point of a body to a point of another, or of the world.
#[derive(Clone, Copy, Debug)]
pub struct Spring {
    /// `None` is the world.
    pub other: Option<usize>,
    /// In the own frames of the body and of the other.
    pub points: [Vector3<f64>; 2],
    /// At rest.
    pub length: f64,
    pub stiffness: f64,
    pub damping: f64,
    pub vary_length: f64,
    /// Less than the stiffness.
    pub vary_stiffness: f64,
}
