//! What is being solved, and the trial of one world against it.

use std::sync::Arc;

use manyworlds_physics::{Draw, Parameters, Recording, Scene, Simulation};
use manyworlds_shot::Shot;
use manyworlds_worlds::{Recipe, Scope, draws};

use crate::aim::{Aim, Assessment};
use crate::effort::Effort;
use crate::influence::{self, Influence};
use crate::kept::{Held, Kept};
use crate::likeness::Likeness;
use crate::measure::size;

/// A metre of straying from a take counts as this much miss. Below 1, or no world would leave the take to
/// reach a goal.
const STRAY_WEIGHT: f64 = 0.25;
/// How many times in the course of a world to ask whether it has already entered what it must avoid.
const AVOID_CHECKS: usize = 4;

/// Some goals, and the bodies that may be changed to meet them.
#[derive(Clone)]
pub(crate) struct Task {
    pub shot: Arc<Shot>,
    /// In the order in which their windows close.
    pub aims: Vec<Aim>,
    /// Gives every entry of u that a trial does not set.
    pub base: Recipe,
    /// The bodies that are simulated. It is empty when all are.
    pub cast: Vec<usize>,
    /// Bodies outside the cast whose motion is settled, and which it must not touch.
    pub obstacles: Vec<Placed>,
    /// A motion to stay close to.
    pub reference: Option<Likeness>,
    pub kept: Option<Arc<Kept>>,
}

/// Bodies whose motion is settled.
#[derive(Clone)]
pub(crate) struct Placed {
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

/// One world, and how it stands to a task.
#[derive(Clone)]
pub(crate) struct Trial {
    pub recipe: Recipe,
    /// Run as far as the task's horizon.
    pub simulation: Simulation,
    /// One for each aim.
    pub assessments: Vec<Assessment>,
    /// The first body of the cast to touch an obstacle, or else the first kept one to be disturbed, and when.
    pub clash: Option<(usize, f64)>,
    /// From the goals, in metres.
    pub miss: f64,
    /// From the reference, in metres.
    pub stray: f64,
    pub score: Score,
    pub met: bool,
    /// Whether every pin is met.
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

impl Task {
    /// For all bodies, with nothing to stay close to.
    pub fn new(shot: Arc<Shot>, mut aims: Vec<Aim>, base: Recipe) -> Self {
        aims.sort_by(|a, b| a.window[1].total_cmp(&b.window[1]));
        Self { shot, aims, base, cast: Vec::new(), obstacles: Vec::new(), reference: None, kept: None }
    }

    pub fn scene(&self) -> &Scene {
        &self.shot.scene
    }

    /// The bodies that are simulated.
    pub fn bodies(&self) -> Vec<usize> {
        if self.cast.is_empty() { influence::simulated(self.scene()).collect() } else { self.cast.clone() }
    }

    /// All that may be changed from this time on.
    pub fn scope(&self, after: f64) -> Scope {
        Scope { after, bodies: self.cast.clone() }
    }

    /// Whether an entry stays as the base has it.
    pub fn keeps(&self, draw: &Draw) -> bool {
        self.kept.as_ref().is_some_and(|kept| kept.holds(self.scene(), draw))
    }

    /// How far a trial runs. Nothing later is simulated, unless another cast must keep clear of this one.
    pub fn horizon(&self) -> f64 {
        if !self.cast.is_empty() {
            return self.shot.end_time();
        }
        let probes = self.reference.iter().flat_map(|it| &it.probes).map(|probe| probe.1);
        self.aims.iter().map(|aim| aim.window[1]).chain(probes).fold(0.0, f64::max)
    }

    /// The cast at time 0.
    pub fn start(&self) -> Simulation {
        let mut simulation = Simulation::new(&self.shot.scene);
        if !self.cast.is_empty() {
            simulation.isolate(&|body| self.cast.contains(&body));
        }
        simulation
    }

    /// A world stopped just before `time`, to branch from.
    pub fn replay(&self, recipe: &Recipe, time: f64, effort: &Effort) -> Option<Simulation> {
        let mut simulation = self.start();
        if time > 0.0 {
            effort.count_simulation();
            effort.run(&mut simulation, time, recipe)?;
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
    pub fn try_world(&self, u: &dyn Parameters, effort: &Effort) -> Option<Trial> {
        self.attempt(self.start(), u, Score::WORST, effort).ok()
    }

    /// Runs a world on from where `simulation` stands, which `u` must agree with. A world that does not beat
    /// `bar` and is not met gives only its score, which is the worst if it was dropped before its end.
    pub fn attempt(
        &self,
        mut simulation: Simulation,
        u: &dyn Parameters,
        bar: Score,
        effort: &Effort,
    ) -> Result<Trial, Score> {
        effort.count_simulation();
        let u = &Held { task: self, u };
        let mut assessments: Vec<Assessment> = Vec::with_capacity(self.aims.len());
        for (index, aim) in self.aims.iter().enumerate() {
            let until = aim.window[1];
            if simulation.time() < until
                && assessments.iter().any(|it| !it.met)
                && score_of(&assessments) >= bar
            {
                return Err(Score::WORST);
            }
            self.advance(&mut simulation, until, u, &self.aims[index..], bar, effort).ok_or(Score::WORST)?;
            assessments.push(aim.assess(self.scene(), simulation.recording(), until));
        }
        let score = score_of(&assessments);
        if score >= bar && assessments.iter().any(|it| !it.met) {
            return Err(score);
        }
        self.advance(&mut simulation, self.horizon(), u, &[], bar, effort).ok_or(Score::WORST)?;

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
        let assess = |aim: &Aim| aim.assess(self.scene(), simulation.recording(), aim.window[1]);
        let assessments = self.aims.iter().map(assess).collect();
        self.conclude(recipe, simulation, assessments)
    }

    /// Gives up on a world that fails, or that has gone so far into what it must avoid that it cannot beat `bar`.
    fn advance(
        &self,
        simulation: &mut Simulation,
        until: f64,
        u: &dyn Parameters,
        open: &[Aim],
        bar: Score,
        effort: &Effort,
    ) -> Option<()> {
        let avoids = || open.iter().filter(|aim| aim.is_avoid() && bar.lacking == 0);
        let stride = self.shot.duration / AVOID_CHECKS as f64;
        while avoids().next().is_some() && simulation.time() + stride < until {
            let span = [simulation.time(), simulation.time() + stride];
            effort.run(simulation, span[1], u)?;
            let recording = simulation.recording();
            let mut lost = avoids().filter(|aim| aim.judge.rules_out(recording, span));
            if lost.any(|aim| score_of(&[aim.assess(self.scene(), recording, span[1])]) >= bar) {
                return None;
            }
        }
        if simulation.time() <= until { effort.run(simulation, until, u) } else { Some(()) }
    }

    fn conclude(&self, recipe: Recipe, simulation: Simulation, assessments: Vec<Assessment>) -> Trial {
        let (scene, recording) = (self.scene(), simulation.recording());
        let Score { mut lacking, distance: mut miss } = score_of(&assessments);
        let clash = self.clash(recording);
        if let Some((body, time)) = clash {
            // The later it comes, the less has to change to avoid it.
            miss += size(scene, body) * (1.0 - time / self.horizon());
            lacking += 1;
        }
        let stray = self.reference.as_ref().map_or(0.0, |reference| reference.distance(scene, recording));
        Trial {
            is_heap: influence::is_heap(scene, recording, &self.bodies()),
            met: clash.is_none() && assessments.iter().all(|it| it.met),
            holds: self.aims.iter().zip(&assessments).all(|(aim, it)| it.met || !aim.is_pin),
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
        for &body in &self.cast {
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
        first.or_else(|| self.kept.as_ref()?.disturbance(recording, &self.bodies(), self.horizon()))
    }

    /// The bodies, and the times by which, a trial must change to mend the first thing that goes wrong in it.
    pub fn first_fault(&self, trial: &Trial) -> Vec<(usize, f64)> {
        let missed = self.aims.iter().zip(&trial.assessments).filter(|(_, it)| !it.met);
        let missed = missed.map(|(aim, it)| (aim, aim.deadline(it)));
        match (missed.min_by(|a, b| a.1.total_cmp(&b.1)), trial.clash) {
            (Some((aim, time)), clash) if clash.is_none_or(|clash| time < clash.1) => {
                aim.bodies().map(|body| (body, time)).collect()
            }
            (_, clash) => clash.into_iter().collect(),
        }
    }
}

fn score_of(assessments: &[Assessment]) -> Score {
    let distance = assessments.iter().map(Assessment::squared_miss).sum::<f64>().sqrt();
    Score { lacking: assessments.iter().map(|it| it.lacking).sum(), distance }
}
