//! Many things selected at once.
//!
//! [`Session::selected`] is the active one: the last to be picked, whose values the inspector shows.

use std::sync::{Arc, Weak};

use indexmap::IndexSet;

use super::{Item, Session};
use crate::stage::Stage;

#[derive(Default)]
pub struct Selection {
    /// In the order in which they were picked. They count only while the last is the session's active item.
    items: IndexSet<Item>,
    /// Their bodies on that stage, which every panel asks for on every frame.
    bodies: Vec<usize>,
    stage: Weak<Stage>,
}

impl Session {
    fn many(&self) -> Option<&IndexSet<Item>> {
        Some(&self.selection.items).filter(|items| items.last() == Some(&self.selected))
    }

    /// All that is selected, in the order in which it was picked, so that the active one is last. The shot's own
    /// settings stand for nothing being selected, and are not among them.
    pub fn selected_items(&self) -> impl DoubleEndedIterator<Item = &Item> {
        let alone = Some(&self.selected).filter(|item| **item != Item::Shot && self.many().is_none());
        self.many().into_iter().flatten().chain(alone)
    }

    pub fn is_selected(&self, item: &Item) -> bool {
        self.selected == *item || self.many().is_some_and(|items| items.contains(item))
    }

    /// The bodies of all that is selected, in the same order, with each copy of a selected group of copies.
    pub fn selected_bodies(&self) -> Vec<usize> {
        if self.many().is_some() && self.selection.stage.as_ptr() == Arc::as_ptr(&self.stage) {
            return self.selection.bodies.clone();
        }
        IndexSet::<_>::from_iter(self.selected_items().flat_map(|item| self.bodies_of(item)))
            .into_iter()
            .collect()
    }

    /// Selects these and nothing else, apart from any that are locked. The last is the active one.
    pub fn select(&mut self, items: impl IntoIterator<Item = Item>) {
        let mut picked = IndexSet::new();
        for item in items.into_iter().filter(|item| *item != Item::Shot && !self.is_locked(item)) {
            picked.shift_remove(&item);
            picked.insert(item);
        }
        self.selected = picked.last().cloned().unwrap_or(Item::Shot);
        self.selection = Selection { items: picked, ..Selection::default() };
        (self.selection.bodies, self.selection.stage) = (self.selected_bodies(), Arc::downgrade(&self.stage));
    }

    pub fn select_more(&mut self, items: impl IntoIterator<Item = Item>) {
        let more = IndexSet::<_>::from_iter(items);
        let others = Vec::from_iter(self.selected_items().filter(|item| !more.contains(*item)).cloned());
        self.select(others.into_iter().chain(more));
    }

    pub fn deselect(&mut self, is_dropped: impl Fn(&Self, &Item) -> bool) {
        self.select(Vec::from_iter(self.selected_items().filter(|item| !is_dropped(self, item)).cloned()));
    }

    pub fn toggle_selected(&mut self, item: Item) {
        if self.is_selected(&item) { self.deselect(|_, it| *it == item) } else { self.select_more([item]) }
    }

    /// Brings the selection up to date with the active item and the stage, and drops what an edit has taken away.
    pub(super) fn tidy_selection(&mut self) {
        let is_stale = self.selection.stage.as_ptr() != Arc::as_ptr(&self.stage);
        if self.selection.items.last().unwrap_or(&Item::Shot) != &self.selected {
            self.select([self.selected.clone()]);
        } else if is_stale && self.is_built() && self.problem.is_none() {
            self.deselect(|session, item| {
                session.bodies_of(item).is_empty() && session.table_of(item).is_none()
            });
        }
    }
}
