//! Bounces.

use manyworlds_physics::*;
use nalgebra::Vector3;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::build::*;

#[test]
fn dropped_ball_strikes_at_the_times_that_its_restitution_gives() {
    let (height, bounce) = (1.0, 0.8);
    let world = play(
        under_gravity([
            floor().made_of(0.5, bounce),
            ball("b", 0.1).at(v(0.0, height + 0.1, 0.0)).made_of(0.5, bounce),
        ]),
        6.0,
    );
    let (mut speed, mut time) = ((2.0 * G * height).sqrt(), (2.0 * height / G).sqrt());
    for impact in &world.simulation.recording().impacts()[..10] {
        assert_near(impact.time, time, 1e-10);
        assert_near(
            impact.impulse,
            world.scene.blueprint().bodies[1].mass.mass * (1.0 + bounce) * speed,
            1e-8,
        );
        speed *= bounce;
        time += 2.0 * speed / G;
    }
    assert!(world.is_asleep(1));
}

#[test]
fn struck_ball_leaves_along_the_line_of_centres() {
    let cue = ball("cue", 0.028).at(v(-1.0, 0.0, 0.0)).moving(v(100.0, 0.0, 0.0), STILL);
    let world = play(
        weightless([cue, ball("red", 0.028).at(v(0.0, 0.0, 0.028))].map(|ball| ball.made_of(0.0, 1.0))),
        0.1,
    );
    let line = v(0.75_f64.sqrt(), 0.0, 0.5);
    assert_near((world.end(1).velocity - line * (100.0 * line.x)).norm(), 0.0, 1e-6);
}

#[test]
fn blow_passes_along_a_row_of_balls_whether_or_not_they_touch() {
    for gap in [0.0, 1e-6, 1e-3] {
        let row = (1..6).map(|i| ball(&format!("b{i}"), 0.05).at(v(f64::from(i) * (0.1 + gap), 0.0, 0.0)));
        let first = ball("b0", 0.05).at(v(-0.2, 0.0, 0.0)).moving(v(1.0, 0.0, 0.0), STILL);
        let world = play(
            weightless(Vec::from_iter([first].into_iter().chain(row).map(|ball| ball.made_of(0.0, 1.0)))),
            1.0,
        );
        for body in 0..6 {
            assert_near(world.end(body).velocity.x, if body == 5 { 1.0 } else { 0.0 }, 1e-9);
        }
    }
}

#[test]
fn ball_that_grips_in_a_bounce_leaves_at_five_sevenths_of_its_level_speed() {
    let thrown = ball("b", 0.1).at(v(0.0, 0.5, 0.0)).moving(v(1.0, -3.0, 0.0), STILL);
    let end = play(weightless([floor(), thrown].map(|body| body.made_of(0.9, 0.6))), 0.5).end(1);
    assert_near((end.velocity - v(5.0 / 7.0, 1.8, 0.0)).norm(), 0.0, 1e-9);
}

#[test]
fn cube_that_lands_flat_bounces_straight_up() {
    let cube = cuboid("b", [0.1; 3]).at(v(0.0, 0.5, 0.0)).moving(v(0.0, -2.0, 0.0), STILL);
    let end = play(weightless([floor(), cube].map(|body| body.made_of(0.5, 0.5))), 0.5).end(1);
    assert_near((end.velocity - v(0.0, 1.0, 0.0)).norm() + 0.1 * end.spin.norm(), 0.0, 5e-3);
}

#[test]
fn slender_rod_with_friction_and_full_bounce_gains_no_energy() {
    let mut rng = StdRng::seed_from_u64(1);
    for seed in 0..200 {
        let rod = cuboid("rod", [0.5, 0.02, 0.02]).at(v(0.0, 0.4, 0.0)).turned(random_vector(&mut rng, 3.0));
        let rod = rod.moving(v(rng.random_range(-3.0..3.0), -2.0, 0.0), STILL);
        let impact = ImpactLimits { tilt: 0.2, bounce: 0.1 };
        let blueprint = Blueprint { impact, ..weightless([floor(), rod].map(|body| body.made_of(0.8, 1.0))) };
        let world = play_with(blueprint, 0.3, &drawn(seed));
        assert!(world.energy(0.3) < world.energy(0.0) * (1.0 + 1e-3), "seed {seed}");
    }
}

#[test]
fn tilted_normal_stays_within_its_limit_and_a_graze_still_parts() {
    let (tilt, mut widest) = (0.1, 0.0_f64);
    for seed in 0..200 {
        let bounce_off = |velocity| {
            let bodies = [floor(), ball("b", 0.1).at(v(0.0, 0.11, 0.0)).moving(velocity, STILL)]
                .map(|body| body.made_of(0.0, 0.5));
            let world = play_with(
                Blueprint { impact: ImpactLimits { tilt, bounce: 0.0 }, ..weightless(bodies) },
                1.0,
                &drawn(seed),
            );
            assert_eq!(world.simulation.recording().impacts().len(), 1);
            world.end(1).velocity
        };
        let fall = v(0.0, -2.0, 0.0);
        widest = widest.max((bounce_off(fall) - fall).angle(&Vector3::y()));
        assert!(bounce_off(v(10.0, -0.1, 0.0)).y > 0.0);
    }
    assert!((0.9 * tilt..=tilt).contains(&widest), "{widest}");
}

#[test]
fn nothing_passes_through_a_thin_wall_or_a_sheet() {
    let mut rng = StdRng::seed_from_u64(2);
    for round in 0..6 * KINDS {
        let wall = if (round / KINDS).is_multiple_of(2) {
            cuboid("wall", [40.0, 0.002, 40.0]).fixed()
        } else {
            terrain(40.0, 3, |_, _| 0.0)
        };
        let velocity = v(0.0, -100.0, 0.0) + random_vector(&mut rng, 30.0);
        let body = random_body(&mut rng, "b", round % KINDS, 0.02)
            .at(v(0.0, 0.77, 0.0))
            .moving(velocity, random_vector(&mut rng, 60.0));
        let world = play(weightless([wall, body]), 0.05);
        assert!(world.times(50).all(|time| world.center(1, time).y > 0.0), "round {round}");
    }
}
