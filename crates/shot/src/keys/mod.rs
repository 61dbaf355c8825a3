//! The one declaration of each key of a shot: its name, type, unit, range, default and help.
//!
//! The reader, `restart`, the studio's inspector, the JSON Schema and the manual's tables all work from
//! these. To add a plain key of a body, declare it in `body.rs` with a [`BodySlot`].

// A declaration reads best as two lines: the key, and then its help.
#[rustfmt::skip]
mod arrangement;
#[rustfmt::skip]
mod body;
#[rustfmt::skip]
mod common;
#[rustfmt::skip]
mod force;
#[rustfmt::skip]
mod fracture;
#[rustfmt::skip]
pub mod goal;
#[rustfmt::skip]
mod joint;
#[rustfmt::skip]
mod layer;
#[rustfmt::skip]
mod ragdoll;
#[rustfmt::skip]
mod shot;
mod number;
mod schema;
mod spec;

use toml_edit::Value;

pub use body::{BODY, MATERIALS, SHAPE_KEYS};
pub(crate) use body::{COLLIDER_KEYS, COMBINE_RULES, MESH_OPTIONS, SHAPES};
pub use common::EASES;
pub(crate) use fracture::FRACTURE_PATTERNS;
pub(crate) use joint::{FREEDOM_WORDS, JOINT_KINDS};
pub use number::{NumberSpec, ranged};
pub use ragdoll::{LIMB, RAGDOLL};
pub(crate) use ragdoll::{LIMB_KINDS, TARGETS};
pub use schema::json_schema;
pub(crate) use shot::CRITERIA;
pub use shot::SHOT;
pub use spec::{Absent, BodySlot, InspectorRow, KeySection, KeySpec, Presence, key};

#[derive(Clone, Copy)]
pub enum ValueType {
    Flag,
    Text,
    /// One of these, in any case.
    Words(&'static [&'static str]),
    Color,
    Number(NumberSpec),
    Whole(NumberSpec),
    /// A list of exactly so many.
    Numbers(usize, NumberSpec),
    /// One number for all three axes, or one for each.
    PerAxis(NumberSpec),
    /// A list of so many, or a table of some of `x`, `y` and `z`.
    SomeAxes(usize, NumberSpec),
    /// Three angles, or a quaternion.
    Rotation,
    /// A side of a body, such as `"+y"`.
    Face,
    /// The same, or three numbers.
    Direction,

    /// Seconds on screen or a frame, from the shot's start on.
    Time,
    /// One that may lie outside the shot, as a keyframe's may.
    AnyTime,
    /// `[from, to]`.
    Span,
    /// A length of time.
    Lapse,
    /// A time in another file's own seconds or frames.
    ClipTime,
    /// A goal's time, or `"end"`.
    Moment,
    /// The shot's end, shown as a frame.
    LastFrame,
    /// A time that is shown in seconds, however it is written.
    Seconds(NumberSpec),

    /// The name of a preset of variation.
    Preset,
    BodyName,
    /// One name, or a list of at most so many. Where there is no limit, a name may be a group's.
    Bodies(usize),
    /// The name of an animated body, node or bone.
    Carrier,
    /// The name of a camera, or a table that describes one.
    CameraName,

    Table(&'static [KeySpec]),
    /// A table that may be written as the value of its first key alone.
    ShortTable(&'static [KeySpec]),
    /// A list of two, each with a label of its own.
    Two(&'static [KeySpec; 2]),
    List(&'static ValueType),
    /// A table whose keys are names.
    Map(&'static ValueType),
    /// The tables that are headed `[[key]]`.
    Tables(&'static [KeySection]),
    /// A table with a shape, which may have parts in turn.
    Part,
    /// A table of the keys in which copies of a body may differ.
    BodyCopy,
}

impl ValueType {
    /// Those of a table, or of the tables in a list.
    pub fn keys(self) -> Vec<KeySpec> {
        match self {
            Self::Table(keys) | Self::ShortTable(keys) => keys.to_vec(),
            Self::List(item) | Self::Map(item) => item.keys(),
            Self::Tables(sections) => all(sections),
            Self::Part => [body::PLACED_SHAPE, &[body::COLOR.shown(Presence::Optional)]].concat(),
            Self::BodyCopy => [body::OWN_START, &[body::OWN_BOX], body::MAY_VARY.keys].concat(),
            Self::CameraName => {
                shot::CAMERA.iter().copied().filter(|key| !["name", "plate"].contains(&key.name)).collect()
            }
            Self::SomeAxes(count, spec) => {
                ["x", "y", "z"][..count].iter().map(|axis| key(axis, "", Self::Number(spec))).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn number_spec(self) -> Option<NumberSpec> {
        match self {
            Self::Number(it) | Self::Whole(it) | Self::PerAxis(it) | Self::Seconds(it) => Some(it),
            Self::Numbers(_, it) | Self::SomeAxes(_, it) => Some(it),
            Self::List(item) => item.number_spec(),
            Self::Two([first, _]) => first.value.number_spec(),
            _ => None,
        }
    }

    /// Whether a value has this type's outline, which is enough to tell the forms of a key apart.
    pub fn fits(self, value: &Value) -> bool {
        use ValueType::*;
        match (self, value) {
            (ShortTable(keys), _) => value.is_inline_table() || keys[0].value.fits(value),
            (List(item), Value::Array(items)) => items.iter().all(|it| item.fits(it)),
            (Two(_), Value::Array(_)) | (Flag, Value::Boolean(_)) => true,
            (_, Value::Array(items)) => {
                matches!(
                    self,
                    Numbers(..) | PerAxis(_) | SomeAxes(..) | Rotation | Direction | Span | Bodies(_)
                ) && !items.iter().any(|it| it.is_array() || it.is_inline_table())
            }
            (_, Value::InlineTable(_)) => {
                matches!(self, Table(_) | Map(_) | Part | BodyCopy | SomeAxes(..) | CameraName)
            }
            (Time | AnyTime | Lapse | ClipTime | Moment | LastFrame | Seconds(_), _) => !value.is_bool(),
            (Number(_) | Whole(_) | PerAxis(_), _) => value.is_integer() || value.is_float(),
            (Text | Words(_) | Color | Face | Direction | Preset, _) => value.is_str(),
            (BodyName | Bodies(_) | Carrier | CameraName, _) => value.is_str(),
            _ => false,
        }
    }
}

pub fn all(sections: &[KeySection]) -> Vec<KeySpec> {
    sections.iter().flat_map(|section| section.keys).copied().collect()
}

/// The declarations of one key, one for each of its forms.
pub fn forms<'a>(keys: &'a [KeySpec], name: &'a str) -> impl Iterator<Item = &'a KeySpec> + Clone {
    keys.iter().filter(move |key| key.name == name)
}

/// What a table with these keys may hold, without repeats.
pub fn names(keys: &[KeySpec]) -> Vec<&'static str> {
    let is_first = |&(index, key): &(usize, &KeySpec)| keys[..index].iter().all(|it| it.head() != key.head());
    keys.iter().enumerate().filter(is_first).map(|(_, key)| key.head()).collect()
}

/// The keys of the table, or of the list of tables, that has this name.
pub fn inside(keys: &[KeySpec], name: &str) -> Vec<KeySpec> {
    let own = forms(keys, name).map(|key| key.value.keys()).find(|keys| !keys.is_empty());
    own.unwrap_or_else(|| dotted(keys, name))
}

/// Those that are declared as `name.key`.
fn dotted(keys: &[KeySpec], name: &str) -> Vec<KeySpec> {
    keys.iter().filter_map(|key| Some(key.named(key.name.strip_prefix(name)?.strip_prefix('.')?))).collect()
}

/// The words of a list of choices.
const fn words<T, const N: usize>(choices: &[(&'static str, T); N]) -> [&'static str; N] {
    let (mut words, mut index) = ([""; N], 0);
    while index < N {
        words[index] = choices[index].0;
        index += 1;
    }
    words
}
