//! `manyworlds simulate`.

use std::path::PathBuf;

use manyworlds_physics::Role;
use manyworlds_worlds::Recipe;
use manyworlds_worlds::export::ExportSource;

use super::output::Output;
use super::{Result, Status, console, load_shot};

/// Play a shot as written, with nothing varied.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  manyworlds simulate die.toml -o die.glb
  manyworlds simulate scene.glb -o scene.usda --fps 25")]
pub struct Simulate {
    /// A .toml shot, or a glTF scene that carries physics
    shot: PathBuf,
    #[command(flatten)]
    output: Output,
}

impl Simulate {
    pub fn run(self) -> Result<Status> {
        let shot = load_shot(&self.shot)?;
        if shot.scene.blueprint().bodies.iter().all(|body| matches!(body.role, Role::Fixed)) {
            console::warn(format_args!(
                "no body moves in {}: it has none that is not fixed",
                shot.source.name
            ));
        }
        self.output.write(ExportSource::Recipe(&shot, &Recipe::as_written()), &[])?;
        Ok(Status::Done)
    }
}
