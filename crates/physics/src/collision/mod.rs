//! The narrow phase: the features by which two colliders touch, or soon may. All of it is plain `f64`.

mod chord;
mod clip;
mod convex;
mod depenetration;
mod feature;
mod gjk;
mod hollow;
mod manifold;
mod mesh_mesh;
mod plane;
mod reduce;
mod rim;
mod rounded;
mod separating_axis;
mod sphere;
mod support_face;
mod torus;
mod triangle;

pub(crate) use chord::Chord;
use convex::{Convex, Form, PiecePair};
pub(crate) use depenetration::{DeepOverlap, ExitPath};
use feature::Locus;
pub(crate) use feature::{ContactPoint, Feature, LocalFeature};
use hollow::Ball;
use manifold::Collector;
pub(crate) use manifold::{Manifold, Margins};
pub(crate) use reduce::reduce_manifold;
use torus::Torus;
use triangle::TrianglePolytope;

use crate::math::{Mat3, Pose, Vec3};
use crate::shape::{Collider, CollisionMesh, Piece, PieceShape, Zone};

/// Fills a manifold with the features of two placed colliders that are within `margins.reach`.
/// Only the second may be a plane.
pub(crate) fn probe(
    colliders: [&Collider; 2],
    poses: [&Pose; 2],
    margins: &Margins,
    manifold: &mut Manifold,
) {
    let [a, b] = Collider::as_they_meet(colliders, margins.slop);
    manifold.begin(poses, margins.reach);
    let mut collector = Collector::new(manifold, margins);
    if let Some(plane) = b.plane() {
        plane::collide(&mut collector, a, poses[0], &plane.placed(poses[1]));
    } else if let ([a], [b]) = (&a.pieces[..], &b.pieces[..]) {
        pieces(&mut collector, [a, b], poses);
    } else {
        collector.note_culling();
        a.search_pieces(b, &poses[1].own_pose(poses[0]), margins.reach, |pair| {
            pieces(&mut collector, pair, poses)
        });
    }
    manifold.finish();
}

fn pieces(collector: &mut Collector, [a, b]: [&Piece; 2], bodies: [&Pose; 2]) {
    let poses = [a.placed(bodies[0]), b.placed(bodies[1])];
    collector.begin_pieces([a.index, b.index]);
    match PiecePair::new([a, b], &poses) {
        PiecePair::Convex(a, b) => convexes(collector, &a, &b),
        PiecePair::Mixed(convex, mesh) => {
            let pieces = if convex.side == 0 { [a, b] } else { [b, a] };
            convex_and_mesh(collector, &convex, pieces, mesh, &poses[1 - convex.side])
        }
        PiecePair::Meshes(meshes) => mesh_mesh::collide(collector, meshes, poses.each_ref()),
        PiecePair::Other => torus_and_other(collector, [a, b], &poses),
    }
}

fn torus_and_other(collector: &mut Collector, pieces: [&Piece; 2], poses: &[Pose; 2]) {
    let side = usize::from(!matches!(pieces[0].shape, PieceShape::Torus { .. }));
    let PieceShape::Torus { rim, radius } = pieces[side].shape else { return };
    let (torus, other) = (Torus { rim, radius, pose: &poses[side], side }, &poses[1 - side]);
    match (&pieces[1 - side].shape, Convex::new(&pieces[1 - side].shape, other, 1 - side)) {
        (&PieceShape::Capsule { radius: own, half_height: 0.0 }, _) => {
            Ball { center: other.origin, radius: own, side: 1 - side, surface: torus.pose }
                .against_torus(collector, rim, radius)
        }
        (&PieceShape::Torus { rim, radius }, _) => {
            let tube = sphere::on_zone(&Zone::tube(rim, radius));
            torus.collide(collector, other, |_| tube);
        }
        (_, Some(convex)) => torus.collide(collector, other, |point| sphere::nearest(&convex, point)),
        // A mesh meets a ring's triangles.
        (_, None) => {}
    }
}

fn convex_and_mesh(
    collector: &mut Collector,
    convex: &Convex,
    [piece, other]: [&Piece; 2],
    mesh: &CollisionMesh,
    pose: &Pose,
) {
    if let (Form::Capsule { radius, half_height: 0.0 }, Some(hollow)) = (&convex.form, &other.hollow) {
        let ball = Ball {
            center: convex.pose.origin,
            radius: *radius,
            side: convex.side,
            surface: &(pose * &hollow.pose),
        };
        return ball.against_hollow(collector, hollow);
    }
    collector.note_culling();
    if let Some(half_size) = convex.half_size {
        // A prop on a table needs no more than it would on a plane.
        let bounds = mesh.tree.bounds().placed(&convex.pose.own_pose(pose));
        let (center, beyond) = (bounds.center(), bounds.center().abs() + bounds.half_size() - half_size);
        let axis = (center.abs() - half_size).greatest();
        if center[axis].abs() > half_size[axis] && (0..3).all(|other| other == axis || beyond[other] < 0.0) {
            let normal = convex.pose.rotation * Vec3::AXES[axis].toward(center);
            let face = Locus::face(convex.pose.origin + normal * half_size[axis], normal);
            let index = 2 * axis as u32 + u32::from(center[axis] < 0.0);
            return plane::mesh_over_face(collector, (other, mesh, pose, 1 - convex.side), &face, index);
        }
    }
    let mut within = pose.own_pose(convex.pose);
    if matches!(convex.form, Form::Capsule { half_height: 0.0, .. }) {
        // Turning a sphere's box would only make it larger.
        within.rotation = Mat3::IDENTITY;
    }
    // The box of a long piece that lies aslant holds far more than the piece, so each node is tried in both frames.
    let (own, back) = (piece.shape.bounds().grown(collector.margins.reach), within.inverse());
    let near = piece.shape.bounds().placed(&within).grown(collector.margins.reach);
    mesh.tree.search(
        |bounds| bounds.overlaps(&near) && bounds.placed(&back).overlaps(&own),
        |index| {
            collector.count_mesh_test();
            let polytope = TrianglePolytope::new(mesh, index);
            let (triangle, found) = (polytope.convex(pose, 1 - convex.side), collector.found());
            convexes(collector, convex, &triangle);
            if collector.found() == found && collector.overlaps {
                triangle::pierce(collector, convex, &triangle);
            }
        },
    );
}

fn convexes(collector: &mut Collector, a: &Convex, b: &Convex) {
    match (&a.form, &b.form) {
        (&Form::Capsule { radius, half_height: 0.0 }, _) => sphere::collide(collector, a, radius, b),
        (_, &Form::Capsule { radius, half_height: 0.0 }) => sphere::collide(collector, b, radius, a),
        (Form::Polytope(first), Form::Polytope(second)) => {
            separating_axis::collide(collector, [a, b], [first, second])
        }
        _ => rounded::collide(collector, a, b),
    }
}
