//! Sampling, the store, queries, ranking and refinement.
//!
//! Internal to manyworlds: nothing here is a stable interface.
