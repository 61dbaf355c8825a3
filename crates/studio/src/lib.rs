//! The window, and pictures of worlds without one.
//!
//! Internal to manyworlds: nothing here is a stable interface.
//!
//! From the bottom up: `render` draws plain pictures, and `stage` makes those of a shot. `document` is what can
//! be undone and saved. `session` keeps all that follows from it up to date, on `worker` threads, with `browser`
//! for the sampled worlds. `ui` and `viewport` are the widgets, and `app` turns their commands into work.

mod amount;
mod app;
mod browser;
mod command;
mod document;
mod error;
mod palette;
pub mod preview;
mod render;
mod session;
mod settings;
mod stage;
#[cfg(test)]
mod tests;

mod theme;
mod ui;
mod view;
mod viewport;
mod worker;

use std::path::PathBuf;

pub use eframe::egui;
use manyworlds_shot::Source;

pub use app::{Startup, Studio, StudioConfig};
pub use command::{Addition, EditAction, Extreme, FileAction, LockScope, Switch, Tool, UiCommand, ViewSide};
pub use error::Error;

/// Opens the window, and returns once it has been closed.
pub fn run(file: Option<PathBuf>, examples: Vec<Source>) -> Result<(), Error> {
    let is_set = |names: &[&str]| {
        names.iter().any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()))
    };
    let is_native = cfg!(any(windows, target_os = "macos"));
    let data_folder = std::env::var_os("MANYWORLDS_DATA").map(PathBuf::from);
    let data_folder = data_folder
        .unwrap_or_else(|| dirs::data_local_dir().unwrap_or_else(std::env::temp_dir).join("manyworlds"));
    let system_dialogs = is_native || is_set(&["DBUS_SESSION_BUS_ADDRESS"]);
    let start = StudioConfig { file, examples, data_folder, system_dialogs }.load()?;
    if !is_native && !is_set(&["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"]) {
        return Err(Error::NoDisplay);
    }
    let viewport =
        egui::ViewportBuilder::default().with_inner_size([1440.0, 880.0]).with_min_inner_size([860.0, 520.0]);
    let options = eframe::NativeOptions {
        viewport: viewport.with_app_id("manyworlds").with_icon(ui::theme::window_icon()),
        ..Default::default()
    };
    let create: eframe::AppCreator =
        Box::new(|it| Ok(Box::new(Studio::new(&it.egui_ctx, it.wgpu_render_state.as_ref(), start))));
    eframe::run_native("manyworlds", options, create).map_err(|error| Error::window(&error.to_string()))
}
