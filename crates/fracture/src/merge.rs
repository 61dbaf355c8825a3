//! From fragments to pieces: which touch, and which are crumbs that must join a neighbour.

use std::collections::{BTreeMap, BTreeSet};

use manifold_rust::disjoint_sets::DisjointSets;
use rayon::prelude::*;

use crate::fragment::CellFragment;

/// A fragment with less than this share of its neighbour's volume is a crumb.
const CRUMB: f64 = 0.04;
/// One with less than this share is merged, however few pieces that leaves.
const DUST: f64 = 1e-3;
/// Two fragments share no face if it is less than this share of the smaller one's cut faces: they meet at an edge.
const EDGE: f64 = 1e-7;

/// For each fragment, the area that it shares with each of its neighbours.
type SharedAreas = Vec<BTreeMap<usize, f64>>;

/// The fragments of each piece, and the pairs of pieces that share a face. Crumbs are merged down to the `fewest`
/// pieces, and the smallest of the others down to the `most`.
pub fn pieces(fragments: &[CellFragment], [fewest, most]: [usize; 2]) -> (Vec<Vec<usize>>, Vec<[usize; 2]>) {
    let mut neighbours = shared_faces(fragments);
    link_islands(fragments, &mut neighbours);
    let mut members = Vec::from_iter((0..fragments.len()).map(|it| vec![it]));
    let mut volumes = Vec::from_iter(fragments.iter().map(|it| it.volume));
    // Its volume as a share of that of the neighbour which it would join. Such bits sort as the numbers do.
    let rank = |own: usize, neighbours: &SharedAreas, volumes: &[f64]| {
        let host = *neighbours[own].iter().max_by(|a, b| a.1.total_cmp(b.1))?.0;
        Some(((volumes[own] / volumes[host]).max(0.0).to_bits(), own, host))
    };
    let mut queue =
        BTreeSet::from_iter((0..fragments.len()).filter_map(|it| rank(it, &neighbours, &volumes)));
    let mut count = fragments.len();
    while let Some(entry @ (share, own, host)) = queue.pop_first() {
        if rank(own, &neighbours, &volumes) != Some(entry) {
            continue;
        }
        let share = f64::from_bits(share);
        if !(count > most || count > fewest && share < CRUMB || share < DUST) {
            break;
        }
        for (other, area) in std::mem::take(&mut neighbours[own]) {
            neighbours[other].remove(&own);
            if other != host {
                *neighbours[other].entry(host).or_default() += area;
                *neighbours[host].entry(other).or_default() += area;
            }
        }
        let moved = std::mem::take(&mut members[own]);
        members[host].extend(moved);
        volumes[host] += volumes[own];
        count -= 1;
        let changed = neighbours[host].keys().copied().chain([host]);
        queue.extend(changed.filter_map(|it| rank(it, &neighbours, &volumes)));
    }
    let kept = Vec::from_iter((0..fragments.len()).filter(|&it| !members[it].is_empty()));
    let bonds = kept.iter().enumerate().flat_map(|(piece, &own)| {
        let later = neighbours[own].range(own..).filter_map(|(other, _)| kept.binary_search(other).ok());
        later.map(move |other| [piece, other])
    });
    let bonds = bonds.collect();
    members.retain(|it| !it.is_empty());
    (members, bonds)
}

fn shared_faces(fragments: &[CellFragment]) -> SharedAreas {
    let faces: Vec<_> = fragments.par_iter().map(CellFragment::cut_faces).collect();
    let areas = Vec::from_iter(faces.iter().map(|all| all.values().map(|face| face.area).sum::<f64>()));
    let mut neighbours = vec![BTreeMap::new(); fragments.len()];
    for (own, fragment) in fragments.iter().enumerate() {
        for (&cell, face) in &faces[own] {
            // Where several fragments of that cell have some of this wall, it is the one whose part is nearest.
            let first = fragments.partition_point(|it| it.cell < cell);
            let beyond = (first..fragments.len()).take_while(|&it| fragments[it].cell == cell);
            let facing = beyond.filter_map(|it| Some((it, faces[it].get(&fragment.cell)?)));
            let apart = facing.map(|(it, other)| (it, other.area, (other.center - face.center).norm()));
            if let Some((other, area, _)) = apart.min_by(|a, b| a.2.total_cmp(&b.2))
                && area.min(face.area) > EDGE * areas[own].min(areas[other])
            {
                neighbours[own].insert(other, area.min(face.area));
                neighbours[other].insert(own, area.min(face.area));
            }
        }
    }
    neighbours
}

/// A mesh may have shells that touch nothing, as eyes may float in a head. Each is tied to the nearest fragment, by a
/// face of no area, until all hang together.
fn link_islands(fragments: &[CellFragment], neighbours: &mut SharedAreas) {
    let linked = DisjointSets::new(fragments.len() as u32);
    let root = |fragment: usize| linked.find(fragment as u32);
    for (own, other) in neighbours.iter().zip(0..).flat_map(|(all, own)| all.keys().map(move |it| (own, it)))
    {
        linked.unite(own, *other as u32);
    }
    loop {
        let roots = Vec::from_iter((0..fragments.len()).map(root));
        if roots.iter().all(|&root| root == roots[0]) {
            return;
        }
        let nearest = |own: usize| {
            let others = (0..fragments.len()).filter(|&other| roots[other] != roots[own]);
            let apart = |other: usize| (fragments[own].center - fragments[other].center).norm_squared();
            others.map(|other| (apart(other).to_bits(), own, other)).min()
        };
        let mut links: Vec<_> = (0..fragments.len()).into_par_iter().filter_map(nearest).collect();
        links.sort_unstable();
        for (_, own, other) in links {
            if root(own) != root(other) {
                linked.unite(own as u32, other as u32);
                neighbours[own].insert(other, 0.0);
                neighbours[other].insert(own, 0.0);
            }
        }
    }
}
