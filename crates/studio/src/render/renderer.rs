//! The two passes of a picture: shadows, then everything else.

use std::sync::Arc;

use bytemuck::Pod;
use eframe::wgpu::{self, BindingResource};
use manyworlds_formats::Wrap;

use super::batches::{Batches, DrawCall};
use super::cache::{GpuCache, VertexChunk, upload, upload_image, upload_vertices};
use super::pipelines::{COLOR, DEPTH, Pipelines, SAMPLES, SHADOW};
use super::uniforms::{fractions, shadow_side, uniforms};
use super::{GpuImage, GpuMesh, LineSegment, Picture};

/// Copies of a solid that make its outline.
const NUDGES: u8 = 8;

struct RenderTargets {
    size: [u32; 2],
    image: wgpu::TextureView,
    samples: wgpu::TextureView,
    depth: wgpu::TextureView,
    shadow: wgpu::TextureView,
}

pub struct Renderer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipelines: Pipelines,
    targets: Option<RenderTargets>,
    shadow_sampler: wgpu::Sampler,
    backdrop_sampler: wgpu::Sampler,
    /// What is bound where a picture has no backdrop.
    blank: Arc<GpuImage>,
    meshes: GpuCache<GpuMesh, Vec<VertexChunk>>,
    /// A mesh's texture coordinates, and its picture.
    textures: GpuCache<GpuMesh, (Vec<VertexChunk>, wgpu::BindGroup)>,
    images: GpuCache<GpuImage, wgpu::TextureView>,
    segments: GpuCache<[LineSegment], Vec<VertexChunk>>,
}

impl Renderer {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            pipelines: Pipelines::new(device),
            targets: None,
            shadow_sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::LessEqual),
                ..Default::default()
            }),
            backdrop_sampler: image_sampler(device, [Wrap::Clamp; 2], false),
            blank: Arc::new(GpuImage::of_color([0; 4])),
            meshes: GpuCache::new(),
            textures: GpuCache::new(),
            images: GpuCache::new(),
            segments: GpuCache::new(),
        }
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
        let frame = self.uniform(&[uniforms(picture, size, pixels_per_point)]);
        let Batches { instances, opaque, translucent, outlined } = Batches::of(picture);
        let instances = upload(&self.device, &instances, wgpu::BufferUsages::VERTEX);

        let mut pass = begin_shadows(encoder, &targets);
        pass.set_bind_group(0, &frame, &[]);
        self.solids(&mut pass, |p| &p.shadow, &opaque, &instances);
        drop(pass);

        let mut pass = begin_scene(encoder, &targets);
        pass.set_bind_group(0, &frame, &[]);
        pass.set_bind_group(1, &self.surroundings(picture, &targets), &[]);
        pass.set_stencil_reference(1);
        let (textured, plain): (Vec<_>, Vec<_>) =
            opaque.into_iter().partition(|call| call.0.texture.is_some());
        self.solids(&mut pass, |p| &p.opaque, &plain, &instances);
        self.textured_solids(&mut pass, &textured, &instances);
        self.backdrop(&mut pass, picture, &instances);
        self.lines(&mut pass, picture);
        self.solids(&mut pass, |p| &p.translucent, &translucent, &instances);
        self.outlines(&mut pass, &outlined, &instances);
        drop(pass);

        self.meshes.free_unused();
        self.textures.free_unused();
        self.images.free_unused();
        self.segments.free_unused();
        self.targets.insert(targets).image.clone()
    }

    fn solids(
        &mut self,
        pass: &mut wgpu::RenderPass,
        pipeline: fn(&Pipelines) -> &wgpu::RenderPipeline,
        calls: &[DrawCall],
        instances: &wgpu::Buffer,
    ) {
        pass.set_pipeline(pipeline(&self.pipelines));
        pass.set_vertex_buffer(1, instances.slice(..));
        for (mesh, range) in calls {
            for piece in self.meshes.get(mesh, || upload_vertices(&self.device, &mesh.vertices)) {
                pass.set_vertex_buffer(0, piece.buffer.slice(..));
                pass.draw(0..piece.count, range.clone());
            }
        }
    }

    fn textured_solids(&mut self, pass: &mut wgpu::RenderPass, calls: &[DrawCall], instances: &wgpu::Buffer) {
        let device = &self.device;
        pass.set_pipeline(&self.pipelines.textured);
        pass.set_vertex_buffer(1, instances.slice(..));
        for (mesh, range) in calls {
            let Some(texture) = &mesh.texture else { continue };
            let (uvs, group) = self.textures.get(mesh, || {
                let image =
                    self.images.get(&texture.image, || upload_image(device, &self.queue, &texture.image));
                let sampler = image_sampler(device, texture.wrap, texture.is_pixelated);
                let resources = [BindingResource::TextureView(image), BindingResource::Sampler(&sampler)];
                (
                    upload_vertices(device, &texture.uvs),
                    bind(device, &self.pipelines.texture_layout, &resources),
                )
            });
            pass.set_bind_group(2, group, &[]);
            for (piece, uvs) in
                self.meshes.get(mesh, || upload_vertices(device, &mesh.vertices)).iter().zip(uvs)
            {
                pass.set_vertex_buffer(0, piece.buffer.slice(..));
                pass.set_vertex_buffer(2, uvs.buffer.slice(..));
                pass.draw(0..piece.count, range.clone());
            }
        }
    }

    /// Each solid is drawn again, nudged each way, wherever none of them is.
    fn outlines(&mut self, pass: &mut wgpu::RenderPass, calls: &[DrawCall], instances: &wgpu::Buffer) {
        self.solids(pass, |p| &p.silhouette, calls, instances);
        for nudge in (0..NUDGES).filter(|_| !calls.is_empty()) {
            let (sin, cos) = (std::f32::consts::TAU * f32::from(nudge) / f32::from(NUDGES)).sin_cos();
            pass.set_bind_group(2, &self.uniform(&[cos, sin, 0.0, 0.0]), &[]);
            self.solids(pass, |p| &p.outline, calls, instances);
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
            for piece in self.segments.get(&lines.segments, || upload_vertices(&self.device, &lines.segments))
            {
                pass.set_vertex_buffer(0, piece.buffer.slice(..));
                if thick { pass.draw(0..4, 0..piece.count) } else { pass.draw(0..2 * piece.count, 0..1) }
            }
        }
    }

    fn uniform<E: Pod>(&self, contents: &[E]) -> wgpu::BindGroup {
        let buffer = upload(&self.device, contents, wgpu::BufferUsages::UNIFORM);
        bind(&self.device, &self.pipelines.uniform_layout, &[buffer.as_entire_binding()])
    }

    /// The shadow map, to compare with and to read, and the backdrop.
    fn surroundings(&mut self, picture: &Picture, targets: &RenderTargets) -> wgpu::BindGroup {
        let backdrop = picture.backdrop.as_ref().map_or(&self.blank, |backdrop| &backdrop.image);
        let resources = [
            BindingResource::TextureView(&targets.shadow),
            BindingResource::Sampler(&self.shadow_sampler),
            BindingResource::TextureView(&targets.shadow),
            BindingResource::TextureView(
                self.images.get(backdrop, || upload_image(&self.device, &self.queue, backdrop)),
            ),
            BindingResource::Sampler(&self.backdrop_sampler),
        ];
        bind(&self.device, &self.pipelines.surroundings_layout, &resources)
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
        RenderTargets {
            size,
            image: texture(size, COLOR, 1, Usage::TEXTURE_BINDING | Usage::COPY_SRC),
            samples: texture(size, COLOR, SAMPLES, Usage::empty()),
            depth: texture(size, DEPTH, SAMPLES, Usage::empty()),
            shadow: texture([shadow_side(size); 2], SHADOW, 1, Usage::TEXTURE_BINDING),
        }
    }
}

fn bind(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: &[BindingResource],
) -> wgpu::BindGroup {
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let entries: Vec<_> = (0..).zip(resources.iter().cloned()).map(entry).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

fn image_sampler(device: &wgpu::Device, wrap: [Wrap; 2], is_pixelated: bool) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    });
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: if is_pixelated { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear },
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    })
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
