//! Values as the bytes that a store holds.

use serde::{Deserialize, Serialize};

use crate::Error;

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
