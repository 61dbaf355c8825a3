//! A small closed surface of convex faces, which planes can divide. It serves for cells and for colliders.

use std::collections::BTreeMap;

use manifold_rust::linalg::Vec2;
use manifold_rust::polygon::triangulate_idx;
use manifold_rust::types::PolyVert;
use manyworlds_formats::Bounds;
use rustc_hash::FxHashMap;

use crate::Point;

/// The points p with normal · p ≤ offset. The normal has unit length.
#[derive(Clone, Copy)]
pub struct ClipPlane {
    pub normal: Point,
    pub offset: f64,
}

#[derive(Clone, Default)]
pub struct Polyhedron {
    pub vertices: Vec<Point>,
    pub facets: Vec<PolyhedronFace>,
}

#[derive(Clone)]
pub struct PolyhedronFace {
    /// Anticlockwise, seen from outside.
    pub corners: Vec<u32>,
    /// Of a cell's face, the cell beyond it.
    pub beyond: Option<u32>,
}

impl ClipPlane {
    pub fn through(point: &Point, normal: Point) -> Self {
        Self { normal, offset: normal.dot(point) }
    }

    pub fn height(&self, point: &Point) -> f64 {
        self.normal.dot(point) - self.offset
    }

    pub fn opposite(&self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }
}

/// Two unit vectors that make a right-handed frame with a third.
pub fn across(normal: &Point) -> [Point; 2] {
    let first = Point::ith(normal.iamin(), 1.0).cross(normal).normalize();
    [first, normal.cross(&first)]
}

/// The normal of a triangle, as long as twice its area.
pub fn doubled_area([a, b, c]: [Point; 3]) -> Point {
    (b - a).cross(&(c - a))
}

impl Polyhedron {
    pub fn of_box(bounds: &Bounds) -> Self {
        let corner =
            |bits: usize| Point::from_fn(|axis, _| [bounds.min[axis], bounds.max[axis]][bits >> axis & 1]);
        let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let facets = faces.map(|corners| PolyhedronFace { corners: corners.into(), beyond: None }).into();
        Self { vertices: (0..8).map(corner).collect(), facets }
    }

    pub fn of_triangles(vertices: &[Point], triangles: &[[u32; 3]]) -> Self {
        let facets = triangles.iter().map(|it| PolyhedronFace { corners: it.into(), beyond: None }).collect();
        Self { vertices: vertices.into(), facets }
    }

    pub fn bounds(&self) -> Option<Bounds> {
        Bounds::of(self.vertices.iter().copied())
    }

    /// A fan for each face.
    pub fn triangles(&self) -> impl Iterator<Item = ([u32; 3], Option<u32>)> {
        self.facets.iter().flat_map(|PolyhedronFace { corners, beyond }| {
            corners[1..].windows(2).map(|pair| ([corners[0], pair[0], pair[1]], *beyond))
        })
    }

    pub fn points(&self, triangle: [u32; 3]) -> [Point; 3] {
        triangle.map(|corner| self.vertices[corner as usize])
    }

    pub fn volume(&self) -> f64 {
        let cone = |points: [Point; 3]| (points[0] - self.vertices[0]).dot(&doubled_area(points)) / 6.0;
        self.triangles().map(|(triangle, _)| cone(self.points(triangle))).sum()
    }

    /// Divides each face that a plane crosses.
    pub fn score(&mut self, plane: &ClipPlane) {
        let [below, above] = self.divide(plane).0;
        self.facets = below;
        self.facets.extend(above);
    }

    /// Keeps what is in a half-space, and closes the cut with faces that have `beyond` behind them.
    pub fn clip(&mut self, half: &ClipPlane, beyond: Option<u32>) {
        if self.vertices.iter().all(|vertex| half.height(vertex) <= 0.0) {
            return;
        }
        let ([below, _], rim) = self.divide(half);
        self.facets = below;
        let lid = self.lid(loops(rim), &half.normal);
        self.facets.extend(lid.into_iter().map(|corners| PolyhedronFace { corners, beyond }));
        let (mut numbers, old) = (vec![None; self.vertices.len()], std::mem::take(&mut self.vertices));
        for corner in self.facets.iter_mut().flat_map(|facet| &mut facet.corners) {
            *corner = *numbers[*corner as usize].get_or_insert_with(|| {
                self.vertices.push(old[*corner as usize]);
                self.vertices.len() as u32 - 1
            });
        }
    }

    pub fn clip_to(&mut self, bounds: &Bounds) {
        for axis in 0..3 {
            self.clip(&ClipPlane::through(&bounds.max, Point::ith(axis, 1.0)), None);
            self.clip(&ClipPlane::through(&bounds.min, Point::ith(axis, -1.0)), None);
        }
    }

    /// Takes out the faces, and returns their parts below and above a plane, and the sides of a lid for those below.
    /// Each vertex is on one side or the other, and each edge is cut once, so no rounding can open the surface.
    fn divide(&mut self, plane: &ClipPlane) -> ([Vec<PolyhedronFace>; 2], Vec<[u32; 2]>) {
        let heights = Vec::from_iter(self.vertices.iter().map(|vertex| plane.height(vertex)));
        let side = |vertex: u32| usize::from(heights[vertex as usize] > 0.0);
        let (mut sides, mut rim, mut cuts) = ([Vec::new(), Vec::new()], Vec::new(), FxHashMap::default());
        for facet in std::mem::take(&mut self.facets) {
            let corners = &facet.corners;
            if corners.iter().all(|&corner| side(corner) == side(corners[0])) {
                sides[side(corners[0])].push(facet);
                continue;
            }
            let (mut parts, mut crossings) = ([Vec::new(), Vec::new()], Vec::new());
            for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                parts[side(from)].push(from);
                if side(from) != side(to) {
                    let [a, b] = [from.min(to), from.max(to)].map(|it| it as usize);
                    let cut = *cuts.entry([a, b]).or_insert_with(|| {
                        let share = heights[a] / (heights[a] - heights[b]);
                        self.vertices.push(self.vertices[a].lerp(&self.vertices[b], share));
                        self.vertices.len() as u32 - 1
                    });
                    parts.iter_mut().for_each(|part| part.push(cut));
                    crossings.push(cut);
                }
            }
            // The outline now leaves the half-space at each even crossing, and comes back at the next.
            crossings.rotate_left(side(corners[0]));
            rim.extend(crossings.chunks(2).map(|pair| [pair[1], pair[0]]));
            for (side, corners) in sides.iter_mut().zip(parts) {
                side.push(PolyhedronFace { corners, beyond: facet.beyond });
            }
        }
        (sides, rim)
    }

    /// Convex faces that fill some outlines, which may be holes in each other.
    fn lid(&self, outlines: Vec<Vec<u32>>, normal: &Point) -> Vec<Vec<u32>> {
        let [x, y] = across(normal);
        let flatten = |&corner: &u32| {
            let point = self.vertices[corner as usize];
            PolyVert { pos: Vec2::new(x.dot(&point), y.dot(&point)), idx: corner as i32 }
        };
        let flat = Vec::from_iter(outlines.iter().map(|it| Vec::from_iter(it.iter().map(flatten))));
        match &flat[..] {
            [only] if is_convex(only) => outlines,
            _ => {
                let triangles = triangulate_idx(&flat, -1.0, false).into_iter();
                triangles.map(|it| vec![it.x as u32, it.y as u32, it.z as u32]).collect()
            }
        }
    }
}

/// Whether no corner of an outline turns clockwise by more than rounding.
fn is_convex(outline: &[PolyVert]) -> bool {
    let side = |at: usize| outline[(at + 1) % outline.len()].pos - outline[at % outline.len()].pos;
    let length: f64 = (0..outline.len()).map(|at| side(at).x.abs() + side(at).y.abs()).sum();
    let turn = |at: usize| side(at).x * side(at + 1).y - side(at).y * side(at + 1).x;
    (0..outline.len()).all(|at| turn(at) > -1e-12 * length * length)
}

/// Joins sides end to end. As many lead into each vertex as out of it.
fn loops(sides: Vec<[u32; 2]>) -> Vec<Vec<u32>> {
    let mut onward = BTreeMap::<u32, Vec<u32>>::new();
    sides.iter().for_each(|&[from, to]| onward.entry(from).or_default().push(to));
    let follow = |&[mut vertex, _]: &[u32; 2]| {
        let mut outline = Vec::new();
        while let Some(next) = onward.get_mut(&vertex).and_then(Vec::pop) {
            outline.push(std::mem::replace(&mut vertex, next));
        }
        outline
    };
    sides.iter().map(follow).filter(|outline| outline.len() > 2).collect()
}
