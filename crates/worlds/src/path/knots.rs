//! Fits even turns to a body's orientation.
//!
//! Seen from a knot, an even turn is a straight line in rotation vectors. Each later pose narrows the spins
//! that pass near it, so one pass finds the farthest pose that can be the next knot: the "swinging door" method.

use super::format::{PackedRotation, TickClock, TurnKnot};
use super::samples::TurnSample;
use crate::geometry::{Aabb, rotation_vector, slerp};

/// The cosine of half the widest turn between two knots, 126°.
const WIDEST: f64 = 0.454;
/// The share of the tolerance that a pose may be missed by about each axis. The rest is for rounding, and for
/// what lies between poses.
const ABOUT_EACH_AXIS: f64 = 0.44;

/// Replaces `knots`. There is at least one pose, and `angle` is the tolerance.
pub(super) fn fit(poses: &mut Vec<TurnSample>, clock: TickClock, angle: f64, knots: &mut Vec<TurnKnot>) {
    knots.clear();
    knots.push(TurnKnot { ticks: 0, rotation: PackedRotation::pack(&poses[0].rotation) });
    let (mut first, mut tick) = (0, 0);
    loop {
        // What happens within one tick is passed over, unless it is a jump.
        let next =
            first + 1 + poses[first + 1..].iter().take_while(|pose| clock.ticks(pose.time) <= tick).count();
        if let Some(landing) = (first + 1..next).rfind(|&at| poses[at].time == poses[at - 1].time) {
            knots.push(TurnKnot { ticks: 0, rotation: PackedRotation::pack(&poses[landing].rotation) });
            first = landing;
        }
        if next == poses.len() {
            break;
        }
        let latest = f64::from(tick + u32::from(u16::MAX)) * clock.tick;
        if poses[next].time > latest {
            let (from, to) = (poses[next - 1], poses[next]);
            let rotation = *slerp(&from.rotation, &to.rotation, (latest - from.time) / (to.time - from.time));
            poses.insert(next, TurnSample { time: latest, rotation });
        }
        first = next + farthest(&poses[first], &poses[next..], latest, ABOUT_EACH_AXIS * angle);
        let reached = clock.ticks(poses[first].time);
        knots.push(TurnKnot {
            ticks: (reached - tick) as u16,
            rotation: PackedRotation::pack(&poses[first].rotation),
        });
        tick = reached;
    }
}

/// The index of the farthest of the `later` poses to which an even turn passes near all before it.
fn farthest(knot: &TurnSample, later: &[TurnSample], latest: f64, leeway: f64) -> usize {
    let (undo, mut door, mut farthest) = (knot.rotation.conjugate(), Aabb::EVERYWHERE, 0);
    for (index, pose) in later.iter().enumerate() {
        let turn = undo * pose.rotation;
        if turn.w < WIDEST || pose.time > latest {
            break;
        }
        let rate = 1.0 / (pose.time - knot.time);
        let (spin, leeway) = (rotation_vector(&turn) * rate, leeway * rate);
        let gap = door.gap(&Aabb::of(spin));
        if gap > leeway {
            break;
        }
        farthest = if gap <= 0.0 { index } else { farthest };
        door = door.meet(Aabb { min: spin.add_scalar(-leeway), max: spin.add_scalar(leeway) });
    }
    farthest
}
