//! The fields of instructions that a linker fills in, and what it is asked to put there.

use mc::Measure::{Absolute, FromPage, FromPlace};
use mc::{Endian, Field, FixupKind, Wanted, fits_bits};

const BL: Field = Field::Instruction(0);
const B: Field = Field::Instruction(1);
const ADRP: Field = Field::Instruction(2);
/// The low 12 bits of a value, and the next 12, which must be all the rest.
const ADD: Field = Field::Instruction(3);
const ADD_PAGES: Field = Field::Instruction(4);
const FIRST_ACCESS: u8 = 8;
const FIRST_HALFWORD: u8 = 16;

/// The low 12 bits, as the offset of a load or a store of `1 << log2_bytes`.
const fn access(log2_bytes: u8) -> Field {
    Field::Instruction(FIRST_ACCESS + log2_bytes)
}

/// The immediate of `movz` or `movk`.
const fn halfword(index: u8) -> Field {
    Field::Instruction(FIRST_HALFWORD + index)
}

pub const CALL: FixupKind = FixupKind::new(Wanted::Callee, FromPlace, BL);
pub const JUMP: FixupKind = FixupKind::new(Wanted::Callee, FromPlace, B);
pub const PAGE: FixupKind = FixupKind::new(Wanted::Address, FromPage, ADRP);
pub const IN_PAGE: FixupKind = FixupKind::new(Wanted::Address, Absolute, ADD);
pub const ACCESS_8: FixupKind = FixupKind::new(Wanted::Address, Absolute, access(0));
pub const ACCESS_16: FixupKind = FixupKind::new(Wanted::Address, Absolute, access(1));
pub const ACCESS_32: FixupKind = FixupKind::new(Wanted::Address, Absolute, access(2));
pub const ACCESS_64: FixupKind = FixupKind::new(Wanted::Address, Absolute, access(3));
pub const ACCESS_128: FixupKind = FixupKind::new(Wanted::Address, Absolute, access(4));
pub const HALFWORD_0: FixupKind = FixupKind::new(Wanted::Address, Absolute, halfword(0));
pub const HALFWORD_1: FixupKind = FixupKind::new(Wanted::Address, Absolute, halfword(1));
pub const HALFWORD_2: FixupKind = FixupKind::new(Wanted::Address, Absolute, halfword(2));
pub const HALFWORD_3: FixupKind = FixupKind::new(Wanted::Address, Absolute, halfword(3));
pub const GOT_PAGE: FixupKind = FixupKind::new(Wanted::GotEntry, FromPage, ADRP);
pub const GOT_LOAD: FixupKind = FixupKind::new(Wanted::GotEntry, Absolute, access(3));
pub const OFFSET_PAGE: FixupKind = FixupKind::new(Wanted::ThreadOffsetEntry, FromPage, ADRP);
pub const OFFSET_LOAD: FixupKind = FixupKind::new(Wanted::ThreadOffsetEntry, Absolute, access(3));
pub const DESCRIPTOR_PAGE: FixupKind = FixupKind::new(Wanted::Descriptor, FromPage, ADRP);
pub const DESCRIPTOR_LOAD: FixupKind = FixupKind::new(Wanted::Descriptor, Absolute, access(3));
pub const DESCRIPTOR_ADD: FixupKind = FixupKind::new(Wanted::Descriptor, Absolute, ADD);
pub const DESCRIPTOR_CALL: FixupKind = FixupKind::new(Wanted::Descriptor, Absolute, Field::None);
pub const THREAD_HIGH: FixupKind = FixupKind::new(Wanted::ThreadOffset, Absolute, ADD_PAGES);
pub const THREAD_LOW: FixupKind = FixupKind::new(Wanted::ThreadOffset, Absolute, ADD);

pub fn write_field(kind: FixupKind, code: &mut [u8], value: i64, endian: Endian) -> bool {
    let mut insert = |shift: u32, width: u32, bits: i64| {
        endian.insert(&mut code[..4], ((1 << width) - 1) << shift, (bits as u64) << shift);
    };
    match kind.field {
        BL | B => {
            insert(0, 26, value >> 2);
            fits_bits(value, 28) && value & 3 == 0
        }
        ADRP => {
            insert(29, 2, value >> 12);
            insert(5, 19, value >> 14);
            fits_bits(value, 33)
        }
        ADD => {
            insert(10, 12, value);
            true
        }
        ADD_PAGES => {
            insert(10, 12, value >> 12);
            value >> 24 == 0
        }
        Field::Instruction(number @ FIRST_HALFWORD..) => {
            insert(5, 16, value >> (16 * (number - FIRST_HALFWORD)));
            true
        }
        Field::Instruction(number @ FIRST_ACCESS..) => {
            let log2_bytes = number - FIRST_ACCESS;
            insert(10, 12, (value & 0xfff) >> log2_bytes);
            value.trailing_zeros() >= log2_bytes.into()
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(kind: FixupKind, word: u32, value: i64) -> Option<u32> {
        let mut code = word.to_le_bytes();
        write_field(kind, &mut code, value, Endian::Little).then_some(u32::from_le_bytes(code))
    }

    /// The words are those of `llvm-mc-22`.
    #[test]
    fn each_field_takes_its_part_of_a_value() {
        assert_eq!(write(CALL, 0x9400_0000, -8), Some(0x97ff_fffe));
        assert_eq!(write(PAGE, 0x9000_0000, 0x1234_5000), Some(0xb009_1a20));
        assert_eq!(write(IN_PAGE, 0x9100_0000, 0x1234_5678), Some(0x9119_e000));
        assert_eq!(write(GOT_LOAD, 0xf940_0000, 0x1234_5678), Some(0xf943_3c00));
        assert_eq!(write(HALFWORD_1, 0xf2a0_0000, 0x1234_5678), Some(0xf2a2_4680));
        assert_eq!(write(THREAD_HIGH, 0x9140_0000, 0x34_5678), Some(0x914d_1400));
    }

    #[test]
    fn what_is_too_far_or_misaligned_does_not_fit() {
        for (kind, value) in
            [(JUMP, 1 << 27), (CALL, 2), (PAGE, 1 << 32), (ACCESS_128, 8), (THREAD_HIGH, 1 << 24)]
        {
            assert_eq!(write(kind, 0, value), None, "{kind:?}");
        }
    }
}
