//! Sampling, the store, queries, ranking and refinement.
//!
//! Internal to manyworlds: nothing here is a stable interface.
//!
//! A [`Recipe`] says how to make a world. A [`Sampler`] makes those of a [`Plan`], compresses each body's path,
//! and gathers them in blocks, which are the chunks of a store or of a set of [`Worlds`] in memory. A [`Judge`]
//! says whether a motion meets a goal, in whatever form the motion is kept.

mod baked;
mod block;
mod encoding;
mod error;
pub mod export;
mod filter;
mod geometry;
mod index;
mod judge;
mod layer;
mod layout;
mod linked;
mod motion;
mod motion_source;
mod path;
mod polyline;
mod ranges;
mod recipe;
mod record;
mod recorded;
mod repair;
mod sampler;
mod set;
mod sieve;
mod states;
mod store;
mod world;

pub use error::Error;
pub use filter::WorldFilter;
pub use judge::{Crux, Judge, Verdict};
pub use layer::{build_shot, load_shot};
pub use layout::Tolerance;
pub use linked::Linked;
pub use motion::{Fidelity, Motion};
pub use polyline::{Playable, Polyline};
pub use ranges::describe_ranges;
pub use recipe::{Layer, Plan, Recipe, Sample, Scope, Usage, draws, draws_of};
pub use repair::{Repaired, repair};
pub use sampler::{Filled, Progress, Sampler};
pub use set::{Count, Found, Metric, Miss, Selection, Worlds, check_output};
pub use states::StateColumns;
pub use store::{Merged, append, merge};
pub use world::StoredWorld;
