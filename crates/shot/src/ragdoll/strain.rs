//! How well a ragdoll's joints held.

use manyworlds_anatomy::Limit;
use manyworlds_physics::{Recording, Scene};
use nalgebra::UnitQuaternion;

use super::Ragdoll;

/// The worst of any joint.
#[derive(Clone, Copy, Debug, Default)]
pub struct Strain {
    /// Between its two ends, in metres.
    pub gap: f64,
    /// The turn from the nearest pose that it allows, in radians.
    pub excess: f64,
}

impl Ragdoll {
    /// At those of some times that come after its earliest release. It is measured from the bodies' poses alone.
    pub fn strain(&self, scene: &Scene, world: &Recording, times: impl Iterator<Item = f64>) -> Strain {
        let own = scene.blueprint().joints.iter().filter(|joint| self.bodies.contains(&joint.body));
        let joints = Vec::from_iter(own.filter_map(|it| Some((it, [it.body, it.base?], it.frames?))));
        let (mut worst, level) = (Strain::default(), UnitQuaternion::identity());
        for time in times.filter(|&time| time >= self.release[0]) {
            for (joint, bodies, frames) in &joints {
                let [own, base] = [0, 1].map(|end| world.state(bodies[end], time).pose() * frames[end]);
                let between = base.inv_mul(&own);
                let limit = Limit {
                    parent: level,
                    own: level,
                    twist: joint.twist.unwrap_or_default(),
                    swing: joint.swing,
                };
                let allowed = limit.join(limit.clamp(limit.split(&between.rotation)));
                worst.gap = worst.gap.max(between.translation.vector.norm());
                worst.excess = worst.excess.max(allowed.angle_to(&between.rotation));
            }
        }
        worst
    }
}
