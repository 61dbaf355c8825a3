//! A table, read by the declarations of its keys.

use std::rc::Rc;
use std::str::FromStr;

use toml::de::{DeTable, DeValue};

use super::Value;
use crate::document::{Result, TomlText, suggest};
use crate::keys::{self, KeySpec};
use crate::{Diagnostic, limits};

pub(crate) struct Table<'a> {
    pub(in crate::document) document: TomlText<'a>,
    pub(in crate::document) contents: Contents<'a>,
    pub keys: Rc<[KeySpec]>,
    pub offset: usize,
    /// The path to it within its owner, such as `vary`; empty for the owner itself.
    pub(in crate::document) path: String,
    /// Such as `body "die"`; empty at the top level.
    pub(in crate::document) owner: Rc<str>,
}

pub(in crate::document) enum Contents<'a> {
    Full(&'a DeTable<'a>),
    /// The value of its first key, written in place of the table.
    Short(Value<'a>),
}

impl<'a> Table<'a> {
    pub fn top(document: TomlText<'a>, raw: &'a DeTable<'a>, keys: &[KeySpec]) -> Result<Self> {
        let (contents, keys) = (Contents::Full(raw), keys.into());
        Self { document, contents, keys, offset: 0, path: String::new(), owner: "".into() }.checked()
    }

    /// Refuses the first key that is not declared.
    pub(in crate::document) fn checked(self) -> Result<Self> {
        let Contents::Full(raw) = self.contents else { return Ok(self) };
        let is_known = |name: &str| self.keys.iter().any(|it| it.name.starts_with(name) && it.head() == name);
        let Some(key) = raw.keys().filter(|key| !is_known(key.get_ref())).min_by_key(|key| key.span().start)
        else {
            return Ok(self);
        };
        let message = format!("unknown key `{}`{}", path_to(&self.path, key.get_ref()), within(&self.owner));
        Err(self.document.at(key.span().start, message).help(suggest(key.get_ref(), keys::names(&self.keys))))
    }

    pub fn get(&self, key: &str) -> Option<Value<'a>> {
        match &self.contents {
            Contents::Full(raw) => raw.get_key_value(key).map(|(name, raw)| Value {
                document: self.document,
                raw: raw.get_ref(),
                offset: raw.span().start,
                path: path_to(&self.path, key),
                owner: self.owner.clone(),
                name: name.get_ref(),
                siblings: self.keys.clone(),
            }),
            Contents::Short(value) => {
                let name = self.keys[0].name;
                (key == name).then(|| Value { name, siblings: self.keys.clone(), ..value.clone() })
            }
        }
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn has_any(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.has(key))
    }

    /// As [`Value::amount`], or else the key's declared default. Without one, the key is needed.
    pub fn amount(&self, key: &str) -> Result<f64> {
        match self.default_of(key) {
            Some((number, spec)) => Ok(spec.value.number_spec().map_or(number, |it| it.to_si(number))),
            None => self.need(key)?.amount(),
        }
    }

    /// The same for a flag.
    pub fn flag(&self, key: &str) -> Result<bool> {
        self.default_of(key).map_or_else(|| self.need(key)?.flag(), |(flag, _)| Ok(flag))
    }

    /// `None` if the key is there.
    fn default_of<T: FromStr>(&self, key: &str) -> Option<(T, KeySpec)> {
        let mut forms = keys::forms(&self.keys, key).filter(|_| !self.has(key));
        forms.find_map(|spec| Some((spec.default_text()?.parse().ok()?, *spec)))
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
    pub fn sections(&self, key: &str) -> Result<Vec<Self>> {
        let Some(value) = self.get(key) else { return Ok(Vec::new()) };
        if !value.is_list() {
            return Err(value.error("must be a list of tables").help(format!("head each with [[{key}]]")));
        }
        let keys = Rc::<[KeySpec]>::from(value.inner_keys());
        let section = |(index, item): (usize, Value<'a>)| {
            let owner = match item.raw_table()?.get("name").map(toml::Spanned::get_ref) {
                Some(DeValue::String(name)) => format!("{key} {name:?}"),
                _ => format!("{key} {}", index + 1),
            };
            Value { path: String::new(), owner: owner.into(), ..item }.table_of(keys.clone())
        };
        value.list(0..=limits::TABLES)?.into_iter().enumerate().map(section).collect()
    }

    /// A message about the whole table. `what` follows its name.
    pub fn error(&self, what: impl AsRef<str>) -> Diagnostic {
        let subject = match (self.path.as_str(), &*self.owner) {
            ("", "") => "the shot".into(),
            ("", owner) => owner.into(),
            (path, owner) => format!("`{path}`{}", within(owner)),
        };
        self.document
            .at(self.offset, format!("{subject} {}", what.as_ref()))
            .worded(format!("it {}", what.as_ref()))
    }
}

pub(in crate::document) fn path_to(table: &str, key: &str) -> String {
    if table.is_empty() { key.into() } else { format!("{table}.{key}") }
}

pub(in crate::document) fn within(owner: &str) -> String {
    if owner.is_empty() { String::new() } else { format!(" in {owner}") }
}
