//! Text as programs and people save it.

use std::borrow::Cow;

use crate::error::{Fault, Faulty};

/// From UTF-8, with or without a byte-order mark; UTF-16 with one; or else Latin-1.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units = bytes.as_chunks().0.iter().map(|pair| unit(*pair));
        char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => match std::str::from_utf8(rest) {
            Ok(text) => Cow::Borrowed(text),
            Err(_) => rest.iter().copied().map(char::from).collect(),
        },
    }
}

/// Each line with its number, from 1. A line may end in LF, CRLF or CR.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    // DOS programs end a file with Ctrl-Z, and some writers pad it with zeros.
    let mut rest = text.trim_end_matches(['\0', '\x1a']);
    let line = move || {
        let end = rest.bytes().position(|byte| byte == b'\n' || byte == b'\r');
        let (line, tail) = rest.split_at(end.unwrap_or(rest.len()));
        rest = tail.strip_prefix("\r\n").or(tail.get(1..)).unwrap_or("");
        (end.is_some() || !line.is_empty()).then_some(line)
    };
    (1..).zip(std::iter::from_fn(line))
}

/// Exporters that follow the user's locale write a decimal comma. Since spaces part the values, it can mean
/// nothing else.
pub fn number(word: &str) -> Faulty<f64> {
    let with_comma = || word.replacen(',', ".", 1).parse().ok();
    word.parse()
        .ok()
        .or_else(with_comma)
        .ok_or_else(|| Fault::malformed(format!("{} is not a number", quoted(word))))
}

/// A piece of a file, made fit for a message.
pub fn quoted(word: &str) -> String {
    const LONGEST: usize = 60;
    let shown: String = word.chars().take(LONGEST).map(|c| if c.is_control() { '?' } else { c }).collect();
    format!("`{shown}{}`", if word.chars().nth(LONGEST).is_some() { "…" } else { "" })
}
