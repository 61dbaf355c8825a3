//! What to cut, and why it may not be possible.

use serde::{Deserialize, Serialize};

use crate::Point;

/// Of one body.
pub const MOST_PIECES: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct FracturePlan {
    /// About how many, from 2 to [`MOST_PIECES`].
    pub pieces: usize,
    pub seed: u64,
    pub pattern: FracturePattern,
    /// From 0 for flat inner faces, to 1.
    pub rough: f64,
}

/// Points and directions are in the mesh's own frame. A point that is left out is the middle of the mesh's box.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum FracturePattern {
    Even,
    /// Finer near a point.
    Near(Option<Point>),
    /// Spokes and rings about a line, which by default runs through the box's shortest side.
    Radial {
        center: Option<Point>,
        axis: Option<Point>,
    },
    /// Long along a grain, which by default is the box's longest side.
    Splinters(Option<Point>),
    /// Level courses in running bond. A brick's length, height and depth take the place of a count.
    Bricks(Option<Point>),
    /// No cuts: the mesh's shells are its pieces.
    Shells,
}

/// Why a mesh cannot be cut.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Unbreakable {
    #[error("its surface encloses no volume")]
    NoInside,
    #[error("its surface cannot be closed, since its triangles do not agree on which side is outside")]
    NotClosed,
    #[error("it comes out as one piece")]
    OnePiece,
    #[error("it would have {0} pieces, and the limit is {MOST_PIECES}")]
    TooMany(usize),
    #[error("some of its pieces would be too thin to collide")]
    TooThin,
}
