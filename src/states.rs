//! Motion in bulk: of a take at every frame, and of many worlds at once.

use manyworlds_formats::Timeline;
use serde::Serialize;

use crate::{Diagnostic, Error, ErrorKind, Result, Shot, StateColumns, Take, Time, Worlds};

/// The most rows that [`Worlds::states`] gives at once. They take about 10 GB.
const MOST_ROWS: usize = 100_000_000;

/// One impact of a take, as in an exported list of impacts.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hit {
    /// In seconds on screen.
    pub time: f64,
    /// The name of a body that moves.
    pub body: String,
    /// The name of what it hits.
    pub other: String,
    /// Where they touch.
    pub point: [f64; 3],
    /// It points from the other to the body.
    pub normal: [f64; 3],
    /// The speed of approach along the normal, in metres a second.
    pub speed: f64,
    /// In N·s.
    pub impulse: f64,
    /// How many bodies it breaks away. It is 0 for a bounce.
    pub breaks: usize,
}

impl Shot {
    /// The number of its first frame.
    pub fn start_frame(&self) -> i32 {
        self.inner.start_frame
    }

    /// The time of each frame, in seconds on screen.
    pub fn frame_times(&self) -> Vec<f64> {
        let timeline = self.timeline();
        (0..timeline.keys()).map(|key| timeline.time(key)).collect()
    }

    fn timeline(&self) -> Timeline {
        let (fps, start_frame, frames) = (self.fps(), self.start_frame(), self.inner.last_frame() + 1);
        Timeline { fps, start_frame, frames, subframes: 1, places: Vec::new() }
    }

    fn times(&self, times: &[Time]) -> Result<Vec<f64>> {
        times.iter().map(|&time| self.time(time)).collect()
    }
}

impl Take {
    /// A body's state at each of the [shot's frames](Shot::frame_times), bit for bit as in an exported CSV file.
    ///
    /// ```
    /// let shot: manyworlds::Shot = "duration = 1\nbody = [{ name = 'ball', sphere = 0.1 }]".parse()?;
    /// let [_, y, _] = shot.simulate()?.motion("ball")?.position[24];
    /// assert!((y + 9.81 / 2.0).abs() < 1e-9);
    /// # Ok::<(), manyworlds::Error>(())
    /// ```
    pub fn motion(&self, body: &str) -> Result<StateColumns> {
        let clock = self.shot.inner.clock();
        let times = Vec::from_iter(self.shot.frame_times().into_iter().map(|time| clock.physical(time)));
        Ok(StateColumns::along(&self.motion, self.shot.body(body)?, &times))
    }

    /// The same at any times.
    pub fn states(&self, body: &str, times: &[Time]) -> Result<StateColumns> {
        Ok(StateColumns::along(&self.motion, self.shot.body(body)?, &self.shot.times(times)?))
    }

    /// Its impacts, in order of time. It is an error if another version of the engine sampled the world.
    pub fn impacts(&self) -> Result<Vec<Hit>> {
        let lost = "another version of the engine made this world, and its impacts were not stored";
        let all =
            self.motion.impacts().ok_or_else(|| Error::new(ErrorKind::Mismatch, Diagnostic::new(lost)))?;
        let rows = manyworlds_worlds::export::impact_rows(
            &self.shot.inner,
            &self.motion,
            all,
            &self.shot.timeline(),
        );
        let hits = rows.into_iter().map(|row| {
            let ([body, other], point, normal) = (row.bodies, row.point.into(), row.normal.into());
            Hit {
                time: row.time,
                body,
                other,
                point,
                normal,
                speed: row.speed,
                impulse: row.impulse,
                breaks: row.breaks,
            }
        });
        Ok(hits.collect())
    }
}

impl Worlds {
    /// The number of every world, failed ones too, ascending.
    pub fn numbers(&self) -> Result<Vec<u64>> {
        Ok(self.0.numbers()?)
    }

    /// A body's states in some worlds: for each world in turn, a row for each time. They are read from the stored
    /// paths, as [`Self::find`] reads them, and nothing is simulated. The rows of a failed world are NaN.
    ///
    /// ```
    /// use manyworlds::{Shot, Time};
    ///
    /// let worlds = Shot::load("examples/die.toml")?.sample(20, 0)?;
    /// let ends = worlds.states("die", &[Time::Seconds(3.0)], &worlds.numbers()?)?;
    /// assert!(ends.position.iter().all(|[_, y, _]| (y - 0.05).abs() < 0.001));
    /// # Ok::<(), manyworlds::Error>(())
    /// ```
    pub fn states(&self, body: &str, times: &[Time], worlds: &[u64]) -> Result<StateColumns> {
        if worlds.len().saturating_mul(times.len()) > MOST_ROWS {
            return Err(Error::request(format_args!(
                "{} worlds at {} times are over {} million states\nhelp: ask for some of the worlds at a time",
                worlds.len(),
                times.len(),
                MOST_ROWS / 1_000_000
            )));
        }
        let shot = self.shot();
        Ok(self.0.states(worlds, shot.body(body)?, &shot.times(times)?)?)
    }
}
