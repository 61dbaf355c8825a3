//! Shots and goals, from files and from text.

use std::path::{Path, PathBuf};

use crate::assets::Assets;
use crate::document::TomlText;
use crate::layer::no_takes;
use crate::source::read_text;
use crate::{Diagnostic, Goal, Shot, Source, TakeReader, read};

impl Shot {
    /// As [`Self::load_with`], for a shot that has no layers.
    pub fn load(path: &Path) -> Result<Self, Diagnostic> {
        Self::load_with(path, no_takes)
    }

    /// As [`Self::build_with`], for a shot that has no layers.
    pub fn build(source: &Source, folder: Option<&Path>) -> Result<Self, Diagnostic> {
        Self::build_with(source, folder, no_takes)
    }

    /// Reads a `.toml` shot, or a glTF scene or a USD stage that carries physics.
    pub fn load_with(path: &Path, takes: TakeReader) -> Result<Self, Diagnostic> {
        let mut shot = Self::build_with(&Source::open(path)?, path.parent(), takes)?;
        shot.inputs.push(path.into());
        Ok(shot)
    }

    /// A file that `source` lacks is read from `folder`, if there is one. Meshes are prepared once for each
    /// content, so building again from an earlier shot's `source` with edited text is quick.
    pub fn build_with(source: &Source, folder: Option<&Path>, takes: TakeReader) -> Result<Self, Diagnostic> {
        let shot = read::shot(&Source { is_first_edition: false, ..source.clone() }, folder, takes)?;
        shot.may_simulate().map(|()| shot)
    }

    /// The shot of a store, which is built even if it has a [`Self::refusal`].
    pub fn build_stored(source: &Source, takes: TakeReader) -> Result<Self, Diagnostic> {
        Ok(Self { source: source.clone(), ..read::shot(&source.upgraded(), None, takes)? })
    }

    /// Reads the goals of a criteria file, which holds `[[want]]`, `[[avoid]]` and `[[key]]` tables and any
    /// cameras that they need. Of a whole shot, only those are read.
    pub fn load_goals(&self, path: &Path) -> Result<Vec<Goal>, Diagnostic> {
        Ok(self.read_goals(path)?.0)
    }

    /// A criteria file and the tracks that it names, which no output may overwrite.
    pub fn inputs_of_goals(&self, path: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
        Ok([self.read_goals(path)?.1.paths_on_disk(), vec![path.into()]].concat())
    }

    fn read_goals(&self, path: &Path) -> Result<(Vec<Goal>, Assets), Diagnostic> {
        let (name, text) = (path.display().to_string(), read_text(path)?);
        let mut assets = Assets::new(path.parent(), Default::default());
        Ok((read::criteria(self, TomlText::new(&name, &text), &mut assets)?, assets))
    }

    /// Goals from text, which messages call `name`. It can name only the tracks that the shot has.
    pub fn parse_goals(&self, name: &str, text: &str) -> Result<Vec<Goal>, Diagnostic> {
        read::criteria(self, TomlText::new(name, text), &mut Assets::new(None, self.source.files.clone()))
    }
}
