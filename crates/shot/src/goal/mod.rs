//! Goals: what a world must do, and must not.

mod condition;
mod hits;
mod region;

use manyworlds_physics::BodyState;

pub use condition::{Condition, RESTING_SPEED, RESTING_SPIN, Target};
pub use hits::Hits;
pub use region::Region;

/// One `[[want]]`, `[[avoid]]` or `[[key]]`.
///
/// It *happens* to a body if all of its conditions hold at one moment of its window; with `hits`, that must
/// also be one of [`Hits::moments`]. A world meets a want or a key if it happens to any of the bodies (to
/// all, each at its own moment, with [`Group::All`]), and meets an avoid if that is not so.
#[derive(Clone, Debug)]
pub struct Goal {
    pub kind: GoalKind,
    /// Its place among the file's tables of its kind, from 0.
    pub index: usize,
    pub name: Option<String>,
    /// Its name, or else its kind, bodies and conditions in a few words: `want die: up, resting at the end`.
    pub label: String,
    /// A goal that is switched off is kept in the file, and asks nothing.
    pub enabled: bool,
    /// At least one; a key has exactly one.
    pub bodies: Vec<usize>,
    pub group: Group,
    pub when: When,
    /// Empty only with `hits`. A key at `"end"` has `Resting(true)` among them.
    pub conditions: Vec<Condition>,
    pub hits: Option<Hits>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GoalKind {
    Want,
    Avoid,
    Key,
}

impl GoalKind {
    pub const ALL: [Self; 3] = [Self::Want, Self::Avoid, Self::Key];

    /// The name of its tables in a file.
    pub fn word(self) -> &'static str {
        match self {
            Self::Want => "want",
            Self::Avoid => "avoid",
            Self::Key => "key",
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
    /// The least of the conditions' margins, each in metres by its [`Condition::weight`]: not negative when
    /// all hold, and infinite when there are none. It is the same for a want and an avoid.
    pub fn margin(&self, state: &BodyState, time: f64) -> f64 {
        let margins = self.conditions.iter().map(|it| it.margin(state, time) * it.weight());
        margins.fold(f64::INFINITY, f64::min)
    }
}
