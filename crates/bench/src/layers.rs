//! What a world costs on top of a layer, beside the simulation that the layer replaces.

use std::path::Path;
use std::sync::Arc;

use manyworlds_physics::Simulation;
use manyworlds_shot::Source;
use manyworlds_worlds::{Plan, Recipe, Worlds, build_shot};

use crate::Result;
use crate::common::{play, table, worked};
use crate::heaps::scenes::{body, crates_for};

const DURATION: f64 = 6.0;
const WORLDS: u32 = 20;

pub fn run() -> Result {
    let folder = tempfile::tempdir()?;
    let born = |when: &str| format!("a world, born {when} (ms)");
    table(&[
        "crates",
        "simulating them (ms)",
        "take (MB)",
        "reading it (ms)",
        &born("at the start"),
        &born("late"),
    ]);
    for count in [100, 1000] {
        let (heap, take) =
            (Arc::new(crates_for(count, DURATION).build()?), folder.path().join(format!("{count}.worlds")));
        let (played, simulating) = worked(|| play(&heap));
        played?;
        Worlds::takes(heap, vec![Recipe::as_written()])?.save(&take)?;
        let (reading, early) = drop_onto(&take, 0.0)?;
        let (_, late) = drop_onto(&take, DURATION - 2.0)?;
        let [simulating, reading, early, late] =
            [simulating, reading, early, late].map(|seconds| seconds * 1e3);
        let size = take.metadata()?.len() as f64 / 1e6;
        println!("| {count} | {simulating:.0} | {size:.1} | {reading:.0} | {early:.1} | {late:.1} |");
    }
    Ok(())
}

/// The processor's seconds to build a shot in which one more crate falls onto a take, and for each of its worlds.
fn drop_onto(take: &Path, born: f64) -> Result<(f64, f64)> {
    let hero = format!(
        "box = [0.3, 0.2, 0.25]\nposition = [0, 6, 0]\nborn = {born}\nvary = {{ velocity = 0.5, spin = 200 }}"
    );
    let name = take.file_name().unwrap_or_default();
    let text = format!("duration = {DURATION}\nlayer = [{{ take = {name:?} }}]\n{}", body("hero", &hero));
    let (shot, building) = worked(|| build_shot(&Source::new("layered.toml", text), take.parent()));
    let mut simulation = Simulation::new(&shot?.scene);
    let (done, running) = worked(|| {
        (0..WORLDS).filter_map(|world| Plan::Sampled { seed: 0 }.recipe(world.into())).try_for_each(
            |recipe| {
                simulation.restart();
                simulation.run_until(DURATION, &recipe)
            },
        )
    });
    done?;
    Ok((building, running / f64::from(WORLDS)))
}
