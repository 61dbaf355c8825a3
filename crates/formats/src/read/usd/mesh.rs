//! A Mesh prim's faces as triangles, with their normals, colours and places in textures.

use std::rc::Rc;

use nalgebra::Vector3;

use super::layer::UsdValue;
use super::look::PreviewLook;
use super::prim::Prim;
use super::stage::UsdStage;
use crate::error::{Faulty, within_limit};
use crate::read::check_coordinates;
use crate::read::polygons::cut;
use crate::read::text::quoted;
use crate::{Color, MAX_TRIANGLES, Mapping, Mesh, color_from_linear};

/// What covers a mesh.
pub struct MeshCover {
    pub look: Rc<PreviewLook>,
    /// Its GeomSubsets, each with a look of its own.
    pub subsets: Vec<(Rc<Prim>, Rc<PreviewLook>)>,
    /// The `displayColor` of the prims above it.
    pub color: Option<Color>,
}

impl MeshCover {
    fn looks(&self) -> impl Iterator<Item = &Rc<PreviewLook>> {
        [&self.look].into_iter().chain(self.subsets.iter().map(|subset| &subset.1))
    }

    /// Equal for prims that give the same mesh, and found without decoding any array.
    pub fn identity(&self, prim: &Prim) -> Faulty<Vec<u64>> {
        let mut identity = Vec::from_iter(self.looks().map(|look| Rc::as_ptr(look).addr() as u64));
        identity.extend(self.color.iter().flatten().map(|&channel| u64::from(channel)));
        let own =
            ["points", "faceVertexCounts", "faceVertexIndices", "holeIndices", "orientation", "normals"];
        let primvars =
            self.looks().flat_map(|look| [&*look.color_primvar, &*look.uv_primvar]).chain(["normals"]);
        let primvars =
            primvars.flat_map(|name| [format!("primvars:{name}"), format!("primvars:{name}:indices")]);
        let own = own.map(String::from).into_iter().chain(primvars).map(|name| (prim, name));
        for (prim, name) in own.chain(self.subsets.iter().map(|subset| (&*subset.0, "indices".into()))) {
            identity.extend(prim.attribute(&name)?.map_or([0; 2], |it| it.identity()));
            identity.push(varies_by(prim, &name)?.map_or(0, |it| it as u64 + 1));
        }
        Ok(identity)
    }
}

/// A corner's face, its point, and its place among the corners of all faces.
type FaceVertex = [usize; 3];

/// Values that lie over a mesh.
struct Primvar {
    values: Rc<UsdValue>,
    indices: Option<Rc<UsdValue>>,
    /// Which of a corner's three numbers picks its value. `None` if all have the same.
    varies_by: Option<usize>,
}

/// [`Primvar::varies_by`] for an attribute, by its interpolation.
fn varies_by(prim: &Prim, name: &str) -> Faulty<Option<usize>> {
    Ok(match prim.note_on(name, "interpolation")?.as_deref() {
        Some("uniform") => Some(0),
        Some("vertex" | "varying") => Some(1),
        Some("faceVarying") => Some(2),
        None if name == "normals" => Some(1),
        _ => None,
    })
}

impl Primvar {
    /// `counts` are those of faces, points and corners. One that does not fit them is left out, with a warning.
    fn read(
        stage: &mut UsdStage,
        prim: &Prim,
        name: &str,
        width: usize,
        counts: FaceVertex,
    ) -> Faulty<Option<Self>> {
        let Some(values) = prim.value(name)?.filter(|it| !it.numbers().is_empty()) else { return Ok(None) };
        let indices = prim.value(&format!("{name}:indices"))?;
        let varies_by = varies_by(prim, name)?;
        let different = values.numbers().len() / width;
        let length = indices.as_ref().map_or(different, |it| it.numbers().len());
        let mut picked = indices.iter().flat_map(|it| it.numbers());
        if length < varies_by.map_or(1, |it| counts[it])
            || !picked.all(|it| (0.0..different as f64).contains(it))
        {
            stage.note(format!("a mesh's {} was ignored, since it does not fit the mesh", quoted(name)));
            return Ok(None);
        }
        Ok(Some(Self { values, indices, varies_by }))
    }

    fn at<const N: usize>(&self, corner: FaceVertex) -> [f64; N] {
        let index = self.varies_by.map_or(0, |it| corner[it]);
        let index = self.indices.as_ref().map_or(index, |it| it.numbers()[index] as usize);
        self.values.numbers().as_chunks().0[index]
    }
}

/// A look, with the primvars that it reads.
struct BoundLook<'a> {
    look: &'a PreviewLook,
    /// That of all its corners, if `colors` has none.
    color: Option<Color>,
    colors: Option<Primvar>,
    uvs: Option<Primvar>,
}

impl<'a> BoundLook<'a> {
    fn new(
        stage: &mut UsdStage,
        prim: &Prim,
        look: &'a PreviewLook,
        above: Option<Color>,
        counts: FaceVertex,
    ) -> Faulty<Self> {
        let uvs = Primvar::read(stage, prim, &format!("primvars:{}", look.uv_primvar), 2, counts)?;
        let mut colors = match look.color {
            Some(_) => None,
            None => Primvar::read(stage, prim, &format!("primvars:{}", look.color_primvar), 3, counts)?,
        };
        let constant = colors.take_if(|it| it.varies_by.is_none()).map(|it| color_from_linear(it.at([0; 3])));
        Ok(Self { look, color: look.color.or(constant).or(above), colors, uvs })
    }

    fn color(&self, corner: FaceVertex) -> Color {
        self.colors.as_ref().map_or(self.color.unwrap_or(Mesh::GREY), |it| color_from_linear(it.at(corner)))
    }

    fn mapping(&self, corners: [FaceVertex; 3]) -> Option<Mapping> {
        let place =
            |[right, up]: [f64; 2]| [right, 1.0 - up].map(|it| if it.abs() < 1e30 { it as f32 } else { 0.0 });
        let uvs = self.uvs.as_ref().map(|uvs| corners.map(|corner| place(uvs.at(corner))))?;
        Some(Mapping { material: self.look.material.clone(), uvs })
    }
}

/// A subdivision surface is read as its cage. The mesh may have no triangles.
pub fn read(stage: &mut UsdStage, prim: &Prim, cover: &MeshCover) -> Faulty<Mesh> {
    let array = |name: &str| prim.value(name).map(|it| it.unwrap_or_else(|| Rc::new(UsdValue::Other)));
    let (points, sizes, indices) =
        (array("points")?, array("faceVertexCounts")?, array("faceVertexIndices")?);
    let (points, sizes, indices) = (points.numbers(), sizes.numbers(), indices.numbers());
    if points.is_empty() {
        return Ok(Mesh::default());
    }
    check_coordinates(points)?;
    let vertices = Vec::from_iter(points.as_chunks::<3>().0.iter().map(|&point| Vector3::from(point)));
    let is_whole = sizes.iter().all(|&size| size >= 0.0 && size.fract() == 0.0);
    ensure!(
        is_whole && sizes.iter().sum::<f64>() == indices.len() as f64,
        "its `faceVertexCounts` do not add up to its {} `faceVertexIndices`",
        indices.len()
    );
    if let Some(index) = indices.iter().find(|it| !(0.0..vertices.len() as f64).contains(it)) {
        bail!("a face has point {index}, and there are only {}", vertices.len());
    }
    within_limit(
        sizes.iter().map(|&size| (size as usize).saturating_sub(2)).sum(),
        MAX_TRIANGLES,
        "triangles",
    )?;

    let counts = [sizes.len(), vertices.len(), indices.len()];
    let looks = cover.looks().map(|look| BoundLook::new(stage, prim, look, cover.color, counts));
    let looks = looks.collect::<Faulty<Vec<_>>>()?;
    let face_looks = face_looks(prim, cover, sizes.len())?;
    let normals = match Primvar::read(stage, prim, "primvars:normals", 3, counts)? {
        None => Primvar::read(stage, prim, "normals", 3, counts)?,
        given => given,
    };
    let has_colors = looks.iter().any(|look| look.color.is_some() || look.colors.is_some());
    let has_uvs = looks.iter().any(|look| look.uvs.is_some());
    let is_left_handed = prim.word("orientation")?.as_deref() == Some("leftHanded");

    let mut mesh = Mesh::bare(vertices, Vec::new());
    let (mut end, mut polygon, mut cuts) = (0, Vec::new(), Vec::new());
    for (face, (&size, look)) in sizes.iter().zip(face_looks).enumerate() {
        let start = end;
        end += size as usize;
        let Some(look) = look.filter(|_| size >= 3.0).map(|it| &looks[it]) else { continue };
        if size == 3.0 {
            cuts.clear();
            cuts.push([0, 1, 2]);
        } else {
            polygon.clear();
            polygon.extend(indices[start..end].iter().map(|&point| mesh.vertices[point as usize]));
            cut(&polygon, &mut cuts)?;
        }
        for &[a, b, c] in &cuts {
            let wound = if is_left_handed { [a, c, b] } else { [a, b, c] };
            let corners = wound.map(|it| [face, indices[start + it] as usize, start + it]);
            mesh.triangles.push(corners.map(|corner| corner[1] as u32));
            mesh.colors.extend(has_colors.then(|| corners.map(|corner| look.color(corner))));
            mesh.mappings.extend(has_uvs.then(|| look.mapping(corners)));
            mesh.normals.extend(normals.as_ref().map(|it| corners.map(|corner| unit(it.at(corner)))));
        }
    }
    mesh.drop_unused_vertices();
    Ok(mesh)
}

/// For each face, the place of its look among the cover's. A hole has none.
fn face_looks(prim: &Prim, cover: &MeshCover, faces: usize) -> Faulty<Vec<Option<usize>>> {
    let mut looks = vec![Some(0); faces];
    let subsets = cover.subsets.iter().zip(1..).map(|(subset, look)| (&*subset.0, "indices", Some(look)));
    for (prim, name, look) in subsets.chain([(prim, "holeIndices", None)]) {
        for &face in prim.value(name)?.iter().flat_map(|it| it.numbers()).filter(|&&face| face >= 0.0) {
            looks.get_mut(face as usize).into_iter().for_each(|it| *it = look);
        }
    }
    Ok(looks)
}

fn unit([x, y, z]: [f64; 3]) -> Vector3<f32> {
    let length = (x * x + y * y + z * z).sqrt();
    let scale = if length.is_normal() { length.recip() } else { return Vector3::zeros() };
    Vector3::new((x * scale) as f32, (y * scale) as f32, (z * scale) as f32)
}
