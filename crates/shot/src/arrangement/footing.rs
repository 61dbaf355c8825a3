//! Sets a copy down on other bodies, so that it touches them and leans with their surface.

use manyworlds_formats::Bounds;
use nalgebra::{Isometry3, Point3, Translation3, UnitQuaternion, Vector3};

use crate::box_tree::BoxTree;
use crate::layout::{Placed, StartLayout};

/// A copy has come down when it is this near, as a share of its radius. That is well within the engine's slop.
const TOUCHING: f64 = 1e-5;
/// Each step of the way down is as long as the gap, so a level surface takes one.
const STEPS_DOWN: usize = 48;
/// The ground under a copy is even if it departs from a plane by less than this share of the copy's width.
const EVEN: f64 = 0.05;

/// The bodies that an arrangement stands on.
pub struct Footing {
    bodies: Vec<Placed>,
    tree: BoxTree,
    /// Of one copy, and how that is turned in its place: see [`Arrangement`](super::Arrangement).
    bounds: Bounds,
    turn: UnitQuaternion<f64>,
}

/// Where a copy came to rest.
pub struct Stance {
    pub pose: Isometry3<f64>,
    /// In radians, if all of its base is on even ground.
    pub slope: Option<f64>,
}

impl Footing {
    pub fn new(layout: StartLayout, on: &[usize], bounds: Bounds, turn: UnitQuaternion<f64>) -> Self {
        let bodies = Vec::from_iter(on.iter().map(|&body| layout.at(body, 0.0)));
        let tree = bodies.iter().map(|it| it.corners(0.0)).enumerate().collect();
        Self { bodies, tree, bounds, turn }
    }

    /// Sets a copy down on what is below it. If there is nothing, or it is buried, it comes down from above them all.
    pub fn stand(&self, layout: StartLayout, body: usize, pose: &Isometry3<f64>) -> Option<Stance> {
        let level = pose * self.turn.inverse();
        let middle = self.bounds.center();
        let base = |x: f64, z: f64| (level * Point3::new(x, self.bounds.min.y, z)).coords;
        let (foot, radius) = (base(middle.x, middle.z), layout.scene.radius(body));
        let column = Vector3::new(2.0 * radius, 1e9, 2.0 * radius);
        let near = self.tree.overlapping([foot - column, foot + column]);
        let near = Vec::from_iter(near.into_iter().map(|index| &self.bodies[index]));
        let below = |point: Vector3<f64>, from: f64| {
            let origin = Vector3::new(point.x, from, point.z);
            let ways =
                near.iter().filter_map(|it| layout.scene.ray(it.body, &it.pose, origin, -Vector3::y()));
            ways.reduce(f64::min).map(|way| origin - Vector3::y() * way)
        };
        let own_top = foot.y + self.bounds.size().y;
        let is_buried = near
            .iter()
            .any(|it| layout.scene.encloses(it.body, &it.pose, Vector3::new(foot.x, own_top, foot.z)));
        let sky = near.iter().map(|it| top_of(it, &foot)).fold(own_top, f64::max) + radius;
        let ground = below(foot, own_top).filter(|_| !is_buried).or_else(|| below(foot, sky))?;

        let ([low, high], from) = ([self.bounds.min, self.bounds.max], ground.y + 2.0 * radius);
        let corners = [(low.x, low.z), (high.x, low.z), (high.x, high.z), (low.x, high.z)];
        let normal = match corners.map(|(x, z)| below(base(x, z), from)) {
            [Some(a), Some(b), Some(c), Some(d)] => even_normal([a, b, c, d], &ground),
            _ => None,
        };
        let up = normal.unwrap_or_else(Vector3::y);
        let lean = UnitQuaternion::rotation_between(&(level * Vector3::y()), &up).unwrap_or_default();
        let lifted = Translation3::from(ground + up * radius / 4.0);
        let mut placed = layout.place(body, lifted * lean * Translation3::from(-foot) * pose);

        let gap =
            |placed: &Placed| near.iter().map(|it| layout.gap(placed, it, radius)).fold(radius, f64::min);
        let moved =
            |placed: &Placed, way: f64| layout.place(body, Translation3::from(up * way) * placed.pose);
        // Beside a step, it must first rise clear of that.
        for _ in 0..STEPS_DOWN {
            if gap(&placed) > 0.0 {
                break;
            }
            placed = moved(&placed, radius / 4.0);
        }
        for _ in 0..STEPS_DOWN {
            match gap(&placed) {
                gap if gap > TOUCHING * radius => placed = moved(&placed, -gap),
                _ => break,
            }
        }
        Some(Stance { pose: placed.pose, slope: normal.map(|normal| libm::acos(normal.y.min(1.0))) })
    }
}

/// A height that is above all of a body, near a point.
fn top_of(body: &Placed, point: &Vector3<f64>) -> f64 {
    if body.radius.is_finite() {
        return body.center.y + body.radius;
    }
    let (normal, aside) = (body.pose * Vector3::y(), point - body.pose.translation.vector);
    point.y - normal.dot(&aside) / normal.y.max(1e-3)
}

/// The upward normal of the ground under four corners, if they and the middle lie nearly in one plane.
fn even_normal(corners: [Vector3<f64>; 4], middle: &Vector3<f64>) -> Option<Vector3<f64>> {
    let diagonals = [corners[2] - corners[0], corners[3] - corners[1]];
    let normal = diagonals[1].cross(&diagonals[0]).try_normalize(0.0)?;
    let width = (corners[1] - corners[0]).xz().norm().min((corners[3] - corners[0]).xz().norm());
    let is_even = corners.iter().all(|corner| normal.dot(&(corner - middle)).abs() <= EVEN * width);
    is_even.then(|| normal * normal.y.signum())
}
