//! How much work has been done, and whether more may be.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Instant;

/// Shared by the threads of one search.
#[derive(Debug, Default)]
pub(crate) struct Effort<'a> {
    simulations: AtomicU64,
    passes: AtomicU64,
    cancel: Option<&'a AtomicBool>,
    deadline: Option<Instant>,
    end_of_frame: Option<Instant>,
}

impl<'a> Effort<'a> {
    /// Work that is abandoned at the deadline, or once `cancel` is set.
    pub fn until(deadline: Option<Instant>, cancel: &'a AtomicBool) -> Self {
        Self { cancel: Some(cancel), deadline, ..Self::default() }
    }

    /// Work that pauses at the end of a frame. A step that has begun is finished, so that a shot whose steps
    /// take longer than a frame still advances.
    pub fn for_frame(end_of_frame: Option<Instant>) -> Self {
        Self { end_of_frame, ..Self::default() }
    }

    pub fn count_simulation(&self) {
        self.simulations.fetch_add(1, Relaxed);
    }

    pub fn count_pass(&self) {
        self.count_simulation();
        self.passes.fetch_add(1, Relaxed);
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
