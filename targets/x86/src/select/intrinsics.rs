//! The rows of the table of intrinsics.

use machine::Selector;
use mir::generic::Custom;
use mir::{Operand, Ty};

use super::{NONE, Select, Source};
use crate::inst as x;
use crate::inst::intrinsics::{self, ROWS, Shape};
use crate::inst::{Cc, Mode, Size, views as own};
use crate::intrinsics::Request;
use crate::intrinsics::system::SegmentAccess;
use crate::subtarget::Segment;

impl Select<'_, '_> {
    fn through_segment(
        &mut self,
        access: SegmentAccess,
        ty: Ty,
        result: Operand,
        at: Operand,
        value: Operand,
    ) {
        let source = match self.is_immediate(at, self.target.word) {
            true => Source::memory(NONE, at),
            false => self.address(at, 0),
        };
        let is_threads = access.segment == Segment::of_thread(self.target.is_64_bit());
        let mode = source.mode | if is_threads { Mode::THREAD } else { Mode::OTHER_SEGMENT };
        let (source, size) = (Source { mode, ..source }, Size::from_log2(access.log2_bytes));
        if value.is_none() {
            let (opcode, size) = super::memory::extension(size, false, ty);
            return self.emit_from(opcode, size, result, source);
        }
        let value = self.register(value, ty);
        self.emit_on(
            if size == Size::Byte { x::MOVB } else { x::MOV },
            size,
            source.storing(value),
        );
    }

    pub(super) fn intrinsic(&mut self, Custom { ty, result, a, b, c, number, d, .. }: Custom) {
        if let Some(access) = SegmentAccess::of(number) {
            return self.through_segment(access, ty, result, a, b);
        }
        let Request { row, immediate } = Request::of(number);
        let (opcode, row) = (intrinsics::opcode(row.into()), &ROWS[usize::from(row)]);
        let size = if ty.is_int() { Size::of(ty) } else { Size::Packed };
        let source_ty = if row.pattern.contains(['V', 'v']) { Ty::V4S32 } else { ty };
        let source = |this: &mut Self, value: Operand| match immediate {
            Some(byte) => Source::with_byte(this.register(value, source_ty), byte),
            None if source_ty == ty && !value.is_constant() => this.reg_or_memory(value, ty),
            None => this.register(value, source_ty).into(),
        };
        match row.shape {
            // The size of an address would be ambiguous in a listing of `cvtpd2ps`.
            Shape::Unary if immediate.is_none() => {
                let a = self.register(a, source_ty);
                self.emit_from(opcode, size, result, a.into());
            }
            Shape::Unary | Shape::VexStore => {
                let a = source(self, a);
                self.emit_from(opcode, size, result, a);
            }
            Shape::Binary if ty.is_vector() && !b.is_none() => {
                let (a, b) = (self.register(a, ty), source(self, b));
                self.emit(opcode, size, result, a, b);
            }
            Shape::Binary | Shape::WithByte => {
                let [a, b] = [a, b].map(|value| self.optional_reg(value, ty));
                self.emit(opcode, size, result, a, if b.is_none() { a } else { b }.into());
            }
            Shape::WithMask => {
                let [a, b, mask] = [a, b, c].map(|value| self.register(value, ty));
                self.s.emit(own::Masked { opcode, size, result, a, b, mask });
            }
            Shape::Vex(_) | Shape::VexByCount => {
                let [a, b] = [a, b].map(|value| self.register(value, ty));
                let (size, vvvv, other) = match row.shape {
                    Shape::Vex(own) if ty.is_vector() => (own, a, b),
                    Shape::Vex(_) => (size, a, b),
                    _ => (size, b, a),
                };
                self.emit_vex(opcode, size, result, vvvv, other);
            }
            Shape::Flag(cc) => {
                let [a, b] = [a, b].map(|value| self.register(value, source_ty));
                self.emit(opcode, Size::Implied, NONE, a, b.into());
                self.set_from_flags(result, cc);
            }
            Shape::StringIndex(_) | Shape::StringMask => {
                let cc = if let Shape::StringIndex(cc) = row.shape { cc } else { None };
                let [a, b] = [a, b].map(|value| self.register(value, source_ty));
                let [a_length, b_length] = [c, d].map(|value| self.optional_reg(value, Ty::S32));
                let found = if cc.is_some() { self.s.vreg(ty) } else { result };
                let control = Operand::small(immediate.unwrap_or(0).into());
                self.s.emit(own::Strings {
                    opcode,
                    result: found,
                    a,
                    b,
                    a_length,
                    b_length,
                    control,
                });
                cc.into_iter().for_each(|cc| self.set_from_flags(result, cc));
            }
            Shape::Address(_) => {
                let address = self.address(a, 0);
                self.emit_on(opcode, Size::Implied, address);
            }
            Shape::Bare => self.bare(opcode),
            Shape::Counter => {
                let argument = self.optional_reg(a, Ty::S32);
                let [low, high, extra] = [(); 3].map(|()| self.s.vreg(Ty::S32));
                self.s.emit(own::Counter { opcode, low, high, extra, argument });
                for (offset, value) in [(0, low), (4, high), (8, extra)] {
                    self.store_result(Size::Long, value, b, offset);
                }
            }
            Shape::Random(_) => {
                let (value, is_valid) = (self.s.vreg(ty), self.s.vreg(Ty::S32));
                self.emit_from(opcode, size, value, NONE.into());
                self.set_from_flags(is_valid, Cc::B);
                self.store_result(size, value, b, 0);
                self.store_result(Size::Long, is_valid, b, 8);
            }
        }
    }

    fn optional_reg(&mut self, value: Operand, ty: Ty) -> Operand {
        if value.is_none() { value } else { self.register(value, ty) }
    }

    fn set_from_flags(&mut self, result: Operand, cc: Cc) {
        self.s.emit(own::Set { cc, result });
    }

    fn store_result(&mut self, size: Size, value: Operand, slot: Operand, offset: i32) {
        let address = self.address(slot, offset);
        self.emit_on(x::MOV, size, address.storing(value));
    }
}
