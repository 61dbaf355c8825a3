//! `pose`.

use crate::harness::Folder;

const WALKER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/skeletons/walker.bvh");
const RAIL: &str = "[[reach]]\njoint = 'LeftHand'\nposition = [0.4, 1.2, 1.3]\n";

#[test]
fn a_posed_hand_is_on_its_target_in_the_file() {
    let folder = Folder::new();
    folder.write("rail.toml", format!("{RAIL}during = ['28f', '32f']"));
    let ran = folder.run(&["pose", WALKER, "--targets", "rail.toml", "-o", "rail.bvh"], 0);
    assert_eq!(ran.stdout, "LeftHand reaches its target on frames 28 to 32\n");
    let again = folder.run(&["pose", "rail.bvh", "--targets", "rail.toml", "-o", "rail.csv", "--json"], 0);
    assert!(again.stdout.contains("\"met\":true"), "{}", again.stdout);
    let csv = folder.read("rail.csv");
    let row = csv.lines().find(|row| row.starts_with("30,") && row.contains("LeftHand")).unwrap();
    for (cell, wanted) in row.split(',').skip(3).zip([0.4, 1.2, 1.3]) {
        assert!((cell.parse::<f64>().unwrap() - wanted).abs() < 1e-3, "{row}");
    }
}

#[test]
fn a_target_out_of_reach_is_reported_and_the_nearest_pose_is_still_written() {
    let folder = Folder::new();
    folder.write("far.toml", RAIL.replace("1.2,", "9,"));
    let ran = folder.run(&["pose", WALKER, "--targets", "far.toml", "--method", "CCD", "-o", "far.glb"], 1);
    assert!(ran.stdout.starts_with("LeftHand cannot reach its target on frames 0 to 60"), "{}", ran.stdout);
    let seen: serde_json::Value = folder.run(&["inspect", "far.glb", "--json"], 0).stdout.parse().unwrap();
    assert_eq!((seen["joints"].as_u64(), seen["frames"].as_u64()), (Some(17), Some(61)));
}

#[test]
fn the_skeleton_is_never_overwritten() {
    let folder = Folder::new();
    folder.write("rail.toml", RAIL);
    folder.write("walk.bvh", std::fs::read(WALKER).unwrap());
    folder.run(&["pose", "walk.bvh", "--targets", "rail.toml", "-o", "./walk.bvh"], 2);
    assert_eq!(folder.read("walk.bvh"), std::fs::read_to_string(WALKER).unwrap());
}
