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
mod error;
mod influence;
mod jacobian;
mod likeness;
mod model;
mod names;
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

pub(crate) fn tune(name: &str, default: f64) -> f64 {
    static ALL: std::sync::LazyLock<Vec<(String, f64)>> = std::sync::LazyLock::new(|| {
        let text = std::env::var("TUNE").unwrap_or_default();
        text.split(',')
            .filter_map(|it| it.split_once('='))
            .map(|(k, v)| (k.into(), v.parse().unwrap()))
            .collect()
    });
    ALL.iter().find(|it| it.0 == name).map_or(default, |it| it.1)
}
