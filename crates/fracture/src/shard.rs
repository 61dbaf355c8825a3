//! The finished pieces.

use std::collections::BTreeMap;

use manyworlds_formats::Bounds;
use manyworlds_physics::MassProperties;
use serde::{Deserialize, Serialize};

use crate::fragment::CellFragment;
use crate::hull::ShardHull;
use crate::solid::{FaceOrigin, TracedMesh};
use crate::{MOST_PIECES, Point, Unbreakable, collider};

/// Two fragments' vertices are the same if they are this near, as a share of their piece's diagonal.
const SAME: f64 = 1e-9;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fractured {
    pub pieces: Vec<Shard>,
    /// The pairs of pieces that share a face, the lower first. Shells that came as they are have none.
    pub bonds: Vec<[usize; 2]>,
}

/// One piece, in the whole's own frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    pub(crate) mesh: TracedMesh,
    /// At a density of 1.
    pub mass: MassProperties,
    /// What it collides as.
    pub hulls: Vec<ShardHull>,
    /// The farthest that those were found to be from it, leaving roughness aside.
    pub error: f64,
}

impl Fractured {
    /// The piece that a point is in, or else the one that it is least outside.
    pub fn nearest(&self, point: &Point) -> usize {
        let outside = |hull: &ShardHull| {
            let nearest_corner = hull.vertices.iter().map(|it| (it - point).norm()).fold(f64::MAX, f64::min);
            let height = hull.planes().iter().map(|plane| plane.height(point)).fold(f64::MIN, f64::max);
            // Pieces that share a flat side are all as far below a point that is over it.
            height + 1e-3 * nearest_corner
        };
        let each = self.pieces.iter().map(|shard| shard.hulls.iter().map(outside).fold(f64::MAX, f64::min));
        each.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |it| it.0)
    }

    pub(crate) fn checked(self) -> Result<Self, Unbreakable> {
        match self.pieces.len() {
            0 => Err(Unbreakable::NoInside),
            1 => Err(Unbreakable::OnePiece),
            count if count > MOST_PIECES + MOST_PIECES / 2 => Err(Unbreakable::TooMany(count)),
            _ if self.pieces.iter().any(|it| it.hulls.is_empty() || !it.mass.is_sound()) => {
                Err(Unbreakable::TooThin)
            }
            _ => Ok(self),
        }
    }
}

impl Shard {
    pub(crate) fn of(fragments: &[&CellFragment]) -> Self {
        let mesh = match fragments {
            [only] => only.mesh.clone(),
            _ => fused(fragments),
        };
        let (mut hulls, mut error) = (Vec::new(), 0.0_f64);
        for (more, own) in fragments.iter().flat_map(|fragment| &fragment.flat).map(collider::hulls) {
            hulls.extend(more);
            error = error.max(own);
        }
        Self { mass: MassProperties::polyhedron(mesh.all_corners()), mesh, hulls, error }
    }
}

/// One surface without the walls between the fragments. If their rims do not meet vertex for vertex, the walls stay,
/// since the piece must be closed.
fn fused(fragments: &[&CellFragment]) -> TracedMesh {
    let mut whole = TracedMesh::default();
    fragments.iter().for_each(|fragment| whole.append(&fragment.mesh));
    let is_wall = |origin: FaceOrigin| fragments.iter().any(|it| origin == FaceOrigin::Inner(it.cell));
    let mut open =
        whole.part(&Vec::from_iter((0..whole.origins.len()).filter(|&it| !is_wall(whole.origins[it]))));
    let mut rim = loose_ends(&open);
    rim.sort_by(|&a, &b| open.vertices[a].sum().total_cmp(&open.vertices[b].sum()));
    let near = SAME * Bounds::of(open.vertices.iter().copied()).map_or(0.0, |it| it.size().norm());
    let mut numbers = Vec::from_iter(0..open.vertices.len() as u32);
    for (place, &vertex) in rim.iter().enumerate() {
        let apart = |other: usize| -> Point { open.vertices[vertex] - open.vertices[other] };
        let mut before = rim[..place].iter().rev().take_while(|&&other| apart(other).sum() <= 2.0 * near);
        if let Some(&twin) = before.find(|&&other| apart(other).norm() <= near) {
            numbers[vertex] = numbers[twin];
        }
    }
    open.triangles.as_flattened_mut().iter_mut().for_each(|corner| *corner = numbers[*corner as usize]);
    let has_area = |&it: &usize| (0..3).all(|at| open.triangles[it][at] != open.triangles[it][(at + 1) % 3]);
    let open = open.part(&Vec::from_iter((0..open.triangles.len()).filter(has_area)));
    if !open.triangles.is_empty() && loose_ends(&open).is_empty() { open } else { whole }
}

/// The vertices of the edges that are run along more often one way than the other.
pub(crate) fn loose_ends(mesh: &TracedMesh) -> Vec<usize> {
    let mut balance = BTreeMap::<[u32; 2], i32>::new();
    for (from, to) in mesh.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
        *balance.entry([from.min(to), from.max(to)]).or_default() += if from < to { 1 } else { -1 };
    }
    let mut ends =
        Vec::from_iter(balance.iter().filter(|it| *it.1 != 0).flat_map(|it| it.0.map(|end| end as usize)));
    ends.sort_unstable();
    ends.dedup();
    ends
}
