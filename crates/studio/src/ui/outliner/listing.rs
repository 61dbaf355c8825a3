//! Which rows the scene's list has. That is worked out only when it changes, since there may be 10,000.

use std::collections::BTreeSet;
use std::sync::{Arc, Weak};

use toml_edit::Value;

use crate::session::{Item, Session};
use crate::stage::Stage;
use crate::ui::titles::TABLES;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SceneRow {
    Body(usize),
    /// Copies or a ragdoll, by the first body.
    Family(usize),
    /// By its place among the shot's groups.
    Group(usize),
    Table(&'static str, usize),
    /// One that has no table, by its place among the shot's cameras.
    ImportedCamera(usize),
}

impl SceneRow {
    /// What a click on it selects.
    pub fn items(self, session: &Session) -> Vec<Item> {
        match self {
            Self::Body(body) => vec![session.item_of(body)],
            Self::Family(body) => {
                Vec::from_iter(session.stage.family(body).map(|it| Item::Body(it.name.clone())))
            }
            Self::Group(group) => session.items_of(session.shot().groups[group].bodies.iter().copied()),
            Self::Table(kind, index) => vec![Item::Table(kind, index)],
            Self::ImportedCamera(_) => Vec::new(),
        }
    }

    pub fn bodies(self, stage: &Stage) -> impl Iterator<Item = usize> + Clone {
        let (own, many) = match self {
            Self::Body(body) => (Some(body), None),
            Self::Family(body) => (None, stage.family(body).map(|family| &family.bodies)),
            Self::Group(group) => (None, Some(&stage.shot.groups[group].bodies)),
            Self::Table(..) | Self::ImportedCamera(_) => (None, None),
        };
        own.into_iter().chain(many.into_iter().flatten().copied())
    }

    pub fn name(self, session: &Session) -> String {
        match self {
            Self::Body(body) => session.shot().bodies[body].name.clone(),
            Self::Family(body) => session.stage.family(body).map(|it| it.name.clone()).unwrap_or_default(),
            Self::Group(group) => session.shot().groups[group].name.clone(),
            Self::ImportedCamera(camera) => session.shot().cameras[camera].name.clone(),
            Self::Table(kind, index) => {
                let text = |key| session.document.value(&format!("{kind}.{index}"), key).map(words);
                let about = text("bodies").or(text("body")).or(text("take")).unwrap_or_default();
                text("name").unwrap_or_else(|| {
                    format!("{}: {about}", text("kind").map_or(kind.into(), |it| it + " joint"))
                })
            }
        }
    }
}

fn words(value: &Value) -> String {
    match value.as_array() {
        Some(array) => array.iter().map(words).collect::<Vec<_>>().join(", "),
        None => value.as_str().unwrap_or_default().into(),
    }
}

/// All that the rows depend on, beside the shot.
#[derive(Clone, Default, PartialEq)]
pub struct ListView {
    pub search: String,
    /// The names of groups and families.
    pub unfolded: BTreeSet<String>,
}

pub struct Listing {
    /// Each with how many rows it is inside.
    pub rows: Vec<(SceneRow, u8)>,
    stage: Weak<Stage>,
    text: Arc<str>,
    view: ListView,
}

impl Listing {
    pub fn is_of(&self, session: &Session, view: &ListView) -> bool {
        self.stage.as_ptr() == Arc::as_ptr(&session.stage)
            && Arc::ptr_eq(&self.text, &session.document.now().text)
            && self.view == *view
    }

    /// A search lists all whose name has each of its words, in any case, whether or not they are folded away.
    pub fn new(session: &Session, view: &ListView) -> Self {
        let (stage, shot) = (&session.stage, session.shot());
        let words = Vec::from_iter(view.search.split_whitespace().map(str::to_lowercase));
        let mut group_of = vec![None; shot.bodies.len()];
        for (index, group) in shot.groups.iter().enumerate().filter(|it| session.is_named_group(it.1)) {
            group.bodies.iter().for_each(|&body| group_of[body] = Some(index));
        }
        let is_found = |row: SceneRow| {
            let name = row.name(session).to_lowercase();
            words.iter().all(|word| name.contains(word))
        };
        // Lists a row, and returns whether those inside it are to be looked at.
        let list = |rows: &mut Vec<_>, row: SceneRow, depth: u8| {
            let is_listed = words.is_empty() || is_found(row);
            rows.extend(is_listed.then_some((row, if words.is_empty() { depth } else { 0 })));
            let is_parent = matches!(row, SceneRow::Family(_) | SceneRow::Group(_));
            is_parent && (!words.is_empty() || view.unfolded.contains(&row.name(session)))
        };
        let list_body = |rows: &mut Vec<_>, body: usize, depth: u8| match stage.family(body) {
            None => _ = list(rows, SceneRow::Body(body), depth),
            Some(family) if family.bodies[0] == body && list(rows, SceneRow::Family(body), depth) => {
                // A ragdoll's own row is that of its first body.
                let members = &family.bodies[usize::from(family.ragdoll.is_some())..];
                members.iter().for_each(|&it| _ = list(rows, SceneRow::Body(it), depth + 1));
            }
            Some(_) => {}
        };
        let mut rows = Vec::new();
        for (body, group) in group_of.into_iter().enumerate() {
            match group.map(|group| (group, &shot.groups[group].bodies)) {
                None => list_body(&mut rows, body, 0),
                Some((group, members))
                    if members[0] == body && list(&mut rows, SceneRow::Group(group), 0) =>
                {
                    members.iter().for_each(|&member| list_body(&mut rows, member, 1))
                }
                Some(_) => {}
            }
        }
        for (kind, _) in TABLES {
            (0..session.document.count(kind))
                .for_each(|index| _ = list(&mut rows, SceneRow::Table(kind, index), 0));
        }
        for (index, camera) in shot.cameras.iter().enumerate() {
            if session.document.named("camera", &camera.name).is_none() {
                list(&mut rows, SceneRow::ImportedCamera(index), 0);
            }
        }
        let (stage, text) = (Arc::downgrade(stage), session.document.now().text.clone());
        Self { rows, stage, text, view: view.clone() }
    }

    /// The place of the active item's row, or of the innermost that it is folded into.
    pub fn active(&self, session: &Session) -> Option<usize> {
        let place = |wanted: SceneRow| self.rows.iter().position(|row| row.0 == wanted);
        if let Item::Table(kind, index) = session.selected {
            return place(SceneRow::Table(kind, index));
        }
        let first = session.selected_family().map(|family| family.bodies[0]);
        let group = || {
            let body = first.or(session.selected_body())?;
            let holds = |row: SceneRow| {
                matches!(row, SceneRow::Group(_)) && row.bodies(&session.stage).any(|it| it == body)
            };
            self.rows.iter().position(|row| holds(row.0))
        };
        let own = session.selected_body().and_then(|body| place(SceneRow::Body(body)));
        own.or_else(|| place(SceneRow::Family(first?))).or_else(group)
    }
}
