//! Steps of the linear model that lower a score, while the goals hold and the tumble is kept.

use nalgebra::{DMatrix, DVector};

use super::LinearModel;
use crate::tuning::scoring::*;

impl LinearModel {
    /// By how much a score with this gradient falls for each metre of the best step that the limits allow. There is
    /// none if it cannot fall.
    pub fn fall(&self, gradient: &DVector<f64>) -> Option<f64> {
        // So short a step meets no limit but those that the world lies on.
        let nudge = gradient.try_normalize(0.0)? * (1e-9 * STEP_COST);
        let step = self.least(&self.holding(), &nudge, &DVector::zeros(self.draws.len()));
        Some(-gradient.dot(&step) / self.length(&step)).filter(|fall| *fall > 0.0 && fall.is_finite())
    }

    /// The step that lowers one quantity by `metres`, and leaves another as it is. Their slopes are in metres too.
    pub fn downhill(&self, slope: &DVector<f64>, metres: f64, kept: Option<&DVector<f64>>) -> DVector<f64> {
        let rows = [slope].into_iter().chain(kept);
        let hessian = rows.fold(self.holding(), |hessian, row| hessian + row * row.transpose());
        self.least(&hessian, &(slope * metres), &DVector::zeros(self.draws.len()))
    }

    /// The step from `taken` on that best removes `offsets` of the motion, and leaves the goals and a slope alone.
    pub fn bend(&self, taken: &DVector<f64>, offsets: &DVector<f64>, slope: &DVector<f64>) -> DVector<f64> {
        let hessian = self.holding() + slope * slope.transpose() * STEP_COST;
        self.least(&hessian, &(self.sway.tr_mul(offsets) * STEP_COST), taken)
    }

    fn holding(&self) -> DMatrix<f64> {
        &self.squares + &self.metric * STEP_COST
    }
}
