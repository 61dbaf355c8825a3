//! References to bodies by name.

use std::collections::HashMap;

use crate::document::{Result, Value, suggest};
use crate::{Body, limits};

pub struct Names<'a> {
    bodies: &'a [Body],
    indices: HashMap<&'a str, usize>,
}

impl<'a> Names<'a> {
    pub fn new(bodies: &'a [Body]) -> Self {
        Self { bodies, indices: bodies.iter().map(|body| body.name.as_str()).zip(0..).collect() }
    }

    pub fn name(&self, body: usize) -> &'a str {
        &self.bodies[body].name
    }

    pub fn body(&self, value: &Value) -> Result<usize> {
        let name = value.text()?;
        self.indices.get(name).copied().ok_or_else(|| {
            let help = suggest(name, self.bodies.iter().map(|body| body.name.as_str()));
            value.error(format!("names no body: {name:?}")).help(help)
        })
    }

    /// One name or several, in order.
    pub fn list(&self, value: &Value) -> Result<Vec<usize>> {
        value.one_or_more(limits::TABLES)?.iter().map(|item| self.body(item)).collect()
    }

    /// The same without repeats.
    pub fn set(&self, value: &Value) -> Result<Vec<usize>> {
        let (mut bodies, mut seen) = (self.list(value)?, vec![false; self.bodies.len()]);
        bodies.retain(|&body| !std::mem::replace(&mut seen[body], true));
        Ok(bodies)
    }

    /// One body, or two different ones.
    pub fn pair(&self, value: &Value) -> Result<(usize, Option<usize>)> {
        match self.list(value)?[..] {
            [only] => Ok((only, None)),
            [first, second] if first != second => Ok((first, Some(second))),
            [_, _] => Err(value.error("names one body twice").help("name it once to tie it to the world")),
            _ => Err(value.expected("one name or two")),
        }
    }
}
