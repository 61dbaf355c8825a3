//! The worst of very many worlds: an artist who browses thousands meets every rare glitch.

use manyworlds_physics::{BodyState, Recording, Role, Scene, Simulation};
use manyworlds_worlds::Recipe;
use rayon::prelude::*;

use crate::Result;
use crate::common::{self, table};

/// Each world is looked at this many times a second.
const RATE: f64 = 120.0;

#[derive(clap::Args)]
pub struct SoundnessArgs {
    /// The share of each shot's worlds to play
    #[arg(long, default_value_t = 1.0)]
    share: f64,
}

#[derive(Clone, Copy, Default)]
struct Worst {
    failed: u32,
    /// In metres.
    overlap: f64,
    /// Above any earlier low, as a share of the energy at the start.
    gain: f64,
}

pub fn run(options: &SoundnessArgs) -> Result {
    table(&["shot", "worlds", "failed", "deepest overlap, mm", "largest rise of energy"]);
    for (name, count) in [("die", 100_000.0), ("chair", 100_000.0), ("dice", 20_000.0), ("heap", 40.0)] {
        let (shot, count) = (common::example(name)?, (count * options.share).ceil() as u64);
        let judge = |simulation: &mut Simulation, world| {
            simulation.restart();
            match simulation.run_until(shot.duration, &Recipe::sampled(0, world)) {
                Ok(()) => inspect(&shot.scene, simulation.recording(), shot.duration),
                Err(_) => Worst { failed: 1, ..Worst::default() },
            }
        };
        let worse = |a: Worst, b: Worst| Worst {
            failed: a.failed + b.failed,
            overlap: a.overlap.max(b.overlap),
            gain: a.gain.max(b.gain),
        };
        let worst = (0..count)
            .into_par_iter()
            .map_init(|| Simulation::new(&shot.scene), judge)
            .reduce(Worst::default, worse);
        let (failed, overlap, gain) = (worst.failed, 1e3 * worst.overlap, 100.0 * worst.gain);
        println!("| {name} | {count} | {failed} | {overlap:.2} | {gain:.3}% |");
    }
    Ok(())
}

fn inspect(scene: &Scene, recording: &Recording, duration: f64) -> Worst {
    let bodies = &scene.blueprint().bodies;
    let loose = || (0..bodies.len()).filter(|&body| matches!(bodies[body].role, Role::Loose));
    let last = |body| {
        recording.segments(body).last().filter(|last| last.is_still()).map_or(duration, |last| last.start())
    };
    let (mut worst, mut first, mut lowest) = (Worst::default(), None, f64::INFINITY);
    for frame in 0..=(RATE * loose().map(last).fold(0.0, f64::max)).ceil() as u32 {
        let time = duration.min(f64::from(frame) / RATE);
        let states: Vec<_> = (0..bodies.len()).map(|body| recording.state(body, time)).collect();
        let energy: f64 = loose().map(|body| energy(scene, body, &states[body])).sum();
        lowest = lowest.min(energy);
        worst.gain = worst.gain.max((energy - lowest) / *first.get_or_insert(energy));
        let center = |body: usize| states[body].position + states[body].rotation * bodies[body].mass.center;
        for (a, b) in loose().flat_map(|a| (0..a).map(move |b| (a, b))) {
            if (center(a) - center(b)).norm() < scene.radius(a) + scene.radius(b) {
                worst.overlap = worst.overlap.max(-scene.clearance((a, &states[a]), (b, &states[b]), 1e-4));
            }
        }
    }
    worst
}

fn energy(scene: &Scene, body: usize, state: &BodyState) -> f64 {
    let mass = &scene.blueprint().bodies[body].mass;
    let (spin, center) =
        (state.rotation.inverse() * state.spin, state.position + state.rotation * mass.center);
    mass.mass * (state.velocity.norm_squared() / 2.0 - scene.blueprint().gravity.dot(&center))
        + spin.dot(&(mass.inertia * spin)) / 2.0
}
