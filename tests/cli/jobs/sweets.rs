//! Forty sweets pour into a bowl in slow motion, and one ends with its logo to the camera.

use nalgebra::{Isometry3, Point3, Vector3};
use serde_json::Value;

use super::paths;
use crate::harness::{Folder, example};

const RADIUS: f64 = 0.011;
const HEIGHT: f64 = 0.009;

fn holds(sweet: &Isometry3<f64>, point: &Point3<f64>) -> bool {
    let own = sweet.inverse_transform_point(point);
    own.y.abs() < HEIGHT / 2.0 && own.x.hypot(own.z) < RADIUS
}

#[test]
fn one_sweet_of_forty_ends_with_its_logo_to_the_camera_and_nothing_before_it() {
    let folder = Folder::new();
    let ran = folder.run(&["solve", &example("sweets"), "-o", "take.csv", "--json"], 0);
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    let (paths, name) =
        (paths(&folder, "take.csv"), report["worlds"][0]["goals"][0]["body"].as_str().unwrap());
    assert_eq!((paths.len(), paths[name].len()), (40, 145));

    let (camera, [.., before, hero]) = (Point3::new(0.0, 0.24, 0.2), &paths[name][..]) else { panic!() };
    let sight = camera.coords - hero.translation.vector;
    assert!((hero.rotation * Vector3::y()).angle(&sight).to_degrees() <= 5.0);
    assert!((hero.translation.vector - before.translation.vector).norm() < 0.002 / 96.0);
    assert!(hero.translation.vector.xz().norm() < 0.08, "it is in the bowl");

    let others = Vec::from_iter(paths.iter().filter(|it| it.0 != name).map(|it| it.1[144]));
    for [x, z] in [[0.0, 0.0], [-0.005, -0.005], [-0.005, 0.005], [0.005, -0.005], [0.005, 0.005]] {
        let logo = hero * Point3::new(x, HEIGHT / 2.0, z);
        let mut line = (1..200).map(|step| logo + (camera - logo).normalize() * 0.0005 * f64::from(step));
        assert!(!line.any(|point| others.iter().any(|other| holds(other, &point))), "({x}, {z}) is hidden");
    }

    // The first sweet is in the air at frame 2. A frame is 1/96 s, at a quarter of the speed.
    let heights = Vec::from_iter(paths["sweet.1"][..3].iter().map(|pose| pose.translation.y));
    assert!(((heights[0] - 2.0 * heights[1] + heights[2]) * 96.0 * 96.0 + 9.81).abs() < 1e-6);
}
