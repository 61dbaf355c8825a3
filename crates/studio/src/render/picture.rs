//! The plain description of what to draw.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use nalgebra::{Isometry3, Point3, Vector3};

use super::{Backdrop, GpuTexture};
use crate::view::{Bounds, Viewpoint};

/// sRGB, with straight alpha.
pub type Rgba = [u8; 4];

pub const WHITE: Rgba = [u8::MAX; 4];

/// One image's worth of scene. Equal pictures look the same, so an unchanged one need not be drawn again.
#[derive(Clone, PartialEq)]
pub struct Picture {
    pub view: Viewpoint,
    /// The colours at the top of the image, and at the horizon.
    pub sky: [Rgba; 2],
    pub backdrop: Option<Backdrop>,
    /// Whether the grounds have one.
    pub has_grid: bool,
    /// All that may cast a shadow.
    pub lit: Bounds,
    /// The most that a shadow's edge spreads each way, in metres. A body much smaller than this leaves a patchy shadow.
    pub penumbra: f64,
    pub grounds: Vec<Ground>,
    pub solids: Vec<Drawable>,
    /// Drawn in order, after the opaque solids.
    pub lines: Vec<Lines>,
}

impl Picture {
    pub fn add_lines(&mut self, segments: &Arc<[LineSegment]>, width: f32, tint: Rgba) {
        self.lines.push(Lines { segments: segments.clone(), width, tint });
    }
}

/// An endless plane, y = 0 of its pose.
#[derive(Clone, PartialEq)]
pub struct Ground {
    pub pose: Isometry3<f64>,
    /// With no alpha, only the grid is drawn.
    pub color: Rgba,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub color: Rgba,
}

/// Three vertices for each triangle.
#[derive(Debug, Default)]
pub struct GpuMesh {
    pub vertices: Vec<Vertex>,
    /// It shows only while the mesh is opaque.
    pub texture: Option<GpuTexture>,
}

impl GpuMesh {
    pub fn new(vertices: Vec<Vertex>) -> Self {
        Self { vertices, texture: None }
    }
}

#[derive(Clone)]
pub struct Drawable {
    pub mesh: Arc<GpuMesh>,
    pub pose: Isometry3<f64>,
    pub scale: Vector3<f64>,
    /// Multiplies the mesh's own colours. With any transparency, the solid casts no shadow and hides nothing.
    pub color: Rgba,
    pub shading: Shading,
    pub outline: Option<Rgba>,
}

impl Drawable {
    pub fn new(
        mesh: &Arc<GpuMesh>,
        pose: Isometry3<f64>,
        scale: Vector3<f64>,
        color: Rgba,
        shading: Shading,
    ) -> Self {
        Self { mesh: mesh.clone(), pose, scale, color, shading, outline: None }
    }

    pub fn is_opaque(&self) -> bool {
        self.color[3] == u8::MAX && self.shading != Shading::Flat
    }
}

impl PartialEq for Drawable {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.mesh, &other.mesh)
            && (self.pose, self.scale, self.color, self.shading, self.outline)
                == (other.pose, other.scale, other.color, other.shading, other.outline)
    }
}

/// How a surface is shaded. The numbers are those of `scene.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shading {
    Plain = 0,
    /// Pips on the unit cube.
    Die = 1,
    /// A band on the unit sphere, which shows its spin.
    Ball = 2,
    /// Unlit.
    Flat = 3,
    /// Unlit, with diagonal stripes.
    Hatched = 4,
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct LinePoint {
    pub position: [f32; 3],
    pub color: Rgba,
}

pub type LineSegment = [LinePoint; 2];

/// The segments of a polyline.
pub fn segments(points: &[Point3<f64>], color: Rgba) -> impl Iterator<Item = LineSegment> {
    let point = move |p: &Point3<f64>| LinePoint { position: [p.x as f32, p.y as f32, p.z as f32], color };
    points.windows(2).map(move |pair| [point(&pair[0]), point(&pair[1])])
}

/// Segments stay on the GPU for as long as the same `Arc` is drawn.
#[derive(Clone)]
pub struct Lines {
    pub segments: Arc<[LineSegment]>,
    /// In points. Zero is one pixel, which is several times cheaper to draw.
    pub width: f32,
    /// Multiplies the points' own colours.
    pub tint: Rgba,
}

impl PartialEq for Lines {
    fn eq(&self, other: &Self) -> bool {
        /// A short list is made anew for each frame, and a long one is shared.
        const SHORT: usize = 4096;
        (self.width, self.tint) == (other.width, other.tint)
            && (Arc::ptr_eq(&self.segments, &other.segments)
                || (self.segments.len() <= SHORT && self.segments == other.segments))
    }
}
