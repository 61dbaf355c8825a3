//! The differentiable rigid-body engine: S(t, u), with no files, threads or randomness.
//!
//! Internal to manyworlds: nothing here is a stable interface.

mod api;
mod blueprint;
mod mass;
mod math;
mod parameter;

pub use api::*;
pub use blueprint::*;
pub use mass::MassProperties;
pub use parameter::{AsWritten, Draw, Parameter, Parameters, Quantity, key_of, mix};
