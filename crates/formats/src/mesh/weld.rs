//! Merging coincident vertices.

use nalgebra::Vector3;
use rustc_hash::FxHashMap;

use super::Mesh;

/// Vertices this near are one, as a share of the mesh's diagonal: about the rounding of single precision.
const TOLERANCE: f64 = 1e-7;

/// The side of a cell of the search grid, in tolerances. Wider cells need fewer looks into their neighbours;
/// narrower ones bound the work on a dense cluster.
const CELL: f64 = 8.0;

const NONE: u32 = u32::MAX;

impl Mesh {
    /// A copy with coincident vertices merged, and without the triangles that this collapses.
    pub fn welded(&self) -> Self {
        let Some(bounds) = self.bounds() else { return Self::default() };
        let tolerance = (TOLERANCE * bounds.size().norm()).max(f64::MIN_POSITIVE);
        let mut grid = Grid { origin: bounds.min, tolerance, ..Grid::default() };
        let merged: Vec<u32> = self.vertices.iter().map(|vertex| grid.find_or_add(vertex)).collect();
        let mut mesh = Self { vertices: grid.points, ..Self::default() };
        for (index, triangle) in self.triangles.iter().enumerate() {
            let [a, b, c] = triangle.map(|vertex| merged[vertex as usize]);
            if a != b && b != c && c != a {
                mesh.triangles.push([a, b, c]);
                mesh.colors.extend(self.colors.get(index));
                mesh.normals.extend(self.normals.get(index));
                mesh.mappings.extend(self.mappings.get(index).cloned());
            }
        }
        mesh.drop_unused_vertices();
        mesh
    }
}

#[derive(Default)]
struct Grid {
    origin: Vector3<f64>,
    tolerance: f64,
    points: Vec<Vector3<f64>>,
    /// The last point added to each cell, and for each point the one added before it.
    last: FxHashMap<[u32; 3], u32>,
    previous: Vec<u32>,
}

impl Grid {
    fn find_or_add(&mut self, point: &Vector3<f64>) -> u32 {
        // Half a cell in, so that the flat sides of a model do not lie along the walls of cells.
        let place = ((point - self.origin) / self.tolerance).add_scalar(CELL / 2.0);
        let cell = |shift: f64| [0, 1, 2].map(|axis| ((place[axis] + shift) / CELL) as u32);
        let (low, own, high) = (cell(-1.0), cell(0.0), cell(1.0));
        if let Some(found) = self.find_in(own, point) {
            return found;
        }
        for x in low[0]..=high[0] {
            for y in low[1]..=high[1] {
                let mut others = (low[2]..=high[2]).map(|z| [x, y, z]).filter(|cell| *cell != own);
                if let Some(found) = others.find_map(|cell| self.find_in(cell, point)) {
                    return found;
                }
            }
        }
        let index = self.points.len() as u32;
        self.points.push(*point);
        self.previous.push(self.last.insert(own, index).unwrap_or(NONE));
        index
    }

    fn find_in(&self, cell: [u32; 3], point: &Vector3<f64>) -> Option<u32> {
        let mut index = *self.last.get(&cell)?;
        while index != NONE {
            if (self.points[index as usize] - point).amax() <= self.tolerance {
                return Some(index);
            }
            index = self.previous[index as usize];
        }
        None
    }
}
