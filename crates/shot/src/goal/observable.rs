//! The parts of a body's state that a condition can depend on, and the units of margins.

use super::{FacingTarget, Spot};
use crate::length;

/// What a condition's margin is a function of. The narrower it is, the less of a stored path a query unpacks.
#[derive(Clone, Copy, Debug)]
pub enum Observable<'a> {
    /// Of the body's origin. The margin is in metres.
    Position,
    /// The same, across a camera's picture.
    Picture(&'a Spot),
    /// The margin is in radians.
    Rotation,
    /// The same, relative to the line from the body's origin to a target.
    Bearing(&'a FacingTarget),
    /// Of the centre of mass. The margin is in m/s.
    Velocity,
    /// The margin is in radians a second.
    Spin,
    /// Velocity and spin, each as a share of what a resting body may have. The margin is in m/s.
    Activity,
    /// Any of these. The margin counts as metres.
    State,
}

impl Observable<'_> {
    /// The metres that one unit of a margin counts as, where misses of different kinds are compared: a
    /// radian is the arc on a hand-sized prop, and a speed is what it covers in a tenth of a second.
    pub const fn weight(self) -> f64 {
        match self {
            Self::Position | Self::Picture(_) | Self::State => 1.0,
            Self::Rotation | Self::Bearing(_) | Self::Velocity | Self::Activity => 0.1,
            Self::Spin => 0.01,
        }
    }

    pub fn is_angle(self) -> bool {
        matches!(self, Self::Rotation | Self::Bearing(_))
    }

    /// The size of a margin, in the units of the screen: `3.20 mm`, `12.0°`.
    pub fn amount(self, margin: f64) -> String {
        let size = margin.abs();
        match self {
            Self::Position | Self::Picture(_) | Self::State => length(size),
            Self::Rotation | Self::Bearing(_) => format!("{:.1}°", size.to_degrees()),
            Self::Velocity | Self::Activity => length(size) + "/s",
            Self::Spin => format!("{:.1}°/s", size.to_degrees()),
        }
    }
}
