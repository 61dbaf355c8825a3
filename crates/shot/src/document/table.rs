//! A table whose keys are known.

use std::rc::Rc;

use toml::de::{DeTable, DeValue};

use super::{Document, Result, Value, suggest};
use crate::Diagnostic;

pub(crate) struct Table<'a> {
    pub(super) document: Document<'a>,
    pub(super) raw: &'a DeTable<'a>,
    pub offset: usize,
    /// The path to it within its owner, such as `vary`; empty for the owner itself.
    pub(super) path: String,
    /// Such as `body "die"`; empty at the top level.
    pub(super) owner: Rc<str>,
}

impl<'a> Table<'a> {
    pub fn top(document: Document<'a>, raw: &'a DeTable<'a>) -> Self {
        Self { document, raw, offset: 0, path: String::new(), owner: "".into() }
    }

    /// Refuses the first key that is in none of the lists.
    pub fn with_keys(self, known: &[&[&str]]) -> Result<Self> {
        let known = || known.iter().copied().flatten().copied();
        let unknown = self.raw.keys().filter(|key| known().all(|known| known != key.get_ref()));
        match unknown.min_by_key(|key| key.span().start) {
            None => Ok(self),
            Some(key) => {
                let message = format!("unknown key `{}`{}", self.path_to(key.get_ref()), within(&self.owner));
                Err(self.document.at(key.span().start, message).help(suggest(key.get_ref(), known())))
            }
        }
    }

    pub fn get(&self, key: &str) -> Option<Value<'a>> {
        self.raw.get(key).map(|raw| Value {
            document: self.document,
            raw: raw.get_ref(),
            offset: raw.span().start,
            path: self.path_to(key),
            owner: self.owner.clone(),
        })
    }

    pub fn has(&self, key: &str) -> bool {
        self.raw.contains_key(key)
    }

    pub fn need(&self, key: &str) -> Result<Value<'a>> {
        self.get(key).ok_or_else(|| self.error(format!("needs `{key}`")))
    }

    pub fn read<T>(&self, key: &str, read: impl FnOnce(&Value<'a>) -> Result<T>) -> Result<Option<T>> {
        self.get(key).as_ref().map(read).transpose()
    }

    /// Leaves `place` as it is if the key is absent.
    pub fn set<T>(&self, key: &str, place: &mut T, read: impl FnOnce(&Value<'a>) -> Result<T>) -> Result<()> {
        if let Some(value) = self.read(key, read)? {
            *place = value;
        }
        Ok(())
    }

    /// The one of these keys that is there, if any is.
    pub fn one_of<'k>(&self, keys: &[&'k str]) -> Result<Option<(&'k str, Value<'a>)>> {
        let mut present = keys.iter().filter_map(|&key| Some((key, self.get(key)?)));
        match (present.next(), present.next()) {
            (Some((first, _)), Some((_, second))) => {
                Err(second.error(format!("cannot go with `{first}`")).help("keep one of the two"))
            }
            (only, _) => Ok(only),
        }
    }

    /// Refuses any of these keys, which mean nothing here. `reason` follows the key's name.
    pub fn forbid(&self, keys: &[&str], reason: &str) -> Result<()> {
        keys.iter().find_map(|key| self.get(key)).map_or(Ok(()), |value| Err(value.error(reason)))
    }

    /// The `[[key]]` tables. Messages call each by its name if it has one, and else by its number.
    pub fn sections(&self, key: &str, known: &[&[&str]], most: usize) -> Result<Vec<Self>> {
        let Some(value) = self.get(key) else { return Ok(Vec::new()) };
        if !value.is_list() {
            return Err(value.error("must be a list of tables").help(format!("head each with [[{key}]]")));
        }
        let section = |(index, item): (usize, Value<'a>)| {
            let table = item.any_table()?;
            let owner = match table.raw.get("name").map(toml::Spanned::get_ref) {
                Some(DeValue::String(name)) => format!("{key} {name:?}"),
                _ => format!("{key} {}", index + 1),
            };
            Self { path: String::new(), owner: owner.into(), ..table }.with_keys(known)
        };
        value.list(0..=most)?.into_iter().enumerate().map(section).collect()
    }

    /// A message about the whole table. `what` follows its name.
    pub fn error(&self, what: impl AsRef<str>) -> Diagnostic {
        let subject = match (self.path.as_str(), &*self.owner) {
            ("", "") => "the shot".into(),
            ("", owner) => owner.into(),
            (path, owner) => format!("`{path}`{}", within(owner)),
        };
        self.document.at(self.offset, format!("{subject} {}", what.as_ref()))
    }

    fn path_to(&self, key: &str) -> String {
        if self.path.is_empty() { key.into() } else { format!("{}.{key}", self.path) }
    }
}

pub(super) fn within(owner: &str) -> String {
    if owner.is_empty() { String::new() } else { format!(" in {owner}") }
}
