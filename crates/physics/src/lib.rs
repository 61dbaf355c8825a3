//! The differentiable rigid-body engine: S(t, u), with no files, threads or randomness.
//!
//! A [`Blueprint`] compiles to a [`Scene`]. A [`Simulation`] plays one world of it for some [`Parameters`],
//! and leaves a [`Recording`]. `docs/internals/physics.md` explains the method.
//!
//! Internal to manyworlds: nothing here is a stable interface.

#[macro_use]
mod reuse;

mod blueprint;
mod collision;
mod failure;
mod mass;
mod math;
mod motion;
mod parameter;
mod query;
mod ray;
mod recording;
mod scene;
mod shape;
mod simulation;
mod solver;
mod tracker;
mod world;

pub use blueprint::*;
pub use failure::{Cause, Diverged, MOST_OVERLAPS};
pub use mass::MassProperties;
pub use math::minimise_in_box;
pub use parameter::{AsWritten, Draw, Parameter, Parameters, Quantity, fraction_of, key_of, mix};
pub use recording::{BodyState, Impact, Recording, Segment, Touch};
pub use scene::{Scene, pose_at};
pub use shape::{Mesh, Shape};
pub use simulation::{Sensitivity, Simulation, Stop};

/// Changes whenever the engine's motion does. It is part of [`Scene::fingerprint`].
///
/// It is the hash of the worlds in `tests/engine/fingerprint`, which fails until it is brought up to date.
pub const FINGERPRINT: u64 = 0x1b0a_ac67_b462_f71f;
