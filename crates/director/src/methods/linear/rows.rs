//! The rows of the linear model that belong to the goals: how each residual changes with the entries of u.

use manyworlds_physics::{BodyState, Recording, Scene};
use nalgebra::{DMatrix, DVector, SMatrix, UnitQuaternion, Vector3};

use crate::methods::linear::derivatives::Column;
use crate::problem::objective::Assessment;
use crate::problem::residual::{Measure, Residual, Term};
use crate::problem::{Problem, Trial};
use crate::tuning::linear::*;

/// Whether a residual's time may move with its assessment's moment.
fn slides(assessment: &Assessment, residual: &Residual) -> bool {
    assessment.slides && residual.time == assessment.time
}

/// When the derivatives of a residual are taken.
pub(crate) fn moment(assessment: &Assessment, residual: &Residual) -> f64 {
    if slides(assessment, residual) { (residual.time - INSTANT).max(0.0) } else { residual.time }
}

/// The excess of every residual, and its slopes.
pub(crate) struct Rows {
    pub excess: DVector<f64>,
    pub slopes: DMatrix<f64>,
    pub gaps: Vec<usize>,
}

impl Rows {
    /// `columns` gives the derivatives of a body's state at a time, if it has any.
    pub fn of<'a>(
        problem: &Problem,
        trial: &Trial,
        width: usize,
        columns: &dyn Fn((usize, f64)) -> Option<&'a [Column]>,
    ) -> Self {
        let (scene, recording) = (problem.scene(), trial.recording());
        let height = 3 * problem.terms(trial).map(|(_, it)| it.residuals.len()).sum::<usize>();
        let mut rows =
            Self { excess: DVector::zeros(height), slopes: DMatrix::zeros(height, width), gaps: Vec::new() };
        let mut row = 0;
        for (term, assessment) in problem.terms(trial) {
            let top = row;
            let measure =
                |residual, time| term.measure(scene, residual, time, &|body| recording.state(body, time));
            let mut rates = DVector::zeros(3 * assessment.residuals.len());
            for residual in &assessment.residuals {
                let (time, firmness) =
                    (moment(assessment, residual), residual.firmness(trial.score.distance));
                rows.excess.fixed_rows_mut::<3>(row).copy_from(&residual.excess);
                for (body, columns) in
                    residual.bodies().filter_map(|body| Some((body, columns((body, time))?)))
                {
                    let slope = slope(scene, recording, term, residual, (body, time)) * firmness;
                    for (at, column) in columns.iter().enumerate() {
                        let mut entry = rows.slopes.fixed_view_mut::<3, 1>(row, at);
                        entry += slope * column;
                    }
                }
                if slides(assessment, residual) && time >= INSTANT {
                    let rate =
                        (measure(residual, time) - measure(residual, time - INSTANT)) * (firmness / INSTANT);
                    rates.fixed_rows_mut::<3>(row - top).copy_from(&rate);
                }
                if matches!(residual.measure, Measure::Clearance(_)) && residual.excess.x > 0.0 {
                    rows.gaps.push(row);
                }
                row += 3;
            }
            let is_within = !term.ends_at(assessment.time);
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

/// How a residual's measure changes with the state of one body. Measures are cheap and tame, so central differences
/// give this to about nine digits, and no measure needs a derivative of its own.
fn slope(
    scene: &Scene,
    recording: &Recording,
    term: &dyn Term,
    residual: &Residual,
    (body, time): (usize, f64),
) -> SMatrix<f64, 3, 12> {
    let state = recording.state(body, time);
    let measure = |entry: usize, by: f64| {
        let nudged = nudged(&state, entry, by);
        term.measure(scene, residual, time, &|it| if it == body { nudged } else { recording.state(it, time) })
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
