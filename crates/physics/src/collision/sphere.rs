//! A sphere against any convex piece: one feature, at the piece's nearest point.

use super::convex::{Convex, Form};
use super::feature::FeatureKind::{self, PointFace, PointLine, PointPoint};
use super::feature::{FeatureGeometry, Locus};
use super::manifold::{Collector, Element};
use crate::math::Vec3;
use crate::shape::Polytope;

/// What of a piece is nearest to a point, in the piece's own frame.
type Nearest = (FeatureKind, Locus, Element);

pub(super) fn collide(collector: &mut Collector, sphere: &Convex, radius: f64, other: &Convex) {
    let center = other.pose.own_point(sphere.pose.origin);
    let (kind, own, element) = match (&other.form, other.half_size) {
        (&Form::Capsule { radius, half_height }, _) => on_capsule(center, radius, half_height),
        (&Form::Cylinder { radius, half_height }, _) => on_cylinder(center, radius, half_height),
        (Form::Polytope(polytope), Some(half_size)) => on_box(center, polytope, half_size),
        (Form::Polytope(polytope), None) => on_polytope(center, polytope),
    };
    let loci = [Locus::point(sphere.pose.origin, radius), own.placed(other.pose)];
    let proximity = FeatureGeometry { kind, swapped: false, loci }.proximity();
    if collector.note_separation(sphere.side, proximity.gap, proximity.normal)
        && let Some(feature) = sphere.meet(collector, other, kind, loci, [Element::Vertex(0), element])
    {
        collector.add(feature);
    }
}

fn side(radius: f64) -> Nearest {
    (PointLine, Locus { point: Vec3::ZERO, direction: Vec3::Y, radius }, Element::Edge(0, 1))
}

fn on_capsule(point: Vec3, radius: f64, half_height: f64) -> Nearest {
    if point.y.abs() < half_height {
        return side(radius);
    }
    let end = Locus::point(Vec3::Y * half_height.copysign(point.y), radius);
    (PointPoint, end, Element::Vertex(u32::from(half_height > 0.0 && point.y < 0.0)))
}

fn on_cylinder(point: Vec3, radius: f64, half_height: f64) -> Nearest {
    let (outward, up) = (point.across(Vec3::Y), Vec3::Y.toward(point));
    let (aside, above) = (outward.norm() - radius, point.y.abs() - half_height);
    let cap = u32::from(point.y < 0.0);
    if aside > 0.0 && above > 0.0 {
        let outward = outward.unit();
        let tangent =
            Locus { point: up * half_height + outward * radius, direction: up.cross(outward), radius: 0.0 };
        (PointLine, tangent, Element::Vertex(cap))
    } else if above > aside {
        (PointFace, Locus::face(up * half_height, up), Element::Face(cap))
    } else {
        side(radius)
    }
}

fn on_box(point: Vec3, polytope: &Polytope, half_size: Vec3) -> Nearest {
    let beyond = point.abs() - half_size;
    let corner = (0..3).map(|axis| u8::from(point[axis] > 0.0) << axis).sum::<u8>();
    match (0..3).filter(|&axis| beyond[axis] > 0.0).count() {
        3 => vertex(polytope, corner),
        2 => {
            let along = 1 << (-beyond).greatest();
            edge(polytope, [corner & !along, corner | along])
        }
        _ => face(polytope, 2 * beyond.greatest() + usize::from(point[beyond.greatest()] < 0.0)),
    }
}

fn on_polytope(point: Vec3, polytope: &Polytope) -> Nearest {
    let (outermost, height) = polytope.outermost(point);
    let (outline, normal) = (polytope.outline(outermost), polytope.faces[outermost].normal);
    let at = |i: usize| polytope.vertices[outline[i % outline.len()] as usize];
    let is_inside = height < 0.0;
    if is_inside || (0..outline.len()).all(|i| (at(i + 1) - at(i)).cross(point - at(i)).dot(normal) >= 0.0) {
        return face(polytope, outermost);
    }
    let mut best = (f64::INFINITY, 0.0, [0; 2]);
    for edge in polytope.edges {
        let [from, to] = polytope.ends(edge);
        let share = ((point - from).dot(to - from) / (to - from).norm_squared()).clamp(0.0, 1.0);
        let distance = (from + (to - from) * share - point).norm_squared();
        if distance < best.0 {
            best = (distance, share, edge.ends);
        }
    }
    match best {
        (_, 0.0, [end, _]) | (_, 1.0, [_, end]) => vertex(polytope, end),
        (_, _, ends) => edge(polytope, ends),
    }
}

fn vertex(polytope: &Polytope, index: u8) -> Nearest {
    (PointPoint, Locus::point(polytope.vertices[index as usize], 0.0), Element::Vertex(index.into()))
}

fn edge(polytope: &Polytope, [a, b]: [u8; 2]) -> Nearest {
    let line = Locus::line(polytope.vertices[a as usize], polytope.vertices[b as usize], 0.0);
    (PointLine, line, Element::Edge(a.into(), b.into()))
}

fn face(polytope: &Polytope, index: usize) -> Nearest {
    let face = &polytope.faces[index];
    (PointFace, Locus::face(face.normal * face.offset, face.normal), Element::Face(index as u32))
}
