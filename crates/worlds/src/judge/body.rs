//! How one body stands to a goal: first its events, then its hits, then its conditions and how much of it is seen.

use manyworlds_physics::Touch;
use manyworlds_shot::{Bounce, Condition, Hits, MotionCondition, When};

use super::peak::Peak;
use super::visibility::Visibility;
use super::{Crux, Judge, approach, turning};
use crate::geometry::TimeSpan;
use crate::motion_source::MotionSource;

/// The metres that one hit or bounce too many or too few counts as, where misses of different kinds are compared.
pub(super) const ONE_HIT: f64 = 0.1;
/// The same for an event that is a second early or late,
pub(super) const ONE_SECOND: f64 = 1.0;
/// for a whole turn too many or too few,
const ONE_TURN: f64 = 0.2;
/// and for the whole of a body that is hidden.
const ALL_HIDDEN: f64 = 0.1;
/// Bodies that never touch miss by at least this many metres, however near they come.
const LEAST_GAP: f64 = 1e-6;

/// By what margin a goal comes about for one body, when, and why.
#[derive(Clone, Copy)]
pub(super) struct BodyVerdict {
    pub margin: f64,
    pub time: f64,
    pub crux: Crux,
}

/// One of a goal's bodies in one motion.
pub(super) struct BodyJudge<'a, C> {
    pub judge: &'a Judge,
    pub motion: &'a C,
    pub body: usize,
    pub touches: &'a [Touch],
    /// Bodies more than this many metres apart count as that far.
    pub reach: f64,
    /// A margin up to this decides nothing, so it may be overstated that far to save lines of sight.
    pub bar: f64,
    /// No more frames are looked at once one has this margin.
    pub enough: f64,
}

impl BodyVerdict {
    pub fn not_yet(time: f64) -> Self {
        Self { margin: f64::NEG_INFINITY, time, crux: Crux::NotYet }
    }

    /// With this margin and crux instead, if that is less.
    pub fn at_most(self, margin: f64, crux: Crux) -> Self {
        if margin < self.margin { Self { margin, crux, ..self } } else { self }
    }
}

impl<C: MotionSource> BodyJudge<'_, C> {
    /// Of a motion that is known up to `until`.
    pub fn outcome(&self, window: TimeSpan, until: f64) -> BodyVerdict {
        let (judge, events) = (self.judge, self.judge.goal.events);
        if let Some(condition) = judge.goal.motion.as_deref() {
            return self.as_a_whole(condition, until);
        }
        let end = until.min(judge.duration);
        let bounces = match events.counts_bounces() {
            true => Bounce::all_of(&judge.scene, self.body, self.touches, [self.birth(), end]),
            false => Vec::new(),
        };
        let outcome = match events.bounce.map(|number| bounces.get(number - 1)) {
            Some(Some(bounce)) => self.timely(self.at_bounce(bounce), bounce.time),
            Some(None) => BodyVerdict { margin: 0.0, time: end, crux: Crux::NotYet },
            None if events.settles => self.at_rest(end),
            None => self.within(window),
        };
        let outcome = self.with_turns(outcome, end);
        let crux = Crux::Bounces(judge.counted(&bounces));
        match judge.bounces_lacking(&bounces) {
            0 if outcome.margin < f64::INFINITY || !events.breakage.is_empty() => outcome,
            0 => BodyVerdict { margin: ONE_HIT, crux, ..outcome },
            lacking => {
                BodyVerdict { margin: outcome.margin.min(0.0) - ONE_HIT * lacking as f64, crux, ..outcome }
            }
        }
    }

    fn with_turns(&self, outcome: BodyVerdict, end: f64) -> BodyVerdict {
        let Some(turns) = self.judge.goal.events.turns else { return outcome };
        let [from, to] = self.judge.counted_span(self.birth(), outcome.time);
        let count = turns.count(&turning::turning(self.motion, self.body, [from, to.min(end)]));
        outcome.at_most(turns.margin(count) * ONE_TURN, Crux::Turns(count))
    }

    fn birth(&self) -> f64 {
        self.motion.birth(&self.judge.scene, self.body)
    }

    /// Of the goal's event, which comes at this time.
    fn timely(&self, outcome: BodyVerdict, time: f64) -> BodyVerdict {
        let [from, to] = self.judge.window;
        let spare =
            if self.judge.goal.when == When::Anytime { f64::MAX } else { (time - from).min(to - time) };
        outcome.at_most((spare * ONE_SECOND).min(ONE_HIT), Crux::Timing(time))
    }

    /// Such a condition is judged only once its window has closed.
    fn as_a_whole(&self, condition: &dyn MotionCondition, until: f64) -> BodyVerdict {
        let window = self.judge.lifetime(self.birth());
        if until < window[1] || self.judge.is_too_late(self.birth()) {
            return BodyVerdict::not_yet(window[0]);
        }
        let score = condition.score(window, &|time| self.motion.state(self.body, time), &mut drop);
        BodyVerdict { margin: score.margin, time: score.time, crux: Crux::Motion(score) }
    }

    fn at_bounce(&self, bounce: &Bounce) -> BodyVerdict {
        let moment = [bounce.time; 2];
        let hits = self.judge.goal.hits.as_ref();
        if hits.is_some_and(|hits| !hits.happens(self.body, self.touches, moment)) {
            let mut outcome = self.within(moment);
            if let Crux::Apart { other, clearance } = outcome.crux {
                outcome.crux = Crux::Astray { struck: bounce.other, other, clearance };
            }
            return outcome;
        }
        // The body is judged as it arrives. A compressed path may have bounced already.
        let before = (bounce.time - self.motion.blur(self.body)).next_down().max(0.0);
        BodyVerdict { time: bounce.time, ..self.best_moment([before; 2], None) }
    }

    /// A body that rests in time is judged on the frame that is asked for, since a camera may be moving.
    fn at_rest(&self, end: f64) -> BodyVerdict {
        let rest = self.motion.rest(self.body, end);
        if rest > end {
            let resting = Condition::Resting(true);
            let unrest =
                resting.margin(&self.motion.state(self.body, end), end) * resting.observable().weight();
            let late = (self.judge.window[1] - end).min(0.0) * ONE_SECOND;
            return self.within([end; 2]).at_most(late + unrest.min(-LEAST_GAP), Crux::Timing(rest));
        }
        let shown = if let When::At(time) = self.judge.goal.when { time.max(rest) } else { rest };
        self.timely(self.within([shown.min(end); 2]), rest)
    }

    /// The margin is infinite if the goal asks nothing but events.
    fn within(&self, [from, to]: TimeSpan) -> BodyVerdict {
        let window = [from.max(self.birth()), to];
        if window[0] > window[1] {
            return BodyVerdict::not_yet(from);
        }
        let Some(hits) = &self.judge.goal.hits else { return self.best_moment(window, None) };
        let moments = hits.moments(self.body, self.touches, window);
        let made = hits.progress(self.body, self.touches, window);
        match moments.first() {
            None => self.shortfall(window, hits, made),
            Some(first) if self.judge.tests.is_empty() && self.judge.visibility.is_none() => {
                BodyVerdict { margin: ONE_HIT * made as f64, time: first[0], crux: Crux::Hits(made) }
            }
            Some(_) => self.best_moment(window, Some(&moments)),
        }
    }

    /// Of the window, or of some spans in it.
    fn best_moment(&self, window: TimeSpan, moments: Option<&[TimeSpan]>) -> BodyVerdict {
        let best = self.conditions(window, moments);
        let Some(visibility) = self.judge.visibility.as_ref().filter(|_| best.crux != Crux::NotYet) else {
            return best;
        };
        let spans = moments.unwrap_or(std::slice::from_ref(&window));
        let frames =
            spans.iter().filter(|_| window[0] < window[1]).flat_map(|&span| visibility.moments(span));
        // With no conditions, their best moment is no better than any other, and may be none that is shown.
        let peak = (best.margin.is_finite() || window[0] == window[1]).then_some(best);
        let mut found = BodyVerdict::not_yet(window[0]);
        for outcome in peak.into_iter().chain(frames.map(|time| self.conditions([time; 2], None))) {
            if outcome.margin > found.margin {
                let outcome =
                    if outcome.margin > self.bar { self.as_seen(visibility, outcome) } else { outcome };
                found = if outcome.margin > found.margin { outcome } else { found };
            }
            if found.margin
                >= self
                    .enough
                    .min(visibility.sight.margin(f64::from(!visibility.sight.is_hidden)) * ALL_HIDDEN)
            {
                break;
            }
        }
        found
    }

    fn conditions(&self, window: TimeSpan, moments: Option<&[TimeSpan]>) -> BodyVerdict {
        if self.judge.tests.is_empty() {
            return BodyVerdict { margin: f64::INFINITY, time: window[1], crux: Crux::Hits(0) };
        }
        let bounds = [f64::NEG_INFINITY, f64::INFINITY];
        match self.judge.search(self.motion, self.body, window, moments, bounds) {
            Some(Peak { margin, time, weakest: (index, own) }) => {
                let crux = match index.checked_sub(self.judge.goal.conditions.len()) {
                    Some(index) => Crux::Relation { index, margin: own },
                    None => Crux::Condition { index, margin: own },
                };
                BodyVerdict { margin, time, crux }
            }
            None => BodyVerdict::not_yet(window[0]),
        }
    }

    fn as_seen(&self, visibility: &Visibility, outcome: BodyVerdict) -> BodyVerdict {
        let seen = visibility.seen(&self.judge.scene, self.motion, self.body, outcome.time);
        outcome.at_most(visibility.sight.margin(seen) * ALL_HIDDEN, Crux::Seen(seen))
    }

    /// How far the body is from the hits that it should have made.
    fn shortfall(&self, window: TimeSpan, hits: &Hits, made: usize) -> BodyVerdict {
        let (missing, next): (usize, &[usize]) = match hits {
            Hits::Any { others, times: [least, _] } if made == 0 => (*least, others),
            Hits::Any { times: [least, most], .. } => {
                (least.saturating_sub(made).max(made.saturating_sub(*most)), &[])
            }
            Hits::InOrder(order) => (order.len() - made, &order[made..=made]),
        };
        let nearest = |&other: &usize| {
            (other, approach::nearest(&self.judge.scene, self.motion, [self.body, other], window, self.reach))
        };
        let approaches = next.iter().filter(|&&other| other != self.body).map(nearest);
        match approaches.min_by(|a, b| a.1.0.total_cmp(&b.1.0)) {
            Some((other, (clearance, time))) if made == 0 || clearance > LEAST_GAP => {
                let margin = -clearance.max(LEAST_GAP) - ONE_HIT * (missing - 1) as f64;
                BodyVerdict { margin, time, crux: Crux::Apart { other, clearance: clearance.max(0.0) } }
            }
            _ => BodyVerdict { margin: -ONE_HIT * missing as f64, time: window[1], crux: Crux::Hits(made) },
        }
    }
}

impl Judge {
    /// How many bounces are missing or unwanted, of a body that makes these.
    pub fn bounces_lacking(&self, bounces: &[Bounce]) -> usize {
        let (events, counted) = (self.goal.events, self.counted(bounces));
        let off = events.bounces.map_or(0, |[least, most]| counted.abs_diff(counted.clamp(least, most)));
        off.max(events.bounce.map_or(0, |number| number.saturating_sub(bounces.len())))
    }

    /// Those that `bounces` counts. The window of a goal whose moment is an event is only that event's.
    fn counted(&self, bounces: &[Bounce]) -> usize {
        let span = match self.goal.when {
            _ if self.goal.events.has_moment() => return bounces.len(),
            When::During([from, to]) => from..=to,
            _ => 0.0..=self.window[1],
        };
        bounces.iter().filter(|bounce| span.contains(&bounce.time)).count()
    }
}
