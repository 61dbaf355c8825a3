//! Finding the files that a stage refers to, beside it or inside a `.usdz` archive.

use std::fmt;

use rustc_hash::FxHashMap;

use crate::error::{Fault, Faulty};
use crate::files::{referred_path, without_detours};
use crate::scene::source::Bytes;
use crate::{Error, ErrorKind, Files, Result};

/// A file, or an entry of an archive.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct AssetPlace {
    pub file: String,
    pub entry: Option<String>,
}

impl fmt::Display for AssetPlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.entry {
            Some(entry) => write!(f, "{}[{entry}]", self.file),
            None => f.write_str(&self.file),
        }
    }
}

impl AssetPlace {
    /// The place that an asset path in this file means. Paths that lead off this machine are refused.
    pub fn resolve(&self, asset: &str) -> Result<Self> {
        let asset = asset.replace('\\', "/");
        let has_scheme =
            asset.split_once(':').is_some_and(|(scheme, _)| scheme.len() > 1 && !scheme.contains('/'));
        if has_scheme || asset.starts_with("//") {
            return Err(Error::new(asset, ErrorKind::NotLocal));
        }
        if asset.starts_with('`') {
            let cause = "paths that are expressions are not read: flatten the stage, with `usdcat --flatten`";
            return Err(Error::new(asset, ErrorKind::Unsupported(cause.into())));
        }
        let inner = asset.strip_suffix(']').and_then(|it| it.split_once(".usdz["));
        Ok(match (&self.entry, inner) {
            (_, Some((stem, entry))) => {
                Self { file: referred_path(&self.file, &format!("{stem}.usdz")), entry: Some(entry.into()) }
            }
            (Some(from), None) => {
                Self { file: self.file.clone(), entry: Some(without_detours(&referred_path(from, &asset))) }
            }
            (None, None) => Self { file: referred_path(&self.file, &asset), entry: None },
        })
    }

    /// The same for every spelling, so that a circle of references is seen to close.
    pub fn identity(&self) -> Self {
        Self { file: without_detours(&self.file), entry: self.entry.clone() }
    }
}

/// The entries of each archive that has been opened, in their order.
#[derive(Default)]
pub struct Archives(FxHashMap<String, Vec<(String, Bytes)>>);

impl Archives {
    /// The contents, and where they really are: an archive stands for its first entry. A file that fails `accept` is
    /// not kept.
    pub fn open(
        &mut self,
        files: &mut Files,
        place: &AssetPlace,
        accept: fn(&[u8]) -> bool,
    ) -> Result<(AssetPlace, Bytes)> {
        if !self.0.contains_key(&place.file) {
            let is_wanted = |bytes: &[u8]| if place.entry.is_some() { is_zip(bytes) } else { accept(bytes) };
            let bytes = Bytes::new(files.read_accepted(&place.file, is_wanted)?);
            if !is_zip(&bytes) {
                return Ok((place.clone(), bytes));
            }
            self.0.insert(place.file.clone(), entries(&bytes).map_err(|fault| fault.in_file(&place.file))?);
        }
        let mut entries = self.0[&place.file].iter();
        let found = entries.find(|(name, _)| place.entry.as_ref().is_none_or(|entry| entry == name));
        let (name, bytes) = found.ok_or_else(|| Error::new(place, ErrorKind::Missing))?;
        Ok((AssetPlace { file: place.file.clone(), entry: Some(name.clone()) }, bytes.clone()))
    }
}

fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK")
}

/// A `.usdz` file is a zip archive whose entries lie one after another, with none compressed.
fn entries(archive: &Bytes) -> Faulty<Vec<(String, Bytes)>> {
    const HEADER: usize = 30;
    let (mut entries, mut at) = (Vec::new(), 0);
    while archive[at..].starts_with(b"PK\x03\x04") {
        let header = archive.part(at, HEADER)?;
        let number =
            |from: usize, to: usize| header[from..to].iter().rfold(0, |sum, &it| sum << 8 | usize::from(it));
        // The flags for a password, and for sizes that come after the data.
        if number(8, 10) != 0 || number(6, 8) & 9 != 0 {
            return Err(Fault::unsupported(
                "it is compressed, which a .usdz file may not be: pack it with `usdzip`",
            ));
        }
        let (size, name) = (number(18, 22), archive.part(at + HEADER, number(26, 28))?);
        let start = at + HEADER + name.len() + number(28, 30);
        let (name, contents) = (String::from_utf8_lossy(&name), archive.part(start, size)?);
        if crc32fast::hash(&contents) as usize != number(14, 18) {
            return Err(Fault::malformed(format!("its entry {name:?} is damaged: the checksum is wrong")));
        }
        at = start + contents.len();
        if !name.ends_with('/') {
            entries.push((without_detours(&name), contents));
        }
    }
    ensure!(!entries.is_empty() && archive[at..].starts_with(b"PK"), "the archive is damaged or cut short");
    Ok(entries)
}
