//! Carrying a chosen world onto a shot that may have been edited since.

use std::collections::BTreeSet;
use std::sync::Arc;

use manyworlds_physics::{BodyState, Parameter, Parameters, Quantity, Simulation};
use manyworlds_shot::Shot;
use manyworlds_shot::offset::turn;
use manyworlds_worlds::{Layer, Motion, Recipe, draws};

use crate::problem::influence::simulated;
use crate::problem::poses::PoseSamples;
use crate::tuning::carry::*;

/// A chosen world. Its shot may be an earlier version of the one that is solved: bodies go by name.
#[derive(Clone, Debug)]
pub struct Take {
    pub shot: Arc<Shot>,
    pub recipe: Recipe,
    pub motion: Motion,
}

/// How far a body is from where a take has it.
#[derive(Clone, Copy, Debug)]
pub struct Stray {
    pub body: usize,
    /// The greatest distance at any frame, in metres.
    pub distance: f64,
    /// The greatest turn from the take at any frame, in radians.
    pub angle: f64,
    /// The first frame that differs by more than rounding, if any does; else the first that differs at all.
    pub from_frame: usize,
}

impl Take {
    /// The index in the take of a body of `shot`.
    pub(crate) fn own_index(&self, shot: &Shot, body: usize) -> Option<usize> {
        self.shot.counterpart(shot, body)
    }

    /// The index in `shot` of a body of the take.
    pub(crate) fn index_in(&self, shot: &Shot, own: usize) -> Option<usize> {
        shot.counterpart(&self.shot, own)
    }

    /// The recipe that makes the same changes to `shot`. Where a limit has been edited, the change keeps its
    /// size rather than its share, as far as the new limit lets it.
    pub(crate) fn recipe_for(&self, shot: &Shot) -> Recipe {
        let mut recipe = self.recipe.clone();
        for layer in &mut recipe.layers {
            if let Layer::Refined(scope, _) = layer
                && !scope.bodies.is_empty()
            {
                let was_named =
                    |&body: &usize| self.own_index(shot, body).is_some_and(|it| scope.bodies.contains(&it));
                scope.bodies = (0..shot.bodies.len()).filter(was_named).collect();
                if scope.bodies.is_empty() {
                    scope.after = f64::MAX;
                }
            }
        }

        let (old, new) = (&self.shot.scene, &shot.scene);
        let mut world = Simulation::new(old);
        // A world that fails on the way still lists the entries that it has used so far.
        world.run_until(self.shot.end_time(), &self.recipe).ok();
        let entries = draws(old, world.recording()).chain(new.varied().iter().copied());
        let rescaled = entries.filter_map(|draw| {
            let (was, is) = (old.limit(draw.parameter), new.limit(draw.parameter));
            // A rotation's three entries are drawn together, so a new limit on one would draw the others again.
            let of_axis = |component| Parameter { component, ..draw.parameter };
            let is_redrawn = draw.parameter.quantity == Quantity::Rotation
                && (0..3).map(of_axis).any(|it| old.limit(it) != new.limit(it));
            ((was != is || is_redrawn) && is > 0.0).then_some((draw, was / is))
        });
        // An entry that both scenes vary comes twice, and only the first has the take's own indices.
        let mut rescaled: Vec<_> =
            rescaled.map(|(draw, ratio)| (draw.parameter, self.recipe.share(&draw) * ratio)).collect();
        rescaled.reverse();
        if !rescaled.is_empty() {
            recipe.steer(rescaled);
        }
        recipe
    }

    /// The take's motion for these bodies of `shot`, as far as both go. Most poses are of the time in which each
    /// body moves, and the others weigh how it is left.
    pub(crate) fn pose_samples(&self, shot: &Shot, bodies: &[usize]) -> PoseSamples {
        let (end, each) = (self.shared_end(shot), PROBES[0].min(PROBES[1] / bodies.len().max(1)));
        let probes = |&body: &usize| {
            let start = shot.scene.release(body).unwrap_or(0.0).min(end);
            let rest = self
                .own_index(shot, body)
                .and_then(|own| self.motion.settles(own))
                .filter(|&it| start < it && it < end);
            let spans = rest.map_or(vec![([start, end], each)], |rest| {
                vec![([start, rest], each - each / 6), ([rest, end], each / 6)]
            });
            Vec::from_iter(
                spans
                    .into_iter()
                    .flat_map(|(span, count)| Vec::from_iter(PoseSamples::probes(&[body], span, count))),
            )
        };
        PoseSamples::of(bodies.iter().flat_map(probes), |body, time| {
            Some(self.motion.state(self.own_index(shot, body)?, time))
        })
    }

    /// The bodies of `shot` that touch in the take.
    pub(crate) fn pairs(&self, shot: &Shot) -> Vec<[usize; 2]> {
        let pairs: BTreeSet<[usize; 2]> = self.motion.touches().iter().map(|touch| touch.bodies).collect();
        let index = |own| self.index_in(shot, own);
        pairs.into_iter().filter_map(|[a, b]| Some([index(a)?, index(b)?])).collect()
    }

    fn shared_end(&self, shot: &Shot) -> f64 {
        shot.end_time().min(self.shot.end_time())
    }

    /// Each time at which a body of `shot` differs from the take, with the distance and the angle. They are the
    /// take's own frames, where a store keeps it exactly.
    fn differences(
        &self,
        shot: &Shot,
        own: usize,
        state: &dyn Fn(f64) -> BodyState,
    ) -> impl Iterator<Item = [f64; 3]> {
        let (clock, end) = (self.shot.clock(), self.shared_end(shot));
        let times = (0..=self.shot.last_frame()).map(move |frame| clock.time_of(frame));
        times.take_while(move |&time| time <= end).filter_map(move |time| {
            let (now, then) = (state(time), self.motion.state(own, time));
            let differs = now.position != then.position || now.rotation != then.rotation;
            differs.then(|| {
                [time, (now.position - then.position).norm(), turn(&then.rotation, &now.rotation).norm()]
            })
        })
    }

    /// Whether a body of `shot` is in the take, and moves as it did there bit for bit.
    pub(crate) fn is_kept(&self, shot: &Shot, body: usize, state: &dyn Fn(f64) -> BodyState) -> bool {
        self.own_index(shot, body).is_some_and(|own| self.differences(shot, own, state).next().is_none())
    }

    /// The first time at which a body of `shot` differs from the take by more than rounding.
    pub(crate) fn departure(
        &self,
        shot: &Shot,
        body: usize,
        state: &dyn Fn(f64) -> BodyState,
    ) -> Option<f64> {
        let mut differences = self.differences(shot, self.own_index(shot, body)?, state);
        differences.find(|[_, distance, angle]| distance.max(*angle) > NOTICED).map(|[time, ..]| time)
    }

    pub(crate) fn kept(&self, shot: &Shot, motion: &Motion) -> Vec<usize> {
        simulated(&shot.scene)
            .filter(|&body| self.is_kept(shot, body, &|time| motion.state(body, time)))
            .collect()
    }

    pub(crate) fn strays(&self, shot: &Shot, motion: &Motion) -> Vec<Stray> {
        let stray = |body| {
            let all = Vec::from_iter(
                self.differences(shot, self.own_index(shot, body)?, &|time| motion.state(body, time)),
            );
            let [from, ..] =
                all.iter().find(|[_, distance, angle]| distance.max(*angle) > NOTICED).or(all.first())?;
            let [distance, angle] = [1, 2].map(|at| all.iter().map(|it| it[at]).fold(0.0, f64::max));
            Some(Stray { body, distance, angle, from_frame: shot.clock().frame_at(*from) })
        };
        simulated(&shot.scene).filter_map(stray).collect()
    }
}
