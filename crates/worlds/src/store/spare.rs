//! Keeps a store that may have taken hours to fill from being replaced.

use std::path::Path;

use manyworlds_formats::Cause;

use super::writer::lock;
use super::{Disk, Header, Index};
use crate::{Error, Plan, Worlds, spans};

/// Refuses a file that holds sampled worlds. Takes, and files that are not stores, may be replaced.
pub(crate) fn spare_samples(path: &Path) -> manyworlds_formats::Result<()> {
    Disk::open(path).map_or(Ok(()), |disk| spare(&disk, None))
}

/// The same, unless the set that is to replace the file has all its worlds. It stays locked until the result is dropped.
pub(crate) fn lock_to_replace(path: &Path, successor: &Worlds) -> Result<Disk, Error> {
    let disk = Disk::new(path, lock(path)?);
    spare(&disk, Some(successor))?;
    Ok(disk)
}

fn spare(disk: &Disk, successor: Option<&Worlds>) -> manyworlds_formats::Result<()> {
    let held = match Index::read(disk) {
        Err(Error::NotAStore { .. }) => return Ok(()),
        Ok(index) if matches!(index.header.plan, Plan::Takes(_)) => return Ok(()),
        Ok(index) if successor.is_some_and(|set| holds_all(set, &index, disk)) => return Ok(()),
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
