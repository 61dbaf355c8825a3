//! The planner. Searching all of a crowd's u at once is hopeless, since the chance that every body lands right is
//! the product of their chances. So it hands small problems to the search, and puts their answers together:
//!
//! - `scatter` chooses a break, if a formation is made of its pieces.
//! - `cast` gives each body of a formation its place.
//! - `subsets` finds the bodies that need not touch each other.
//! - `place` settles those one after another, each clear of the ones before it.
//! - `mend` changes the end of a tangled world, where only a few bodies are still linked to one that misses.
//! - `finish` looks for worlds that are worth mending, where only a body or two of a tangle have goals.

pub mod cast;
mod checkpoints;
pub mod finish;
mod liveliness;
pub mod mend;
mod patch;
pub mod place;
pub mod scatter;
pub mod subsets;
