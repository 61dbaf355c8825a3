//! `manyworlds export`.

use std::path::PathBuf;

use manyworlds::{Diagnostic, Error, Exported, Query, Worlds};

use super::choice::Choice;
use super::output::Output;
use super::{Result, Status, console, with_store};

/// Write one world of a store as animation or as a take, or several as named clips in glTF or FBX.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  manyworlds export die.worlds --world 7 -o take.glb
  manyworlds export die.worlds --world 7 -o take.worlds
  manyworlds export take.worlds -o take.usda --fps 23.976 --start-frame 1001 --units cm
  manyworlds export take.worlds -o take.csv --impacts hits.csv
  manyworlds export crate.worlds --diverse 20 -o tumble.glb
  manyworlds export crate.worlds --world 3,7,12 --clips fall -o crate.glb")]
pub struct ExportArgs {
    /// A .worlds file
    store: PathBuf,
    /// The world's number, as `find` lists it, or several with commas. A store of one world needs none
    #[arg(long = "world", value_name = "ID", value_delimiter = ',')]
    worlds: Vec<u64>,
    /// Write clips named NAME_01, NAME_02 and so on: of all the matches, unless some are chosen [default: as the file]
    #[arg(long, value_name = "NAME")]
    clips: Option<String>,
    #[command(flatten)]
    output: Output,
    #[command(flatten, next_help_heading = "Choose worlds as `find` does")]
    choice: Choice,
}

impl ExportArgs {
    pub fn run(self) -> Result<Status> {
        with_store(&self.store.clone(), |worlds| self.write(worlds))
    }

    fn write(self, worlds: &Worlds) -> Result<Status> {
        let (query, path, mut options) = (self.choice.query(), &self.output.path, self.output.options());
        // It is the number that is asked for that decides on clips, so that a script gets one kind of file.
        let (ids, asked) = match (&self.worlds[..], query != Query::default()) {
            ([], false) if self.clips.is_none() => (vec![worlds.only()?], Some(1)),
            ([], _) => {
                let chosen = worlds.choose(&query)?;
                console::warn(chosen.warnings);
                options.inputs = chosen.inputs;
                (chosen.worlds, query.limit.into_iter().chain(query.diverse).min())
            }
            (ids, false) => (ids.to_vec(), Some(ids.len())),
            (_, true) => {
                return Err(Error::request(
                    "--world cannot go with the flags that choose worlds as `find` does",
                ));
            }
        };
        let mut exported = Exported::default();
        match (&ids[..], asked) {
            (_, Some(0)) => return Err(Error::request("no world is asked for: give a number from 1 up")),
            ([], _) => console::note("no world meets the criteria, so nothing is written: `find` says why"),
            (&[id], Some(1)) if self.clips.is_none() => {
                options.check(path, &worlds.shot(), 1)?;
                exported.warnings = worlds.take(id)?.export_with(path, &options)?;
            }
            _ => exported = worlds.export_clips(path, &ids, self.clips.as_deref(), &options)?,
        }
        console::warn(&exported.warnings);
        let rows =
            exported.clips.iter().map(|it| format!("{}\tworld {}\t{} frames", it.name, it.world, it.frames));
        console::report(&serde_json::json!({ "worlds": ids, "clips": exported.clips }), rows)?;
        console::warn(asked.filter(|&asked| asked > ids.len() && !ids.is_empty()).map(|asked| {
            let count = ids.len();
            Diagnostic::new(format!(
                "only {count} of the {asked} worlds that were asked for are there to take: sample more"
            ))
        }));
        Ok(Status::of(!ids.is_empty()))
    }
}
