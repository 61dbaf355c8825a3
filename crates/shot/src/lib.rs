//! The artist's model and goals, checked and compiled to a physics scene.
//!
//! Internal to manyworlds: nothing here is a stable interface.
