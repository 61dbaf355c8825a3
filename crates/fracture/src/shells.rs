//! The pieces of a mesh that was cut elsewhere.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use manifold_rust::disjoint_sets::DisjointSets;
use manyworlds_formats::Mesh;
use rayon::prelude::*;

use crate::fragment::CellFragment;
use crate::polyhedron::{Polyhedron, doubled_area};
use crate::shard::loose_ends;
use crate::solid::TracedMesh;
use crate::{Fractured, MOST_PIECES, Shard, Unbreakable};

/// Two triangles that meet at less than this many radians lie on each other, and belong to different pieces.
const FOLDED: f64 = 1e-3;

/// Each closed shell is a piece. The mesh is welded, so pieces that touch share vertices and edges.
pub fn as_they_come(mesh: &Mesh) -> Result<Fractured, Unbreakable> {
    let whole = TracedMesh::whole(mesh);
    let shells = shells(&whole);
    if shells.len() > MOST_PIECES {
        return Err(Unbreakable::TooMany(shells.len()));
    }
    let (mut solids, cavities): (Vec<_>, Vec<_>) =
        shells.iter().map(|it| CellFragment::new(0, whole.part(it))).partition(|it| it.volume > 0.0);
    for solid in &mut solids {
        solid.flat.push(Polyhedron::of_triangles(&solid.mesh.vertices, &solid.mesh.triangles));
    }
    for cavity in cavities {
        let holds = |solid: &&mut CellFragment| {
            solid.flat[0].bounds().is_some_and(|it| it.min <= cavity.center && cavity.center <= it.max)
                && solid.volume > -cavity.volume
        };
        if let Some(host) = solids.iter_mut().filter(holds).min_by(|a, b| a.volume.total_cmp(&b.volume)) {
            host.mesh.append(&cavity.mesh);
        }
    }
    if solids.iter().any(|solid| !loose_ends(&solid.mesh).is_empty()) {
        return Err(Unbreakable::NotClosed);
    }
    Fractured { pieces: solids.par_iter().map(|it| Shard::of(&[it])).collect(), bonds: Vec::new() }.checked()
}

/// At each edge, a triangle joins the first that it meets when it is swung about that edge into its own material.
fn shells(mesh: &TracedMesh) -> Vec<Vec<usize>> {
    let sides_of = |(triangle, &[a, b, c]): (usize, &[u32; 3])| {
        [(a, b), (b, c), (c, a)].map(|(from, to)| ([from.min(to), from.max(to)], from < to, triangle))
    };
    let mut sides = Vec::from_iter(mesh.triangles.iter().enumerate().flat_map(sides_of));
    sides.sort_unstable();
    let normals = Vec::from_iter(mesh.all_corners().map(doubled_area));
    let linked = DisjointSets::new(mesh.triangles.len() as u32);
    for edge in sides.chunk_by(|a, b| a.0 == b.0) {
        let [from, to] = edge[0].0.map(|end| mesh.vertices[end as usize]);
        let along = (to - from).normalize();
        let (falling, rising) = edge.split_at(edge.partition_point(|side| !side.1));
        for &(_, _, own) in rising {
            let wedge = |other: usize| {
                let (a, b) = (normals[own], -normals[other]);
                (libm::atan2(b.cross(&a).dot(&along), a.dot(&b)) - FOLDED).rem_euclid(TAU)
            };
            let others = falling.iter().map(|side| side.2);
            if let Some(next) = others.min_by(|&a, &b| wedge(a).total_cmp(&wedge(b))) {
                linked.unite(own as u32, next as u32);
            }
        }
    }
    let mut shells = BTreeMap::<u32, Vec<usize>>::new();
    (0..mesh.triangles.len()).for_each(|it| shells.entry(linked.find(it as u32)).or_default().push(it));
    let mut shells = Vec::from_iter(shells.into_values());
    // They are numbered as the file has them.
    shells.sort_by_key(|triangles| triangles[0]);
    shells
}
