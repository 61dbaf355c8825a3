//! `manyworlds new`.

use std::path::PathBuf;

use manyworlds::Example;
use serde_json::json;

use super::{Result, Status, console};

/// Write out an example shot to start from, or list the examples.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  manyworlds new\n  manyworlds new dice -o shots/throw.toml")]
pub struct NewArgs {
    /// Which example; without one, they are listed
    example: Option<String>,
    /// Where to write the shot; its meshes go in a folder beside it [default: EXAMPLE.toml]
    #[arg(short, long, value_name = "SHOT", requires = "example")]
    output: Option<PathBuf>,
}

impl NewArgs {
    pub fn run(self) -> Result<Status> {
        let Some(name) = self.example else {
            let examples = Example::all();
            console::report(&json!({ "examples": examples }), examples.iter().map(Example::to_string))?;
            return Ok(Status::Done);
        };
        let example = Example::named(&name)?;
        let path = self.output.unwrap_or_else(|| format!("{}.toml", example.name).into());
        example.write(&path)?;
        console::note(format_args!("wrote {}", path.display()));
        console::report(&example, [])?;
        Ok(Status::Done)
    }
}
