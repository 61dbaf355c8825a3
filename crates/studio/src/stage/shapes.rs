//! The meshes of a shot's shapes. Boxes, spheres and cylinders each share one, and so are drawn in one call.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use manyworlds_formats::Color;
use manyworlds_shot::{Visual, VisualShape};
use nalgebra::{Isometry3, Point3, Vector3};

use crate::render::{Drawable, GpuMesh, Rgba, Shading, WHITE};
use crate::view::{Bounds, Ray};

pub static CUBE: LazyLock<Arc<GpuMesh>> =
    LazyLock::new(|| mesh(&VisualShape::Box { size: Vector3::repeat(2.0) }));
pub static SPHERE: LazyLock<Arc<GpuMesh>> = LazyLock::new(|| mesh(&VisualShape::Sphere { radius: 1.0 }));
static CYLINDER: LazyLock<Arc<GpuMesh>> =
    LazyLock::new(|| mesh(&VisualShape::Cylinder { radius: 1.0, height: 2.0 }));

/// The colours that moving bodies get in turn, if they have none of their own.
const PROP_COLORS: [Color; 6] =
    [[240, 232, 216], [236, 168, 96], [124, 186, 222], [222, 138, 150], [160, 204, 150], [186, 164, 228]];
const SET_COLOR: Color = [126, 134, 150];

fn mesh(geometry: &VisualShape) -> Arc<GpuMesh> {
    Arc::new(GpuMesh::shaded(&geometry.mesh()))
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ShapeKey {
    /// The bits of its radius and height.
    Capsule([u64; 2]),
    /// Its address, which the stage's shot keeps in use, and whether it shows its file's colours.
    Mesh(usize, bool),
}

#[derive(Default)]
pub struct ShapeMeshes(HashMap<ShapeKey, (Arc<GpuMesh>, Bounds)>);

impl ShapeMeshes {
    /// A visual's drawable, and its bounds in the body's frame. A cube or a sphere that moves `alone` gets marks
    /// that show how it turns.
    pub fn solid(
        &mut self,
        visual: &Visual,
        alone: bool,
        color: Color,
        earlier: Option<&Self>,
    ) -> (Drawable, Bounds) {
        let unit = Bounds::around(Point3::origin(), Vector3::repeat(1.0));
        let has_own_colors = visual.color.is_none()
            && matches!(&visual.geometry, VisualShape::Mesh(mesh) if !mesh.colors.is_empty());
        let color = opaque(if has_own_colors { [u8::MAX; 3] } else { visual.color.unwrap_or(color) });
        let mut made = |key| {
            let shape = self.0.entry(key).or_insert_with(|| {
                earlier.and_then(|earlier| earlier.0.get(&key).cloned()).unwrap_or_else(|| {
                    let mesh = visual.geometry.mesh();
                    let mut shaded = GpuMesh::shaded(&mesh);
                    if !has_own_colors {
                        shaded.vertices.iter_mut().for_each(|it| it.color = WHITE);
                    }
                    (Arc::new(shaded), Bounds::of(mesh.vertices.iter().map(|&it| it.into())).unwrap_or(unit))
                })
            });
            (shape.clone(), Vector3::repeat(1.0), Shading::Plain)
        };
        let marked = |shading, suits: bool| if alone && suits { shading } else { Shading::Plain };
        let ((mesh, bounds), scale, shading) = match &visual.geometry {
            VisualShape::Plane => ((CUBE.clone(), unit), Vector3::zeros(), Shading::Plain),
            VisualShape::Box { size } => {
                ((CUBE.clone(), unit), size / 2.0, marked(Shading::Die, size.min() > 0.99 * size.max()))
            }
            VisualShape::Sphere { radius } => {
                ((SPHERE.clone(), unit), Vector3::repeat(*radius), marked(Shading::Ball, true))
            }
            VisualShape::Cylinder { radius, height } => {
                ((CYLINDER.clone(), unit), Vector3::new(*radius, height / 2.0, *radius), Shading::Plain)
            }
            VisualShape::Capsule { radius, height } => {
                made(ShapeKey::Capsule([radius.to_bits(), height.to_bits()]))
            }
            VisualShape::Mesh(mesh) => made(ShapeKey::Mesh(Arc::as_ptr(mesh).addr(), has_own_colors)),
        };
        let corners =
            bounds.corners().map(|corner| visual.pose * Point3::from(corner.coords.component_mul(&scale)));
        (Drawable::new(&mesh, visual.pose, scale, color, shading), Bounds::of(corners).unwrap_or(unit))
    }
}

/// `turn` is the body's place among those that move.
pub fn default_color(turn: Option<usize>) -> Color {
    turn.map_or(SET_COLOR, |turn| PROP_COLORS[turn % PROP_COLORS.len()])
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
