//! Sheets and thin bodies: each stays on the side of the other that it came from.

use manyworlds_physics::*;
use nalgebra::{UnitQuaternion, Vector3};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::build::*;

pub const CARD: [f64; 3] = [0.063, 0.0003, 0.088];

/// Each has its top at y = 0.
pub fn grounds() -> [Body; 4] {
    let slab = cuboid("slab", [4.0, 0.05, 4.0]).at(v(0.0, -0.025, 0.0)).fixed();
    [terrain(4.0, 1, |_, _| 0.0), terrain(1.0, 20, |_, _| 0.0), slab, floor()]
}

/// A sheet that slides a millimetre in a second.
pub fn keyed_sheet() -> Body {
    let key = |time: f64| Keyframe {
        time,
        position: v(1e-3 * time, 0.0, 0.0),
        rotation: UnitQuaternion::identity(),
    };
    let role = Role::Animated { keyframes: [0.0, 1.0].map(key).into(), release: None };
    Body { role, ..terrain(4.0, 1, |_, _| 0.0) }
}

/// Thin bodies that are dropped on one spot, spinning, and a little askew.
pub fn deck(ground: Body, card: impl Fn(&str) -> Body, count: u32, seed: u64) -> Blueprint {
    let mut rng = StdRng::seed_from_u64(seed);
    let dropped = |i: u32| {
        let place = random_vector(&mut rng, 0.005).component_mul(&v(1.0, 0.0, 1.0));
        card(&format!("card {i}"))
            .at(place + v(0.0, 0.03 + 0.02 * f64::from(i), 0.0))
            .turned(random_vector(&mut rng, 0.07).component_mul(&v(1.0, 10.0, 1.0)))
            .moving(STILL, v(0.0, rng.random_range(-3.5..3.5), 0.0))
    };
    under_gravity(Vec::from_iter([ground].into_iter().chain((0..count).map(dropped))))
}

/// The deepest that any loose body is under y = 0, at any time.
fn sinking(world: &Played, half_height: impl Fn(Vector3<f64>) -> f64) -> f64 {
    let depth = |state: BodyState| half_height(state.rotation.inverse() * Vector3::y()) - state.position.y;
    let times = world.times(480);
    times.flat_map(|time| world.loose().map(move |body| world.at(body, time))).map(depth).fold(0.0, f64::max)
}

fn of_box(size: [f64; 3]) -> impl Fn(Vector3<f64>) -> f64 {
    move |up| 0.5 * up.abs().dot(&Vector3::from(size))
}

#[test]
fn cards_pile_up_on_any_table_in_the_order_that_they_fall() {
    for (ground, seed) in grounds().into_iter().zip(0..) {
        let world = play(deck(ground, |name| cuboid(name, CARD), 8, seed), 2.0);
        assert_near(sinking(&world, of_box(CARD)), 0.0, 0.5 * CARD[1]);
        for card in world.loose() {
            assert_near(world.end(card).position.y / CARD[1], card as f64 - 0.5, 0.3);
            assert!(world.is_asleep(card), "seed {seed}");
        }
    }
}

#[test]
fn sheets_of_paper_come_to_rest_on_each_other() {
    let size = [0.21, 0.0001, 0.3];
    let world = play(deck(terrain(4.0, 1, |_, _| 0.0), |name| cuboid(name, size), 12, 0), 2.0);
    assert_near(world.overlap(2.0), 0.0, 0.2 * size[1]);
    assert!(world.loose().all(|sheet| world.is_asleep(sheet)));
}

#[test]
fn coins_that_fall_on_each_other_stay_on_a_sheet() {
    let (radius, height) = (0.012, 0.0015);
    let world = play(deck(terrain(4.0, 1, |_, _| 0.0), |name| cylinder(name, radius, height), 12, 0), 1.5);
    assert_near(
        sinking(&world, |up| radius * up.xz().norm() + 0.5 * height * up.y.abs()),
        0.0,
        0.25 * height,
    );
    assert_near(world.overlap(1.5), 0.0, 0.1 * height);
}

#[test]
fn anvil_does_not_drive_a_card_through_a_sheet() {
    let anvil = cuboid("anvil", [0.1; 3]).weighing(50.0).at(v(0.01, 0.5, 0.0)).turned(v(0.3, 0.0, 0.2));
    let card = cuboid("card", CARD).at(v(0.0, 0.5 * CARD[1], 0.0));
    let world = play(under_gravity([terrain(4.0, 1, |_, _| 0.0), card, anvil]), 1.0);
    assert!(world.times(240).all(|time| world.at(1, time).position.y > 0.0));
}

/// A keyed foot comes down on a prop that is 10 cm tall until its sole is at a height, and lifts again.
pub fn trodden(ground: Body, prop: Body, sole: f64) -> Blueprint {
    let key = |(time, y): (f64, f64)| Keyframe {
        time,
        position: v(0.01, y + 0.05, 0.02),
        rotation: UnitQuaternion::identity(),
    };
    let keyframes = [(0.0, 0.15), (0.3, sole), (0.6, sole), (0.9, 0.3)].map(key).into();
    let foot = Body { role: Role::Animated { keyframes, release: None }, ..cuboid("foot", [0.3, 0.1, 0.2]) };
    under_gravity([ground, prop.at(v(0.0, 0.05, 0.0)), foot])
}

#[test]
fn prop_that_a_keyed_foot_presses_stays_on_top_of_the_ground() {
    let drum = || {
        let (vertices, triangles) = lathed(&[(0.01, -0.05), (0.05, -0.05), (0.05, 0.05), (0.01, 0.05)], 12);
        mesh("drum", vertices, triangles, true)
    };
    for ground in grounds().into_iter().chain([keyed_sheet()]) {
        for prop in [cuboid("box", [0.1; 3]), ball("ball", 0.05), cylinder("can", 0.05, 0.1), drum()] {
            for sole in [0.07, 0.0] {
                let world = play(trodden(ground.clone(), prop.clone(), sole), 1.5);
                for offset in world.times(360).map(|time| world.at(1, time).position - v(0.0, 0.05, 0.0)) {
                    // It neither sinks, nor is squeezed out from under the foot.
                    let stays = offset.y > -0.001 && offset.norm() < 0.03;
                    assert!(stays, "{} on {}, to {sole}: {offset}", prop.name, ground.name);
                }
            }
        }
    }
}
