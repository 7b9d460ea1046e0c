//! Floating-point arithmetic: native, by runtime calls, or for 16-bit types by way of `float`.

use ir::{BinaryOp, Error, FloatKind};
use mir::{Cond, LowType, Opcode, Operand, Ty, op};

use super::integer::opcode_of;
use super::{Builder, Form};
use crate::abi::{Answer, Extension};

/// libgcc's names for a routine on `float`, `double`, `x86_fp80` and `fp128`.
macro_rules! modes {
    ($before:literal, $after:literal) => {
        [
            concat!($before, "sf", $after),
            concat!($before, "df", $after),
            concat!($before, "xf", $after),
            concat!($before, "tf", $after),
        ]
    };
}
pub(super) use modes;

/// A function of libm whose arguments and result have one float type.
#[derive(Clone, Copy, Debug)]
pub struct FloatFunction {
    /// For `float`, `double`, `long double` and `_Float128`.
    pub names: [&'static str; 4],
    /// The generic opcode that does the same.
    pub opcode: Option<Opcode>,
}

/// A [`FloatFunction`] from its name for `double`.
#[macro_export]
macro_rules! libm {
    ($name:literal $(, $opcode:expr)?) => {
        $crate::FloatFunction {
            names: [concat!($name, "f"), $name, concat!($name, "l"), concat!($name, "f128")],
            opcode: { let opcodes: &[mir::Opcode] = &[$($opcode)?]; opcodes.first().copied() },
        }
    };
}

pub(super) fn is_short(kind: FloatKind) -> bool {
    kind.bits() == 16
}

impl Builder<'_> {
    /// The type of the registers that hold a `kind`, if it has any.
    pub(super) fn float_register(&self, kind: FloatKind) -> Option<Ty> {
        match self.form(LowType::float(kind)) {
            Form::Register(register) if register.is_float() => Some(register),
            _ => None,
        }
    }

    /// The name for `kind` among [`modes!`].
    pub(super) fn mode_name(&mut self, names: [&'static str; 4], kind: FloatKind) -> &'static str {
        if kind == FloatKind::X87 && !self.rules.has_type(Ty::F80) {
            self.fail(Error::new("arithmetic on `x86_fp80` needs an x87 unit"));
        }
        names[(kind as usize).saturating_sub(FloatKind::Single as usize)]
    }

    /// The name of a function of libm for a type of at least 32 bits.
    pub fn libm_name(&mut self, function: FloatFunction, kind: FloatKind) -> &'static str {
        match kind {
            FloatKind::Quad if self.rules.long_double == kind => function.names[2],
            _ => self.mode_name(function.names, kind),
        }
    }

    /// Works on 16-bit floats as `float`s, and rounds the result back.
    fn promoted<const N: usize>(
        &mut self,
        kind: FloatKind,
        uses: [Operand; N],
        work: impl FnOnce(&mut Self, [Operand; N]) -> Operand,
    ) -> Operand {
        let uses = uses.map(|value| self.convert_float(kind, FloatKind::Single, value));
        let result = work(self, uses);
        self.convert_float(FloatKind::Single, kind, result)
    }

    pub(super) fn float_binary(
        &mut self,
        operation: BinaryOp,
        kind: FloatKind,
        a: Operand,
        b: Operand,
    ) -> Operand {
        let ty = LowType::float(kind);
        let names = match operation {
            BinaryOp::FAdd => modes!("__add", "3"),
            BinaryOp::FSub => modes!("__sub", "3"),
            BinaryOp::FMul => modes!("__mul", "3"),
            BinaryOp::FDiv => modes!("__div", "3"),
            _ => return self.float_function(libm!("fmod"), ty, [a, b]),
        };
        if let Some(register) = self.float_register(kind) {
            self.define(opcode_of(operation).0, register as u16, [a, b])
        } else if is_short(kind) {
            self.promoted(kind, [a, b], |builder, [a, b]| {
                builder.float_binary(operation, FloatKind::Single, a, b)
            })
        } else {
            let name = self.mode_name(names, kind);
            self.call_runtime(name, Some(ty), &[(ty, a), (ty, b)])
        }
    }

    /// Applies a function of libm to scalars, or to each lane.
    pub fn float_function<const N: usize>(
        &mut self,
        function: FloatFunction,
        ty: LowType,
        uses: [Operand; N],
    ) -> Operand {
        let kind = ty.float.unwrap_or(FloatKind::Double);
        if self.is_abstract {
            self.describe(function.names[1], Some(ty), &uses)
        } else if let Some(result) = function.opcode.and_then(|op| self.try_native(op, ty, uses)) {
            result
        } else if ty.is_vector() {
            let vectors = uses.map(|value| (ty, value));
            self.map_lanes(ty, vectors, |b, lanes| b.float_function(function, ty.lane(), lanes))
        } else if is_short(kind) {
            match uses[..] {
                [a, b, c] => self.fuse_short(kind, [a, b, c]),
                _ => self
                    .promoted(kind, uses, |b, uses| b.float_function(function, LowType::F32, uses)),
            }
        } else {
            let name = self.libm_name(function, kind);
            self.call_runtime(name, Some(ty), &uses.map(|value| (ty, value)))
        }
    }

    pub fn float_negate(&mut self, ty: LowType, value: Operand) -> Operand {
        if self.is_abstract {
            return self.describe("fneg", Some(ty), &[value]);
        }
        self.try_native(op::FNEG, ty, [value]).unwrap_or_else(|| {
            let sign = self.single_bit(ty.with_int(ty.bits), ty.bits - 1);
            self.on_float_bits(BinaryOp::Xor, ty, value, sign)
        })
    }

    pub fn float_abs(&mut self, ty: LowType, value: Operand) -> Operand {
        self.try_native(op::FABS, ty, [value]).unwrap_or_else(|| {
            let magnitude = self.low_bits(ty.with_int(ty.bits), ty.bits - 1);
            self.on_float_bits(BinaryOp::And, ty, value, magnitude)
        })
    }

    pub fn copy_sign(&mut self, ty: LowType, magnitude: Operand, sign: Operand) -> Operand {
        let int = ty.with_int(ty.bits);
        let (bits, mask) = (self.bitcast(ty, int, sign), self.single_bit(int, ty.bits - 1));
        let sign = self.binary(BinaryOp::And, int, bits, mask);
        let magnitude = self.float_abs(ty, magnitude);
        self.on_float_bits(BinaryOp::Or, ty, magnitude, sign)
    }

    /// IEEE 754's `minimum` for `FOlt` and `maximum` for `FOgt`: a NaN wins, and -0 is below +0.
    pub fn float_extreme(&mut self, cond: Cond, ty: LowType, a: Operand, b: Operand) -> Operand {
        let (lane, int) = (ty.lane(), LowType::int(ty.bits));
        self.map_lanes(ty, [(ty, a), (ty, b)], |builder, [a, b]| {
            let merge = if cond == Cond::FOlt { BinaryOp::Or } else { BinaryOp::And };
            let bits = builder.bitcast(lane, int, b);
            let tied = builder.on_float_bits(merge, lane, a, bits);
            let mut terms = [a, b];
            if builder.is_strict {
                let (unordered, zero) =
                    (builder.compare(Cond::FUno, lane, a, b), builder.zero(lane));
                terms = terms.map(|term| builder.select(lane, unordered, term, zero));
            }
            let nan = builder.binary(BinaryOp::FAdd, lane, terms[0], terms[1]);
            let cases = [(cond, a), (Cond::FOeq, tied), (Cond::FUno, nan)];
            cases.into_iter().fold(b, |otherwise, (cond, value)| {
                let applies = builder.compare(cond, lane, a, b);
                builder.select(lane, applies, value, otherwise)
            })
        })
    }

    fn on_float_bits(
        &mut self,
        operation: BinaryOp,
        ty: LowType,
        value: Operand,
        mask: Operand,
    ) -> Operand {
        let int = ty.with_int(ty.bits);
        let bits = self.bitcast(ty, int, value);
        let bits = self.binary(operation, int, bits, mask);
        self.bitcast(int, ty, bits)
    }

    pub(super) fn float_compare(
        &mut self,
        cond: Cond,
        kind: FloatKind,
        a: Operand,
        b: Operand,
    ) -> Operand {
        if is_short(kind) {
            let [a, b] = [a, b].map(|value| self.convert_float(kind, FloatKind::Single, value));
            return self.float_compare(cond, FloatKind::Single, a, b);
        } else if matches!(cond, Cond::FOne | Cond::FUeq) {
            let [less, greater] =
                [Cond::FOlt, Cond::FOgt].map(|cond| self.float_compare(cond, kind, a, b));
            let differ = self.arith(op::OR, Ty::S32, less, greater);
            return self.arith_constant(op::XOR, Ty::S32, differ, (cond == Cond::FUeq).into());
        } else if let Some(register) = self.float_register(kind) {
            return self.compare_words(cond, register, a, b);
        }
        // Each routine answers so that its own relation to zero fails for a NaN.
        let (names, relation) = match cond {
            Cond::FOeq | Cond::FUne => (modes!("__eq", "2"), Cond::Eq),
            Cond::FOlt | Cond::FUge => (modes!("__lt", "2"), Cond::Slt),
            Cond::FOgt | Cond::FUle => (modes!("__gt", "2"), Cond::Sgt),
            Cond::FOle | Cond::FUgt => (modes!("__le", "2"), Cond::Sle),
            Cond::FOge | Cond::FUlt => (modes!("__ge", "2"), Cond::Sge),
            _ => (modes!("__unord", "2"), Cond::Eq),
        };
        let (ty, name) = (LowType::float(kind), self.mode_name(names, kind));
        let is_boolean = self.layouts.abi.routine(name).answer == Answer::Boolean;
        let relation = if is_boolean { Cond::Ne } else { relation };
        let ordered = [Cond::FOeq, Cond::FOlt, Cond::FOgt, Cond::FOle, Cond::FOge, Cond::FOrd];
        let relation = if ordered.contains(&cond) { relation } else { relation.inverse() };
        let answer = self.call_runtime(name, Some(LowType::I32), &[(ty, a), (ty, b)]);
        self.compare_words(relation, Ty::S32, answer, Operand::ZERO)
    }

    /// A function of libm that takes a float and an `int`, such as `ldexp`. A wider integer
    /// becomes the nearest `int`.
    pub fn float_with_int(
        &mut self,
        name: impl FnOnce(&mut Self, FloatKind) -> &'static str,
        kind: FloatKind,
        value: Operand,
        (int_ty, mut int): (LowType, Operand),
    ) -> Operand {
        if int_ty.bits > 32 {
            for (cond, bound) in [(Cond::Slt, i32::MAX), (Cond::Sgt, i32::MIN)] {
                let bound = self.int(int_ty, bound.into());
                int = self.extreme(cond, int_ty, int, bound);
            }
        }
        let int = self.resize(int_ty, LowType::I32, Extension::Sign, int);
        let call = |b: &mut Self, kind, value| {
            let (ty, name) = (LowType::float(kind), name(b, kind));
            b.call_runtime(name, Some(ty), &[(ty, value), (LowType::I32, int)])
        };
        match is_short(kind) {
            true => self.promoted(kind, [value], |b, [value]| call(b, FloatKind::Single, value)),
            false => call(self, kind, value),
        }
    }

    /// A scalar raised to an integer power.
    pub fn float_power(
        &mut self,
        kind: FloatKind,
        value: Operand,
        power: (LowType, Operand),
    ) -> Operand {
        let (ty, int) = (LowType::float(kind), power.0);
        if int.bits <= 32 {
            let name = |b: &mut Self, kind| b.mode_name(modes!("__powi", "2"), kind);
            return self.float_with_int(name, kind, value, power);
        }
        // libgcc's routines take an `int`, so square and multiply here.
        let ((count, is_negative), one) =
            (self.magnitude(int, power.1), self.power_of_two(kind, 0));
        let start = [(ty, one), (ty, value), (int, count)];
        let [product, ..] = self.repeat(start, |b, [product, square, count]| {
            let is_odd = b.resize(int, LowType::I1, Extension::Any, count);
            let factor = b.select(ty, is_odd, square, one);
            let [product, square] = [(product, factor), (square, square)]
                .map(|(x, y)| b.binary(BinaryOp::FMul, ty, x, y));
            let count = b.binary_by(BinaryOp::LShr, int, count, 1);
            ([product, square, count], b.compare_with(Cond::Ne, int, count, 0))
        });
        let inverse = self.binary(BinaryOp::FDiv, ty, one, product);
        self.select(ty, is_negative, inverse, product)
    }
}
