//! The relabellings that leave a body's motion as it is, and its start within its limits.

use std::f64::consts::{PI, TAU};

use nalgebra::{Matrix3, UnitQuaternion, Vector3};

use super::Scene;
use crate::{Body, Draw, ForceKind, Parameter, Parameters, Quantity, Relabelling, Role, Shape};

/// Lengths and inertias that differ by less than this share are equal. It allows for a mesh in single precision.
const SAME: f64 = 1e-6;

impl Scene {
    /// Those that a body may have in a world. The first is always `NONE`.
    pub fn relabellings(&self, body: usize, u: &dyn Parameters) -> impl Iterator<Item = Relabelling> {
        let (written, model) = (&self.blueprint.bodies[body], &self.bodies[body]);
        let limits = written.vary.rotation;
        let offset = |axis: usize, _| {
            let parameter =
                Parameter { owner: model.key, quantity: Quantity::Rotation, component: axis as u8 };
            let (time, bodies) = (model.release, [Some(body), None]);
            let draw = Draw { parameter, time, bodies, rotation_limits: limits.into() };
            if limits[axis] > 0.0 { limits[axis] * u.share(&draw) } else { 0.0 }
        };
        let is_free = limits.min() >= PI;
        let drawn = (!is_free).then(|| UnitQuaternion::from_scaled_axis(Vector3::from_fn(offset)));
        let is_within = move |relabelling: &Relabelling| {
            drawn.filter(|_| *relabelling != Relabelling::NONE).is_none_or(|drawn| {
                let start = written.pose.rotation;
                let short = (drawn * relabelling.of(start) * start.inverse()).scaled_axis();
                let long = short * (1.0 - TAU / short.norm());
                [short, long].iter().any(|turn| turn.abs() <= limits.add_scalar(SAME))
            })
        };
        model.symmetries.get_or_init(|| self.symmetries(body)).iter().copied().filter(is_within)
    }

    /// The one that a world asks for, if it may have it.
    pub fn relabelling(&self, body: usize, u: &dyn Parameters) -> Relabelling {
        let asked = u.relabelling(self.bodies[body].key);
        let is_allowed = asked == Relabelling::NONE || self.relabellings(body, u).any(|it| it == asked);
        if is_allowed { asked } else { Relabelling::NONE }
    }

    fn symmetries(&self, body: usize) -> Vec<Relabelling> {
        let (written, model) = (&self.blueprint.bodies[body], &self.bodies[body]);
        let is_central = |&force: &usize| match self.blueprint.forces[force].kind {
            ForceKind::Push { point, local, .. } => point.is_none() && !local,
            ForceKind::Torque { local, .. } => !local,
            ForceKind::Field(_) => true,
            ForceKind::Spring(_) => false,
        };
        let is_plain = matches!(written.role, Role::Loose)
            && written.vary.rotation != Vector3::zeros()
            && written.leader.is_none()
            && !self.is_glued(body)
            && written.locked_axes.is_empty()
            && written.mass.center.norm() <= SAME * model.radius
            && model.joints.is_empty()
            && model.forces.iter().all(is_central);
        let holds = |it: &Relabelling| {
            *it == Relabelling::NONE
                || is_plain
                    && is_symmetric(written, SAME * model.radius, it.turn().to_rotation_matrix().into())
        };
        Relabelling::all().filter(holds).collect()
    }
}

/// Whether a turn about its origin keeps its inertia, and takes each part onto one of them, to within a length.
fn is_symmetric(body: &Body, within: f64, turn: Matrix3<f64>) -> bool {
    let inertia = body.mass.inertia;
    if (turn * inertia * turn.transpose() - inertia).norm() > SAME * inertia.norm() {
        return false;
    }
    let outlines = Vec::from_iter(body.parts.iter().map(|part| {
        let (size, points) = outline(&part.shape);
        let mut points =
            Vec::from_iter(points.into_iter().map(|it| part.pose.transform_point(&it.into()).coords));
        points.sort_by(|a, b| a.x.total_cmp(&b.x));
        ((std::mem::discriminant(&part.shape), size), points)
    }));
    let has = |points: &[Vector3<f64>], point: Vector3<f64>| {
        let later = &points[points.partition_point(|it| it.x < point.x - within)..];
        later.iter().take_while(|it| it.x <= point.x + within).any(|it| (it - point).norm() <= within)
    };
    outlines.iter().all(|(kind, points)| {
        let alike = outlines.iter().filter(|other| other.0 == *kind && other.1.len() == points.len());
        alike.into_iter().any(|other| points.iter().all(|point| has(&other.1, turn * point)))
    })
}

/// A radius, and the points that fix where the shape lies.
fn outline(shape: &Shape) -> (f64, Vec<Vector3<f64>>) {
    match *shape {
        Shape::Plane => (0.0, vec![Vector3::y()]),
        Shape::Sphere { radius } => (radius, vec![Vector3::zeros()]),
        Shape::Capsule { radius, half_height } | Shape::Cylinder { radius, half_height } => {
            (radius, vec![Vector3::y() * half_height, Vector3::y() * -half_height])
        }
        Shape::Cuboid { half_size } => {
            let sign = |corner: usize, axis: usize| if corner >> axis & 1 == 0 { -1.0 } else { 1.0 };
            let corner = |corner| Vector3::from_fn(|axis, _| half_size[axis] * sign(corner, axis));
            (0.0, (0..8).map(corner).collect())
        }
        Shape::Mesh(ref mesh) => (0.0, mesh.vertices.iter().map(|&vertex| vertex.into()).collect()),
    }
}
