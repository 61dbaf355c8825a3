//! How many times a body turns.

use std::f64::consts::TAU;

use nalgebra::Vector3;

/// What a goal asks of a body's *turning*: its spin, summed over time as a vector, in radians.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Turns {
    /// The least and the most whole turns. A bound that was left out is infinite.
    pub range: [f64; 2],
    /// A unit vector of the world. Turns about it count by the right-hand rule. Without one, any axis will do.
    pub about: Option<Vector3<f64>>,
}

impl Turns {
    /// A count alone allows this much either way, so that half turns are told apart.
    pub const LEEWAY: f64 = 0.25;

    /// The direction in which a turning counts.
    pub fn axis(&self, turning: &Vector3<f64>) -> Vector3<f64> {
        self.about.or(turning.try_normalize(1e-12)).unwrap_or_else(Vector3::x)
    }

    pub fn count(&self, turning: &Vector3<f64>) -> f64 {
        turning.dot(&self.axis(turning)) / TAU
    }

    /// In turns; negative if there are too few or too many.
    pub fn margin(&self, count: f64) -> f64 {
        (count - self.range[0]).min(self.range[1] - count)
    }

    pub fn phrase(&self) -> String {
        match self.range {
            [least, f64::INFINITY] => format!("turns {least} times or more"),
            [f64::NEG_INFINITY, most] => format!("turns at most {most} times"),
            [least, most] if most - least != 2.0 * Self::LEEWAY => format!("turns {least} to {most} times"),
            [0.75, _] => "turns once".into(),
            [least, _] => format!("turns {} times", least + Self::LEEWAY),
        }
    }
}
