//! A hand throws a phone, which bounces twice and stops at the edge of frame on frame 1086.

use nalgebra::{Isometry3, Point3, Vector3};

use super::paths;
use crate::harness::{Folder, example};

const SUBFRAMES: usize = 50;

/// Of the phone's lowest corner, above the table.
fn height(pose: &Isometry3<f64>) -> f64 {
    let reach = (pose.rotation.inverse() * Vector3::y()).abs().dot(&Vector3::new(0.075, 0.0045, 0.036));
    pose.translation.y - reach - 0.75
}

#[test]
fn the_phone_leaves_the_hand_bounces_twice_and_stops_at_the_edge_of_frame_on_time() {
    let folder = Folder::new();
    folder.run(&["solve", &example("phone"), "-o", "take.csv", "--subframes", &SUBFRAMES.to_string()], 0);
    let take = paths(&folder, "take.csv");
    let (hand, phone, key) = (&take["hand"], &take["phone"], |frame: usize| (frame - 1001) * SUBFRAMES);
    let apart = |a: &Isometry3<f64>, b: &Isometry3<f64>| (a.translation.vector - b.translation.vector).norm();

    let grip = Isometry3::translation(0.35, 0.022, 0.0);
    assert!((0..key(1057)).all(|key| apart(&(hand[key] * grip), &phone[key]) < 3e-5));

    // A viewer sees a flight that lasts two frames. The first is the throw itself.
    let spells = phone.chunk_by(|a, b| (height(a) > 1e-3) == (height(b) > 1e-3));
    let flights = spells.filter(|spell| height(&spell[0]) > 1e-3 && spell.len() >= 2 * SUBFRAMES);
    assert_eq!(flights.count(), 1 + 2);

    let end = &phone[key(1100)];
    assert!(height(end).abs() < 1e-3 && apart(&phone[key(1086)], end) < 1e-5);
    assert!(apart(&phone[key(1085)], end) > apart(&phone[key(1086)], end), "it stops early");

    let eye =
        Isometry3::look_at_rh(&Point3::new(-0.2, 1.5, 1.9), &Point3::new(-0.2, 0.85, 0.0), &Vector3::y());
    let seen = eye * Point3::from(end.translation.vector);
    let across = 0.5 + seen.x / -seen.z / (2.0 * 16_f64.to_radians().tan() * 16.0 / 9.0);
    assert!((across - 0.93).abs() < 0.01, "it stops at {across} of the picture's width");
}
