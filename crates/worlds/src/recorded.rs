//! A world as the engine recorded it.

use std::borrow::Cow;
use std::ops::ControlFlow;

use manyworlds_physics::{BodyState, Break, Impact, Recording, Scene, Segment, Touch};

use crate::geometry::{Parabola, TimeSpan, overlap};
use crate::motion_source::{MotionSource, SpanVisitor, rest_after};

/// One recording, or two spliced: a refinement simulates only the bodies that change.
#[derive(Clone, Copy)]
pub(crate) struct RecordedMotion<'a> {
    pub scene: &'a Scene,
    pub recording: &'a Recording,
    /// The recording that holds the other bodies, and for each body whether it is in `recording`.
    pub parent: Option<(&'a Recording, &'a [bool])>,
    /// Of the whole world.
    pub touches: &'a [Touch],
    /// Of the whole world.
    pub impacts: &'a [Impact],
    /// Of the whole world.
    pub breaks: &'a [Break],
}

impl<'a> RecordedMotion<'a> {
    pub fn new(scene: &'a Scene, recording: &'a Recording) -> Self {
        Self {
            scene,
            recording,
            parent: None,
            touches: recording.touches(),
            impacts: recording.impacts(),
            breaks: recording.breaks(),
        }
    }

    pub fn is_inherited(&self, body: usize) -> bool {
        self.parent.is_some_and(|(_, changed)| !changed[body])
    }

    pub fn recording_of(&self, body: usize) -> &'a Recording {
        match self.parent {
            Some((parent, changed)) if !changed[body] => parent,
            _ => self.recording,
        }
    }

    /// The body's segments that reach into the window, each with the part of the window that it covers.
    pub fn segments(
        &self,
        body: usize,
        window: TimeSpan,
    ) -> impl Iterator<Item = (Segment<'a>, TimeSpan)> + use<'a> {
        let segments = self.recording_of(body).segments(body);
        let mut later = segments.range(segments.count_before(window[0]).saturating_sub(1)..segments.len());
        let mut next = later.next();
        std::iter::from_fn(move || {
            let segment = std::mem::replace(&mut next, later.next())?;
            let end = next.map_or(f64::INFINITY, |next| next.start());
            Some((segment, overlap([segment.start(), end], window)?))
        })
    }
}

/// The path of a simulated body's centre of mass during a segment.
#[inline]
pub(crate) fn parabola(segment: Segment) -> Parabola {
    let [position, velocity, acceleration] = segment.centre();
    Parabola { time: segment.start(), position, velocity, acceleration }
}

impl MotionSource for RecordedMotion<'_> {
    fn state(&self, body: usize, time: f64) -> BodyState {
        self.recording_of(body).state(body, time)
    }

    fn touches<'a>(&'a self, _: &'a mut Vec<Touch>) -> &'a [Touch] {
        self.touches
    }

    fn breaks(&self) -> Cow<'_, [Break]> {
        self.breaks.into()
    }

    fn birth(&self, _: &Scene, body: usize) -> f64 {
        self.recording_of(body).birth(body)
    }

    fn holds(&self, body: usize) -> bool {
        !self.recording_of(body).segments(body).is_empty()
    }

    fn rest(&self, body: usize, end: f64) -> f64 {
        let segments = self.recording_of(body).segments(body);
        rest_after(segments.range(0..segments.count_before(end)).rev().scan(end, |to, segment| {
            let span = [segment.start(), std::mem::replace(to, segment.start())];
            Some((span, span.map(|time| segment.at(time))))
        }))
    }

    fn scan(&self, body: usize, window: TimeSpan, visitor: &mut impl SpanVisitor) -> ControlFlow<()> {
        let lever = self.scene.blueprint().bodies[body].mass.center.norm();
        for (segment, span) in self.segments(body, window) {
            let sieve = visitor.sieve();
            if segment.is_keyed()
                || !sieve.limits.needs_position
                || sieve.admits(&parabola(segment).bounds(span), lever + segment.lever())
            {
                visitor.visit(span, None, &|time| segment.at(time))?;
            }
        }
        ControlFlow::Continue(())
    }
}
