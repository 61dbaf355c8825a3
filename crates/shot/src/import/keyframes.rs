//! A node's motion, as keyframes with straight lines and shortest turns between them.

use manyworlds_physics::Keyframe;

use super::Importer;
use crate::camera::keyframe;
use crate::trace::{MARGIN, Precision, trace};

impl Importer<'_> {
    /// In screen time. A node that stays still has one.
    pub(super) fn keyframes(&self, node: usize) -> Vec<Keyframe> {
        if !self.original.scene.is_animated(node) {
            return vec![keyframe(0.0, &self.pose(node, 0.0))];
        }
        // Curves, and parents that turn, bend the path between keys.
        trace(&self.key_times(node), Precision::IMPORTED, |time| self.pose(node, time))
    }

    /// Those of a node and of all above it, in screen time.
    pub fn key_times(&self, node: usize) -> Vec<f64> {
        // Single precision puts a key a hair off its frame, and a body that is released there would miss it.
        let in_shot = |time: f64| snapped(time - self.original.start, time.abs() * f64::from(f32::EPSILON));
        let times = self.original.scene.key_times(node).into_iter().map(in_shot);
        let mut times: Vec<f64> =
            times.map(|time| time.clamp(-MARGIN, self.options.duration + MARGIN)).collect();
        times.dedup();
        times
    }
}

/// The nearest time that is a whole frame at a usual rate, if one is within `slack` seconds.
fn snapped(time: f64, slack: f64) -> f64 {
    // 24, 25, 30, 48, 50, 60 and 120 all divide it.
    const TICKS: f64 = 1200.0;
    let nearest = (time * TICKS).round() / TICKS;
    if (nearest - time).abs() <= slack { nearest } else { time }
}
