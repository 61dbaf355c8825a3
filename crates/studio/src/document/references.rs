//! The places where a shot's text names a body, a camera or a file.

use std::path::{Component, Path, PathBuf};

use toml_edit::visit_mut::{VisitMut, visit_table_like_kv_mut};
use toml_edit::{DocumentMut, InlineTable, Item, KeyMut, Value};

/// Keys whose text, or list of texts, names bodies.
pub const BODIES: &[&str] = &[
    "body",
    "bodies",
    "hits",
    "hits_in_order",
    "ride",
    "on",
    "ignore",
    "through",
    "on_top_of",
    "relative_to",
];
pub const CAMERAS: &[&str] = &["camera", "toward", "in_view", "out_of_view", "visible", "hidden"];
pub const FILES: &[&str] =
    &["mesh", "import", "file", "skeleton", "track", "plate", "take", "picture", "font"];

struct Respell<'a, F>(&'a [&'a str], F);

impl<F: FnMut(&str) -> Option<String>> Respell<'_, F> {
    fn value(&mut self, value: &mut Value) {
        if let Some(array) = value.as_array_mut() {
            array.iter_mut().for_each(|value| self.value(value));
        } else if let Some(new) = value.as_str().and_then(&mut self.1) {
            let decor = value.decor().clone();
            *value = new.into();
            *value.decor_mut() = decor;
        }
    }
}

impl<F: FnMut(&str) -> Option<String>> VisitMut for Respell<'_, F> {
    fn visit_table_like_kv_mut(&mut self, key: KeyMut<'_>, item: &mut Item) {
        if let Some(value) = item.as_value_mut().filter(|_| self.0.contains(&key.get())) {
            self.value(value);
        }
        // A track's `body` is a name in its own file, and not one of the shot's.
        // Nor is the bone that is ridden on.
        let is_foreign = key.get() == "track" || (key.get() == "ride" && item.get("skeleton").is_some());
        if !is_foreign || !self.0.contains(&"body") {
            visit_table_like_kv_mut(self, key, item);
        }
    }
}

/// Replaces each name under these keys for which `new` gives another.
pub fn respell(toml: &mut DocumentMut, keys: &[&str], new: impl FnMut(&str) -> Option<String>) {
    Respell(keys, new).visit_document_mut(toml);
}

/// The same in one table.
pub fn respell_table(table: &mut InlineTable, keys: &[&str], new: impl FnMut(&str) -> Option<String>) {
    Respell(keys, new).visit_inline_table_mut(table);
}

/// All that a table names, at any depth, under these keys.
pub fn named(table: &Item, keys: &[&str]) -> Vec<String> {
    let mut found = Vec::new();
    let note = |name: &str| {
        found.push(name.to_owned());
        None
    };
    Respell(keys, note).visit_item_mut(&mut table.clone());
    found
}

/// The text as it must read in the folder `to`, for it to name the files on disk that it names in `from`.
pub fn moved(text: &str, from: Option<&Path>, to: &Path) -> String {
    let Ok(mut toml) = text.parse::<DocumentMut>() else { return text.into() };
    if from != Some(to) {
        respell(&mut toml, FILES, |name| {
            Some(spelled_from(&on_disk(name, from)?, Some(to))).filter(|new| new != name)
        });
    }
    toml.to_string()
}

/// Where a file that a shot in `folder` names is, if it is anywhere.
pub fn on_disk(name: &str, folder: Option<&Path>) -> Option<PathBuf> {
    let path = folder.map_or_else(|| name.into(), |folder| folder.join(name));
    let is_frames = || !manyworlds_formats::numbers_on_disk(&path).is_empty();
    (path.is_absolute() && (path.is_file() || is_frames())).then_some(path)
}

/// Relative if the file and the folder share more than the root, so that a project can be moved as a whole.
pub fn spelled_from(file: &Path, folder: Option<&Path>) -> String {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let whole = || file.to_string_lossy().into_owned();
    let (Some(folder), Some(parent), Some(name)) = (folder.map(real), file.parent(), file.file_name()) else {
        return whole();
    };
    let file = real(parent).join(name);
    let shared: Vec<_> = file.components().zip(folder.components()).take_while(|(a, b)| a == b).collect();
    if !shared.iter().any(|(part, _)| matches!(part, Component::Normal(_))) {
        return whole();
    }
    let up = folder.components().skip(shared.len()).map(|_| "..".into());
    let down = file.components().skip(shared.len()).map(|part| part.as_os_str().to_string_lossy());
    up.chain(down).collect::<Vec<_>>().join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_name_for_a_body_leaves_the_name_in_its_track_alone() {
        let text = "[[follow]]\nbody = \"cup\"\ntrack = { file = \"take.csv\", body = \"cup\" }\n";
        let mut toml: DocumentMut = text.parse().unwrap();
        respell(&mut toml, BODIES, |name| (name == "cup").then(|| "mug".into()));
        assert_eq!(toml.to_string(), text.replacen("cup", "mug", 1));
    }
}
