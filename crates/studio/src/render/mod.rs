//! Draws a [`Picture`] with wgpu. It knows nothing of shots, worlds or widgets.

mod mesh;
mod offscreen;
mod picture;
mod pipelines;
mod renderer;
mod resident;

pub use mesh::{Mesh, Vertex};
pub use offscreen::{Offscreen, RenderError};
pub use picture::{Ground, Lines, Look, Picture, Point, Rgba, Segment, Solid, segments};
pub use renderer::Renderer;
