//! The points about which Voronoi cells form.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use nalgebra::Matrix3;

use crate::Point;
use crate::polyhedron::across;
use crate::samples::{Fractions, running_sums};

/// Each seed is the best of this many tries. With one there are slivers, and with many the pieces are all alike.
const TRIES: usize = 4;
/// Pieces are this wide at the point of a `near` pattern, as a share of their width at the farthest.
const FINEST: f64 = 0.08;
/// The first ring of a radial pattern, as a share of the last.
const HUB: f64 = 0.05;
/// How many times as long as they are wide the shards of a radial pattern are.
const SHARD: f64 = 2.8;

/// `metric` maps the solid to where its pieces are as long as they are wide.
pub fn even(inside: &[Point], count: usize, metric: &Matrix3<f64>, random: &mut Fractions) -> Vec<Point> {
    let mapped = Vec::from_iter(inside.iter().map(|point| metric * point));
    spread(&mapped, &vec![1.0; inside.len()], count, random).into_iter().map(|it| inside[it]).collect()
}

pub fn near(inside: &[Point], count: usize, point: &Point, random: &mut Fractions) -> Vec<Point> {
    let distances = Vec::from_iter(inside.iter().map(|it| (it - point).norm()));
    let (least, most) = distances.iter().fold((f64::INFINITY, 0.0), |(a, b), &it| (it.min(a), it.max(b)));
    let widths = Vec::from_iter(distances.iter().map(|it| it - least + FINEST * (most - least)));
    spread(inside, &widths, count, random).into_iter().map(|it| inside[it]).collect()
}

/// Chooses among some points by Mitchell's best candidate, with gaps that go with the `widths` there.
fn spread(points: &[Point], widths: &[f64], count: usize, random: &mut Fractions) -> Vec<usize> {
    let sums = running_sums(widths.iter().map(|width| (width * width).recip()));
    let (mut chosen, mut places) = (Vec::new(), Vec::<[f64; 3]>::new());
    for _ in 0..count {
        let room = |at: usize| {
            let [x, y, z] = points[at].into();
            let squared = |[a, b, c]: &[f64; 3]| (a - x) * (a - x) + (b - y) * (b - y) + (c - z) * (c - z);
            (places.iter().map(squared).fold(f64::INFINITY, f64::min) / (widths[at] * widths[at]), at)
        };
        let tries = (0..TRIES).map(|_| room(random.pick(&sums)));
        if let Some((_, best)) = tries.filter(|it| it.0 > 0.0).max_by(|a, b| a.0.total_cmp(&b.0)) {
            chosen.push(best);
            places.push(points[best].into());
        }
    }
    chosen
}

/// Seeds on spokes and rings: the coarsest such web that has enough of them in the solid.
pub fn radial(inside: &[Point], count: usize, center: &Point, axis: &Point, seed: u64) -> Vec<Point> {
    let [x, y] = across(axis);
    let polar = |point: &Point| {
        let [x, y] = [x, y].map(|way| way.dot(&(point - center)));
        (libm::hypot(x, y), (libm::atan2(y, x) / TAU).rem_euclid(1.0))
    };
    let places = Vec::from_iter(inside.iter().map(polar));
    let hub = HUB * places.iter().map(|it| it.0).fold(0.0, f64::max);
    let places = Vec::from_iter(places.iter().map(|it| (libm::log((it.0 / hub).max(1.0)), it.1)));
    // Each ring is larger than the last by the exponential of this.
    let growth = |spokes: usize| SHARD * TAU / spokes as f64;
    let taken = |spokes: usize| {
        let cell =
            |it: &(f64, f64)| ((it.0 / growth(spokes)) as u32, (it.1 * spokes as f64) as usize % spokes);
        BTreeSet::from_iter(places.iter().map(cell))
    };
    let mut spokes = 2;
    while taken(spokes).len() < count && spokes < 100 * count {
        spokes += 1 + spokes / 25;
    }
    let place = |(ring, spoke): (u32, usize)| {
        let offset = |purpose: u64, index: u64| Fractions::new(seed, purpose << 60 | index).signed();
        let turn = TAU / spokes as f64;
        let own = u64::from(ring) << 30 | spoke as u64;
        // Neighbours at one radius are parted by a crack that points at the centre, so their radii differ but little.
        // Each ring wanders in and out in a few slow waves.
        let wave = |lobes: u64| {
            let phase = TAU * offset(1, u64::from(ring) << 30 | lobes);
            libm::sin(lobes as f64 * turn * spoke as f64 + phase) / lobes as f64
        };
        let rings = f64::from(ring)
            + 0.5
            + 0.2 * offset(1, u64::from(ring) << 30)
            + 0.3 * (wave(2) + wave(3) + wave(5));
        let radius = hub * libm::exp(rings * growth(spokes) + 0.2 * turn.min(1.0) * offset(2, own));
        let (sin, cos) = libm::sincos(turn * (spoke as f64 + 0.5 + 0.48 * offset(3, spoke as u64)));
        center + (x * cos + y * sin) * radius.min(hub / HUB)
    };
    taken(spokes).into_iter().map(place).collect()
}
