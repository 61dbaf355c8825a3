//! What a goal asks about breaking, and what has become of some bodies.

use std::collections::{BTreeMap, BTreeSet};

use manyworlds_physics::{Break, BreakCause, Scene};
use nalgebra::Vector3;

/// It is asked of the goal's bodies together, as they are when its window closes. The default asks nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Breakage {
    pub broken: Option<bool>,
    /// The least and the most chunks that they are in.
    pub pieces: Option<[usize; 2]>,
    /// The span in which they first break.
    pub during: Option<[f64; 2]>,
    /// They first break as they would make this bounce, counted from 1.
    pub on_bounce: Option<usize>,
    /// The goal's conditions are asked of the middle of the heaviest chunk, and of no other body.
    pub largest: bool,
}

impl Breakage {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn words(&self) -> Vec<String> {
        let broken = self.broken.map(|broken| if broken { "broken" } else { "whole" }.into());
        let pieces = self.pieces.map(|count| match count {
            [least, usize::MAX] => format!("in {least} pieces or more"),
            [least, most] => format!("in {least} to {most} pieces"),
        });
        let timing = self.during.map(|_| "breaks on time".into());
        let bounce = self.on_bounce.map(|number| format!("breaks on bounce {number}"));
        [broken, pieces, timing, bounce, self.largest.then(|| "largest piece".into())]
            .into_iter()
            .flatten()
            .collect()
    }
}

/// What has become of some bodies by a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BreakOutcome {
    /// When two of them first parted, or a joint on one broke. For a single body, when it came away from its glue.
    pub first_break: Option<f64>,
    /// One, and one more for each chunk that they have split into.
    pub pieces: usize,
    /// The body that is nearest the middle of the heaviest chunk.
    pub largest: usize,
}

/// What bodies that go together share: the time of the break that they left at, if any, and the body that carries them.
type ChunkKey = (Option<u64>, usize);

impl BreakOutcome {
    /// There is at least one body. `breaks` are a whole world's, in order of time.
    pub fn of(scene: &Scene, bodies: &[usize], breaks: &[Break], until: f64) -> Self {
        let mut chunks =
            BTreeMap::<usize, ChunkKey>::from_iter(bodies.iter().map(|&it| (it, (None, scene.carrier(it)))));
        let count = |chunks: &BTreeMap<usize, ChunkKey>| BTreeSet::from_iter(chunks.values()).len();
        let (at_start, mut first_break) = (count(&chunks), None);
        for together in
            breaks[..breaks.partition_point(|it| it.time <= until)].chunk_by(|a, b| a.time == b.time)
        {
            let (mut has_left, mut has_snapped) = (false, false);
            for &Break { time, body, cause } in together {
                match (cause, chunks.get_mut(&body)) {
                    (BreakCause::Blow { chunk, .. }, Some(own)) => {
                        (*own, has_left) = ((Some(time.to_bits()), chunk), true)
                    }
                    (BreakCause::Blow { .. }, None) => {}
                    (BreakCause::Overload { joint }, own) => {
                        let base = scene.blueprint().joints.get(joint).and_then(|joint| joint.base);
                        has_snapped |= own.is_some() || base.is_some_and(|base| chunks.contains_key(&base));
                    }
                }
            }
            if first_break.is_none()
                && (has_snapped || has_left && (bodies.len() == 1 || count(&chunks) > at_start))
            {
                first_break = Some(together[0].time);
            }
        }
        Self {
            first_break,
            pieces: 1 + count(&chunks).saturating_sub(at_start),
            largest: largest(scene, &chunks),
        }
    }
}

fn largest(scene: &Scene, chunks: &BTreeMap<usize, ChunkKey>) -> usize {
    let written = &scene.blueprint().bodies;
    let center = |body: usize| written[body].pose.transform_point(&written[body].mass.center.into()).coords;
    let mut sums = BTreeMap::<ChunkKey, (f64, Vector3<f64>)>::new();
    for (&body, &chunk) in chunks {
        let (mass, moment) = sums.entry(chunk).or_default();
        *mass += written[body].mass.mass;
        *moment += center(body) * written[body].mass.mass;
    }
    let Some((heaviest, (mass, moment))) = sums.into_iter().max_by(|a, b| a.1.0.total_cmp(&b.1.0)) else {
        return 0;
    };
    let own = chunks.iter().filter(|(_, chunk)| **chunk == heaviest).map(|(&body, _)| body);
    let distance = |body: usize| (center(body) - moment / mass).norm();
    own.min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(0)
}
