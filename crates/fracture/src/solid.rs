//! Solids as the Manifold library has them. It makes the cuts, and tells which face each triangle came from.

use std::collections::BTreeMap;

use manifold_rust::disjoint_sets::DisjointSets;
use manifold_rust::manifold::Manifold;
use manifold_rust::types::{BooleanEngine, Error, MeshGL64, OpType, WindingRule};
use manyworlds_formats::{Bounds, Mesh};
use manyworlds_physics::MassProperties;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::polyhedron::Polyhedron;
use crate::{Point, Unbreakable};

/// Manifold's names for faces are the whole mesh's triangles, and from this one on, the cells beyond inner faces.
const FIRST_INNER: u64 = 1 << 30;
/// The cell beyond a face that has none. No piece has such a face, since it is clear of the solid.
const NO_CELL: u32 = 1 << 29;

/// Where a piece's triangle came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum FaceOrigin {
    /// It is part of this triangle of the whole.
    Outer(u32),
    /// It is a cut, with this cell beyond it.
    Inner(u32),
}

/// Triangles, each with its origin.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TracedMesh {
    pub vertices: Vec<Point>,
    pub triangles: Vec<[u32; 3]>,
    pub origins: Vec<FaceOrigin>,
}

impl TracedMesh {
    pub fn whole(mesh: &Mesh) -> Self {
        let origins = (0..mesh.triangles.len() as u32).map(FaceOrigin::Outer).collect();
        Self { vertices: mesh.vertices.clone(), triangles: mesh.triangles.clone(), origins }
    }

    pub fn corners(&self, triangle: usize) -> [Point; 3] {
        self.triangles[triangle].map(|vertex| self.vertices[vertex as usize])
    }

    pub fn all_corners(&self) -> impl Iterator<Item = [Point; 3]> {
        (0..self.triangles.len()).map(|triangle| self.corners(triangle))
    }

    /// Some of its triangles, with only their vertices.
    pub fn part(&self, triangles: &[usize]) -> Self {
        let mut used = Vec::from_iter(triangles.iter().flat_map(|&triangle| self.triangles[triangle]));
        used.sort_unstable();
        used.dedup();
        let number = |vertex: u32| used.partition_point(|&it| it < vertex) as u32;
        Self {
            vertices: used.iter().map(|&vertex| self.vertices[vertex as usize]).collect(),
            triangles: triangles.iter().map(|&triangle| self.triangles[triangle].map(number)).collect(),
            origins: triangles.iter().map(|&triangle| self.origins[triangle]).collect(),
        }
    }

    /// The sets of triangles that hang together by their vertices.
    pub fn components(&self) -> Vec<Self> {
        let linked = DisjointSets::new(self.vertices.len() as u32);
        for &[a, b, c] in &self.triangles {
            linked.unite(a, b);
            linked.unite(a, c);
        }
        let mut sets = BTreeMap::<u32, Vec<usize>>::new();
        for (triangle, corners) in self.triangles.iter().enumerate() {
            sets.entry(linked.find(corners[0])).or_default().push(triangle);
        }
        sets.values().map(|triangles| self.part(triangles)).collect()
    }

    /// As Manifold takes it.
    fn listed(&self) -> MeshGL64 {
        let name = |origin: &FaceOrigin| match *origin {
            FaceOrigin::Outer(triangle) => u64::from(triangle),
            FaceOrigin::Inner(cell) => FIRST_INNER + u64::from(cell),
        };
        listed(&self.vertices, self.triangles.iter().copied().zip(self.origins.iter().map(name)))
    }

    pub fn append(&mut self, other: &Self) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(&other.vertices);
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|vertex| first + vertex)));
        self.origins.extend(&other.origins);
    }
}

pub struct CutSolid(Manifold);

impl CutSolid {
    /// All that any shell encloses. Where shells overlap, the faces within are dropped.
    pub fn of_mesh(mesh: &Mesh) -> Result<Self, Unbreakable> {
        let whole = TracedMesh::whole(mesh);
        let mut solid = Manifold::from_mesh_gl64_robust(&whole.listed());
        if solid.as_impl().is_soup || solid.has_self_intersections() {
            solid = united(&whole).unwrap_or_else(|| solid.rebuild_solid(WindingRule::Positive));
        }
        match solid.status() {
            Error::NoError if solid.volume() > 0.0 => Ok(Self(solid)),
            Error::NoError => Err(Unbreakable::NoInside),
            _ => Err(Unbreakable::NotClosed),
        }
    }

    /// The part of it that is in a cell.
    pub fn within(&self, cell: &Polyhedron) -> Self {
        let name = |beyond: Option<u32>| FIRST_INNER + u64::from(beyond.unwrap_or(NO_CELL));
        let faces = cell.triangles().map(|(corners, beyond)| (corners, name(beyond)));
        let cutter = Manifold::from_mesh_gl64(&listed(&cell.vertices, faces));
        Self(self.0.intersection_with_engine(&cutter, BooleanEngine::Exact))
    }

    /// `None` if it is empty.
    pub fn bounds(&self) -> Option<Bounds> {
        let found = self.0.bounding_box();
        let [min, max] = [found.min, found.max].map(|it| Point::new(it.x, it.y, it.z));
        (!self.0.is_empty()).then_some(Bounds { min, max })
    }

    pub fn triangles(&self) -> usize {
        self.0.num_tri()
    }

    /// How wide each would be, of so many equal pieces. Those of a thin wall are wider than they are thick.
    pub fn piece_width(&self, pieces: usize) -> f64 {
        let [volume, area] = [self.0.volume(), self.0.surface_area()].map(|it| it / pieces as f64);
        libm::cbrt(volume).max((area / 2.0).sqrt())
    }

    pub fn mesh(&self) -> TracedMesh {
        // Manifold's own export orders triangles by a counter that all threads share.
        let solid = self.0.as_impl();
        let origin = |face: u64| match face.checked_sub(FIRST_INNER) {
            Some(cell) => FaceOrigin::Inner(cell as u32),
            None => FaceOrigin::Outer(face as u32),
        };
        let sides = solid.halfedge.as_chunks::<3>().0.iter();
        TracedMesh {
            vertices: solid.vert_pos.iter().map(|it| Point::new(it.x, it.y, it.z)).collect(),
            triangles: sides.map(|sides| sides.each_ref().map(|side| side.start_vert as u32)).collect(),
            origins: solid.mesh_relation.tri_ref.iter().map(|it| origin(it.face_id.max(0) as u64)).collect(),
        }
    }
}

/// The union of its shells, if each is a sound solid alone. That is much quicker than exact arithmetic on them all.
fn united(whole: &TracedMesh) -> Option<Manifold> {
    let sound = |shell: TracedMesh| {
        let solid = Manifold::from_mesh_gl64(&shell.listed());
        let is_solid = MassProperties::polyhedron(shell.all_corners()).mass > 0.0;
        (is_solid && !solid.is_empty() && !solid.has_self_intersections()).then_some(solid)
    };
    let mut shells: Vec<_> = whole.components().into_par_iter().map(sound).collect::<Option<_>>()?;
    while shells.len() > 1 {
        let unite =
            |pair: &[Manifold]| Manifold::batch_boolean_with_engine(pair, OpType::Add, BooleanEngine::Exact);
        shells = shells.par_chunks(2).map(unite).collect();
    }
    shells.pop()
}

fn listed(vertices: &[Point], faces: impl Iterator<Item = ([u32; 3], u64)>) -> MeshGL64 {
    let (corners, face_id): (Vec<_>, Vec<_>) = faces.map(|(it, name)| (it.map(u64::from), name)).unzip();
    MeshGL64 {
        num_prop: 3,
        vert_properties: vertices.iter().flatten().copied().collect(),
        tri_verts: corners.into_flattened(),
        face_id,
        ..MeshGL64::default()
    }
}
