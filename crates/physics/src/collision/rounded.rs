//! A capsule or a cylinder against a polytope, or against another of them.
//!
//! Each piece is a core with a skin, and GJK finds the axis between the cores, which stay apart while the
//! skins touch. The support faces give the features of flush faces; the outermost loci give any other.

use super::clip::{self, SeparatingAxis};
use super::convex::{Convex, Form};
use super::feature::FeatureKind::{LineLine, PointFace, PointLine, PointPoint};
use super::feature::Locus;
use super::gjk;
use super::manifold::{Collector, Element};
use crate::math::Vec3;

/// A cylinder's skin, as a share of its radius or half its height. It rounds the rim where the rim meets
/// an edge or another curved side; against a face, the rim is sharp.
const SKIN: f64 = 0.02;

/// A line is level with the axis' plane if it leaves it by less than this (a sine).
const LEVEL: f64 = 2e-3;

/// What of a piece is outermost in some direction.
enum Outermost {
    Point(Locus, Element),
    /// With its length from the locus' point.
    Line(Locus, Element, f64),
    Face(Element),
}

pub(super) fn collide(collector: &mut Collector, a: &Convex, b: &Convex) {
    let skins = skin(a) + skin(b);
    let gap_along = |normal: Vec3| a.lowest(normal) + b.lowest(-normal);
    let between = |direction: Vec3| core_point(a, direction) - core_point(b, -direction);
    let (normal, gap) =
        match gjk::nearest(a.pose.origin - b.pose.origin, collector.margins.reach + 2.0 * skins, between) {
            Some(nearest) => (nearest.unit(), between(-nearest).dot(nearest.unit()) - skins),
            None => least_overlap(a, b, gap_along),
        };
    let mut axis = SeparatingAxis { gap: gap_along(normal), normal, tolerance: 0.0 };
    let mut to_beat = axis.gap - collector.margins.slop;
    // A rounded rim turns the axis aside at a face's border, where the true, sharp one meets the face squarely.
    for (piece, toward_first) in [(a, -1.0), (b, 1.0)] {
        if let Form::Polytope(polytope) = piece.form {
            let normals = polytope.faces.iter().map(|face| piece.pose.rotation * face.normal * toward_first);
            for face in normals.filter(|face| face.dot(normal) > 0.0) {
                if gap_along(face) > to_beat {
                    to_beat = gap_along(face);
                    (axis.gap, axis.normal) = (to_beat, face);
                }
            }
        }
    }
    axis.tolerance = collector.margins.slop + (gap - axis.gap).max(0.0);
    if collector.note_separation(a.side, axis.gap, axis.normal)
        && !clip::only_grazes(collector, [a, b], &axis)
        && clip::overlap(collector, [a, b], &axis) > gap + 0.1 * collector.margins.slop
    {
        add_outermost(collector, [a, b], normal, gap);
    }
}

fn skin(piece: &Convex) -> f64 {
    match piece.form {
        Form::Capsule { radius, .. } => radius,
        Form::Cylinder { radius, half_height } => SKIN * radius.min(half_height),
        Form::Polytope(_) => 0.0,
    }
}

/// The point of a piece's core that is furthest along a direction.
fn core_point(piece: &Convex, direction: Vec3) -> Vec3 {
    let own = piece.pose.own_direction(direction);
    piece.pose.point(match piece.form {
        Form::Capsule { half_height, .. } => Vec3::Y * half_height.copysign(own.y),
        Form::Cylinder { radius, half_height } => {
            let outward = own.across(Vec3::Y);
            let rim = outward * ((radius - skin(piece)) / outward.norm().max(1e-150));
            rim + Vec3::Y * (half_height - skin(piece)).copysign(own.y)
        }
        Form::Polytope(polytope) => polytope.vertices[polytope.furthest(own)],
    })
}

/// Where even the cores overlap: the best of the axes that the pieces' own faces and edges suggest.
fn least_overlap(a: &Convex, b: &Convex, gap_along: impl Fn(Vec3) -> f64) -> (Vec3, f64) {
    let mut best = (Vec3::Y, f64::NEG_INFINITY);
    let mut consider = |direction: Vec3| {
        for normal in [direction.unit(), -direction.unit()] {
            let gap = gap_along(normal);
            if gap > best.1 {
                best = (normal, gap);
            }
        }
    };
    for (piece, other) in [(a, b), (b, a)] {
        if let Form::Polytope(polytope) = piece.form {
            polytope.faces.iter().for_each(|face| consider(piece.pose.rotation * face.normal));
            for [from, to] in polytope.edges.iter().map(|edge| polytope.ends(edge)) {
                consider((piece.pose.rotation * (to - from)).cross(other.axis()));
                consider((piece.pose.point(from) - other.pose.origin).across(other.axis()));
            }
        } else {
            consider(piece.axis());
            consider(piece.axis().cross(other.axis()));
            consider((piece.pose.origin - other.pose.origin).across(piece.axis()));
        }
    }
    best
}

fn outermost(piece: &Convex, direction: Vec3) -> Outermost {
    let (point, radius) = (core_point(piece, direction), skin(piece));
    let rise = piece.axis().dot(direction);
    let end = u32::from(rise < 0.0);
    match piece.form {
        Form::Capsule { radius, half_height } | Form::Cylinder { radius, half_height }
            if rise.abs() < LEVEL =>
        {
            let end = piece.pose.origin - piece.axis() * half_height;
            let axis = Locus { point: end, direction: piece.axis(), radius };
            Outermost::Line(axis, Element::Edge(0, 1), 2.0 * half_height)
        }
        Form::Capsule { .. } => Outermost::Point(Locus::point(point, radius), Element::Vertex(end)),
        Form::Cylinder { .. } if 1.0 - rise * rise < LEVEL * LEVEL => Outermost::Face(Element::Face(end)),
        Form::Cylinder { .. } => {
            let tangent = Locus { point, direction: piece.axis().cross(direction).unit(), radius };
            Outermost::Line(tangent, Element::Vertex(16 * end + 15), 0.0)
        }
        Form::Polytope(polytope) => {
            let own = piece.pose.own_direction(direction);
            let (top, face) = (polytope.furthest(own) as u8, polytope.facing(own));
            if polytope.faces[face].normal.dot(own) > 1.0 - LEVEL * LEVEL {
                return Outermost::Face(Element::Face(face as u32));
            }
            let edges = polytope.edges.iter().filter(|edge| edge.ends.contains(&top));
            for other in edges.map(|edge| edge.ends[0] ^ edge.ends[1] ^ top) {
                let to = piece.pose.point(polytope.vertices[other as usize]);
                let line = Locus::line(point, to, 0.0);
                if line.direction.dot(direction).abs() < LEVEL {
                    let edge = Element::Edge(top.into(), other.into());
                    return Outermost::Line(line, edge, (to - point).norm());
                }
            }
            Outermost::Point(Locus::point(point, 0.0), Element::Vertex(top.into()))
        }
    }
}

fn add_outermost(collector: &mut Collector, [a, b]: [&Convex; 2], normal: Vec3, gap: f64) {
    use Outermost::{Face, Line, Point};
    let mut add = |[a, b]: [&Convex; 2], kind, loci, elements| {
        // A feature that disagrees with the axis comes of cores that overlap.
        let agrees = |gap_there: f64| (gap_there - gap).abs() < collector.margins.slop + 0.5 * gap.abs();
        let feature =
            a.meet(collector, b, kind, loci, elements).filter(|feature| agrees(feature.proximity.gap));
        feature.map(|feature| collector.add(feature)).is_some()
    };
    let (mine, theirs) = (outermost(a, -normal), outermost(b, normal));
    let added = match (&mine, &theirs) {
        (&Point(p, i), &Point(q, j)) => add([a, b], PointPoint, [p, q], [i, j]),
        (&Point(p, i), &Line(q, j, _)) => add([a, b], PointLine, [p, q], [i, j]),
        (&Line(p, i, _), &Point(q, j)) => add([b, a], PointLine, [q, p], [j, i]),
        (&Line(p, i, _), &Line(q, j, _)) if p.direction.cross(q.direction).norm() > 10.0 * LEVEL => {
            add([a, b], LineLine, [p, q.crossing(&p, normal)], [i, j])
        }
        (&Line(p, i, first), &Line(q, j, second)) => {
            // Side by side: the two ends of the stretch that they share, on whichever is round.
            let (pieces, p, q, lengths, j) = if a.facet.is_none() {
                ([a, b], p, q, [first, second], j)
            } else {
                ([b, a], q, p, [second, first], i)
            };
            let end = |end: u32| {
                let along =
                    (q.point + q.direction * (f64::from(end) * lengths[1]) - p.point).dot(p.direction);
                let point = Locus::point(p.point + p.direction * along.clamp(0.0, lengths[0]), p.radius);
                add(pieces, PointLine, [point, q], [Element::Vertex(32 + end), j])
            };
            [0, 1].map(end).contains(&true)
        }
        _ => false,
    };
    if !added {
        // Hold the outermost point of the smaller element against the plane across the axis.
        let element = |outermost: &Outermost| match *outermost {
            Point(_, element) | Line(_, element, _) | Face(element) => element,
        };
        let (pieces, normal, elements) = match (&mine, &theirs) {
            (Face(..), _) | (Line(..), Point(..)) => ([b, a], -normal, [element(&theirs), element(&mine)]),
            _ => ([a, b], normal, [element(&mine), element(&theirs)]),
        };
        let point = core_point(pieces[0], -normal) - normal * skin(pieces[0]);
        let loci = [Locus::point(point, 0.0), Locus::face(point - normal * gap, normal)];
        add(pieces, PointFace, loci, elements);
    }
}
