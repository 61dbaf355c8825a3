//! Anything against a plane.

use super::convex::{Convex, Form};
use super::cylinder;
use super::feature::{Kind, Locus};
use super::manifold::{Element, Finder};
use crate::math::{Pose, Vec3};
use crate::shape::{Collider, Mesh, Solid};

pub(super) fn collide(finder: &mut Finder, collider: &Collider, body: &Pose, plane: &Pose) {
    let face = Locus::face(plane.origin, plane.rotation.y);
    let reach = finder.margins.reach;
    // Every point within reach is found, so nothing else can limit the approach.
    finder.note_clearance(reach, Some(face.direction));
    let seen_from = |pose: &Pose| {
        (pose.own_direction(face.direction), (face.point - pose.origin).dot(face.direction) + reach)
    };
    let mut visit = |index: usize| {
        let piece = &collider.pieces[index];
        let pose = piece.placed(body);
        let (up, ceiling) = seen_from(&pose);
        finder.begin_pieces([piece.index, 0]);
        let add = |finder: &mut Finder, kind, locus, index| {
            if let Some(feature) =
                finder.feature(0, kind, [locus, face], [Element::Vertex(index), Element::Face(0)])
            {
                finder.add(feature);
            }
        };
        let point = |own: Vec3, radius| Locus::point(pose.point(own), radius);
        match (Convex::new(&piece.solid, &pose, 0).map(|convex| convex.form), &piece.solid) {
            (Some(Form::Capsule { radius, half_height }), _) => {
                add(finder, Kind::PointFace, point(Vec3::Y * half_height, radius), 0);
                if half_height > 0.0 {
                    add(finder, Kind::PointFace, point(Vec3::Y * -half_height, radius), 1);
                }
            }
            (Some(Form::Cylinder { radius, half_height }), _) => {
                cylinder::rims(&pose, radius, half_height, face.direction, |kind, locus, index| {
                    add(finder, kind, locus, index)
                });
            }
            (Some(Form::Polytope(polytope)), _) => {
                for (&vertex, index) in polytope.vertices.iter().zip(0..) {
                    if vertex.dot(up) <= ceiling {
                        add(finder, Kind::PointFace, point(vertex, 0.0), index);
                    }
                }
            }
            (None, Solid::Mesh(mesh)) => mesh_over_face(finder, (mesh, &pose, 0), &face, 0),
            (None, _) => {}
        }
    };
    if collider.pieces.len() == 1 {
        visit(0);
    } else {
        let (up, ceiling) = seen_from(body);
        collider.tree.search(|bounds| bounds.lowest(up) <= ceiling, visit);
    }
}

/// A placed mesh, on the body at a side, against a face that is wider than it.
pub(super) fn mesh_over_face(
    finder: &mut Finder,
    (mesh, pose, side): (&Mesh, &Pose, usize),
    face: &Locus,
    index: u32,
) {
    let up = pose.own_direction(face.direction);
    let ceiling = (face.point - pose.origin).dot(face.direction) + finder.margins.reach;
    mesh.outer_tree.search(
        |bounds| bounds.lowest(up) <= ceiling,
        |i| {
            let loci = [Locus::point(pose.point(mesh.vertices[mesh.outer[i] as usize]), 0.0), *face];
            finder.note_effort();
            if let Some(feature) = finder.feature(
                side,
                Kind::PointFace,
                loci,
                [Element::Vertex(mesh.outer[i]), Element::Face(index)],
            ) {
                finder.add(feature);
            }
        },
    );
}
