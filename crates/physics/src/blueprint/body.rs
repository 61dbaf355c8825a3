//! A body: its shape, what moves it, and how it may vary.

use nalgebra::{Isometry3, UnitQuaternion, Vector3};

use super::Material;
use crate::{MassProperties, Shape};

/// One rigid body. Its own frame is the one that it was modelled in, whose origin need not be its centre of mass.
#[derive(Clone, Debug)]
pub struct Body {
    /// For messages. It has no effect on the motion.
    pub name: String,
    /// Unique in the scene. Parameters are keyed by it, so that adding a body reshuffles no other.
    pub id: String,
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
