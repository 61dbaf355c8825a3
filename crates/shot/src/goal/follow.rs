//! A path to follow, and the one definition of how closely a motion does.

use manyworlds_physics::BodyState;
use nalgebra::{UnitQuaternion, Vector3};

use super::offset::turn_between;
use super::{Attractor, Fit, MotionCondition, MotionScore, Observable};
use crate::length;

/// Where a path is free of time, the motion is first looked at this often a second, and between these many times.
const GLANCES_A_SECOND: f64 = 40.0;
const GLANCES: [f64; 2] = [96.0, 1024.0];
/// How often the span around the nearest of those is then halved.
const HALVINGS: u32 = 3;

/// What a `[[follow]]` asks: that the body's origin stays near some marks, in the root mean square.
#[derive(Clone, Debug, PartialEq)]
pub struct Follow {
    /// At least one, in the order in which they are passed.
    pub marks: Vec<PathMark>,
    /// Whether each must be passed at its time. If not, any times will do that keep their order.
    pub is_timed: bool,
    /// In metres.
    pub tolerance: f64,
    /// In radians, for the marks that have a rotation.
    pub angle: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PathMark {
    pub time: f64,
    pub position: Vector3<f64>,
    pub rotation: Option<UnitQuaternion<f64>>,
    /// The velocity and spin that the filter found there, on a track.
    pub rates: Option<[Vector3<f64>; 2]>,
}

impl MotionCondition for Follow {
    fn phrase(&self) -> &'static str {
        "follows a path"
    }

    fn score(
        &self,
        window: [f64; 2],
        state: &dyn Fn(f64) -> BodyState,
        attract: &mut dyn FnMut(Attractor),
    ) -> MotionScore {
        let times = self.times(window, state);
        for (&PathMark { position, rotation, .. }, &time) in self.marks.iter().zip(&times) {
            attract(Attractor {
                time,
                position,
                rotation,
                slides: !self.is_timed && !window.contains(&time),
            });
        }
        let fit = self.fit(&times, state);
        let turn =
            fit.angle.map_or(f64::INFINITY, |angle| (self.angle - angle) * Observable::Rotation.weight());
        MotionScore { margin: turn.min(self.tolerance - fit.distance), time: fit.worst.1, fit: Some(fit) }
    }

    fn describe(&self, score: &MotionScore, time: &str) -> String {
        let Some(fit) = score.fit else { return String::new() };
        let amounts = |distance: f64, angle: Option<f64>| {
            length(distance) + &angle.map_or_else(String::new, |it| format!(" and {:.1}°", it.to_degrees()))
        };
        let allowed = amounts(self.tolerance, fit.angle.and(Some(self.angle)));
        let allowed = if score.margin < 0.0 { format!(" ({allowed} would do)") } else { String::new() };
        let (typical, worst) = (amounts(fit.distance, fit.angle), length(fit.worst.0));
        format!("is typically {typical} off{allowed}, and at most {worst} at {time}")
    }

    fn latest_birth(&self) -> f64 {
        if self.is_timed { self.marks[0].time } else { f64::INFINITY }
    }
}

impl Follow {
    /// When a motion passes each mark, within a window.
    fn times(&self, window: [f64; 2], state: impl Fn(f64) -> BodyState) -> Vec<f64> {
        if self.is_timed {
            return self.marks.iter().map(|mark| mark.time).collect();
        }
        let ([from, to], place) = (window, |time| state(time).position);
        let count = ((to - from) * GLANCES_A_SECOND).clamp(GLANCES[0], GLANCES[1]) as usize;
        let stride = (to - from) / count as f64;
        let time = |glance: usize| (from + stride * glance as f64).min(to);
        let places: Vec<[f64; 3]> = (0..=count).map(|glance| place(time(glance)).into()).collect();
        let mut earliest = from;
        let nearest = |(mark, glance): (&PathMark, usize)| {
            earliest = nearest_time(&mark.position, (time(glance), stride), [earliest, to], &place);
            earliest
        };
        self.marks.iter().zip(self.align(&places)).map(nearest).collect()
    }

    /// For each mark one of the places, never going back, so that the squares of the distances add up to least.
    /// This is dynamic time warping, with both ends free.
    fn align(&self, places: &[[f64; 3]]) -> Vec<usize> {
        let (mut costs, mut choices) =
            (vec![0.0; places.len()], Vec::with_capacity(self.marks.len() * places.len()));
        for mark in &self.marks {
            let ([x, y, z], mut best) = (mark.position.into(), (f64::INFINITY, 0));
            for (at, (cost, place)) in costs.iter_mut().zip(places).enumerate() {
                let here = *cost + (place[0] - x).powi(2) + (place[1] - y).powi(2) + (place[2] - z).powi(2);
                best = if here < best.0 { (here, at) } else { best };
                *cost = best.0;
                choices.push(best.1);
            }
        }
        let (mut chosen, mut latest) = (vec![0; self.marks.len()], places.len() - 1);
        for (chosen, choices) in chosen.iter_mut().zip(choices.chunks(places.len())).rev() {
            latest = choices[latest];
            *chosen = latest;
        }
        chosen
    }

    /// Of a motion that passes the marks at these times.
    fn fit(&self, times: &[f64], state: impl Fn(f64) -> BodyState) -> Fit {
        let (mut shifts, mut turns, mut worst) = (0.0, None, (0.0, self.marks[0].time));
        for (mark, &time) in self.marks.iter().zip(times) {
            let state = state(time);
            let distance = (state.position - mark.position).norm();
            shifts += distance * distance;
            worst = if distance >= worst.0 { (distance, time) } else { worst };
            if let Some(target) = &mark.rotation {
                *turns.get_or_insert(0.0) += turn_between(target, &state.rotation).powi(2);
            }
        }
        let mean = |squares: f64| (squares / self.marks.len() as f64).sqrt();
        Fit { distance: mean(shifts), angle: turns.map(mean), worst }
    }
}

/// When a motion comes nearest to a point, within a stride of a time and within some bounds.
fn nearest_time(
    point: &Vector3<f64>,
    (time, mut stride): (f64, f64),
    [from, to]: [f64; 2],
    place: &impl Fn(f64) -> Vector3<f64>,
) -> f64 {
    let at = |time: f64| (time.clamp(from, to), place(time.clamp(from, to)) - point);
    let nearer = |a: (f64, Vector3<f64>), b: (f64, Vector3<f64>)| {
        if b.1.norm_squared() < a.1.norm_squared() { b } else { a }
    };
    let mut best = at(time);
    let mut sides = [best; 2];
    for _ in 0..HALVINGS {
        stride /= 2.0;
        sides = [at(best.0 - stride), at(best.0 + stride)];
        best = sides.into_iter().fold(best, nearer);
    }
    // So short a piece is straight, but for a bounce.
    let (lapse, chord) = (sides[1].0 - sides[0].0, sides[1].1 - sides[0].1);
    let share = -best.1.dot(&chord) / chord.norm_squared();
    if share.is_finite() { nearer(best, at(best.0 + share.clamp(-1.0, 1.0) * lapse)).0 } else { best.0 }
}
