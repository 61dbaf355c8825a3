//! The artist's model and goals, checked and compiled to a physics scene.
//!
//! Internal to manyworlds: nothing here is a stable interface. Files hold degrees; everything here is in
//! metres, kilograms, seconds and radians.

mod advice;
mod assets;
mod cache;
mod camera;
mod diagnostic;
mod document;
mod draft;
mod goal;
mod import;
pub mod limits;
mod mesh;
mod piece;
mod rate;
mod read;
mod shot;
mod source;
mod visual;

pub use camera::{Camera, Lens};
pub use diagnostic::{Diagnostic, Place, length};
pub use goal::{Condition, Goal, GoalKind, Group, Hits, RESTING_SPEED, RESTING_SPIN, Region, Target, When};
pub use rate::FrameRate;
pub use shot::{Body, Shot};
pub use source::Source;
pub use visual::{Geometry, Visual};
