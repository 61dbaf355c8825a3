//! A node's motion, as keyframes with straight lines and shortest turns between them.

use manyworlds_physics::Keyframe;

use super::Importer;
use crate::camera::{keyframe, pose_at};
use crate::limits;

/// How far the keyframes may stray from the node's own motion, in metres and in radians.
const TOLERANCE: f64 = 2e-5;
/// The shortest span that is split, in seconds. A step in a curve becomes a dash over half of this or more.
const FINEST: f64 = 1e-3;
/// Seconds that are kept beyond either end of the shot, for a release at 0 and for a last frame past the end.
const MARGIN: f64 = 1.0;

impl Importer<'_> {
    /// In the shot's time. A node that stays still has one.
    pub(super) fn keyframes(&self, node: usize) -> Vec<Keyframe> {
        let scene = &self.original.scene;
        let at = |time: f64| keyframe(time, &self.pose(node, time));
        if !scene.is_animated(node) {
            return vec![at(0.0)];
        }
        // Single precision puts a key a hair off its frame, and a body that is released there would miss it.
        let in_shot = |time: f64| snapped(time - self.original.start, time.abs() * f64::from(f32::EPSILON));
        let times = scene.key_times(node).into_iter().map(in_shot);
        let mut times: Vec<f64> =
            times.map(|time| time.clamp(-MARGIN, self.options.duration + MARGIN)).collect();
        times.dedup();

        // Curves, and parents that turn, bend the path between keys: split each span until it is straight.
        let mut waiting: Vec<Keyframe> = times.into_iter().rev().map(at).collect();
        let mut done = Vec::from_iter(waiting.pop());
        while let (Some(&from), Some(&to)) = (done.last(), waiting.last()) {
            let between = |share: f64| from.time + (to.time - from.time) * share;
            let strays = |share: f64| {
                let (real, straight) =
                    (self.pose(node, between(share)), pose_at(&[from, to], between(share)));
                let turn = (straight.rotation.inverse() * real.rotation).imag().norm() * 2.0;
                turn.max((real.translation.vector - straight.translation.vector).norm()) > TOLERANCE
            };
            if to.time - from.time > FINEST
                && done.len() < limits::KEYFRAMES
                && [0.5, 0.21, 0.83].into_iter().any(strays)
            {
                waiting.push(at(between(0.5)));
            } else {
                done.extend(waiting.pop());
            }
        }
        done
    }
}

/// The nearest time that is a whole frame at a usual rate, if one is within `slack` seconds.
fn snapped(time: f64, slack: f64) -> f64 {
    // 24, 25, 30, 48, 50, 60 and 120 all divide it.
    const TICKS: f64 = 1200.0;
    let nearest = (time * TICKS).round() / TICKS;
    if (nearest - time).abs() <= slack { nearest } else { time }
}
