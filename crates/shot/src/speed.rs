//! Slow motion: how physical time passes while time on screen does.

use std::sync::Arc;

/// Physical seconds for each second on screen. It changes evenly on screen from one keyframe to the next, is
/// steady before the first and after the last, and is always positive. Both times are 0 at the shot's start.
#[derive(Clone, Debug, PartialEq)]
pub struct Speed(Arc<[SpeedKnot]>);

#[derive(Clone, Copy, Debug, PartialEq)]
struct SpeedKnot {
    screen: f64,
    physical: f64,
    speed: f64,
}

impl Default for Speed {
    fn default() -> Self {
        Self::steady(1.0)
    }
}

impl Speed {
    pub(crate) fn steady(speed: f64) -> Self {
        Self(Arc::new([SpeedKnot { screen: 0.0, physical: 0.0, speed }]))
    }

    /// From at least one pair of a screen time and a speed, in order of time.
    pub(crate) fn keyed(keys: &[(f64, f64)]) -> Self {
        if keys.iter().all(|key| key.1 == keys[0].1) {
            return Self::steady(keys[0].1);
        }
        let knot = |&(screen, speed): &(f64, f64)| SpeedKnot { screen, physical: 0.0, speed };
        let mut knots: Vec<SpeedKnot> = keys.iter().map(knot).collect();
        // A knot at the start, with sums that run outward from it, makes 0 exactly 0 in both times.
        let start = knots.partition_point(|knot| knot.screen < 0.0);
        if knots.get(start).is_none_or(|knot| knot.screen > 0.0) {
            let (from, change) = span(&knots, |knot| knot.screen <= 0.0);
            knots.insert(start, knot(&(0.0, from.speed - change * from.screen)));
        }
        let outward = (start + 1..knots.len()).map(|at| (at - 1, at));
        for (known, next) in outward.chain((0..start).rev().map(|at| (at + 1, at))) {
            let (from, to) = (knots[known], knots[next]);
            knots[next].physical = from.physical + (to.screen - from.screen) * (from.speed + to.speed) / 2.0;
        }
        Self(knots.into())
    }

    pub fn is_steady(&self) -> bool {
        self.0.len() == 1
    }

    /// The highest that it ever is.
    pub fn top(&self) -> f64 {
        self.0.iter().map(|knot| knot.speed).fold(0.0, f64::max)
    }

    /// The screen times at which it starts or stops changing.
    pub(crate) fn corners(&self) -> impl Iterator<Item = f64> {
        self.0.iter().map(|knot| knot.screen)
    }

    pub(crate) fn at(&self, screen: f64) -> f64 {
        let (from, change) = span(&self.0, |knot| knot.screen <= screen);
        if change == 0.0 { from.speed } else { from.speed + change * (screen - from.screen) }
    }

    pub(crate) fn physical(&self, screen: f64) -> f64 {
        let (from, _) = span(&self.0, |knot| knot.screen <= screen);
        from.physical + (screen - from.screen) * ((from.speed + self.at(screen)) / 2.0)
    }

    pub(crate) fn screen(&self, physical: f64) -> f64 {
        let (from, change) = span(&self.0, |knot| knot.physical <= physical);
        let passed = physical - from.physical;
        // As with an even acceleration, v² = u² + 2as. Dividing by the mean speed cancels no digits.
        let reached = || (from.speed * from.speed + 2.0 * change * passed).max(0.0).sqrt();
        from.screen + passed / if change == 0.0 { from.speed } else { (from.speed + reached()) / 2.0 }
    }
}

/// The last knot that is passed, or else the first, and how fast the speed changes from there, for each second
/// on screen.
fn span(knots: &[SpeedKnot], is_passed: impl Fn(&SpeedKnot) -> bool) -> (SpeedKnot, f64) {
    let next = knots.partition_point(is_passed);
    let from = knots[next.saturating_sub(1)];
    let to = knots.get(next).filter(|_| next > 0);
    (from, to.map_or(0.0, |to| (to.speed - from.speed) / (to.screen - from.screen)))
}
