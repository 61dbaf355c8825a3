//! A world's breaks, and then its births that came later than its shot says, packed after its touches.
//!
//! A world that has none of either has no bytes for them. Otherwise they are [`OPENING`], entries of one size, their
//! count as a `u32`, and a closing byte. No number of a touch ends with that byte, so the last one tells what is there.

use manyworlds_physics::{Break, BreakCause};

/// Too long for a number of a touch, so the reading of those stops here.
const OPENING: [u8; 5] = [0xff; 5];
const BIRTHS: u8 = 0xff;
const BREAKS: u8 = 0xfe;

/// What a break has for its chunk, if it is that of a joint.
const OVERLOAD: u32 = u32::MAX;

fn pack<const N: usize>(entries: impl Iterator<Item = [u8; N]>, closing: u8, out: &mut Vec<u8>) {
    let mut count = 0_u32;
    for entry in entries {
        if count == 0 {
            out.extend_from_slice(&OPENING);
        }
        out.extend_from_slice(&entry);
        count += 1;
    }
    if count > 0 {
        out.extend_from_slice(&count.to_le_bytes());
        out.push(closing);
    }
}

/// What comes before the trailer that ends some bytes, and its entries.
fn split<const N: usize>(bytes: &[u8], closing: u8) -> Option<(&[u8], &[[u8; N]])> {
    let (rest, count) = bytes.strip_suffix(&[closing])?.split_last_chunk()?;
    let (before, entries) =
        rest.split_at(rest.len().checked_sub((u32::from_le_bytes(*count) as usize).checked_mul(N)?)?);
    Some((before.strip_suffix(&OPENING)?, entries.as_chunks().0))
}

/// The fields, one after another.
fn entry<const N: usize>(fields: &[&[u8]]) -> [u8; N] {
    let mut bytes = fields.iter().copied().flatten();
    std::array::from_fn(|_| bytes.next().copied().unwrap_or_default())
}

fn field<const N: usize>(entry: &[u8], at: usize) -> [u8; N] {
    std::array::from_fn(|index| entry[at + index])
}

fn body_of(entry: &[u8]) -> usize {
    u32::from_le_bytes(field(entry, 0)) as usize
}

/// Each is a `u32` body and an `f64` time, in order of the bodies.
pub(super) fn pack_births(births: impl Iterator<Item = (usize, f64)>, out: &mut Vec<u8>) {
    let entries =
        births.map(|(body, time)| entry::<12>(&[&(body as u32).to_le_bytes(), &time.to_le_bytes()]));
    pack(entries, BIRTHS, out);
}

/// A body's birth, if it waited. `section` holds the touches and what follows them.
pub(super) fn birth(section: &[u8], body: usize) -> Option<f64> {
    let (_, entries) = split::<12>(section, BIRTHS)?;
    Some(f64::from_le_bytes(field(&entries[entries.binary_search_by_key(&body, |it| body_of(it)).ok()?], 4)))
}

/// Each is a `u32` body, an `f64` time, a `u32` chunk, and as a `u64` the key of the impact or the index of the joint.
pub(super) fn pack_breaks(breaks: &[Break], out: &mut Vec<u8>) {
    let packed = |&Break { time, body, cause }: &Break| {
        let (chunk, source) = match cause {
            BreakCause::Blow { impact, chunk } => (chunk as u32, impact),
            BreakCause::Overload { joint } => (OVERLOAD, joint as u64),
        };
        entry::<24>(&[
            &(body as u32).to_le_bytes(),
            &time.to_le_bytes(),
            &chunk.to_le_bytes(),
            &source.to_le_bytes(),
        ])
    };
    pack(breaks.iter().map(packed), BREAKS, out);
}

/// Those of the first `count` bodies.
pub(super) fn breaks(section: &[u8], count: usize) -> Vec<Break> {
    let before_births = split::<12>(section, BIRTHS).map_or(section, |(before, _)| before);
    let entries = split::<24>(before_births, BREAKS).map_or(&[][..], |(_, entries)| entries);
    let unpacked = |entry: &[u8; 24]| {
        let source = u64::from_le_bytes(field(entry, 16));
        let cause = match u32::from_le_bytes(field(entry, 12)) {
            OVERLOAD => BreakCause::Overload { joint: source as usize },
            chunk => BreakCause::Blow { impact: source, chunk: chunk as usize },
        };
        Break { time: f64::from_le_bytes(field(entry, 4)), body: body_of(entry), cause }
    };
    entries.iter().map(unpacked).filter(|it| it.body < count).collect()
}
