//! All that the artist can undo and save: the shot's text, the world in view, and the takes.

pub mod edit;
pub mod project;
pub mod recovery;
pub mod references;
mod ties;
pub mod watch;

use std::sync::Arc;

use manyworlds_formats::same_name;
use manyworlds_shot::{MotionSignature, Shot};
use manyworlds_worlds::{Motion, Recipe, Worlds};
use toml_edit::{DocumentMut, InlineTable, Item, Value};

use crate::Error;
use edit::Edit;
use ties::Ties;

/// The most steps that can be undone.
const HISTORY: usize = 500;

/// A store of one world, at full precision, with the shot that made it.
#[derive(Clone, Debug)]
pub struct TakeStore(pub Arc<Worlds>);

impl TakeStore {
    /// Whether the two are the same world, though one may have been read back from a file.
    pub fn is_like(&self, other: &Self) -> bool {
        let about = |it: &Worlds| (it.shot().motion_key, it.replays(), it.recipe(0).ok());
        about(&self.0) == about(&other.0)
    }
}

impl PartialEq for TakeStore {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct SavedTake {
    pub name: String,
    pub world: TakeStore,
}

/// The world in view.
#[derive(Clone, Debug, PartialEq)]
pub struct ChosenWorld {
    pub title: String,
    pub recipe: Recipe,
    /// Its stored motion, if it has one.
    pub kept: Option<TakeStore>,
    /// The shot's setup when this was chosen. Under a setup that disagrees, the recipe would be another world.
    pub setup: Arc<MotionSignature>,
}

impl ChosenWorld {
    pub fn new(title: impl Into<String>, recipe: Recipe, shot: &Shot) -> Self {
        Self { title: title.into(), recipe, kept: None, setup: shot.setup.clone() }
    }

    pub fn as_written(shot: &Shot) -> Self {
        Self::new("As written", Recipe::as_written(), shot)
    }

    pub fn of_take(take: &SavedTake, shot: &Shot) -> Result<Self, Error> {
        let own = Self::new(&take.name, take.world.0.recipe(0)?, take.world.0.shot());
        Ok(Self { kept: Some(take.world.clone()), ..own.under(&shot.setup) })
    }

    /// The same choice in an edit of the shot.
    pub fn under(&self, setup: &Arc<MotionSignature>) -> Self {
        let mut choice = Self { setup: setup.clone(), ..self.clone() };
        choice.recipe.renumber(&self.setup, setup);
        choice
    }

    /// Its stored motion, if simulating would give another: the shot has been edited, or the engine upgraded.
    pub fn frozen(&self) -> Option<&Worlds> {
        let kept = &*self.kept.as_ref()?.0;
        (!kept.replays() || !kept.shot().setup.agrees_with(&self.setup)).then_some(kept)
    }

    /// The world's motion, and the shot that the motion belongs to. `simulate` is called unless it is stored.
    pub fn motion(
        &self,
        shot: &Arc<Shot>,
        simulate: impl FnOnce(&Self) -> Result<Motion, manyworlds_worlds::Error>,
    ) -> Result<(Arc<Shot>, Motion), Error> {
        Ok(match self.frozen() {
            Some(kept) if kept.shot().motion_key == shot.motion_key => (shot.clone(), kept.motion(0)?),
            Some(kept) => (kept.shot().clone(), kept.motion(0)?),
            None => (shot.clone(), simulate(self)?),
        })
    }

    pub fn keep(&self, shot: &Arc<Shot>) -> Result<TakeStore, Error> {
        match &self.kept {
            Some(kept) if self.frozen().is_some() => Ok(kept.clone()),
            _ => Ok(TakeStore(Arc::new(Worlds::takes(shot.clone(), vec![self.recipe.clone()])?))),
        }
    }
}

/// The document at one moment.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    pub text: Arc<str>,
    pub choice: Option<ChosenWorld>,
    pub takes: Vec<SavedTake>,
}

/// A crowd's text is a megabyte, and is compared with itself many times in each frame.
pub fn is_same_text(a: &Arc<str>, b: &Arc<str>) -> bool {
    Arc::ptr_eq(a, b) || a == b
}

impl PartialEq for Snapshot {
    fn eq(&self, other: &Self) -> bool {
        let Self { text, choice, takes } = self;
        is_same_text(text, &other.text) && (choice, takes) == (&other.choice, &other.takes)
    }
}

impl Snapshot {
    /// The chosen world, for as long as the shot moves as it did when that was chosen.
    pub fn choice(&self, shot: &Shot) -> Option<ChosenWorld> {
        self.choice.as_ref().filter(|it| it.setup.agrees_with(&shot.setup)).map(|it| it.under(&shot.setup))
    }
}

struct UndoStep {
    label: String,
    snapshot: Snapshot,
}

#[derive(Default)]
pub struct ShotDocument {
    now: Snapshot,
    /// `now.text`, parsed. It is `None` while the text is not TOML.
    toml: Option<DocumentMut>,
    undone: Vec<UndoStep>,
    done: Vec<UndoStep>,
    /// Steps that are too old to undo.
    forgotten: usize,
    /// Whether the last step is still being made, as in a drag.
    open: bool,
    /// While edits are gathered into one, whether there has been any. `toml` is then ahead of the text.
    gathering: Option<bool>,
    /// The joints as they were before those edits.
    ties: Ties,
    /// What is on disk, or was when the document was opened.
    pub saved: Snapshot,
}

impl ShotDocument {
    pub fn new(now: Snapshot) -> Self {
        Self { toml: now.text.parse().ok(), saved: now.clone(), now, ..Self::default() }
    }

    pub fn now(&self) -> &Snapshot {
        &self.now
    }

    pub fn is_changed(&self) -> bool {
        self.now != self.saved
    }

    pub fn toml(&self) -> Option<&DocumentMut> {
        self.toml.as_ref()
    }

    pub fn get(&self, path: &str) -> Option<&Item> {
        edit::get(self.toml()?, path)
    }

    pub fn value(&self, table: &str, key: &str) -> Option<&Value> {
        self.get(&edit::join(table, key))?.as_value()
    }

    /// A copy of the table at a path, however it is spelled.
    pub fn table(&self, path: &str) -> Option<InlineTable> {
        let Value::InlineTable(table) = self.get(path)?.clone().into_value().ok()? else { return None };
        Some(table)
    }

    /// The length of an array of tables, however it is spelled.
    pub fn count(&self, path: &str) -> usize {
        match self.get(path) {
            Some(Item::ArrayOfTables(tables)) => tables.len(),
            item => item.and_then(Item::as_array).map_or(0, |array| array.len()),
        }
    }

    /// The path of the table that has a name, in an array of tables.
    pub fn named(&self, path: &str, name: &str) -> Option<String> {
        let tables = self.get(path)?;
        let is_it =
            |table: &Item| table.get("name").and_then(Item::as_str).is_some_and(|it| same_name(it, name));
        let index = (0..).map_while(|index: usize| tables.get(index)).position(is_it)?;
        Some(format!("{path}.{index}"))
    }

    /// Changes with the same label are one step until [`Self::seal`] is called.
    pub fn change(&mut self, label: &str, change: impl FnOnce(&mut Snapshot)) {
        let before = self.now.clone();
        self.amend(change);
        if self.now == before {
            return;
        }
        self.undone.clear();
        if !self.open || self.undo_label() != Some(label) {
            self.done.push(UndoStep { label: label.into(), snapshot: before });
            self.forgotten += self.done.drain(..self.done.len().saturating_sub(HISTORY)).count();
        }
        self.open = true;
    }

    /// Adds to the last step, as a result that was worked out for it does.
    pub fn amend(&mut self, change: impl FnOnce(&mut Snapshot)) {
        let text = self.now.text.clone();
        change(&mut self.now);
        if self.now.text != text {
            self.toml = self.now.text.parse().ok();
        }
    }

    pub fn edit(&mut self, label: &str, edits: impl IntoIterator<Item = Edit>) {
        let is_first = self.gather();
        if let Some(toml) = &mut self.toml {
            for edit in edits {
                edit.apply(toml);
                self.gathering = Some(true);
            }
        }
        if is_first {
            self.write_gathered(label);
        }
    }

    /// From now until [`Self::write_gathered`], edits can be read back but do not reach the text, which is slow to
    /// write out for each of many bodies. Returns false if they are being gathered already.
    pub fn gather(&mut self) -> bool {
        let is_first = self.gathering.is_none();
        if is_first {
            self.ties = self.toml.as_ref().map(Ties::of).unwrap_or_default();
        }
        self.gathering.get_or_insert(false);
        is_first
    }

    /// Gives up what has been gathered, and returns what it would have come to.
    pub fn take_gathered(&mut self) -> Option<DocumentMut> {
        self.gathering = None;
        std::mem::replace(&mut self.toml, self.now.text.parse().ok())
    }

    pub fn write_gathered(&mut self, label: &str) {
        if let (Some(true), Some(toml)) = (self.gathering.take(), &mut self.toml) {
            std::mem::take(&mut self.ties).follow(toml);
            let text = toml.to_string();
            self.change(label, |now| now.text = text.into());
        }
    }

    /// Makes edits that begin a new undo step.
    pub fn commit(&mut self, label: &str, edits: impl IntoIterator<Item = Edit>) {
        self.seal();
        self.edit(label, edits);
    }

    /// Lets changes join the last step again, if it has this label.
    pub fn reopen(&mut self, label: &str) -> bool {
        self.open = self.undo_label() == Some(label);
        self.open
    }

    pub fn seal(&mut self) {
        self.open = false;
    }

    /// Rewrites the text of every step, as when the files that it names are reached by other paths.
    pub fn rewrite(&mut self, rewrite: impl Fn(&str) -> String) {
        let steps = self.done.iter_mut().chain(&mut self.undone).map(|step| &mut step.snapshot);
        steps.for_each(|snapshot| snapshot.text = rewrite(&snapshot.text).into());
        self.amend(|now| now.text = rewrite(&now.text).into());
    }

    /// Changes every step, and what is held to be on disk, as if it had always been so.
    pub fn amend_all(&mut self, change: impl Fn(&mut Snapshot)) {
        let steps = self.done.iter_mut().chain(&mut self.undone).map(|step| &mut step.snapshot);
        steps.chain([&mut self.saved]).for_each(&change);
        self.amend(change);
    }

    /// How many steps have been made, less those undone.
    pub fn depth(&self) -> usize {
        self.forgotten + self.done.len()
    }

    /// Takes back the steps since there were so many, as when a drag is given up. They cannot be redone.
    pub fn revert_to(&mut self, depth: usize) {
        while self.depth() > depth
            && let Some(step) = self.done.pop()
        {
            self.exchange(step);
        }
    }

    pub fn undo_label(&self) -> Option<&str> {
        self.done.last().map(|step| step.label.as_str())
    }

    pub fn redo_label(&self) -> Option<&str> {
        self.undone.last().map(|step| step.label.as_str())
    }

    pub fn undo(&mut self) {
        let step = self.done.pop().map(|step| self.exchange(step));
        self.undone.extend(step);
    }

    pub fn redo(&mut self) {
        let step = self.undone.pop().map(|step| self.exchange(step));
        self.done.extend(step);
    }

    fn exchange(&mut self, mut step: UndoStep) -> UndoStep {
        self.seal();
        self.amend(|now| std::mem::swap(now, &mut step.snapshot));
        step
    }
}
