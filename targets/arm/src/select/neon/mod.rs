//! Vectors in NEON's registers.
//!
//! A generic operation and an intrinsic both become a [`Simd`] where one instruction does them, so
//! [fusing](fuse) works on either.
//!
//! A `q` register is two `d` registers, but a value has only one size. So an operand of 64 bits may
//! name a value of 128 and say which half it means. Reading a half then costs nothing, and a vector
//! is made of two halves by an instruction that defines it and one that keeps the rest:
//!
//! ```text
//! %1 = movl %0.upper                 vmovl.u8  q1, d1
//! %3.lower = movn %1                 vmovn.i16 d2, q1
//! %4.upper = movn %2, keeping %3     vmovn.i16 d3, q2
//! ```

mod compare;
mod fuse;
mod generic;
mod lanes;
mod memory;
mod operations;
mod shuffle;

use machine::Selector;
use mir::generic::Binary;
use mir::{Inst, Opcode, Operand, Ty, op};

use super::Select;
use crate::inst::neon::{Op, Operation, Uppers, register_bits};
use crate::inst::{views as own, *};
use crate::regs::{DOUBLE_VECTOR, QUAD_VECTOR};

const NONE: Operand = Operand::NONE;
/// How many moves a search for the origin of a half looks through.
const LONGEST_TRACE: usize = 4;

/// A value, or a half of one that has 128 bits.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Source {
    value: Operand,
    is_upper: bool,
}

impl From<Operand> for Source {
    fn from(value: Operand) -> Self {
        Self { value, is_upper: false }
    }
}

fn half(value: Operand, is_upper: bool) -> Source {
    Source { value, is_upper }
}

/// One instruction, before it is emitted.
#[derive(Clone, Copy)]
struct Simd {
    operation: Operation,
    /// In the order of the row's pattern. Any may be a constant.
    sources: [Source; 4],
}

impl Simd {
    fn new<S: Into<Source> + Copy, const N: usize>(op: Op, ty: Ty, given: [S; N]) -> Self {
        let source = |at: usize| given.get(at).map_or(NONE.into(), |&it| it.into());
        Self { operation: Operation::new(op, ty), sources: std::array::from_fn(source) }
    }

    /// A copy of 64 bits.
    fn moving(source: impl Into<Source>) -> Self {
        Self::new(Op::Move, DOUBLE_VECTOR, [source.into()])
    }

    fn op(self) -> Op {
        self.operation.op
    }

    fn ty(self) -> Ty {
        self.operation.ty
    }

    fn values(self) -> [Operand; 4] {
        self.sources.map(|source| source.value)
    }

    fn unsigned(self, is_unsigned: bool) -> Self {
        Self { operation: Operation { is_unsigned, ..self.operation }, ..self }
    }

    fn numbered(self, number: u32) -> Self {
        Self { operation: Operation { number: number as u8, ..self.operation }, ..self }
    }

    fn doing(self, op: Op) -> Self {
        Self { operation: Operation { op, ..self.operation }, ..self }
    }

    /// The instruction `op`, which takes `first` and then the sources of this one.
    fn after(self, op: Op, first: Operand) -> Self {
        let [a, b, c, _] = self.sources;
        Self { sources: [first.into(), a, b, c], ..self.doing(op) }
    }
}

/// Equal constants share a register only if they have one type.
fn register_type(bits: u32) -> Ty {
    if bits == 128 { QUAD_VECTOR } else { DOUBLE_VECTOR }
}

impl Select<'_> {
    /// The size of the register that a value has, if it is no constant.
    fn bits_of(&self, value: Operand) -> Option<u32> {
        value.vreg().map(|vreg| self.s.function.vregs[vreg].bits())
    }

    /// The earliest place that holds these 64 bits.
    fn origin(&self, mut source: Source) -> Source {
        for _ in 0..LONGEST_TRACE {
            let earlier = self.s.definition(source.value).and_then(|inst| match inst.opcode {
                op::CONCAT => {
                    let Binary { a, b, .. } = inst.parts();
                    Some(if source.is_upper && !b.is_none() { b } else { a }.into())
                }
                op::COPY => Some(half(inst.operands[1], source.is_upper))
                    .filter(|it| self.bits_of(it.value) == self.bits_of(source.value)),
                op::EXTRACT_HALF | op::EXTRACT_LANE | op::SHUFFLE if !source.is_upper => {
                    self.as_simd(&inst).filter(|it| it.op() == Op::Move).map(|it| it.sources[0])
                }
                _ => None,
            });
            let Some(earlier) = earlier else { break };
            source = earlier;
        }
        source
    }

    /// A value in a register that has just these bits.
    fn vector_register(&mut self, value: Operand, bits: u32) -> Operand {
        let value = match self.s.function.constant(value) {
            Some(known) if bits == 64 => self.s.function.int(known as i64),
            _ => value,
        };
        self.register(value, register_type(bits))
    }

    /// 64 bits in a register, which may have more.
    fn half_register(&mut self, source: Source) -> Source {
        let source = self.origin(source);
        let Some(known) = self.s.function.constant(source.value) else { return source };
        let value = self.s.function.int((known >> (64 * u32::from(source.is_upper))) as i64);
        self.register(value, DOUBLE_VECTOR).into()
    }

    /// The earliest register that holds the lane which an operation reads, and its lane there.
    fn lane_register(&mut self, source: Source, operation: Operation) -> (Operand, u8) {
        let each = (64 / operation.ty.lane_bits()) as u8;
        let is_upper = source.is_upper || operation.number >= each;
        let found = self.half_register(half(source.value, is_upper));
        (found.value, operation.number % each + u8::from(found.is_upper) * each)
    }

    /// The opcode for an instruction whose last register is `last`.
    fn opcode_for(&self, operation: Operation, last: Operand, keeps: bool) -> Opcode {
        let is_of_halfwords = operation.ty.lane_bits() == 16;
        let opcodes = match self.bits_of(last).filter(|_| operation.is_by_lane) {
            Some(64) if is_of_halfwords => [BY_D8, BY_D8_INTO],
            Some(64) => [BY_D16, BY_D16_INTO],
            Some(128) if is_of_halfwords => [BY_Q4, BY_Q4_INTO],
            Some(128) => [BY_Q8, BY_Q8_INTO],
            _ if matches!(operation.op, Op::Tbl3 | Op::Tbl4 | Op::Tbx3 | Op::Tbx4) => {
                [LONG_LOOK_UP, LONG_LOOK_UP_INTO]
            }
            _ => [SIMD, SIMD_INTO],
        };
        opcodes[usize::from(keeps)]
    }

    /// Emits it as it stands. If it makes 64 bits and `result` has 128, they are the half that
    /// `is_upper` names, and the other is that of `kept`, or else anything.
    fn emit_half(&mut self, result: Operand, simd: Simd, is_upper: bool, mut kept: Operand) {
        let (mut operation, row) = (simd.operation, simd.operation.row());
        let (letters, first) = (row.registers(), usize::from(row.accumulates));
        if row.accumulates {
            let bits = register_bits(letters[0], operation.ty);
            kept = self.vector_register(simd.sources[0].value, bits);
        }
        let mut sources = [Source::from(NONE); 3];
        for (at, &letter) in letters.iter().enumerate().skip(first) {
            let source = simd.sources[at];
            sources[at - first] = match letter {
                b'R' => self.core(source.value).into(),
                _ if letter == b'L' || operation.is_by_lane && at + 1 == letters.len() => {
                    let (register, lane) = self.lane_register(source, operation);
                    operation.number = lane;
                    register.into()
                }
                _ if register_bits(letter, operation.ty) == 64 => self.half_register(source),
                _ => self.vector_register(source.value, 128).into(),
            };
        }
        let [a, b, c] = sources.map(|source| source.value);
        let opcode = self.opcode_for(operation, b, !kept.is_none());
        let uppers = Uppers { result: is_upper, sources: sources.map(|source| source.is_upper) };
        self.s.emit(own::Simd { opcode, uppers, result, a, b, c, kept, operation });
    }

    fn emit_simd(&mut self, result: Operand, simd: Simd) {
        self.emit_half(result, simd, false, NONE);
    }

    /// The same into a new register.
    fn define_simd(&mut self, simd: Simd) -> Operand {
        let bits = register_bits(simd.operation.row().result(), simd.ty());
        let result = self.s.vreg(register_type(bits));
        self.emit_simd(result, simd);
        result
    }

    /// Makes 128 bits by two instructions that do not accumulate. A half that is in its place
    /// already takes none.
    fn emit_halves(&mut self, result: Operand, halves: [Simd; 2]) {
        for is_upper in [false, true] {
            let [own, other] = [is_upper, !is_upper].map(|it| halves[usize::from(it)]);
            let source = self.origin(own.sources[0]);
            let is_in_place =
                source.is_upper == is_upper && self.bits_of(source.value) == Some(128);
            if own.op() == Op::Move && is_in_place {
                return self.emit_half(result, other, !is_upper, source.value);
            }
        }
        let start = self.s.vreg(QUAD_VECTOR);
        self.emit_simd(start, halves[0]);
        self.emit_half(result, halves[1], true, start);
    }

    /// Selects `inst` if it works on vectors, and says whether it does.
    #[inline]
    pub(super) fn neon(&mut self, inst: &Inst) -> bool {
        match inst.opcode {
            op::STORE => self.store_vector(inst.parts()),
            op::SELECT => false,
            _ => inst.ty().is_vector() && self.vector(inst),
        }
    }
}
