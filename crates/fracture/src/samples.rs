//! Random points that are spread evenly through a solid, however thin it is.

use manyworlds_formats::Bounds;
use manyworlds_physics::{fraction_of, mix};
use nalgebra::Vector2;

use crate::Point;
use crate::solid::TracedMesh;

/// Lines run through the solid's box along each axis, one in each square of a grid with this many to a side.
const GRID: usize = 128;

/// A stream of numbers from 0 to 1.
pub struct Fractions {
    seed: u64,
    drawn: u64,
}

impl Fractions {
    /// Each `purpose` has a stream of its own.
    pub fn new(seed: u64, purpose: u64) -> Self {
        Self { seed: mix(seed, purpose), drawn: 0 }
    }

    pub fn draw(&mut self) -> f64 {
        self.drawn += 1;
        fraction_of(mix(self.seed, self.drawn))
    }

    /// From −1 to 1.
    pub fn signed(&mut self) -> f64 {
        2.0 * self.draw() - 1.0
    }

    /// An index, drawn by the running sums of the weights.
    pub fn pick(&mut self, sums: &[f64]) -> usize {
        let mark = self.draw() * sums[sums.len() - 1];
        sums.partition_point(|&sum| sum < mark).min(sums.len() - 1)
    }
}

pub fn running_sums(weights: impl Iterator<Item = f64>) -> Vec<f64> {
    let add = |sum: &mut f64, weight: f64| {
        *sum += weight;
        Some(*sum)
    };
    weights.scan(0.0, add).collect()
}

/// They are drawn along the chords that lines make with the solid. Drawing in its box and keeping those that fall
/// inside would take a thousand tries for each point of an eggshell. Empty if no line meets it.
pub fn inside(mesh: &TracedMesh, bounds: &Bounds, count: usize, random: &mut Fractions) -> Vec<Point> {
    let chords = Vec::from_iter((0..3).flat_map(|axis| chords(mesh, bounds, axis, random)));
    // A chord stands for the volume of its square's column.
    let sums = running_sums(chords.iter().map(|[from, to]| (to - from).component_div(&bounds.size()).sum()));
    let draw = |_| {
        let [from, to] = chords[random.pick(&sums)];
        from.lerp(&to, random.draw())
    };
    (0..if chords.is_empty() { 0 } else { count }).map(draw).collect()
}

fn chords(mesh: &TracedMesh, bounds: &Bounds, axis: usize, random: &mut Fractions) -> Vec<[Point; 2]> {
    let (x, y, square) = ((axis + 1) % 3, (axis + 2) % 3, bounds.size() / GRID as f64);
    let on_grid = |point: Point| {
        let place = (point - bounds.min).component_div(&square);
        Vector2::new(place[x], place[y])
    };
    let line =
        |at: usize| Vector2::new((at % GRID) as f64 + random.draw(), (at / GRID) as f64 + random.draw());
    let lines = Vec::from_iter((0..GRID * GRID).map(line));
    // Each is a line, a place along it, and whether it enters there.
    let mut crossings = Vec::new();
    for corners in mesh.all_corners() {
        let [a, b, c] = corners.map(on_grid);
        let (low, high) = (a.inf(&b).inf(&c), a.sup(&b).sup(&c));
        let span = |side: usize| low[side] as usize..=(high[side] as usize).min(GRID - 1);
        for line in span(1).flat_map(|row| span(0).map(move |column| row * GRID + column)) {
            let [a, b, c] = [a, b, c].map(|corner| corner - lines[line]);
            let weights = Point::new(b.perp(&c), c.perp(&a), a.perp(&b));
            if weights.min() > 0.0 || weights.max() < 0.0 {
                let along = weights.dot(&Point::from(corners.map(|it| it[axis]))) / weights.sum();
                crossings.push((line, along, weights.x < 0.0));
            }
        }
    }
    crossings.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let point = |&(line, along, _): &(usize, f64, bool)| {
        let mut point = Point::repeat(along);
        point[x] = bounds.min[x] + lines[line].x * square[x];
        point[y] = bounds.min[y] + lines[line].y * square[y];
        point
    };
    let within = crossings.windows(2).filter(|pair| pair[0].0 == pair[1].0 && pair[0].2 && !pair[1].2);
    within.map(|pair| [point(&pair[0]), point(&pair[1])]).collect()
}
