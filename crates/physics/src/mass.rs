//! Mass, centre of mass and inertia.

use nalgebra::{Matrix3, Vector3};

/// How a body's mass is spread, in its own frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MassProperties {
    pub mass: f64,
    pub center: Vector3<f64>,
    /// About the centre of mass.
    pub inertia: Matrix3<f64>,
}
