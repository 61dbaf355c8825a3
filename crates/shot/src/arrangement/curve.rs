//! A smooth curve through some points.

use nalgebra::Vector3;

/// Straight pieces between two points. A quarter circle then strays from them by 0.03% of its radius.
const PIECES: usize = 32;

/// A centripetal Catmull-Rom spline, which has no loop or cusp between its points however they are spaced.
#[derive(Clone, Debug)]
pub struct ArrangementCurve {
    pub points: Vec<Vector3<f64>>,
    pub is_closed: bool,
    /// The curve as short straight pieces: each corner, and how far along it is in metres.
    corners: Vec<(f64, Vector3<f64>)>,
}

impl ArrangementCurve {
    /// `None` unless there are two points or more, each apart from the next.
    pub fn through(points: Vec<Vector3<f64>>, is_closed: bool) -> Option<Self> {
        let count = points.len();
        let spans = if is_closed { count } else { count.checked_sub(1)? };
        let point = |index: usize| points[index % count];
        if count < 2 || (0..spans).any(|at| (point(at + 1) - point(at)).norm() < 1e-9) {
            return None;
        }
        let mut corners = vec![(0.0, points[0])];
        for span in 0..spans {
            let (from, to) = (point(span), point(span + 1));
            // An open curve leaves its ends straight toward their neighbours.
            let before = if is_closed || span > 0 { point(span + count - 1) } else { 2.0 * from - to };
            let after = if is_closed || span + 2 < count { point(span + 2) } else { 2.0 * to - from };
            for piece in 1..=PIECES {
                let next = between([before, from, to, after], piece as f64 / PIECES as f64);
                let (way, last) = corners[corners.len() - 1];
                corners.push((way + (next - last).norm(), next));
            }
        }
        Some(Self { points, is_closed, corners })
    }

    pub fn length(&self) -> f64 {
        self.corners[self.corners.len() - 1].0
    }

    /// The point so many metres along it. Beyond its ends, a closed one goes round again and an open one stops.
    pub fn at(&self, way: f64) -> Vector3<f64> {
        let way = if self.is_closed { way.rem_euclid(self.length()) } else { way.clamp(0.0, self.length()) };
        let next = self.corners.partition_point(|corner| corner.0 < way).clamp(1, self.corners.len() - 1);
        let [(start, from), (end, to)] = [self.corners[next - 1], self.corners[next]];
        from.lerp(&to, (way - start) / (end - start).max(f64::MIN_POSITIVE))
    }

    /// The corners of a line that follows it.
    pub fn line(&self) -> impl Iterator<Item = Vector3<f64>> {
        self.corners.iter().map(|corner| corner.1)
    }

    /// Its point about halfway from one of `points` to the next.
    pub fn middle_of(&self, span: usize) -> Vector3<f64> {
        self.corners[span * PIECES + PIECES / 2].1
    }
}

/// The point at a share of the span between the middle two, by Barry and Goldman's pyramid.
fn between(points: [Vector3<f64>; 4], share: f64) -> Vector3<f64> {
    let mut knots = [0.0; 4];
    for index in 1..4 {
        knots[index] = knots[index - 1] + (points[index] - points[index - 1]).norm().sqrt();
    }
    let time = knots[1] + (knots[2] - knots[1]) * share;
    let blend = |a: Vector3<f64>, b: Vector3<f64>, from: usize, to: usize| {
        a.lerp(&b, (time - knots[from]) / (knots[to] - knots[from]))
    };
    let [a, b, c] = [0, 1, 2].map(|at| blend(points[at], points[at + 1], at, at + 1));
    blend(blend(a, b, 0, 2), blend(b, c, 1, 3), 1, 2)
}
