//! Cameras. `ufbx` has turned them to look along −Z.

use ufbx::{ApertureMode, ProjectionMode};

use crate::read::{ReadContext, text};
use crate::units::MILLIMETRES_AN_INCH;
use crate::{Lens, Projection};

/// `None`, with a warning, for one that sees nothing.
pub fn lens(file: &ufbx::Scene, camera: &ufbx::Camera, name: &str, cx: &mut ReadContext) -> Option<Lens> {
    // Where the film and the picture differ in shape, it is their widths that Maya and Blender match.
    let aspect = camera.aspect_ratio;
    let height = camera.projection_plane.x / aspect;
    if ![height, aspect].iter().all(|&it| (1e-9..1e9).contains(&it)) {
        cx.note(format!("the camera {} has no field of view, and was left out", text::quoted(name)));
        return None;
    }
    let is_aimed =
        |node: &ufbx::Node| node.element.connections_dst.iter().any(|it| it.dst_prop == "LookAtProperty");
    if camera.element.instances.into_iter().any(is_aimed) {
        cx.note(format!(
            "the camera {} follows its own keys, and not its target: bake it",
            text::quoted(name)
        ));
    }
    // Blender states this one length in its own unit, and not in the file's.
    let is_blender =
        matches!(file.metadata.exporter, ufbx::Exporter::BlenderBinary | ufbx::Exporter::BlenderAscii);
    let unit = if is_blender { file.settings.unit_meters } else { 1.0 };
    let projection = match camera.projection_mode {
        ProjectionMode::Perspective => Projection::Perspective { fov: 2.0 * libm::atan(height) },
        ProjectionMode::Orthographic => Projection::Orthographic { height: height / unit },
    };
    let length = |value: f64| Some(value).filter(|it| it.is_normal() && *it > 0.0);
    let near = length(camera.near_plane).unwrap_or(0.01 / file.settings.unit_meters);
    Some(Lens {
        projection,
        aspect: Some(aspect),
        sensor_width: length(camera.aperture_size_inch.x * MILLIMETRES_AN_INCH),
        near,
        far: length(camera.far_plane).filter(|&far| far > near),
    })
}

/// The property by which a camera zooms, and a function of it that goes with the height of the picture.
pub fn zoom_property(camera: &ufbx::Camera) -> (&'static str, fn(f64) -> f64) {
    let of_angle = |degrees: f64| libm::tan(degrees.to_radians() / 2.0);
    match (camera.projection_mode, camera.aperture_mode) {
        (ProjectionMode::Orthographic, _) => ("OrthoZoom", |zoom| zoom),
        (_, ApertureMode::FocalLength) => ("FocalLength", f64::recip),
        (_, ApertureMode::HorizontalAndVertical) => ("FieldOfViewX", of_angle),
        (_, ApertureMode::Horizontal | ApertureMode::Vertical) => ("FieldOfView", of_angle),
    }
}

/// The angle or the height of a view whose picture is so many times as high.
pub fn zoomed(projection: Projection, factor: f64) -> f64 {
    match projection {
        Projection::Perspective { .. } => 2.0 * libm::atan(projection.height_at(factor) / 2.0),
        Projection::Orthographic { height } => height * factor,
    }
}
