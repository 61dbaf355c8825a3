//! Keeping up with what other programs write: the shot, its meshes, its takes, and a store that is being filled.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use manyworlds_shot::Source;

use super::Session;
use super::author::fresh_name;
use crate::document::SavedTake;
use crate::document::project::{self, name_of, plain};
use crate::document::watch::{Notify, Watch};
use crate::worker::{JobSystem, Worker};

pub struct Watchers {
    sources: Watch,
    takes: Watch,
    store: Watch,
    reader: Worker<SavedTake>,
}

impl Watchers {
    pub fn new(jobs: &JobSystem) -> Self {
        Self {
            sources: Watch::new(jobs, Notify::WhenWhole),
            takes: Watch::new(jobs, Notify::WhenWhole),
            store: Watch::new(jobs, Notify::AsItGrows),
            reader: jobs.worker(),
        }
    }

    pub fn is_busy(&self) -> bool {
        self.reader.is_busy()
    }
}

impl Session {
    pub(super) fn poll_watchers(&mut self) {
        let files =
            self.shot().source.files.keys().map(|name| self.path_of(name)).filter(|path| path.is_absolute());
        self.watchers.sources.only(files.chain(self.location.file.clone()).collect());
        self.watchers.sources.changed().iter().for_each(|path| self.reload(path));

        self.watchers.takes.only(self.location.file.iter().map(|file| project::takes_folder(file)).collect());
        for path in self.watchers.takes.changed().into_iter().filter(|path| project::is_take(path)) {
            self.watchers.reader.enqueue(move |job| project::read_take(&path).map(|take| job.send(take)));
        }
        self.watchers.reader.results().into_iter().for_each(|take| self.take_in(take));

        let store = self.location.origin.iter().filter(|path| project::has_extension(path, &["worlds"]));
        self.watchers.store.only(store.cloned().collect());
        self.browser.store_has_changed |= !self.watchers.store.changed().is_empty();
    }

    fn path_of(&self, name: &str) -> PathBuf {
        self.location.folder.as_deref().map_or_else(|| name.into(), |folder| folder.join(name))
    }

    /// A change of the text is a step like any other, so undo brings back edits that it replaced.
    fn reload(&mut self, path: &Path) {
        let name = name_of(path);
        if Some(path) != self.location.file.as_deref() {
            let names = self.stage.shot.source.files.keys().filter(|name| self.path_of(name) == path);
            self.stale = names.chain(&self.stale).cloned().collect();
            self.built = None;
            return self.news.push(format!("{name} changed on disk, and was read again"));
        }
        let text: Arc<str> = match Source::open(path) {
            Ok(source) => plain(&source.text).into(),
            Err(error) => return self.jobs.report(error.into()),
        };
        if text != self.document.saved.text && text != self.document.now().text {
            let had_edits = self.document.now().text != self.document.saved.text;
            self.document.seal();
            self.document.change("reload", |now| now.text = text.clone());
            self.document.saved.text = text;
            let advice = if had_edits { ". Undo brings back your own edits" } else { "" };
            self.news.push(format!("{name} changed on disk, and was read again{advice}"));
        }
    }

    /// The take joins every step of the history. Were it a step, an undo and a save would delete its file.
    fn take_in(&mut self, take: SavedTake) {
        let is_namesake = |it: &SavedTake| it.name.to_lowercase() == take.name.to_lowercase();
        let (now, saved) = (&self.document.now().takes, &self.document.saved.takes);
        // The studio's own saves are seen too.
        if now.iter().chain(saved).any(|it| is_namesake(it) && it.world.is_like(&take.world)) {
            return;
        }
        let replaced = saved.iter().find(|it| is_namesake(it)).cloned();
        let other_name = fresh_name(&take.name, |name| {
            name == take.name || now.iter().any(|it| it.name.eq_ignore_ascii_case(name))
        });
        self.document.amend_all(|snapshot| {
            snapshot.takes.retain(|it| Some(it) != replaced.as_ref());
            // One that has the name, and was never saved, makes way.
            let namesakes = snapshot.takes.iter_mut().filter(|it| is_namesake(it));
            namesakes.for_each(|it| it.name = other_name.clone());
            snapshot.takes.push(take.clone());
        });
        self.news.push(format!("“{}” was written by another program, and is under Takes", take.name));
    }
}
