//! Ragdolls, from a shot to its exported files.

use manyworlds_shot::{Shot, VisualShape};
use nalgebra::Vector3;

use crate::harness::{Folder, example};
use crate::jobs::paths;

#[test]
fn walker_falls_down_the_stairs_and_ends_on_its_back_in_the_region() {
    let folder = Folder::new();
    folder.run(&["solve", &example("stairs"), "-o", "fall.csv"], 0);
    let paths = paths(&folder, "fall.csv");
    let (walking, end) = (paths["walker"][12], paths["walker"].last().unwrap());
    // The clip walks at 1.15 m/s.
    assert!((walking.translation.z - (0.5 * 1.15 - 1.2)).abs() < 1e-3, "{walking}");
    assert!((end.rotation * Vector3::z()).angle(&Vector3::y()) < 30_f64.to_radians(), "{end}");
    assert!(end.translation.x.abs() < 0.4 && (2.2..3.0).contains(&end.translation.z), "{end}");
    for (hip, knee) in paths["walker.LeftThigh"].iter().zip(&paths["walker.LeftShin"]) {
        assert!(((hip.translation.vector - knee.translation.vector).norm() - 0.43).abs() < 0.002);
    }
}

#[test]
fn capsules_take_their_girth_from_a_skin() {
    let (folder, clip) = (Folder::new(), example("stairs").replace("stairs.toml", "skeletons/walker.bvh"));
    let shot = |skeleton: &str, keys: &str| {
        format!("duration = 0.1\n[[ragdoll]]\nname = 'doll'\nskeleton = '{skeleton}'\nrelease = 0.1\n{keys}")
    };
    folder.write("fat.toml", shot(&clip, "joints = { Neck.radius = 0.2, LeftShin.radius = 0.1 }"));
    folder.run(&["simulate", "fat.toml", "-o", "fat.glb"], 0);
    folder.write("again.toml", shot("fat.glb", ""));
    let again = Shot::load(&folder.path("again.toml")).unwrap();
    for (name, expected) in [("doll.Neck", 0.2), ("doll.LeftShin", 0.1)] {
        let shape = &again.bodies[again.body(name).unwrap()].visuals[0].geometry;
        assert!(
            matches!(shape, VisualShape::Capsule { radius, .. } if (radius - expected).abs() < 0.003),
            "{shape:?}"
        );
    }
}
