//! The `.worlds` file: a header, then chunks that are only ever appended. `docs/store.md` gives the format.

mod cast;
mod disk;
mod frame;
mod header;
mod index;
mod mend;
mod merge;
mod preamble;
mod repair;
mod source;
mod spare;
mod writer;

use serde::{Deserialize, Serialize};

use crate::Error;
pub(crate) use disk::Disk;
pub(crate) use frame::Frame;
pub(crate) use header::Header;
pub(crate) use index::Index;
pub use merge::{Merged, append, merge};
pub use repair::{Repaired, repair};
pub use spare::check_output;
pub(crate) use spare::{lock_to_replace, spare_samples};
pub(crate) use writer::{Old, Writer, replace};

/// The high first byte and the line ending show a transfer that treated the file as text.
const MAGIC: [u8; 8] = *b"\x89WORLDS\n";
/// The format that this version writes, and the newest that it reads.
pub(crate) const VERSION: u32 = 1;
/// The most that one chunk holds.
pub(crate) const MOST_BYTES: usize = 2_000_000_000;

pub(crate) fn encode(value: &impl Serialize, what: &'static str) -> Result<Vec<u8>, Error> {
    let bytes = bincode::serde::encode_to_vec(value, bincode::config::standard()).ok();
    bytes.filter(|bytes| bytes.len() <= MOST_BYTES).ok_or(Error::TooLarge { what })
}

/// Decode text and files as borrowed slices: bincode would allocate whatever length a `String` claims.
pub(crate) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<T> {
    let (value, read) = bincode::serde::borrow_decode_from_slice(bytes, bincode::config::standard()).ok()?;
    (read == bytes.len()).then_some(value)
}
