//! Two polytopes, by the separating-axis test.

use arrayvec::ArrayVec;

use super::clip::{self, SeparatingAxis};
use super::convex::Convex;
use super::manifold::Collector;
use crate::math::{Pose, Vec3};
use crate::shape::{Edge, Face, MAX_VERTICES, Polytope};

/// Edges that are more nearly parallel than this (a sine, squared) give no axis: a face's will do.
const PARALLEL: f64 = 1e-6;

/// The best axis so far, in the second piece's frame and pointing to the first.
struct AxisSearch {
    gap: f64,
    normal: Vec3,
    /// The ends of the two edges that it is across, unless it is a face's.
    edges: Option<[[u8; 2]; 2]>,
    /// Edges must beat faces by this much, or rounding would choose between them where faces lie flush.
    bias: f64,
}

impl AxisSearch {
    #[inline]
    fn new(bias: f64) -> Self {
        Self { gap: f64::NEG_INFINITY, normal: Vec3::Y, edges: None, bias }
    }

    #[inline]
    fn face(&mut self, gap: f64, normal: Vec3) {
        if gap > self.gap {
            (self.gap, self.normal) = (gap, normal);
        }
    }

    #[inline]
    fn to_beat(&self) -> f64 {
        if self.edges.is_some() { self.gap } else { self.gap + self.bias }
    }
}

pub(super) fn collide(collector: &mut Collector, [a, b]: [&Convex; 2], polytopes: [&Polytope; 2]) {
    let within = b.pose.own_pose(a.pose);
    let mut search = AxisSearch::new(0.1 * collector.margins.slop);
    match (a.half_size, b.half_size) {
        (Some(a), Some(b)) => boxes(&mut search, a, b, &within, collector.margins.reach),
        _ => hulls(&mut search, polytopes, &within, collector.margins.reach),
    }
    let axis = SeparatingAxis {
        gap: search.gap,
        normal: b.pose.rotation * search.normal,
        tolerance: collector.margins.slop,
    };
    if collector.note_separation(a.side, axis.gap, axis.normal)
        && !clip::only_grazes(collector, [a, b], &axis)
    {
        clip::overlap(collector, [a, b], &axis);
        if let Some(ends) = search.edges {
            let line = |piece: &Convex, polytope: &Polytope, ends: [u8; 2]| {
                ends.map(|end| (piece.pose.point(polytope.vertices[end as usize]), u32::from(end)))
            };
            let edges = [line(a, polytopes[0], ends[0]), line(b, polytopes[1], ends[1])];
            clip::edges(collector, [a, b], &axis, edges);
        }
    }
}

/// The axis that best separates two boxes of these half sizes, in the second's frame and pointing to the first.
pub(super) fn of_boxes(a: Vec3, b: Vec3, within: &Pose) -> Vec3 {
    let mut search = AxisSearch::new(0.0);
    boxes(&mut search, a, b, within, f64::INFINITY);
    search.normal
}

/// The fifteen axes of two boxes.
fn boxes(search: &mut AxisSearch, a: Vec3, b: Vec3, within: &Pose, reach: f64) {
    let (offset, axes, spread) = (within.origin, within.rotation.columns(), within.rotation.abs());
    let across_b = offset.abs() - b - spread * a;
    let across_a = within.own_direction(offset).abs() - a - spread.transposed_mul(b);
    search.face(across_b[across_b.greatest()], Vec3::AXES[across_b.greatest()].toward(offset));
    search.face(across_a[across_a.greatest()], axes[across_a.greatest()].toward(offset));
    if search.gap > reach {
        return;
    }
    let spread = spread.columns();
    let mut best = None;
    for i in 0..3 {
        let (i1, i2) = ((i + 1) % 3, (i + 2) % 3);
        for j in 0..3 {
            let (j1, j2) = ((j + 1) % 3, (j + 2) % 3);
            let sine_squared = 1.0 - axes[i][j] * axes[i][j];
            let apart = (offset[j1] * axes[i][j2] - offset[j2] * axes[i][j1]).abs()
                - (a[i1] * spread[i2][j]
                    + a[i2] * spread[i1][j]
                    + b[j1] * spread[i][j2]
                    + b[j2] * spread[i][j1]);
            // Signed squares, to take a root only of the winner.
            let to_beat = search.gap + if best.is_some() { 0.0 } else { search.bias };
            if sine_squared > PARALLEL && apart * apart.abs() > to_beat * to_beat.abs() * sine_squared {
                (search.gap, best) = (apart / sine_squared.sqrt(), Some((i, j)));
            }
        }
    }
    if let Some((i, j)) = best {
        search.normal = axes[i].cross(Vec3::AXES[j]).unit().toward(offset);
        let edge = |outward: Vec3, along: usize| {
            let corner = (0..3).map(|axis| u8::from(outward[axis] > 0.0) << axis).sum::<u8>();
            [corner & !(1 << along), corner | 1 << along]
        };
        search.edges = Some([edge(-within.own_direction(search.normal), i), edge(search.normal, j)]);
    }
}

fn hulls(search: &mut AxisSearch, [a, b]: [&Polytope; 2], within: &Pose, reach: f64) {
    let middles = [within.point(middle(a)), within.own_point(middle(b))];
    let of_b = |face: &Face| (within.own_direction(face.normal), within.origin.dot(face.normal), face.normal);
    let nearest_of_a = faces(search, (b, middles[0]), a, of_b);
    if search.gap > reach {
        return;
    }
    let of_a = |face: &Face| {
        let normal = within.rotation * face.normal;
        (normal, -within.origin.dot(normal), -normal)
    };
    let nearest_of_b = faces(search, (a, middles[1]), b, of_a);
    if search.gap > reach {
        return;
    }
    let floor = search.gap.min(0.0) - search.bias;
    let facing: ArrayVec<_, { 3 * MAX_VERTICES }> =
        edges_facing(b, [within.point(nearest_of_a), middles[0]], floor).collect();
    for first in edges_facing(a, [within.own_point(nearest_of_b), middles[1]], floor) {
        if search.gap > reach {
            return;
        }
        let [from, to] = a.ends(first).map(|end| within.point(end));
        let inward = first.normals.map(|normal| -(within.rotation * normal));
        let (along, pole) = ((to - from).unit(), inward[0].cross(inward[1]));
        for &second in &facing {
            // Only edges that can both be outermost along their common normal: those whose arcs of
            // normals cross on the unit sphere (Gregorius, GDC 2013).
            let [c, d] = second.normals.map(|normal| normal.dot(pole));
            if c * d >= 0.0 {
                continue;
            }
            let crossing = second.normals[0] * d.abs() + second.normals[1] * c.abs();
            if inward[0].cross(crossing).dot(pole) < 0.0 || crossing.cross(inward[1]).dot(pole) < 0.0 {
                continue;
            }
            let [start, end] = b.ends(second);
            let across = along.cross(end - start);
            if across.norm_squared() > PARALLEL * (end - start).norm_squared() {
                let normal = across.unit().toward(crossing);
                let gap = (from - start).dot(normal);
                if gap > search.to_beat() {
                    (search.gap, search.normal, search.edges) =
                        (gap, normal, Some([first.ends, second.ends]));
                }
            }
        }
    }
}

/// Tries the normals of one polytope's faces, given the other's middle in its frame. `placed` gives a face's normal in
/// the other's frame, that frame's height along it, and its axis. Returns a vertex of the other that lies near.
///
/// One vertex that is lower than the best gap rules a face out. The nearest does so for most, with no need of the rest.
#[inline(always)]
fn faces(
    search: &mut AxisSearch,
    (own, middle): (&Polytope, Vec3),
    other: &Polytope,
    placed: impl Fn(&Face) -> (Vec3, f64, Vec3),
) -> Vec3 {
    let likeliest = &own.faces[own.outermost(middle).0];
    let (normal, height, _) = placed(likeliest);
    let nearest = other.vertices[other.furthest(-normal)];
    let least = nearest.dot(normal) + height - likeliest.offset;
    for face in own.faces {
        let (normal, height, axis) = placed(face);
        if nearest.dot(normal) + height - face.offset >= least.max(search.gap) {
            search.face(other.lowest(normal) + height - face.offset, axis);
        }
    }
    nearest
}

fn middle(polytope: &Polytope) -> Vec3 {
    polytope.vertices.iter().fold(Vec3::ZERO, |sum, &vertex| sum + vertex)
        * (1.0 / polytope.vertices.len() as f64)
}

/// The edges that could give a gap above `floor`, which is negative, to a piece that holds some points. The gap along a
/// normal is at most their heights along it. Of two shards, that leaves few pairs of edges.
fn edges_facing<'a>(polytope: &'a Polytope, points: [Vec3; 2], floor: f64) -> impl Iterator<Item = &'a Edge> {
    polytope.edges.iter().filter(move |edge| {
        let end = polytope.ends(edge)[0];
        points.iter().all(|&point| edge.normals.iter().any(|normal| normal.dot(point - end) >= floor))
    })
}
