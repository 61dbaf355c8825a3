//! What a step takes out of overlaps and of the slack in joints, by a drift that gives no speed.

use super::World;
use super::island::Island;
use super::joints::Standing;
use super::pace::SAG;
use crate::Scene;
use crate::math::Real;
use crate::solver::{Bound, Effort, Row, Solver};

/// An overlap of more than the first of these, in slops, is pushed out to the second.
const OVERLAP: [f64; 2] = [1.5, 0.5];

/// A locked direction of a joint is pulled back once it is off by this many slops, in a smooth step and in a batched one.
const ASTRAY: [f64; 2] = [0.1, 2.0];

/// A drift is not trusted to mend more than this angle, in radians, or this many times the sag that a step allows.
const WRENCHED: [f64; 2] = [0.025, 5.0];

/// The most that one step pulls a joint back, in slops.
const MOST_CORRECTION: f64 = 100.0;

/// Or this share of the way, if that is more: a joint may take hold of bodies that are far apart.
const FAR_CORRECTION: f64 = 0.2;

/// The drift is kept from crossing the limits that are this near, in slops.
const NEAR: f64 = 25.0;

/// Beyond this `thinness`, which is about a card's, a pile sags unless its drift gets more sweeps in proportion.
const PAPER: f64 = 16.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Slack {
    None,
    /// Some joint needs pulling back.
    Astray,
    /// The step is too long: a blow has wrenched a joint, as when a whole figure lands on one wrist.
    Wrenched,
}

/// Whether a gap is an overlap that is worth pushing out.
#[inline]
pub(super) fn is_overlap(gap: f64, slop: f64) -> bool {
    gap < -OVERLAP[0] * slop
}

impl<T: Real> World<T> {
    /// Follows the solve of the step's velocities, which had this effort.
    #[inline]
    pub(super) fn find_drifts(&mut self, scene: &Scene, slack: Slack, effort: Effort) {
        let island = &mut *self.island;
        let step = island.step;
        let scale_of = |block: usize| &self.tracker.pairs[island.contacts[island.blocks[block]].pair].scale;
        let gap_of = |block: usize| island.contacts[island.blocks[block]].at.gap;
        // How fast a contact must part to end the step clear. An old overlap is pushed out gently; one that a
        // batched solve left unfinished is never let happen.
        let parting = |solver: &Solver<T>, block: usize| {
            let (scale, contact) = (scale_of(block), &solver.contacts[block]);
            let needed = ((gap_of(block) + OVERLAP[1] * scale.slop) * (-1.0 / step))
                .clamped(f64::NEG_INFINITY, scale.parting_speed);
            if island.roster.is_batched {
                needed - contact.velocity(&solver.twists).dot(contact.normal)
            } else {
                needed
            }
        };
        let overlaps = |block: usize| {
            parting(&island.solver, block).value() * step > (OVERLAP[0] - OVERLAP[1]) * scale_of(block).slop
        };
        if slack != Slack::None || (0..island.blocks.len()).any(overlaps) {
            let mut seams = std::mem::take(&mut island.solver.seams);
            seams.clear();
            island
                .joints
                .iter()
                .for_each(|&joint| island.add_seams(&island.judged(scene, joint), &mut seams));
            island.solver.seams = seams;
            let effort =
                Effort { tolerance: 4.0 * effort.tolerance, sweeps: island.drift_sweeps(scene, effort) };
            island.solver.part(parting, effort);
            island.prefer_the_set(scene, |solver, is_chosen, most| solver.prefer_in_drift(is_chosen, most));
            let is_trodden = |block: usize| {
                let contact = &island.contacts[island.blocks[block]];
                !contact.is_grounded
                    && contact.slots.iter().any(|&slot| slot >= island.roster.bodies.len())
                    && self.tracker.pairs[contact.pair].has_sunk(contact.at.gap.value())
            };
            if island.solver.excuse(is_trodden, effort) {
                island
                    .prefer_the_set(scene, |solver, is_chosen, most| solver.prefer_in_drift(is_chosen, most));
            }
        }
    }

    /// How the joints stand after the solve. A smooth step mends what it starts with. A batched one swings its bodies
    /// along tangents and is solved only roughly, so it mends what it would end with.
    #[inline]
    pub(super) fn slack(&mut self, scene: &Scene) -> Slack {
        if self.island.joints.is_empty() {
            return Slack::None;
        }
        if self.island.roster.is_batched {
            let Island { members, solver, step, ends, .. } = &mut *self.island;
            ends.clear();
            ends.extend(members.iter().zip(&solver.twists).map(|(member, twist)| {
                match member.body.filter(|&body| !scene.bodies[body].is_fixed) {
                    Some(body) => member.moved(self.bodies[body].motion.center, &twist.scaled(*step)),
                    None => member.now,
                }
            }));
        }
        let (island, is_batched) = (&*self.island, self.island.roster.is_batched);
        let most = [WRENCHED[0], WRENCHED[1] * SAG * island.largest_radius(scene)];
        let mut slack = Slack::None;
        for joint in island.joints.iter().map(|&index| island.judged(scene, index)) {
            let locked =
                joint.frame.locked().map(|it| (it, it.value.value().abs(), ASTRAY[usize::from(is_batched)]));
            let limits = joint.frame.limits().map(|it| (it, -it.value.value(), 1.0));
            for (measure, error, slops) in locked.chain(limits) {
                if is_batched && error > most[usize::from(measure.is_length)] {
                    return Slack::Wrenched;
                } else if error > slops * joint.slop_of(&measure) {
                    slack = Slack::Astray;
                }
            }
        }
        slack
    }
}

impl<T: Real> Island<T> {
    fn drift_sweeps(&self, scene: &Scene, effort: Effort) -> usize {
        let thinness = self.roster.bodies.iter().map(|&body| scene.bodies[body].scale.thinness);
        (thinness.fold(PAPER, f64::max) / PAPER * effort.sweeps as f64) as usize / 2
    }

    /// A joint as it stands where its slack is judged.
    fn judged<'a>(&self, scene: &'a Scene, joint: usize) -> Standing<'a, T> {
        self.standing(scene, joint, |slot| {
            if self.roster.is_batched { &self.ends[slot] } else { &self.members[slot].now }
        })
    }

    fn add_seams(&self, joint: &Standing<T>, seams: &mut Vec<Row<T>>) {
        let (first, mut locked) = (seams.len(), 0);
        let near = joint.frame.limits().filter(|limit| limit.value.value() < NEAR * joint.slop_of(limit));
        let measures = joint.frame.locked().map(|it| (it, Bound::Locked));
        for (measure, bound) in measures.chain(near.map(|it| (it, Bound::Limit))) {
            let most = MOST_CORRECTION * joint.slop_of(&measure);
            let is_far = FAR_CORRECTION * measure.value.value().abs() > most;
            let error =
                if is_far { measure.value * FAR_CORRECTION } else { measure.value.clamped(-most, most) };
            let row = Row::new(joint.slots, measure.rate, bound, error * (-1.0 / self.step));
            seams.push(row.prepared(&self.solver.mobilities, &seams[first..first + locked]));
            locked += usize::from(bound == Bound::Locked);
        }
    }
}
