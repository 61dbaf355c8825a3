//! The search: rounds of sampling, branching, tree growth and steering over a pool of promising worlds.
//!
//! A round's jobs are chosen before it starts and merged in order after it ends, and neither step knows the
//! number of threads. So the result is a function of the seed.

use std::sync::Arc;

use rayon::prelude::*;

use crate::branch::Branch;
use crate::chance::Chance;
use crate::effort::Effort;
use crate::family::{Family, TIRING};

use crate::task::{Score, Task, Trial};
use crate::tree::{Extension, Tree, Twig};

/// How many families are kept.
const POOL: usize = 32;
/// The least and the most jobs in a round. Rounds widen as work goes on: an easy task wastes little on its
/// last round, and a hard one keeps every thread busy.
const WIDTH: [usize; 2] = [2, 64];
const CYCLE: usize = 8;
/// How many worlds one job samples, of which the best founds a family.
const BATCH: usize = 24;
/// The same for a heap, where a round should not go on for long after a world has met the goals.
const HEAP_BATCH: usize = 6;
/// Near a reference, the jobs after which a share may move as far as it likes.
const LOOSENING: f64 = 40.0;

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
        self.families.push(Family::new(&self.task, trial, self.methods.derivatives, is_patient));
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
        let before: Vec<Score> = self.families.iter().map(|family| family.trial.score).collect();
        for harvest in harvests {
            self.tree.graft(harvest.twig);
            if let Some((index, worked)) = harvest.family {
                self.note(&worked.trial);
                self.families[index].merge(before[index], worked);
            }
            if let Some(newcomer) = harvest.newcomer {
                self.offer(newcomer);
            }
        }
    }

    fn plan(&mut self) -> Vec<(Job, Chance)> {
        // The world that the artist chose gets the derivatives to itself, for as long as they help.
        let follows =
            self.task.reference.is_some() && matches!(&self.families[..], [only] if only.awaits_steering());
        if follows {
            return vec![(Job::Steer(0), self.chance.fork())];
        }
        let mut ranks: Vec<f64> = self.families.iter().map(Family::rank).collect();
        let mut unsteered: Vec<bool> = self.families.iter().map(Family::awaits_steering).collect();
        let mut jobs = Vec::new();
        for _ in 0..(self.jobs / 6).clamp(WIDTH[0], WIDTH[1]) {
            let is_open = |&index: &usize| self.methods.branching || unsteered[index];
            let next = (0..ranks.len()).filter(is_open).min_by(|&a, &b| ranks[a].total_cmp(&ranks[b]));
            // Of each cycle of jobs one samples and one grows the tree. The first samples twice, to fill the pool.
            // In a heap every other job samples, since a late branch cannot mend much.
            let turn = self.jobs % CYCLE;
            let job = match next {
                _ if turn == 1 || self.jobs == 3 || turn % 2 == 1 && self.is_heap() => Job::Sample,
                Some(index) if turn != 5 || !self.methods.tree => {
                    ranks[index] += TIRING;
                    if std::mem::take(&mut unsteered[index]) { Job::Steer(index) } else { Job::Climb(index) }
                }
                _ => self.tree.choose(&self.task, &mut self.chance).map_or(Job::Sample, Job::Extend),
            };
            jobs.push((job, self.chance.fork()));
            self.jobs += 1;
        }
        jobs
    }

    fn is_heap(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.is_heap)
    }

    /// The most that one share may move at a time. Near a reference it starts small.
    fn looseness(&self) -> f64 {
        if self.task.reference.is_some() { (0.1 + self.jobs as f64 / LOOSENING).min(1.0) } else { 1.0 }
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
            Job::Steer(index) => worked(index, self.families[index].clone().steered(task, chance, effort)),
            Job::Climb(index) => {
                worked(index, self.families[index].clone().climbed(task, self.looseness(), chance, effort))
            }
        }
    }

    fn sample(&self, chance: &mut Chance, effort: &Effort) -> Harvest {
        let task = &self.task;
        let amount = if task.reference.is_some() { self.looseness() * chance.scale(0.05, 1.5) } else { 1.0 };
        let parent = self.origin.as_ref().map_or(&task.base, |origin| &origin.recipe);
        let branch = Branch { parent, scope: task.scope(0.0), amount };
        let batch = if self.is_heap() { HEAP_BATCH } else { BATCH };
        let newcomer = branch.grow(task, &task.start(), batch, Score::WORST, chance, effort).best;
        let twig = newcomer.as_ref().filter(|_| self.methods.tree).map(|trial| Twig::of(task, trial, 0.0));
        Harvest { family: None, newcomer, twig: twig.unwrap_or_default() }
    }
}
