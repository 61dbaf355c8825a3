//! A shot's bodies as the artist sees them.

use std::sync::Arc;

use manyworlds_formats::{Binding, Color, Mesh};
use nalgebra::{Isometry3, Vector3};
use serde::Serialize;

use crate::{Region, ShotPiece, StandIn, cache};

/// The side of the square that stands for a plane, in metres.
const PLANE_SIDE: f64 = 20.0;

/// How a body looks, and where it came from.
#[derive(Clone, Debug)]
pub struct ShotBody {
    pub name: String,
    pub visuals: Vec<Visual>,
    /// One for each mesh among the shapes that collide.
    pub stand_ins: Vec<StandIn>,
    /// Its place among the file's `[[body]]` tables. Copies share one, and an imported body has one only if a
    /// table adjusts it.
    pub table: Option<usize>,
    /// The imported node that it stands for.
    pub binding: Option<Binding>,
    /// The place among the file's `[[layer]]` tables of the one that plays it.
    pub layer: Option<usize>,
    /// What it was painted in that layer's take. [`Shot::paint`](crate::Shot::paint) gives all of a world's paint.
    pub paint: Option<Color>,
    /// If it was cut from a larger body.
    pub piece: Option<ShotPiece>,
}

/// The copies of one table, the pieces of one body, or the bodies that name one `group`.
#[derive(Clone, Debug)]
pub struct BodyGroup {
    pub name: String,
    /// At least one.
    pub bodies: Vec<usize>,
    /// Where copies were scattered.
    pub scatter: Option<Region>,
}

impl ShotBody {
    /// The whole that it was cut from, or else itself.
    pub fn uncut(&self) -> &Self {
        self.piece.as_ref().map_or(self, |piece| &piece.whole.shown)
    }

    /// Equal for bodies that have the same [`Self::mesh`]. Never store it.
    pub fn look_key(&self) -> u64 {
        let part = |Visual { geometry, pose, color }: &Visual| {
            let mesh = if let VisualShape::Mesh(mesh) = geometry { Arc::as_ptr(mesh).addr() } else { 0 };
            cache::hash_encoded((geometry, mesh, pose, color))
        };
        cache::hash(Vec::from_iter(self.visuals.iter().map(part)))
    }

    /// All of its visuals as one mesh, in its own frame and with their colours.
    pub fn mesh(&self) -> Arc<Mesh> {
        if let [Visual { geometry, pose, color: None }] = &self.visuals[..]
            && *pose == Isometry3::identity()
        {
            return geometry.mesh();
        }
        let mut whole = Mesh::default();
        self.visuals.iter().for_each(|visual| whole.append(&visual.mesh()));
        Arc::new(whole)
    }
}

/// One shape, placed in its body's own frame. It need not be what collides.
#[derive(Clone, Debug)]
pub struct Visual {
    pub geometry: VisualShape,
    pub pose: Isometry3<f64>,
    /// As the shot gives it. Without one, a mesh has its file's colours and textures, if any.
    pub color: Option<Color>,
}

impl Visual {
    /// In its body's own frame, and with its colour.
    pub(crate) fn mesh(&self) -> Mesh {
        let mut mesh = self.geometry.mesh().transformed(&self.pose.to_homogeneous());
        if let Some(color) = self.color {
            mesh.paint(color);
        }
        mesh
    }
}

/// In metres. Capsules and cylinders lie along Y, and a capsule's height leaves out its caps.
#[derive(Clone, Debug, Serialize)]
pub enum VisualShape {
    Plane,
    Sphere {
        radius: f64,
    },
    Capsule {
        radius: f64,
        height: f64,
    },
    Cylinder {
        radius: f64,
        height: f64,
    },
    Box {
        size: Vector3<f64>,
    },
    /// Wound as its file has it, so draw both sides. It is the same allocation for as long as the mesh is
    /// unchanged, so its address may key a cache.
    Mesh(#[serde(skip)] Arc<Mesh>),
}

impl VisualShape {
    /// Its triangles. A plane's are a 20 m square.
    pub fn mesh(&self) -> Arc<Mesh> {
        Arc::new(match *self {
            Self::Mesh(ref mesh) => return mesh.clone(),
            Self::Plane => Mesh::rectangle(PLANE_SIDE, PLANE_SIDE),
            Self::Box { size } => Mesh::cuboid(size),
            Self::Sphere { radius } => Mesh::sphere(radius),
            Self::Capsule { radius, height } => Mesh::capsule([radius; 2], height),
            Self::Cylinder { radius, height } => Mesh::cylinder([radius; 2], height),
        })
    }
}
