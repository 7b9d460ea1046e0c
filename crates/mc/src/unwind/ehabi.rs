//! Unwind opcodes of the Exception Handling ABI for the Arm Architecture (sections 6, 7 and 10).
//!
//! An unwinder runs the opcodes to undo a prologue, with a stack pointer of its own, `vsp`. So they
//! come from the prologue's steps in reverse. Allocations are not undone one by one: `vsp` moves
//! once before each pop, and starts from the frame pointer if there is one.
//!
//! ```text
//! push {r4, lr}; sub sp, #8      0x01: vsp += 8; 0xa8: pop {r4, lr}
//! ```

use std::fmt;

use super::append_uleb;
use super::step::{Pushed, UnwindStep};
use crate::endian::Endian;
use crate::error::Error;
use crate::fixup::{Fixup, FixupKind, Part, Target};
use crate::symbol::Symbol;

const ADD_TO_VSP: u8 = 0x00;
const SUBTRACT_FROM_VSP: u8 = 0x40;
const POP_MASK: u8 = 0x80;
const SET_VSP: u8 = 0x90;
const POP_FROM_R4: u8 = 0xa0;
const AND_LR: u8 = 0x08;
const FINISH: u8 = 0xb0;
const POP_ARGUMENTS: u8 = 0xb1;
const ADD_MUCH_TO_VSP: u8 = 0xb2;
const POP_HIGH_DOUBLES: u8 = 0xc8;
const POP_DOUBLES: u8 = 0xc9;
/// The first byte of an entry for `__aeabi_unwind_cpp_pr0` and `pr1`.
const SHORT_MODEL: u8 = 0x80;
const LONG_MODEL: u8 = 0x81;
const LR: u16 = 1 << 14;

/// A directive that describes one step of a prologue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ehabi {
    /// `push` of the core registers whose bits are set.
    Save(u16),
    /// `vpush` of `count` double registers from `first` on.
    VSave { first: u8, count: u8 },
    /// The stack grows by this many bytes.
    Pad(u32),
    /// `register = sp + offset`. After the last `Save` or `VSave` that follows it, the stack
    /// pointer may move without a directive.
    SetFp { register: u8, offset: u32 },
}

impl fmt::Display for Ehabi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Save(mask) => {
                let registers = (0..16).filter(|register| mask >> register & 1 != 0);
                let names: Vec<_> = registers.map(|register| format!("r{register}")).collect();
                write!(f, ".save {{{}}}", names.join(", "))
            }
            Self::VSave { first, count: 1 } => write!(f, ".vsave {{d{first}}}"),
            Self::VSave { first, count } => write!(f, ".vsave {{d{first}-d{}}}", first + count - 1),
            Self::Pad(size) => write!(f, ".pad #{size}"),
            Self::SetFp { register, offset } => write!(f, ".setfp r{register}, sp, #{offset}"),
        }
    }
}

impl Ehabi {
    /// `None` for a step that an exception never sees, or that EHABI cannot describe: a `Save`.
    #[inline]
    pub fn of(step: UnwindStep) -> Option<Self> {
        let set =
            |register, offset| Self::SetFp { register: register as u8, offset: offset as u32 };
        Some(match step {
            UnwindStep::Push { pushed: Pushed { first, mask, .. }, .. } => {
                match first.checked_sub(gimli::Arm::D0.0) {
                    None => Self::Save((mask << first) as u16),
                    Some(first) => {
                        let first = first as u8 + mask.trailing_zeros() as u8;
                        Self::VSave { first, count: mask.count_ones() as u8 }
                    }
                }
            }
            UnwindStep::Allocate(bytes) => Self::Pad(bytes),
            UnwindStep::CopyToFramePointer(register) => set(register, 0),
            UnwindStep::SetFramePointer { register, offset } => set(register, offset),
            _ => return None,
        })
    }

    fn stack_size(self) -> i64 {
        match self {
            Self::Save(mask) => 4 * i64::from(mask.count_ones()),
            Self::VSave { count, .. } => 8 * i64::from(count),
            Self::Pad(size) => size.into(),
            Self::SetFp { .. } => 0,
        }
    }
}

/// Appends the opcodes that undo `prologue`.
fn append_opcodes(prologue: &[Ehabi], opcodes: &mut Vec<u8>) {
    // Depths are bytes below the stack pointer at entry. `vsp` is the unwinder's.
    let depth_after = |steps: &[Ehabi]| steps.iter().map(|step| step.stack_size()).sum::<i64>();
    let mut depth = depth_after(prologue);
    let mut vsp = depth;
    for (index, step) in prologue.iter().enumerate().rev() {
        if let Ehabi::SetFp { register, offset } = *step {
            opcodes.push(SET_VSP | register);
            vsp = depth_after(&prologue[..index]) - i64::from(offset);
            break;
        }
    }
    for &step in prologue.iter().rev() {
        if matches!(step, Ehabi::Save(_) | Ehabi::VSave { .. }) {
            move_vsp(vsp - depth, opcodes);
            vsp = depth - step.stack_size();
        }
        match step {
            Ehabi::Save(mask) => pop_core(mask, opcodes),
            Ehabi::VSave { first, count } => pop_doubles(first, first + count, opcodes),
            Ehabi::Pad(_) | Ehabi::SetFp { .. } => {}
        }
        depth -= step.stack_size();
    }
    move_vsp(vsp, opcodes);
}

fn move_vsp(mut distance: i64, opcodes: &mut Vec<u8>) {
    if distance > 0x200 {
        opcodes.push(ADD_MUCH_TO_VSP);
        return append_uleb(opcodes, (distance as u64 - 0x204) / 4);
    }
    while distance != 0 {
        let step = distance.signum() * ((distance.abs() - 1) % 0x100 + 1);
        let opcode = if step > 0 { ADD_TO_VSP } else { SUBTRACT_FROM_VSP };
        opcodes.push(opcode | ((step.abs() - 4) / 4) as u8);
        distance -= step;
    }
}

fn pop_core(mask: u16, opcodes: &mut Vec<u8>) {
    if mask & 0xf != 0 {
        opcodes.extend([POP_ARGUMENTS, mask as u8 & 0xf]);
    }
    let from_r4 = (mask & !LR) >> 4;
    if (1..=0xff).contains(&from_r4) && (from_r4 + 1).is_power_of_two() {
        let lr = if mask & LR != 0 { AND_LR } else { 0 };
        opcodes.push(POP_FROM_R4 | lr | from_r4.ilog2() as u8);
    } else if mask >> 4 != 0 {
        opcodes.extend([POP_MASK | (mask >> 12) as u8, (mask >> 4) as u8]);
    }
}

fn pop_doubles(first: u8, end: u8, opcodes: &mut Vec<u8>) {
    if first < 16 {
        opcodes.extend([POP_DOUBLES, first << 4 | (end.min(16) - first - 1)]);
    }
    if end > 16 {
        let first = first.max(16);
        opcodes.extend([POP_HIGH_DOUBLES, (first - 16) << 4 | (end - first - 1)]);
    }
}

/// Returns the compact word for the index if the opcodes fit it. Otherwise appends an entry for
/// the table to `bytes`, which with a `personality` an LSDA must follow.
pub(crate) fn encode_ehabi(
    prologue: &[Ehabi],
    personality: Option<Symbol>,
    endian: Endian,
    opcodes: &mut Vec<u8>,
    bytes: &mut Vec<u8>,
    fixups: &mut Vec<Fixup>,
) -> Result<Option<u32>, Error> {
    opcodes.clear();
    append_opcodes(prologue, opcodes);
    if personality.is_none() && opcodes.len() <= 3 {
        opcodes.resize(3, FINISH);
        return Ok(Some(u32::from_be_bytes([SHORT_MODEL, opcodes[0], opcodes[1], opcodes[2]])));
    }
    let header = if personality.is_some() { 1 } else { 2 };
    let size = (header + opcodes.len()).next_multiple_of(4);
    let more_words = u8::try_from(size / 4 - 1)
        .map_err(|_| Error::Unsupported("a prologue is too long for EHABI to unwind".into()))?;
    opcodes.splice(..0, [LONG_MODEL, more_words][2 - header..].iter().copied());
    opcodes.resize(size, FINISH);
    if let Some(personality) = personality {
        fixups.push(Fixup {
            offset: 0,
            kind: FixupKind::RELATIVE_31,
            part: Part::Exceptions,
            addend: 0,
            target: Target::Symbol(personality),
        });
        endian.append(bytes, 4, 0);
    }
    for word in opcodes.chunks(4) {
        endian.append(bytes, 4, Endian::Big.read(word));
    }
    if personality.is_none() {
        // The long model's list of descriptors is empty.
        endian.append(bytes, 4, 0);
    }
    Ok(None)
}
