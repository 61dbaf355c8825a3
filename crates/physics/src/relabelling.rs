//! Which face of a symmetric body is which.

use std::f64::consts::FRAC_1_SQRT_2 as H;

use nalgebra::{Quaternion, UnitQuaternion};

/// One of the 24 turns that take a body's axes onto each other. Where that leaves its shape and inertia as they are,
/// the turned body moves just as the body does, with other faces outward. So the turn is applied to what is read
/// from a recording, and costs no simulation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Relabelling(u8);

/// As w, x, y and z. Their numbers are stored with worlds, and so never change.
#[rustfmt::skip]
const TURNS: [[f64; 4]; 24] = [
    [1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0],
    [H, H, 0.0, 0.0], [H, -H, 0.0, 0.0], [H, 0.0, H, 0.0], [H, 0.0, -H, 0.0], [H, 0.0, 0.0, H], [H, 0.0, 0.0, -H],
    [0.0, H, H, 0.0], [0.0, H, -H, 0.0], [0.0, H, 0.0, H], [0.0, H, 0.0, -H], [0.0, 0.0, H, H], [0.0, 0.0, H, -H],
    [0.5, 0.5, 0.5, 0.5], [0.5, 0.5, 0.5, -0.5], [0.5, 0.5, -0.5, 0.5], [0.5, 0.5, -0.5, -0.5],
    [0.5, -0.5, 0.5, 0.5], [0.5, -0.5, 0.5, -0.5], [0.5, -0.5, -0.5, 0.5], [0.5, -0.5, -0.5, -0.5],
];

impl Relabelling {
    pub const NONE: Self = Self(0);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..TURNS.len() as u8).map(Self)
    }

    pub fn from_number(number: u8) -> Option<Self> {
        (usize::from(number) < TURNS.len()).then_some(Self(number))
    }

    pub fn number(self) -> u8 {
        self.0
    }

    /// About the body's own axes.
    pub fn turn(self) -> UnitQuaternion<f64> {
        let [w, x, y, z] = TURNS[usize::from(self.0)];
        UnitQuaternion::new_unchecked(Quaternion::new(w, x, y, z))
    }

    /// The rotation that a body is shown with.
    #[inline]
    pub fn of(self, rotation: UnitQuaternion<f64>) -> UnitQuaternion<f64> {
        if self == Self::NONE { rotation } else { rotation * self.turn() }
    }
}
