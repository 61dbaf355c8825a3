//! The example shots, which are built in.

use std::path::Path;

use manyworlds_shot::Source;
use serde::Serialize;

use crate::{Error, ErrorKind, Result};

/// Each file under `examples/` but the programs: its path there, and its bytes.
const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));

/// A shot to start from, with the files that it names. Printed, it is its line in the list of examples.
#[derive(Clone, Debug, Serialize)]
pub struct Example {
    /// Such as `die`.
    pub name: String,
    /// What it shows, in one line.
    pub summary: String,
    #[serde(skip)]
    pub(crate) source: Source,
}

impl Example {
    /// Every example, in the order of their names.
    pub fn all() -> Vec<Self> {
        let example = |&(file, text): &(&str, &[u8])| {
            let name = file.strip_suffix(".toml").filter(|name| !name.contains('/'))?;
            let text = String::from_utf8_lossy(text);
            // A mesh's materials and texture have its name, with other extensions.
            let is_named = |stem: &str| stem.contains('/') && text.contains(&format!("\"{stem}."));
            let named =
                FILES.iter().filter(|(path, _)| path.rsplit_once('.').is_some_and(|it| is_named(it.0)));
            let files = named.map(|&(path, content)| (path.into(), content.into())).collect();
            let source = Source { files, ..Source::new(file, text) };
            Some(Self { name: name.into(), summary: source.summary().into(), source })
        };
        FILES.iter().filter_map(example).collect()
    }

    /// The example of this name, or an error that lists them all.
    pub fn named(name: &str) -> Result<Self> {
        let (all, wanted) =
            (Self::all(), name.to_lowercase().trim_end_matches(".toml").replace(['_', ' '], "-"));
        let list = Vec::from_iter(all.iter().map(Self::to_string)).join("\n");
        let example = all.into_iter().find(|example| example.name == wanted);
        example
            .ok_or_else(|| Error::request(format_args!("no example is named {name:?}. These are:\n{list}")))
    }

    /// Writes it as a `.toml` file, with its meshes in a folder beside that. Nothing is overwritten.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        self.source.write_new(path.as_ref()).map_err(Error::of_kind(ErrorKind::File))
    }
}

impl std::fmt::Display for Example {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:<16}{}", self.name, self.summary)
    }
}

/// Opens the studio's window on a shot or a store, or else on its start screen, and returns when it is closed. Call
/// it on the main thread.
#[cfg(feature = "studio")]
pub fn open_studio(file: Option<&Path>) -> Result<()> {
    let examples = Example::all().into_iter().map(|example| example.source).collect();
    Ok(manyworlds_studio::run(file.map(Path::to_owned), examples)?)
}
