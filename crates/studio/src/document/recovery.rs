//! Copies of unsaved work, which outlive a crash.
//!
//! Each window has a folder of its own, and holds a lock on a file in it. A folder whose lock is free was left
//! by a window that never closed.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use manyworlds_formats::write_whole;
use manyworlds_shot::{Shot, Source};
use toml_edit::DocumentMut;

use super::project::{self, Location, Project, Save};
use super::{Snapshot, references};
use crate::Error;
use crate::worker::{JobSystem, Worker};

/// The most work that a crash can lose.
const INTERVAL: Duration = Duration::from_secs(2);
const SHOT: &str = "shot.toml";
/// The last text that was a valid shot, for when the newest is not.
const VALID: &str = "valid.toml";
const HOME: &str = "home.toml";
const FILES: &str = "files";
const LOCK: &str = "lock";

pub struct Autosave {
    folder: PathBuf,
    lock: Option<File>,
    written: Option<Snapshot>,
    written_at: Option<Instant>,
    /// Set once the folder proves unusable, so that the artist is told only once.
    broken: bool,
    /// The copy that this work was recovered from. It is kept until there is another.
    superseded: Option<Backup>,
    worker: Worker<()>,
}

impl Autosave {
    pub fn new(root: &Path, jobs: &JobSystem) -> Self {
        let since = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let folder = root.join(format!("{}-{}", since.as_nanos(), std::process::id()));

        Self {
            folder,
            lock: None,
            written: None,
            written_at: None,
            broken: false,
            superseded: None,
            worker: jobs.worker(),
        }
    }

    /// Call each frame with the work that is not saved, if there is any.
    pub fn update(&mut self, unsaved: Option<&Snapshot>, location: &Location, shot: &Arc<Shot>) {
        if self.broken || self.written.as_ref() == unsaved {
            return;
        }
        let Some(snapshot) = unsaved else { return self.clear() };
        if let Some(wait) = self.written_at.and_then(|at| INTERVAL.checked_sub(at.elapsed())) {
            return self.worker.jobs.context.request_repaint_after(wait);
        }
        if let Err(error) = self.claim() {
            self.broken = true;
            return self.worker.jobs.report(Error::Refused(format!("autosave is off: {error}")));
        }
        self.written_at = Some(Instant::now());
        let before = self.written.replace(snapshot.clone()).unwrap_or_default();
        let save =
            Save { file: self.folder.join(SHOT), snapshot: snapshot.clone(), before, shot: shot.clone() };
        let (folder, location, superseded) = (self.folder.clone(), location.clone(), self.superseded.take());
        self.worker.enqueue(move |_| {
            write(&folder, &location, &save).map(|()| superseded.iter().for_each(Backup::discard))
        });
    }

    #[cfg(test)]
    pub fn has(&self, snapshot: &Snapshot) -> bool {
        self.written.as_ref() == Some(snapshot) && !self.worker.is_busy()
    }

    pub fn supersede(&mut self, backup: Option<Backup>) {
        self.superseded = backup;
    }

    fn claim(&mut self) -> Result<(), Error> {
        if self.lock.is_none() {
            fs::create_dir_all(&self.folder).map_err(Error::io(&self.folder))?;
            let lock = File::create(self.folder.join(LOCK)).map_err(Error::io(&self.folder))?;
            lock.lock().map_err(Error::io(&self.folder))?;
            self.lock = Some(lock);
        }
        Ok(())
    }

    /// Removes the copy, once the work is saved or has been given up.
    pub fn clear(&mut self) {
        self.worker.stop();
        while self.worker.is_busy() {
            std::thread::sleep(Duration::from_millis(1));
        }
        (self.written, self.written_at) = (None, None);
        if self.lock.take().is_some() {
            Backup::discard_folder(&self.folder);
        }
    }
}

fn write(folder: &Path, location: &Location, save: &Save) -> Result<(), Error> {
    let mut note = DocumentMut::new();
    note["title"] = location.title.as_str().into();
    for (key, path) in [("file", &location.file), ("folder", &location.folder), ("origin", &location.origin)]
    {
        if let Some(path) = path {
            note[key] = path.to_string_lossy().as_ref().into();
        }
    }
    // Files that came inside a store or an example are on no disk.
    let source = &save.shot.source;
    let packed = source
        .files
        .iter()
        .filter(|(name, _)| references::on_disk(name, location.folder.as_deref()).is_none());
    let mut names = toml_edit::Array::new();
    for (index, (name, bytes)) in packed.enumerate() {
        write_whole(&folder.join(format!("{FILES}-{index}")), bytes)?;
        names.push(name);
    }
    note[FILES] = toml_edit::value(names);
    write_whole(&folder.join(HOME), note.to_string().as_bytes())?;
    write_whole(&folder.join(VALID), source.text.as_bytes())?;
    save.write().map(drop)
}

/// Work that a crash left behind.
#[derive(Clone, Debug)]
pub struct Backup {
    folder: PathBuf,
    pub location: Location,
    files: Vec<String>,
}

impl Backup {
    /// The newest that there is.
    pub fn find(root: &Path) -> Option<Self> {
        let mut folders: Vec<_> = fs::read_dir(root).ok()?.flatten().map(|entry| entry.path()).collect();
        folders.sort();
        folders.into_iter().rev().find_map(|folder| {
            File::open(folder.join(LOCK)).ok()?.try_lock().ok()?;
            let note: DocumentMut = fs::read_to_string(folder.join(HOME)).ok()?.parse().ok()?;
            let path = |key: &str| note.get(key)?.as_str().map(PathBuf::from);
            let title = note.get("title")?.as_str()?.to_owned();
            let location =
                Location { title, file: path("file"), folder: path("folder"), origin: path("origin") };
            let files =
                note.get(FILES)?.as_array()?.iter().filter_map(|it| it.as_str().map(String::from)).collect();
            folder.join(SHOT).exists().then_some(Self { folder, location, files })
        })
    }

    pub fn recover(&self) -> Result<Project, Error> {
        let read = |name: &str| fs::read(self.folder.join(name)).map_err(Error::io(&self.folder.join(name)));
        let text = |name: &str| read(name).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let mut source = Source::new(&self.location.title, text(VALID)?);
        for (index, name) in self.files.iter().enumerate() {
            source.files.insert(name.clone(), read(&format!("{FILES}-{index}"))?.into());
        }
        let shot = Arc::new(project::build(&source, self.location.folder.as_deref())?);
        let mut project = Project { unsaved: true, ..Project::new(self.location.clone(), shot) };
        project.snapshot.text = project::plain(&text(SHOT)?).into();
        project.read_takes(&self.folder.join(SHOT));
        Ok(project)
    }

    pub fn discard(&self) {
        Self::discard_folder(&self.folder);
    }

    fn discard_folder(folder: &Path) {
        // One that cannot be removed is only offered again.
        let _ = fs::remove_dir_all(folder);
    }
}
