//! The values of a crate file.

use super::bytes::{CrateCursor, damaged, entry, signed, unsigned};
use super::spec::{ListEdits, ListItem, Name, Stored, UsdValue};
use crate::error::{Faulty, within_limit};
use crate::scene::source::Bytes;
use crate::usdc::{ARRAY, COMPRESSED, INLINED, SHORTEST_COMPRESSED, code, from_half};

/// Of the paths in one list, in bytes. A path is spelled out from a single number.
const LONGEST_PATHS: usize = 200_000_000;

pub struct CrateTables {
    pub bytes: Bytes,
    pub minor_version: u8,
    pub tokens: Vec<Name>,
    pub strings: Vec<Name>,
    /// `None` is the empty path.
    pub paths: Vec<Option<PathStep>>,
}

/// The last part of a path. Parents form no cycle.
pub struct PathStep {
    pub parent: Option<usize>,
    pub name: Name,
    pub is_property: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum ScalarKind {
    Signed(usize),
    Unsigned(usize),
    Real(usize),
}

impl ScalarKind {
    fn width(self) -> usize {
        let (Self::Signed(width) | Self::Unsigned(width) | Self::Real(width)) = self;
        width
    }

    fn decode(self, bytes: &[u8]) -> f64 {
        match (self, bytes) {
            (Self::Real(_), &[a, b, c, d]) => f64::from(f32::from_le_bytes([a, b, c, d])),
            (Self::Real(_), &[a, b]) => from_half(u16::from_le_bytes([a, b])),
            (Self::Real(_), _) => f64::from_bits(unsigned(bytes)),
            (Self::Signed(_), _) => signed(bytes) as f64,
            (Self::Unsigned(_), _) => unsigned(bytes) as f64,
        }
    }

    fn read(self, cursor: &mut CrateCursor, count: usize) -> Faulty<Vec<f64>> {
        let bytes = cursor.take(count.saturating_mul(self.width()))?;
        Ok(bytes.chunks_exact(self.width()).map(|bytes| self.decode(bytes)).collect())
    }
}

/// What a type of numbers is made of, and of how many.
fn layout(kind: u8) -> Option<(ScalarKind, usize)> {
    use ScalarKind::*;
    let in_turn = |first: u8| [Real(8), Real(4), Real(2), Signed(4)][usize::from(kind - first) % 4];
    Some(match kind {
        code::BOOL | code::UCHAR => (Unsigned(1), 1),
        code::INT | code::SPECIFIER => (Signed(4), 1),
        code::UINT => (Unsigned(4), 1),
        code::INT64 => (Signed(8), 1),
        code::UINT64 => (Unsigned(8), 1),
        code::HALF => (Real(2), 1),
        code::FLOAT => (Real(4), 1),
        code::DOUBLE | code::TIME_CODE => (Real(8), 1),
        code::MATRIX4D => (Real(8), 16),
        code::QUATD..=code::QUATH => (in_turn(code::QUATD), 4),
        code::VEC2D..=code::VEC4I => (in_turn(code::VEC2D), 2 + usize::from(kind - code::VEC2D) / 4),
        _ => return None,
    })
}

impl CrateTables {
    pub fn unpack(&self, packed: u64) -> Faulty<UsdValue> {
        let (kind, payload) = ((packed >> 48) as u8, packed & ((1 << 48) - 1));
        let mut cursor = CrateCursor::new(&self.bytes, payload);
        if let Some((component, width)) = layout(kind) {
            let mut numbers = match (packed & ARRAY != 0, packed & INLINED != 0) {
                (true, _) => self.array(packed, component, width)?,
                (false, true) => inlined(payload, component, width),
                (false, false) => component.read(&mut cursor, width)?,
            };
            if (code::QUATD..=code::QUATH).contains(&kind) {
                numbers.chunks_exact_mut(4).for_each(|xyzw| xyzw.rotate_right(1));
            }
            return Ok(UsdValue::Numbers(numbers));
        }
        let token = |it: &mut CrateCursor| entry(&self.tokens, it.unsigned(4)?).cloned();
        let string = |it: &mut CrateCursor| entry(&self.strings, it.unsigned(4)?).cloned();
        Ok(match kind {
            code::TOKEN if packed & ARRAY != 0 => {
                let (mut cursor, count) = self.array_start(packed)?;
                UsdValue::Words((0..count).map(|_| token(&mut cursor)).collect::<Faulty<_>>()?)
            }
            _ if packed & ARRAY != 0 => UsdValue::Other,
            code::TOKEN | code::ASSET => UsdValue::Words(vec![entry(&self.tokens, payload)?.clone()]),
            code::STRING => UsdValue::Words(vec![entry(&self.strings, payload)?.clone()]),
            code::TOKEN_VECTOR => UsdValue::Words(cursor.list(token)?),
            code::STRING_VECTOR => UsdValue::Words(cursor.list(string)?),
            code::VARIANT_CHOICES => {
                UsdValue::Words(cursor.list(|it| Ok([string(it)?, string(it)?]))?.concat())
            }
            code::DOUBLE_VECTOR => UsdValue::Numbers(cursor.list(CrateCursor::double)?),
            code::OFFSET_VECTOR => {
                UsdValue::Numbers(cursor.list(|it| Ok([it.double()?, it.double()?]))?.concat())
            }
            code::TIME_SAMPLES => self.samples(cursor)?,
            code::PAYLOAD => {
                let explicit = Some(vec![self.item(code::PAYLOAD_EDITS, &mut cursor)?]);
                UsdValue::Edits(ListEdits { explicit, ..ListEdits::default() })
            }
            code::TOKEN_EDITS..=code::REFERENCE_EDITS | code::INT64_EDITS | code::PAYLOAD_EDITS => {
                UsdValue::Edits(self.edits(kind, cursor)?)
            }
            _ => UsdValue::Other,
        })
    }

    fn array_start(&self, packed: u64) -> Faulty<(CrateCursor<'_>, usize)> {
        let payload = packed & ((1 << 48) - 1);
        let mut cursor = CrateCursor::new(&self.bytes, payload + if self.minor_version < 5 { 4 } else { 0 });
        let count =
            if payload == 0 { 0 } else { cursor.count(if self.minor_version < 7 { 4 } else { 8 })? };
        Ok((cursor, count))
    }

    fn array(&self, packed: u64, component: ScalarKind, width: usize) -> Faulty<Vec<f64>> {
        let (mut cursor, count) = self.array_start(packed)?;
        if packed & COMPRESSED == 0 || count < SHORTEST_COMPRESSED {
            return component.read(&mut cursor, count.saturating_mul(width));
        }
        let as_numbers = |integers: Vec<i64>| integers.into_iter().map(|it| it as f64).collect();
        match component {
            ScalarKind::Signed(bytes @ 4..) | ScalarKind::Unsigned(bytes @ 4..) => {
                cursor.integers(count, bytes).map(as_numbers)
            }
            // Numbers that are all whole, or that are a few different ones.
            _ => match cursor.take(1)? {
                b"i" => cursor.integers(count, 4).map(as_numbers),
                b"t" => {
                    let different = cursor.count(4)?;
                    let table = component.read(&mut cursor, different)?;
                    cursor
                        .integers(count, 4)?
                        .into_iter()
                        .map(|it| entry(&table, it as u64).copied())
                        .collect()
                }
                _ => Err(damaged("an array is compressed in no known way")),
            },
        }
    }

    fn samples(&self, mut cursor: CrateCursor) -> Faulty<UsdValue> {
        cursor.jump()?;
        let times = cursor.unsigned(8)?;
        if ![code::DOUBLE, code::DOUBLE_VECTOR].contains(&((times >> 48) as u8)) {
            return Err(damaged("the times of some samples are not numbers"));
        }
        cursor.jump()?;
        let (times, values) = (self.unpack(times)?, cursor.list(|it| it.unsigned(8).map(Stored::Packed))?);
        if times.numbers().len() != values.len() {
            return Err(damaged("some samples have no time"));
        }
        Ok(UsdValue::Samples(times.numbers().iter().copied().zip(values).collect()))
    }

    /// A byte says which lists follow.
    fn edits(&self, kind: u8, mut cursor: CrateCursor) -> Faulty<ListEdits> {
        let (header, mut spelled) = (cursor.unsigned(1)?, 0);
        let mut item = |cursor: &mut CrateCursor| {
            let item = self.item(kind, cursor)?;
            spelled += item.path.len();
            within_limit(spelled, LONGEST_PATHS, "bytes of paths in one list").map(|()| item)
        };
        let mut list = |bit: u64| if header & bit == 0 { Ok(Vec::new()) } else { cursor.list(&mut item) };
        let (explicit, added, prepended, appended, deleted) =
            (list(2)?, list(4)?, list(32)?, list(64)?, list(8)?);
        Ok(ListEdits { explicit: (header & 1 != 0).then_some(explicit), deleted, added, prepended, appended })
    }

    fn item(&self, kind: u8, cursor: &mut CrateCursor) -> Faulty<ListItem> {
        let mut item = ListItem::default();
        match kind {
            code::TOKEN_EDITS => item.word = entry(&self.tokens, cursor.unsigned(4)?)?.clone(),
            code::INT64_EDITS => item.word = (signed(cursor.take(8)?) as f64).to_string().into(),
            code::PATH_EDITS => {}
            _ => item.word = entry(&self.strings, cursor.unsigned(4)?)?.clone(),
        }
        if [code::PATH_EDITS, code::REFERENCE_EDITS, code::PAYLOAD_EDITS].contains(&kind) {
            item.path = self.path(cursor.unsigned(4)?)?.into();
        }
        if kind == code::REFERENCE_EDITS || kind == code::PAYLOAD_EDITS && self.minor_version >= 8 {
            item.retime = Some([cursor.double()?, cursor.double()?]);
        }
        if kind == code::REFERENCE_EDITS {
            // Its custom data: each a name, and a value further on.
            cursor.list(|it| it.take(4).and_then(|_| it.jump()).and_then(|()| it.take(8)).map(drop))?;
        }
        Ok(item)
    }

    /// Without any variants.
    fn path(&self, number: u64) -> Faulty<String> {
        let parent = |step: &&PathStep| self.paths[step.parent?].as_ref();
        let steps = Vec::from_iter(std::iter::successors(entry(&self.paths, number)?.as_ref(), parent));
        let named = steps.iter().rev().filter(|step| step.parent.is_some() && !step.name.starts_with('{'));
        Ok(named.flat_map(|step| [if step.is_property { "." } else { "/" }, &step.name]).collect())
    }
}

/// A value that has four bytes or fewer is there as it is. A wider number is narrowed, and a vector, or the diagonal
/// of a matrix, has a byte for each component.
fn inlined(payload: u64, component: ScalarKind, width: usize) -> Vec<f64> {
    let bytes = payload.to_le_bytes();
    let whole = |index: usize| f64::from(bytes[index] as i8);
    match width {
        _ if width * component.width() <= 4 => {
            bytes.chunks_exact(component.width()).take(width).map(|it| component.decode(it)).collect()
        }
        1 => vec![component.decode(&bytes[..4])],
        16 => (0..16).map(|index| if index % 5 == 0 { whole(index / 5) } else { 0.0 }).collect(),
        _ => (0..width).map(whole).collect(),
    }
}
