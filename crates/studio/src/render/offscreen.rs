//! Pictures as images in memory, with no window.

use std::sync::mpsc;

use eframe::wgpu;
use image::RgbaImage;

use super::{Picture, Renderer};

#[derive(Debug, thiserror::Error)]
pub enum RenderError {
    #[error(
        "there is no graphics driver to draw with: {0}\n\
         help: with no GPU, install Mesa's software driver (`mesa-vulkan-drivers` on Debian and Ubuntu)"
    )]
    NoDriver(String),
    #[error("the GPU did not finish the picture: {0}")]
    Lost(String),
}

pub struct Offscreen {
    device: wgpu::Device,
    queue: wgpu::Queue,
    renderer: Renderer,
}

impl Offscreen {
    /// Opens the best GPU that there is, which may be a software one.
    pub fn open() -> Result<Self, RenderError> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))
            .map_err(|error| RenderError::NoDriver(error.to_string()))?;
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| RenderError::NoDriver(error.to_string()))?;
        Ok(Self { renderer: Renderer::new(&device, &queue), device, queue })
    }

    /// Waits for the GPU.
    pub fn image(
        &mut self,
        picture: &Picture,
        size: [u32; 2],
        pixels_per_point: f32,
    ) -> Result<RgbaImage, RenderError> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let drawn = self.renderer.draw(&mut encoder, picture, size, pixels_per_point);
        let texture = drawn.texture();
        let row = (4 * texture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(row) * u64::from(texture.height()),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row), rows_per_image: None };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        let submission_index = Some(self.queue.submit([encoder.finish()]));

        let (sender, receiver) = mpsc::channel();
        buffer.slice(..).map_async(wgpu::MapMode::Read, move |mapped| drop(sender.send(mapped)));
        self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None }).map_err(lost)?;
        receiver.recv().map_err(lost)?.map_err(lost)?;
        let padded = buffer.slice(..).get_mapped_range().map_err(lost)?;
        let mut image = RgbaImage::new(texture.width(), texture.height());
        for (pixels, padded) in
            image.chunks_exact_mut(4 * texture.width() as usize).zip(padded.chunks(row as usize))
        {
            pixels.copy_from_slice(&padded[..pixels.len()]);
        }
        Ok(image)
    }
}

fn lost(error: impl std::fmt::Display) -> RenderError {
    RenderError::Lost(error.to_string())
}
