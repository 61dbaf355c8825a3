//! The drag, search or sketch that is under way, and what its worker reports.

use std::sync::Arc;
use std::time::Duration;

use eframe::egui::mutex::Mutex;
use manyworlds_director::{Drag, DragGap, SolveOutcome, Stray};
use manyworlds_physics::{BodyState, Simulation};
use manyworlds_shot::GoalKind;
use manyworlds_worlds::{Recipe, Worlds};

use super::locks::MotionLocks;
use super::{KeyPlace, Playing, SearchProgress};
use crate::document::ChosenWorld;
use crate::worker::{JobSystem, Worker};

/// The longest that the search at the end of a drag goes on.
pub(super) const SEARCH: Duration = Duration::from_secs(15);
/// The undo step that holds a sketch and its answer.
pub(super) const SKETCH_LABEL: &str = "sketch a path";
/// A sketch is answered within this many simulations. Solve goes on for longer.
pub(super) const SKETCH_SIMULATIONS: u64 = 2000;

/// How hard to look for a world that meets the goals.
#[derive(Clone)]
pub enum SolveMode {
    /// Close to the world in view, if that is one that the artist chose.
    Near,
    Afresh,
    Several,
    /// Afresh, and briefly.
    Sketched,
    /// Close to the world in view, as the end of a drag.
    Finish,
    /// Close to a world of the shot as it was before an edit.
    Carry(Arc<Playing>),
}

impl SolveMode {
    /// What is said while it goes on.
    pub(super) fn task(&self) -> &'static str {
        match self {
            Self::Near | Self::Afresh | Self::Several | Self::Finish => "Solving",
            Self::Sketched => "Fitting the sketch",
            Self::Carry(_) => "Carrying",
        }
    }
}

/// How a world differs from the one that it was carried over from.
pub struct Carried {
    pub choice: ChosenWorld,
    pub from: String,
    /// The furthest first.
    pub strays: Vec<Stray>,
}

/// What is to be done for a sketch, once the shot has been built.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sketching {
    /// Aim the throw along the `[[follow]]` at this index.
    Aim(usize),
    Solve,
}

pub(super) enum DirectorEvent {
    Dragged {
        recipe: Recipe,
        simulation: Box<Simulation>,
        gap: DragGap,
        searching: bool,
    },
    Solving(manyworlds_director::SolveProgress),
    Solved(SolveMode, SolveOutcome, Option<Worlds>),
    /// How the body of this name must start to follow its sketch.
    Aimed(String, BodyState),
}

pub struct Director {
    /// The key that was last dragged, and its drag. Only one job at a time takes the lock.
    pub(super) grab: Option<(KeyPlace, Arc<Mutex<Option<Drag>>>)>,
    /// Whether the pointer that began the drag is still down.
    pub is_held: bool,
    pub gap: Option<DragGap>,
    /// The wider search of a drag, while it goes on.
    pub searching: Option<SearchProgress>,
    /// Any other search, while it goes on.
    pub solving: Option<SearchProgress>,
    pub locks: MotionLocks,
    /// The world that was last carried onto an edited shot.
    pub carried: Option<Carried>,
    /// A goal that a drag cannot follow exactly. Once all is still, it is solved for, if the world misses it.
    pub(super) pursued: Option<(GoalKind, usize)>,
    pub sketching: Option<Sketching>,
    /// Whether the last solve was started by a sketch, and so belongs to its step.
    pub(super) answers_sketch: bool,
    pub(super) seed: u64,
    pub(super) worker: Worker<DirectorEvent>,
}

impl Director {
    pub fn new(jobs: &JobSystem) -> Self {
        Self {
            grab: None,
            is_held: false,
            gap: None,
            searching: None,
            locks: MotionLocks::default(),
            solving: None,
            carried: None,
            pursued: None,
            sketching: None,
            answers_sketch: false,
            seed: 0,
            worker: jobs.worker(),
        }
    }

    pub fn is_busy(&self) -> bool {
        self.worker.is_busy() || self.pursued.is_some() || self.sketching.is_some()
    }

    /// Whether a drag or a search is being worked on.
    pub fn is_working(&self) -> bool {
        self.worker.is_busy()
    }

    pub(super) fn is_steering(&self) -> bool {
        self.grab.is_some()
    }

    pub fn dragged_key(&self) -> Option<usize> {
        self.grab.as_ref().map(|grab| grab.0.index)
    }

    /// Keeps the best world so far.
    pub fn stop(&mut self) {
        self.pursued = None;
        self.worker.stop();
    }

    /// Ends a drag and its search, keeping the world that it has reached. A solve goes on.
    pub fn end_drag(&mut self) {
        if self.is_steering() {
            self.abandon();
        }
    }

    /// Drops all that is under way, as when another world is chosen.
    pub fn abandon(&mut self) {
        self.worker.discard();
        self.pursued = None;
        (self.grab, self.gap, self.searching, self.solving) = (None, None, None, None);
    }
}
