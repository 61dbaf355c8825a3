//! The jobs of the manual: seconds to solve the phone, and to carry a take through several edits.

use std::sync::Arc;

use std::time::Duration;

use manyworlds_director::{SolveOptions, SolveOutcome, Take};
use manyworlds_shot::{Shot, Source};
use manyworlds_worlds::{Motion, Recipe};

use crate::Result;
use crate::common::{example_path, quantile, solve, table};

/// Each job's example, and the seconds that it is meant to take at most.
const SOLVED: [(&str, f64); 1] = [("phone", 10.0)];
const CARRIED_WITHIN: f64 = 5.0;
/// A search fails after this many times what it is meant to take.
const PATIENCE: f64 = 3.0;

/// A revision of `table.toml`: an example, with one piece of its text replaced.
struct Revision {
    name: &'static str,
    example: &'static str,
    replace: Option<[&'static str; 2]>,
    /// Whether the take's recipe is lost, as it may be under another engine, so that only its motion is left.
    forgets: bool,
}

const EDITS: [Revision; 4] = [
    Revision {
        name: "the table and the mark move 10 cm",
        example: "table-moved",
        replace: None,
        forgets: false,
    },
    Revision {
        name: "the table sinks 10 cm",
        example: "table",
        replace: Some(["position = [0.0, 0.0, 0.0]", "position = [0.0, -0.1, 0.0]"]),
        forgets: false,
    },
    Revision {
        name: "the collider is 5% taller",
        example: "table",
        replace: Some(["height = 0.08", "height = 0.084"]),
        forgets: false,
    },
    Revision { name: "only the motion is known", example: "table", replace: None, forgets: true },
];

#[derive(clap::Args)]
pub struct JobsArgs {
    /// Which to run [default: all]
    #[arg(value_parser = ["phone", "revision"])]
    jobs: Vec<String>,
    /// How many times to solve each
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    #[arg(long, default_value_t = 2)]
    threads: usize,
}

pub fn run(options: &JobsArgs) -> Result {
    let is_chosen = |job: &str| options.jobs.is_empty() || options.jobs.iter().any(|it| it == job);
    println!("The median and the worst of {} seeds, on {} threads.", options.seeds, options.threads);
    table(&["job", "solved", "simulations", "seconds", "meant to take"]);
    for (job, within) in SOLVED.into_iter().filter(|job| is_chosen(job.0)) {
        let shot = load(job, None)?;
        let outcomes = (0..options.seeds).map(|seed| options.solve(&shot, seed, None, within));
        println!("| {job} | {} | {within} s |", effort(&outcomes.collect::<Result<Vec<_>>>()?));
    }
    if is_chosen("revision") { revisions(options) } else { Ok(()) }
}

fn revisions(options: &JobsArgs) -> Result {
    let approved = load("table", None)?;
    let take = |seed| Ok(options.solve(&approved, seed, None, CARRIED_WITHIN)?.solutions.remove(0).recipe);
    let recipes = (0..options.seeds).map(take).collect::<Result<Vec<_>>>()?;
    table(&["edit", "solved", "simulations", "seconds", "the spool strays, mm", "and turns, degrees"]);
    for edit in EDITS {
        let shot = load(edit.example, edit.replace)?;
        let carry = |(seed, recipe): (u64, &Recipe)| {
            let motion = Motion::simulate(&approved, recipe)?;
            let recipe = if edit.forgets { Recipe::as_written() } else { recipe.clone() };
            let take = Take { shot: Arc::clone(&approved), recipe, motion };
            options.solve(&shot, seed, Some(take), CARRIED_WITHIN)
        };
        let (outcomes, spool) =
            ((0..).zip(&recipes).map(carry).collect::<Result<Vec<_>>>()?, shot.body("spool")?);
        let stray =
            |outcome: &SolveOutcome| outcome.solutions[0].strays.iter().find(|it| it.body == spool).copied();
        let distance = spread(&outcomes, 1, |it| stray(it).map_or(0.0, |it| it.distance * 1e3));
        let angle = spread(&outcomes, 1, |it| stray(it).map_or(0.0, |it| it.angle.to_degrees()));
        println!("| {} | {} | {distance} | {angle} |", edit.name, effort(&outcomes));
    }
    Ok(())
}

fn load(example: &str, replace: Option<[&str; 2]>) -> Result<Arc<Shot>> {
    let path = example_path(example);
    let mut source = Source::open(&path)?;
    if let Some([old, new]) = replace {
        let at = source.text.find(old).ok_or_else(|| format!("{example} lacks `{old}`"))?;
        source.text.replace_range(at..at + old.len(), new);
    }
    Ok(Arc::new(Shot::build(&source, path.parent())?))
}

impl JobsArgs {
    fn solve(&self, shot: &Arc<Shot>, seed: u64, like: Option<Take>, within: f64) -> Result<SolveOutcome> {
        let (time_limit, threads) = (Some(Duration::from_secs_f64(PATIENCE * within)), self.threads);
        solve(shot, &SolveOptions { seed, time_limit, threads, like, ..Default::default() })
    }
}

/// Three cells: how many were solved, the simulations and the seconds.
fn effort(outcomes: &[SolveOutcome]) -> String {
    let solved = outcomes.iter().filter(|it| it.solutions[0].met).count();
    let simulations = spread(outcomes, 0, |it| it.simulations as f64);
    let seconds = spread(outcomes, 2, |it| it.elapsed.as_secs_f64());
    format!("{solved} of {} | {simulations} | {seconds}", outcomes.len())
}

/// The median and the greatest.
fn spread(outcomes: &[SolveOutcome], decimals: usize, value: impl Fn(&SolveOutcome) -> f64) -> String {
    let mut values: Vec<f64> = outcomes.iter().map(value).collect();
    format!("{:.decimals$}; {:.decimals$}", quantile(&mut values, 0.5), quantile(&mut values, 1.0))
}
