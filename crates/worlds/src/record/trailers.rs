//! The births of a world that came later than its shot says, packed after its touches.
//!
//! A world in which nothing waited has no such bytes. Otherwise they are [`OPENING`]; a `u32` body and an `f64` time
//! for each birth, in order of the bodies; their count as a `u32`; and [`CLOSING`].

/// Too long for a number of a touch, so the reading of those stops here.
const OPENING: [u8; 5] = [0xff; 5];
/// No number of a touch ends with it, so the last byte tells whether there are births.
const CLOSING: u8 = 0xff;

type Entry = [u8; 12];

pub(super) fn pack(births: impl Iterator<Item = (usize, f64)>, out: &mut Vec<u8>) {
    let mut count = 0_u32;
    for (body, time) in births {
        if count == 0 {
            out.extend_from_slice(&OPENING);
        }
        out.extend_from_slice(&(body as u32).to_le_bytes());
        out.extend_from_slice(&time.to_le_bytes());
        count += 1;
    }
    if count > 0 {
        out.extend_from_slice(&count.to_le_bytes());
        out.push(CLOSING);
    }
}

/// A body's birth, if it waited. `section` holds the touches and what follows them.
pub(super) fn find(section: &[u8], body: usize) -> Option<f64> {
    let (rest, count) = section.strip_suffix(&[CLOSING])?.split_last_chunk()?;
    let entries: &[Entry] = rest.as_rchunks().1;
    let entries = &entries[entries.len().checked_sub(u32::from_le_bytes(*count) as usize)?..];
    let body_of = |&[a, b, c, d, ..]: &Entry| u32::from_le_bytes([a, b, c, d]) as usize;
    let [_, _, _, _, time @ ..] = entries[entries.binary_search_by_key(&body, body_of).ok()?];
    Some(f64::from_le_bytes(time))
}
