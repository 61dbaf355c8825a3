//! Resting, sliding, rolling and stacking.

use std::f64::consts::FRAC_PI_2;

use manyworlds_physics::*;

use crate::build::*;

#[test]
fn box_sticks_under_the_friction_angle_and_slides_straight_over_it_on_any_heading() {
    for heading in [0.0_f64, 0.65, 2.0] {
        let down = v(heading.cos(), 0.0, heading.sin());
        let travel = |slope: f64| {
            let gravity = G * (slope.sin() * down - v(0.0, slope.cos(), 0.0));
            let bodies = [floor(), cuboid("b", [0.3, 0.1, 0.3]).at(v(0.0, 0.05, 0.0))];
            play(Blueprint { gravity, ..under_gravity(bodies) }, 3.0).end(1).position - v(0.0, 0.05, 0.0)
        };
        let (angle, steep) = (0.5_f64.atan(), 0.5_f64.atan() + 0.05);
        assert_near(travel(angle - 0.01).norm(), 0.0, 5e-5);
        assert_near((travel(steep) - down * (4.5 * G * (steep.sin() - 0.5 * steep.cos()))).norm(), 0.0, 2e-3);
    }
}

#[test]
fn sliding_sphere_rolls_on_at_five_sevenths_of_its_speed_and_a_cylinder_at_two_thirds() {
    for (body, kept) in
        [(ball("b", 0.1), 5.0 / 7.0), (cylinder("b", 0.1, 0.3).turned(v(FRAC_PI_2, 0.0, 0.0)), 2.0 / 3.0)]
    {
        let world =
            play(under_gravity([floor(), body.at(v(0.0, 0.1, 0.0)).moving(v(2.0, 0.0, 0.0), STILL)]), 2.0);
        assert_near(world.end(1).velocity.x, 2.0 * kept, 1e-3);
        world.times(100).for_each(|time| assert_near(world.at(1, time).position.y, 0.1, 1e-4));
    }
}

#[test]
fn sphere_rolls_down_a_slope_at_five_sevenths_of_g_sine() {
    let gravity = G * v(0.2_f64.sin(), -0.2_f64.cos(), 0.0);
    let world =
        play(Blueprint { gravity, ..under_gravity([floor(), ball("b", 0.1).at(v(0.0, 0.1, 0.0))]) }, 2.0);
    assert_near(world.end(1).position.x, 2.0 * gravity.x * 5.0 / 7.0, 1e-9);
}

#[test]
fn ball_leaves_a_ledge_where_the_edge_stops_pressing_on_it() {
    // Rolling off from rest without slip, it lets go at cos θ = 10/17.
    let ledge = cuboid("ledge", [1.0; 3]).at(v(-0.5, -0.5, 0.0)).fixed();
    let rolling = ball("b", 0.1).at(v(-0.001, 0.1, 0.0)).moving(v(0.01, 0.0, 0.0), v(0.0, 0.0, -0.1));
    let world = play(under_gravity([ledge, rolling].map(|body| body.made_of(1000.0, 0.0))), 2.0);
    let last_touch = world.simulation.recording().touches().last().unwrap().end;
    assert_near(world.at(1, last_touch).position.y / 0.1, 10.0 / 17.0, 0.05);
}

#[test]
fn rolling_and_spinning_friction_stop_a_ball_where_their_torques_say() {
    let (radius, length) = (0.05, 0.002);
    let resisting = |body: Body| Body {
        material: Material {
            rolling_friction: Some(length),
            spinning_friction: Some(length),
            ..body.material
        },
        ..body
    };
    let on_floor = |velocity, spin| {
        play(
            under_gravity(
                [floor(), ball("b", radius).at(v(0.0, radius, 0.0)).moving(velocity, spin)].map(resisting),
            ),
            5.0,
        )
    };
    let rolled = on_floor(v(0.6, 0.0, 0.8), v(0.8, 0.0, -0.6) / radius);
    assert_near(
        (rolled.end(1).position - v(0.6, 0.0, 0.8) * (0.7 * radius / (length * G))).xz().norm(),
        0.0,
        0.01,
    );
    assert!(rolled.is_asleep(1));
    let slowing = length * G / (0.4 * radius * radius);
    assert_near(on_floor(STILL, v(0.0, 30.0, 0.0)).at(1, 1.0).spin.y, 30.0 - slowing, 0.01);
}

#[test]
fn box_slides_over_seams_as_far_as_over_a_plane() {
    let tiles = Vec::from_iter((0..25).map(|i| ([0.2, 0.1, 1.0], [0.2 * f64::from(i - 1), -0.05, 0.0])));
    for ground in [compound("tiles", &tiles).fixed(), terrain(10.0, 50, |_, _| 0.0)] {
        for body in
            [cuboid("b", [0.1; 3]).turned(v(0.0, 0.4, 0.0)), cuboid("b", [0.1; 3]), cylinder("b", 0.06, 0.1)]
        {
            let body = body.at(v(0.0, 0.05, 0.03)).moving(v(4.0, 0.0, 0.0), STILL);
            let world = play(under_gravity([ground.clone(), body].map(|body| body.made_of(0.2, 0.3))), 3.0);
            assert_near((world.end(1).position - v(16.0 / (0.4 * G), 0.05, 0.03)).norm(), 0.0, 0.02);
        }
    }
}

fn stack(masses: &[f64], size: f64) -> Vec<Body> {
    let level = |(i, &mass): (usize, &f64)| {
        let place = v(if i % 2 == 0 { 0.03 } else { -0.03 }, i as f64 + 0.5, 0.0);
        cuboid(&format!("b{i}"), [size; 3]).at(place * size).weighing(mass)
    };
    [floor()].into_iter().chain(masses.iter().enumerate().map(level)).collect()
}

#[test]
fn stacks_stand_still_however_tall_or_top_heavy() {
    for (masses, size) in [
        (&[1.0; 10][..], 0.2),
        (&[1.0; 20], 0.02),
        (&[1.0, 100.0], 0.2),
        (&[1.0, 1000.0], 2.0),
        (&[1.0, 10.0, 100.0], 0.2),
    ] {
        let (world, top) = (play(under_gravity(stack(masses, size)), 10.0), masses.len());
        world.times(100).for_each(|time| {
            assert_near(
                (world.at(top, time).position - world.at(top, 0.0).position).norm() / size,
                0.0,
                0.005,
            )
        });
        assert!(world.is_asleep(top), "{masses:?}");
    }
}

#[test]
fn sleeping_stack_falls_when_its_base_is_knocked_out() {
    let mut bodies = stack(&[1.0; 3], 0.2);
    bodies.push(
        ball("shot", 0.05)
            .at(v(-40.0, 0.05, 0.0))
            .moving(v(20.0, 0.0, 0.0), v(0.0, 0.0, -400.0))
            .weighing(20.0),
    );
    let world = play(under_gravity(bodies), 5.0);
    assert_eq!(world.at(3, 1.5).velocity, STILL);
    assert!(world.end(3).position.y < 0.35);
}

#[test]
fn bodies_that_start_inside_each_other_part_without_gaining_speed() {
    let world = play(
        under_gravity([
            floor(),
            cuboid("a", [0.2; 3]).at(v(0.0, 0.06, 0.0)),
            cuboid("b", [0.2; 3]).at(v(0.15, 0.1, 0.02)),
        ]),
        2.0,
    );
    assert!(world.overlap(0.0) > 0.03);
    assert_near(world.overlap(2.0), 0.0, 2e-4);
    assert!(
        world.times(200).all(|time| world.loose().all(|body| world.at(body, time).velocity.norm() < 0.3))
    );
}

#[test]
fn die_of_any_size_does_the_same_in_scaled_time() {
    let throw = |size: f64| {
        let die = cuboid("die", [size; 3]).at(v(0.0, 6.0 * size, 0.0)).turned(v(0.3, 0.5, 0.7));
        let world = play(
            under_gravity([
                floor(),
                die.moving(v(4.0, 0.0, 1.0) * size.sqrt(), v(0.0, 1.0, -2.0) / size.sqrt()),
            ]),
            10.0 * size.sqrt(),
        );
        assert!(world.is_asleep(1));
        world.end(1).position / size
    };
    assert_near(throw(0.1).y, 0.5, 1e-3);
    [0.005, 50.0].into_iter().for_each(|size| assert_near((throw(size) - throw(0.1)).norm(), 0.0, 1e-3));
}

#[test]
fn spun_coin_wobbles_down_flat_without_gaining_energy() {
    let coin = cylinder("coin", 0.012, 0.002)
        .at(v(0.0, 0.02, 0.0))
        .turned(v(1.0, 0.0, 0.0))
        .moving(STILL, v(0.0, 30.0, 0.0));
    let resisting = |body: Body| Body {
        material: Material { rolling_friction: Some(1e-4), spinning_friction: Some(1e-4), ..body.material },
        ..body
    };
    let world = play(under_gravity([floor(), coin].map(resisting)), 6.0);
    assert_near(world.energy_gain(1000), 0.0, 2e-3);
    assert_near(world.end(1).position.y, 0.001, 2e-5);
    assert!(world.is_asleep(1));
}
