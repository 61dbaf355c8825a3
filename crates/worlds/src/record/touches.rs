//! A world's touches, packed.
//!
//! Each is a few LEB128 numbers: the ticks since the start of the one before; its length in ticks plus one (0 if
//! it never ends), doubled, and plus one if its pair differs from the one before; and then, if so, the two bodies.

use manyworlds_physics::Touch;

/// In seconds.
pub(crate) const TICK: f64 = 1.0 / 65536.0;

/// The touches are in order of their starts.
pub(crate) fn pack(touches: &[Touch], out: &mut Vec<u8>) {
    let ticks = |time: f64| (time * (1.0 / TICK) + 0.5) as u64;
    let (mut last, mut pair) = (0, None);
    for touch in touches {
        let (start, is_new_pair) = (ticks(touch.start).max(last), pair != Some(touch.bodies));
        let length = if touch.end.is_finite() { ticks(touch.end).saturating_sub(start) + 1 } else { 0 };
        push(start - last, out);
        push(length << 1 | u64::from(is_new_pair), out);
        if is_new_pair {
            touch.bodies.into_iter().for_each(|body| push(body as u64, out));
        }
        (last, pair) = (start, Some(touch.bodies));
    }
}

/// Replaces `touches`, and stops at one that is cut short or is not of two of this many bodies.
pub(crate) fn unpack(mut bytes: &[u8], count: usize, touches: &mut Vec<Touch>) {
    let (mut start, mut bodies) = (0.0, [0; 2]);
    touches.clear();
    while let (Some(wait), Some(word)) = (pop(&mut bytes), pop(&mut bytes)) {
        if word & 1 == 1 {
            bodies = [pop(&mut bytes), pop(&mut bytes)].map(|body| body.map_or(count, |body| body as usize));
            if bodies[0].max(bodies[1]) >= count {
                return;
            }
        }
        start += f64::from(wait) * TICK;
        let end = if word < 2 { f64::INFINITY } else { start + f64::from((word >> 1) - 1) * TICK };
        touches.push(Touch { bodies, start, end });
    }
}

fn push(mut number: u64, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

/// Thirty-two bits hold a touch of nine hours.
#[inline]
fn pop(bytes: &mut &[u8]) -> Option<u32> {
    let mut number = 0;
    for shift in [0, 7, 14, 21, 28] {
        let byte = *bytes.split_off_first()?;
        number |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounces_slides_and_endless_touches_unpack_as_they_were_packed() {
        let touch = |bodies, start, end| Touch { bodies, start, end };
        let touches = [
            touch([1, 0], 0.0, 0.0),
            touch([1, 0], 0.25, 0.25),
            touch([200, 1], 0.25, 3.5),
            touch([1, 0], 600.0, f64::INFINITY),
        ];
        let (mut bytes, mut unpacked) = (Vec::new(), Vec::new());
        pack(&touches, &mut bytes);
        unpack(&bytes, 201, &mut unpacked);
        assert_eq!(unpacked, touches);
    }
}
