//! Puts a [`Picture`] in the window.
//!
//! egui's own pass has no depth buffer, so the picture is drawn to a texture, which egui shows as an image. That
//! also lets a frame in which only widgets changed skip the scene.

use eframe::egui::emath::GuiRounding;
use eframe::egui::{Color32, Painter, Pos2, Rect, TextureId, pos2};
use eframe::egui_wgpu::RenderState;
use eframe::wgpu::FilterMode;

use crate::render::{Picture, Renderer};

pub struct Canvas {
    gpu: RenderState,
    renderer: Renderer,
    /// The last picture, its size in pixels, and the texture that holds it.
    drawn: Option<(Picture, [u32; 2], TextureId)>,
}

impl Canvas {
    pub fn new(gpu: &RenderState) -> Self {
        Self { gpu: gpu.clone(), renderer: Renderer::new(&gpu.device, &gpu.queue), drawn: None }
    }

    pub fn paint(&mut self, painter: &Painter, rect: Rect, picture: Picture) {
        let scale = painter.pixels_per_point();
        let rect = rect.round_to_pixels(scale);
        let size = [rect.width(), rect.height()].map(|side| (side * scale).round() as u32);
        let texture = match &self.drawn {
            Some((last, last_size, texture)) if *last_size == size && *last == picture => *texture,
            _ => self.draw(picture, size, scale),
        };
        painter.image(texture, rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
    }

    fn draw(&mut self, picture: Picture, size: [u32; 2], scale: f32) -> TextureId {
        let RenderState { device, queue, renderer: egui, .. } = &self.gpu;
        let mut encoder = device.create_command_encoder(&Default::default());
        let view = self.renderer.draw(&mut encoder, &picture, size, scale);
        queue.submit([encoder.finish()]);
        let mut egui = egui.write();
        if let Some((.., old)) = &self.drawn {
            egui.free_texture(old);
        }
        let texture = egui.register_native_texture(device, &view, FilterMode::Nearest);
        self.drawn = Some((picture, size, texture));
        texture
    }
}
