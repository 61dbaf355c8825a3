//! Figures to rank and colour worlds by.

use manyworlds_shot::Goal;
use nalgebra::Vector3;
use rayon::prelude::*;

use super::find::miss;
use super::similarity::MotionFeatures;
use super::{Selection, Worlds};
use crate::motion_source::MotionSource;
use crate::path::PackedPath;
use crate::record::Record;
use crate::{Judge, Motion};

/// A figure to rank or colour worlds by.
#[derive(Clone, Debug)]
pub enum Metric {
    /// All that the bodies turn through, in radians. Most is best.
    Spin,
    /// How many impacts the bodies have, each body's counted apart. Most is best.
    Impacts,
    /// When the last body comes to rest for good; infinite if one never does. Least is best.
    Rest,
    /// The greatest height of a body's centre of mass. Most is best.
    Height,
    /// From this point to the nearest body's origin at the end. Least is best.
    Distance(Vector3<f64>),
    /// The worst miss of these goals, as a verdict's margin with its sign turned. Least is best.
    Miss(Vec<Goal>),
    /// How far the bodies stray from those of this motion, in metres. Least is best.
    Like(Motion),
    /// [`Usage::typical`](crate::Usage::typical). Least is best.
    Usage,
}

impl Worlds {
    /// Each selected world's id and value, by ascending id. No `bodies` stands for all that are simulated.
    pub fn measure(&self, among: &Selection, metric: &Metric, bodies: &[usize]) -> Vec<(u64, f64)> {
        let (bodies, duration) = (self.chosen(bodies), self.layout().duration);
        let each = |of: &(dyn Fn(Record) -> f64 + Sync)| self.map(among, |id, record| (id, of(record)));
        let of_paths = |of: fn(&PackedPath) -> f64, start: f64, join: fn(f64, f64) -> f64| {
            each(&|record| {
                bodies.iter().filter_map(|&body| record.path(body)).map(|path| of(&path)).fold(start, join)
            })
        };
        match metric {
            Metric::Spin => of_paths(|path| path.turning(), 0.0, |a, b| a + b),
            Metric::Impacts => of_paths(|path| path.impacts().into(), 0.0, |a, b| a + b),
            Metric::Rest => {
                let (clock, rests) = (self.shot.clock(), of_paths(|path| path.rest(), 0.0, f64::max));
                rests.into_iter().map(|(id, time)| (id, clock.screen(time))).collect()
            }
            Metric::Height => of_paths(|path| path.height(), f64::NEG_INFINITY, f64::max),
            Metric::Distance(point) => each(&|record| {
                let distances =
                    bodies.iter().map(|&body| (record.state(body, duration).position - point).norm());
                distances.fold(f64::INFINITY, f64::min)
            }),
            Metric::Miss(goals) => {
                let enabled = goals.iter().filter(|goal| goal.enabled);
                let judges: Vec<Judge> = enabled.map(|goal| Judge::new(&self.shot, goal)).collect();
                self.map(among, |id, record| {
                    let miss = miss(id, &record, judges.iter().enumerate(), f64::INFINITY);
                    (id, miss.map_or(0.0, |miss| -miss.verdict.margin))
                })
            }
            Metric::Like(motion) => {
                let features = MotionFeatures::new(&self.shot, &bodies);
                let model = features.of(motion);
                each(&|record| f64::from(MotionFeatures::distance(&model, &features.of(&record))))
            }
            Metric::Usage => each(&|record| record.usage().typical),
        }
    }

    /// The same, best first. Equal worlds keep the order of their ids.
    pub fn rank(&self, among: &Selection, metric: &Metric, bodies: &[usize]) -> Vec<(u64, f64)> {
        let mut values = self.measure(among, metric, bodies);
        let sign = if matches!(metric, Metric::Spin | Metric::Impacts | Metric::Height) { -1.0 } else { 1.0 };
        values.par_sort_by(|a, b| (sign * a.1).total_cmp(&(sign * b.1)));
        values
    }

    /// The bodies that were named, or else all that are simulated.
    pub(super) fn chosen(&self, bodies: &[usize]) -> Vec<usize> {
        if bodies.is_empty() { self.layout().simulated().collect() } else { bodies.to_vec() }
    }
}
