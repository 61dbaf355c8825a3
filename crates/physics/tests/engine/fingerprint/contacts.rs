//! Every pair of shapes, a heap, and a chain that is stepped in batches.

use manyworlds_physics::*;
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::build::*;
use crate::determinism::everything;

pub fn scenes() -> Vec<Blueprint> {
    let falling = |i: u32| {
        let place = v(f64::from(i % 2), 0.6 + f64::from(i / 4), f64::from(i / 2 % 2)) * 0.35;
        cuboid(&format!("crate {i}"), [0.3, 0.2, 0.25]).at(place).varying(0.1, 2.0)
    };
    let heap = under_gravity(Vec::from_iter([floor()].into_iter().chain((0..40).map(falling))));
    let mut rng = StdRng::seed_from_u64(0);
    let pairs = (0..KINDS).flat_map(|a| (0..=a).map(move |b| (a, b))).map(|(a, b)| {
        let lower = random_body(&mut rng, "lower", a, 0.1).fixed();
        under_gravity([lower, random_body(&mut rng, "upper", b, 0.1).at(v(0.0, 0.3, 0.0))])
    });
    pairs.chain([everything(), everything(), everything(), heap, snake()]).collect()
}
