//! Parts of a problem, which simulate only what a change reaches.

use std::sync::Arc;

use manyworlds_physics::{Draw, Parameters, Relabelling, Simulation};
use manyworlds_worlds::Recipe;

use crate::problem::budget::Budget;
use crate::problem::changes::Changes;
use crate::problem::frozen::Frozen;
use crate::problem::influence::is_simulated;
use crate::problem::objective::Objective;
use crate::problem::{Problem, Trial};

/// The problem of some bodies. Its base holds only their entries of u, so that no trial copies those of a crowd.
#[derive(Clone)]
pub(crate) struct Subproblem {
    pub problem: Problem,
    /// The index in the whole shot of each body of its own.
    pub indices: Arc<[usize]>,
}

/// Bodies that are simulated together, in ascending order.
pub(crate) struct Company {
    pub bodies: Vec<usize>,
    /// Those of them whose entries of u may be changed.
    pub steered: Vec<usize>,
    pub objectives: Vec<Objective>,
}

impl Subproblem {
    /// Some bodies of a world from time 0, in an excerpt of the shot that has no other simulated body. They are in
    /// ascending order, with all that they are tied to. It has every objective that names one of them.
    /// If the whole's worlds begin later, so do its own.
    pub fn alone(whole: &Problem, bodies: &[usize], world: &dyn Parameters, budget: &Budget) -> Self {
        let is_own = |body: &usize| bodies.binary_search(body).is_ok();
        let own = whole.objectives.iter().filter(|objective| objective.bodies().any(|body| is_own(&body)));
        if let Some(from) = &whole.from {
            let (bodies, steered, objectives) = (bodies.to_vec(), bodies.to_vec(), own.cloned().collect());
            return Self::later(
                whole,
                Company { bodies, steered, objectives },
                (world, Simulation::clone(from)),
                budget,
            );
        }
        let all = 0..whole.scene().blueprint().bodies.len();
        let indices: Arc<[usize]> =
            all.filter(|body| is_own(body) || !is_simulated(whole.scene(), *body)).collect();
        let shot = Arc::new(whole.shot.excerpt(&indices));
        let objectives = own.map(|it| Objective::new(&shot, &it.goal().excerpt(&indices))).collect();
        let excerpt = |frozen: &Arc<Frozen>| Arc::new(frozen.excerpt(&indices));
        let subset = Vec::from_iter(bodies.iter().filter_map(|body| indices.binary_search(body).ok()));
        let problem = Problem {
            steered: subset.clone(),
            subset,
            lasts: whole.horizon(),
            kept: whole.kept.as_ref().map(excerpt),
            locked: whole.locked.as_ref().map(excerpt),
            relabels: whole.relabels,
            ..Problem::new(shot, objectives, Recipe::as_written())
        };
        Self { problem, indices }.based_on(world, budget)
    }

    /// Some bodies of a world, from where a simulation of all of it stands.
    pub fn later(
        whole: &Problem,
        Company { bodies, steered, objectives }: Company,
        (world, mut from): (&dyn Parameters, Simulation),
        budget: &Budget,
    ) -> Self {
        from.isolate(&|body| bodies.binary_search(&body).is_ok());
        let problem = Problem {
            subset: bodies,
            steered,
            from: Some(Arc::new(from)),
            lasts: whole.horizon(),
            kept: whole.kept.clone(),
            locked: whole.locked.clone(),
            relabels: whole.relabels,
            ..Problem::new(Arc::clone(&whole.shot), objectives, Recipe::as_written())
        };
        Self { problem, indices: (0..whole.scene().blueprint().bodies.len()).collect() }
            .based_on(world, budget)
    }

    fn based_on(mut self, world: &dyn Parameters, budget: &Budget) -> Self {
        let (u, mut simulation) = (Renumbered { world, indices: &self.indices }, self.problem.start());
        budget.count_simulation();
        // A run that fails on the way still lists the entries that it has used so far.
        budget.run(&mut simulation, self.problem.horizon(), &u);
        self.problem.base = self.problem.recipe_of(simulation.recording(), &u);
        self
    }

    /// Its bodies as the world has them.
    pub fn origin(&self, budget: &Budget) -> Option<Trial> {
        self.problem.try_world(&self.problem.base, budget)
    }

    /// What a world must change for these bodies to move as in a trial.
    pub fn changes(&self, trial: &Trial, world: &Recipe) -> Changes {
        let world = Renumbered { world, indices: &self.indices };
        self.problem.changes(trial.recording(), &trial.recipe, &world)
    }
}

/// The u of a whole world, as an excerpt asks for it.
struct Renumbered<'a> {
    world: &'a dyn Parameters,
    indices: &'a [usize],
}

impl Parameters for Renumbered<'_> {
    fn share(&self, draw: &Draw) -> f64 {
        self.world.share(&Draw { bodies: draw.bodies.map(|it| it.map(|body| self.indices[body])), ..*draw })
    }

    fn relabelling(&self, body: u64) -> Relabelling {
        self.world.relabelling(body)
    }
}
