//! The bodies that are hidden, or locked against selection and editing.
//!
//! These are ways to see and reach a large shot. They are no part of it, and change neither its motion nor an export.

use std::collections::HashSet;

use super::{Item, Session};
use crate::stage::Stage;

/// Each is a set of names. That of a group of copies, or of a ragdoll, stands for all of its bodies.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Visibility {
    pub hidden: HashSet<String>,
    pub locked: HashSet<String>,
    /// What is hidden only until the isolation ends. A body that is added meanwhile is not among them.
    pub isolated_from: HashSet<String>,
}

fn holds(names: &HashSet<String>, stage: &Stage, body: usize) -> bool {
    !names.is_empty()
        && (names.contains(&stage.shot.bodies[body].name)
            || stage.family(body).is_some_and(|family| names.contains(&family.name)))
}

impl Session {
    /// Whether a body of what is drawn has been hidden.
    pub fn is_hidden(&self, body: usize) -> bool {
        let Visibility { hidden, isolated_from, .. } = &self.visibility;
        [hidden, isolated_from].into_iter().any(|names| holds(names, self.scene(), body))
    }

    pub fn is_locked(&self, item: &Item) -> bool {
        let (Item::Body(name), locked) = (item, &self.visibility.locked) else { return false };
        locked.contains(name) || self.stage.body_named(name).is_some_and(|it| holds(locked, &self.stage, it))
    }
}
