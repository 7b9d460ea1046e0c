//! Arithmetic, comparison and selection on any type, and their narrow-integer cases.

use ir::BinaryOp;
use mir::{Cond, LowType, Opcode, Operand, Ty, op};

use super::{Builder, Form};

/// The generic opcode and the name of an operation. A float remainder has only a name.
pub(super) fn opcode_of(operation: BinaryOp) -> (Opcode, &'static str) {
    match operation {
        BinaryOp::Add => (op::ADD, "add"),
        BinaryOp::Sub => (op::SUB, "sub"),
        BinaryOp::Mul => (op::MUL, "mul"),
        BinaryOp::UDiv => (op::UDIV, "udiv"),
        BinaryOp::SDiv => (op::SDIV, "sdiv"),
        BinaryOp::URem => (op::UREM, "urem"),
        BinaryOp::SRem => (op::SREM, "srem"),
        BinaryOp::Shl => (op::SHL, "shl"),
        BinaryOp::LShr => (op::LSHR, "lshr"),
        BinaryOp::AShr => (op::ASHR, "ashr"),
        BinaryOp::And => (op::AND, "and"),
        BinaryOp::Or => (op::OR, "or"),
        BinaryOp::Xor => (op::XOR, "xor"),
        BinaryOp::FAdd => (op::FADD, "fadd"),
        BinaryOp::FSub => (op::FSUB, "fsub"),
        BinaryOp::FMul => (op::FMUL, "fmul"),
        BinaryOp::FDiv => (op::FDIV, "fdiv"),
        BinaryOp::FRem => (op::ABSTRACT, "frem"),
    }
}

/// In the order of [`Cond::ALL`].
#[rustfmt::skip]
const COMPARISONS: [&str; 24] = [
    "icmp.eq", "icmp.ne", "icmp.ult", "icmp.uge", "icmp.ugt", "icmp.ule",
    "icmp.slt", "icmp.sge", "icmp.sgt", "icmp.sle",
    "fcmp.oeq", "fcmp.une", "fcmp.olt", "fcmp.uge", "fcmp.ogt", "fcmp.ule", "fcmp.ole",
    "fcmp.ugt", "fcmp.oge", "fcmp.ult", "fcmp.one", "fcmp.ueq", "fcmp.ord", "fcmp.uno",
];

impl Builder<'_> {
    #[inline]
    pub fn binary(&mut self, operation: BinaryOp, ty: LowType, a: Operand, b: Operand) -> Operand {
        let (opcode, name) = opcode_of(operation);
        if self.is_abstract {
            return self.describe(name, Some(ty), &[a, b]);
        } else if ty.is_vector() {
            return self.vector_binary(operation, ty, a, b);
        } else if let Some(kind) = ty.float {
            return self.float_binary(operation, kind, a, b);
        }
        match (opcode, self.int_form(ty.bits)) {
            (op::UDIV | op::SDIV | op::UREM | op::SREM, _) => self.divide(opcode, ty, a, b),
            (op::SHL | op::LSHR | op::ASHR, Form::Register(register)) => {
                let amount = self.zero_extend(Ty::S32, b, ty.bits.min(32));
                let value = match opcode {
                    op::SHL => a,
                    _ => self.extend(opcode == op::ASHR, register, a, ty.bits),
                };
                self.shift_by(opcode, register, value, amount)
            }
            (_, Form::Register(register)) => self.arith(opcode, register, a, b),
            _ => self.wide_binary(opcode, ty.bits, a, b),
        }
    }

    /// [`Builder::binary`] with a constant, which is sign-extended, as the second operand.
    #[inline]
    pub fn binary_by(&mut self, operation: BinaryOp, ty: LowType, a: Operand, b: i64) -> Operand {
        // Nearly every address is made so.
        if operation == BinaryOp::Add && ty == self.word() && !self.is_abstract {
            return self.arith_constant(op::ADD, self.rules.word, a, b);
        }
        let b = self.int(ty, b);
        self.binary(operation, ty, a, b)
    }

    pub fn negate(&mut self, ty: LowType, value: Operand) -> Operand {
        let zero = self.zero(ty);
        self.binary(BinaryOp::Sub, ty, zero, value)
    }

    /// `bytes` past a pointer.
    #[inline]
    pub fn offset(&mut self, base: Operand, bytes: i64) -> Operand {
        if bytes == 0 { base } else { self.binary_by(BinaryOp::Add, self.word(), base, bytes) }
    }

    /// An integer with only bit `index` set.
    pub fn single_bit(&mut self, ty: LowType, index: u32) -> Operand {
        let mut words = vec![0; index as usize / 64 + 2];
        words[index as usize / 64] = 1 << (index % 64);
        self.constant(ty, &words)
    }

    /// An integer with its low `count` bits set.
    pub fn low_bits(&mut self, ty: LowType, count: u32) -> Operand {
        let mut words = vec![u64::MAX; count as usize / 64];
        words.extend([(1 << (count % 64)) - 1, 0]);
        self.constant(ty, &words)
    }

    /// Gives an `i1`, or a vector of them.
    #[inline]
    pub fn compare(&mut self, cond: Cond, ty: LowType, a: Operand, b: Operand) -> Operand {
        if self.is_abstract {
            return self.describe(COMPARISONS[cond as usize], Some(ty.with_int(1)), &[a, b]);
        } else if ty.is_vector() {
            return self.compare_lanes(cond, ty, a, b);
        } else if let Some(kind) = ty.float {
            return self.float_compare(cond, kind, a, b);
        }
        let Form::Register(register) = self.int_form(ty.bits) else {
            return self.wide_compare(cond, ty.bits, a, b);
        };
        if ty.bits == register.bits() {
            return self.compare_words(cond, register, a, b);
        }
        // Either extension keeps equality and the unsigned order, so use one that is free.
        let free = |from: fn(&Self, Operand, Ty) -> u32| {
            [a, b]
                .iter()
                .all(|&value| value.is_constant() || from(self, value, register) <= ty.bits)
        };
        let signed = cond.is_signed() || !free(Self::zero_from) && free(Self::sign_from);
        let [a, b] = [a, b].map(|value| self.extend(signed, register, value, ty.bits));
        self.compare_words(cond, register, a, b)
    }

    /// [`Builder::compare`] with a constant, which is sign-extended.
    pub fn compare_with(&mut self, cond: Cond, ty: LowType, a: Operand, b: i64) -> Operand {
        let b = self.int(ty, b);
        self.compare(cond, ty, a, b)
    }

    /// Chooses between two whole values by one `i1`.
    pub fn select(
        &mut self,
        ty: LowType,
        condition: Operand,
        yes: Operand,
        no: Operand,
    ) -> Operand {
        if self.is_abstract {
            return self.describe("select", Some(ty), &[condition, yes, no]);
        } else if ty == LowType::I1 && no == Operand::ZERO {
            return self.arith(op::AND, Ty::S32, condition, yes);
        } else if ty == LowType::I1 && yes == Operand::ONE {
            return self.arith(op::OR, Ty::S32, condition, no);
        }
        let (register, count) = match self.form(ty) {
            Form::Register(register) if register.is_int() && !self.needs.is_stepped => {
                return self.choose_by_each_test(register, condition, [yes, no]);
            }
            Form::Register(register) => {
                let test = self.test(condition);
                return self.choose(register, test, yes, no);
            }
            Form::Lanes(_) => {
                return self.map_lanes(ty, [(ty, yes), (ty, no)], |b, [yes, no]| {
                    b.select(ty.lane(), condition, yes, no)
                });
            }
            Form::Words(count) => (self.rules.word, count),
            Form::Pieces(piece, count) => (piece, count),
        };
        let test = self.test(condition);
        self.collect(count, |b, at| b.choose(register, test, b.member(yes, at), b.member(no, at)))
    }

    /// `a` if it is `cond` to `b`, and otherwise `b`: the minimum or maximum of integers.
    pub fn extreme(&mut self, cond: Cond, ty: LowType, a: Operand, b: Operand) -> Operand {
        let opcode = match cond {
            Cond::Slt => op::SMIN,
            Cond::Sgt => op::SMAX,
            Cond::Ult => op::UMIN,
            _ => op::UMAX,
        };
        if let Some(result) = self.try_native(opcode, ty, [a, b]) {
            return result;
        } else if self.packing(ty).is_some() {
            let first = self.compare(cond, ty, a, b);
            return self.select_lanes(ty, first, a, b);
        }
        self.map_lanes(ty, [(ty, a), (ty, b)], |builder, [a, b]| {
            let first = builder.compare(cond, ty.lane(), a, b);
            builder.select(ty.lane(), first, a, b)
        })
    }

    /// The magnitude of a signed scalar, and whether it was negative.
    pub fn magnitude(&mut self, ty: LowType, value: Operand) -> (Operand, Operand) {
        let negated = self.negate(ty, value);
        let negative = self.compare_with(Cond::Slt, ty, value, 0);
        (self.select(ty, negative, negated, value), negative)
    }

    /// The operation in one instruction for each register, if the rules allow it and the type is
    /// a packed vector or fills its register.
    pub fn try_native<const N: usize>(
        &mut self,
        opcode: Opcode,
        ty: LowType,
        uses: [Operand; N],
    ) -> Option<Operand> {
        let legal = |register| self.rules.is_legal(opcode, register) && !self.is_abstract;
        match self.form(ty) {
            Form::Register(register)
                if legal(register) && (ty.exact() == Some(register) || register.is_vector()) =>
            {
                Some(self.define(opcode, register as u16, uses))
            }
            Form::Pieces(piece, count) if legal(piece) => Some(self.collect(count, |b, at| {
                b.define(opcode, piece as u16, uses.map(|value| b.member(value, at)))
            })),
            _ => None,
        }
    }
}
