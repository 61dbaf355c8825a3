//! The scene as one world has it, now that some of its bonds and joints may have broken.
//!
//! Each cluster is one ordinary body of [`Assembly::scene`], at the index of its carrier, and its other bodies are
//! absent. So no step knows of glue. Worlds share the assembly that they start with, and copy it at their first break.

mod compound;
mod connections;
mod damage;

use std::sync::Arc;

pub(crate) use damage::Strike;

use super::Scene;
use crate::{Blueprint, Role};

#[derive(Clone, Debug)]
pub(crate) struct Assembly {
    pub scene: Scene,
    /// For each body, the body that moves it: itself, unless it is in a cluster.
    pub carriers: Vec<usize>,
    /// For each carrier, its cluster.
    clusters: Vec<Option<Arc<GluedCluster>>>,
    graph: Arc<BondGraph>,
    /// For each bond, and for each whole.
    holds: Vec<bool>,
    is_whole: Vec<bool>,
    /// When each joint broke; infinite if it has not.
    joint_ends: Vec<f64>,
}

#[derive(Debug)]
struct BondGraph {
    /// For each body, the other body and the index of each of its bonds.
    bonds: Vec<Vec<(usize, usize)>>,
    whole_of: Vec<Option<usize>>,
}

/// A body, or all the pieces of a whole.
#[derive(Clone, Copy, Debug, PartialEq)]
enum ClusterUnit {
    Body(usize),
    Whole(usize),
}

#[derive(Debug)]
struct GluedCluster {
    /// In the order of their ranks.
    bodies: Vec<usize>,
    /// What gives it its frame, its material and its entries of u.
    lead: ClusterUnit,
    guide: Guide,
}

/// What moves a cluster.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Guide {
    /// Whatever moves its lead.
    Lead,
    Anchor(usize),
    /// It has broken away, and physics has it.
    Physics,
}

/// One of the clusters that another has broken into.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fragment {
    pub carrier: usize,
    /// Whether it has left the rest. The heaviest has not, unless that is anchored and it is not.
    pub has_left: bool,
    pub is_loose: bool,
}

impl Assembly {
    /// At the start. `None` for a scene in which nothing can break.
    pub(super) fn new(base: &Scene) -> Option<Self> {
        let Blueprint { bodies, bonds, wholes, joints, .. } = base.blueprint();
        if bonds.is_empty() && wholes.is_empty() && joints.iter().all(|it| it.breaks_under.is_none()) {
            return None;
        }
        let mut graph =
            BondGraph { bonds: vec![Vec::new(); bodies.len()], whole_of: vec![None; bodies.len()] };
        for (index, [a, b]) in bonds.iter().map(|bond| bond.bodies).enumerate() {
            graph.bonds[a].push((b, index));
            graph.bonds[b].push((a, index));
        }
        for (index, whole) in wholes.iter().enumerate() {
            whole.pieces.iter().for_each(|&piece| graph.whole_of[piece] = Some(index));
        }
        let is_glued = |body: usize| !graph.bonds[body].is_empty() || graph.whole_of[body].is_some();
        let mut glued = Vec::from_iter((0..bodies.len()).filter(|&it| is_glued(it) && !is_anchor(base, it)));
        glued.sort_by_key(|&body| base.bodies[body].rank);

        let mut scene = base.clone();
        (scene.blueprint.bonds, scene.blueprint.wholes) = Default::default();
        let mut assembly = Self {
            scene,
            carriers: (0..bodies.len()).collect(),
            clusters: vec![None; bodies.len()],
            graph: Arc::new(graph),
            holds: vec![true; bonds.len()],
            is_whole: vec![true; wholes.len()],
            joint_ends: vec![f64::INFINITY; joints.len()],
        };
        for bodies in assembly.components(base, &glued) {
            let (lead, carrier) = assembly.lead(base, &bodies);
            bodies.iter().filter(|&&body| body != carrier).for_each(|&body| assembly.withdraw(body));
            let anchor = assembly.anchor(base, &bodies);
            if let Some(anchor) = anchor.filter(|&anchor| base.blueprint().bodies[anchor].role.has_motion()) {
                assembly.let_go_of_all_but(base, &bodies, anchor);
            }
            let guide = anchor.map_or(Guide::Lead, Guide::Anchor);
            assembly.install(base, carrier, GluedCluster { bodies, lead, guide });
        }
        assembly.reconnect(base);
        assembly.scene.schedule();
        assembly.scene.can_break = true;
        Some(assembly)
    }

    /// The bodies of a carrier's cluster. There are none if it has none.
    pub fn cluster(&self, carrier: usize) -> &[usize] {
        self.clusters[carrier].as_ref().map_or(&[], |cluster| &cluster.bodies)
    }

    /// Replaces a cluster, some of whose bonds have broken, with those that it now makes. [`Self::reconnect`] must follow.
    pub fn split(&mut self, base: &Scene, carrier: usize, is_simulated: bool) -> Vec<Fragment> {
        let Some(parent) = self.clusters[carrier].take() else { return Vec::new() };
        let parts = self.components(base, &parent.bodies);
        let weigh = |part: &Vec<usize>| part.iter().map(|&body| base.bodies[body].mass).sum::<f64>();
        let heaviest = parts.iter().map(weigh).enumerate().reduce(|a, b| if b.1 > a.1 { b } else { a });
        let was_anchored = matches!(parent.guide, Guide::Anchor(_));
        let mut fragments = Vec::new();
        for (index, bodies) in parts.into_iter().enumerate() {
            let stays = !was_anchored && heaviest.is_some_and(|it| it.0 == index);
            let (own_lead, first) = self.lead(base, &bodies);
            let (lead, guide) = match self.anchor(base, &bodies) {
                Some(anchor) => (own_lead, Guide::Anchor(anchor)),
                None if stays && !is_simulated => (parent.lead, parent.guide),
                None => (own_lead, Guide::Physics),
            };
            let is_anchored = matches!(guide, Guide::Anchor(_));
            let is_loose = !is_anchored && (is_simulated || !stays);
            let carrier = if bodies.contains(&carrier) { carrier } else { first };
            self.install(base, carrier, GluedCluster { bodies, lead, guide });
            fragments.push(Fragment { carrier, has_left: !stays && !is_anchored, is_loose });
        }
        fragments
    }

    /// Ends a joint for good.
    pub fn snap(&mut self, base: &Scene, joint: usize, time: f64) {
        self.joint_ends[joint] = time;
        self.reconnect(base);
    }

    /// Some bodies, sorted into the sets that bonds and unbroken wholes still hold together. Their order is kept.
    fn components(&self, base: &Scene, bodies: &[usize]) -> Vec<Vec<usize>> {
        let (mut part_of, mut parts) = (vec![usize::MAX; self.carriers.len()], Vec::<Vec<usize>>::new());
        let mut unopened = self.is_whole.clone();
        for &first in bodies {
            if part_of[first] == usize::MAX {
                let mut next = vec![first];
                while let Some(body) = next.pop() {
                    if part_of[body] != usize::MAX || is_anchor(base, body) {
                        continue;
                    }
                    part_of[body] = parts.len();
                    next.extend(self.bonds_of(body).map(|(other, _)| other));
                    if let Some(whole) =
                        self.graph.whole_of[body].filter(|&it| std::mem::take(&mut unopened[it]))
                    {
                        next.extend(&base.blueprint().wholes[whole].pieces);
                    }
                }
                parts.push(Vec::new());
            }
            parts[part_of[first]].push(first);
        }
        parts
    }

    /// The other body and the index of each of a body's bonds that still holds.
    fn bonds_of(&self, body: usize) -> impl Iterator<Item = (usize, usize)> {
        self.graph.bonds[body].iter().copied().filter(|&(_, bond)| self.holds[bond])
    }

    fn unit_of(&self, body: usize) -> ClusterUnit {
        self.graph.whole_of[body]
            .filter(|&whole| self.is_whole[whole])
            .map_or(ClusterUnit::Body(body), ClusterUnit::Whole)
    }

    /// The unit that has most to say about how some bodies move, and its first body.
    fn lead(&self, base: &Scene, bodies: &[usize]) -> (ClusterUnit, usize) {
        let claim = |unit: ClusterUnit| {
            let written = unit.written(base);
            let vary = &written.vary;
            let varies =
                [vary.position, vary.rotation, vary.velocity, vary.spin].iter().any(|it| it.max() > 0.0);
            ([!matches!(written.role, Role::Loose), written.leader.is_some(), varies], written.mass.mass)
        };
        let units = bodies.iter().map(|&body| self.unit_of(body));
        let lead =
            units.reduce(|a, b| if claim(b) > claim(a) { b } else { a }).unwrap_or(ClusterUnit::Body(0));
        (lead, lead.first(base))
    }

    fn anchors<'a>(&'a self, base: &'a Scene, bodies: &'a [usize]) -> impl Iterator<Item = usize> {
        let others = bodies.iter().flat_map(|&body| self.bonds_of(body)).map(|(other, _)| other);
        others.filter(|&other| is_anchor(base, other))
    }

    /// Of several, one that moves wins.
    fn anchor(&self, base: &Scene, bodies: &[usize]) -> Option<usize> {
        self.anchors(base, bodies)
            .min_by_key(|&it| (!base.blueprint().bodies[it].role.has_motion(), base.bodies[it].rank))
    }

    /// A cluster leaves its other anchors behind. A fragment that was still bonded to one would jump back to it.
    fn let_go_of_all_but(&mut self, base: &Scene, bodies: &[usize], anchor: usize) {
        for &(other, bond) in bodies.iter().flat_map(|&body| &self.graph.bonds[body]) {
            self.holds[bond] &= other == anchor || !is_anchor(base, other);
        }
    }
}

impl ClusterUnit {
    fn written(self, base: &Scene) -> &crate::Body {
        match self {
            Self::Body(body) => &base.blueprint().bodies[body],
            Self::Whole(whole) => &base.blueprint().wholes[whole].body,
        }
    }

    fn first(self, base: &Scene) -> usize {
        match self {
            Self::Body(body) => body,
            Self::Whole(whole) => base.blueprint().wholes[whole].pieces[0],
        }
    }
}

fn is_anchor(base: &Scene, body: usize) -> bool {
    base.release(body).is_none()
}
