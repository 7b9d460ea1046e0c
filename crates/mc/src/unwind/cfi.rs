//! DWARF call frame instructions (DWARF 5, section 6.4.2).

use super::{append_sleb, append_uleb};
use crate::{DwarfUnwinding, Endian};
use std::fmt;

const ADVANCE_LOC: u8 = 0x40;
const OFFSET: u8 = 0x80;
const RESTORE: u8 = 0xc0;
const ADVANCE_LOC1: u8 = 0x02;
const ADVANCE_LOC2: u8 = 0x03;
const ADVANCE_LOC4: u8 = 0x04;
const RESTORE_EXTENDED: u8 = 0x06;
const UNDEFINED: u8 = 0x07;
const SAME_VALUE: u8 = 0x08;
const REGISTER: u8 = 0x09;
const REMEMBER_STATE: u8 = 0x0a;
const RESTORE_STATE: u8 = 0x0b;
const DEF_CFA: u8 = 0x0c;
const DEF_CFA_REGISTER: u8 = 0x0d;
const DEF_CFA_OFFSET: u8 = 0x0e;
const OFFSET_EXTENDED_SF: u8 = 0x11;
const NEGATE_RA_STATE: u8 = 0x2d;
const GNU_ARGS_SIZE: u8 = 0x2e;
/// Operands below this fit in the byte of a short instruction.
const SHORT: u16 = 0x40;

/// A `.cfi_*` directive. Registers have their DWARF numbers, and offsets are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cfi {
    /// The CFA is `register + offset`.
    DefCfa {
        register: u16,
        offset: u32,
    },
    DefCfaRegister(u16),
    DefCfaOffset(u32),
    /// `register` is saved at `CFA + offset`.
    Offset {
        register: u16,
        offset: i32,
    },
    /// `register` is kept in `holder`.
    Register {
        register: u16,
        holder: u16,
    },
    Restore(u16),
    SameValue(u16),
    Undefined(u16),
    RememberState,
    RestoreState,
    /// The bytes of arguments that are pushed, which a landing pad does not expect.
    ArgsSize(u32),
    /// The return address becomes signed, or stops being so.
    NegateRaState,
}

impl Cfi {
    /// Appends the instruction, for a CIE whose factor for offsets is `data_alignment`.
    pub fn encode(self, data_alignment: i8, bytes: &mut Vec<u8>) {
        let mut append = |opcode: u8, operands: &[u32]| {
            bytes.push(opcode);
            operands.iter().for_each(|&operand| append_uleb(bytes, operand.into()));
        };
        match self {
            Self::DefCfa { register, offset } => append(DEF_CFA, &[register.into(), offset]),
            Self::DefCfaRegister(register) => append(DEF_CFA_REGISTER, &[register.into()]),
            Self::DefCfaOffset(offset) => append(DEF_CFA_OFFSET, &[offset]),
            Self::Offset { register, offset } => {
                debug_assert_eq!(offset % i32::from(data_alignment), 0);
                let factored = offset / i32::from(data_alignment);
                if register < SHORT && factored >= 0 {
                    append(OFFSET | register as u8, &[factored as u32]);
                } else {
                    append(OFFSET_EXTENDED_SF, &[register.into()]);
                    append_sleb(bytes, factored.into());
                }
            }
            Self::Register { register, holder } => {
                append(REGISTER, &[register.into(), holder.into()]);
            }
            Self::Restore(register) if register < SHORT => append(RESTORE | register as u8, &[]),
            Self::Restore(register) => append(RESTORE_EXTENDED, &[register.into()]),
            Self::SameValue(register) => append(SAME_VALUE, &[register.into()]),
            Self::Undefined(register) => append(UNDEFINED, &[register.into()]),
            Self::RememberState => append(REMEMBER_STATE, &[]),
            Self::RestoreState => append(RESTORE_STATE, &[]),
            Self::ArgsSize(size) => append(GNU_ARGS_SIZE, &[size]),
            Self::NegateRaState => append(NEGATE_RA_STATE, &[]),
        }
    }
}

impl fmt::Display for Cfi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::DefCfa { register, offset } => write!(f, ".cfi_def_cfa {register}, {offset}"),
            Self::DefCfaRegister(register) => write!(f, ".cfi_def_cfa_register {register}"),
            Self::DefCfaOffset(offset) => write!(f, ".cfi_def_cfa_offset {offset}"),
            Self::Offset { register, offset } => write!(f, ".cfi_offset {register}, {offset}"),
            Self::Register { register, holder } => write!(f, ".cfi_register {register}, {holder}"),
            Self::Restore(register) => write!(f, ".cfi_restore {register}"),
            Self::SameValue(register) => write!(f, ".cfi_same_value {register}"),
            Self::Undefined(register) => write!(f, ".cfi_undefined {register}"),
            Self::RememberState => f.write_str(".cfi_remember_state"),
            Self::RestoreState => f.write_str(".cfi_restore_state"),
            Self::NegateRaState => f.write_str(".cfi_negate_ra_state"),
            Self::ArgsSize(size) => {
                let mut bytes = Vec::new();
                append_uleb(&mut bytes, size.into());
                write!(f, ".cfi_escape {GNU_ARGS_SIZE:#x}")?;
                bytes.iter().try_for_each(|byte| write!(f, ", {byte:#x}"))
            }
        }
    }
}

/// Appends the instructions for `directives`, which are in order of their offsets in the code.
pub(crate) fn encode_cfi(
    directives: impl Iterator<Item = (u32, Cfi)>,
    dwarf: &DwarfUnwinding,
    endian: Endian,
    bytes: &mut Vec<u8>,
) {
    let mut reached = 0;
    for (offset, directive) in directives {
        let advance = (offset - reached) / u32::from(dwarf.code_alignment);
        reached = offset;
        match advance {
            0 => {}
            1..0x40 => bytes.push(ADVANCE_LOC | advance as u8),
            _ => {
                let (opcode, size) = match advance {
                    ..=0xff => (ADVANCE_LOC1, 1),
                    0x100..=0xffff => (ADVANCE_LOC2, 2),
                    _ => (ADVANCE_LOC4, 4),
                };
                bytes.push(opcode);
                endian.append(bytes, size, advance.into());
            }
        }
        directive.encode(dwarf.data_alignment, bytes);
    }
}
