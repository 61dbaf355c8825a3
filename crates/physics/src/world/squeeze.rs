//! Keeping a body that is squeezed out of the set, and on its own side of whatever it does sink into.

use super::World;
use super::island::Island;
use crate::Scene;
use crate::math::Real;
use crate::solver::Solver;

/// A step may take a body this many slops further into the set.
const SINKING: f64 = 2.0;

impl<T: Real> Island<T> {
    /// Has `prefer` give the last word to the contacts with keyed sheets, and then to those with fixed bodies.
    /// Joints are left as they are solved, since they would be torn by it.
    #[inline]
    pub(super) fn prefer_the_set(
        &mut self,
        scene: &Scene,
        prefer: impl Fn(&mut Solver<T>, &dyn Fn(usize) -> bool, f64),
    ) {
        if !self.joints.is_empty() || self.contacts.iter().all(|contact| contact.is_grounded) {
            return;
        }
        let Self { roster, members, contacts, blocks, solver, step, .. } = self;
        let slops = roster.bodies.iter().map(|&body| scene.bodies[body].scale.slop);
        let tolerance = SINKING * slops.fold(f64::INFINITY, f64::min) / *step;
        let is_keyed_sheet = |slot: usize| {
            let guest =
                members[slot].body.filter(|_| slot >= roster.bodies.len()).map(|it| &scene.bodies[it]);
            guest.is_some_and(|model| {
                !model.is_fixed
                    && scene.colliders[model.colliders.clone()].iter().any(|it| it.wall == Some(0.0))
            })
        };
        if (roster.bodies.len()..members.len()).any(is_keyed_sheet) {
            prefer(solver, &|block| contacts[blocks[block]].slots.into_iter().any(is_keyed_sheet), tolerance);
        }
        prefer(solver, &|block| contacts[blocks[block]].is_grounded, tolerance);
    }
}

impl<T: Real> World<T> {
    /// Tells each pair where the step is taking its features.
    #[inline]
    pub(super) fn pin_features(&mut self) {
        let Island { roster, contacts, blocks, solver, step, joints, .. } = &*self.island;
        let is_squeezed = !joints.is_empty() || contacts.iter().any(|contact| !contact.is_grounded);
        let mut end = 0;
        for &index in &roster.pairs {
            let first = end;
            end += blocks[first..].iter().take_while(|&&contact| contacts[contact].pair == index).count();
            let pair = &mut self.tracker.pairs[index];
            if is_squeezed || !pair.pins.is_empty() || pair.scale.firmness < pair.scale.depth {
                pair.pin((first..end).map(|at| {
                    let (contact, block) = (&contacts[blocks[at]], &solver.contacts[at]);
                    let drift = if solver.drifts.is_empty() { 0.0 } else { block.speed(&solver.drifts) };
                    (contact.id, contact.at.gap.value() + step * (block.speed(&solver.twists) + drift))
                }));
            }
        }
    }
}
