//! Goals: what a world must do, and must not.

mod bounds;
mod breakage;
mod condition;
mod events;
mod follow;
mod formation;
mod hits;
mod hoop;
mod motion;
mod observable;
pub mod offset;
mod region;
mod relation;
mod sight;
mod turns;

use std::any::Any;
use std::sync::Arc;

use manyworlds_physics::BodyState;

pub use bounds::{ExcludedVolume, RotationCone, StateBounds};
pub use breakage::{BreakOutcome, Breakage};
pub use condition::{Condition, PoseTarget, RESTING_SPEED, RESTING_SPIN, rests};
pub use events::{Bounce, Events};
pub use follow::{Follow, PathMark};
pub use formation::{Formation, Occupant};
pub use hits::Hits;
pub use hoop::Hoop;
pub use motion::{Attractor, Fit, MotionCondition, MotionScore};
pub use observable::Observable;
pub use region::Region;
pub use relation::{Relation, RelationKind};
pub use sight::{FacingTarget, Sight, Spot};
pub use turns::Turns;

use crate::Diagnostic;

/// One `[[want]]`, `[[avoid]]`, `[[key]]`, `[[follow]]` or `[[formation]]`.
///
/// It *happens* to a body if all of its conditions hold at one moment of its window; with `hits`, that must
/// also be one of [`Hits::moments`]. Its [`Events`] must come about too. A world meets a want or a key if it happens to any of the bodies (to
/// all, each at its own moment, with [`Group::All`]), and meets an avoid if that is not so.
#[derive(Clone, Debug, PartialEq)]
pub struct Goal {
    pub kind: GoalKind,
    /// Its place among the file's tables of its kind, from 0.
    pub index: usize,
    pub name: Option<String>,
    /// Its name, or else its kind, bodies and conditions in a few words: `want die: up, resting at the end`.
    pub label: String,
    /// A goal that is switched off is kept in the file, and asks nothing.
    pub enabled: bool,
    /// At least one.
    pub bodies: Vec<usize>,
    pub group: Group,
    pub when: When,
    /// Empty only with `relations`, `hits`, `events`, a `sight` or a `motion`. A key at `"end"` has `Resting(true)` among them.
    pub conditions: Vec<Condition>,
    pub relations: Vec<Relation>,
    pub hits: Option<Hits>,
    pub events: Events,
    /// It must hold at the same moment as the conditions.
    pub sight: Option<Sight>,
    /// A goal that has one asks nothing else, and of one body.
    pub motion: Option<Arc<dyn MotionCondition>>,
    /// A goal that has one is met when each place has a body of its own that meets the conditions.
    pub formation: Option<Arc<Formation>>,
    /// Where it asks something different of each body, as a row does, there is a goal here for each, and only those
    /// are judged. They differ from it in no more than their time, their relations and their conditions' values.
    pub members: Vec<Goal>,
    /// The seconds on screen from each member's time to the next's.
    pub every: Option<f64>,
    /// Of keys in its table that have no effect.
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GoalKind {
    Want,
    Avoid,
    Key,
    Follow,
    Formation,
}

impl GoalKind {
    pub const ALL: [Self; 5] = [Self::Want, Self::Avoid, Self::Key, Self::Follow, Self::Formation];

    /// The name of its tables in a file.
    pub fn word(self) -> &'static str {
        match self {
            Self::Want => "want",
            Self::Avoid => "avoid",
            Self::Key => "key",
            Self::Follow => "follow",
            Self::Formation => "formation",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Any,
    All,
}

/// When a goal's conditions may hold. Times are within the shot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum When {
    Anytime,
    At(f64),
    End,
    /// At any one moment of these.
    During([f64; 2]),
}

impl When {
    /// The first and last moment, in a shot of this duration. They may be equal.
    pub fn window(self, duration: f64) -> [f64; 2] {
        match self {
            Self::Anytime => [0.0, duration],
            Self::At(time) => [time, time],
            Self::End => [duration, duration],
            Self::During(window) => window,
        }
    }
}

impl Goal {
    /// A key with no name or place in a file, which asks for these conditions alone.
    pub fn key(body: usize, when: When, conditions: Vec<Condition>) -> Self {
        Self {
            kind: GoalKind::Key,
            index: 0,
            name: None,
            label: String::new(),
            enabled: true,
            bodies: vec![body],
            group: Group::Any,
            when,
            conditions,
            relations: Vec::new(),
            hits: None,
            events: Events::default(),
            sight: None,
            motion: None,
            formation: None,
            members: Vec::new(),
            every: None,
            warnings: Vec::new(),
        }
    }

    /// What it asks for, in the words of a file, but for its hits and relations.
    pub fn words(&self) -> Vec<String> {
        let Events { bounce, bounces, settles, turns, breakage } = self.events;
        let count = bounces.map(|count| match count {
            [1, 1] => "bounces once".into(),
            [least, usize::MAX] => format!("bounces {least} times or more"),
            [least, most] if least == most => format!("bounces {least} times"),
            [least, most] => format!("bounces {least} to {most} times"),
        });
        let conditions =
            self.conditions.iter().map(Condition::word).chain(self.sight.as_ref().map(Sight::word));
        let moment = bounce.map(|number| format!("bounce {number}")).or(settles.then(|| "settles".into()));
        let counts = count.into_iter().chain(turns.as_ref().map(Turns::phrase)).chain(breakage.words());
        let mut words = Vec::from_iter(counts.chain(conditions.map(String::from)).chain(moment));
        words.dedup();
        words
    }

    /// What it asks about other bodies, whose names `name` gives.
    pub fn words_about_others<'a>(&self, name: impl Fn(usize) -> &'a str) -> Vec<String> {
        let mut words = Vec::from_iter(self.relations.iter().map(|it| it.phrase(name(it.other))));
        let is_row = |relation: &Relation| matches!(relation.kind, RelationKind::Row(_));
        if self.members.iter().any(|member| member.relations.iter().any(is_row)) {
            words.push("in a row".into());
        }
        // Being on top of a body says that the two touch.
        let is_said = self.relations.iter().any(|it| matches!(it.kind, RelationKind::Over { .. }));
        words.extend(self.hits.iter().filter(|_| !is_said).map(|hits| {
            let (others, between) =
                (hits.others(), if matches!(hits, Hits::InOrder(_)) { " then " } else { " or " });
            let names = Vec::from_iter(others.iter().take(4).map(|&body| name(body)));
            format!("hits {}{}", names.join(between), if others.len() > 4 { ", …" } else { "" })
        }));
        words.extend(self.every.map(|_| "one after another".into()));
        words
    }

    /// The bodies that it names beside its own: those to hit, and those that its relations are to.
    pub fn others(&self) -> impl Iterator<Item = usize> {
        let hit = self.hits.iter().flat_map(Hits::others).copied();
        hit.chain(self.relations.iter().map(|relation| relation.other))
    }

    /// Whether a place in the world can be written into it: one that no other body or member has a say in.
    pub fn is_placed_alone(&self) -> bool {
        self.relations.is_empty() && self.members.is_empty()
    }

    /// What it asks of one of its bodies: that one's member, or else itself.
    pub fn of_body(&self, body: usize) -> &Self {
        self.members.iter().find(|member| member.bodies == [body]).unwrap_or(self)
    }

    /// The path of a `[[follow]]`.
    pub fn follow(&self) -> Option<&Follow> {
        (self.motion.as_deref()? as &dyn Any).downcast_ref()
    }

    /// What its conditions together imply of a body's state.
    pub fn bounds(&self) -> StateBounds {
        let related = self.relations.iter().map(|_| Observable::Position);
        let mut bounds =
            StateBounds::reading(self.conditions.iter().map(Condition::observable).chain(related));
        self.conditions.iter().for_each(|condition| condition.confine(&mut bounds));
        bounds
    }

    /// What its conditions together ask of the pose.
    pub fn pose(&self) -> PoseTarget<'_> {
        self.conditions.iter().map(Condition::pose).fold(PoseTarget::default(), |all, one| PoseTarget {
            position: all.position.or(one.position),
            spot: all.spot.or(one.spot),
            rotation: all.rotation.or(one.rotation),
            up: all.up.or(one.up),
        })
    }

    /// It without its kind, name and place in a file. Goals that are then equal happen in the same worlds.
    pub fn anonymous(&self) -> Self {
        let (name, label, warnings) = Default::default();
        let members = self.members.iter().map(Self::anonymous).collect();
        Self { kind: GoalKind::Want, index: 0, enabled: true, name, label, warnings, members, ..self.clone() }
    }

    /// Whether it asks for nothing but its conditions.
    pub fn is_plain(&self) -> bool {
        self.hits.is_none() && self.has_only_conditions_and_hits()
    }

    pub fn has_only_conditions_and_hits(&self) -> bool {
        let is_alone = self.relations.is_empty() && self.members.is_empty() && self.formation.is_none();
        is_alone && self.events.is_empty() && self.sight.is_none() && self.motion.is_none()
    }

    /// Whether it filters worlds. Keys and formations are for `solve`: sampling all but never meets one.
    pub fn is_criterion(&self) -> bool {
        self.enabled && !matches!(self.kind, GoalKind::Key | GoalKind::Formation)
    }

    /// Whether one body of several meets it, so that a report should say which.
    pub fn has_choice(&self) -> bool {
        self.bodies.len() > 1
            && self.group == Group::Any
            && !matches!(self.kind, GoalKind::Avoid | GoalKind::Formation)
            && !self.is_only_about_breaking()
    }

    /// Whether all that it asks is asked of its bodies together.
    pub fn is_only_about_breaking(&self) -> bool {
        let others = Events { breakage: Breakage::default(), ..self.events };
        let asks_of_one = !self.conditions.is_empty()
            || !self.relations.is_empty()
            || self.hits.is_some()
            || self.sight.is_some();
        !self.events.breakage.is_empty() && others.is_empty() && !asks_of_one
    }

    /// The least of the conditions' margins, each in metres by its [`Observable::weight`]: not negative when
    /// all hold, and infinite when there are none. It is the same for a want and an avoid.
    pub fn margin(&self, state: &BodyState, time: f64) -> f64 {
        let margins = self.conditions.iter().map(|it| it.margin(state, time) * it.observable().weight());
        margins.fold(f64::INFINITY, f64::min)
    }
}
