//! Gravity and wind as they change over time, and fields as they change over space.

use nalgebra::Vector3;

use super::World;
use crate::math::{Real, Vec3};
use crate::{Field, Flow, Scene, VectorKeys};

/// The time and value of the first key after a time, and the rate of change until then.
fn next_key(keys: &VectorKeys, time: f64) -> Option<(f64, Vector3<f64>, Vector3<f64>)> {
    let next = keys.partition_point(|key| key.0 <= time);
    let (to, from) = (*keys.get(next)?, keys[..next].last());
    Some((to.0, to.1, from.map_or(Vector3::zeros(), |from| (to.1 - from.1) / (to.0 - from.0))))
}

/// Whether a keyed vector is changing at a time.
#[inline]
pub(super) fn is_changing(keys: &VectorKeys, time: f64) -> bool {
    next_key(keys, time).is_some_and(|(.., rate)| rate != Vector3::zeros())
}

/// The mean over a step, which ends at the next key if not sooner. `drawn` is this world's value of `written`.
#[inline]
fn mean<T: Real>(keys: &VectorKeys, drawn: Vec3<T>, written: Vector3<f64>, now: T, step: f64) -> Vec3<T> {
    let Some(&(end, last)) = keys.last() else { return drawn };
    let (time, value, rate) = next_key(keys, now.value()).unwrap_or((end, last, Vector3::zeros()));
    let midway = (now + (now + step).clamped(0.0, time)) * 0.5;
    drawn - Vec3::from(written).lift() + Vec3::from(value).lift() + Vec3::from(rate).lift() * (midway - time)
}

impl<T: Real> World<T> {
    /// Gravity and wind over the island's step.
    #[inline]
    pub(super) fn surroundings(&self, scene: &Scene, step: f64) -> [Vec3<T>; 2] {
        let (blueprint, now) = (scene.blueprint(), self.island.now);
        [
            mean(&blueprint.gravity_keys, self.gravity, blueprint.gravity, now, step),
            mean(&blueprint.wind_keys, self.wind, blueprint.wind, now, step),
        ]
    }

    /// The keys that the island heeds: those of gravity, and those of the wind if that can move it.
    #[inline]
    fn heeded_keys<'a>(&self, scene: &'a Scene) -> impl Iterator<Item = &'a VectorKeys> {
        let (gravity, wind) = (&scene.blueprint().gravity_keys, &scene.blueprint().wind_keys);
        let has_drag = |&body: &usize| self.bodies[body].drag.value() > 0.0;
        let feels_wind = !wind.is_empty() && self.island.roster.bodies.iter().any(has_drag);
        [gravity].into_iter().chain(feels_wind.then_some(wind))
    }

    pub(super) fn surroundings_are_steady(&self, scene: &Scene) -> bool {
        !self.heeded_keys(scene).any(|keys| is_changing(keys, self.island.now.value()))
    }

    /// The times of the next keys that the island heeds.
    #[inline]
    pub(super) fn next_keys(&self, scene: &Scene) -> impl Iterator<Item = f64> {
        let now = self.island.now.value();
        self.heeded_keys(scene).filter_map(move |keys| next_key(keys, now).map(|(time, ..)| time))
    }
}

impl Field {
    pub(super) fn force_at<T: Real>(&self, place: Vec3<T>) -> Vec3<T> {
        let offset = place - Vec3::from(self.center).lift();
        let (offset, force) = match self.flow {
            Flow::Uniform(force) => (offset, Vec3::from(force).lift()),
            Flow::Radial(strength) => (offset, offset.unit().scaled(strength)),
            Flow::Vortex { axis, around, inward } => {
                let axis = Vec3::from(axis).lift();
                let offset = offset.across(axis);
                (offset, axis.cross(offset).scaled(around) - offset.scaled(inward))
            }
        };
        let (distance, [near, far]) = (offset.norm(), self.reach);
        if distance.value() > far {
            return Vec3::zero();
        }
        let base = (distance - near).clamped(0.0, f64::INFINITY) + 1.0;
        let share = libm::pow(base.value(), -self.falloff);
        force * base.chain(share, -self.falloff * share / base.value())
    }
}
