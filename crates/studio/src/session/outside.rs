//! Keeping up with what other programs write: the shot, its meshes, its takes, and a store that is being filled.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use manyworlds_shot::Source;

use super::Session;
use super::author::fresh_name;
use crate::document::Take;
use crate::document::project::{self, plain};
use crate::document::watch::{Report, Watch};
use crate::worker::{Crew, Worker};

pub struct Outside {
    sources: Watch,
    takes: Watch,
    store: Watch,
    reader: Worker<Take>,
}

impl Outside {
    pub fn new(crew: &Crew) -> Self {
        Self {
            sources: Watch::new(crew, Report::WhenWhole),
            takes: Watch::new(crew, Report::WhenWhole),
            store: Watch::new(crew, Report::AsItGrows),
            reader: crew.worker(),
        }
    }

    pub fn is_busy(&self) -> bool {
        self.reader.is_busy()
    }
}

impl Session {
    pub(super) fn follow_files(&mut self) {
        let files =
            self.shot().source.files.keys().map(|name| self.path_of(name)).filter(|path| path.is_absolute());
        self.outside.sources.only(files.chain(self.home.file.clone()).collect());
        self.outside.sources.changed().iter().for_each(|path| self.reload(path));

        self.outside.takes.only(self.home.file.iter().map(|file| project::takes_folder(file)).collect());
        for path in self.outside.takes.changed().into_iter().filter(|path| project::is_take(path)) {
            self.outside.reader.enqueue(move |link| project::read_take(&path).map(|take| link.send(take)));
        }
        self.outside.reader.results().into_iter().for_each(|take| self.take_in(take));

        let store = self.home.origin.iter().filter(|path| project::has_extension(path, &["worlds"]));
        self.outside.store.only(store.cloned().collect());
        self.browser.store_has_changed |= !self.outside.store.changed().is_empty();
    }

    fn path_of(&self, name: &str) -> PathBuf {
        self.home.folder.as_deref().map_or_else(|| name.into(), |folder| folder.join(name))
    }

    /// A change of the text is a step like any other, so undo brings back edits that it replaced.
    fn reload(&mut self, path: &Path) {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if Some(path) != self.home.file.as_deref() {
            let names = self.stage.shot.source.files.keys().filter(|name| self.path_of(name) == path);
            self.stale = names.chain(&self.stale).cloned().collect();
            self.built = None;
            return self.news.push(format!("{name} changed on disk, and was read again"));
        }
        let text: Arc<str> = match Source::open(path) {
            Ok(source) => plain(&source.text).into(),
            Err(error) => return self.crew.report(error.into()),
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
    fn take_in(&mut self, take: Take) {
        let is_namesake = |it: &Take| it.name.to_lowercase() == take.name.to_lowercase();
        let (now, saved) = (&self.document.now().takes, &self.document.saved.takes);
        // The studio's own saves are seen too.
        if now.iter().chain(saved).any(|it| is_namesake(it) && it.world.is_like(&take.world)) {
            return;
        }
        let replaced = saved.iter().find(|it| is_namesake(it)).cloned();
        let other_name = fresh_name(&take.name, |name| {
            name == take.name || now.iter().any(|it| it.name.eq_ignore_ascii_case(name))
        });
        self.document.everywhere(|snapshot| {
            snapshot.takes.retain(|it| Some(it) != replaced.as_ref());
            // One that has the name, and was never saved, makes way.
            snapshot
                .takes
                .iter_mut()
                .filter(|it| is_namesake(it))
                .for_each(|it| it.name = other_name.clone());
            snapshot.takes.push(take.clone());
        });
        self.news.push(format!("“{}” was written by another program, and is under Takes", take.name));
    }
}
