//! How bodies and cameras turn between keyframes.

use manyworlds_physics::{AsWritten, Simulation};
use manyworlds_shot::{Shot, Source};
use nalgebra::{UnitQuaternion, Vector3};

use crate::{build, try_build, warnings};

/// A body and a camera with the same keyframes, from 0 to 2 s.
fn turning(from: &str, to: &str, more: &str) -> String {
    let keys = format!(
        "animation = [{{ time = 0, rotation = {from} }}, {{ time = 1, position = [1, 0, 0] }}, {{ time = 2, rotation = {to} }}]"
    );
    format!("[[camera]]\nname = 'c'\n{keys}\n[[body]]\nname = 'b'\nbox = [1, 1, 1]\n{keys}\n{more}")
}

fn of_degrees(angles: Vector3<f64>) -> UnitQuaternion<f64> {
    UnitQuaternion::from_euler_angles(angles.x.to_radians(), angles.y.to_radians(), angles.z.to_radians())
}

#[test]
fn angles_turn_as_they_are_typed() {
    for (from, to) in [
        ([0, 0, 0], [0, 270, 0]),
        ([0, 0, 0], [0, 720, 0]),
        ([9, 170, 0], [9, -170, 0]),
        ([0, 10, 0], [360, 400, -90]),
    ] {
        let shot = build(&turning(&format!("{from:?}"), &format!("{to:?}"), ""), &[]);
        assert_eq!(warnings(&shot), "");
        let mut simulation = Simulation::new(&shot.scene);
        simulation.run_until(2.0, &AsWritten).unwrap();
        let [from, to] = [from, to].map(|it| Vector3::<i32>::from(it).cast::<f64>());
        for time in (0..=37).map(|step| f64::from(step) / 18.5) {
            let typed = of_degrees(from.lerp(&to, time / 2.0));
            for found in [simulation.recording().state(0, time).rotation, shot.cameras[0].pose(time).rotation]
            {
                assert!(found.angle_to(&typed) < 5e-5, "{to:?} at {time} s");
            }
        }
    }
}

#[test]
fn body_is_released_with_the_spin_that_its_angles_have_then() {
    let shot = build(&turning("[0, 0, 0]", "[720, 360, 0]", "release = 0.7"), &[]);
    let mut simulation = Simulation::new(&shot.scene);
    simulation.run_until(2.0, &AsWritten).unwrap();
    let spin = of_degrees(Vector3::y() * 126.0) * Vector3::x() * 360.0 + Vector3::y() * 180.0;
    assert!((simulation.recording().state(0, 2.0).spin.map(f64::to_degrees) - spin).norm() < 0.01);
}

#[test]
fn quaternions_and_the_angles_of_a_first_edition_store_take_the_shortest_turn() {
    let halfway = |shot: Shot| shot.cameras[0].pose(1.0).rotation.scaled_axis().y.to_degrees().round();
    assert_eq!(halfway(build(&turning("[0, 0, 0]", "[0, 0.7071, 0, -0.7071]", ""), &[])), -45.0);
    let text = format!("duration = 2\n{}", turning("[0, 0, 0]", "[0, 270, 0]", ""));
    let stored = Source { is_first_edition: true, ..Source::new("shot.toml", text) };
    assert_eq!(halfway(crate::build_stored(&stored).unwrap()), -45.0);
    assert_eq!(halfway(Shot::build(&stored, None).unwrap()), 135.0);
}

#[test]
fn turns_beyond_counting_are_refused() {
    let key =
        |at: i32| format!("{{ time = {at}, rotation = [0, {}, 0] }}", if at % 2 == 0 { 1e6 } else { -1e6 });
    let keys = Vec::from_iter((0..70).map(key)).join(", ");
    let error = try_build(&format!("[[camera]]\nname = 'c'\nanimation = [{keys}]"), &[]).unwrap_err();
    assert!(error.message.contains("turns too far"), "{error}");
}

#[test]
fn an_eased_span_follows_a_cubic_that_is_level_at_each_eased_end() {
    // Hermite's cubics, a quarter of the way along.
    for (first, last, share) in [("out", "in", 0.15625), ("both", "out", 0.109375), ("in", "both", 0.296875)]
    {
        let keys = format!(
            "{{ time = 0, position = [0, 0, 0], ease = '{first}' }}, {{ time = 1, position = [2, 0, 0], ease = '{last}' }}"
        );
        let shot = build(&format!("[[body]]\nname = 'b'\nsphere = 0.1\nanimation = [{keys}]"), &[]);
        let recording = crate::restart::play(&shot);
        assert!((recording.state(0, 0.25).position.x - 2.0 * share).abs() < 1e-4, "{first} {last}");
        assert!((recording.state(0, 1.0).position.x - 2.0).abs() < 1e-9);
    }
}
