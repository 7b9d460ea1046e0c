//! The fields of instructions that a linker fills in, and what it is asked to put there.
//!
//! For a local symbol, [`GOT`] wants the entry of its page, to which a [`LO`] is added.

use mc::Measure::{Absolute, FromGot, FromRegion};
use mc::{DataFixup, Endian, Field, FixupKind, Wanted, fits_bits};

/// That of `j` and `jal`.
const TARGET: Field = Field::Instruction(0);
/// An immediate that holds all of a value, or one half.
const WHOLE: Field = Field::Instruction(1);
const HIGH: Field = Field::Instruction(2);
const LOW: Field = Field::Instruction(3);

pub const REGION: FixupKind = FixupKind::new(Wanted::Callee, FromRegion, TARGET);
pub const HI: FixupKind = FixupKind::new(Wanted::Address, Absolute, HIGH);
pub const LO: FixupKind = FixupKind::new(Wanted::Address, Absolute, LOW);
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
pub const FROM_GP: DataFixup = DataFixup { kind: FixupKind::FROM_GOT_4, spelling: ".gpword {}" };

pub fn write_field(kind: FixupKind, code: &mut [u8], value: i64, endian: Endian) -> bool {
    let (mask, bits, fits) = match kind.field {
        TARGET => (0x03ff_ffff, value >> 2, value >> 28 == 0 && value & 3 == 0),
        // The low half is signed, so the high half rounds to the nearest.
        HIGH => (0xffff, (value + 0x8000) >> 16, true),
        LOW => (0xffff, value, true),
        _ => (0xffff, value, fits_bits(value, 16)),
    };
    endian.insert(&mut code[..4], mask, bits as u64);
    fits
}

pub fn write_addend(kind: FixupKind, code: &mut [u8], addend: i64, endian: Endian) -> bool {
    write_field(if kind == GOT { HI } else { kind }, code, addend, endian)
}
