//! The constants that instructions can hold.
//!
//! The manual says how each field expands to a constant (`DecodeBitMasks`, `VFPExpandImm`), and a
//! compiler needs the reverse. Each `encode_` function gives the field from which its `decode_`
//! function makes the constant again, or nothing if there is no such field.
//!
//! The hard one is the *bitmask* of a logical instruction: a run of ones, rotated within an
//! *element* of 2 to 64 bits that repeats. No search is needed. Once the constant is turned so that
//! a whole run starts at bit 0, the ones at the bottom and the zeros at the top must make up one
//! element. It is a bitmask exactly if turning it by that size changes nothing.
//!
//! `0x0ff0_0ff0_0ff0_0ff0`, turned right by 4, has 8 ones at the bottom and 8 zeros at the top, and
//! repeats every 16 bits. So `immr` is 16 - 4, and `imms` is `0b10_0111`: `10` for an element of 16
//! bits, and then one less than the number of ones.

/// Whether `add` and `sub` can hold it: 12 bits, perhaps shifted left by 12.
#[inline]
pub fn is_arithmetic(value: i64) -> bool {
    value & !0xfff == 0 || value & !0xff_f000 == 0
}

/// The `N:immr:imms` field of a logical instruction, whose constant is a run of ones, rotated
/// within an element of 2 to 64 bits that repeats. Unless it is `wide`, only 32 bits count.
#[inline]
pub fn encode_bitmask(value: i64, wide: bool) -> Option<i32> {
    let value = if wide { value as u64 } else { u64::from(value as u32) * 0x1_0000_0001 };
    if value == 0 || value == u64::MAX {
        return None;
    }
    // Turn it so that a run of ones starts at bit 0, and a run of zeros ends at bit 63.
    let rotation = (value & value.wrapping_add(1)).trailing_zeros() % 64;
    let turned = value.rotate_right(rotation);
    let ones = turned.trailing_ones();
    let element = ones + turned.leading_zeros();
    if value.rotate_right(element) != value {
        return None;
    }
    let immr = rotation.wrapping_neg() & (element - 1);
    let imms = ((2 * element).wrapping_neg() | (ones - 1)) & 63;
    Some(((element / 64) << 12 | immr << 6 | imms) as i32)
}

pub fn decode_bitmask(field: i32, wide: bool) -> u64 {
    let (n, immr, imms) = (field as u32 >> 12, field as u32 >> 6 & 63, field as u32 & 63);
    let element = 1 << (n << 6 | !imms & 63).ilog2();
    let run = (2u64 << (imms & (element - 1))) - 1;
    let repeated = (0..64).step_by(element as usize).fold(0, |bits, at| bits | run << at);
    repeated.rotate_right(immr) & u64::MAX >> if wide { 0 } else { 32 }
}

/// The 8 bits of `fmov`: a sign, 3 bits of exponent and 4 of fraction.
pub fn encode_float(bits: u64, is_double: bool) -> Option<i32> {
    let (width, repeats) = if is_double { (64, 8) } else { (32, 5) };
    let zeros = width - 8 - repeats;
    let exponent_top = bits >> (zeros + 6) & ((2 << repeats) - 1);
    let is_near_one = exponent_top == 1 << repeats || exponent_top == (1 << repeats) - 1;
    let field = (bits >> (width - 1) & 1) << 7 | bits >> zeros & 0x7f;
    (is_near_one && bits.trailing_zeros() >= zeros).then_some(field as i32)
}

pub fn decode_float(field: i32) -> f64 {
    let exponent = ((field >> 4 & 7) ^ 4) - 3;
    let magnitude = f64::from(16 + (field & 15)) / 16.0 * 2f64.powi(exponent);
    if field & 0x80 == 0 { magnitude } else { -magnitude }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// Every constant that the manual's definition allows in `width` bits.
    fn bitmasks(width: u32) -> BTreeSet<u64> {
        let mut all = BTreeSet::new();
        for element in (1..=width.ilog2()).map(|power| 1 << power) {
            for (ones, start) in (1..element).flat_map(|n| (0..element).map(move |at| (n, at))) {
                let set = (0..width).filter(|bit| (bit + start) % element < ones);
                all.insert(set.map(|bit| 1 << bit).sum());
            }
        }
        all
    }

    #[test]
    fn bitmasks_are_told_from_their_neighbours() {
        for (width, count) in [(32, 1302), (64, 5334)] {
            let (all, wide) = (bitmasks(width), width == 64);
            assert_eq!(all.len(), count);
            for value in all.iter().flat_map(|mask| (0..width).map(move |bit| mask ^ 1 << bit)) {
                let decoded = encode_bitmask(value as i64, wide).map(|it| decode_bitmask(it, wide));
                assert_eq!(decoded, all.contains(&value).then_some(value), "{value:#x}");
            }
        }
    }

    #[test]
    fn small_floats_come_back() {
        assert_eq!([0x70, 0x00, 0xc0, 0x3f].map(decode_float), [1.0, 2.0, -0.125, 31.0]);
        for field in 0..256 {
            let value = decode_float(field);
            assert_eq!(encode_float(value.to_bits(), true), Some(field));
            assert_eq!(encode_float((value as f32).to_bits().into(), false), Some(field));
        }
        for value in [0.0, 0.1, 0.0625, 32.0, 1.03125, f64::INFINITY] {
            assert_eq!(encode_float(value.to_bits(), true), None);
            assert_eq!(encode_float((value as f32).to_bits().into(), false), None);
        }
    }
}
