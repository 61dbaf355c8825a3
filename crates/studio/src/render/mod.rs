//! Draws a [`Picture`] with wgpu. It knows nothing of shots, worlds or widgets.

mod batches;
mod cache;
mod image;
mod offscreen;
mod picture;
mod pipelines;
mod renderer;
mod uniforms;

pub use image::{Backdrop, GpuImage, GpuTexture};
pub use offscreen::{Offscreen, RenderError};
pub use picture::{
    Drawable, GpuMesh, Ground, LinePoint, LineSegment, Lines, Picture, Rgba, Shading, Vertex, WHITE, segments,
};
pub use renderer::Renderer;
