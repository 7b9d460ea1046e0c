//! Scalar integer arithmetic, with the shifts, extensions and products that fold into it.

use ir::Result;
use mir::{Inst, Operand, Ty, op};

use super::{Select, X, cannot_select};
use crate::immediate::{encode_bitmask, is_arithmetic};
use crate::inst::{Extend, Op, Shift, is_wide};
use crate::regs::ZR;

/// A register, and what an instruction does to it on the way in.
pub(super) enum Folded {
    Shifted(Operand, Operand),
    Extended(Operand, Operand),
}

fn raw(value: i64) -> Operand {
    Operand::raw(value as i32)
}

impl Select<'_, '_> {
    #[inline]
    pub(super) fn integer(&mut self, inst: &Inst) -> Result<()> {
        let ([result, a, b, ..], ty) = (inst.operands, inst.ty());
        match inst.opcode {
            op::ADD => self.add(result, ty, a, b),
            op::SUB => self.subtract(result, ty, a, b),
            op::AND => self.and(inst),
            op::OR => self.logical(inst, [Op::OrrImm, Op::Orr, Op::Orn]),
            op::XOR => self.logical(inst, [Op::EorImm, Op::Eor, Op::Eon]),
            op::SHL | op::LSHR | op::ASHR | op::ROTATE_RIGHT => self.shift(inst),
            op::ZEXT | op::SEXT => {
                let a = self.reg(a, ty);
                let top = Operand::raw(b.as_raw() - 1);
                match (inst.opcode, b.as_raw()) {
                    (op::SEXT, _) => self.emit(Op::Sbfm, inst.aux, [result, a, raw(0), top]),
                    (_, 32) => self.emit(Op::Mov, Ty::S32.aux(), [result, a]),
                    _ => self.emit(Op::Ubfm, Ty::S32.aux(), [result, a, raw(0), top]),
                }
            }
            op::MUL => self.plain::<2>(Op::Mul, inst, ty),
            op::SDIV => self.plain::<2>(Op::Sdiv, inst, ty),
            op::UDIV => self.plain::<2>(Op::Udiv, inst, ty),
            op::SMUL_HIGH => self.plain::<2>(Op::Smulh, inst, ty),
            op::UMUL_HIGH => self.plain::<2>(Op::Umulh, inst, ty),
            op::SREM | op::UREM => {
                let divide = if inst.opcode == op::SREM { Op::Sdiv } else { Op::Udiv };
                let [a, b] = [a, b].map(|value| self.reg(value, ty));
                let quotient = self.define(divide, ty, [a, b]);
                self.emit(Op::Msub, inst.aux, [result, quotient, b, a]);
            }
            op::ADD_PAIR => self.pair(inst, Op::Adds, Op::Adc),
            op::SUB_PAIR => self.pair(inst, Op::Subs, Op::Sbc),
            op::LEADING_ZEROS => self.plain::<1>(Op::Clz, inst, ty),
            op::BIT_REVERSE => self.plain::<1>(Op::Rbit, inst, ty),
            op::BYTE_SWAP => {
                self.plain::<1>(if is_wide(ty) { Op::RevX } else { Op::RevW }, inst, ty)
            }
            op::TRAILING_ZEROS => {
                let a = self.reg(a, ty);
                let reversed = self.define(Op::Rbit, ty, [a]);
                self.emit(Op::Clz, inst.aux, [result, reversed]);
            }
            op::COUNT_ONES => self.count_ones(result, ty, a),
            _ => return Err(cannot_select(inst)),
        }
        Ok(())
    }

    /// The same operands in a machine instruction, with the `N` sources in registers of `ty`.
    #[inline]
    pub(super) fn plain<const N: usize>(&mut self, op: Op, inst: &Inst, ty: Ty) {
        let mut selected = Inst { opcode: op.opcode(), aux: inst.ty().aux(), ..*inst };
        for source in &mut selected.operands[1..=N] {
            *source = self.reg(*source, ty);
        }
        self.s.emit_inst(selected);
    }

    /// The definition of `value` in `ty`, if nothing else reads it.
    #[inline]
    pub(super) fn sole_definition(&self, value: Operand, ty: Ty) -> Option<Inst> {
        if !self.s.has_one_use(value) {
            return None;
        }
        self.s.definition(value).filter(|inst| inst.ty() == ty)
    }

    /// The register that `inst` shifts by a constant, the kind of shift, and its amount.
    #[inline]
    pub(super) fn as_shift(&self, inst: &Inst) -> Option<(Operand, Shift, i32)> {
        let shift = match inst.opcode {
            op::SHL => Shift::Left,
            op::LSHR => Shift::Right,
            op::ASHR => Shift::RightSigned,
            _ => return None,
        };
        let [_, value, amount, ..] = inst.operands;
        Some((value.vreg()?.into(), shift, self.s.signed(amount, Ty::S32)? as i32))
    }

    /// The register that `value` is the extension of, if nothing else reads `value`.
    #[inline]
    pub(super) fn as_extension(&self, value: Operand, ty: Ty) -> Option<(Operand, Extend)> {
        let inst = self.sole_definition(value, ty)?;
        let [_, narrow, bits, ..] = inst.operands;
        let extend = Extend { bits: bits.as_raw(), signed: inst.opcode == op::SEXT };
        let folds = matches!(inst.opcode, op::SEXT | op::ZEXT) && narrow.vreg().is_some();
        folds.then_some((narrow, extend))
    }

    /// What `add`, `sub` and `cmp` can do of the definition of their second source.
    #[inline]
    pub(super) fn fold(&self, value: Operand, ty: Ty) -> Option<Folded> {
        let extended = |value, amount| {
            let (narrow, extend) = self.as_extension(value, ty)?;
            Some(Folded::Extended(narrow, extend.shifted(amount)))
        };
        let definition = self.sole_definition(value, ty)?;
        let Some((inner, shift, amount)) = self.as_shift(&definition) else {
            return extended(value, 0);
        };
        let both = (shift == Shift::Left && amount <= 4).then(|| extended(inner, amount));
        both.flatten().or(Some(Folded::Shifted(inner, shift.by(amount))))
    }

    /// The multiply-add that extends both factors from 32 bits itself, and those factors. An index
    /// into an array of structs is such a product.
    fn long_product(&self, ty: Ty, a: Operand, b: Operand) -> Option<(Op, Operand, Operand)> {
        let word = |value| self.as_extension(value, ty).filter(|(_, extend)| extend.bits == 32);
        let (a, Extend { signed, .. }) = word(a)?;
        let b = match self.s.signed(b, ty) {
            Some(0..=0x7fff_ffff) => b,
            _ => word(b).filter(|(_, extend)| extend.signed == signed)?.0,
        };
        Some((if signed { Op::Smaddl } else { Op::Umaddl }, a, b))
    }

    /// Tries `a` plus or minus `b` with the definition of `b` folded in.
    #[inline]
    fn fold_sum(&mut self, result: Operand, ty: Ty, a: Operand, b: Operand, ops: [Op; 3]) -> bool {
        let [shifted, extended, multiplied] = ops;
        let operands = match self.fold(b, ty) {
            Some(Folded::Shifted(b, shift)) => (shifted, [self.reg_or_zero(a, ty), b, shift]),
            Some(Folded::Extended(b, extend)) if a != ZR => {
                (extended, [self.reg(a, ty), b, extend])
            }
            _ => match self.s.foldable(b, op::MUL, ty) {
                Some(Inst { operands: [_, left, right, ..], .. }) => {
                    let long =
                        self.long_product(ty, left, right).filter(|_| multiplied == Op::Madd);
                    let (op, left, right) = long.unwrap_or((multiplied, left, right));
                    (op, [left, right, a].map(|value| self.reg_or_zero(value, ty)))
                }
                None => return false,
            },
        };
        let (op, [first, second, third]) = operands;
        self.emit(op, ty.aux(), [result, first, second, third]);
        true
    }

    #[inline]
    fn add(&mut self, result: Operand, ty: Ty, a: Operand, b: Operand) {
        const OPS: [Op; 3] = [Op::Add, Op::AddExt, Op::Madd];
        if let Some(constant) = self.s.signed(b, ty) {
            if ty == Ty::S64 && self.takes_offset(a, constant) {
                return self.emit(Op::Address, X, [result, a, raw(constant)]);
            }
            let op = if constant < 0 { Op::SubImm } else { Op::AddImm };
            if is_arithmetic(constant.wrapping_abs()) {
                let a = self.reg(a, ty);
                return self.emit(op, ty.aux(), [result, a, raw(constant.abs())]);
            }
        }
        if !self.fold_sum(result, ty, a, b, OPS) && !self.fold_sum(result, ty, b, a, OPS) {
            let [a, b] = [a, b].map(|value| self.reg(value, ty));
            self.emit(Op::Add, ty.aux(), [result, a, b, Shift::NONE]);
        }
    }

    fn subtract(&mut self, result: Operand, ty: Ty, a: Operand, b: Operand) {
        if !self.fold_sum(result, ty, a, b, [Op::Sub, Op::SubExt, Op::Msub]) {
            let [a, b] = [a, b].map(|value| self.reg_or_zero(value, ty));
            self.emit(Op::Sub, ty.aux(), [result, a, b, Shift::NONE]);
        }
    }

    fn and(&mut self, inst: &Inst) {
        let ([result, a, b, ..], ty) = (inst.operands, inst.ty());
        if let Some(mask) = self.s.signed(b, ty).filter(|&mask| mask > 0)
            && (mask as u64 + 1).is_power_of_two()
            && let Some(definition) = self.sole_definition(a, ty)
            && let Some((value, Shift::Right, lowest)) = self.as_shift(&definition)
        {
            let highest = (lowest as u32 + mask.count_ones()).min(ty.bits()) - 1;
            let field = [lowest, highest as i32].map(Operand::raw);
            return self.emit(Op::Ubfm, inst.aux, [result, value, field[0], field[1]]);
        }
        self.logical(inst, [Op::AndImm, Op::And, Op::Bic]);
    }

    fn logical(&mut self, inst: &Inst, [immediate, plain, inverted]: [Op; 3]) {
        let ([result, a, b, ..], ty) = (inst.operands, inst.ty());
        let constant = self.s.signed(b, ty);
        if let Some(mask) = constant.and_then(|value| encode_bitmask(value, is_wide(ty))) {
            let a = self.reg(a, ty);
            return self.emit(immediate, inst.aux, [result, a, Operand::raw(mask)]);
        } else if constant == Some(-1) && plain == Op::Eor {
            let a = self.reg(a, ty);
            return self.emit(Op::Orn, inst.aux, [result, ZR, a, Shift::NONE]);
        }
        let folded = |first: Operand, second: Operand| {
            let definition = self.sole_definition(second, ty)?;
            let [_, inner, mask, ..] = definition.operands;
            if definition.opcode == op::XOR && self.s.signed(mask, ty) == Some(-1) {
                return Some((inverted, first, inner, Shift::NONE));
            }
            let (inner, shift, amount) = self.as_shift(&definition)?;
            Some((plain, first, inner, shift.by(amount)))
        };
        let (op, a, b, shift) =
            folded(a, b).or_else(|| folded(b, a)).unwrap_or((plain, a, b, Shift::NONE));
        let [a, b] = [a, b].map(|value| self.reg(value, ty));
        self.emit(op, inst.aux, [result, a, b, shift]);
    }

    fn shift(&mut self, inst: &Inst) {
        let ([result, value, amount, ..], ty) = (inst.operands, inst.ty());
        let Some(amount) = self.s.signed(amount, Ty::S32) else {
            let op = match inst.opcode {
                op::SHL => Op::Lsl,
                op::LSHR => Op::Lsr,
                op::ASHR => Op::Asr,
                _ => Op::Ror,
            };
            return self.plain::<2>(op, inst, ty);
        };
        let last = i64::from(ty.bits()) - 1;
        let (op, value, fields) = match inst.opcode {
            op::SHL => match self.as_extension(value, ty) {
                Some((narrow, Extend { bits, signed })) => {
                    let op = if signed { Op::Sbfm } else { Op::Ubfm };
                    (op, narrow, [-amount & last, (last - amount).min(i64::from(bits) - 1)])
                }
                None => (Op::Ubfm, value, [-amount & last, last - amount]),
            },
            op::LSHR => (Op::Ubfm, value, [amount, last]),
            op::ASHR => (Op::Sbfm, value, [amount, last]),
            _ => {
                let value = self.reg(value, ty);
                return self.emit(Op::Extr, inst.aux, [result, value, value, raw(amount & last)]);
            }
        };
        let value = self.reg(value, ty);
        self.emit(op, inst.aux, [result, value, raw(fields[0]), raw(fields[1])]);
    }

    fn pair(&mut self, inst: &Inst, first: Op, with_carry: Op) {
        let [low, high, sources @ ..] = inst.operands;
        let [a_low, a_high, b_low, b_high] = sources.map(|value| self.reg_or_zero(value, Ty::S64));
        self.emit(first, X, [low, a_low, b_low, Shift::NONE]);
        self.emit(with_carry, X, [high, a_high, b_high]);
    }

    /// Only NEON counts bits, a byte at a time.
    fn count_ones(&mut self, result: Operand, ty: Ty, value: Operand) {
        let value = self.reg(value, ty);
        let bytes =
            self.define(Op::FmovFromBits, if is_wide(ty) { Ty::F64 } else { Ty::F32 }, [value]);
        // An `F32` may be spilled, and comes back with the rest of its register clear, as it was.
        let counts = self.define(Op::VCnt, Ty::F64, [bytes]);
        let sum = self.define(Op::VSumBytes, Ty::F32, [counts]);
        self.emit(Op::FmovToBits, Ty::F32.aux(), [result, sum]);
    }
}
