//! Instruction selection. Slots and symbols stay as the bases of loads and stores: how to reach
//! them is the encoder's choice.

mod bits;
mod compare;
mod control;
mod float;
mod integer;
mod memory;

use ir::Result;
use machine::{Selection, Selector, unselectable};
use mir::generic::Move;
use mir::{Inst, Kind, Operand, PReg, Ty, op};

use crate::inst::{Op, views as own};
use crate::regs::{A0, A1, ZERO};
use crate::subtarget::Subtarget;

const ZERO_REGISTER: Operand = Operand::register(ZERO);

pub fn run(cpu: &Subtarget, selection: Selection) -> Result<()> {
    Select { cpu, word: cpu.platform.word, s: selection }.run()
}

struct Select<'c, 'a> {
    cpu: &'c Subtarget,
    word: Ty,
    s: Selection<'a>,
}

impl<'a> Selector<'a> for Select<'_, 'a> {
    const EXCEPTION_REGISTERS: [PReg; 2] = [A0, A1];

    #[inline]
    fn selection(&mut self) -> &mut Selection<'a> {
        &mut self.s
    }

    #[inline]
    fn constant(&mut self, result: Operand, ty: Ty, value: Operand) {
        let Some(bits) = self.s.function.constant(value) else {
            return match value.kind() {
                Kind::Slot(_) | Kind::Symbol(_) if self.is_half(ty) => {
                    let address = self.register(value, self.word);
                    self.emit_immediate(Op::Addiw, result, address, 0);
                }
                Kind::Slot(_) | Kind::Symbol(_) => {
                    self.s.emit(own::Address { result, base: value, offset: 0 });
                }
                _ => self.s.emit(Move { ty, result, value }),
            };
        };
        let op = if ty.is_float() { Op::SingleConstant.sized(ty) } else { Op::Constant };
        let low = bits as i32;
        let high = if ty.bytes() == 8 { (bits >> 32) as i32 } else { low >> 31 };
        self.s.emit(own::Constant { op, result, low, high });
    }

    #[inline]
    fn select(&mut self, inst: &Inst) -> Result<()> {
        match inst.opcode {
            op::LOAD => self.load(inst.parts()),
            op::STORE => self.store(inst.parts()),
            op::BRANCH => self.branch(inst.parts()),
            op::COMPARE => self.compare(inst.parts()),
            op::SELECT => self.choose(inst.parts()),
            op::CALL | op::TAIL_CALL => self.call(inst),
            op::RETURN => self.leave(inst.parts())?,
            _ if self.integer(inst)
                || self.control(inst)
                || self.float(inst)
                || self.ordering(inst) => {}
            _ => return Err(unselectable(inst)),
        }
        Ok(())
    }
}

impl Select<'_, '_> {
    /// Whether a type is the low half of a register, as an `S32` is on RV64.
    #[inline]
    fn is_half(&self, ty: Ty) -> bool {
        ty == Ty::S32 && self.word == Ty::S64
    }

    /// The instruction for a whole register, or the one for its low half.
    #[inline]
    fn for_width(&self, ty: Ty, whole: Op, half: Op) -> Op {
        if self.is_half(ty) { half } else { whole }
    }

    #[inline]
    fn emit<const N: usize>(&mut self, op: Op, result: Operand, sources: [Operand; N]) {
        self.s.emit(Inst::computing(op, 0, result, sources));
    }

    /// The same into a new register.
    #[inline]
    fn compute<const N: usize>(&mut self, op: Op, ty: Ty, sources: [Operand; N]) -> Operand {
        let result = self.s.vreg(ty);
        self.emit(op, result, sources);
        result
    }

    /// `value` is a register.
    #[inline]
    fn emit_immediate(&mut self, op: Op, result: Operand, value: Operand, immediate: i64) {
        self.s.emit(own::Immediate { op, result, value, immediate: immediate as i32 });
    }

    /// The same into a new word.
    #[inline]
    fn compute_immediate(&mut self, op: Op, value: Operand, immediate: i64) -> Operand {
        let result = self.s.vreg(self.word);
        self.emit_immediate(op, result, value, immediate);
        result
    }

    /// The operand in a general register, which for zero is `zero`. Above a half may be anything.
    #[inline]
    fn gpr(&mut self, operand: Operand, ty: Ty) -> Operand {
        if operand == Operand::ZERO { ZERO_REGISTER } else { self.register(operand, ty) }
    }

    /// The same, where the whole register is the value.
    #[inline]
    fn extended(&mut self, operand: Operand, ty: Ty) -> Operand {
        let register = self.gpr(operand, ty);
        match self.is_half(ty) && !self.s.is_sign_extended(register) {
            true => self.compute_immediate(Op::Addiw, register, 0),
            false => register,
        }
    }

    fn word_in_register(&mut self, value: i64) -> Operand {
        let constant = self.s.function.int(value);
        self.gpr(constant, self.word)
    }
}
