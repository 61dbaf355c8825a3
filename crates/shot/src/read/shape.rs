//! The keys that give a body, a part or a collider its shape.

use manyworlds_formats::{MAX_TRIANGLES, Space};
use nalgebra::{Matrix3, Vector3};

use super::{Reader, animation};
use crate::document::{Result, Table, Value};
use crate::piece::{Form, Piece};
use crate::{Geometry, limits};

pub const KINDS: &[&str] = &["box", "sphere", "capsule", "cylinder", "plane", "mesh", "parts"];
pub const MESH_OPTIONS: &[&str] = &["scale", "units", "up"];
const PLACE: &[&str] = &["position", "rotation"];

impl Reader<'_> {
    /// The pieces that a table's shape key gives, if it has one.
    pub fn shape(&mut self, table: &Table) -> Result<Option<Vec<Piece>>> {
        // `plane = false` says nothing.
        let is_plane = table.read("plane", Value::flag)?.unwrap_or(false);
        let kinds = Vec::from_iter(KINDS.iter().copied().filter(|&kind| kind != "plane" || is_plane));
        let chosen = table.one_of(&kinds)?;
        if !table.has("mesh") {
            table.forbid(MESH_OPTIONS, "applies only to a `mesh`")?;
        }
        let Some((kind, value)) = chosen else { return Ok(None) };
        let form = match kind {
            "parts" => {
                let parts = value.list(1..=limits::TABLES)?;
                let part = |part: &Value| self.placed_shape(part, &["color"]);
                return Ok(Some(parts.iter().map(part).collect::<Result<Vec<_>>>()?.concat()));
            }
            "mesh" => self.mesh(&value, table)?,
            _ => Form::Primitive(primitive(kind, &value)?),
        };
        Ok(Some(vec![Piece::new(form)]))
    }

    pub fn collider(&mut self, value: &Value, shown: &[Piece]) -> Result<Vec<Piece>> {
        if value.is_table() {
            return self.placed_shape(value, &[]);
        }
        if !value.is_word("hull") {
            return Err(value.expected(
                "\"hull\", or a shape such as { box = [1, 1, 1] } or { mesh = \"file\" }, or false",
            ));
        }
        hull(value, shown)
    }

    /// A table with a shape, and its place in the body's own frame.
    fn placed_shape(&mut self, value: &Value, more_keys: &[&str]) -> Result<Vec<Piece>> {
        let table = value.table(&[KINDS, MESH_OPTIONS, PLACE, &["hull"], more_keys])?;
        let mut pieces = self.shape(&table)?.ok_or_else(|| needs_shape(&table))?;
        let (mut pose, color) = (Default::default(), table.read("color", Value::color)?);
        animation::place(&table, &mut pose)?;
        for piece in &mut pieces {
            (piece.pose, piece.color) = (pose * piece.pose, piece.color.or(color));
        }
        if table.read("hull", Value::flag)? == Some(true) { hull(value, &pieces) } else { Ok(pieces) }
    }

    fn mesh(&mut self, file: &Value, table: &Table) -> Result<Form> {
        let path = file.text()?;
        let matrix = to_metres(table, |it| it.per_axis(scale))?;
        let loaded =
            self.assets.mesh(path).map_err(|error| file.error(format!("cannot be read: {error}")))?;
        self.pass_on(&loaded.warnings, file);
        let model = loaded.content.transformed(&matrix.to_homogeneous());
        self.triangles.insert(model.key, model.mesh.triangles.len());
        if self.triangles.values().sum::<usize>() > MAX_TRIANGLES {
            let error = file.error(format!("takes the shot past its limit of {MAX_TRIANGLES} triangles"));
            return Err(error.help("bodies share a mesh only if they have it at the same scale"));
        }
        Ok(Form::Mesh(model, path.into()))
    }
}

/// Whether a table says what its body collides as.
pub fn is_given(table: &Table) -> bool {
    table.has("collider") || KINDS.iter().any(|kind| table.has(kind))
}

pub fn needs_shape(table: &Table) -> crate::Diagnostic {
    table.error("has no shape").help(format!("add one of `{}`", KINDS.join("`, `")))
}

/// From a file's coordinates to metres with Y up, by `units`, `up` and then `scale`.
pub fn to_metres(table: &Table, scale: impl FnOnce(&Value) -> Result<Vector3<f64>>) -> Result<Matrix3<f64>> {
    let mut space = Space::default();
    table.set("units", &mut space.unit, Value::parsed)?;
    table.set("up", &mut space.up, Value::parsed)?;
    let scale = table.read("scale", scale)?.unwrap_or(Vector3::repeat(1.0));
    Ok(Matrix3::from_diagonal(&scale) * space.to_standard())
}

fn scale(value: &Value) -> Result<f64> {
    value.within(1e-12..=1e12)
}

/// An even scale.
pub fn one_scale(value: &Value) -> Result<Vector3<f64>> {
    scale(value).map(Vector3::repeat)
}

fn primitive(kind: &str, value: &Value) -> Result<Geometry> {
    let round = || value.table(&[&["radius", "height"]]);
    Ok(match kind {
        "box" => Geometry::Box { size: value.array(Value::size)?.into() },
        "sphere" => Geometry::Sphere { radius: value.size()? },
        "cylinder" => {
            let table = round()?;
            Geometry::Cylinder {
                radius: table.need("radius")?.size()?,
                height: table.need("height")?.size()?,
            }
        }
        "capsule" => {
            let table = round()?;
            let height = table.need("height")?.within(0.0..=*limits::SIZE.end())?;
            Geometry::Capsule { radius: table.need("radius")?.size()?, height }
        }
        _ => Geometry::Plane,
    })
}

fn hull(value: &Value, pieces: &[Piece]) -> Result<Vec<Piece>> {
    match pieces.iter().any(Piece::is_plane) {
        true => Err(value.error("cannot be the hull of a plane")),
        false if pieces.is_empty() => Err(value.error("cannot be the hull of a node that has no mesh")),
        false => Ok(vec![Piece::hull(pieces)]),
    }
}
