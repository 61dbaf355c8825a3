//! Triangles with colours and textures, and what can be said about them.

mod material;
mod normals;
mod primitives;
mod surface;
mod weld;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use nalgebra::{Matrix4, Vector3};
use rustc_hash::{FxHashMap, FxHasher};

pub use material::{Mapping, MeshMaterial, Texture, TextureImage, Wrap};
pub use surface::{Measures, Shell, Surface};

/// No mesh or scene with more is read. Each instance of a mesh counts.
pub const MAX_TRIANGLES: usize = 20_000_000;

/// Red, green and blue, in sRGB.
pub type Color = [u8; 3];

/// Encodes linear components, 0 to 1, as sRGB.
pub fn color_from_linear(linear: [f64; 3]) -> Color {
    linear.map(|c| {
        let encoded = if c <= 0.003_130_8 { 12.92 * c } else { 1.055 * libm::pow(c, 1.0 / 2.4) - 0.055 };
        (encoded * 255.0).round() as u8
    })
}

/// As a shot writes it: `#e0a030`.
pub fn color_to_hex([red, green, blue]: Color) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

pub fn color_to_linear(color: Color) -> [f32; 3] {
    color.map(|c| {
        let c = f32::from(c) / 255.0;
        if c <= 0.040_45 { c / 12.92 } else { libm::powf((c + 0.055) / 1.055, 2.4) }
    })
}

/// A soup of triangles. One that was read has finite vertices, all of them used, and indices in range.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub vertices: Vec<Vector3<f64>>,
    /// Anticlockwise seen from outside, if the file is to be believed.
    pub triangles: Vec<[u32; 3]>,
    /// Colours for the corners of each triangle, so that welding loses none. Empty for a mesh with no colours.
    pub colors: Vec<[Color; 3]>,
    /// The file's own normals for those corners, of unit length, or zero where it has none. Empty if it has none at all.
    pub normals: Vec<[Vector3<f32>; 3]>,
    /// One for each triangle, or empty if none has one.
    pub mappings: Vec<Option<Mapping>>,
}

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vector3<f64>,
    pub max: Vector3<f64>,
}

impl Bounds {
    /// `None` if there are no points.
    pub fn of(points: impl IntoIterator<Item = Vector3<f64>>) -> Option<Self> {
        let mut points = points.into_iter();
        let first = points.next()?;
        let grow = |b: Self, p: Vector3<f64>| Self { min: b.min.inf(&p), max: b.max.sup(&p) };
        Some(points.fold(Self { min: first, max: first }, grow))
    }

    pub fn size(&self) -> Vector3<f64> {
        self.max - self.min
    }

    pub fn center(&self) -> Vector3<f64> {
        (self.min + self.max) / 2.0
    }
}

impl Mesh {
    /// What the uncoloured part of a coloured mesh is given.
    pub const GREY: Color = [200; 3];

    /// With nothing but its shape.
    pub fn bare(vertices: Vec<Vector3<f64>>, triangles: Vec<[u32; 3]>) -> Self {
        Self { vertices, triangles, ..Self::default() }
    }

    pub fn corners(&self, triangle: usize) -> [Vector3<f64>; 3] {
        self.triangles[triangle].map(|vertex| self.vertices[vertex as usize])
    }

    /// `None` for an empty mesh.
    pub fn bounds(&self) -> Option<Bounds> {
        Bounds::of(self.vertices.iter().copied())
    }

    /// A copy under an affine map. Under a mirror the triangles are turned over, so that outside stays outside.
    pub fn transformed(&self, matrix: &Matrix4<f64>) -> Self {
        let (linear, shift) = (matrix.fixed_view::<3, 3>(0, 0).into_owned(), matrix.column(3).xyz());
        let vertices = self.vertices.iter().map(|vertex| linear * vertex + shift).collect();
        let mut mesh = Self {
            vertices,
            triangles: self.triangles.clone(),
            colors: self.colors.clone(),
            normals: self.normals_under(&linear),
            mappings: self.mappings.clone(),
        };
        if linear.determinant() < 0.0 {
            (0..mesh.triangles.len()).for_each(|triangle| mesh.turn_over(triangle));
        }
        mesh
    }

    pub fn append(&mut self, other: &Self) {
        fn join<T: Clone>(own: &mut Vec<T>, other: &[T], [before, added]: [usize; 2], absent: T) {
            if !own.is_empty() || !other.is_empty() {
                own.resize(before, absent.clone());
                own.extend_from_slice(other);
                own.resize(before + added, absent);
            }
        }
        let counts = [self.triangles.len(), other.triangles.len()];
        join(&mut self.colors, &other.colors, counts, [Self::GREY; 3]);
        join(&mut self.normals, &other.normals, counts, [Vector3::zeros(); 3]);
        join(&mut self.mappings, &other.mappings, counts, None);
        let first = self.vertices.len() as u32;
        self.vertices.extend(&other.vertices);
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|vertex| first + vertex)));
    }

    /// Some of its triangles, with their looks. Their vertices keep their order.
    pub fn part(&self, triangles: impl Iterator<Item = usize>) -> Self {
        let mut part = Self::default();
        for triangle in triangles {
            part.triangles.push(self.triangles[triangle]);
            part.colors.extend(self.colors.get(triangle));
            part.normals.extend(self.normals.get(triangle));
            part.mappings.extend(self.mappings.get(triangle).cloned());
        }
        let mut used = part.triangles.as_flattened().to_vec();
        used.sort_unstable();
        used.dedup();
        part.vertices = used.iter().map(|&vertex| self.vertices[vertex as usize]).collect();
        for vertex in part.triangles.as_flattened_mut() {
            *vertex = used.partition_point(|it| it < vertex) as u32;
        }
        part
    }

    /// Gives every corner one colour, in place of any material.
    pub fn paint(&mut self, color: Color) {
        self.colors = vec![[color; 3]; self.triangles.len()];
        self.mappings = Vec::new();
    }

    pub fn mapping(&self, triangle: usize) -> Option<&Mapping> {
        self.mappings.get(triangle)?.as_ref()
    }

    /// The triangles of each material, and those that have none, in the order in which they first come.
    pub fn by_material(&self) -> Vec<(Option<&Arc<MeshMaterial>>, Vec<usize>)> {
        let (mut parts, mut places) = (Vec::new(), FxHashMap::default());
        for triangle in 0..self.triangles.len() {
            let material = self.mapping(triangle).map(|mapping| &mapping.material);
            let place = *places.entry(material.map(Arc::as_ptr)).or_insert_with(|| {
                parts.push((material, Vec::new()));
                parts.len() - 1
            });
            parts[place].1.push(triangle);
        }
        parts
    }

    /// A hash of all but its shape. Never store it.
    pub fn look_key(&self) -> u64 {
        let mut hasher = FxHasher::default();
        (&self.colors, &self.mappings).hash(&mut hasher);
        self.normals.as_flattened().iter().flatten().for_each(|part| hasher.write_u32(part.to_bits()));
        hasher.finish()
    }

    /// The colour of the whole mesh, if it has just one.
    pub fn only_color(&self) -> Option<Color> {
        let (first, rest) = self.colors.as_flattened().split_first()?;
        rest.iter().all(|color| color == first).then_some(*first)
    }

    pub fn turn_over(&mut self, triangle: usize) {
        self.triangles[triangle].swap(1, 2);
        self.colors.get_mut(triangle).into_iter().for_each(|colors| colors.swap(1, 2));
        self.normals.get_mut(triangle).into_iter().for_each(|normals| normals.swap(1, 2));
        self.mappings.get_mut(triangle).into_iter().flatten().for_each(|mapping| mapping.uvs.swap(1, 2));
    }

    pub fn drop_unused_vertices(&mut self) {
        let mut used = vec![false; self.vertices.len()];
        self.triangles.as_flattened().iter().for_each(|&vertex| used[vertex as usize] = true);
        let mut kept = 0;
        let mut renumbered = vec![0; used.len()];
        for vertex in (0..used.len()).filter(|&vertex| used[vertex]) {
            self.vertices[kept] = self.vertices[vertex];
            renumbered[vertex] = kept as u32;
            kept += 1;
        }
        self.vertices.truncate(kept);
        for vertex in self.triangles.as_flattened_mut() {
            *vertex = renumbered[*vertex as usize];
        }
    }
}
