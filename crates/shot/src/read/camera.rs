//! `[[camera]]`, and cameras that are written out inside a goal.

use std::sync::Arc;

use manyworlds_formats::{Curve, Interpolation, Lens, Projection, numbered, same_name};
use nalgebra::{Isometry3, UnitQuaternion, Vector1, Vector3};

use super::animation;
use crate::camera::{Zoom, angle_of_view, keyframe};
use crate::document::{Result, Table, Value};
use crate::{Camera, Clock, Plate, limits, trace};

/// Adds the file's cameras. One with the name of a camera that was already there takes its place.
pub fn cameras(top: &Table, clock: &Clock, cameras: &mut Vec<Arc<Camera>>) -> Result<()> {
    let (mut named, earlier) = (std::collections::BTreeSet::new(), cameras.len());
    for table in top.sections("camera")? {
        let name = table.need("name")?;
        if !named.insert(name.text()?) {
            return Err(name.error("is that of another camera"));
        }
        let camera = Arc::new(camera(&table, name.text()?, clock)?);
        match cameras[..earlier].iter_mut().find(|it| same_name(&it.name, &camera.name)) {
            Some(earlier) => *earlier = camera,
            None => cameras.push(camera),
        }
    }
    Ok(())
}

pub fn camera(table: &Table, name: &str, clock: &Clock) -> Result<Camera> {
    let mut pose = Isometry3::identity();
    animation::place(table, &mut pose)?;
    let still = || vec![keyframe(0.0, &pose)];
    let mut keyframes =
        table.read("animation", |it| animation::keyframes(it, &pose, clock, None))?.unwrap_or_else(still);
    if let Some(("look_at", value)) = table.one_of(&["rotation", "look_at"])? {
        let target = value.vector()?;
        for keyframe in &mut keyframes {
            let back = (keyframe.position - target).try_normalize(1e-9);
            let back = back.ok_or_else(|| value.error("is where the camera stands"))?;
            // Looking straight down or up, the top of the picture is toward −Z.
            let up = if back.y.abs() > 1.0 - 1e-9 { -Vector3::z() } else { Vector3::y() };
            keyframe.rotation = UnitQuaternion::face_towards(&back, &up);
        }
    }
    let aspect = table.read("aspect", Value::amount)?.unwrap_or(Camera::USUAL_ASPECT);
    let usual_sensor = table.has("focal_length").then(|| Lens::usual_sensor_width(aspect));
    let sensor_width = table.read("sensor_width", Value::amount)?.or(usual_sensor);
    let (projection, zoom) = match table.one_of(&["fov", "focal_length", "height"])? {
        Some((key, value)) => {
            let sensor_height = sensor_width.filter(|_| key == "focal_length").map(|width| width / aspect);
            lens(key, &value, sensor_height, clock)?
        }
        None => (Projection::Perspective { fov: table.amount("fov")? }, None),
    };
    Ok(Camera {
        name: name.into(),
        keyframes: trace::to_physical(&keyframes, clock, None),
        projection,
        zoom,
        aspect,
        sensor_width,
        plate: if name.is_empty() { None } else { table.read("plate", plate)? },
    })
}

/// `key` is `fov` or `height`, or with the height of a sensor, `focal_length`.
fn lens(
    key: &'static str,
    value: &Value,
    sensor_height: Option<f64>,
    clock: &Clock,
) -> Result<(Projection, Option<Zoom>)> {
    let keys = animation::numbers(value, key, limits::KEYFRAMES, clock, Value::amount)?;
    let (times, values) = keys.iter().map(|&(time, value)| (time, Vector1::new(value))).unzip();
    let (first, curve) = (keys[0].1, Curve { interpolation: Interpolation::Linear, times, values });
    let projection = match sensor_height {
        Some(height) => Projection::Perspective { fov: angle_of_view(height, first) },
        None if key == "fov" => Projection::Perspective { fov: first },
        None => Projection::Orthographic { height: first },
    };
    let speed = clock.speed.clone();
    Ok((projection, curve.changes().then_some(Zoom { curve, start: 0.0, speed, sensor_height })))
}

fn plate(value: &Value) -> Result<Plate> {
    let table = value.table()?;
    let file = table.need("file")?;
    if numbered(file.text()?.as_ref(), 0).is_none() {
        table.forbid(&["offset"], "applies only to numbered frames, whose name has a run of #")?;
    }
    let offset = table.read("offset", |it| it.whole(-limits::PLATE_OFFSET..=limits::PLATE_OFFSET))?;
    Ok(Plate { file: file.text()?.into(), offset: offset.unwrap_or(0) })
}
