//! Logic, shifts and extensions.
//!
//! The base instruction set extends and masks by a pair of shifts. A shift before or after such a
//! pair often joins it for free.

use mir::generic::{Binary, Extend};
use mir::{Opcode, Operand, Ty, op};

use super::{Select, ZERO_REGISTER};
use crate::features::{ZBA, ZBB, ZBS};
use crate::immediate::fits;
use crate::inst::Op;

/// `bits` bits of `source`, from `position` up, with zeros above them.
#[derive(Clone, Copy)]
struct Field {
    source: Operand,
    position: u32,
    bits: u32,
}

/// How many low bits a mask keeps, if it keeps no others.
pub fn low_ones(mask: i64) -> Option<u32> {
    (mask > 0 && mask & mask.wrapping_add(1) == 0).then(|| mask.count_ones())
}

impl Select<'_, '_> {
    /// The value and the constant amount of the shift that is all that defines `operand`.
    #[inline]
    fn shifted(&self, operand: Operand, opcode: Opcode) -> Option<(Operand, u32, Ty)> {
        let shift = self.s.defined_by::<Binary>(operand, opcode)?;
        let amount = self.s.signed(shift.b, Ty::S32).filter(|_| self.s.has_one_use(operand))?;
        Some((shift.a, amount as u32, shift.ty))
    }

    /// The low `bits` of a value.
    fn field(&self, value: Operand, bits: u32) -> Field {
        match self.shifted(value, op::LSHR).or_else(|| self.shifted(value, op::ASHR)) {
            Some((source, position, ty)) if position + bits <= ty.bits() => {
                Field { source, position, bits }
            }
            _ => Field { source: value, position: 0, bits },
        }
    }

    /// The value whose low bits are all that `operand` has, and their number, if that has no other use.
    #[inline]
    fn masked(&self, operand: Operand) -> Option<(Operand, u32)> {
        let inst = self.s.definition(operand).filter(|_| self.s.has_one_use(operand))?;
        if let Some(Extend { opcode: op::ZEXT, value, bits, .. }) = inst.view() {
            return Some((value, bits));
        }
        let Some(Binary { opcode: op::AND, ty, a, b, .. }) = inst.view() else { return None };
        Some((a, low_ones(self.s.signed(b, ty)?)?))
    }

    /// Shifts left and then right, in a whole register.
    fn shift_twice(&mut self, result: Operand, source: Operand, left: u32, (op, right): (Op, u32)) {
        let width = self.word.bits();
        let (source, left) = match self.shifted(source, op::SHL) {
            Some((inner, more, ty)) if left + ty.bits() >= width && left + more < width => {
                (inner, left + more)
            }
            _ => (source, left),
        };
        let mut value = self.gpr(source, self.word);
        if left > 0 {
            value = self.compute_immediate(Op::Slli, value, left.into());
        }
        self.emit_immediate(op, result, value, right.into());
    }

    /// The field has fewer bits than the result.
    fn extract(&mut self, result: Operand, Field { source, position, bits }: Field) {
        let (width, has) = (self.word.bits(), |feature| self.cpu.has(feature));
        let (op, immediate) = match (position, bits) {
            (0, ..=11) => (Op::Andi, Some((1 << bits) - 1)),
            (0, 16) if has(ZBB) => (Op::ZextH32.sized(self.word), None),
            (0, 32) if has(ZBA) => (Op::AddUw, None),
            (_, 1) if has(ZBS) => (Op::Bexti, Some(position.into())),
            (1.., _) if position + bits == 32 && width == 64 => (Op::Srliw, Some(position.into())),
            _ => {
                let left = width - position - bits;
                return self.shift_twice(result, source, left, (Op::Srli, width - bits));
            }
        };
        let source = self.gpr(source, self.word);
        match immediate {
            Some(immediate) => self.emit_immediate(op, result, source, immediate),
            None if op == Op::AddUw => self.emit(op, result, [source, ZERO_REGISTER]),
            None => self.emit(op, result, [source]),
        }
    }

    #[inline]
    pub(super) fn extend(&mut self, Extend { opcode, result, value, bits, .. }: Extend) {
        if opcode == op::ZEXT {
            return self.extract(result, self.field(value, bits));
        } else if bits == 32 {
            return self.sign_extend_half(result, value);
        } else if self.cpu.has(ZBB) {
            let value = self.gpr(value, self.word);
            return self.emit(if bits == 8 { Op::SextB } else { Op::SextH }, result, [value]);
        }
        let (Field { source, position, bits }, width) = (self.field(value, bits), self.word.bits());
        self.shift_twice(result, source, width - position - bits, (Op::Srai, width - bits));
    }

    /// An operation on whole registers has a form that does this too.
    fn sign_extend_half(&mut self, result: Operand, value: Operand) {
        match self.s.sole_definition(value, Ty::S64).and_then(|inst| inst.view::<Binary>()) {
            Some(binary @ Binary { opcode: op::ADD | op::SUB | op::MUL, a, .. })
                if a.vreg().is_some() =>
            {
                self.integer(&Binary { ty: Ty::S32, result, ..binary }.into());
            }
            _ => {
                let value = self.gpr(value, self.word);
                self.emit_immediate(Op::Addiw, result, value, 0);
            }
        }
    }

    #[inline]
    pub(super) fn shift(&mut self, binary @ Binary { opcode, ty, result, a, b }: Binary) {
        let [by_register, by_immediate] = match (opcode, self.is_half(ty)) {
            (op::SHL, false) => [Op::Sll, Op::Slli],
            (op::SHL, true) => [Op::Sllw, Op::Slliw],
            (op::LSHR, false) => [Op::Srl, Op::Srli],
            (op::LSHR, true) => [Op::Srlw, Op::Srliw],
            (op::ASHR, false) => [Op::Sra, Op::Srai],
            (op::ASHR, true) => [Op::Sraw, Op::Sraiw],
            (_, false) => [Op::Ror, Op::Rori],
            (_, true) => [Op::Rorw, Op::Roriw],
        };
        let mask = i64::from(ty.bits() - 1);
        let Some(amount) = self.s.signed(b, Ty::S32).map(|amount| amount & mask) else {
            return self.shift_by_register(by_register, binary);
        };
        if !self.join_shift(binary, amount as u32) {
            let a = self.gpr(a, ty);
            self.emit_immediate(by_immediate, result, a, amount);
        }
    }

    /// The instruction reads only the low bits of the amount.
    fn shift_by_register(&mut self, mut op: Op, binary @ Binary { ty, a, mut b, .. }: Binary) {
        let mask = i64::from(ty.bits() - 1);
        let keeps_all = |kept: Option<i64>| kept.is_some_and(|kept| kept & mask == mask);
        let is_multiple = |value: Option<i64>| value.is_some_and(|value| value & mask == 0);
        while let Some(inst) = self.s.definition(b) {
            match (inst.view::<Binary>(), inst.view::<Extend>()) {
                (_, Some(extend)) => b = extend.value,
                (Some(and), _)
                    if and.opcode == op::AND && keeps_all(self.s.signed(and.b, and.ty)) =>
                {
                    b = and.a;
                }
                (Some(sub), _)
                    if sub.opcode == op::SUB && is_multiple(self.s.signed(sub.a, sub.ty)) =>
                {
                    b = sub.b;
                    match op {
                        Op::Ror => op = Op::Rol,
                        Op::Rorw => op = Op::Rolw,
                        _ if self.s.has_one_use(sub.result) => {
                            let subtracted = self.gpr(b, Ty::S32);
                            b = self.compute(Op::Sub, self.word, [ZERO_REGISTER, subtracted]);
                        }
                        _ => b = sub.result,
                    }
                    break;
                }
                _ => break,
            }
        }
        if op == Op::Sll && a == Operand::ONE && self.cpu.has(ZBS) {
            return self.binary(Op::Bset, Binary { a: Operand::ZERO, b, ..binary });
        }
        self.binary(op, Binary { b, ..binary });
    }

    /// Makes a shift by a constant together with the mask or extension before it, if that is shorter.
    #[inline]
    fn join_shift(&mut self, Binary { opcode, ty, result, a, .. }: Binary, amount: u32) -> bool {
        let width = self.word.bits();
        if opcode == op::ASHR
            && let Some(Extend { value, bits: bits @ ..32, .. }) = self.s.foldable(a, op::SEXT, ty)
            && amount < bits
        {
            self.shift_twice(result, value, width - bits, (Op::Srai, width - bits + amount));
            return true;
        }
        let Some((source, bits)) = self.masked(a).filter(|it| it.1 > 11 && it.1 < ty.bits()) else {
            return false;
        };
        match opcode {
            op::LSHR if (1..bits).contains(&amount) => {
                self.extract(result, Field { source, position: amount, bits: bits - amount });
            }
            op::SHL if bits == 32 && self.cpu.has(ZBA) => {
                let source = self.gpr(source, self.word);
                self.emit_immediate(Op::SlliUw, result, source, amount.into());
            }
            op::SHL if bits + amount < ty.bits() => {
                self.shift_twice(result, source, width - bits, (Op::Srli, width - bits - amount));
            }
            _ => return false,
        }
        true
    }

    #[inline]
    pub(super) fn logical(&mut self, binary @ Binary { opcode, ty, result, a, b }: Binary) {
        let constant = self.s.signed(b, ty);
        if opcode == op::AND
            && let Some(bits) = constant.and_then(low_ones)
        {
            return self.extract(result, self.field(a, bits));
        }
        let is_whole = !self.is_half(ty)
            || opcode == op::AND && constant.is_some_and(|mask| mask >= 0)
            || self.s.is_sign_extended(a) && self.s.is_sign_extended(b);
        let target = if is_whole { result } else { self.s.vreg(self.word) };
        match constant {
            Some(constant) => self.logical_constant(Binary { result: target, ..binary }, constant),
            None => self.logical_registers(Binary { result: target, ..binary }),
        }
        if !is_whole {
            self.emit_immediate(Op::Addiw, result, target, 0);
        }
    }

    #[inline]
    fn logical_constant(&mut self, Binary { opcode, ty, result, a, b }: Binary, constant: i64) {
        let ([by_register, by_immediate, by_bit], changed) = match opcode {
            op::AND => ([Op::And, Op::Andi, Op::Bclri], !constant),
            op::OR => ([Op::Or, Op::Ori, Op::Bseti], constant),
            _ => ([Op::Xor, Op::Xori, Op::Binvi], constant),
        };
        let a = self.gpr(a, ty);
        if fits(constant) {
            self.emit_immediate(by_immediate, result, a, constant);
        } else if changed.count_ones() == 1 && self.cpu.has(ZBS) {
            self.emit_immediate(by_bit, result, a, changed.trailing_zeros().into());
        } else {
            let b = self.gpr(b, ty);
            self.emit(by_register, result, [a, b]);
        }
    }

    #[inline]
    fn logical_registers(&mut self, binary @ Binary { opcode, ty, a, b, .. }: Binary) {
        let [plain, inverting] = match opcode {
            op::AND => [Op::And, Op::Andn],
            op::OR => [Op::Or, Op::Orn],
            _ => [Op::Xor, Op::Xnor],
        };
        let inverse = |(a, b): (Operand, Operand)| {
            let inverse = self
                .s
                .complemented(b)
                .filter(|_| self.s.definition(b).is_some_and(|it| it.ty() == ty))?;
            (!self.is_half(ty) || self.s.is_sign_extended(inverse)).then_some((a, inverse))
        };
        match self.cpu.has(ZBB).then(|| [(a, b), (b, a)].into_iter().find_map(inverse)).flatten() {
            Some((a, b)) => self.binary(inverting, Binary { a, b, ..binary }),
            None => self.binary(plain, binary),
        }
    }
}
