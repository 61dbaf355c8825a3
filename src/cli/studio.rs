//! `manyworlds studio`.

use std::path::PathBuf;

use super::{Result, Status};

/// Open the window, to set up, browse, direct and export a shot.
#[derive(clap::Args, Default)]
#[command(
    after_help = "Examples:\n  manyworlds\n  manyworlds studio die.toml\n  manyworlds studio die.worlds"
)]
pub struct StudioArgs {
    /// A shot, a store, or a glTF scene that carries physics [default: the start screen]
    #[cfg_attr(not(feature = "studio"), allow(dead_code))]
    file: Option<PathBuf>,
}

impl StudioArgs {
    #[cfg(feature = "studio")]
    pub fn run(self) -> Result<Status> {
        manyworlds::open_studio(self.file.as_deref())?;
        Ok(Status::Done)
    }

    #[cfg(not(feature = "studio"))]
    pub fn run(self) -> Result<Status> {
        let help = "build it with its default features, or use simulate, sample, solve or any other command";
        Err(manyworlds::Error::request(format!("this build has no studio to put on a display\nhelp: {help}")))
    }
}
