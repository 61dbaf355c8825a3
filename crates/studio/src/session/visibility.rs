//! The bodies that are hidden, or locked against selection and editing.
//!
//! These are ways to see and reach a large shot. They are no part of it, and change neither its motion nor an export.

use std::collections::HashSet;

use super::{Item, Playing, Session};
use crate::render::Lines;
use crate::stage::Stage;

/// Each is a set of names. That of a group of copies, or of a ragdoll, stands for all of its bodies.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Visibility {
    pub hidden: HashSet<String>,
    pub locked: HashSet<String>,
    /// What is hidden only until the isolation ends. A body that is added meanwhile is not among them.
    pub isolated_from: HashSet<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Hidden,
    Locked,
}

impl Visibility {
    pub fn is_isolating(&self) -> bool {
        !self.isolated_from.is_empty()
    }

    pub fn hides_any(&self) -> bool {
        self.is_isolating() || !self.hidden.is_empty()
    }
}

fn holds(names: &HashSet<String>, stage: &Stage, body: usize) -> bool {
    !names.is_empty()
        && (names.contains(&stage.shot.bodies[body].name)
            || stage.family(body).is_some_and(|family| names.contains(&family.name)))
}

impl Session {
    /// Whether a body of what is drawn has been hidden.
    pub fn is_hidden(&self, body: usize) -> bool {
        self.visibility.hides_any() && self.hides(self.scene(), body)
    }

    /// A world's paths, without those of hidden bodies.
    pub fn paths_in_sight(&self, world: &Playing) -> Lines {
        let (stage, paths) = (&world.stage, &world.paths);
        let seen = Vec::from_iter(stage.leading().iter().copied().filter(|&body| !self.hides(stage, body)));
        if seen.len() == stage.leading().len() {
            return paths.clone();
        }
        stage.path_lines(&world.motion, &seen, paths.width, paths.tint)
    }

    fn hides(&self, stage: &Stage, body: usize) -> bool {
        holds(&self.visibility.hidden, stage, body) || holds(&self.visibility.isolated_from, stage, body)
    }

    /// Of one of the document's bodies.
    pub fn is_marked(&self, mark: Mark, body: usize) -> bool {
        match mark {
            Mark::Hidden => self.hides(&self.stage, body),
            Mark::Locked => holds(&self.visibility.locked, &self.stage, body),
        }
    }

    pub fn is_locked(&self, item: &Item) -> bool {
        let (Item::Body(name), locked) = (item, &self.visibility.locked) else { return false };
        locked.contains(name) || self.stage.body_named(name).is_some_and(|it| holds(locked, &self.stage, it))
    }

    /// Hides or locks these, which lets go of them, or else shows or unlocks them.
    pub fn set_mark(&mut self, mark: Mark, items: &[Item], is_on: bool) {
        let stage = self.stage.clone();
        let bodies = Vec::from_iter(items.iter().flat_map(|item| self.bodies_of(item)));
        let bodies = HashSet::<usize>::from_iter(stage.with_limbs(&bodies));
        let is_marked = |names: &HashSet<String>, body| {
            if bodies.contains(&body) { is_on } else { holds(names, &stage, body) }
        };
        let marked = |names| self.names_for((0..stage.props.len()).filter(|&body| is_marked(names, body)));
        let mut new = self.visibility.clone();
        match mark {
            Mark::Locked => new.locked = marked(&self.visibility.locked),
            Mark::Hidden => new.hidden = marked(&self.visibility.hidden),
        }
        if mark == Mark::Hidden && !is_on {
            new.isolated_from = marked(&self.visibility.isolated_from);
        }
        self.visibility = new;
        if is_on {
            self.deselect(|session, item| session.bodies_of(item).iter().any(|body| bodies.contains(body)));
        }
    }

    /// Shows only the selection and the planes, or ends that.
    pub fn toggle_isolation(&mut self) {
        let kept = HashSet::<usize>::from_iter(self.stage.with_limbs(&self.selected_bodies()));
        let is_put_away = |body: &usize| {
            !self.visibility.is_isolating()
                && !kept.contains(body)
                && self.stage.props[*body].bounds.is_some()
        };
        self.visibility.isolated_from = self.names_for((0..self.stage.props.len()).filter(is_put_away));
    }

    /// A family's own name is used only if all of it is meant, so a ragdoll's first body goes with the whole.
    fn names_for(&self, bodies: impl Iterator<Item = usize>) -> HashSet<String> {
        let mut bodies = HashSet::<usize>::from_iter(bodies);
        let mut names = HashSet::new();
        for family in &self.stage.families {
            if family.bodies.iter().all(|body| bodies.contains(body)) {
                family.bodies.iter().for_each(|body| _ = bodies.remove(body));
                names.insert(family.name.clone());
            } else if family.ragdoll.is_some() {
                bodies.remove(&family.bodies[0]);
            }
        }
        names.extend(bodies.into_iter().map(|body| self.shot().bodies[body].name.clone()));
        names
    }

    /// Or else a new body that is given a deleted one's name would be hidden or locked from the start.
    pub(super) fn forget_marks_of_the_deleted(&mut self) {
        let mut marks = std::mem::take(&mut self.visibility);
        for names in [&mut marks.hidden, &mut marks.locked, &mut marks.isolated_from] {
            names.retain(|name| self.stage.body_named(name).is_some() || self.family_named(name).is_some());
        }
        self.visibility = marks;
    }
}
