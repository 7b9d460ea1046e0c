//! Integer arithmetic, with constants and shifts folded into the last operand.

use ir::Result;
use mir::{Inst, Opcode, Operand, Ty, op};

use super::ArmSelector;
use crate::encode::needs_got;
use crate::inst::*;
use crate::subtarget::{V6, V6T2};

/// The most that a `movw` relocation can add to its symbol.
const MAX_SYMBOL_OFFSET: u32 = 0x7fff;

impl ArmSelector<'_> {
    /// The operand and constant shift that give `value`, if nothing else needs that shift.
    #[inline]
    pub(super) fn shifted(&self, value: Operand) -> Option<(Operand, Shift)> {
        let inst = self.s.definition(value)?;
        let kind = match inst.opcode {
            op::SHL => ShiftKind::Left,
            op::LSHR => ShiftKind::Right,
            op::ASHR => ShiftKind::Arithmetic,
            op::ROTATE_RIGHT => ShiftKind::Rotate,
            _ => return None,
        };
        let amount = self.word(inst.operands[2])? as u8 & 31;
        (amount != 0 && self.s.has_one_use(value))
            .then_some((inst.operands[1], Shift { kind, amount }))
    }

    /// `value` as a constant that fits, or else a register.
    #[inline]
    pub(super) fn unshifted(&mut self, value: Operand) -> Result<(Operand, Shift)> {
        let fits = self.word(value).is_some_and(|word| self.cpu.fits(word));
        Ok((if fits { value } else { self.core(value)? }, Shift::NONE))
    }

    /// `value` as the last operand of a data-processing instruction.
    #[inline]
    pub(super) fn flexible(&mut self, value: Operand) -> Result<(Operand, Shift)> {
        match self.shifted(value) {
            Some((source, shift)) => Ok((self.core(source)?, shift)),
            None => self.unshifted(value),
        }
    }

    #[inline]
    fn data(&mut self, opcode: Opcode, result: Operand, a: Operand, b: Operand) -> Result<()> {
        let a = self.core(a)?;
        let (b, shift) = self.flexible(b)?;
        self.s.emit(opcode, shift.aux(), [result, a, b]);
        Ok(())
    }

    /// Whether it is better for `a` than for `b` to be the last operand.
    #[inline]
    fn prefers_swap(&self, a: Operand, b: Operand) -> bool {
        !b.is_constant() && (a.is_constant() || self.shifted(a).is_some())
    }

    #[inline]
    pub(super) fn commutative(
        &mut self,
        opcode: Opcode,
        result: Operand,
        a: Operand,
        b: Operand,
    ) -> Result<()> {
        let (a, b) = if self.prefers_swap(a, b) { (b, a) } else { (a, b) };
        self.data(opcode, result, a, b)
    }

    pub(super) fn add(&mut self, result: Operand, a: Operand, b: Operand) -> Result<()> {
        if let Some(value) = self.word(b) {
            let offset = Operand::raw(value as i32);
            let symbol = a.symbol().map(|id| &self.s.function.symbols[id]);
            let takes_offset = symbol.is_some_and(|symbol| !needs_got(self.cpu, symbol));
            let (opcode, base) = match () {
                () if a.slot().is_some() => (SLOT_ADDRESS, a),
                () if takes_offset && value <= MAX_SYMBOL_OFFSET => (SYMBOL_ADDRESS, a),
                () if self.cpu.adds_cheaply(value as i32) => (ADD_CONSTANT, self.core(a)?),
                () => return self.data(ADD, result, a, b),
            };
            self.s.emit(opcode, 0, [result, base, offset]);
            return Ok(());
        }
        for (product, addend) in [(b, a), (a, b)] {
            if let Some(Inst { operands: [_, x, y, ..], .. }) =
                self.s.foldable(product, op::MUL, Ty::S32)
            {
                return self.plain(MLA, Ty::S32, result, [x, y, addend]);
            }
        }
        self.commutative(ADD, result, a, b)
    }

    pub(super) fn subtract(&mut self, result: Operand, a: Operand, b: Operand) -> Result<()> {
        if let Some(value) = self.word(b) {
            let negated = self.int(value.wrapping_neg());
            return self.add(result, a, negated);
        }
        match self.s.foldable(b, op::MUL, Ty::S32) {
            Some(Inst { operands: [_, x, y, ..], .. }) if self.cpu.has(V6T2) => {
                self.plain(MLS, Ty::S32, result, [x, y, a])
            }
            _ if self.prefers_swap(a, b) => self.data(RSB, result, b, a),
            _ => self.data(SUB, result, a, b),
        }
    }

    pub(super) fn multiply(&mut self, result: Operand, a: Operand, b: Operand) -> Result<()> {
        let (opcode, power) = match self.word(b) {
            Some(factor @ 3..) if (factor - 1).is_power_of_two() => (ADD, factor - 1),
            Some(factor @ 3..u32::MAX) if (factor + 1).is_power_of_two() => (RSB, factor + 1),
            _ => return self.plain(MUL, Ty::S32, result, [a, b]),
        };
        let a = self.core(a)?;
        self.s.emit(opcode, Shift::left(power.ilog2() as u8).aux(), [result, a, a]);
        Ok(())
    }

    pub(super) fn multiply_long(
        &mut self,
        opcode: Opcode,
        low: Option<Operand>,
        high: Operand,
        [a, b]: [Operand; 2],
    ) -> Result<()> {
        let low = low.unwrap_or_else(|| self.s.vreg(Ty::S32));
        let operands = [low, high, self.core(a)?, self.core(b)?];
        self.s.emit(opcode, 0, operands);
        Ok(())
    }

    pub(super) fn remainder(
        &mut self,
        divide: Opcode,
        result: Operand,
        a: Operand,
        b: Operand,
    ) -> Result<()> {
        let (a, b, quotient) = (self.core(a)?, self.core(b)?, self.s.vreg(Ty::S32));
        self.s.emit(divide, 0, [quotient, a, b]);
        self.s.emit(MLS, 0, [result, quotient, b, a]);
        Ok(())
    }

    pub(super) fn and(&mut self, result: Operand, a: Operand, b: Operand) -> Result<()> {
        let Some(mask) = self.word(b) else { return self.commutative(AND, result, a, b) };
        let width = mask.trailing_ones();
        let is_field = width == mask.count_ones() && (1..32).contains(&width);
        if is_field && self.cpu.has(V6T2) {
            return self.extend(false, result, a, width as i32);
        }
        match mask {
            _ if self.cpu.fits(mask) => self.data(AND, result, a, b),
            _ if self.cpu.fits(!mask) => {
                let inverse = self.int(!mask);
                self.data(BIC, result, a, inverse)
            }
            _ if is_field => self.extend(false, result, a, width as i32),
            _ => self.data(AND, result, a, b),
        }
    }

    /// Extends the low `bits` of `value`, which may be any number of them.
    pub(super) fn extend(
        &mut self,
        signed: bool,
        result: Operand,
        value: Operand,
        bits: i32,
    ) -> Result<()> {
        if bits >= 32 {
            return self.plain(MOV, Ty::S32, result, [value]);
        }
        let (source, lowest) = match self.shifted(value) {
            Some((source, Shift { kind: ShiftKind::Right | ShiftKind::Arithmetic, amount }))
                if i32::from(amount) + bits <= 32 && self.cpu.has(V6T2) =>
            {
                (source, amount.into())
            }
            _ => (value, 0),
        };
        let source = self.core(source)?;
        let mask = (1u32 << bits) - 1;
        match (signed, lowest, bits) {
            (false, 0, 8) if self.cpu.is_thumb() => self.s.emit(UXTB, 0, [result, source]),
            (false, 0, ..=8) => self.s.emit(AND, 0, [result, source, Operand::small(mask as i16)]),
            (false, 0, 16) if self.cpu.has(V6) => self.s.emit(UXTH, 0, [result, source]),
            (true, 0, 8) if self.cpu.has(V6) => self.s.emit(SXTB, 0, [result, source]),
            (true, 0, 16) if self.cpu.has(V6) => self.s.emit(SXTH, 0, [result, source]),
            _ if self.cpu.has(V6T2) => {
                let operands = [result, source, Operand::raw(lowest), Operand::raw(bits)];
                self.s.emit(if signed { SBFX } else { UBFX }, 0, operands);
            }
            _ => {
                let (raised, spare) = (self.s.vreg(Ty::S32), Operand::small(32 - bits as i16));
                self.s.emit(LSL, 0, [raised, source, spare]);
                self.s.emit(if signed { ASR } else { LSR }, 0, [result, raised, spare]);
            }
        }
        Ok(())
    }

    pub(super) fn shift(
        &mut self,
        opcode: Opcode,
        result: Operand,
        value: Operand,
        amount: Operand,
    ) -> Result<()> {
        let amount = match self.word(amount).map(|amount| amount as i16 & 31) {
            Some(0) => return self.plain(MOV, Ty::S32, result, [value]),
            Some(amount) => Operand::small(amount),
            None => self.core(amount)?,
        };
        let value = self.core(value)?;
        self.s.emit(opcode, 0, [result, value, amount]);
        Ok(())
    }

    pub(super) fn pair(&mut self, inst: &Inst) -> Result<()> {
        let [low, high, a_low, a_high, mut b_low, mut b_high] = inst.operands;
        let mut adds = inst.opcode == op::ADD_PAIR;
        if !self.s.is_needed(high) {
            return if adds {
                self.add(low, a_low, b_low)
            } else {
                self.subtract(low, a_low, b_low)
            };
        }
        if let (Some(word @ 1..), Some(u32::MAX)) = (self.word(b_low), self.word(b_high)) {
            (b_low, b_high, adds) = (self.int(word.wrapping_neg()), Operand::ZERO, !adds);
        }
        let [a_low, a_high, b_low, b_high] = self.pairs([a_low, a_high, b_low, b_high])?;
        let opcode = if adds { ADD_PAIR } else { SUB_PAIR };
        self.s.emit(opcode, 0, [low, high, a_low, a_high, b_low, b_high]);
        Ok(())
    }

    /// Two pairs, as operands of a chain of carries.
    pub(super) fn pairs(&mut self, [a, b, c, d]: [Operand; 4]) -> Result<[Operand; 4]> {
        Ok([self.core(a)?, self.core(b)?, self.unshifted(c)?.0, self.unshifted(d)?.0])
    }
}
