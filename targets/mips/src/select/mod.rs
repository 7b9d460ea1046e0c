//! Instruction selection. Slots and symbols stay as the bases of loads and stores: how to reach
//! them is the encoder's choice.

mod compare;
mod integer;
mod memory;

use ir::{Error, Result};
use machine::{Selection, Selector};
use mir::{Inst, Kind, Operand, Role, TlsModel, Ty, op};

use crate::abi::Pure;
use crate::encode::is_pooled_double;
use crate::inst::Op;
use crate::regs::{A0, A1, FP, SP, ZERO};
use crate::subtarget::Subtarget;

const ZERO_REGISTER: Operand = Operand::register(ZERO);

pub fn run(cpu: Subtarget, selection: Selection) -> Result<()> {
    MipsSelector { cpu, s: selection }.run()
}

struct MipsSelector<'a> {
    cpu: Subtarget,
    s: Selection<'a>,
}

/// The instruction for singles or the one for doubles.
#[inline]
fn by_width(ty: Ty, single: Op, double: Op) -> Op {
    if ty == Ty::F32 { single } else { double }
}

impl<'a> Selector<'a> for MipsSelector<'a> {
    #[inline]
    fn selection(&mut self) -> &mut Selection<'a> {
        &mut self.s
    }

    #[inline]
    fn constant(&mut self, result: Operand, ty: Ty, value: Operand) -> Result<()> {
        self.materialize(result, ty, value);
        Ok(())
    }

    #[inline]
    fn select(&mut self, inst: &Inst) -> Result<()> {
        let [first, second, third, ..] = inst.operands;
        match inst.opcode {
            op::LOAD => self.load(inst),
            op::STORE => self.store(inst),
            op::ADD => self.add(first, second, third),
            op::BRANCH => self.branch(inst),
            op::COMPARE => self.compare(inst),
            op::SELECT => self.choose(inst),
            op::CALL => self.call(Op::Call, first, second),
            op::TAIL_CALL => self.call(Op::TailCall, first, second),
            op::RETURN => self.emit(Op::Return, [first]),
            op::ENTRY => self.s.emit_inst(*inst),
            op::LANDING_PAD => self.landing_pad(inst),
            _ if self.integer(inst) || self.float(inst) || self.atomic(inst) => {}
            _ => return self.control(inst),
        }
        Ok(())
    }
}

impl MipsSelector<'_> {
    #[inline]
    fn emit<const N: usize>(&mut self, op: Op, operands: [Operand; N]) {
        self.s.emit(op.opcode(), 0, operands);
    }

    /// Emits `result = a op b` into a new register.
    #[inline]
    fn compute(&mut self, op: Op, a: Operand, b: Operand) -> Operand {
        let result = self.s.vreg(Ty::S32);
        self.emit(op, [result, a, b]);
        result
    }

    #[inline]
    fn int(&self, operand: Operand) -> Option<i32> {
        self.s.function.constant(operand).map(|bits| bits as i32)
    }

    /// The operand in a general register, which for zero is `$zero`.
    #[inline]
    fn gpr(&mut self, operand: Operand) -> Operand {
        if operand == Operand::ZERO { ZERO_REGISTER } else { self.in_vreg(operand, Ty::S32) }
    }

    #[inline]
    fn in_vreg(&mut self, operand: Operand, ty: Ty) -> Operand {
        if operand.vreg().is_some() {
            return operand;
        }
        let result = self.s.vreg(ty);
        self.materialize(result, ty, operand);
        result
    }

    fn int_in_register(&mut self, value: i32) -> Operand {
        let constant = self.s.function.int(value.into());
        self.gpr(constant)
    }

    fn materialize(&mut self, result: Operand, ty: Ty, value: Operand) {
        let Some(bits) = self.s.function.constant(value) else {
            return match value.kind() {
                Kind::Slot(_) | Kind::Symbol(_) => self.address(result, value, 0),
                _ => self.s.emit(op::COPY, ty.aux(), [result, value]),
            };
        };
        let (low, high) = (bits as i32, (bits >> 32) as i32);
        match ty {
            Ty::F32 => self.emit(Op::SingleConstant, [result, Operand::raw(low)]),
            Ty::F64 => {
                if is_pooled_double(&self.cpu, low, high) {
                    self.reaches_data();
                }
                self.emit(Op::DoubleConstant, [result, Operand::raw(low), Operand::raw(high)]);
            }
            _ => self.emit(Op::Constant, [result, Operand::raw(low)]),
        }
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
        self.emit(Op::Address, [result, base, Operand::raw(offset)]);
    }

    /// Emits `result = op(a)`, with `a` of type `source`.
    fn unary(&mut self, op: Op, result: Operand, a: Operand, source: Ty) {
        let a = if source.is_int() { self.gpr(a) } else { self.in_vreg(a, source) };
        self.emit(op, [result, a]);
    }

    fn call(&mut self, op: Op, list: Operand, callee: Operand) {
        let callee = match callee.symbol() {
            Some(_) => {
                self.reaches_data();
                callee
            }
            None => self.in_vreg(callee, Ty::S32),
        };
        self.emit(op, [list, callee]);
    }

    fn landing_pad(&mut self, inst: &Inst) {
        if let Some(list) = inst.operands[0].list() {
            for (item, register) in self.s.function.items_mut(list).iter_mut().zip([A0, A1]) {
                item.1 = Role::def_in(register);
            }
        }
        self.s.emit_inst(*inst);
    }

    /// Selects `inst` if it is a floating-point operation, and says whether it was.
    fn float(&mut self, inst: &Inst) -> bool {
        let ([result, a, b, ..], ty) = (inst.operands, inst.ty());
        let mut binary = |single, double| {
            let operands = [result, self.in_vreg(a, ty), self.in_vreg(b, ty)];
            self.emit(by_width(ty, single, double), operands);
        };
        match inst.opcode {
            op::FADD => binary(Op::AddS, Op::AddD),
            op::FSUB => binary(Op::SubS, Op::SubD),
            op::FMUL => binary(Op::MulS, Op::MulD),
            op::FDIV => binary(Op::DivS, Op::DivD),
            op::FSQRT => self.unary(by_width(ty, Op::SqrtS, Op::SqrtD), result, a, ty),
            op::FABS => self.unary(by_width(ty, Op::AbsS, Op::AbsD), result, a, ty),
            op::FNEG => self.unary(by_width(ty, Op::NegS, Op::NegD), result, a, ty),
            op::FCONVERT => {
                self.unary(by_width(ty, Op::CvtSD, Op::CvtDS), result, a, inst.source_ty());
            }
            op::FLOAT_TO_S32 => {
                let word = self.s.vreg(Ty::F32);
                self.unary(by_width(ty, Op::TruncS, Op::TruncD), word, a, ty);
                self.emit(Op::Mfc1, [result, word]);
            }
            op::S32_TO_FLOAT => {
                let word = self.s.vreg(Ty::F32);
                self.unary(Op::Mtc1, word, a, Ty::S32);
                self.emit(by_width(ty, Op::CvtSW, Op::CvtDW), [result, word]);
            }
            op::FLOAT_TO_BITS => self.unary(Op::Mfc1, result, a, ty),
            op::BITS_TO_FLOAT => self.unary(Op::Mtc1, result, a, Ty::S32),
            op::FLOAT_TO_BITS_PAIR => {
                let value = self.in_vreg(b, ty);
                self.emit_halves([(Op::Mfc1, result), (Op::UpperHalf, a)], value);
            }
            op::BITS_PAIR_TO_FLOAT => {
                let operands = [result, self.gpr(a), self.gpr(b)];
                self.emit(Op::BuildDouble, operands);
            }
            _ => return false,
        }
        true
    }

    /// Emits those of two instructions whose results are read.
    fn emit_halves(&mut self, halves: [(Op, Operand); 2], source: Operand) {
        for (op, result) in halves {
            if self.s.is_needed(result) {
                self.emit(op, [result, source]);
            }
        }
    }

    /// Selects what is left: indirect jumps, the stack and thread-local storage.
    fn control(&mut self, inst: &Inst) -> Result<()> {
        let [first, second, third, _, number, _] = inst.operands;
        match inst.opcode {
            op::JUMP_TABLE => {
                let index = self.gpr(first);
                let offset = self.compute(Op::Sll, index, Operand::raw(2));
                self.reaches_data();
                self.emit(Op::JumpTable, [offset, second]);
            }
            op::INDIRECT_JUMP => {
                let address = self.gpr(first);
                self.emit(Op::JumpIndirect, [address, second]);
            }
            op::TRAP | op::BREAKPOINT => self.emit(Op::Break, []),
            op::FLOAT_CONTROL => self.emit(Op::Cfc1, [first]),
            op::DYNAMIC_ALLOCA => self.dynamic_alloca(first, second, third.as_raw()),
            op::STACK_SAVE => self.emit(Op::Or, [first, SP.into(), ZERO_REGISTER]),
            op::STACK_RESTORE => {
                let value = self.gpr(first);
                self.emit(Op::Or, [SP.into(), value, ZERO_REGISTER]);
            }
            op::FRAME_ADDRESS => self.emit(Op::Or, [first, FP.into(), ZERO_REGISTER]),
            op::RETURN_ADDRESS => {
                self.s.needs.takes_return_address = true;
                self.emit(Op::ReturnAddress, [first]);
            }
            op::TLS_ADDRESS => {
                let model = second.symbol().and_then(|id| self.s.function.symbols[id].tls);
                self.s.needs.uses_global_pointer |= model != Some(TlsModel::LocalExec);
                self.emit(Op::TlsEntry, [first, second]);
            }
            op::TARGET_PURE if number.as_raw() == Pure::ThreadPointer as i32 => {
                self.emit(Op::Rdhwr, [first]);
            }
            op::TARGET_PURE if number.as_raw() == Pure::ModuleOffset as i32 => {
                self.emit(Op::TlsOffset, [first, second]);
            }
            other => {
                let name = op::descriptor(other).name;
                return Err(Error::new(format!("MIPS has no instruction for `{name}`")));
            }
        }
        Ok(())
    }

    fn dynamic_alloca(&mut self, result: Operand, bytes: Operand, alignment: i32) {
        let outgoing = self.s.needs.aligned_outgoing_bytes() as i32;
        let (end, bytes) = (self.s.vreg(Ty::S32), self.gpr(bytes));
        self.add_constant(end, SP.into(), outgoing);
        if alignment as u32 > 8 {
            let start = self.compute(Op::Subu, end, bytes);
            let mask = self.int_in_register(alignment.wrapping_neg());
            self.emit(Op::And, [result, start, mask]);
        } else {
            self.emit(Op::Subu, [result, end, bytes]);
        }
        self.add_constant(SP.into(), result, -outgoing);
    }
}
