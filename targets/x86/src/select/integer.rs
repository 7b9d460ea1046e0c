//! Integer arithmetic.

use ir::Result;
use machine::{Selector, unselectable};
use mir::generic::{Binary, Extend, PairBinary, Unary, WideMultiply};
use mir::{Inst, Opcode, Operand, Ty, op};

use super::memory::extension;
use super::{NONE, Select, Source};
use crate::inst as x;
use crate::inst::{Cc, Mode, Size, views as own};
use crate::subtarget::{BMI, BMI2, LZCNT};

impl Select<'_, '_> {
    #[inline]
    pub(super) fn integer(&mut self, inst: &Inst) -> Result<()> {
        if let Some(binary @ Binary { opcode, ty, result, a, b }) = inst.view() {
            match opcode {
                op::ADD => self.add(ty, result, a, b),
                op::SUB if a == Operand::ZERO => self.in_place(x::NEG, ty, result, b),
                op::SUB => self.binary(x::SUB, ty, result, a, b),
                op::MUL => self.multiply(ty, result, a, b),
                op::AND => self.and(ty, result, a, b),
                op::OR => self.commutative(x::OR, ty, result, a, b),
                op::XOR if b == Operand::ALL_ONES => self.in_place(x::NOT, ty, result, a),
                op::XOR => self.commutative(x::XOR, ty, result, a, b),
                op::SHL => self.shift([x::SHL, x::SHL_CL], Some(x::SHLX), binary),
                op::LSHR => self.shift([x::SHR, x::SHR_CL], Some(x::SHRX), binary),
                op::ASHR => self.shift([x::SAR, x::SAR_CL], Some(x::SARX), binary),
                op::ROTATE_RIGHT => self.shift([x::ROR, x::ROR_CL], None, binary),
                op::SDIV => self.in_accumulator(x::IDIV, ty, [result, NONE], a, b),
                op::UDIV => self.in_accumulator(x::DIV, ty, [result, NONE], a, b),
                op::SREM => self.in_accumulator(x::IDIV, ty, [NONE, result], a, b),
                op::UREM => self.in_accumulator(x::DIV, ty, [NONE, result], a, b),
                op::SMUL_HIGH => self.in_accumulator(x::SMUL_WIDE, ty, [NONE, result], a, b),
                op::UMUL_HIGH => self.in_accumulator(x::UMUL_WIDE, ty, [NONE, result], a, b),
                _ => return Err(unselectable(inst)),
            }
        } else if let Some(Extend { opcode, ty, result, value, bits }) = inst.view() {
            let from = Size::from_log2((bits / 8).ilog2() as u8);
            self.extend(from, opcode == op::SEXT, ty, result, value);
        } else if let Some(pair) = inst.view() {
            self.pair(pair);
        } else if let Some(WideMultiply { ty, low, high, a, b }) = inst.view() {
            self.in_accumulator(x::UMUL_WIDE, ty, [low, high], a, b);
        } else {
            let Unary { opcode, ty, result, value: a } =
                inst.view().ok_or_else(|| unselectable(inst))?;
            match opcode {
                op::LEADING_ZEROS if self.target.has(LZCNT) => self.unary(x::LZCNT, ty, result, a),
                op::TRAILING_ZEROS if self.target.has(BMI) => self.unary(x::TZCNT, ty, result, a),
                op::COUNT_ONES => self.unary(x::POPCNT, ty, result, a),
                op::LEADING_ZEROS => {
                    let (index, last) = (self.s.vreg(ty), ty.bits() as i16 - 1);
                    self.scan(x::BSR, ty, index, a, 2 * last + 1);
                    self.emit(x::XOR, Size::Long, result, index, Operand::small(last).into());
                }
                op::TRAILING_ZEROS => self.scan(x::BSF, ty, result, a, ty.bits() as i16),
                op::BYTE_SWAP => self.in_place(x::BSWAP, ty, result, a),
                _ => return Err(unselectable(inst)),
            }
        }
        Ok(())
    }

    fn in_place(&mut self, opcode: Opcode, ty: Ty, result: Operand, value: Operand) {
        let value = self.register(value, ty);
        self.emit(opcode, Size::of(ty), result, value, NONE.into());
    }

    pub(super) fn unary(&mut self, opcode: Opcode, ty: Ty, result: Operand, value: Operand) {
        let source = self.reg_or_memory(value, ty);
        self.emit_from(opcode, Size::of(ty), result, source);
    }

    #[inline]
    pub(super) fn binary(
        &mut self,
        opcode: Opcode,
        ty: Ty,
        result: Operand,
        a: Operand,
        b: Operand,
    ) {
        let a = self.register(a, ty);
        let b = if opcode != x::IMUL { self.source(b, ty) } else { self.reg_or_memory(b, ty) };
        self.emit(opcode, Size::of(ty), result, a, b);
    }

    #[inline]
    pub(super) fn commutative(
        &mut self,
        opcode: Opcode,
        ty: Ty,
        result: Operand,
        a: Operand,
        b: Operand,
    ) {
        let is_better_reversed = b.vreg().is_some()
            && self.whole_load(a, ty).is_some()
            && self.whole_load(b, ty).is_none();
        let (a, b) = if is_better_reversed { (b, a) } else { (a, b) };
        self.binary(opcode, ty, result, a, b);
    }

    fn add(&mut self, ty: Ty, result: Operand, a: Operand, b: Operand) {
        let size = Size::of(ty);
        if let Some(offset) = self.s.signed(b, ty).and_then(|value| i32::try_from(value).ok()) {
            if a.slot().is_some() || a.symbol().is_some() {
                return self.address_of(result, a, offset);
            }
            if let Some(Binary { a, b, .. }) = self.s.foldable(a, op::ADD, ty)
                && !b.is_constant()
            {
                let sum = self.indexed(ty, a, b, offset);
                return self.emit_from(x::LEA, size, result, sum);
            }
            let a = self.register(a, ty);
            return self.emit(x::SUM, size, result, a, b.into());
        }
        let suits_lea = |value: Operand| value.slot().is_some() || self.scaled(ty, value).is_some();
        if suits_lea(a) || suits_lea(b) {
            let sum = self.indexed(ty, a, b, 0);
            self.emit_from(x::LEA, size, result, sum);
        } else if self.whole_load(a, ty).is_some() || self.whole_load(b, ty).is_some() {
            self.commutative(x::ADD, ty, result, a, b);
        } else {
            let (a, b) = (self.register(a, ty), self.register(b, ty));
            self.emit(x::SUM, size, result, a, b.into());
        }
    }

    fn multiply(&mut self, ty: Ty, result: Operand, a: Operand, b: Operand) {
        match self.s.signed(b, ty) {
            Some(factor @ (3 | 5 | 9)) => {
                let (a, mode) =
                    (self.register(a, ty), Mode::MEMORY | Mode::scaled(factor.ilog2() as u8));
                let sum = Source { base: a, index: a, mode, ..NONE.into() };
                self.emit_from(x::LEA, Size::of(ty), result, sum);
            }
            _ if self.is_immediate(b, ty) => {
                let source = self.reg_or_memory(a, ty);
                self.emit(x::IMUL_BY, Size::of(ty), result, source.value, source.storing(b));
            }
            _ => self.commutative(x::IMUL, ty, result, a, b),
        }
    }

    fn and(&mut self, ty: Ty, result: Operand, a: Operand, b: Operand) {
        match self.s.signed(b, ty) {
            Some(0xff) => self.extend(Size::Byte, false, ty, result, a),
            Some(0xffff) => self.extend(Size::Word, false, ty, result, a),
            Some(0xffff_ffff) => self.extend(Size::Long, false, ty, result, a),
            // Writing 32 bits clears the others.
            Some(0..0xffff_ffff) => self.binary(x::AND, Ty::S32, result, a, b),
            _ => self.commutative(x::AND, ty, result, a, b),
        }
    }

    fn extend(&mut self, from: Size, is_signed: bool, ty: Ty, result: Operand, value: Operand) {
        let source = match self.s.foldable_load(value) {
            Some(load) if load.access.bytes() >= from.bytes() => self.address_in(load),
            _ => self.register(value, ty).into(),
        };
        let (opcode, size) = extension(from, is_signed, ty);
        self.emit_from(opcode, size, result, source);
    }

    fn shift(&mut self, [by_constant, by_cl]: [Opcode; 2], by_any: Option<Opcode>, shift: Binary) {
        let Binary { ty, result, a: value, b: amount, .. } = shift;
        let (value, size) = (self.register(value, ty), Size::of(ty));
        let mask = i64::from(ty.bits() - 1);
        if let Some(amount) = self.s.signed(amount, Ty::S32) {
            let amount = Operand::small((amount & mask) as i16);
            return self.emit(by_constant, size, result, value, amount.into());
        }
        let amount = self.unmasked(amount, mask);
        let amount = self.register(amount, Ty::S32);
        match by_any.filter(|_| self.target.has(BMI2)) {
            Some(opcode) => self.emit_vex(opcode, size, result, amount, value),
            None => self.emit(by_cl, size, result, value, amount.into()),
        }
    }

    /// Drops an operation that keeps the bits of `mask`, which are all that a shift reads.
    fn unmasked(&self, amount: Operand, mask: i64) -> Operand {
        let Some(inst) = self.s.definition(amount).filter(|_| self.s.has_one_use(amount)) else {
            return amount;
        };
        let keeps_mask = |bits: i64| bits & mask == mask;
        match inst.opcode {
            op::ZEXT | op::SEXT => inst.parts::<Extend>().value,
            op::AND
                if let Binary { a, b, .. } = inst.parts()
                    && self.s.signed(b, Ty::S32).is_some_and(keeps_mask) =>
            {
                a
            }
            _ => amount,
        }
    }

    /// An instruction that reads `rax` and writes `rax` and `rdx`.
    fn in_accumulator(
        &mut self,
        opcode: Opcode,
        ty: Ty,
        results: [Operand; 2],
        a: Operand,
        b: Operand,
    ) {
        let [low, high] =
            results.map(|given| if given.is_none() { self.s.vreg(ty) } else { given });
        let (a, b) = (self.register(a, ty), self.register(b, ty));
        self.s.emit(own::Accumulate { opcode, size: Size::of(ty), low, a, b, high });
    }

    fn pair(
        &mut self,
        PairBinary { opcode, low, high, a_low, a_high, b_low, b_high, .. }: PairBinary,
    ) {
        let (first, second) =
            if opcode == op::ADD_PAIR { (x::ADD, x::ADC) } else { (x::SUB, x::SBB) };
        let ty = self.target.word;
        if !self.s.is_needed(high) {
            return self.binary(first, ty, low, a_low, b_low);
        }
        let (a_low, a_high) = (self.register(a_low, ty), self.register(a_high, ty));
        let (b_low, b_high) = (self.source(b_low, ty), self.source(b_high, ty));
        self.emit(first, Size::of(ty), low, a_low, b_low);
        self.emit(second, Size::of(ty), high, a_high, b_high);
    }

    /// The index of the first or last set bit, or `if_zero`.
    fn scan(&mut self, opcode: Opcode, ty: Ty, result: Operand, value: Operand, if_zero: i16) {
        let fallback = self.register(Operand::small(if_zero), ty);
        let index = self.s.vreg(ty);
        self.unary(opcode, ty, index, value);
        let if_zero = Source { mode: Cc::E.into(), ..fallback.into() };
        self.emit(x::CMOV, Size::Long, result, index, if_zero);
    }
}
