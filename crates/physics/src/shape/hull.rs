//! Convex polyhedra.

use std::collections::BTreeMap;

use super::Aabb;
use crate::math::Vec3;

/// The separating-axis test grows with the product of two hulls' edges. Beyond this many vertices a
/// hierarchy over the triangles is quicker.
pub(crate) const MAX_VERTICES: usize = 32;

/// Triangles lie in one face if they are this near its plane, as a share of the hull's size. Mesh files
/// often hold only six digits.
const FLATNESS: f64 = 1e-5;

#[derive(Clone, Debug)]
pub(crate) struct Hull {
    pub bounds: Aabb,
    /// If it is a box about its origin, which has quicker tests.
    pub half_size: Option<Vec3>,
    vertices: Vec<Vec3>,
    faces: Vec<Face>,
    edges: Vec<Edge>,
    corners: Vec<u8>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Face {
    /// It points outward.
    pub normal: Vec3,
    pub offset: f64,
    /// Its range of `corners`, which go anticlockwise seen from outside.
    pub corners: [u16; 2],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub ends: [u8; 2],
    /// The directions in which this edge is outermost run from one of these to the other.
    pub normals: [Vec3; 2],
}

/// A hull or a single triangle, as collision sees either.
#[derive(Clone, Copy)]
pub(crate) struct Polytope<'a> {
    pub vertices: &'a [Vec3],
    pub faces: &'a [Face],
    pub edges: &'a [Edge],
    pub corners: &'a [u8],
}

impl Hull {
    /// Face `2·axis` looks along that axis, and the next against it.
    pub fn cuboid(half_size: Vec3) -> Self {
        let vertex = |i: usize| {
            Vec3::from_fn(|axis| if i >> axis & 1 == 1 { half_size[axis] } else { -half_size[axis] })
        };
        let outlines = [[1, 3, 7, 5], [0, 4, 6, 2], [2, 6, 7, 3], [0, 1, 5, 4], [4, 5, 7, 6], [0, 2, 3, 1]];
        let normals = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let hull = Self::new((0..8).map(vertex).collect(), normals.zip(outlines.map(Vec::from)).collect());
        Self { half_size: Some(half_size), ..hull }
    }

    /// The hull that outward-facing triangles enclose, if they are few and convex.
    pub fn of_triangles(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Option<Self> {
        if vertices.len() > MAX_VERTICES || triangles.len() + 4 != 2 * vertices.len() {
            return None;
        }
        let tolerance = FLATNESS * vertices.iter().map(|&v| (v - vertices[0]).norm()).fold(0.0, f64::max);
        let mut faces: Vec<(Vec3, f64, Vec<[u8; 2]>)> = Vec::new();
        for triangle in triangles {
            let [a, b, c] = triangle.map(|i| vertices[i as usize]);
            let sides = [0, 1, 2].map(|i| [triangle[i] as u8, triangle[(i + 1) % 3] as u8]);
            let normal = (b - a).cross(c - a).unit();
            let holds =
                |n: Vec3, offset: f64| [a, b, c].iter().all(|p| (p.dot(n) - offset).abs() < tolerance);
            match faces.iter_mut().find(|face| face.0.dot(normal) > 0.0 && holds(face.0, face.1)) {
                Some(face) => face.2.extend(sides),
                None if vertices.iter().any(|&v| (v - a).dot(normal) > tolerance) => return None,
                None => faces.push((normal, a.dot(normal), sides.to_vec())),
            }
        }
        let outlines = faces.iter().map(|(normal, _, sides)| Some((*normal, outline(sides)?)));
        Some(Self::new(vertices.to_vec(), outlines.collect::<Option<_>>()?))
    }

    fn new(vertices: Vec<Vec3>, outlines: Vec<(Vec3, Vec<u8>)>) -> Self {
        let (mut faces, mut corners) = (Vec::new(), Vec::new());
        let mut edges = BTreeMap::new();
        for (normal, outline) in outlines {
            for (&a, &b) in outline.iter().zip(outline.iter().cycle().skip(1)) {
                let ends = [a.min(b), a.max(b)];
                edges.entry(ends).or_insert(Edge { ends, normals: [normal; 2] }).normals[1] = normal;
            }
            let offset = vertices[outline[0] as usize].dot(normal);
            let range = [corners.len(), corners.len() + outline.len()];
            faces.push(Face { normal, offset, corners: range.map(|end| end as u16) });
            corners.extend(outline);
        }
        let (bounds, edges) = (Aabb::of_points(vertices.iter().copied()), edges.into_values().collect());
        Self { bounds, half_size: None, vertices, faces, edges, corners }
    }

    #[inline]
    pub fn polytope(&self) -> Polytope<'_> {
        Polytope { vertices: &self.vertices, faces: &self.faces, edges: &self.edges, corners: &self.corners }
    }

    /// Its least width across any face.
    pub fn thickness(&self) -> f64 {
        let polytope = self.polytope();
        self.faces.iter().map(|face| face.offset - polytope.lowest(face.normal)).fold(f64::INFINITY, f64::min)
    }
}

/// The one loop that is left of some triangles' sides when the shared ones are taken out.
fn outline(sides: &[[u8; 2]]) -> Option<Vec<u8>> {
    let outer: Vec<_> = sides.iter().filter(|&&[a, b]| !sides.contains(&[b, a])).collect();
    let mut outline = vec![outer.first()?[0]];
    while outline.len() < outer.len() {
        outline.push(outer.iter().find(|side| Some(&side[0]) == outline.last())?[1]);
    }
    Some(outline)
}

impl Polytope<'_> {
    #[inline]
    pub fn outline(&self, face: usize) -> &[u8] {
        let [from, to] = self.faces[face].corners;
        &self.corners[from as usize..to as usize]
    }

    #[inline]
    pub fn ends(&self, edge: &Edge) -> [Vec3; 2] {
        [self.vertices[edge.ends[0] as usize], self.vertices[edge.ends[1] as usize]]
    }

    /// The least that any vertex comes to along a direction.
    #[inline]
    pub fn lowest(&self, direction: Vec3) -> f64 {
        let heights = self.vertices.iter().map(|v| v.dot(direction));
        heights.fold(f64::INFINITY, |low, x| if x < low { x } else { low })
    }

    /// The vertex that is furthest along a direction.
    #[inline]
    pub fn furthest(&self, direction: Vec3) -> usize {
        greatest(self.vertices.iter().map(|v| v.dot(direction))).0
    }

    /// The face that looks most nearly along a direction.
    #[inline]
    pub fn facing(&self, direction: Vec3) -> usize {
        greatest(self.faces.iter().map(|face| face.normal.dot(direction))).0
    }

    /// The face that a point is furthest outside, and how far.
    #[inline]
    pub fn outermost(&self, point: Vec3) -> (usize, f64) {
        greatest(self.faces.iter().map(|face| face.normal.dot(point) - face.offset))
    }
}

#[inline]
fn greatest(values: impl Iterator<Item = f64>) -> (usize, f64) {
    values.enumerate().fold((0, f64::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best })
}
