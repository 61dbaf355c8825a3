//! Results go to standard output, and all else to standard error, as text or as JSON. Unlike `println!`, nothing
//! here panics.

use std::borrow::Borrow;
use std::fmt::Display;
use std::io::{self, ErrorKind::BrokenPipe, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use manyworlds::{Diagnostic, Error, ErrorKind, Progress, Result};
use serde::Serialize;

static IS_JSON: AtomicBool = AtomicBool::new(false);

/// One line of standard error under `--json`.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Message<'a> {
    Error(&'a Error),
    Warning(&'a Diagnostic),
    Note {
        text: String,
    },
    Progress {
        #[serde(flatten)]
        progress: Progress,
        text: String,
    },
}

pub fn set_json(is_json: bool) {
    IS_JSON.store(is_json, Ordering::Relaxed);
}

pub fn is_json() -> bool {
    IS_JSON.load(Ordering::Relaxed)
}

/// Prints a result, and ends the line. A reader that has left, as `head` does, is no failure: the command
/// still finishes its files and gives its status.
pub fn print(result: impl Display) -> Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match writeln!(out, "{result}").and_then(|()| out.flush()) {
        Err(error) if error.kind() != BrokenPipe => Err(Error::new(
            ErrorKind::File,
            Diagnostic::new(format_args!("cannot print the result: {error}")),
        )),
        _ => Ok(()),
    }
}

/// Prints a result as JSON, or else its lines for people, of which there may be none.
pub fn report(result: &impl Serialize, lines: impl IntoIterator<Item = String>) -> Result<()> {
    let lines = if is_json() { vec![json(result)] } else { Vec::from_iter(lines) };
    if lines.is_empty() { Ok(()) } else { print(lines.join("\n")) }
}

pub fn note(text: impl Display) {
    say(Message::Note { text: text.to_string() });
}

pub fn progress(progress: Progress) {
    say(Message::Progress { progress, text: progress.to_string() });
}

pub fn warn(warnings: impl IntoIterator<Item = impl Borrow<Diagnostic>>) {
    warnings.into_iter().for_each(|warning| say(Message::Warning(warning.borrow())));
}

pub fn error(error: &Error) {
    say(Message::Error(error));
}

fn say(message: Message) {
    let line = match message {
        _ if is_json() => json(&message),
        Message::Error(error) => format!("error: {error}"),
        Message::Warning(warning) => format!("warning: {warning}"),
        Message::Note { text } | Message::Progress { text, .. } => text,
    };
    // If standard error fails, there is nowhere left to say so.
    let _ = io::stderr().write_all((line + "\n").as_bytes());
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every key of a result is a string")
}
