//! Values that are times: seconds on screen, or a frame such as `"1086f"`.

use super::{Result, Table, Value};
use crate::{Clock, Time, limits};

impl Table<'_> {
    /// Its `during` in physical seconds, or else for ever.
    pub fn during(&self, clock: &Clock) -> Result<[f64; 2]> {
        Ok(self.read("during", |it| it.window(clock))?.unwrap_or([0.0, f64::INFINITY]))
    }
}

impl Value<'_> {
    /// As it is written.
    pub fn moment(&self) -> Result<Time> {
        let expected = || self.expected("a number of seconds, or a frame such as \"1086f\"");
        match self.as_text().map(str::parse) {
            Some(Ok(Time::Frame(frame))) if frame.abs() <= 1e9 => Ok(Time::Frame(frame + 0.0)),
            Some(_) => Err(expected()),
            None => self.number().map_err(|_| expected()).and_then(|_| self.signed()).map(Time::Seconds),
        }
    }

    /// In seconds on screen. It may come before the shot.
    pub fn screen_time(&self, clock: &Clock) -> Result<f64> {
        let (seconds, most) = (clock.seconds(self.moment()?), limits::COORDINATE);
        let too_far = || self.expected(format!("within {most} s of the shot's start"));
        (seconds.abs() <= most).then_some(seconds).ok_or_else(too_far)
    }

    /// The same for a keyframe, which must follow the one before.
    pub fn later_than(&self, before: Option<f64>, clock: &Clock) -> Result<f64> {
        match (self.screen_time(clock)?, before) {
            (time, Some(before)) if time <= before => {
                Err(self.expected(format!("later than the keyframe before, at {}", before as f32)))
            }
            (time, _) => Ok(time),
        }
    }

    /// In seconds on screen, from the shot's start on.
    pub fn screen_time_from_start(&self, clock: &Clock) -> Result<f64> {
        match self.screen_time(clock)? {
            time if time >= 0.0 => Ok(time),
            _ if self.as_text().is_none() => Err(self.expected("at least 0")),
            _ => Err(self.expected(format!("at least frame {}, where the shot starts", clock.start_frame))),
        }
    }

    /// In physical seconds, from the shot's start on.
    pub fn time(&self, clock: &Clock) -> Result<f64> {
        self.screen_time_from_start(clock).map(|time| clock.physical(time))
    }

    /// `[from, to]` in physical seconds, where `"end"` is for ever.
    pub fn window(&self, clock: &Clock) -> Result<[f64; 2]> {
        self.interval(|it| if it.is_word("end") { Ok(f64::INFINITY) } else { it.time(clock) })
    }

    /// One window, or a list of them.
    pub fn windows(&self, clock: &Clock) -> Result<Vec<[f64; 2]>> {
        match self.list(1..=limits::TABLES) {
            Ok(spans) if spans[0].is_list() => spans.iter().map(|span| span.window(clock)).collect(),
            _ => Ok(vec![self.window(clock)?]),
        }
    }

    /// A length of time, in seconds on screen: `"2f"` is two frames, wherever the shot starts.
    pub fn lapse(&self, clock: &Clock) -> Result<f64> {
        self.screen_time_from_start(&Clock { start_frame: 0, ..clock.clone() })
    }
}
