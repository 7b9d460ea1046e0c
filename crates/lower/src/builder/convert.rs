//! Casts, and the conversions among floats and integers that instructions or libgcc can do.

use ir::{BinaryOp, CastOp, FloatKind};
use mir::{Cond, LowType, Opcode, Operand, Ty, convert_aux, op};

use super::Builder;
use super::float::{is_short, modes};
use crate::abi::Extension;

impl Builder<'_> {
    #[inline]
    pub fn cast(&mut self, cast: CastOp, from: LowType, to: LowType, value: Operand) -> Operand {
        let (name, signed) = match cast {
            CastOp::Bitcast => return self.bitcast(from, to, value),
            _ if from.is_vector() => return self.cast_vector(cast, from, to, value),
            CastOp::SExt => return self.resize(from, to, Extension::Sign, value),
            CastOp::FpToUi => ("fptoui", false),
            CastOp::FpToSi => ("fptosi", true),
            CastOp::UiToFp => ("uitofp", false),
            CastOp::SiToFp => ("sitofp", true),
            CastOp::FpTrunc => ("fptrunc", true),
            CastOp::FpExt => ("fpext", true),
            _ => return self.resize(from, to, Extension::Zero, value),
        };
        match (from.float, to.float) {
            _ if self.is_abstract => self.describe(name, Some(to), &[value]),
            (Some(from), Some(to)) => self.convert_float(from, to, value),
            (Some(from), None) => self.float_to_int(signed, from, to, value),
            (None, to) => self.int_to_float(signed, from, to.unwrap_or(FloatKind::Double), value),
        }
    }

    pub(super) fn convert_float(
        &mut self,
        from: FloatKind,
        to: FloatKind,
        value: Operand,
    ) -> Operand {
        use FloatKind::{Double, Quad, Single, X87};
        if from == to {
            return value;
        } else if is_short(from) {
            let single = self.widen_short(from, value);
            return self.convert_float(Single, to, single);
        } else if is_short(to) && self.is_strict {
            let wide = if from == Single { Double } else { from };
            let value = self.convert_float(from, wide, value);
            let rounded = self.round_as_short(wide, to, value);
            return self.narrow_to_short(wide, to, rounded);
        } else if is_short(to) {
            return self.narrow_to_short(from, to, value);
        } else if let (Some(from), Some(to)) = (self.float_register(from), self.float_register(to))
        {
            return self.define(op::FCONVERT, convert_aux(to, from), [value]);
        }
        let names = match (from, to.bits() > from.bits()) {
            (Single, _) => modes!("__extendsf", "2"),
            (Double, true) => modes!("__extenddf", "2"),
            (Double, false) => modes!("__truncdf", "2"),
            (X87, true) => modes!("__extendxf", "2"),
            (Quad, _) => modes!("__trunctf", "2"),
            _ => modes!("__truncxf", "2"),
        };
        self.mode_name(names, from);
        let name = self.mode_name(names, to);
        self.call_runtime(name, Some(LowType::float(to)), &[(LowType::float(from), value)])
    }

    /// The width, of 32, 64 or more bits, in which an integer is converted, and whether it is then
    /// signed. An unsigned one with a bit to spare counts as signed.
    fn conversion_width(signed: bool, int: LowType) -> (LowType, bool) {
        let bits = int.bits.next_power_of_two().max(32);
        (LowType::int(bits), signed || int.bits < bits)
    }

    fn converts(&self, opcode: Opcode, kind: FloatKind) -> Option<Ty> {
        self.float_register(kind).filter(|&float| self.rules.is_legal(opcode, float))
    }

    fn int_to_float(
        &mut self,
        signed: bool,
        from: LowType,
        to: FloatKind,
        value: Operand,
    ) -> Operand {
        let (int, as_signed) = Self::conversion_width(signed, from);
        if int.bits > 2 * self.word().bits || to == FloatKind::BFloat {
            return self.int_to_float_by_bits(signed, from, to, value);
        } else if to == FloatKind::Half {
            // What a `float` has to round is far too large for a `half` anyway.
            let single = self.int_to_float(signed, from, FloatKind::Single, value);
            return self.convert_float(FloatKind::Single, to, single);
        }
        let extension = if signed { Extension::Sign } else { Extension::Zero };
        let value = self.resize(from, int, extension, value);
        if let Some(result) = self.native_int_to_float(as_signed, int, to, value) {
            return result;
        }
        let names = match (int.bits, as_signed) {
            (32, true) => modes!("__floatsi", ""),
            (32, false) => modes!("__floatunsi", ""),
            (64, true) => modes!("__floatdi", ""),
            (64, false) => modes!("__floatundi", ""),
            (_, true) => modes!("__floatti", ""),
            (_, false) => modes!("__floatunti", ""),
        };
        let name = self.mode_name(names, to);
        self.call_runtime(name, Some(LowType::float(to)), &[(int, value)])
    }

    fn native_int_to_float(
        &mut self,
        signed: bool,
        int: LowType,
        to: FloatKind,
        value: Operand,
    ) -> Option<Operand> {
        let opcode = match (int.bits, signed) {
            (32, true) => op::S32_TO_FLOAT,
            (32, false) => op::U32_TO_FLOAT,
            (64, true) if int != self.word() => op::S64_PAIR_TO_FLOAT,
            (64, true) => op::S64_TO_FLOAT,
            (64, false) => op::U64_TO_FLOAT,
            _ => return None,
        };
        if let Some(float) = self.converts(opcode, to) {
            return Some(match *self.members(value) {
                [low, high] => self.define(opcode, float as u16, [low, high]),
                _ => self.define(opcode, float as u16, [value]),
            });
        } else if signed {
            return None;
        } else if int.bits == 32 {
            let wide = self.resize(int, LowType::I64, Extension::Zero, value);
            if let Some(result) = self.native_int_to_float(true, LowType::I64, to, wide) {
                return Some(result);
            }
        }
        let ty = LowType::float(to);
        let is_exact = Self::precision(to) >= int.bits;
        let large = self.compare_with(Cond::Slt, int, value, 0);
        let mut reduced = value;
        if !is_exact {
            // Halve a value that looks negative, keeping the lost bit for the rounding.
            let half = self.binary_by(BinaryOp::LShr, int, value, 1);
            let lost = self.binary_by(BinaryOp::And, int, value, 1);
            let half = self.binary(BinaryOp::Or, int, half, lost);
            reduced = self.select(int, large, half, value);
        }
        let result = self.native_int_to_float(true, int, to, reduced)?;
        // Each sum is exact, so that only the conversion can raise an exception.
        let missing = if is_exact { self.power_of_two(to, int.bits as i32) } else { result };
        let zero = self.zero(ty);
        let missing = self.select(ty, large, missing, zero);
        Some(self.binary(BinaryOp::FAdd, ty, result, missing))
    }

    fn float_to_int(
        &mut self,
        signed: bool,
        from: FloatKind,
        to: LowType,
        value: Operand,
    ) -> Operand {
        let (int, as_signed) = Self::conversion_width(signed, to);
        if is_short(from) {
            let single = self.widen_short(from, value);
            return self.float_to_int(signed, FloatKind::Single, to, single);
        } else if int.bits > 2 * self.word().bits {
            return self.float_to_int_by_bits(from, to, value);
        }
        let result = self.native_float_to_int(as_signed, from, int, value).unwrap_or_else(|| {
            let names = match (int.bits, as_signed) {
                (32, true) => modes!("__fix", "si"),
                (32, false) => modes!("__fixuns", "si"),
                (64, true) => modes!("__fix", "di"),
                (64, false) => modes!("__fixuns", "di"),
                (_, true) => modes!("__fix", "ti"),
                (_, false) => modes!("__fixuns", "ti"),
            };
            let name = self.mode_name(names, from);
            self.call_runtime(name, Some(int), &[(LowType::float(from), value)])
        });
        self.resize(int, to, Extension::Any, result)
    }

    fn native_float_to_int(
        &mut self,
        signed: bool,
        from: FloatKind,
        int: LowType,
        value: Operand,
    ) -> Option<Operand> {
        let (opcode, register) = match (int.bits, signed) {
            (32, true) => (op::FLOAT_TO_S32, Ty::S32),
            (32, false) => (op::FLOAT_TO_U32, Ty::S32),
            (64, true) if int != self.word() => {
                let float = self.converts(op::FLOAT_TO_S64_PAIR, from)?;
                let pair = self.define_pair(op::FLOAT_TO_S64_PAIR, float as u16, [value]);
                return Some(self.bundle(&pair));
            }
            (64, true) => (op::FLOAT_TO_S64, Ty::S64),
            (64, false) => (op::FLOAT_TO_U64, Ty::S64),
            _ => return None,
        };
        if let Some(float) = self.converts(opcode, from) {
            return Some(self.define_as(register, opcode, float as u16, [value]));
        } else if signed || self.float_register(from).is_none() {
            return None;
        } else if int.bits == 32
            && let Some(wide) = self.native_float_to_int(true, from, LowType::I64, value)
        {
            return Some(self.resize(LowType::I64, int, Extension::Any, wide));
        }
        // Take the top bit's worth away before a signed conversion, and put the bit back after.
        let (ty, limit) = (LowType::float(from), self.power_of_two(from, int.bits as i32 - 1));
        let (large, zero) = (self.compare(Cond::FOge, ty, value, limit), self.zero(ty));
        let worth = self.select(ty, large, limit, zero);
        let reduced = self.binary(BinaryOp::FSub, ty, value, worth);
        let result = self.native_float_to_int(true, from, int, reduced)?;
        let bit = self.resize(LowType::I1, int, Extension::Zero, large);
        let top = self.binary_by(BinaryOp::Shl, int, bit, (int.bits - 1).into());
        Some(self.binary(BinaryOp::Xor, int, result, top))
    }
}
