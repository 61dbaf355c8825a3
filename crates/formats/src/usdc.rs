//! What the reader and the writer of USD's binary files share.
//!
//! A value is one word of 64 bits: three flags, the code of its type from bit 48, and below that the value itself or
//! where in the file it is.

pub const ARRAY: u64 = 1 << 63;
pub const INLINED: u64 = 1 << 62;
pub const COMPRESSED: u64 = 1 << 61;

/// A shorter array is stored plainly, whatever its flags say.
pub const SHORTEST_COMPRESSED: usize = 16;

pub mod code {
    pub const BOOL: u8 = 1;
    pub const UCHAR: u8 = 2;
    pub const INT: u8 = 3;
    pub const UINT: u8 = 4;
    pub const INT64: u8 = 5;
    pub const UINT64: u8 = 6;
    pub const HALF: u8 = 7;
    pub const FLOAT: u8 = 8;
    pub const DOUBLE: u8 = 9;
    pub const STRING: u8 = 10;
    pub const TOKEN: u8 = 11;
    pub const ASSET: u8 = 12;
    pub const MATRIX4D: u8 = 15;
    pub const QUATD: u8 = 16;
    pub const QUATF: u8 = 17;
    pub const QUATH: u8 = 18;
    /// The vectors of 2, 3 and 4 follow, each of doubles, floats, halves and integers.
    pub const VEC2D: u8 = 19;
    pub const VEC2F: u8 = 20;
    pub const VEC3D: u8 = 23;
    pub const VEC3F: u8 = 24;
    pub const VEC3H: u8 = 25;
    pub const VEC4F: u8 = 28;
    pub const VEC4I: u8 = 30;
    /// Then edits of strings.
    pub const TOKEN_EDITS: u8 = 32;
    pub const PATH_EDITS: u8 = 34;
    pub const REFERENCE_EDITS: u8 = 35;
    pub const INT64_EDITS: u8 = 37;
    pub const TOKEN_VECTOR: u8 = 41;
    pub const SPECIFIER: u8 = 42;
    pub const VARIABILITY: u8 = 44;
    pub const VARIANT_CHOICES: u8 = 45;
    pub const TIME_SAMPLES: u8 = 46;
    pub const PAYLOAD: u8 = 47;
    pub const DOUBLE_VECTOR: u8 = 48;
    pub const OFFSET_VECTOR: u8 = 49;
    pub const STRING_VECTOR: u8 = 50;
    pub const BLOCK: u8 = 51;
    pub const PAYLOAD_EDITS: u8 = 55;
    pub const TIME_CODE: u8 = 56;
    pub const ANIMATION_BLOCK: u8 = 60;
}

/// From IEEE 754's 16 bits.
pub fn from_half(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 31), f64::from(bits & 1023));
    let size = match exponent {
        0 => libm::ldexp(fraction, -24),
        31 => f64::INFINITY,
        _ => libm::ldexp(1024.0 + fraction, exponent - 25),
    };
    if bits >> 15 == 1 { -size } else { size }
}

/// The nearest that is finite.
pub fn to_half(value: f64) -> u16 {
    let size = value.abs().min(65504.0);
    let exponent = if size == 0.0 { -13 } else { libm::frexp(size).1.max(-13) };
    let bits = 1024 * (exponent + 13) + libm::ldexp(size, 11 - exponent).round() as i32;
    bits as u16 | u16::from(value < 0.0) << 15
}
