//! Damping, which slows a body in proportion to its velocity and its spin.
//!
//! Under a steady force, a damped velocity closes on its final value as an exponential. Each motion takes the
//! constant acceleration that ends on that curve, so no damping is too strong for a step, and errors do not add up.

use super::Trajectory;
use crate::Damping;
use crate::math::{Real, Twist};

/// A damped flight is renewed before its velocity strays from the curve by this share of what gravity adds in a step.
const STRAY: f64 = 0.01;

/// Below this decay, the closed forms lose their digits, and their series take over.
const SLIGHT: f64 = 1e-4;

/// The mean acceleration over a span, as a share of that at its start. `decay` is the damping times the span.
fn mean_share(decay: f64) -> f64 {
    if decay < SLIGHT { 1.0 - decay * (0.5 - decay / 6.0) } else { -libm::expm1(-decay) / decay }
}

/// The same for the constant acceleration that covers the same distance.
fn travel_share(decay: f64) -> f64 {
    if decay < SLIGHT { 1.0 - decay / 3.0 } else { 2.0 * (1.0 - mean_share(decay)) / decay }
}

impl Damping {
    /// The greater of the linear and the angular rate.
    #[inline]
    pub(crate) fn rate(&self) -> f64 {
        self.linear.max(self.angular)
    }

    /// The mean linear and angular acceleration over a step, as shares of those at its start.
    pub(crate) fn mean_shares(&self, step: f64) -> [f64; 2] {
        [mean_share(self.linear * step), mean_share(self.angular * step)]
    }

    /// The mean acceleration over a step, of a body that starts it with this twist and under these forces.
    pub(crate) fn over<T: Real>(&self, step: f64, twist: &Twist<T>, forced: &Twist<T>) -> Twist<T> {
        let [linear, angular] = self.mean_shares(step);
        Twist {
            linear: (forced.linear - twist.linear.scaled(self.linear)).scaled(linear),
            angular: (forced.angular - twist.angular.scaled(self.angular)).scaled(angular),
        }
    }

    /// How long a flight may last, for a body whose longest step is given.
    #[inline]
    pub(crate) fn longest_flight(&self, step: f64) -> f64 {
        if self.rate() > 0.0 { (8.0 * STRAY * step / self.rate()).sqrt().max(step) } else { f64::INFINITY }
    }

    /// Makes a flight whose acceleration is the mean over `step` end with the exact place and twist after `span`.
    /// A tumbling body's spin is mended at the flight's end instead, from its momentum.
    pub(crate) fn prolong<T: Real>(&self, flight: &mut Trajectory<T>, step: f64, span: f64) {
        let shares = |damping: f64| {
            [travel_share(damping * span), mean_share(damping * span)]
                .map(|it| it / mean_share(damping * step))
        };
        let [travel, mean] = shares(self.linear);
        (flight.path[2], flight.velocity[1]) =
            (flight.path[2].scaled(travel), flight.velocity[1].scaled(mean));
        if !flight.tumbles {
            let [travel, mean] = shares(self.angular);
            (flight.turn[1], flight.spin[1]) = (flight.turn[1].scaled(travel), flight.spin[1].scaled(mean));
        }
    }

    /// The share of its angular momentum that a body in flight has left after some time.
    pub(crate) fn spin_left<T: Real>(&self, elapsed: T) -> T {
        let left = libm::exp(-self.angular * elapsed.value());
        elapsed.chain(left, -self.angular * left)
    }
}
