//! Text as programs and people save it.

use std::borrow::Cow;

use crate::error::Faulty;

/// Decodes UTF-8, or UTF-16 with a byte-order mark. Bytes that are neither become U+FFFD, and the flag says
/// whether there were any.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    (text, is_damaged)
}

/// Whether some of it could not be decoded. That does no harm in a comment, and no number reads with it.
pub fn is_garbled(word: &str) -> bool {
    word.contains(char::REPLACEMENT_CHARACTER)
}

/// A garbled name could not be typed, and two could pass for one.
pub fn check_name(name: &str) -> Faulty<()> {
    ensure!(!is_garbled(name), "the name {} cannot be read", quoted(name));
    Ok(())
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
    word.parse().ok().or_else(with_comma).ok_or_else(|| malformed!("{} is not a number", quoted(word)))
}

/// A piece of a file, made fit for a message.
pub fn quoted(word: &str) -> String {
    const LONGEST: usize = 60;
    let shown: String = word.chars().take(LONGEST).map(|c| if c.is_control() { '?' } else { c }).collect();
    let advice = if is_garbled(word) { " (not UTF-8: save the file as UTF-8)" } else { "" };
    format!("`{shown}{}`{advice}", if word.chars().nth(LONGEST).is_some() { "…" } else { "" })
}

/// The first word, in lower case, and the rest.
pub fn split_keyword(line: &str) -> (Cow<'_, str>, &str) {
    let line = line.trim();
    let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let has_capitals = keyword.bytes().any(|byte| byte.is_ascii_uppercase());
    (if has_capitals { keyword.to_ascii_lowercase().into() } else { keyword.into() }, rest.trim_start())
}

/// Those before any comment.
pub fn words(rest: &str) -> impl Iterator<Item = &str> {
    rest.split('#').next().unwrap_or("").split_whitespace()
}
