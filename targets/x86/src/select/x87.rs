//! Arithmetic on the x87 stack, which is empty between operations.
//!
//! Every result is rounded to its type as it leaves the stack, so no excess precision carries from
//! one operation to the next.

use ir::Result;
use machine::unselectable;
use mir::generic::{Binary, Convert, FromPair, Store, ToPair, Unary};
use mir::{Inst, Opcode, Operand, Ty, op};

use super::{NONE, Select, Source};
use crate::inst as x;
use crate::inst::{Size, views as own};
use crate::subtarget::{CMOV, SSE3};

/// The rounding field of the control word, set to truncate.
const TOWARD_ZERO: i16 = 0xc00;
/// Places in the transfer slot, after the value.
const OLD_CONTROL: i16 = 8;
const NEW_CONTROL: i16 = 10;

fn one(ty: Ty) -> u128 {
    match ty {
        Ty::F32 => 1f32.to_bits().into(),
        Ty::F64 => 1f64.to_bits().into(),
        _ => 0x3fff << 64 | 1 << 63,
    }
}

/// The instructions that move the bits of a float unchanged, even those of a signalling NaN.
fn exact_moves(ty: Ty) -> (Opcode, Opcode) {
    match ty {
        Ty::F32 => (x::FILDL, x::FISTPL),
        Ty::F64 => (x::FILDLL, x::FISTPLL),
        _ => (x::FLDT, x::FSTPT),
    }
}

fn is_arithmetic(opcode: Opcode) -> bool {
    matches!(opcode, op::FADD | op::FSUB | op::FMUL | op::FDIV | op::FSQRT | op::FCONVERT)
}

impl Select<'_, '_> {
    pub(super) fn needs_x87(&self, inst: &Inst) -> bool {
        self.target.is_x87(inst.ty())
            || matches!(inst.opcode, op::FLOAT_TO_S64_PAIR | op::S64_PAIR_TO_FLOAT)
            || inst.opcode == op::FCONVERT && inst.source_ty() == Ty::F80
    }

    pub(super) fn transfer(&mut self, offset: i16) -> Source {
        Source::memory(self.transfer_slot(), Operand::small(offset))
    }

    /// The place in memory, or the cell, that holds `value`.
    fn x87_source(&mut self, value: Operand, ty: Ty) -> Source {
        if value.is_constant() {
            return self.in_module(value, NONE);
        }
        let source = self.reg_or_memory(value, ty);
        if source.value.is_none() || self.target.is_x87(ty) {
            return source;
        }
        let slot = self.transfer(0);
        self.emit_on(x::FSTORE, Size::of(ty), slot.storing(source.value));
        slot
    }

    pub(super) fn push(&mut self, value: Operand, ty: Ty) {
        match self.s.function.constant(value).map(|bits| bits & u128::MAX >> (128 - ty.bits())) {
            Some(0) => self.bare(x::FLDZ),
            Some(bits) if bits == one(ty) => self.bare(x::FLD1),
            _ => {
                let source = self.x87_source(value, ty);
                let opcode = if ty == Ty::F80 { x::FLDT } else { x::FLD };
                self.emit_on(opcode, Size::of(ty), source);
            }
        }
    }

    /// Pops into `result`, or if that is nothing into memory.
    pub(super) fn pop(&mut self, ty: Ty, result: Operand, address: Source) {
        let (opcode, size) = (if ty == Ty::F80 { x::FSTPT } else { x::FSTP }, Size::of(ty));
        if result.is_none() || self.target.is_x87(ty) {
            return self.emit_from(opcode, size, result, address);
        }
        let slot = self.transfer(0);
        self.emit_on(opcode, size, slot);
        self.emit_from(x::FMOV, size, result, slot);
    }

    pub(super) fn load_cell(&mut self, ty: Ty, result: Operand, address: Source) {
        let (load, store) = exact_moves(ty);
        self.emit_on(load, Size::of(ty), address);
        self.emit_from(store, Size::of(ty), result, NONE.into());
    }

    pub(super) fn copy_from_cell(&mut self, ty: Ty, cell: Operand, address: Source) {
        let (load, store) = exact_moves(ty);
        self.emit_on(load, Size::of(ty), cell.into());
        self.emit_on(store, Size::of(ty), address);
    }

    pub(super) fn store_cell(&mut self, Store { ty, value, base, offset, .. }: Store) {
        let folds = |inst: &Inst| is_arithmetic(inst.opcode) && self.s.has_one_use(value);
        if let Some(inst) = self.s.definition(value).filter(folds) {
            self.compute(&inst);
            let address = self.address(base, offset);
            return self.pop(ty, NONE, address);
        }
        let ((load, opcode), source) = (exact_moves(ty), self.x87_source(value, ty));
        self.emit_on(load, Size::of(ty), source);
        let address = self.address(base, offset);
        self.emit_on(opcode, Size::of(ty), address);
    }

    /// Leaves the result of arithmetic on the stack.
    fn compute(&mut self, inst: &Inst) {
        if let Some(Convert { source, value, .. }) = inst.view() {
            return self.push(value, source.0);
        } else if let Some(Unary { opcode, ty, value, .. }) = inst.view() {
            self.push(value, ty);
            return self.bare(match opcode {
                op::FSQRT => x::FSQRT_X87,
                op::FNEG => x::FCHS,
                _ => x::FABS,
            });
        }
        let Binary { opcode, ty, a, b, .. } = inst.parts();
        self.push(a, ty);
        let (with_memory, on_stack) = match opcode {
            op::FADD => (x::FADD_X87, x::FADDP),
            op::FSUB => (x::FSUB_X87, x::FSUBP),
            op::FMUL => (x::FMUL_X87, x::FMULP),
            _ => (x::FDIV_X87, x::FDIVP),
        };
        if ty == Ty::F80 {
            self.push(b, ty);
            self.bare(on_stack);
        } else {
            let source = self.x87_source(b, ty);
            self.emit_on(with_memory, Size::of(ty), source);
        }
    }

    pub(super) fn x87(&mut self, inst: &Inst) -> Result<()> {
        let (ty, result) = (inst.ty(), inst.result());
        let value = || inst.parts::<Unary>().value;
        match inst.opcode {
            op::FLOAT_TO_S32 => self.truncate(ty, value(), Ty::S32, &[result]),
            op::FLOAT_TO_S64 => self.truncate(ty, value(), Ty::S64, &[result]),
            op::S32_TO_FLOAT => self.convert_integer(ty, result, Ty::S32, &[value()]),
            op::S64_TO_FLOAT => self.convert_integer(ty, result, Ty::S64, &[value()]),
            op::FLOAT_TO_S64_PAIR => {
                let ToPair { low, high, value, .. } = inst.parts();
                self.truncate(ty, value, Ty::S32, &[low, high]);
            }
            op::S64_PAIR_TO_FLOAT => {
                let FromPair { low, high, .. } = inst.parts();
                self.convert_integer(ty, result, Ty::S32, &[low, high]);
            }
            opcode if is_arithmetic(opcode) || matches!(opcode, op::FNEG | op::FABS) => {
                self.compute(inst);
                self.pop(ty, result, NONE.into());
            }
            _ => return Err(unselectable(inst)),
        }
        Ok(())
    }

    fn convert_integer(&mut self, ty: Ty, result: Operand, int: Ty, words: &[Operand]) {
        for (&word, offset) in words.iter().zip([0, 4]) {
            let (word, place) = (self.reg_or_immediate(word, int), self.transfer(offset));
            self.emit_on(x::MOV, Size::of(int), place.storing(word));
        }
        let opcode = if int == Ty::S32 && words.len() == 1 { x::FILDL } else { x::FILDLL };
        let place = self.transfer(0);
        self.emit_on(opcode, Size::Implied, place);
        self.pop(ty, result, NONE.into());
    }

    fn truncate(&mut self, ty: Ty, value: Operand, int: Ty, words: &[Operand]) {
        let is_long = int == Ty::S32 && words.len() == 1;
        let [place, old, new] = [0, OLD_CONTROL, NEW_CONTROL].map(|offset| self.transfer(offset));
        self.push(value, ty);
        if self.target.has(SSE3) {
            self.emit_on(if is_long { x::FISTTPL } else { x::FISTTPLL }, Size::Implied, place);
        } else {
            let control = self.s.vreg(Ty::S32);
            self.control_word(control);
            let control = self.define(x::OR, Ty::S32, control, Operand::small(TOWARD_ZERO).into());
            self.emit_on(x::MOV, Size::Word, new.storing(control));
            self.emit_on(x::FLDCW, Size::Implied, new);
            self.emit_on(if is_long { x::FISTPL } else { x::FISTPLL }, Size::Implied, place);
            self.emit_on(x::FLDCW, Size::Implied, old);
        }
        for (&word, offset) in words.iter().zip([0, 4]) {
            let place = self.transfer(offset);
            self.emit_from(x::MOV, Size::of(int), word, place);
        }
    }

    pub(super) fn control_word(&mut self, result: Operand) {
        let place = self.transfer(OLD_CONTROL);
        self.emit_on(x::FNSTCW, Size::Implied, place);
        self.emit_from(x::MOVZXW, Size::Long, result, place);
    }

    /// Sets the flags as `ucomisd` does.
    pub(super) fn compare_x87(&mut self, ty: Ty, a: Operand, b: Operand) {
        self.push(b, ty);
        self.push(a, ty);
        if self.target.has(CMOV) {
            self.bare(x::FUCOMIP);
            self.bare(x::FDROP);
        } else {
            let status = self.s.vreg(Ty::S32);
            self.bare(x::FUCOMPP);
            self.s.emit(own::Status { opcode: x::FNSTSW, register: status });
            self.s.emit(own::Status { opcode: x::SAHF, register: status });
        }
    }
}
