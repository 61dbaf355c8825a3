//! Handles that move, turn and stretch whatever stands at a point.

use std::f64::consts::TAU;

use eframe::egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, Vec2, vec2};
use nalgebra::{Point3, UnitQuaternion, Vector3};

use crate::palette::AXES;
use crate::view::{Screen, distance_to_segment};

/// In points: the length of an axis, the radius of a ring, and how near the pointer must be to either.
const LENGTH: f64 = 74.0;
const RADIUS: f64 = 58.0;
const REACH: f32 = 7.0;
const SNAP_ANGLE: f64 = TAU / 24.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Move,
    Rotate,
    Scale,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handle {
    Axis(usize),
    /// The centre, or the thing itself. It moves level, turns about the vertical, or scales evenly.
    Free,
}

/// Since the drag began.
#[derive(Clone, Copy, Debug)]
pub enum GizmoDelta {
    Shift(Vector3<f64>),
    Turn(UnitQuaternion<f64>),
    /// Along the gizmo's own axes.
    Stretch(Vector3<f64>),
}

#[derive(Clone, Copy, Debug)]
pub struct Gizmo {
    pub mode: Mode,
    pub centre: Point3<f64>,
    pub axes: UnitQuaternion<f64>,
    /// Whether a free move stays at its height, where the view allows. If not, it moves in an upright plane.
    pub level: bool,
}

impl Gizmo {
    pub fn new(mode: Mode, centre: impl Into<Point3<f64>>) -> Self {
        Self { mode, centre: centre.into(), axes: UnitQuaternion::identity(), level: true }
    }

    pub fn axis(&self, axis: usize) -> Vector3<f64> {
        self.axes * Vector3::ith(axis, 1.0)
    }

    /// An axis's line or ring on screen. One that points at the eye has no line.
    fn line(&self, screen: &Screen, axis: usize) -> Option<Vec<Pos2>> {
        let metres = screen.metres_a_point(&self.centre);
        let at = |offset: Vector3<f64>| screen.project(&(self.centre + offset * metres));
        if self.mode == Mode::Rotate {
            let (u, v) = (self.axis((axis + 1) % 3), self.axis((axis + 2) % 3));
            let angles = (0..=48).map(|step| (TAU * f64::from(step) / 48.0).sin_cos());
            return angles.map(|(sin, cos)| at((u * cos + v * sin) * RADIUS)).collect();
        }
        let ends = [at(self.axis(axis) * LENGTH * 0.3)?, at(self.axis(axis) * LENGTH)?];
        (ends[0].distance(ends[1]) > 10.0).then(|| ends.into())
    }

    pub fn hit(&self, screen: &Screen, pointer: Pos2) -> Option<Handle> {
        if screen.project(&self.centre)?.distance(pointer) < 12.0 {
            return Some(Handle::Free);
        }
        let distance = |axis| {
            let line = self.line(screen, axis)?;
            let nearest =
                line.array_windows().map(|&it| distance_to_segment(pointer, it)).reduce(f32::min)?;
            (nearest < REACH).then_some((axis, nearest))
        };
        (0..3).filter_map(distance).min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| Handle::Axis(it.0))
    }

    pub fn paint(&self, painter: &Painter, screen: &Screen, lit: Option<Handle>) {
        let Some(centre) = screen.project(&self.centre) else { return };
        for (axis, color) in AXES.into_iter().enumerate() {
            let Some(line) = self.line(screen, axis) else { continue };
            let is_lit = lit == Some(Handle::Axis(axis));
            let bright = Stroke::new(3.5, color.lerp_to_gamma(Color32::WHITE, 0.35));
            let stroke = if is_lit { bright } else { Stroke::new(2.2, color) };
            match self.mode {
                Mode::Move => arrow(painter, [line[0], line[1]], stroke),
                Mode::Rotate => _ = painter.line(line, stroke),
                Mode::Scale => {
                    painter.rect_filled(Rect::from_center_size(line[1], Vec2::splat(9.0)), 1.5, stroke.color);
                    painter.line(line, stroke);
                }
            }
        }
        let radius = if lit == Some(Handle::Free) { 5.0 } else { 3.0 };
        painter.circle(centre, radius, Color32::WHITE, Stroke::new(1.0, Color32::from_black_alpha(160)));
    }

    /// What a drag of a handle between two places comes to. It is `None` where the pointer has left the handle's plane.
    pub fn change(
        &self,
        handle: Handle,
        screen: &Screen,
        [from, to]: [Pos2; 2],
        snap: bool,
    ) -> Option<GizmoDelta> {
        let (rays, centre) = ([screen.ray(from), screen.ray(to)], screen.project(&self.centre)?);
        let rounded = |value: f64, step: f64| (value / step).round() * step;
        let along = |axis: usize| {
            let [from, to] = rays.map(|ray| ray.along_line(&self.centre, &self.axis(axis)));
            Some([from?, to?])
        };
        Some(match self.mode {
            Mode::Move => {
                let shift = match handle {
                    Handle::Axis(axis) => along(axis).map(|[from, to]| self.axis(axis) * (to - from))?,
                    Handle::Free => {
                        // Level where it should be, else upright, unless the view sees that plane edge-on.
                        let (steepness, forward) = (rays[0].direction.y.abs(), screen.view.forward());
                        let is_level = steepness > if self.level { 0.15 } else { 0.85 };
                        let normal =
                            if is_level { Vector3::y() } else { Vector3::new(forward.x, 0.0, forward.z) };
                        rays[1].on_plane(&self.centre, &normal)? - rays[0].on_plane(&self.centre, &normal)?
                    }
                };
                // A snap is to the grid that is drawn. Without one, numbers are still kept to a fraction of a pixel.
                let grid = 10_f64.powf((0.6 * screen.view.distance).log10().floor() - 1.0);
                let step = if snap { grid } else { grid / 1000.0 };
                let snapped =
                    |axis: usize| rounded(self.centre[axis] + shift[axis], step) - self.centre[axis];
                GizmoDelta::Shift(Vector3::from_fn(|axis, _| {
                    if shift[axis].abs() < 1e-9 { 0.0 } else { snapped(axis) }
                }))
            }
            Mode::Rotate => {
                let (axis, angle) = match handle {
                    Handle::Axis(axis) => {
                        let away = self.axis(axis).dot(&screen.ray(centre).direction).signum();
                        (self.axis(axis), away * f64::from((to - centre).angle() - (from - centre).angle()))
                    }
                    Handle::Free => (Vector3::y(), f64::from(to.x - from.x) / RADIUS),
                };
                GizmoDelta::Turn(UnitQuaternion::from_scaled_axis(
                    axis * if snap { rounded(angle, SNAP_ANGLE) } else { angle },
                ))
            }
            Mode::Scale => {
                let factor = match handle {
                    Handle::Axis(axis) => along(axis).map(|[from, to]| to / from)?,
                    Handle::Free => f64::from((to - from).dot(vec2(1.0, -1.0)) / 140.0).exp(),
                };
                let factor =
                    if snap { rounded(factor, 0.1).max(0.1) } else { rounded(factor, 0.005).max(0.02) };
                GizmoDelta::Stretch(Vector3::from_fn(|axis, _| {
                    if handle == Handle::Free || handle == Handle::Axis(axis) { factor } else { 1.0 }
                }))
            }
        })
    }
}

pub fn arrow(painter: &Painter, [from, to]: [Pos2; 2], stroke: Stroke) {
    let along = (to - from).normalized() * (8.0 + 2.0 * stroke.width).min(from.distance(to));
    painter.line_segment([from, to - along * 0.9], stroke);
    let across = along.rot90() * 0.4;
    let head = vec![to, to - along - across, to - along + across];
    painter.add(Shape::convex_polygon(head, stroke.color, Stroke::NONE));
}
