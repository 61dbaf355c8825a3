//! The playhead, and times as the shot's text has them. Every time here is physical, unless it says otherwise.

use manyworlds_shot::{Clock, Time};
use toml_edit::Value;

use super::Session;
use crate::command::Switch;
use crate::document::edit::{as_number, number};

/// Times that are closer than this many frames are the same. Seconds are written to six places.
const SAME_FRAME: f64 = 2e-3;

impl Session {
    pub fn clock(&self) -> Clock {
        self.shot().clock()
    }

    pub fn last_time(&self) -> f64 {
        self.clock().time_of(self.shot().last_frame())
    }

    /// The frame at a time, in the artist's own numbering.
    pub fn frame_number(&self, time: f64) -> i64 {
        self.clock().frame_number(time)
    }

    /// The time of the nearest frame of the shot.
    pub fn on_frame(&self, time: f64) -> f64 {
        let clock = self.clock();
        clock.time_of(clock.frame_at(time.max(0.0)).min(self.shot().last_frame()))
    }

    /// The time of the frame that is so many after a time, within the shot.
    pub fn frames_after(&self, time: f64, frames: i64) -> f64 {
        let frame = self.frame_number(time).saturating_add(frames);
        self.on_frame(self.clock().resolve(Time::Frame(frame as f64)))
    }

    pub fn is_same_time(&self, a: f64, b: f64) -> bool {
        let clock = self.clock();
        (clock.screen(a) - clock.screen(b)).abs() * clock.fps.per_second() < SAME_FRAME
    }

    /// What a time is written as: seconds on screen, or in a shot that numbers its frames, the frame that it is on.
    pub fn time_value(&self, time: f64) -> Value {
        self.screen_value(self.clock().screen(time.min(self.shot().duration)), false)
    }

    pub fn window_value(&self, window: [f64; 2]) -> Value {
        window.into_iter().map(|time| self.time_value(time)).collect()
    }

    /// The same for seconds on screen, which may lie outside the shot. `as_frame` asks for a frame in any shot.
    pub fn screen_value(&self, seconds: f64, as_frame: bool) -> Value {
        let shot = self.shot();
        let frames = seconds * shot.fps.per_second();
        if (as_frame || shot.start_frame != 0) && (frames - frames.round()).abs() < SAME_FRAME {
            return format!("{}f", frames.round() + f64::from(shot.start_frame)).into();
        }
        // Rounding must not carry the shot's end beyond itself.
        let rounded = number(seconds);
        let overshoots = seconds <= shot.screen_duration && as_number(&rounded) > Some(shot.screen_duration);
        if overshoots { shot.screen_duration.into() } else { rounded }
    }

    /// The seconds on screen that a value of the text stands for.
    pub fn screen_time_of(&self, value: &Value) -> Option<f64> {
        match value.as_str() {
            Some(word) if word.eq_ignore_ascii_case("end") => Some(self.shot().screen_duration),
            Some(text) => text.parse().ok().map(|time| self.clock().seconds(time)),
            None => as_number(value),
        }
    }

    pub fn time_of(&self, value: &Value) -> Option<f64> {
        self.screen_time_of(value).map(|seconds| self.clock().physical(seconds))
    }

    /// The frames of the keys, of the selection's keyframes, of the featured body's release, bounces and rest, of the first
    /// break, and of the shot's ends, in order.
    pub fn events(&self) -> Vec<f64> {
        let mut times = vec![0.0, self.last_time()];
        times.extend(self.keys().map(|key| self.place_of(key).time));
        times
            .extend(self.keyframes().iter().map(|keyframe| self.clock().physical(keyframe.seconds.max(0.0))));
        if let Some(body) = self.featured() {
            let own = self.bounces(body).iter().map(|bounce| bounce.time).chain(self.settles(body));
            let until = self.stands_until(body).unwrap_or(f64::INFINITY);
            times.extend(own.filter(|&time| time < until));
            times.extend(self.release(body).filter(|time| time.is_finite()));
        }
        times.extend(self.first_break(&self.breakable()));
        times.sort_by(f64::total_cmp);
        times.into_iter().map(|time| self.on_frame(time)).collect()
    }

    pub fn seek(&mut self, time: f64) {
        (self.playback.time, self.playback.running) = (self.on_frame(time), false);
    }

    /// The first and the last time that are played.
    pub fn range(&self) -> [f64; 2] {
        self.playback.range.unwrap_or([0.0, self.last_time()])
    }

    /// Puts the range's start (0) or its end (1) on a frame. The other gives way, to leave at least two frames.
    pub fn set_range_end(&mut self, end: usize, time: f64) {
        let (mut range, time) = (self.range(), self.on_frame(time));
        range[end] = time;
        if end == 0 {
            range[1] = range[1].max(self.frames_after(time, 1));
        }
        range[0] = range[0].min(self.frames_after(range[1], -1));
        range[1] = range[1].max(self.frames_after(range[0], 1));
        self.playback.range = Some(range).filter(|it| *it != [0.0, self.last_time()]);
    }

    /// Goes to the range's start (0) or its end (1), and from there or beyond, to the shot's.
    pub fn seek_end(&mut self, end: usize) {
        let (own, now) = (self.range()[end], self.playback.time);
        let is_within = if end == 0 { now > own } else { now < own };
        self.seek(if is_within { own } else { [0.0, self.last_time()][end] });
    }

    pub fn play_or_pause(&mut self) {
        let [first, last] = self.range();
        match self.playback.running {
            true => self.seek(self.playback.time),
            false if !(first..last).contains(&self.playback.time) => self.playback.restart(),
            false => self.playback.running = true,
        }
    }

    /// Moves the playhead on by so many real seconds, if it is running.
    pub fn advance(&mut self, seconds: f64) {
        if !self.playback.running {
            return;
        }
        let (clock, last, seconds) = (self.clock(), self.range()[1], seconds * self.playback.speed);
        // It waits for frames that are yet to be simulated.
        let reached = self.playback.reached().unwrap_or(f64::INFINITY);
        self.playback.time = clock.physical(clock.screen(self.playback.time) + seconds).min(reached);
        if self.playback.time >= last {
            if self.is_on(Switch::Loop) { self.playback.restart() } else { self.seek(last) }
        } else if self.playback.time >= reached && !self.playback.is_simulating() {
            self.seek(reached);
        }
    }

    /// Keeps the playhead and the range on their frames when the shot's speed, rate or length has changed.
    pub(super) fn follow_clock(&mut self, old: &Clock) {
        let moved =
            |range: [f64; 2]| range.map(|time| self.on_frame(self.clock().physical(old.screen(time))));
        self.playback.range = self.playback.range.map(moved).filter(|[first, last]| first < last);
        let time = self.clock().physical(old.screen(self.playback.time));
        self.playback.time =
            if self.playback.running { time.min(self.last_time()) } else { self.on_frame(time) };
    }
}
