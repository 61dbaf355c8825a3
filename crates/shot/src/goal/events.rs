//! Events of a body's motion: its bounces, its turns, its breaking, and its coming to rest.

use manyworlds_physics::{Scene, Touch};

use super::{Breakage, Turns};
use crate::Clock;

/// A viewer sees a body leave the ground when it hops this share of its radius.
const VISIBLE_HOP: f64 = 0.1;
/// Under weaker gravity than this, in m/s², flights are timed as on Earth.
const WEIGHTLESS: f64 = 0.1;
/// A touch that starts within this many seconds of a body's release was there already. It is a few of the
/// ticks that a store keeps touches to.
const ALREADY: f64 = 1e-4;

/// What a goal asks of a body's events. The default asks nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Events {
    /// The goal's moment is this bounce, counted from 1 at the start of the shot. It must fall in the window.
    pub bounce: Option<usize>,
    /// The least and the most bounces: within a window of some length, or else up to its one moment. With one of the
    /// other two, in the whole shot.
    pub bounces: Option<[usize; 2]>,
    /// The goal's moment is when the body comes to rest for good. It must fall in the window.
    pub settles: bool,
    /// Counted within a window of some length, or else from the start up to the goal's moment.
    pub turns: Option<Turns>,
    pub breakage: Breakage,
}

impl Events {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether an event is the goal's moment.
    pub fn has_moment(&self) -> bool {
        self.bounce.is_some() || self.settles
    }

    /// The span in which that event must come, if it is asked for at one time. A bounce shows on the nearest frame,
    /// and rest on the next.
    pub fn frame_of(&self, time: f64, clock: &Clock) -> [f64; 2] {
        let frames = if self.settles { [-1.0, 0.0] } else { [-0.5, 0.5] };
        frames.map(|it| clock.physical((clock.screen(time) + clock.fps.seconds_in(it)).max(0.0)))
    }

    pub fn counts_bounces(&self) -> bool {
        self.bounce.is_some() || self.bounces.is_some()
    }
}

/// What a viewer counts as one bounce, however many corners touch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounce {
    /// Of its first touch.
    pub time: f64,
    /// What the body strikes first.
    pub other: usize,
}

/// The touches of one other body, with no visible flight between them.
struct Visit {
    other: usize,
    start: f64,
    end: f64,
    /// Whether the body stays on the other, to rest, slide or roll.
    stays: bool,
}

impl Bounce {
    /// A body's bounces, in order: each time that it strikes something, and is then clear of it for as long as a
    /// visible hop takes. A landing that it does not leave is none. `touches` are a whole world's, in order of their
    /// starts; those after `end` are not looked at.
    pub fn all_of(scene: &Scene, body: usize, touches: &[Touch], [birth, end]: [f64; 2]) -> Vec<Self> {
        let blueprint = scene.blueprint();
        let Some(release) = scene.release(body) else { return Vec::new() };
        let gravity = Some(blueprint.gravity.norm()).filter(|&it| it >= WEIGHTLESS).unwrap_or(9.81);
        let flight = (8.0 * VISIBLE_HOP * scene.radius_at_start(body) / gravity).sqrt();

        let mut arrivals = visits(body, touches, flight, end);
        arrivals.retain(|visit| visit.start > release.max(birth) + ALREADY);
        let (mut bounces, mut arrivals) = (Vec::new(), arrivals.into_iter().peekable());
        while let Some(first) = arrivals.next() {
            // Striking the floor and a wall at once is one bounce, and none if the body stays on either.
            let (mut last, mut stays) = (if first.stays { first.start } else { first.end }, first.stays);
            while let Some(next) = arrivals.next_if(|next| next.start - last < flight) {
                (last, stays) = (if next.stays { last } else { last.max(next.end) }, stays || next.stays);
            }
            if !stays && last + flight <= end {
                bounces.push(Self { time: first.start, other: first.other });
            }
        }
        bounces
    }
}

/// In order of their starts.
fn visits(body: usize, touches: &[Touch], flight: f64, end: f64) -> Vec<Visit> {
    let mut visits: Vec<Visit> = Vec::new();
    for touch in touches.iter().take_while(|touch| touch.start <= end) {
        let other = match touch.bodies {
            [this, other] | [other, this] if this == body => other,
            _ => continue,
        };
        let stays = touch.end - touch.start > flight;
        match visits.iter_mut().rfind(|visit| visit.other == other) {
            Some(visit) if touch.start - visit.end < flight => {
                (visit.end, visit.stays) = (visit.end.max(touch.end), visit.stays || stays);
            }
            _ => visits.push(Visit { other, start: touch.start, end: touch.end, stays }),
        }
    }
    visits
}
