//! The regions of a shot's goals, as things to draw.

use std::f64::consts::TAU;
use std::sync::Arc;

use manyworlds_shot::{Camera, Condition, GoalKind, Region, Shot};
use nalgebra::{Isometry3, Point3, Vector3};

use super::shapes::{CUBE, SPHERE};
use crate::palette::{Palette, tint};
use crate::render::{Drawable, GpuMesh, LineSegment, Picture, Shading, Vertex, WHITE, segments};
use crate::view::Bounds;

/// Dashes and gaps along one edge of a region to avoid. It is odd, so that each end has a dash.
const DASHES: usize = 15;

pub struct Marker {
    /// Its place among the shot's goals.
    pub goal: usize,
    pub region: Region,
    /// The key that holds the region: `inside` or `outside`.
    pub word: &'static str,
    /// Whether bodies should be in it. One that they should keep out of is hatched and dashed, as well as red.
    pub wanted: bool,
    /// Its corners, or for a sphere the ends of its axes.
    pub points: Vec<Point3<f64>>,
    pub centre: Point3<f64>,
    solid: Drawable,
    edges: Arc<[LineSegment]>,
}

impl Marker {
    pub fn add_to(&self, picture: &mut Picture, palette: &Palette, selected: bool) {
        let color = if self.wanted { palette.want } else { palette.avoid };
        let (opacity, width) = if selected { (0.11, 2.5) } else { (0.07, 1.5) };
        picture.solids.push(Drawable { color: tint(color, opacity), ..self.solid.clone() });
        picture.add_lines(&self.edges, width, tint(color, 0.95));
    }
}

pub fn markers(shot: &Shot, stage: &Bounds) -> Vec<Marker> {
    let mut markers = Vec::new();
    for (index, goal) in shot.goals.iter().enumerate().filter(|(_, goal)| goal.enabled) {
        for (region, is_inside) in goal.conditions.iter().filter_map(Condition::region) {
            let wanted = is_inside != (goal.kind == GoalKind::Avoid);
            let shading = if wanted { Shading::Flat } else { Shading::Hatched };
            let (mesh, at, scale, points, edges) = match region {
                Region::Box { min, max } => {
                    let bounds = Bounds { min: (*min).into(), max: (*max).into() };
                    let (half_size, corners) =
                        (bounds.half_size().map(|side| side.max(1e-6)), bounds.corners());
                    (CUBE.clone(), bounds.centre().coords, half_size, corners.to_vec(), box_edges(&corners))
                }
                &Region::Sphere { center, radius } => {
                    let end =
                        |end: usize| Point3::from(center + Vector3::ith(end / 2, [-radius, radius][end % 2]));
                    let ends = (0..6).map(end).collect();
                    (SPHERE.clone(), center, Vector3::repeat(radius), ends, rings(&center, radius))
                }
                // The whole of a camera's view would tint the whole stage.
                Region::Frustum { rect, .. } if *rect == [0.0, 0.0, 1.0, 1.0] => continue,
                Region::Frustum { camera, rect } => {
                    let corners = frustum(camera, rect, goal.when.window(shot.duration)[0], stage);
                    let unit = Vector3::repeat(1.0);
                    (hull(&corners), Vector3::zeros(), unit, corners.to_vec(), box_edges(&corners))
                }
            };
            let solid = Drawable::new(&mesh, Isometry3::from(at), scale, WHITE, shading);
            let edges = match (wanted, region) {
                (true, _) => edges,
                (false, Region::Sphere { .. }) => edges.into_iter().step_by(2).collect(),
                (false, _) => edges.into_iter().flat_map(dashes).collect(),
            };
            let edges = edges.iter().flat_map(|edge| segments(edge, WHITE)).collect();
            let centre =
                (points.iter().map(|point| point.coords).sum::<Vector3<f64>>() / points.len() as f64).into();
            let (region, word) = (region.clone(), if is_inside { "inside" } else { "outside" });
            markers.push(Marker { goal: index, region, word, wanted, points, centre, solid, edges });
        }
    }
    markers
}

/// The edges of a box, or three rings of a sphere.
pub fn outline(region: &Region) -> Arc<[LineSegment]> {
    let edges = match *region {
        Region::Box { min, max } => box_edges(&Bounds { min: min.into(), max: max.into() }.corners()),
        Region::Sphere { center, radius } => rings(&center, radius),
        Region::Frustum { .. } => Vec::new(),
    };
    edges.iter().flat_map(|edge| segments(edge, WHITE)).collect()
}

/// The twelve edges of a box whose corners are in the order of [`Bounds::corners`].
pub fn box_edges(corners: &[Point3<f64>; 8]) -> Vec<[Point3<f64>; 2]> {
    let pairs = (0..8).flat_map(|corner| [1, 2, 4].map(|bit| (corner, corner | bit)));
    pairs.filter(|(from, to)| from != to).map(|(from, to)| [corners[from], corners[to]]).collect()
}

fn dashes([from, to]: [Point3<f64>; 2]) -> impl Iterator<Item = [Point3<f64>; 2]> {
    (0..DASHES)
        .step_by(2)
        .map(move |dash| [dash, dash + 1].map(|end| from.lerp(&to, end as f64 / DASHES as f64)))
}

fn rings(centre: &Vector3<f64>, radius: f64) -> Vec<[Point3<f64>; 2]> {
    const STEPS: usize = 48;
    let point = |axis: usize, step: usize| {
        let (sin, cos) = (TAU * step as f64 / STEPS as f64).sin_cos();
        Point3::from(centre + (Vector3::ith(axis, cos) + Vector3::ith((axis + 1) % 3, sin)) * radius)
    };
    (0..3).flat_map(|axis| (0..STEPS).map(move |step| [point(axis, step), point(axis, step + 1)])).collect()
}

/// A frustum has no end, so this is the part near the bodies: down to the ground, or to a little behind them.
fn frustum(
    camera: &Camera,
    [left, top, right, bottom]: &[f64; 4],
    time: f64,
    stage: &Bounds,
) -> [Point3<f64>; 8] {
    let pose = camera.pose(time);
    let at = |corner: usize, depth: f64| {
        let half_height = camera.projection(time).height_at(depth) / 2.0;
        let (x, y) = (2.0 * [left, right][corner & 1] - 1.0, 1.0 - 2.0 * [bottom, top][corner >> 1 & 1]);
        pose * Point3::new(x * camera.aspect * half_height, y * half_height, -depth)
    };
    let farthest = 1.5 * (stage.centre().coords - pose.translation.vector).norm().max(stage.radius());
    let far = [0, 1, 2, 3].map(|corner| {
        let (start, end) = (at(corner, 0.0).y, at(corner, farthest).y);
        if start > 0.0 && end < 0.0 { farthest * start / (start - end) } else { farthest }
    });
    let near = 0.7 * far.into_iter().fold(0.75 * farthest, f64::min);
    std::array::from_fn(|corner| at(corner, if corner < 4 { far[corner] } else { near }))
}

/// The cube, with its corners moved to these.
fn hull(corners: &[Point3<f64>; 8]) -> Arc<GpuMesh> {
    let moved = |vertex: &Vertex| {
        let corner: usize = (0..3).map(|axis| usize::from(vertex.position[axis] > 0.0) << axis).sum();
        Vertex { position: corners[corner].cast().into(), ..*vertex }
    };
    Arc::new(GpuMesh::new(CUBE.vertices.iter().map(moved).collect()))
}
