//! Meshes. Models of one shape and look share a geometry, and painted ones share it whatever their colours.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use super::document::{FbxDocument, ObjectId};
use super::material::{Finish, MaterialShelf, UV_SET};
use super::record::FbxRecord;
use crate::{Color, Mesh};

/// Maya and Unreal show materials, and not the colours of vertices. So faces of one colour each get materials, if
/// a mesh needs no more than this many.
const MOST_FLAT_COLORS: usize = 32;

/// A geometry, and the materials that its faces name by their places.
#[derive(Clone)]
pub struct SharedGeometry {
    pub id: ObjectId,
    materials: Vec<ObjectId>,
}

/// Those that the file has so far.
#[derive(Default)]
pub struct GeometryShelf {
    materials: MaterialShelf,
    /// Each goes by whether it is painted, and by a mesh's address or else a hash of its contents.
    by_address: FxHashMap<(bool, *const Mesh), SharedGeometry>,
    by_content: FxHashMap<(bool, u64), (Arc<Mesh>, SharedGeometry)>,
}

impl GeometryShelf {
    /// Gives a model its mesh, which must outlive the shelf.
    pub fn show(
        &mut self,
        file: &mut FbxDocument,
        model: ObjectId,
        name: &str,
        mesh: &Arc<Mesh>,
        paint: Option<Color>,
    ) {
        let address = (paint.is_some(), Arc::as_ptr(mesh));
        let mut geometry = match self.by_address.get(&address) {
            Some(known) => known.clone(),
            None => self.alike(file, name, mesh, paint),
        };
        self.by_address.insert(address, geometry.clone());
        if let Some(color) = paint {
            geometry.materials =
                vec![self.materials.material(file, name, &Finish { name: "", color, texture: None })];
        }
        geometry.connect(file, model);
    }

    fn alike(
        &mut self,
        file: &mut FbxDocument,
        name: &str,
        mesh: &Arc<Mesh>,
        paint: Option<Color>,
    ) -> SharedGeometry {
        let mut hasher = FxHasher::default();
        (mesh.look_key(), &mesh.triangles).hash(&mut hasher);
        mesh.vertices.iter().flatten().for_each(|part| hasher.write_u64(part.to_bits()));
        let key = (paint.is_some(), hasher.finish());
        if let Some((_, known)) = self.by_content.get(&key).filter(|(known, _)| known == mesh) {
            return known.clone();
        }
        let mut welded = mesh.welded();
        paint.into_iter().for_each(|color| welded.paint(color));
        let geometry = self.add(file, name, &welded);
        self.by_content.insert(key, (mesh.clone(), geometry.clone()));
        geometry
    }

    /// With the mesh's own vertices, in their order.
    pub fn add(&mut self, file: &mut FbxDocument, name: &str, mesh: &Mesh) -> SharedGeometry {
        let is_few = |all: &[Finish]| {
            let names = FxHashSet::from_iter(all.iter().map(|it| (it.name, it.key().1)));
            all.len() - names.len() < MOST_FLAT_COLORS
        };
        let flat = finishes(mesh, true).filter(|(all, _)| is_few(all));
        let has_vertex_colors = flat.is_none();
        let (finishes, slots) = flat.or_else(|| finishes(mesh, false)).unwrap_or_default();
        let mut layers = vec![normals(mesh), materials(slots)];
        layers.extend(uvs(mesh).into_iter().chain(has_vertex_colors.then(|| colors(mesh))));
        let listed = |layer: &FbxRecord| {
            record!("LayerElement").with([record!("Type", layer.name), record!("TypedIndex", 0)])
        };
        let list = record!("Layer", 0).with([record!("Version", 100)]).with(layers.iter().map(listed));
        // The last corner of each face has its bits flipped.
        let corners = mesh.triangles.iter().flat_map(|&[a, b, c]| [a as i32, b as i32, !(c as i32)]);
        let shape = [
            record!("Vertices", Vec::from_iter(mesh.vertices.iter().flatten().copied())),
            record!("PolygonVertexIndex", Vec::from_iter(corners)),
            record!("GeometryVersion", 124),
        ];
        let id =
            file.add(["Geometry", "Geometry", "Mesh"], name, shape.into_iter().chain(layers).chain([list]));
        SharedGeometry {
            id,
            materials: finishes.iter().map(|it| self.materials.material(file, name, it)).collect(),
        }
    }
}

impl SharedGeometry {
    pub fn connect(&self, file: &mut FbxDocument, model: ObjectId) {
        [self.id].iter().chain(&self.materials).for_each(|&part| file.connect(part, model));
    }
}

/// The different finishes of a mesh, and the place among them of each triangle's. If they are to be `colored`, that
/// fails where a triangle's corners differ. Otherwise they are white.
fn finishes(mesh: &Mesh, colored: bool) -> Option<(Vec<Finish<'_>>, Vec<i32>)> {
    let (mut all, mut places) = (Vec::new(), FxHashMap::default());
    let slot = |triangle: usize| {
        let colors = mesh.colors.get(triangle).copied().unwrap_or([Mesh::GREY; 3]);
        let color = if colored { Some(colors[0]).filter(|&it| colors == [it; 3])? } else { [u8::MAX; 3] };
        let material = mesh.mapping(triangle).map(|mapping| &*mapping.material);
        let finish = Finish {
            name: material.map_or("", |it| &it.name),
            color,
            texture: material.and_then(|it| it.texture.as_ref()),
        };
        Some(*places.entry((finish.name, finish.key())).or_insert_with(|| {
            all.push(finish);
            all.len() as i32 - 1
        }))
    };
    let slots = (0..mesh.triangles.len()).map(slot).collect::<Option<_>>()?;
    Some((all, slots))
}

fn layer(kind: &'static str, name: &str, mapping: &str) -> FbxRecord {
    record!(kind, 0).with([
        record!("Version", 101),
        record!("Name", name),
        record!("MappingInformationType", mapping),
        record!("ReferenceInformationType", "IndexToDirect"),
    ])
}

/// A value for each corner, as a list of the different ones and an index into that. `kinds` names the three records.
fn corner_layer<const N: usize>(
    kinds: [&'static str; 3],
    name: &str,
    corners: impl Iterator<Item = [f32; N]>,
) -> FbxRecord {
    let (mut values, mut places) = (Vec::<f64>::new(), FxHashMap::default());
    let place = |value: [f32; N]| {
        *places.entry(value.map(f32::to_bits)).or_insert_with(|| {
            values.extend(value.map(f64::from));
            (values.len() / N) as i32 - 1
        })
    };
    let indices = Vec::from_iter(corners.map(place));
    layer(kinds[0], name, "ByPolygonVertex").with([record!(kinds[1], values), record!(kinds[2], indices)])
}

fn normals(mesh: &Mesh) -> FbxRecord {
    let normals = mesh.corner_normals().into_iter().flatten().map(<[f32; 3]>::from);
    corner_layer(["LayerElementNormal", "Normals", "NormalsIndex"], "", normals)
}

fn uvs(mesh: &Mesh) -> Option<FbxRecord> {
    mesh.mappings.iter().flatten().find(|mapping| mapping.material.has_uvs)?;
    let places = mesh
        .mappings
        .iter()
        .flat_map(|own| own.as_ref().map_or([[0.0, 1.0]; 3], |it| it.places_from_bottom()));
    Some(corner_layer(["LayerElementUV", "UV", "UVIndex"], UV_SET, places))
}

/// In sRGB, as Blender and Unreal take them.
fn colors(mesh: &Mesh) -> FbxRecord {
    let rgba = |&[r, g, b]: &Color| [r, g, b, u8::MAX].map(|part| f32::from(part) / 255.0);
    corner_layer(
        ["LayerElementColor", "Colors", "ColorIndex"],
        "colorSet1",
        mesh.colors.as_flattened().iter().map(rgba),
    )
}

fn materials(slots: Vec<i32>) -> FbxRecord {
    let (mapping, slots) =
        if slots.iter().all(|&slot| slot == 0) { ("AllSame", vec![0]) } else { ("ByPolygon", slots) };
    layer("LayerElementMaterial", "", mapping).with([record!("Materials", slots)])
}
