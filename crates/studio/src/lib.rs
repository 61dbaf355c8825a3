//! The window.
//!
//! Internal to manyworlds: nothing here is a stable interface.
