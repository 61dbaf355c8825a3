//! The poses of a crowd on each frame, laid out to be drawn quickly.
//!
//! Finding one pose in a recording waits on memory a dozen times. For 10,000 bodies that is longer than the window
//! has for a frame.

use manyworlds_shot::Shot;
use manyworlds_worlds::{Motion, Playable};
use nalgebra::{Isometry3, UnitQuaternion};

/// Fewer bodies than this are drawn from their exact motion.
const FEWEST_BODIES: usize = 1000;
/// These take 280 MB.
const MOST_POSES: usize = 10_000_000;

pub struct FramePoses {
    /// The physical time of each frame.
    times: Vec<f64>,
    /// For each frame, each body's pose.
    poses: Vec<Vec<Isometry3<f32>>>,
}

impl FramePoses {
    /// `None` if the shot has too few bodies to gain from it, or too many frames to hold.
    pub fn new(shot: &Shot, motion: &Motion) -> Option<Self> {
        let (bodies, frames, clock) = (shot.bodies.len(), shot.last_frame() + 1, shot.clock());
        if bodies < FEWEST_BODIES || bodies * frames > MOST_POSES {
            return None;
        }
        let times = Vec::from_iter((0..frames).map(|frame| clock.time_of(frame)));
        let mut poses = Vec::from_iter((0..frames).map(|_| Vec::with_capacity(bodies)));
        for body in 0..bodies {
            poses
                .iter_mut()
                .zip(&times)
                .for_each(|(poses, &time)| poses.push(motion.pose(body, time).cast()));
        }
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
