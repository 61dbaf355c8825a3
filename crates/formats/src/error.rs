//! What can go wrong with a file, and what is worth saying about one that could still be used.

use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A file that could not be read or written.
#[derive(Debug, thiserror::Error)]
#[error("{file}{place}: {cause}")]
pub struct Error {
    /// The file as the user named it.
    pub file: String,
    pub place: FilePlace,
    pub cause: ErrorKind,
}

impl Error {
    pub fn new(file: impl fmt::Display, cause: impl Into<ErrorKind>) -> Self {
        Self { file: file.to_string(), place: FilePlace::Whole, cause: cause.into() }
    }
}

/// Where in a file a fault lies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FilePlace {
    Whole,
    /// Counted from 1.
    Line(usize),
    /// Such as "accessor 3".
    Item(String),
}

impl fmt::Display for FilePlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole => Ok(()),
            Self::Line(line) => write!(f, ":{line}"),
            Self::Item(item) => write!(f, ", {item}"),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ErrorKind {
    #[error("no such file")]
    Missing,
    #[error("{0}")]
    Io(std::io::Error),
    #[error("only local files can be read: download it, and refer to it by its path")]
    NotLocal,
    /// The file breaks its format's rules.
    #[error("{0}")]
    Malformed(String),
    /// The file may be sound, but asks for something that is not built, or that its format cannot hold.
    #[error("{0}")]
    Unsupported(String),
    #[error("too large: the limit is {limit} {what}")]
    TooLarge { limit: usize, what: &'static str },
    #[error("it is an input, and would be overwritten: choose another name")]
    OverwritesInput,
    /// The fault lies with a file that this one refers to.
    #[error("{0}")]
    Referred(Box<Error>),
}

impl From<std::io::Error> for ErrorKind {
    fn from(error: std::io::Error) -> Self {
        if error.kind() == std::io::ErrorKind::NotFound { Self::Missing } else { Self::Io(error) }
    }
}

/// Something that was ignored or guessed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    pub file: String,
    pub message: String,
    /// Whether what was read cannot be trusted. It is no [`Error`], since a store that holds the file must open.
    pub is_refusal: bool,
}

impl Warning {
    pub fn new(file: impl fmt::Display, message: impl Into<String>) -> Self {
        Self { file: file.to_string(), message: message.into(), is_refusal: false }
    }

    /// The first refusal, as an error.
    pub fn check(warnings: &[Self]) -> Result<()> {
        let refusal = warnings.iter().find(|warning| warning.is_refusal);
        refusal.map_or(Ok(()), |it| Err(Error::new(&it.file, ErrorKind::Malformed(it.message.clone()))))
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.file, self.message)
    }
}

/// An [`Error`] inside a reader or writer, which does not know its file's name.
#[derive(Debug)]
pub(crate) struct Fault {
    place: FilePlace,
    cause: ErrorKind,
}

pub(crate) type Faulty<T> = Result<T, Fault>;

/// A [`Fault`] for a file that breaks its format's rules, from the arguments of `format!`.
macro_rules! malformed {
    ($($message:tt)+) => { $crate::error::Fault::malformed(format!($($message)+)) };
}

/// Returns such a fault.
macro_rules! bail {
    ($($message:tt)+) => { return Err(malformed!($($message)+)) };
}

/// Returns such a fault unless a condition holds.
macro_rules! ensure {
    ($holds:expr, $($message:tt)+) => { if !$holds { bail!($($message)+) } };
}

/// Says where in its file a fault lies. The first place given stands, since it is the innermost.
pub(crate) trait Locate: Sized {
    fn at(self, place: impl FnOnce() -> FilePlace) -> Self;

    fn on_line(self, line: usize) -> Self {
        self.at(|| FilePlace::Line(line))
    }

    fn in_item(self, kind: &str, index: usize) -> Self {
        self.at(|| FilePlace::Item(format!("{kind} {index}")))
    }
}

impl Locate for Fault {
    fn at(self, place: impl FnOnce() -> FilePlace) -> Self {
        if self.place == FilePlace::Whole { Self { place: place(), ..self } } else { self }
    }
}

impl<T> Locate for Faulty<T> {
    fn at(self, place: impl FnOnce() -> FilePlace) -> Self {
        self.map_err(|fault| fault.at(place))
    }
}

impl Fault {
    pub fn malformed(message: impl Into<String>) -> Self {
        ErrorKind::Malformed(message.into()).into()
    }

    pub fn unsupported(message: impl Into<String>) -> Self {
        ErrorKind::Unsupported(message.into()).into()
    }

    pub fn referred(error: Error) -> Self {
        ErrorKind::Referred(Box::new(error)).into()
    }

    pub fn into_cause(self) -> ErrorKind {
        self.cause
    }

    pub fn into_refusal(self, file: &str) -> Warning {
        let warning = Warning::new(format_args!("{file}{}", self.place), self.cause.to_string());
        Warning { is_refusal: true, ..warning }
    }

    pub fn in_file(self, file: impl fmt::Display) -> Error {
        Error { file: file.to_string(), place: self.place, cause: self.cause }
    }
}

impl From<ErrorKind> for Fault {
    fn from(cause: ErrorKind) -> Self {
        Self { place: FilePlace::Whole, cause }
    }
}

pub(crate) fn within_limit(count: usize, limit: usize, what: &'static str) -> Faulty<()> {
    if count <= limit { Ok(()) } else { Err(ErrorKind::TooLarge { limit, what }.into()) }
}
