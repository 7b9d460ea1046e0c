//! The fields of instructions that a linker fills in, and what it is asked to put there.
//!
//! For a local symbol, o32's [`GOT`] wants the entry of its page, to which a [`LO`] is added. n64 has
//! [`GOT_PAGE`] and [`GOT_OFFSET`] for that, and [`GOT_DISPLACEMENT`] for an entry of its own.

use mc::Measure::{Absolute, FromGot, FromPage, FromRegion};
use mc::{DataFixup, Endian, Field, FixupKind, Wanted, fits_bits};

/// That of `j` and `jal`.
const TARGET: Field = Field::Instruction(0);
/// An immediate that holds all of a value, or one half.
const WHOLE: Field = Field::Instruction(1);
const HIGH: Field = Field::Instruction(2);
const LOW: Field = Field::Instruction(3);
/// The third and the fourth quarter of a value of 64 bits.
const THIRD: Field = Field::Instruction(4);
const FOURTH: Field = Field::Instruction(5);
/// The halves of the value's negation.
const NEGATED_HIGH: Field = Field::Instruction(6);
const NEGATED_LOW: Field = Field::Instruction(7);
/// Like [`WHOLE`], for the entry of the 64 KiB around the symbol, and for one that is the symbol's
/// even if that is local.
const PAGE: Field = Field::Instruction(8);
const EXACT: Field = Field::Instruction(9);

pub const REGION: FixupKind = FixupKind::new(Wanted::Callee, FromRegion, TARGET);
pub const HI: FixupKind = FixupKind::new(Wanted::Address, Absolute, HIGH);
pub const LO: FixupKind = FixupKind::new(Wanted::Address, Absolute, LOW);
pub const HIGHER: FixupKind = FixupKind::new(Wanted::Address, Absolute, THIRD);
pub const HIGHEST: FixupKind = FixupKind::new(Wanted::Address, Absolute, FOURTH);
pub const TO_GP_HI: FixupKind = FixupKind::new(Wanted::Address, FromGot, NEGATED_HIGH);
pub const TO_GP_LO: FixupKind = FixupKind::new(Wanted::Address, FromGot, NEGATED_LOW);
pub const GOT_PAGE: FixupKind = FixupKind::new(Wanted::GotEntry, FromGot, PAGE);
pub const GOT_OFFSET: FixupKind = FixupKind::new(Wanted::Address, FromPage, LOW);
pub const GOT_DISPLACEMENT: FixupKind = FixupKind::new(Wanted::GotEntry, FromGot, EXACT);
pub const GOT: FixupKind = FixupKind::new(Wanted::GotEntry, FromGot, WHOLE);
pub const GOT_HI: FixupKind = FixupKind::new(Wanted::GotEntry, FromGot, HIGH);
pub const GOT_LO: FixupKind = FixupKind::new(Wanted::GotEntry, FromGot, LOW);
pub const CALL: FixupKind = FixupKind::new(Wanted::CalleeEntry, FromGot, WHOLE);
pub const CALL_HI: FixupKind = FixupKind::new(Wanted::CalleeEntry, FromGot, HIGH);
pub const CALL_LO: FixupKind = FixupKind::new(Wanted::CalleeEntry, FromGot, LOW);
pub const TLS_GD: FixupKind = FixupKind::new(Wanted::VariableEntry, FromGot, WHOLE);
pub const TLS_LDM: FixupKind = FixupKind::new(Wanted::ModuleEntry, FromGot, WHOLE);
pub const DTPREL_HI: FixupKind = FixupKind::new(Wanted::ModuleOffset, Absolute, HIGH);
pub const DTPREL_LO: FixupKind = FixupKind::new(Wanted::ModuleOffset, Absolute, LOW);
pub const GOT_TPREL: FixupKind = FixupKind::new(Wanted::ThreadOffsetEntry, FromGot, WHOLE);
pub const TPREL_HI: FixupKind = FixupKind::new(Wanted::ThreadOffset, Absolute, HIGH);
pub const TPREL_LO: FixupKind = FixupKind::new(Wanted::ThreadOffset, Absolute, LOW);
pub const CALL_HINT: FixupKind = FixupKind::new(Wanted::Callee, Absolute, Field::None);
pub const FROM_GOT_8: FixupKind = FixupKind::new(Wanted::Address, FromGot, Field::Data(8));

/// The distance from `$gp` to a symbol, in a pointer's bytes.
pub fn from_gp(is_64_bit: bool) -> DataFixup {
    match is_64_bit {
        true => DataFixup { kind: FROM_GOT_8, spelling: ".gpdword {}" },
        false => DataFixup { kind: FixupKind::FROM_GOT_4, spelling: ".gpword {}" },
    }
}

pub fn write_field(kind: FixupKind, code: &mut [u8], value: i64, endian: Endian) -> bool {
    let (mask, bits, fits) = match kind.field {
        TARGET => (0x03ff_ffff, value >> 2, value >> 28 == 0 && value & 3 == 0),
        // The low half is signed, so the high half rounds to the nearest.
        HIGH => (0xffff, (value + 0x8000) >> 16, true),
        LOW => (0xffff, value, true),
        THIRD => (0xffff, value.wrapping_add(0x8000_8000) >> 32, true),
        FOURTH => (0xffff, value.wrapping_add(0x8000_8000_8000) >> 48, true),
        NEGATED_HIGH => (0xffff, 0x8000i64.wrapping_sub(value) >> 16, true),
        NEGATED_LOW => (0xffff, value.wrapping_neg(), true),
        _ => (0xffff, value, fits_bits(value, 16)),
    };
    endian.insert(&mut code[..4], mask, bits as u64);
    fits
}

pub fn write_addend(kind: FixupKind, code: &mut [u8], addend: i64, endian: Endian) -> bool {
    write_field(if kind == GOT { HI } else { kind }, code, addend, endian)
}
