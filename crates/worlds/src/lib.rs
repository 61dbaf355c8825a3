//! Sampling, the store, queries, ranking and refinement.
//!
//! Internal to manyworlds: nothing here is a stable interface.
//!
//! A [`Recipe`] says how to make a world. A [`Sampler`] makes those of a [`Plan`], compresses each body's path,
//! and gathers them in blocks, which are the chunks of a store or of a set of [`Worlds`] in memory. A [`Judge`]
//! says whether a motion meets a goal, in whatever form the motion is kept.

mod block;
mod course;
mod error;
pub mod export;
mod filter;
mod geometry;
mod judge;
mod layout;
mod motion;
mod path;
mod polyline;
mod recipe;
mod record;
mod rotation;
mod run;
mod sampler;
mod set;
mod spans;
mod store;
mod take;
mod touches;

pub use error::Error;
pub use filter::Filter;
pub use judge::{Crux, Judge, Verdict};
pub use layout::Tolerance;
pub use motion::{Fidelity, Motion};
pub use recipe::{Layer, Plan, Recipe, Sample, Scope, Usage, draws};
pub use sampler::{Filled, Progress, Sampler};
pub use set::{Count, Found, Metric, Miss, Selection, World, Worlds};
pub use spans::describe_ranges;
pub use store::{Merged, Repaired, append, check_output, merge, repair};
