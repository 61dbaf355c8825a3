//! What the shaders know of a whole picture: its view, its sun and its sky.

use bytemuck::{Pod, Zeroable};
use nalgebra::{Isometry3, Matrix4, Point3, UnitQuaternion, Vector3};

use super::{Picture, Rgba};

/// The direction towards the sun: high, so that a shadow tells where a body is above the ground.
const SUN: Vector3<f64> = Vector3::new(-0.27, 0.9, 0.342);

/// The layout must match `Uniforms` in `scene.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Uniforms {
    clip_from_world: [[f32; 4]; 4],
    shadow_from_world: [[f32; 4]; 4],
    eye: [f32; 4],
    focus: [f32; 4],
    sun: [f32; 4],
    sky: [[f32; 4]; 2],
    screen: [f32; 4],
    backdrop: [f32; 2],
    has_grid: f32,
    penumbra: f32,
}

pub fn shadow_side(size: [u32; 2]) -> u32 {
    (size[0].max(size[1]) * 2).next_power_of_two().clamp(256, 2048)
}

pub fn fractions(color: Rgba) -> [f32; 4] {
    color.map(|channel| f32::from(channel) / 255.0)
}

pub fn uniforms(picture: &Picture, size: [u32; 2], pixels_per_point: f32) -> Uniforms {
    let view = &picture.view;
    let to_sun = UnitQuaternion::face_towards(&SUN, &Vector3::x()).inverse().to_rotation_matrix();
    let as_the_sun_sees = (to_sun.matrix().abs() * picture.lit.half_size()).xy().max();
    // The shadow map is spent on the scene, or on what is near the focus if that is less.
    let (centre, radius) = match as_the_sun_sees {
        radius if radius < 1.5 * view.distance => (picture.lit.centre(), 1.08 * radius.max(1e-3)),
        _ => (view.focus(), 1.5 * view.distance),
    };
    let depth = 2.0 * (radius + picture.lit.radius());
    let sun = Isometry3::look_at_rh(&(centre + SUN * depth), &centre, &Vector3::x());
    let fit = Matrix4::new_nonuniform_scaling(&Vector3::new(1.0 / radius, 1.0 / radius, -0.5 / depth));
    let texel = 1.0 / f64::from(shadow_side(size));
    let eye = if view.orthographic { (-view.forward()).push(0.0) } else { view.eye().coords.push(1.0) };
    let with = |point: Point3<f64>, w: f64| point.coords.push(w).cast().into();
    let pixels = |height: f64| (height * f64::from(size[1])) as f32;
    let backdrop =
        picture.backdrop.as_ref().map_or([0.0; 2], |it| [it.height * it.aspect, it.height].map(pixels));
    Uniforms {
        clip_from_world: view.clip_from_world(f64::from(size[0]) / f64::from(size[1])).cast().into(),
        shadow_from_world: (fit * sun.to_homogeneous()).cast().into(),
        eye: eye.cast().into(),
        focus: with(view.focus(), view.distance),
        sun: with(SUN.into(), 2.0 * radius * texel),
        sky: picture.sky.map(fractions),
        screen: [size[0] as f32, size[1] as f32, pixels_per_point, texel as f32],
        backdrop,
        has_grid: picture.has_grid.into(),
        penumbra: picture.penumbra as f32,
    }
}
