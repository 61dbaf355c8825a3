//! Which colliders pass through each other: collision groups and filtered pairs.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::layer::Name;
use super::node::PrimNode;
use super::prim::Prim;
use crate::error::{Faulty, within_limit};
use crate::{NodeFilter, SceneGraph};

const MOST_GROUPS: usize = 256;
const MOST_PAIRS: usize = 1_000_000;

struct CollisionGroup {
    /// Groups that are merged have the same number, from 1.
    number: usize,
    /// Whether what is at and below each path is in it.
    members: FxHashMap<Name, bool>,
}

impl CollisionGroup {
    fn holds(&self, path: &str) -> bool {
        let mut above = std::iter::successors(Some(path), |it| Some(it.rsplit_once('/')?.0));
        above.find_map(|it| self.members.get(if it.is_empty() { "/" } else { it })) == Some(&true)
    }
}

pub fn groups(rules: &[Rc<Prim>], nodes: &[PrimNode], scene: &mut SceneGraph) -> Faulty<()> {
    let prims = Vec::from_iter(rules.iter().filter(|prim| &*prim.type_name == "PhysicsCollisionGroup"));
    within_limit(prims.len(), MOST_GROUPS, "collision groups")?;
    let (mut groups, mut merged) = (Vec::new(), FxHashMap::default());
    for (prim, own) in prims.iter().zip(1..) {
        let name = prim.word("physics:mergeGroup")?.filter(|name| !name.is_empty());
        let mut members = FxHashMap::default();
        members.insert("/".into(), prim.flag("collection:colliders:includeRoot", false)?);
        for (name, is_in) in
            [("collection:colliders:includes", true), ("collection:colliders:excludes", false)]
        {
            members.extend(prim.targets(name)?.into_iter().map(|path| (path, is_in)));
        }
        groups.push(CollisionGroup {
            number: name.map_or(own, |name| *merged.entry(name).or_insert(own)),
            members,
        });
    }
    // For each number, those that it passes through. 0 stands for the colliders that are in no group.
    let mut passes = vec![Vec::new(); groups.len() + 1];
    for (prim, group) in prims.iter().zip(&groups) {
        let paths = prim.targets("physics:filteredGroups")?;
        let named =
            prims.iter().zip(&groups).filter(|(other, _)| paths.iter().any(|it| **it == *other.path()));
        let named = Vec::from_iter(named.map(|(_, other)| other.number));
        let is_inverted = prim.flag("physics:invertFilteredGroups", false)?;
        passes[group.number].extend((0..=groups.len()).filter(|it| named.contains(it) != is_inverted));
    }
    if passes.iter().all(Vec::is_empty) {
        return Ok(());
    }
    let mut filters = BTreeMap::new();
    for (node, PrimNode { path, .. }) in scene.nodes.iter_mut().zip(nodes) {
        let Some(collider) = &mut node.collider else { continue };
        let mut own = Vec::from_iter(groups.iter().filter(|it| it.holds(path)).map(|it| it.number));
        own.extend(own.is_empty().then_some(0));
        let make = |own: &Vec<usize>| {
            Arc::new(NodeFilter::of_groups(
                own.clone(),
                own.iter().flat_map(|&it| passes[it].clone()).collect(),
            ))
        };
        collider.filter = filters.entry(own).or_insert_with_key(make).clone();
    }
    Ok(())
}

/// Either side of a pair may be a collider, a body, or a group of bodies. `places` finds a node by its path.
pub fn pairs(nodes: &[PrimNode], places: &FxHashMap<&str, usize>, scene: &mut SceneGraph) -> Faulty<()> {
    let mut count = 0_usize;
    for (index, node) in nodes.iter().enumerate() {
        let Some(prim) = node.physical.as_ref().map(|it| &it.prim) else { continue };
        for path in prim.targets("physics:filteredPairs")? {
            let Some(&other) = places.get(&*path) else { continue };
            let [own, others] = [index, other].map(|top| scene.subtree(top));
            count = count.saturating_add(own.len().saturating_mul(others.len()));
            within_limit(count, MOST_PAIRS, "filtered pairs")?;
            let collides = |&node: &usize| scene.nodes[node].collider.is_some();
            let [own, others] = [own, others].map(|all| Vec::from_iter(all.into_iter().filter(collides)));
            own.into_iter().for_each(|node| scene.nodes[node].ignores.extend(&others));
        }
    }
    Ok(())
}
