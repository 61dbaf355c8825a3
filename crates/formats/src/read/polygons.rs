//! Faces of any number of corners, and their triangulation.

use std::collections::BTreeSet;
use std::sync::Arc;

use earcut::Earcut;
use nalgebra::Vector3;

use crate::error::{Faulty, within_limit};
use crate::{Color, MAX_TRIANGLES, Mapping, Mesh, MeshMaterial};

/// The work of clipping ears can grow with the square of this, or worse for a face that crosses itself.
const MOST_CORNERS_OF_A_CONCAVE_FACE: usize = 10_000;

/// What OBJ, PLY and STL files hold.
#[derive(Default)]
pub struct Polygons {
    pub vertices: Vec<Vector3<f64>>,
    /// The colours of the first vertices; the rest have none. A vertex's colour overrides its face's.
    pub vertex_colors: Vec<Option<Color>>,
    pub uvs: Vec<[f32; 2]>,
    pub normals: Vec<Vector3<f32>>,
    corners: Vec<u32>,
    /// Those of the first corners; the rest have none.
    looks: Vec<CornerLook>,
    faces: Vec<Polygon>,
}

/// A corner's indices into the texture coordinates and the normals. One that is out of range counts as none.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct CornerLook {
    pub uv: Option<u32>,
    pub normal: Option<u32>,
}

struct Polygon {
    /// Where its corners end. They start where those of the face before end.
    end: u32,
    color: Option<Color>,
    textured: Option<Arc<MeshMaterial>>,
}

impl Polygons {
    pub fn add_vertex(&mut self, position: [f64; 3], color: Option<Color>) -> Faulty<()> {
        within_limit(self.vertices.len() + 1, 3 * MAX_TRIANGLES, "vertices")?;
        let [x, y, z] = position.map(super::coordinate);
        if color.is_some() {
            self.vertex_colors.resize(self.vertices.len(), None);
            self.vertex_colors.push(color);
        }
        self.vertices.push(Vector3::new(x?, y?, z?));
        Ok(())
    }

    /// There must be three corners or more, and they must be in range by the time of `triangulate`.
    pub fn add_face(&mut self, corners: &[u32], color: Option<Color>) -> Faulty<()> {
        let triangles = self.corners.len() + corners.len() - 2 * (self.faces.len() + 1);
        within_limit(triangles, MAX_TRIANGLES, "triangles")?;
        self.corners.extend(corners);
        self.faces.push(Polygon { end: self.corners.len() as u32, color, textured: None });
        Ok(())
    }

    /// Gives more to the face that was added last. `looks` has one for each of its corners.
    pub fn dress_face(&mut self, looks: &[CornerLook], textured: Option<Arc<MeshMaterial>>) {
        if let Some(face) =
            self.faces.last_mut().filter(|_| looks.iter().any(|it| *it != CornerLook::default()))
        {
            face.textured = textured;
            self.looks.resize(self.corners.len() - looks.len(), CornerLook::default());
            self.looks.extend(looks);
        }
    }

    pub fn face_count(&self) -> usize {
        self.faces.len()
    }

    pub fn triangulate(&self) -> Faulty<Mesh> {
        if self.faces.is_empty() {
            return Err(super::no_faces());
        }
        self.triangulate_some(0..self.faces.len(), &mut vec![u32::MAX; self.vertices.len()])
    }

    /// A mesh of some faces and the vertices that they use. `renumbered` is scratch space with an entry for each
    /// vertex, all of which are `u32::MAX` before and after.
    pub fn triangulate_some(
        &self,
        faces: impl Iterator<Item = usize>,
        renumbered: &mut [u32],
    ) -> Faulty<Mesh> {
        let mut mesh = Mesh::default();
        let (mut used, mut points, mut cuts) = (Vec::new(), Vec::new(), Vec::new());
        for index in faces {
            let face = &self.faces[index];
            let start = index.checked_sub(1).map_or(0, |before| self.faces[before].end);
            let corners = &self.corners[start as usize..face.end as usize];
            points.clear();
            points.extend(corners.iter().map(|&vertex| self.vertices[vertex as usize]));
            cut(&points, &mut cuts)?;
            for cut in &cuts {
                self.add_looks(&mut mesh, face, cut.map(|corner| start as usize + corner));
                let triangle = cut.map(|corner| corners[corner] as usize);
                mesh.triangles.push(triangle.map(|vertex| {
                    if renumbered[vertex] == u32::MAX {
                        renumbered[vertex] = used.len() as u32;
                        used.push(vertex);
                    }
                    renumbered[vertex]
                }));
            }
        }
        let count = |given: usize| if given > 0 { mesh.triangles.len() } else { 0 };
        mesh.colors.resize(count(mesh.colors.len()), [Mesh::GREY; 3]);
        mesh.normals.resize(count(mesh.normals.len()), [Vector3::zeros(); 3]);
        mesh.mappings.resize(count(mesh.mappings.len()), None);
        mesh.vertices = used.iter().map(|&vertex| self.vertices[vertex]).collect();
        used.iter().for_each(|&vertex| renumbered[vertex] = u32::MAX);
        Ok(mesh)
    }

    /// Those of the mesh's next triangle, which has these of all the faces' corners.
    fn add_looks(&self, mesh: &mut Mesh, face: &Polygon, corners: [usize; 3]) {
        let (before, looks) =
            (mesh.triangles.len(), corners.map(|it| self.looks.get(it).copied().unwrap_or_default()));
        let mut color = face.color;
        if let Some(material) = face.textured.clone()
            && let [Some(&a), Some(&b), Some(&c)] = looks.map(|look| self.uvs.get(look.uv? as usize))
        {
            mesh.mappings.resize(before, None);
            mesh.mappings.push(Some(Mapping { material, uvs: [a, b, c] }));
            // A texture takes the place of its material's colour, which Maya then writes as black.
            color = Some([u8::MAX; 3]);
        }
        let colors =
            corners.map(|it| self.vertex_colors.get(self.corners[it] as usize).copied().flatten().or(color));
        if colors != [None; 3] {
            mesh.colors.resize(before, [Mesh::GREY; 3]);
            mesh.colors.push(colors.map(|color| color.unwrap_or(Mesh::GREY)));
        }
        let normals = looks.map(|look| self.normals.get(look.normal? as usize).copied());
        if normals != [None; 3] {
            mesh.normals.resize(before, [Vector3::zeros(); 3]);
            mesh.normals.push(normals.map(Option::unwrap_or_default));
        }
    }
}

/// Cuts a polygon into triangles that are wound as it is, and that keep each of its edges.
pub fn cut(points: &[Vector3<f64>], triangles: &mut Vec<[usize; 3]>) -> Faulty<()> {
    triangles.clear();
    let fan = (2..points.len()).map(|corner| [0, corner - 1, corner]);
    let blade = |[a, b, c]: [usize; 3]| (points[b] - points[a]).cross(&(points[c] - points[a]));
    let normal: Vector3<f64> = fan.clone().map(blade).sum();
    // A fan is right if none of its blades folds back, and it does not wrap around its hub.
    let hub = [points.len() - 1, 0, 1];
    if normal == Vector3::zeros() || fan.clone().chain([hub]).all(|cut| blade(cut).dot(&normal) > 0.0) {
        triangles.extend(fan);
        return Ok(());
    }
    within_limit(points.len(), MOST_CORNERS_OF_A_CONCAVE_FACE, "corners in a concave face")?;
    let (u, v) = ((normal.iamax() + 1) % 3, (normal.iamax() + 2) % 3);
    let mut indices: Vec<usize> = Vec::new();
    Earcut::new().earcut(points.iter().map(|point| [point[u], point[v]]), &[], &mut indices);
    triangles.extend(indices.as_chunks::<3>().0);
    // Any three corners of a polygon, taken in its order, are wound as it is.
    triangles.iter_mut().for_each(|triangle| triangle.sort_unstable());
    if triangles.len() < points.len() - 2 {
        close_seams(points.len(), triangles);
    }
    Ok(())
}

/// Ear clipping skips corners that lie in a line, which would open a crack against the face next door.
/// The edges that it leaves unmatched form loops of no area; this fills them.
fn close_seams(corners: usize, triangles: &mut Vec<[usize; 3]>) {
    let mut unmatched: BTreeSet<(usize, usize)> =
        (0..corners).map(|from| (from, (from + 1) % corners)).collect();
    for (from, to) in triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
        if !unmatched.remove(&(from, to)) {
            unmatched.insert((to, from));
        }
    }
    while let Some((start, mut from)) = unmatched.pop_first() {
        while let Some(&(_, to)) = unmatched.range((from, 0)..(from + 1, 0)).next() {
            unmatched.remove(&(from, to));
            if to == start {
                break;
            }
            triangles.push([start, from, to]);
            from = to;
        }
    }
}
