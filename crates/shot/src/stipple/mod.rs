//! Stippling: spreading a given number of points evenly over a text or a picture.
//!
//! The method is Lloyd's relaxation, which moves each point to the centroid of the ink that is nearest to it. On a
//! stroke that is thinner than the points are apart, that leaves them in single file along its middle.

mod ink;

pub use ink::Ink;

/// Across and down.
pub type Dot = [f64; 2];

/// The ink is thinned to this many pixels for each dot. Fewer would leave the dots visibly uneven.
const PIXELS_A_DOT: usize = 48;
const RELAXATIONS: usize = 120;
/// Relaxation alone moves no dot from one letter to another. So in this part of the rounds, one in `SWAP_EVERY`
/// moves the dots that are least missed to where they are most needed, up to one in `SWAPPED` of them.
const SWAPPING: f64 = 0.75;
const SWAP_EVERY: usize = 4;
const SWAPPED: usize = 32;
/// Last, dots are pushed apart to this share of the usual gap, or one close pair would set the size of the whole.
const EVEN_GAP: f64 = 0.97;
const PUSHES: usize = 40;

/// The ink that is nearest to one dot.
#[derive(Clone, Copy, Default)]
struct Cell {
    sum: Dot,
    count: f64,
    /// The sum of its squared distances, and by how much that would rise without the dot.
    error: f64,
    worth: f64,
    farthest: (f64, Dot),
}

/// So many dots, round the origin, with the nearest two 1 apart.
pub fn stipple(ink: &Ink, count: usize) -> Vec<Dot> {
    let pixels = ink.pixels(PIXELS_A_DOT * count);
    let mut dots = far_apart(&pixels, count);
    for round in 0..RELAXATIONS {
        dots.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let cells = cells(&dots, &pixels);
        for (dot, cell) in dots.iter_mut().zip(&cells).filter(|it| it.1.count > 0.0) {
            *dot = cell.sum.map(|sum| sum / cell.count);
        }
        if round % SWAP_EVERY == SWAP_EVERY - 1 && (round as f64) < SWAPPING * RELAXATIONS as f64 {
            swap(&mut dots, &cells);
        }
    }
    push_apart(&mut dots);
    let least = gaps(&mut dots).into_iter().fold(f64::INFINITY, f64::min);
    let middle = [0, 1].map(|axis| extent(&dots, axis)).map(|[from, to]| 0.5 * (from + to));
    dots.iter().map(|dot| [0, 1].map(|axis| (dot[axis] - middle[axis]) / least)).collect()
}

/// The least and the most along an axis.
pub fn extent(dots: &[Dot], axis: usize) -> [f64; 2] {
    dots.iter()
        .fold([f64::INFINITY, f64::NEG_INFINITY], |[from, to], dot| [from.min(dot[axis]), to.max(dot[axis])])
}

fn squared(a: Dot, b: Dot) -> f64 {
    (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1])
}

/// Each is the pixel that is farthest from those before it.
fn far_apart(pixels: &[Dot], count: usize) -> Vec<Dot> {
    let (mut dots, mut distances, mut next) = (Vec::new(), vec![f64::INFINITY; pixels.len()], 0);
    while dots.len() < count {
        let (dot, mut farthest) = (*dots.push_mut(pixels[next]), 0.0);
        for (at, distance) in distances.iter_mut().enumerate() {
            *distance = distance.min(squared(pixels[at], dot));
            if *distance > farthest {
                (next, farthest) = (at, *distance);
            }
        }
    }
    dots
}

/// The nearest of some dots, which are in order from left to right, and the squared distances of it and of the next.
fn nearest(dots: &[Dot], point: Dot) -> (usize, [f64; 2]) {
    let (start, mut best) = (dots.partition_point(|dot| dot[0] < point[0]), (0, [f64::INFINITY; 2]));
    let mut visit = |at: usize| {
        let (distance, across) = (squared(dots[at], point), dots[at][0] - point[0]);
        best = match best {
            (_, [first, _]) if distance < first => (at, [distance, first]),
            (index, [first, second]) => (index, [first, second.min(distance)]),
        };
        across * across < best.1[1]
    };
    // The two sides take turns, so that neither is searched far before a near dot is known.
    let (mut left, mut right) = (start, start);
    while left > 0 || right < dots.len() {
        left = if left > 0 && visit(left - 1) { left - 1 } else { 0 };
        right = if right < dots.len() && visit(right) { right + 1 } else { dots.len() };
    }
    best
}

fn cells(dots: &[Dot], pixels: &[Dot]) -> Vec<Cell> {
    let mut cells = vec![Cell::default(); dots.len()];
    for &pixel in pixels {
        let (at, [first, second]) = nearest(dots, pixel);
        let cell = &mut cells[at];
        (cell.sum, cell.count) = ([cell.sum[0] + pixel[0], cell.sum[1] + pixel[1]], cell.count + 1.0);
        (cell.error, cell.worth) = (cell.error + first, cell.worth + second - first);
        if first > cell.farthest.0 {
            cell.farthest = (first, pixel);
        }
    }
    cells
}

fn swap(dots: &mut [Dot], cells: &[Cell]) {
    let ranked = |by: fn(&Cell) -> f64| {
        let mut order = Vec::from_iter(0..cells.len());
        order.sort_by(|&a, &b| by(&cells[a]).total_cmp(&by(&cells[b])));
        order
    };
    let pairs = ranked(|cell| cell.worth).into_iter().zip(ranked(|cell| -cell.error));
    for (idle, needy) in pairs.take(cells.len() / SWAPPED + 1) {
        if idle != needy && cells[idle].worth < cells[needy].error {
            dots[idle] = cells[needy].farthest.1;
        }
    }
}

/// From each dot to its nearest neighbour.
fn gaps(dots: &mut [Dot]) -> Vec<f64> {
    dots.sort_by(|a, b| a[0].total_cmp(&b[0]));
    dots.iter().map(|&dot| nearest(dots, dot).1[1].sqrt()).collect()
}

fn push_apart(dots: &mut [Dot]) {
    let mut gaps = gaps(dots);
    gaps.sort_by(f64::total_cmp);
    let gap = EVEN_GAP * gaps[gaps.len() / 2];
    for _ in 0..PUSHES {
        dots.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let before = dots.to_vec();
        for (first, a) in before.iter().enumerate() {
            let later = before.iter().enumerate().skip(first + 1).take_while(|(_, b)| b[0] - a[0] < gap);
            for (second, b) in later {
                let distance = squared(*a, *b).sqrt().max(f64::MIN_POSITIVE);
                for axis in [0, 1] {
                    let push = (b[axis] - a[axis]) / distance * (gap - distance).max(0.0) / 3.0;
                    dots[first][axis] -= push;
                    dots[second][axis] += push;
                }
            }
        }
    }
}
