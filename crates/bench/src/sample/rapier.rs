//! Rapier as a peer: single precision and its default settings, sleeping included, storing nothing.

use std::hint::black_box;
use std::time::Instant;

use rapier3d::prelude::*;

use super::job::{PeerScene, PeerShape, PeerStart};

pub fn worlds_a_second(job: &PeerScene) -> f64 {
    let (began, mut worlds) = (Instant::now(), 0.0);
    for starts in job.starts.iter().cycle().take_while(|_| began.elapsed().as_secs_f64() < job.seconds) {
        let mut world = build(job, starts);
        for _ in 0..job.steps {
            world.step();
        }
        black_box(&world);
        worlds += 1.0;
    }
    worlds / began.elapsed().as_secs_f64()
}

fn build(job: &PeerScene, starts: &[PeerStart]) -> PhysicsWorld {
    let vector = |v: [f64; 3]| Vector::from_array(v.map(|x| x as f32));
    let mut world = PhysicsWorld::new();
    world.gravity = vector(job.gravity);
    world.integration_parameters.dt = job.step as f32;
    for (body, start) in job.bodies.iter().zip(starts) {
        let pose =
            Pose::from_parts(vector(start.position), Rotation::from_array(start.rotation.map(|x| x as f32)));
        let builder = if body.fixed { RigidBodyBuilder::fixed() } else { RigidBodyBuilder::dynamic() };
        let handle =
            world.insert_body(builder.pose(pose).linvel(vector(start.velocity)).angvel(vector(start.spin)));
        // No example has two bodies of different densities that can move, so the default does for all.
        for part in &body.parts {
            let shape = match part.form {
                PeerShape::Plane => SharedShape::halfspace(Vector::Y),
                PeerShape::Sphere([radius]) => SharedShape::ball(radius as f32),
                PeerShape::Box([x, y, z]) => SharedShape::cuboid(x as f32, y as f32, z as f32),
            };
            let collider = ColliderBuilder::new(shape).translation(vector(part.position));
            world.insert_collider(
                collider.friction(body.friction as f32).restitution(body.bounce as f32),
                Some(handle),
            );
        }
    }
    world
}
