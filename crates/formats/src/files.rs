//! The files that a shot refers to, on disk or carried in a store.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{Error, ErrorKind, Result, composed};

/// No larger file is read.
pub const MAX_FILE_BYTES: usize = 2_000_000_000;

/// Resolves paths to bytes, and keeps all that it has served. A clone shares those bytes.
///
/// Paths are relative to one folder, or absolute, with either kind of slash. What is read through
/// [`Files::in_folder`] can be read again from [`Files::embedded`] of its [`Files::contents`].
#[derive(Clone, Default)]
pub struct Files {
    /// Whether glTF meshes are read as they are stored, without their skins and morph weights.
    pub unposed: bool,
    folder: Option<PathBuf>,
    contents: BTreeMap<String, Arc<[u8]>>,
    earlier: BTreeMap<String, Arc<[u8]>>,
}

impl Files {
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..Self::default() }
    }

    /// The folder that holds `file`, and the path of `file` within it.
    pub fn beside(file: &Path) -> (Self, String) {
        let name = file.file_name().unwrap_or(file.as_os_str()).to_string_lossy().into_owned();
        (Self::in_folder(file.parent().unwrap_or(Path::new(""))), name)
    }

    /// These files and no others. The disk is never touched.
    pub fn embedded<B: Into<Arc<[u8]>>>(contents: impl IntoIterator<Item = (String, B)>) -> Self {
        let contents = contents.into_iter().map(|(path, bytes)| (tidy(&path), bytes.into())).collect();
        Self { contents, ..Self::default() }
    }

    /// Serves these, the `contents` of an earlier reading, in place of the disk. Each counts as read only
    /// once it is asked for.
    pub fn remembering(self, earlier: BTreeMap<String, Arc<[u8]>>) -> Self {
        Self { earlier, ..self }
    }

    /// Every file that has been read or embedded, by its path.
    pub fn contents(&self) -> &BTreeMap<String, Arc<[u8]>> {
        &self.contents
    }

    /// Where on disk the contents came from: the inputs that no output may overwrite.
    pub fn paths_on_disk(&self) -> Vec<PathBuf> {
        self.folder.iter().flat_map(|folder| self.contents.keys().map(|path| locate(folder, path))).collect()
    }

    /// A file is read from disk once; later calls give the same bytes.
    pub fn read(&mut self, path: &str) -> Result<Arc<[u8]>> {
        if has_scheme(path) {
            return Err(Error::new(path, ErrorKind::NotLocal));
        }
        let key = tidy(path);
        if let Some(bytes) = self.contents.get(&key) {
            return Ok(bytes.clone());
        }
        let bytes = match (self.earlier.get(&key), &self.folder) {
            (Some(bytes), _) => bytes.clone(),
            (None, Some(folder)) => {
                read_file(&locate(folder, &key), MAX_FILE_BYTES).map_err(|cause| Error::new(path, cause))?
            }
            (None, None) => return Err(Error::new(path, ErrorKind::Missing)),
        };
        self.contents.insert(key, bytes.clone());
        Ok(bytes)
    }

    /// Reads a file that the file `from` refers to, if `accept` holds for its bytes. One that is turned down is
    /// not kept, so that a model cannot smuggle an unrelated file into a store by calling it a texture.
    pub(crate) fn read_referred(
        &mut self,
        from: &str,
        reference: &str,
        accept: impl Fn(&[u8]) -> bool,
    ) -> Result<Arc<[u8]>> {
        let reference = reference.replace('\\', "/");
        // A user may name a network share, but a model may not: Windows would log in to it.
        if has_scheme(&reference) || reference.starts_with("//") {
            return Err(Error::new(reference, ErrorKind::NotLocal));
        }
        self.read_accepted(&referred_path(from, &reference), accept)
    }

    /// The same, by its own path.
    pub(crate) fn read_accepted(&mut self, path: &str, accept: impl Fn(&[u8]) -> bool) -> Result<Arc<[u8]>> {
        let path = tidy(path);
        let is_new = !self.contents.contains_key(&path);
        let bytes = self.read(&path)?;
        if accept(&bytes) {
            return Ok(bytes);
        }
        if is_new {
            self.contents.remove(&path);
        }
        Err(Error::new(path, ErrorKind::Malformed("it is not the kind of file that is called for".into())))
    }
}

impl std::fmt::Debug for Files {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Files").field("folder", &self.folder).field("paths", &self.contents.keys()).finish()
    }
}

/// Whether two paths name one file, however they are spelled or linked. Only its folder need exist.
pub fn same_file(a: &Path, b: &Path) -> bool {
    let resolve = |path: &Path| {
        let to_be = || Some(fs::canonicalize(folder_of(path)).ok()?.join(path.file_name()?));
        fs::canonicalize(path).ok().or_else(to_be)
    };
    resolve(a).is_some_and(|a| Some(a) == resolve(b))
}

/// The path with its name's last run of `#` made into a frame's number, or `None` if the name has no `#`.
pub fn numbered(path: &Path, number: i64) -> Option<PathBuf> {
    let (before, after) = path.file_name()?.to_str()?.rsplit_once('#')?;
    let start = before.trim_end_matches('#');
    let width = before.len() - start.len() + 1;
    Some(path.with_file_name(format!("{start}{number:0width$}{after}")))
}

/// The numbers for which [`numbered`] gives a file that is there, rising.
pub fn numbers_on_disk(path: &Path) -> Vec<i64> {
    let number_of = |entry: fs::DirEntry| {
        let (before, after) = path.file_name()?.to_str()?.rsplit_once('#')?;
        let name = entry.file_name();
        let number =
            name.to_str()?.strip_prefix(before.trim_end_matches('#'))?.strip_suffix(after)?.parse().ok()?;
        (numbered(path, number)?.file_name()? == name).then_some(number)
    };
    let mut numbers =
        Vec::from_iter(fs::read_dir(folder_of(path)).into_iter().flatten().flatten().filter_map(number_of));
    numbers.sort_unstable();
    numbers
}

/// The path of a file that the file `from` refers to.
pub(crate) fn referred_path(from: &str, reference: &str) -> String {
    let is_absolute = reference.starts_with(['/', '\\']) || reference.get(1..2) == Some(":");
    match tidy(from).rsplit_once('/') {
        Some((folder, _)) if !is_absolute => tidy(&format!("{folder}/{reference}")),
        _ => tidy(reference),
    }
}

/// Without any part that a later `..` undoes. That may be another file, where there are links.
pub(crate) fn without_detours(path: &str) -> String {
    let (path, mut parts) = (tidy(path), Vec::new());
    for part in path.split('/') {
        match parts.last() {
            Some(&last) if part == ".." && !["", ".."].contains(&last) => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// The last part of a path that was written on any system.
pub(crate) fn without_folders(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// The current folder, for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// A single letter before the colon is a Windows drive.
fn has_scheme(path: &str) -> bool {
    path.split_once("://").is_some_and(|(scheme, _)| scheme.len() > 1 && !scheme.contains(['/', '\\']))
}

/// One spelling for a path. `..` stays, since what it means depends on links.
fn tidy(path: &str) -> String {
    let path = path.replace('\\', "/");
    path.split('/').filter(|part| *part != ".").collect::<Vec<_>>().join("/")
}

/// Files made on Windows or macOS often refer to each other in another letter case, or with accents composed
/// in another way. Each part of the path that is not there stands for the only entry that differs just so.
fn locate(folder: &Path, path: &str) -> PathBuf {
    let folded = |name: &OsStr| composed(&name.to_string_lossy().to_lowercase());
    let step = |above: PathBuf, part: &OsStr| {
        let exact = above.join(part);
        if exact.exists() {
            return Some(exact);
        }
        let entries = fs::read_dir(folder_of(&exact)).ok()?.flatten().map(|entry| entry.file_name());
        let mut matches = entries.filter(|name| folded(name) == folded(part));
        matches.next().filter(|_| matches.next().is_none()).map(|name| above.join(name))
    };
    let exact = folder.join(path);
    if exact.exists() { exact } else { Path::new(path).iter().try_fold(folder.into(), step).unwrap_or(exact) }
}

/// An ordinary file of at most `limit` bytes, by its exact path.
pub fn read_file(path: &Path, limit: usize) -> Result<Arc<[u8]>, ErrorKind> {
    // Asked before opening, since opening a pipe blocks, and a device never ends.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(ErrorKind::Unsupported("it is not an ordinary file".into()));
    }
    if metadata.len() > limit as u64 {
        return Err(ErrorKind::TooLarge { limit, what: "bytes" });
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(bytes.into())
}
