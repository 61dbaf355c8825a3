//! Budgets here are far longer than the work, so that no result depends on the clock.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use manyworlds_director::{Drag, DragTarget, Error};
use manyworlds_physics::BodyState;
use manyworlds_shot::Shot;
use manyworlds_worlds::{Motion, Recipe};
use nalgebra::{UnitQuaternion, Vector3};

use crate::{assert_near, example, shot, solved, tilt};

const AMPLE: Duration = Duration::from_secs(20);
const DIE: usize = 1;

fn played(shot: &Shot, recipe: &Recipe, body: usize, time: f64) -> BodyState {
    Motion::simulate(shot, recipe).unwrap().state(body, time)
}

fn at(position: Vector3<f64>) -> DragTarget {
    DragTarget { position: <[f64; 3]>::from(position).map(Some), rotation: None }
}

#[test]
fn a_sampled_die_follows_a_drag_at_any_time() {
    let shot = example("die");
    for (number, time) in (0..).zip([0.2, 0.5, 0.75, 1.0, 1.25, 3.0]) {
        let world = Recipe::sampled(0, number);
        let target = played(&shot, &world, DIE, time).position + Vector3::new(0.03, 0.0, -0.04);
        let mut drag = Drag::begin(Arc::clone(&shot), &world, DIE, time, &[]).unwrap();
        assert_eq!(drag.recipe(), world);
        drag.set_target(at(target));
        assert!((drag.gap().distance - 0.05).abs() < 1e-12 && !drag.gap().met);
        assert!(drag.update(AMPLE).met, "at {time} s");
        assert_near(played(&shot, &drag.recipe(), DIE, time).position, target.into(), 1e-3);
    }
}

#[test]
fn a_die_can_be_turned_where_it_rests() {
    let (shot, world) = (example("die"), Recipe::sampled(0, 1));
    let resting = played(&shot, &world, DIE, 3.0);
    let rotation = UnitQuaternion::from_axis_angle(&Vector3::y_axis(), 0.3) * resting.rotation;
    let mut drag = Drag::begin(Arc::clone(&shot), &world, DIE, 3.0, &[]).unwrap();
    drag.set_target(DragTarget { rotation: Some(rotation), ..at(resting.position) });
    assert!(drag.search(AMPLE, &AtomicBool::new(false), &mut |_| {}).met);
    let turned = played(&shot, &drag.recipe(), DIE, 3.0);
    assert_near(turned.position, resting.position.into(), 1e-3);
    assert!(turned.rotation.angle_to(&rotation).to_degrees() <= 1.0);
}

#[test]
fn a_pinned_key_holds_while_an_earlier_frame_is_dragged() {
    let shot = example("die");
    let world = solved(&shot).recipe;
    let target = played(&shot, &world, DIE, 0.25).position + Vector3::z() * 0.02;
    let mut drag = Drag::begin(Arc::clone(&shot), &world, DIE, 0.25, &shot.goals).unwrap();
    drag.set_target(at(target));
    assert!(drag.update(AMPLE).met);
    assert_near(played(&shot, &drag.recipe(), DIE, 0.25).position, target.into(), 1e-3);
    let end = played(&shot, &drag.recipe(), DIE, 3.0);
    assert_near(end.position, [1.0, 0.05, 0.1], 1e-3);
    assert!(tilt(&end) <= 1.0);
}

/// With its end pinned, the middle of a straight path moves half as far as its start may: 0.5 m.
#[test]
fn a_drag_too_far_stops_where_the_pins_and_limits_do() {
    let shot = shot(
        "duration = 2
        gravity = [0, 0, 0]
        body = [{ name = 'ball', sphere = 0.1, velocity = [1, 0, 0], vary = { position = 1, velocity = 5 } }]
        key = [{ body = 'ball', time = 2, position = [2, 0, 0] }]",
    );
    let mut drag = Drag::begin(Arc::clone(&shot), &Recipe::as_written(), 0, 1.0, &shot.goals).unwrap();
    drag.set_target(at(Vector3::new(1.0, 2.0, 0.0)));
    while !drag.update(Duration::from_millis(20)).stuck {
        assert_near(played(&shot, &drag.recipe(), 0, 2.0).position, [2.0, 0.0, 0.0], 1e-3);
    }
    assert!((drag.gap().distance - 1.5).abs() < 0.03, "{:?}", drag.gap());
}

#[test]
fn a_fixed_body_cannot_be_grabbed() {
    let grab = Drag::begin(example("die"), &Recipe::as_written(), 0, 1.0, &[]);
    assert!(matches!(grab, Err(Error::NotSimulated(name)) if name == "floor"));
}
