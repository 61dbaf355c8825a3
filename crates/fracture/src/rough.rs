//! Rough cuts: space is crumpled, and the cells with it.
//!
//! The map is affine within each cube of a slanted lattice. A face that is first divided along the lattice therefore
//! goes to the same surface from either side, whatever triangles each cell makes of it.

use manyworlds_physics::mix;
use nalgebra::Matrix3;

use crate::polyhedron::{ClipPlane, Polyhedron, across};
use crate::samples::Fractions;
use crate::solid::CutSolid;
use crate::{FracturePlan, Point};

/// Cubes of the lattice across a piece.
const CREASES: f64 = 4.0;
/// The most that a plane of the lattice slides along each of the other two axes, in cubes. Below a quarter, the
/// map's derivative is diagonally dominant, so space does not fold over.
const SLIDE: f64 = 0.24;

pub struct Roughness {
    /// Its columns are the lattice's axes.
    axes: Matrix3<f64>,
    step: f64,
    slide: f64,
    seed: u64,
}

impl Roughness {
    /// `None` for flat cuts.
    pub fn new(plan: &FracturePlan, solid: &CutSolid) -> Option<Self> {
        // No axis lies along a side of a box, where its creases would show as straight lines.
        let first = Point::new(3.0, 4.0, 5.0).normalize();
        let [x, y] = across(&first);
        let axes = Matrix3::from_columns(&[first, x * 0.8 + y * 0.6, y * 0.8 - x * 0.6]);
        let step = solid.piece_width(plan.pieces) / CREASES;
        (plan.rough > 0.0).then_some(Self { axes, step, slide: SLIDE * plan.rough * step, seed: plan.seed })
    }

    /// No point moves farther.
    pub fn reach(&self) -> f64 {
        3.5 * self.slide
    }

    pub fn crumple(&self, mut cell: Polyhedron) -> Polyhedron {
        for normal in self.axes.column_iter().map(|it| it.into_owned()) {
            let heights = cell.vertices.iter().map(|vertex| (normal.dot(vertex) / self.step).floor() as i64);
            let (low, high) = heights.fold((i64::MAX, i64::MIN), |(a, b), it| (a.min(it), b.max(it)));
            (low..high).for_each(|at| cell.score(&ClipPlane { normal, offset: (at + 1) as f64 * self.step }));
        }
        for vertex in &mut cell.vertices {
            let place = self.axes.tr_mul(vertex) / self.step;
            let shift = |axis: usize| {
                let below = place[axis].floor();
                let [from, to] = [0, 1].map(|more| self.slide_of(axis, below as i64 + more));
                from.lerp(&to, place[axis] - below)
            };
            *vertex += self.axes * (shift(0) + shift(1) + shift(2));
        }
        cell
    }

    /// Of one plane of the lattice, along the lattice's axes.
    fn slide_of(&self, axis: usize, plane: i64) -> Point {
        let mut random = Fractions::new(mix(self.seed, plane as u64), 1 + axis as u64);
        Point::from_fn(|other, _| if other == axis { 0.0 } else { self.slide * random.signed() })
    }
}
