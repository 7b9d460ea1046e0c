//! The rows of the table of intrinsics, and the upper halves of `ymm` registers in calls.

use mir::{Inst, ListId, Operand, Place, Role, Ty};

use super::{NONE, Select, Source};
use crate::inst::intrinsics::{self, ROWS, Shape};
use crate::inst::{self as x, Cc, Mode, Size};
use crate::intrinsics::Request;
use crate::regs::{self, FIRST_UPPER, UPPERS};

impl Select<'_, '_> {
    pub(super) fn intrinsic(&mut self, inst: &Inst) {
        let ([result, a, b, c, number, d], ty) = (inst.operands, inst.ty());
        let Request { row, immediate } = Request::of(number);
        let (opcode, row) = (intrinsics::opcode(row.into()), &ROWS[usize::from(row)]);
        let size = if ty.is_int() { Size::of(ty) } else { Size::Packed };
        let source_ty = if row.pattern.contains(['V', 'v']) { Ty::V4S32 } else { ty };
        let source = |this: &mut Self, value: Operand| match immediate {
            Some(byte) => Source::with_byte(this.reg(value, source_ty), byte),
            None if source_ty == ty && !value.is_constant() => this.reg_or_memory(value, ty),
            None => this.reg(value, source_ty).into(),
        };
        match row.shape {
            // The size of an address would be ambiguous in a listing of `cvtpd2ps`.
            Shape::Unary if immediate.is_none() => {
                let a = self.reg(a, source_ty);
                self.emit(opcode, size, result, NONE, a.into());
            }
            Shape::Unary | Shape::VexStore => {
                let a = source(self, a);
                self.emit(opcode, size, result, NONE, a);
            }
            Shape::Binary if ty.is_vector() && !b.is_none() => {
                let (a, b) = (self.reg(a, ty), source(self, b));
                self.emit(opcode, size, result, a, b);
            }
            Shape::Binary | Shape::WithByte | Shape::WithMask => {
                let [a, b, c] = [a, b, c].map(|value| self.optional_reg(value, ty));
                self.s.emit(opcode, size as u16, [result, a, if b.is_none() { a } else { b }, c]);
            }
            Shape::Vex(_) | Shape::VexByCount => {
                let [a, b] = [a, b].map(|value| self.reg(value, ty));
                let (size, vvvv, other) = match row.shape {
                    Shape::Vex(own) if ty.is_vector() => (own, a, b),
                    Shape::Vex(_) => (size, a, b),
                    _ => (size, b, a),
                };
                self.s.emit(opcode, size as u16, [result, NONE, vvvv, other]);
            }
            Shape::Flag(cc) => {
                let [a, b] = [a, b].map(|value| self.reg(value, source_ty));
                self.s.emit(opcode, 0, [NONE, a, b]);
                self.set_from_flags(result, cc);
            }
            Shape::StringIndex(_) | Shape::StringMask => {
                let cc = if let Shape::StringIndex(cc) = row.shape { cc } else { None };
                let [a, b] = [a, b].map(|value| self.reg(value, source_ty));
                let [c, d] = [c, d].map(|value| self.optional_reg(value, Ty::S32));
                let found = if cc.is_some() { self.s.vreg(ty) } else { result };
                let byte = Operand::small(immediate.unwrap_or(0).into());
                self.s.emit(opcode, 0, [found, a, b, c, d, byte]);
                cc.into_iter().for_each(|cc| self.set_from_flags(result, cc));
            }
            Shape::Address(_) => {
                let address = self.address(a, 0);
                self.emit(opcode, Size::Implied, NONE, NONE, address);
            }
            Shape::Bare => self.bare(opcode),
            Shape::Counter => {
                let argument = self.optional_reg(a, Ty::S32);
                let [low, high, extra] = [(); 3].map(|()| self.s.vreg(Ty::S32));
                self.s.emit(opcode, 0, [low, high, extra, argument]);
                for (offset, value) in [(0, low), (4, high), (8, extra)] {
                    self.store_result(Size::Long, value, b, offset);
                }
            }
            Shape::Random(_) => {
                let (value, is_valid) = (self.s.vreg(ty), self.s.vreg(Ty::S32));
                self.s.emit(opcode, size as u16, [value]);
                self.set_from_flags(is_valid, Cc::B);
                self.store_result(size, value, b, 0);
                self.store_result(Size::Long, is_valid, b, 8);
            }
        }
    }

    fn optional_reg(&mut self, value: Operand, ty: Ty) -> Operand {
        if value.is_none() { value } else { self.reg(value, ty) }
    }

    fn set_from_flags(&mut self, result: Operand, cc: Cc) {
        self.s.emit(x::SET, Mode::from(cc).0, [result]);
    }

    fn store_result(&mut self, size: Size, value: Operand, slot: Operand, offset: i32) {
        let address = self.address(slot, offset);
        self.emit(x::MOV, size, NONE, NONE, address.storing(value));
    }

    /// The position in `list`, and the `ymm` register, of each upper half that is used or defined.
    fn upper_halves(&self, list: ListId, are_used: bool) -> Vec<(usize, u8)> {
        let items = self.s.function.items(list).iter().enumerate();
        let halves = items.filter_map(|(position, item)| match item.1 {
            Role::Use(Place::Fixed(register)) | Role::Def(Place::Fixed(register))
                if UPPERS.touches(register) && item.1.is_use() == are_used =>
            {
                Some((position, register.unit() - FIRST_UPPER))
            }
            _ => None,
        });
        halves.collect()
    }

    fn take_at(&mut self, list: ListId, position: usize) -> Operand {
        std::mem::replace(&mut self.s.function.items_mut(list)[position], (NONE, Role::Other)).0
    }

    /// Fills the upper halves that a call or a return passes. What allocators insert after this
    /// has SSE encodings, which leave those alone. The encoder takes a call's results from theirs.
    pub(super) fn send_upper_halves(&mut self, list: ListId) {
        for (position, number) in self.upper_halves(list, true) {
            let value = self.take_at(list, position);
            self.s.emit(x::TO_UPPER, 0, [NONE, Operand::small(number.into()), value]);
        }
        for (position, number) in self.upper_halves(list, false) {
            self.s.function.items_mut(list)[position].1 = Role::def_in(regs::spare_for(number));
        }
    }

    /// Emits a function's `ENTRY`, and takes arguments from the upper halves.
    pub(super) fn enter_with_upper_halves(&mut self, entry: &Inst, list: ListId) {
        let halves = self.upper_halves(list, false).into_iter();
        let halves = halves.map(|(position, number)| (self.take_at(list, position), number));
        let halves: Vec<_> = halves.collect();
        self.s.emit_inst(*entry);
        for &(value, number) in &halves {
            self.s.emit(x::FROM_UPPER, 0, [value, Operand::small(number.into())]);
        }
        if !halves.is_empty() {
            self.bare(x::VZEROUPPER);
        }
    }
}
