//! Everything that can go wrong in the studio.

use std::io;
use std::path::{Path, PathBuf};

use crate::render::RenderError;

const WITHOUT_A_DISPLAY: &str =
    "help: simulate, sample, solve and every other command need no display: see `manyworlds --help`";

/// Its message names the place, the cause and, where there is one, the way out.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Shot(#[from] manyworlds_shot::Diagnostic),
    #[error(transparent)]
    Worlds(#[from] manyworlds_worlds::Error),
    #[error(transparent)]
    Director(#[from] manyworlds_director::Error),
    #[error(transparent)]
    File(#[from] manyworlds_formats::Error),
    #[error(transparent)]
    Render(#[from] RenderError),
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    /// A request that cannot be carried out as it stands.
    #[error("{0}")]
    Refused(String),
    /// ffmpeg is missing, or has failed.
    #[error("{0}")]
    Encoder(String),
    #[error("there is no display to open the studio on\n{WITHOUT_A_DISPLAY}")]
    NoDisplay,
    #[error("the studio's window could not be opened: {0}\n{WITHOUT_A_DISPLAY}")]
    Window(String),
    #[error("manyworlds has a fault, and stopped what it was doing: {0}")]
    Fault(String),
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self + use<> {
        let path = path.to_owned();
        |source| Self::Io { path, source }
    }

    /// The window library puts its own source file and line before the cause. They mean nothing to a user.
    pub(crate) fn window(message: &str) -> Self {
        let cause = message.split_once(".rs:").and_then(|(_, rest)| rest.split_once(": "));
        Self::Window(cause.map_or(message, |(_, cause)| cause).to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_that_cannot_open_gives_its_cause_alone() {
        let said = |message| Error::window(message).to_string();
        let from_winit = said("winit EventLoopError: os error at winit/src/mod.rs:788: No X server");
        assert!(from_winit.contains("could not be opened: No X server\n"), "{from_winit}");
        assert!(said("WGPU error: no adapter").contains("could not be opened: WGPU error: no adapter\n"));
    }
}
