//! The plain description of a scene, from which a [`Scene`](crate::Scene) is compiled.
//!
//! Everything is in metres, kilograms, seconds and radians. Values are taken to be finite and in range:
//! checking them, and saying where they are wrong, is the caller's job.

mod body;
mod force;
mod glue;
mod joint;
mod material;
mod order;

use nalgebra::Vector3;
use serde::Serialize;

pub use body::*;
pub use force::*;
pub use glue::*;
pub use joint::*;
pub use material::*;
pub use order::SolveOrder;

/// Bodies, joints and forces, with the limits within which each may vary.
#[derive(Clone, Debug, Serialize)]
pub struct Blueprint {
    pub gravity: Vector3<f64>,
    /// The most that each component of gravity may change.
    pub vary_gravity: Vector3<f64>,
    /// The velocity of the air, which acts on bodies that have `drag`.
    pub wind: Vector3<f64>,
    /// The most that each component of the wind may change.
    pub vary_wind: Vector3<f64>,
    /// If there are any, they take the place of `gravity`, which then only sets the scale of steps and tolerances.
    pub gravity_keys: VectorKeys,
    /// If there are any, they take the place of `wind`.
    pub wind_keys: VectorKeys,
    pub impact: ImpactLimits,
    pub bodies: Vec<Body>,
    /// Where several hold the same two bodies, the last wins.
    pub pairs: Vec<PairMaterial>,
    pub joints: Vec<Joint>,
    pub forces: Vec<Force>,
    pub bonds: Vec<Bond>,
    pub wholes: Vec<Whole>,
}

impl Default for Blueprint {
    fn default() -> Self {
        Self {
            gravity: Vector3::new(0.0, -9.81, 0.0),
            vary_gravity: Vector3::zeros(),
            wind: Vector3::zeros(),
            vary_wind: Vector3::zeros(),
            gravity_keys: Vec::new(),
            wind_keys: Vec::new(),
            impact: ImpactLimits::default(),
            bodies: Vec::new(),
            pairs: Vec::new(),
            joints: Vec::new(),
            forces: Vec::new(),
            bonds: Vec::new(),
            wholes: Vec::new(),
        }
    }
}

/// Rising times, each with a value. The value changes evenly between two, and is steady beyond the ends.
pub type VectorKeys = Vec<(f64, Vector3<f64>)>;

/// How far one impact may differ from the ideal one.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct ImpactLimits {
    /// The most that the normal may tilt.
    pub tilt: f64,
    /// The most that the restitution may change, as a fraction of itself.
    pub bounce: f64,
}
