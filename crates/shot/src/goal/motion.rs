//! Conditions on a body's motion as a whole, such as a path to follow. Each is a kind of goal, with tables of its own.

use std::any::Any;
use std::fmt::Debug;

use manyworlds_physics::BodyState;
use nalgebra::{UnitQuaternion, Vector3};

use crate::length;

/// All that the judge, the director and the studio know of such a condition. Derive `PartialEq` for it, since a
/// query's answers are cached for equal goals.
pub trait MotionCondition: DynEq + Debug + Send + Sync {
    /// What the body must do, in a few words: `follows a path`.
    fn phrase(&self) -> &'static str;

    /// How well a body's states within a window of time meet it. It may also tell `attract` where the body should
    /// be, so that the director can use derivatives. Otherwise the director searches by the margin alone.
    fn score(
        &self,
        window: [f64; 2],
        state: &dyn Fn(f64) -> BodyState,
        attract: &mut dyn FnMut(Attractor),
    ) -> MotionScore;

    /// One of its scores in a few words. `time` is the score's, as the user counts it.
    fn describe(&self, score: &MotionScore, time: &str) -> String {
        format!(
            "{} by {} at {time}",
            if score.margin < 0.0 { "misses" } else { "holds" },
            length(score.margin.abs())
        )
    }

    /// The latest that the body may be born, if that is before the window ends.
    fn latest_birth(&self) -> f64 {
        f64::INFINITY
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MotionScore {
    /// In metres: not negative if the condition holds.
    pub margin: f64,
    /// The moment that matters most to the margin.
    pub time: f64,
    /// For a condition that measures distances from a path.
    pub fit: Option<Fit>,
}

/// How closely a motion follows a path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fit {
    /// Root mean squares over the marks, in metres and radians.
    pub distance: f64,
    pub angle: Option<f64>,
    /// The greatest distance at any mark, and when that is passed.
    pub worst: (f64, f64),
}

/// A pose that the director pulls a body toward, at one time.
#[derive(Clone, Copy, Debug)]
pub struct Attractor {
    pub time: f64,
    pub position: Vector3<f64>,
    pub rotation: Option<UnitQuaternion<f64>>,
    /// Whether the body may as well pass there earlier or later.
    pub slides: bool,
}

/// `PartialEq` for a trait object.
pub trait DynEq: Any {
    fn equals(&self, other: &dyn Any) -> bool;
}

impl<T: Any + PartialEq> DynEq for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

impl PartialEq for dyn MotionCondition {
    fn eq(&self, other: &Self) -> bool {
        self.equals(other)
    }
}
