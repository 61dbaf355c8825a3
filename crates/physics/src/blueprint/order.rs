//! The order in which the engine takes bodies, joints and forces.
//!
//! An iterative solver's answer depends a little on its order, and a heap makes a little into a lot. So the order
//! comes from where the bodies start, and neither from their names nor from how they are listed.

use super::{Blueprint, ForceKind};

/// The rank of a body that an excerpt does not have.
const LEFT_OUT: usize = usize::MAX;

/// Indices into a blueprint, first to last. Only ties are left as they are listed.
#[derive(Clone, Debug)]
pub struct SolveOrder {
    /// From the lowest up, with the bodies of a figure together.
    pub bodies: Vec<usize>,
    /// For each body, its place among those.
    pub ranks: Vec<usize>,
    pub joints: Vec<usize>,
    pub forces: Vec<usize>,
}

impl Blueprint {
    pub fn order(&self) -> SolveOrder {
        let start = |index: usize| {
            let body = &self.bodies[self.bodies[index].leader.unwrap_or(index)];
            let (at, turn) = (body.pose.translation, body.pose.rotation);
            // Adding zero turns −0 into 0.
            [at.y, at.x, at.z, body.born, body.mass.mass, turn.i, turn.j, turn.k].map(|it| it + 0.0)
        };
        let mut bodies = Vec::from_iter(0..self.bodies.len());
        bodies.sort_by(|&a, &b| {
            let each = start(a).into_iter().zip(start(b)).map(|(a, b)| a.total_cmp(&b));
            each.fold(std::cmp::Ordering::Equal, std::cmp::Ordering::then)
        });
        let mut ranks = vec![0; bodies.len()];
        bodies.iter().enumerate().for_each(|(rank, &body)| ranks[body] = rank);

        let mut joints = Vec::from_iter(0..self.joints.len());
        joints.sort_by_key(|&it| (ranks[self.joints[it].body], self.joints[it].base.map(|base| ranks[base])));
        let mut forces = Vec::from_iter(0..self.forces.len());
        forces.sort_by_key(|&it| ranks[self.forces[it].body]);
        SolveOrder { bodies, ranks, joints, forces }
    }

    /// The scene with only some of its bodies, which are in ascending order. It must hold all that they are tied to,
    /// glued to or led by. Those bodies then move as they do in the whole, for as long as no other comes near them.
    pub fn excerpt(&self, bodies: &[usize]) -> Self {
        let mut ranks = vec![LEFT_OUT; self.bodies.len()];
        bodies.iter().enumerate().for_each(|(rank, &body)| ranks[body] = rank);
        let has = |body: usize, other: Option<usize>| {
            other.into_iter().chain([body]).all(|it| ranks[it] != LEFT_OUT)
        };
        let joints =
            (0..self.joints.len()).filter(|&it| has(self.joints[it].body, self.joints[it].base)).collect();
        let acts = |&force: &usize| match self.forces[force].kind {
            ForceKind::Spring(spring) => has(self.forces[force].body, spring.other),
            _ => has(self.forces[force].body, None),
        };
        let forces = (0..self.forces.len()).filter(acts).collect();
        self.listed_in(&SolveOrder { bodies: bodies.to_vec(), ranks, joints, forces })
    }

    /// The same scene listed in another order. Every field that holds the index of a body is renumbered here.
    pub fn listed_in(&self, order: &SolveOrder) -> Self {
        let mut listed = Self {
            bodies: order.bodies.iter().map(|&it| self.bodies[it].clone()).collect(),
            joints: order.joints.iter().map(|&it| self.joints[it].clone()).collect(),
            forces: order.forces.iter().map(|&it| self.forces[it].clone()).collect(),
            ..self.clone()
        };
        let renumber = |body: &mut usize| *body = order.ranks[*body];
        for bond in &mut listed.bonds {
            bond.bodies.iter_mut().for_each(renumber);
        }
        listed.bonds.retain(|bond| !bond.bodies.contains(&LEFT_OUT));
        listed.wholes.iter_mut().flat_map(|whole| &mut whole.pieces).for_each(renumber);
        listed.wholes.retain(|whole| !whole.pieces.contains(&LEFT_OUT));
        for body in listed.bodies.iter_mut().chain(listed.wholes.iter_mut().map(|whole| &mut whole.body)) {
            body.leader.iter_mut().chain(body.ignores.iter_mut().map(|it| &mut it.other)).for_each(renumber);
            body.ignores.retain(|it| it.other != LEFT_OUT);
            body.ignores.sort_by_key(|it| it.other);
        }
        for side in listed.pairs.iter_mut().flat_map(|pair| &mut pair.bodies) {
            side.iter_mut().for_each(renumber);
            side.retain(|&body| body != LEFT_OUT);
            side.sort_unstable();
        }
        for joint in &mut listed.joints {
            joint.base.iter_mut().chain([&mut joint.body]).for_each(renumber);
        }
        for force in &mut listed.forces {
            renumber(&mut force.body);
            if let ForceKind::Spring(spring) = &mut force.kind {
                spring.other.iter_mut().for_each(renumber);
            }
        }
        listed
    }
}
