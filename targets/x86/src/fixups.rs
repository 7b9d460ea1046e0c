//! The fields of instructions that a linker fills in, and what it is asked to put there.

use mc::Measure::{Absolute, FromGot, FromPlace};
use mc::{DataFixup, Endian, Field, FixupKind, Wanted, fits_bits};

/// 32 bits that are extended with their sign, or with zeros.
const SIGNED: Field = Field::Instruction(0);
const UNSIGNED: Field = Field::Instruction(1);
const WIDE: Field = Field::Instruction(2);
/// The displacement of a load that a linker may turn into `lea`, without a REX prefix and with one.
const LOAD: Field = Field::Instruction(3);
const REX_LOAD: Field = Field::Instruction(4);

pub const DISPLACEMENT: FixupKind = FixupKind::new(Wanted::Address, Absolute, SIGNED);
pub const IMMEDIATE: FixupKind = FixupKind::new(Wanted::Address, Absolute, UNSIGNED);
pub const WIDE_IMMEDIATE: FixupKind = FixupKind::new(Wanted::Address, Absolute, WIDE);
pub const RELATIVE: FixupKind = FixupKind::new(Wanted::Address, FromPlace, SIGNED);
pub const CALLEE: FixupKind = FixupKind::new(Wanted::Callee, FromPlace, SIGNED);
pub const GOT_LOAD: FixupKind = FixupKind::new(Wanted::GotEntry, FromPlace, LOAD);
pub const REX_GOT_LOAD: FixupKind = FixupKind::new(Wanted::GotEntry, FromPlace, REX_LOAD);
/// The same two where there is no GOT, and the symbol is a word that holds the address.
pub const POINTER_LOAD: FixupKind = FixupKind::new(Wanted::Address, FromPlace, LOAD);
pub const REX_POINTER_LOAD: FixupKind = FixupKind::new(Wanted::Address, FromPlace, REX_LOAD);
pub const THREAD_OFFSET: FixupKind = FixupKind::new(Wanted::ThreadOffset, Absolute, SIGNED);
pub const MODULE_OFFSET: FixupKind = FixupKind::new(Wanted::ModuleOffset, Absolute, SIGNED);
pub const OFFSET_ENTRY: FixupKind = FixupKind::new(Wanted::ThreadOffsetEntry, FromPlace, SIGNED);
pub const VARIABLE_ENTRY: FixupKind = FixupKind::new(Wanted::VariableEntry, FromPlace, SIGNED);
pub const MODULE_ENTRY: FixupKind = FixupKind::new(Wanted::ModuleEntry, FromPlace, SIGNED);
pub const DESCRIPTOR: FixupKind = FixupKind::new(Wanted::Descriptor, FromPlace, SIGNED);
pub const DESCRIPTOR_CALL: FixupKind = FixupKind::new(Wanted::Descriptor, Absolute, Field::None);

/// i686 has no relative addresses, so it keeps that of the GOT in a register.
pub const GOT: FixupKind = FixupKind::new(Wanted::Got, FromPlace, SIGNED);
pub const FROM_GOT: FixupKind = FixupKind::new(Wanted::Address, FromGot, SIGNED);
pub const LOAD_IN_GOT: FixupKind = FixupKind::new(Wanted::GotEntry, FromGot, LOAD);
pub const OFFSET_IN_GOT: FixupKind = FixupKind::new(Wanted::ThreadOffsetEntry, FromGot, SIGNED);
pub const OFFSET_AT: FixupKind = FixupKind::new(Wanted::ThreadOffsetEntry, Absolute, SIGNED);
pub const VARIABLE_IN_GOT: FixupKind = FixupKind::new(Wanted::VariableEntry, FromGot, SIGNED);
pub const MODULE_IN_GOT: FixupKind = FixupKind::new(Wanted::ModuleEntry, FromGot, SIGNED);
pub const DESCRIPTOR_IN_GOT: FixupKind = FixupKind::new(Wanted::Descriptor, FromGot, SIGNED);
pub const WORD_FROM_GOT: DataFixup =
    DataFixup { kind: FixupKind::FROM_GOT_4, spelling: ".long {}@GOTOFF" };

pub fn write_field(kind: FixupKind, code: &mut [u8], value: i64, endian: Endian) -> bool {
    let (size, fits) = match kind.field {
        WIDE => (8, true),
        UNSIGNED => (4, u32::try_from(value).is_ok()),
        _ => (4, fits_bits(value, 32)),
    };
    endian.write(&mut code[..size], value as u64);
    fits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_takes_what_its_extension_gives_back() {
        let write = |kind, value| {
            let mut code = [0xcc; 8];
            write_field(kind, &mut code, value, Endian::Little).then_some(u64::from_le_bytes(code))
        };
        assert_eq!(write(CALLEE, -5), Some(0xcccc_cccc_ffff_fffb));
        assert_eq!(write(IMMEDIATE, 1 << 31), Some(0xcccc_cccc_8000_0000));
        assert_eq!(write(WIDE_IMMEDIATE, 1 << 40), Some(1 << 40));
        assert_eq!([write(DISPLACEMENT, 1 << 31), write(IMMEDIATE, -1)], [None; 2]);
    }
}
