//! The coefficients of a pair, static friction, and the rolling and spinning friction of round bodies.

use std::f64::consts::FRAC_PI_2;

use manyworlds_physics::*;

use crate::build::*;

fn with(mut body: Body, change: impl FnOnce(&mut Material)) -> Body {
    change(&mut body.material);
    body
}

fn round(body: Body, radius: f64) -> Body {
    with(body, |it| it.rolling_radius = Some(radius))
}

/// A slab that slides and a ball that drops, over a floor of other coefficients than theirs.
fn sliding_and_dropping(of_floor: Option<Combine>, of_props: Option<Combine>) -> Blueprint {
    let ruled = |body, rule| with(body, |it| (it.friction_combine, it.bounce_combine) = (rule, rule));
    let slab = cuboid("slab", [0.3, 0.05, 0.3]).at(v(0.0, 0.025, 0.0)).moving(v(2.0, 0.0, 0.0), STILL);
    let [slab, ball] =
        [slab, ball("ball", 0.1).at(v(0.0, 1.1, 2.0))].map(|it| ruled(it.made_of(0.4, 0.5), of_props));
    under_gravity([ruled(floor().made_of(0.8, 0.9), of_floor), slab, ball])
}

/// By how fast the slab slows, and how fast the ball leaves the floor.
#[track_caller]
fn assert_coefficients(blueprint: Blueprint, friction: f64, bounce: f64) {
    let (world, fall) = (play(blueprint, 0.6), (2.0 / G).sqrt());
    assert_near((2.0 - world.at(1, 0.2).velocity.x) / (0.2 * G), friction, 2e-3);
    assert_near(world.at(2, fall + 1e-4).velocity.y / (G * fall), bounce, 2e-3);
}

#[test]
fn pair_combines_by_the_rule_that_either_gives_and_of_two_by_the_first_of_mean_min_max_and_product() {
    use Combine::*;
    let rules = [(Mean, 0.6, 0.7), (Min, 0.4, 0.5), (Max, 0.8, 0.9), (Product, 0.32, 0.45)];
    assert_coefficients(sliding_and_dropping(None, None), 0.6, 0.7);
    for (index, &(rule, friction, bounce)) in rules.iter().enumerate() {
        for other in rules[index..].iter().map(|it| Some(it.0)).chain([None]) {
            assert_coefficients(sliding_and_dropping(Some(rule), other), friction, bounce);
            assert_coefficients(sliding_and_dropping(other, Some(rule)), friction, bounce);
        }
    }
}

#[test]
fn last_pair_that_holds_both_bodies_gives_each_coefficient() {
    let pair = |a: &[usize], b: &[usize], friction, bounce| PairMaterial {
        bodies: [a.to_vec(), b.to_vec()],
        friction,
        bounce,
    };
    let pairs = vec![
        pair(&[0], &[1, 2], Some(0.1), Some(0.2)),
        pair(&[1, 2], &[0], Some(0.3), None),
        pair(&[0, 1], &[2], Some(0.9), None),
        pair(&[1], &[2], Some(0.0), Some(0.0)),
    ];
    assert_coefficients(Blueprint { pairs, ..sliding_and_dropping(None, None) }, 0.3, 0.2);
}

#[test]
fn box_holds_up_to_its_static_friction_and_once_moving_slides_by_its_kinetic_one() {
    let speed_after = |tangent: f64, start: f64| {
        let slab = cuboid("b", [0.3, 0.1, 0.3]).at(v(0.0, 0.05, 0.0)).moving(v(start, 0.0, 0.0), STILL);
        let bodies =
            [floor(), slab].map(|body| with(body.made_of(0.3, 0.0), |it| it.static_friction = Some(0.6)));
        play(Blueprint { gravity: G * v(tangent, -1.0, 0.0), ..under_gravity(bodies) }, 2.0).end(1).velocity.x
    };
    assert_near(speed_after(0.58, 0.0), 0.0, 1e-6);
    assert_near(speed_after(0.58, 0.1), 0.1 + 2.0 * G * 0.28, 0.01);
    assert_near(speed_after(0.65, 0.0), 2.0 * G * 0.35, 0.07);
}

fn rolling_ball(radius: f64) -> Body {
    let speed = radius.sqrt();
    round(ball("b", radius), radius)
        .at(v(0.0, radius, 0.0))
        .moving(v(speed, 0.0, 0.0), v(0.0, 0.0, -speed / radius))
}

#[test]
fn round_body_of_any_size_stops_where_a_fiftieth_of_its_radius_says() {
    for radius in [0.01, 0.1, 2.0] {
        let world = play(under_gravity([floor(), rolling_ball(radius)]), 16.0 * radius.sqrt());
        assert_near(world.end(1).position.x / radius, 0.7 / (0.02 * G), 0.01);
        assert!(world.is_asleep(1));
    }
}

#[test]
fn length_that_either_body_gives_replaces_that_of_a_round_one_and_is_halved() {
    let slowing = |of_floor, of_ball| {
        let bodies = [(floor(), of_floor), (rolling_ball(1.0), of_ball)];
        let bodies = bodies.map(|(body, length)| with(body, |it| it.rolling_friction = length));
        (1.0 - play(under_gravity(bodies), 1.0).end(1).velocity.x) / (G * 5.0 / 7.0)
    };
    assert_near(slowing(None, Some(0.0)), 0.0, 1e-6);
    assert_near(slowing(Some(0.0), None), 0.0, 1e-6);
    assert_near(slowing(None, Some(0.06)), 0.03, 1e-4);
    assert_near(slowing(Some(0.02), Some(0.06)), 0.04, 1e-4);
}

#[test]
fn being_round_changes_no_bounce_and_nothing_on_a_floor_with_no_friction() {
    let thrown = ball("b", 0.1).at(v(0.0, 1.0, 0.0)).moving(v(1.0, 0.0, 0.0), v(2.0, 9.0, 0.0));
    for (friction, bounce) in [(0.5, 0.8), (0.0, 0.0)] {
        let end = |body: Body| {
            play(under_gravity([floor(), body].map(|it| it.made_of(friction, bounce))), 2.0).end(1)
        };
        assert_eq!(end(round(thrown.clone(), 0.1)), end(thrown.clone()));
    }
}

#[test]
fn ball_rests_on_a_slope_below_its_rolling_resistance_on_any_heading() {
    for heading in [0.0_f64, 0.8, 2.0] {
        let speed = |tangent: f64| {
            let gravity = G * v(tangent * heading.cos(), -1.0, tangent * heading.sin());
            let bodies = [floor(), round(ball("b", 0.1), 0.1).at(v(0.0, 0.1, 0.0))];
            play(Blueprint { gravity, ..under_gravity(bodies) }, 2.0).end(1).velocity.norm()
        };
        assert_near(speed(0.018), 0.0, 1e-6);
        assert_near(speed(0.023), 2.0 * G * 0.003 * 5.0 / 7.0, 2e-3);
    }
}

#[test]
fn tossed_coin_of_any_size_is_at_rest_within_eight_seconds() {
    for (seed, radius) in (0..40).zip([0.005, 0.012, 0.03, 0.1].into_iter().cycle()) {
        let vary = Vary { rotation: v(3.0, 3.0, 3.0), spin: v(15.0, 15.0, 15.0), ..Vary::default() };
        let coin =
            Body { vary, ..round(cylinder("coin", radius, radius / 6.0), radius).at(v(0.0, 0.3, 0.0)) };
        assert!(play_with(under_gravity([floor(), coin]), 8.0, &drawn(seed)).is_asleep(1), "seed {seed}");
    }
}

#[test]
fn rolled_coin_leans_ever_more_spirals_and_falls() {
    for (radius, lean) in [(0.012_f64, 0.2_f64), (0.012, 0.35), (0.1, 0.2)] {
        let (speed, half) = (2.0 * (G * radius).sqrt(), radius / 12.0);
        // It is started on its circle, which a thin disc goes round at this rate.
        let turning = 2.0 * G * (lean.tan() - half / radius) / (3.0 * speed);
        let (axis, height) = (v(0.0, -lean.sin(), lean.cos()), radius * lean.cos() + half * lean.sin());
        let coin = round(cylinder("coin", radius, 2.0 * half), radius)
            .turned(v(FRAC_PI_2 + lean, 0.0, 0.0))
            .at(v(0.0, height, 0.0))
            .moving(v(speed, 0.0, 0.0), axis * (-speed / radius) - v(0.0, turning, 0.0));
        let world = play(under_gravity([floor(), coin]), 100.0 * radius.sqrt());
        let highest = world.times(400).map(|time| world.at(1, time).position.y).fold(0.0, f64::max);
        assert!(highest < radius * (lean / 2.0).cos() + half * (lean / 2.0).sin(), "it stands up");
        let headings = Vec::from_iter(world.times(400).map(|time| world.at(1, time).velocity.xz()));
        let turns = headings.windows(2).filter(|it| it[1].norm() > 0.2 * speed);
        assert!(turns.map(|it| it[0].angle(&it[1])).sum::<f64>() > 6.0, "it does not spiral");
        assert_near(world.end(1).position.y, half, 0.02 * half);
        assert!(world.is_asleep(1));
    }
}

/// A coin 24 mm wide and 2 mm thick, just over the floor. It would stand at a lean of under 4.8°.
fn leaning_coin(degrees: f64) -> Body {
    let coin = round(cylinder("coin", 0.012, 0.002), 0.012);
    coin.turned(v(FRAC_PI_2 - degrees.to_radians(), 0.0, 0.0)).at(v(0.0, 0.0122, 0.0))
}

#[test]
fn coin_that_is_rolled_off_straight_with_a_lean_falls_flat() {
    for length in [None, Some(2.4e-4), Some(4.8e-4)] {
        for (lean, speed) in [8.0, 12.0, 20.0].into_iter().flat_map(|lean| [(lean, 0.6), (lean, 1.0)]) {
            let coin = leaning_coin(lean).moving(v(speed, 0.0, 0.0), v(0.0, 0.0, -speed / 0.012));
            let coin = with(coin, |it| (it.rolling_friction, it.spinning_friction) = (length, length));
            let world = play(under_gravity([floor(), coin]), 16.0);
            assert!(world.end(1).position.y < 0.0011, "{lean}° at {speed} m/s, with {length:?}");
            assert!(world.is_asleep(1));
        }
    }
}

#[test]
fn coin_that_is_spun_on_its_edge_comes_down() {
    for (lean, spin) in [(5.0, 35.0), (5.0, 100.0), (10.0, 100.0)] {
        let world = play(under_gravity([floor(), leaning_coin(lean).moving(STILL, v(0.0, spin, 0.0))]), 8.0);
        assert_near(world.end(1).position.y, 0.001, 2e-5);
        assert!(world.is_asleep(1));
    }
}
