//! How alike two worlds look, and picks of those that look least alike.

use manyworlds_shot::Shot;
use rayon::prelude::*;

use super::{Selection, Worlds};
use crate::motion_source::MotionSource;

/// A world is compared at this many times. They crowd toward the start, where most of the action is.
const TIMES: usize = 8;
/// The most numbers that are held to choose diverse worlds. Beyond it, an even share of the worlds stand.
const MOST_NUMBERS: usize = 1 << 22;

/// Turns a motion into numbers whose distances are, in metres, the root mean square of how far apart its
/// bodies are over the shot, with the way that they face at the end counting as one more moment.
pub(super) struct MotionFeatures {
    /// Each with its radius.
    bodies: Vec<(usize, f64)>,
    duration: f64,
}

impl MotionFeatures {
    pub fn new(shot: &Shot, bodies: &[usize]) -> Self {
        let sized = bodies.iter().map(|&body| (body, shot.scene.radius(body)));
        Self { bodies: sized.filter(|(_, radius)| radius.is_finite()).collect(), duration: shot.duration }
    }

    fn len(&self) -> usize {
        self.bodies.len() * (3 * TIMES + 9)
    }

    pub fn of(&self, motion: &impl MotionSource) -> Vec<f32> {
        let (mut numbers, scale) =
            (Vec::with_capacity(self.len()), 1.0 / ((self.bodies.len() * TIMES) as f64).sqrt());
        for &(body, radius) in &self.bodies {
            for share in (1..=TIMES).map(|step| step as f64 / TIMES as f64) {
                let position = motion.state(body, self.duration * share * share.sqrt()).position;
                numbers.extend(position.iter().map(|number| (number * scale) as f32));
            }
            let axes = motion.state(body, self.duration).rotation.to_rotation_matrix().into_inner();
            numbers.extend(axes.iter().map(|number| (number * radius * scale) as f32));
        }
        numbers
    }

    pub fn distance(a: &[f32], b: &[f32]) -> f32 {
        a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f32>().sqrt()
    }
}

impl Worlds {
    /// Worlds that look as unlike each other as possible, each the farthest from those before it.
    pub fn diverse(&self, among: &Selection, most: usize, bodies: &[usize]) -> Vec<u64> {
        let features = MotionFeatures::new(&self.shot, &self.chosen(bodies));
        let room = (MOST_NUMBERS / features.len().max(1)).max(most).max(1) as u64;
        let (stride, mut places) = ((among.count() / room).max(1), 0..);
        let standing = among.filter(|_| places.next().is_some_and(|place: u64| place.is_multiple_of(stride)));
        let mut rest = self.map(&standing, |id, record| (id, features.of(&record), f32::INFINITY));

        // The first pick is the world farthest from an arbitrary one, and so is itself an extreme.
        let (mut picks, mut last) =
            (Vec::new(), rest.first().map(|first| first.1.clone()).unwrap_or_default());
        while picks.len() < most {
            let is_first = picks.is_empty();
            let distances = rest.par_iter_mut().enumerate().map(|(index, (id, look, nearest))| {
                let distance = MotionFeatures::distance(look, &last).min(*nearest);
                *nearest = if is_first { f32::INFINITY } else { distance };
                (distance, *id, index)
            });
            let Some((_, _, index)) = distances.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1))) else {
                break;
            };
            let (id, look, _) = rest.swap_remove(index);
            picks.push(id);
            last = look;
        }
        picks
    }
}
