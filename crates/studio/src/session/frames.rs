//! The poses of a crowd on each frame, laid out to be drawn quickly.
//!
//! Finding one pose in a recording waits on memory a dozen times. For 10,000 bodies that is longer than the window
//! has for a frame.

use std::sync::Arc;

use manyworlds_shot::Shot;
use manyworlds_worlds::{Motion, Playable};
use nalgebra::{Isometry3, UnitQuaternion};

/// Fewer bodies than this are drawn from their exact motion.
const FEWEST_BODIES: usize = 1000;
/// These take 280 MB.
const MOST_POSES: usize = 10_000_000;

/// A clone shares the poses.
#[derive(Clone)]
pub struct FramePoses {
    /// The physical time of each frame so far. There is at least one.
    times: Vec<f64>,
    /// For each of those, each body's pose.
    poses: Vec<Arc<[Isometry3<f32>]>>,
}

impl FramePoses {
    /// `None` if the shot has too few bodies to gain from it, or too many frames to hold.
    pub fn new(shot: &Shot, motion: &Motion) -> Option<Self> {
        Self::up_to(shot, f64::INFINITY, None, |body, time| motion.pose(body, time))
    }

    /// The same for the frames up to a time, of which `earlier` has the first.
    pub fn up_to(
        shot: &Shot,
        until: f64,
        earlier: Option<Self>,
        pose: impl Fn(usize, f64) -> Isometry3<f64>,
    ) -> Option<Self> {
        let (bodies, frames, clock) = (shot.bodies.len(), shot.last_frame() + 1, shot.clock());
        if bodies < FEWEST_BODIES || bodies * frames > MOST_POSES {
            return None;
        }
        let Self { mut times, mut poses } = earlier.unwrap_or(Self { times: Vec::new(), poses: Vec::new() });
        times.extend(
            (times.len()..frames).map(|frame| clock.time_of(frame)).take_while(|&time| time <= until),
        );
        let mut added =
            Vec::from_iter(times[poses.len()..].iter().map(|&time| (time, Vec::with_capacity(bodies))));
        for body in 0..bodies {
            added.iter_mut().for_each(|(time, poses)| poses.push(pose(body, *time).cast()));
        }
        poses.extend(added.into_iter().map(|(_, poses)| poses.into()));
        Some(Self { times, poses })
    }

    /// Between two frames it is a blend of them, as a player of an exported file would show.
    pub fn pose(&self, body: usize, time: f64) -> Isometry3<f64> {
        let frame = self.times.partition_point(|&it| it <= time).saturating_sub(1);
        let from = self.poses[frame][body].cast::<f64>();
        let Some(&next) = self.times.get(frame + 1).filter(|_| time != self.times[frame]) else {
            return from;
        };
        let (to, share) = (
            self.poses[frame + 1][body].cast::<f64>(),
            (time - self.times[frame]) / (next - self.times[frame]),
        );
        let (start, end) = (*from.rotation, *to.rotation);
        let rotation = start.lerp(&(end * end.dot(&start).signum()), share);
        let position = from.translation.vector.lerp(&to.translation.vector, share);
        Isometry3::from_parts(position.into(), UnitQuaternion::new_normalize(rotation))
    }
}

#[cfg(test)]
mod tests {
    use manyworlds_shot::Source;

    use super::*;

    #[test]
    fn frames_are_laid_out_once_as_a_run_reaches_them() {
        let balls =
            "name = 'ball'\nsphere = 0.1\ncount = 1000\nscatter = { min = [0, 0, 0], max = [30, 0, 30] }";
        let shot =
            Shot::build(&Source::new("shot", format!("duration = 1\nfps = 4\n[[body]]\n{balls}")), None)
                .unwrap();
        let run = |z: f64| move |body: usize, time: f64| Isometry3::translation(time, body as f64, z);
        let first = FramePoses::up_to(&shot, 0.3, None, run(1.0));
        let frames = FramePoses::up_to(&shot, 0.8, first, run(2.0)).unwrap();
        for (time, x, z) in [(0.25, 0.25, 1.0), (0.375, 0.375, 1.5), (0.75, 0.75, 2.0), (1.0, 0.75, 2.0)] {
            assert_eq!(frames.pose(999, time), Isometry3::translation(x, 999.0, z));
        }
    }
}
