//! After approval, the table moves 10 cm and the prop is remodelled.

use nalgebra::Vector3;
use serde_json::{Value, json};

use super::paths;
use crate::harness::{Folder, example};

#[test]
fn a_take_follows_its_table_and_leaves_the_ball_alone() {
    let folder = Folder::new();
    folder.run(&["solve", &example("table"), "-o", "take.worlds"], 0);
    folder.run(&["export", "take.worlds", "-o", "approved.csv"], 0);
    let ran = folder
        .run(&["solve", &example("table-moved"), "--like", "take.worlds", "-o", "new.csv", "--json"], 0);
    let (approved, new) = (paths(&folder, "approved.csv"), paths(&folder, "new.csv"));
    assert_eq!(approved["ball"], new["ball"]);

    let end = new["spool"].last().unwrap();
    assert!((end.translation.vector - Vector3::new(0.2, 0.79, 0.05)).norm() <= 1.1e-3, "{end}");
    assert!((end.rotation * Vector3::y()).y > 1_f64.to_radians().cos());
    let pairs = || approved["spool"].iter().zip(&new["spool"]);
    let distance =
        pairs().map(|(a, b)| (a.translation.vector - b.translation.vector).norm()).fold(0.0, f64::max);
    let angle = pairs().map(|(a, b)| a.rotation.angle_to(&b.rotation).to_degrees()).fold(0.0, f64::max);
    assert!(distance < 0.12 && angle < 30.0, "it strays by {distance} m and {angle}°");

    let report = &serde_json::from_str::<Value>(&ran.stdout).unwrap()["worlds"][0];
    let stray = &report["strays"][0];
    assert_eq!(
        (&report["kept"], &stray["body"], &stray["frame"]),
        (&json!(["ball"]), &json!("spool"), &json!(1002))
    );
    assert!((stray["distance"].as_f64().unwrap() - distance).abs() < 1e-9);
    assert!((stray["angle"].as_f64().unwrap() - angle).abs() < 1e-4);
}
