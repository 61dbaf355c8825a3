//! What a shot is made from: its text, and the files that the text names.

use std::collections::BTreeMap;
use std::sync::Arc;

/// All that is needed to build a shot again, with no disk.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Source {
    /// What messages call it: the path as the user gave it.
    pub name: String,
    /// TOML. For a glTF scene that was opened as a shot, a few lines that import it.
    pub text: String,
    /// The original bytes of each file, by the path that the text gives it.
    pub files: BTreeMap<String, Arc<[u8]>>,
}

impl Source {
    /// With no files yet.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into(), files: BTreeMap::new() }
    }
}
