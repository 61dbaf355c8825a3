//! The GPU's fixed state for each kind of thing in a picture.

use eframe::wgpu::{self, CompareFunction, PrimitiveTopology, VertexBufferLayout, vertex_attr_array};
use wgpu::VertexStepMode::{self, Instance, Vertex};

pub const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
pub const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth24PlusStencil8;
pub const SHADOW: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
/// Every GPU that wgpu runs on can take four samples a pixel.
pub const SAMPLES: u32 = 4;

/// The attributes are packed, in order.
const fn buffer(
    step_mode: VertexStepMode,
    attributes: &'static [wgpu::VertexAttribute],
) -> Option<VertexBufferLayout<'static>> {
    let last = attributes[attributes.len() - 1];
    Some(VertexBufferLayout { array_stride: last.offset + last.format.size(), step_mode, attributes })
}

const CORNERS: Option<VertexBufferLayout> =
    buffer(Vertex, &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Unorm8x4]);
const INSTANCES: Option<VertexBufferLayout> = buffer(
    Instance,
    &vertex_attr_array![3 => Float32x3, 4 => Float32x4, 5 => Float32x3, 6 => Unorm8x4, 7 => Uint32],
);
const UVS: Option<VertexBufferLayout> = buffer(Vertex, &vertex_attr_array![8 => Float32x2]);
const POINTS: Option<VertexBufferLayout> = buffer(Vertex, &vertex_attr_array![0 => Float32x3, 1 => Unorm8x4]);
const SEGMENTS: Option<VertexBufferLayout> =
    buffer(Instance, &vertex_attr_array![0 => Float32x3, 1 => Unorm8x4, 2 => Float32x3, 3 => Unorm8x4]);

pub struct Pipelines {
    pub uniform_layout: wgpu::BindGroupLayout,
    pub surroundings_layout: wgpu::BindGroupLayout,
    pub texture_layout: wgpu::BindGroupLayout,
    pub shadow: wgpu::RenderPipeline,
    pub sky: wgpu::RenderPipeline,
    pub ground: wgpu::RenderPipeline,
    pub grid: wgpu::RenderPipeline,
    pub opaque: wgpu::RenderPipeline,
    pub textured: wgpu::RenderPipeline,
    pub translucent: wgpu::RenderPipeline,
    pub hairline: wgpu::RenderPipeline,
    pub line: wgpu::RenderPipeline,
    pub silhouette: wgpu::RenderPipeline,
    pub outline: wgpu::RenderPipeline,
}

/// What a pipeline does with the pixels that it covers.
#[derive(Clone, Copy, PartialEq)]
enum DrawMode {
    Opaque,
    Blended,
    /// Marks the stencil, and draws nothing.
    Mask,
    /// Draws over everything, outside the mask.
    Masked,
    Shadow,
}

impl DrawMode {
    fn depth_stencil(self) -> wgpu::DepthStencilState {
        let mut face = wgpu::StencilFaceState::IGNORE;
        match self {
            Self::Mask => face.pass_op = wgpu::StencilOperation::Replace,
            Self::Masked => face.compare = CompareFunction::NotEqual,
            _ => {}
        }
        let masks = matches!(self, Self::Mask | Self::Masked);
        let bits = if masks { 0xff } else { 0 };
        wgpu::DepthStencilState {
            format: if self == Self::Shadow { SHADOW } else { DEPTH },
            depth_write_enabled: Some(matches!(self, Self::Opaque | Self::Shadow)),
            depth_compare: Some(if masks { CompareFunction::Always } else { CompareFunction::LessEqual }),
            stencil: wgpu::StencilState { front: face, back: face, read_mask: bits, write_mask: bits },
            bias: wgpu::DepthBiasState::default(),
        }
    }

    fn target(self) -> wgpu::ColorTargetState {
        wgpu::ColorTargetState {
            format: COLOR,
            blend: (self == Self::Blended).then_some(wgpu::BlendState::ALPHA_BLENDING),
            write_mask: if self == Self::Mask { wgpu::ColorWrites::empty() } else { wgpu::ColorWrites::ALL },
        }
    }
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        let module = device.create_shader_module(wgpu::include_wgsl!("scene.wgsl"));
        let ty = wgpu::BufferBindingType::Uniform;
        let uniform = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let texture = |sample_type| wgpu::BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let floats = |filterable| texture(wgpu::TextureSampleType::Float { filterable });
        let [comparison, filter] =
            [wgpu::SamplerBindingType::Comparison, wgpu::SamplerBindingType::Filtering]
                .map(wgpu::BindingType::Sampler);
        let uniform_layout = bind_group_layout(device, &[uniform]);
        let depth = texture(wgpu::TextureSampleType::Depth);
        let surroundings_layout =
            bind_group_layout(device, &[depth, comparison, floats(false), floats(true), filter]);
        let texture_layout = bind_group_layout(device, &[floats(true), filter]);

        let make = |vertex: &str,
                    fragment: &str,
                    buffers: &[Option<VertexBufferLayout>],
                    topology,
                    mode: DrawMode| {
            let own = match vertex {
                "textured_vertex" => Some(&texture_layout),
                "hairline_vertex" | "line_vertex" | "outline_vertex" => Some(&uniform_layout),
                _ => None,
            };
            let groups = [Some(&uniform_layout), Some(&surroundings_layout), own];
            let used = if mode == DrawMode::Shadow { 1 } else { 2 + usize::from(own.is_some()) };
            let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &groups[..used],
                ..Default::default()
            });
            let count = if mode == DrawMode::Shadow { 1 } else { SAMPLES };
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(vertex),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: Some(vertex),
                    buffers,
                    compilation_options: Default::default(),
                },
                primitive: wgpu::PrimitiveState { topology, ..Default::default() },
                depth_stencil: Some(mode.depth_stencil()),
                multisample: wgpu::MultisampleState { count, ..Default::default() },
                fragment: (mode != DrawMode::Shadow).then_some(wgpu::FragmentState {
                    module: &module,
                    entry_point: Some(fragment),
                    targets: &[Some(mode.target())],
                    compilation_options: Default::default(),
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        use PrimitiveTopology::{LineList, TriangleList, TriangleStrip};
        let (solids, textured) = ([CORNERS, INSTANCES], [CORNERS, INSTANCES, UVS]);
        Self {
            shadow: make("shadow_vertex", "", &solids, TriangleList, DrawMode::Shadow),
            sky: make("sky_vertex", "sky_fragment", &[], TriangleList, DrawMode::Opaque),
            ground: make("ground_vertex", "ground_fragment", &[INSTANCES], TriangleStrip, DrawMode::Opaque),
            grid: make("ground_vertex", "ground_fragment", &[INSTANCES], TriangleStrip, DrawMode::Blended),
            opaque: make("solid_vertex", "solid_fragment", &solids, TriangleList, DrawMode::Opaque),
            textured: make("textured_vertex", "textured_fragment", &textured, TriangleList, DrawMode::Opaque),
            translucent: make("solid_vertex", "solid_fragment", &solids, TriangleList, DrawMode::Blended),
            hairline: make("hairline_vertex", "tinted_fragment", &[POINTS], LineList, DrawMode::Blended),
            line: make("line_vertex", "tinted_fragment", &[SEGMENTS], TriangleStrip, DrawMode::Blended),
            silhouette: make("silhouette_vertex", "tinted_fragment", &solids, TriangleList, DrawMode::Mask),
            outline: make("outline_vertex", "tinted_fragment", &solids, TriangleList, DrawMode::Masked),
            uniform_layout,
            surroundings_layout,
            texture_layout,
        }
    }
}

fn bind_group_layout(device: &wgpu::Device, types: &[wgpu::BindingType]) -> wgpu::BindGroupLayout {
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}
