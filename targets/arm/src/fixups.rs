//! The fields of instructions that a linker fills in, and what it is asked to put there.

use mc::Measure::{Absolute, FromPlace};
use mc::{Endian, Field, FixupKind, Wanted, fits_bits};

const BL: Field = Field::Instruction(0);
const B: Field = Field::Instruction(1);
const THUMB_BL: Field = Field::Instruction(2);
const THUMB_B: Field = Field::Instruction(3);
const MOVW: Field = Field::Instruction(4);
const MOVT: Field = Field::Instruction(5);
const THUMB_MOVW: Field = Field::Instruction(6);
const THUMB_MOVT: Field = Field::Instruction(7);
/// The constant of a 16-bit `movs` or `adds` that takes a byte of an address, from the lowest.
const FIRST_BYTE: u8 = 8;
const WORD: Field = Field::Data(4);

pub const CALL: FixupKind = FixupKind::new(Wanted::Callee, FromPlace, BL);
pub const JUMP: FixupKind = FixupKind::new(Wanted::Callee, FromPlace, B);
pub const THUMB_CALL: FixupKind = FixupKind::new(Wanted::Callee, FromPlace, THUMB_BL);
pub const THUMB_JUMP: FixupKind = FixupKind::new(Wanted::Callee, FromPlace, THUMB_B);
pub const LOW_HALF: FixupKind = FixupKind::new(Wanted::Address, Absolute, MOVW);
pub const HIGH_HALF: FixupKind = FixupKind::new(Wanted::Address, Absolute, MOVT);
pub const THUMB_LOW_HALF: FixupKind = FixupKind::new(Wanted::Address, Absolute, THUMB_MOVW);
pub const THUMB_HIGH_HALF: FixupKind = FixupKind::new(Wanted::Address, Absolute, THUMB_MOVT);
pub const BYTE_0: FixupKind = byte(0);
pub const BYTE_1: FixupKind = byte(1);
pub const BYTE_2: FixupKind = byte(2);
pub const BYTE_3: FixupKind = byte(3);
pub const GOT_ENTRY: FixupKind = FixupKind::new(Wanted::GotEntry, FromPlace, WORD);
pub const VARIABLE_ENTRY: FixupKind = FixupKind::new(Wanted::VariableEntry, FromPlace, WORD);
pub const OFFSET_ENTRY: FixupKind = FixupKind::new(Wanted::ThreadOffsetEntry, FromPlace, WORD);
pub const THREAD_OFFSET: FixupKind = FixupKind::new(Wanted::ThreadOffset, Absolute, WORD);
pub const CONSTRUCTOR: FixupKind = FixupKind::new(Wanted::Constructor, Absolute, WORD);

const fn byte(index: u8) -> FixupKind {
    FixupKind::new(Wanted::Address, Absolute, Field::Instruction(FIRST_BYTE + index))
}

/// A branch stays in its instruction set, so a callee in the other needs a stub.
pub fn write_field(kind: FixupKind, code: &mut [u8], value: i64, endian: Endian) -> bool {
    let (offset, thumb) =
        (value as i32, matches!(kind.field, THUMB_BL | THUMB_B | THUMB_MOVW | THUMB_MOVT));
    let (mask, fields, fits) = match kind.field {
        BL | B => (arm_offset(-1), arm_offset(offset), fits_bits(value, 26) && value & 3 == 0),
        THUMB_BL | THUMB_B => (thumb_offset(-1), thumb_offset(offset), fits_bits(value, 25)),
        MOVW | THUMB_MOVW => (imm16(thumb, !0), imm16(thumb, value as u32), true),
        MOVT | THUMB_MOVT => (imm16(thumb, !0), imm16(thumb, value as u32 >> 16), true),
        Field::Instruction(number @ FIRST_BYTE..) => {
            endian.insert(&mut code[..2], 0xff, value as u64 >> (8 * (number - FIRST_BYTE)));
            return true;
        }
        _ => return false,
    };
    if thumb {
        endian.insert(&mut code[..2], (mask >> 16).into(), (fields >> 16).into());
        endian.insert(&mut code[2..4], mask.into(), fields.into());
    } else {
        endian.insert(&mut code[..4], mask.into(), fields.into());
    }
    fits
}

/// `movt` holds the whole addend, as `movw` does.
pub fn write_addend(kind: FixupKind, code: &mut [u8], addend: i64, endian: Endian) -> bool {
    if let Field::Instruction(FIRST_BYTE..) = kind.field {
        return addend == 0;
    }
    let value = if matches!(kind.field, MOVT | THUMB_MOVT) { addend << 16 } else { addend };
    write_field(kind, code, value, endian) && fits_bits(addend, 16)
}

/// The field of ARM's `b` and `bl`.
pub fn arm_offset(offset: i32) -> u32 {
    (offset >> 2) as u32 & 0xff_ffff
}

/// The fields of Thumb's `b.w` and `bl`.
pub fn thumb_offset(offset: i32) -> u32 {
    let halves = (offset >> 1) as u32;
    let sign = halves >> 23 & 1;
    let equals_sign = |index: u32| !(halves >> index ^ sign) & 1;
    let low = (halves >> 11 & 0x3ff) << 16 | halves & 0x7ff;
    sign << 26 | equals_sign(22) << 13 | equals_sign(21) << 11 | low
}

/// Spreads twelve bits over Thumb's fields `i`, `imm3` and `imm8`.
#[inline]
pub fn thumb_imm12(value: u32) -> u32 {
    (value >> 11 & 1) << 26 | (value >> 8 & 7) << 12 | value & 0xff
}

/// The fields of `movw` and `movt`.
#[inline]
pub fn imm16(thumb: bool, value: u32) -> u32 {
    (value >> 12 & 15) << 16 | if thumb { thumb_imm12(value) } else { value & 0xfff }
}
