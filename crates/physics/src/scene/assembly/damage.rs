//! Which bonds a blow breaks.
//!
//! An approach at v, with the reduced mass μ, has ½μ(v² − b²) to spend. To free a piece of mass m costs ½mb², where b
//! is the `breaks_at` of its bonds, and the nearest are freed first. So the mass that a blow frees does not depend on
//! how finely a body is cut, and the speed at which it first breaks depends on nothing else at all.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::{Assembly, ClusterUnit};
use crate::Scene;
use crate::math::Vec3;

/// The piece that is struck comes free if the blow's whole energy is this share of its cost. Otherwise a body of few
/// pieces would be stronger than `breaks_at` says, while with no bound a grain of sand could free a brick.
const FIRST_PIECE: f64 = 0.25;

/// A blow, as one of its two clusters takes it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Strike {
    /// The body that is struck.
    pub body: usize,
    /// The middle of the damage, in the cluster's frame.
    pub center: Vec3,
    pub speed: f64,
    /// The reduced mass.
    pub mass: f64,
    /// What the energy that it has to spend is multiplied by.
    pub share: f64,
}

impl Strike {
    /// Whether a blow with this reduced mass and speed is enough to free a piece of some mass and strength.
    pub fn can_free([mass, speed]: [f64; 2], piece: f64, breaks_at: f64) -> bool {
        speed > breaks_at && mass * speed * speed >= FIRST_PIECE * piece * breaks_at * breaks_at
    }
}

impl Assembly {
    /// The bonds that a strike breaks.
    pub fn bonds_broken_by(&self, base: &Scene, strike: &Strike) -> BTreeSet<usize> {
        let (bonds, mut broken) = (&base.blueprint().bonds, BTreeSet::new());
        let Some(cluster) = &self.scene.bodies[self.carriers[strike.body]].cluster else { return broken };
        // The bits of a distance sort as the distance does.
        let mut front = BinaryHeap::from([Reverse((0, 0, strike.body))]);
        let (mut seen, mut left) = (BTreeSet::from([strike.body]), None::<f64>);
        while let Some(Reverse((.., body))) = front.pop() {
            let next = self.bonds_of(body).filter_map(|(other, _)| cluster.member(other));
            for member in next.filter(|member| seen.insert(member.body)) {
                let rank = base.bodies[member.body].rank;
                front.push(Reverse((member.remoteness(strike.center).to_bits(), rank, member.body)));
            }
            let weak = || self.bonds_of(body).map(|it| it.1).filter(|&it| bonds[it].breaks_at < strike.speed);
            let Some(strength) = weak().map(|bond| bonds[bond].breaks_at).reduce(f64::max) else { continue };
            let mass = base.bodies[body].mass;
            let cost = mass * strength * strength;
            left = Some(match left {
                None if Strike::can_free([strike.mass, strike.speed], mass, strength) => {
                    strike.share * strike.mass * (strike.speed * strike.speed - strength * strength) - cost
                }
                Some(left) if left >= 0.5 * cost => left - cost,
                _ => break,
            });
            broken.extend(weak());
        }
        broken
    }

    /// Breaks a bond. `ends` is told the index, among the blueprint's `glue`, of each tie that ends with it.
    pub fn break_bond(&mut self, base: &Scene, bond: usize, mut ends: impl FnMut(usize)) {
        let blueprint = base.blueprint();
        self.holds[bond] = false;
        ends(bond);
        if let [ClusterUnit::Whole(whole), other] =
            blueprint.bonds[bond].bodies.map(|body| self.unit_of(body))
            && other == ClusterUnit::Whole(whole)
        {
            self.is_whole[whole] = false;
            let before: usize = blueprint.wholes[..whole].iter().map(|it| it.pieces.len()).sum();
            (blueprint.bonds.len() + before..).take(blueprint.wholes[whole].pieces.len()).for_each(ends);
        }
    }
}
