//! The one code path that says whether a motion meets a goal, by what margin, and when.

mod approach;
mod body;
mod breakage;
mod formation;
mod members;
mod peak;
mod touches;
mod turning;
mod verdict;
mod visibility;

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::sync::Arc;

use manyworlds_physics::{Recording, Scene, Touch};
use manyworlds_shot::{Bounce, Clock, Goal, GoalKind, Group, Hits, Shot, StateBounds, When};
use nalgebra::Vector3;

use crate::Motion;
use crate::geometry::TimeSpan;
use crate::motion_source::{MotionSource, starts};
use crate::recorded::RecordedMotion;
use crate::sieve::Sieve;
use body::{BodyJudge, BodyVerdict};
use peak::{Peak, PeakSearch, Test};
use touches::BodyTouches;
pub use verdict::{Crux, Verdict};
use visibility::Visibility;

/// Bodies are taken to be at most this many metres apart.
const FARTHEST: f64 = 1e4;
/// A full search first tries this many even times, so that the sieve has a floor to work with.
const GLANCES: u32 = 8;

/// Equal for goals that happen in the same worlds, be they wants or avoids. Answers are cached by it.
pub(crate) type JudgeKey = Arc<(Goal, TimeSpan, Option<Visibility>)>;

/// Says whether a motion meets one goal, exactly between frames. Make one for each goal, and keep it.
#[derive(Clone, Debug)]
pub struct Judge {
    goal: Goal,
    scene: Arc<Scene>,
    clock: Clock,
    /// The shot's, in seconds.
    duration: f64,
    window: TimeSpan,
    tests: Vec<Test>,
    visibility: Option<Visibility>,
    limits: StateBounds,
    /// The keyframes of its cameras, at which a margin may have a corner. Ascending.
    corners: Vec<f64>,
    /// One for each of the goal's members.
    members: Vec<Judge>,
}

impl Judge {
    pub fn new(shot: &Shot, goal: &Goal) -> Self {
        let tests = Test::all_of(goal);
        let mut corners =
            Vec::from_iter(tests.iter().filter_map(Test::moving_camera).flat_map(|it| it.corners()));
        corners.sort_by(f64::total_cmp);
        let members = Vec::from_iter(goal.members.iter().map(|member| Self::new(shot, member)));
        let window = match goal.when {
            _ if let [first, .., last] = &members[..] => [first.window[0], last.window[1]],
            When::At(time) if goal.events.has_moment() => goal.events.frame_of(time, &shot.clock()),
            when => when.window(shot.duration),
        };
        Self {
            goal: goal.clone(),
            scene: Arc::clone(&shot.scene),
            clock: shot.clock(),
            duration: shot.duration,
            window,
            visibility: goal.sight.as_ref().map(|sight| Visibility::new(shot, sight, &goal.bodies, window)),
            limits: goal.bounds(),
            tests,
            corners,
            members,
        }
    }

    pub fn goal(&self) -> &Goal {
        &self.goal
    }

    /// How far a world must run to be judged. Only what follows a touch tells whether it was a bounce.
    pub fn horizon(&self) -> f64 {
        if self.goal.events.is_empty() { self.window[1] } else { self.duration }
    }

    /// Of a recording that has run to the horizon. Much quicker than a verdict.
    pub fn meets(&self, recording: &Recording) -> bool {
        self.is_met_by(&RecordedMotion::new(&self.scene, recording), &mut Vec::new())
    }

    /// Of what a recording holds up to `until`. Bodies that the goal does not name may be missing from it.
    pub fn verdict(&self, recording: &Recording, until: f64) -> Verdict {
        self.weigh(&RecordedMotion::new(&self.scene, recording), until, FARTHEST)
    }

    /// Whether the goal is lost whatever follows `until`, given that it was not at `since` (0 will do).
    pub fn rules_out(&self, recording: &Recording, [since, until]: [f64; 2]) -> bool {
        let (run, [from, to]) = (RecordedMotion::new(&self.scene, recording), self.window);
        if !self.members.is_empty() {
            let mut lost = self.members.iter().map(|member| member.rules_out(recording, [since, until]));
            let needs_each = (self.goal.group == Group::All) != self.is_avoid();
            return if needs_each { lost.any(|it| it) } else { lost.all(|it| it) };
        }
        if let (Some(number), None, false) =
            (self.goal.events.bounce, self.goal.events.bounces, self.is_avoid())
            && self.goal.events.breakage.is_empty()
        {
            // Nothing that follows a bounce changes the verdict on it.
            let has_bounced = |&body: &usize| {
                Bounce::all_of(&self.scene, body, recording.touches(), [recording.birth(body), until]).len()
                    >= number
            };
            return self.goal.bodies.iter().all(has_bounced) && !self.verdict(recording, until).met;
        }
        if until <= from || to < since || !self.goal.events.is_empty() {
            return false;
        }
        if to < until {
            return !self.meets(recording);
        }
        let most_hits = match &self.goal.hits {
            Some(hits @ Hits::Any { times: [_, most], .. }) if *most < usize::MAX => Some((hits, *most)),
            _ => None,
        };
        match (self.is_avoid(), most_hits) {
            (false, None) | (true, Some(_)) => false,
            (false, Some((hits, most))) => {
                let touches = BodyTouches::new(recording.touches(), self.goal.bodies.len());
                !self.for_group(&self.goal.bodies, |body| {
                    hits.progress(body, touches.of(body), [from, until]) <= most
                })
            }
            (true, None) => {
                let has_memory = !self.goal.is_plain() || self.goal.group == Group::All;
                let window = [if has_memory { from } else { from.max(since) }, until];
                self.reaches(&run, window, 0.0, &mut Vec::new())
            }
        }
    }

    pub fn verdict_of(&self, motion: &Motion) -> Verdict {
        self.weigh(motion, f64::INFINITY, FARTHEST)
    }

    /// A body's bounces, in a recording that has run to the horizon.
    pub fn bounces(&self, recording: &Recording, body: usize) -> Vec<Bounce> {
        Bounce::all_of(&self.scene, body, recording.touches(), [recording.birth(body), self.duration])
    }

    /// From when a body rests for good, in such a recording; infinite if it does not.
    pub fn rest(&self, recording: &Recording, body: usize) -> f64 {
        RecordedMotion::new(&self.scene, recording).rest(body, self.duration)
    }

    /// The span over which the goal counts a body's turns, if its moment is at a time, and the body's turning in that.
    pub fn turning(&self, recording: &Recording, body: usize, moment: f64) -> (TimeSpan, Vector3<f64>) {
        let span = self.counted_span(recording.birth(body), moment);
        (span, turning::turning(&RecordedMotion::new(&self.scene, recording), body, span))
    }

    fn counted_span(&self, birth: f64, moment: f64) -> TimeSpan {
        match self.goal.when {
            _ if self.goal.events.has_moment() => [birth, moment],
            When::During([from, to]) => [from.max(birth), to],
            _ => [birth, self.window[1]],
        }
    }

    /// The share of one of the goal's bodies that the camera of its sight sees, if it has one.
    pub fn seen(&self, recording: &Recording, body: usize, time: f64) -> Option<f64> {
        Some(self.visibility.as_ref()?.seen(
            &self.scene,
            &RecordedMotion::new(&self.scene, recording),
            body,
            time,
        ))
    }

    pub(crate) fn is_avoid(&self) -> bool {
        self.goal.kind == GoalKind::Avoid
    }

    /// In which the goal's moment must fall. For an event that is asked for at one time, it is that frame.
    pub fn window(&self) -> TimeSpan {
        self.window
    }

    /// The part of the window from a birth on. It is the last moment if the birth comes later.
    pub fn lifetime(&self, birth: f64) -> TimeSpan {
        let [from, to] = self.window;
        [birth.clamp(from, to), to]
    }

    fn is_too_late(&self, birth: f64) -> bool {
        let latest = self.goal.motion.as_ref().map_or(f64::INFINITY, |it| it.latest_birth());
        birth > latest.min(self.window[1])
    }

    pub(crate) fn key(&self) -> JudgeKey {
        Arc::new((self.goal.anonymous(), self.window, self.visibility.clone()))
    }

    /// Whether the goal's conditions come about. `touches` is working memory.
    #[inline]
    pub(crate) fn happens(&self, motion: &impl MotionSource, touches: &mut Vec<Touch>) -> bool {
        match self.members.is_empty() {
            true => self.reaches(motion, self.window, 0.0, touches),
            false => self.happens_to_members(motion, touches),
        }
    }

    pub(crate) fn is_met_by(&self, motion: &impl MotionSource, touches: &mut Vec<Touch>) -> bool {
        self.happens(motion, touches) != self.is_avoid()
    }

    /// The verdict, unless the goal is missed by more than `leeway` metres, which is quicker to see.
    pub(crate) fn verdict_within(&self, motion: &impl MotionSource, leeway: f64) -> Option<Verdict> {
        let floor = if self.is_avoid() { leeway } else { -leeway };
        let is_near = !self.goal.is_plain()
            || leeway == f64::INFINITY
            || self.reaches(motion, self.window, floor, &mut Vec::new()) != self.is_avoid();
        let verdict = is_near.then(|| self.weigh(motion, f64::INFINITY, (2.0 * leeway).min(FARTHEST)));
        verdict.filter(|verdict| verdict.margin >= -leeway)
    }

    /// Whether something holds of any of some bodies, or of all if the goal asks for all.
    #[inline(always)]
    fn for_group(&self, bodies: &[usize], mut holds: impl FnMut(usize) -> bool) -> bool {
        // One call site, so that the test is inlined once.
        let sought = self.goal.group == Group::Any;
        bodies.iter().any(|&body| holds(body) == sought) == sought
    }

    /// Whether the conditions' margin reaches `floor` in the window.
    #[inline]
    fn reaches(
        &self,
        motion: &impl MotionSource,
        window: TimeSpan,
        floor: f64,
        touches: &mut Vec<Touch>,
    ) -> bool {
        if self.goal.formation.is_some() {
            return self.weigh_formation(motion).is_some_and(|verdict| verdict.margin >= floor);
        }
        let breaks = self.weigh_breaks(motion, f64::INFINITY);
        if breaks.margin.is_some_and(|(margin, _)| margin < floor) {
            return false;
        }
        let touches = if self.needs_touches() { motion.touches(touches) } else { &[] };
        let touches = BodyTouches::new(touches, self.goal.bodies.len());
        self.for_group(&breaks.candidates, |body| {
            let touches = touches.of(body);
            let born = [window[0].max(motion.birth(&self.scene, body)), window[1]];
            let holds = || match &self.goal.hits {
                _ if self.goal.events.has_moment() => true,
                Some(hits) if self.tests.is_empty() => hits.happens(body, touches, born),
                hits => {
                    let moments = hits.as_ref().map(|hits| hits.moments(body, touches, born));
                    self.tests.is_empty()
                        || self.search(motion, body, born, moments.as_deref(), [floor; 2]).is_some()
                }
            };
            // Events and lines of sight have no sieve, so they are left for the worlds that pass all else.
            let in_full = || {
                let (bar, enough) = (floor.next_down(), floor);
                let judge = BodyJudge { judge: self, motion, body, touches, reach: 0.0, bar, enough };
                judge.outcome(window, f64::INFINITY).margin >= floor
            };
            born[0] <= born[1]
                && holds()
                && (self.goal.events.is_empty() && self.visibility.is_none() && self.goal.motion.is_none()
                    || in_full())
        })
    }

    fn needs_touches(&self) -> bool {
        self.goal.hits.is_some() || self.goal.events.counts_bounces()
    }

    /// The best moment of the window, or of some moments in it, with a margin of `floor` or more. The search
    /// stops at the first that is `enough`.
    #[inline]
    fn search<C: MotionSource>(
        &self,
        motion: &C,
        body: usize,
        [from, to]: TimeSpan,
        moments: Option<&[TimeSpan]>,
        [floor, enough]: [f64; 2],
    ) -> Option<Peak> {
        let sieve = Sieve::new(&self.limits, floor);
        let other = |body: usize, time: f64| motion.state(body, time);
        let mut search = PeakSearch {
            other: &other,
            tests: &self.tests,
            sieve,
            enough,
            precision: C::PRECISION,
            center: &self.scene.blueprint().bodies[body].mass.center,
            peak: None,
            halvings: 0,
        };
        let _ = match moments {
            None if from == to => search.consider(from, motion.glance(body, from, &sieve)),
            None => {
                let glances = if enough == f64::INFINITY { GLANCES } else { 0 };
                for time in
                    (1..=glances).map(|glance| from + (to - from) * f64::from(glance) / f64::from(glances))
                {
                    let _ = search.consider(time.min(to), motion.glance(body, time.min(to), &sieve));
                }
                self.scan(motion, body, [from, to], &mut search)
            }
            Some(moments) => moments.iter().try_for_each(|[start, end]| {
                let blur = motion.blur(body);
                self.scan(motion, body, [from.max(start - blur), to.min(end + blur)], &mut search)
            }),
        };
        search.peak
    }

    fn scan(
        &self,
        motion: &impl MotionSource,
        body: usize,
        [mut from, to]: TimeSpan,
        search: &mut PeakSearch,
    ) -> ControlFlow<()> {
        let mut corners = Cow::from(&self.corners);
        for relation in &self.goal.relations {
            // A margin is smooth only while both bodies move smoothly.
            corners.to_mut().extend(starts(motion, relation.other, [from, to]));
            corners.to_mut().sort_by(f64::total_cmp);
        }
        let later = &corners[corners.partition_point(|&corner| corner <= from)..];
        let mut ends = later.iter().copied().take_while(|&corner| corner < to).chain([to]);
        ends.try_for_each(|end| motion.scan(body, [std::mem::replace(&mut from, end), end], search))
    }

    /// The verdict on the motion up to `until`. Bodies more than `reach` metres apart count as that far.
    fn weigh(&self, motion: &impl MotionSource, until: f64, reach: f64) -> Verdict {
        if let Some(verdict) = (until >= self.window[1]).then(|| self.weigh_formation(motion)).flatten() {
            return verdict;
        }
        self.weigh_members(motion, until, reach).unwrap_or_else(|| self.weigh_own(motion, until, reach))
    }

    fn weigh_own(&self, motion: &impl MotionSource, until: f64, reach: f64) -> Verdict {
        let (window, mut touches) = ([self.window[0], self.window[1].min(until)], Vec::new());
        let touches = if self.needs_touches() { motion.touches(&mut touches) } else { &[] };
        let touches = BodyTouches::new(touches, self.goal.bodies.len());
        let mut decisive: Option<(usize, BodyVerdict)> = None;
        let breaks = self.weigh_breaks(motion, until);
        for &body in breaks.candidates.iter().filter(|_| window[0] <= window[1]) {
            let bar = decisive
                .filter(|_| self.goal.group == Group::Any)
                .map_or(f64::NEG_INFINITY, |it| it.1.margin);
            let touches = touches.of(body);
            let outcome = BodyJudge { judge: self, motion, body, touches, reach, bar, enough: f64::INFINITY }
                .outcome(window, until);
            let decides = |(_, other): (usize, BodyVerdict)| match self.goal.group {
                Group::Any => outcome.margin > other.margin,
                Group::All => outcome.margin < other.margin,
            };
            if decisive.is_none_or(decides) {
                decisive = Some((body, outcome));
            }
        }
        let (body, mut outcome) = decisive.unwrap_or((self.goal.bodies[0], BodyVerdict::not_yet(window[0])));
        if let Some((margin, crux)) = breaks.margin {
            outcome = outcome.at_most(margin, crux);
        }
        let BodyVerdict { margin, time, crux } = outcome;
        let met = (margin >= 0.0) != self.is_avoid();
        let birth = motion.birth(&self.scene, body);
        Verdict { met, margin: if self.is_avoid() { -margin } else { margin }, body, birth, time, crux }
    }
}
