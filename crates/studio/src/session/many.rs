//! Many things selected at once.
//!
//! [`Session::selected`] is the active one: the last to be picked, whose values the inspector shows.

use std::sync::{Arc, Weak};

use eframe::egui::util::hash;
use indexmap::IndexSet;

use super::{Item, Mark, Session};
use crate::stage::{Family, Stage};

#[derive(Default)]
pub struct Selection {
    /// In the order in which they were picked. They count only while the last is the session's active item.
    items: IndexSet<Item>,
    /// Their bodies on that stage, which every panel asks for on every frame.
    bodies: Vec<usize>,
    stage: Weak<Stage>,
    /// A hash of the items.
    key: u64,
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

    pub fn has_many_selected(&self) -> bool {
        self.many().is_some_and(|items| items.len() > 1)
    }

    /// It changes whenever the selection does.
    pub fn selection_key(&self) -> u64 {
        self.many().map_or_else(|| hash(&self.selected), |_| self.selection.key)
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
        self.selection =
            Selection { key: hash(Vec::from_iter(&picked)), items: picked, ..Selection::default() };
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

    /// Adds these, or takes them out if all are selected. One copy can be taken out of its selected group.
    pub fn toggle_selected(&mut self, items: &[Item]) {
        let family =
            |item: &Item| self.stage.family(*self.bodies_of(item).first()?).filter(|it| it.ragdoll.is_none());
        let whole = items.first().and_then(family).map(|family| Item::Body(family.name.clone()));
        if let Some(whole) = whole.filter(|whole| self.is_selected(whole) && !items.contains(whole)) {
            let copies = Vec::from_iter(self.bodies_of(&whole).into_iter().map(|body| self.item_of(body)));
            self.deselect(|_, item| *item == whole);
            self.select_more(copies);
        }
        if items.iter().all(|item| self.is_selected(item)) {
            let dropped = IndexSet::<_>::from_iter(items);
            self.deselect(|_, item| dropped.contains(item));
        } else {
            self.select_more(items.iter().cloned());
        }
    }

    /// Whether a click or a box can take a body of the shot.
    pub fn is_pickable(&self, body: usize) -> bool {
        !self.is_hidden(body) && !self.is_marked(Mark::Locked, body)
    }

    /// The fewest items for these bodies: a figure for any of its limbs, and a fractured body or a group of
    /// copies for all of them.
    pub fn items_of(&self, bodies: impl IntoIterator<Item = usize>) -> Vec<Item> {
        let bodies = IndexSet::<_>::from_iter(bodies);
        let is_whole =
            |family: &&Family| family.ragdoll.is_some() || family.bodies.iter().all(|it| bodies.contains(it));
        let whole = IndexSet::<_>::from_iter(self.stage.families.iter().filter(is_whole).map(|it| &it.name));
        let uncut =
            self.stage.fractured().iter().filter(|it| it.pieces.clone().all(|it| bodies.contains(&it)));
        let uncut = IndexSet::<usize>::from_iter(uncut.flat_map(|it| it.pieces.clone()));
        let item = |&body: &usize| match self.stage.family(body).filter(|it| whole.contains(&it.name)) {
            Some(family) => Item::Body(family.name.clone()),
            None if uncut.contains(&body) => self.uncut_item(body),
            None => self.item_of(body),
        };
        IndexSet::<_>::from_iter(bodies.iter().map(item)).into_iter().collect()
    }

    /// Selects every body that can be picked, but for these. A plane is everywhere, and is left out too.
    pub fn select_all_but(&mut self, left_out: &[usize]) {
        let left_out = IndexSet::<_>::from_iter(self.stage.with_limbs(left_out));
        let is_taken = |&body: &usize| {
            self.stage.props[body].bounds.is_some() && self.is_pickable(body) && !left_out.contains(&body)
        };
        self.select(self.items_of((0..self.stage.props.len()).filter(is_taken)));
    }

    /// Does something as if this item alone were selected.
    pub fn with_only<R>(&mut self, item: &Item, act: impl FnOnce(&mut Self) -> R) -> R {
        let kept = (std::mem::replace(&mut self.selected, item.clone()), std::mem::take(&mut self.selection));
        let result = act(self);
        (self.selected, self.selection) = kept;
        result
    }

    /// Makes all the edits of `act` as one, under this label.
    pub fn together(&mut self, label: &str, act: impl FnOnce(&mut Self)) {
        let is_first = self.document.gather();
        act(self);
        if is_first {
            self.document.write_gathered(label);
        }
    }

    /// Brings the selection up to date with the active item and the stage, and drops what an edit has taken away.
    pub(super) fn tidy_selection(&mut self) {
        let is_stale = self.selection.stage.as_ptr() != Arc::as_ptr(&self.stage);
        if self.selection.items.last().unwrap_or(&Item::Shot) != &self.selected {
            self.select([self.selected.clone()]);
        } else if is_stale && self.is_built() && self.problem.is_none() {
            self.forget_marks_of_the_deleted();
            self.deselect(|session, item| {
                session.bodies_of(item).is_empty() && session.table_of(item).is_none()
            });
        }
    }
}
