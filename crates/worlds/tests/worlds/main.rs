//! Sampling, the store, queries and refinement, through the crate's public items.

mod damage;
mod judge;
mod paths;
mod queries;
mod ranking;
mod refinement;
mod sampling;
mod shots;
mod stores;
mod upgrade;
