//! What a warning or an error says.

use std::fmt;

use manyworlds_formats as formats;
use serde::Serialize;

/// A warning, or the content of an [`Error`](crate::Error). Printed, it is the command line's own text. The wording
/// is for people and may change, so a program should use the fields.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Diagnostic {
    /// What is wrong or doubtful, without the help.
    pub message: String,
    /// The file that it is about, as that was named.
    pub file: Option<String>,
    /// Where in that file.
    pub place: Option<Place>,
    /// What to do about it.
    pub help: Option<String>,
    text: String,
}

/// A place in a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Place {
    /// In a text.
    Text {
        /// Counted from 1.
        line: usize,
        /// In characters, counted from 1.
        column: Option<usize>,
    },
    /// In a file that is not read by lines.
    Item {
        /// Such as `accessor 3`.
        item: String,
    },
}

impl Diagnostic {
    /// One about no file. A line that begins with `help: ` ends the message and begins the help.
    pub fn new(text: impl fmt::Display) -> Self {
        let text = text.to_string();
        let (message, help) =
            text.split_once("\nhelp: ").map_or((&*text, None), |it| (it.0, Some(it.1.into())));
        Self { message: message.into(), file: None, place: None, help, text }
    }

    /// One whose text already names the file.
    pub(crate) fn about(file: impl fmt::Display, text: impl fmt::Display) -> Self {
        Self { file: Some(file.to_string()), ..Self::new(text) }
    }

    /// One that is printed as `FILE: CAUSE`.
    pub(crate) fn in_file(file: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self { text: format!("{file}: {cause}"), ..Self::about(file, cause) }
    }

    pub(crate) fn of_shot(it: &manyworlds_shot::Diagnostic) -> Self {
        let place = it.place.map(|at| Place::Text { line: at.line, column: Some(at.column) });
        Self { place, help: it.help.clone(), text: it.to_string(), ..Self::about(&it.file, &it.message) }
    }

    pub(crate) fn of_file(error: &formats::Error) -> Self {
        let place = match error.place.clone() {
            formats::FilePlace::Whole => None,
            formats::FilePlace::Line(line) => Some(Place::Text { line, column: None }),
            formats::FilePlace::Item(item) => Some(Place::Item { item }),
        };
        Self { place, text: error.to_string(), ..Self::about(&error.file, &error.cause) }
    }

    pub(crate) fn of_files(warnings: &[formats::Warning]) -> Vec<Self> {
        warnings.iter().map(|it| Self::in_file(&it.file, &it.message)).collect()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
