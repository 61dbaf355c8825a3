//! Keeps what is slow to make from a large mesh on disk, from one run to the next.
//!
//! Nothing here reports a failure. A file that cannot be read, trusted or written costs only the time to make its
//! contents again.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bincode::config::{Config, legacy};
use manyworlds_formats::{Mesh, read_file, write_whole};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

/// The version of the preparation, which is part of every key. It is the hash of some prepared meshes, so a test
/// fails, and gives the new value, when they change. After a change that those meshes do not show, add one that does.
pub const PREPARATION: &str = "0f88dfe6c4089caa";
/// A smaller mesh is prepared in about a tenth of a second at most.
const FEWEST_TRIANGLES: usize = 5000;
/// The files take at most this many bytes in all.
const CAPACITY: usize = 1_000_000_000;

type Hash = [u8; 32];

pub struct DiskCache {
    /// `None` if it is switched off.
    folder: Option<PathBuf>,
    capacity: usize,
}

impl DiskCache {
    pub fn of_user() -> Self {
        Self::chosen_by(std::env::var_os("MANYWORLDS_CACHE"))
    }

    fn chosen_by(setting: Option<OsString>) -> Self {
        let folder = match setting.filter(|it| !it.is_empty()) {
            Some(word) if word == "off" => None,
            Some(folder) => Some(PathBuf::from(folder)),
            None => dirs::cache_dir().map(|folder| folder.join("manyworlds")),
        };
        Self { folder: folder.map(|folder| folder.join("meshes")), capacity: CAPACITY }
    }

    /// What `make` gives, which must depend only on the mesh's shape and on `purpose`.
    pub fn get_or_make<T: Serialize + DeserializeOwned>(
        &self,
        purpose: &str,
        mesh: &Mesh,
        make: impl FnOnce() -> T,
    ) -> T {
        self.get_or_make_slowly(purpose, mesh, mesh.triangles.len(), make)
    }

    /// The same, for what takes as long as a mesh of `work` triangles would.
    pub fn get_or_make_slowly<T: Serialize + DeserializeOwned>(
        &self,
        purpose: &str,
        mesh: &Mesh,
        work: usize,
        make: impl FnOnce() -> T,
    ) -> T {
        let Some(folder) = self.folder.as_ref().filter(|_| work >= FEWEST_TRIANGLES) else {
            return make();
        };
        let key = key(purpose, mesh);
        let path = folder.join(hexadecimal(&key));
        self.read(&path, &key).unwrap_or_else(|| {
            let value = make();
            self.write(folder, &path, &key, &value);
            value
        })
    }

    fn read<T: DeserializeOwned>(&self, path: &Path, key: &Hash) -> Option<T> {
        let bytes = read_file(path, self.capacity).ok()?;
        let (contents, _) =
            bytes.split_last_chunk().filter(|&(contents, sum)| *sum == checksum(key, contents))?;
        let (value, _) = bincode::serde::decode_from_slice(contents, encoding()).ok()?;
        // The time of its last use decides when it is dropped.
        let _ =
            fs::File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(value)
    }

    fn write(&self, folder: &Path, path: &Path, key: &Hash, value: &impl Serialize) -> Option<()> {
        let mut bytes = bincode::serde::encode_to_vec(value, encoding()).ok()?;
        bytes.extend(checksum(key, &bytes));
        let room = self.capacity.checked_sub(bytes.len())?;
        fs::create_dir_all(folder).ok()?;
        shrink(folder, room as u64);
        write_whole(path, &bytes).ok()
    }
}

fn encoding() -> impl Config {
    legacy().with_limit::<CAPACITY>()
}

fn key(purpose: &str, mesh: &Mesh) -> Hash {
    let (version, vertices) = (env!("CARGO_PKG_VERSION"), mesh.vertices.len());
    let mut hasher = Sha256::new_with_prefix(format!("{version} {PREPARATION} {purpose} {vertices}\n"));
    mesh.vertices.iter().flatten().for_each(|coordinate| hasher.update(coordinate.to_le_bytes()));
    mesh.triangles.iter().flatten().for_each(|corner| hasher.update(corner.to_le_bytes()));
    hasher.finalize().into()
}

/// It covers the key too, so that a sound file under another's name is not believed.
fn checksum(key: &Hash, contents: &[u8]) -> Hash {
    Sha256::new_with_prefix(key).chain_update(contents).finalize().into()
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Deletes the files that were used longest ago, until the rest fit in so many bytes. The user may have chosen a
/// folder with other things in it, so only entries and the drafts that a crash left behind are touched.
fn shrink(folder: &Path, room: u64) {
    let describe = |entry: fs::DirEntry| {
        let (name, facts) = (entry.file_name().into_string().ok()?, entry.metadata().ok()?);
        let is_key = name.len() == 2 * size_of::<Hash>() && name.bytes().all(|it| it.is_ascii_hexdigit());
        (is_key || name.starts_with(".manyworlds-")).then_some((
            facts.modified().ok()?,
            facts.len(),
            entry.path(),
        ))
    };
    let mut files = Vec::from_iter(fs::read_dir(folder).into_iter().flatten().flatten().filter_map(describe));
    files.sort();
    let mut total = 0;
    for (_, size, path) in files.into_iter().rev() {
        total += size;
        if total > room {
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests;
