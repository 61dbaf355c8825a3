//! The narrow phase: the features by which two colliders touch, or soon may. All of it is plain `f64`.

mod burial;
mod convex;
mod cylinder;
mod feature;
mod gjk;
mod manifold;
mod meshes;
mod patch;
mod plane;
mod rounded;
mod separation;
mod sphere;
mod triangle;

pub(crate) use burial::{Burial, WayOut};
use convex::{Convex, Form};
use feature::Locus;
pub(crate) use feature::{Anchored, Feature, Proximity};
use manifold::Finder;
pub(crate) use manifold::{Manifold, Margins};
use triangle::Facet;

use crate::math::{Pose, Vec3};
use crate::shape::{Collider, Mesh, Piece, Solid};

/// Fills a manifold with the features of two placed colliders that are within `margins.reach`.
/// Only the second may be a plane.
pub(crate) fn probe([a, b]: [&Collider; 2], poses: [&Pose; 2], margins: &Margins, manifold: &mut Manifold) {
    manifold.begin(poses, margins.reach);
    let mut finder = Finder::new(manifold, margins);
    if let Some(plane) = b.plane() {
        plane::collide(&mut finder, a, poses[0], &plane.placed(poses[1]));
    } else if let ([a], [b]) = (&a.pieces[..], &b.pieces[..]) {
        pieces(&mut finder, [a, b], poses);
    } else {
        finder.note_culling();
        let within = poses[1].own_pose(poses[0]);
        a.tree.search_pairs(&within, &b.tree, margins.reach, &mut |i, branch| {
            let piece = &a.pieces[i];
            let near = piece.solid.bounds().placed(&piece.placed(&within)).grown(margins.reach);
            branch.search(
                |bounds| bounds.overlaps(&near),
                |j| pieces(&mut finder, [piece, &b.pieces[j]], poses),
            );
        });
    }
    manifold.finish();
}

fn pieces(finder: &mut Finder, [a, b]: [&Piece; 2], bodies: [&Pose; 2]) {
    let poses = [a.placed(bodies[0]), b.placed(bodies[1])];
    finder.begin_pieces([a.index, b.index]);
    match (Convex::new(&a.solid, &poses[0], 0), Convex::new(&b.solid, &poses[1], 1), &a.solid, &b.solid) {
        (Some(a), Some(b), ..) => convexes(finder, &a, &b),
        (Some(convex), None, solid, Solid::Mesh(mesh)) => {
            convex_and_mesh(finder, &convex, solid, mesh, &poses[1])
        }
        (None, Some(convex), Solid::Mesh(mesh), solid) => {
            convex_and_mesh(finder, &convex, solid, mesh, &poses[0])
        }
        (_, _, Solid::Mesh(a), Solid::Mesh(b)) => meshes::collide(finder, [a, b], [&poses[0], &poses[1]]),
        _ => {}
    }
}

fn convex_and_mesh(finder: &mut Finder, convex: &Convex, solid: &Solid, mesh: &Mesh, pose: &Pose) {
    finder.note_culling();
    if let Some(half_size) = convex.half_size {
        // A prop on a table needs no more than it would on a plane.
        let bounds = mesh.tree.bounds().placed(&convex.pose.own_pose(pose));
        let (center, beyond) = (bounds.center(), bounds.center().abs() + bounds.half_size() - half_size);
        let axis = (center.abs() - half_size).greatest();
        if center[axis].abs() > half_size[axis] && (0..3).all(|other| other == axis || beyond[other] < 0.0) {
            let normal = convex.pose.rotation * Vec3::AXES[axis].toward(center);
            let face = Locus::face(convex.pose.origin + normal * half_size[axis], normal);
            return plane::mesh_over_face(
                finder,
                (mesh, pose, 1 - convex.side),
                &face,
                2 * axis as u32 + u32::from(center[axis] < 0.0),
            );
        }
    }
    let within = pose.own_pose(convex.pose);
    let near = match convex.form {
        Form::Capsule { half_height: 0.0, .. } => {
            solid.bounds().placed(&Pose { origin: within.origin, ..Pose::IDENTITY })
        }
        _ => solid.bounds().placed(&within),
    };
    let near = near.grown(finder.margins.reach);
    mesh.tree.search(
        |bounds| bounds.overlaps(&near),
        |index| {
            finder.note_effort();
            let facet = Facet::new(mesh, index);
            let (triangle, found) = (facet.convex(pose, 1 - convex.side), finder.found());
            convexes(finder, convex, &triangle);
            if finder.found() == found && finder.overlaps {
                triangle::pierce(finder, convex, &triangle);
            }
        },
    );
}

fn convexes(finder: &mut Finder, a: &Convex, b: &Convex) {
    match (&a.form, &b.form) {
        (&Form::Capsule { radius, half_height: 0.0 }, _) => sphere::collide(finder, a, radius, b),
        (_, &Form::Capsule { radius, half_height: 0.0 }) => sphere::collide(finder, b, radius, a),
        (Form::Polytope(first), Form::Polytope(second)) => {
            separation::collide(finder, [a, b], [first, second])
        }
        _ => rounded::collide(finder, a, b),
    }
}
