//! ∂S/∂u, in passes that each start as late as they can.

use manyworlds_physics::{Diverged, Draw, Parameter, Parameters, Sensitivity, Simulation};
use rayon::prelude::*;

use crate::problem::budget::Budget;

/// One body's state by one parameter: three rows each of position, rotation, velocity and spin.
pub(crate) type Column = nalgebra::SVector<f64, 12>;

/// For each probe, a column for each draw. The draws are in order of time, and `from` stands before the first.
/// Once the budget is stopped, the columns are zero.
pub(crate) fn differentiate(
    mut from: Simulation,
    u: &(impl Parameters + Sync),
    draws: &[Draw],
    probes: &[(usize, f64)],
    budget: &Budget,
) -> Result<Vec<Vec<Column>>, Diverged> {
    // A short pass costs as much as a full one, so the full ones are the late and cheap ones.
    let mut passes = Vec::new();
    for draws in draws.rchunks(Simulation::PARAMETERS_A_PASS).rev() {
        if draws[0].time > from.time() {
            from.run_unless(draws[0].time, u, &|| budget.is_stopped())?;
        }
        passes.push((from.clone(), draws));
    }
    let run = |(from, draws): &(Simulation, &[Draw])| {
        let mut columns = vec![vec![Column::zeros(); draws.len()]; probes.len()];
        let later: Vec<usize> = (0..probes.len()).filter(|&at| probes[at].1 >= from.time()).collect();
        if !later.is_empty() && !budget.is_stopped() {
            budget.count_pass();
            let parameters: Vec<Parameter> = draws.iter().map(|draw| draw.parameter).collect();
            let probes = Vec::from_iter(later.iter().map(|&at| probes[at]));
            let found = from.differentiate_unless(u, &parameters, &probes, &|| budget.is_stopped())?;
            for (at, Sensitivity { columns: found, .. }) in later.into_iter().zip(found.into_iter().flatten())
            {
                columns[at] = found;
            }
        }
        Ok(columns)
    };
    let passes: Vec<Result<_, Diverged>> = passes.par_iter().map(run).collect();
    let passes = passes.into_iter().collect::<Result<Vec<_>, _>>()?;
    Ok((0..probes.len()).map(|at| passes.iter().flat_map(|pass| &pass[at]).copied().collect()).collect())
}
