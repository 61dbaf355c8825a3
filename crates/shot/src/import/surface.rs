//! The materials and collision filters of a body's colliders. A body has one of each.

use std::collections::BTreeSet;

use manyworlds_formats::{self as formats, NodeCollider, NodeFilter, SceneGraph};
use manyworlds_physics::{CollisionFilter, Combine};

use super::Importer;
use crate::draft::Draft;
use crate::limits;

fn colliders<'a>(
    scene: &'a SceneGraph,
    nodes: &'a [usize],
) -> impl Iterator<Item = &'a NodeCollider> + Clone {
    nodes.iter().filter_map(|&node| scene.nodes[node].collider.as_ref())
}

fn rule(rule: formats::CombineMode) -> Combine {
    match rule {
        formats::CombineMode::Average => Combine::Mean,
        formats::CombineMode::Minimum => Combine::Min,
        formats::CombineMode::Maximum => Combine::Max,
        formats::CombineMode::Multiply => Combine::Product,
    }
}

impl Importer<'_> {
    pub(super) fn material(&mut self, scene: &SceneGraph, nodes: &[usize], draft: &mut Draft) {
        if let Some(fault) = colliders(scene, nodes).find_map(|collider| collider.fault.as_ref()) {
            self.object(draft, &[], &format!("has a collider whose {fault}"), "mend it in the scene's file");
        }
        // A collider with no material may have any, and so takes that of the others.
        let mut materials = colliders(scene, nodes).filter_map(|collider| collider.material);
        let Some(first) = materials.next() else { return };
        let material = &mut draft.body.material;
        material.friction = first.dynamic_friction.clamp(0.0, limits::COORDINATE);
        material.bounce = first.restitution.clamp(0.0, 1.0);
        // A surface that gave way more easily than it slid would stick again at once.
        material.static_friction =
            Some(first.static_friction.min(limits::COORDINATE)).filter(|&it| it > material.friction);
        material.friction_combine = first.friction_combine.map(rule);
        material.bounce_combine = first.restitution_combine.map(rule);

        let friction =
            |it: formats::PhysicsMaterial| (it.dynamic_friction, it.static_friction, it.friction_combine);
        if materials.clone().any(|other| friction(other) != friction(first)) {
            let (cause, help) =
                ("has colliders of several frictions", "give it a [[body]] with one `friction`");
            self.object(draft, &["friction", "material"], cause, help);
        }
        let bounce = |it: formats::PhysicsMaterial| (it.restitution, it.restitution_combine);
        if materials.any(|other| bounce(other) != bounce(first)) {
            let (cause, help) =
                ("has colliders of several restitutions", "give it a [[body]] with one `bounce`");
            self.object(draft, &["bounce", "material"], cause, help);
        }
    }

    /// Bodies with the same filters make one group. `nodes` are those of each body.
    pub(super) fn filters(&mut self, scene: &SceneGraph, nodes: &[Vec<usize>], drafts: &mut [Draft]) {
        let unfiltered = NodeFilter::default();
        let mut groups = vec![BTreeSet::from([&unfiltered])];
        let mut members = Vec::new();
        for (nodes, draft) in nodes.iter().zip(drafts) {
            let filters = BTreeSet::from_iter(colliders(scene, nodes).map(|collider| &*collider.filter));
            if filters.is_empty() || draft.body.filter == CollisionFilter::NONE {
                continue;
            }
            let group = groups.iter().position(|group| *group == filters).unwrap_or(groups.len());
            if group == u64::BITS as usize {
                let cause =
                    format!("takes the scene past its limit of {} different collision filters", group - 1);
                return self.object(draft, &[], &cause, "share filters, or use `ignore` in their place");
            }
            groups.extend((group == groups.len()).then_some(filters));
            members.push((group, draft));
        }
        // For each group, the groups that some of its colliders meet, and those that some of them pass through.
        let masks = Vec::from_iter(groups.iter().map(|own| {
            [true, false].map(|meets| {
                let some = |other: &BTreeSet<&NodeFilter>| {
                    own.iter().any(|a| other.iter().any(|b| a.meets(b) == meets))
                };
                groups
                    .iter()
                    .enumerate()
                    .fold(0, |mask: u64, (at, other)| mask | u64::from(some(other)) << at)
            })
        }));
        for (group, draft) in members {
            let [meets, passes] = masks[group];
            if group > 0 {
                draft.body.filter = CollisionFilter { groups: 1 << group, mask: meets };
            }
            if meets & passes != 0 && groups[group].len() > 1 {
                let cause = "has colliders whose filters disagree on what it passes through";
                let help =
                    "give it a [[body]] with `ignore`: it then meets the rest of what any of them meets";
                self.object(draft, &["ignore", "collider"], cause, help);
            }
        }
    }
}
