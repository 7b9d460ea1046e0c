//! Integer arithmetic, with constants and shifts folded into the last operand.

use mir::generic::{Binary, Extend, PairBinary, Unary, WideMultiply};
use mir::{Inst, Opcode, Operand, Ty, op};

use super::Select;
use crate::encode::needs_got;
use crate::inst::{views as own, *};
use crate::subtarget::{EXECUTE_ONLY, V6, V6T2};

/// The most that a `movw` relocation can add to its symbol.
const MAX_SYMBOL_OFFSET: u32 = 0x7fff;

impl Select<'_> {
    /// Selects `inst` if it is an integer operation, and says whether it was.
    #[inline]
    pub(super) fn integer(&mut self, inst: &Inst) -> bool {
        if let Some(Binary { opcode, ty, result, a, b }) = inst.view() {
            match opcode {
                op::ADD => self.add(result, a, b),
                op::SUB => self.subtract(result, a, b),
                op::MUL => self.multiply(result, a, b),
                op::AND => self.and(result, a, b),
                op::OR => self.commutative(ORR, result, a, b),
                op::XOR if self.word(b) == Some(!0) => self.plain(MVN, Ty::S32, result, [a]),
                op::XOR => self.commutative(EOR, result, a, b),
                op::SHL => self.shift([LSL, LSL_BY], result, a, b),
                op::LSHR => self.shift([LSR, LSR_BY], result, a, b),
                op::ASHR => self.shift([ASR, ASR_BY], result, a, b),
                op::ROTATE_RIGHT if self.cpu.is_thumb1() => self.plain(ROR, ty, result, [a, b]),
                op::ROTATE_RIGHT => self.shift([ROR, ROR], result, a, b),
                op::SDIV => self.plain(SDIV, ty, result, [a, b]),
                op::UDIV => self.plain(UDIV, ty, result, [a, b]),
                op::SREM => self.remainder(SDIV, result, a, b),
                op::UREM => self.remainder(UDIV, result, a, b),
                op::UMUL_HIGH => self.multiply_long(UMULL, None, result, [a, b]),
                op::SMUL_HIGH => self.multiply_long(SMULL, None, result, [a, b]),
                _ => return false,
            }
        } else if let Some(Extend { opcode, result, value, bits, .. }) = inst.view() {
            self.extend(opcode == op::SEXT, result, value, bits);
        } else if let Some(pair) = inst.view() {
            self.pair(pair);
        } else if let Some(WideMultiply { low, high, a, b, .. }) = inst.view() {
            self.multiply_long(UMULL, Some(low), high, [a, b]);
        } else if let Some(Unary { opcode, ty, result, value }) = inst.view() {
            match opcode {
                op::LEADING_ZEROS => self.plain(CLZ, ty, result, [value]),
                op::TRAILING_ZEROS => self.chain([RBIT, CLZ], [ty, ty], result, value),
                op::BIT_REVERSE => self.plain(RBIT, ty, result, [value]),
                op::BYTE_SWAP => self.plain(REV, ty, result, [value]),
                _ => return false,
            }
        } else {
            return false;
        }
        true
    }

    /// The same as [`Self::sole_shift`], where an operand can be shifted.
    #[inline]
    pub(super) fn shifted(&self, value: Operand) -> Option<(Operand, Shift)> {
        self.sole_shift(value).filter(|_| !self.cpu.is_thumb1())
    }

    /// The operand and constant shift that give `value`, if nothing else needs that shift.
    #[inline]
    fn sole_shift(&self, value: Operand) -> Option<(Operand, Shift)> {
        let Binary { opcode, a, b, .. } = self.s.definition(value)?.view()?;
        let kind = match opcode {
            op::SHL => ShiftKind::Left,
            op::LSHR => ShiftKind::Right,
            op::ASHR => ShiftKind::Arithmetic,
            op::ROTATE_RIGHT => ShiftKind::Rotate,
            _ => return None,
        };
        let amount = self.word(b)? as u8 & 31;
        (amount != 0 && self.s.has_one_use(value)).then_some((a, Shift { kind, amount }))
    }

    /// `value` as a constant that fits, or else a register.
    #[inline]
    pub(super) fn unshifted(&mut self, value: Operand) -> Operand {
        let fits = self.word(value).is_some_and(|word| self.cpu.fits(word));
        if fits { value } else { self.core(value) }
    }

    /// `value` as the last operand of a data-processing instruction.
    #[inline]
    pub(super) fn flexible(&mut self, value: Operand) -> (Operand, Shift) {
        match self.shifted(value) {
            Some((source, shift)) => (self.core(source), shift),
            None => (self.unshifted(value), Shift::NONE),
        }
    }

    #[inline]
    fn data(&mut self, opcode: Opcode, result: Operand, a: Operand, b: Operand) {
        let (opcode, a, (b, shift)) = match opcode {
            _ if !self.cpu.is_thumb1() => (opcode, self.core(a), self.flexible(b)),
            RSB if b == Operand::ZERO => (RSB, self.core(a), (b, Shift::NONE)),
            RSB => (SUB, self.core(b), (self.core(a), Shift::NONE)),
            _ => (opcode, self.core(a), (self.core(b), Shift::NONE)),
        };
        if self.ties && shift == Shift::NONE && !b.is_constant() && !matches!(opcode, SUB | RSB) {
            return self.in_place(opcode, result, a, b);
        }
        self.s.emit(own::Data { opcode, shift, result, a, b });
    }

    /// Whether it is better for `a` than for `b` to be the last operand.
    #[inline]
    fn prefers_swap(&self, a: Operand, b: Operand) -> bool {
        !b.is_constant() && (a.is_constant() || self.shifted(a).is_some())
    }

    #[inline]
    fn commutative(&mut self, opcode: Opcode, result: Operand, a: Operand, b: Operand) {
        let (a, b) = if self.prefers_swap(a, b) { (b, a) } else { (a, b) };
        self.data(opcode, result, a, b)
    }

    fn add(&mut self, result: Operand, a: Operand, b: Operand) {
        if let Some(value) = self.word(b) {
            let takes_offset = self.s.symbol(a).is_some_and(|symbol| !needs_got(self.cpu, symbol))
                && (self.cpu.uses_movt() || !self.cpu.has(EXECUTE_ONLY));
            let (opcode, base) = match () {
                () if a.slot().is_some() => (SLOT_ADDRESS, a),
                () if takes_offset && value <= MAX_SYMBOL_OFFSET => (SYMBOL_ADDRESS, a),
                () if self.cpu.is_thumb1() => match (value as i32).unsigned_abs() {
                    ..8 => (ADD_CONSTANT, self.core(a)),
                    8..=510 => (ADD_IN_PLACE, self.core(a)),
                    magnitude => {
                        let opcode = if magnitude == value { ADD } else { SUB };
                        let magnitude = self.int(magnitude);
                        return self.data(opcode, result, a, magnitude);
                    }
                },
                () if self.ties && (8..256).contains(&(value as i32).unsigned_abs()) => {
                    (ADD_IN_PLACE, self.core(a))
                }
                () if self.cpu.adds_cheaply(value as i32) => (ADD_CONSTANT, self.core(a)),
                () => return self.data(ADD, result, a, b),
            };
            return self.s.emit(own::WithNumber { opcode, result, base, number: value as i32 });
        }
        for (product, addend) in [(b, a), (a, b)] {
            if let Some(Binary { a: x, b: y, .. }) = self.s.foldable(product, op::MUL, Ty::S32)
                && !self.cpu.is_thumb1()
            {
                return self.plain(MLA, Ty::S32, result, [x, y, addend]);
            }
        }
        self.commutative(ADD, result, a, b)
    }

    pub(super) fn subtract(&mut self, result: Operand, a: Operand, b: Operand) {
        if let Some(value) = self.word(b) {
            let negated = self.int(value.wrapping_neg());
            return self.add(result, a, negated);
        }
        match self.s.foldable(b, op::MUL, Ty::S32) {
            Some(Binary { a: x, b: y, .. }) if self.cpu.has(V6T2) => {
                self.plain(MLS, Ty::S32, result, [x, y, a])
            }
            _ if self.prefers_swap(a, b) => self.data(RSB, result, b, a),
            _ => self.data(SUB, result, a, b),
        }
    }

    fn multiply(&mut self, result: Operand, a: Operand, b: Operand) {
        let (opcode, power) = match self.word(b).filter(|_| !self.cpu.is_thumb1()) {
            // Before ARMv6, the two registers of `muls` must differ.
            None if a == b && self.cpu.is_thumb() && !self.cpu.has(V6) => {
                let b = self.core(b);
                let a = self.own_copy(b);
                return self.emit(MUL, result, [a, b]);
            }
            Some(factor @ 3..) if (factor - 1).is_power_of_two() => (ADD, factor - 1),
            Some(factor @ 3..u32::MAX) if (factor + 1).is_power_of_two() => (RSB, factor + 1),
            _ => {
                let (a, b) = (self.core(a), self.core(b));
                return self.in_place(MUL, result, a, b);
            }
        };
        let a = self.core(a);
        self.s.emit(own::Data { opcode, shift: Shift::left(power.ilog2() as u8), result, a, b: a });
    }

    fn multiply_long(
        &mut self,
        opcode: Opcode,
        low: Option<Operand>,
        high: Operand,
        [a, b]: [Operand; 2],
    ) {
        let low = low.unwrap_or_else(|| self.s.vreg(Ty::S32));
        let (a, b) = (self.core(a), self.core(b));
        let [addend_low, addend_high] = [Operand::NONE; 2];
        self.s.emit(own::MultiplyLong { opcode, low, high, a, b, addend_low, addend_high });
    }

    fn remainder(&mut self, divide: Opcode, result: Operand, a: Operand, b: Operand) {
        let (a, b, quotient) = (self.core(a), self.core(b), self.s.vreg(Ty::S32));
        self.emit(divide, quotient, [a, b]);
        if !self.cpu.is_thumb1() {
            return self.emit(MLS, result, [quotient, b, a]);
        }
        let product = self.s.vreg(Ty::S32);
        self.emit(MUL, product, [quotient, b]);
        self.data(SUB, result, a, product);
    }

    fn and(&mut self, result: Operand, a: Operand, b: Operand) {
        let Some(mask) = self.word(b) else {
            for (kept, other) in [(a, b), (b, a)] {
                if let Some(Binary { a: cleared, b: Operand::ALL_ONES, .. }) =
                    self.s.foldable(other, op::XOR, Ty::S32)
                {
                    return self.data(BIC, result, kept, cleared);
                }
            }
            return self.commutative(AND, result, a, b);
        };
        let width = mask.trailing_ones();
        let is_field = width == mask.count_ones() && (1..32).contains(&width);
        if is_field && (self.cpu.has(V6T2) || self.cpu.is_thumb1()) {
            return self.extend(false, result, a, width);
        }
        match mask {
            _ if self.cpu.fits(mask) => self.data(AND, result, a, b),
            _ if self.cpu.is_thumb1() && mask.leading_ones() == mask.count_ones() && mask != !0 => {
                let lowered = self.shifted_by(LSR, a, mask.trailing_zeros());
                self.emit(LSL, result, [lowered, Operand::small(mask.trailing_zeros() as i16)]);
            }
            _ if self.cpu.fits(!mask) => {
                let inverse = self.int(!mask);
                self.data(BIC, result, a, inverse)
            }
            _ if is_field => self.extend(false, result, a, width),
            _ => self.data(AND, result, a, b),
        }
    }

    /// Extends the low `bits` of `value`, which may be any number of them.
    fn extend(&mut self, signed: bool, result: Operand, value: Operand, bits: u32) {
        if bits >= 32 {
            return self.plain(MOV, Ty::S32, result, [value]);
        }
        let (source, lowest) = match self.sole_shift(value) {
            Some((source, Shift { kind: ShiftKind::Right | ShiftKind::Arithmetic, amount }))
                if u32::from(amount) + bits <= 32
                    && (self.cpu.has(V6T2) || self.cpu.is_thumb()) =>
            {
                (source, amount.into())
            }
            _ => (value, 0),
        };
        let source = self.core(source);
        let mask = (1u32 << bits) - 1;
        match (signed, lowest, bits) {
            (false, 0, 8) if self.cpu.is_thumb() && self.cpu.has(V6) => {
                self.emit(UXTB, result, [source])
            }
            (false, 0, ..=8) if !self.cpu.is_thumb1() => {
                self.emit(AND, result, [source, Operand::small(mask as i16)])
            }
            (false, 0, 16) if self.cpu.has(V6) => self.emit(UXTH, result, [source]),
            (true, 0, 8) if self.cpu.has(V6) => self.emit(SXTB, result, [source]),
            (true, 0, 16) if self.cpu.has(V6) => self.emit(SXTH, result, [source]),
            _ if self.cpu.has(V6T2) => {
                let opcode = if signed { SBFX } else { UBFX };
                self.s.emit(own::Bitfield { opcode, result, value: source, lowest, width: bits });
            }
            _ => {
                let raised = self.shifted_by(LSL, source, 32 - bits - lowest);
                let spare = Operand::small(32 - bits as i16);
                self.emit(if signed { ASR } else { LSR }, result, [raised, spare]);
            }
        }
    }

    /// A register with `value` shifted by less than 32.
    pub(super) fn shifted_by(&mut self, opcode: Opcode, value: Operand, amount: u32) -> Operand {
        let value = self.core(value);
        if amount == 0 {
            return value;
        }
        let result = self.s.vreg(Ty::S32);
        self.emit(opcode, result, [value, Operand::small(amount as i16)]);
        result
    }

    /// The opcodes shift by a constant and by a register.
    fn shift(&mut self, opcodes: [Opcode; 2], result: Operand, value: Operand, amount: Operand) {
        let (opcode, amount) = match self.word(amount).map(|amount| amount as i16 & 31) {
            Some(0) => return self.plain(MOV, Ty::S32, result, [value]),
            Some(amount) => (opcodes[0], Operand::small(amount)),
            None => (opcodes[1], self.core(amount)),
        };
        let value = self.core(value);
        match amount.is_constant() {
            true => self.emit(opcode, result, [value, amount]),
            false => self.in_place(opcode, result, value, amount),
        }
    }

    fn pair(&mut self, pair: PairBinary) {
        let PairBinary { low, high, a_low, a_high, mut b_low, mut b_high, .. } = pair;
        let mut adds = pair.opcode == op::ADD_PAIR;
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
        let [mut a_low, a_high, b_low, b_high] = self.pairs([a_low, a_high, b_low, b_high]);
        if self.cpu.is_thumb1() && [a_high, b_high].contains(&a_low) {
            // It is overwritten before those are read.
            a_low = self.own_copy(a_low);
        }
        let opcode = if adds { ADD_PAIR } else { SUB_PAIR };
        self.s.emit(own::Pair { opcode, low, high, a_low, a_high, b_low, b_high });
    }

    /// Two pairs, as operands of a chain of carries.
    pub(super) fn pairs(&mut self, [a, b, c, d]: [Operand; 4]) -> [Operand; 4] {
        let [a, b, c] = [self.core(a), self.core(b), self.unshifted(c)];
        [a, b, c, if self.cpu.is_thumb1() { self.core(d) } else { self.unshifted(d) }]
    }
}
