//! Frame rates, as exact ratios.

use std::fmt;

/// So many `frames` in so many `seconds`, in lowest terms: 24 in 1, or 24000 in 1001.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameRate {
    pub frames: u32,
    pub seconds: u32,
}

impl FrameRate {
    /// The highest rate, in frames a second.
    pub const MOST: f64 = 100_000.0;

    /// Reads `24`, `12.5` or `24000/1001`. The usual roundings of NTSC rates, such as 23.976 and 29.97,
    /// stand for the exact ones. `None` unless it is from 0.001 to [`Self::MOST`].
    pub fn parse(text: &str) -> Option<Self> {
        let Some((frames, seconds)) = text.split_once('/') else {
            return Self::nearest(text.trim().parse().ok()?);
        };
        Self::reduced(frames.trim().parse().ok()?, seconds.trim().parse().ok()?)
    }

    /// The rate that a number stands for, to a ten-thousandth of a frame a second.
    pub fn nearest(fps: f64) -> Option<Self> {
        const NTSC: [u32; 5] = [24_000, 30_000, 48_000, 60_000, 120_000];
        match NTSC.into_iter().find(|&frames| (f64::from(frames) / 1001.0 - fps).abs() < 0.005) {
            Some(frames) => Self::reduced(frames, 1001),
            None => Self::reduced((fps * 1e4).round() as u32, 10_000),
        }
    }

    fn reduced(frames: u32, seconds: u32) -> Option<Self> {
        let (mut divisor, mut rest) = (frames, seconds);
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        let in_range = (0.001..=Self::MOST).contains(&Self { frames, seconds }.per_second());
        in_range.then(|| Self { frames: frames / divisor, seconds: seconds / divisor })
    }

    pub fn per_second(self) -> f64 {
        f64::from(self.frames) / f64::from(self.seconds)
    }

    /// The time on screen of a frame, counted from 0. Whole seconds come out exact.
    pub fn time_of(self, frame: usize) -> f64 {
        self.seconds_in(frame as f64)
    }

    pub(crate) fn seconds_in(self, frames: f64) -> f64 {
        frames * f64::from(self.seconds) / f64::from(self.frames)
    }

    /// The frame nearest to a time on screen, counted from 0.
    pub fn frame_at(self, time: f64) -> usize {
        (time * self.per_second()).round() as usize
    }
}

impl fmt::Display for FrameRate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.seconds {
            1 => write!(f, "{}", self.frames),
            seconds => write!(f, "{}/{seconds}", self.frames),
        }
    }
}
