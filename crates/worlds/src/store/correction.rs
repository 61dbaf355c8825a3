//! Putting changed bytes right: one from a checksum alone, and a run of them from parity.

/// Parity guards up to this many pages, which are no smaller than a sector of a disk.
const PAGES: usize = 16;
const SMALLEST_PAGE: usize = 4096;

/// In this many bytes, a worse fault passes for one changed byte about one time in 16. It is less in fewer.
const LONGEST_CORRECTED: usize = 1 << 20;

/// Undoes a change of one byte, if exactly one such change accounts for the CRC-32 that the bytes should have.
pub(super) fn correct(bytes: &mut [u8], checksum: u32) -> bool {
    const POLYNOMIAL: u32 = 0xedb8_8320;
    if bytes.len() > LONGEST_CORRECTED {
        return false;
    }
    // A CRC is linear, so the difference of the two is the CRC of the change alone. Run backward to the changed
    // byte, it is the bits that changed there.
    let back = |crc: u32, _| if crc >> 31 == 1 { (crc ^ POLYNOMIAL) << 1 | 1 } else { crc << 1 };
    let mut crc = crc32fast::hash(bytes) ^ checksum;
    let changes = Vec::from_iter((0..bytes.len()).rev().filter_map(|at| {
        crc = (0..8).fold(crc, back);
        Some((at, u8::try_from(crc).ok()?))
    }));
    let [(at, bits)] = changes[..] else { return false };
    bytes[at] ^= bits;
    true
}

fn page_size(bytes: &[u8]) -> usize {
    bytes.len().div_ceil(PAGES).max(SMALLEST_PAGE)
}

fn xor(into: &mut [u8], bytes: &[u8]) {
    into.iter_mut().zip(bytes).for_each(|(into, byte)| *into ^= byte);
}

/// The XOR of the even pages, that of the odd pages, and each page's CRC-32. With two, a fault may span a boundary.
pub(super) fn parity(bytes: &[u8]) -> Vec<u8> {
    let page = page_size(bytes);
    let mut parity = vec![0; bytes.len().min(2 * page)];
    bytes.chunks(2 * page).for_each(|pair| xor(&mut parity, pair));
    parity.extend(bytes.chunks(page).flat_map(|page| crc32fast::hash(page).to_le_bytes()));
    parity
}

/// The bytes that had this [`parity`], if no more than one even and one odd page have changed.
pub(super) fn restore(mut bytes: Vec<u8>, stored: &[u8]) -> Option<Vec<u8>> {
    let (page, mut changes) = (page_size(&bytes), parity(&bytes));
    xor(&mut changes, stored);
    let (pages, checksums) = changes.split_at(bytes.len().min(2 * page));
    for (index, (own, checksum)) in bytes.chunks_mut(page).zip(checksums.chunks(4)).enumerate() {
        if checksum != [0; 4] {
            xor(own, &pages[index % 2 * page..]);
        }
    }
    (parity(&bytes) == stored).then_some(bytes)
}
