//! From a mesh as an artist made it to mass and triangles that physics can trust.

use std::sync::Arc;

use manyworlds_formats::{Mesh, Surface};
use manyworlds_physics::{self as physics, MassProperties, Revolution};
use nalgebra::{Matrix3, Vector3};
use parry3d_f64::math::Vector;
use serde::{Deserialize, Serialize};

use super::disk::DiskCache;
use super::holes::{Mender, triangles};
use super::simplify::{Simplified, has_area, simplify};
use super::{StandIn, hull, shape_key};
use crate::{cache, length};

/// A sheet weighs as if it were this thick, as a share of the whole mesh's diagonal: 1 mm for a paper cup.
pub(super) const SHEET_THICKNESS: f64 = 0.01;

pub struct Prepared {
    pub collider: Arc<physics::CollisionMesh>,
    pub stand_in: StandIn,
    /// Of the real mesh, at a density of 1.
    pub mass: MassProperties,
    /// A hash of what collides.
    pub key: u64,
    /// Where a prop's mass or sides had to be guessed. Each follows the mesh's name.
    pub guesses: Vec<String>,
}

/// The plain data of a [`Prepared`] mesh, which is slow to find and is cached on disk.
#[derive(Serialize, Deserialize)]
pub(super) struct Preparation {
    /// This and the next three describe the stand-in, as [`physics::CollisionMesh::new`] takes it.
    vertices: Vec<Vector3<f64>>,
    triangles: Vec<[u32; 3]>,
    solid: Vec<bool>,
    hull: Vec<u32>,
    /// How far it is from the real mesh, if it was simplified.
    error: Option<f64>,
    /// What the real mesh depicts, if it is round. It stands in for those triangles in turn.
    round: Option<Revolution>,
    mass: MassProperties,
    guesses: Vec<String>,
}

impl Prepared {
    pub(super) fn new(mesh: &Mesh, is_prop: bool) -> Option<Self> {
        let purpose = if is_prop { "prop" } else { "set" };
        let Preparation { vertices, triangles, solid, hull, error, round, mass, guesses } =
            DiskCache::of_user().get_or_make(purpose, mesh, || Preparation::new(mesh, is_prop))?;
        let stand_in = match (&round, error, triangles.len()) {
            (Some(round), _, triangles) => {
                StandIn::Round { name: round.name(), triangles, error: round.error }
            }
            (None, Some(error), triangles) => StandIn::Simplified { triangles, error },
            (None, None, triangles) => StandIn::Real { triangles },
        };
        let mesh = Mesh::bare(vertices, triangles);
        let key = cache::hash_encoded((shape_key(&mesh), &round));
        let mut collider = physics::CollisionMesh::new(mesh.vertices, mesh.triangles, solid, &hull);
        if let Some(round) = round {
            collider = collider.depicting(&round);
        }
        Some(Self { collider: Arc::new(collider), stand_in, mass, key, guesses })
    }
}

impl Preparation {
    pub(super) fn new(mesh: &Mesh, is_prop: bool) -> Option<Self> {
        let surface = surface_of(&Mesh::bare(mesh.vertices.clone(), mesh.triangles.clone()));
        let thickness = SHEET_THICKNESS * surface.mesh.bounds()?.size().norm();
        let (mut mesh, mut solid) = (surface.mesh.clone(), surface.solid());
        let (mut pieces, mut mended, mut sheets) = (Vec::new(), 0, 0);
        let mut mender = Mender::new(&surface);
        for shell in &surface.shells {
            if shell.closed {
                pieces.push(MassProperties::polyhedron(triangles(&surface, shell)));
            } else if is_prop && let Some(piece) = mender.solid(shell) {
                mended += 1;
                pieces.push(piece.denser(piece.mass.signum()));
                for &triangle in &shell.triangles {
                    solid[triangle as usize] = true;
                    if piece.mass < 0.0 {
                        mesh.triangles[triangle as usize].swap(1, 2);
                    }
                }
            } else {
                sheets += 1;
                pieces.push(MassProperties::sheet(triangles(&surface, shell), thickness));
            }
        }

        let mut guesses = Vec::new();
        if surface.turned_over > 0 {
            guesses.push(format!("has {} triangles inside out, which were turned over", surface.turned_over));
        }
        let which = |count: usize| match surface.shells.len() {
            1 => "is open".to_owned(),
            all => format!("is open in {count} of its {all} shells"),
        };
        if mended > 0 {
            guesses.push(format!("{}, but nearly closed: taken as solid", which(mended)));
        }
        if sheets > 0 {
            guesses.push(format!(
                "{}: taken as a sheet, which weighs as if {} thick",
                which(sheets),
                length(thickness)
            ));
        }
        let mut mass = MassProperties::sum(&pieces);
        if !mass.is_sound() {
            // A surface that passes through itself has volume of both signs.
            let all = (0..mesh.triangles.len()).map(|triangle| mesh.corners(triangle));
            (mass, solid) = (MassProperties::sheet(all, thickness), vec![false; solid.len()]);
            guesses.push(format!(
                "has no clear inside: taken as a sheet, which weighs as if {} thick",
                length(thickness)
            ));
        }

        if !is_prop {
            // A set needs no mass, and so no guess. One that faces inward may be a room, and one with a hole may
            // have a door: as sheets, they collide rightly whichever side the props are on.
            if surface.turned_over > 0 {
                solid.fill(false);
            }
        }

        let round =
            Revolution::fit(&mesh.vertices, &mesh.triangles, surface.closed && !solid.contains(&false));
        if let Some(center) = round.as_ref().and_then(Revolution::sphere_center) {
            // Its facets would give a ball a slight wobble, and make it dearer to simulate.
            (mass.center, mass.inertia) = (center, Matrix3::identity() * (mass.inertia.trace() / 3.0));
        }

        // A set keeps its triangles: a share of its size could be as large as the props on it.
        let mut error = None;
        if is_prop && let Some(Simplified { triangles, origins, error: measured }) = simplify(&mesh) {
            solid = origins.into_iter().map(|origin| solid[origin]).collect();
            (mesh.triangles, error) = (triangles, Some(measured));
        }
        let (Mesh { vertices, triangles, .. }, solid) = without_slivers(mesh, solid)?;
        Some(Self { hull: hull::corners(&vertices), vertices, triangles, solid, error, round, mass, guesses })
    }
}

/// With no triangle doubled.
pub(super) fn surface_of(mesh: &Mesh) -> Surface {
    let surface = Surface::new(mesh);
    let single = if surface.closed { None } else { without_doubles(&surface.mesh) };
    single.map_or(surface, |single| Surface::new(&single))
}

/// Drops triangles that repeat another, if there are any. One that faces the other way stays, as where two
/// solids share a wall, unless the whole mesh was doubled to be seen from both sides.
fn without_doubles(mesh: &Mesh) -> Option<Mesh> {
    let describe = |(index, &[a, b, c]): (usize, &[u32; 3])| {
        let mut corners = [a, b, c];
        corners.sort_unstable();
        (corners, index, (a < b) ^ (b < c) ^ (c < a))
    };
    let mut sorted: Vec<_> = mesh.triangles.iter().enumerate().map(describe).collect();
    sorted.sort_unstable();
    let groups = || sorted.chunk_by(|a, b| a.0 == b.0);
    let two_sided = groups().all(|group| group.len() > 1);
    let mut kept = Vec::new();
    for group in groups() {
        kept.push(group[0].1);
        kept.extend(group.iter().find(|other| !two_sided && other.2 != group[0].2).map(|other| other.1));
    }
    kept.sort_unstable();
    (kept.len() < sorted.len()).then(|| mesh.part(kept.into_iter()))
}

/// `None` if nothing is left.
fn without_slivers(mut mesh: Mesh, solid: Vec<bool>) -> Option<(Mesh, Vec<bool>)> {
    let is_kept =
        |&triangle: &usize| has_area(mesh.corners(triangle).map(|it| Vector::from_array(it.into())));
    let (triangles, solid): (Vec<_>, Vec<_>) =
        (0..solid.len()).filter(is_kept).map(|triangle| (mesh.triangles[triangle], solid[triangle])).unzip();
    mesh.triangles = triangles;
    mesh.drop_unused_vertices();
    (!solid.is_empty()).then_some((mesh, solid))
}
