//! The ways to find a better world. A search gives each of them its work as a [`Job`].

pub mod candidate;
mod climb;
pub mod descent;
pub mod least_squares;
pub mod linear;
pub mod retrace;
pub mod sample;
pub mod steer;
pub mod tree;
mod warp;

use self::candidate::Candidate;
use self::tree::Node;
use crate::problem::budget::Budget;
use crate::problem::random::Random;
use crate::problem::{Problem, Trial};

/// One job of one method. It holds all that it needs of the search, so it can run on any thread.
pub(crate) trait Job: Send {
    /// No share may move by more than `looseness` at a time.
    fn work(
        self: Box<Self>,
        problem: &Problem,
        looseness: f64,
        random: &mut Random,
        budget: &Budget,
    ) -> Findings;
}

/// What a job brings back.
#[derive(Default)]
pub(crate) struct Findings {
    /// The candidate that it worked on, by its place in the pool.
    pub candidate: Option<(usize, Candidate)>,
    /// A world to add to the pool.
    pub newcomer: Option<Trial>,
    /// Impacts to add to the tree.
    pub nodes: Vec<Node>,
}
