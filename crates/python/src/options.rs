//! The library's options, from keyword arguments.

use std::time::Duration;

use manyworlds::{
    Criteria, ExportOptions, FrameRate, LockedMotion, Query, SampleOptions, Shot, SolveOptions, Take, Time,
};
use pyo3::prelude::*;

use crate::convert::refusal;
use crate::keywords::Keywords;

/// Seconds, a frame such as `"12f"`, or `"end"`.
pub fn time(when: &Bound<'_, PyAny>, shot: &Shot) -> PyResult<Time> {
    match when.to_string() {
        text if text.trim().eq_ignore_ascii_case("end") => Ok(Time::Seconds(shot.duration())),
        text => text
            .parse()
            .map_err(|help| refusal(when.py(), format!("{text:?} is not a time\nhelp: {help}, or \"end\""))),
    }
}

pub fn times(times: &[Bound<'_, PyAny>], shot: &Shot) -> PyResult<Vec<Time>> {
    times.iter().map(|when| time(when, shot)).collect()
}

impl Keywords<'_> {
    pub fn time(&self, name: &str, shot: &Shot) -> PyResult<Option<Time>> {
        self.get::<Bound<'_, PyAny>>(name, "a time")?.map(|when| time(&when, shot)).transpose()
    }

    pub fn fps(&self) -> PyResult<Option<FrameRate>> {
        let expected = format!("a number or a ratio, from 0.001 to {}", FrameRate::MOST);
        self.checked("fps", expected, |rate: Bound<'_, PyAny>| FrameRate::parse(&rate.to_string()))
    }

    /// The Python side gives `criteria` as the path of a file, and tables as the text `criteria_text`.
    fn criteria(&self) -> PyResult<Option<Criteria>> {
        let text = self.text("criteria_text")?.map(Criteria::Text);
        Ok(self.path("criteria")?.map(Criteria::File).or(text))
    }

    pub fn sampling(&self) -> PyResult<SampleOptions> {
        let (criteria, filters) = (self.criteria()?, self.flag("only_matches")?);
        if criteria.is_some() && filters == Some(false) {
            return Err(refusal(
                self.py(),
                "criteria choose the worlds to keep, so `only_matches` cannot be False",
            ));
        }
        let only_matches = criteria.or(filters.unwrap_or(false).then_some(Criteria::Shot));
        Ok(SampleOptions { seed: self.seed()?, only_matches, threads: self.threads()? })
    }

    pub fn query(&self) -> PyResult<Query> {
        Ok(Query {
            criteria: self.criteria()?.unwrap_or_default(),
            rank: self.parsed("rank")?,
            reverse: self.flag("reverse")?.unwrap_or(false),
            diverse: self.get("diverse", "a count of worlds")?,
            bodies: self.names("bodies")?,
            limit: self.get("limit", "a count of worlds")?,
        })
    }

    pub fn solving(&self, shot: &Shot, like: Option<Take>) -> PyResult<SolveOptions> {
        let seconds = |seconds: f64| Duration::try_from_secs_f64(seconds).ok().filter(|_| seconds > 0.0);
        Ok(SolveOptions {
            seed: self.seed()?,
            time_limit: self.checked("seconds", "a number above 0", seconds)?,
            count: self.whole("count", 1..=1000)?.unwrap_or(1),
            like,
            lock: LockedMotion { bodies: self.names("lock")?, before: self.time("lock_before", shot)? },
            threads: self.threads()?,
        })
    }

    pub fn export(&self) -> PyResult<ExportOptions> {
        Ok(ExportOptions {
            fps: self.fps()?,
            start_frame: self.get("start_frame", "the number of a frame")?,
            subframes: self.get("subframes", "a count of keys")?,
            units: self.parsed("units")?,
            up: self.parsed("up")?,
            figure: self.text("figure")?,
            trim: self.flag("trim")?.unwrap_or(false),
            instancer: self.flag("instancer")?.unwrap_or(false),
            impacts: self.path("impacts")?,
            inputs: self.get("inputs", "a list of paths")?.unwrap_or_default(),
            ..Default::default()
        })
    }
}
