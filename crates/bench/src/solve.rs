//! Simulations and seconds to solve each example: by plain sampling, by each method alone, and by all together.

use std::sync::Arc;

use manyworlds_director::{Methods, SolveOptions};
use manyworlds_shot::{Shot, Source};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::Result;
use crate::common::{example_path, quantile, solve, table};

const CASES: [&str; 9] =
    ["die", "dice", "trick-shot", "chair", "chair on a spot", "pool-shot", "bottle-flip", "coin", "pendulum"];

const ALONE: [(&str, Methods); 5] = [
    ("plain sampling", Methods::NONE),
    ("branching", Methods { branching: true, ..Methods::NONE }),
    ("tree", Methods { tree: true, ..Methods::NONE }),
    ("derivatives", Methods { derivatives: true, ..Methods::NONE }),
    ("all", Methods::ALL),
];

#[derive(clap::Args)]
pub struct SolveArgs {
    /// Which to solve [default: all]
    #[arg(value_parser = CASES)]
    cases: Vec<String>,
    /// How many times to solve each. The die's mark and the chair's spot differ each time
    #[arg(long, default_value_t = 11, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// The simulations after which a search counts as failed
    #[arg(long, default_value_t = 5000)]
    limit: u64,
    /// Leave out plain sampling and the single methods, which take most of the time
    #[arg(long)]
    quick: bool,
    /// 0 is one for each core
    #[arg(long, default_value_t = 1)]
    threads: usize,
}

pub fn run(options: &SolveArgs) -> Result {
    let columns = &ALONE[if options.quick { ALONE.len() - 1 } else { 0 }..];
    println!(
        "Median simulations and seconds of {} seeds. Where some failed, how many were solved.",
        options.seeds
    );
    table(&["shot"].into_iter().chain(columns.iter().map(|column| column.0)).collect::<Vec<_>>());
    for case in CASES
        .into_iter()
        .filter(|&case| options.cases.is_empty() || options.cases.iter().any(|it| it == case))
    {
        let shots = (0..options.seeds).map(|seed| shot(case, seed)).collect::<Result<Vec<_>>>()?;
        let cells = columns.iter().map(|&(_, methods)| cell(&shots, methods, options));
        println!("| {case} | {} |", cells.collect::<Result<Vec<_>>>()?.join(" | "));
    }
    Ok(())
}

fn shot(case: &str, seed: u64) -> Result<Arc<Shot>> {
    let mut random = StdRng::seed_from_u64(seed);
    let mut source = Source::open(&example_path(case.trim_end_matches(" on a spot")))?;
    let mut key = |body: &str, [x, z]: [std::ops::Range<f64>; 2]| {
        let (x, z) = (random.random_range(x), random.random_range(z));
        format!("[[key]]\nbody = '{body}'\ntime = 'end'\nposition = {{ x = {x}, z = {z} }}\n")
    };
    if case == "die" {
        source.text.truncate(source.text.find("[[key]]").ok_or("the die has no key")?);
        source.text += &(key("die", [0.7..1.3, -0.25..0.25]) + "up = '+y'");
    } else if case == "chair on a spot" {
        source.text += &(key("chair", [2.5..3.3, -0.4..0.4]) + "tolerance = 0.01");
    }
    Ok(Arc::new(Shot::build(&source, None)?))
}

fn cell(shots: &[Arc<Shot>], methods: Methods, options: &SolveArgs) -> Result<String> {
    let (mut simulations, mut seconds) = (Vec::new(), Vec::new());
    for (seed, shot) in (0..).zip(shots) {
        let (simulation_limit, threads) = (Some(options.limit), options.threads);
        let options = SolveOptions { seed, simulation_limit, threads, methods, ..Default::default() };
        let outcome = solve(shot, &options)?;
        let if_met = |value: f64| if outcome.solutions[0].met { value } else { f64::INFINITY };
        simulations.push(if_met(outcome.simulations as f64));
        seconds.push(if_met(outcome.elapsed.as_secs_f64()));
    }
    let solved = seconds.iter().filter(|it| it.is_finite()).count();
    let tally = format!("{solved} of {}", shots.len());
    Ok(match (quantile(&mut simulations, 0.5), quantile(&mut seconds, 0.5)) {
        (f64::INFINITY, _) => tally,
        (simulations, seconds) if solved == shots.len() => format!("{simulations}, {seconds:.3} s"),
        (simulations, seconds) => format!("{simulations}, {seconds:.3} s ({tally})"),
    })
}
