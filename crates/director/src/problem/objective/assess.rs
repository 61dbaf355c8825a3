//! How one world stands to an objective: the residuals of its miss.

use manyworlds_physics::{BodyState, Recording, Scene};
use manyworlds_shot::{Condition, Hits, Observable};
use manyworlds_worlds::{Crux, Verdict};
use nalgebra::Vector3;

use super::{Assessment, Objective};
use super::{breakage, event, motion, settle};
use crate::problem::residual::{Measure, Residual, excess, size, weight};
use crate::tuning::score::*;

impl Objective {
    /// Of a recording that has run to `until`.
    pub fn assess(&self, scene: &Scene, recording: &Recording, until: f64) -> Assessment {
        let mut assessment = match self.goal().motion.as_deref() {
            Some(condition) => motion::assess(self, condition, scene, recording),
            None => self.assess_moment(scene, recording, until),
        };
        if self.is_pin {
            for residual in &mut assessment.residuals {
                (residual.weight, residual.excess) =
                    (residual.weight * PIN_WEIGHT, residual.excess * PIN_WEIGHT);
            }
        }
        assessment
    }

    fn assess_moment(&self, scene: &Scene, recording: &Recording, until: f64) -> Assessment {
        let goal = self.goal();
        // A broad goal that is met needs no holding: the miss will show if a step loses it.
        let is_broad = self.is_avoid()
            || !self.has_target() && !goal.events.has_moment() && goal.events.breakage.during.is_none();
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
            event::assess(&self.judge, scene, recording, &verdict, &mut assessment);
        }
        if !(self.is_avoid() && verdict.met) {
            breakage::assess(&self.judge, self.is_avoid(), scene, recording, &mut assessment);
        }
        assessment
    }

    fn assess_want(&self, scene: &Scene, recording: &Recording, verdict: &Verdict, into: &mut Assessment) {
        let (goal, body) = (self.goal().of_body(verdict.body), verdict.body);
        let radius = size(scene, body);
        let clearance = |other, excess| Residual {
            body,
            time: verdict.time,
            measure: Measure::Clearance(other),
            weight: 1.0,
            excess: Vector3::x() * excess,
            slack: 0.0,
        };
        let progress = |hits: &Hits| hits.progress(body, recording.touches(), self.judge.window());
        let steps = goal.hits.as_ref().filter(|_| !goal.events.has_moment()).map_or(0, |hits| match hits {
            Hits::Any { times, .. } => progress(hits).abs_diff(progress(hits).clamp(times[0], times[1])),
            Hits::InOrder(order) => order.len().saturating_sub(progress(hits)),
        });
        into.lacking = u32::try_from(steps).unwrap_or(u32::MAX).min(1 << 16);
        if verdict.crux != Crux::NotYet {
            let related = |index| self.relation_residual(index, scene, recording, body, verdict.time);
            into.residuals.extend((0..goal.relations.len()).map(related));
        }
        match verdict.crux {
            Crux::Apart { other, clearance: gap } | Crux::Astray { other, clearance: gap, .. } => {
                into.residuals.push(clearance(other, gap.max(0.0) + ROOM * radius))
            }
            Crux::Hits(_) | Crux::Motion(_) | Crux::Filled(_) | Crux::NotYet => {
                into.rough = radius * f64::from(into.lacking)
            }
            Crux::Condition { .. }
            | Crux::Relation { .. }
            | Crux::Bounces(_)
            | Crux::Turns(_)
            | Crux::Timing(_)
            | Crux::FirstBreak(_)
            | Crux::BreaksOn(_)
            | Crux::Pieces(_)
            | Crux::Seen(_) => {
                let state = recording.state(body, verdict.time);
                let residual = |index| self.condition_residual(index, body, radius, &state, verdict.time);
                into.residuals.extend((0..goal.conditions.len()).map(residual));
                // The moment of a hit slides only as far as keeps the two bodies touching.
                let struck = self.struck(recording, body, verdict.time).filter(|_| into.slides);
                into.residuals.extend(struck.map(|other| clearance(other, 0.0)));
            }
        }
    }

    /// Whether the body rests at the one moment of the goal, with an axis far from up where it should be up.
    fn is_toppled(&self, assessment: &Assessment, recording: &Recording, body: usize) -> bool {
        let (time, goal) = (assessment.time, self.goal().of_body(body));
        if assessment.met || !self.has_one_pose() || goal.others().next().is_some() {
            return false;
        }
        let state = recording.state(body, time);
        let is_off = |condition: &Condition| condition.is_toppled(&state, TOPPLED);
        Condition::Resting(true).margin(&state, time) >= 0.0 && goal.conditions.iter().any(is_off)
    }

    /// The miss at the moment when the body comes closest to settling as it should.
    fn assess_settling(&self, scene: &Scene, recording: &Recording, body: usize) -> Option<Assessment> {
        let (radius, conditions) = (size(scene, body), &self.goal().of_body(body).conditions);
        let [of_velocity, of_spin] = settle::weights(scene, radius)?;
        let residuals = |state: &BodyState, time: f64| {
            let state = *state;
            let poses = (0..conditions.len())
                .filter(|&index| !matches!(conditions[index].observable(), Observable::Activity));
            let motion =
                [(Measure::Velocity, of_velocity, state.velocity), (Measure::Spin, of_spin, state.spin)];
            let motion = motion.map(|(measure, weight, value)| Residual {
                body,
                time,
                measure,
                weight,
                excess: value * weight,
                slack: 0.0,
            });
            poses.map(move |index| self.condition_residual(index, body, radius, &state, time)).chain(motion)
        };
        let cost = |state: &BodyState, time| {
            residuals(state, time).map(|residual| residual.excess.norm_squared()).sum()
        };
        let time = settle::closest_moment(recording, body, self.window[1], &cost)?;
        let residuals = residuals(&recording.state(body, time), time).collect();
        Some(Assessment { time, slides: true, residuals, rough: UNSETTLED * radius, ..Assessment::default() })
    }

    fn assess_avoid(&self, scene: &Scene, recording: &Recording, verdict: &Verdict, into: &mut Assessment) {
        let (goal, body) = (self.goal().of_body(verdict.body), verdict.body);
        if verdict.met {
            return;
        }
        if let Crux::Condition { index, margin } = verdict.crux {
            let weight = weight(&goal.conditions[index], size(scene, body));
            let excess = Vector3::x() * (margin.abs() * weight + ROOM * size(scene, body));
            into.residuals.push(Residual {
                body,
                time: verdict.time,
                measure: Measure::Margin(index),
                weight,
                excess,
                slack: 0.0,
            });
        } else if let Crux::Relation { index, .. } = verdict.crux {
            into.residuals.push(self.relation_residual(index, scene, recording, body, verdict.time));
        } else if let (Crux::Hits(_), Some(hits)) = (verdict.crux, &goal.hits) {
            // A hit that is nearly a miss is a glancing one, and so a slow one.
            let unwanted = recording.impacts().iter().filter(|impact| {
                let named = hits.others().iter().any(|other| impact.bodies.contains(other));
                named
                    && impact.bodies.contains(&body)
                    && (self.window[0]..=self.window[1]).contains(&impact.time)
            });
            into.rough = unwanted.map(|impact| impact.speed * APPROACH_TIME).sum();
            into.lacking = 1;
        } else {
            into.rough = ROOM * size(scene, body) - verdict.margin;
        }
    }

    fn condition_residual(
        &self,
        index: usize,
        body: usize,
        radius: f64,
        state: &BodyState,
        time: f64,
    ) -> Residual {
        let condition = &self.goal().of_body(body).conditions[index];
        let weight = weight(condition, radius);
        let margin = condition.margin(state, time) * weight;
        let excess = excess(margin, condition.error(state, time).map(|error| error * weight), radius);
        Residual { body, time, measure: Measure::Error(index), weight, excess, slack: margin.max(0.0) }
    }

    /// What `body` strikes in the goal's bounce, or else the named body that it touches at this time.
    fn struck(&self, recording: &Recording, body: usize, time: f64) -> Option<usize> {
        if let Some(number) = self.goal().events.bounce {
            return self.judge.bounces(recording, body).get(number - 1).map(|bounce| bounce.other);
        }
        let touches = |other: &usize| {
            let mut now =
                recording.touches().iter().filter(|touch| (touch.start..=touch.end).contains(&time));
            now.any(|touch| touch.bodies.contains(&body) && touch.bodies.contains(other))
        };
        self.goal().hits.as_ref()?.others().iter().copied().find(touches)
    }
}
