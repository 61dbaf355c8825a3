//! How one body moves while nothing touches it: under its inertia and damping, or along keyframes.

mod damping;
mod inertia;
mod keyframes;
mod seat;
mod trajectory;

pub(crate) use inertia::Inertia;
pub use keyframes::pose_at;
pub(crate) use keyframes::{keyed_motion, keyed_motion_before};
pub(crate) use seat::Seat;
pub(crate) use trajectory::{MovingPose, Trajectory};
