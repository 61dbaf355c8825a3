//! Keeps shared data on the GPU for as long as anything else holds it.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use bytemuck::Pod;
use eframe::wgpu::{self, util::DeviceExt};

/// Vertex buffers, found by the address of the `Arc` that they were filled from.
pub struct BufferCache<T: ?Sized> {
    /// The `Weak` keeps the address from being used again while its buffers are here.
    buffers: HashMap<usize, (Weak<T>, Vec<VertexChunk>)>,
}

#[derive(Clone)]
pub struct VertexChunk {
    pub buffer: wgpu::Buffer,
    pub count: u32,
}

/// The most elements in one buffer: whole triangles, and well under the 256 MB that every GPU allows.
const PIECE: usize = 3 << 20;

impl<T: ?Sized> BufferCache<T> {
    pub fn new() -> Self {
        Self { buffers: HashMap::new() }
    }

    pub fn get<E: Pod>(&mut self, device: &wgpu::Device, owner: &Arc<T>, elements: &[E]) -> &[VertexChunk] {
        let piece = |elements: &[E]| VertexChunk {
            buffer: upload(device, elements, wgpu::BufferUsages::VERTEX),
            count: elements.len() as u32,
        };
        let entry = self.buffers.entry(Arc::as_ptr(owner).addr());
        &entry.or_insert_with(|| (Arc::downgrade(owner), elements.chunks(PIECE).map(piece).collect())).1
    }

    pub fn free_unused(&mut self) {
        self.buffers.retain(|_, (owner, _)| owner.strong_count() > 0);
    }
}

pub fn upload<E: Pod>(device: &wgpu::Device, elements: &[E], usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let contents = bytemuck::cast_slice(elements);
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
}
