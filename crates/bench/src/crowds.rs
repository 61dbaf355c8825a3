//! Crowds: seconds to solve them, and how their bodies bounce and turn beside those of plain samples.

use std::fmt::Write;
use std::sync::Arc;
use std::time::Duration;

use manyworlds_director::SolveOptions;
use manyworlds_shot::{Shot, Source};
use manyworlds_worlds::{Motion, Recipe};
use nalgebra::Vector3;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::Result;
use crate::common::{example, quantile, solve, table};
use crate::heaps::scenes::{CRATE, body, crates_for};

/// Each job, and the seconds that it is meant to take at most.
const JOBS: [(&str, f64); 8] = [
    ("word", 60.0),
    ("letters", 30.0),
    ("dice", 1.0),
    ("hero", 60.0),
    ("brick", 60.0),
    ("sweets", 5.0),
    ("outline", 900.0),
    ("more-dice", 15.0),
];
const FLOOR: &str =
    "duration = 3\nimpact = { normal = 5, bounce = 0.1 }\n[[body]]\nname = 'floor'\nplane = true\n";
const BLOCK: &str = "box = [0.08, 0.08, 0.08]\nvary = { rotation = 180, velocity = 1.5, spin = 300 }";
/// How many times a second a body's rotation is read, to add up its turning.
const READINGS: f64 = 120.0;

#[derive(clap::Args)]
pub struct CrowdsArgs {
    /// Which to run [default: all]
    #[arg(value_parser = JOBS.map(|job| job.0))]
    jobs: Vec<String>,
    /// How many times to solve each. The seed changes the starts too
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// A search fails after this many times what it is meant to take
    #[arg(long, default_value_t = 1.0)]
    patience: f64,
    /// How many blocks the outline has
    #[arg(long, default_value_t = 1000)]
    blocks: usize,
}

pub fn run(options: &CrowdsArgs) -> Result {
    println!(
        "The median and the worst of {} seeds, on two threads. Plain samples are in brackets.",
        options.seeds
    );
    table(&["job", "solved", "seconds", "meant to take", "simulations", "bounces", "turns", "limits used"]);
    for (job, within) in
        JOBS.into_iter().filter(|job| options.jobs.is_empty() || options.jobs.iter().any(|it| it == job.0))
    {
        let (mut seconds, mut simulations, mut met, mut looks) =
            (Vec::new(), Vec::new(), 0, [Vector3::zeros(); 2]);
        for seed in 0..options.seeds {
            let shot = Arc::new(shot(job, options.blocks, seed)?);
            let time_limit = Some(Duration::try_from_secs_f64(within * options.patience)?);
            let limits =
                SolveOptions { seed, time_limit, simulation_limit: None, threads: 2, ..Default::default() };
            let outcome = solve(&shot, &limits)?;
            met += u64::from(outcome.solutions[0].met);
            seconds.push(outcome.elapsed.as_secs_f64());
            simulations.push(outcome.simulations as f64);
            looks[0] += look(&shot, &outcome.solutions[0].motion);
            looks[1] += look(&shot, &Motion::simulate(&shot, &Recipe::sampled(seed, 0))?);
        }
        let [solved, sampled] = looks.map(|sum| sum / options.seeds as f64);
        let beside = [0, 1, 2].map(|at| format!("{:.2} ({:.2})", solved[at], sampled[at])).join(" | ");
        let [median, worst] = [0.5, 1.0].map(|share| quantile(&mut seconds, share));
        let (runs, seeds) = (quantile(&mut simulations, 0.5), options.seeds);
        println!("| {job} | {met} of {seeds} | {median:.2}; {worst:.2} | {within} s | {runs} | {beside} |");
    }
    Ok(())
}

/// The mean bounces and whole turns of the bodies that have goals, and the share of its limits that a world uses.
fn look(shot: &Shot, motion: &Motion) -> Vector3<f64> {
    let bodies = Vec::from_iter(shot.goals.iter().flat_map(|goal| goal.bodies.iter().copied()));
    let turning = |&body: &usize| {
        let rotation = |reading: usize| motion.state(body, reading as f64 / READINGS).rotation;
        (0..(shot.duration * READINGS) as usize)
            .map(|at| rotation(at).angle_to(&rotation(at + 1)))
            .sum::<f64>()
    };
    let bounces = bodies.iter().map(|&body| motion.bounces(body).len()).sum::<usize>() as f64;
    let turns = bodies.iter().map(turning).sum::<f64>() / std::f64::consts::TAU;
    Vector3::new(bounces / bodies.len() as f64, turns / bodies.len() as f64, motion.usage().typical)
}

fn shot(job: &str, blocks: usize, seed: u64) -> Result<Shot> {
    let rng = &mut StdRng::seed_from_u64(seed);
    let text = match job {
        "word" => {
            let word = "[[formation]]\nbody = 'all'\ntext = 'HELLO'\nspacing = 0.13\ntolerance = 0.01";
            rain(73, (BLOCK, 0.08), [4.6, 1.1], rng) + word
        }
        "letters" => (0..12).try_fold(rain(12, (BLOCK, 0.08), [1.2, 0.6], rng), |mut text, at| {
            let (x, rest) =
                (0.1 * (f64::from(at) - 5.5), "rotation = [0, 0, 0]\ntolerance = 0.003\nangle = 5");
            writeln!(text, "[[key]]\nbody = 'b{at}'\ntime = 'end'\nposition = [{x}, 0.04, 0]\n{rest}")
                .map(|()| text)
        })?,
        "dice" | "more-dice" => {
            let (count, side) = if job == "dice" { (100, 0.5) } else { (1000, 1.58) };
            let die = "box = [0.03, 0.03, 0.03]\nvary = { rotation = 180, velocity = 0.1, spin = 300 }";
            rain(count, (die, 0.03), [side; 2], rng)
                + "[[want]]\nbody = 'all'\nall = true\nat = 'end'\nup = '+y'\nresting = true"
        }
        "hero" => {
            let start =
                "position = [0, 2.5, 0]\nborn = 3\nvary = { rotation = 180, velocity = 0.8, spin = 200 }";
            let key =
                "time = 'end'\nposition = { x = 0.2, z = -0.1 }\ntolerance = 0.02\nup = '+y'\nangle = 25";
            crates_for(300, 6.0).text
                + &body("hero", &format!("{CRATE}\n{start}\n[[key]]\nbody = 'hero'\n{key}"))
        }
        "brick" => wall()?,
        "outline" => outline(blocks, rng),
        _ => return example(job),
    };
    Ok(Shot::build(&Source::new(job, text), None)?)
}

/// Spinning bodies of one size, from 0.6 to 1.6 m above a patch of the floor, named from left to right.
fn rain(count: usize, (keys, size): (&str, f64), [width, depth]: [f64; 2], rng: &mut StdRng) -> String {
    let mut places = Vec::<Vector3<f64>>::new();
    while places.len() < count {
        let mut within = |span: f64| span * rng.random_range(-0.5..0.5);
        let place = Vector3::new(within(width), 1.1 + within(1.0), within(depth));
        if places.iter().all(|other| (other - place).norm() > 2.2 * size) {
            places.push(place);
        }
    }
    places.sort_by(|a, b| a.x.total_cmp(&b.x));
    let table = |(at, place): (usize, &Vector3<f64>)| {
        let spin = [(); 3].map(|()| rng.random_range(-200.0..200.0));
        body(
            &format!("b{at}"),
            &format!("{keys}\ngroup = 'all'\nposition = {:?}\nspin = {spin:?}", place.as_slice()),
        )
    };
    FLOOR.to_owned() + &String::from_iter(places.iter().enumerate().map(table))
}

/// Rings round each other, 45 cm apart, under a rain as dense as the word's.
fn outline(count: usize, rng: &mut StdRng) -> String {
    let ring = |number: u32| {
        let radius = 0.45 * f64::from(number);
        let places = (std::f64::consts::TAU * radius / 0.13) as u32;
        let angles = (0..places).map(move |at| std::f64::consts::TAU * f64::from(at) / f64::from(places));
        angles.map(move |angle| [radius * angle.cos(), 0.04, radius * angle.sin()])
    };
    let half = 0.5 * (count as f64 * 0.45 * 0.13).sqrt();
    let mut places = Vec::from_iter((1..=(4.0 * half) as u32).flat_map(ring));
    places.sort_by(|a, b| a[0].abs().max(a[2].abs()).total_cmp(&b[0].abs().max(b[2].abs())));
    let formation = format!("[[formation]]\nbody = 'all'\nplaces = {:?}\ntolerance = 0.01", &places[..count]);
    rain(count, (BLOCK, 0.08), [2.0 * half; 2], rng) + &formation
}

/// Any of 138 bricks must stop within 5 mm of a mark, 4 m behind the wall that a ball strikes.
fn wall() -> Result<String> {
    let mut text = FLOOR.replace("= 3", "= 4") + "friction = 0.7\nbounce = 0.1\n";
    text += &body("brick", "box = [0.4, 0.2, 0.2]\ndensity = 1900\nfriction = 0.7\nbounce = 0.1\ncopies = [");
    for (row, column) in (0..12).flat_map(|row| (0..12 - row % 2).map(move |column| (row, column))) {
        let (x, y) = (0.4 * f64::from(column - 6) + 0.2 * f64::from(row % 2), 0.2 * f64::from(row) + 0.1);
        writeln!(text, "{{ position = [{x}, {y}, 0] }},")?;
    }
    let ball = "sphere = 0.4\nmass = 760\nbounce = 0.1\nposition = [0, 1.6, -5]\nvelocity = [0, 1.6, 15]";
    let key = "[[key]]\nbody = 'brick'\ntime = 'end'\nposition = [0.5, 0.1, 4]\ntolerance = 0.005";
    Ok(text + "]\n" + &body("ball", &format!("{ball}\nvary = {{ velocity = 0.5 }}\n{key}")))
}
