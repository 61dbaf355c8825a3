//! Carrying a chosen world onto a shot that may have been edited since.

use std::sync::Arc;

use manyworlds_physics::{Parameters, Simulation};
use manyworlds_shot::Shot;
use manyworlds_worlds::{Layer, Motion, Recipe, draws};

use crate::influence::simulated;
use crate::likeness::Likeness;

/// How many poses of all bodies together stand for a take.
const PROBES: usize = 24;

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
    /// The first frame that differs.
    pub from_frame: usize,
}

impl Take {
    /// The index in the take of a body of `shot`.
    fn own_index(&self, shot: &Shot, body: usize) -> Option<usize> {
        self.shot.bodies.iter().position(|it| it.name == shot.bodies[body].name)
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
            (was != is && is > 0.0).then_some((draw, was / is))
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

    /// The take's motion for these bodies of `shot`, as far as both go.
    pub(crate) fn likeness(&self, shot: &Shot, bodies: &[usize]) -> Likeness {
        let probes = Likeness::probes(bodies, [0.0, shot.duration.min(self.shot.duration)], PROBES);
        Likeness::of(probes, |body, time| Some(self.motion.state(self.own_index(shot, body)?, time)))
    }

    pub(crate) fn strays(&self, shot: &Shot, motion: &Motion) -> Vec<Stray> {
        let stray = |body| {
            let own = self.own_index(shot, body)?;
            let frames = (0..=shot.last_frame()).map(|frame| (frame, shot.fps.time_of(frame)));
            let apart =
                frames.take_while(|&(_, time)| time <= self.shot.end_time()).filter_map(|(frame, time)| {
                    let (now, then) = (motion.state(body, time), self.motion.state(own, time));
                    let differs = now.position != then.position || now.rotation != then.rotation;
                    differs.then(|| Stray {
                        body,
                        distance: (now.position - then.position).norm(),
                        from_frame: frame,
                    })
                });
            apart.reduce(|first, it| Stray { distance: first.distance.max(it.distance), ..first })
        };
        simulated(&shot.scene).filter_map(stray).collect()
    }
}
