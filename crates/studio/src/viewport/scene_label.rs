//! What a label in the scene says. `labels` finds room for it.

use eframe::egui::{Color32, Pos2};

use crate::session::Item;

pub struct SceneLabel {
    /// It stands just above this place, if there is room.
    pub at: Pos2,
    pub text: String,
    pub color: Color32,
    pub link: Option<LabelLink>,
}

/// What a click on a label selects.
pub struct LabelLink {
    pub item: Item,
    /// For a screen reader.
    pub name: String,
    pub tip: String,
}
