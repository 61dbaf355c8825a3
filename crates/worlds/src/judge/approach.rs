//! How near two bodies come that never touch.

use manyworlds_physics::Scene;

use crate::geometry::TimeSpan;
use crate::motion_source::MotionSource;

/// The shortest and longest stride through time, in seconds.
const STRIDES: [f64; 2] = [0.002, 0.25];
/// Allowance for the bodies gaining speed on each other within a stride, in m/s².
const ACCELERATION: f64 = 10.0;
/// Each pass narrows the time of the nearest approach to a half.
const PASSES: usize = 10;

/// The least clearance between two bodies in a window, and its time. Clearances beyond `reach` metres count
/// as `reach`. This only steers a search or orders near misses, so it strides through time, as far as the
/// bodies' speeds allow, and can overlook a brief approach that is little nearer than another.
pub(super) fn nearest(
    scene: &Scene,
    motion: &impl MotionSource,
    [a, b]: [usize; 2],
    window: TimeSpan,
    reach: f64,
) -> (f64, f64) {
    let measure = |time: f64, reach: f64| {
        let states = [a, b].map(|body| (body, motion.state(body, time)));
        let speeds = states.map(|(body, state)| match state.spin.norm() {
            0.0 => state.velocity.norm(),
            spin => state.velocity.norm() + spin * scene.radius(body),
        });
        (scene.clearance((a, &states[0].1), (b, &states[1].1), reach), speeds[0] + speeds[1])
    };
    let (mut least, mut when, mut leeway) = (reach, window[0], 0.0);
    let (mut time, mut last_stride) = (window[0], 0.0_f64);
    loop {
        let (clearance, speed) = measure(time, 2.0 * least.max(0.0) + 1.0);
        let room = (clearance - least).max(0.25 * clearance).max(0.0);
        let stride = ((speed * speed + 2.0 * ACCELERATION * room).sqrt() - speed) / ACCELERATION;
        let stride = if speed > 0.0 { stride.clamp(STRIDES[0], STRIDES[1]) } else { STRIDES[1] };
        if clearance < least {
            (least, when, leeway) = (clearance, time, stride.max(last_stride));
        }
        if time >= window[1] {
            break;
        }
        (time, last_stride) = ((time + stride).min(window[1]), stride);
    }
    for _ in 0..if least < reach { PASSES } else { 0 } {
        leeway *= 0.5;
        for time in [(when - leeway).max(window[0]), (when + leeway).min(window[1])] {
            let (clearance, _) = measure(time, least.max(0.0) + 1e-3);
            if clearance < least {
                (least, when) = (clearance, time);
            }
        }
    }
    (least, when)
}
