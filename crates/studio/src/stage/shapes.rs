//! The meshes of a shot's shapes. Boxes, spheres and cylinders each share one, and so are drawn in one call.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use manyworlds_formats::{Color, Mesh, Texture};
use manyworlds_shot::{Shot, Visual, VisualShape};
use nalgebra::{Isometry3, Point3, Vector3};

use super::textures::TextureImages;
use crate::render::{Drawable, GpuMesh, GpuTexture, Rgba, Shading, Vertex, WHITE};
use crate::view::{Bounds, Ray};

pub static CUBE: LazyLock<Arc<GpuMesh>> =
    LazyLock::new(|| mesh(&VisualShape::Box { size: Vector3::repeat(2.0) }));
pub static SPHERE: LazyLock<Arc<GpuMesh>> = LazyLock::new(|| mesh(&VisualShape::Sphere { radius: 1.0 }));
static CYLINDER: LazyLock<Arc<GpuMesh>> =
    LazyLock::new(|| mesh(&VisualShape::Cylinder { radius: 1.0, height: 2.0 }));

/// The colours that moving bodies get, if they have none of their own.
const PROP_COLORS: [Color; 6] =
    [[240, 232, 216], [236, 168, 96], [124, 186, 222], [222, 138, 150], [160, 204, 150], [186, 164, 228]];
const SET_COLOR: Color = [126, 134, 150];

fn mesh(geometry: &VisualShape) -> Arc<GpuMesh> {
    let mesh = geometry.mesh();
    Arc::new(shaded(&mesh, &mesh.corner_normals(), 0..mesh.triangles.len(), false))
}

/// Some of a mesh's triangles. They are white unless they are `colored`, and have colours of their own.
fn shaded(
    mesh: &Mesh,
    normals: &[[Vector3<f32>; 3]],
    triangles: impl Iterator<Item = usize>,
    colored: bool,
) -> GpuMesh {
    let corners = |triangle: usize| {
        let (places, colors) = (mesh.corners(triangle), mesh.colors.get(triangle).filter(|_| colored));
        [0, 1, 2].map(|corner| Vertex {
            position: places[corner].cast().into(),
            normal: normals[triangle][corner].into(),
            color: colors.map_or(WHITE, |colors| opaque(colors[corner])),
        })
    };
    GpuMesh::new(triangles.flat_map(corners).collect())
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ShapeKey {
    /// The bits of its radius and height.
    Capsule([u64; 2]),
    /// Its address, which the stage's shot keeps in use, and whether it shows its file's colours.
    Mesh(usize, bool),
}

/// A mesh for each texture of a shape, and the bounds of them all.
type ShapeParts = (Vec<Arc<GpuMesh>>, Bounds);

pub struct ShapeMeshes {
    shapes: HashMap<ShapeKey, ShapeParts>,
    images: TextureImages,
}

impl ShapeMeshes {
    pub fn new(shot: &Shot, earlier: Option<&Self>) -> Self {
        let bodies = shot.bodies.iter().chain(shot.wholes().map(|(whole, _)| &whole.shown));
        let meshes = bodies.flat_map(|body| &body.visuals).filter_map(own_look);
        Self { shapes: HashMap::new(), images: TextureImages::new(meshes, earlier.map(|it| &it.images)) }
    }

    /// Adds a visual's drawables, and gives its bounds in the body's frame. A cube or a sphere that moves `alone` gets
    /// marks that show how it turns.
    pub fn add(
        &mut self,
        solids: &mut Vec<Drawable>,
        visual: &Visual,
        alone: bool,
        color: Color,
        earlier: Option<&Self>,
    ) -> Bounds {
        let unit = Bounds::around(Point3::origin(), Vector3::repeat(1.0));
        let has_own_colors = own_look(visual).is_some();
        let color = opaque(if has_own_colors { [u8::MAX; 3] } else { visual.color.unwrap_or(color) });
        let mut made = |key| {
            let parts = self.shapes.entry(key).or_insert_with(|| {
                earlier.and_then(|earlier| earlier.shapes.get(&key).cloned()).unwrap_or_else(|| {
                    let mesh = visual.geometry.mesh();
                    let bounds = Bounds::of(mesh.vertices.iter().map(|&it| it.into())).unwrap_or(unit);
                    (parts(&mesh, has_own_colors.then_some(&self.images)), bounds)
                })
            });
            (parts.clone(), Vector3::repeat(1.0), Shading::Plain)
        };
        let marked = |shading, suits: bool| if alone && suits { shading } else { Shading::Plain };
        let shared = |mesh: &Arc<GpuMesh>| (vec![mesh.clone()], unit);
        let ((meshes, bounds), scale, shading) = match &visual.geometry {
            VisualShape::Plane => (shared(&CUBE), Vector3::zeros(), Shading::Plain),
            VisualShape::Box { size } => {
                (shared(&CUBE), size / 2.0, marked(Shading::Die, size.min() > 0.99 * size.max()))
            }
            VisualShape::Sphere { radius } => {
                (shared(&SPHERE), Vector3::repeat(*radius), marked(Shading::Ball, true))
            }
            VisualShape::Cylinder { radius, height } => {
                (shared(&CYLINDER), Vector3::new(*radius, height / 2.0, *radius), Shading::Plain)
            }
            VisualShape::Capsule { radius, height } => {
                made(ShapeKey::Capsule([radius.to_bits(), height.to_bits()]))
            }
            VisualShape::Mesh(mesh) => made(ShapeKey::Mesh(Arc::as_ptr(mesh).addr(), has_own_colors)),
        };
        solids.extend(meshes.iter().map(|mesh| Drawable::new(mesh, visual.pose, scale, color, shading)));
        let corners =
            bounds.corners().map(|corner| visual.pose * Point3::from(corner.coords.component_mul(&scale)));
        Bounds::of(corners).unwrap_or(unit)
    }
}

/// A visual's mesh, if that shows its file's colours and textures.
pub fn own_look(visual: &Visual) -> Option<&Arc<Mesh>> {
    let VisualShape::Mesh(mesh) = &visual.geometry else { return None };
    (visual.color.is_none() && !mesh.colors.is_empty()).then_some(mesh)
}

/// Without `images`, it is one white part.
fn parts(mesh: &Mesh, images: Option<&TextureImages>) -> Vec<Arc<GpuMesh>> {
    let (normals, mut parts, mut plain) = (mesh.corner_normals(), Vec::new(), Vec::new());
    for (material, triangles) in mesh.by_material() {
        let Some((texture, images)) = material.and_then(|it| it.texture.as_ref()).zip(images) else {
            plain.extend(triangles);
            continue;
        };
        let corners = triangles.iter().filter_map(|&it| mesh.mapping(it)).flat_map(|mapping| mapping.uvs);
        let (uvs, &Texture { wrap, is_pixelated, .. }) =
            (corners.map(|uv| texture.place(uv)).collect(), texture);
        let texture = Some(GpuTexture { image: images.of(texture), uvs, wrap, is_pixelated });
        parts.push(GpuMesh { texture, ..shaded(mesh, &normals, triangles.into_iter(), true) });
    }
    if !plain.is_empty() {
        parts.push(shaded(mesh, &normals, plain.into_iter(), images.is_some()));
    }
    parts.into_iter().map(Arc::new).collect()
}

/// A moving body's goes by its id alone, so no other body changes it, and bodies that are numbered take turns.
pub fn default_color(id: Option<&str>) -> Color {
    id.map_or(SET_COLOR, |id| PROP_COLORS[id.bytes().map(usize::from).sum::<usize>() % PROP_COLORS.len()])
}

pub fn opaque([r, g, b]: Color) -> Rgba {
    [r, g, b, u8::MAX]
}

/// How far along a ray a solid's nearest triangle is, by the method of Möller and Trumbore, and a normal of it, of
/// any length, in the body's own frame.
pub fn hit(solid: &Drawable, body: &Isometry3<f64>, ray: &Ray) -> Option<(f64, Vector3<f64>)> {
    let pose = body * solid.pose;
    let origin = pose.inverse_transform_point(&ray.origin).coords.component_div(&solid.scale);
    let direction = pose.inverse_transform_vector(&ray.direction).component_div(&solid.scale);
    let distances = solid.mesh.vertices.chunks_exact(3).filter_map(|corners| {
        let [a, b, c] = [0, 1, 2].map(|corner| Vector3::from(corners[corner].position.map(f64::from)));
        let (first, second, offset) = (b - a, c - a, origin - a);
        let (p, q) = (direction.cross(&second), offset.cross(&first));
        let [u, v, distance] =
            [offset.dot(&p), direction.dot(&q), second.dot(&q)].map(|it| it / first.dot(&p));
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then(|| {
            let normal = first.cross(&second) * first.dot(&p).signum();
            (distance, solid.pose * normal.component_div(&solid.scale))
        })
    });
    distances.min_by(|a, b| a.0.total_cmp(&b.0))
}
