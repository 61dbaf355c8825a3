//! The files that a shot names, each parsed once for each content.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use manyworlds_formats::{
    Error, ErrorKind, Files, NodeChoice, Raster, Result, SceneGraph, Skeleton, StatedSpace, TrackOptions,
    Warning, decode_raster, read_chosen_scene, read_mesh_and_space, read_skeleton, read_track,
};
use manyworlds_track::Track;
use serde::Serialize;

use crate::mesh::SharedMesh;
use crate::{LayerStart, PlayedTake, Source, TakeReader, cache};

pub struct Assets {
    /// Where and how files are read. It has read none itself.
    blank: Files,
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

/// A file as one mesh, in its own units and axes.
pub struct LoadedMesh {
    pub model: Arc<SharedMesh>,
    pub stated: StatedSpace,
}

/// A scene, with a model for each of its meshes.
pub struct LoadedScene {
    pub scene: Arc<SceneGraph>,
    pub models: Vec<Arc<SharedMesh>>,
}

impl Assets {
    pub fn new(folder: Option<&Path>, known: BTreeMap<String, Arc<[u8]>>) -> Self {
        Self { blank: folder.map(Files::in_folder).unwrap_or_default(), known, used: BTreeMap::new() }
    }

    /// Those of a shot, read by the rules of its edition.
    pub fn of(source: &Source, folder: Option<&Path>) -> Self {
        let mut assets = Self::new(folder, source.files.clone());
        assets.blank.unposed = source.is_first_edition;
        assets
    }

    pub fn mesh(&mut self, path: &str) -> Result<Arc<Loaded<LoadedMesh>>> {
        self.load(path, (), |files, warnings| {
            let (mesh, stated) = read_mesh_and_space(files, path, warnings)?;
            Ok((mesh.triangles.len(), LoadedMesh { model: SharedMesh::new(Arc::new(mesh)), stated }))
        })
    }

    pub fn scene(&mut self, path: &str, choice: &NodeChoice) -> Result<Arc<Loaded<LoadedScene>>> {
        self.load(path, choice, |files, warnings| {
            let scene = Arc::new(read_chosen_scene(files, path, choice, warnings)?);
            let triangles = scene.meshes.iter().map(|mesh| mesh.triangles.len()).sum();
            Ok((
                triangles,
                LoadedScene { models: scene.meshes.iter().cloned().map(SharedMesh::new).collect(), scene },
            ))
        })
    }

    pub fn skeleton(&mut self, path: &str, clip: Option<&str>) -> Result<Arc<Loaded<Arc<Skeleton>>>> {
        self.load(path, clip, |files, warnings| {
            let skeleton = read_skeleton(files, path, clip, warnings)?;
            // A joint's key takes about the room of a triangle.
            Ok((skeleton.joints.len() * skeleton.frames, Arc::new(skeleton)))
        })
    }

    pub fn picture(&mut self, path: &str) -> Result<Arc<Loaded<Raster>>> {
        self.load(path, (), |files, _| {
            let picture = decode_raster(path, &files.read(path)?)?;
            // A triangle takes about the room of this many pixels.
            Ok((picture.pixels.len() / 16, picture))
        })
    }

    /// A file as it is.
    pub fn bytes(&mut self, path: &str) -> Result<Arc<Loaded<Arc<[u8]>>>> {
        self.load(path, (), |files, _| Ok((0, files.read(path)?)))
    }

    /// Cleaned, and cut to a `range` of its own times.
    pub fn track(
        &mut self,
        path: &str,
        options: &TrackOptions,
        range: Option<[f64; 2]>,
    ) -> Result<Arc<Loaded<Track>>> {
        let TrackOptions { space, fps, body } = options;
        self.load(path, (space.to_standard(), fps, body, range), |files, warnings| {
            let mut rows = read_track(files, path, options, warnings)?.rows;
            let (refuse, span) = (
                |cause| Error::new(path, ErrorKind::Malformed(cause)),
                [0, rows.len() - 1].map(|at| rows[at].time),
            );
            // The slack lets in a time that was worked out from a frame's number.
            rows.retain(|row| range.is_none_or(|[from, to]| (from - 1e-9..=to + 1e-9).contains(&row.time)));
            if rows.iter().filter(|row| !row.is_blank()).count() < 2 {
                let [first, last] = span;
                return Err(refuse(format!(
                    "fewer than two rows are in the `range`: they run from {first} to {last} s"
                )));
            }
            Ok((rows.len(), Track::of(&rows).map_err(|cause| refuse(cause.to_string()))?))
        })
    }

    pub fn raster(&mut self, path: &str) -> Result<Arc<Loaded<Arc<Raster>>>> {
        self.load(path, (), |files, _| {
            let raster = decode_raster(path, &files.read(path)?)?;
            // So many pixels take about the room of a triangle.
            Ok((raster.pixels.len() / 32, Arc::new(raster)))
        })
    }

    pub fn take(
        &mut self,
        path: &str,
        start: LayerStart,
        read: TakeReader,
    ) -> Result<Arc<Loaded<Arc<PlayedTake>>>> {
        self.load(path, format!("{start:?}"), |files, _| {
            let take = read(path, files.read(path)?, start)
                .map_err(|cause| Error::new(path, ErrorKind::Unsupported(cause)))?;
            // A segment takes about the room of two triangles.
            let segments = take.bodies.iter().flat_map(|it| &it.motion).map(|(it, _)| it.segments().len());
            Ok((2 * segments.sum::<usize>(), Arc::new(take)))
        })
    }

    pub fn paths_on_disk(&self) -> Vec<PathBuf> {
        let mut files = self.afresh(self.used.clone());
        self.used.keys().for_each(|path| drop(files.read(path)));
        files.paths_on_disk()
    }

    /// Files of which none counts as read yet, so that their contents come to be those of one model.
    fn afresh(&self, known: BTreeMap<String, Arc<[u8]>>) -> Files {
        self.blank.clone().remembering(known)
    }

    /// `part` names what is taken from a file that holds several. `parse` gives a count of triangles, and the content.
    fn load<T: Send + Sync + 'static>(
        &mut self,
        path: &str,
        part: impl Serialize,
        parse: impl FnOnce(&mut Files, &mut Vec<Warning>) -> Result<(usize, T)>,
    ) -> Result<Arc<Loaded<T>>> {
        let mut files = self.afresh(self.known.clone());
        // Comparing bytes is much quicker than hashing them, and free when they are the same allocation.
        let key = cache::hash_encoded((path, part, self.blank.unposed, files.read(path)?.len()));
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
