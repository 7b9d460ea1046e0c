//! The rows of the table of intrinsics.

use machine::Selector;
use mir::generic::Custom;
use mir::{Operand, Ty};

use super::{NONE, Select, Source};
use crate::inst as x;
use crate::inst::intrinsics::{self, Answer, ROWS, Shape};
use crate::inst::{Cc, Mode, Size, views as own};
use crate::intrinsics::system::SegmentAccess;
use crate::intrinsics::{Request, vector};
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

    pub(super) fn intrinsic(
        &mut self,
        custom @ Custom { ty, result, a, b, c, number, .. }: Custom,
    ) {
        if let Some(access) = SegmentAccess::of(number) {
            return self.through_segment(access, ty, result, a, b);
        } else if vector::Request::is_one(number) {
            let value = self.packed(ty).intrinsic(custom);
            return result.vreg().into_iter().for_each(|_| self.rename(result, value));
        }
        let Request { row, immediate } = Request::of(number);
        let (opcode, row) = (intrinsics::opcode(row.into()), &ROWS[usize::from(row)]);
        let size = Size::of(ty);
        match row.shape {
            Shape::Binary | Shape::WithByte => {
                let [a, b] = [a, b].map(|value| self.register(value, ty));
                self.emit(opcode, size, result, a, b.into());
            }
            Shape::Vex | Shape::VexByCount => {
                let [a, b] = [a, b].map(|value| self.register(value, ty));
                let (vvvv, other) = if row.shape == Shape::Vex { (a, b) } else { (b, a) };
                self.emit_vex(opcode, size, result, vvvv, other);
            }
            Shape::Fixed(_, registers, answer) => {
                let (word, given) = (self.target.word, [a, b, c]);
                let [a, b, c] = std::array::from_fn(|at| match given[at] {
                    NONE if at >= registers.len() => NONE,
                    NONE => self.register(Operand::ZERO, word),
                    value => self.register(value, word),
                });
                // Some of these push, or are undone with all that follows them.
                self.s.needs.shuns_red_zone = true;
                let byte = immediate.map_or(NONE, |byte| Operand::small(byte.into()));
                let in_rax = if answer == Answer::InRax { result } else { NONE };
                self.s.emit(own::Fixed { opcode, result: in_rax, a, b, c, byte });
                if let Answer::Flag(cc) = answer {
                    self.set_from_flags(result, cc);
                }
            }
            Shape::Address(_) => {
                let address = self.address(a, 0);
                self.emit_on(opcode, Size::Implied, address);
            }
            Shape::Bare | Shape::Clearing => self.bare(opcode),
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
