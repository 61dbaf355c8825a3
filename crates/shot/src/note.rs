//! A warning as a window shows it: on the thing that it concerns, and with the inspector's labels for the file's keys.

use crate::document::Table;
use crate::keys::{self, KeySpec, ValueType};
use crate::{Diagnostic, Ragdoll, ShotBody};

/// What a shot's warning says to someone who never sees its text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ArtistNote {
    /// The kind of table that it is about, such as `joint`, and its place among those.
    pub table: Option<(&'static str, usize)>,
    /// The names of the bodies that it is about, the chief one first.
    pub bodies: Vec<String>,
    /// A sentence that leaves those unnamed. It is empty for an error.
    pub cause: String,
    pub advice: Option<String>,
    /// The byte of the text that it points at.
    pub(crate) offset: Option<usize>,
}

impl Diagnostic {
    pub(crate) fn about(mut self, bodies: impl IntoIterator<Item = impl ToString>) -> Self {
        self.note.bodies = bodies.into_iter().map(|name| name.to_string()).collect();
        self
    }

    /// What a window says in place of the message.
    pub(crate) fn worded(mut self, cause: String) -> Self {
        self.note.cause = cause;
        self
    }

    /// What a window says in place of a help that is about how to write the file.
    pub(crate) fn advised(mut self, advice: &str) -> Self {
        self.note.advice = Some(advice.into());
        self
    }
}

/// Finds the table that each warning points into, and puts it into the window's words.
pub(crate) fn complete(warnings: &mut [Diagnostic], top: &Table, bodies: &[ShotBody], ragdolls: &[Ragdoll]) {
    if warnings.is_empty() {
        return;
    }
    let starts = starts(top);
    let labelled = [keys::BODY, keys::goal::CRITERION, keys::goal::KEY, keys::SHOT].map(keys::all).concat();
    for Diagnostic { message, help, note, .. } in warnings {
        let before = starts.iter().filter(|start| Some(start.0) <= note.offset);
        note.table = before.max_by_key(|start| start.0).and_then(|start| start.1);
        let named = match note.table.filter(|_| note.bodies.is_empty()) {
            Some(("body", index)) => bodies.iter().find(|it| it.table == Some(index)).map(|it| &it.name),
            Some(("ragdoll", index)) => ragdolls.iter().find(|it| it.table == index).map(|it| &it.name),
            _ => None,
        };
        note.bodies.extend(named.cloned());
        let cause = if note.cause.is_empty() { &*message } else { &note.cause };
        note.cause = sentence(&relabelled(cause, &labelled).unwrap_or_else(|| cause.replace('`', "")));
        let advice = note.advice.take().or_else(|| relabelled(help.as_ref()?, &labelled));
        note.advice = advice.as_deref().map(sentence);
    }
}

/// Where each entry of the top level starts, with the kind and the place of those that are tables of a list.
fn starts(top: &Table) -> Vec<(usize, Option<(&'static str, usize)>)> {
    let mut starts = Vec::new();
    for key in top.keys.iter() {
        if let ValueType::Tables(_) = key.value {
            let tables = top.sections(key.name).unwrap_or_default().into_iter().enumerate();
            starts.extend(tables.map(|(index, table)| (table.offset, Some((key.name, index)))));
        } else {
            starts.extend(top.get(key.head()).map(|value| (value.offset, None)));
        }
    }
    starts
}

/// What the inspector calls a key.
pub(crate) fn label<'a>(keys: &[KeySpec], name: &'a str) -> &'a str {
    keys::forms(keys, name).map(|key| key.row.label).find(|label| !label.is_empty()).unwrap_or(name)
}

/// With each `key`, and each `key = value`, as the inspector has it. It gives nothing for a text that quotes a table.
fn relabelled(text: &str, keys: &[KeySpec]) -> Option<String> {
    // The inspector needs no directions to the table that a key goes in.
    let text = text.strip_prefix("in `").and_then(|it| it.split_once("`, ")).map_or(text, |it| it.1);
    let piece = |(place, piece): (usize, &str)| match piece.split_once(" = ") {
        _ if piece.contains("[[") || place % 2 == 1 && piece.contains(['{', '[']) => None,
        _ if place % 2 == 0 => Some(piece.into()),
        Some((key, value)) => Some(format!("“{}: {}”", label(keys, key), value.trim_matches('"'))),
        None => Some(label(keys, piece).to_owned()),
    };
    text.split('`').enumerate().map(piece).collect()
}

/// With curled quotes, and a capital unless it starts with a file's name.
fn sentence(text: &str) -> String {
    let is_file = text.split(' ').next().is_some_and(|word| word.contains('.'));
    let mut quotes = ['“', '”'].into_iter().cycle();
    let letter = |(at, letter): (usize, char)| match letter {
        '"' => quotes.next().unwrap_or(letter),
        _ if at == 0 && !is_file => letter.to_ascii_uppercase(),
        _ => letter,
    };
    text.char_indices().map(letter).collect()
}
