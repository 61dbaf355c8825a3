//! An edit that needs a file, such as a mesh or the skeleton of a ride, waits here until the artist has picked one.

use std::path::Path;
use std::sync::Arc;

use manyworlds_formats::{Files, MeshFormat, Skeleton, read_skeleton};
use toml_edit::DocumentMut;

use super::Session;
use crate::Error;
use crate::document::references::{self, FILES};

/// Texts that stand for the file, and for one of its bones. Neither can be typed.
pub const FILE_TO_COME: &str = "\u{1}file";
pub const BONE_TO_COME: &str = "\u{1}bone";

pub struct WantedFile {
    /// Of the files to offer.
    pub extensions: Vec<&'static str>,
    label: String,
    before: Arc<str>,
    edited: DocumentMut,
}

/// The names of the joints of a skeleton.
pub fn bones_of(files: &mut Files, path: &str) -> Result<Vec<String>, Error> {
    let skeleton =
        read_skeleton(files, path, None, &mut Vec::new()).map_err(|it| Error::Refused(it.to_string()))?;
    Ok(skeleton.joints.iter().map(|bone| bone.name.clone()).collect())
}

impl Session {
    /// Tries edits that have [`FILE_TO_COME`] in them, and keeps the outcome aside. `path` is that of the file's key.
    pub fn want_file(&mut self, label: &str, path: &str, act: impl FnOnce(&mut Self)) {
        let key = path.rsplit('.').find(|key| *key != "file").unwrap_or_default();
        let extensions = match key {
            "skeleton" | "ride" => Skeleton::EXTENSIONS.into(),
            "take" | "layer" => vec!["worlds"],
            "font" => vec!["ttf", "otf"],
            "track" => vec!["csv", "tsv", "txt"],
            "mesh" | "import" => MeshFormat::EXTENSIONS.into(),
            _ => vec!["png", "jpg", "jpeg"],
        };
        let before = self.document.now().text.clone();
        self.document.gather();
        act(self);
        let edited = self.document.take_gathered();
        self.wanted_file =
            edited.map(|edited| WantedFile { extensions, label: label.into(), before, edited });
    }

    /// Makes the edit that waits for a file.
    pub fn give_file(&mut self, file: &Path) -> Result<(), Error> {
        let wanted = self.wanted_file.take().filter(|it| it.before == self.document.now().text);
        let Some(WantedFile { label, mut edited, .. }) = wanted else {
            return Err(Error::Refused("the shot has changed since the file was asked for".into()));
        };
        let file = std::path::absolute(file).map_err(Error::io(file))?;
        if references::named(edited.as_item(), &["on"]).iter().any(|it| it == BONE_TO_COME) {
            let (mut files, name) = Files::beside(&file);
            let bones = bones_of(&mut files, &name)?;
            // Most props are held.
            let hand = bones.iter().find(|bone| bone.to_lowercase().contains("hand")).or(bones.first());
            references::respell(&mut edited, &["on"], |name| hand.filter(|_| name == BONE_TO_COME).cloned());
        }
        let spelled = references::spelled_from(&file, self.location.folder.as_deref());
        references::respell(&mut edited, FILES, |name| (name == FILE_TO_COME).then(|| spelled.clone()));
        self.document.seal();
        self.document.change(&label, |now| now.text = edited.to_string().into());
        Ok(())
    }
}
