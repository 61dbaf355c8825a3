//! A body's shapes cut into pieces, at most once for each content.

use std::sync::Arc;

use manyworlds_formats::{Color, Mesh, MeshMaterial, TextureImage};
use manyworlds_fracture::{
    CUTS, FracturePlan, Fractured, InnerLook, Shard, ShardHull, ShardLooks, Unbreakable, fracture,
};
use manyworlds_physics::{CollisionMesh, MassProperties, Part, Shape};
use nalgebra::Isometry3;

use super::disk::DiskCache;
use super::{closed, shape_key};
use crate::{Visual, cache};

/// A piece takes about as long to cut as this many triangles take to prepare.
const PIECE: usize = 25;

/// All that a body's `fracture` says of its geometry and its look.
#[derive(Clone)]
pub struct CutOrder {
    pub plan: FracturePlan,
    /// Of an open sheet.
    pub thickness: Option<f64>,
    pub inner_color: Option<Color>,
    pub inner_picture: Option<Arc<TextureImage>>,
    /// The side of the square that this picture covers.
    pub tile: Option<f64>,
}

/// What the pieces collide and weigh as. Bodies that differ only in their looks share one.
#[derive(Debug)]
pub struct CutShape {
    pub fractured: Fractured,
    /// For each piece, about its own centre of mass.
    pub parts: Vec<Vec<Part>>,
    /// Of them all, at a density of 1.
    pub solid: MassProperties,
    /// A hash of all that it was made from.
    pub key: u64,
}

pub struct CutBody {
    pub shape: Arc<CutShape>,
    /// For each piece, about its own centre of mass.
    pub meshes: Vec<Arc<Mesh>>,
}

impl CutOrder {
    /// `key` is a hash of the visuals.
    pub fn cut(&self, visuals: &[Visual], key: u64) -> Result<Arc<CutBody>, Unbreakable> {
        let picture = self.inner_picture.as_ref().map(|it| it.key);
        let key = cache::hash_encoded((key, self.plan, self.thickness, self.inner_color, picture, self.tile));
        if let Some(known) = cache::get::<CutBody>(key) {
            return Ok(known);
        }
        let whole = self.solid(visuals);
        let shape = CutShape::of(&whole, &self.plan)?;
        let inner = InnerLook {
            color: self.inner_color.or(picture.map(|_| [u8::MAX; 3])),
            material: Arc::new(MeshMaterial::inner(self.inner_picture.clone())),
            tile: self.tile.or(whole.bounds().map(|bounds| bounds.size().max())).unwrap_or(1.0),
        };
        let meshes = ShardLooks::new(&whole, inner).meshes(&shape.fractured);
        let triangles = meshes.iter().map(|mesh| mesh.triangles.len()).sum();
        Ok(cache::put(key, triangles, CutBody { shape, meshes: meshes.into_iter().map(Arc::new).collect() }))
    }

    /// Each is closed alone, so that those which touch are not welded into one.
    fn solid(&self, visuals: &[Visual]) -> Mesh {
        let mut whole = Mesh::default();
        visuals.iter().for_each(|visual| whole.append(&closed::closed(&visual.mesh(), self.thickness)));
        whole
    }
}

impl CutShape {
    fn of(whole: &Mesh, plan: &FracturePlan) -> Result<Arc<Self>, Unbreakable> {
        let key = cache::hash_encoded((shape_key(whole), plan));
        if let Some(known) = cache::get(key) {
            return Ok(known);
        }
        let (purpose, work) = (format!("cut {CUTS:x} {plan:?}"), whole.triangles.len() + PIECE * plan.pieces);
        let fractured =
            DiskCache::of_user().get_or_make_slowly(&purpose, whole, work, || fracture(whole, plan))?;
        let parts = fractured.pieces.iter().map(parts).collect();
        let solid = MassProperties::sum(&Vec::from_iter(fractured.pieces.iter().map(|shard| shard.mass)));
        Ok(cache::put(key, work, Self { fractured, parts, solid, key }))
    }
}

fn parts(shard: &Shard) -> Vec<Part> {
    let part = |hull: &ShardHull| {
        let vertices = Vec::from_iter(hull.vertices.iter().map(|vertex| vertex - shard.mass.center));
        let (solid, outer) = (vec![true; hull.triangles.len()], Vec::from_iter(0..vertices.len() as u32));
        let mesh = CollisionMesh::new(vertices, hull.triangles.clone(), solid, &outer);
        Part { shape: Shape::Mesh(Arc::new(mesh)), pose: Isometry3::identity() }
    };
    shard.hulls.iter().map(part).collect()
}
