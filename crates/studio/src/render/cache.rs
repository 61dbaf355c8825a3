//! Keeps shared data on the GPU for as long as anything else holds it.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use bytemuck::Pod;
use eframe::wgpu::{self, util::DeviceExt};

use super::GpuImage;

/// What has been made on the GPU of each `T`, found by the address of its `Arc`.
pub struct GpuCache<T: ?Sized, Made> {
    /// The `Weak` keeps the address from being used again while its entry is here.
    entries: HashMap<usize, (Weak<T>, Made)>,
}

impl<T: ?Sized, Made> GpuCache<T, Made> {
    pub fn new() -> Self {
        Self { entries: HashMap::new() }
    }

    pub fn get(&mut self, owner: &Arc<T>, make: impl FnOnce() -> Made) -> &Made {
        &self.entries.entry(Arc::as_ptr(owner).addr()).or_insert_with(|| (Arc::downgrade(owner), make())).1
    }

    pub fn free_unused(&mut self) {
        self.entries.retain(|_, (owner, _)| owner.strong_count() > 0);
    }
}

pub struct VertexChunk {
    pub buffer: wgpu::Buffer,
    pub count: u32,
}

pub fn upload_vertices<E: Pod>(device: &wgpu::Device, elements: &[E]) -> Vec<VertexChunk> {
    /// The most elements in one buffer: whole triangles, and well under the 256 MB that every GPU allows.
    const PIECE: usize = 3 << 20;
    let piece = |elements: &[E]| VertexChunk {
        buffer: upload(device, elements, wgpu::BufferUsages::VERTEX),
        count: elements.len() as u32,
    };
    elements.chunks(PIECE).map(piece).collect()
}

pub fn upload<E: Pod>(device: &wgpu::Device, elements: &[E], usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let contents = bytemuck::cast_slice(elements);
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
}

pub fn upload_image(device: &wgpu::Device, queue: &wgpu::Queue, image: &GpuImage) -> wgpu::TextureView {
    let size = |level: usize| {
        let level = &image.levels[level];
        wgpu::Extent3d { width: level.width, height: level.height, depth_or_array_layers: 1 }
    };
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: size(0),
        mip_level_count: image.levels.len() as u32,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    });
    for (index, level) in image.levels.iter().enumerate() {
        let destination = wgpu::TexelCopyTextureInfo { mip_level: index as u32, ..texture.as_image_copy() };
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * level.width), ..Default::default() };
        queue.write_texture(destination, level.pixels.as_flattened(), layout, size(index));
    }
    texture.create_view(&Default::default())
}
