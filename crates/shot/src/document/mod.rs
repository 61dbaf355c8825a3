//! TOML with places: typed access to tables and values, whose errors point at the line.

mod time;
mod value;

use manyworlds_formats::MeshFormat;
use toml::de::DeTable;

use crate::{Diagnostic, Place, Source, limits};
pub(crate) use value::{Table, Value};

pub(crate) type Result<T> = std::result::Result<T, Diagnostic>;

/// A text, and what messages call it.
#[derive(Clone, Copy)]
pub(crate) struct TomlText<'a> {
    pub name: &'a str,
    text: &'a str,
    /// See [`Source::is_first_edition`].
    is_first_edition: bool,
}

impl<'a> TomlText<'a> {
    pub fn new(name: &'a str, text: &'a str) -> Self {
        Self { name, text: text.strip_prefix('\u{feff}').unwrap_or(text), is_first_edition: false }
    }

    /// That of a shot, read by the rules of its edition.
    pub fn of(source: &'a Source) -> Self {
        Self { is_first_edition: source.is_first_edition, ..Self::new(&source.name, &source.text) }
    }

    pub fn parse(self) -> Result<DeTable<'a>> {
        if self.text.len() > limits::TEXT_BYTES {
            return Err(Diagnostic::new(
                self.name,
                format!("the text is over {} MB", limits::TEXT_BYTES / 1_000_000),
            ));
        }
        DeTable::parse(self.text).map(toml::Spanned::into_inner).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let mut diagnostic = self.at(offset, error.message());
            let line = diagnostic.place.and_then(|place| self.text.lines().nth(place.line - 1));
            if let Some(line) = line.map(str::trim).filter(|line| !line.is_empty()) {
                diagnostic.message = format!("cannot read `{}`: {}", shortened(line), error.message());
                diagnostic.help = syntax_help(line).map(String::from);
            }
            diagnostic
        })
    }

    /// A message about the place at this byte. The text of a scene that was opened as a shot is in no file,
    /// and so has no places.
    pub fn at(self, offset: usize, message: impl Into<String>) -> Diagnostic {
        let place = MeshFormat::of(self.name).is_none().then(|| Place::of(self.text, offset));
        let note = Box::new(crate::ArtistNote { offset: Some(offset), ..Default::default() });
        Diagnostic { place, note, ..Diagnostic::new(self.name, message) }
    }
}

/// The way out of the slips that people make most often in TOML.
fn syntax_help(line: &str) -> Option<&'static str> {
    let value = line.split_once('=').map_or("", |(_, value)| value.trim());
    let has = |first: fn(&u8) -> bool, middle: u8| {
        value.as_bytes().windows(3).any(|it| first(&it[0]) && it[1] == middle && it[2].is_ascii_digit())
    };
    if line.contains(['“', '”', '‘', '’', '−']) {
        Some("use plain quotes and a plain minus sign")
    } else if line.contains(|it: char| it.is_whitespace() && !matches!(it, ' ' | '\t')) {
        Some("retype the line: it has an unusual space or line end")
    } else if value.contains('\\') {
        Some("write a path with forward slashes, or in 'single quotes'")
    } else if has(u8::is_ascii_digit, b',') && !value.contains(['[', '{']) {
        Some("write a decimal with a point: 1.5")
    } else if value.starts_with('.') || has(|it| !it.is_ascii_digit(), b'.') && !value.contains('"') {
        Some("write a 0 before the point: 0.5")
    } else if value.starts_with(char::is_alphabetic) {
        Some("text goes in \"quotes\", and true and false are in lower case")
    } else {
        None
    }
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// Help for a word that is not known: the nearest that is, or else the first several.
pub(crate) fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let (typed, known) = (shortened(typed).to_lowercase(), Vec::from_iter(known));
    let distance = |word: &str| {
        let word = word.to_lowercase();
        let edits = strsim::osa_distance(&typed, &word);
        let abridged = typed.len().min(word.len()) >= 3 && (word.contains(&typed) || typed.contains(&word));
        (abridged || edits <= (typed.len() / 3).max(1)).then_some(edits)
    };
    match known.iter().filter_map(|word| Some((distance(word)?, word))).min_by_key(|&(edits, _)| edits) {
        Some((_, word)) => format!("did you mean `{word}`?"),
        None if known.is_empty() => "the shot has none".into(),
        None => {
            let listed: Vec<_> = known.iter().take(32).map(|word| format!("`{word}`")).collect();
            format!("expected one of {}{}", listed.join(", "), if known.len() > 32 { ", …" } else { "" })
        }
    }
}
