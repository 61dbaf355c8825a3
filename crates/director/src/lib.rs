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
mod event;
mod family;
mod follow;
pub mod ik;
mod influence;
mod jacobian;
mod kept;
mod likeness;
mod measure;
mod model;
mod names;
mod retrace;
mod rows;
mod run;
mod search;
mod settle;
mod solution;
mod solve;
mod stages;
mod steer;
mod take;
mod task;
mod tree;
mod warp;

pub use drag::{Drag, Gap, Pose};
pub use error::Error;
pub use follow::Fitted;
pub use jacobian::Jacobian;
pub use search::Methods;
pub use solution::{Pressed, Solution, Standing};
pub use solve::{Ending, Options, Outcome, Progress, solve};
pub use take::{Stray, Take};
