//! How long a mesh takes from its file to a shot that can be simulated, and how long an edit and a world then take.

use std::f64::consts::{PI, TAU};
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use manyworlds_shot::Shot;

use crate::Result;
use crate::common::{self, binary, play, quantile, table, timed};

/// A surface, as a map from two coordinates, each from 0 to 1, to a point.
pub type Parametric = fn(f64, f64) -> [f64; 3];

pub fn run() -> Result {
    let ring: Parametric = |a, b| {
        let reach = 0.1 + 0.03 * (b * TAU).cos();
        [reach * (a * TAU).cos(), 0.03 * (b * TAU).sin(), reach * (a * TAU).sin()]
    };
    let hills: Parametric = |a, b| [20.0 * a, 0.2 * (40.0 * a).sin() * (31.0 * b).cos(), 20.0 * b];
    let throw = "rotation = [17, 29, 40]\nvelocity = [1, 0, 0]\nposition = [10, 0.7, 10]";
    let scenes = [
        ("a ring dropped on a floor", ring, "plane = true", "mesh = 'a.obj'"),
        ("a rock dropped on a floor", rock as Parametric, "plane = true", "mesh = 'a.obj'"),
        ("a die thrown on hills", hills, "mesh = 'a.obj'\nfixed = true", "box = [0.1, 0.1, 0.1]"),
    ];
    table(&[
        "shot",
        "triangles",
        "first load, s",
        "cached load, s",
        "after an edit, ms",
        "a world of 3 s, ms",
    ]);
    for (name, patch, ground, thrown) in scenes {
        for side in [22, 71, 224, 708] {
            let text = format!(
                "duration = 3\n[[body]]\nname = 'a'\n{ground}\n[[body]]\nname = 'b'\n{thrown}\n{throw}\n"
            );
            let folder = tempfile::tempdir()?;
            let path = folder.path().join("shot.toml");
            std::fs::write(&path, text)?;
            std::fs::write(folder.path().join("a.obj"), obj(patch, side)?)?;
            let ([first, cached], shot) = (load_seconds(&path, folder.path())?, Shot::load(&path)?);
            let (triangles, edit, world) = (2 * side * side, edit_milliseconds(&shot)?, 1e3 * play(&shot)?);
            println!("| {name} | {triangles} | {first:.2} | {cached:.2} | {edit:.2} | {world:.1} |");
        }
    }
    Ok(())
}

pub fn rock(a: f64, b: f64) -> [f64; 3] {
    let [x, y, z] = [(b * PI).sin() * (a * TAU).cos(), -(b * PI).cos(), (b * PI).sin() * (a * TAU).sin()];
    let reach =
        0.1 + 0.015 * (4.0 * x + 1.0).sin() * (3.0 * y + 2.0).sin() + 0.01 * (5.0 * z + 2.0 * x).sin();
    [1.3 * reach * x, 0.8 * reach * y, reach * z]
}

/// With an empty cache, and then with a full one. Each load is a process of its own, so that only the disk carries
/// anything from one to the next.
pub fn load_seconds(shot: &Path, cache: &Path) -> Result<[f64; 2]> {
    let mut load = Command::new(binary()?);
    load.arg("inspect").arg(shot).env("MANYWORLDS_CACHE", cache);
    let mut seconds = || {
        let (printed, seconds) = timed(|| common::run(&mut load));
        printed.map(|_| seconds)
    };
    Ok([seconds()?, seconds()?])
}

/// The median time to build a shot again from its text, as the studio does at each move of the mouse.
pub fn edit_milliseconds(shot: &Shot) -> Result<f64> {
    let rebuild = |_| {
        let (shot, seconds) = timed(|| Shot::build(&shot.source, None));
        shot.map(|_| seconds * 1e3)
    };
    let mut times = (0..21).map(rebuild).collect::<std::result::Result<Vec<_>, _>>()?;
    Ok(quantile(&mut times, 0.5))
}

/// A grid of `side` × `side` quadrilaterals.
pub fn obj(patch: Parametric, side: u32) -> Result<String> {
    let mut text = String::new();
    for vertex in 0..(side + 1) * (side + 1) {
        let [a, b] = [vertex / (side + 1), vertex % (side + 1)].map(|step| f64::from(step) / f64::from(side));
        let [x, y, z] = patch(a, b);
        writeln!(text, "v {x:.6} {y:.6} {z:.6}")?;
    }
    for face in 0..side * side {
        let first = face + face / side + 1;
        writeln!(text, "f {first} {} {} {}", first + 1, first + side + 2, first + side + 1)?;
    }
    Ok(text)
}
