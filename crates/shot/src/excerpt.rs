//! A shot with only some of its bodies, which costs as little to simulate as if it had no others.

use std::sync::Arc;

use manyworlds_physics::Scene;

use crate::{Goal, Hits, NameIndex, Shot};

impl Shot {
    /// With these bodies alone, which are in ascending order and hold all that they are tied to. It has no goals
    /// or groups, and is only for simulating and judging: its `source` is still that of the whole.
    pub fn excerpt(&self, bodies: &[usize]) -> Self {
        let kept = Vec::from_iter(bodies.iter().map(|&body| self.bodies[body].clone()));
        let setup = Arc::new(self.setup.excerpt(bodies));
        Self {
            names: Arc::new(NameIndex::new(&kept, &[])),
            scene: Arc::new(Scene::new(self.scene.blueprint().excerpt(bodies))),
            bodies: kept,
            groups: Vec::new(),
            arrangements: Vec::new(),
            layers: Vec::new(),
            paints: Vec::new(),
            ragdolls: Vec::new(),
            goals: Vec::new(),
            motion_key: setup.motion_key(),
            setup,
            ..self.clone()
        }
    }
}

impl Goal {
    /// The same goal in an [excerpt](Shot::excerpt) that has the bodies which it is about.
    pub fn excerpt(&self, bodies: &[usize]) -> Self {
        let renumber = |list: &mut Vec<usize>| {
            *list = list.iter().filter_map(|body| bodies.binary_search(body).ok()).collect();
        };
        let mut goal = self.clone();
        renumber(&mut goal.bodies);
        if let Some(Hits::Any { others, .. } | Hits::InOrder(others)) = &mut goal.hits {
            renumber(others);
        }
        goal.sight.iter_mut().for_each(|sight| renumber(&mut sight.through));
        goal.relations.retain_mut(|it| bodies.binary_search(&it.other).map(|other| it.other = other).is_ok());
        let members = self.members.iter().map(|member| member.excerpt(bodies));
        goal.members = members.filter(|member| !member.bodies.is_empty()).collect();
        goal
    }
}
