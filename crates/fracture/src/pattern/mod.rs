//! Each pattern, as convex cells that fill a box around the solid.

mod bricks;
mod seeds;
mod voronoi;

use manyworlds_formats::Bounds;
use nalgebra::Matrix3;

use crate::polyhedron::Polyhedron;
use crate::samples::{self, Fractions};
use crate::solid::CutSolid;
use crate::{FracturePattern, FracturePlan, Point, Unbreakable};

/// How many times as long as they are wide splinters are, where there is room.
const SPLINTER: f64 = 7.0;
/// Points of the solid that are drawn for each piece, and at the least.
const SAMPLES: [usize; 2] = [30, 6000];

pub struct PatternCells {
    pub each: Vec<Polyhedron>,
    /// The least and the greatest number of pieces to make of them.
    pub wanted: [usize; 2],
}

pub fn cells(plan: &FracturePlan, solid: &CutSolid) -> Result<PatternCells, Unbreakable> {
    let (count, random) = (plan.pieces, &mut Fractions::new(plan.seed, 0));
    let bounds = solid.bounds().ok_or(Unbreakable::NoInside)?;
    let inside = samples::inside(&solid.mesh(), &bounds, (SAMPLES[0] * count).max(SAMPLES[1]), random);
    if inside.is_empty() {
        return Err(Unbreakable::TooThin);
    }
    let margin = bounds.size().norm();
    let room = Bounds { min: bounds.min.add_scalar(-margin), max: bounds.max.add_scalar(margin) };
    let or_middle = |point: Option<Point>| point.unwrap_or(bounds.center());
    // The map under which lengths along a direction count for only a share of themselves.
    let squeeze = |way: Point, share: f64| Matrix3::identity() - way * way.transpose() * (1.0 - share);
    let (seeds, metric) = match plan.pattern {
        FracturePattern::Bricks(size) => return bricks::cells(size, count, &inside, &bounds, &room),
        FracturePattern::Even | FracturePattern::Shells => {
            (seeds::even(&inside, count, &Matrix3::identity(), random), Matrix3::identity())
        }
        FracturePattern::Near(point) => {
            (seeds::near(&inside, count, &or_middle(point), random), Matrix3::identity())
        }
        FracturePattern::Splinters(grain) => {
            let metric = squeeze(grain.unwrap_or(Point::ith(bounds.size().imax(), 1.0)), SPLINTER.recip());
            (seeds::even(&inside, count, &metric, random), metric)
        }
        FracturePattern::Radial { center, axis } => {
            let axis = axis.unwrap_or(Point::ith(bounds.size().imin(), 1.0));
            (seeds::radial(&inside, count, &or_middle(center), &axis, plan.seed), squeeze(axis, 0.0))
        }
    };
    Ok(PatternCells { each: voronoi::cells(&seeds, &metric, &room), wanted: [fewest(count), count] })
}

/// The fewest pieces that are still about so many.
fn fewest(count: usize) -> usize {
    (count * 17).div_ceil(20)
}
