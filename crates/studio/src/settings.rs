//! What the studio remembers between runs.

use std::path::{Path, PathBuf};

use eframe::egui::ThemePreference;
use toml_edit::{Array, DocumentMut, Item};

use crate::Error;

const FILE: &str = "studio.toml";
const RECENT: usize = 8;
const THEMES: [(&str, ThemePreference); 3] =
    [("dark", ThemePreference::Dark), ("light", ThemePreference::Light), ("system", ThemePreference::System)];

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub theme: ThemePreference,
    /// The size of the interface, on top of the display's own scale.
    pub zoom: f32,
    /// Newest first.
    pub recent: Vec<PathBuf>,
}

impl Settings {
    /// Whatever is missing or unreadable takes its default.
    pub fn read(folder: &Path) -> Self {
        let toml: DocumentMut =
            std::fs::read_to_string(folder.join(FILE)).unwrap_or_default().parse().unwrap_or_default();
        let theme = THEMES.iter().find(|(word, _)| toml.get("theme").and_then(Item::as_str) == Some(word));
        let zoom = toml.get("zoom").and_then(Item::as_float).filter(|zoom| (0.2..=5.0).contains(zoom));
        let recent = toml.get("recent").and_then(Item::as_array).into_iter().flatten();
        let recent = recent.filter_map(|it| it.as_str().map(PathBuf::from));
        Self {
            theme: theme.map_or(ThemePreference::Dark, |it| it.1),
            zoom: zoom.map_or(1.0, |zoom| zoom as f32),
            recent: recent.filter(|it| it.exists()).take(RECENT).collect(),
        }
    }

    pub fn write(&self, folder: &Path) -> Result<(), Error> {
        let mut toml = DocumentMut::new();
        toml["theme"] = THEMES.iter().find(|it| it.1 == self.theme).map_or("dark", |it| it.0).into();
        toml["zoom"] = crate::document::edit::number(self.zoom.into()).into();
        toml["recent"] =
            toml_edit::value(self.recent.iter().filter_map(|path| path.to_str()).collect::<Array>());
        std::fs::create_dir_all(folder).map_err(Error::io(folder))?;
        Ok(manyworlds_formats::write_whole(&folder.join(FILE), toml.to_string().as_bytes())?)
    }

    pub fn remember(&mut self, path: &Path) {
        self.recent.retain(|it| it != path);
        self.recent.insert(0, path.into());
        self.recent.truncate(RECENT);
    }
}
