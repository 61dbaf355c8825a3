//! Colours that make a picture appear, for one camera at one moment.

use std::sync::{Arc, LazyLock};

use manyworlds_formats::{Color, Raster, color_from_linear, color_to_linear};
use nalgebra::{Isometry3, Point3, Vector2, Vector3};

use crate::{Camera, Shot, is_born};

/// A body takes the mean colour of a square of the picture, whose half side is this share of its radius. One pixel
/// alone would make a photograph's grain into speckles.
const FOOTPRINT: f64 = 0.5;
/// Where the square is sampled along each side, in half sides from its middle.
const SAMPLES: [f64; 4] = [-0.75, -0.25, 0.25, 0.75];

static LINEAR: LazyLock<[f64; 256]> =
    LazyLock::new(|| std::array::from_fn(|level| color_to_linear([level as u8; 3])[0].into()));

/// One `[[paint]]`.
#[derive(Clone, Debug)]
pub struct ShotPaint {
    pub bodies: Vec<usize>,
    /// It fills the camera's frame.
    pub picture: Arc<Raster>,
    pub camera: Arc<Camera>,
    /// In physical seconds.
    pub time: f64,
}

impl ShotPaint {
    /// For a body of this radius whose centre is at a point. `None` outside the frame, and where the picture is clear.
    fn color_at(&self, center: &Point3<f64>, radius: f64) -> Option<Color> {
        let (local, height) = self.camera.view_of(center, self.time);
        let frame = Vector2::new(self.camera.aspect, -1.0) * height;
        let place = local.xy().coords.component_div(&frame).add_scalar(0.5);
        if height <= 0.0 || !place.iter().all(|share| (0.0..=1.0).contains(share)) {
            return None;
        }
        let Raster { width, height, pixels } = &*self.picture;
        let pixel = |share: f64, count: u32| ((share * f64::from(count)) as usize).min(count as usize - 1);
        let (mut light, mut opacity) = (Vector3::zeros(), 0.0);
        for (across, down) in SAMPLES.into_iter().flat_map(|across| SAMPLES.map(|down| (across, down))) {
            let at = place + Vector2::new(across, down).component_div(&frame) * (FOOTPRINT * radius);
            let [red, green, blue, alpha] =
                pixels[pixel(at.y, *height) * *width as usize + pixel(at.x, *width)];
            light +=
                Vector3::from([red, green, blue].map(|level| LINEAR[usize::from(level)])) * f64::from(alpha);
            opacity += f64::from(alpha);
        }
        let is_covered = opacity >= 0.5 * f64::from(u8::MAX) * SAMPLES.len().pow(2) as f64;
        is_covered.then(|| color_from_linear((light / opacity).into()))
    }
}

impl Shot {
    /// Whether any body may have paint on it: the shot's own, or a layer's.
    pub fn is_painted(&self) -> bool {
        !self.paints.is_empty() || self.bodies.iter().any(|body| body.paint.is_some())
    }

    /// The paint on each body, in a world where `pose` gives a body's pose at a time, and `birth` when it appears.
    pub fn paint(
        &self,
        pose: impl Fn(usize, f64) -> Isometry3<f64>,
        birth: impl Fn(usize) -> f64,
    ) -> Vec<Option<Color>> {
        let mut colors = Vec::from_iter(self.bodies.iter().map(|body| body.paint));
        for paint in &self.paints {
            for &body in paint.bodies.iter().filter(|&&body| is_born(birth(body), paint.time)) {
                let center =
                    pose(body, paint.time) * Point3::from(self.scene.blueprint().bodies[body].mass.center);
                colors[body] = paint.color_at(&center, self.scene.radius(body)).or(colors[body]);
            }
        }
        colors
    }
}
