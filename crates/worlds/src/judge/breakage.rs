//! How the bodies of a goal have broken.

use std::borrow::Cow;

use manyworlds_shot::{Bounce, BreakOutcome};

use super::body::{ONE_HIT, ONE_SECOND};
use super::{Crux, Judge};
use crate::motion_source::MotionSource;

/// The metres that one piece too many or too few counts as.
const ONE_PIECE: f64 = 0.01;

/// What a motion's breaks mean for a goal.
pub(super) struct BreakVerdict<'a> {
    /// Those of the goal's bodies that its conditions are asked of.
    pub candidates: Cow<'a, [usize]>,
    /// By the weakest of what it asks about breaking, if it asks anything.
    pub margin: Option<(f64, Crux)>,
}

impl Judge {
    /// Of a motion that is known up to `until`.
    #[inline]
    pub(super) fn weigh_breaks(&self, motion: &impl MotionSource, until: f64) -> BreakVerdict<'_> {
        let (events, bodies) = (&self.goal.events, &self.goal.bodies[..]);
        // Until a whole breaks, its touches are those of its first piece.
        let is_whole = || self.scene.blueprint().wholes.iter().any(|whole| whole.pieces == bodies);
        let candidates = Cow::from(if events.counts_bounces() && is_whole() { &bodies[..1] } else { bodies });
        if events.breakage.is_empty() {
            return BreakVerdict { candidates, margin: None };
        }
        let (asked, breaks) = (events.breakage, motion.breaks());
        let outcome = BreakOutcome::of(&self.scene, bodies, &breaks, until.min(self.window[1]));
        let first = BreakOutcome::of(&self.scene, bodies, &breaks, until.min(self.duration)).first_break;
        let never = (-ONE_HIT - ONE_SECOND * self.duration, Crux::FirstBreak(f64::INFINITY));
        let broken = asked.broken.map(|broken| {
            let margin = if outcome.first_break.is_some() == broken { ONE_HIT } else { -ONE_HIT };
            (margin, Crux::FirstBreak(first.unwrap_or(f64::INFINITY)))
        });
        let pieces = asked.pieces.map(|[least, most]| {
            let off = outcome.pieces.abs_diff(outcome.pieces.clamp(least, most));
            (if off == 0 { ONE_HIT } else { -ONE_PIECE * off as f64 }, Crux::Pieces(outcome.pieces))
        });
        let timing = asked.during.map(|[from, to]| {
            first.map_or(never, |time| ((time - from).min(to - time) * ONE_SECOND, Crux::FirstBreak(time)))
        });
        let bounce = asked.on_bounce.map(|number| {
            first.map_or(never, |time| {
                let (body, mut touches) = (self.scene.carrier(bodies[0]), Vec::new());
                let span = [motion.birth(&self.scene, body), time];
                let made = 1 + Bounce::all_of(&self.scene, body, motion.touches(&mut touches), span).len();
                (
                    if made == number { ONE_HIT } else { -ONE_HIT * made.abs_diff(number) as f64 },
                    Crux::BreaksOn(made),
                )
            })
        });
        BreakVerdict {
            candidates: if asked.largest { vec![outcome.largest].into() } else { candidates },
            margin: [broken, pieces, timing, bounce].into_iter().flatten().min_by(|a, b| a.0.total_cmp(&b.0)),
        }
    }

    /// By how much a recording that has run to the horizon meets what the goal asks about breaking, and why.
    pub fn break_margin(&self, recording: &manyworlds_physics::Recording) -> Option<(f64, Crux)> {
        self.weigh_breaks(&crate::recorded::RecordedMotion::new(&self.scene, recording), f64::INFINITY).margin
    }
}
