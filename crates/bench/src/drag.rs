//! Level drags of the die, in sampled worlds, at any frame from its second bounce until it rests.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use manyworlds_director::{Drag, DragTarget};
use manyworlds_shot::{Condition, Shot};
use manyworlds_worlds::{Motion, Recipe};
use nalgebra::Vector3;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::Result;
use crate::common::{example, quantile, table, timed};

/// What each update is given: half a frame at 60 a second.
const BUDGET: Duration = Duration::from_millis(8);
/// A drag must be met within this.
const PATIENCE: Duration = Duration::from_millis(500);
/// A target that this much more search does not reach is not counted.
const LONG_SEARCH: Duration = Duration::from_secs(10);
/// Impacts closer together than this, in seconds, are one bounce to a viewer.
const SAME_BOUNCE: f64 = 0.04;

#[derive(clap::Args)]
pub struct DragArgs {
    #[arg(long, default_value_t = 400)]
    drags: u64,
    /// In metres
    #[arg(long, default_value_t = 0.05)]
    distance: f64,
}

pub fn run(options: &DragArgs) -> Result {
    let shot = Arc::new(example("die")?);
    let die = shot.body("die")?;
    let mut random = StdRng::seed_from_u64(0);
    let (mut waits, mut updates, mut turns) = (Vec::new(), Vec::new(), Vec::new());
    for number in 0..options.drags {
        let world = Recipe::sampled(0, number);
        let before = Motion::simulate(&shot, &world)?;
        let frame = random.random_range(frames(&shot, &before, die).ok_or("a die bounces only once")?);
        let (time, heading) = (shot.fps.time_of(frame), random.random_range(0.0..std::f64::consts::TAU));
        let target = before.state(die, time).position
            + Vector3::new(heading.cos(), 0.0, heading.sin()) * options.distance;

        let began = Instant::now();
        let mut drag = Drag::begin(Arc::clone(&shot), &world, die, time, &[])?;
        drag.set_target(DragTarget { position: <[f64; 3]>::from(target).map(Some), rotation: None });
        while !drag.gap().met && began.elapsed() < PATIENCE {
            updates.push(timed(|| drag.update(BUDGET)).1 * 1e3);
        }
        let wait = began.elapsed();
        let after = Motion::simulate(&shot, &drag.recipe())?;
        if wait <= PATIENCE && (after.state(die, time).position - target).norm() <= 1e-3 {
            waits.push(wait.as_secs_f64() * 1e3);
            let turn = |frame| {
                let [before, after] =
                    [&before, &after].map(|motion| motion.state(die, shot.fps.time_of(frame)));
                before.rotation.angle_to(&after.rotation).to_degrees()
            };
            turns.push((0..=frame).map(turn).fold(0.0, f64::max));
        } else if drag.search(LONG_SEARCH, &AtomicBool::new(false), &mut |_| {}).met {
            waits.push(f64::INFINITY);
        }
    }

    let (met, reachable) = (turns.len(), waits.len());
    let share = 100.0 * met as f64 / reachable as f64;
    println!(
        "Of {} targets {reachable} can be reached, and {met} ({share:.1}%) are met in time.",
        options.drags
    );
    table(&["", "median", "95th percentile"]);
    let rows = [
        ("until a drag is met, ms", waits),
        ("one update, ms", updates),
        ("most that the die turns from its old motion before the grab, degrees", turns),
    ];
    for (name, mut values) in rows {
        println!("| {name} | {:.1} | {:.1} |", quantile(&mut values, 0.5), quantile(&mut values, 0.95));
    }
    Ok(())
}

/// The frames from the first after the second bounce to the first at rest.
fn frames(shot: &Shot, motion: &Motion, body: usize) -> Option<std::ops::RangeInclusive<usize>> {
    let second = motion.impacts()?.windows(2).find(|pair| pair[1].time - pair[0].time > SAME_BOUNCE)?[1].time;
    let first = (0..=shot.last_frame()).find(|&frame| shot.fps.time_of(frame) >= second)?;
    let rests = |&frame: &usize| {
        Condition::Resting(true).margin(&motion.state(body, shot.fps.time_of(frame)), 0.0) >= 0.0
    };
    Some(first..=(first..=shot.last_frame()).find(rests).unwrap_or(shot.last_frame()))
}
