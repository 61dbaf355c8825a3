//! What the search is used for.

mod carry;
pub mod drag;
pub mod fit;
pub mod jacobian;
pub mod score;
pub mod solution;
pub mod solve;
mod turns;
