//! The keys that give a body, a part or a collider its shape.

use manyworlds_formats::{MAX_TRIANGLES, Space, StatedSpace};
use nalgebra::{Matrix3, Vector3};

use super::{ShotReader, animation};
use crate::document::{Result, Table, Value};
use crate::keys::{MESH_OPTIONS, SHAPES};
use crate::shape::{DraftShape, ShapeSource};
use crate::{VisualShape, limits};

impl ShotReader<'_> {
    /// The pieces that a table's shape key gives, if it has one.
    pub fn shape(&mut self, table: &Table) -> Result<Option<Vec<DraftShape>>> {
        // `plane = false` says nothing.
        let is_plane = table.read("plane", Value::flag)?.unwrap_or(false);
        let kinds = Vec::from_iter(SHAPES.iter().copied().filter(|&kind| kind != "plane" || is_plane));
        let chosen = table.one_of(&kinds)?;
        if !table.has("mesh") {
            table.forbid(MESH_OPTIONS, "applies only to a `mesh`")?;
        }
        let Some((kind, value)) = chosen else { return Ok(None) };
        let form = match kind {
            "parts" => {
                let parts = value.list(1..=limits::TABLES)?;
                return Ok(Some(
                    parts.iter().map(|part| self.placed_shape(part)).collect::<Result<Vec<_>>>()?.concat(),
                ));
            }
            "mesh" => self.mesh(&value, table)?,
            _ => ShapeSource::Primitive(primitive(kind, &value)?),
        };
        Ok(Some(vec![DraftShape::new(form)]))
    }

    pub fn collider(&mut self, value: &Value, shown: &[DraftShape]) -> Result<Vec<DraftShape>> {
        if value.is_table() {
            return self.placed_shape(value);
        }
        if !value.is_word("hull") {
            return Err(value.expected(
                "\"hull\", or a shape such as { box = [1, 1, 1] } or { mesh = \"file\" }, or false",
            ));
        }
        hull(value, shown)
    }

    /// A table with a shape, and its place in the body's own frame.
    fn placed_shape(&mut self, value: &Value) -> Result<Vec<DraftShape>> {
        let table = value.table()?;
        let mut pieces = self.shape(&table)?.ok_or_else(|| needs_shape(&table))?;
        let (mut pose, color) = (Default::default(), table.read("color", Value::color)?);
        animation::place(&table, &mut pose)?;
        for piece in &mut pieces {
            (piece.pose, piece.color) = (pose * piece.pose, piece.color.or(color));
        }
        if table.flag("hull")? { hull(value, &pieces) } else { Ok(pieces) }
    }

    fn mesh(&mut self, file: &Value, table: &Table) -> Result<ShapeSource> {
        let path = file.text()?;
        let loaded = self.assets.mesh(path);
        let loaded = self.opened(loaded, file)?;
        let matrix = stated_to_metres(table, loaded.content.stated)?;
        let model = loaded.content.model.transformed(&matrix.to_homogeneous());
        self.triangles.insert(model.key, model.mesh.triangles.len());
        if self.triangles.values().sum::<usize>() > MAX_TRIANGLES {
            let error = file.error(format!("takes the shot past its limit of {MAX_TRIANGLES} triangles"));
            return Err(error.help("bodies share a mesh only if they have it at the same scale"));
        }
        Ok(ShapeSource::Mesh(model, path.into()))
    }
}

/// Whether a table states the size of its file, which is then not doubted.
pub fn is_sized(table: &Table) -> bool {
    table.has_any(&["units", "scale"])
}

pub fn needs_shape(table: &Table) -> crate::Diagnostic {
    table.error("has no shape").help(format!("add one of `{}`", SHAPES.join("`, `")))
}

/// The `units` and `up` of a table's file.
pub fn space(table: &Table) -> Result<Space> {
    let mut space = Space::default();
    table.set("units", &mut space.unit, Value::parsed)?;
    table.set("up", &mut space.up, Value::parsed)?;
    Ok(space)
}

/// From a file's coordinates to metres with Y up, by `units`, `up` and then `scale`. What the file states counts
/// where the table is silent.
pub fn stated_to_metres(table: &Table, mut stated: StatedSpace) -> Result<Matrix3<f64>> {
    let given = space(table)?;
    if table.has("units") {
        stated.metres = Some(given.unit.metres());
    }
    if table.has("up") {
        (stated.up, stated.axes) = (Some(given.up), None);
    }
    let scale = table.read("scale", Value::amounts)?.unwrap_or(Vector3::repeat(1.0));
    Ok(Matrix3::from_diagonal(&scale) * stated.to_standard())
}

fn primitive(kind: &str, value: &Value) -> Result<VisualShape> {
    let round = || value.table().and_then(|table| Ok((table.amount("radius")?, table.amount("height")?)));
    match kind {
        "box" => value.amounts().map(|size| VisualShape::Box { size }),
        "sphere" => value.amount().map(|radius| VisualShape::Sphere { radius }),
        "cylinder" => round().map(|(radius, height)| VisualShape::Cylinder { radius, height }),
        "capsule" => round().map(|(radius, height)| VisualShape::Capsule { radius, height }),
        _ => Ok(VisualShape::Plane),
    }
}

fn hull(value: &Value, pieces: &[DraftShape]) -> Result<Vec<DraftShape>> {
    match pieces.iter().any(DraftShape::is_plane) {
        true => Err(value.error("cannot be the hull of a plane")),
        false if pieces.is_empty() => Err(value.error("cannot be the hull of a node that has no mesh")),
        false => Ok(vec![DraftShape::hull(pieces)]),
    }
}
