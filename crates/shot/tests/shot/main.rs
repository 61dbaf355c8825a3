//! Shots, from their text to what the engine is given.

mod arrangements;
mod bodies;
mod cameras;
mod clock;
mod copies;
mod errors;
mod forces;
mod formations;
mod fracture;
mod glue;
mod goals;
mod import;
mod imported_bodies;
mod joints;
mod keyframes;
mod keys;
mod manual;
mod materials;
mod meshes;
mod notes;
mod presets;
mod python;
mod ragdolls;
mod restart;
mod rides;
mod sources;
#[path = "../../../track/tests/filter/throw.rs"]
mod throw;
mod tracked;

use manyworlds_shot::{Diagnostic, Shot, Source};
use nalgebra::Vector3;

/// A shot of 2 s, with this text and these files.
fn try_build(text: &str, files: &[(&str, &str)]) -> Result<Shot, Diagnostic> {
    let files = files.iter().map(|&(path, content)| (path.into(), content.as_bytes().into())).collect();
    Shot::build(&Source { files, ..Source::new("shot.toml", format!("duration = 2\n{text}")) }, None)
}

#[track_caller]
fn build(text: &str, files: &[(&str, &str)]) -> Shot {
    try_build(text, files).unwrap_or_else(|error| panic!("{error}"))
}

fn build_stored(source: &Source) -> Result<Shot, Diagnostic> {
    Shot::build_stored(source, |name, _, _| panic!("the shot has a layer, {name}"))
}

fn warnings(shot: &Shot) -> String {
    Vec::from_iter(shot.warnings.iter().map(Diagnostic::to_string)).join("\n")
}

#[track_caller]
fn assert_near(found: Vector3<f64>, expected: [f64; 3]) {
    assert!((found - Vector3::from(expected)).norm() < 1e-6, "{found:?} is not {expected:?}");
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-6 * expected.abs().max(1e-3), "{found} is not {expected}");
}
