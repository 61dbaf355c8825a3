//! Saving a set, without replacing an input or a store that may have taken hours to fill.

use std::fs;
use std::path::{Path, PathBuf};

use manyworlds_formats::{ErrorKind, Warning};
use manyworlds_shot::Shot;

use super::Worlds;
use crate::store::{OldFile, StoreFile, StoreHeader, StoreIndex, WriteLock, encode, replace};
use crate::{Error, Plan, ranges};

impl Worlds {
    /// Writes the set as a store, whole or not at all. A set with a damaged chunk is refused, and so is a file that
    /// is being written, or that holds sampled worlds which this set lacks. Any other file that it replaces, such as
    /// a take, is kept beside it, and the result says where.
    pub fn save(&self, path: &Path) -> Result<Option<Warning>, Error> {
        Ok(self.write(path, true)?.map(|kept| {
            let kept = kept.file_name().unwrap_or_default().display();
            Warning::new(path.display(), format!("the file that it replaces is kept as {kept}"))
        }))
    }

    /// The same for a file that only ever holds work in progress, of which nothing is kept.
    pub fn overwrite(&self, path: &Path) -> Result<(), Error> {
        self.write(path, false).map(drop)
    }

    /// What [`Self::save`] would write, for a shot to carry as a layer.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        encode(&self.header, &self.shot, &self.blocks().collect::<Result<Vec<_>, _>>()?)
    }

    fn write(&self, path: &Path, keeps_old: bool) -> Result<Option<PathBuf>, Error> {
        let _lock = WriteLock::take(path)?;
        let disk = path.exists().then(|| StoreFile::open(path)).transpose()?;
        let old = disk.map(|disk| spare(&disk, Some(self))).transpose()?;
        let old = if keeps_old { old.unwrap_or(OldFile::KeptBeside) } else { OldFile::Dropped };
        replace(path, old, &self.header, &self.shot, |sink| self.blocks().try_for_each(|it| sink(&*it?)))
    }
}

/// Refuses a path that cannot be written, or that leads to one of the shot's files or of these other inputs.
pub fn check_output(path: &Path, shot: &Shot, inputs: &[PathBuf]) -> manyworlds_formats::Result<()> {
    // A store does not know where its shot's files lie now, but it has their bytes.
    let is_stored = |length: u64| {
        let alike = |bytes: &[u8]| bytes.len() as u64 == length && fs::read(path).is_ok_and(|it| it == bytes);
        !shot.inputs.iter().any(|it| it.exists()) && shot.source.files.values().any(|bytes| alike(bytes))
    };
    if fs::metadata(path).is_ok_and(|file| file.is_file() && is_stored(file.len())) {
        return Err(manyworlds_formats::Error::new(path.display(), ErrorKind::OverwritesInput));
    }
    manyworlds_formats::check_output(path, shot.inputs.iter().chain(inputs))
}

/// Refuses a file that holds sampled worlds. Takes, and files that are not stores, can be kept beside.
pub(crate) fn spare_samples(path: &Path) -> manyworlds_formats::Result<()> {
    StoreFile::open(path).map_or(Ok(()), |disk| spare(&disk, None).map(drop))
}

/// What is to become of a file. One of sampled worlds is refused, unless its successor has them all.
fn spare(disk: &StoreFile, successor: Option<&Worlds>) -> manyworlds_formats::Result<OldFile> {
    let held = match StoreIndex::read(disk) {
        Err(Error::NotAStore { .. }) => return Ok(OldFile::KeptBeside),
        Ok(index) if matches!(index.header.plan, Plan::Takes(_)) => return Ok(OldFile::KeptBeside),
        Ok(index) if successor.is_some_and(|set| holds_all(set, &index, disk)) => {
            return Ok(OldFile::Dropped);
        }
        Ok(_) => "holds sampled worlds",
        Err(_) => "is a store that may hold sampled worlds",
    };
    let reason = format!("it {held}, which would be lost: write to another file, or delete this one");
    Err(manyworlds_formats::Error::new(disk.name(), ErrorKind::Unsupported(reason)))
}

fn holds_all(set: &Worlds, index: &StoreIndex, disk: &StoreFile) -> bool {
    let ranges = set.ranges();
    let is_same_run =
        |shot| StoreHeader::check_same((&index.header, &shot), (set.header(), set.shot()), "", "").is_ok();
    index.ranges().into_iter().all(|numbers| ranges::missing(&ranges, numbers).is_empty())
        && index.shot(disk, Some(set.shot())).is_ok_and(is_same_run)
}
