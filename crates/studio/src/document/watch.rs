//! Notices when files are changed by another program.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::worker::{Crew, Worker};

/// Polling works on network drives, where a system's own notices do not, and a shot has few files.
const POLL: Duration = Duration::from_millis(250);

pub struct Watch {
    paths: Vec<PathBuf>,
    worker: Worker<PathBuf>,
}

impl Watch {
    pub fn new(crew: &Crew) -> Self {
        Self { paths: Vec::new(), worker: crew.worker() }
    }

    pub fn only(&mut self, paths: Vec<PathBuf>) {
        if paths == self.paths {
            return;
        }
        self.paths = paths.clone();
        // For each file: as it was last reported, and as it was last seen.
        let mut stamps: Vec<_> = paths.iter().map(|path| [stamp(path); 2]).collect();
        self.worker.start(move |link| {
            while !link.is_cancelled() && !paths.is_empty() {
                std::thread::sleep(POLL);
                for (path, [reported, seen]) in paths.iter().zip(&mut stamps) {
                    let now = stamp(path);
                    // A file that is still being written differs from one look to the next.
                    if now.is_some() && now == *seen && now != *reported {
                        *reported = now;
                        link.send(path.clone());
                    }
                    *seen = now;
                }
            }
            Ok(())
        });
    }

    pub fn changed(&self) -> Vec<PathBuf> {
        self.worker.results()
    }
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
