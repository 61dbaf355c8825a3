//! Rays against bodies, for questions of what hides what.

use nalgebra::{Isometry3, Vector3};

use crate::Scene;
use crate::math::{Pose, Vec3};
use crate::shape::{Aabb, Hull, Mesh, Solid};

/// Any direction would do to tell inside from outside. This one runs along no edge that a modeller is likely to make.
const ASKEW: Vec3 = Vec3::new(0.31, 0.83, 0.47);

impl Scene {
    /// How many lengths of `direction` a ray goes before it meets a body that has this pose. From inside a convex
    /// part it is 0; from inside another mesh, the way to the wall.
    pub fn ray(
        &self,
        body: usize,
        pose: &Isometry3<f64>,
        origin: Vector3<f64>,
        direction: Vector3<f64>,
    ) -> Option<f64> {
        let ray = Ray { origin: origin.into(), direction: direction.into() }.seen_from(&Pose::from(*pose));
        let mut nearest = f64::INFINITY;
        for collider in &self.colliders[self.bodies[body].colliders.clone()] {
            let passes = |bounds: &Aabb| collider.plane().is_some() || ray.in_box(bounds).entry().is_finite();
            collider.tree.search(passes, |index| {
                let piece = &collider.pieces[index];
                nearest = nearest.min(ray.seen_from(&piece.placed(&Pose::IDENTITY)).to_solid(&piece.solid));
            });
        }
        nearest.is_finite().then_some(nearest)
    }

    /// Whether a point is in the solid of a body that has this pose. A sheet encloses nothing.
    pub fn encloses(&self, body: usize, pose: &Isometry3<f64>, point: Vector3<f64>) -> bool {
        let ray = Ray { origin: Pose::from(*pose).own_point(point.into()), direction: ASKEW };
        let colliders = &self.colliders[self.bodies[body].colliders.clone()];
        colliders.iter().flat_map(|collider| &collider.pieces).any(|piece| {
            let ray = ray.seen_from(&piece.placed(&Pose::IDENTITY));
            match &piece.solid {
                Solid::Mesh(mesh) => mesh.encloses(ray.origin),
                convex => ray.to_solid(convex) == 0.0,
            }
        })
    }
}

impl Mesh {
    /// Whether a point of its own frame is in its solid.
    pub(crate) fn encloses(&self, origin: Vec3) -> bool {
        self.tree.bounds().contains(&Aabb::of_points([origin]))
            && Ray { origin, direction: ASKEW }.to_mesh(self).1
    }
}

#[derive(Clone, Copy)]
struct Ray {
    origin: Vec3,
    direction: Vec3,
}

/// The stretch of a ray that lies in a convex region.
#[derive(Clone, Copy)]
struct Span(f64, f64);

impl Span {
    const ALL: Self = Self(0.0, f64::INFINITY);
    const NONE: Self = Self(f64::INFINITY, 0.0);

    fn and(self, other: Self) -> Self {
        Self(self.0.max(other.0), self.1.min(other.1))
    }

    /// Infinite if it is empty.
    fn entry(self) -> f64 {
        if self.0 <= self.1 { self.0 } else { f64::INFINITY }
    }
}

impl Ray {
    fn seen_from(self, pose: &Pose) -> Self {
        Self { origin: pose.own_point(self.origin), direction: pose.own_direction(self.direction) }
    }

    /// Infinite if it misses.
    fn to_solid(self, solid: &Solid) -> f64 {
        match solid {
            Solid::Plane => self.under(Vec3::Y, 0.0).entry(),
            &Solid::Cylinder { radius, half_height } => self.in_cylinder(radius, half_height).entry(),
            &Solid::Capsule { radius, half_height } => {
                let cap = |y: f64| Self { origin: self.origin - Vec3::Y * y, ..self }.within(radius).entry();
                cap(half_height).min(cap(-half_height)).min(self.in_cylinder(radius, half_height).entry())
            }
            Solid::Cuboid { hull, .. } => self.in_hull(hull).entry(),
            Solid::Hull(hull) => self.in_hull(hull).entry(),
            Solid::Mesh(mesh) => self.to_mesh(mesh).0,
        }
    }

    /// Where `normal · p ≤ offset`.
    fn under(self, normal: Vec3, offset: f64) -> Span {
        let (room, speed) = (offset - self.origin.dot(normal), self.direction.dot(normal));
        if speed > 0.0 {
            Span(0.0, room / speed)
        } else if room >= 0.0 {
            Span::ALL
        } else if speed < 0.0 {
            Span(room / speed, f64::INFINITY)
        } else {
            Span::NONE
        }
    }

    /// Where it is within a distance of the frame's origin.
    fn within(self, radius: f64) -> Span {
        let (a, b) = (self.direction.norm_squared(), self.origin.dot(self.direction));
        let c = self.origin.norm_squared() - radius * radius;
        let square = b * b - a * c;
        if a > 0.0 && square >= 0.0 {
            Span(((-b - square.sqrt()) / a).max(0.0), (-b + square.sqrt()) / a)
        } else if c <= 0.0 {
            Span::ALL
        } else {
            Span::NONE
        }
    }

    fn in_cylinder(self, radius: f64, half_height: f64) -> Span {
        let flat = Self { origin: self.origin.across(Vec3::Y), direction: self.direction.across(Vec3::Y) };
        flat.within(radius).and(self.under(Vec3::Y, half_height)).and(self.under(-Vec3::Y, half_height))
    }

    fn in_hull(self, hull: &Hull) -> Span {
        hull.polytope()
            .faces
            .iter()
            .map(|face| self.under(face.normal, face.offset))
            .fold(Span::ALL, Span::and)
    }

    fn in_box(self, bounds: &Aabb) -> Span {
        // A box about flat triangles has no depth, which rounding must not turn into a miss.
        let bounds = bounds.grown(1e-9 * bounds.half_size().norm());
        let slab = |i: usize| {
            self.under(Vec3::AXES[i], bounds.max[i]).and(self.under(-Vec3::AXES[i], -bounds.min[i]))
        };
        (0..3).map(slab).fold(Span::ALL, Span::and)
    }

    /// The way to the nearest triangle, and whether the ray leaves a solid there.
    fn to_mesh(self, mesh: &Mesh) -> (f64, bool) {
        let mut nearest = (f64::INFINITY, false);
        mesh.tree.search(
            |bounds| self.in_box(bounds).entry().is_finite(),
            |index| {
                let triangle = &mesh.triangles[index];
                let [a, b, c] = triangle.corners.map(|corner| mesh.vertices[corner as usize] - self.origin);
                let sides = [a.cross(b), b.cross(c), c.cross(a)].map(|side| side.dot(self.direction));
                let way = a.dot(triangle.normal) / self.direction.dot(triangle.normal);
                if (0.0..nearest.0).contains(&way)
                    && (sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0))
                {
                    nearest = (way, triangle.solid && self.direction.dot(triangle.normal) > 0.0);
                }
            },
        );
        nearest
    }
}
