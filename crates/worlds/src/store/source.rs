//! A store's copy of its shot: the text, and the files that it names.

use std::path::Path;

use manyworlds_shot::Source;

use crate::Error;

/// The name, the text, and each file's name and bytes; those of an unchanged file are not repeated.
type StoredSource<'a> = (&'a str, &'a str, Vec<(&'a str, Option<&'a [u8]>)>);

/// Listed among the files, under a name that no file has, unless the source is of the first edition.
const EDITION: (&str, Option<&[u8]>) = ("", Some(&[2]));

/// The shot's folder is left out of its name, since a store is meant to be sent to others.
pub(super) fn encode(source: &Source, earlier: &Source) -> Result<Vec<u8>, Error> {
    let name = Path::new(&source.name).file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let files = source
        .files
        .iter()
        .map(|(name, bytes)| (name.as_str(), (earlier.files.get(name) != Some(bytes)).then_some(&**bytes)));
    let edition = (!source.is_first_edition).then_some(EDITION);
    let stored: StoredSource = (name, &source.text, files.chain(edition).collect());
    crate::encoding::encode(&stored, "the shot and its meshes")
}

pub(super) fn decode(bytes: &[u8], earlier: &Source) -> Option<Source> {
    let (name, text, mut files): StoredSource = crate::encoding::decode(bytes)?;
    let is_first_edition = files.pop_if(|file| *file == EDITION).is_none();
    let file = |(name, bytes): (&str, Option<&[u8]>)| {
        Some((name.to_owned(), bytes.map(Into::into).or_else(|| earlier.files.get(name).cloned())?))
    };
    Some(Source {
        files: files.into_iter().map(file).collect::<Option<_>>()?,
        is_first_edition,
        ..Source::new(name, text)
    })
}

/// Whatever their names.
pub(super) fn is_same(a: &Source, b: &Source) -> bool {
    a.text == b.text && a.files == b.files && a.is_first_edition == b.is_first_edition
}
