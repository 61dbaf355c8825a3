//! Sending one piece of a broken body to a spot near where it lies: by a drag, and by solving.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use manyworlds_director::{Drag, DragTarget, SolveOptions, Take};
use manyworlds_shot::{Shot, Source};
use manyworlds_worlds::{Motion, Recipe};
use nalgebra::Vector3;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::Result;
use crate::common::{example_path, quantile, solve, table};

/// What the studio makes of a new box that is fractured.
const BOX: &str = "
duration = 2
vary = 'natural'

[[body]]
name = 'floor'
plane = true

[[body]]
name = 'box'
box = [0.15, 0.075, 0.1]
position = [0.0, 0.4, 0.0]
fracture = { pieces = 30, breaks_at = 1.6 }
";
/// A drag follows the pointer for this long, as in the studio, before it searches further.
const FOLLOWING: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Way {
    Drag,
    /// Solving, from the world in which the piece was chosen
    Like,
    /// Solving afresh
    Solve,
}

#[derive(clap::Args)]
pub struct ShardsArgs {
    #[arg(value_enum, default_values = ["drag", "like", "solve"])]
    ways: Vec<Way>,
    #[arg(long, default_value_t = 10)]
    tries: u64,
    /// In metres
    #[arg(long, default_values = ["0.02", "0.1"])]
    distance: Vec<f64>,
    #[arg(long, default_value_t = 15.0)]
    seconds: f64,
}

/// A piece of a sampled world, and where it should end.
struct Errand {
    world: Take,
    piece: usize,
    spot: Vector3<f64>,
}

pub fn run(options: &ShardsArgs) -> Result {
    let vase = std::fs::read_to_string(example_path("vase"))?;
    let vase = vase.split("# `part`").next().unwrap_or_default();
    table(&["shot", "way", "cm", "met", "seconds: median", "the others miss by, mm"]);
    for (name, text) in [("box", BOX), ("vase", vase)] {
        for (&way, &distance) in
            options.ways.iter().flat_map(|way| options.distance.iter().map(move |it| (way, it)))
        {
            let (mut seconds, mut misses) = (Vec::new(), Vec::new());
            for number in 0..options.tries {
                let errand = errand(build(text)?, number, distance)?;
                let began = Instant::now();
                let miss = send(text, errand, way, Duration::from_secs_f64(options.seconds))?;
                match miss {
                    Some(miss) => misses.push(format!("{:.0}", miss * 1e3)),
                    None => seconds.push(began.elapsed().as_secs_f64()),
                }
            }
            let (met, tries, median) = (seconds.len(), options.tries, quantile(&mut seconds, 0.5));
            let way = format!("{way:?}").to_lowercase();
            let (centimetres, misses) = (distance * 100.0, misses.join(", "));
            println!("| {name} | {way} | {centimetres} | {met} of {tries} | {median:.2} | {misses} |");
        }
    }
    Ok(())
}

fn build(text: &str) -> Result<Arc<Shot>> {
    Ok(Arc::new(Shot::build(&Source::new("shot.toml", text), example_path("vase").parent())?))
}

/// The piece is one of the half that end furthest out, which an artist can see and grab. The spot is no further in.
fn errand(shot: Arc<Shot>, number: u64, distance: f64) -> Result<Errand> {
    let (recipe, mut random) = (Recipe::sampled(0, number), StdRng::seed_from_u64(number));
    let motion = Motion::simulate(&shot, &recipe)?;
    let end = |body: usize| motion.state(body, shot.duration).position;
    let mut pieces = Vec::from_iter((0..shot.bodies.len()).filter(|&body| shot.bodies[body].piece.is_some()));
    let middle = pieces.iter().map(|&body| end(body)).sum::<Vector3<f64>>() / pieces.len() as f64;
    pieces.sort_by(|&a, &b| (end(b) - middle).norm().total_cmp(&(end(a) - middle).norm()));
    let piece = pieces[random.random_range(0..pieces.len() / 2)];
    let outward = end(piece) - middle;
    let heading = outward.z.atan2(outward.x) + random.random_range(-90.0_f64..90.0).to_radians();
    let spot = end(piece) + Vector3::new(heading.cos(), 0.0, heading.sin()) * distance;
    Ok(Errand { world: Take { shot, recipe, motion }, piece, spot })
}

/// How far from the spot it ends, in metres, unless that is within 1 mm.
fn send(text: &str, Errand { world, piece, spot }: Errand, way: Way, limit: Duration) -> Result<Option<f64>> {
    let (shot, began) = (Arc::clone(&world.shot), Instant::now());
    let recipe = if let Way::Drag = way {
        let mut drag = Drag::begin(Arc::clone(&shot), &world.recipe, piece, shot.duration, &[])?;
        drag.set_target(DragTarget { position: [Some(spot.x), None, Some(spot.z)], rotation: None });
        while !drag.gap().met && !drag.gap().stuck && began.elapsed() < FOLLOWING {
            drag.update(Duration::from_millis(12));
        }
        drag.search(limit.saturating_sub(began.elapsed()), &AtomicBool::new(false), &mut |_| {});
        drag.recipe()
    } else {
        let (name, x, z) = (&shot.bodies[piece].name, spot.x, spot.z);
        let key = format!("[[key]]\nbody = '{name}'\ntime = 'end'\nposition = {{ x = {x}, z = {z} }}");
        let like = matches!(way, Way::Like).then_some(world);
        let options = SolveOptions { like, time_limit: Some(limit), ..SolveOptions::default() };
        solve(&build(&format!("{text}\n{key}"))?, &options)?.solutions.swap_remove(0).recipe
    };
    let miss = (Motion::simulate(&shot, &recipe)?.state(piece, shot.duration).position - spot).xz().norm();
    Ok((miss > 1e-3).then_some(miss))
}
