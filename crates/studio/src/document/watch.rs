//! Notices when files are changed by another program.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::worker::{JobSystem, Worker};

/// Polling works on network drives, where a system's own notices do not, and a shot has few files.
const POLL: Duration = Duration::from_millis(250);
/// A file that keeps growing is reported once in so many looks.
const LOOKS: u32 = 4;

type Stamps = BTreeMap<PathBuf, (SystemTime, u64)>;

/// When a file that is being written is reported.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Notify {
    /// Once it has stopped changing.
    WhenWhole,
    /// Then too, but also every second until then: a store can be read while it is written.
    AsItGrows,
}

pub struct Watch {
    report: Notify,
    paths: Vec<PathBuf>,
    worker: Worker<PathBuf>,
}

impl Watch {
    pub fn new(jobs: &JobSystem, report: Notify) -> Self {
        Self { report, paths: Vec::new(), worker: jobs.worker() }
    }

    /// A folder stands for the files in it. Neither need exist yet.
    pub fn only(&mut self, paths: Vec<PathBuf>) {
        if paths == self.paths {
            return;
        }
        self.paths = paths.clone();
        let (mut reported, report) = (stamps(&paths), self.report);
        self.worker.start(move |job| {
            let (mut seen, mut look) = (reported.clone(), 0);
            while !job.is_cancelled() && !paths.is_empty() {
                std::thread::sleep(POLL);
                look = (look + 1) % LOOKS;
                let (now, is_due) = (stamps(&paths), report == Notify::AsItGrows && look == 0);
                for (path, stamp) in &now {
                    // A file that is still being written differs from one look to the next.
                    if (is_due || seen.get(path) == Some(stamp)) && reported.get(path) != Some(stamp) {
                        reported.insert(path.clone(), *stamp);
                        job.send(path.clone());
                    }
                }
                seen = now;
            }
            Ok(())
        });
    }

    pub fn changed(&self) -> Vec<PathBuf> {
        self.worker.results()
    }
}

fn stamps(paths: &[PathBuf]) -> Stamps {
    let files = |path: &PathBuf| match fs::read_dir(path) {
        Ok(entries) => entries.flatten().map(|entry| entry.path()).collect(),
        Err(_) => vec![path.clone()],
    };
    paths.iter().flat_map(files).filter_map(|path| Some((path.clone(), stamp(&path)?))).collect()
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
