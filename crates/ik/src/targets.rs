//! Where a skeleton's joints should reach, and how far they may turn for it. Lengths are in the skeleton's units.

use std::ops::RangeInclusive;

use manyworlds_anatomy::Limit;
use manyworlds_formats::Skeleton;
use nalgebra::{Point3, Vector3};

#[derive(Clone, Debug)]
pub struct Targets {
    /// At least one.
    pub reaches: Vec<Reach>,
    /// One for each joint.
    pub rules: Vec<Rule>,
}

#[derive(Clone, Debug)]
pub struct Reach {
    pub joint: usize,
    /// What reaches, in the joint's own frame.
    pub point: Point3<f64>,
    pub position: Point3<f64>,
    /// The highest joint that turns for it.
    pub from: usize,
    pub tolerance: f64,
    /// Those of the clip on which it holds.
    pub frames: RangeInclusive<usize>,
    /// Over how many frames it comes before those, and goes after them.
    pub fade: f64,
}

/// How a joint may turn.
#[derive(Clone, Copy, Debug)]
pub enum Rule {
    /// Any way. Its twist is about this direction of its own.
    Free(Vector3<f64>),
    /// Within its anatomy's limit, or as far beyond as the clip takes it.
    Usual(Limit),
    /// Within the limit that the file gives it.
    Set(Limit),
    /// Only as the clip turns it.
    Fixed,
}

impl Reach {
    /// From its joint up to `from`.
    pub fn chain(&self, skeleton: &Skeleton) -> impl Iterator<Item = usize> {
        skeleton.ancestry(self.joint).take_while(|&joint| joint >= self.from)
    }

    /// From 0, where the clip is left alone, to 1 on its own frames.
    pub fn weight(&self, frame: usize) -> f64 {
        let off = frame.abs_diff(frame.clamp(*self.frames.start(), *self.frames.end()));
        let share = if off == 0 { 1.0 } else { (1.0 - off as f64 / self.fade).max(0.0) };
        share * share * (3.0 - 2.0 * share)
    }
}
