//! What is selected, the table that holds it, and the bodies that it is about.

use std::collections::{BTreeSet, HashSet};

use manyworlds_physics::Joint;
use manyworlds_shot::Goal;
use toml_edit::Value;

use super::{Mark, Session};
use crate::stage::Family;

/// What can be selected.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    /// The shot's own settings.
    Shot,
    /// A body, a fractured one, or a group of copies. By name, since an imported body has no table until it is edited.
    Body(String),
    /// Any other table, by its kind and its place among those.
    Table(&'static str, usize),
}

impl Item {
    pub fn of(goal: &Goal) -> Self {
        Self::Table(goal.kind.word(), goal.index)
    }
}

impl Session {
    /// The path of an item's table. A copy has its group's table, and a limb has its ragdoll's.
    pub fn table_of(&self, item: &Item) -> Option<String> {
        match item {
            Item::Shot => Some(String::new()),
            Item::Body(name) => {
                let name = self.family_named(name).map_or(name, |family| &family.name);
                // The built shot knows a body's table, which spares a search unless the text has changed since.
                let first = self.family_named(name).map(|family| family.bodies[0]);
                let table =
                    first.or(self.stage.body_named(name)).and_then(|body| self.shot().bodies[body].table);
                let name_of = |path: &str| self.document.value(path, "name").and_then(Value::as_str);
                let known =
                    table.map(|index| format!("body.{index}")).filter(|path| name_of(path) == Some(name));
                known.or_else(|| {
                    ["body", "ragdoll"].into_iter().find_map(|kind| self.document.named(kind, name))
                })
            }
            Item::Table(kind, index) => {
                Some(format!("{kind}.{index}")).filter(|path| self.document.get(path).is_some())
            }
        }
    }

    /// Finds a family by its own name, or by the name of one of its bodies.
    pub(super) fn family_named(&self, name: &str) -> Option<&Family> {
        let own = self.stage.families.iter().find(|family| family.name == name);
        let body =
            || self.stage.body_named(name).or_else(|| Some(self.stage.whole_named(name)?.pieces.start));
        own.or_else(|| self.stage.family(body()?))
    }

    /// The family that is selected, or that the selected body is of.
    pub fn selected_family(&self) -> Option<&Family> {
        let Item::Body(name) = &self.selected else { return None };
        self.family_named(name)
    }

    /// The kind of table that holds an item, or would. It is empty for the shot's own settings.
    pub fn kind_of(&self, item: &Item) -> &'static str {
        match item {
            Item::Shot => "",
            Item::Body(_) if self.layer_of(item).is_some() => "layer",
            Item::Body(name) if self.family_named(name).is_some_and(|it| it.ragdoll.is_some()) => "ragdoll",
            Item::Body(_) => "body",
            Item::Table(kind, _) => kind,
        }
    }

    /// All that the tables of these items give a name: a body, or a family and each of its bodies.
    pub(super) fn names_given<'a>(&self, items: impl IntoIterator<Item = &'a Item>) -> HashSet<String> {
        let mut names = HashSet::new();
        for item in items {
            let Item::Body(name) = item else { continue };
            if let Some(family) = self.family_named(name).filter(|_| !names.contains(name)) {
                let bodies = family.bodies.iter().map(|&body| &self.shot().bodies[body]);
                names.extend(bodies.flat_map(|body| [body.name.clone(), body.uncut().name.clone()]));
                names.extend([family.name.clone(), format!("{}.*", family.name)]);
            }
            names.insert(name.clone());
        }
        names
    }

    /// The same, with each group that has no other members.
    pub(super) fn names_and_groups<'a>(&self, items: impl IntoIterator<Item = &'a Item>) -> HashSet<String> {
        let (mut names, shot) = (self.names_given(items), self.shot());
        for group in &shot.groups {
            if group.bodies.iter().all(|&body| names.contains(&shot.bodies[body].name)) {
                names.insert(group.name.clone());
            }
        }
        names
    }

    pub fn item_of(&self, body: usize) -> Item {
        Item::Body(self.shot().bodies[body].name.clone())
    }

    /// The body that is active.
    pub fn selected_body(&self) -> Option<usize> {
        let Item::Body(name) = &self.selected else { return None };
        self.stage.body_named(name)
    }

    /// An item's own body, or each of its pieces or copies.
    pub fn bodies_of(&self, item: &Item) -> Vec<usize> {
        let Item::Body(name) = item else { return Vec::new() };
        let copies = || self.family_named(name).map(|family| family.bodies.clone());
        let pieces = || self.stage.whole_named(name).map(|whole| whole.pieces.clone().collect());
        self.stage.body_named(name).map(|body| vec![body]).or_else(pieces).or_else(copies).unwrap_or_default()
    }

    pub fn selected_goal(&self) -> Option<&Goal> {
        self.shot().goals.iter().find(|goal| Item::of(goal) == self.selected)
    }

    /// The joint of a `[[joint]]` table. In the blueprint these follow the imported joints and those of ragdolls.
    pub fn own_joint(&self, index: usize) -> Option<&Joint> {
        let joints = &self.shot().scene.blueprint().joints;
        joints.get((joints.len() + index).checked_sub(self.document.count("joint"))?)
    }

    /// The bodies whose paths are drawn and measured: those of the selection, or else all that lead.
    pub fn watched_bodies(&self) -> Vec<usize> {
        let mut bodies =
            self.selected_goal().map_or_else(|| self.selected_bodies(), |goal| goal.bodies.clone());
        bodies.retain(|&body| self.stage.props[body].moves);
        if bodies.is_empty() {
            bodies.extend(self.stage.leading().iter().filter(|&&body| !self.is_marked(Mark::Hidden, body)));
        }
        if bodies.is_empty() { self.stage.leading().to_vec() } else { bodies }
    }

    /// The body that a new goal, joint or force is about.
    pub fn subject(&self) -> Option<usize> {
        let is_simulated = |&body: &usize| self.stage.props[body].released.is_some();
        let rest = || self.watched_bodies().into_iter().chain(self.stage.leading().iter().copied());
        let active = self.selected_body().filter(is_simulated);
        active.or_else(|| self.featured().into_iter().chain(rest()).find(is_simulated))
    }

    /// What a new goal calls a body. Any copy will do for it, unless this one is selected.
    pub fn name_in_goals(&self, body: usize) -> Value {
        let is_any = |family: &&Family| family.ragdoll.is_none() && self.selected_body() != Some(body);
        self.stage.family(body).filter(is_any).map_or(&self.shot().bodies[body].name, |it| &it.name).into()
    }

    /// What a goal calls these bodies: one name, or a list.
    pub(super) fn names_value(&self, bodies: &[usize]) -> Value {
        let names = self.names_of(bodies);
        if let [only] = names[..] { only.into() } else { Value::from_iter(names) }
    }

    /// The bodies' names. A group whose bodies are all there is named in their place.
    pub fn names_of(&self, bodies: &[usize]) -> Vec<&str> {
        let (mut left, mut names) = (BTreeSet::from_iter(bodies), Vec::new());
        for group in &self.shot().groups {
            if group.bodies.iter().all(|body| left.contains(body)) {
                group.bodies.iter().for_each(|body| _ = left.remove(body));
                names.push(group.name.as_str());
            }
        }
        names.extend(left.into_iter().map(|&body| self.shot().bodies[body].name.as_str()));
        names
    }
}
