//! Sampling, the store, queries and refinement, through the crate's public items.

mod births;
mod breaks;
mod damage;
mod direction;
mod events;
mod heaps;
mod index;
mod judge;
mod parts;
mod paths;
mod queries;
mod ranking;
mod refinement;
mod rotations;
mod sampling;
mod shots;
mod sight;
mod stores;
mod upgrade;
