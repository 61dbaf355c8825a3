//! Meshes, with a primitive for each material.

use std::hash::BuildHasher;
use std::sync::Arc;

use nalgebra::Vector3;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde_json::{Value, json};

use super::buffer::File;
use super::paint;
use crate::skeleton::SkinWeights;
use crate::write::rig::RigNode;
use crate::{Color, Mesh, MeshMaterial, Texture, Wrap, color_to_linear};

/// `None` if it has no triangles. `influences` has one for each vertex of a skin, and is empty otherwise.
pub fn add_mesh(file: &mut File, name: &str, mesh: &Mesh, influences: &[SkinWeights]) -> Option<usize> {
    MeshWriter { name, whole: None, mesh, normals: mesh.corner_normals(), influences }.add(file)
}

/// The same for a node's. The pieces of a fractured body share their materials with it and with each other.
pub fn add_mesh_of(file: &mut File, node: &RigNode, mesh: &Mesh) -> Option<usize> {
    let (name, whole) = (&node.name, node.whole.as_deref());
    MeshWriter { name, whole, mesh, normals: mesh.corner_normals(), influences: &[] }.add(file)
}

struct MeshWriter<'a> {
    name: &'a str,
    whole: Option<&'a str>,
    mesh: &'a Mesh,
    normals: Vec<[Vector3<f32>; 3]>,
    influences: &'a [SkinWeights],
}

impl MeshWriter<'_> {
    fn add(&self, file: &mut File) -> Option<usize> {
        self.mesh.triangles.first()?;
        let parts = self.mesh.by_material().into_iter();
        let primitives =
            Vec::from_iter(parts.map(|(material, triangles)| self.primitive(file, material, &triangles)));
        Some(file.push("meshes", json!({ "name": self.name, "primitives": primitives })))
    }

    fn material(
        &self,
        file: &mut File,
        color: Option<Color>,
        texture: Option<&Texture>,
        is_inner: bool,
    ) -> usize {
        let Some(whole) = self.whole else { return add_material(file, self.name, color, texture) };
        let name = if is_inner { format!("{whole} {}", MeshMaterial::INNER) } else { whole.into() };
        let key = (name, color, FxBuildHasher.hash_one(texture));
        let known = file.shared_materials.get(&key).copied();
        let index = known.unwrap_or_else(|| add_material(file, &key.0, color, texture));
        file.shared_materials.insert(key, index);
        index
    }

    fn primitive(&self, file: &mut File, material: Option<&Arc<MeshMaterial>>, triangles: &[usize]) -> Value {
        let mesh = self.mesh;
        let imported = material.and_then(|it| it.imported).filter(|&index| index < file.imported_materials);
        let texture = material.and_then(|it| it.texture.as_ref()).filter(|_| imported.is_none());
        let is_inner = material.is_some_and(|it| it.is_inner());
        let has_uvs =
            texture.is_some() || is_inner || imported.is_some() && material.is_some_and(|it| it.has_uvs);
        let colors_of = |triangle: usize| mesh.colors.get(triangle).copied().unwrap_or([Mesh::GREY; 3]);
        let first_color = colors_of(triangles[0])[0];
        let is_one_color =
            imported.is_some() || triangles.iter().all(|&it| colors_of(it) == [first_color; 3]);

        // Corners that agree in everything become one vertex.
        let (mut known, mut indices) = (FxHashMap::default(), Vec::new());
        let (mut positions, mut normals, mut colors, mut uvs) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let (mut joints, mut weights) = (Vec::new(), Vec::new());
        for (triangle, corner) in triangles.iter().flat_map(|&triangle| (0..3).map(move |it| (triangle, it)))
        {
            let (vertex, normal) =
                (mesh.triangles[triangle][corner] as usize, self.normals[triangle][corner]);
            let color = (!is_one_color).then(|| colors_of(triangle)[corner]);
            let uv = mesh.mapping(triangle).filter(|_| has_uvs).map(|mapping| mapping.uvs[corner]);
            let uv = uv.map(|uv| texture.map_or(uv, |texture| texture.place(uv)));
            let key = (vertex, normal.map(f32::to_bits), color, uv.map(|uv| uv.map(f32::to_bits)));
            indices.push(*known.entry(key).or_insert_with(|| {
                positions.push(<[f32; 3]>::from(mesh.vertices[vertex].cast::<f32>()));
                normals.push(<[f32; 3]>::from(normal));
                colors.extend(color.map(color_to_linear));
                uvs.extend(uv);
                joints.extend(self.influences.get(vertex).map(|influence| influence.joints));
                weights.extend(self.influences.get(vertex).map(|influence| influence.weights));
                positions.len() as u32 - 1
            }));
        }
        let mut attributes =
            json!({ "POSITION": file.attribute(&positions), "NORMAL": file.attribute(&normals) });
        if !colors.is_empty() {
            attributes["COLOR_0"] = file.attribute(&colors).into();
        }
        if !uvs.is_empty() {
            attributes["TEXCOORD_0"] = file.attribute(&uvs).into();
        }
        if !joints.is_empty() {
            attributes["JOINTS_0"] = file.joints(&joints).into();
            attributes["WEIGHTS_0"] = file.attribute(&weights).into();
        }
        let color = is_one_color.then_some(first_color);
        let material = imported.unwrap_or_else(|| self.material(file, color, texture, is_inner));
        json!({ "attributes": attributes, "indices": file.indices(&indices), "material": material })
    }
}

fn add_material(file: &mut File, name: &str, color: Option<Color>, texture: Option<&Texture>) -> usize {
    let index = paint::add_material(file, name, color.unwrap_or([u8::MAX; 3]));
    if let Some(texture) = texture {
        let base = json!({ "index": add_texture(file, texture) });
        let material = &mut file.json["materials"][index];
        material["pbrMetallicRoughness"]["baseColorTexture"] = base;
        if texture.is_cut_out {
            material["alphaMode"] = "MASK".into();
        }
    }
    index
}

fn add_texture(file: &mut File, texture: &Texture) -> usize {
    let [across, down] =
        texture.wrap.map(|wrap| Wrap::IN_GLTF.into_iter().find(|it| it.0 == wrap).map(|it| it.1));
    let mut sampler = json!({ "wrapS": across, "wrapT": down });
    if texture.is_pixelated {
        sampler["magFilter"] = Texture::NEAREST_IN_GLTF.into();
    }
    let texture = json!({ "source": file.image(&texture.image), "sampler": file.push("samplers", sampler) });
    file.push("textures", texture)
}
