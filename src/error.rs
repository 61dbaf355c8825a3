//! The library's one error, and the kind that each error of the inner crates has.

use std::fmt;
use std::ops::Deref;

use manyworlds_formats as formats;
use serde::Serialize;

use crate::Diagnostic;

/// The result of whatever may fail here.
pub type Result<T> = std::result::Result<T, Error>;

/// Why something could not be done. It has a kind, and the fields of a [`Diagnostic`].
///
/// ```
/// use manyworlds::{ErrorKind, Place, Shot};
///
/// let error = "duraton = 1".parse::<Shot>().unwrap_err();
/// assert_eq!(error.kind, ErrorKind::Shot);
/// assert_eq!(error.place, Some(Place::Text { line: 1, column: Some(1) }));
/// assert_eq!(error.help.as_deref(), Some("did you mean `duration`?"));
/// ```
#[derive(Clone, Serialize)]
pub struct Error {
    /// What sort of failure it is.
    pub kind: ErrorKind,
    #[serde(flatten)]
    diagnostic: Box<Diagnostic>,
}

/// The sorts of failure that a program may want to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The call or the flags ask for what cannot be done, or name a body, time or world that is not there.
    Request,
    /// A shot, a criteria file or a targets file has a mistake, or names a file that cannot be used.
    Shot,
    /// A file cannot be read or written, or must not be overwritten.
    File,
    /// A file breaks the rules of its format, or the format cannot hold what is asked for.
    Format,
    /// Part of a store cannot be read, or worlds are missing from it.
    Damaged,
    /// Another process is writing to the store.
    Busy,
    /// A store's worlds are of another shot, seed or version of the engine.
    Mismatch,
    /// A world could not be simulated to its end.
    Simulation,
    /// The work was cancelled.
    Cancelled,
    /// The machine lacks something, such as threads, a display or a GPU.
    System,
    /// manyworlds itself has a fault.
    Internal,
}

impl Error {
    /// An error of a front's own, to report in the same way as the library's.
    pub fn new(kind: ErrorKind, diagnostic: Diagnostic) -> Self {
        Self { kind, diagnostic: Box::new(diagnostic) }
    }

    /// The same for [`ErrorKind::Request`], from a text as [`Diagnostic::new`] reads it.
    pub fn request(text: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Request, Diagnostic::new(text))
    }

    /// The shot's reader also checks names, times and places to write, where the shot is not at fault.
    pub(crate) fn of_kind(kind: ErrorKind) -> impl Fn(manyworlds_shot::Diagnostic) -> Self {
        move |diagnostic| Self::new(kind, Diagnostic::of_shot(&diagnostic))
    }
}

impl Deref for Error {
    type Target = Diagnostic;

    fn deref(&self) -> &Diagnostic {
        &self.diagnostic
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.diagnostic, f)
    }
}

/// The message as it is, since this is what a `main` that returns the error prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

#[doc(hidden)]
impl From<manyworlds_shot::Diagnostic> for Error {
    fn from(diagnostic: manyworlds_shot::Diagnostic) -> Self {
        Self::of_kind(ErrorKind::Shot)(diagnostic)
    }
}

#[doc(hidden)]
impl From<formats::Error> for Error {
    fn from(error: formats::Error) -> Self {
        use formats::ErrorKind::*;
        let is_file = matches!(error.cause, Missing | Io(_) | OverwritesInput);
        Self::new(if is_file { ErrorKind::File } else { ErrorKind::Format }, Diagnostic::of_file(&error))
    }
}

#[doc(hidden)]
impl From<manyworlds_worlds::Error> for Error {
    fn from(error: manyworlds_worlds::Error) -> Self {
        use manyworlds_worlds::Error::*;
        let mut diagnostic = Diagnostic::new(&error);
        let (kind, store) = match error {
            Write(error) => return error.into(),
            Shot(error) => return error.into(),
            Read { store, .. } | Open { store, .. } | Append { store, .. } => (ErrorKind::File, Some(store)),
            NotAStore { store } | Newer { store, .. } => (ErrorKind::Format, Some(store)),
            Damaged { store, .. } => (ErrorKind::Damaged, Some(store)),
            Busy { store } => (ErrorKind::Busy, Some(store)),
            Mismatch { store, .. } => (ErrorKind::Mismatch, Some(store)),
            NoSuchWorld { store, .. } | NotOne { store, .. } => (ErrorKind::Request, Some(store)),
            Failed { .. } => (ErrorKind::Simulation, None),
            TooLarge { .. } => (ErrorKind::Format, None),
            Cancelled => (ErrorKind::Cancelled, None),
            Threads(_) => (ErrorKind::System, None),
        };
        diagnostic.file = store;
        Self::new(kind, diagnostic)
    }
}

#[doc(hidden)]
impl From<manyworlds_director::Error> for Error {
    fn from(error: manyworlds_director::Error) -> Self {
        use manyworlds_director::Error::*;
        let kind = match error {
            Worlds(error) => return error.into(),
            NoGoals => ErrorKind::Shot,
            NotSimulated(_)
            | OutsideShot { .. }
            | Locked(_)
            | TouchesLocked(_)
            | LockedOut(_)
            | LockBroken { .. } => ErrorKind::Request,
            Interrupted => ErrorKind::Cancelled,
            Threads(_) => ErrorKind::System,
        };
        Self::new(kind, Diagnostic::new(error))
    }
}

#[cfg(feature = "studio")]
#[doc(hidden)]
impl From<manyworlds_studio::Error> for Error {
    fn from(error: manyworlds_studio::Error) -> Self {
        use manyworlds_studio::Error::*;
        let kind = match error {
            Shot(error) => return error.into(),
            Worlds(error) => return error.into(),
            Director(error) => return error.into(),
            File(error) => return error.into(),
            Io { path, source } => {
                return Self::new(ErrorKind::File, Diagnostic::in_file(path.display(), source));
            }
            Refused(_) => ErrorKind::Request,
            Fault(_) => ErrorKind::Internal,
            _ => ErrorKind::System,
        };
        Self::new(kind, Diagnostic::new(error))
    }
}
