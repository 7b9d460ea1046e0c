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
                op::ZEXT => self.keep_low_bits(result, value, bits as i32),
                _ => self.sign_extend(result, value, bits as i32),
            }
        } else if let Some(WideMultiply { low, high, a, b, .. }) = inst.view() {
            self.multiply_wide(Op::Multu, a, b);
            self.emit_halves([(Op::Mflo, low), (Op::Mfhi, high)], Operand::NONE);
        } else if let Some(Unary { opcode: op::LEADING_ZEROS, result, value, .. }) = inst.view() {
            self.unary(Op::Clz, result, value, Ty::S32);
        } else if let Some(Unary { opcode: op::BYTE_SWAP, result, value, .. }) = inst.view() {
            let halves = self.s.vreg(Ty::S32);
            self.unary(Op::Wsbh, halves, value, Ty::S32);
            self.emit_immediate(Op::Rotr, result, halves, 16);
        } else {
            return false;
        }
        true
    }

    #[inline]
    fn arithmetic(&mut self, binary @ Binary { opcode, result, a, b, .. }: Binary) -> bool {
        match opcode {
            op::ADD => self.add(result, a, b),
            op::SUB => match self.int(b) {
                Some(value) => {
                    let a = self.gpr(a);
                    self.add_constant(result, a, value.wrapping_neg());
                }
                None => self.binary(Op::Subu, result, a, b),
            },
            op::MUL => self.multiply(result, a, b),
            op::AND => self.and(result, a, b),
            op::OR => self.logical([Op::Or, Op::Ori], result, a, b),
            op::XOR if self.int(b) == Some(-1) => self.not(result, a),
            op::XOR => self.logical([Op::Xor, Op::Xori], result, a, b),
            op::SHL => self.shift([Op::Sllv, Op::Sll], result, a, b),
            op::LSHR => self.shift([Op::Srlv, Op::Srl], result, a, b),
            op::ASHR => self.shift([Op::Srav, Op::Sra], result, a, b),
            op::ROTATE_RIGHT => self.shift([Op::Rotrv, Op::Rotr], result, a, b),
            op::SDIV => self.divide(Op::Div, Op::Mflo, binary),
            op::UDIV => self.divide(Op::Divu, Op::Mflo, binary),
            op::SREM => self.divide(Op::Div, Op::Mfhi, binary),
            op::UREM => self.divide(Op::Divu, Op::Mfhi, binary),
            op::SMUL_HIGH | op::UMUL_HIGH => {
                self.multiply_wide(
                    if opcode == op::SMUL_HIGH { Op::Mult } else { Op::Multu },
                    a,
                    b,
                );
                self.emit(Op::Mfhi, result, []);
            }
            _ => return false,
        }
        true
    }

    /// Leaves the product in HI and LO.
    fn multiply_wide(&mut self, op: Op, a: Operand, b: Operand) {
        let (a, b) = (self.gpr(a), self.gpr(b));
        self.s.emit(own::SetFlags { op, a, b });
    }

    #[inline]
    fn binary(&mut self, op: Op, result: Operand, a: Operand, b: Operand) {
        let sources = [self.gpr(a), self.gpr(b)];
        self.emit(op, result, sources);
    }

    #[inline]
    fn with_immediate(&mut self, op: Op, result: Operand, a: Operand, immediate: i32) {
        let a = self.gpr(a);
        self.emit_immediate(op, result, a, immediate);
    }

    #[inline]
    fn add(&mut self, result: Operand, a: Operand, b: Operand) {
        match self.int(b) {
            Some(offset) if a.slot().is_some() || a.symbol().is_some() => {
                self.address(result, a, offset);
            }
            Some(value) => {
                let a = self.gpr(a);
                self.add_constant(result, a, value);
            }
            None => self.binary(Op::Addu, result, a, b),
        }
    }

    /// `a` is a register.
    #[inline]
    pub(super) fn add_constant(&mut self, result: Operand, a: Operand, value: i32) {
        if fits_signed(value) {
            return self.emit_immediate(Op::Addiu, result, a, value);
        }
        let value = self.int_in_register(value);
        self.emit(Op::Addu, result, [a, value]);
    }

    fn multiply(&mut self, result: Operand, a: Operand, b: Operand) {
        match self.int(b).map(|value| value as u32) {
            Some(value) if value.is_power_of_two() => {
                self.with_immediate(Op::Sll, result, a, value.ilog2() as i32);
            }
            Some(value @ 3..) if (value - 1).is_power_of_two() => {
                let a = self.gpr(a);
                let shifted = self.compute_immediate(Op::Sll, a, value.ilog2() as i32);
                self.emit(Op::Addu, result, [shifted, a]);
            }
            _ => self.binary(Op::Mul, result, a, b),
        }
    }

    #[inline]
    fn logical(&mut self, [three, immediate]: [Op; 2], result: Operand, a: Operand, b: Operand) {
        match self.int(b) {
            Some(value) if fits_unsigned(value) => self.with_immediate(immediate, result, a, value),
            _ => self.binary(three, result, a, b),
        }
    }

    fn not(&mut self, result: Operand, a: Operand) {
        match self.s.foldable::<Binary>(a, op::OR, Ty::S32).filter(|or| !or.b.is_constant()) {
            Some(or) => self.binary(Op::Nor, result, or.a, or.b),
            None => self.binary(Op::Nor, result, a, Operand::ZERO),
        }
    }

    #[inline]
    fn and(&mut self, result: Operand, a: Operand, b: Operand) {
        match self.int(b) {
            Some(mask @ 1..) if (mask as u32 + 1).is_power_of_two() => {
                self.keep_low_bits(result, a, mask.count_ones() as i32);
            }
            _ => self.logical([Op::And, Op::Andi], result, a, b),
        }
    }

    fn keep_low_bits(&mut self, result: Operand, a: Operand, bits: i32) {
        let mask = (u32::MAX >> (32 - bits)) as i32;
        let shift = self.s.foldable::<Binary>(a, op::LSHR, Ty::S32);
        let field = shift.and_then(|shift| Some((shift.a, self.int(shift.b)?)));
        let (source, position) = field.filter(|field| field.1 + bits <= 32).unwrap_or((a, 0));
        if self.cpu.has_r2() && (position != 0 || !fits_unsigned(mask)) {
            return self.with_immediate(Op::Ext, result, source, position | (bits - 1) << 5);
        }
        let mask = self.s.function.int(mask.into());
        self.logical([Op::And, Op::Andi], result, a, mask);
    }

    fn sign_extend(&mut self, result: Operand, a: Operand, bits: i32) {
        let a = self.gpr(a);
        match bits {
            8 if self.cpu.has_r2() => self.emit(Op::Seb, result, [a]),
            16 if self.cpu.has_r2() => self.emit(Op::Seh, result, [a]),
            _ => {
                let raised = self.compute_immediate(Op::Sll, a, 32 - bits);
                self.emit_immediate(Op::Sra, result, raised, 32 - bits);
            }
        }
    }

    #[inline]
    fn shift(&mut self, [variable, fixed]: [Op; 2], result: Operand, a: Operand, amount: Operand) {
        if let Some(amount) = self.int(amount) {
            return self.with_immediate(fixed, result, a, amount & 31);
        }
        // The instruction reads only five bits of the amount.
        let masked = self.s.defined_by::<Binary>(amount, op::AND);
        let masked = masked.filter(|and| self.int(and.b).is_some_and(|mask| mask & 31 == 31));
        self.binary(variable, result, a, masked.map_or(amount, |and| and.a));
    }

    fn divide(&mut self, divide: Op, read: Op, Binary { result, a, b, .. }: Binary) {
        let may_be_zero = self.int(b).is_none_or(|divisor| divisor == 0);
        let (a, b) = (self.gpr(a), self.gpr(b));
        self.s.emit(own::SetFlags { op: divide, a, b });
        if may_be_zero {
            self.s.emit(own::TrapIfEqual { a: b, b: ZERO_REGISTER, code: DIVIDE_BY_ZERO });
        }
        self.emit(read, result, []);
    }
}
