//! The differentiable rigid-body engine: S(t, u), with no files or randomness.
//!
//! A [`Blueprint`] compiles to a [`Scene`]. A [`Simulation`] plays one world of it for some [`Parameters`],
//! and leaves a [`Recording`]. `docs/internals/physics.md` explains the method.
//! Internal to manyworlds: nothing here is a stable interface.
//!
//! Each module uses only those on the lines above its own:
//!
//! | modules | job |
//! | --- | --- |
//! | `math`, `parameter`, `failure`, `reuse`, `stats` | maths over a generic scalar, the entries of u, errors, reused memory, counters |
//! | `shape` | collision shapes, their hierarchies and their masses |
//! | `blueprint` | the plain description of a scene |
//! | `motion` | one body's trajectory, inertia, damping and keyframes |
//! | `recording` | what a run leaves behind |
//! | `scene`, `solver` | the compiled scene, and the constraint solver |
//! | `collision` | the narrow phase |
//! | `continuous` | the broad phase, times of impact, the queue of events, and islands |
//! | `world`, `query` | one world's state, and questions about bodies outside any world |
//! | `dynamics` | the bodies of a step, the forces on them, and the rows of their joints |
//! | `step`, `heap` | one step of a sparse island, and one of a dense one |
//! | `breaking` | what happens between two steps when a bond or a joint breaks |
//! | `simulation` | the loop over events, and derivatives |

#[macro_use]
mod math;
#[macro_use]
mod reuse;

mod blueprint;
mod breaking;
mod collision;
mod continuous;
mod dynamics;
mod failure;
mod heap;
mod motion;
mod parameter;
mod query;
mod recording;
mod relabelling;
mod scene;
mod shape;
mod simulation;
mod solver;
mod stats;
mod step;
mod world;

pub use blueprint::*;
pub use failure::{Cause, Diverged, MOST_OVERLAPS};
pub use math::{fraction_of, key_of, mix};
pub use motion::pose_at;
pub use parameter::{AsWritten, Draw, Parameter, Parameters, Quantity};
pub use recording::{BodyState, Break, BreakCause, Impact, Playback, Recording, Segment, Segments, Touch};
pub use relabelling::Relabelling;
pub use scene::Scene;
pub use shape::{CollisionMesh, MassProperties, Part, Revolution, Shape};
pub use simulation::{Sensitivity, Simulation, Stop};
pub use stats::Stats;

/// Changes whenever the engine's motion does. It is part of [`Scene::fingerprint`].
///
/// It is the hash of the worlds in `tests/engine/fingerprint`, which fails until it is brought up to date.
pub const FINGERPRINT: u64 = 0x0371_f585_d4e3_a20f;
