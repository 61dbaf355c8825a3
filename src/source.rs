//! A shot's text and files: reading them back, editing them and saving them.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use manyworlds_shot::Source;
use manyworlds_worlds::build_shot;

use crate::{Diagnostic, Error, ErrorKind, Example, Result, Shot};

/// What messages call a shot that is in no file.
const UNNAMED: &str = "shot";

impl Shot {
    /// Reads the text of a shot, whose paths start from a folder.
    pub fn from_text(text: &str, folder: impl AsRef<Path>) -> Result<Self> {
        Self::from_files(text, [], folder)
    }

    /// The same, with the bytes of some files that it names, by the paths that it gives them.
    pub fn from_files(
        text: &str,
        files: impl IntoIterator<Item = (String, Arc<[u8]>)>,
        folder: impl AsRef<Path>,
    ) -> Result<Self> {
        let source = Source { files: files.into_iter().collect(), ..Source::new(UNNAMED, text) };
        let inner = Arc::new(build_shot(&source, Some(folder.as_ref()))?);
        Ok(Self { inner, file: folder.as_ref().join(UNNAMED).display().to_string() })
    }

    /// Its TOML.
    pub fn text(&self) -> &str {
        &self.inner.source.text
    }

    /// The bytes of each file that it names, by the path that it gives it.
    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.inner.source.files.iter().map(|(name, bytes)| (name.as_str(), &**bytes))
    }

    /// The folder that its paths start from.
    pub fn folder(&self) -> &Path {
        Path::new(&self.file).parent().unwrap_or(Path::new(""))
    }

    /// A shot with another text. It keeps the files that this one has read, so it needs no disk for those.
    ///
    /// ```
    /// let shot = manyworlds::Example::named("props")?.shot()?;
    /// let slower = shot.edited(&format!("speed = 0.5\n{}", shot.text()))?;
    /// assert_eq!(slower.bodies(), shot.bodies());
    /// # Ok::<(), manyworlds::Error>(())
    /// ```
    pub fn edited(&self, text: &str) -> Result<Self> {
        // The lines that a message names are no longer those of the file.
        let source = Source { name: UNNAMED.into(), text: text.into(), ..self.inner.source.clone() };
        let mut shot = build_shot(&source, Some(self.folder()))?;
        shot.inputs.extend(self.inner.inputs.iter().cloned());
        shot.inputs.sort();
        shot.inputs.dedup();
        Ok(Self { inner: Arc::new(shot), file: self.file.clone() })
    }

    /// Writes it as a `.toml` file, and beside that the files that it names, unless they are there. Nothing is
    /// overwritten but the `.toml` file, and that only if it `replaces`.
    pub fn save(&self, path: impl AsRef<Path>, replaces: bool) -> Result<()> {
        let path = path.as_ref();
        let write = |path: &Path| self.inner.source.write_new(path).map_err(Error::of_kind(ErrorKind::File));
        let refusal = |cause: String| Error::new(ErrorKind::File, Diagnostic::in_file(path.display(), cause));
        if !path.exists() || !crate::text::has_extension(path, "toml") {
            return write(path);
        }
        if !replaces {
            return Err(refusal(
                "it is already there\nhelp: choose another name, or ask to replace it".into(),
            ));
        }
        let draft = path.with_extension(format!("{}.toml", std::process::id()));
        write(&draft)?;
        fs::rename(&draft, path).map_err(|cause| {
            let _ = fs::remove_file(&draft);
            refusal(cause.to_string())
        })
    }
}

impl Example {
    /// Its shot, without writing it out.
    pub fn shot(&self) -> Result<Shot> {
        Ok(Shot::new(build_shot(&self.source, None)?))
    }
}
