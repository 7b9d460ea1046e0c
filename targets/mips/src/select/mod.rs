//! Instruction selection. Slots and symbols stay as the bases of loads and stores: how to reach
//! them is the encoder's choice.

mod compare;
mod control;
mod float;
mod integer;
mod memory;

use ir::Result;
use machine::{Selection, Selector, unselectable};
use mir::generic::{Call, Move};
use mir::{Inst, Kind, Operand, PReg, Ty, op};

use crate::encode::is_pooled_double;
use crate::inst::{Op, views as own};
use crate::regs::{A0, A1, ZERO};
use crate::subtarget::Subtarget;

const ZERO_REGISTER: Operand = Operand::register(ZERO);

pub fn run(cpu: Subtarget, selection: Selection) -> Result<()> {
    Select { cpu, s: selection }.run()
}

struct Select<'a> {
    cpu: Subtarget,
    s: Selection<'a>,
}

/// The instruction for singles or the one for doubles.
#[inline]
fn by_width(ty: Ty, single: Op, double: Op) -> Op {
    if ty == Ty::F32 { single } else { double }
}

impl<'a> Selector<'a> for Select<'a> {
    const EXCEPTION_REGISTERS: [PReg; 2] = [A0, A1];

    #[inline]
    fn selection(&mut self) -> &mut Selection<'a> {
        &mut self.s
    }

    #[inline]
    fn constant(&mut self, result: Operand, ty: Ty, value: Operand) {
        let Some(bits) = self.s.function.constant(value) else {
            return match value.kind() {
                Kind::Slot(_) | Kind::Symbol(_) if ty == self.cpu.word => {
                    self.address(result, value, 0);
                }
                Kind::Slot(_) | Kind::Symbol(_) => {
                    let whole = self.register(value, self.cpu.word);
                    self.emit_immediate(Op::Sll, result, whole, 0);
                }
                _ => self.s.emit(Move { ty, result, value }),
            };
        };
        let (low, high) = (bits as i32, (bits >> 32) as i32);
        match ty {
            Ty::F32 => self.s.emit(own::Constant { op: Op::SingleConstant, result, bits: low }),
            Ty::F64 => {
                if is_pooled_double(&self.cpu, low, high) {
                    self.reaches_data();
                }
                self.s.emit(own::WideConstant { op: Op::DoubleConstant, result, low, high });
            }
            Ty::S64 if high != low >> 31 => {
                self.s.emit(own::WideConstant { op: Op::LongConstant, result, low, high });
            }
            _ => self.s.emit(own::Constant { op: Op::Constant, result, bits: low }),
        }
    }

    #[inline]
    fn select(&mut self, inst: &Inst) -> Result<()> {
        match inst.opcode {
            op::LOAD => self.load(inst.parts()),
            op::STORE => self.store(inst.parts()),
            op::BRANCH => self.branch(inst.parts()),
            op::COMPARE => self.compare(inst.parts()),
            op::SELECT => self.choose(inst.parts()),
            op::CALL => {
                let Call { list, callee, .. } = inst.parts();
                self.call(Op::Call, list, callee);
            }
            _ if self.integer(inst)
                || self.control(inst)
                || self.float(inst)
                || self.ordering(inst) => {}
            _ => return Err(unselectable(inst)),
        }
        Ok(())
    }
}

impl Select<'_> {
    #[inline]
    fn emit<const N: usize>(&mut self, op: Op, result: Operand, sources: [Operand; N]) {
        self.s.emit(Inst::computing(op, 0, result, sources));
    }

    /// `value` is a register.
    #[inline]
    fn emit_immediate(&mut self, op: Op, result: Operand, value: Operand, immediate: i32) {
        self.s.emit(own::Immediate { op, result, value, immediate });
    }

    /// The same into a new register.
    #[inline]
    fn compute_immediate(&mut self, op: Op, ty: Ty, value: Operand, immediate: i32) -> Operand {
        let result = self.s.vreg(ty);
        self.emit_immediate(op, result, value, immediate);
        result
    }

    /// Emits `result = a op b` into a new register.
    #[inline]
    fn compute(&mut self, op: Op, ty: Ty, a: Operand, b: Operand) -> Operand {
        let result = self.s.vreg(ty);
        self.emit(op, result, [a, b]);
        result
    }

    /// The operand in a general register, for an instruction that reads only the bits of a `ty`.
    /// Zero is in `$zero`.
    #[inline]
    fn low_bits(&mut self, operand: Operand, ty: Ty) -> Operand {
        if operand == Operand::ZERO { ZERO_REGISTER } else { self.register(operand, ty) }
    }

    /// The same for any instruction. On MIPS64 most are unpredictable unless a word has its sign
    /// above it.
    #[inline]
    fn gpr(&mut self, operand: Operand, ty: Ty) -> Operand {
        if ty != self.cpu.word && !self.s.is_sign_extended(operand) {
            return self.compute_immediate(Op::Sll, ty, operand, 0);
        }
        self.low_bits(operand, ty)
    }

    /// The operand in a register of its type's kind.
    #[inline]
    fn source(&mut self, operand: Operand, ty: Ty) -> Operand {
        if ty.is_int() { self.gpr(operand, ty) } else { self.register(operand, ty) }
    }

    #[inline]
    fn pointer(&mut self, operand: Operand) -> Operand {
        self.low_bits(operand, self.cpu.word)
    }

    fn int_in_register(&mut self, value: i64, ty: Ty) -> Operand {
        let constant = self.s.function.int(value);
        self.low_bits(constant, ty)
    }

    /// Notes a use of a symbol, which position-independent code finds in the GOT.
    #[inline]
    fn reaches_data(&mut self) {
        self.s.needs.uses_global_pointer |= self.cpu.pic;
    }

    fn address(&mut self, result: Operand, base: Operand, offset: i32) {
        if base.symbol().is_some() {
            self.reaches_data();
        }
        self.s.emit(own::Address { result, base, offset });
    }

    /// Emits `result = op(a)`, with `a` of type `source`.
    fn unary(&mut self, op: Op, result: Operand, a: Operand, source: Ty) {
        let a = self.source(a, source);
        self.emit(op, result, [a]);
    }

    /// Emits those of two instructions whose results are read.
    fn emit_halves(&mut self, halves: [(Op, Operand); 2], source: Operand) {
        for (op, result) in halves {
            if self.s.is_needed(result) {
                self.emit(op, result, [source]);
            }
        }
    }
}
