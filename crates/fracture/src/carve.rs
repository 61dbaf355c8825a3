//! Cutting the solid by every cell.
//!
//! A cut takes time that grows with the whole solid. So the cells are shared out among a few boxes, the solid is
//! trimmed to each box, and so on down, until each cell meets only the triangles near it.

use manyworlds_formats::Bounds;
use rayon::prelude::*;

use crate::Point;
use crate::fragment::CellFragment;
use crate::polyhedron::Polyhedron;
use crate::rough::Roughness;
use crate::solid::CutSolid;

/// With no more cells or triangles than these, trimming costs more than it saves.
const FEW_CELLS: usize = 8;
const FEW_TRIANGLES: usize = 300;
/// Boxes keep clear of what they hold by this share of the solid's diagonal, so that no faces coincide.
const CLEARANCE: f64 = 1e-3;

#[derive(Clone)]
struct NumberedCell {
    number: u32,
    shape: Polyhedron,
    bounds: Bounds,
}

/// In the order of their cells.
pub fn fragments(solid: &CutSolid, cells: &[Polyhedron], roughness: Option<&Roughness>) -> Vec<CellFragment> {
    let numbered = |(shape, number): (&Polyhedron, u32)| {
        Some(NumberedCell { number, bounds: shape.bounds()?, shape: shape.clone() })
    };
    let mut fragments = carve(solid, cells.iter().zip(0..).filter_map(numbered).collect(), roughness);
    fragments.sort_by_key(|fragment| fragment.cell);
    fragments
}

fn carve(solid: &CutSolid, mut cells: Vec<NumberedCell>, roughness: Option<&Roughness>) -> Vec<CellFragment> {
    let Some(bounds) = solid.bounds() else { return Vec::new() };
    let margin = CLEARANCE * bounds.size().norm() + roughness.map_or(0.0, Roughness::reach);
    cells.retain_mut(|cell| {
        cell.shape.clip_to(&grown(&bounds, margin));
        cell.shape.bounds().map(|bounds| cell.bounds = bounds).is_some()
    });
    if cells.len() <= FEW_CELLS || solid.triangles() <= FEW_TRIANGLES {
        return cells.into_par_iter().flat_map_iter(|cell| cut(solid, cell, roughness)).collect();
    }
    let trimmed = |cells: Vec<NumberedCell>| {
        let corners = cells.iter().flat_map(|cell| [cell.bounds.min, cell.bounds.max]);
        let Some(around) = Bounds::of(corners) else { return Vec::new() };
        carve(&solid.within(&Polyhedron::of_box(&grown(&around, margin))), cells, roughness)
    };
    let quarters = Vec::from_iter(halves(cells).into_iter().flat_map(halves));
    quarters.into_par_iter().flat_map_iter(trimmed).collect()
}

fn cut(solid: &CutSolid, cell: NumberedCell, roughness: Option<&Roughness>) -> Vec<CellFragment> {
    let flat = solid.within(&cell.shape).mesh();
    let rough = roughness.map(|it| solid.within(&it.crumple(cell.shape)).mesh());
    CellFragment::all_of(cell.number, &flat, rough.as_ref())
}

/// Parted across the direction in which they are most spread.
fn halves(mut cells: Vec<NumberedCell>) -> [Vec<NumberedCell>; 2] {
    let axis = Bounds::of(cells.iter().map(|cell| cell.bounds.center())).map_or(0, |it| it.size().imax());
    cells.sort_by(|a, b| a.bounds.center()[axis].total_cmp(&b.bounds.center()[axis]));
    let upper = cells.split_off(cells.len() / 2);
    [cells, upper]
}

fn grown(bounds: &Bounds, margin: f64) -> Bounds {
    Bounds { min: bounds.min - Point::repeat(margin), max: bounds.max + Point::repeat(margin) }
}
