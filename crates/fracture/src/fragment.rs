//! One connected part of what a cell holds.

use std::collections::BTreeMap;

use manyworlds_physics::MassProperties;

use crate::Point;
use crate::polyhedron::{Polyhedron, doubled_area};
use crate::solid::{FaceOrigin, TracedMesh};

pub struct CellFragment {
    pub cell: u32,
    pub mesh: TracedMesh,
    /// The same with flat cuts, from which its collider is made.
    pub flat: Vec<Polyhedron>,
    pub volume: f64,
    pub center: Point,
}

/// What a fragment has of the wall between two cells.
#[derive(Clone, Copy)]
pub struct CutFace {
    pub area: f64,
    pub center: Point,
}

impl CellFragment {
    /// `flat` is what a cell holds, and `rough` what it holds once it is crumpled.
    pub fn all_of(cell: u32, flat: &TracedMesh, rough: Option<&TracedMesh>) -> Vec<Self> {
        let shells = |mesh: &TracedMesh| mesh.components().into_iter().map(|shell| Self::new(cell, shell));
        let (mut solids, cavities): (Vec<_>, Vec<_>) =
            shells(rough.unwrap_or(flat)).partition(|shell| shell.volume > 0.0);
        for cavity in cavities {
            if let Some(host) = solids.iter_mut().max_by(|a, b| a.volume.total_cmp(&b.volume)) {
                host.mesh.append(&cavity.mesh);
                host.volume += cavity.volume;
            }
        }
        for shell in shells(flat).filter(|shell| shell.volume > 0.0) {
            let distance = |other: &Self| (other.center - shell.center).norm();
            if let Some(own) = solids.iter_mut().min_by(|a, b| distance(a).total_cmp(&distance(b))) {
                own.flat.push(Polyhedron::of_triangles(&shell.mesh.vertices, &shell.mesh.triangles));
            }
        }
        solids
    }

    pub fn new(cell: u32, mesh: TracedMesh) -> Self {
        let MassProperties { mass, center, .. } = MassProperties::polyhedron(mesh.all_corners());
        Self { cell, mesh, flat: Vec::new(), volume: mass, center }
    }

    /// By the cell beyond each.
    pub fn cut_faces(&self) -> BTreeMap<u32, CutFace> {
        let mut faces = BTreeMap::new();
        for (corners, origin) in self.mesh.all_corners().zip(&self.mesh.origins) {
            let area = doubled_area(corners).norm() / 2.0;
            if let (&FaceOrigin::Inner(cell), true) = (origin, area > 0.0) {
                let face = faces.entry(cell).or_insert(CutFace { area: 0.0, center: Point::zeros() });
                face.area += area;
                face.center = face.center.lerp(&(corners.iter().sum::<Point>() / 3.0), area / face.area);
            }
        }
        faces
    }
}
