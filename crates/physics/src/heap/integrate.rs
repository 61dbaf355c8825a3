//! Committing a step: each body's next motion.

use super::{HeapStepper, Surroundings};
use crate::Diverged;
use crate::continuous::BodyMode;
use crate::math::{Real, Twist};
use crate::motion::Trajectory;
use crate::recording::StepKind;
use crate::stats::Count;

impl<T: Real> HeapStepper<T> {
    /// Gives each body its glide to where the step ends, or leaves it frozen where the step began.
    pub(super) fn integrate(&mut self, cx: &mut Surroundings<T>) -> Result<(), Diverged> {
        let (scene, now, rate) = (cx.scene, self.system.now, 1.0 / self.step);
        let change = cx.world.next_change(scene, &self.system.bodies, now.value());
        self.heap.end = (now + self.step).clamped(0.0, change);
        if self.heap.end.value() <= now.value() {
            self.heap.end = self.heap.end.with_value(now.value().next_up());
        }
        for (body, member) in self.system.simulated() {
            let slot = self.system.slot(Some(body));
            let mut motion =
                Trajectory::still(now, scene.bodies[body].center, member.now.center, member.rotation);
            cx.world.bodies[body].needs_impact = false;
            if !self.slots[slot].freezes {
                motion.accelerate(&member.twist, &(member.predicted - member.twist).scaled(rate));
                motion.glide(&(self.shifts[slot] + Twist::zero()).scaled(rate));
                cx.world.set_motion(scene, body, &motion, StepKind::Heap, self.heap.end)?;
            } else {
                let proxy = &mut cx.world.detector.proxies[body];
                (proxy.mode, proxy.heap) = (BodyMode::Frozen, None);
                let expiry =
                    T::constant(cx.world.next_change(scene, std::slice::from_ref(&body), now.value()));
                cx.world.set_motion(scene, body, &motion, StepKind::Kinematic, expiry)?;
                cx.stats.add(Count::Frozen, 1);
            }
        }
        Ok(())
    }
}
