//! The part of space that is nearer to each seed than to any other.

use manyworlds_formats::Bounds;
use nalgebra::Matrix3;
use rayon::prelude::*;

use crate::Point;
use crate::polyhedron::{ClipPlane, Polyhedron};

/// So many of the nearest seeds cut a cell first. Few of the others then reach it.
const NEAREST: usize = 48;

/// Distances are measured after the map `metric`, which is symmetric.
pub fn cells(seeds: &[Point], metric: &Matrix3<f64>, room: &Bounds) -> Vec<Polyhedron> {
    let mapped = Vec::from_iter(seeds.iter().map(|seed| metric * seed));
    let cell = |own: usize| {
        let distance = |other: usize| ((mapped[other] - mapped[own]).norm_squared(), other);
        let mut others = Vec::from_iter((0..seeds.len()).filter(|&other| other != own).map(distance));
        let order = |a: &(f64, usize), b: &(f64, usize)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
        let mut cell = Polyhedron::of_box(room);
        // Each batch is twice the last, and is followed by dropping the seeds that are out of reach.
        let mut batch = NEAREST;
        while !others.is_empty() {
            batch = batch.min(others.len());
            others.select_nth_unstable_by(batch - 1, order);
            others[..batch].sort_unstable_by(order);
            for (_, other) in others.drain(..batch) {
                if let Some(normal) = (metric * (mapped[other] - mapped[own])).try_normalize(0.0) {
                    let middle = (seeds[own] + seeds[other]) / 2.0;
                    cell.clip(&ClipPlane::through(&middle, normal), Some(other as u32));
                }
            }
            let reach = cell.vertices.iter().map(|it| (metric * it - mapped[own]).norm_squared());
            let reach = 4.0 * reach.fold(0.0, f64::max);
            others.retain(|other| other.0 < reach);
            batch *= 2;
        }
        cell
    };
    (0..seeds.len()).into_par_iter().map(cell).collect()
}
