//! Reopening a file as it was left.
//!
//! How a file was being looked at is one person's affair, so it is kept with the settings, and not beside the shot.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use manyworlds_formats::write_whole;
use manyworlds_physics::mix;
use manyworlds_worlds::Worlds;

use super::Studio;
use crate::Error;
use crate::document::project::has_extension;

const FOLDER: &str = "workspaces";
/// The sampled worlds of this many files are kept. Those of the others are simulated again.
const MOST_STORES: usize = 8;
/// So is a set with more paths than this, one for each moving body of each world, which would be slow to write.
const MOST_PATHS: u64 = 250_000;

impl Studio {
    /// Of the file that is open, if there is one. Its worlds are beside it.
    fn workspace_path(&self) -> Option<PathBuf> {
        let location = &self.session.location;
        let file = location.file.as_ref().or(location.origin.as_ref())?;
        let file = fs::canonicalize(file).unwrap_or_else(|_| file.clone());
        let hash = file.as_os_str().as_encoded_bytes().iter().fold(0, |hash, &byte| mix(hash, byte.into()));
        Some(self.setup.data_folder.join(FOLDER).join(format!("{hash:016x}.toml")))
    }

    /// It is written before any file job that is asked for later.
    pub(super) fn remember_workspace(&mut self) {
        let Some(path) = self.workspace_path() else { return };
        let (session, text) = (&self.session, self.session.workspace().to_string());
        let bodies = session.stage.moving().count() as u64;
        let worlds = session.browser.sampled().filter(|it| it.count().saturating_mul(bodies) <= MOST_PATHS);
        // A store that was opened has its own worlds.
        let worlds = worlds.filter(|_| !session.is_store()).cloned();
        self.file_job.clear();
        self.file_worker.enqueue(move |_| write(&path, &text, worlds.as_deref()));
    }

    /// Whatever cannot be read is left as it is for a file that was never open.
    pub(super) fn resume_workspace(&mut self) {
        let Some(path) = self.workspace_path() else { return };
        let Some(toml) = fs::read_to_string(&path).ok().and_then(|text| text.parse().ok()) else { return };
        if self.session.resume(&toml, path.with_extension("worlds")) {
            self.viewport.framing = None;
        }
    }
}

fn write(path: &Path, text: &str, worlds: Option<&Worlds>) -> Result<(), Error> {
    let (folder, store) = (path.parent().unwrap_or(path), path.with_extension("worlds"));
    fs::create_dir_all(folder).map_err(Error::io(folder))?;
    write_whole(path, text.as_bytes())?;
    let Some(worlds) = worlds else { return Ok(()) };
    if worlds.path().is_none() || !Worlds::open(&store).is_ok_and(|old| old.count() == worlds.count()) {
        // A damaged one would not be overwritten. One that cannot be removed is reported by the write.
        let _ = fs::remove_file(&store);
        worlds.overwrite(&store)?;
    }
    let entries = fs::read_dir(folder).map_err(Error::io(folder))?.flatten().map(|entry| entry.path());
    let mut stores = Vec::from_iter(entries.filter(|it| has_extension(it, &["worlds"])));
    let left_at =
        |store: &PathBuf| fs::metadata(store.with_extension("toml")).and_then(|it| it.modified()).ok();
    stores.sort_by_cached_key(|store| Reverse(left_at(store)));
    stores.iter().skip(MOST_STORES).try_for_each(|old| fs::remove_file(old).map_err(Error::io(old)))
}
