//! Keeps an input, or a store that may have taken hours to fill, from being replaced.

use std::fs;
use std::path::{Path, PathBuf};

use manyworlds_formats::Cause;
use manyworlds_shot::Shot;

use super::writer::{Old, lock};
use super::{Disk, Header, Index};
use crate::{Error, Plan, Worlds, spans};

/// Refuses a path that cannot be written, or that leads to one of the shot's files or of these other inputs.
pub fn check_output(path: &Path, shot: &Shot, inputs: &[PathBuf]) -> manyworlds_formats::Result<()> {
    // A store does not know where its shot's files lie now, but it has their bytes.
    let is_stored = |length: u64| {
        let alike = |bytes: &[u8]| bytes.len() as u64 == length && fs::read(path).is_ok_and(|it| it == bytes);
        !shot.inputs.iter().any(|it| it.exists()) && shot.source.files.values().any(|bytes| alike(bytes))
    };
    if fs::metadata(path).is_ok_and(|file| file.is_file() && is_stored(file.len())) {
        return Err(manyworlds_formats::Error::new(path.display(), Cause::OverwritesInput));
    }
    manyworlds_formats::check_output(path, shot.inputs.iter().chain(inputs))
}

/// Refuses a file that holds sampled worlds. Takes, and files that are not stores, can be kept beside.
pub(crate) fn spare_samples(path: &Path) -> manyworlds_formats::Result<()> {
    Disk::open(path).map_or(Ok(()), |disk| spare(&disk, None).map(drop))
}

/// The same, unless the set that is to replace the file has all its worlds. It stays locked until the result is dropped.
pub(crate) fn lock_to_replace(path: &Path, successor: &Worlds) -> Result<(Disk, Old), Error> {
    let disk = Disk::new(path, lock(path)?);
    let old = spare(&disk, Some(successor))?;
    Ok((disk, old))
}

fn spare(disk: &Disk, successor: Option<&Worlds>) -> manyworlds_formats::Result<Old> {
    let held = match Index::read(disk) {
        Err(Error::NotAStore { .. }) => return Ok(Old::KeptBeside),
        Ok(index) if matches!(index.header.plan, Plan::Takes(_)) => return Ok(Old::KeptBeside),
        Ok(index) if successor.is_some_and(|set| holds_all(set, &index, disk)) => return Ok(Old::Dropped),
        Ok(_) => "holds sampled worlds",
        Err(_) => "is a store that may hold sampled worlds",
    };
    let reason = format!("it {held}, which would be lost: write to another file, or delete this one");
    Err(manyworlds_formats::Error::new(disk.name(), Cause::Unsupported(reason)))
}

fn holds_all(set: &Worlds, index: &Index, disk: &Disk) -> bool {
    let ranges = set.ranges();
    let is_same_run =
        |shot| Header::check_same((&index.header, &shot), (set.header(), set.shot()), "", "").is_ok();
    index.ranges().into_iter().all(|numbers| spans::missing(&ranges, numbers).is_empty())
        && index.shot(disk, Some(set.shot())).is_ok_and(is_same_run)
}
