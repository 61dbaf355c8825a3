//! A body: its shape, what moves it, and how it may vary.

use nalgebra::{Isometry3, UnitQuaternion, Vector3};
use serde::Serialize;

use super::Material;
use crate::{MassProperties, Part};

/// One rigid body. Its own frame is the one that it was modelled in, whose origin need not be its centre of mass.
#[derive(Clone, Debug, Serialize)]
pub struct Body {
    /// For messages. It has no effect on the motion.
    pub name: String,
    /// Unique in the scene. Parameters are keyed by it, so that adding a body reshuffles no other.
    pub id: String,
    #[serde(skip)]
    pub parts: Vec<Part>,
    /// Unused by a body that is never simulated.
    pub mass: MassProperties,
    pub role: Role,
    /// Where the body's own frame starts. An animated body starts at its keyframes instead.
    pub pose: Isometry3<f64>,
    /// The velocity of the centre of mass. An animated body gains this and `spin` at its release.
    pub velocity: Vector3<f64>,
    /// The angular velocity, about the world's axes.
    pub spin: Vector3<f64>,
    pub material: Material,
    pub vary: Vary,
    /// Until this time it touches nothing, and a loose body waits where it starts. 0 for a fixed body.
    /// A loose body waits on for as long as one that moves is in its place.
    pub born: f64,
    pub ignores: Vec<Ignore>,
    /// The body whose `vary` of position, rotation, velocity, spin and release stands for its own. It moves both
    /// as one rigid figure. The two must have the same kind of role, and the same release.
    pub leader: Option<usize>,
    pub damping: Damping,
    /// How strongly gravity pulls it.
    pub gravity_factor: f64,
    /// Whether, once physics has it, it stays still until something touches or pushes it.
    pub starts_asleep: bool,
    pub filter: CollisionFilter,
    /// Unit vectors of its own frame, at right angles to each other, about which its inertia is infinite.
    pub locked_axes: Vec<Vector3<f64>>,
    /// Spans in which physics does not move it, in order of their starts. An animated body follows its keyframes
    /// then, and any other stays where it is. An end may be infinite.
    pub held: Vec<[f64; 2]>,
}

/// Two bodies can touch only if each is in a group of the other's mask. Each bit is a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct CollisionFilter {
    pub groups: u64,
    pub mask: u64,
}

impl CollisionFilter {
    pub const DEFAULT: Self = Self { groups: 1, mask: u64::MAX };
    /// The filter of a body that touches nothing.
    pub const NONE: Self = Self { groups: 0, mask: 0 };

    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        self.groups & other.mask != 0 && other.groups & self.mask != 0
    }
}

/// Rates in 1/s. Left to itself, a velocity or a spin decays as exp(−damping · t).
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Damping {
    pub linear: f64,
    pub angular: f64,
}

/// A time in which two bodies pass through each other. It is enough that one of them lists it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Ignore {
    pub other: usize,
    /// The end may be infinite.
    pub during: [f64; 2],
}

impl Body {
    /// A loose body at rest at the origin, of the default material, with nothing varied.
    pub fn new(name: impl Into<String>, parts: Vec<Part>, mass: MassProperties) -> Self {
        let name = name.into();
        Self {
            id: name.clone(),
            name,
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
            damping: Damping::default(),
            gravity_factor: 1.0,
            starts_asleep: false,
            filter: CollisionFilter::DEFAULT,
            locked_axes: Vec::new(),
            held: Vec::new(),
        }
    }

    /// The first moment, from `time` on, at which it is not held.
    pub fn unheld_from(&self, time: f64) -> f64 {
        self.held.iter().fold(time, |time, &[from, to]| if from <= time { time.max(to) } else { time })
    }
}

/// What moves a body.
#[derive(Clone, Debug, Serialize)]
pub enum Role {
    /// Nothing moves it. A body with a plane among its parts must be fixed.
    Fixed,
    /// Physics moves it.
    Loose,
    /// Its keyframes move it, and physics does from `release` on. There is at least one, and their times rise.
    Animated { keyframes: Vec<Keyframe>, release: Option<f64> },
}

impl Role {
    /// Whether its keyframes ever move the body.
    pub fn has_motion(&self) -> bool {
        let Self::Animated { keyframes, .. } = self else { return false };
        keyframes.array_windows().any(|[a, b]| (a.position, a.rotation) != (b.position, b.rotation))
    }

    /// Whether physics ever moves the body. [`Scene::release`](crate::Scene::release) says from when.
    pub fn is_simulated(&self) -> bool {
        matches!(self, Self::Loose | Self::Animated { release: Some(_), .. })
    }
}

/// A pose of a body's own frame. Between two, its origin goes straight and it takes the shortest turn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Keyframe {
    pub time: f64,
    pub position: Vector3<f64>,
    pub rotation: UnitQuaternion<f64>,
}

/// The most that each quantity may change, either way, in its own unit. Vectors are along the world's axes.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Vary {
    pub position: Vector3<f64>,
    /// A rotation vector, applied about the body's own origin.
    pub rotation: Vector3<f64>,
    pub velocity: Vector3<f64>,
    pub spin: Vector3<f64>,
    /// It must be less than the mass.
    pub mass: f64,
    pub friction: f64,
    pub bounce: f64,
    pub drag: f64,
    /// The most by which to shift the time at which an animated body is released.
    pub release: f64,
}
