//! Meshes as bodies use them: shared by content, and prepared for physics at most once.

mod closed;
mod cut;
mod disk;
mod holes;
mod hull;
mod prepare;
mod simplify;
mod stand_in;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use manyworlds_formats::{Bounds, Mesh};
use nalgebra::Matrix4;

use crate::{cache, limits};
pub use cut::{CutBody, CutOrder, CutShape};
use disk::DiskCache;
pub use prepare::Prepared;
pub use stand_in::StandIn;

pub struct SharedMesh {
    pub mesh: Arc<Mesh>,
    /// A hash of its triangles and their looks.
    pub key: u64,
    pub bounds: Option<Bounds>,
    /// As a set, and as a prop.
    prepared: [OnceLock<Option<Prepared>>; 2],
}

impl SharedMesh {
    pub fn new(mesh: Arc<Mesh>) -> Arc<Self> {
        Arc::new(Self::keyed(cache::hash((shape_key(&mesh), mesh.look_key())), mesh))
    }

    /// The one model that `make` gives for this key, which is a hash of all that it depends on.
    pub fn shared(key: u64, make: impl FnOnce() -> Mesh) -> Arc<Self> {
        cache::get(key).unwrap_or_else(|| {
            let mesh = make();
            cache::put(key, mesh.triangles.len(), Self::keyed(key, Arc::new(mesh)))
        })
    }

    fn keyed(key: u64, mesh: Arc<Mesh>) -> Self {
        Self { key, bounds: mesh.bounds(), mesh, prepared: Default::default() }
    }

    pub fn transformed(&self, matrix: &Matrix4<f64>) -> Arc<Self> {
        Self::shared(cache::hash_encoded((self.key, matrix)), || self.mesh.transformed(matrix))
    }

    /// The convex hull of the mesh that `make` gives for this key. That of a flat mesh is the mesh itself.
    pub fn hull(key: u64, make: impl FnOnce() -> Mesh) -> Arc<Self> {
        Self::shared(cache::hash(("hull", key)), || {
            let whole = make();
            let (vertices, triangles) = DiskCache::of_user().get_or_make("hull", &whole, || {
                let mut mesh = whole.welded();
                if let Some(triangles) = hull::faces(&mesh.vertices) {
                    mesh = Mesh::bare(mesh.vertices, triangles).welded();
                }
                (mesh.vertices, mesh.triangles)
            });
            Mesh::bare(vertices, triangles)
        })
    }

    /// Its longest side along an axis, in metres.
    pub fn extent(&self) -> f64 {
        self.bounds.map_or(0.0, |bounds| bounds.size().max())
    }

    /// A prop is a body that physics moves. `None` if no triangle has any area.
    pub fn prepared(&self, is_prop: bool) -> Option<&Prepared> {
        self.prepared[usize::from(is_prop)].get_or_init(|| Prepared::new(&self.mesh, is_prop)).as_ref()
    }
}

/// What a mesh would collide as, if it were a prop. `None` if it could not be one, for its size or for having no area.
pub fn stand_in_of(mesh: &Mesh) -> Option<StandIn> {
    mesh.bounds().filter(|bounds| limits::SIZE.contains(&bounds.size().max()))?;
    Prepared::new(mesh, true).map(|prepared| prepared.stand_in)
}

/// A hash of the triangles, without their looks.
fn shape_key(mesh: &Mesh) -> u64 {
    let mut hasher = DefaultHasher::new();
    mesh.vertices.iter().flatten().for_each(|coordinate| hasher.write_u64(coordinate.to_bits()));
    mesh.triangles.hash(&mut hasher);
    hasher.finish()
}
