//! What the declaration of a key holds.

use manyworlds_physics::Body;
use nalgebra::Vector3;

use super::ValueType;

/// One key of a shot. One that has several forms is declared once for each, the usual one first.
#[derive(Clone, Copy)]
pub struct KeySpec {
    /// As in TOML, `vary.spin` is the key `spin` of the table `vary`.
    pub name: &'static str,
    pub value: ValueType,
    pub absent: Absent,
    /// One line, for the manual, for editors and for the studio's tooltips.
    pub help: &'static str,
    /// The kinds of joint that have it. Without any, it applies to every table of its sort.
    pub kinds: &'static [&'static str],
    /// Where the reader puts its value. A key with no slot is read by code of its own.
    pub slot: Option<BodySlot>,
    pub row: InspectorRow,
}

/// What it means to leave a key out.
#[derive(Clone, Copy, PartialEq)]
pub enum Absent {
    Nothing,
    Error,
    /// The same as writing this TOML.
    Value(&'static str),
    /// Something that depends on the rest of the shot, in words.
    Means(&'static str),
}

/// A field of a body.
#[derive(Clone, Copy)]
pub enum BodySlot {
    Flag(fn(&mut Body) -> &mut bool),
    Number(fn(&mut Body) -> &mut f64),
    OptionalNumber(fn(&mut Body) -> &mut Option<f64>),
    Vector(fn(&mut Body) -> &mut Vector3<f64>),
}

/// How the studio's inspector offers a key.
#[derive(Clone, Copy)]
pub struct InspectorRow {
    pub label: &'static str,
    pub presence: Presence,
    /// The TOML that it gets when it is added, if that is not its default. A word that starts with `$`
    /// stands for something that suits the shot, such as `$now` for the frame in view.
    pub example: Option<&'static str>,
    /// It is offered only beside one of these keys, or of the inspector's facts about the selection.
    pub needs: &'static [&'static str],
    /// It is not offered beside any of these.
    pub unless: &'static [&'static str],
    /// Keys that cannot go with it, and are removed when it is added.
    pub excludes: &'static [&'static str],
    /// Keys that are added with it if they are absent, each with its example.
    pub brings: &'static [(&'static str, &'static str)],
    /// Keys that mean nothing without it, and are removed with it.
    pub takes: &'static [&'static str],
    /// Whether a body that never moves has the row too.
    pub is_for_fixed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    /// Shown even when absent.
    Always,
    /// Added from a menu, and removed again.
    Optional,
    /// Added from a menu, and removed only by adding another in its place.
    OneOf,
    /// Shown where the file has it, and added from the end of the menu, under "More".
    Given,
    /// The same, and it can be removed.
    Removable,
    /// The same, under its own name, unless the studio sets it in another place, as it does a name or a whole table.
    Hidden,
}

/// Keys that the inspector and the manual list under one title.
#[derive(Clone, Copy)]
pub struct KeySection {
    pub title: &'static str,
    pub keys: &'static [KeySpec],
}

pub(super) const fn section(title: &'static str, keys: &'static [KeySpec]) -> KeySection {
    KeySection { title, keys }
}

/// A key that the inspector offers in a menu, under this label.
pub const fn key(name: &'static str, label: &'static str, value: ValueType) -> KeySpec {
    let row = InspectorRow {
        label,
        presence: Presence::Optional,
        example: None,
        needs: &[],
        unless: &[],
        excludes: &[],
        brings: &[],
        takes: &[],
        is_for_fixed: false,
    };
    KeySpec { name, value, absent: Absent::Nothing, help: "", kinds: &[], slot: None, row }
}

/// A key that needs no label in the inspector.
pub(super) const fn hidden(name: &'static str, value: ValueType) -> KeySpec {
    key(name, "", value).shown(Presence::Hidden)
}

/// Defines, for each of these fields, a method that gives a key with the field set.
macro_rules! setters {
    ($($method:ident($value:ident: $type:ty) { $($field:ident).+ = $new:expr })*) => {$(
        pub const fn $method(mut self, $value: $type) -> Self {
            self.$($field).+ = $new;
            self
        }
    )*};
}

impl KeySpec {
    setters! {
        named(name: &'static str) { name = name }
        default(toml: &'static str) { absent = Absent::Value(toml) }
        otherwise(words: &'static str) { absent = Absent::Means(words) }
        help(line: &'static str) { help = line }
        of_kinds(kinds: &'static [&'static str]) { kinds = kinds }
        sets(slot: BodySlot) { slot = Some(slot) }
        label(label: &'static str) { row.label = label }
        shown(presence: Presence) { row.presence = presence }
        example(toml: &'static str) { row.example = Some(toml) }
        needs(keys: &'static [&'static str]) { row.needs = keys }
        unless(keys: &'static [&'static str]) { row.unless = keys }
        excludes(keys: &'static [&'static str]) { row.excludes = keys }
        brings(keys: &'static [(&'static str, &'static str)]) { row.brings = keys }
        takes(keys: &'static [&'static str]) { row.takes = keys }
    }

    /// The inspector always shows such a key.
    pub const fn required(self) -> Self {
        let is_hidden = matches!(self.row.presence, Presence::Hidden);
        Self { absent: Absent::Error, ..if is_hidden { self } else { self.shown(Presence::Always) } }
    }

    pub const fn one_of(self, others: &'static [&'static str]) -> Self {
        self.shown(Presence::OneOf).excludes(others)
    }

    pub const fn even_if_fixed(mut self) -> Self {
        self.row.is_for_fixed = true;
        self
    }

    /// Its name in the table that declares it: `vary` for `vary.spin`.
    pub fn head(&self) -> &'static str {
        self.name.split_once('.').map_or(self.name, |(head, _)| head)
    }

    pub fn default_text(&self) -> Option<&'static str> {
        if let Absent::Value(toml) = self.absent { Some(toml) } else { None }
    }

    pub fn applies_to_kind(&self, kind: &str) -> bool {
        self.kinds.is_empty() || self.kinds.iter().any(|it| it.eq_ignore_ascii_case(kind.trim()))
    }
}
