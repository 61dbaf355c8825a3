//! Where the scene is seen from, and the way between the screen and the world.

use std::f64::consts::FRAC_PI_2;

use eframe::egui::{Pos2, Rect, Vec2, pos2};
use nalgebra::{Isometry3, Matrix4, Point3, UnitQuaternion, Vector3, Vector4};

/// The nearest and farthest that is drawn, as multiples of the distance to the focus.
const DEPTHS: [f64; 2] = [0.02, 60.0];
/// The nearest and farthest that the focus may be, in metres.
const DISTANCES: [f64; 2] = [2e-3, 2e4];
/// The angle from the bottom of the image to its top, in radians.
const FIELD_OF_VIEW: f64 = 35_f64.to_radians();

/// A box along the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Point3<f64>,
    pub max: Point3<f64>,
}

impl Bounds {
    pub fn around(centre: Point3<f64>, half_size: Vector3<f64>) -> Self {
        Self { min: centre - half_size, max: centre + half_size }
    }

    pub fn of(points: impl IntoIterator<Item = Point3<f64>>) -> Option<Self> {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.inf(&other.min), max: self.max.sup(&other.max) }
    }

    pub fn centre(&self) -> Point3<f64> {
        nalgebra::center(&self.min, &self.max)
    }

    pub fn half_size(&self) -> Vector3<f64> {
        (self.max - self.min) / 2.0
    }

    pub fn radius(&self) -> f64 {
        self.half_size().norm()
    }

    /// Bit 0 of a corner's index is its side in X, bit 1 in Y, and bit 2 in Z.
    pub fn corners(&self) -> [Point3<f64>; 8] {
        let side = |corner: usize, axis: usize| {
            if corner >> axis & 1 == 1 { self.max[axis] } else { self.min[axis] }
        };
        std::array::from_fn(|corner| Point3::new(side(corner, 0), side(corner, 1), side(corner, 2)))
    }
}

/// A camera, which looks along its own −Z at a focus that it orbits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    pub pose: Isometry3<f64>,
    /// To the focus.
    pub distance: f64,
    /// Vertical, in radians. An orthographic view shows as much as this does at the focus.
    pub field_of_view: f64,
    pub orthographic: bool,
}

impl Default for Viewpoint {
    fn default() -> Self {
        let pose = Isometry3::translation(0.0, 0.0, 3.0);
        let mut view = Self { pose, distance: 3.0, field_of_view: FIELD_OF_VIEW, orthographic: false };
        view.look_from(-0.3, 0.55);
        view
    }
}

impl Viewpoint {
    /// The default view, framed on these points.
    pub fn around(points: &[Point3<f64>], aspect: f64) -> Self {
        let mut view = Self::default();
        view.frame(points, aspect);
        view
    }

    pub fn eye(&self) -> Point3<f64> {
        self.pose.translation.vector.into()
    }

    pub fn forward(&self) -> Vector3<f64> {
        self.pose.rotation * -Vector3::z()
    }

    pub fn focus(&self) -> Point3<f64> {
        self.eye() + self.forward() * self.distance
    }

    fn place(&mut self, focus: Point3<f64>) {
        self.pose.translation.vector = focus.coords - self.forward() * self.distance;
    }

    /// Moves round the focus to a bearing about Y, from +Z, and a height above the horizon.
    pub fn look_from(&mut self, bearing: f64, elevation: f64) {
        let focus = self.focus();
        self.pose.rotation =
            UnitQuaternion::from_euler_angles(-elevation.clamp(-FRAC_PI_2, FRAC_PI_2), bearing, 0.0);
        self.place(focus);
    }

    /// Turns about the focus by a drag, in points.
    pub fn orbit(&mut self, drag: Vec2) {
        const RADIANS_A_POINT: f64 = 0.007;
        let right = self.pose.rotation * Vector3::x();
        let (bearing, elevation) = ((-right.z).atan2(right.x), (-self.forward().y).clamp(-1.0, 1.0).asin());
        let [across, down] = [drag.x, drag.y].map(|points| f64::from(points) * RADIANS_A_POINT);
        self.look_from(bearing - across, elevation + down);
        self.orthographic = false;
    }

    /// Slides sideways, so that the focus follows a drag in a viewport of this height.
    pub fn pan(&mut self, drag: Vec2, height: f32) {
        let metres = 2.0 * self.distance * self.slope() / f64::from(height);
        self.pose.translation.vector +=
            self.pose.rotation * Vector3::new(-drag.x, drag.y, 0.0).cast() * metres;
    }

    /// Comes nearer by a factor, keeping a point where it is on screen.
    pub fn zoom(&mut self, factor: f64, about: Point3<f64>) {
        let distance = (self.distance / factor).clamp(DISTANCES[0], DISTANCES[1]);
        let focus = about + (self.focus() - about) * (distance / self.distance);
        self.distance = distance;
        self.place(focus);
    }

    /// Comes as near as it can with all of these points in an image of this width for its height.
    pub fn frame(&mut self, points: &[Point3<f64>], aspect: f64) {
        const MARGIN: f64 = 1.18;
        let own: Vec<_> =
            points.iter().map(|point| self.pose.rotation.inverse_transform_point(point)).collect();
        let Some(bounds) = Bounds::of(own.iter().copied()) else { return };
        self.field_of_view = FIELD_OF_VIEW;
        let needed = |point: &Point3<f64>| {
            let offset = point - bounds.centre();
            let across = MARGIN * (offset.x.abs() / aspect).max(offset.y.abs()) / self.slope();
            if self.orthographic { across } else { across + offset.z }
        };
        self.distance = own.iter().map(needed).fold(DISTANCES[0], f64::max).min(DISTANCES[1]);
        self.place(self.pose.rotation * bounds.centre());
    }

    fn slope(&self) -> f64 {
        (self.field_of_view / 2.0).tan()
    }

    /// To wgpu's clip space, whose depth goes from 0 to 1.
    pub fn clip_from_world(&self, aspect: f64) -> Matrix4<f64> {
        let [near, far] = DEPTHS.map(|multiple| multiple * self.distance);
        let mut lens = Matrix4::from_diagonal(&Vector4::new(1.0 / aspect, 1.0, 0.0, 0.0)) / self.slope();
        if self.orthographic {
            lens /= self.distance;
            (lens.m33, lens.m34, lens.m44) = (-0.5 / far, 0.5, 1.0);
        } else {
            (lens.m33, lens.m34, lens.m43) = (far / (near - far), near * far / (near - far), -1.0);
        }
        lens * self.pose.inverse().to_homogeneous()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: Point3<f64>,
    /// A unit vector.
    pub direction: Vector3<f64>,
}

impl Ray {
    pub fn at(&self, distance: f64) -> Point3<f64> {
        self.origin + self.direction * distance
    }

    /// Where it meets a plane ahead of it, unless it only grazes it.
    pub fn on_plane(&self, point: &Point3<f64>, normal: &Vector3<f64>) -> Option<Point3<f64>> {
        let slope = self.direction.dot(normal);
        let distance = (point - self.origin).dot(normal) / slope;
        (slope.abs() > 0.01 && distance > 0.0).then(|| self.at(distance))
    }

    /// How far along a line it passes nearest, unless the two are nearly parallel.
    pub fn along_line(&self, point: &Point3<f64>, axis: &Vector3<f64>) -> Option<f64> {
        let across = axis - self.direction * axis.dot(&self.direction);
        (across.norm_squared() > 1e-3).then(|| (self.origin - point).dot(&across) / across.norm_squared())
    }
}

/// A view, shown in a rectangle of the screen.
#[derive(Clone, Copy, Debug)]
pub struct Screen {
    pub view: Viewpoint,
    pub rect: Rect,
    /// The matrix is stored by columns.
    clip_from_world: [[f32; 4]; 4],
}

impl Screen {
    pub fn new(view: Viewpoint, rect: Rect) -> Self {
        Self { view, rect, clip_from_world: view.clip_from_world(rect.aspect_ratio().into()).cast().into() }
    }

    /// `None` behind the camera.
    pub fn project(&self, point: &Point3<f64>) -> Option<Pos2> {
        self.project_raw([point.x as f32, point.y as f32, point.z as f32])
    }

    pub fn project_raw(&self, [x, y, z]: [f32; 3]) -> Option<Pos2> {
        let m = &self.clip_from_world;
        let row = |i: usize| m[0][i] * x + m[1][i] * y + m[2][i] * z + m[3][i];
        let (centre, half) = (self.rect.center(), self.rect.size() / (2.0 * row(3)));
        (row(2) >= 0.0).then(|| pos2(centre.x + row(0) * half.x, centre.y - row(1) * half.y))
    }

    pub fn ray(&self, at: Pos2) -> Ray {
        let offset = (at - self.rect.center()) * 2.0 / self.rect.height();
        let across =
            self.view.pose.rotation * Vector3::new(offset.x, -offset.y, 0.0).cast() * self.view.slope();
        let (eye, forward) = (self.view.eye(), self.view.forward());
        if self.view.orthographic {
            Ray { origin: eye + (across - forward * DEPTHS[1]) * self.view.distance, direction: forward }
        } else {
            Ray { origin: eye, direction: (forward + across).normalize() }
        }
    }

    /// The length in metres that is one point long on screen, at this place.
    pub fn metres_a_point(&self, at: &Point3<f64>) -> f64 {
        let view = &self.view;
        let depth = if view.orthographic { view.distance } else { (at - view.eye()).dot(&view.forward()) };
        2.0 * depth.max(DEPTHS[0] * view.distance) * view.slope() / f64::from(self.rect.height())
    }
}

/// The distance from a point to the nearest point of a segment.
pub fn distance_to_segment(point: Pos2, [a, b]: [Pos2; 2]) -> f32 {
    let along = b - a;
    let share = ((point - a).dot(along) / along.length_sq().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
    point.distance(a + along * share)
}

#[cfg(test)]
mod tests {
    use eframe::egui::vec2;

    use super::*;

    const RECT: Rect = Rect::from_min_max(pos2(200.0, 40.0), pos2(1000.0, 540.0));

    #[test]
    fn a_point_on_a_pixels_ray_projects_to_that_pixel() {
        for orthographic in [false, true] {
            let lens = Screen::new(Viewpoint { orthographic, ..Viewpoint::default() }, RECT);
            let pixel = pos2(310.0, 470.0);
            let point = lens.ray(pixel).on_plane(&Point3::origin(), &Vector3::y()).unwrap();
            assert!(lens.project(&point).unwrap().distance(pixel) < 0.01);
        }
    }

    #[test]
    fn framing_shows_every_point_and_fills_the_view() {
        let corners = Bounds::around(Point3::new(5.0, 1.0, -3.0), Vector3::new(0.02, 0.01, 0.03)).corners();
        let mut view = Viewpoint::default();
        view.frame(&corners, RECT.aspect_ratio().into());
        let shown =
            Rect::from_points(&corners.map(|corner| Screen::new(view, RECT).project(&corner).unwrap()));
        assert!(RECT.contains_rect(shown) && shown.height() > 0.6 * RECT.height());
    }

    #[test]
    fn orbiting_keeps_the_focus_and_zooming_keeps_the_point_under_the_pointer() {
        let mut view = Viewpoint::default();
        view.orbit(vec2(130.0, -900.0));
        assert!(view.focus().coords.norm() < 1e-9);
        let point = Point3::new(0.3, 0.2, 0.1);
        let before = Screen::new(view, RECT).project(&point).unwrap();
        view.zoom(1.7, point);
        assert!(Screen::new(view, RECT).project(&point).unwrap().distance(before) < 0.01);
    }
}
