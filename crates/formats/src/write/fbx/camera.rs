//! Cameras, by their film back and focal length.

use super::document::{FbxDocument, ObjectId};
use super::property::{choice, keyable, number, properties};
use crate::units::MILLIMETRES_AN_INCH;
use crate::{Lens, Projection};

/// The width of an orthographic view whose `OrthoZoom` is 1, in the file's unit.
const ORTHOGRAPHIC_WIDTH: f64 = 30.0;

/// In pixels. Only the picture's shape is known.
const PICTURE_WIDTH: f64 = 1920.0;

// The choices of `AspectRatioMode`, `ApertureMode` and `GateFit`.
const FIXED_RESOLUTION: i32 = 2;
const BY_FOCAL_LENGTH: i32 = 3;
const HORIZONTAL: i32 = 2;

fn aspect(lens: &Lens) -> f64 {
    lens.aspect.unwrap_or(16.0 / 9.0)
}

/// Its width and height, in millimetres.
fn film(lens: &Lens) -> [f64; 2] {
    let width = lens.sensor_width.unwrap_or(Lens::usual_sensor_width(aspect(lens)));
    [width, width / aspect(lens)]
}

/// The property that changes as a camera zooms, and its value.
pub fn zoom(lens: &Lens) -> (&'static str, f64) {
    match lens.projection {
        Projection::Perspective { .. } => ("FocalLength", lens.projection.focal_length(film(lens)[1])),
        Projection::Orthographic { height } => ("OrthoZoom", height * aspect(lens) / ORTHOGRAPHIC_WIDTH),
    }
}

/// Gives a model its camera, and returns that.
pub fn add(file: &mut FbxDocument, model: ObjectId, name: &str, lens: &Lens) -> ObjectId {
    let ((property, value), [width, height]) = (zoom(lens), film(lens).map(|it| it / MILLIMETRES_AN_INCH));
    let is_flat = matches!(lens.projection, Projection::Orthographic { .. });
    let own = properties([
        choice("CameraProjectionType", is_flat.into()),
        choice("AspectRatioMode", FIXED_RESOLUTION),
        number("AspectWidth", PICTURE_WIDTH),
        number("AspectHeight", PICTURE_WIDTH / aspect(lens)),
        number("FilmWidth", width),
        number("FilmHeight", height),
        number("FilmAspectRatio", aspect(lens)),
        choice("ApertureMode", BY_FOCAL_LENGTH),
        choice("GateFit", HORIZONTAL),
        if is_flat { number(property, value) } else { keyable(property, "Number", &[value]) },
        number("NearPlane", lens.near),
        number("FarPlane", lens.finite_far()),
    ]);
    let children = [own, record!("TypeFlags", "Camera"), record!("GeometryVersion", 124)];
    let camera = file.add(["NodeAttribute", "NodeAttribute", "Camera"], name, children);
    file.connect(camera, model);
    camera
}
