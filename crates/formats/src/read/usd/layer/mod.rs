//! One file of a stage, text or crate, as a tree of prims with fields. Arrays are decoded only when they are asked for,
//! so the prims that a shot leaves out cost almost nothing.

mod binary;
mod bytes;
mod packed;
mod scanner;
mod spec;
mod text;

use std::rc::Rc;

use self::packed::CrateTables;
use self::scanner::Scanner;
pub use self::spec::{Fields, ListItem, MOST_LEVELS, Name, PrimSpec, Stored, UsdValue};
use super::asset::AssetPlace;
use super::budget::ReadBudget;
use crate::error::{Fault, Faulty};
use crate::scene::source::Bytes;

pub struct UsdLayer {
    pub place: AssetPlace,
    /// The first stands for the file itself.
    pub prims: Vec<PrimSpec>,
    /// Its time codes in a second.
    pub rate: f64,
    encoded: Encoded,
    /// Errors in the file that the user named need not name it again.
    is_root: bool,
    budget: Rc<ReadBudget>,
}

/// What the values that are not yet decoded refer to.
enum Encoded {
    Text(String),
    Crate(CrateTables),
}

impl UsdLayer {
    /// The contents tell text from crate, whatever the extension is.
    pub fn read(place: AssetPlace, bytes: Bytes, is_root: bool, budget: Rc<ReadBudget>) -> Faulty<Self> {
        let parsed = if bytes.starts_with(binary::MAGIC) {
            binary::read(bytes, &budget).map(|(prims, tables)| (prims, Encoded::Crate(tables)))
        } else {
            let contents = crate::decode(&bytes).0.into_owned();
            text::read(&contents).map(|prims| (prims, Encoded::Text(contents)))
        };
        let (prims, encoded) = parsed.map_err(|fault| blame(fault, &place, is_root))?;
        let mut layer = Self { place, prims, rate: 24.0, encoded, is_root, budget };
        let stated = layer.number("timeCodesPerSecond")?.or(layer.number("framesPerSecond")?);
        layer.rate = stated.unwrap_or(layer.rate);
        if !(1e-6..=1e9).contains(&layer.rate) {
            return Err(layer.blame(malformed!("it has {} time codes a second", layer.rate)));
        }
        Ok(layer)
    }

    /// Whether some bytes could be a layer, or an archive of them.
    pub fn is_usd(bytes: &[u8]) -> bool {
        let start = crate::decode(&bytes[..bytes.len().min(64)]).0;
        [binary::MAGIC, b"PK", b"#usda"].iter().any(|magic| start.trim_start().as_bytes().starts_with(magic))
    }

    pub fn value(&self, stored: &Stored) -> Faulty<Rc<UsdValue>> {
        let value = match (stored, &self.encoded) {
            (Stored::Value(value), _) => Ok(value.clone()),
            (&Stored::Text(at, kind), Encoded::Text(text)) => {
                let mut scanner = Scanner::at(text, at);
                scanner.numbers(kind).map(Rc::new).map_err(|fault| scanner.locate(fault))
            }
            (&Stored::Packed(packed), Encoded::Crate(tables)) => tables.unpack(packed).map(Rc::new),
            _ => Ok(Rc::new(UsdValue::Other)),
        };
        let value = value.map_err(|fault| self.blame(fault))?;
        self.budget.spend_values(value.weight())?;
        Ok(value)
    }

    pub fn field(&self, fields: &Fields, name: &str) -> Faulty<Option<Rc<UsdValue>>> {
        fields.get(name).map(|stored| self.value(stored)).transpose()
    }

    /// One of the file's own settings.
    pub fn setting(&self, name: &str) -> Faulty<Option<Rc<UsdValue>>> {
        self.field(&self.prims[0].fields, name)
    }

    pub fn number(&self, name: &str) -> Faulty<Option<f64>> {
        Ok(self.setting(name)?.and_then(|it| it.numbers().first().copied()))
    }

    pub fn word(&self, name: &str) -> Faulty<Option<Name>> {
        Ok(self.setting(name)?.and_then(|it| it.words().first().cloned()))
    }

    /// Says that a fault lies in this file.
    pub fn blame(&self, fault: Fault) -> Fault {
        blame(fault, &self.place, self.is_root)
    }
}

fn blame(fault: Fault, place: &AssetPlace, is_root: bool) -> Fault {
    if is_root { fault } else { Fault::referred(fault.in_file(place)) }
}
