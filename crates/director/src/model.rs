//! The linear model of one world: how its miss and its motion change with the entries of u.

use std::collections::BTreeMap;

use manyworlds_physics::{BodyState, Draw, Parameters, Quantity, Recording, Scene, Simulation};
use manyworlds_worlds::Recipe;
use nalgebra::{DMatrix, DVector, SMatrix, UnitQuaternion, Vector3};

use crate::aim::{Aim, Assessment, Measure, Term, size};
use crate::bounded::minimise;
use crate::chance::Chance;
use crate::effort::Effort;
use crate::influence::{Influence, is_simulated};
use crate::jacobian::{Column, differentiate};
use crate::likeness::{Likeness, arm};
use crate::task::{Task, Trial};
use crate::tune;

/// The most parameters to steer for each body that has a goal, and in all. The latest are taken: those before
/// them have been through so many impacts that their derivatives say little.
const PARAMETERS: [usize; 2] = [48, 144];
/// How many poses stand for the motion.
const PROBES: usize = 12;
/// In seconds: how long before a moment its derivatives are taken when it may slide, to stay on one side of
/// an impact, and the interval over which the rate of a measure is found.
const INSTANT: f64 = 1e-7;

/// All is in metres for each share of a limit.
pub(crate) struct Model {
    /// In order of time.
    pub draws: Vec<Draw>,
    /// The world, stopped before the first draw.
    pub from: Simulation,
    recipe: Recipe,
    pub shares: DVector<f64>,
    /// Three rows for each term of each aim.
    pub excess: DVector<f64>,
    pub slopes: DMatrix<f64>,
    /// The rows of bodies that must touch and do not.
    pub gaps: Vec<usize>,
    /// The world's own motion, and six rows for each of its probes.
    pub motion: Likeness,
    sway: DMatrix<f64>,
    /// What a metre of shift counts as in those rows.
    shift: f64,
    /// δᵀ·metric·δ is the square of a step's length: how far it moves the motion, and how far it moves u.
    metric: DMatrix<f64>,
    squares: DMatrix<f64>,
}

impl Model {
    /// There is none if nothing can be steered. With `probes`, those stand for the motion.
    pub fn of(task: &Task, trial: &Trial, probes: Option<&[(usize, f64)]>, effort: &Effort) -> Option<Self> {
        let mut subjects = subjects(task, trial);
        let bodies = distinct(subjects.iter().map(|subject| subject.0));
        subjects.extend(probes.unwrap_or_default());
        let mut draws = telling(task, trial, task.draws(trial, Some(&subjects)));
        let most = (tune("cols", PARAMETERS[0] as f64) as usize * bodies.len().max(1)).min(PARAMETERS[1]);
        draws.drain(..draws.len().saturating_sub(most));
        Self::over(task, trial, draws, probes, effort)
    }

    /// In these entries, which are in order of time.
    pub fn over(
        task: &Task,
        trial: &Trial,
        draws: Vec<Draw>,
        probes: Option<&[(usize, f64)]>,
        effort: &Effort,
    ) -> Option<Self> {
        let (scene, recording) = (task.scene(), trial.recording());
        let subjects = subjects(task, trial);
        let first = draws.first()?.time;
        let probes = probes.map_or_else(|| own_probes(recording, &subjects, first), <[_]>::to_vec);
        let motion = Likeness::of(probes, |body, time| Some(recording.state(body, time)));
        let probes = [&motion.probes[..], &subjects].concat();

        let from = task.replay(&trial.recipe, first, effort)?;
        let island = Influence::around(scene, recording, &probes);
        let mut alone = from.clone();
        alone.isolate(&|body| island.reaches(body));
        let mut columns = differentiate(alone, &trial.recipe, &draws, &probes, effort).ok()?;
        for (at, draw) in draws.iter().enumerate() {
            // A derivative that is not finite belongs to a graze, where no step could be trusted anyway.
            let is_finite = columns.iter().all(|it| it[at].iter().all(|entry| entry.abs() < 1e100));
            let limit = scene.limit(draw.parameter);
            columns
                .iter_mut()
                .for_each(|it| it[at] = if is_finite { it[at] * limit } else { Column::zeros() });
        }

        // With no motion to stay close to, only turns count: they are what changes the order of impacts. Where
        // they do not, as for a ball, a step is then simply the least change of u.
        let shift = if task.reference.is_some() { tune("shiftlike", 1.0) } else { tune("shift", 0.0) };
        let (of_motion, of_subjects) = columns.split_at(motion.probes.len());
        let sway = DMatrix::from_fn(6 * of_motion.len(), draws.len(), |row, at| {
            let lever = if row % 6 < 3 { shift } else { arm(scene, motion.probes[row / 6].0) };
            of_motion[row / 6][at][row % 6] * lever * motion.weight()
        });
        let columns = |probe| subjects.iter().position(|it| *it == probe).map(|at| &of_subjects[at][..]);
        let rows = Rows::of(task, trial, draws.len(), &columns);
        let radius = subjects.iter().chain(&motion.probes).map(|it| size(scene, it.0)).fold(0.0, f64::max);
        Some(Self {
            shares: DVector::from_iterator(draws.len(), draws.iter().map(|draw| trial.recipe.share(draw))),
            recipe: trial.recipe.clone(),
            metric: metric(&sway, radius),
            squares: rows.slopes.tr_mul(&rows.slopes),
            excess: rows.excess,
            slopes: rows.slopes,
            gaps: rows.gaps,
            draws,
            from,
            motion,
            sway,
            shift,
        })
    }

    /// The step from `taken` on, within the limits, that best removes `excess` and `offsets` of the motion.
    /// `damping` is what a metre of step costs beside a metre of excess, squared.
    pub fn step(
        &self,
        taken: &DVector<f64>,
        excess: &DVector<f64>,
        offsets: Option<&DVector<f64>>,
        damping: f64,
    ) -> DVector<f64> {
        let mut gradient = self.slopes.tr_mul(excess);
        if let Some(offsets) = offsets {
            gradient += self.sway.tr_mul(offsets) * damping;
        }
        let shares = &self.shares + taken;
        let (least, most) = (shares.map(|it| (-1.0 - it).min(0.0)), shares.map(|it| (1.0 - it).max(0.0)));
        let step = minimise(&(&self.squares + &self.metric * damping), &gradient, &least, &most);
        step.map(|it| if it.is_finite() { it } else { 0.0 })
    }

    /// Another step that removes the same excess, with some entries of u, chosen at random, left as they are.
pub fn detour(&self, excess: &DVector<f64>, damping: f64, chance: &mut Chance) -> DVector<f64> {
let from = if chance.fraction() < tune("late", 0.3) { chance.below(self.draws.len() * 2 / 3) } else { 0 };
let free = DVector::from_fn(self.draws.len(), |at, _| f64::from(at >= from && chance.fraction() < tune("free", 0.6)));
let [least, most] = [-1.0, 1.0].map(|limit| self.shares.map(|it| limit - it).component_mul(&free));
let step = minimise(&(&self.squares + &self.metric * damping), &self.slopes.tr_mul(excess), &least, &most);
step.map(|it| if it.is_finite() { it } else { 0.0 })
}

/// In metres.
pub fn length(&self, step: &DVector<f64>) -> f64 {
        step.dot(&(&self.metric * step)).max(0.0).sqrt()
    }

    /// The excess that it predicts after a step.
    pub fn predict(&self, step: &DVector<f64>) -> DVector<f64> {
        &self.excess + &self.slopes * step
    }

    /// How the motion of a recording differs from what the model predicts after a step.
    pub fn surprise(&self, scene: &Scene, recording: &Recording, step: &DVector<f64>) -> DVector<f64> {
        let mut offsets = offsets(&self.motion, scene, recording);
        offsets
            .as_mut_slice()
            .chunks_mut(6)
            .flat_map(|probe| &mut probe[..3])
            .for_each(|it| *it *= self.shift);
        offsets - &self.sway * step
    }

    pub fn recipe_after(&self, step: &DVector<f64>) -> Recipe {
        let mut recipe = self.recipe.clone();
        recipe.steer(
            self.draws.iter().zip(&(&self.shares + step)).map(|(draw, &share)| (draw.parameter, share)),
        );
        recipe
    }
}

/// The offsets of a recording from a motion, as one vector.
pub(crate) fn offsets(motion: &Likeness, scene: &Scene, recording: &Recording) -> DVector<f64> {
    let offsets = motion.offsets(scene, recording).flat_map(<[f64; 6]>::from);
    DVector::from_iterator(6 * motion.probes.len(), offsets)
}

/// A step is trusted as far as it leaves the motion alone, for that is what keeps the order of impacts. The
/// diagonal adds two things. A share costs something in itself, so that steps take the least change of u. And
/// a step's second-order error is amplified as much as its own effect is, even where several effects cancel.
fn metric(sway: &DMatrix<f64>, radius: f64) -> DMatrix<f64> {
    let mut metric = sway.tr_mul(sway);
    for at in 0..metric.nrows() {
        let effect = metric[(at, at)].sqrt();
        metric[(at, at)] += (tune("least", 0.05) * radius).powi(2)
            + tune("amp", 0.1) * radius * effect
            + 1e-6 * effect * effect;
    }
    metric
}

/// The simulated bodies, and the times, that the terms of a trial depend on.
fn subjects(task: &Task, trial: &Trial) -> Vec<(usize, f64)> {
    let mut subjects = Vec::new();
    for assessment in &trial.assessments {
        let bodies = assessment.terms.iter().flat_map(Term::bodies);
        for subject in bodies.map(|body| (body, moment(assessment))) {
            if is_simulated(task.scene(), subject.0) && !subjects.contains(&subject) {
                subjects.push(subject);
            }
        }
    }
    subjects
}

fn moment(assessment: &Assessment) -> f64 {
    if assessment.slides { (assessment.time - INSTANT).max(0.0) } else { assessment.time }
}

fn distinct(bodies: impl Iterator<Item = usize>) -> Vec<usize> {
    bodies.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

/// From the first draw until each subject has reached its time, or has come to rest.
fn own_probes(recording: &Recording, subjects: &[(usize, f64)], first: f64) -> Vec<(usize, f64)> {
    let bodies = distinct(subjects.iter().map(|subject| subject.0));
    let probes = |&body: &usize| {
        let last = subjects.iter().filter(|it| it.0 == body).map(|it| it.1).fold(first, f64::max);
        let still = recording.segments(body).last().filter(|it| it.is_still()).map_or(last, |it| it.start());
        Likeness::probes(&[body], [first, still.clamp(first, last)], PROBES / bodies.len())
            .collect::<Vec<_>>()
    };
    bodies.iter().flat_map(probes).collect()
}

/// Leaves out the impacts that are too gentle to do anything about a trial's miss.
pub(crate) fn telling(task: &Task, trial: &Trial, mut draws: Vec<Draw>) -> Vec<Draw> {
    let speeds: BTreeMap<u64, f64> =
        trial.recording().impacts().iter().map(|it| (it.key, it.speed)).collect();
    let speed = |draw: &Draw| match draw.parameter.quantity {
        Quantity::ImpactTilt | Quantity::ImpactBounce => speeds.get(&draw.parameter.owner).copied(),
        _ => None,
    };
    let limits = task.scene().blueprint().impact;
    let needed = trial.score.distance / (limits.tilt.max(limits.bounce) * tune("tell", 3.0));
    let least = needed.min(tune("tellmax", 0.1) * draws.iter().filter_map(speed).fold(0.0, f64::max));
    draws.retain(|draw| speed(draw).is_none_or(|speed| speed >= least));
    draws
}

/// The excess of every term, and its slopes.
struct Rows {
    excess: DVector<f64>,
    slopes: DMatrix<f64>,
    gaps: Vec<usize>,
}

impl Rows {
    fn of<'a>(
        task: &Task,
        trial: &Trial,
        width: usize,
        columns: &dyn Fn((usize, f64)) -> Option<&'a [Column]>,
    ) -> Self {
        let (scene, recording) = (task.scene(), trial.recording());
        let height = 3 * trial.assessments.iter().map(|it| it.terms.len()).sum::<usize>();
        let mut rows =
            Self { excess: DVector::zeros(height), slopes: DMatrix::zeros(height, width), gaps: Vec::new() };
        let mut row = 0;
        for (aim, assessment) in task.aims.iter().zip(&trial.assessments) {
            let (time, top) = (moment(assessment), row);
            let measure = |term, time| aim.measure(scene, term, time, &|body| recording.state(body, time));
            let mut rates = DVector::zeros(3 * assessment.terms.len());
            for term in &assessment.terms {
                let firmness = term.firmness(trial.score.distance);
                rows.excess.fixed_rows_mut::<3>(row).copy_from(&term.excess);
                for (body, columns) in term.bodies().filter_map(|body| Some((body, columns((body, time))?))) {
                    let slope = slope(scene, recording, aim, term, (body, time)) * firmness;
                    for (at, column) in columns.iter().enumerate() {
                        let mut entry = rows.slopes.fixed_view_mut::<3, 1>(row, at);
                        entry += slope * column;
                    }
                }
                if assessment.slides && time >= INSTANT {
                    let rate = (measure(term, time) - measure(term, time - INSTANT)) * (firmness / INSTANT);
                    rates.fixed_rows_mut::<3>(row - top).copy_from(&rate);
                }
                if matches!(term.measure, Measure::Clearance(_)) && term.excess.x > 0.0 {
                    rows.gaps.push(row);
                }
                row += 3;
            }
            let is_within = !aim.window.contains(&assessment.time);
            if is_within && assessment.lacking == 0 {
                rows.let_slide(top, &rates);
            }
        }
        rows
    }

    /// Takes out of some rows whatever a change of their moment would make up for.
    fn let_slide(&mut self, top: usize, rates: &DVector<f64>) {
        if let Some(along) = rates.try_normalize(1e-6) {
            let mut excess = self.excess.rows_mut(top, along.len());
            excess.axpy(-along.dot(&excess), &along, 1.0);
            for mut column in self.slopes.rows_mut(top, along.len()).column_iter_mut() {
                column.axpy(-along.dot(&column), &along, 1.0);
            }
        }
    }
}

/// How a term's measure changes with the state of one body. Measures are cheap and tame, so central differences
/// give this to about nine digits, and no measure needs a derivative of its own.
fn slope(
    scene: &Scene,
    recording: &Recording,
    aim: &Aim,
    term: &Term,
    (body, time): (usize, f64),
) -> SMatrix<f64, 3, 12> {
    const NUDGE: f64 = 1e-6;
    let state = recording.state(body, time);
    let measure = |entry: usize, by: f64| {
        let nudged = nudged(&state, entry, by);
        aim.measure(scene, term, time, &|it| if it == body { nudged } else { recording.state(it, time) })
    };
    let columns: [Vector3<f64>; 12] =
        std::array::from_fn(|entry| (measure(entry, NUDGE) - measure(entry, -NUDGE)) / (2.0 * NUDGE));
    SMatrix::from_columns(&columns)
}

fn nudged(state: &BodyState, entry: usize, by: f64) -> BodyState {
    let (mut state, change) = (*state, Vector3::ith(entry % 3, by));
    match entry / 3 {
        0 => state.position += change,
        1 => state.rotation = UnitQuaternion::from_scaled_axis(change) * state.rotation,
        2 => state.velocity += change,
        _ => state.spin += change,
    }
    state
}
