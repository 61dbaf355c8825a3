//! Differential control and discrete search.
//!
//! Early impacts are chaotic and late ones are gentle, so search picks the early entries of u and derivatives
//! finish with the late ones. [`solve`] and [`Drag`] are two fronts on one search.
//!
//! Internal to manyworlds: nothing here is a stable interface.

mod aim;
mod bounded;
mod branch;
mod cast;
mod chance;
mod drag;
mod effort;
mod entries;
mod error;
mod family;
mod influence;
mod jacobian;
mod likeness;
mod measure;
mod model;
mod names;
mod rows;
mod run;
mod search;
mod settle;
mod solution;
mod solve;
mod steer;
mod take;
mod task;
mod tree;

pub use drag::{Drag, Gap, Pose};
pub use error::Error;
pub use jacobian::Jacobian;
pub use search::Methods;
pub use solution::{Pressed, Solution, Standing};
pub use solve::{Ending, Options, Outcome, Progress, solve};
pub use take::{Stray, Take};
