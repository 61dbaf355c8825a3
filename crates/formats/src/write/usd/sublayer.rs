//! Finding the stage that a take lies over, and the path to it.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::files::without_detours;
use crate::scene::stage::StageSource;
use crate::{Error, ErrorKind, Result, Warning, check_output, folder_of, write_whole};

/// The path from a take's file to its stage. A store knows the stage only by its path from the shot, so it is looked for
/// among the `inputs` and beside them. If it is nowhere, the files that the store carries are written out.
pub fn locate(
    take: &Path,
    stage: &StageSource,
    inputs: &[PathBuf],
    warnings: &mut Vec<Warning>,
) -> Result<String> {
    let neighbours = inputs.iter().map(PathBuf::as_path).chain([take]);
    let beside = Vec::from_iter(neighbours.map(|it| folder_of(it).join(&stage.path)));
    let named = inputs.iter().filter(|it| it.ends_with(&stage.path));
    let is_same = |file: &&PathBuf| {
        let (read, size) = (stage.files.get(&stage.path), fs::metadata(file).map(|it| it.len()));
        read.is_some_and(|read| {
            size.is_ok_and(|it| it == read.len() as u64) && fs::read(file).is_ok_and(|it| it == **read)
        })
    };
    let mut warn = |message: String| warnings.push(Warning::new(take.display(), message));
    let set = if let Some(same) = named.chain(&beside).chain(inputs).find(is_same) {
        same.clone()
    } else if let Some(changed) = beside.iter().find(|it| it.is_file()) {
        warn(format!("it is a layer over {}, which has changed since this was simulated", changed.display()));
        changed.clone()
    } else {
        let copy = unpack(take, stage)?;
        warn(format!(
            "{} was not found, so it is a layer over a copy of what was read: {}",
            stage.path,
            copy.display()
        ));
        copy
    };
    let own_folder = folder_of(Path::new(&stage.path));
    let parts = stage
        .files
        .keys()
        .map(Path::new)
        .map(|it| folder_of(&set).join(it.strip_prefix(own_folder).unwrap_or(it)));
    check_output(take, &Vec::from_iter(parts.chain([set.clone()])))?;
    relative(folder_of(take), &set).map_err(|error| Error::new(set.display(), error))
}

/// A folder beside a take, named after it.
pub fn folder_beside(take: &Path, suffix: &str) -> String {
    format!("{}_{suffix}", take.file_stem().unwrap_or_default().to_string_lossy())
}

/// Leaves a file alone if it is there already.
pub fn write_in_folder(file: &Path, bytes: &[u8]) -> Result<()> {
    if fs::read(file).is_ok_and(|there| there == bytes) {
        return Ok(());
    }
    fs::create_dir_all(folder_of(file))
        .map_err(|error| Error::new(folder_of(file).display(), ErrorKind::Io(error)))?;
    write_whole(file, bytes)
}

/// Returns the first file. All lie within one folder, whatever their paths are: those may come from someone else's store.
fn unpack(take: &Path, stage: &StageSource) -> Result<PathBuf> {
    let climb = |path: &str| without_detours(path).split('/').take_while(|part| *part == "..").count();
    let deepest = stage.files.keys().map(|path| climb(path)).max().unwrap_or(0);
    let place = |path: &str| {
        let (mut file, plain) = (take.with_file_name(folder_beside(take, "set")), without_detours(path));
        file.extend(std::iter::repeat_n("shot", deepest.saturating_sub(climb(path))));
        file.extend(Path::new(&plain).components().filter(|it| matches!(it, Component::Normal(_))));
        file
    };
    stage.files.iter().try_for_each(|(path, bytes)| write_in_folder(&place(path), bytes))?;
    Ok(place(&stage.path))
}

/// With a dot in front, so that USD does not search for it. It is absolute only if it is on another drive.
fn relative(folder: &Path, file: &Path) -> std::io::Result<String> {
    let (from, to) = (fs::canonicalize(folder)?, fs::canonicalize(folder_of(file))?);
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return Ok(std::path::absolute(file)?.to_string_lossy().replace('\\', "/"));
    }
    let up = from.components().count() - shared;
    let down = to.iter().skip(shared).chain(file.file_name()).map(|part| part.to_string_lossy());
    Ok(format!("{}{}", if up == 0 { "./".into() } else { "../".repeat(up) }, Vec::from_iter(down).join("/")))
}
