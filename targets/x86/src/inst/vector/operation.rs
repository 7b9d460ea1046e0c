//! An instruction of the vector table, by the names of its parts.
//!
//! Without an address, the operands are the result, three sources, the mask, and an immediate that has
//! the byte and the rounding. An address takes the last three, so all else must fit in two.

use mir::{Inst, Kind, Opcode, Operand};

use super::{Quirks, Tie, row, untied};
use crate::inst::mode::Mode;

const NONE: Operand = Operand::NONE;

/// What replaces the settings in `mxcsr`. Each but the first also suppresses exceptions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rounding {
    #[default]
    Current,
    Quiet,
    Nearest,
    Down,
    Up,
    TowardZero,
}

impl Rounding {
    pub const ALL: [Self; 6] =
        [Self::Current, Self::Quiet, Self::Nearest, Self::Down, Self::Up, Self::TowardZero];
}

#[derive(Clone, Copy, Debug)]
pub struct Operation {
    /// The plain one of its row.
    pub opcode: Opcode,
    pub tie: Tie,
    pub mode: Mode,
    pub result: Operand,
    /// The registers that it reads, in order, and then nothing.
    pub sources: [Operand; 3],
    /// With [`Mode::MEMORY`], the base, index and displacement of its last source or its destination.
    pub address: [Operand; 3],
    pub mask: Operand,
    /// Only if the row has one.
    pub byte: u8,
    pub rounding: Rounding,
}

impl Operation {
    #[inline]
    pub fn new(opcode: Opcode, mode: Mode, result: Operand) -> Self {
        let (tie, sources, rounding) = (Tie::Plain, [NONE; 3], Rounding::Current);
        Self { opcode, tie, mode, result, sources, address: sources, mask: NONE, byte: 0, rounding }
    }

    #[inline]
    pub fn source_count(&self) -> usize {
        self.sources.iter().take_while(|source| !source.is_none()).count()
    }

    /// The instruction, if it has room for all the parts.
    #[inline]
    pub fn inst(&self) -> Option<Inst> {
        let Self { result, sources: [a, b, c], address: [base, index, displacement], mask, .. } =
            *self;
        let mode = if mask.is_none() { self.mode } else { self.mode | Mode::MASKED };
        let has_byte = row(self.opcode).has(Quirks::BYTE);
        let controls = match has_byte || self.rounding != Rounding::Current {
            true => Operand::small((self.rounding as i16) << 8 | i16::from(self.byte)),
            false => NONE,
        };
        let operands = if mode.has(Mode::MEMORY) {
            let mut rest = [a, b, c, mask, controls].into_iter().filter(|it| !it.is_none());
            let [first, second, third] = [(); 3].map(|()| rest.next().unwrap_or(NONE));
            if !third.is_none() || self.rounding != Rounding::Current {
                return None;
            }
            [result, first, second, base, index, displacement]
        } else {
            [result, a, b, c, mask, controls]
        };
        Some(Inst::new(self.tie.opcode(self.opcode), mode.0, operands))
    }

    /// The inverse of [`Self::inst`]. Any operand may be left empty.
    #[inline]
    pub fn of(inst: &Inst) -> Self {
        let ((opcode, tie), mode) = (untied(inst.opcode), Mode(inst.aux));
        let [result, first, second, base, index, displacement] = inst.operands;
        let mut it = Self { tie, ..Self::new(opcode, mode, result) };
        let is_masked = mode.has(Mode::MASKED);
        let own = match mode.has(Mode::MEMORY) {
            true => {
                it.address = [base, index, displacement];
                [first, second, NONE, NONE]
            }
            false => {
                it.mask = if is_masked { index } else { NONE };
                [first, second, base, displacement]
            }
        };
        let mut count = 0;
        for operand in own {
            match operand.kind() {
                Kind::None => {}
                Kind::Imm(bits) => {
                    (it.byte, it.rounding) = (bits as u8, Rounding::ALL[bits as usize >> 8])
                }
                _ => {
                    it.sources[count] = operand;
                    count += 1;
                }
            }
        }
        if is_masked && it.mask.is_none() {
            it.mask = std::mem::replace(&mut it.sources[count - 1], NONE);
        }
        it
    }
}
