//! What is being solved: the goals as residuals, and the trial of one world against them.

mod attempt;
pub mod budget;
pub mod changes;
pub mod frozen;
pub mod influence;
pub mod locks;
pub mod names;
pub mod objective;
pub mod obstacles;
pub mod part;
pub mod poses;
pub mod random;
mod relabel;
pub mod residual;
pub mod take;
mod trial;

use std::sync::Arc;

use manyworlds_physics::{Draw, Parameters, Recording, Scene, Simulation, Touch};
use manyworlds_shot::Shot;
use manyworlds_worlds::{Recipe, Scope, draws_of};

pub(crate) use self::trial::{Score, Trial};
use crate::problem::budget::Budget;
use crate::problem::changes::Changes;
use crate::problem::frozen::Frozen;
use crate::problem::influence::Influence;
use crate::problem::objective::{Assessment, Objective};
use crate::problem::obstacles::Obstacles;
use crate::problem::poses::PoseSamples;
use crate::problem::residual::{Term, size};
use crate::tuning::score::*;

/// Some goals, and the bodies that may be changed to meet them.
#[derive(Clone)]
pub(crate) struct Problem {
    pub shot: Arc<Shot>,
    /// In the order in which their windows close.
    pub objectives: Vec<Objective>,
    /// Gives every entry of u that a trial does not set.
    pub base: Recipe,
    /// The bodies that are simulated, in ascending order. It is empty for a whole shot.
    pub subset: Vec<usize>,
    /// Those whose entries of u may be changed. It is empty for a whole shot, whose gravity and wind may be too.
    pub steered: Vec<usize>,
    /// The subset, if its worlds begin later than time 0. All before then stays as it is.
    pub from: Option<Arc<Simulation>>,
    /// The least time that a trial runs to.
    pub lasts: f64,
    pub obstacles: Option<Obstacles>,
    /// Whether a symmetric body's faces are chosen to suit the goals, unless its motion is to be kept.
    pub relabels: bool,
    /// A motion to stay close to.
    pub reference: Option<PoseSamples>,
    /// What this part of a search leaves alone. A later part may change it.
    pub kept: Option<Arc<Frozen>>,
    /// What the artist has locked. A world that disturbs it is never shown.
    pub locked: Option<Arc<Frozen>>,
}

impl Problem {
    /// For all bodies, with nothing to stay close to.
    pub fn new(shot: Arc<Shot>, objectives: Vec<Objective>, base: Recipe) -> Self {
        let mut problem = Self {
            shot,
            objectives: Vec::new(),
            base,
            subset: Vec::new(),
            steered: Vec::new(),
            from: None,
            lasts: 0.0,
            obstacles: None,
            relabels: false,
            reference: None,
            kept: None,
            locked: None,
        };
        problem.aim_at(objectives);
        problem
    }

    pub fn aim_at(&mut self, objectives: Vec<Objective>) {
        self.objectives = objectives;
        self.objectives.sort_by(|a, b| a.window[1].total_cmp(&b.window[1]));
    }

    pub fn scene(&self) -> &Scene {
        &self.shot.scene
    }

    /// The bodies that are simulated.
    pub fn bodies(&self) -> Vec<usize> {
        if self.subset.is_empty() {
            influence::simulated(self.scene()).collect()
        } else {
            self.subset.clone()
        }
    }

    /// Of the largest simulated body, in metres.
    pub fn radius(&self) -> f64 {
        self.bodies().into_iter().map(|body| size(self.scene(), body)).fold(0.0, f64::max)
    }

    /// Whether a world is as close to the reference as can be told. Any world is, if there is none.
    pub fn is_faithful(&self, trial: &Trial) -> bool {
        trial.stray <= FAITHFUL_IN_RADII * self.radius()
    }

    /// All that may be changed from this time on.
    pub fn scope(&self, after: f64) -> Scope {
        Scope { after: after.max(self.since()), bodies: self.steered.clone() }
    }

    /// When its worlds begin.
    pub fn since(&self) -> f64 {
        self.from.as_ref().map_or(0.0, |from| from.time())
    }

    /// The time of the first impact in one of its worlds, once that has begun.
    pub fn landing(&self, trial: &Trial) -> Option<f64> {
        trial.recording().impacts().iter().map(|impact| impact.time).find(|&time| time >= self.since())
    }

    /// Each objective and the obstacles, with how a trial stands to them.
    pub fn terms<'a>(&'a self, trial: &'a Trial) -> impl Iterator<Item = (&'a dyn Term, &'a Assessment)> {
        let objectives = self.objectives.iter().map(|it| it as &dyn Term).zip(&trial.assessments);
        objectives.chain(self.obstacles.iter().map(|it| (it as &dyn Term, &trial.intrusions)))
    }

    /// Whether an entry stays as the base has it.
    pub fn keeps(&self, draw: &Draw) -> bool {
        self.kept.iter().chain(&self.locked).any(|kept| kept.holds(self.scene(), draw))
    }

    /// How far a trial runs. Nothing later is simulated.
    pub fn horizon(&self) -> f64 {
        let probes = self.reference.iter().flat_map(|it| &it.probes).map(|probe| probe.1);
        let locked = self.locked.iter().map(|locked| locked.horizon(self.shot.end_time()));
        self.objectives
            .iter()
            .map(|objective| objective.window[1])
            .chain(probes)
            .chain(locked)
            .fold(self.lasts, f64::max)
    }

    /// Where its worlds begin.
    pub fn start(&self) -> Simulation {
        self.from.as_deref().map_or_else(|| Simulation::new(&self.shot.scene), Simulation::clone)
    }

    /// A world stopped just before `time`, to branch from.
    pub fn replay(&self, recipe: &Recipe, time: f64, budget: &Budget) -> Option<Simulation> {
        Self::run_on(self.start(), recipe, time, budget)
    }

    /// The same, from where a simulation of it stands.
    pub fn run_on(
        mut simulation: Simulation,
        u: &dyn Parameters,
        time: f64,
        budget: &Budget,
    ) -> Option<Simulation> {
        if time > simulation.time() {
            budget.count_simulation();
            budget.run(&mut simulation, time, u)?;
        }
        Some(simulation)
    }

    /// The entries of u that may be changed, and that have a part in a trial, in order of time. With subjects,
    /// only those that can affect one of them.
    pub fn draws(&self, trial: &Trial, subjects: Option<&[(usize, f64)]>) -> Vec<Draw> {
        let (scene, scope, horizon) = (self.scene(), self.scope(0.0), self.horizon());
        let influence = subjects.map(|subjects| self.influence(trial, subjects));
        let matters = |draw: &Draw| influence.as_ref().is_none_or(|it| it.includes(scene, draw));
        let all = self.entries(trial.recording());
        let mut draws: Vec<Draw> = all
            .filter(|it| scope.covers(it) && it.time <= horizon && matters(it) && !self.keeps(it))
            .collect();
        draws.sort_by(|a, b| a.time.total_cmp(&b.time));
        draws
    }

    /// Every entry of u that has a part in a recording, from when the problem's worlds begin.
    fn entries<'a>(&'a self, recording: &'a Recording) -> impl Iterator<Item = Draw> + 'a {
        let (impacts, since) = (recording.impacts(), self.since());
        let later = &impacts[impacts.partition_point(|impact| impact.time < since)..];
        draws_of(self.scene(), later).filter(move |draw| draw.time >= since)
    }

    /// How the u of a recording differs from another.
    fn changes(&self, recording: &Recording, u: &dyn Parameters, from: &dyn Parameters) -> Changes {
        let labels =
            self.bodies().into_iter().map(|body| (self.scene().key(body), recording.relabelling(body)));
        Changes::of((self.entries(recording), u), labels, from)
    }

    fn recipe_of(&self, recording: &Recording, u: &dyn Parameters) -> Recipe {
        let mut recipe = self.base.clone();
        self.changes(recording, u, &self.base).apply(&mut recipe);
        recipe
    }

    pub fn influence(&self, trial: &Trial, subjects: &[(usize, f64)]) -> Influence {
        Influence::since(self.scene(), trial.recording(), subjects, self.since())
    }

    /// Whether its bodies make a [tangle](influence::is_tangle).
    pub fn is_tangled(&self, trial: &Trial) -> bool {
        influence::is_tangle(self.scene(), self.touches(trial))
    }

    /// Whether what can affect some bodies, at some times, does.
    pub fn is_tangled_at(&self, trial: &Trial, subjects: &[(usize, f64)]) -> bool {
        self.is_tangled(trial) && {
            let influence = self.influence(trial, subjects);
            influence::is_tangle(self.scene(), self.touches(trial).filter(|touch| influence.heeds(touch)))
        }
    }

    /// Those of its own bodies that are not over when its worlds begin. A bond that breaks counts as one.
    fn touches<'a>(&'a self, trial: &'a Trial) -> impl Iterator<Item = &'a Touch> {
        let is_own = |body: &usize| self.subset.is_empty() || self.subset.binary_search(body).is_ok();
        let since = self.since();
        let all = trial.recording().broken_bonds().chain(trial.recording().touches());
        all.filter(move |it| it.end >= since && it.bodies.iter().any(is_own))
    }

    /// The bodies, and the times by which, a trial must change to mend the first thing that goes wrong in it.
    pub fn first_fault(&self, trial: &Trial) -> Vec<(usize, f64)> {
        let missed = self.objectives.iter().zip(&trial.assessments).filter(|(_, it)| !it.met);
        let missed = missed.map(|(objective, it)| (objective, objective.deadline(it)));
        let intruding = trial.intrusions.residuals.iter().filter(|it| it.excess.x > 0.0);
        let clash =
            intruding.map(|it| (it.body, it.time)).chain(trial.clash).min_by(|a, b| a.1.total_cmp(&b.1));
        match (missed.min_by(|a, b| a.1.total_cmp(&b.1)), clash) {
            (Some((objective, time)), clash) if clash.is_none_or(|clash| time < clash.1) => {
                objective.bodies().map(|body| (body, time)).collect()
            }
            (_, clash) => clash.into_iter().collect(),
        }
    }
}
