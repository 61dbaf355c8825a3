//! Hashing, which names the entries of u and draws them.

/// The key of an id: the same on every machine, and in every version.
pub fn key_of(name: &str) -> u64 {
    name.bytes().fold(name.len() as u64, |key, byte| mix(key, u64::from(byte)))
}

/// Folds a word into a key, with the finaliser of SplitMix64.
pub fn mix(key: u64, word: u64) -> u64 {
    let z = (key.rotate_left(23) ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// Even from 0 to just under 1, from the bits of a key.
pub fn fraction_of(key: u64) -> f64 {
    (key >> 11) as f64 * (f64::EPSILON / 2.0)
}
