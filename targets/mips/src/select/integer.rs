//! Integer arithmetic.

use mir::generic::{Binary, Extend, Unary, WideMultiply};
use mir::{Inst, Operand, Ty, op};

use super::{Select, ZERO_REGISTER};
use crate::inst::{Op, fits_signed, fits_unsigned, views as own};

/// The code of the trap by which Linux knows a division by zero.
const DIVIDE_BY_ZERO: i32 = 7;

impl Select<'_> {
    /// Selects `inst` if it is an integer operation, and says whether it was.
    #[inline]
    pub(super) fn integer(&mut self, inst: &Inst) -> bool {
        if let Some(binary) = inst.view() {
            return self.arithmetic(binary);
        } else if let Some(Extend { opcode, result, value, bits, .. }) = inst.view() {
            match opcode {
                op::ZEXT => self.keep_low_bits(result, value, bits),
                _ => self.sign_extend(result, value, bits),
            }
        } else if let Some(WideMultiply { ty, low, high, a, b }) = inst.view() {
            self.multiply_wide(Op::Multu, ty, a, b);
            self.emit_halves([(Op::Mflo, low), (Op::Mfhi, high)], Operand::NONE);
        } else if let Some(Unary { opcode: op::LEADING_ZEROS, ty, result, value }) = inst.view() {
            self.unary(Op::Clz.sized(ty), result, value, ty);
        } else if let Some(Unary { opcode: op::BYTE_SWAP, ty, result, value }) = inst.view() {
            let halves = self.s.vreg(ty);
            self.unary(if ty == Ty::S64 { Op::Dsbh } else { Op::Wsbh }, halves, value, ty);
            match ty {
                Ty::S64 => self.emit(Op::Dshd, result, [halves]),
                _ => self.emit_immediate(Op::Rotr, result, halves, 16),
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
            op::SUB => match self.s.signed(b, ty) {
                Some(value) => {
                    let a = self.gpr(a, ty);
                    self.add_constant(ty, result, a, value.wrapping_neg());
                }
                None => self.binary(Op::Subu, binary),
            },
            op::MUL => self.multiply(binary),
            op::AND => self.and(binary),
            op::OR => self.logical([Op::Or, Op::Ori], binary),
            op::XOR if self.s.signed(b, ty) == Some(-1) => self.not(binary),
            op::XOR => self.logical([Op::Xor, Op::Xori], binary),
            op::SHL => self.shift([Op::Sllv, Op::Sll], binary),
            op::LSHR => self.shift([Op::Srlv, Op::Srl], binary),
            op::ASHR => self.shift([Op::Srav, Op::Sra], binary),
            op::ROTATE_RIGHT => self.shift([Op::Rotrv, Op::Rotr], binary),
            op::SDIV => self.divide(Op::Div, Op::Mflo, binary),
            op::UDIV => self.divide(Op::Divu, Op::Mflo, binary),
            op::SREM => self.divide(Op::Div, Op::Mfhi, binary),
            op::UREM => self.divide(Op::Divu, Op::Mfhi, binary),
            op::SMUL_HIGH | op::UMUL_HIGH => {
                let op = if opcode == op::SMUL_HIGH { Op::Mult } else { Op::Multu };
                self.multiply_wide(op, ty, a, b);
                self.emit(Op::Mfhi, result, []);
            }
            _ => return false,
        }
        true
    }

    /// Leaves the product in HI and LO.
    fn multiply_wide(&mut self, op: Op, ty: Ty, a: Operand, b: Operand) {
        let (a, b) = (self.gpr(a, ty), self.gpr(b, ty));
        self.s.emit(own::SetFlags { op: op.sized(ty), a, b });
    }

    #[inline]
    fn binary(&mut self, op: Op, Binary { ty, result, a, b, .. }: Binary) {
        let sources = [self.gpr(a, ty), self.gpr(b, ty)];
        self.emit(op.sized(ty), result, sources);
    }

    #[inline]
    fn add(&mut self, sum @ Binary { ty, result, a, b, .. }: Binary) {
        let Some(value) = self.s.signed(b, ty) else { return self.binary(Op::Addu, sum) };
        // Room is left for the offset of a slot in its frame.
        let offset =
            i32::try_from(value).ok().filter(|it| ty == Ty::S32 || it.abs_diff(0) < 1 << 19);
        match offset.filter(|_| ty == self.cpu.word && (a.slot().is_some() || a.symbol().is_some()))
        {
            Some(offset) => self.address(result, a, offset),
            None => {
                let a = self.gpr(a, ty);
                self.add_constant(ty, result, a, value);
            }
        }
    }

    /// `a` is a register.
    #[inline]
    pub(super) fn add_constant(&mut self, ty: Ty, result: Operand, a: Operand, value: i64) {
        if fits_signed(value) {
            return self.emit_immediate(Op::Addiu.sized(ty), result, a, value as i32);
        }
        let value = self.int_in_register(value, ty);
        self.emit(Op::Addu.sized(ty), result, [a, value]);
    }

    fn multiply(&mut self, product @ Binary { ty, result, a, b, .. }: Binary) {
        let factor = self.s.signed(b, ty).unwrap_or(0);
        // Two shifts are no longer than a constant, a `dmult` and an `mflo`. A `mul` is shorter.
        let low = factor.trailing_zeros();
        let terms = (factor > 2 && (low == 0 || ty == Ty::S64)).then(|| {
            let highs =
                [(Op::Addu, factor - (1 << low)), (Op::Subu, factor.wrapping_add(1 << low))];
            highs.into_iter().find(|high| high.1.count_ones() == 1)
        });
        match terms.flatten() {
            Some((op, high)) => {
                let a = self.gpr(a, ty);
                let terms = [high.trailing_zeros(), low].map(|by| self.shifted_left(ty, a, by));
                self.emit(op.sized(ty), result, terms);
            }
            None if ty == Ty::S64 => {
                self.multiply_wide(Op::Mult, ty, a, b);
                self.emit(Op::Mflo, result, []);
            }
            None => self.binary(Op::Mul, product),
        }
    }

    /// `value` is a register.
    pub(super) fn shifted_left(&mut self, ty: Ty, value: Operand, amount: u32) -> Operand {
        let (op, immediate) = Op::Sll.shifting(ty, amount);
        if amount == 0 { value } else { self.compute_immediate(op, ty, value, immediate) }
    }

    #[inline]
    fn logical(&mut self, [three, immediate]: [Op; 2], binary: Binary) {
        let Binary { ty, result, a, b, .. } = binary;
        match self.s.signed(b, ty) {
            Some(value) if fits_unsigned(value) => {
                let a = if immediate == Op::Andi { self.low_bits(a, ty) } else { self.gpr(a, ty) };
                self.emit_immediate(immediate, result, a, value as i32);
            }
            _ => self.binary(three, binary),
        }
    }

    fn not(&mut self, not @ Binary { ty, result, a, .. }: Binary) {
        match self.s.foldable::<Binary>(a, op::OR, ty).filter(|or| !or.b.is_constant()) {
            Some(or) => self.binary(Op::Nor, Binary { result, ..or }),
            None => self.binary(Op::Nor, Binary { b: Operand::ZERO, ..not }),
        }
    }

    #[inline]
    fn and(&mut self, and @ Binary { ty, result, a, b, .. }: Binary) {
        match self.s.signed(b, ty) {
            Some(mask @ 1..) if (mask as u64 + 1).is_power_of_two() => {
                self.keep_low_bits(result, a, mask.count_ones());
            }
            _ => self.logical([Op::And, Op::Andi], and),
        }
    }

    /// The result is the same in either type.
    fn keep_low_bits(&mut self, result: Operand, a: Operand, bits: u32) {
        let shift = self.s.defined_by::<Binary>(a, op::LSHR).filter(|_| self.s.has_one_use(a));
        let field = shift.and_then(|shift| {
            let position = self.s.signed(shift.b, Ty::S32)? as u32;
            (position + bits <= shift.ty.bits()).then_some((shift.a, position))
        });
        let (source, position) = field.filter(|_| self.cpu.has_r2()).unwrap_or((a, 0));
        let (ty, source) = (self.cpu.word, self.gpr(source, self.cpu.word));
        if position == 0 && bits <= 16 {
            self.emit_immediate(Op::Andi, result, source, (1 << bits) - 1);
        } else if self.cpu.has_r2() {
            self.extract(result, source, position, bits);
        } else {
            let raised = self.shifted_left(ty, source, ty.bits() - bits);
            let (op, amount) = Op::Srl.shifting(ty, ty.bits() - bits);
            self.emit_immediate(op, result, raised, amount);
        }
    }

    /// `source` is a register, which may have any upper half.
    fn extract(&mut self, result: Operand, source: Operand, position: u32, bits: u32) {
        let op = match (position, bits) {
            _ if !self.cpu.is_64_bit() => Op::Ext,
            (32.., _) => Op::Dextu,
            (_, 33..) => Op::Dextm,
            _ => Op::Dext,
        };
        self.emit_immediate(op, result, source, (position & 31 | ((bits - 1) & 31) << 5) as i32);
    }

    /// The result is the same in either type.
    fn sign_extend(&mut self, result: Operand, a: Operand, bits: u32) {
        if bits == 32 {
            let a = self.low_bits(a, Ty::S32);
            self.emit_immediate(Op::Sll, result, a, 0);
        } else if self.cpu.has_r2() {
            self.unary(if bits == 8 { Op::Seb } else { Op::Seh }, result, a, Ty::S32);
        } else {
            let a = self.low_bits(a, Ty::S32);
            let raised = self.shifted_left(Ty::S32, a, 32 - bits);
            self.emit_immediate(Op::Sra, result, raised, 32 - bits as i32);
        }
    }

    #[inline]
    fn shift(&mut self, [variable, fixed]: [Op; 2], Binary { ty, result, a, b, .. }: Binary) {
        let amount = self.s.signed(b, Ty::S32).map(|amount| amount as u32);
        if let (Op::Srl, Ty::S32, Some(amount @ 1..32)) = (fixed, ty, amount)
            && self.cpu.has_r2()
            && !self.s.is_sign_extended(a)
        {
            return self.extract(result, a, amount, 32 - amount);
        }
        let a = if fixed == Op::Sll { self.low_bits(a, ty) } else { self.gpr(a, ty) };
        if let Some(amount) = amount {
            let (op, amount) = fixed.shifting(ty, amount);
            return self.emit_immediate(op, result, a, amount);
        }
        let amount = self.shift_amount(b, ty);
        self.emit(variable.sized(ty), result, [a, amount]);
    }

    /// The instruction reads only five or six bits of the amount, so a mask is of no account.
    #[inline]
    fn shift_amount(&mut self, amount: Operand, ty: Ty) -> Operand {
        let read = i64::from(ty.bits() - 1);
        let keeps_all =
            |and: &Binary| self.s.signed(and.b, and.ty).is_some_and(|it| it & read == read);
        let masked = self.s.defined_by(amount, op::AND).filter(keeps_all).map(|and| and.a);
        let extended = || self.s.defined_by::<Extend>(amount, op::ZEXT).map(|it| it.value);
        self.low_bits(masked.or_else(extended).unwrap_or(amount), Ty::S32)
    }

    fn divide(&mut self, divide: Op, read: Op, Binary { ty, result, a, b, .. }: Binary) {
        let may_be_zero = self.s.signed(b, ty).is_none_or(|divisor| divisor == 0);
        let (a, b) = (self.gpr(a, ty), self.gpr(b, ty));
        self.s.emit(own::SetFlags { op: divide.sized(ty), a, b });
        if may_be_zero && self.cpu.checks_divisors {
            self.s.emit(own::TrapIfEqual { a: b, b: ZERO_REGISTER, code: DIVIDE_BY_ZERO });
        }
        self.emit(read, result, []);
    }
}
