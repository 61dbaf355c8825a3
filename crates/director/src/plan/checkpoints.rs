//! Saved states of a world, from which it can be changed without simulating its beginning again.

use manyworlds_physics::Simulation;
use manyworlds_worlds::Recipe;

use crate::problem::budget::Budget;
use crate::problem::{Problem, Score, Trial};
use crate::tuning::mend::*;

/// One for each of some times, from 0 on.
pub(super) struct Checkpoints {
    times: Vec<f64>,
    states: Vec<Simulation>,
}

impl Checkpoints {
    /// They are spread evenly over the work of a world, so that each stretch costs about as much to simulate.
    pub fn of(problem: &Problem, world: &Trial, budget: &Budget) -> Option<Self> {
        let bodies = problem.bodies();
        let segments = bodies.iter().flat_map(|&body| world.recording().segments(body).iter());
        let mut steps = Vec::from_iter(segments.map(|segment| segment.start()));
        steps.sort_by(f64::total_cmp);
        let (count, last) =
            ((SAVED_BODIES / bodies.len()).clamp(CHECKPOINTS[0], CHECKPOINTS[1]), *steps.last()?);
        // The end is where most is mended, though little moves there. So half of them are even in time instead.
        let even = (0..count / 2).map(|at| last * at as f64 / (count / 2) as f64);
        let mut times =
            Vec::from_iter(even.chain(steps.iter().copied().step_by(steps.len().div_ceil(count / 2))));
        times.sort_by(f64::total_cmp);
        times.dedup();
        let mut checkpoints = Self { times, states: vec![problem.start()] };
        let (states, _) = checkpoints.run(0, &world.recipe, budget)?;
        checkpoints.states.extend(states);
        Some(checkpoints)
    }

    /// The number of the last one that stands before a time.
    pub fn before(&self, time: f64) -> usize {
        self.times.partition_point(|&it| it <= time).saturating_sub(1)
    }

    pub fn get(&self, number: usize) -> &Simulation {
        &self.states[number]
    }

    /// A world that differs only after one of them. If it `is_better`, they become its own.
    pub fn try_world(
        &mut self,
        (problem, number, recipe): (&Problem, usize, &Recipe),
        is_better: impl Fn(&Trial) -> bool,
        budget: &Budget,
    ) -> Option<Trial> {
        let (states, mut last) = self.run(number, recipe, budget)?;
        for body in problem.bodies() {
            last.relabel(body, problem.scene().relabelling(body, recipe));
        }
        let world = problem.attempt(last, recipe, Score::WORST, budget).ok().filter(is_better)?;
        self.states.truncate(number + 1);
        self.states.extend(states);
        Some(world)
    }

    /// The states after one of them, and a simulation that stands at the last.
    fn run(&self, number: usize, recipe: &Recipe, budget: &Budget) -> Option<(Vec<Simulation>, Simulation)> {
        let mut world = self.states[number].clone();
        let save = |&time: &f64| budget.run(&mut world, time, recipe).map(|()| world.clone());
        let states = self.times[number + 1..].iter().map(save).collect::<Option<_>>()?;
        Some((states, world))
    }
}
