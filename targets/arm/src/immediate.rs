//! Which constants fit in an instruction (Arm ARM, "Modified immediate constants").
//!
//! A data-processing instruction has 12 bits for a *modified* constant: a byte, and where it goes.
//! ARM rotates the byte by an even amount. Thumb shifts it by any amount, or repeats it. The manual
//! expands a field to its constant, and these functions go back without trying every field: the
//! lowest or highest set bit says where the byte must lie. Only ARM's three smallest rotations can
//! wrap a byte around the word, so those are tried first. Where several fields make one constant,
//! the one with the least rotation wins, as it does in an assembler.
//!
//! A constant that does not fit is added in parts, from the low end. Each part fits one addition
//! and takes the lowest set bit of what is left, so there are at most four.
//!
//! `0x3_fc00` is `0xff` rotated right by 22, so its field is `0xbff` in ARM and `0xb7f` in Thumb.
//! `0x1_2344` fits neither, and is added as `0x344` and then `0x1_2000`.

use mir::Opcode;

use crate::inst::{MOV, MOVW, MVN};
use crate::subtarget::{BASELINE, Subtarget, VFP3_SINGLE};

/// ARM's 12-bit field: a byte, rotated right by twice the four bits above it.
#[inline]
pub fn arm_modified(value: u32) -> Option<u32> {
    if value < 256 {
        return Some(value);
    }
    let unwrapped = 16 - value.trailing_zeros() / 2;
    [1, 2, 3, unwrapped & 15].into_iter().find_map(|rotation| {
        let byte = value.rotate_left(2 * rotation);
        (byte < 256).then_some(rotation << 8 | byte)
    })
}

/// Thumb's 12-bit field: a byte that is repeated or shifted.
#[inline]
pub fn thumb_modified(value: u32) -> Option<u32> {
    let (low, second) = (value & 0xff, value >> 8 & 0xff);
    match value {
        ..256 => Some(value),
        _ if value == low * 0x0001_0001 => Some(0x100 | low),
        _ if value == second * 0x0100_0100 => Some(0x200 | second),
        _ if value == low * 0x0101_0101 => Some(0x300 | low),
        _ => {
            let shift = 24 - value.leading_zeros();
            (value.trailing_zeros() >= shift).then(|| (32 - shift) << 7 | value >> shift & 0x7f)
        }
    }
}

#[inline]
pub fn modified(thumb: bool, value: u32) -> Option<u32> {
    if thumb { thumb_modified(value) } else { arm_modified(value) }
}

/// The part of `magnitude` that the first of a run of additions takes.
#[inline]
pub fn first_addend(thumb: bool, magnitude: u32) -> u32 {
    match modified(thumb, magnitude) {
        Some(_) => magnitude,
        None if thumb && magnitude & 0xfff != 0 => magnitude & 0xfff,
        None => magnitude & 0xff << (magnitude.trailing_zeros() & !1),
    }
}

impl Subtarget {
    /// Whether a data-processing instruction can take `value`. In Thumb-1, only `movs`, `cmp`, and
    /// `adds` and `subs` in place take any.
    #[inline]
    pub fn fits(&self, value: u32) -> bool {
        value < 256 || !self.is_thumb1() && modified(self.is_thumb(), value).is_some()
    }

    /// Whether two additions or subtractions are enough to add `value`.
    #[inline]
    pub fn adds_cheaply(&self, value: i32) -> bool {
        let magnitude = value.unsigned_abs();
        self.fits(magnitude - first_addend(self.is_thumb(), magnitude))
    }

    /// The one instruction that makes `value`, and its operand.
    #[inline]
    pub fn single_move(&self, value: u32) -> Option<(Opcode, u32)> {
        match value {
            _ if self.fits(value) => Some((MOV, value)),
            _ if self.fits(!value) && !self.is_thumb1() => Some((MVN, !value)),
            ..0x1_0000 if self.has(BASELINE) => Some((MOVW, value)),
            _ => None,
        }
    }

    /// The byte from which `vmov` makes `value`: a sign, three bits of exponent and four of
    /// fraction.
    pub fn float_byte(self, value: f64) -> Option<u32> {
        let bits = value.to_bits();
        let fits = (0.125..=31.0).contains(&value.abs()) && bits.trailing_zeros() >= 48;
        (fits && self.has(VFP3_SINGLE)).then_some((bits >> 56 & 0x80 | bits >> 48 & 0x7f) as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_arm_field_is_found_with_its_least_rotation() {
        let expand = |field: u32| (field & 0xff).rotate_right(2 * (field >> 8));
        for field in 0..0x1000 {
            let least = (0..=field).find(|&other| expand(other) == expand(field));
            assert_eq!(arm_modified(expand(field)), least, "{:#x}", expand(field));
        }
        assert_eq!([0x101, 0x1fe, 0xffff].map(arm_modified), [None; 3]);
    }

    #[test]
    fn every_thumb_field_is_found() {
        for field in (0..0x1000).filter(|field| field & 0xff != 0 || *field >= 0x400) {
            let value = match field >> 8 {
                pattern @ 0..4 => (field & 0xff) * [1, 0x1_0001, 0x100_0100, 0x101_0101][pattern],
                _ => (0x80 | field & 0x7f) << (32 - (field >> 7)),
            };
            assert_eq!(thumb_modified(value as u32), Some(field as u32), "{value:#x}");
        }
        assert_eq!([0x101, 0xf000_000f, 0xffff].map(thumb_modified), [None; 3]);
    }
}
