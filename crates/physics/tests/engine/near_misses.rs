//! The search for a hit passes over the time in which boxes stay apart. It must find what probing at every moment does.

use manyworlds_physics::*;
use nalgebra::Vector3;
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::build::*;

const DURATION: f64 = 0.5;
const PROBES: u32 = 2000;

fn stool(name: &str) -> Body {
    let leg = |x, z| ([0.02, 0.2, 0.02], [x, 0.1, z]);
    compound(
        name,
        &[([0.2, 0.02, 0.2], [0.0, 0.21, 0.0]), leg(0.09, 0.09), leg(-0.09, 0.09), leg(0.0, -0.09)],
    )
}

#[test]
fn tumbling_bodies_first_touch_when_a_probe_of_their_free_flights_finds_them_overlapping() {
    let rng = &mut StdRng::seed_from_u64(1);
    let (mut hits, mut near_misses) = (0, 0);
    for round in 0..160 {
        let thrown = if round % 8 < 6 { stool("a") } else { cuboid("a", [0.15; 3]) }
            .at(v(-0.6, 0.6, 0.0) + random_vector(rng, 0.15))
            .turned(random_vector(rng, 3.0))
            .moving(v(2.5, 0.5, 0.0), random_vector(rng, 20.0));
        let floating = |body: Body, rng: &mut StdRng| Body {
            gravity_factor: 0.0,
            ..body.turned(random_vector(rng, 3.0)).moving(Vector3::zeros(), random_vector(rng, 15.0))
        };
        let other = match round % 4 {
            0 => floor(),
            1 => cuboid("b", [0.3, 0.1, 0.3]).turned(random_vector(rng, 3.0)).fixed(),
            2 => floating(cuboid("b", [0.2; 3]), rng),
            _ => floating(stool("b"), rng),
        };
        let ghost = Body { filter: CollisionFilter::NONE, ..thrown.clone() };
        let free = play(under_gravity([ghost, other.clone()]), DURATION);
        let solid = play(under_gravity([thrown, other]), DURATION);
        let gap = |time: f64| solid.scene.clearance((0, &free.at(0, time)), (1, &free.at(1, time)), 0.05);

        let touch = solid.simulation.recording().touches().first().map(|touch| touch.start);
        let before = free.times(PROBES).take_while(|&time| time < touch.unwrap_or(DURATION));
        let least = before.map(gap).fold(f64::INFINITY, f64::min);
        // A feature that is not yet closing may sink by a few slops, of 0.06 mm each.
        assert!(least > -2e-4, "round {round} overlaps by {least} before its touch at {touch:?}");
        assert!(touch.is_none_or(|time| gap(time) < 2e-4), "round {round} touches early, at {touch:?}");
        hits += usize::from(touch.is_some());
        near_misses += usize::from(touch.is_none() && least < 0.05);
    }
    assert!(hits >= 60 && near_misses >= 10, "{hits} hits and {near_misses} near misses");
}
