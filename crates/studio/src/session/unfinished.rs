//! A world that is slow to simulate, and so is shown as far as it has got.

use std::time::{Duration, Instant};

use manyworlds_physics::Simulation;
use manyworlds_shot::Shot;
use manyworlds_worlds::{Error, Motion, Recipe};
use nalgebra::Isometry3;

use super::frames::FramePoses;
use crate::document::ChosenWorld;

/// A world that takes less than this is shown only when it is whole.
const FIRST_SHOWN: Duration = Duration::from_millis(400);
/// A run that is no longer wanted, and has shown nothing, is still finished if it takes less than this. A drag asks
/// for one world after another, and would otherwise never see any.
const WORTH_FINISHING: Duration = Duration::from_secs(1);
/// The run goes on for this many times as long as a copy of it took, before the next is made.
const WORK_A_COPY: u32 = 10;

pub struct Unfinished {
    pub simulation: Simulation,
    pub frames: Option<FramePoses>,
    /// Of the shot.
    pub motion_key: u64,
    choice: ChosenWorld,
    end: f64,
}

impl Unfinished {
    pub fn is_of(&self, shot: &Shot, choice: &ChosenWorld) -> bool {
        (self.motion_key, self.end) == (shot.motion_key, shot.end_time()) && self.choice == *choice
    }

    /// Later times have the last pose that is known.
    pub fn pose(&self, body: usize, time: f64) -> Isometry3<f64> {
        self.simulation.recording().state(body, time.clamp(0.0, self.simulation.time())).pose()
    }
}

/// The first part of a world, which has been simulated elsewhere and not shown.
pub struct HeadStart {
    /// Of the shot.
    pub motion_key: u64,
    pub recipe: Recipe,
    pub simulation: Simulation,
}

/// Simulates a world, or the rest of one, and gives `show` its frames as they come.
pub fn simulate(
    shot: &Shot,
    choice: &ChosenWorld,
    so_far: Option<Simulation>,
    head_start: Option<&HeadStart>,
    is_cancelled: &dyn Fn() -> bool,
    show: impl Fn(Unfinished),
) -> Result<Motion, Error> {
    let (began, mut is_shown) = (Instant::now(), so_far.is_some());
    let mut due = if is_shown { began } else { began + FIRST_SHOWN };
    let mut frames = None;
    let mut watch = |simulation: &Simulation| {
        if is_cancelled() {
            return !is_shown && began.elapsed() < WORTH_FINISHING;
        }
        if Instant::now() >= due && simulation.time() > 0.0 {
            let pose = |body: usize, time: f64| simulation.recording().state(body, time).pose();
            frames = FramePoses::up_to(shot, simulation.time(), frames.take(), pose);
            // Each frame is laid out once, however often they are shown, so only the copy counts against the run.
            let now = Instant::now();
            let (simulation, frames, choice) = (simulation.clone(), frames.clone(), choice.clone());
            show(Unfinished {
                simulation,
                frames,
                motion_key: shot.motion_key,
                choice,
                end: shot.end_time(),
            });
            (due, is_shown) = (now + WORK_A_COPY * now.elapsed(), true);
        }
        true
    };
    Motion::watched(
        shot,
        so_far.unwrap_or_else(|| {
            head_start.map_or_else(|| Simulation::new(&shot.scene), |it| it.simulation.clone())
        }),
        &choice.recipe,
        0,
        &mut watch,
    )
}
