//! The words, numbers and strings of a text layer.

use super::spec::{NumberKind, UsdValue};
use crate::error::{Fault, Faulty, Locate};
use crate::read::text::{check_name, quoted};

pub struct Scanner<'a> {
    text: &'a str,
    /// The next byte, which starts a character.
    pub place: usize,
}

impl<'a> Scanner<'a> {
    pub fn at(text: &'a str, place: usize) -> Self {
        Self { text, place }
    }

    /// Puts a fault on the line that has been reached.
    pub fn locate(&self, fault: Fault) -> Fault {
        let before = &self.text.as_bytes()[..self.place];
        let count = |end: u8| before.iter().filter(|&&byte| byte == end).count();
        fault.on_line(1 + count(b'\n').max(count(b'\r')))
    }

    fn rest(&self) -> &'a str {
        &self.text[self.place..]
    }

    /// `holds` must say the same of every byte that is not ASCII.
    fn take_while(&mut self, holds: fn(u8) -> bool) -> &'a str {
        let (start, bytes) = (self.place, self.text.as_bytes());
        while self.place < bytes.len() && holds(bytes[self.place]) {
            self.place += 1;
        }
        &self.text[start..self.place]
    }

    /// The first byte after any space and comments.
    pub fn peek(&mut self) -> Option<u8> {
        let bytes = self.text.as_bytes();
        loop {
            match bytes[self.place..] {
                [b' ' | b'\t' | b'\n' | b'\r' | 0x0c, ..] => self.place += 1,
                [b'#', ..] | [b'/', b'/', ..] => _ = self.take_while(|byte| byte != b'\n' && byte != b'\r'),
                [b'/', b'*', ..] => match self.rest()[2..].find("*/") {
                    Some(length) => self.place += length + 4,
                    None => return Some(b'/'),
                },
                [byte, ..] => return Some(byte),
                [] => return None,
            }
        }
    }

    pub fn eat(&mut self, mark: u8) -> bool {
        let is_there = self.peek() == Some(mark);
        self.place += usize::from(is_there);
        is_there
    }

    pub fn need(&mut self, mark: u8) -> Faulty<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(&format!("`{}`", char::from(mark)))) }
    }

    pub fn expected(&mut self, what: &str) -> Fault {
        self.peek();
        match self.rest().split_whitespace().next() {
            Some(found) => malformed!("expected {what}, and found {}", quoted(found)),
            None => malformed!("expected {what}, and the file ends: it is cut short"),
        }
    }

    /// Passes any separators. Returns whether there is another item before `end`, which it passes too.
    pub fn more(&mut self, end: u8) -> bool {
        while let Some(b',' | b';') = self.peek() {
            self.place += 1;
        }
        !self.eat(end)
    }

    pub fn word(&mut self) -> Faulty<&'a str> {
        self.peek();
        match self.take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b':' | 0x80..)) {
            "" => Err(self.expected("a name")),
            word => check_name(word).map(|()| word),
        }
    }

    /// Takes the next word, if it is one of these.
    pub fn keyword(&mut self, words: &[&'static str]) -> Option<&'static str> {
        let next = self.peek()?;
        let is_next = |word: &&str| {
            let goes_on =
                |rest: &str| rest.starts_with(|c: char| c.is_alphanumeric() || c == '_' || c == ':');
            word.as_bytes()[0] == next && self.rest().strip_prefix(word).is_some_and(|rest| !goes_on(rest))
        };
        let word = words.iter().copied().find(is_next)?;
        self.place += word.len();
        Some(word)
    }

    pub fn number(&mut self) -> Faulty<f64> {
        self.peek();
        match self
            .take_while(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-' | b'+' | b'a'..=b'z' | b'A'..=b'Z'))
        {
            "" => Err(self.expected("a number")),
            word => word.parse().or_else(|_| match word {
                "true" | "True" => Ok(1.0),
                "false" | "False" => Ok(0.0),
                _ => Err(malformed!("{} is not a number", quoted(word))),
            }),
        }
    }

    /// A number, a tuple, a matrix, or an array of those.
    pub fn numbers(&mut self, kind: NumberKind) -> Faulty<UsdValue> {
        let mut numbers = Vec::new();
        if self.eat(b'[') {
            while self.more(b']') {
                self.tuple(kind.row, &mut numbers)?;
            }
        } else {
            self.tuple(kind.row, &mut numbers)?;
        }
        if kind.is_single {
            numbers.iter_mut().for_each(|number| *number = f64::from(*number as f32));
        }
        Ok(UsdValue::Numbers(numbers))
    }

    fn tuple(&mut self, row: usize, numbers: &mut Vec<f64>) -> Faulty<()> {
        if row == 1 {
            return self.number().map(|number| numbers.push(number));
        }
        self.need(b'(')?;
        if self.peek() != Some(b'(') {
            return self.row(row, numbers);
        }
        while self.more(b')') {
            self.need(b'(')?;
            self.row(row, numbers)?;
        }
        Ok(())
    }

    fn row(&mut self, row: usize, numbers: &mut Vec<f64>) -> Faulty<()> {
        let before = numbers.len();
        while self.more(b')') {
            numbers.push(self.number()?);
        }
        let found = numbers.len() - before;
        ensure!(found == row, "expected {row} numbers in brackets, and found {found}");
        Ok(())
    }

    /// Passes an array of numbers without reading them.
    pub fn skip_numbers(&mut self) -> Faulty<()> {
        loop {
            self.place += 1;
            self.take_while(|byte| !matches!(byte, b']' | b'#' | b'/' | b'}' | b'='));
            match self.peek() {
                None | Some(b']' | b'}' | b'=') => return self.need(b']'),
                Some(0x80..) => return Err(self.expected("a number")),
                Some(_) => {}
            }
        }
    }

    /// Passes a value in brackets of any kind.
    pub fn skip_brackets(&mut self) -> Faulty<()> {
        let mut depth = 0_usize;
        loop {
            match self.peek() {
                None => return Err(self.expected("a closing bracket")),
                Some(b'"' | b'\'' | b'@' | b'<') => drop(self.quotation()?),
                Some(0x80..) => _ = self.take_while(|byte| !byte.is_ascii()),
                Some(byte) => {
                    self.place += 1;
                    depth += usize::from(b"([{".contains(&byte));
                    depth = depth.saturating_sub(usize::from(b")]}".contains(&byte)));
                }
            }
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// A string, an asset's path or a prim's, without what encloses it.
    pub fn quotation(&mut self) -> Faulty<String> {
        const ENCLOSURES: [[&str; 2]; 7] =
            [["\"\"\""; 2], ["'''"; 2], ["@@@"; 2], ["\""; 2], ["'"; 2], ["@"; 2], ["<", ">"]];
        self.peek();
        let Some([open, close]) = ENCLOSURES.into_iter().find(|it| self.rest().starts_with(it[0])) else {
            return Err(self.expected("something in quotes"));
        };
        let (mut rest, mut contents) = (self.rest()[open.len()..].chars(), String::new());
        while !rest.as_str().starts_with(close) {
            match rest.next() {
                Some('\\') if open.starts_with(['"', '\'']) => contents.extend(rest.next()),
                Some(c) if open.len() == 3 || c != '\n' => contents.push(c),
                _ => bail!("the `{open}` here is never closed"),
            }
        }
        self.place = self.text.len() - rest.as_str().len() + close.len();
        Ok(contents)
    }
}
