//! How much work has been done, and whether more may be.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use crate::tuning::limits::*;
use manyworlds_physics::{Parameters, Simulation};

/// Shared by the threads of one search.
#[derive(Debug, Default)]
pub(crate) struct Budget<'a> {
    simulations: AtomicU64,
    passes: AtomicU64,
    /// The engine's steps of bodies.
    work: AtomicU64,
    cancel: Option<&'a AtomicBool>,
    deadline: Option<Instant>,
    end_of_frame: Option<Instant>,
    /// When it was first seen to be stopped.
    stopped: OnceLock<Instant>,
}

impl<'a> Budget<'a> {
    /// Work that is abandoned at the deadline, or once `cancel` is set.
    pub fn until(deadline: Option<Instant>, cancel: &'a AtomicBool) -> Self {
        Self { cancel: Some(cancel), deadline, ..Self::default() }
    }

    /// Work that pauses at the end of a frame. A step that has begun is finished, so that a shot whose steps
    /// take longer than a frame still advances.
    pub fn for_frame(end_of_frame: Option<Instant>) -> Self {
        Self { end_of_frame, ..Self::default() }
    }

    /// With the same limits, for work that is not counted.
    pub fn aside(&self) -> Self {
        Self { cancel: self.cancel, deadline: self.deadline, ..Self::default() }
    }

    /// Counts what was done [aside](Self::aside), after all.
    pub fn absorb(&self, other: &Budget) {
        self.simulations.fetch_add(other.simulations(), Relaxed);
        self.passes.fetch_add(other.passes(), Relaxed);
        self.count_work(other.work.load(Relaxed));
    }

    /// For the report on a search, which gets a moment even if that was stopped.
    pub fn for_report(&self) -> Self {
        match self.is_stopped() {
            true => Self { deadline: Some(Instant::now() + REPORT), ..Self::default() },
            false => self.aside(),
        }
    }

    /// Does work that only cancelling stops.
    pub fn untimed<T>(&self, simulate: impl FnOnce(&Self) -> T) -> T {
        let untimed = Self { cancel: self.cancel, ..Self::default() };
        let outcome = simulate(&untimed);
        self.absorb(&untimed);
        outcome
    }

    /// Runs a world on. It gives nothing if the world fails, or is abandoned.
    pub fn run(&self, simulation: &mut Simulation, until: f64, u: &dyn Parameters) -> Option<()> {
        let before = simulation.work();
        let outcome = simulation.run_unless(until, u, &|| self.is_overdue());
        self.count_work(simulation.work() - before);
        outcome.ok()?.then_some(())
    }

    /// Whether to abandon even a world that is under way.
    pub fn is_overdue(&self) -> bool {
        self.is_stopped() && self.stopped.get_or_init(Instant::now).elapsed() > GRACE
    }

    pub fn count_simulation(&self) {
        self.simulations.fetch_add(1, Relaxed);
    }

    pub fn count_pass(&self) {
        self.count_simulation();
        self.passes.fetch_add(1, Relaxed);
    }

    pub fn count_work(&self, steps: u64) {
        self.work.fetch_add(steps, Relaxed);
    }

    /// What allowances are counted in: a die's run is 1, and a heap's as many as it costs.
    pub fn effort(&self) -> u64 {
        self.simulations() + self.work.load(Relaxed) / STEPS_AN_EFFORT
    }

    /// Runs of every kind.
    pub fn simulations(&self) -> u64 {
        self.simulations.load(Relaxed)
    }

    /// The runs that carried derivatives.
    pub fn passes(&self) -> u64 {
        self.passes.load(Relaxed)
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_some_and(|cancel| cancel.load(Relaxed))
    }

    /// Whether to abandon even a step that has begun.
    pub fn is_stopped(&self) -> bool {
        self.is_cancelled() || has_passed(self.deadline)
    }

    /// Whether to begin no new step.
    pub fn is_over(&self) -> bool {
        self.is_stopped() || has_passed(self.end_of_frame)
    }
}

fn has_passed(moment: Option<Instant>) -> bool {
    moment.is_some_and(|moment| Instant::now() >= moment)
}
