//! DWARF's call frame instructions (DWARF 5, section 6.4.2), and how they follow from steps.

use std::fmt;

use gimli::constants::*;

use super::scheme::DwarfUnwinding;
use super::step::{EntryState, UnwindStep};
use super::{append_sleb, append_uleb};
use crate::endian::Endian;
use crate::fixup::{Fixup, Part};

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
    Restore(u16),
    RememberState,
    RestoreState,
    /// The return address becomes signed, or stops being so.
    NegateRaState,
}

impl Cfi {
    /// The rules of a CIE, which are those that GNU `as` assumes.
    pub fn at_entry(entry: EntryState) -> impl Iterator<Item = Self> {
        let cfa = Self::DefCfa { register: entry.stack_pointer.0, offset: entry.depth.into() };
        let pushed =
            Self::Offset { register: entry.return_address.0, offset: -i32::from(entry.depth) };
        [cfa].into_iter().chain((entry.depth > 0).then_some(pushed))
    }

    /// Appends the instruction, for a CIE whose factor for offsets is `data_alignment`.
    pub fn encode(self, data_alignment: i8, bytes: &mut Vec<u8>) {
        let mut append = |opcode: DwCfa, operands: &[u32]| {
            bytes.push(opcode.0);
            operands.iter().for_each(|&operand| append_uleb(bytes, operand.into()));
        };
        let short = |opcode: DwCfa, register: u16| DwCfa(opcode.0 | register as u8);
        match self {
            Self::DefCfa { register, offset } => append(DW_CFA_def_cfa, &[register.into(), offset]),
            Self::DefCfaRegister(register) => append(DW_CFA_def_cfa_register, &[register.into()]),
            Self::DefCfaOffset(offset) => append(DW_CFA_def_cfa_offset, &[offset]),
            Self::Offset { register, offset } => {
                debug_assert_eq!(offset % i32::from(data_alignment), 0);
                let factored = offset / i32::from(data_alignment);
                if register < SHORT && factored >= 0 {
                    append(short(DW_CFA_offset, register), &[factored as u32]);
                } else {
                    append(DW_CFA_offset_extended_sf, &[register.into()]);
                    append_sleb(bytes, factored.into());
                }
            }
            Self::Restore(register) if register < SHORT => {
                append(short(DW_CFA_restore, register), &[])
            }
            Self::Restore(register) => append(DW_CFA_restore_extended, &[register.into()]),
            Self::RememberState => append(DW_CFA_remember_state, &[]),
            Self::RestoreState => append(DW_CFA_restore_state, &[]),
            Self::NegateRaState => append(DW_CFA_AARCH64_negate_ra_state, &[]),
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
            Self::Restore(register) => write!(f, ".cfi_restore {register}"),
            Self::RememberState => f.write_str(".cfi_remember_state"),
            Self::RestoreState => f.write_str(".cfi_restore_state"),
            Self::NegateRaState => f.write_str(".cfi_negate_ra_state"),
        }
    }
}

/// The depths of the stack pointer, and of the frame pointer if the frame is found from one.
#[derive(Clone, Copy, Default)]
struct Depths {
    stack: u32,
    frame: Option<u32>,
}

/// Follows a function's steps, and gives the rules that each one changes.
#[derive(Default)]
pub(crate) struct Rules {
    stack_pointer: u16,
    now: Depths,
    remembered: Depths,
    /// The rules for a run of pushes that has not ended.
    waiting: Vec<Cfi>,
}

impl Rules {
    #[inline]
    pub fn start(&mut self, entry: EntryState) {
        self.stack_pointer = entry.stack_pointer.0;
        self.now = Depths { stack: entry.depth.into(), frame: None };
        self.waiting.clear();
    }

    #[inline]
    pub fn follow(&mut self, step: UnwindStep, mut give: impl FnMut(Cfi)) {
        let Depths { stack, frame } = self.now;
        let mut move_to = |depth| {
            self.now.stack = depth;
            if frame.is_none() {
                give(Cfi::DefCfaOffset(depth));
            }
        };
        let rule = match step {
            UnwindStep::Allocate(bytes) => return move_to(stack + bytes),
            UnwindStep::Depth(depth) => return move_to(depth),
            UnwindStep::Push { pushed, ends_run } => {
                let depth = stack + pushed.size();
                move_to(depth);
                let mut offset = -(depth as i32);
                for register in pushed.registers() {
                    self.waiting.push(Cfi::Offset { register, offset });
                    offset += i32::from(pushed.bytes);
                }
                if ends_run {
                    self.waiting.drain(..).for_each(give);
                }
                return;
            }
            UnwindStep::Save { register, offset } => Cfi::Offset { register, offset },
            UnwindStep::CopyToFramePointer(register) => {
                self.now.frame = Some(stack);
                Cfi::DefCfaRegister(register)
            }
            UnwindStep::SetFramePointer { register, offset } => {
                let offset = *self.now.frame.insert(stack.wrapping_sub_signed(offset));
                Cfi::DefCfa { register, offset }
            }
            UnwindStep::ToggleSignature => Cfi::NegateRaState,
            UnwindStep::LeaveFramePointer => {
                self.now = Depths { stack: frame.unwrap_or(stack), frame: None };
                Cfi::DefCfaRegister(self.stack_pointer)
            }
            UnwindStep::Rebase { register, depth } => {
                let frame = (register != self.stack_pointer).then_some(depth);
                self.now = Depths { stack: if frame.is_some() { stack } else { depth }, frame };
                Cfi::DefCfa { register, offset: depth }
            }
            UnwindStep::Restore(register) => Cfi::Restore(register),
            UnwindStep::Remember => {
                self.remembered = self.now;
                Cfi::RememberState
            }
            UnwindStep::Recall => {
                self.now = self.remembered;
                Cfi::RestoreState
            }
        };
        give(rule);
    }
}

/// Appends the instructions of an FDE.
pub(crate) struct CfiWriter<'a> {
    pub dwarf: &'a DwarfUnwinding,
    pub endian: Endian,
    pub bytes: &'a mut Vec<u8>,
    /// The offset in the code of the latest rule.
    pub reached: u32,
}

impl CfiWriter<'_> {
    pub fn append(&mut self, offset: u32, rule: Cfi) {
        let advance = (offset - self.reached) / u32::from(self.dwarf.code_alignment);
        self.reached = offset;
        match advance {
            0 => {}
            1..0x40 => self.bytes.push(DW_CFA_advance_loc.0 | advance as u8),
            _ => _ = self.advance(advance, advance),
        }
        rule.encode(self.dwarf.data_alignment, self.bytes);
    }

    /// Moves on to `offset` by a distance that only the linker knows. The FDE's instructions begin
    /// at `part` in the bytes.
    pub fn advance_by_fixups(&mut self, offset: u32, part: usize) -> [Fixup; 2] {
        debug_assert_eq!(self.dwarf.code_alignment, 1);
        let from = std::mem::replace(&mut self.reached, offset);
        let size = self.advance(offset - from, 0);
        Fixup::distance(
            Part::Unwind,
            self.bytes.len() - part - usize::from(size),
            size,
            [from, offset],
        )
    }

    /// Appends an advance that has room for `most`, and gives the size of its operand.
    fn advance(&mut self, most: u32, operand: u32) -> u8 {
        let (opcode, size) = match most {
            ..=0xff => (DW_CFA_advance_loc1, 1),
            0x100..=0xffff => (DW_CFA_advance_loc2, 2),
            _ => (DW_CFA_advance_loc4, 4),
        };
        self.bytes.push(opcode.0);
        self.endian.append(self.bytes, size, operand.into());
        size
    }
}

#[cfg(test)]
mod tests {
    use gimli::X86_64;

    use super::*;
    use crate::Pushed;

    /// The rules of each step of an x86-64 function.
    fn rules<const N: usize>(steps: [UnwindStep; N]) -> [String; N] {
        let mut rules = Rules::default();
        rules.start(EntryState {
            stack_pointer: X86_64::RSP,
            return_address: X86_64::RA,
            depth: 8,
        });
        steps.map(|step| {
            let mut given = Vec::new();
            rules.follow(step, |rule| given.push(rule.to_string().replace(".cfi_", "")));
            given.join("; ")
        })
    }

    #[test]
    fn a_run_of_pushes_tells_of_its_registers_at_its_end() {
        let push =
            |register, ends_run| UnwindStep::Push { pushed: Pushed::one(register, 8), ends_run };
        assert_eq!(
            rules([push(12, false), push(3, true), UnwindStep::Allocate(40)]),
            [
                "def_cfa_offset 16",
                "def_cfa_offset 24; offset 12, -16; offset 3, -24",
                "def_cfa_offset 64"
            ]
        );
    }

    #[test]
    fn the_stack_pointer_is_followed_only_while_no_frame_pointer_is() {
        use UnwindStep::*;
        let steps = [
            (Allocate(72), "def_cfa_offset 80"),
            (SetFramePointer { register: 6, offset: 32 }, "def_cfa 6, 48"),
            (Allocate(16), ""),
            (Remember, "remember_state"),
            (LeaveFramePointer, "def_cfa_register 7"),
            (Allocate(8), "def_cfa_offset 56"),
            (Recall, "restore_state"),
            (Depth(8), ""),
            (Rebase { register: 7, depth: 16 }, "def_cfa 7, 16"),
            (Depth(8), "def_cfa_offset 8"),
        ];
        assert_eq!(rules(steps.map(|it| it.0)), steps.map(|it| it.1));
    }
}
