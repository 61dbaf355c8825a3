//! The mesh and scene files that a shot names, each parsed once for each content.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use manyworlds_formats::{Files, Result, Scene, Warning, read_mesh, read_scene};

use crate::cache;
use crate::mesh::Model;

pub struct Assets {
    folder: Option<PathBuf>,
    /// Files that need not be read from the folder.
    known: BTreeMap<String, Arc<[u8]>>,
    /// Every file that has been read, by its path.
    pub used: BTreeMap<String, Arc<[u8]>>,
}

/// What a file holds, and the bytes that it came from: its own, and those of the files that it refers to.
pub struct Loaded<T> {
    pub content: T,
    pub warnings: Vec<Warning>,
    files: BTreeMap<String, Arc<[u8]>>,
}

/// A scene, with a model for each of its meshes.
pub struct Staged {
    pub scene: Arc<Scene>,
    pub models: Vec<Arc<Model>>,
}

impl Assets {
    pub fn new(folder: Option<&Path>, known: BTreeMap<String, Arc<[u8]>>) -> Self {
        Self { folder: folder.map(PathBuf::from), known, used: BTreeMap::new() }
    }

    pub fn mesh(&mut self, path: &str) -> Result<Arc<Loaded<Arc<Model>>>> {
        self.load(path, |files, warnings| {
            let mesh = read_mesh(files, path, warnings)?;
            Ok((mesh.triangles.len(), Model::new(Arc::new(mesh))))
        })
    }

    pub fn scene(&mut self, path: &str) -> Result<Arc<Loaded<Staged>>> {
        self.load(path, |files, warnings| {
            let scene = Arc::new(read_scene(files, path, warnings)?);
            let triangles = scene.meshes.iter().map(|mesh| mesh.triangles.len()).sum();
            Ok((triangles, Staged { models: scene.meshes.iter().cloned().map(Model::new).collect(), scene }))
        })
    }

    pub fn paths_on_disk(&self) -> Vec<PathBuf> {
        let mut files = self.afresh(self.used.clone());
        self.used.keys().for_each(|path| drop(files.read(path)));
        files.paths_on_disk()
    }

    /// Files of which none counts as read yet, so that their contents come to be those of one model.
    fn afresh(&self, known: BTreeMap<String, Arc<[u8]>>) -> Files {
        self.folder.as_ref().map(Files::in_folder).unwrap_or_default().remembering(known)
    }

    /// `parse` gives a count of triangles, and the content.
    fn load<T: Send + Sync + 'static>(
        &mut self,
        path: &str,
        parse: impl FnOnce(&mut Files, &mut Vec<Warning>) -> Result<(usize, T)>,
    ) -> Result<Arc<Loaded<T>>> {
        let mut files = self.afresh(self.known.clone());
        // Comparing bytes is much quicker than hashing them, and free when they are the same allocation.
        let key = cache::hash((path, files.read(path)?.len()));
        let mut unchanged = |(path, old): (&String, &Arc<[u8]>)| {
            files.read(path).is_ok_and(|new| Arc::ptr_eq(&new, old) || new == *old)
        };
        let loaded = match cache::get::<Loaded<T>>(key).filter(|it| it.files.iter().all(&mut unchanged)) {
            Some(loaded) => loaded,
            None => {
                self.known.extend(files.contents().clone());
                let (mut files, mut warnings) = (self.afresh(self.known.clone()), Vec::new());
                let (triangles, content) = parse(&mut files, &mut warnings)?;
                cache::put(key, triangles, Loaded { content, warnings, files: files.contents().clone() })
            }
        };
        self.known.extend(loaded.files.clone());
        self.used.extend(loaded.files.clone());
        Ok(loaded)
    }
}
