//! Goals as smooth distances. The judge says whether a goal is met and where it comes closest; this says
//! which way the body would have to be moved there.

use manyworlds_physics::{BodyState, Recording, Scene};
use manyworlds_shot::{Condition, Goal, GoalKind, Group, Hits, Region, Shot};
use manyworlds_worlds::{Crux, Judge, Verdict};
use nalgebra::Vector3;

use crate::measure::{Measure, Term, error, offset, size, swing, tolerance, weight};
use crate::settle;

/// How far past the edge of a condition to aim, in radii of the body, so that it is met with room to spare.
const ROOM: f64 = 0.03;
/// The same for two bodies that must touch: a mere graze would be lost again by the next step.
const OVERLAP: f64 = 0.2;
/// A speed of approach counts as the distance that it covers in this many seconds.
const APPROACH_TIME: f64 = 0.05;
/// A body that rests this many radians further from upright than it may is on another face.
const TOPPLED: f64 = 0.3;
/// In radii: the least that such a body misses by, however nearly it stayed up.
const UNSETTLED: f64 = 0.3;
/// Pins weigh this much more than the target of a drag.
const PIN_WEIGHT: f64 = 3.0;

/// One goal, as the search pursues it.
#[derive(Clone, Debug)]
pub(crate) struct Aim {
    pub judge: Judge,
    pub window: [f64; 2],
    /// Whether it is held while another is pursued.
    pub is_pin: bool,
}

/// How a world stands to an aim.
#[derive(Clone, Debug, Default)]
pub(crate) struct Assessment {
    pub met: bool,
    /// Hits that are missing or unwanted: what no distance measures.
    pub lacking: u32,
    /// The moment that the terms are taken at.
    pub time: f64,
    /// Whether that moment may move: the goal is then met wherever on the path it falls.
    pub slides: bool,
    /// Whether the body lies still the wrong way up, which no small change will mend.
    pub is_toppled: bool,
    pub terms: Vec<Term>,
    /// A miss that has no derivative, in metres.
    pub rough: f64,
}

impl Aim {
    pub fn new(shot: &Shot, goal: &Goal) -> Self {
        Self { judge: Judge::new(shot, goal), window: goal.when.window(shot.duration), is_pin: false }
    }

    /// The aims of those goals that are enabled. A goal that each of several bodies must meet gives one for each
    /// body, so that all of them count toward the miss, and can be worked on apart. Goals for one body at one moment
    /// give one together.
    pub fn of_goals(shot: &Shot, goals: &[Goal]) -> Vec<Self> {
        let split = |goal: &Goal| {
            let each = (goal.group == Group::All) != (goal.kind == GoalKind::Avoid);
            let lists = goal.bodies.chunks(if each { 1 } else { goal.bodies.len() });
            lists.map(|bodies| Goal { bodies: bodies.to_vec(), ..goal.clone() }).collect::<Vec<_>>()
        };
        let moment = |goal: &Goal| {
            let [from, to] = goal.when.window(shot.duration);
            let is_plain = goal.kind != GoalKind::Avoid && goal.hits.is_none() && goal.bodies.len() == 1;
            (is_plain && from == to).then(|| (goal.bodies[0], to))
        };
        let mut joined: Vec<Goal> = Vec::new();
        for goal in goals.iter().filter(|goal| goal.enabled).flat_map(split) {
            match joined.iter_mut().find(|it| moment(it).is_some() && moment(it) == moment(&goal)) {
                Some(same) => same.conditions.extend(goal.conditions),
                None => joined.push(goal),
            }
        }
        joined.iter().map(|goal| Self::new(shot, goal)).collect()
    }

    pub fn goal(&self) -> &Goal {
        self.judge.goal()
    }

    pub fn is_avoid(&self) -> bool {
        self.goal().kind == GoalKind::Avoid
    }

    /// Every body that it names.
    pub fn bodies(&self) -> impl Iterator<Item = usize> {
        let goal = self.goal();
        goal.bodies.iter().chain(goal.hits.iter().flat_map(Hits::others)).copied()
    }

    /// Whether it is met at one point of a path, wherever in its window that falls.
    fn slides(&self) -> bool {
        let is_sharp = self.goal().conditions.iter().any(|it| tolerance(it).is_some());
        self.window[0] < self.window[1] && !self.is_avoid() && (is_sharp || self.goal().hits.is_some())
    }

    /// A point that a body has to come near, from `from`. Not every goal has one.
    pub fn place(&self, scene: &Scene, from: &Vector3<f64>) -> Option<Vector3<f64>> {
        let of_condition = |condition: &Condition| match condition {
            Condition::Position { target, .. } => Some(from - offset(target, from)),
            Condition::Inside(Region::Box { min, max }) => Some(from.sup(min).inf(max)),
            Condition::Inside(Region::Sphere { center, .. }) => Some(*center),
            _ => None,
        };
        let goal = self.goal();
        let other =
            || Some(scene.blueprint().bodies[*goal.hits.as_ref()?.others().first()?].pose.translation.vector);
        goal.conditions.iter().find_map(of_condition).or_else(other).filter(|_| !self.is_avoid())
    }

    /// Of a recording that has run to `until`.
    pub fn assess(&self, scene: &Scene, recording: &Recording, until: f64) -> Assessment {
        let goal = self.goal();
        // A broad goal that is met needs no holding: the miss will show if a step loses it.
        let is_broad = self.is_avoid() || goal.conditions.iter().all(|it| tolerance(it).is_none());
        if is_broad && until >= self.window[1] && self.judge.meets(recording) {
            return Assessment { met: true, ..Assessment::default() };
        }
        let verdict = self.judge.verdict(recording, until);
        let mut assessment = Assessment {
            met: verdict.met,
            time: verdict.time,
            slides: self.slides(),
            ..Assessment::default()
        };
        if self.is_avoid() {
            self.assess_avoid(scene, recording, &verdict, &mut assessment);
        } else {
            self.assess_want(scene, recording, &verdict, &mut assessment);
            if self.is_toppled(&assessment, recording, verdict.body) {
                assessment.is_toppled = true;
                let settling = self.assess_settling(scene, recording, verdict.body);
                assessment =
                    settling.filter(|it| it.squared_miss() < assessment.squared_miss()).unwrap_or(assessment);
            }
        }
        if self.is_pin {
            for term in &mut assessment.terms {
                (term.weight, term.excess) = (term.weight * PIN_WEIGHT, term.excess * PIN_WEIGHT);
            }
        }
        assessment
    }

    fn assess_want(&self, scene: &Scene, recording: &Recording, verdict: &Verdict, into: &mut Assessment) {
        let (goal, body) = (self.goal(), verdict.body);
        let radius = size(scene, body);
        let clearance = |other, excess| Term {
            body,
            measure: Measure::Clearance(other),
            weight: 1.0,
            excess: Vector3::x() * excess,
            slack: 0.0,
        };
        let progress = |hits: &Hits| hits.progress(body, recording.touches(), self.window);
        let steps = goal.hits.as_ref().map_or(0, |hits| match hits {
            Hits::Any { times, .. } => progress(hits).abs_diff(progress(hits).clamp(times[0], times[1])),
            Hits::InOrder(order) => order.len().saturating_sub(progress(hits)),
        });
        into.lacking = u32::try_from(steps).unwrap_or(u32::MAX).min(1 << 16);
        match verdict.crux {
            Crux::Apart { other, clearance: gap } => {
                into.terms.push(clearance(other, gap.max(0.0) + OVERLAP * radius))
            }
            Crux::Hits(_) | Crux::NotYet => {}
            Crux::Condition { .. } => {
                let state = recording.state(body, verdict.time);
                let term = |index| self.condition_term(index, body, radius, &state, verdict.time);
                into.terms.extend((0..goal.conditions.len()).map(term));
                // The moment of a hit slides only as far as keeps the two bodies touching.
                into.terms
                    .extend(self.struck(recording, body, verdict.time).map(|other| clearance(other, 0.0)));
            }
        }
    }

    /// Whether the body rests at the one moment of the goal, with an axis far from up where it should be up.
    fn is_toppled(&self, assessment: &Assessment, recording: &Recording, body: usize) -> bool {
        let (time, goal) = (assessment.time, self.goal());
        if assessment.met || self.window[0] < self.window[1] || goal.hits.is_some() {
            return false;
        }
        let state = recording.state(body, time);
        let is_off = |condition: &Condition| match *condition {
            Condition::Up { .. } => condition.margin(&state, time) < -TOPPLED,
            Condition::Rotation { target, angle } => {
                swing(&Vector3::y(), &(state.rotation * target.inverse() * Vector3::y())).norm()
                    > angle + TOPPLED
            }
            _ => false,
        };
        Condition::Resting(true).margin(&state, time) >= 0.0 && goal.conditions.iter().any(is_off)
    }

    /// The miss at the moment when the body comes closest to settling as it should.
    fn assess_settling(&self, scene: &Scene, recording: &Recording, body: usize) -> Option<Assessment> {
        let (radius, conditions) = (size(scene, body), &self.goal().conditions);
        let [of_velocity, of_spin] = settle::weights(scene, radius)?;
        let terms = |state: &BodyState, time: f64| {
            let state = *state;
            let poses =
                (0..conditions.len()).filter(|&index| !matches!(conditions[index], Condition::Resting(_)));
            let motion =
                [(Measure::Velocity, of_velocity, state.velocity), (Measure::Spin, of_spin, state.spin)];
            let motion = motion.map(|(measure, weight, value)| Term {
                body,
                measure,
                weight,
                excess: value * weight,
                slack: 0.0,
            });
            poses.map(move |index| self.condition_term(index, body, radius, &state, time)).chain(motion)
        };
        let cost = |state: &BodyState, time| terms(state, time).map(|term| term.excess.norm_squared()).sum();
        let time = settle::closest_moment(recording, body, self.window[1], &cost)?;
        let terms = terms(&recording.state(body, time), time).collect();
        Some(Assessment { time, slides: true, terms, rough: UNSETTLED * radius, ..Assessment::default() })
    }

    fn assess_avoid(&self, scene: &Scene, recording: &Recording, verdict: &Verdict, into: &mut Assessment) {
        let (goal, body) = (self.goal(), verdict.body);
        if verdict.met {
            return;
        }
        if let Crux::Condition { index, margin } = verdict.crux {
            let weight = weight(&goal.conditions[index], size(scene, body));
            let excess = Vector3::x() * (margin.abs() * weight + ROOM * size(scene, body));
            into.terms.push(Term { body, measure: Measure::Margin(index), weight, excess, slack: 0.0 });
        } else if let Some(hits) = &goal.hits {
            // A hit that is nearly a miss is a glancing one, and so a slow one.
            let unwanted = recording.impacts().iter().filter(|impact| {
                let named = hits.others().iter().any(|other| impact.bodies.contains(other));
                named
                    && impact.bodies.contains(&body)
                    && (self.window[0]..=self.window[1]).contains(&impact.time)
            });
            into.rough = unwanted.map(|impact| impact.speed * APPROACH_TIME).sum();
            into.lacking = 1;
        }
    }

    fn condition_term(&self, index: usize, body: usize, radius: f64, state: &BodyState, time: f64) -> Term {
        let condition = &self.goal().conditions[index];
        let weight = weight(condition, radius);
        let margin = condition.margin(state, time) * weight;
        let excess = match tolerance(condition) {
            _ if margin >= 0.0 => Vector3::zeros(),
            None => Vector3::x() * (ROOM * radius - margin),
            Some(tolerance) => {
                let error = error(condition, state, time) * weight;
                let allowed = 0.7 * (tolerance * weight - ROOM * radius).max(0.0);
                error * (1.0 - allowed / error.norm())
            }
        };
        Term { body, measure: Measure::Error(index), weight, excess, slack: margin.max(0.0) }
    }

    /// The named body that `body` touches at this time.
    fn struck(&self, recording: &Recording, body: usize, time: f64) -> Option<usize> {
        let touches = |other: &usize| {
            let mut now =
                recording.touches().iter().filter(|touch| (touch.start..=touch.end).contains(&time));
            now.any(|touch| touch.bodies.contains(&body) && touch.bodies.contains(other))
        };
        self.goal().hits.as_ref()?.others().iter().copied().find(touches)
    }

    /// A term's measure, in metres, with the bodies in any states.
    pub fn measure(
        &self,
        scene: &Scene,
        term: &Term,
        time: f64,
        state: &dyn Fn(usize) -> BodyState,
    ) -> Vector3<f64> {
        let (own, conditions) = (state(term.body), &self.goal().conditions);
        let value = match term.measure {
            Measure::Error(index) => error(&conditions[index], &own, time),
            Measure::Margin(index) => Vector3::x() * conditions[index].margin(&own, time),
            Measure::Velocity => own.velocity,
            Measure::Spin => own.spin,
            Measure::Clearance(other) => {
                let reach = 2.0 * term.excess.x + size(scene, term.body);
                Vector3::x() * scene.clearance((term.body, &own), (other, &state(other)), reach)
            }
        };
        value * term.weight
    }
}

impl Assessment {
    /// The square of the whole miss, in m².
    pub fn squared_miss(&self) -> f64 {
        self.terms.iter().map(|term| term.excess.norm_squared()).sum::<f64>() + self.rough * self.rough
    }
}
