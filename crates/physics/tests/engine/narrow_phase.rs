//! The narrow phase against Parry's, on random pairs.

use std::sync::Arc;

use manyworlds_physics::*;
use nalgebra::{Isometry3, Vector3};
use parry3d_f64::math::{Pose, Vector};
use parry3d_f64::shape::SharedShape;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::build::*;

const KINDS: [&str; 7] = ["sphere", "box", "capsule", "cylinder", "hull", "mesh", "plane"];

/// One shape, for each engine.
fn shape(rng: &mut StdRng, name: &str, kind: &str) -> (Body, SharedShape) {
    let [a, b, c] = [(); 3].map(|()| rng.random_range(0.05..0.15));
    match kind {
        "sphere" => (ball(name, a), SharedShape::ball(a)),
        "box" => (cuboid(name, [2.0 * a, 2.0 * b, 2.0 * c]), SharedShape::cuboid(a, b, c)),
        "capsule" => (capsule(name, a, 2.0 * b), SharedShape::capsule_y(b, a)),
        "cylinder" => (cylinder(name, a, 2.0 * b), SharedShape::cylinder(b, a)),
        "hull" => {
            let tips = [Vector::X * a, Vector::Y * b, Vector::Z * c];
            (
                octahedron(name, [a, b, c]),
                SharedShape::convex_hull(&[tips, tips.map(|tip| -tip)].concat()).unwrap(),
            )
        }
        "mesh" => {
            let (vertices, triangles) = lathed(&[(a, 0.0), (a + 0.03, b), (a - 0.03, b)], 9);
            let points = vertices.iter().map(|&vertex| Vector::from_array(vertex.into())).collect();
            (mesh(name, vertices, triangles.clone(), true), SharedShape::trimesh(points, triangles).unwrap())
        }
        _ => (Body { id: name.into(), ..floor() }, SharedShape::halfspace(Vector::Y)),
    }
}

fn pose(pose: &Isometry3<f64>) -> Pose {
    Pose::new(
        Vector::from_array(pose.translation.vector.into()),
        Vector::from_array(pose.rotation.scaled_axis().into()),
    )
}

/// Two bodies drift together. Where the engine has them strike, Parry must find them touching, along the same
/// normal; and before then, never overlapping.
#[test]
fn every_pair_of_shapes_strikes_when_and_where_parry_finds_them_touching() {
    let mut rng = StdRng::seed_from_u64(3);
    for (first, second) in (0..6).flat_map(|i| (i..7).map(move |j| (KINDS[i], KINDS[j]))) {
        // A cylinder's rim is rounded by 2% where it meets an edge.
        let is_rounded =
            (first == "cylinder" && second != "plane") || (second == "cylinder" && first != "sphere");
        let (tolerance, mut strikes) = (if is_rounded { 0.42 * 0.02 * 0.15 * 2.0 } else { 1e-5 }, 0);
        for round in 0..40 {
            let ((a, parry_a), (b, parry_b)) = (shape(&mut rng, "a", first), shape(&mut rng, "b", second));
            // Parry cannot set triangles against a plane, but only their hull can touch one.
            let hull = parry_a
                .as_trimesh()
                .filter(|_| second == "plane")
                .and_then(|mesh| SharedShape::convex_hull(mesh.vertices()));
            let parry_a = hull.unwrap_or(parry_a);
            let a =
                a.at(v(0.0, 0.7, 0.0) + random_vector(&mut rng, 0.06)).turned(random_vector(&mut rng, 3.0));
            let b = if second == "plane" {
                b
            } else {
                b.turned(random_vector(&mut rng, 3.0)).moving(Vector3::zeros(), random_vector(&mut rng, 3.0))
            };
            let scene = Arc::new(Scene::new(weightless([
                a.moving(v(0.0, -1.0, 0.0), random_vector(&mut rng, 3.0)),
                b,
            ])));
            let mut simulation = Simulation::new(&scene);
            simulation.run_until(1.0, &AsWritten).unwrap();
            let recording = simulation.recording();
            let place = |body, time| {
                let state = recording.state(body, time);
                pose(&Isometry3::from_parts(state.position.into(), state.rotation))
            };
            let contact = |time| {
                parry3d_f64::query::contact(&place(1, time), &*parry_b, &place(0, time), &*parry_a, 0.01)
                    .unwrap()
            };
            let end = recording.touches().first().map_or(1.0, |touch| touch.start);
            let label = format!("{first} on {second}, round {round}");
            for time in (0..50).map(|i| end * f64::from(i) / 50.0) {
                assert!(contact(time).is_none_or(|contact| contact.dist > -tolerance - 1e-4), "{label}");
            }
            let Some(impact) = recording.impacts().first().filter(|impact| impact.time == end) else {
                continue;
            };
            let contact = contact(end - 1e-5).expect(&label);
            let normal =
                Vector3::from(contact.normal1.to_array()) * if impact.bodies[0] == 0 { 1.0 } else { -1.0 };
            assert!(
                (contact.dist - 1e-5 * impact.speed).abs() < tolerance,
                "{label}: {impact:?}, but {contact:?}"
            );
            assert!(
                is_rounded || normal.angle(&impact.normal) < 0.02,
                "{label}: {normal} is not {}",
                impact.normal
            );
            strikes += 1;
        }
        assert!(strikes >= 20, "{first} struck {second} only {strikes} times");
    }
}
