//! A bounce, and the three entries of u that it owns.

use crate::collision::ContactPoint;
use crate::math::{Real, Vec3};
use crate::world::{Inputs, WorldState};
use crate::{Impact, Quantity, Scene, mix};

/// A tilt may use this share of what would keep the bodies from parting along their true normal.
const TILT_SAFETY: f64 = 0.5;

/// The feature by which two bodies strike each other fastest.
pub(crate) struct Approach<T> {
    pub bodies: [usize; 2],
    pub id: u64,
    pub at: ContactPoint<T>,
    /// The first body's velocity relative to the second's, and how fast that closes the feature.
    pub velocity: Vec3<T>,
    pub speed: f64,
}

/// The impact of an approach, its restitution, and what is added to its normal.
#[inline]
pub(crate) fn draw_bounce<T: Real>(
    scene: &Scene,
    world: &mut WorldState<T>,
    inputs: &Inputs,
    time: f64,
    &Approach { bodies, id, ref at, velocity, speed }: &Approach<T>,
) -> (Impact, T, Vec3<T>) {
    let normal = at.normal;
    let feature = mix(mix(scene.bodies[bodies[0]].key, scene.bodies[bodies[1]].key), id);
    let (key, point) = (mix(feature, world.count_bounce(feature)), at.point.value().into());
    let touchers = world.touchers(scene, bodies, time, at.point.value());
    let impact =
        Impact { time, bodies: touchers, key, point, normal: normal.value().into(), speed, impulse: 0.0 };

    let (own, limits) = (inputs.of(key, time, touchers.map(Some)), scene.blueprint().impact);
    let factor: T = own.scalar(Quantity::ImpactBounce, 1.0, limits.bounce);
    let restitution = (world.restitution(scene, bodies) * factor).clamped(0.0, 1.0);
    if limits.tilt == 0.0 {
        return (impact, restitution, Vec3::zero());
    }
    // The two shares fill a square, which is pressed into the disc of the limit.
    let [a, b] = [0, 1].map(|component| own.offset::<T>(Quantity::ImpactTilt, component, limits.tilt));
    let press = |other: T| (other * other * (-0.5 / (limits.tilt * limits.tilt)) + 1.0).sqrt();
    let across = normal.perpendicular();
    let tilt = across * (a * press(b)) + normal.cross(across) * (b * press(a));
    // At a graze, the sideways speed along a tilted normal would outweigh the bounce.
    let rebound = velocity.dot(normal) * restitution * -TILT_SAFETY;
    let sideways = (restitution + 1.0) * limits.tilt;
    let spread = rebound * rebound + velocity.across(normal).norm_squared() * sideways * sideways;
    let tilt = if spread.value() > 0.0 { tilt * (rebound * spread.sqrt().recip()) } else { Vec3::zero() };
    (impact, restitution, tilt)
}

impl Impact {
    /// With the impulse of the features that struck together, at their centre of pressure. `parts` gives each one's
    /// place and impulse.
    #[inline]
    pub(crate) fn of_parts(self, parts: impl Iterator<Item = (Vec3, f64)> + Clone) -> Self {
        let (impulse, first): (f64, Vec3) = (parts.clone().map(|part| part.1).sum(), self.point.into());
        let whole = impulse.max(f64::MIN_POSITIVE);
        let point = parts.fold(first, |sum, (point, part)| sum + (point - first) * (part / whole));
        Self { impulse, point: point.into(), ..self }
    }
}
