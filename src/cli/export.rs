//! `manyworlds export`.

use std::path::{Path, PathBuf};

use manyworlds_worlds::Worlds;
use manyworlds_worlds::export::{ExportSource, export_clips};

use super::choice::Choice;
use super::output::Output;
use super::{Result, Status, console};

/// Write one world of a store as animation or as a take, or several as named glTF clips.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  manyworlds export die.worlds --world 7 -o take.glb
  manyworlds export die.worlds --world 7 -o take.worlds
  manyworlds export take.worlds -o take.usda --fps 23.976 --start-frame 1001 --units cm
  manyworlds export take.worlds -o take.csv --impacts hits.csv
  manyworlds export crate.worlds --diverse 20 -o tumble.glb
  manyworlds export crate.worlds --world 3,7,12 --clips fall -o crate.glb")]
pub struct Export {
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

impl Export {
    pub fn run(self) -> Result<Status> {
        let worlds = Worlds::open(&self.store)?;
        let status = self.write(&worlds);
        worlds.damage().into_iter().for_each(console::warn);
        status
    }

    fn write(&self, worlds: &Worlds) -> Result<Status> {
        let read = self.choice.inputs(worlds)?;
        let inputs = Vec::from_iter(read.iter().chain([&self.store]).map(PathBuf::as_path));
        // It is the number that is asked for that decides on clips, so that a script gets one kind of file.
        let (ids, asked) = match (&self.worlds[..], self.choice.is_given()) {
            ([], false) if self.clips.is_none() => (vec![worlds.only()?], Some(1)),
            ([], _) => {
                (self.choice.among(worlds)?.listed.iter().map(|it| it.0).collect(), self.choice.most())
            }
            (ids, false) => (ids.to_vec(), Some(ids.len())),
            (_, true) => {
                return Err("--world cannot go with the flags that choose worlds as `find` does".into());
            }
        };
        match (&ids[..], asked) {
            (_, Some(0)) => return Err("no world is asked for: give a number from 1 up".into()),
            ([], _) => {
                console::note("no world meets the criteria, so nothing is written: `find` says why");
                return Ok(Status::Unmet);
            }
            (&[id], Some(1)) if self.clips.is_none() => {
                self.output.write(ExportSource::Stored(worlds, id), &inputs)?
            }
            _ => self.write_clips(worlds, &ids, &inputs)?,
        }
        if let Some(asked) = asked.filter(|&asked| asked > ids.len()) {
            console::warn(format_args!(
                "only {} of the {asked} worlds that were asked for are there to take: sample more",
                ids.len()
            ));
        }
        Ok(Status::Done)
    }

    fn write_clips(&self, worlds: &Worlds, ids: &[u64], inputs: &[&Path]) -> Result<()> {
        let options = self.output.options(inputs);
        let (clips, warnings) =
            export_clips(&self.output.path, worlds, ids, self.clips.as_deref(), &options)?;
        warnings.iter().for_each(console::warn);
        let rows =
            clips.iter().map(|clip| format!("{}\tworld {}\t{} frames", clip.name, clip.world, clip.frames));
        console::print(Vec::from_iter(rows).join("\n"))
    }
}
