//! The time of impact of a pair, by conservative advancement.
//!
//! Both motions are known ahead, so the search walks along them. Each probe gives the features in reach, and
//! how long the pair is sure to stay clear. Once one feature is about to close, Newton's method finds the
//! moment, and one more probe confirms it. A feature that is found already crossed is followed back.

mod bounds;

use super::{Hit, Pair, Proxy};
use crate::Scene;
use crate::collision::{Feature, LocalFeature};
use crate::math::{Vec3, time_to_close};
use crate::motion::MovingPose;

/// A gap of this many slops is zero.
const ARRIVED: f64 = 1e-6;

/// Between pieces, features cost several times what their separation does, and so are looked for only within
/// this share of the smaller radius.
const FEATURE_REACH: f64 = 0.12;

/// A step is cut short if a feature that the solver holds would sink by more than this many slops.
const SAG: f64 = 2.0;

/// A feature that is found this many slops deep met well before, however it moves now.
const DEEP: f64 = 2.5;

/// After this many probes the search asks for a new step, which starts it afresh.
const MAX_PROBES: usize = 256;

/// After this many steps back, the search settles for the moment that it has.
const MAX_RETREATS: usize = 16;

pub(crate) struct SearchWindow {
    pub now: f64,
    /// Hits after this are of no interest. It ends the search early, and never changes a bit of its result.
    pub cutoff: f64,
    /// Features meet when they overlap by this much.
    pub overlap: f64,
}

/// The first hit before either motion expires.
pub(crate) fn next_hit(
    scene: &Scene,
    pair: &mut Pair,
    proxies: [&Proxy; 2],
    window: &SearchWindow,
) -> Option<Hit> {
    let [a, b] = proxies;
    let (until, is_simulated) = (a.expiry.min(b.expiry), a.is_simulated() || b.is_simulated());
    if pair.probed != window.now {
        pair.probed = f64::NAN;
    }
    // Bodies that begin to ignore each other renew their motions then, so only the end of that is looked for.
    let collides = pair.collides_from(scene, window.now) == window.now;
    let window = &SearchWindow { now: pair.collides_from(scene, window.now), ..*window };
    if !collides || !is_simulated {
        pair.forget_penetration(scene);
    }
    let can_break = || pair.bodies.iter().any(|&body| scene.bodies[body].breaks_at.is_finite());
    if until <= window.now || (a.bounds.is_still && b.bounds.is_still) || !(is_simulated || can_break()) {
        return None;
    }
    if pair.may_be_deep && is_simulated {
        pair.update_exit_path(scene, [&a.frame(window.now).pose, &b.frame(window.now).pose], window.now);
        pair.may_be_deep = pair.exit_path.is_some() || !collides;
    }
    let acceleration = (a.motion.path[2] - b.motion.path[2]) * 2.0;
    if window.overlap > 0.0 {
        let (slip, span) = (a.motion.slope(window.now) - b.motion.slope(window.now), until - window.now);
        let speed = slip.norm() + a.bounds.rim_speed + b.bounds.rim_speed;
        if (speed + 0.5 * acceleration.norm() * span) * span < window.overlap {
            return None;
        }
    }
    let is_plane = scene.colliders[pair.colliders[1]].plane().is_some();
    ImpactSearch { scene, proxies, window, until, acceleration, is_plane }.run(pair)
}

struct ImpactSearch<'a> {
    scene: &'a Scene,
    proxies: [&'a Proxy; 2],
    window: &'a SearchWindow,
    until: f64,
    /// The acceleration of the first body's centre relative to the second's.
    acceleration: Vec3,
    is_plane: bool,
}

/// What one probe tells.
enum Prediction {
    /// The feature at this index has met, and is now `depth` deep and closing at `speed`.
    Met { feature: usize, depth: f64, speed: f64 },
    /// Nothing meets for this long. The feature, if any, then does so squarely enough for Newton's method.
    Clear { wait: f64, closing: Option<usize> },
}

impl ImpactSearch<'_> {
    fn run(&self, pair: &mut Pair) -> Option<Hit> {
        let now = self.window.now;
        // The pair is clear up to `safe`, and was found crossed at `crossed`.
        let (mut time, mut safe, mut crossed, mut retreats) = (now, now, f64::INFINITY, 0);
        let initial = if pair.probed == now { pair.manifold.distance.min(0.0) } else { 0.0 };
        let memory = &mut [None, None];
        for _ in 0..MAX_PROBES {
            if time == safe {
                if pair.probed != time {
                    time = self.skip_while_spheres_are_apart(pair, time)?;
                }
                time = self.skip_while_boxes_are_apart(pair, time)?;
                safe = time;
            }
            let frames = self.frames(time, memory);
            if pair.probed != time {
                let left = (self.until - time).max(pair.scale.step);
                let speed = (frames[0].rate.linear - frames[1].rate.linear).norm() + self.rim_speed();
                let travel = (1.25 * speed + 0.5 * self.acceleration.norm() * left) * left;
                let most = if self.is_plane { f64::INFINITY } else { FEATURE_REACH * pair.scale.radius };
                pair.probe(self.scene, [&frames[0].pose, &frames[1].pose], time, travel.min(most));
            }
            if let Some(share) = self.sags(pair, initial).filter(|_| time > now) {
                return Some(Hit { time: now + (time - now) * share, feature: None, speed: 0.0 });
            }
            let localized = |feature: usize| pair.manifold.features[feature].localized(pair.manifold.poses());
            match self.predict(pair, frames, time) {
                Prediction::Met { feature, depth, speed } => {
                    let slop = pair.scale.slop;
                    if depth.abs() <= ARRIVED * slop && time > now {
                        return Some(Hit { time, feature: Some(localized(feature)), speed });
                    }
                    let may_retreat = time > safe && retreats < MAX_RETREATS;
                    let root = (may_retreat && speed > pair.scale.rest_speed)
                        .then(|| self.root(&localized(feature), time - depth / speed, [safe, time], slop));
                    crossed = time;
                    time = match root.flatten() {
                        Some(root) => root,
                        None if may_retreat && depth > DEEP * slop => 0.5 * (safe + time),
                        None => return Some(Hit { time, feature: None, speed }),
                    };
                    retreats += 1;
                }
                Prediction::Clear { wait, closing } => {
                    let mut next = time + wait;
                    if next > self.window.cutoff && self.until > self.window.cutoff {
                        return None;
                    }
                    if next >= self.until {
                        if time == self.until || !self.looks_again(pair) {
                            return None;
                        }
                        next = self.until;
                    } else if let Some(feature) = closing {
                        let within = [time, self.until.min(time + 2.0 * wait)];
                        next = self.root(&localized(feature), next, within, pair.scale.slop).unwrap_or(next);
                    }
                    if next >= crossed {
                        (next, retreats) = (0.5 * (time + crossed), retreats + 1);
                        crossed = if retreats < MAX_RETREATS { crossed } else { f64::INFINITY };
                    }
                    (safe, time) = (if pair.manifold.is_near() { time } else { next }, next);
                }
            }
        }
        Some(Hit { time, feature: None, speed: 0.0 })
    }

    /// If an active feature has sunk too far below the `initial` gap of the step, returns about what share of the time
    /// it was still sound. The solver takes each gap to change evenly, which fast sliding over a curve does not bear out.
    #[inline]
    fn sags(&self, pair: &Pair, initial: f64) -> Option<f64> {
        let allowed = SAG * pair.scale.slop;
        if self.window.overlap != 0.0 || pair.active.is_empty() || initial - pair.manifold.distance <= allowed
        {
            return None;
        }
        let active = pair.manifold.features.iter().filter(|feature| pair.is_active(feature.id));
        let sunk = initial - active.map(|feature| feature.proximity.gap).fold(0.0, f64::min);
        (sunk > allowed).then_some(if sunk > 8.0 * allowed { 0.25 } else { 0.5 })
    }

    /// Whether to probe where the motions expire. Between two pieces a feature can come up that no earlier
    /// probe listed, and anywhere an active one can sink. The next step needs that probe anyway.
    fn looks_again(&self, pair: &Pair) -> bool {
        (!self.is_plane || !pair.active.is_empty()) && pair.manifold.is_near()
    }

    #[inline(always)]
    fn frames<'a>(&'a self, time: f64, [a, b]: &'a mut [Option<MovingPose>; 2]) -> [&'a MovingPose; 2] {
        [self.proxies[0].frame_in(time, a), self.proxies[1].frame_in(time, b)]
    }

    #[inline]
    fn rim_speed(&self) -> f64 {
        self.proxies[0].bounds.rim_speed + self.proxies[1].bounds.rim_speed
    }

    #[inline]
    fn predict(&self, pair: &Pair, frames: [&MovingPose; 2], time: f64) -> Prediction {
        let (scale, [a, b]) = (&pair.scale, self.proxies.map(|proxy| &proxy.bounds));
        let velocity = frames[0].rate.linear - frames[1].rate.linear;
        // Turning bends a gap by the points' own acceleration, and by swinging the normal.
        let swing =
            if self.is_plane { 0.0 } else { (a.spin + b.spin) * (velocity.norm() + self.rim_speed()) };
        let bend = a.rim_acceleration + b.rim_acceleration + swing;
        let (mut wait, mut closing) = (self.clear_for(pair, velocity, self.until - time), None);
        let (mut met, mut longest_ago) = (None, f64::NEG_INFINITY);
        let features = pair.manifold.features.iter().enumerate();
        for (index, feature) in features.filter(|(_, feature)| !pair.is_active(feature.id)) {
            let (normal, point) = (feature.proximity.normal, feature.proximity.point);
            let gap = feature.proximity.gap + self.window.overlap;
            let speed = normal.dot(frames[0].velocity_at(point) - frames[1].velocity_at(point));
            let is_closing = speed < -scale.rest_speed;
            let has_met = if is_closing {
                gap <= ARRIVED * scale.slop
            } else if speed > scale.rest_speed {
                // On its way out of a corner that it cut between two probes.
                gap < -DEEP * scale.slop && time > self.window.now
            } else {
                gap < -2.0 * scale.slop || (gap < scale.slop && self.presses(pair, feature, time))
            };
            if has_met {
                let ago = gap / speed.min(-scale.rest_speed);
                if ago > longest_ago {
                    (met, longest_ago) =
                        (Some(Prediction::Met { feature: index, depth: -gap, speed: -speed }), ago);
                }
                continue;
            }
            // A feature that is not closing yet may sink a slop before it is looked at again, or one that
            // merely rests would be probed without end.
            let acceleration = self.acceleration.dot(normal) - bend * feature.sharpness();
            let room = gap.max(0.0) + if is_closing { 0.0 } else { scale.slop };
            if let Some(soonest) = closes_within(room, speed, acceleration, wait) {
                (wait, closing) =
                    (soonest, (is_closing && soonest * acceleration.abs() < -speed).then_some(index));
            }
        }
        met.unwrap_or(Prediction::Clear { wait, closing })
    }

    /// How long it is before anything that the manifold leaves out can matter; if not within `left`, twice that.
    #[inline]
    fn clear_for(&self, pair: &Pair, velocity: Vec3, left: f64) -> f64 {
        pair.manifold.clearances.iter().fold(2.0 * left, |wait, clearance| {
            let (speed, acceleration) = match clearance.direction {
                Some(direction) => (velocity.dot(direction), self.acceleration.dot(direction)),
                None => (-velocity.norm(), -self.acceleration.norm()),
            };
            let distance = (clearance.distance + self.window.overlap).max(pair.scale.slop);
            closes_within(distance, speed - self.rim_speed(), acceleration, wait).unwrap_or(wait)
        })
    }

    /// Whether a feature that touches as the motions begin is being pressed in. It then needs the solver at
    /// once: a box that starts on another must not fall into it first.
    fn presses(&self, pair: &Pair, feature: &Feature, time: f64) -> bool {
        time == self.window.now && self.window.overlap == 0.0 && {
            let memory = &mut [None, None];
            let [a, b] = self.frames(self.until.min(time + pair.scale.step), memory);
            let later = feature.localized(pair.manifold.poses()).proximity([&a.pose, &b.pose]).gap;
            later < feature.proximity.gap.min(0.0) - 0.5 * pair.scale.slop
        }
    }

    /// The time at which a feature closes, by Newton's method from a guess, if it stays within bounds.
    #[inline]
    fn root(&self, feature: &LocalFeature, guess: f64, [from, to]: [f64; 2], slop: f64) -> Option<f64> {
        let (mut time, memory) = (guess.max(from), &mut [None, None]);
        for _ in 0..12 {
            let [a, b] = self.frames(time, memory);
            let proximity = feature.proximity([&a.pose, &b.pose]);
            let gap = proximity.gap + self.window.overlap;
            let speed = proximity.normal.dot(a.velocity_at(proximity.point) - b.velocity_at(proximity.point));
            time -= gap / speed;
            if speed >= 0.0 || !(from..=to).contains(&time) {
                return None;
            }
            // The error that is left is about this gap squared, over the radius.
            if gap.abs() < 1e-2 * slop {
                return Some(time);
            }
        }
        None
    }
}

/// When a gap closes, if that is before `limit`. Most do not, and need no root taken.
#[inline]
fn closes_within(gap: f64, speed: f64, acceleration: f64, limit: f64) -> Option<f64> {
    let may_close = gap + (speed + 0.5 * acceleration.min(0.0) * limit) * limit <= 0.0;
    may_close.then(|| time_to_close(gap, speed, acceleration)).filter(|&time| time < limit)
}
