//! Meshes, scenes and animation, to and from files.
//!
//! Internal to manyworlds: nothing here is a stable interface.
