//! A Camera prim. USD measures a lens and its film in tenths of the stage's unit.

use nalgebra::Vector1;

use super::prim::Prim;
use super::stage::UsdStage;
use super::xform::{curve, samples_around};
use crate::error::Faulty;
use crate::{Lens, Projection, SceneNode};

/// The defaults are USD's.
pub fn read(stage: &UsdStage, prim: &Prim, node: &mut SceneNode) -> Faulty<()> {
    let read = |name: &str, default: f64| {
        let given = prim.attribute(name)?.map(|it| it.all()).transpose()?.unwrap_or_default();
        let mut samples =
            Vec::from_iter(given.iter().map(|it| (it.0, it.1.numbers().first().copied().unwrap_or(0.0))));
        ensure!(samples.iter().all(|it| (1e-9..1e15).contains(&it.1)), "its `{name}` must be above zero");
        samples.extend(given.is_empty().then_some((0.0, default)));
        Ok(samples)
    };
    let [focal, width, height] =
        [read("focalLength", 50.0)?, read("horizontalAperture", 20.955)?, read("verticalAperture", 15.2908)?];
    let is_flat = prim.word("projection")?.is_some_and(|it| &*it == "orthographic");
    let size = |time: f64| match is_flat {
        true => at(&height, time) / 10.0,
        false => 2.0 * libm::atan2(at(&height, time) / 2.0, at(&focal, time)),
    };
    let (start, fps) = (stage.settings.start(), stage.settings.frames.fps);
    let [near, far] = prim.numbers("clippingRange")?.unwrap_or([1.0, 1e6]);
    node.camera = Some(Lens {
        projection: match is_flat {
            true => Projection::Orthographic { height: size(start) },
            false => Projection::Perspective { fov: size(start) },
        },
        aspect: Some(at(&width, start) / at(&height, start)),
        sensor_width: None,
        near: near.clamp(1e-9, 1e15),
        far: Some(far).filter(|&far| far > near.max(1e-9) && far < 1e15),
    });

    // The angle is not linear in the focal length, so a zoom gets a key on every frame.
    let changing = [&focal, &height].into_iter().filter(|it| it.iter().any(|sample| sample.1 != it[0].1));
    let mut times = Vec::from_iter(changing.flatten().map(|sample| sample.0));
    times.sort_by(f64::total_cmp);
    if let [first, .., last] = times[..] {
        let frames = ((last - first) * fps) as usize;
        stage.composer.library.budget.spend_keys(frames)?;
        times.extend((0..frames).map(|frame| ((first * fps).ceil() + frame as f64) / fps));
        times.sort_by(f64::total_cmp);
        times.dedup_by(|a, b| *a - *b < 1e-9);
    }
    node.zoom = curve(&times, times.iter().map(|&time| Vector1::new(size(time))));
    Ok(())
}

fn at(samples: &[(f64, f64)], time: f64) -> f64 {
    let (from, to, share) = samples_around(samples, time);
    from + (to - from) * share
}
