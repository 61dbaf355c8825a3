//! Differential control and discrete search.
//!
//! Internal to manyworlds: nothing here is a stable interface.

mod api;

pub use api::*;
