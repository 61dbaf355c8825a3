//! The plate of the camera that is looked through, read in the background.

use std::path::PathBuf;
use std::sync::Arc;

use crate::render::GpuImage;
use crate::session::Session;
use crate::stage::read_plate;
use crate::worker::{JobSystem, Worker};

/// Frames that are read before playback reaches them.
const AHEAD: i64 = 3;
/// A plate with a side of up to twice this many pixels is shown whole.
const SIDE: u32 = 1024;

/// A frame of a plate, or why it cannot be shown.
pub type PlateFrame = Result<Arc<GpuImage>, String>;

pub struct PlateReader {
    worker: Worker<(PathBuf, PlateFrame)>,
    /// Those for the playhead and the frames after it, as far as they have been read.
    read: Vec<(PathBuf, PlateFrame)>,
    /// What shows until the playhead's own frame has been read.
    shown: Option<PlateFrame>,
}

impl PlateReader {
    pub fn new(jobs: &JobSystem) -> Self {
        Self { worker: jobs.worker(), read: Vec::new(), shown: None }
    }

    pub fn is_busy(&self) -> bool {
        self.worker.is_busy()
    }

    /// `None` if there is no plate to show, or none of it has been read yet.
    pub fn update(&mut self, session: &Session) -> Option<&PlateFrame> {
        let mut wanted = Vec::new();
        if let Some(plate) = session.looked_through().and_then(|camera| camera.plate.as_ref()) {
            let (folder, now) = (session.plate_folder(), session.frame_number(session.playback.time));
            let ahead = if session.playback.running { AHEAD } else { 0 };
            wanted.extend((now..=now + ahead).map(|number| plate.path(&folder, number)));
        }
        // A frame that comes too late is still nearer to the playhead than the one that shows.
        let (due, late): (Vec<_>, Vec<_>) =
            self.worker.results().into_iter().partition(|it| wanted.contains(&it.0));
        self.read.retain(|(path, _)| wanted.contains(path));
        self.read.extend(due);
        let frame_of = |path: &PathBuf| self.read.iter().find(|it| it.0 == *path).map(|it| it.1.clone());
        let earlier = late.into_iter().map(|it| it.1).next_back().or(self.shown.take());
        self.shown = wanted.first().and_then(|now| frame_of(now).or(earlier));
        if let Some(path) =
            wanted.into_iter().find(|path| frame_of(path).is_none()).filter(|_| !self.is_busy())
        {
            self.worker
                .compute(move || Ok((path.clone(), read_plate(&path, SIDE).map_err(|it| it.to_string()))));
        }
        self.shown.as_ref()
    }
}
