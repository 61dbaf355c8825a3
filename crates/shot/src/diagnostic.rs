//! Errors and warnings that name their place, their cause and the way out.

use std::fmt;

use crate::ArtistNote;

/// What is wrong with a shot, or doubtful in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub message: String,
    /// The shot or criteria file, as the user named it.
    pub file: String,
    pub place: Option<Place>,
    pub help: Option<String>,
    /// Whether it tells of something that cannot be simulated rightly. See [`Self::refusal`].
    pub is_refusal: bool,
    pub note: Box<ArtistNote>,
}

/// A place in a text. Both count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub line: usize,
    pub column: usize,
}

impl Place {
    pub(crate) fn of(text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        Self { line: before.matches('\n').count() + 1, column: before[line_start..].chars().count() + 1 }
    }
}

impl Diagnostic {
    pub(crate) fn new(file: &str, message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            file: file.into(),
            place: None,
            help: None,
            is_refusal: false,
            note: Box::default(),
        }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Among a reader's warnings, this stops a shot from being built, as an error does. Unlike an error, it still
    /// lets a store that holds the shot be opened, since the stored motion does not depend on it.
    pub fn refusal(self) -> Self {
        Self { is_refusal: true, ..self }
    }
}

/// All but the leading `error: ` or `warning: `.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n  --> {}", self.message, self.file)?;
        if let Some(Place { line, column }) = self.place {
            write!(f, ":{line}:{column}")?;
        }
        match &self.help {
            Some(help) => write!(f, "\nhelp: {help}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Diagnostic {}

/// A length in metres, as messages show it: `0.25 mm`, `1.200 m`.
pub fn length(metres: f64) -> String {
    match metres.abs() {
        ..1e-5 => format!("{:.4} mm", metres * 1e3),
        1e-5..0.1 => format!("{:.2} mm", metres * 1e3),
        _ => format!("{metres:.3} m"),
    }
}
