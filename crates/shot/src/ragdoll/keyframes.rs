//! A ragdoll's clip, as keyframes of its bodies.

use manyworlds_physics::Keyframe;
use nalgebra::Isometry3;

use super::RagdollRig;
use crate::camera::keyframe;

/// The longest span between keys, in seconds. Bodies go straight between keys where their bones would swing, which
/// at 10 rad/s parts a 40 cm limb from its joint by 0.35 mm.
const SPAN: f64 = 1.0 / 120.0;

/// Spans are split into this many where a world may release the ragdoll.
const FINER: f64 = 3.0;

impl RagdollRig<'_> {
    /// For each body, in physical time, until the ragdoll is surely released or the shot ends.
    pub fn keyframes(&self, duration: f64) -> Vec<Vec<Keyframe>> {
        let mut keys = vec![Vec::new(); self.ragdoll.bodies.len()];
        for time in self.key_times(duration) {
            keys.iter_mut().zip(self.poses(time)).for_each(|(keys, pose)| keys.push(keyframe(time, &pose)));
        }
        keys
    }

    /// They fall on the clip's own frames, where its motion bends.
    pub(super) fn key_times(&self, duration: f64) -> Vec<f64> {
        let (clip, [earliest, latest]) = (&self.ragdoll.clip, self.ragdoll.release);
        let frame = Some(clip.skeleton.frame_time).filter(|&frame| frame >= SPAN / 2.0).unwrap_or(SPAN);
        let span = frame / (frame / SPAN - 1e-3).ceil();
        let grid = |from: f64, to: f64, span: f64| {
            let steps = ((from + clip.start) / span).ceil() as i64..((to + clip.start) / span).ceil() as i64;
            let times = steps.map(move |step| step as f64 * span - clip.start);
            // A sliver of a span would give a velocity that is mostly rounding.
            times.filter(move |time| (from + 0.01 * span..to - 0.01 * span).contains(time)).chain([to])
        };
        // A release at 0 takes its velocity from the span after it.
        let end = latest.max(span).min(clip.end()).min(duration + 1.0);
        let mut times = vec![0.0];
        times.extend(grid(0.0, earliest.min(end), span).chain(grid(earliest.min(end), end, span / FINER)));
        times.dedup();
        times
    }

    /// Of the bodies. Once a world may release them, they keep to what their joints allow.
    pub(super) fn poses(&self, time: f64) -> Vec<Isometry3<f64>> {
        let mut poses = super::rig::clip_poses(self.ragdoll, &self.ragdoll.clip.world(time));
        if time > self.ragdoll.release[0] {
            let turns = Vec::from_iter(self.links.iter().map(|link| link.turn(&poses)));
            for (link, turn) in self.links.iter().zip(turns) {
                poses[link.segment] = poses[link.parent] * link.pose(turn);
            }
        }
        poses
    }
}
