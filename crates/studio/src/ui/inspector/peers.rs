//! The other tables that are selected beside the active one, and how far they agree with it.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Weak};

use eframe::egui::mutex::Mutex;
use eframe::egui::{Id, Ui};
use manyworlds_shot::keys::KeySpec;
use toml_edit::{InlineTable, Value};

use super::defaults;
use super::editors::MOST_PARTS;
use super::numbers::parts_of;
use crate::document::edit::{as_number, join, value_of};
use crate::session::{Item, Session};
use crate::stage::Stage;

#[derive(Clone, Copy, Default)]
pub struct Agreement {
    /// Whether some table leaves the key out.
    pub is_lacking: bool,
    /// Whether they differ in each of its numbers. For any other value, all are the same.
    pub mixed: [bool; MOST_PARTS],
}

pub struct Peers {
    /// Each one's path, and the values of keys that it leaves out.
    tables: Vec<(String, InlineTable)>,
    /// By each field's path, since to compare 10,000 tables takes longer than a frame.
    known: Mutex<HashMap<String, Agreement>>,
    of: (u64, Weak<Stage>, Arc<str>),
}

/// One item for each selected table that is of the active one's kind. The active one is first.
pub fn alike(session: &Session) -> Vec<Item> {
    let (kind, mut seen) = (session.kind_of(&session.selected), HashSet::new());
    let others = session.selected_items().rev().skip(1).filter(|item| session.kind_of(item) == kind);
    let is_new = |item: &&Item| session.table_of(item).is_none_or(|table| seen.insert(table));
    [&session.selected].into_iter().chain(others).filter(is_new).cloned().collect()
}

impl Peers {
    /// `None` if there is only the active table.
    pub fn of(ui: &Ui, session: &mut Session) -> Option<Arc<Self>> {
        if !session.has_many_selected() {
            return None;
        }
        let (id, key, text) =
            (Id::unique("peers"), session.selection_key(), session.document.now().text.clone());
        let is_fresh = |it: &Arc<Self>| {
            it.of.0 == key && it.of.1.as_ptr() == Arc::as_ptr(&session.stage) && Arc::ptr_eq(&it.of.2, &text)
        };
        let peers = ui.data(|data| data.get_temp::<Arc<Self>>(id)).filter(is_fresh).unwrap_or_else(|| {
            let of = (key, Arc::downgrade(&session.stage), text);
            let table = |session: &mut Session| Some((super::table(session)?, defaults::actual(session)));
            let tables =
                alike(session).iter().skip(1).filter_map(|item| session.with_only(item, table)).collect();
            Arc::new(Self { tables, known: Mutex::default(), of })
        });
        ui.data_mut(|data| data.insert_temp(id, peers.clone()));
        Some(peers).filter(|peers| !peers.tables.is_empty())
    }

    /// With the active one.
    pub fn count(&self) -> usize {
        self.tables.len() + 1
    }

    /// With the active table's own value of the field that is at this path in each.
    pub fn agreement(&self, session: &Session, path: &str, field: &KeySpec, own: &Value) -> Agreement {
        *self.known.lock().entry(format!("{path} {}", field.row.label)).or_insert_with(|| {
            let mut agreement = Agreement::default();
            let default = field.default_text().and_then(|text| text.parse::<Value>().ok());
            for (table, actual) in &self.tables {
                let written = session.document.get(&join(table, path)).and_then(value_of);
                agreement.is_lacking |=
                    written.as_ref().is_none_or(|it| it.is_inline_table() != own.is_inline_table());
                let value = written.as_deref().or(actual.get(path)).or(default.as_ref());
                let parts = value.and_then(|it| parts_of(field.value, it)).zip(parts_of(field.value, own));
                for (part, mixed) in agreement.mixed.iter_mut().enumerate() {
                    *mixed = *mixed
                        || match &parts {
                            Some((a, b)) => a.get(part) != b.get(part),
                            None => value.is_some_and(|value| !is_same(value, own)),
                        };
                }
            }
            agreement
        })
    }
}

fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::String(a), Value::String(b)) => a.value() == b.value(),
        (Value::Boolean(a), Value::Boolean(b)) => a.value() == b.value(),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (Value::InlineTable(a), Value::InlineTable(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_same(a, b)))
        }
        _ => as_number(a).is_some() && as_number(a) == as_number(b),
    }
}
