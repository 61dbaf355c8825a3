//! Counts and times of the engine's stages, for tuning.

use std::time::{Duration, Instant};

/// A fieldless enum whose variants have labels for people to read.
macro_rules! labelled {
    ($name:ident: $($variant:ident = $label:literal),* $(,)?) => {
        #[derive(Clone, Copy, Debug)]
        pub(crate) enum $name {
            $($variant),*
        }

        impl $name {
            const LABELS: &[&str] = &[$($label),*];
        }
    };
}

labelled! { Stage:
    Islands = "events and islands",
    Contacts = "sparse: contacts",
    Solve = "sparse: impacts and constraints",
    Predict = "sparse: motions and next hits",
    Members = "heap: bodies",
    Pairs = "heap: pairs",
    Bounces = "heap: bounces",
    Manifolds = "heap: manifolds",
    Colours = "heap: colours",
    Rows = "heap: rows",
    Substeps = "heap: substeps",
    Positions = "heap: positions",
    Boxes = "heap: broad phase",
    Separation = "heap: separation",
    Motions = "heap: motions and freezing",
    Breaks = "breaks",
}

labelled! { Count:
    Steps = "steps of sparse islands",
    Hits = "exact hits",
    HeapSteps = "steps of heaps",
    Restarts = "steps of heaps that were cut short",
    Bodies = "steps of bodies in heaps",
    Pairs = "near pairs in those steps",
    Probes = "runs of the narrow phase",
    Manifolds = "manifolds solved",
    Sweeps = "sweeps over manifolds",
    Relaxed = "manifolds relaxed",
    Pushes = "overlaps separated",
    Landings = "hard landings",
    Frozen = "bodies frozen",
    Woken = "frozen bodies woken",
}

/// What a simulation has done since it was made. It never has a part in the motion.
#[derive(Clone, Debug, Default)]
pub struct Stats {
    counts: [u64; Count::LABELS.len()],
    times: [Duration; Stage::LABELS.len()],
    /// When the last stage ended, if stages are timed. Reading the clock would slow one die by a tenth.
    lap: Option<Instant>,
}

impl Stats {
    /// Each thing that is counted, in words, and its count.
    pub fn counts(&self) -> impl Iterator<Item = (&'static str, u64)> {
        Count::LABELS.iter().copied().zip(self.counts)
    }

    /// Each stage, in words, and the time that it has taken.
    pub fn times(&self) -> impl Iterator<Item = (&'static str, Duration)> {
        Stage::LABELS.iter().copied().zip(self.times)
    }

    pub(crate) fn start_clock(&mut self) {
        self.lap = Some(Instant::now());
    }

    /// Leaves out the time since the last stage.
    #[inline]
    pub(crate) fn resume(&mut self) {
        self.lap = self.lap.map(|_| Instant::now());
    }

    /// Ends a stage.
    #[inline]
    pub(crate) fn lap(&mut self, stage: Stage) {
        if let Some(last) = &mut self.lap {
            let now = Instant::now();
            self.times[stage as usize] += now - std::mem::replace(last, now);
        }
    }

    #[inline]
    pub(crate) fn add(&mut self, count: Count, more: usize) {
        self.counts[count as usize] += more as u64;
    }
}
