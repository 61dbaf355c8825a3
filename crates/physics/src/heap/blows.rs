//! Giving up a step in which something may break, so that the impact is solved for the fragments.

use super::{HeapStepper, Surroundings};
use crate::Diverged;
use crate::math::Real;
use crate::motion::Trajectory;
use crate::recording::StepKind;

impl<T: Real> HeapStepper<T> {
    /// Notes the blows of the contacts that will close within the step, and says whether there are any.
    pub(super) fn note_blows(&self, cx: &mut Surroundings<T>) -> bool {
        let (scene, now) = (cx.scene, self.system.now.value());
        for contact in self.heap.contacts.iter().filter(|it| it.pair.is_some() && it.closing > 0.0) {
            if contact.bodies.iter().any(|&body| contact.closing > scene.bodies[body].breaks_at) {
                let closing =
                    contact.points.iter().filter(|it| it.at.gap.value() + self.step * it.speed < 0.0);
                let points = closing.map(|it| (it.at.point.value(), it.at.normal.value(), -it.speed));
                let blow = cx.world.blow(scene, contact.bodies, now, points);
                cx.world.stresses.0.blows.extend(blow);
            }
        }
        !cx.world.stresses.0.blows.is_empty()
    }

    /// Ends the step where it began. The bodies keep the bounces that they have been given.
    pub(super) fn interrupt(&mut self, cx: &mut Surroundings<T>) -> Result<(), Diverged> {
        let now = self.system.now;
        for (body, member) in self.system.simulated() {
            let still =
                Trajectory::still(now, cx.scene.bodies[body].center, member.now.center, member.rotation);
            cx.world.set_motion(
                cx.scene,
                body,
                &still.moving(&member.twist),
                StepKind::Heap,
                now + self.step,
            )?;
        }
        self.heap.end = now;
        cx.world.detector.schedule_heap(self.id, self.heap.bodies[0], now.value());
        std::mem::swap(&mut self.heap, &mut cx.heaps.list[self.id]);
        Ok(())
    }
}
