//! Numbers and compressed runs of them, as crate files hold them.

use crate::error::{Fault, Faulty, within_limit};

/// Enough for a normal at each corner of the largest mesh.
const LONGEST_ARRAY: usize = 9 * crate::MAX_TRIANGLES;

/// One byte of LZ4 never stands for more than this many.
const BEST_COMPRESSION: usize = 255;

pub fn damaged(what: &str) -> Fault {
    malformed!("it is damaged or cut short: {what}")
}

/// An entry of one of the file's tables.
pub fn entry<T>(table: &[T], index: u64) -> Faulty<&T> {
    usize::try_from(index)
        .ok()
        .and_then(|it| table.get(it))
        .ok_or_else(|| damaged("an index is out of range"))
}

#[derive(Clone)]
pub struct CrateCursor<'a> {
    all: &'a [u8],
    place: usize,
}

impl<'a> CrateCursor<'a> {
    pub fn new(all: &'a [u8], place: u64) -> Self {
        Self { all, place: usize::try_from(place).unwrap_or(usize::MAX) }
    }

    pub fn take(&mut self, length: usize) -> Faulty<&'a [u8]> {
        let bytes = self.all.get(self.place..).and_then(|rest| rest.get(..length));
        let bytes = bytes.ok_or_else(|| damaged("some data lies beyond its end"))?;
        self.place += length;
        Ok(bytes)
    }

    /// An integer of up to eight bytes.
    pub fn unsigned(&mut self, width: usize) -> Faulty<u64> {
        self.take(width).map(unsigned)
    }

    pub fn double(&mut self) -> Faulty<f64> {
        self.unsigned(8).map(f64::from_bits)
    }

    pub fn count(&mut self, width: usize) -> Faulty<usize> {
        let count = usize::try_from(self.unsigned(width)?).unwrap_or(usize::MAX);
        within_limit(count, LONGEST_ARRAY, "items in one array").map(|()| count)
    }

    /// A count, and then so many items.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Faulty<T>) -> Faulty<Vec<T>> {
        (0..self.count(8)?).map(|_| item(self)).collect()
    }

    /// Goes as far as the next eight bytes say.
    pub fn jump(&mut self) -> Faulty<()> {
        let (from, by) = (self.place, self.unsigned(8)?);
        let to = usize::try_from(by).ok().filter(|&by| by >= 8).and_then(|by| from.checked_add(by));
        self.place = to.ok_or_else(|| damaged("a value lies within itself"))?;
        Ok(())
    }

    /// A run of LZ4 that unpacks to at most so many bytes.
    pub fn decompressed(&mut self, most: usize) -> Faulty<Vec<u8>> {
        let length = usize::try_from(self.unsigned(8)?).unwrap_or(usize::MAX);
        let [0, packed @ ..] = self.take(length)? else {
            return Err(damaged("compressed data has a bad header"));
        };
        let mut bytes = vec![0; most.min(BEST_COMPRESSION.saturating_mul(length))];
        let size = lz4_flex::block::decompress_into(packed, &mut bytes);
        bytes.truncate(size.map_err(|_| damaged("compressed data cannot be unpacked"))?);
        Ok(bytes)
    }

    /// Integers of 4 or 8 bytes. They are stored as differences: the commonest one, two bits for each that say how wide
    /// it is, and then those that are not the commonest.
    pub fn integers(&mut self, count: usize, width: usize) -> Faulty<Vec<i64>> {
        let bytes = self.decompressed(width + count.div_ceil(4) + width * count)?;
        if count == 0 {
            return Ok(Vec::new());
        }
        let mut cursor = CrateCursor::new(&bytes, 0);
        let (common, codes) = (signed(cursor.take(width)?), cursor.take(count.div_ceil(4))?);
        let (mut integers, mut last) = (Vec::with_capacity(count), 0_i64);
        for index in 0..count {
            last = last.wrapping_add(match codes[index / 4] >> (2 * (index % 4)) & 3 {
                0 => common,
                code => signed(cursor.take(width >> (3 - code))?),
            });
            integers.push(if width == 4 { i64::from(last as i32) } else { last });
        }
        Ok(integers)
    }
}

pub fn unsigned(bytes: &[u8]) -> u64 {
    let mut all = [0; 8];
    all[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(all)
}

pub fn signed(bytes: &[u8]) -> i64 {
    let spare = 64 - 8 * bytes.len();
    (unsigned(bytes) << spare) as i64 >> spare
}
