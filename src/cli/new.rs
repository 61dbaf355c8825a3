//! `manyworlds new`.

use std::path::PathBuf;

use manyworlds_shot::Source;

use super::{Result, Status, console, examples};

/// Write out an example shot to start from, or list the examples.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  manyworlds new\n  manyworlds new dice -o shots/throw.toml")]
pub struct New {
    /// Which example; without one, they are listed
    example: Option<String>,
    /// Where to write the shot; its meshes go in a folder beside it [default: EXAMPLE.toml]
    #[arg(short, long, value_name = "SHOT", requires = "example")]
    output: Option<PathBuf>,
}

impl New {
    pub fn run(self) -> Result<Status> {
        let examples = examples::all();
        let line = |it: &Source| format!("{:<16}{}", it.name.trim_end_matches(".toml"), it.summary());
        let list = Vec::from_iter(examples.iter().map(line)).join("\n");
        let Some(name) = self.example else {
            console::print(list)?;
            return Ok(Status::Done);
        };
        let wanted =
            format!("{}.toml", name.to_lowercase().trim_end_matches(".toml").replace(['_', ' '], "-"));
        let example = examples.iter().find(|example| example.name == wanted);
        let example = example.ok_or_else(|| format!("no example is named {name:?}. These are:\n{list}"))?;

        let path = self.output.unwrap_or_else(|| example.name.clone().into());
        example.write_new(&path)?;
        console::note(format_args!("wrote {}", path.display()));
        Ok(Status::Done)
    }
}
