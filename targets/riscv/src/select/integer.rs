//! Integer arithmetic.

use machine::Selector;
use mir::generic::{Binary, Extend, Unary};
use mir::{Inst, Operand, Ty, op};

use super::{Select, ZERO_REGISTER};
use crate::features::{ZBA, ZMMUL};
use crate::immediate::{fits, two_terms};
use crate::inst::{Op, views as own};

/// An addend may lead out of its symbol. One below this stays within the reach of the code model.
const LARGEST_ADDEND: i64 = 1 << 19;
/// Without a multiplier, a constant factor of up to so many powers of two takes no call.
const MOST_TERMS: usize = 6;

/// By the amount of the shift, the instructions of Zba that add a whole register and a low half.
const SCALED_SUMS: [[Op; 2]; 4] = [
    [Op::Add, Op::AddUw],
    [Op::Sh1add, Op::Sh1addUw],
    [Op::Sh2add, Op::Sh2addUw],
    [Op::Sh3add, Op::Sh3addUw],
];

/// The fewest powers of two, each with whether it is subtracted, whose sum is a factor of `bits`.
fn terms(factor: i64, bits: u32) -> impl Iterator<Item = (u32, bool)> + Clone {
    let mut rest = factor;
    std::iter::from_fn(move || {
        let shift = Some(rest.trailing_zeros()).filter(|&shift| shift < bits)?;
        let is_subtracted = rest >> shift & 3 == 3;
        rest = if is_subtracted { rest.wrapping_add(1 << shift) } else { rest ^ 1 << shift };
        Some((shift, is_subtracted))
    })
}

impl Select<'_, '_> {
    /// Selects `inst` if it is an integer operation, and says whether it was.
    #[inline]
    pub(super) fn integer(&mut self, inst: &Inst) -> bool {
        if let Some(binary) = inst.view() {
            return self.arithmetic(binary);
        } else if let Some(extend) = inst.view() {
            self.extend(extend);
        } else if let Some(unary @ Unary { opcode, ty, result, value }) = inst.view() {
            let op = match opcode {
                op::LEADING_ZEROS | op::TRAILING_ZEROS if self.cpu.counts_by_exponent => {
                    self.count_by_exponent(unary);
                    return true;
                }
                op::LEADING_ZEROS => self.for_width(ty, Op::Clz, Op::Clzw),
                op::TRAILING_ZEROS => self.for_width(ty, Op::Ctz, Op::Ctzw),
                op::COUNT_ONES => self.for_width(ty, Op::Cpop, Op::Cpopw),
                op::BYTE_SWAP => Op::Rev32.sized(self.word),
                _ => return false,
            };
            // The `ctzw` of QEMU 7 reads the upper half.
            let value = if op == Op::Ctzw { self.extended(value, ty) } else { self.gpr(value, ty) };
            if opcode == op::BYTE_SWAP && self.is_half(ty) {
                let swapped = self.compute(op, self.word, [value]);
                self.emit_immediate(Op::Srai, result, swapped, 32);
            } else {
                self.emit(op, result, [value]);
            }
        } else {
            return false;
        }
        true
    }

    #[inline]
    fn arithmetic(&mut self, binary @ Binary { opcode, ty, result, a, b }: Binary) -> bool {
        match opcode {
            op::ADD => self.add(binary),
            op::SUB => self.binary(self.for_width(ty, Op::Sub, Op::Subw), binary),
            op::MUL => self.multiply(binary),
            op::AND | op::OR | op::XOR => self.logical(binary),
            op::SHL | op::LSHR | op::ASHR | op::ROTATE_RIGHT => self.shift(binary),
            op::SDIV => self.binary(self.for_width(ty, Op::Div, Op::Divw), binary),
            op::UDIV => self.binary(self.for_width(ty, Op::Divu, Op::Divuw), binary),
            op::SREM => self.binary(self.for_width(ty, Op::Rem, Op::Remw), binary),
            op::UREM => self.binary(self.for_width(ty, Op::Remu, Op::Remuw), binary),
            op::UMUL_HIGH if self.is_half(ty) => {
                let factors = [a, b].map(|factor| self.raised(factor));
                let product = self.compute(Op::Mulhu, self.word, factors);
                self.emit_immediate(Op::Srai, result, product, 32);
            }
            op::UMUL_HIGH => self.binary(Op::Mulhu, binary),
            op::SMUL_HIGH => self.binary(Op::Mulh, binary),
            op::SMIN => self.extreme(Op::Min, binary),
            op::SMAX => self.extreme(Op::Max, binary),
            op::UMIN => self.extreme(Op::Minu, binary),
            op::UMAX => self.extreme(Op::Maxu, binary),
            _ => return false,
        }
        true
    }

    #[inline]
    pub(super) fn binary(&mut self, op: Op, Binary { ty, result, a, b, .. }: Binary) {
        let sources = [self.gpr(a, ty), self.gpr(b, ty)];
        self.emit(op, result, sources);
    }

    /// Each conversion is exact, so it raises no flag and no rounding mode matters.
    fn count_by_exponent(&mut self, Unary { opcode, ty, result, value }: Unary) {
        let (value, zero) = (self.extended(value, ty), ZERO_REGISTER);
        let unless_zero = |result, a, moved, kept| own::Select {
            result,
            a,
            b: zero,
            moved,
            kept,
            unless: Op::Bne,
        };
        let (convert, exact) = if opcode == op::TRAILING_ZEROS {
            let negated = self.compute(Op::Sub, self.word, [zero, value]);
            (Op::FcvtDLu, self.compute(Op::And, self.word, [negated, value]))
        } else if ty == Ty::S32 {
            (Op::FcvtDWu, value)
        } else {
            let (top, exact) = (self.compute_immediate(Op::Andi, value, -2048), self.s.vreg(ty));
            self.s.emit(unless_zero(exact, top, value, top));
            (Op::FcvtDLu, exact)
        };
        let double = self.compute(convert, Ty::F64, [exact]);
        let bits = self.compute(Op::FmvXD, self.word, [double]);
        let exponent = self.compute_immediate(Op::Srli, bits, 52);
        let mut count = self.compute_immediate(Op::Addi, exponent, -1023);
        if opcode == op::LEADING_ZEROS {
            count = self.compute_immediate(Op::Xori, count, (ty.bits() - 1).into());
        }
        self.s.emit(unless_zero(result, value, Operand::small(ty.bits() as i16), count));
    }

    fn extreme(&mut self, op: Op, Binary { ty, result, a, b, .. }: Binary) {
        let sources = [self.extended(a, ty), self.extended(b, ty)];
        self.emit(op, result, sources);
    }

    /// A half, in the top of a register.
    fn raised(&mut self, half: Operand) -> Operand {
        if let Some(constant) = self.s.signed(half, Ty::S32) {
            return self.word_in_register(constant << 32);
        }
        let half = self.gpr(half, Ty::S32);
        self.compute_immediate(Op::Slli, half, 32)
    }

    /// Whether [`Op::Address`], a load or a store can add `offset` to `base` for free.
    #[inline]
    pub(super) fn takes_offset(&self, base: Operand, offset: i64) -> bool {
        match self.s.symbol(base) {
            Some(symbol) => {
                self.cpu.platform.is_direct(symbol) && (0..LARGEST_ADDEND).contains(&offset)
            }
            None => base.slot().is_some() && (-LARGEST_ADDEND..LARGEST_ADDEND).contains(&offset),
        }
    }

    #[inline]
    fn add(&mut self, binary @ Binary { ty, result, a, b, .. }: Binary) {
        match self.s.signed(b, ty) {
            Some(offset) if ty == self.word && self.takes_offset(a, offset) => {
                self.s.emit(own::Address { result, base: a, offset: offset as i32 });
            }
            Some(value) => {
                let a = self.gpr(a, ty);
                self.add_constant(ty, result, a, value);
            }
            None if ty == self.word && self.cpu.has(ZBA) && self.add_scaled(binary) => {}
            None => self.binary(self.for_width(ty, Op::Add, Op::Addw), binary),
        }
    }

    /// `a` is a register.
    #[inline]
    pub(super) fn add_constant(&mut self, ty: Ty, result: Operand, a: Operand, value: i64) {
        let op = self.for_width(ty, Op::Addi, Op::Addiw);
        if fits(value) {
            self.emit_immediate(op, result, a, value);
        } else if let Some([first, second]) = two_terms(value) {
            let part = self.compute_immediate(Op::Addi, a, first.into());
            self.emit_immediate(op, result, part, second.into());
        } else {
            let value = self.word_in_register(value);
            self.emit(self.for_width(ty, Op::Add, Op::Addw), result, [a, value]);
        }
    }

    /// The low half that `value` is the zero extension of.
    pub(super) fn unsigned_half(&self, value: Operand) -> Option<Operand> {
        let Extend { ty, value, bits, .. } = self.s.defined_by(value, op::ZEXT)?;
        (ty == Ty::S64 && bits == 32).then_some(value)
    }

    /// Folds a shift or an extension of either side into an instruction of Zba, if there is one.
    fn add_scaled(&mut self, Binary { ty, result, a, b, .. }: Binary) -> bool {
        let scaled = |(index, base)| {
            let shift = self.s.defined_by::<Binary>(index, op::SHL).filter(|shift| shift.ty == ty);
            let shift = shift.and_then(|shift| Some((shift.a, self.s.signed(shift.b, Ty::S32)?)));
            let (index, amount) = shift.filter(|shift| shift.1 <= 3).unwrap_or((index, 0));
            let half = self.unsigned_half(index);
            let op = SCALED_SUMS[amount as usize][usize::from(half.is_some())];
            (op != Op::Add).then_some((op, half.unwrap_or(index), base))
        };
        let Some((op, a, b)) = [(b, a), (a, b)].into_iter().find_map(scaled) else { return false };
        self.binary(op, Binary { opcode: op::ADD, ty, result, a, b });
        true
    }

    fn multiply(&mut self, binary @ Binary { ty, result, a, b, .. }: Binary) {
        let (factor, has_multiplier) = (self.s.signed(b, ty), self.cpu.has(ZMMUL));
        let terms = factor.map(|factor| terms(factor, ty.bits()));
        let is_short = |count: usize| match has_multiplier {
            true => count <= 2 && factor.is_some_and(|it| it == -1 || it > 0 && it % 2 == 1),
            false => (1..=MOST_TERMS).contains(&count),
        };
        if let Some(factor @ (3 | 5 | 9)) = factor.filter(|_| self.cpu.has(ZBA) && ty == self.word)
        {
            self.binary(SCALED_SUMS[factor.ilog2() as usize][0], Binary { b: a, ..binary });
        } else if let Some(terms) = terms.filter(|terms| is_short(terms.clone().count())) {
            self.add_terms(binary, terms);
        } else if has_multiplier {
            self.binary(self.for_width(ty, Op::Mul, Op::Mulw), binary);
        } else {
            self.s.needs.has_calls = true;
            let factors = [a, b].map(|factor| self.register(factor, ty));
            let product = self.compute(Op::Multiply, self.word, factors);
            match self.is_half(ty) {
                true => self.emit_immediate(Op::Addiw, result, product, 0),
                false => self.s.define_as_last(result, product, ty),
            }
        }
    }

    fn add_terms(&mut self, product: Binary, terms: impl Iterator<Item = (u32, bool)> + Clone) {
        let Binary { ty, result, a, .. } = product;
        let (value, mut sum) = (self.gpr(a, ty), ZERO_REGISTER);
        let (added, subtracted) = (terms.clone().filter(|it| !it.1), terms.filter(|it| it.1));
        let mut terms = added.chain(subtracted).peekable();
        while let Some((shift, is_subtracted)) = terms.next() {
            let term = if shift == 0 {
                value
            } else {
                self.compute_immediate(Op::Slli, value, shift.into())
            };
            let op = match is_subtracted {
                true => self.for_width(ty, Op::Sub, Op::Subw),
                false => self.for_width(ty, Op::Add, Op::Addw),
            };
            match terms.peek() {
                None => self.emit(op, result, [sum, term]),
                Some(_) if sum == ZERO_REGISTER && !is_subtracted => sum = term,
                Some(_) => sum = self.compute(op, self.word, [sum, term]),
            }
        }
    }
}
