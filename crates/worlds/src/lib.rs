//! Sampling, the store, queries, ranking and refinement.
//!
//! Internal to manyworlds: nothing here is a stable interface.

mod api;
pub mod export;
mod recipe;

pub use api::*;
pub use recipe::{Layer, Recipe, Sample, Scope, Usage, draws};
