//! Giving a camera its plate.

use std::path::{Path, PathBuf};

use manyworlds_formats::{numbers_on_disk, same_name};
use toml_edit::Value;

use super::{Item, Session};
use crate::command::Addition;
use crate::document::edit::{Edit, table};
use crate::document::references;

impl Session {
    /// The folder that the shot names its plates from.
    pub fn plate_folder(&self) -> PathBuf {
        let beside_store = || Some(self.location.origin.as_ref()?.parent()?.to_owned());
        self.location.folder.clone().or_else(beside_store).unwrap_or_default()
    }

    /// Puts a picture, or the numbered frames that it is one of, behind the camera in use, and looks through that. A
    /// shot with no camera gets one.
    pub fn set_plate(&mut self, file: &Path) {
        let name_of = |index: usize| self.document.value(&format!("camera.{index}"), "name")?.as_str();
        let count = self.document.count("camera");
        let index = match self.camera().map(|camera| &camera.name) {
            Some(name) => (0..count).find(|&index| name_of(index).is_some_and(|it| same_name(it, name))),
            None => {
                self.add(Addition::Camera);
                Some(count)
            }
        };
        let Some(index) = index else {
            return self.news.push(
                "An imported camera cannot have a plate\nhelp: add a camera, and give it the plate".into(),
            );
        };
        let spelled = |path: &Path| references::spelled_from(path, self.location.folder.as_deref());
        let start = i64::from(self.shot().start_frame);
        let plate: Value = match sequence_of(file) {
            // Frames that are numbered otherwise than the shot's begin with it.
            Some((frames, numbers)) if !numbers.contains(&start) => {
                table([("file", spelled(&frames).into()), ("offset", (numbers[0] - start).into())]).into()
            }
            Some((frames, _)) => spelled(&frames).into(),
            None => spelled(file).into(),
        };
        self.document.commit("set a plate", [Edit::set(&format!("camera.{index}"), "plate", plate)]);
        self.selected = Item::Table("camera", index);
        self.look_through();
    }
}

/// If a file's name ends in a number, and the next or the one before is there too: the name with `#` for its digits,
/// and the numbers that there are.
fn sequence_of(file: &Path) -> Option<(PathBuf, Vec<i64>)> {
    let (stem, extension) = (file.file_stem()?.to_str()?, file.extension()?.to_str()?);
    let (before, digits) = stem.split_at(stem.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let own: i64 = digits.parse().ok()?;
    // One # suits numbers with no leading zeros, however long.
    let named = |width: usize| file.with_file_name(format!("{before}{}.{extension}", "#".repeat(width)));
    let found = [1, digits.len()].map(named).map(|frames| (numbers_on_disk(&frames), frames));
    let (numbers, frames) = found.into_iter().filter(|it| it.0.contains(&own)).max_by_key(|it| it.0.len())?;
    numbers.iter().any(|number| number.abs_diff(own) == 1).then_some((frames, numbers))
}
