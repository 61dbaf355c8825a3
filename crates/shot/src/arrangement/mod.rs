//! Copies of a body that are laid out in a pattern.
//!
//! `pattern` and `curve` give places from the size of one copy. `footing` sets those down on other bodies.

mod curve;
mod footing;
mod pattern;

use manyworlds_formats::Bounds;
use nalgebra::{Isometry3, Translation3, UnitQuaternion, Vector3};

pub use self::curve::ArrangementCurve;
pub(crate) use self::footing::Footing;
pub(crate) use self::pattern::{Pattern, Site, Unit};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArrangementKind {
    Row,
    Grid,
    Wall,
    Ring,
    Pyramid,
    Tower,
    Curve,
    Surface,
}

impl ArrangementKind {
    /// In the order of the variants.
    pub const WORDS: [(&str, Self); 8] = [
        ("row", Self::Row),
        ("grid", Self::Grid),
        ("wall", Self::Wall),
        ("ring", Self::Ring),
        ("pyramid", Self::Pyramid),
        ("tower", Self::Tower),
        ("curve", Self::Curve),
        ("surface", Self::Surface),
    ];

    pub fn word(self) -> &'static str {
        Self::WORDS[self as usize].0
    }
}

/// What one table's `arrange` came to.
#[derive(Clone, Debug)]
pub struct Arrangement {
    /// Its place among the file's `[[body]]` tables.
    pub table: usize,
    pub kind: ArrangementKind,
    /// The table's own `position` and `rotation`, which place the middle of its base.
    pub frame: Isometry3<f64>,
    /// How each copy is turned in its place.
    pub turn: UnitQuaternion<f64>,
    /// Of one copy that is turned so, about its origin.
    pub bounds: Bounds,
    /// The sizes of a whole copy, if it is a box that may be cut short.
    pub brick: Option<Vector3<f64>>,
    /// Between neighbours in one layer, in metres.
    pub gap: f64,
    /// In the frame.
    pub curve: Option<ArrangementCurve>,
    /// How many copies there are, and how many of them are in the lowest layer. Those come first.
    pub count: usize,
    pub footprint: usize,
}

impl Arrangement {
    /// The pose in the world of a copy that stands on this place in the frame.
    pub fn pose_at(&self, place: &Isometry3<f64>) -> Isometry3<f64> {
        let middle = self.bounds.center();
        let foot = Vector3::new(middle.x, self.bounds.min.y, middle.z);
        self.frame * place * Translation3::from(-foot) * self.turn
    }
}
