//! What a mesh collides as, for reports.

use std::fmt;

use crate::length;

/// What collides in a mesh's place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StandIn {
    /// Nothing does: it collides by its own triangles.
    Real {
        triangles: usize,
    },
    Simplified {
        triangles: usize,
        error: f64,
    },
    /// A surface of revolution. It keeps triangles for the bodies that cannot meet that.
    Round {
        name: &'static str,
        triangles: usize,
        error: f64,
    },
    /// Convex hulls, for a piece of a fractured body.
    Hulls {
        count: usize,
        triangles: usize,
        error: f64,
    },
}

impl StandIn {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Real { .. } => "real mesh",
            Self::Simplified { .. } => "simplified mesh",
            Self::Round { name, .. } => name,
            Self::Hulls { .. } => "convex hulls",
        }
    }

    pub fn triangles(&self) -> usize {
        match *self {
            Self::Real { triangles }
            | Self::Simplified { triangles, .. }
            | Self::Round { triangles, .. }
            | Self::Hulls { triangles, .. } => triangles,
        }
    }

    /// The farthest that it and the real surface were measured to be from each other, in the mesh's units.
    pub fn error(&self) -> f64 {
        match *self {
            Self::Real { .. } => 0.0,
            Self::Simplified { error, .. } | Self::Round { error, .. } | Self::Hulls { error, .. } => error,
        }
    }
}

/// The words that follow "collides as", for a mesh in metres.
impl fmt::Display for StandIn {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Real { triangles } => write!(out, "its own {triangles} triangles"),
            Self::Simplified { triangles, error } => {
                write!(out, "{triangles} triangles, within {}", length(error))
            }
            Self::Round { name, error, .. } => write!(out, "a {name}, within {}", length(error)),
            Self::Hulls { count: 1, error: ..1e-6, .. } => write!(out, "a convex hull"),
            Self::Hulls { count: 1, error, .. } => write!(out, "a convex hull, within {}", length(error)),
            Self::Hulls { count, error, .. } => write!(out, "{count} convex hulls, within {}", length(error)),
        }
    }
}
