//! Rays, against Parry's.

use manyworlds_physics::*;
use nalgebra::{Isometry3, Vector3};
use parry3d_f64::math::Vector;
use parry3d_f64::query::Ray;
use parry3d_f64::shape::SharedShape;
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::build::*;

#[test]
fn rays_meet_every_shape_where_parry_has_them() {
    let point = |p: Vector3<f64>| Vector::new(p.x, p.y, p.z);
    let (vertices, triangles) = lathed(&[(0.0, -0.5), (0.6, -0.5), (0.2, 0.0), (0.6, 0.5), (0.0, 0.5)], 12);
    let spool =
        SharedShape::trimesh(vertices.iter().copied().map(point).collect(), triangles.clone()).unwrap();
    let shapes = [
        (floor(), SharedShape::halfspace(Vector::Y)),
        (ball("b", 0.5), SharedShape::ball(0.5)),
        (capsule("b", 0.3, 0.8), SharedShape::capsule_y(0.4, 0.3)),
        (cylinder("b", 0.4, 0.6), SharedShape::cylinder(0.3, 0.4)),
        (cuboid("b", [0.4, 0.8, 1.2]), SharedShape::cuboid(0.2, 0.4, 0.6)),
        (mesh("b", vertices, triangles, true), spool),
    ];
    let rng = &mut StdRng::seed_from_u64(1);
    for (body, shape) in shapes {
        let (scene, mut hits) = (Scene::new(weightless([body])), 0);
        for _ in 0..300 {
            let pose = Isometry3::new(random_vector(rng, 2.0), random_vector(rng, 2.0));
            let origin = random_vector(rng, 2.0);
            let direction = random_vector(rng, 0.7) - origin;
            let expected = shape.cast_local_ray(&Ray::new(point(origin), point(direction)), f64::MAX, true);
            let found =
                scene.ray(0, &pose, pose.transform_point(&origin.into()).coords, pose.rotation * direction);
            // Parry finds a ray's way to a capsule or a cylinder by iteration.
            assert_near(found.unwrap_or(-1.0), expected.unwrap_or(-1.0), 1e-4);
            hits += usize::from(found.is_some());
        }
        assert!((1..300).contains(&hits), "some rays should hit and some miss: {hits}");
    }
}
