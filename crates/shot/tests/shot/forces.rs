//! Keyed gravity, fields, and the keys that restrain a body.

use manyworlds_physics::{AsWritten, BodyState, Simulation};

use crate::{assert_near, build, try_build, warnings};

const BALL: &str = "[[body]]\nname = 'ball'\nsphere = 0.1\nmass = 2\n";

/// Of the last body, after 2 s.
fn end(text: &str) -> BodyState {
    let shot = build(text, &[]);
    assert_eq!(warnings(&shot), "");
    let mut simulation = Simulation::new(&shot.scene);
    simulation.run_until(2.0, &AsWritten).unwrap();
    simulation.recording().state(shot.bodies.len() - 1, 2.0)
}

#[test]
fn gravity_is_keyed_by_frames() {
    let keys = "gravity = [{ time = '12f', value = [0, 0, 0] }, { time = '24f', value = [4, 0, 0] }]";
    assert_near(end(&format!("{keys}\n{BALL}")).velocity, [5.0, 0.0, 0.0]);
}

#[test]
fn field_moves_every_body_unless_it_names_some() {
    let shot = format!(
        "gravity = [0, 0, 0]\n{}position = [0, 5, 0]\n{BALL}[[field]]\n",
        BALL.replace("ball", "other")
    );
    assert_near(end(&format!("{shot}force = [0, 0, 3]\nduring = [0, 1]")).velocity, [0.0, 0.0, 1.5]);
    assert_near(end(&format!("{shot}center = [-1, 0, 0]\nstrength = 3")).velocity, [3.0, 0.0, 0.0]);
    assert_near(end(&format!("{shot}force = [0, 0, 3]\nbodies = 'other'")).velocity, [0.0; 3]);
}

#[test]
fn field_that_says_too_little_or_too_much_is_refused() {
    for (keys, cause) in [
        ("center = [0, 0, 0]", "needs `force`"),
        ("strength = 1", "needs `center`"),
        ("force = [1, 0, 0]\nfalloff = 2", "needs `center`"),
        ("force = [1, 0, 0]\naxis = 'y'", "goes with `strength`"),
        ("force = [1, 0, 0]\ninward = 1", "needs `axis`"),
    ] {
        let error = try_build(&format!("{BALL}[[field]]\n{keys}"), &[]).err().unwrap();
        assert!(error.message.contains(cause), "{error}");
    }
}

#[test]
fn keys_that_restrain_a_body_do_as_they_say() {
    assert_near(end(&format!("{BALL}asleep = true")).position, [0.0; 3]);
    assert_near(end(&format!("{BALL}held = [0, '24f']")).velocity, [0.0, -9.81, 0.0]);
    assert_near(end(&format!("{BALL}held = [[1, 1.5], [0, 0.5]]")).velocity, [0.0, -4.905, 0.0]);
    assert_near(end(&format!("{BALL}damping = {{ linear = 10 }}")).velocity, [0.0, -0.981, 0.0]);
    let floor = "[[body]]\nname = 'floor'\nplane = true\n";
    assert_near(end(&format!("{floor}{BALL}collider = false")).velocity, [0.0, -19.62, 0.0]);
    let torque = "lock_rotation = [true, false, true]\n[[torque]]\nbody = 'ball'\ntorque = [0.004, 0.004, 0]";
    assert_near(end(&format!("{BALL}{torque}")).spin, [0.0, 1.0, 0.0]);
}
