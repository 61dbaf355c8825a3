//! A new shot that starts from a frame of a take.

use std::path::Path;

use manyworlds_shot::rests;
use serde::Serialize;

use crate::{Error, ErrorKind, Result, Take, Time};

/// What [`Take::restart`] wrote.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Restarted {
    /// The number of the frame that the new shot starts from.
    pub frame: i64,
    /// How many bodies have not settled by then, and so start moving.
    pub moving: usize,
    /// How many goals the old shot had. The new one has none.
    pub goals_left_out: usize,
}

impl Take {
    /// Writes a shot that starts from the frame nearest to a time, or else from the last. Any files that it names
    /// are written beside it, unless they are there. Nothing is overwritten.
    pub fn restart(&self, at: Option<Time>, path: impl AsRef<Path>) -> Result<Restarted> {
        let (shot, asked) = (&self.shot.inner, at.map(|time| self.shot.time(time)).transpose()?);
        let clock = shot.clock();
        let frame = asked.map_or(shot.last_frame(), |time| clock.frame_at(time).min(shot.last_frame()));
        let source = shot.restarted(
            frame,
            |body, time| self.motion.state(body, time),
            |body| self.motion.birth(body),
            self.motion.breaks(),
        )?;
        source.write_new(path.as_ref()).map_err(Error::of_kind(ErrorKind::File))?;

        let time = clock.time_of(frame);
        let free =
            (0..shot.bodies.len()).filter(|&body| shot.scene.release(body).is_some_and(|it| it <= time));
        let moving = free.filter(|&body| !rests(&self.motion.state(body, time))).count();
        Ok(Restarted { frame: clock.frame_number(time), moving, goals_left_out: shot.goals.len() })
    }
}
