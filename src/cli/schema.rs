//! `manyworlds schema`.

use super::{Result, Status, console};

/// Print a JSON Schema, with which an editor completes and checks the keys of a shot.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  manyworlds schema > shot.schema.json

Then add the comment `#:schema ./shot.schema.json` at the top of a shot.")]
pub struct SchemaArgs;

impl SchemaArgs {
    pub fn run(self) -> Result<Status> {
        console::print(manyworlds::json_schema())?;
        Ok(Status::Done)
    }
}
