//! How one key of a table is shown and edited.

use toml_edit::Value;

/// One key. Its `initial` is TOML: the value that it has when absent, or gets when added. A word that starts
/// with `$` there stands for something that suits the shot.
#[derive(Clone, Copy)]
pub struct Field {
    pub key: &'static str,
    pub label: &'static str,
    pub kind: Kind,
    pub initial: &'static str,
    pub tip: &'static str,
    pub presence: Presence,
    /// Keys that cannot go with it.
    pub excludes: &'static [&'static str],
    /// The kinds of joint, or the key, that it needs. An empty list needs nothing.
    pub needs: &'static [&'static str],
    /// Keys beside which it is not offered.
    pub unless: &'static [&'static str],
    /// Keys that are added with it if they are absent, each with its initial value.
    pub brings: &'static [(&'static str, &'static str)],
    /// Keys that mean nothing without it, and are removed with it.
    pub takes: &'static [&'static str],
    /// Where a key has several forms, each is a field, and this tells its own values.
    pub form: fn(&Value) -> bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    /// Shown even when absent.
    Always,
    /// Added from a menu, and removed again.
    Optional,
    /// Added from a menu, and removed only by adding another in its place.
    OneOf,
    /// Shown only where the file has it.
    Given,
    /// The same, and it can be removed.
    Removable,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Number(Scale),
    Numbers(usize, Scale),
    /// One number for all three axes, or one for each.
    PerAxis(Scale),
    /// Any of the first so many axes.
    SomeAxes(usize, Scale),
    Rotation,
    /// A time within the shot, shown as a frame.
    Frame,
    Frames,
    /// One that may lie outside it, as a keyframe's may.
    AnyFrame,
    /// A length of time, shown as a number of frames.
    Lapse,
    /// A time that is shown in seconds, however it is written.
    Seconds(Scale),
    /// A goal's `at`, `time` or `during`.
    When,
    /// The preset of a `vary`.
    Preset,
    Flag,
    Text,
    Words(&'static [&'static str]),
    Color,
    Face,
    Body,
    /// A list of at most so many. One may be written without brackets.
    Bodies(usize),
    Camera,
    /// An animated body or node.
    Carrier,
    Group(&'static [Field]),
    /// A list of tables.
    List(&'static [Field]),
    /// As TOML, which is also how any value of an unexpected shape is shown.
    Toml,
}

#[derive(Clone, Copy)]
pub struct Scale {
    pub unit: &'static str,
    /// How much a drag of one point changes it.
    pub speed: f64,
    pub range: [f64; 2],
}

pub type Section = (&'static str, &'static [Field]);

pub const fn scale(unit: &'static str, speed: f64, low: f64, high: f64) -> Scale {
    Scale { unit, speed, range: [low, high] }
}

pub const fn signed(unit: &'static str, speed: f64) -> Scale {
    scale(unit, speed, -1e6, 1e6)
}

pub const fn unsigned(unit: &'static str, speed: f64) -> Scale {
    scale(unit, speed, 0.0, 1e9)
}

pub const fn field(key: &'static str, label: &'static str, kind: Kind, initial: &'static str) -> Field {
    Field {
        key,
        label,
        kind,
        initial,
        tip: "",
        presence: Presence::Always,
        excludes: &[],
        needs: &[],
        unless: &[],
        brings: &[],
        takes: &[],
        form: |_| true,
    }
}

pub const fn optional(key: &'static str, label: &'static str, kind: Kind, initial: &'static str) -> Field {
    Field { presence: Presence::Optional, ..field(key, label, kind, initial) }
}

pub const fn given(key: &'static str, label: &'static str, kind: Kind) -> Field {
    Field { presence: Presence::Given, ..field(key, label, kind, "0") }
}

impl Field {
    pub const fn tip(self, tip: &'static str) -> Self {
        Self { tip, ..self }
    }

    pub const fn excludes(self, excludes: &'static [&'static str]) -> Self {
        Self { excludes, ..self }
    }

    pub const fn needs(self, needs: &'static [&'static str]) -> Self {
        Self { needs, ..self }
    }

    pub const fn unless(self, unless: &'static [&'static str]) -> Self {
        Self { unless, ..self }
    }

    pub const fn brings(self, brings: &'static [(&'static str, &'static str)]) -> Self {
        Self { brings, ..self }
    }

    pub const fn takes(self, takes: &'static [&'static str]) -> Self {
        Self { takes, ..self }
    }

    pub const fn removable(self) -> Self {
        Self { presence: Presence::Removable, ..self }
    }

    pub const fn form(self, form: fn(&Value) -> bool) -> Self {
        Self { form, ..self }
    }

    pub const fn one_of(self, excludes: &'static [&'static str]) -> Self {
        Self { presence: Presence::OneOf, excludes, ..self }
    }
}
