//! Finding the world whose motion is nearest to a take's.

use crate::chance::Chance;
use crate::effort::Effort;
use crate::likeness::Likeness;
use crate::measure::size;
use crate::stages::Fitter;
use crate::task::{Task, Trial};

/// A step is the last of its stage if it gains less than this part of the stray, and less than this many radii.
const GAIN: f64 = 0.1;
const GAIN_IN_RADII: f64 = 0.02;
/// A stage that strays less than this many radii is done, and one that strays more than the second has lost its way.
const CLOSE_IN_RADII: f64 = 0.002;
const LOST_IN_RADII: f64 = 0.15;

/// The world, from `origin` on, that comes nearest to a motion. The task's goals are left aside.
pub(crate) fn retrace(
    task: &Task,
    motion: &Likeness,
    origin: &Trial,
    stages: usize,
    chance: &mut Chance,
    effort: &Effort,
) -> Option<Trial> {
    let mut times: Vec<f64> = motion.probes.iter().map(|probe| probe.1).collect();
    times.sort_by(f64::total_cmp);
    let part = |stage: usize| {
        let until = *times.get((times.len() * stage).div_ceil(stages).checked_sub(1)?)?;
        Some(Task {
            aims: Vec::new(),
            obstacles: Vec::new(),
            reference: Some(motion.until(until)),
            ..task.clone()
        })
    };
    let parts = (1..=stages).map(part).collect::<Option<Vec<_>>>()?;
    let radius = motion.probes.iter().map(|probe| size(task.scene(), probe.0)).fold(0.0, f64::max);
    let (close, lost) = (CLOSE_IN_RADII * radius, LOST_IN_RADII * radius);
    let fitter = Fitter { close, lost, gain: (GAIN, GAIN_IN_RADII * radius), effort };
    task.try_world(&fitter.in_stages(&parts, &origin.recipe, chance)?, effort)
}
