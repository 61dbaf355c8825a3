//! A convex hull of few vertices, which lies within the true one.
//!
//! It is Quickhull, taking the farthest of all points each time, so that it can stop at any count. Libraries give
//! only the whole hull.

use serde::{Deserialize, Serialize};

use crate::Point;
use crate::polyhedron::{ClipPlane, doubled_area};

/// A point is in a face's plane if it is this near, as a share of the hull's length.
const COPLANAR: f64 = 1e-9;
/// A hull that is thinner than this share of its length is flat.
const FLAT: f64 = 1e-4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShardHull {
    pub vertices: Vec<Point>,
    /// Anticlockwise, seen from outside.
    pub triangles: Vec<[u32; 3]>,
}

struct HullFace {
    corners: [usize; 3],
    plane: ClipPlane,
    /// The points that are outside it, and are in no other face's list.
    outside: Vec<usize>,
    /// The farthest of those, after its height.
    farthest: (f64, usize),
}

impl ShardHull {
    /// With how far the points stand out from its faces. Those within `slack` are not sought. `None` if it is flat.
    pub(crate) fn around(points: &[Point], most_vertices: usize, slack: f64) -> Option<(Self, f64)> {
        let ([a, b, c, d], length) = tetrahedron(points)?;
        let slack = slack.max(FLAT * length);
        let first = [[a, c, b], [a, b, d], [b, c, d], [c, a, d]];
        let mut faces = first.iter().map(|&it| HullFace::new(points, it)).collect::<Option<Vec<_>>>()?;
        share_out(points, 0..points.len(), &mut faces, slack);
        let farthest = |faces: &[HullFace]| {
            faces.iter().map(|it| it.farthest).fold((0.0, 0), |a, b| if b.0 > a.0 { b } else { a })
        };
        while faces.len() + 4 < 2 * most_vertices
            && let (height, apex) = farthest(&faces)
            && height > 0.0
        {
            // Faces in whose plane it lies go too, so that no vertex is left within a face or an edge.
            let is_seen = |face: &HullFace| face.plane.height(&points[apex]) > -COPLANAR * length;
            let Some(mut cone) = cone(points, faces.iter().filter(|it| is_seen(it)), apex) else { break };
            let orphans = Vec::from_iter(faces.extract_if(.., |it| is_seen(it)).flat_map(|it| it.outside));
            share_out(points, orphans.into_iter(), &mut cone, slack);
            faces.extend(cone);
        }
        let mut used = Vec::from_iter(faces.iter().flat_map(|face| face.corners));
        used.sort_unstable();
        used.dedup();
        let number = |corner: usize| used.partition_point(|&it| it < corner) as u32;
        let triangles = faces.iter().map(|face| face.corners.map(number)).collect();
        Some((Self { vertices: used.iter().map(|&it| points[it]).collect(), triangles }, farthest(&faces).0))
    }

    fn corners(&self) -> impl Iterator<Item = [Point; 3]> {
        self.triangles.iter().map(|triangle| triangle.map(|it| self.vertices[it as usize]))
    }

    pub(crate) fn planes(&self) -> Vec<ClipPlane> {
        self.corners().map(|it| ClipPlane::through(&it[0], doubled_area(it).normalize())).collect()
    }

    pub fn volume(&self) -> f64 {
        self.corners().map(|it| (it[0] - self.vertices[0]).dot(&doubled_area(it)) / 6.0).sum()
    }
}

impl HullFace {
    fn new(points: &[Point], corners: [usize; 3]) -> Option<Self> {
        let normal = doubled_area(corners.map(|it| points[it])).try_normalize(0.0)?;
        let plane = ClipPlane::through(&points[corners[0]], normal);
        Some(Self { corners, plane, outside: Vec::new(), farthest: (0.0, 0) })
    }
}

/// Four points that are far apart, the last above the other three, and the distance between the first two.
fn tetrahedron(points: &[Point]) -> Option<([usize; 4], f64)> {
    let most = |measure: &dyn Fn(&Point) -> f64| {
        points.iter().map(measure).enumerate().max_by(|a, b| a.1.total_cmp(&b.1))
    };
    let (a, _) = most(&|it| (it - points[0]).norm_squared())?;
    let (b, length) = most(&|it| (it - points[a]).norm())?;
    let (c, _) = most(&|it| doubled_area([points[a], points[b], *it]).norm_squared())?;
    let base =
        ClipPlane::through(&points[a], doubled_area([a, b, c].map(|it| points[it])).try_normalize(0.0)?);
    let (d, height) = most(&|it| base.height(it).abs())?;
    let corners = if base.height(&points[d]) > 0.0 { [a, b, c, d] } else { [b, a, c, d] };
    (height > FLAT * length).then_some((corners, length))
}

/// The faces from the outline of those that are `seen` to an apex. `None` if rounding has made that no simple loop.
fn cone<'a>(
    points: &[Point],
    seen: impl Iterator<Item = &'a HullFace>,
    apex: usize,
) -> Option<Vec<HullFace>> {
    let sides =
        Vec::from_iter(seen.flat_map(|&HullFace { corners: [a, b, c], .. }| [[a, b], [b, c], [c, a]]));
    let horizon = Vec::from_iter(sides.iter().copied().filter(|&[from, to]| !sides.contains(&[to, from])));
    let next = |side: &[usize; 2]| horizon.iter().copied().find(|it| it[0] == side[1]);
    let start = *horizon.first()?;
    let around = std::iter::successors(next(&start), next).take(horizon.len()).position(|it| it == start)?;
    let faces = horizon.iter().map(|&[from, to]| HullFace::new(points, [from, to, apex]));
    (around + 1 == horizon.len()).then(|| faces.collect())?
}

/// Gives each point to the face that it is farthest outside, if that is by more than `slack`.
fn share_out(points: &[Point], some: impl Iterator<Item = usize>, faces: &mut [HullFace], slack: f64) {
    for point in some {
        let heights = faces.iter_mut().map(|face| (face.plane.height(&points[point]), face));
        if let Some((height, face)) = heights.filter(|it| it.0 > slack).max_by(|a, b| a.0.total_cmp(&b.0)) {
            face.outside.push(point);
            if height > face.farthest.0 {
                face.farthest = (height, point);
            }
        }
    }
}
