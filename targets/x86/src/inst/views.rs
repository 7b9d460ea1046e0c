//! The [views](mir::View) of the instructions. Most are [`Usual`], and are built from a [`Source`].

use mir::{Block, ListId, Opcode, Operand, TableId};

use super::intrinsics::{Shape, shape};
use super::mode::{Cc, Mode, Reach};
use super::table::opcodes::*;
use super::vector::{self, Layout};
use super::{Form, descriptor, encoding};
use crate::size::Size;

const NONE: Operand = Operand::NONE;

mir::head_parts! {
    Mode: |inst| Self(inst.aux), |mode| inst.aux |= mode.0;
    Size: |inst| Mode(inst.aux).size(), |size| inst.aux |= Mode::from(size).0;
    Cc: |inst| Mode(inst.aux).cc(), |cc| inst.aux |= Mode::from(cc).0;
}

fn is_usual(opcode: Opcode) -> bool {
    opcode.target_index().is_some() && descriptor(opcode).raw == 0
}

fn is_vex(opcode: Opcode) -> bool {
    opcode.target_index().is_some()
        && !vector::is_vector(opcode)
        && encoding(opcode).form == Form::Vex
}

fn has_layout(opcode: Opcode, layouts: &[Layout]) -> bool {
    vector::is_vector(opcode) && layouts.contains(&vector::row(opcode).layout)
}

fn is_string(opcode: Opcode) -> bool {
    has_layout(opcode, &[Layout::StringIndex, Layout::StringMask])
}

fn is_gather(opcode: Opcode) -> bool {
    has_layout(opcode, &[Layout::Gather])
}

fn is_scatter(opcode: Opcode) -> bool {
    has_layout(opcode, &[Layout::Scatter])
}

fn is_fixed(opcode: Opcode) -> bool {
    matches!(shape(opcode), Some(Shape::Fixed(..)))
}

fn is_counter(opcode: Opcode) -> bool {
    shape(opcode) == Some(Shape::Counter)
}

mir::views! {
    Usual(if is_usual) [opcode: Opcode, mode: Mode] {
        result, first, second, base, index, displacement,
    }
    Vex(if is_vex) [opcode: Opcode, size: Size] { result, nothing, vvvv, rm, index }
    /// Reads `a` from `rax`, and leaves its results in `rax` and `rdx`.
    Accumulate(UMUL_WIDE | SMUL_WIDE | DIV | IDIV) [opcode: Opcode, size: Size] { low, a, b, high }
    Set(SET) [cc: Cc] { result }
    /// Moves the x87 status word into `ax`, or from there into the flags.
    Status(FNSTSW | SAHF) [opcode: Opcode] { register }
    PairExchange(CMPXCHG8B | CMPXCHG16B) [opcode: Opcode, size: Size] { list: ListId }

    Strings(if is_string) [opcode: Opcode, mode: Mode] { result, a, b, a_length, b_length, control }
    Gather(if is_gather) [opcode: Opcode, mode: Mode] { result, others, mask, base, indices, scratch }
    Scatter(if is_scatter) [opcode: Opcode, mode: Mode] { scratch, value, mask, base, indices }
    Fixed(if is_fixed) [opcode: Opcode] { result, a, b, c, byte }
    Counter(if is_counter) [opcode: Opcode] { low, high, extra, argument }

    Branch(JCC) [cc: Cc] { target: Block }
    JumpTo(JUMP_TO) [] { address, table: TableId }
    /// `target` and `base` are scratch registers.
    Switch(SWITCH) [] { index, table: TableId, got, target, base }
    Call(CALL) [mode: Mode] { list: ListId, callee, popped_bytes: u32, st0, st1, slot }
    TailJump(TAIL_JUMP) [mode: Mode] { list: ListId, callee, shift: i32 }
    Return(RET) [mode: Mode] { list: ListId, popped_bytes: u32 }
    CheckedTrap(UD1) [] { kind }
    AdjustStack(ADJUST_SP) [size: Size] { bytes: i32 }
}

/// The operands of an instruction from `second` on: a register, an immediate, an address, or an
/// address and what goes there.
#[derive(Clone, Copy)]
pub struct Source {
    pub value: Operand,
    pub base: Operand,
    pub index: Operand,
    pub displacement: Operand,
    pub mode: Mode,
}

impl From<Operand> for Source {
    #[inline]
    fn from(value: Operand) -> Self {
        Self { value, base: NONE, index: NONE, displacement: NONE, mode: Mode::default() }
    }
}

impl Source {
    #[inline]
    pub fn memory(base: Operand, displacement: Operand) -> Self {
        Self { value: NONE, base, index: NONE, displacement, mode: Mode::MEMORY }
    }

    #[inline]
    pub fn storing(self, value: Operand) -> Self {
        Self { value, ..self }
    }

    /// A symbol or constant, relative to `register` if there is one.
    pub fn reaching(self, reach: Reach, register: Operand) -> Self {
        Self { index: register, mode: self.mode | reach, ..self }
    }
}

impl Usual {
    #[inline]
    pub fn new(
        opcode: Opcode,
        size: impl Into<Mode>,
        result: Operand,
        first: Operand,
        source: Source,
    ) -> Self {
        let Source { value: second, base, index, displacement, mode } = source;
        Self { opcode, mode: mode | size, result, first, second, base, index, displacement }
    }
}
