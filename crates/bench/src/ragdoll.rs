//! A ragdoll's fall: what a world costs, how well its joints hold, and how long it takes to solve.

use std::path::PathBuf;
use std::sync::Arc;

use std::time::Duration;

use manyworlds_director::SolveOptions;
use manyworlds_physics::Simulation;
use manyworlds_shot::{Shot, Strain};
use manyworlds_worlds::Recipe;
use rayon::prelude::*;

use crate::Result;
use crate::common::{example_path, quantile, solve, table, timed};

/// Each world is looked at this many times a second.
const RATE: f64 = 500.0;

#[derive(clap::Args)]
pub struct RagdollArgs {
    /// A shot with a ragdoll and goals [default: the stairs example]
    shot: Option<PathBuf>,
    /// How many worlds to sample
    #[arg(long, default_value_t = 300)]
    worlds: u64,
    /// How many times to solve it, on every core
    #[arg(long, default_value_t = 7)]
    seeds: u64,
}

pub fn run(options: &RagdollArgs) -> Result {
    let shot = Arc::new(Shot::load(&options.shot.clone().unwrap_or_else(|| example_path("stairs")))?);
    println!("Each cell is the median, then the worst.");
    table(&["worlds", "seconds for each", "widest gap of a joint, mm", "furthest beyond a limit, degrees"]);
    let sampled = (0..options.worlds).into_par_iter().map(|world| play(&shot, &Recipe::sampled(0, world)));
    row(&format!("{} sampled, one core each", options.worlds), &sampled.collect::<Result<Vec<_>>>()?);

    let mut solved = Vec::new();
    for seed in 0..options.seeds {
        let time_limit = Some(Duration::from_secs(120));
        let asked = SolveOptions { seed, time_limit, ..Default::default() };
        let outcome = solve(&shot, &asked)?;
        if let Some(solution) = outcome.solutions.first().filter(|it| it.met) {
            solved.push((outcome.elapsed.as_secs_f64(), play(&shot, &solution.recipe)?.1));
        }
    }
    row(&format!("{} of {} solved, on every core", solved.len(), options.seeds), &solved);
    Ok(())
}

/// The seconds that a world takes, and the worst of its strain.
fn play(shot: &Shot, recipe: &Recipe) -> Result<(f64, Strain)> {
    let mut simulation = Simulation::new(&shot.scene);
    let (done, seconds) = timed(|| simulation.run_until(shot.duration, recipe));
    done?;
    let ragdoll = shot.ragdolls.first().ok_or("the shot has no ragdoll")?;
    let times = (0..=(shot.duration * RATE) as u32).map(|look| f64::from(look) / RATE);
    Ok((seconds, ragdoll.strain(&shot.scene, simulation.recording(), times)))
}

fn row(name: &str, worlds: &[(f64, Strain)]) {
    let cell = |of: fn(&(f64, Strain)) -> f64, digits: usize| {
        let [median, worst] =
            [0.5, 1.0].map(|share| quantile(&mut Vec::from_iter(worlds.iter().map(of)), share));
        format!("{median:.digits$}, {worst:.digits$}")
    };
    let cells = [cell(|it| it.0, 3), cell(|it| 1e3 * it.1.gap, 2), cell(|it| it.1.excess.to_degrees(), 2)];
    println!("| {name} | {} |", cells.join(" | "));
}
