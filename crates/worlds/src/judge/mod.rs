//! The one code path that says whether a motion meets a goal, by what margin, and when.

mod approach;
mod search;
mod sieve;

use std::ops::ControlFlow;
use std::sync::Arc;

use manyworlds_physics::{Recording, Scene, Touch, key_of};
use manyworlds_shot::{Goal, GoalKind, Group, Hits, Shot, length};

use crate::Motion;
use crate::course::Course;
use crate::geometry::Span;
use crate::run::Run;
use search::{Peak, Search, Test};
use sieve::Outline;
pub(crate) use sieve::Sieve;

/// The metres that one hit too many or too few counts as, where misses of different kinds are compared.
const ONE_HIT: f64 = 0.1;
/// Bodies that never touch miss by at least this many metres, however near they come.
const LEAST_GAP: f64 = 1e-6;
/// Bodies are taken to be at most this many metres apart.
const FARTHEST: f64 = 1e4;
/// A full search first tries this many even times, so that the sieve has a floor to work with.
const GLANCES: u32 = 8;

/// Says whether a motion meets one goal, exactly between frames. Make one for each goal, and keep it.
#[derive(Clone, Debug)]
pub struct Judge {
    goal: Goal,
    scene: Arc<Scene>,
    window: Span,
    tests: Vec<Test>,
    outline: Outline,
    /// The keyframes of its cameras, at which a margin may have a corner. Ascending.
    corners: Vec<f64>,
    /// For each of the goal's bodies, the distance from its centre of mass to its origin.
    levers: Vec<f64>,
}

/// How a motion stands to a goal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verdict {
    pub met: bool,
    /// In metres, as `Goal::margin` weighs them: by how much the goal is met, or if negative, missed. For an
    /// avoid it is thus positive when the body stays clear. It is −∞ for a want whose window is yet to open.
    pub margin: f64,
    /// The body of the goal's list that decides it.
    pub body: usize,
    /// When the goal's conditions come closest to holding, or hold best.
    pub time: f64,
    pub crux: Crux,
}

/// What sets a verdict's margin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Crux {
    /// The weakest of the goal's conditions, by its index, with its margin in its own unit.
    Condition { index: usize, margin: f64 },
    /// The body never touches one that it must touch next, and passes this many metres from it.
    Apart { other: usize, clearance: f64 },
    /// The body's hits: how many it makes, or how many steps of their order.
    Hits(usize),
    /// The motion has not reached the goal's window.
    NotYet,
}

impl Judge {
    pub fn new(shot: &Shot, goal: &Goal) -> Self {
        let tests = Test::all_of(&goal.conditions);
        let keyframes = tests.iter().filter_map(Test::moving_camera).flat_map(|camera| &camera.keyframes);
        let mut corners: Vec<f64> = keyframes.map(|keyframe| keyframe.time).collect();
        corners.sort_by(f64::total_cmp);
        let bodies = &shot.scene.blueprint().bodies;
        Self {
            goal: goal.clone(),
            scene: Arc::clone(&shot.scene),
            window: goal.when.window(shot.duration),
            outline: Outline::of(&goal.conditions),
            levers: goal.bodies.iter().map(|&body| bodies[body].mass.center.norm()).collect(),
            tests,
            corners,
        }
    }

    pub fn goal(&self) -> &Goal {
        &self.goal
    }

    /// Of a recording that has run to the end of the goal's window. Much quicker than a verdict.
    pub fn meets(&self, recording: &Recording) -> bool {
        self.is_met_by(&Run::new(&self.scene, recording), &mut Vec::new())
    }

    /// Of what a recording holds up to `until`. Bodies that the goal does not name may be missing from it.
    pub fn verdict(&self, recording: &Recording, until: f64) -> Verdict {
        self.weigh(&Run::new(&self.scene, recording), until, FARTHEST)
    }

    /// Whether the goal is lost whatever follows `until`, given that it was not at `since` (0 will do).
    pub fn rules_out(&self, recording: &Recording, [since, until]: [f64; 2]) -> bool {
        let (run, [from, to]) = (Run::new(&self.scene, recording), self.window);
        if until <= from || to < since {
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
                !self.for_group(|_, body| hits.progress(body, recording.touches(), [from, until]) <= most)
            }
            (true, None) => {
                let has_memory = self.goal.hits.is_some() || self.goal.group == Group::All;
                let window = [if has_memory { from } else { from.max(since) }, until];
                self.reaches(&run, window, 0.0, &mut Vec::new())
            }
        }
    }

    pub fn verdict_of(&self, motion: &Motion) -> Verdict {
        self.weigh(motion, f64::INFINITY, FARTHEST)
    }

    /// A verdict in a few words: `inside misses by 3.20 mm at 1.250 s`.
    pub fn describe(&self, verdict: &Verdict) -> String {
        let (time, name) = (verdict.time, |body: usize| &self.scene.blueprint().bodies[body].name);
        let who =
            if self.goal.bodies.len() > 1 { format!("{}: ", name(verdict.body)) } else { String::new() };
        let what = match (verdict.crux, &self.goal.hits) {
            (Crux::Condition { index, margin }, _) => {
                let condition = &self.goal.conditions[index];
                let verb = if margin < 0.0 { "misses" } else { "holds" };
                format!("{} {verb} by {} at {time:.3} s", condition.word(), condition.amount(margin))
            }
            (Crux::Apart { other, clearance }, _) => {
                format!("passes {} from {} at {time:.3} s", length(clearance), name(other))
            }
            (Crux::Hits(steps), Some(Hits::InOrder(order))) => {
                format!("makes {steps} of {} hits in order", order.len())
            }
            (Crux::Hits(1), _) => "hits once".into(),
            (Crux::Hits(count), _) => format!("hits {count} times"),
            (Crux::NotYet, _) => "is yet to come".into(),
        };
        who + &what
    }

    pub(crate) fn is_avoid(&self) -> bool {
        self.goal.kind == GoalKind::Avoid
    }

    pub(crate) fn window(&self) -> Span {
        self.window
    }

    /// The same for goals that happen in the same worlds, be they wants or avoids. For caches only.
    pub(crate) fn key(&self) -> u64 {
        let Goal { bodies, group, conditions, hits, .. } = &self.goal;
        key_of(&format!("{:?}", (bodies, group, self.window, conditions, hits)))
    }

    /// Whether the goal's conditions come about. `touches` is working memory.
    #[inline]
    pub(crate) fn happens(&self, course: &impl Course, touches: &mut Vec<Touch>) -> bool {
        self.reaches(course, self.window, 0.0, touches)
    }

    pub(crate) fn is_met_by(&self, course: &impl Course, touches: &mut Vec<Touch>) -> bool {
        self.happens(course, touches) != self.is_avoid()
    }

    /// The verdict, unless the goal is missed by more than `leeway` metres, which is quicker to see.
    pub(crate) fn verdict_within(&self, course: &impl Course, leeway: f64) -> Option<Verdict> {
        let floor = if self.is_avoid() { leeway } else { -leeway };
        let is_near = self.goal.hits.is_some()
            || leeway == f64::INFINITY
            || self.reaches(course, self.window, floor, &mut Vec::new()) != self.is_avoid();
        let verdict = is_near.then(|| self.weigh(course, f64::INFINITY, (2.0 * leeway).min(FARTHEST)));
        verdict.filter(|verdict| verdict.margin >= -leeway)
    }

    /// Whether something holds of any of the goal's bodies, or of all if it asks for all.
    #[inline(always)]
    fn for_group(&self, mut holds: impl FnMut(f64, usize) -> bool) -> bool {
        let mut bodies = self.levers.iter().zip(&self.goal.bodies);
        // One call site, so that the test is inlined once.
        let sought = self.goal.group == Group::Any;
        bodies.any(|(&lever, &body)| holds(lever, body) == sought) == sought
    }

    /// Whether the conditions' margin reaches `floor` in the window.
    #[inline]
    fn reaches(&self, course: &impl Course, window: Span, floor: f64, touches: &mut Vec<Touch>) -> bool {
        let touches = if self.goal.hits.is_some() { course.touches(touches) } else { &[] };
        self.for_group(|lever, body| match &self.goal.hits {
            Some(hits) if self.tests.is_empty() => hits.happens(body, touches, window),
            hits => {
                let moments = hits.as_ref().map(|hits| hits.moments(body, touches, window));
                self.search(course, (body, lever), window, moments.as_deref(), [floor; 2]).is_some()
            }
        })
    }

    /// The best moment of the window, or of some moments in it, with a margin of `floor` or more. The search
    /// stops at the first that is `enough`.
    #[inline]
    fn search<C: Course>(
        &self,
        course: &C,
        (body, lever): (usize, f64),
        [from, to]: Span,
        moments: Option<&[Span]>,
        [floor, enough]: [f64; 2],
    ) -> Option<Peak> {
        let sieve = Sieve::new(&self.outline, floor);
        let mut search = Search {
            tests: &self.tests,
            sieve,
            enough,
            precision: C::PRECISION,
            lever,
            peak: None,
            halvings: 0,
        };
        let _ = match moments {
            None if from == to => search.consider(from, course.glance(body, from, &sieve)),
            None => {
                let glances = if enough == f64::INFINITY { GLANCES } else { 0 };
                for time in
                    (1..=glances).map(|glance| from + (to - from) * f64::from(glance) / f64::from(glances))
                {
                    let _ = search.consider(time.min(to), course.glance(body, time.min(to), &sieve));
                }
                self.scan(course, body, [from, to], &mut search)
            }
            Some(moments) => moments.iter().try_for_each(|[start, end]| {
                let blur = course.blur(body);
                self.scan(course, body, [from.max(start - blur), to.min(end + blur)], &mut search)
            }),
        };
        search.peak
    }

    fn scan(
        &self,
        course: &impl Course,
        body: usize,
        [mut from, to]: Span,
        search: &mut Search,
    ) -> ControlFlow<()> {
        let later = &self.corners[self.corners.partition_point(|&corner| corner <= from)..];
        let mut ends = later.iter().copied().take_while(|&corner| corner < to).chain([to]);
        ends.try_for_each(|end| course.scan(body, [std::mem::replace(&mut from, end), end], search))
    }

    /// The verdict on the motion up to `until`. Bodies more than `reach` metres apart count as that far.
    fn weigh(&self, course: &impl Course, until: f64, reach: f64) -> Verdict {
        let (window, mut touches) = ([self.window[0], self.window[1].min(until)], Vec::new());
        let touches = if self.goal.hits.is_some() { course.touches(&mut touches) } else { &[] };
        let mut decisive: Option<(usize, (f64, f64, Crux))> = None;
        for (&body, &lever) in self.goal.bodies.iter().zip(&self.levers).filter(|_| window[0] <= window[1]) {
            let outcome = self.outcome(course, (body, lever), window, touches, reach);
            let decides = |(_, (margin, ..)): (usize, (f64, f64, Crux))| match self.goal.group {
                Group::Any => outcome.0 > margin,
                Group::All => outcome.0 < margin,
            };
            if decisive.is_none_or(decides) {
                decisive = Some((body, outcome));
            }
        }
        let (body, (margin, time, crux)) =
            decisive.unwrap_or((self.goal.bodies[0], (f64::NEG_INFINITY, window[0], Crux::NotYet)));
        let met = (margin >= 0.0) != self.is_avoid();
        Verdict { met, margin: if self.is_avoid() { -margin } else { margin }, body, time, crux }
    }

    /// By what margin the conditions come about for one body, when, and why.
    fn outcome(
        &self,
        course: &impl Course,
        (body, lever): (usize, f64),
        window: Span,
        touches: &[Touch],
        reach: f64,
    ) -> (f64, f64, Crux) {
        let moments = self.goal.hits.as_ref().map(|hits| hits.moments(body, touches, window));
        if let (Some(hits), Some(moments)) = (&self.goal.hits, &moments) {
            let made = hits.progress(body, touches, window);
            match moments.first() {
                None => return self.shortfall(course, body, window, (hits, made), reach),
                Some(first) if self.tests.is_empty() => {
                    return (ONE_HIT * made as f64, first[0], Crux::Hits(made));
                }
                Some(_) => {}
            }
        }
        match self.search(
            course,
            (body, lever),
            window,
            moments.as_deref(),
            [f64::NEG_INFINITY, f64::INFINITY],
        ) {
            Some(Peak { margin, time, weakest: (index, own) }) => {
                (margin, time, Crux::Condition { index, margin: own })
            }
            None => (f64::NEG_INFINITY, window[0], Crux::NotYet),
        }
    }

    /// How far a body is from the hits that it should have made.
    fn shortfall(
        &self,
        course: &impl Course,
        body: usize,
        window: Span,
        (hits, made): (&Hits, usize),
        reach: f64,
    ) -> (f64, f64, Crux) {
        let (missing, next): (usize, &[usize]) = match hits {
            Hits::Any { others, times: [least, _] } if made == 0 => (*least, others),
            Hits::Any { times: [least, most], .. } => {
                (least.saturating_sub(made).max(made.saturating_sub(*most)), &[])
            }
            Hits::InOrder(order) => (order.len() - made, &order[made..=made]),
        };
        let others = next.iter().filter(|&&other| other != body);
        let approaches = others
            .map(|&other| (other, approach::nearest(&self.scene, course, [body, other], window, reach)));
        match approaches.min_by(|a, b| a.1.0.total_cmp(&b.1.0)) {
            Some((other, (clearance, time))) if made == 0 || clearance > LEAST_GAP => {
                let margin = -clearance.max(LEAST_GAP) - ONE_HIT * (missing - 1) as f64;
                (margin, time, Crux::Apart { other, clearance: clearance.max(0.0) })
            }
            _ => (-ONE_HIT * missing as f64, window[1], Crux::Hits(made)),
        }
    }
}
