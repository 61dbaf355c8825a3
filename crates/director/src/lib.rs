//! Differential control and discrete search.
//!
//! Internal to manyworlds: nothing here is a stable interface.
