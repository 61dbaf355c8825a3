#![allow(unused_variables)]
use crate::{Files, Mesh, Result, Scene, Warning};
pub(crate) mod gltf {
    #[derive(Debug)]
    pub struct Source;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MeshFormat {
    Gltf,
    Obj,
    Ply,
    Stl,
}

impl MeshFormat {
    /// In lower case, without the dot.
    pub const EXTENSIONS: [&str; 5] = ["glb", "gltf", "obj", "ply", "stl"];

    /// By the extension, in any letter case.
    pub fn of(path: impl AsRef<std::path::Path>) -> Option<Self> {
        todo!()
    }
}

/// Reads any of the [`MeshFormat`]s as one mesh with at least one triangle, in the file's own units and axes.
/// A scene's node transforms are applied.
pub fn read_mesh(files: &mut Files, path: &str, warnings: &mut Vec<Warning>) -> Result<Mesh> {
    todo!()
}

/// Reads any of the [`MeshFormat`]s as a scene. An OBJ file gives a node for each object, and an STL or PLY file one node.
pub fn read_scene(files: &mut Files, path: &str, warnings: &mut Vec<Warning>) -> Result<Scene> {
    todo!()
}
