//! How bodies look.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

use nalgebra::{Isometry3, Vector3};

/// One shape of one colour, placed in its body's own frame. It need not be what collides.
#[derive(Clone, Debug)]
pub struct Visual {
    pub geometry: Geometry,
    pub pose: Isometry3<f64>,
    /// Linear red, green, blue and opacity, as in glTF: the shot's, else the mesh file's, else a default.
    pub color: [f32; 4],
}

/// In metres. Capsules and cylinders lie along Y, and a capsule's height leaves out its caps.
#[derive(Clone, Debug)]
pub enum Geometry {
    Plane,
    Sphere {
        radius: f64,
    },
    Capsule {
        radius: f64,
        height: f64,
    },
    Cylinder {
        radius: f64,
        height: f64,
    },
    Box {
        size: Vector3<f64>,
    },
    /// The same allocation for as long as the mesh is unchanged, so its address may key a cache.
    Mesh(Arc<Surface>),
}

/// Triangles, anticlockwise seen from outside. A mesh's are wound as its file has them, so draw both sides.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Surface {
    pub vertices: Vec<Vector3<f64>>,
    pub triangles: Vec<[u32; 3]>,
}

/// Facets around a round shape. Their middles lie 0.2% of the radius inside it.
const SIDES: u32 = 48;
/// Half the side of the square that stands for a plane, in metres.
const PLANE_REACH: f64 = 10.0;

impl Geometry {
    /// Primitives are closed, with shared vertices, apart from the plane, which is a 20 m square.
    pub fn surface(&self) -> Arc<Surface> {
        Arc::new(match *self {
            Self::Mesh(ref surface) => return surface.clone(),
            Self::Plane => Surface {
                vertices: [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)]
                    .map(|(x, z)| Vector3::new(x, 0.0, z) * PLANE_REACH)
                    .into(),
                triangles: vec![[0, 1, 2], [0, 2, 3]],
            },
            Self::Box { size } => cuboid(&size),
            Self::Sphere { radius } => rounded(radius, 0.0),
            Self::Capsule { radius, height } => rounded(radius, height / 2.0),
            Self::Cylinder { radius, height } => {
                lathe(&[(radius, -height / 2.0), (radius, height / 2.0)], height / 2.0)
            }
        })
    }
}

fn cuboid(size: &Vector3<f64>) -> Surface {
    const FACES: [[u32; 4]; 6] =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let corner = |bits: u32| Vector3::from_fn(|axis, _| size[axis] * (f64::from(bits >> axis & 1) - 0.5));
    Surface {
        vertices: (0..8).map(corner).collect(),
        triangles: FACES.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect(),
    }
}

/// Two half spheres, with their centres `half_height` above and below the origin.
fn rounded(radius: f64, half_height: f64) -> Surface {
    let rings = SIDES / 4;
    let upper = (0..rings).map(|ring| {
        let (sine, cosine) = libm::sincos(FRAC_PI_2 * f64::from(ring) / f64::from(rings));
        (radius * cosine, half_height + radius * sine)
    });
    let mut profile: Vec<_> = upper.clone().rev().map(|(radius, y)| (radius, -y)).chain(upper).collect();
    profile.dedup();
    lathe(&profile, half_height + radius)
}

/// Turns a rising profile of (radius, y) about Y, and closes it with points at y = ±`pole`.
fn lathe(profile: &[(f64, f64)], pole: f64) -> Surface {
    let mut vertices = vec![Vector3::y() * -pole, Vector3::y() * pole];
    for &(radius, y) in profile {
        vertices.extend((0..SIDES).map(|side| {
            let (sine, cosine) = libm::sincos(TAU * f64::from(side) / f64::from(SIDES));
            Vector3::new(radius * sine, y, radius * cosine)
        }));
    }
    let top = profile.len() as u32 - 1;
    let at = |ring: u32, side: u32| 2 + ring * SIDES + side % SIDES;
    let mut triangles = Vec::new();
    for side in 0..SIDES {
        triangles.extend([[0, at(0, side + 1), at(0, side)], [1, at(top, side), at(top, side + 1)]]);
        for ring in 0..top {
            let (low, high) = (at(ring, side), at(ring + 1, side + 1));
            triangles.extend([[low, at(ring, side + 1), high], [low, high, at(ring + 1, side)]]);
        }
    }
    Surface { vertices, triangles }
}
