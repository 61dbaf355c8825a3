//! Colliders that are too deep in each other for features to part them.
//!
//! Features come from surfaces that are near each other. A body that is deep in a mesh has none, or has some that
//! push opposite ways, as one between two parts of a body does. So it is led out along the shortest clear way.

use std::cell::Cell;

use super::feature::{Kind, Locus};
use super::manifold::{Element, Finder, Manifold, Margins};
use super::triangle::Facet;
use super::{Convex, convexes};
use crate::math::{Pose, Vec3};
use crate::shape::{Aabb, Collider, Mesh, Piece, Solid};

/// An overlap of this share of `depth` is a burial. Features cope with three times as much.
const BURIED: f64 = 0.4;

/// Each distance at which a way out is tried is this many times the last.
const GROWTH: f64 = 1.3;

/// A way straight down counts as this many times as long, since a floor is likely to block it.
const DOWNHILL: f64 = 4.0;

/// How the first of two colliders gets out of the second.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WayOut {
    /// A point of the first, in its body's frame, and in the second's frame the place that it is bound for.
    ends: [Vec3; 2],
    /// In the second's frame: along the way, and up from it. That is zero if the way is straight up or down.
    normals: [Vec3; 2],
}

/// Two colliders, either of which may be buried in the other.
pub(crate) struct Burial<'a> {
    pub colliders: [&'a Collider; 2],
    pub poses: [&'a Pose; 2],
    pub margins: Margins,
    /// Working memory.
    pub manifold: &'a mut Manifold,
}

impl Burial<'_> {
    /// Whether these colliders can be buried at all. Two convex pieces always have a feature that parts them.
    pub fn is_possible(colliders: [&Collider; 2]) -> bool {
        colliders[1].plane().is_none() && colliders.iter().any(|it| it.wall.is_some() || it.pieces.len() > 1)
    }

    /// Whether they are buried, once the first is shifted.
    pub fn holds(&mut self, shift: Vec3) -> bool {
        let [a, b] = self.colliders;
        let first = Pose { origin: self.poses[0].origin + shift, ..*self.poses[0] };
        let (within, mut is_buried) = (self.poses[1].own_pose(&first), false);
        let margins = Margins { reach: 0.0, ..self.margins };
        let mut finder = Finder::new(self.manifold, &margins);
        a.tree.search_pairs(&within, &b.tree, 0.0, &mut |i, branch| {
            let near = a.pieces[i].solid.bounds().placed(&a.pieces[i].placed(&within));
            branch.search(
                |bounds| bounds.overlaps(&near),
                |j| is_buried = is_buried || pieces(&mut finder, [&a.pieces[i], &b.pieces[j]], &within),
            );
        });
        is_buried
    }

    /// The shortest way out, if they are buried. `up` is against gravity, or zero; `mover` is the side that is
    /// expected to give way, and `center` its centre of mass.
    pub fn way_out(&mut self, up: Vec3, mover: usize, center: Vec3) -> Option<WayOut> {
        if !self.holds(Vec3::ZERO) {
            return None;
        }
        let up = if mover == 0 { up } else { -up };
        let bounds = [0, 1].map(|side| self.colliders[side].tree.bounds().placed(self.poses[side]));
        let apart = bounds[0].center() - bounds[1].center();
        let lattice = (0..27).map(|i| Vec3::new(i % 3, i / 3 % 3, i / 9).map(|step| f64::from(step - 1)));
        let host = self.poses[1 - mover].rotation;
        let directions = [apart, up].into_iter().chain(lattice.map(|step| host * step));

        // At this distance even their boxes are apart.
        let furthest = 2.0 * (bounds[0].half_size() + bounds[1].half_size()).norm();
        let least = BURIED * self.margins.depth;
        let mut cost = least;
        while cost < DOWNHILL * GROWTH * furthest {
            let mut best: Option<(f64, Vec3)> = None;
            for direction in directions.clone().filter(|it| it.norm() > 1e-9).map(|it| it.unit()) {
                let way = direction * (1.0 / (1.0 + (DOWNHILL - 1.0) * (-direction.dot(up)).max(0.0)));
                let mut within = [cost / GROWTH, best.map_or(cost, |best| 0.99 * best.0)];
                if !self.holds(way * within[1]) {
                    for _ in 0..4 {
                        let middle = 0.5 * (within[0] + within[1]);
                        within[usize::from(!self.holds(way * middle))] = middle;
                    }
                    best = Some((within[1], way));
                }
            }
            if let Some((length, way)) = best {
                let (along, rail) = (way.unit(), up.across(way.unit()));
                let rail = if rail.norm() > 0.1 { rail.unit() } else { Vec3::ZERO };
                let goal = center + way * length + along * least;
                return (cost > least).then(|| WayOut {
                    ends: [self.poses[0].own_point(center), self.poses[1].own_point(goal)],
                    normals: [along, rail].map(|normal| self.poses[1].own_direction(normal)),
                });
            }
            cost *= GROWTH;
        }
        None
    }
}

impl WayOut {
    /// How far there is still to go.
    pub fn length(&self, [a, b]: [&Pose; 2]) -> f64 {
        (b.point(self.ends[1]) - a.point(self.ends[0])).dot(b.rotation * self.normals[0])
    }

    /// Fills a manifold with a feature that pushes along the way, and one that keeps the body from falling off it.
    pub fn probe(&self, [a, b]: [&Pose; 2], margins: &Margins, manifold: &mut Manifold) {
        manifold.begin([a, b], margins.reach);
        let mut finder = Finder::new(manifold, margins);
        finder.note_culling();
        finder.begin_pieces([u32::MAX; 2]);
        for (normal, index) in self.normals.into_iter().zip(0..).filter(|it| it.0 != Vec3::ZERO) {
            let face = Locus::face(b.point(self.ends[1]), b.rotation * normal);
            let loci = [Locus::point(a.point(self.ends[0]), 0.0), face];
            if let Some(feature) =
                finder.feature(0, Kind::PointFace, loci, [Element::Vertex(0), Element::Face(index)])
            {
                finder.add(feature);
            }
        }
    }
}

/// `within` is the first body's pose in the second's frame.
fn pieces(finder: &mut Finder, [a, b]: [&Piece; 2], within: &Pose) -> bool {
    let poses = [a.placed(within), b.placed(&Pose::IDENTITY)];
    let depth = BURIED * finder.margins.depth;
    match (Convex::new(&a.solid, &poses[0], 0), Convex::new(&b.solid, &poses[1], 1), &a.solid, &b.solid) {
        (Some(a), Some(b), ..) => convexes_overlap(finder, &a, &b),
        (Some(convex), None, solid, Solid::Mesh(mesh)) => {
            convex_in_mesh(finder, &convex, solid, mesh, &poses[1])
        }
        (None, Some(convex), Solid::Mesh(mesh), solid) => {
            convex_in_mesh(finder, &convex, solid, mesh, &poses[0])
        }
        (_, _, Solid::Mesh(a), Solid::Mesh(b)) => {
            let within = poses[1].own_pose(&poses[0]);
            core_meets(a, &within, b, depth) || core_meets(b, &within.inverse(), a, depth)
        }
        _ => false,
    }
}

fn convexes_overlap(finder: &mut Finder, a: &Convex, b: &Convex) -> bool {
    finder.distance_of(|finder| convexes(finder, a, b)) < -BURIED * finder.margins.depth
}

/// A sheet has no inside, and its features part it from a convex piece at any depth.
fn convex_in_mesh(finder: &mut Finder, convex: &Convex, solid: &Solid, mesh: &Mesh, pose: &Pose) -> bool {
    let near = solid.bounds().placed(&pose.own_pose(convex.pose));
    let is_buried = Cell::new(mesh.encloses(pose.own_point(convex.pose.point(solid.inner_point()))));
    mesh.tree.search(
        |bounds| !is_buried.get() && bounds.overlaps(&near),
        |index| {
            let facet = Facet::new(mesh, index);
            is_buried.set(
                mesh.triangles[index].solid
                    && convexes_overlap(finder, convex, &facet.convex(pose, 1 - convex.side)),
            );
        },
    );
    is_buried.get()
}

/// Whether the core of a mesh, which is its surface moved inward by `depth`, is in another or cuts its triangles.
fn core_meets(mesh: &Mesh, within: &Pose, other: &Mesh, depth: f64) -> bool {
    let core =
        |vertex: u32| within.point(mesh.vertices[vertex as usize] + mesh.inward[vertex as usize] * depth);
    // Under a blade that is thinner than `depth`, the core comes out on the far side.
    let is_own = |point: Vec3| mesh.encloses(within.own_point(point));
    let is_sheet = |vertex: u32| mesh.inward[vertex as usize] == Vec3::ZERO;
    let mut meets =
        mesh.shells.iter().any(|&it| other.encloses(core(it)) && (is_sheet(it) || is_own(core(it))));
    if !meets {
        mesh.tree.search_pairs(within, &other.tree, depth, &mut |index, branch| {
            let triangle = &mesh.triangles[index];
            if meets || !triangle.solid {
                return;
            }
            let [a, b, c] = triangle.corners.map(core);
            let near = Aabb::of_points([a, b, c]);
            branch.search(
                |bounds| bounds.overlaps(&near),
                |cut| {
                    let crossing = |ends| other.crossing(&other.triangles[cut], ends);
                    meets = meets || [[a, b], [b, c], [c, a]].into_iter().filter_map(crossing).any(is_own);
                },
            );
        });
    }
    meets
}
