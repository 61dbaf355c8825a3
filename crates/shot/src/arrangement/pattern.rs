//! The places of a pattern, in its own frame. Its lowest layer stands centred on the origin, and each layer lies exactly
//! on the one below, so that nothing drops or is pushed out at the start.

use std::f64::consts::{PI, TAU};

use manyworlds_formats::Bounds;
use nalgebra::{Isometry3, UnitQuaternion, Vector3};

use super::curve::ArrangementCurve;
use crate::VisualShape;
use crate::shape::{DraftShape, ShapeSource};

pub enum Pattern {
    /// Along X, Y and Z. A row is one too.
    Grid {
        counts: [usize; 3],
        rise: f64,
    },
    Wall {
        across: usize,
        high: usize,
    },
    Ring {
        across: usize,
        high: usize,
    },
    Pyramid {
        high: usize,
        is_square: bool,
    },
    Tower {
        across: usize,
        high: usize,
        twist: f64,
    },
    /// So many, this many metres apart.
    Along {
        curve: ArrangementCurve,
        count: usize,
        pitch: f64,
    },
    /// Their places are drawn later.
    Strewn {
        count: usize,
    },
}

/// One copy, as it is turned in its place.
pub struct Unit {
    pub bounds: Bounds,
    /// If it is a plain box that lies along the pattern's X: which of its own axes does so, and its sizes.
    pub brick: Option<(usize, Vector3<f64>)>,
    /// Whether it is round as seen along X, and along Z.
    is_round: [bool; 2],
}

pub struct Site {
    pub place: Isometry3<f64>,
    /// The length along X of a brick that is cut short.
    pub cut_to: Option<f64>,
}

impl Unit {
    /// `None` if it has a plane, or no shape.
    pub fn of(pieces: &[DraftShape], turn: &UnitQuaternion<f64>) -> Option<Self> {
        let each = pieces.iter().map(|piece| piece.bounds(&Isometry3::from_parts(Default::default(), *turn)));
        let bounds =
            Bounds::of(each.collect::<Option<Vec<_>>>()?.into_iter().flat_map(|it| [it.min, it.max]))?;
        let own_axis = |of_pattern: usize| {
            let along = turn.inverse() * Vector3::ith(of_pattern, 1.0);
            Some(along.iamax()).filter(|_| along.amax() > 1.0 - 1e-9)
        };
        let shape = match pieces {
            [DraftShape { form: ShapeSource::Primitive(shape), pose, .. }]
                if *pose == Isometry3::identity() =>
            {
                Some(shape)
            }
            _ => None,
        };
        let is_round = [0, 2].map(|seen_along| match shape {
            Some(VisualShape::Sphere { .. }) => true,
            Some(VisualShape::Cylinder { .. } | VisualShape::Capsule { .. }) => {
                own_axis(seen_along) == Some(1)
            }
            _ => false,
        });
        let brick =
            if let Some(&VisualShape::Box { size }) = shape { own_axis(0).zip(Some(size)) } else { None };
        Some(Self { bounds, brick, is_round })
    }
}

impl Pattern {
    /// How many places it has at most, without making them.
    pub fn most(&self) -> f64 {
        match *self {
            Self::Grid { counts, .. } => counts.iter().map(|&it| it as f64).product(),
            Self::Wall { across, high } | Self::Ring { across, high } | Self::Tower { across, high, .. } => {
                across as f64 * high as f64
            }
            Self::Pyramid { high, is_square } => {
                (1..=high).map(|side| side as f64 * if is_square { side as f64 } else { 1.0 }).sum()
            }
            Self::Along { count, .. } | Self::Strewn { count } => count as f64,
        }
    }

    /// Its layers, from the lowest up.
    pub fn layers(&self, unit: &Unit, gap: f64) -> Vec<Vec<Site>> {
        let size = unit.bounds.size();
        let pitch = size.add_scalar(gap);
        let stack = |high: usize, rise: f64, layer: &dyn Fn(usize) -> Vec<Site>| {
            let lifted = |level: usize| {
                let mut sites = layer(level);
                sites.iter_mut().for_each(|site| site.place.translation.y += rise * level as f64);
                sites
            };
            (0..high).map(lifted).collect()
        };
        let block = |across: usize, deep: usize| {
            let row = |z: f64| centred(across, pitch.x).map(move |x| Site::at(Vector3::new(x, 0.0, z), 0.0));
            Vec::from_iter(centred(deep, pitch.z).flat_map(row))
        };
        match *self {
            Self::Grid { counts: [across, high, deep], rise } => {
                stack(high, size.y + rise, &|_| block(across, deep))
            }
            Self::Wall { across, high } => {
                stack(high, size.y, &|level| course(unit, gap, across, level % 2 == 1))
            }
            Self::Ring { across, high } => {
                // Neighbours are nearest at their inner corners.
                let radius = pitch.x / 2.0 / libm::tan(PI / across as f64) + size.z / 2.0;
                let site =
                    |steps: f64| Site::at(Vector3::z() * radius, 0.0).swung(TAU * steps / across as f64);
                stack(high, size.y, &|level| {
                    (0..across).map(|at| site(at as f64 + (level % 2) as f64 / 2.0)).collect()
                })
            }
            Self::Pyramid { high, is_square } => {
                // Round bodies sink into the hollows of the layer below.
                let shifts = [(unit.is_round[1], pitch.x), (unit.is_round[0] && is_square, pitch.z)];
                let aside: f64 = shifts.iter().filter(|it| it.0).map(|it| it.1 * it.1 / 4.0).sum();
                let rise = if aside > 0.0 { (size.y * size.y - aside).max(0.0).sqrt() } else { size.y };
                stack(high, rise, &|level| block(high - level, if is_square { high - level } else { 1 }))
            }
            Self::Tower { across, high, twist } => {
                let side_by_side = || if size.x < size.z { block(across, 1) } else { block(1, across) };
                stack(high, size.y, &|level| {
                    side_by_side().into_iter().map(|site| site.swung(twist * level as f64)).collect()
                })
            }
            Self::Along { ref curve, count, pitch } => {
                let site = |way: f64| {
                    let ahead = curve.at(way + pitch / 2.0) - curve.at(way - pitch / 2.0);
                    Site::at(curve.at(way), libm::atan2(-ahead.z, ahead.x))
                };
                vec![(0..count).map(|index| site(pitch * index as f64)).collect()]
            }
            Self::Strewn { count } => vec![(0..count).map(|_| Site::at(Vector3::zeros(), 0.0)).collect()],
        }
    }
}

/// One course of a running bond.
fn course(unit: &Unit, gap: f64, across: usize, is_odd: bool) -> Vec<Site> {
    let pitch = unit.bounds.size().x + gap;
    let at = |x: f64| Site::at(Vector3::x() * x, 0.0);
    if unit.brick.is_some() && pitch / 2.0 > 2.0 * gap {
        // A half brick, at each end in turn, squares the wall off.
        let side = if is_odd { -1.0 } else { 1.0 };
        let half = Site { cut_to: Some(pitch / 2.0 - gap), ..at(side * pitch * (across - 1) as f64 / 2.0) };
        let mut sites = Vec::from_iter(centred(across - 1, pitch).map(|x| at(x - side * pitch / 4.0)));
        sites.insert(if is_odd { 0 } else { sites.len() }, half);
        sites
    } else if is_odd {
        // Other shapes cannot be cut. This course has one fewer, spread out to bear the end ones of the next under
        // three quarters of their length.
        let spread = (across as f64 - 1.5) / (across as f64 - 2.0).max(1.0);
        centred(across - 1, pitch * spread).map(at).collect()
    } else {
        centred(across, pitch).map(at).collect()
    }
}

/// Evenly spaced coordinates about zero.
fn centred(count: usize, pitch: f64) -> impl Iterator<Item = f64> {
    (0..count).map(move |index| (index as f64 - (count - 1) as f64 / 2.0) * pitch)
}

impl Site {
    /// `heading` is a turn about Y, in radians.
    fn at(position: Vector3<f64>, heading: f64) -> Self {
        Self { place: Isometry3::new(position, Vector3::y() * heading), cut_to: None }
    }

    /// Turned about the pattern's Y axis.
    fn swung(self, angle: f64) -> Self {
        Self { place: Isometry3::rotation(Vector3::y() * angle) * self.place, ..self }
    }
}
