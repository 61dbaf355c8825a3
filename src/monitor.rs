//! Watching and cancelling long work.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::HumanCount;
use serde::Serialize;

use crate::text::length;
use crate::{Error, Result};

/// Hears how long work is going, and can cancel it from any thread. Clones are cancelled together.
///
/// ```
/// use manyworlds::{Monitor, SampleOptions, Sampler, Shot};
///
/// let stop = Monitor::default();
/// let monitor = stop.clone().on_progress(move |progress| {
///     eprintln!("{progress}");
///     stop.cancel();
/// });
/// let sampler = Sampler::new(&Shot::load("examples/die.toml")?, &SampleOptions::default())?;
/// assert!(sampler.run(0..1_000_000_000, &monitor)?.count() < 1_000_000_000);
/// # Ok::<(), manyworlds::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Monitor {
    pub(crate) cancelled: Arc<AtomicBool>,
    listener: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

/// How far some work has come. Printed, it is a line for people.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "task", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Progress {
    /// Worlds are being made.
    Sampling {
        /// How many have been tried.
        done: u64,
        /// How many are to be tried: those asked for, less those already there.
        total: u64,
        /// How many of those tried were kept.
        kept: u64,
    },
    /// A search is under way.
    Solving {
        /// How many runs it has made.
        simulations: u64,
        /// How many solutions it has.
        found: usize,
        /// How many were asked for.
        wanted: usize,
        /// How far the best world is from the goals, in metres. It is infinite until there is a world.
        miss: f64,
    },
    /// A search has met the goals, and is bringing a score down.
    Scoring {
        /// How many runs it has made.
        simulations: u64,
        /// The least so far.
        score: f64,
    },
    /// A search is placing bodies one by one.
    Placing {
        /// How many runs it has made.
        simulations: u64,
        /// How many bodies it has placed in this pass.
        done: usize,
        /// How many there are.
        total: usize,
    },
    /// One world is being simulated.
    Simulating {
        /// How many frames after the first it has reached.
        done: u64,
        /// How many there are after the first.
        total: u64,
    },
    /// Frames are being drawn.
    Drawing {
        /// How many have been drawn.
        done: u64,
        /// How many there are.
        total: u64,
    },
}

impl Monitor {
    /// Has a function called with the progress, many times a second, on the thread that began the work.
    pub fn on_progress(self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), ..self }
    }

    /// Asks the work to stop. Sampling and solving then return what they have so far, and other work returns an
    /// error of the kind [`Cancelled`](crate::ErrorKind::Cancelled). The monitor stays cancelled.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Whether [`Self::cancel`] has been called.
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Self::interrupted()) } else { Ok(()) }
    }

    pub(crate) fn interrupted() -> Error {
        manyworlds_worlds::Error::Cancelled.into()
    }

    pub(crate) fn report(&self, progress: Progress) {
        self.listener.iter().for_each(|listener| listener(progress));
    }

    pub(crate) fn report_sampling(&self, so_far: manyworlds_worlds::Progress) {
        self.report(Progress::Sampling { done: so_far.tried, total: so_far.planned, kept: so_far.kept });
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Sampling { done, total, .. } => {
                write!(f, "{} of {} worlds", HumanCount(done), HumanCount(total))
            }
            Self::Simulating { done, total } | Self::Drawing { done, total } => {
                write!(f, "{done} of {total} frames")
            }
            Self::Scoring { simulations, score } => {
                write!(f, "{} simulations; the best score is {:?}", HumanCount(simulations), score as f32)
            }
            Self::Placing { simulations, done, total } => {
                write!(f, "{} simulations; {done} of {total} bodies are placed", HumanCount(simulations))
            }
            Self::Solving { simulations, found: 0, miss, .. } if miss.is_finite() => {
                write!(f, "{} simulations; the closest misses by {}", HumanCount(simulations), length(miss))
            }
            Self::Solving { simulations, found, wanted, .. } => {
                write!(f, "{} simulations; {found} of {wanted} found", HumanCount(simulations))
            }
        }
    }
}

impl fmt::Debug for Monitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Monitor").field("cancelled", &self.cancelled).finish_non_exhaustive()
    }
}
