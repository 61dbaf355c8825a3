//! The nodes that a stage's prims become, and their names.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::gprim::Gprim;
use super::layer::Name;
use super::prim::Prim;
use crate::names::UniqueNames;
use crate::scene::stage::NodeOrigin;
use crate::{SceneGraph, SceneNode};

#[derive(Clone)]
pub struct PrimNode {
    /// Its name and its children are filled in last.
    pub node: SceneNode,
    /// That of its prim. For a node that is no prim, one that it could have had.
    pub path: String,
    pub origin: NodeOrigin,
    pub physical: Option<PhysicalPrim>,
}

/// A prim that has a part in physics.
#[derive(Clone)]
pub struct PhysicalPrim {
    pub prim: Rc<Prim>,
    /// If it collides: its shape, and the prim that says so, which is itself or one above it.
    pub collides: Option<(Gprim, Rc<Prim>)>,
    /// The path of its material.
    pub material: Option<Name>,
}

impl PrimNode {
    pub fn new(path: String, parent: Option<usize>, origin: NodeOrigin) -> Self {
        Self { node: SceneNode { parent, ..SceneNode::default() }, path, origin, physical: None }
    }
}

/// A node has its prim's name. Of several with one name, a rigid body, a camera, or else the highest keeps it, if there is one
/// such. The others get as much of the end of their paths as tells them apart.
pub fn names(nodes: &[PrimNode], scene: &SceneGraph) -> Vec<String> {
    let ending = |node: usize, parts: usize| {
        let path = nodes[node].path.as_str();
        path.rmatch_indices('/').nth(parts - 1).map_or(path, |(slash, _)| &path[slash + 1..])
    };
    let rank = |&node: &usize| {
        (
            scene.nodes[node].motion.is_none() && scene.nodes[node].camera.is_none(),
            nodes[node].path.matches('/').count(),
        )
    };
    let (mut names, mut open) = (vec![""; nodes.len()], Vec::from_iter(0..nodes.len()));
    for parts in 1.. {
        let mut namesakes = FxHashMap::<&str, Vec<usize>>::default();
        open.drain(..).for_each(|node| namesakes.entry(ending(node, parts)).or_default().push(node));
        for (name, mut group) in namesakes {
            group.sort_by_cached_key(rank);
            let is_whole = name.starts_with('/');
            let has_winner = group.get(1).is_none_or(|second| rank(&group[0]) < rank(second));
            let named = if is_whole { group.len() } else { usize::from(has_winner) };
            group[..named].iter().for_each(|&node| names[node] = name);
            open.extend(&group[named..]);
        }
        if open.is_empty() {
            break;
        }
    }
    UniqueNames::new('.').assign(names.into_iter().map(|name| (true, name.to_owned())))
}
