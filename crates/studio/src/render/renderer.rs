//! The two passes of a picture: shadows, then everything else.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use eframe::wgpu;
use nalgebra::{Isometry3, Matrix4, Point3, Vector3};

use super::cache::{BufferCache, upload};
use super::pipelines::{COLOR, DEPTH, Pipelines, SAMPLES, SHADOW};
use super::{Drawable, GpuMesh, LineSegment, Picture, Rgba};

/// The direction towards the sun: high, so that a shadow tells where a body is above the ground.
const SUN: Vector3<f64> = Vector3::new(-0.27, 0.9, 0.342);
/// Copies of a solid that make its outline.
const NUDGES: u32 = 8;

/// The layout must match `Uniforms` in `scene.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Uniforms {
    clip_from_world: [[f32; 4]; 4],
    shadow_from_world: [[f32; 4]; 4],
    eye: [f32; 4],
    focus: [f32; 4],
    sun: [f32; 4],
    sky: [[f32; 4]; 2],
    screen: [f32; 4],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Instance {
    position: [f32; 3],
    rotation: [f32; 4],
    scale: [f32; 3],
    color: Rgba,
    /// A [`super::Shading`], or for an outline, the direction in which this copy is nudged.
    shading: u32,
}

impl Instance {
    fn new(pose: &Isometry3<f64>, scale: &Vector3<f64>, color: Rgba, shading: u32) -> Self {
        let (position, rotation) =
            (pose.translation.vector.cast().into(), pose.rotation.coords.cast().into());
        Self { position, rotation, scale: scale.cast().into(), color, shading }
    }

    fn of(solid: &Drawable) -> [Self; 1] {
        [Self::new(&solid.pose, &solid.scale, solid.color, solid.shading as u32)]
    }

    fn outline_of(solid: &Drawable) -> impl Iterator<Item = Self> + use<> {
        let [own] = Self::of(solid);
        let color = solid.outline.unwrap_or_default();
        (0..NUDGES).map(move |shading| Self { color, shading, ..own })
    }
}

/// Instances of one mesh, drawn in one call.
type DrawCall<'a> = (&'a Arc<GpuMesh>, Range<u32>);

struct RenderTargets {
    size: [u32; 2],
    image: wgpu::TextureView,
    samples: wgpu::TextureView,
    depth: wgpu::TextureView,
    shadow: wgpu::TextureView,
    shadow_group: wgpu::BindGroup,
}

pub struct Renderer {
    device: wgpu::Device,
    pipelines: Pipelines,
    targets: Option<RenderTargets>,
    meshes: BufferCache<GpuMesh>,
    segments: BufferCache<[LineSegment]>,
}

impl Renderer {
    pub fn new(device: &wgpu::Device) -> Self {
        let (meshes, segments) = (BufferCache::new(), BufferCache::new());
        Self { device: device.clone(), pipelines: Pipelines::new(device), targets: None, meshes, segments }
    }

    /// Records the drawing of a picture, `size` pixels large, and gives the sRGB texture that will hold it.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        picture: &Picture,
        size: [u32; 2],
        pixels_per_point: f32,
    ) -> wgpu::TextureView {
        let size = size.map(|side| side.clamp(1, self.device.limits().max_texture_dimension_2d));
        let targets =
            self.targets.take().filter(|old| old.size == size).unwrap_or_else(|| self.targets(size));
        let frame = self.uniform(&[frame(picture, size, pixels_per_point)]);

        let unit = Vector3::repeat(1.0);
        let mut instances: Vec<_> =
            picture.grounds.iter().map(|g| Instance::new(&g.pose, &unit, g.color, 0)).collect();
        let those = |keep: fn(&Drawable) -> bool| picture.solids.iter().filter(move |solid| keep(solid));
        let opaque = batch(&mut instances, those(Drawable::is_opaque), Instance::of);
        let translucent = batch(&mut instances, those(|solid| !solid.is_opaque()), Instance::of);
        let silhouettes = batch(&mut instances, those(|solid| solid.outline.is_some()), Instance::of);
        let outlines = batch(&mut instances, those(|solid| solid.outline.is_some()), Instance::outline_of);
        // An empty buffer cannot be bound.
        instances.push(Instance::zeroed());
        let instances = upload(&self.device, &instances, wgpu::BufferUsages::VERTEX);

        let mut pass = begin_shadows(encoder, &targets);
        pass.set_bind_group(0, &frame, &[]);
        self.solids(&mut pass, |p| &p.shadow, &opaque, &instances);
        drop(pass);

        let mut pass = begin_scene(encoder, &targets);
        pass.set_bind_group(0, &frame, &[]);
        pass.set_bind_group(1, &targets.shadow_group, &[]);
        pass.set_stencil_reference(1);
        self.solids(&mut pass, |p| &p.opaque, &opaque, &instances);
        self.backdrop(&mut pass, picture, &instances);
        self.lines(&mut pass, picture);
        self.solids(&mut pass, |p| &p.translucent, &translucent, &instances);
        self.solids(&mut pass, |p| &p.silhouette, &silhouettes, &instances);
        self.solids(&mut pass, |p| &p.outline, &outlines, &instances);
        drop(pass);

        self.meshes.free_unused();
        self.segments.free_unused();
        self.targets.insert(targets).image.clone()
    }

    fn solids(
        &mut self,
        pass: &mut wgpu::RenderPass,
        pipeline: fn(&Pipelines) -> &wgpu::RenderPipeline,
        batches: &[DrawCall],
        instances: &wgpu::Buffer,
    ) {
        pass.set_pipeline(pipeline(&self.pipelines));
        pass.set_vertex_buffer(1, instances.slice(..));
        for (mesh, range) in batches {
            for piece in self.meshes.get(&self.device, mesh, &mesh.vertices) {
                pass.set_vertex_buffer(0, piece.buffer.slice(..));
                pass.draw(0..piece.count, range.clone());
            }
        }
    }

    /// Solid grounds, the sky in what is left, and bare grids over both.
    fn backdrop(&self, pass: &mut wgpu::RenderPass, picture: &Picture, instances: &wgpu::Buffer) {
        let grounds = |pass: &mut wgpu::RenderPass, pipeline, solid: bool| {
            pass.set_pipeline(pipeline);
            pass.set_vertex_buffer(0, instances.slice(..));
            for (index, _) in (0..).zip(&picture.grounds).filter(|(_, ground)| (ground.color[3] > 0) == solid)
            {
                pass.draw(0..4, index..index + 1);
            }
        };
        grounds(pass, &self.pipelines.ground, true);
        pass.set_pipeline(&self.pipelines.sky);
        pass.draw(0..3, 0..1);
        grounds(pass, &self.pipelines.grid, false);
    }

    fn lines(&mut self, pass: &mut wgpu::RenderPass, picture: &Picture) {
        for lines in &picture.lines {
            let thick = lines.width > 0.0;
            pass.set_pipeline(if thick { &self.pipelines.line } else { &self.pipelines.hairline });
            pass.set_bind_group(2, &self.uniform(&[fractions(lines.tint), [lines.width; 4]]), &[]);
            for piece in self.segments.get(&self.device, &lines.segments, &lines.segments) {
                pass.set_vertex_buffer(0, piece.buffer.slice(..));
                if thick { pass.draw(0..4, 0..piece.count) } else { pass.draw(0..2 * piece.count, 0..1) }
            }
        }
    }

    fn uniform<E: Pod>(&self, contents: &[E]) -> wgpu::BindGroup {
        let buffer = upload(&self.device, contents, wgpu::BufferUsages::UNIFORM);
        self.bind(&self.pipelines.uniform_layout, &[buffer.as_entire_binding()])
    }

    fn bind(&self, layout: &wgpu::BindGroupLayout, resources: &[wgpu::BindingResource]) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = (0..).zip(resources.iter().cloned()).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    fn targets(&self, size: [u32; 2]) -> RenderTargets {
        use wgpu::TextureUsages as Usage;
        let texture = |[width, height]: [u32; 2], format, sample_count, usage: Usage| {
            let texture = self.device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: usage | Usage::RENDER_ATTACHMENT,
                view_formats: &[],
            });
            texture.create_view(&Default::default())
        };
        let shadow = texture([shadow_side(size); 2], SHADOW, 1, Usage::TEXTURE_BINDING);
        let sampler = self.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::LessEqual),
            ..Default::default()
        });
        let resources =
            [wgpu::BindingResource::TextureView(&shadow), wgpu::BindingResource::Sampler(&sampler)];
        let shadow_group = self.bind(&self.pipelines.shadow_layout, &resources);
        RenderTargets {
            size,
            image: texture(size, COLOR, 1, Usage::TEXTURE_BINDING | Usage::COPY_SRC),
            samples: texture(size, COLOR, SAMPLES, Usage::empty()),
            depth: texture(size, DEPTH, SAMPLES, Usage::empty()),
            shadow,
            shadow_group,
        }
    }
}

fn batch<'a, I: IntoIterator<Item = Instance>>(
    instances: &mut Vec<Instance>,
    solids: impl Iterator<Item = &'a Drawable>,
    expand: impl Fn(&Drawable) -> I,
) -> Vec<DrawCall<'a>> {
    let mut solids: Vec<_> = solids.collect();
    // The size comes first so that, as far as it can be, the order of blending is the same in every run.
    solids.sort_by_key(|solid| (solid.mesh.vertices.len(), Arc::as_ptr(&solid.mesh)));
    let same_mesh = solids.chunk_by(|a, b| Arc::ptr_eq(&a.mesh, &b.mesh));
    let batches = same_mesh.map(|solids| {
        let start = instances.len() as u32;
        instances.extend(solids.iter().flat_map(|solid| expand(solid)));
        (&solids[0].mesh, start..instances.len() as u32)
    });
    batches.collect()
}

fn shadow_side(size: [u32; 2]) -> u32 {
    (size[0].max(size[1]) * 3 / 2).next_power_of_two().clamp(256, 2048)
}

fn fractions(color: Rgba) -> [f32; 4] {
    color.map(|channel| f32::from(channel) / 255.0)
}

fn frame(picture: &Picture, size: [u32; 2], pixels_per_point: f32) -> Uniforms {
    let view = &picture.view;
    // The shadow map is spent on the scene, or on what is near the focus if that is less.
    let (centre, radius) = match picture.lit.radius() {
        radius if radius < 1.5 * view.distance => (picture.lit.centre(), 1.05 * radius.max(1e-3)),
        _ => (view.focus(), 1.5 * view.distance),
    };
    let depth = 2.0 * (radius + picture.lit.radius());
    let sun = Isometry3::look_at_rh(&(centre + SUN * depth), &centre, &Vector3::x());
    let fit = Matrix4::new_nonuniform_scaling(&Vector3::new(1.0 / radius, 1.0 / radius, -0.5 / depth));
    let texel = 1.0 / f64::from(shadow_side(size));
    let eye = if view.orthographic { (-view.forward()).push(0.0) } else { view.eye().coords.push(1.0) };
    let with = |point: Point3<f64>, w: f64| point.coords.push(w).cast().into();
    Uniforms {
        clip_from_world: view.clip_from_world(f64::from(size[0]) / f64::from(size[1])).cast().into(),
        shadow_from_world: (fit * sun.to_homogeneous()).cast().into(),
        eye: eye.cast().into(),
        focus: with(view.focus(), view.distance),
        sun: with(SUN.into(), 2.0 * radius * texel),
        sky: picture.sky.map(fractions),
        screen: [size[0] as f32, size[1] as f32, pixels_per_point, texel as f32],
    }
}

fn cleared<V>(value: V, store: wgpu::StoreOp) -> wgpu::Operations<V> {
    wgpu::Operations { load: wgpu::LoadOp::Clear(value), store }
}

fn begin_shadows<'a>(encoder: &'a mut wgpu::CommandEncoder, targets: &RenderTargets) -> wgpu::RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("shadows"),
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &targets.shadow,
            depth_ops: Some(cleared(1.0, wgpu::StoreOp::Store)),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

fn begin_scene<'a>(encoder: &'a mut wgpu::CommandEncoder, targets: &RenderTargets) -> wgpu::RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("scene"),
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &targets.samples,
            resolve_target: Some(&targets.image),
            ops: cleared(wgpu::Color::BLACK, wgpu::StoreOp::Discard),
            depth_slice: None,
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &targets.depth,
            depth_ops: Some(cleared(1.0, wgpu::StoreOp::Discard)),
            stencil_ops: Some(cleared(0, wgpu::StoreOp::Discard)),
        }),
        ..Default::default()
    })
}
