//! The groups that bodies join by their `group` key.

use std::collections::HashSet;

use indexmap::IndexSet;
use manyworlds_shot::BodyGroup;

use super::author::fresh_name;
use super::{Item, Session};
use crate::Error;
use crate::document::edit::Edit;
use crate::document::references::{self, BODIES};

impl Session {
    /// Whether it is not just the copies of one table, the pieces of one body, or the limbs of a ragdoll.
    pub fn is_named_group(&self, group: &BodyGroup) -> bool {
        self.stage
            .family(group.bodies[0])
            .is_none_or(|family| family.name != group.name.trim_end_matches(".*"))
            && self.stage.whole_named(&group.name).is_none()
    }

    pub(super) fn named_groups(&self) -> impl Iterator<Item = &BodyGroup> {
        self.shot().groups.iter().filter(|group| self.is_named_group(group))
    }

    /// The group of which the selection is all, and no more.
    pub fn selected_group(&self) -> Option<&BodyGroup> {
        let bodies = self.selected_bodies();
        let group =
            self.named_groups().find(|group| bodies.first().is_some_and(|it| group.bodies.contains(it)))?;
        let is_same = group.bodies.len() == bodies.len() && {
            let mut pair = [group.bodies.clone(), bodies];
            pair.iter_mut().for_each(|bodies| bodies.sort_unstable());
            pair[0] == pair[1]
        };
        is_same.then_some(group)
    }

    /// Adds the rest of each group, and of each family, that a selected body is in.
    pub fn select_groups(&mut self) {
        let selected = HashSet::<usize>::from_iter(self.selected_bodies());
        let groups = self.shot().groups.iter().map(|group| &group.bodies);
        let groups = groups.chain(self.stage.families.iter().map(|family| &family.bodies));
        let touched = groups.filter(|bodies| bodies.iter().any(|body| selected.contains(body)));
        let members = touched.flatten().copied().filter(|&body| self.is_pickable(body));
        self.select(self.items_of(members.chain(self.selected_bodies())));
    }

    pub fn fresh_group(&self) -> String {
        fresh_name("group", |name| self.shot().is_taken(name))
    }

    /// Puts the selected bodies in a new group, or else takes them out of theirs.
    pub fn regroup(&mut self, is_joining: bool) {
        let items =
            Vec::from_iter(self.selected_items().filter(|item| self.kind_of(item) == "body").cloned());
        // A group ends with its last member, and what named it would then name nothing.
        let (own, all) = (self.names_given(&items), self.names_and_groups(&items));
        let named = self.document.toml().map(|toml| references::named(toml.as_item(), BODIES));
        if let Some(name) = named.iter().flatten().find(|name| all.contains(*name) && !own.contains(*name)) {
            let why =
                format!("the group “{name}” would be left empty, and a goal, a pair or a force names it");
            return self.jobs.report(Error::Refused(why));
        }
        let group = self.fresh_group();
        let tables = items.iter().filter_map(|item| {
            let Item::Body(name) = item else { return None };
            Some(self.family_named(name).map_or(name, |family| &family.name).clone())
        });
        let names = IndexSet::<String>::from_iter(tables);
        self.document.seal();
        self.together(if is_joining { "group" } else { "ungroup" }, |session| {
            for name in names {
                if is_joining {
                    session.edit_body("", &name, |path| vec![Edit::set(path, "group", group.as_str())]);
                } else if let Some(path) = session.table_of(&Item::Body(name)) {
                    session.document.edit("", [Edit::remove(&path, "group")]);
                }
            }
        });
    }

    /// Renames it wherever it is named.
    pub fn rename_group(&mut self, old: &str, new: &str) {
        let Some(mut toml) = self.document.toml().cloned() else { return };
        if self.shot().bodies_named(new).is_ok() {
            return self.jobs.report(Error::Refused(format!("a body or a group is already named “{new}”")));
        }
        let keys = [BODIES, &["group"]].concat();
        references::respell(&mut toml, &keys, |name| {
            manyworlds_formats::same_name(name, old).then(|| new.into())
        });
        self.document.change("rename", |now| now.text = toml.to_string().into());
    }
}
