//! The search: rounds of sampling, branching, tree growth and steering over a pool of promising worlds.
//!
//! A round's jobs are chosen before it starts and merged in order after it ends, and neither step knows the
//! number of threads. So the result is a function of the seed.

use std::sync::Arc;

use rayon::prelude::*;

use crate::branch::{BROOD, Branch, Climb};
use crate::chance::Chance;
use crate::effort::Effort;
use crate::steer::{Steering, draw_closer};
use crate::task::{Score, Task, Trial};
use crate::tree::{Extension, Tree, Twig};
use crate::tune;

/// How many families are kept.
const POOL: usize = 32;
/// The least and the most jobs in a round. Rounds widen as work goes on: an easy task wastes little on its
/// last round, and a hard one keeps every thread busy.
const WIDTH: [usize; 2] = [2, 64];

/// Which methods a search uses. It always draws plain samples, which the others start from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Methods {
    /// Drawing the later impacts of the best worlds again.
    pub branching: bool,
    /// Growing a tree over impact states.
    pub tree: bool,
    /// Following ∂S/∂u.
    pub derivatives: bool,
    /// Working on bodies that need not touch one at a time.
    pub splitting: bool,
}

impl Methods {
    pub const ALL: Self = Self { branching: true, tree: true, derivatives: true, splitting: true };
    /// Plain sampling.
    pub const NONE: Self = Self { branching: false, tree: false, derivatives: false, splitting: false };
}

/// The best of one sampled world and its descendants. Keeping one of each keeps the pool varied.
#[derive(Clone)]
struct Family {
    trial: Arc<Trial>,
    /// The work that it has had without gain, in jobs.
    fatigue: f64,
    climb: Climb,
    /// Present until derivatives have done what they can for this world.
    steering: Option<Steering>,
}

impl Family {
    /// Less goes first.
    fn rank(&self) -> f64 {
        let Score { lacking, distance } = self.trial.score;
        libm::log(distance + 1e-9) + 2.5 * f64::from(lacking) + tune("tire", 0.25) * self.fatigue
    }
}

enum Job {
    Sample,
    Extend(Extension),
    /// Of the family at this index.
    Steer(usize),
    Climb(usize),
}

/// What a job brings back.
#[derive(Default)]
struct Harvest {
    family: Option<(usize, Family)>,
    newcomer: Option<Trial>,
    twig: Twig,
}

pub(crate) struct Search {
    pub task: Task,
    methods: Methods,
    chance: Chance,
    families: Vec<Family>,
    tree: Tree,
    /// The world that it began from.
    origin: Option<Arc<Trial>>,
    best: Option<Arc<Trial>>,
    jobs: usize,
    /// Whether no entry of u has any part in the world that it began from.
    is_barren: bool,
}

impl Search {
    /// `origin` is missing if that world failed.
    pub fn new(task: Task, origin: Option<Trial>, methods: Methods, chance: Chance) -> Self {
        let is_barren = origin.as_ref().is_some_and(|it| task.draws(it, None).is_empty());
        let (families, tree, origin) = (Vec::new(), Tree::default(), origin.map(Arc::new));
        let mut search =
            Self { task, methods, chance, families, tree, origin, best: None, jobs: 0, is_barren };
        if let Some(origin) = search.origin.clone() {
            search.welcome(origin, search.task.reference.is_some());
        }
        search
    }

    pub fn best(&self) -> Option<&Arc<Trial>> {
        self.best.as_ref()
    }

    /// The world with the least score, even if it has lost a pin.
    pub fn nearest(&self) -> Option<&Arc<Trial>> {
        self.families.iter().map(|family| &family.trial).reduce(|a, b| if b.score < a.score { b } else { a })
    }

    pub fn is_met(&self) -> bool {
        self.best.as_ref().is_some_and(|best| best.met)
    }

    pub fn is_barren(&self) -> bool {
        self.is_barren
    }

    /// Lets go of the reference: from now on any world that comes nearer to the goals is better.
    pub fn roam(&mut self) {
        if let Some(best) = self.best.take() {
            self.task.reference = None;
            let kept = std::mem::take(&mut self.families).into_iter().map(|family| family.trial);
            for trial in [best].into_iter().chain(kept) {
                self.offer(self.task.adopt(trial.recipe.clone(), trial.simulation.clone()));
            }
        }
    }

    /// Adds a world that was found elsewhere.
    pub fn offer(&mut self, trial: Trial) {
        self.welcome(Arc::new(trial), false);
    }

    fn welcome(&mut self, trial: Arc<Trial>, is_patient: bool) {
        self.note(&trial);
        let steering = self.methods.derivatives.then(|| Steering::new(&self.task, &trial, is_patient));
        self.families.push(Family { trial, fatigue: 0.0, climb: Climb::default(), steering });
    }

    fn note(&mut self, trial: &Arc<Trial>) {
        if self.best.as_ref().is_none_or(|best| trial.beats(best)) {
            self.best = Some(Arc::clone(trial));
        }
    }

    pub fn round(&mut self, effort: &Effort) {
        self.families.sort_by(|a, b| a.rank().total_cmp(&b.rank()));
        self.families.truncate(POOL);
        let jobs = self.plan();
        let harvests: Vec<Harvest> =
            jobs.into_par_iter().map(|(job, chance)| self.run(job, chance, effort)).collect();
        if tune("trace", 0.0) > 0.0 {
            eprintln!(
                "{:5} {:4} | {}",
                effort.simulations(),
                effort.passes(),
                self.families
                    .iter()
                    .take(5)
                    .map(|f| format!(
                        "{:.3}{} f{:.1} d{:.2} n{} u{:.0}",
                        f.trial.miss,
                        if f.steering.is_some() { "*" } else { " " },
                        f.fatigue,
                        f.climb.depth,
                        f.trial.recording().impacts().len(),
                        (f.trial
                            .recording()
                            .state(
                                f.trial
                                    .assessments
                                    .iter()
                                    .flat_map(|a| &a.terms)
                                    .next()
                                    .map_or(0, |t| t.body),
                                self.task.horizon()
                            )
                            .rotation
                            * nalgebra::Vector3::y())
                        .y * 9.0
                    ))
                    .collect::<Vec<_>>()
                    .join(" | ")
            );
        }
        let before: Vec<Score> = self.families.iter().map(|family| family.trial.score).collect();
        for harvest in harvests {
            self.tree.graft(harvest.twig);
            if let Some((index, worked)) = harvest.family {
                self.merge(index, before[index], worked);
            }
            if let Some(newcomer) = harvest.newcomer {
                self.offer(newcomer);
            }
        }
    }

    fn plan(&mut self) -> Vec<(Job, Chance)> {
        // The world that the artist chose gets the derivatives to itself, for as long as they help.
        let follows =
            self.task.reference.is_some() && matches!(&self.families[..], [only] if only.steering.is_some());
        if follows {
            return vec![(Job::Steer(0), self.chance.fork())];
        }
        let mut ranks: Vec<f64> = self.families.iter().map(Family::rank).collect();
        let mut unsteered: Vec<bool> = self.families.iter().map(|it| it.steering.is_some()).collect();
        let mut jobs = Vec::new();
        for _ in 0..(self.jobs / 6).clamp(WIDTH[0], WIDTH[1]) {
            let is_open = |&index: &usize| self.methods.branching || unsteered[index];
            let next = (0..ranks.len()).filter(is_open).min_by(|&a, &b| ranks[a].total_cmp(&ranks[b]));
            let turn = self.jobs % tune("cycle", 8.0) as usize;
            let job = match next {
                _ if turn == 1 || turn == 3 && self.jobs < 8 => Job::Sample,
                Some(index) if turn != 5 || !self.methods.tree => {
                    ranks[index] += tune("tire", 0.25);
                    if std::mem::take(&mut unsteered[index]) { Job::Steer(index) } else { Job::Climb(index) }
                }
                _ => self.tree.choose(&self.task, &mut self.chance).map_or(Job::Sample, Job::Extend),
            };
            jobs.push((job, self.chance.fork()));
            self.jobs += 1;
        }
        jobs
    }

    /// The most that one share may move at a time. Near a reference it starts small.
    fn looseness(&self) -> f64 {
        if self.task.reference.is_some() {
            (0.1 + self.jobs as f64 / tune("loosen", 40.0)).min(1.0)
        } else {
            1.0
        }
    }

    fn run(&self, job: Job, mut chance: Chance, effort: &Effort) -> Harvest {
        if effort.is_over() {
            return Harvest::default();
        }
        let (task, chance) = (&self.task, &mut chance);
        let worked = |index, family| Harvest { family: Some((index, family)), ..Harvest::default() };
        match job {
            Job::Sample => self.sample(chance, effort),
            Job::Extend(extension) => match extension.grow(task, self.looseness(), chance, effort) {
                Some(growth) => Harvest { family: None, newcomer: growth.best, twig: growth.twig },
                None => Harvest::default(),
            },
            Job::Steer(index) => worked(index, self.steer(self.families[index].clone(), chance, effort)),
            Job::Climb(index) => worked(index, self.climb(self.families[index].clone(), chance, effort)),
        }
    }

    fn sample(&self, chance: &mut Chance, effort: &Effort) -> Harvest {
        let task = &self.task;
        let amount = if task.reference.is_some() { self.looseness() * chance.scale(0.05, 1.5) } else { 1.0 };
        let parent = self.origin.as_ref().map_or(&task.base, |origin| &origin.recipe);
        let branch = Branch { parent, scope: task.scope(0.0), amount };
        let newcomer = branch
            .grow(task, &task.start(), tune("batch", 4.0) as usize * BROOD, Score::WORST, chance, effort)
            .best;
        let twig = newcomer.as_ref().filter(|_| self.methods.tree).map(|trial| Twig::of(task, trial, 0.0));
        Harvest { family: None, newcomer, twig: twig.unwrap_or_default() }
    }

    fn steer(&self, mut family: Family, chance: &mut Chance, effort: &Effort) -> Family {
        let Some(mut steering) = family.steering.take() else { return family };
        if family.trial.met {
            if let Some(closer) = draw_closer(&self.task, &family.trial, chance, effort) {
                family.steering = (closer.stray < 0.95 * family.trial.stray).then_some(steering);
                family.trial = Arc::new(closer);
            }
            return family;
        }
        for _ in 0..tune("steps", 3.0) as usize {
            if let Some(next) = steering.step(&self.task, &family.trial, chance, effort) {
                family.trial = Arc::new(next);
            }
            if family.trial.met || !steering.is_live() || effort.is_over() {
                break;
            }
        }
        family.steering = (family.trial.met || steering.is_live()).then_some(steering);
        family
    }

    fn climb(&self, mut family: Family, chance: &mut Chance, effort: &Effort) -> Family {
        let before = family.trial.score;
        for _ in 0..tune("gens", 3.0) as usize {
            let next = family.climb.step(&self.task, &family.trial, self.looseness(), chance, effort);
            if let Some(next) =
                next.filter(|next| next.met && !family.trial.met || next.score < family.trial.score)
            {
                family.trial = Arc::new(next);
            }
            if family.trial.met || effort.is_over() {
                break;
            }
        }
        // Once branching has tired, even a small gain is worth derivatives: the goal may be out of reach, and
        // the closest world should then be as close as it can.
        let is_tired = family.fatigue >= tune("tired", 4.0);
        let is_new = family.trial.score < before || is_tired && chance.fraction() < 0.1;
        family.steering =
            (is_new && self.methods.derivatives).then(|| Steering::new(&self.task, &family.trial, is_tired));
        family
    }

    /// Several jobs of a round may have worked on one family, whose score was `before`.
    fn merge(&mut self, index: usize, before: Score, worked: Family) {
        self.note(&worked.trial);
        let family = &mut self.families[index];
        let (old, new) = (family.trial.score, worked.trial.score);
        let gain = if new.lacking < old.lacking {
            f64::INFINITY
        } else {
            libm::log((old.distance + 1e-9) / (new.distance + 1e-9)).max(0.0)
        };
        let fatigue = (family.fatigue + 1.0 - tune("rest", 5.0) * gain).max(0.0);
        let is_steered = worked.trial.miss < family.trial.miss && old == before;
        if new < old || is_steered {
            *family = worked;
        } else if old == before && Arc::ptr_eq(&family.trial, &worked.trial) {
            (family.climb, family.steering) = (worked.climb, worked.steering);
        }
        family.fatigue = fatigue;
    }
}
