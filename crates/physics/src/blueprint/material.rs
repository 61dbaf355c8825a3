//! What a body is made of.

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
