//! Operations on one `S32` or `S64`, folded where that is free.

use mir::generic::{Binary, Compare, Extend, Select};
use mir::op::{self, ADD, AND, ASHR, LSHR, MUL, OR, SHL, SUB, XOR};
use mir::{Comparison, Cond, Opcode, Operand, Ty};

use super::Builder;

/// A comparison of two legal scalars, which a branch or a select can make itself.
#[derive(Clone, Copy)]
pub(crate) struct Test {
    pub cond: Cond,
    pub ty: Ty,
    pub a: Operand,
    pub b: Operand,
}

impl Test {
    #[inline]
    pub fn comparison(self) -> Comparison {
        Comparison { cond: self.cond, ty: self.ty }
    }
}

impl From<Compare> for Test {
    #[inline]
    fn from(Compare { test: Comparison { cond, ty }, a, b, .. }: Compare) -> Self {
        Self { cond, ty, a, b }
    }
}

#[inline]
pub(crate) fn sign_extend(value: i64, bits: u32) -> i64 {
    value << (64 - bits) >> (64 - bits)
}

/// `bits` ones, from 1 to 64.
#[inline]
pub(crate) fn low_mask(bits: u32) -> i64 {
    (u64::MAX >> (64 - bits)) as i64
}

fn evaluate(opcode: Opcode, bits: u32, a: i64, b: i64) -> i64 {
    let value = match opcode {
        ADD => a.wrapping_add(b),
        SUB => a.wrapping_sub(b),
        MUL => a.wrapping_mul(b),
        AND => a & b,
        OR => a | b,
        _ => a ^ b,
    };
    sign_extend(value, bits)
}

fn holds(cond: Cond, a: i64, b: i64) -> bool {
    // Sign extension keeps the unsigned order too.
    let order = if cond.is_signed() { a.cmp(&b) } else { (a as u64).cmp(&(b as u64)) };
    match cond {
        Cond::Eq => order.is_eq(),
        Cond::Ne => order.is_ne(),
        Cond::Ult | Cond::Slt => order.is_lt(),
        Cond::Ule | Cond::Sle => order.is_le(),
        Cond::Ugt | Cond::Sgt => order.is_gt(),
        _ => order.is_ge(),
    }
}

impl Builder<'_> {
    /// `ADD`, `SUB`, `MUL`, `AND`, `OR` or `XOR`.
    #[inline]
    pub(crate) fn arith(&mut self, opcode: Opcode, ty: Ty, a: Operand, b: Operand) -> Operand {
        match (self.function.signed(a, ty), self.function.signed(b, ty)) {
            (Some(a), Some(b)) => self.function.int(evaluate(opcode, ty.bits(), a, b)),
            (_, Some(constant)) => self.arith_constant(opcode, ty, a, constant),
            (Some(constant), _) if opcode != SUB => self.arith_constant(opcode, ty, b, constant),
            _ => self.emit_arith(opcode, ty, a, b),
        }
    }

    pub(crate) fn arith_constant(
        &mut self,
        opcode: Opcode,
        ty: Ty,
        a: Operand,
        by: i64,
    ) -> Operand {
        let by = sign_extend(by, ty.bits());
        if let Some(a) = self.function.signed(a, ty) {
            return self.function.int(evaluate(opcode, ty.bits(), a, by));
        }
        let unsigned = (by & low_mask(ty.bits())) as u64;
        match (opcode, by) {
            (ADD | SUB | OR | XOR, 0) | (AND, -1) => return a,
            (MUL | AND, 0) => return Operand::ZERO,
            (OR, -1) => return Operand::ALL_ONES,
            (SUB, _) => return self.arith_constant(ADD, ty, a, by.wrapping_neg()),
            (MUL, _) if unsigned.is_power_of_two() => {
                return self.shift(SHL, ty, a, unsigned.ilog2());
            }
            (AND, _) if (unsigned + 1).is_power_of_two() => {
                return self.zero_extend(ty, a, unsigned.count_ones());
            }
            (ADD, _) => {
                if let Some((base, earlier)) = self.sum_with_constant(a, ty) {
                    return self.arith_constant(ADD, ty, base, earlier.wrapping_add(by));
                }
            }
            (XOR, 1) if ty == Ty::S32 => {
                if let Some(test) = self.comparison_here(a) {
                    return self.compare_registers(Test { cond: test.cond.inverse(), ..test });
                }
            }
            _ => {}
        }
        let by = self.function.int(by);
        self.emit_arith(opcode, ty, a, by)
    }

    /// The two sides of the addition of a constant that defines `value`.
    #[inline]
    pub(crate) fn sum_with_constant(&self, value: Operand, ty: Ty) -> Option<(Operand, i64)> {
        let add = self.defined_by::<Binary>(value, ADD).filter(|add| add.ty == ty)?;
        Some((add.a, self.function.signed(add.b, ty)?))
    }

    /// A value as a base, which may be a slot or symbol, and a constant that is added to it.
    pub(crate) fn base_and_offset(&self, mut value: Operand) -> (Operand, i64) {
        let mut offset = 0i64;
        // The bound keeps a long chain of sums from costing more than a few steps.
        for _ in 0..8 {
            let Some(Binary { ty, a: base, b: term, .. }) = self.defined_by(value, ADD) else {
                break;
            };
            let Some(term) = self.function.signed(term, ty) else { break };
            (value, offset) = (base, offset.wrapping_add(term));
        }
        (value, offset)
    }

    #[inline]
    fn emit_arith(&mut self, opcode: Opcode, ty: Ty, a: Operand, b: Operand) -> Operand {
        let result = self.define(opcode, ty, [a, b]);
        if matches!(opcode, AND | OR | XOR) {
            let zeros = [a, b].map(|value| self.zero_from(value, ty));
            let zeros = if opcode == AND { zeros[0].min(zeros[1]) } else { zeros[0].max(zeros[1]) };
            self.known_zero_from(result, zeros);
            self.known_sign_from(result, self.sign_from(a, ty).max(self.sign_from(b, ty)));
        }
        result
    }

    /// A shift by a constant. One by the width or more leaves only zeros or the sign.
    pub(crate) fn shift(&mut self, opcode: Opcode, ty: Ty, value: Operand, by: u32) -> Operand {
        let bits = ty.bits();
        let zeros = self.zero_from(value, ty);
        if by == 0 {
            return value;
        } else if opcode == ASHR && by >= bits {
            return self.shift(ASHR, ty, value, bits - 1);
        } else if by >= bits || opcode == LSHR && by >= zeros {
            return Operand::ZERO;
        } else if let Some(constant) = self.function.signed(value, ty) {
            return self.function.int(match opcode {
                SHL => sign_extend(constant << by, bits),
                LSHR => ((constant & low_mask(bits)) as u64 >> by) as i64,
                _ => constant >> by,
            });
        }
        let result = self.define(opcode, ty, [value, Operand::small(by as i16)]);
        match opcode {
            SHL => self.known_zero_from(result, zeros + by),
            LSHR => self.known_zero_from(result, zeros - by),
            _ => self.known_sign_from(result, self.sign_from(value, ty).saturating_sub(by).max(1)),
        }
    }

    /// A shift by an `S32`.
    pub(crate) fn shift_by(
        &mut self,
        opcode: Opcode,
        ty: Ty,
        value: Operand,
        by: Operand,
    ) -> Operand {
        match self.function.signed(by, Ty::S32) {
            Some(by) => self.shift(opcode, ty, value, by as u32),
            None if value == Operand::ZERO => value,
            None => self.define(opcode, ty, [value, by]),
        }
    }

    #[inline]
    fn emit_extension(&mut self, opcode: Opcode, ty: Ty, value: Operand, bits: u32) -> Operand {
        self.define_by(ty, |result| Extend { opcode, ty, result, value, bits })
    }

    /// A comparison of legal scalars or vectors as it stands, which gives a `ty`.
    #[inline]
    pub(crate) fn emit_comparison(&mut self, ty: Ty, test: Test) -> Operand {
        let Test { a, b, .. } = test;
        self.define_by(ty, |result| Compare { ty, test: test.comparison(), result, a, b })
    }

    /// Clears all but the low `bits`.
    #[inline]
    pub(crate) fn zero_extend(&mut self, ty: Ty, value: Operand, bits: u32) -> Operand {
        if self.zero_from(value, ty) <= bits {
            return value;
        } else if let Some(constant) = self.function.signed(value, ty) {
            return self.function.int(constant & low_mask(bits));
        } else if bits <= 32 && self.zero_from(value, Ty::S32) <= bits && self.widen_in_place(value)
        {
            return value;
        }
        let known = if bits <= 32 { bits.min(self.zero_from(value, Ty::S32)) } else { bits };
        let result = match bits {
            8 | 16 | 32 => self.emit_extension(op::ZEXT, ty, value, bits),
            0..32 if self.zero_from(value, Ty::S32) <= bits => {
                self.emit_extension(op::ZEXT, ty, value, 32)
            }
            _ => {
                let mask = self.function.int(low_mask(bits));
                self.define(AND, ty, [value, mask])
            }
        };
        self.known_zero_from(result, known)
    }

    /// Copies the top one of the low `bits` into those above.
    #[inline]
    pub(crate) fn sign_extend(&mut self, ty: Ty, value: Operand, bits: u32) -> Operand {
        if self.sign_from(value, ty) <= bits {
            return value;
        } else if let Some(constant) = self.function.signed(value, ty) {
            return self.function.int(sign_extend(constant, bits));
        } else if bits <= 32 && self.zero_from(value, Ty::S32) < bits && self.widen_in_place(value)
            || bits == 32 && self.optimises && self.widen_load(value)
        {
            return value;
        }
        let result = match bits {
            8 | 16 | 32 => self.emit_extension(op::SEXT, ty, value, bits),
            1 => {
                let bit = self.zero_extend(ty, value, 1);
                self.define(SUB, ty, [Operand::ZERO, bit])
            }
            _ => {
                let high = self.shift(SHL, ty, value, ty.bits() - bits);
                return self.shift(ASHR, ty, high, ty.bits() - bits);
            }
        };
        self.known_sign_from(result, bits)
    }

    #[inline]
    pub(crate) fn extend(&mut self, signed: bool, ty: Ty, value: Operand, bits: u32) -> Operand {
        if signed { self.sign_extend(ty, value, bits) } else { self.zero_extend(ty, value, bits) }
    }

    /// 1 if the test holds, else 0.
    pub(crate) fn compare_registers(&mut self, test: Test) -> Operand {
        let Test { cond, ty, a, b } = test;
        if !cond.is_float() {
            match (self.function.signed(a, ty), self.function.signed(b, ty)) {
                (Some(a), Some(b)) => return Operand::small(holds(cond, a, b).into()),
                (Some(_), None) => {
                    return self.compare_registers(Test { cond: cond.swapped(), ty, a: b, b: a });
                }
                (None, Some(0)) if cond.is_equality() && self.zero_from(a, ty) <= 1 => {
                    return self.arith_constant(XOR, Ty::S32, a, (cond == Cond::Eq).into());
                }
                _ => {}
            }
        }
        let result = self.emit_comparison(Ty::S32, test);
        self.known_zero_from(result, 1)
    }

    pub(crate) fn compare_words(&mut self, cond: Cond, ty: Ty, a: Operand, b: Operand) -> Operand {
        self.compare_registers(Test { cond, ty, a, b })
    }

    /// The comparison that defines `value`, if it is better made again than kept. One in another
    /// block is, where that holds no more registers, or not for long.
    #[inline]
    pub(crate) fn comparison_here(&self, value: Operand) -> Option<Test> {
        const NEAR: u32 = 32;
        let test @ Test { b, .. } = self.defined_by::<Compare>(value, op::COMPARE)?.into();
        let def = self.facts(value)?.def;
        let sinks = || self.optimises && (b.is_constant() || def + NEAR > self.block_start);
        (def > self.block_start || sinks()).then_some(test)
    }

    /// The test that an `i1` is true.
    #[inline]
    pub(crate) fn test(&mut self, condition: Operand) -> Test {
        self.comparison_here(condition).unwrap_or_else(|| {
            let a = self.zero_extend(Ty::S32, condition, 1);
            Test { cond: Cond::Ne, ty: Ty::S32, a, b: Operand::ZERO }
        })
    }

    /// One of two values of a legal type.
    pub(crate) fn choose(&mut self, ty: Ty, test: Test, yes: Operand, no: Operand) -> Operand {
        let Test { cond, ty: compared, a, b } = test;
        if yes == no {
            return yes;
        } else if !cond.is_float()
            && let Some(a) = self.function.signed(a, compared)
            && let Some(b) = self.function.signed(b, compared)
        {
            return if holds(cond, a, b) { yes } else { no };
        }
        let result = self.define_by(ty, |result| Select {
            ty,
            test: test.comparison(),
            result,
            a,
            b,
            if_true: yes,
            if_false: no,
        });
        if ty.is_int() {
            self.known_zero_from(result, self.zero_from(yes, ty).max(self.zero_from(no, ty)));
            self.known_sign_from(result, self.sign_from(yes, ty).max(self.sign_from(no, ty)));
        }
        result
    }
}
