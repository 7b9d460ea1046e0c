//! Scalar integer arithmetic, with the shifts, extensions and products that fold into it.

use ir::Result;
use machine::{Selector, unselectable};
use mir::generic::{self, Binary, PairBinary, Unary};
use mir::{Inst, Operand, Ty, op};

use super::simd::Simd;
use super::{Select, X};
use crate::immediate::{encode_bitmask, is_arithmetic};
use crate::inst::shapes::integers;
use crate::inst::{Extend, Modifier, Op, Shift, is_wide, views as own};
use crate::regs::ZR;

/// A register, and what an instruction does to it on the way in.
pub(super) enum Folded {
    Shifted(Operand, Modifier),
    Extended(Operand, Modifier),
}

impl Select<'_, '_> {
    #[inline]
    pub(super) fn integer(&mut self, inst: &Inst) -> Result<()> {
        if let Some(binary @ Binary { opcode, ty, result, a, b }) = inst.view() {
            match opcode {
                op::ADD => self.add(result, ty, a, b),
                op::SUB => self.subtract(result, ty, a, b),
                op::AND => self.and(binary),
                op::OR => self.logical(binary, [Op::OrrImm, Op::Orr, Op::Orn]),
                op::XOR => self.logical(binary, [Op::EorImm, Op::Eor, Op::Eon]),
                op::SHL | op::LSHR | op::ASHR | op::ROTATE_RIGHT => self.shift(binary),
                op::MUL => self.plain(Op::Mul, ty, result, [a, b]),
                op::SDIV => self.plain(Op::Sdiv, ty, result, [a, b]),
                op::UDIV => self.plain(Op::Udiv, ty, result, [a, b]),
                op::SMUL_HIGH => self.plain(Op::Smulh, ty, result, [a, b]),
                op::UMUL_HIGH => self.plain(Op::Umulh, ty, result, [a, b]),
                op::SREM | op::UREM => {
                    let divide = if opcode == op::SREM { Op::Sdiv } else { Op::Udiv };
                    let [a, b] = [a, b].map(|value| self.register(value, ty));
                    let quotient = self.define(divide, ty, [a, b]);
                    self.emit(Op::Msub, ty.aux(), result, [quotient, b, a]);
                }
                _ => return Err(unselectable(inst)),
            }
        } else if let Some(generic::Extend { opcode, ty, result, value, bits }) = inst.view() {
            let value = self.register(value, ty);
            let field = |op, ty| own::Bitfield {
                op,
                ty,
                result,
                value,
                rotation: 0,
                highest: bits as i32 - 1,
            };
            match (opcode, bits) {
                (op::SEXT, _)
                    if !self.s.needs.is_stepped && self.extract_signed(ty, result, value, bits) => {
                }
                (op::SEXT, _) => self.s.emit(field(Op::Sbfm, ty)),
                (_, 32) => self.emit(Op::Mov, Ty::S32.aux(), result, [value]),
                _ => self.s.emit(field(Op::Ubfm, Ty::S32)),
            }
        } else if let Some(pair) = inst.view() {
            self.pair(pair);
        } else {
            let Unary { opcode, ty, result, value } =
                inst.view().ok_or_else(|| unselectable(inst))?;
            match opcode {
                op::LEADING_ZEROS => self.plain(Op::Clz, ty, result, [value]),
                op::BIT_REVERSE => self.plain(Op::Rbit, ty, result, [value]),
                op::BYTE_SWAP if is_wide(ty) => self.plain(Op::RevX, ty, result, [value]),
                op::BYTE_SWAP => self.plain(Op::RevW, ty, result, [value]),
                op::TRAILING_ZEROS => {
                    let value = self.register(value, ty);
                    let reversed = self.define(Op::Rbit, ty, [value]);
                    self.emit(Op::Clz, ty.aux(), result, [reversed]);
                }
                op::COUNT_ONES => self.count_ones(result, ty, value),
                _ => return Err(unselectable(inst)),
            }
        }
        Ok(())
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
        let Binary { a: value, b: amount, .. } = inst.parts();
        Some((value.vreg()?.into(), shift, self.s.signed(amount, Ty::S32)? as i32))
    }

    /// The register that `value` is the extension of, if nothing else reads `value`.
    #[inline]
    pub(super) fn as_extension(&self, value: Operand, ty: Ty) -> Option<(Operand, Extend)> {
        let generic::Extend { opcode, value: narrow, bits, .. } =
            self.s.sole_definition(value, ty)?.view()?;
        let extend = Extend { bits: bits as i32, signed: opcode == op::SEXT };
        narrow.vreg().is_some().then_some((narrow, extend))
    }

    /// What `add`, `sub` and `cmp` can do of the definition of their second source.
    #[inline]
    pub(super) fn fold(&self, value: Operand, ty: Ty) -> Option<Folded> {
        let extended = |value, amount| {
            let (narrow, extend) = self.as_extension(value, ty)?;
            Some(Folded::Extended(narrow, extend.and_shift(amount)))
        };
        let definition = self.s.sole_definition(value, ty)?;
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
        let (op, a, b, modifier) = match self.fold(b, ty) {
            Some(Folded::Shifted(b, shift)) => (shifted, self.reg_or_zero(a, ty), b, shift),
            Some(Folded::Extended(b, extend)) if a != ZR => {
                (extended, self.register(a, ty), b, extend)
            }
            _ => {
                let Some(Binary { a: left, b: right, .. }) = self.s.foldable(b, op::MUL, ty) else {
                    return false;
                };
                let long = self.long_product(ty, left, right).filter(|_| multiplied == Op::Madd);
                let (op, left, right) = long.unwrap_or((multiplied, left, right));
                let sources = [left, right, a].map(|value| self.reg_or_zero(value, ty));
                self.emit(op, ty.aux(), result, sources);
                return true;
            }
        };
        self.s.emit(own::Modified { op, ty, result, a, b, modifier });
        true
    }

    #[inline]
    fn add(&mut self, result: Operand, ty: Ty, a: Operand, b: Operand) {
        const OPS: [Op; 3] = [Op::Add, Op::AddExt, Op::Madd];
        if let Some(constant) = self.s.signed(b, ty) {
            if ty == Ty::S64 && self.takes_offset(a, constant) {
                return self.emit_immediate(Op::Address, X, result, a, constant as i32);
            }
            let op = if constant < 0 { Op::SubImm } else { Op::AddImm };
            if is_arithmetic(constant.wrapping_abs()) {
                let a = self.register(a, ty);
                return self.emit_immediate(op, ty.aux(), result, a, constant.abs() as i32);
            }
        }
        if !self.fold_sum(result, ty, a, b, OPS) && !self.fold_sum(result, ty, b, a, OPS) {
            let [a, b] = [a, b].map(|value| self.register(value, ty));
            self.emit_unshifted(Op::Add, ty, result, a, b);
        }
    }

    fn subtract(&mut self, result: Operand, ty: Ty, a: Operand, b: Operand) {
        if !self.fold_sum(result, ty, a, b, [Op::Sub, Op::SubExt, Op::Msub]) {
            let [a, b] = [a, b].map(|value| self.reg_or_zero(value, ty));
            self.emit_unshifted(Op::Sub, ty, result, a, b);
        }
    }

    fn and(&mut self, and @ Binary { ty, result, a, b, .. }: Binary) {
        if let Some(mask) = self.s.signed(b, ty).filter(|&mask| mask > 0)
            && (mask as u64 + 1).is_power_of_two()
            && let Some(definition) = self.s.sole_definition(a, ty)
            && let Some((value, Shift::Right, lowest)) = self.as_shift(&definition)
        {
            let highest = (lowest as u32 + mask.count_ones()).min(ty.bits()) as i32 - 1;
            let (op, rotation) = (Op::Ubfm, lowest);
            return self.s.emit(own::Bitfield { op, ty, result, value, rotation, highest });
        }
        self.logical(and, [Op::AndImm, Op::And, Op::Bic]);
    }

    fn logical(&mut self, binary: Binary, [immediate, plain, inverted]: [Op; 3]) {
        let Binary { ty, result, a, b, .. } = binary;
        let constant = self.s.signed(b, ty);
        if let Some(mask) = constant.and_then(|value| encode_bitmask(value, is_wide(ty))) {
            let a = self.register(a, ty);
            return self.emit_immediate(immediate, ty.aux(), result, a, mask);
        } else if constant == Some(-1) && plain == Op::Eor {
            let a = self.register(a, ty);
            return self.emit_unshifted(Op::Orn, ty, result, ZR, a);
        }
        let folded = |first: Operand, second: Operand| {
            let definition = self.s.sole_definition(second, ty)?;
            let Binary { opcode, a: inner, b: mask, .. } = definition.view()?;
            if opcode == op::XOR && self.s.signed(mask, ty) == Some(-1) {
                return Some((inverted, first, inner, Modifier::NONE));
            }
            let (inner, shift, amount) = self.as_shift(&definition)?;
            Some((plain, first, inner, shift.by(amount)))
        };
        let (op, a, b, modifier) =
            folded(a, b).or_else(|| folded(b, a)).unwrap_or((plain, a, b, Modifier::NONE));
        let [a, b] = [a, b].map(|value| self.register(value, ty));
        self.s.emit(own::Modified { op, ty, result, a, b, modifier });
    }

    fn shift(&mut self, Binary { opcode, ty, result, a: value, b }: Binary) {
        let Some(amount) = self.s.signed(b, Ty::S32).map(|amount| amount as i32) else {
            let op = match opcode {
                op::SHL => Op::Lsl,
                op::LSHR => Op::Lsr,
                op::ASHR => Op::Asr,
                _ => Op::Ror,
            };
            return self.plain(op, ty, result, [value, b]);
        };
        let last = ty.bits() as i32 - 1;
        let (op, value, [rotation, highest]) = match opcode {
            op::SHL => match self.as_extension(value, ty) {
                Some((narrow, Extend { bits, signed })) => {
                    let op = if signed { Op::Sbfm } else { Op::Ubfm };
                    (op, narrow, [-amount & last, (last - amount).min(bits - 1)])
                }
                None => (Op::Ubfm, value, [-amount & last, last - amount]),
            },
            op::LSHR => (Op::Ubfm, value, [amount, last]),
            op::ASHR => (Op::Sbfm, value, [amount, last]),
            _ => {
                let (a, start) = (self.register(value, ty), amount & last);
                return self.s.emit(own::Extract { op: Op::Extr, ty, result, a, b: a, start });
            }
        };
        let value = self.register(value, ty);
        self.s.emit(own::Bitfield { op, ty, result, value, rotation, highest });
    }

    fn pair(
        &mut self,
        PairBinary { opcode, low, high, a_low, a_high, b_low, b_high, .. }: PairBinary,
    ) {
        let (first, with_carry) =
            if opcode == op::ADD_PAIR { (Op::Adds, Op::Adc) } else { (Op::Subs, Op::Sbc) };
        let sources = [a_low, a_high, b_low, b_high];
        let [a_low, a_high, b_low, b_high] = sources.map(|value| self.reg_or_zero(value, Ty::S64));
        self.emit_unshifted(first, Ty::S64, low, a_low, b_low);
        self.emit(with_carry, X, high, [a_high, b_high]);
    }

    /// Only NEON counts bits, a byte at a time.
    fn count_ones(&mut self, result: Operand, ty: Ty, value: Operand) {
        let value = self.register(value, ty);
        let bytes =
            self.define(Op::FmovFromBits, if is_wide(ty) { Ty::F64 } else { Ty::F32 }, [value]);
        // An `F32` may be spilled, and comes back with the rest of its register clear, as it was.
        let counts = self.define_simd(Simd::new(Op::VCnt, integers(8, 64), [bytes]));
        let sum = self.define_simd(Simd::new(Op::VAddv, integers(8, 64), [counts]));
        self.emit(Op::FmovToBits, Ty::F32.aux(), result, [sum]);
    }
}
