//! The search: rounds of sampling, branching, tree growth and steering over a pool of promising worlds.
//!
//! A round's jobs are chosen before it starts and merged in order after it ends, and neither step knows the
//! number of threads. So the result is a function of the seed.

pub mod allowance;
pub mod options;
mod plateau;
pub mod scheduler;

use std::sync::Arc;

use rayon::prelude::*;

use self::options::Methods;
use crate::methods::candidate::{Candidate, ClimbJob, SampleJob, SteerJob};
use crate::methods::tree::Tree;
use crate::methods::{Findings, Job};
use crate::problem::budget::Budget;
use crate::problem::random::Random;
use crate::problem::{Problem, Score, Trial};
use crate::tuning::pool::*;

pub(crate) struct Search {
    pub problem: Problem,
    pub methods: Methods,
    random: Random,
    candidates: Vec<Candidate>,
    tree: Tree,
    /// The world that it began from.
    origin: Option<Arc<Trial>>,
    best: Option<Arc<Trial>>,
    jobs: usize,
    samples: usize,
    /// Whether no entry of u has any part in the world that it began from.
    is_barren: bool,
    is_tangled: bool,
}

impl Search {
    /// `origin` is missing if that world failed.
    pub fn new(problem: Problem, origin: Option<Trial>, methods: Methods, random: Random) -> Self {
        let is_barren = origin.as_ref().is_some_and(|it| problem.draws(it, None).is_empty());
        let is_tangled = origin.as_ref().is_some_and(|it| problem.is_tangled(it));
        let (candidates, tree, origin) = (Vec::new(), Tree::default(), origin.map(Arc::new));
        let mut search = Self {
            problem,
            methods,
            random,
            candidates,
            tree,
            origin,
            best: None,
            jobs: 0,
            samples: 0,
            is_barren,
            is_tangled,
        };
        if let Some(origin) = search.origin.clone() {
            search.welcome(origin, search.problem.reference.is_some());
        }
        search
    }

    pub fn best(&self) -> Option<&Arc<Trial>> {
        self.best.as_ref()
    }

    /// The world with the least score, even if it has lost a pin.
    pub fn nearest(&self) -> Option<&Arc<Trial>> {
        self.candidates
            .iter()
            .map(|candidate| &candidate.trial)
            .reduce(|a, b| if b.score < a.score { b } else { a })
    }

    pub fn is_met(&self) -> bool {
        self.best.as_ref().is_some_and(|best| best.met)
    }

    pub fn is_barren(&self) -> bool {
        self.is_barren
    }

    /// Lets go of the reference, and of a late beginning: from now on any world that comes nearer to the goals is better.
    pub fn roam(&mut self) {
        if let Some(best) = self.best.take() {
            (self.problem.reference, self.problem.from) = (None, None);
            self.problem.steered.clear();
            self.is_barren = self.problem.draws(&best, None).is_empty();
            let kept = std::mem::take(&mut self.candidates).into_iter().map(|candidate| candidate.trial);
            for trial in [best].into_iter().chain(kept) {
                self.offer(self.problem.adopt(trial.recipe.clone(), trial.simulation.clone()));
            }
        }
    }

    /// Adds a world that was found elsewhere.
    pub fn offer(&mut self, trial: Trial) {
        self.welcome(Arc::new(trial), false);
    }

    fn welcome(&mut self, trial: Arc<Trial>, is_patient: bool) {
        self.note(&trial);
        self.candidates.push(Candidate::new(&self.problem, trial, self.methods.derivatives, is_patient));
    }

    fn note(&mut self, trial: &Arc<Trial>) {
        if self.best.as_ref().is_none_or(|best| trial.beats(best)) {
            self.best = Some(Arc::clone(trial));
        }
    }

    pub fn round(&mut self, budget: &Budget) {
        self.candidates.sort_by(|a, b| a.rank().total_cmp(&b.rank()));
        self.candidates.truncate(POOL);
        let jobs = self.plan();
        let run = |(job, mut random): (Box<dyn Job>, Random)| {
            (!budget.is_over()).then(|| job.work(&self.problem, self.looseness(), &mut random, budget))
        };
        let all: Vec<Findings> = jobs.into_par_iter().filter_map(run).collect();
        let before: Vec<Score> = self.candidates.iter().map(|candidate| candidate.trial.score).collect();
        for findings in all {
            self.tree.add(findings.nodes);
            if let Some((index, worked)) = findings.candidate {
                self.note(&worked.trial);
                self.candidates[index].merge(before[index], worked);
            }
            if let Some(newcomer) = findings.newcomer {
                self.offer(newcomer);
            }
        }
    }

    fn plan(&mut self) -> Vec<(Box<dyn Job>, Random)> {
        // The world that the artist chose gets the derivatives to itself, for as long as they help.
        let follows = self.problem.reference.is_some()
            && matches!(&self.candidates[..], [only] if only.awaits_steering());
        if follows {
            return vec![(Box::new(SteerJob(0, self.candidates[0].clone())), self.random.fork())];
        }
        let mut ranks: Vec<f64> = self.candidates.iter().map(Candidate::rank).collect();
        let mut unsteered: Vec<bool> = self.candidates.iter().map(Candidate::awaits_steering).collect();
        let mut jobs = Vec::new();
        for _ in 0..(self.jobs / 6).clamp(WIDTH[0], WIDTH[1]) {
            let is_open = |&index: &usize| self.methods.branching || unsteered[index];
            let next = (0..ranks.len()).filter(is_open).min_by(|&a, &b| ranks[a].total_cmp(&ranks[b]));
            // Of each cycle of jobs one samples and one grows the tree. The first samples twice, to fill the pool.
            // In a tangle every other job samples, since a late branch cannot mend much.
            let turn = self.jobs % CYCLE;
            let job: Box<dyn Job> = match next {
                _ if turn == 1 || self.jobs == 3 || turn % 2 == 1 && self.is_tangled => self.sample(),
                Some(index) if turn != 5 || !self.methods.tree => {
                    ranks[index] += TIRING;
                    let candidate = self.candidates[index].clone();
                    match std::mem::take(&mut unsteered[index]) {
                        true => Box::new(SteerJob(index, candidate)),
                        false => Box::new(ClimbJob(index, candidate)),
                    }
                }
                _ => self
                    .tree
                    .choose(&self.problem, &mut self.random)
                    .map_or_else(|| self.sample(), |it| Box::new(it)),
            };
            jobs.push((job, self.random.fork()));
            self.jobs += 1;
        }
        jobs
    }

    /// The most that one share may move at a time. Near a reference it starts small.
    fn looseness(&self) -> f64 {
        if self.problem.reference.is_some() { (0.1 + self.jobs as f64 / LOOSENING).min(1.0) } else { 1.0 }
    }

    fn sample(&mut self) -> Box<dyn Job> {
        // Most random throws miss a mark by far. So two batches in three are thrown about as one of the best was.
        let is_marked = self.problem.objectives.iter().any(|it| it.has_mark());
        let aims = is_marked
            && self.methods.branching
            && self.problem.reference.is_none()
            && !self.samples.is_multiple_of(3);
        self.samples += 1;
        let best = self.candidates.get(self.random.below(AIMED.min(self.candidates.len())));
        let aimed = best.map(|it| &it.trial).filter(|_| aims);
        let parent = aimed.or(self.origin.as_ref()).map_or(&self.problem.base, |it| &it.recipe).clone();
        let count = self.origin.as_ref().map_or(BATCH, |origin| origin.affords(BATCH));
        Box::new(SampleJob {
            parent,
            count,
            is_tangled: self.is_tangled,
            keeps_aim: aimed.is_some(),
            feeds_tree: self.methods.tree,
        })
    }
}
