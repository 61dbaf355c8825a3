//! What is being solved: the goals as residuals, and the trial of one world against them.

pub mod budget;
pub mod frozen;
pub mod influence;
pub mod locks;
pub mod names;
pub mod objective;
pub mod poses;
pub mod random;
pub mod residual;
pub mod take;

use std::sync::Arc;

use manyworlds_physics::{Draw, Parameters, Recording, Scene, Simulation};
use manyworlds_shot::Shot;
use manyworlds_worlds::{Recipe, Scope, draws};

use crate::problem::budget::Budget;
use crate::problem::frozen::Frozen;
use crate::problem::influence::Influence;
use crate::problem::objective::{Assessment, Objective};
use crate::problem::poses::PoseSamples;
use crate::problem::residual::size;
use crate::tuning::score::*;

/// Some goals, and the bodies that may be changed to meet them.
#[derive(Clone)]
pub(crate) struct Problem {
    pub shot: Arc<Shot>,
    /// In the order in which their windows close.
    pub objectives: Vec<Objective>,
    /// Gives every entry of u that a trial does not set.
    pub base: Recipe,
    /// The bodies that are simulated. It is empty when all are.
    pub subset: Vec<usize>,
    /// Bodies outside the subset whose motion is settled, and which it must not touch.
    pub obstacles: Vec<Obstacle>,
    /// A motion to stay close to.
    pub reference: Option<PoseSamples>,
    /// What this part of a search leaves alone. A later part may change it.
    pub kept: Option<Arc<Frozen>>,
    /// What the artist has locked. A world that disturbs it is never shown.
    pub locked: Option<Arc<Frozen>>,
}

/// Bodies whose motion is settled.
#[derive(Clone)]
pub(crate) struct Obstacle {
    pub bodies: Vec<usize>,
    pub trial: Arc<Trial>,
}

/// Less is better, and the first field decides.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) struct Score {
    /// Hits that are missing or unwanted.
    pub lacking: u32,
    /// The miss and a part of the stray, in metres.
    pub distance: f64,
}

impl Score {
    pub const WORST: Self = Self { lacking: u32::MAX, distance: f64::INFINITY };
}

/// One world, and how it stands to a problem.
#[derive(Clone)]
pub(crate) struct Trial {
    pub recipe: Recipe,
    /// Run as far as the problem's horizon.
    pub simulation: Simulation,
    /// One for each objective.
    pub assessments: Vec<Assessment>,
    /// The first body of the subset to touch an obstacle, or else the first kept one to be disturbed, and when.
    pub clash: Option<(usize, f64)>,
    /// From the goals, in metres.
    pub miss: f64,
    /// From the reference, in metres.
    pub stray: f64,
    pub score: Score,
    pub met: bool,
    /// Whether every pin is met, and all that is locked is kept.
    pub holds: bool,
    /// Whether its bodies make a heap, so that worlds must be spent a few at a time.
    pub is_heap: bool,
}

impl Trial {
    pub fn recording(&self) -> &Recording {
        self.simulation.recording()
    }

    /// Its score without the stray.
    pub fn shortfall(&self) -> Score {
        Score { lacking: self.score.lacking, distance: self.miss }
    }

    /// Whether it is the better one to show.
    pub fn beats(&self, other: &Self) -> bool {
        (!self.met, !self.holds, self.score) < (!other.met, !other.holds, other.score)
    }
}

impl Problem {
    /// For all bodies, with nothing to stay close to.
    pub fn new(shot: Arc<Shot>, mut objectives: Vec<Objective>, base: Recipe) -> Self {
        objectives.sort_by(|a, b| a.window[1].total_cmp(&b.window[1]));
        Self {
            shot,
            objectives,
            base,
            subset: Vec::new(),
            obstacles: Vec::new(),
            reference: None,
            kept: None,
            locked: None,
        }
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
        Scope { after, bodies: self.subset.clone() }
    }

    /// Whether an entry stays as the base has it.
    pub fn keeps(&self, draw: &Draw) -> bool {
        self.kept.iter().chain(&self.locked).any(|kept| kept.holds(self.scene(), draw))
    }

    /// How far a trial runs. Nothing later is simulated, unless another subset must keep clear of this one.
    pub fn horizon(&self) -> f64 {
        if !self.subset.is_empty() {
            return self.shot.end_time();
        }
        let probes = self.reference.iter().flat_map(|it| &it.probes).map(|probe| probe.1);
        let locked = self.locked.iter().map(|locked| locked.horizon(self.shot.end_time()));
        self.objectives
            .iter()
            .map(|objective| objective.window[1])
            .chain(probes)
            .chain(locked)
            .fold(0.0, f64::max)
    }

    /// The subset at time 0.
    pub fn start(&self) -> Simulation {
        let mut simulation = Simulation::new(&self.shot.scene);
        if !self.subset.is_empty() {
            simulation.isolate(&|body| self.subset.contains(&body));
        }
        simulation
    }

    /// A world stopped just before `time`, to branch from.
    pub fn replay(&self, recipe: &Recipe, time: f64, budget: &Budget) -> Option<Simulation> {
        let mut simulation = self.start();
        if time > 0.0 {
            budget.count_simulation();
            budget.run(&mut simulation, time, recipe)?;
        }
        Some(simulation)
    }

    /// The entries of u that may be changed, and that have a part in a trial, in order of time. With subjects,
    /// only those that can affect one of them.
    pub fn draws(&self, trial: &Trial, subjects: Option<&[(usize, f64)]>) -> Vec<Draw> {
        let (scene, scope, horizon) = (self.scene(), self.scope(0.0), self.horizon());
        let influence = subjects.map(|subjects| Influence::on(scene, trial.recording(), subjects));
        let matters = |draw: &Draw| influence.as_ref().is_none_or(|it| it.includes(scene, draw));
        let all = draws(scene, trial.recording());
        let mut draws: Vec<Draw> = all
            .filter(|it| scope.covers(it) && it.time <= horizon && matters(it) && !self.keeps(it))
            .collect();
        draws.sort_by(|a, b| a.time.total_cmp(&b.time));
        draws
    }

    /// Whether what can affect some bodies, at some times, is a heap.
    pub fn is_in_heap(&self, trial: &Trial, subjects: &[(usize, f64)]) -> bool {
        let (scene, recording) = (self.scene(), trial.recording());
        let bodies = || Vec::from_iter(Influence::on(scene, recording, subjects).bodies());
        trial.is_heap && influence::is_heap(scene, recording, &bodies())
    }

    /// A whole world, however poor. There is none if it fails.
    pub fn try_world(&self, u: &dyn Parameters, budget: &Budget) -> Option<Trial> {
        self.attempt(self.start(), u, Score::WORST, budget).ok()
    }

    /// Runs a world on from where `simulation` stands, which `u` must agree with. A world that does not beat
    /// `bar` and is not met gives only its score, which is the worst if it was dropped before its end.
    pub fn attempt(
        &self,
        mut simulation: Simulation,
        u: &dyn Parameters,
        bar: Score,
        budget: &Budget,
    ) -> Result<Trial, Score> {
        budget.count_simulation();
        let u = &Held { problem: self, u };
        let mut assessments: Vec<Assessment> = Vec::with_capacity(self.objectives.len());
        for (index, objective) in self.objectives.iter().enumerate() {
            let until = objective.window[1];
            if simulation.time() < until
                && assessments.iter().any(|it| !it.met)
                && score_of(&assessments) >= bar
            {
                return Err(Score::WORST);
            }
            self.advance(&mut simulation, until, u, &self.objectives[index..], bar, budget)
                .ok_or(Score::WORST)?;
            assessments.push(objective.assess(self.scene(), simulation.recording(), until));
        }
        let score = score_of(&assessments);
        if score >= bar && assessments.iter().any(|it| !it.met) {
            return Err(score);
        }
        self.advance(&mut simulation, self.horizon(), u, &[], bar, budget).ok_or(Score::WORST)?;

        let mut recipe = self.base.clone();
        let entries = draws(self.scene(), simulation.recording()).map(|draw| (draw, u.share(&draw)));
        let changed = entries.filter(|(draw, share)| *share != self.base.share(draw));
        let changed: Vec<_> = changed.map(|(draw, share)| (draw.parameter, share)).collect();
        if !changed.is_empty() {
            recipe.steer(changed);
        }
        let trial = self.conclude(recipe, simulation, assessments);
        if trial.met || trial.score < bar { Ok(trial) } else { Err(trial.score) }
    }

    /// Judges a world that has already run at least as far as this one's horizon.
    pub fn adopt(&self, recipe: Recipe, simulation: Simulation) -> Trial {
        let assess = |objective: &Objective| {
            objective.assess(self.scene(), simulation.recording(), objective.window[1])
        };
        let assessments = self.objectives.iter().map(assess).collect();
        self.conclude(recipe, simulation, assessments)
    }

    /// Gives up on a world that fails, or that has gone so far into what it must avoid that it cannot beat `bar`.
    fn advance(
        &self,
        simulation: &mut Simulation,
        until: f64,
        u: &dyn Parameters,
        open: &[Objective],
        bar: Score,
        budget: &Budget,
    ) -> Option<()> {
        let avoids = || open.iter().filter(|objective| objective.is_avoid() && bar.lacking == 0);
        let stride = self.shot.duration / AVOID_CHECKS as f64;
        while avoids().next().is_some() && simulation.time() + stride < until {
            let span = [simulation.time(), simulation.time() + stride];
            budget.run(simulation, span[1], u)?;
            let recording = simulation.recording();
            let mut lost = avoids().filter(|objective| objective.judge.rules_out(recording, span));
            if lost.any(|objective| score_of(&[objective.assess(self.scene(), recording, span[1])]) >= bar) {
                return None;
            }
        }
        if simulation.time() <= until { budget.run(simulation, until, u) } else { Some(()) }
    }

    fn conclude(&self, recipe: Recipe, simulation: Simulation, assessments: Vec<Assessment>) -> Trial {
        let (scene, recording) = (self.scene(), simulation.recording());
        let Score { mut lacking, distance: mut miss } = score_of(&assessments);
        let unlocked = self.disturbance(&self.locked, recording);
        let clash = self.clash(recording).or(unlocked);
        if let Some((body, time)) = clash {
            // The later it comes, the less has to change to avoid it.
            miss += size(scene, body) * (1.0 - time / self.horizon());
            lacking += 1;
        }
        let stray = self.reference.as_ref().map_or(0.0, |reference| reference.distance(scene, recording));
        Trial {
            is_heap: influence::is_heap(scene, recording, &self.bodies()),
            met: clash.is_none() && assessments.iter().all(|it| it.met),
            holds: unlocked.is_none()
                && self
                    .objectives
                    .iter()
                    .zip(&assessments)
                    .all(|(objective, it)| it.met || !objective.is_pin),
            score: Score { lacking, distance: miss + STRAY_WEIGHT * stray },
            recipe,
            simulation,
            assessments,
            clash,
            miss,
            stray,
        }
    }

    fn clash(&self, recording: &Recording) -> Option<(usize, f64)> {
        let mut first: Option<(usize, f64)> = None;
        for &body in &self.subset {
            for placed in &self.obstacles {
                for &other in &placed.bodies {
                    let during = [0.0, first.map_or(self.horizon(), |first| first.1)];
                    let touch = self.scene().first_touch(
                        (body, recording),
                        (other, placed.trial.recording()),
                        during,
                    );
                    first = touch.map(|time| (body, time)).or(first);
                }
            }
        }
        first.or_else(|| self.disturbance(&self.kept, recording))
    }

    fn disturbance(&self, of: &Option<Arc<Frozen>>, recording: &Recording) -> Option<(usize, f64)> {
        of.as_ref()?.disturbance(recording, &self.bodies(), self.horizon())
    }

    /// The bodies, and the times by which, a trial must change to mend the first thing that goes wrong in it.
    pub fn first_fault(&self, trial: &Trial) -> Vec<(usize, f64)> {
        let missed = self.objectives.iter().zip(&trial.assessments).filter(|(_, it)| !it.met);
        let missed = missed.map(|(objective, it)| (objective, objective.deadline(it)));
        match (missed.min_by(|a, b| a.1.total_cmp(&b.1)), trial.clash) {
            (Some((objective, time)), clash) if clash.is_none_or(|clash| time < clash.1) => {
                objective.bodies().map(|body| (body, time)).collect()
            }
            (_, clash) => clash.into_iter().collect(),
        }
    }
}

fn score_of(assessments: &[Assessment]) -> Score {
    let distance = assessments.iter().map(Assessment::squared_miss).sum::<f64>().sqrt();
    Score { lacking: assessments.iter().map(|it| it.lacking).sum(), distance }
}

/// Some u, but for the entries that a problem keeps.
struct Held<'a> {
    problem: &'a Problem,
    u: &'a dyn Parameters,
}

impl Parameters for Held<'_> {
    fn share(&self, draw: &Draw) -> f64 {
        if self.problem.keeps(draw) { self.problem.base.share(draw) } else { self.u.share(draw) }
    }
}
