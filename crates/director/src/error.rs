//! Why a request cannot be worked on. A goal that is missed is no error.

use manyworlds_physics::Diverged;
use manyworlds_shot::Shot;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the shot has no goals\nhelp: add a [[key]], a [[want]], an [[avoid]] or a [[follow]]")]
    NoGoals,
    #[error("\"{0}\" is not simulated at that time, so nothing can steer it")]
    NotSimulated(String),
    #[error("the time {time} s is outside the shot, which runs from 0 to {duration} s")]
    OutsideShot { time: f64, duration: f64 },
    #[error(
        "the motion of \"{0}\" is locked at that time\nhelp: unlock it, or steer another body or a later frame"
    )]
    Locked(String),
    #[error(
        "\"{0}\" goes on to touch a body whose motion is locked\nhelp: lock less, or steer it after they part"
    )]
    TouchesLocked(String),
    #[error("a goal is missed by motion that is locked: {0}\nhelp: lock less, or switch that goal off")]
    LockedOut(String),
    #[error(
        "\"{body}\" cannot be locked: in this shot it leaves the take's motion on frame {frame}\n\
         help: lock less, or undo the edit that reaches it"
    )]
    LockBroken { body: String, frame: i64 },
    #[error("interrupted before the first world was finished")]
    Interrupted,
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error(transparent)]
    Worlds(#[from] manyworlds_worlds::Error),
}

impl Error {
    pub(crate) fn outside(shot: &Shot, time: f64) -> Self {
        Self::OutsideShot { time: shot.clock().screen(time), duration: shot.screen_duration }
    }

    pub(crate) fn failed(shot: &Shot, failure: Diverged) -> Self {
        manyworlds_worlds::Error::failed(shot, failure).into()
    }
}
