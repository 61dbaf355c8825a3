//! What a body is made of.

use serde::Serialize;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Material {
    pub friction: f64,
    /// The friction while a contact does not slip, if that is more. It varies by as much as `friction` does.
    pub static_friction: Option<f64>,
    /// Restitution, from 0 to 1.
    pub bounce: f64,
    /// A body with no rule leaves the choice to the one that it touches. With none on either, it is the mean.
    pub friction_combine: Option<Combine>,
    pub bounce_combine: Option<Combine>,
    /// The torque that resists rolling, for each newton of normal force: a length. If either body of a pair has
    /// one, the pair uses their mean, in which a missing one counts as 0.
    pub rolling_friction: Option<f64>,
    /// The same for spinning about the normal.
    pub spinning_friction: Option<f64>,
    /// Where neither body has such a length, it is the mean of their rolling resistances times the smaller of
    /// their rolling radii.
    pub rolling_resistance: f64,
    /// `None` for a body that is not round.
    pub rolling_radius: Option<f64>,
    /// The air pushes with `drag · |w| · w`, where `w` is its velocity past the body; in kg/m.
    pub drag: f64,
}

impl Material {
    pub const DEFAULT: Self = Self {
        friction: 0.5,
        static_friction: None,
        bounce: 0.3,
        friction_combine: None,
        bounce_combine: None,
        rolling_friction: None,
        spinning_friction: None,
        // At half of this, one tossed coin in fifty still whirls after 8 s, and more of the large ones.
        rolling_resistance: 0.02,
        rolling_radius: None,
        drag: 0.0,
    };
}

impl Default for Material {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// How a touching pair makes one coefficient of its two. Of two different rules the one that is listed first wins,
/// as in `KHR_physics_rigid_bodies`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Combine {
    Mean,
    Min,
    Max,
    Product,
}

/// Coefficients between any body of one set and any of another, in place of those that their materials give.
#[derive(Clone, Debug, Serialize)]
pub struct PairMaterial {
    pub bodies: [Vec<usize>; 2],
    pub friction: Option<f64>,
    pub bounce: Option<f64>,
}
