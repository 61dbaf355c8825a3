//! What every kind of prim is written with.

use std::collections::BTreeMap;
use std::io;

use nalgebra::{Matrix4, UnitQuaternion};

use super::encoder::{AttributeSpec, Datum, LayerEncoder, Metadatum};
use crate::names::UniqueNames;
use crate::write::rig::scale_changes;
use crate::{Color, Space, Texture, Timeline, Transform};

pub struct UsdWriter<'a> {
    pub layer: &'a mut dyn LayerEncoder,
    pub timeline: &'a Timeline,
    pub space: Space,
    pub names: UniqueNames,
    /// The path of the prim that holds all that the file defines.
    pub root: String,
    /// Each that has been bound, with its name. They are written last.
    pub materials: Vec<(SurfaceColor, String)>,
    /// The folder for textures, beside the file.
    pub textures: String,
}

/// What a material shows.
#[derive(Clone, PartialEq)]
pub enum SurfaceColor {
    /// Each prim's own `displayColor`.
    Own,
    /// The same, for the faces along which a body was cut.
    Inner,
    /// A picture, times a colour.
    Picture(Texture, Color),
    Plain(Color),
}

/// Only ASCII, since USD before 24.03, and so many a studio's Maya and Houdini, takes nothing else.
pub fn identifier(name: &str) -> String {
    let word: String = name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    if word.starts_with(|c: char| !c.is_ascii_digit()) { word } else { format!("_{word}") }
}

/// Keeps a name that a prim cannot have.
pub fn label(prim: &str, name: &str) -> Option<Metadatum> {
    (prim != name).then(|| Metadatum::Text("displayName", name.into()))
}

pub fn quaternion(q: &UnitQuaternion<f64>) -> [f64; 4] {
    [q.w, q.i, q.j, q.k]
}

/// USD multiplies rows by matrices, so it lists what are columns here.
pub fn matrices(all: impl IntoIterator<Item = Matrix4<f64>>) -> Datum {
    Datum::of(all.into_iter().flat_map(|matrix| matrix.data.0).flatten())
}

impl UsdWriter<'_> {
    pub fn set(&mut self, declaration: &str, value: Datum) -> io::Result<()> {
        self.layer.attribute(AttributeSpec::new(declaration, value))
    }

    /// `keys` are those that get a time sample. The first key is the default too, for programs that ask for no time.
    pub fn animate(
        &mut self,
        declaration: &str,
        keys: &[usize],
        value: impl Fn(usize) -> Datum,
    ) -> io::Result<()> {
        let timeline = self.timeline;
        let samples = Box::new(keys.iter().map(|&key| (timeline.frame(key), value(key))));
        self.layer.attribute(AttributeSpec { samples, ..AttributeSpec::new(declaration, value(0)) })
    }

    /// Writes a translation, a rotation and a scale whose names end in `suffix`, and returns those names.
    pub fn operations(
        &mut self,
        poses: &[Transform],
        keys: &[usize],
        suffix: &str,
    ) -> io::Result<Vec<String>> {
        let names = ["translate", "orient", "scale"].map(|kind| format!("xformOp:{kind}{suffix}"));
        self.animate(&format!("double3 {}", names[0]), keys, |key| {
            Datum::of(poses[key].translation.data.0[0])
        })?;
        self.animate(&format!("quatf {}", names[1]), keys, |key| {
            Datum::of(quaternion(&poses[key].rotation))
        })?;
        let keys = if scale_changes(poses) { keys } else { &[] };
        self.animate(&format!("float3 {}", names[2]), keys, |key| Datum::of(poses[key].scale.data.0[0]))?;
        Ok(names.into())
    }

    /// Without this, operations are valid and do nothing.
    pub fn order(&mut self, operations: Vec<String>) -> io::Result<()> {
        self.set("uniform token[] xformOpOrder", Datum::Words(operations))
    }

    pub fn transform(&mut self, poses: &[Transform], keys: &[usize]) -> io::Result<()> {
        self.operations(poses, keys, "").and_then(|names| self.order(names))
    }

    /// It is shown from one key, and until another if there is one.
    pub fn visibility(&mut self, first_key: usize, end_key: Option<usize>) -> io::Result<()> {
        if first_key == 0 && end_key.is_none() {
            return Ok(());
        }
        let timeline = self.timeline;
        let mut changes = BTreeMap::from([(0, "invisible")]);
        changes.insert(first_key, "inherited");
        changes.extend(end_key.map(|end| (end.max(first_key), "invisible")));
        changes.retain(|&key, _| key < timeline.keys());
        let samples =
            Box::new(changes.into_iter().map(|(key, word)| (timeline.frame(key), Datum::word(word))));
        self.layer.attribute(AttributeSpec { samples, ..AttributeSpec::declared("token visibility") })
    }
}
