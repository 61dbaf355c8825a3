//! Finds the worlds that meet a shot's goals, by discrete search and by derivatives.
//!
//! Early impacts are chaotic and late ones are gentle, so search picks the early entries of u and derivatives
//! finish with the late ones. Each module uses only those before it:
//!
//! 1. `problem` turns the goals into residuals, and scores one world by them.
//! 2. `methods` are the ways to get a better world.
//! 3. `search` gives the methods jobs, within a budget.
//! 4. `plan` divides a shot of many bodies into problems that are small enough to search.
//! 5. `uses` are [`solve`], [`Drag`], fitting a path and carrying a take.
//!
//! `tuning` has every constant. Internal to manyworlds: nothing here is a stable interface.

mod error;
mod methods;
mod plan;
mod problem;
mod search;
mod tuning;
mod uses;

pub use error::Error;
pub use problem::locks::Locks;
pub use problem::take::{Stray, Take};
pub use search::options::{Ending, Methods, SolveOptions, SolveProgress};
pub use uses::drag::{Drag, DragGap, DragTarget};
pub use uses::fit::Fitted;
pub use uses::jacobian::Jacobian;
pub use uses::score::{Scoring, solve_scored};
pub use uses::solution::{ActiveLimit, GoalReport, Solution};
pub use uses::solve::{SolveOutcome, solve};
