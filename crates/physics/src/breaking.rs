//! A break: an event between two steps, which changes what the bodies of a world are.
//!
//! Each fragment leaves with the velocity that it had as a part of its cluster, and the impact is then solved again.
//! So momentum is kept, and no energy is added.

use std::sync::Arc;

use crate::heap::Heaps;
use crate::math::Real;
use crate::scene::{Assembly, Strike};
use crate::world::{Blow, Inputs, WorldState};
use crate::{Break, BreakCause, Diverged, Impact, Quantity, Scene, mix};

/// It keeps the keys of breaks apart from those of bounces.
const BREAK: u64 = 0x6272_6561_6b73;

pub(crate) struct Breaker<'a, T> {
    /// The scene with every body in it.
    pub base: &'a Scene,
    pub assembly: &'a mut Arc<Assembly>,
    pub world: &'a mut WorldState<T>,
    pub heaps: &'a mut Heaps<T>,
    pub inputs: &'a Inputs<'a>,
    pub now: T,
}

impl<T: Real> Breaker<'_, T> {
    /// Deals with the world's stresses. It returns the bodies that must now take a step of a heap together.
    pub fn run(mut self) -> Result<Vec<usize>, Diverged> {
        if let Some((joint, _)) = self.world.stresses.0.overload.take() {
            self.snap(joint);
        }
        let (mut damaged, mut disturbed) = (Vec::<(usize, u64)>::new(), Vec::new());
        for blow in std::mem::take(&mut self.world.stresses.0.blows) {
            for side in (0..2).filter(|&side| blow.threatens[side]) {
                self.world.bodies[blow.bodies[side]].struck_at = self.now.value();
                if let Some(key) = self.strike(&blow, side) {
                    damaged.push((blow.bodies[side], key));
                    disturbed.extend(blow.bodies);
                }
            }
        }
        damaged.sort_by_key(|&(body, _)| self.base.bodies[body].rank);
        damaged.dedup_by_key(|it| it.0);
        if !damaged.is_empty() {
            self.split(&damaged, &mut disturbed)?;
        }
        disturbed.retain(|&body| self.world.detector.proxies[body].is_simulated());
        disturbed.sort_by_key(|&body| self.base.bodies[body].rank);
        disturbed.dedup();
        Ok(disturbed)
    }

    fn snap(&mut self, joint: usize) {
        let (time, body) = (self.now.value(), self.base.blueprint().joints[joint].body);
        Arc::make_mut(self.assembly).snap(self.base, joint, time);
        self.world.let_go(&self.assembly.scene, joint, self.now);
        if !T::IS_DUAL {
            self.world.recording.breaks.push(Break { time, body, cause: BreakCause::Overload { joint } });
        }
    }

    /// Breaks the bonds that a blow does on one side. If there are any, it returns the key of that impact.
    ///
    /// The impact owns three entries of u, as a bounce does. Its tilt moves the middle of the damage across the
    /// surface, and its bounce scales the energy that is spent.
    fn strike(&mut self, blow: &Blow, side: usize) -> Option<u64> {
        let (scene, time, carrier) = (&self.assembly.scene, self.now.value(), blow.bodies[side]);
        let (model, pose) = (&scene.bodies[carrier], self.world.pose(carrier, time));
        let point = pose.own_point(blow.point);
        let body = model.cluster.as_ref()?.nearest(point)?.body;
        let share = if blow.threatens == [true; 2] { 0.5 } else { 1.0 };
        let mut strike = Strike { body, center: point, speed: blow.speed, mass: blow.mass, share };
        if self.assembly.bonds_broken_by(self.base, &Strike { share: 0.0, ..strike }).is_empty() {
            return None;
        }

        let place = mix(mix(BREAK, self.base.key(body)), scene.key(blow.bodies[1 - side]));
        let (key, limits) = (mix(place, self.world.count_bounce(place)), scene.blueprint().impact);
        let bodies = self.world.touchers(scene, blow.bodies, time, blow.point);
        let (own, normal) = (self.inputs.of(key, time, bodies.map(Some)), pose.own_direction(blow.normal));
        let [a, b] = [0, 1].map(|component| own.offset::<f64>(Quantity::ImpactTilt, component, limits.tilt));
        let across = normal.perpendicular();
        strike.center += (across * a + normal.cross(across) * b) * model.radius;
        strike.share *= own.scalar::<f64>(Quantity::ImpactBounce, 1.0, limits.bounce);

        let recording = &mut self.world.recording;
        for bond in self.assembly.bonds_broken_by(self.base, &strike) {
            Arc::make_mut(self.assembly).break_bond(self.base, bond, |tie| recording.end_tie(tie, time));
        }
        if !T::IS_DUAL {
            let (point, normal, speed) = (blow.point.into(), blow.normal.into(), blow.speed);
            recording.impacts.push(Impact { time, bodies, key, point, normal, speed, impulse: 0.0 });
        }
        Some(key)
    }

    /// Replaces each damaged cluster with its fragments.
    fn split(&mut self, damaged: &[(usize, u64)], disturbed: &mut Vec<usize>) -> Result<(), Diverged> {
        let (time, assembly, mut fragments) = (self.now.value(), Arc::make_mut(self.assembly), Vec::new());
        for &(carrier, impact) in damaged {
            if !T::IS_DUAL {
                self.world.recording.carry(carrier, assembly.cluster(carrier));
            }
            self.heaps.forget_landings(carrier);
            let parent = self.world.retire(&assembly.scene, carrier, time, disturbed);
            let own = assembly.split(self.base, carrier, parent.is_simulated);
            for fragment in own.iter().filter(|it| it.has_left && !T::IS_DUAL) {
                let bodies = assembly.cluster(fragment.carrier);
                let bodies = if bodies.is_empty() { &[fragment.carrier] } else { bodies };
                let cause = BreakCause::Blow { impact, chunk: fragment.carrier };
                self.world.recording.breaks.extend(bodies.iter().map(|&body| Break { time, body, cause }));
            }
            fragments.push((parent, own));
        }
        assembly.reconnect(self.base);
        for (parent, own) in &fragments {
            for &fragment in own {
                self.world.add_fragment(&assembly.scene, parent, fragment, self.now, self.inputs)?;
                disturbed.push(fragment.carrier);
            }
        }
        Ok(())
    }
}
