//! Cuts a mesh into closed pieces that add up to the whole.
//!
//! Internal to manyworlds: nothing here is a stable interface. [`fracture`] lists the stages, and
//! `docs/internals/fracture.md` explains them. The result is the same, bit for bit, on every machine and with any
//! number of threads.

mod carve;
mod collider;
mod fragment;
mod hull;
mod look;
mod merge;
mod pattern;
mod plan;
mod polyhedron;
mod rough;
mod samples;
mod shard;
mod shells;
mod solid;

use manyworlds_formats::Mesh;
use rayon::prelude::*;

pub use hull::ShardHull;
pub use look::{InnerLook, ShardLooks};
pub use plan::{FracturePattern, FracturePlan, MOST_PIECES, Unbreakable};
use rough::Roughness;
pub use shard::{Fractured, Shard};
use solid::CutSolid;

/// Changes whenever the cuts do, and so keys those that are kept on disk. It is the hash of some cut meshes: a test
/// fails, and gives the new value, when they change.
pub const CUTS: u64 = 0xd440_96e4_1545_0929;

type Point = nalgebra::Vector3<f64>;

/// Cuts a mesh whose shells are all closed, and face away from their material. They may overlap. Only its shape is
/// read: [`ShardLooks`] gives each piece its look.
pub fn fracture(mesh: &Mesh, plan: &FracturePlan) -> Result<Fractured, Unbreakable> {
    if plan.pattern == FracturePattern::Shells {
        return shells::as_they_come(mesh);
    }
    let solid = CutSolid::of_mesh(mesh)?;
    let roughness = Roughness::new(plan, &solid);
    let cells = pattern::cells(plan, &solid)?;
    let fragments = carve::fragments(&solid, &cells.each, roughness.as_ref());
    let (groups, bonds) = merge::pieces(&fragments, cells.wanted);
    let join = |group: &Vec<usize>| Shard::of(&Vec::from_iter(group.iter().map(|&it| &fragments[it])));
    Fractured { pieces: groups.par_iter().map(join).collect(), bonds }.checked()
}
