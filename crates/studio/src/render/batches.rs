//! A picture's solids, gathered so that all instances of a mesh are drawn in one call.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use nalgebra::{Isometry3, Vector3};

use super::{Drawable, GpuMesh, Picture, Rgba};

/// The layout must match `Instance` in `scene.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    position: [f32; 3],
    rotation: [f32; 4],
    scale: [f32; 3],
    color: Rgba,
    /// A [`super::Shading`].
    shading: u32,
}

impl Instance {
    fn new(pose: &Isometry3<f64>, scale: &Vector3<f64>, color: Rgba, shading: u32) -> Self {
        let (at, turn) = (&*pose.translation, &**pose.rotation);
        Self {
            position: [at.x as f32, at.y as f32, at.z as f32],
            rotation: [turn.i as f32, turn.j as f32, turn.k as f32, turn.w as f32],
            scale: [scale.x as f32, scale.y as f32, scale.z as f32],
            color,
            shading,
        }
    }
}

/// Instances of one mesh.
pub type DrawCall<'a> = (&'a Arc<GpuMesh>, Range<u32>);

pub struct Batches<'a> {
    /// The grounds come first, in order. There is at least one instance, since an empty buffer cannot be bound.
    pub instances: Vec<Instance>,
    pub opaque: Vec<DrawCall<'a>>,
    pub translucent: Vec<DrawCall<'a>>,
    /// In the colours of their outlines.
    pub outlined: Vec<DrawCall<'a>>,
}

impl<'a> Batches<'a> {
    pub fn of(picture: &'a Picture) -> Self {
        let unit = Vector3::repeat(1.0);
        let mut instances = Vec::with_capacity(picture.grounds.len() + picture.solids.len() + 1);
        instances
            .extend(picture.grounds.iter().map(|ground| Instance::new(&ground.pose, &unit, ground.color, 0)));
        let mut solids = Vec::from_iter(&picture.solids);
        // The size comes first so that, as far as it can be, the order of blending is the same in every run.
        solids.sort_by_key(|solid| (solid.mesh.vertices.len(), Arc::as_ptr(&solid.mesh)));
        let mut batch = |color_of: fn(&Drawable) -> Option<Rgba>| {
            let calls = solids.chunk_by(|a, b| Arc::ptr_eq(&a.mesh, &b.mesh)).map(|solids| {
                let start = instances.len() as u32;
                instances.extend(solids.iter().filter_map(|solid| {
                    Some(Instance::new(&solid.pose, &solid.scale, color_of(solid)?, solid.shading as u32))
                }));
                (&solids[0].mesh, start..instances.len() as u32)
            });
            calls.filter(|(_, instances)| !instances.is_empty()).collect()
        };
        let opaque = batch(|solid| solid.is_opaque().then_some(solid.color));
        let translucent = batch(|solid| (!solid.is_opaque()).then_some(solid.color));
        let outlined = batch(|solid| solid.outline);
        instances.push(Instance::zeroed());
        Self { instances, opaque, translucent, outlined }
    }
}
