//! The entries of u: everything in which one world of a scene differs from another.

use crate::Relabelling;

/// One entry of u. It depends on ids alone, never on indices, so it means the same in an edited scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Parameter {
    /// The key of the body, the force or the impact that it belongs to; 0 for gravity and wind.
    pub owner: u64,
    pub quantity: Quantity,
    /// 0 to 2 for a vector, 0 or 1 for a tilt, else 0.
    pub component: u8,
}

/// What a parameter changes. The numbers are stored with worlds, and so never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum Quantity {
    Position = 0,
    Rotation = 1,
    Velocity = 2,
    Spin = 3,
    Mass = 4,
    Friction = 5,
    Bounce = 6,
    Drag = 7,
    Gravity = 8,
    Wind = 9,
    /// A push's force, or a torque.
    Strength = 10,
    Stiffness = 11,
    Length = 12,
    ImpactTilt = 13,
    ImpactBounce = 14,
    /// The time at which an animated body is let go.
    Release = 15,
}

impl Quantity {
    /// Every quantity, at the index of its number.
    pub const ALL: [Self; 16] = [
        Self::Position,
        Self::Rotation,
        Self::Velocity,
        Self::Spin,
        Self::Mass,
        Self::Friction,
        Self::Bounce,
        Self::Drag,
        Self::Gravity,
        Self::Wind,
        Self::Strength,
        Self::Stiffness,
        Self::Length,
        Self::ImpactTilt,
        Self::ImpactBounce,
        Self::Release,
    ];
}

/// The engine's request for one entry of u, at the moment that the entry first has an effect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Draw {
    pub parameter: Parameter,
    /// The time of the impact, of the body's earliest release, or of the force's start; else 0.
    pub time: f64,
    /// The indices of the bodies that it acts on: none for gravity and wind, and two for an impact or a spring.
    pub bodies: [Option<usize>; 2],
    /// For a start rotation, the limits about all three axes, which must be drawn together to be even. Else zeros.
    pub rotation_limits: [f64; 3],
}

/// A vector u. The engine asks only for entries whose limit is not zero.
pub trait Parameters {
    /// The entry as a share of its limit, from −1 to 1. The same draw must always give the same share.
    fn share(&self, draw: &Draw) -> f64;

    /// Of the body that has this key. It is ignored unless the scene [allows](crate::Scene::relabellings) it.
    fn relabelling(&self, _body: u64) -> Relabelling {
        Relabelling::NONE
    }
}

impl<F: Fn(&Draw) -> f64> Parameters for F {
    fn share(&self, draw: &Draw) -> f64 {
        self(draw)
    }
}

/// u = 0: the scene as written.
#[derive(Clone, Copy, Debug, Default)]
pub struct AsWritten;

impl Parameters for AsWritten {
    fn share(&self, _: &Draw) -> f64 {
        0.0
    }
}
