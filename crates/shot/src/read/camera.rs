//! `[[camera]]`, and cameras that are written out inside a goal.

use std::sync::Arc;

use manyworlds_formats::{Curve, Interpolation, Projection, same_name};
use nalgebra::{Isometry3, UnitQuaternion, Vector1, Vector3};

use super::animation;
use crate::camera::{Zoom, keyframe};
use crate::document::{Result, Table, Value};
use crate::{Camera, Clock, limits, trace};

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
    let (projection, zoom) = match table.one_of(&["fov", "height"])? {
        Some((key, value)) => lens(key, &value, clock)?,
        None => (Projection::Perspective { fov: table.amount("fov")? }, None),
    };
    let aspect = table.read("aspect", Value::amount)?.unwrap_or(Camera::USUAL_ASPECT);
    Ok(Camera {
        name: name.into(),
        keyframes: trace::to_physical(&keyframes, clock, None),
        projection,
        zoom,
        aspect,
    })
}

/// `key` is `fov` or `height`.
fn lens(key: &'static str, value: &Value, clock: &Clock) -> Result<(Projection, Option<Zoom>)> {
    let keys = animation::numbers(value, key, limits::KEYFRAMES, clock, Value::amount)?;
    let (times, values) = keys.iter().map(|&(time, value)| (time, Vector1::new(value))).unzip();
    let (first, curve) = (keys[0].1, Curve { interpolation: Interpolation::Linear, times, values });
    let projection = if key == "fov" {
        Projection::Perspective { fov: first }
    } else {
        Projection::Orthographic { height: first }
    };
    Ok((projection, curve.changes().then(|| Zoom { curve, start: 0.0, speed: clock.speed.clone() })))
}
