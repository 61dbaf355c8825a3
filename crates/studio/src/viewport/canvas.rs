//! Puts a [`Picture`] in the window.
//!
//! egui's own pass has no depth buffer, so the picture is drawn to a texture first, and copied from there. That
//! also lets a frame in which only widgets changed skip the scene.

use eframe::egui::{self, Rect};
use eframe::egui_wgpu::{Callback, CallbackResources, CallbackTrait, RenderState, ScreenDescriptor};
use eframe::wgpu;

use crate::render::{Picture, Renderer};

struct Canvas {
    renderer: Renderer,
    copy: wgpu::RenderPipeline,
    drawn: Option<(Picture, [u32; 2], wgpu::BindGroup)>,
}

/// Call once, before [`paint`].
pub fn install(state: &RenderState) {
    let module = state.device.create_shader_module(wgpu::include_wgsl!("copy.wgsl"));
    let fragment = if state.target_format.is_srgb() { "to_linear" } else { "as_it_is" };
    let copy = state.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("copy"),
        layout: None,
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: None,
            buffers: &[],
            compilation_options: Default::default(),
        },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module: &module,
            entry_point: Some(fragment),
            targets: &[Some(state.target_format.into())],
            compilation_options: Default::default(),
        }),
        multiview_mask: None,
        cache: None,
    });
    state.renderer.write().callback_resources.insert(Canvas {
        renderer: Renderer::new(&state.device),
        copy,
        drawn: None,
    });
}

pub fn paint(painter: &egui::Painter, rect: Rect, picture: Picture) {
    painter.add(Callback::new_paint_callback(rect, PaintCallback { rect, picture }));
}

struct PaintCallback {
    rect: Rect,
    picture: Picture,
}

impl CallbackTrait for PaintCallback {
    fn prepare(
        &self,
        device: &wgpu::Device,
        _: &wgpu::Queue,
        screen: &ScreenDescriptor,
        encoder: &mut wgpu::CommandEncoder,
        resources: &mut CallbackResources,
    ) -> Vec<wgpu::CommandBuffer> {
        let pixels = self.rect * screen.pixels_per_point;
        let size =
            [pixels.x_range(), pixels.y_range()].map(|range| (range.max.round() - range.min.round()) as u32);
        let is_stale = |canvas: &&mut Canvas| {
            !canvas.drawn.as_ref().is_some_and(|it| it.1 == size && it.0 == self.picture)
        };
        if let Some(canvas) = resources.get_mut::<Canvas>().filter(is_stale) {
            let texture = canvas.renderer.draw(encoder, &self.picture, size, screen.pixels_per_point);
            let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &canvas.copy.get_bind_group_layout(0),
                entries: &[wgpu::BindGroupEntry {
                    binding: 0,
                    resource: wgpu::BindingResource::TextureView(&texture),
                }],
            });
            canvas.drawn = Some((self.picture.clone(), size, group));
        }
        Vec::new()
    }

    fn paint(
        &self,
        _: egui::PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        resources: &CallbackResources,
    ) {
        if let Some(Canvas { copy, drawn: Some((_, _, group)), .. }) = resources.get() {
            pass.set_pipeline(copy);
            pass.set_bind_group(0, group, &[]);
            pass.draw(0..3, 0..1);
        }
    }
}
