//! A mesh's triangle, as a flat polytope with two faces.

use super::clip::{self, SeparatingAxis};
use super::convex::{Convex, Form};
use super::feature::{Feature, FeatureKind, Locus};
use super::manifold::{Collector, Element};
use super::mesh_mesh::BEHIND;
use crate::math::{Pose, Vec3};
use crate::shape::{CollisionMesh, Edge, Face, Polytope};

pub(super) struct TrianglePolytope<'a> {
    mesh: &'a CollisionMesh,
    index: usize,
    vertices: [Vec3; 3],
    faces: [Face; 2],
    /// Each side twice: the half-turn from one face's normal to the other's has no one arc.
    edges: [Edge; 6],
}

impl<'a> TrianglePolytope<'a> {
    pub fn new(mesh: &'a CollisionMesh, index: usize) -> Self {
        let triangle = &mesh.triangles[index];
        let (vertices, normal) = (mesh.points(triangle), triangle.normal);
        let offset = vertices[0].dot(normal);
        let faces = [
            Face { normal, offset, corners: [0, 3] },
            Face { normal: -normal, offset: -offset, corners: [3, 6] },
        ];
        let outward = [0, 1, 2].map(|i| (vertices[(i + 1) % 3] - vertices[i]).cross(normal).unit());
        let edge = |i: usize| Edge {
            ends: [i % 3, (i + 1) % 3].map(|end| end as u8),
            normals: [faces[i / 3].normal, outward[i % 3]],
        };
        Self { mesh, index, vertices, faces, edges: std::array::from_fn(edge) }
    }

    pub fn convex(&'a self, pose: &'a Pose, side: usize) -> Convex<'a> {
        let Self { mesh, index, vertices, faces, edges } = self;
        let form = Form::Polytope(Polytope { vertices, faces, edges, corners: &[0, 1, 2, 2, 1, 0] });
        Convex { form, pose, side, half_size: None, facet: Some((mesh, *index)) }
    }
}

/// Adds the features of a piece that overlaps a triangle but got none from their separating axis. The shortest
/// way out of a small triangle is often sideways, where the next triangle is, so every other way is tried.
pub(super) fn pierce(collector: &mut Collector, piece: &Convex, triangle: &Convex) {
    let Some((mesh, index)) = triangle.facet else { return };
    let (own, deepest) = (&mesh.triangles[index], -2.0 * collector.margins.depth);
    let corners = mesh.points(own).map(|corner| triangle.pose.point(corner));
    let outward = triangle.pose.rotation * own.normal;
    let gap_along = |normal: Vec3| piece.lowest(normal) - corners[0].dot(normal);
    let normal = if own.solid || gap_along(outward) > gap_along(-outward) { outward } else { -outward };
    if gap_along(normal) > deepest {
        let axis = SeparatingAxis { gap: gap_along(normal), normal, tolerance: collector.margins.slop };
        clip::overlap(collector, [piece, triangle], &axis);
    }
    let Form::Polytope(polytope) = piece.form else { return };
    let mut add = |kind, loci, elements| {
        let is_sound = |feature: &Feature| {
            feature.proximity.gap > deepest && !(own.solid && piece.toward_me(feature).dot(outward) < BEHIND)
        };
        if let Some(feature) = triangle.meet(collector, piece, kind, loci, elements).filter(is_sound) {
            collector.add(feature);
        }
    };
    for (i, j) in [(0, 1), (1, 2), (2, 0)] {
        let side = [corners[i], corners[j]];
        if polytope.outermost(piece.pose.own_point(side[0])).1 < 0.0 {
            for (face, index) in polytope.faces.iter().zip(0..) {
                let plane = Locus::face(face.normal * face.offset, face.normal).placed(piece.pose);
                let elements = [Element::Vertex(i as u32), Element::Face(index)];
                add(FeatureKind::PointFace, [Locus::point(side[0], 0.0), plane], elements);
            }
        }
        for edge in polytope.edges {
            let ends = polytope.ends(edge).map(|end| piece.pose.point(end));
            let [first, second] = edge.normals.map(|normal| piece.pose.rotation * normal);
            let across = (side[1] - side[0]).cross(ends[1] - ends[0]).unit().toward(first + second);
            if first.cross(across).dot(across.cross(second)) > 0.0 && clip::pass_each_other(side, ends) {
                let [mine, theirs] = [side, ends].map(|[from, to]| Locus::line(from, to, 0.0));
                let [from, to] = edge.ends.map(u32::from);
                let elements = [Element::Edge(i as u32, j as u32), Element::Edge(from, to)];
                add(FeatureKind::LineLine, [mine, theirs.crossing(&mine, across)], elements);
            }
        }
    }
}
