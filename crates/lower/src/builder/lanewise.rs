//! Arithmetic on vectors: a register at a time where the rules allow it, from other operations on
//! registers where those are cheap, and otherwise a lane at a time.

use ir::BinaryOp::{self, AShr, Add, And, LShr, Mul, Or, Shl, Sub, Xor};
use ir::CastOp;
use mir::{Cond, LowType, Opcode, Operand, Ty, op};

use super::integer::opcode_of;
use super::vector::Packing;
use super::word::sign_extend;
use super::{Builder, Count};

/// The upper half of each of two 64-bit lanes.
const UPPER_HALVES: u128 = 0xffff_ffff_0000_0000_ffff_ffff_0000_0000;

impl Builder<'_> {
    pub(super) fn vector_binary(
        &mut self,
        operation: BinaryOp,
        ty: LowType,
        a: Operand,
        b: Operand,
    ) -> Operand {
        let opcode = opcode_of(operation).0;
        let [is_a_known, is_b_known] = [a, b].map(|value| self.is_constant_vector(value));
        let commutes = matches!(operation, Add | Mul | And | Or | Xor);
        let (a, b) = if is_a_known && commutes { (b, a) } else { (a, b) };
        let native = self.packing(ty).and_then(|packing| match operation {
            _ if ty.float.is_some() => self.try_native(opcode, ty, [a, b]),
            _ if is_a_known && is_b_known => None,
            Add | Sub | Or | Xor if b == Operand::ZERO => Some(a),
            _ if ty.bits == 1 => self.combine_masks(opcode, ty, [a, b]),
            Shl | LShr | AShr => Some(self.shift_lanes(operation, ty, packing, a, b)),
            Mul => self.multiply_lanes(ty, a, b),
            Add | Sub | And | Or | Xor => self.try_native(opcode, ty, [a, b]),
            _ => self.divide_lanes(operation, ty, a, b),
        });
        native.unwrap_or_else(|| {
            self.map_lanes(ty, [(ty, a), (ty, b)], |builder, [a, b]| {
                builder.binary(operation, ty.lane(), a, b)
            })
        })
    }

    fn is_constant_vector(&self, value: Operand) -> bool {
        value.is_constant()
            || self.members(value).iter().map(|piece| piece.is_constant()).min() == Some(true)
    }

    /// The constant that every lane of a vector in registers holds, zero-extended.
    fn uniform_constant(&self, ty: LowType, value: Operand) -> Option<u64> {
        let each = 128 / ty.bits;
        let lane = |at: u32| {
            let bits = self.function.constant(self.piece(value, at / each))?;
            Some((bits >> (at % each * ty.bits)) as u64 & u64::MAX >> (64 - ty.bits))
        };
        lane(0).filter(|&first| (1..ty.lanes.into()).all(|at| lane(at) == Some(first)))
    }

    fn shift_lanes(
        &mut self,
        operation: BinaryOp,
        ty: LowType,
        Packing { piece, .. }: Packing,
        a: Operand,
        by: Operand,
    ) -> Operand {
        let (opcode, by_lane) = match operation {
            Shl => (op::SHL, op::SHL_LANES),
            LShr => (op::LSHR, op::LSHR_LANES),
            _ => (op::ASHR, op::ASHR_LANES),
        };
        let known = self.uniform_constant(ty, by).map(|amount| amount.min(ty.bits.into()) as u32);
        if operation == AShr && !self.rules.is_legal(opcode, piece) {
            if known == Some(ty.bits - 1) {
                let negative = self.compare_with(Cond::Slt, ty, a, 0);
                return self.mask_as(ty.with_int(1), ty.bits, negative);
            }
            // Flipping the sign where it has come to lie, and taking it away, extends it.
            let top = self.single_bit(ty, ty.bits - 1);
            let [shifted, sign] = [a, top].map(|value| self.binary(LShr, ty, value, by));
            let flipped = self.binary(Xor, ty, shifted, sign);
            return self.binary(Sub, ty, flipped, sign);
        } else if let Some(amount) = known {
            return self.map_pieces([a], |b, [a]| b.shift_register(opcode, piece, a, amount));
        }
        let first = self.piece(by, 0);
        let splat = self.defined_by(first, op::SPLAT).filter(|inst| inst.ty() == piece);
        if let Some(splat) = splat.filter(|_| self.members(by).iter().all(|&it| it == first))
            && piece != Ty::V16S8
        {
            let amount = self.zero_extend(Ty::S32, splat.operands[1], ty.bits.min(32));
            return self.map_pieces([a], |b, [a]| b.define(opcode, piece as u16, [a, amount]));
        }
        if operation == Shl && ty.bits <= 32 && self.is_constant_vector(by) {
            let one = self.int(ty, 1);
            let factors = self.binary(Shl, ty, one, by);
            return self.binary(Mul, ty, a, factors);
        }
        self.try_native(by_lane, ty, [a, by]).unwrap_or_else(|| {
            (0..ty.bits.ilog2()).fold(a, |value, power| {
                let bit = self.binary_by(And, ty, by, 1 << power);
                let is_clear = self.compare_with(Cond::Eq, ty, bit, 0);
                let shifted = self.binary_by(operation, ty, value, 1 << power);
                self.select_lanes(ty, is_clear, value, shifted)
            })
        })
    }

    fn shift_register(&mut self, opcode: Opcode, piece: Ty, value: Operand, by: u32) -> Operand {
        let inner = self.defined_by(value, opcode).filter(|inst| inst.ty() == piece);
        let inner = inner.and_then(|inst| {
            Some((inst.operands[1], self.function.signed(inst.operands[2], Ty::S32)? as u32))
        });
        let (value, by) = inner.map_or((value, by), |(value, earlier)| (value, earlier + by));
        let last = piece.lane_bits() - 1;
        match by {
            0 => value,
            _ if by > last && opcode != op::ASHR => Operand::ZERO,
            _ => self.define(opcode, piece as u16, [value, Operand::small(by.min(last) as i16)]),
        }
    }

    fn multiply_lanes(&mut self, ty: LowType, a: Operand, b: Operand) -> Option<Operand> {
        if let Some(factor) = self.uniform_constant(ty, b).filter(|it| it.is_power_of_two()) {
            return Some(self.binary_by(Shl, ty, a, factor.ilog2().into()));
        }
        let mut pieces = self.spread(a).into_iter().chain(self.spread(b));
        if ty.bits == 64
            && pieces.all(|piece| self.has_empty_upper_halves(piece))
            && let Some(product) = self.try_native(op::UMUL_HALVES, ty, [a, b])
        {
            return Some(product);
        }
        if ty.bits > 8 || self.rules.is_legal(op::MUL, Ty::V16S8) {
            return self.try_native(op::MUL, ty, [a, b]);
        }
        // The even and the odd bytes are multiplied in turn, as pairs.
        let pairs = LowType::from(Ty::V8S16);
        Some(self.map_pieces([a, b], |builder, [a, b]| {
            let even = builder.binary(Mul, pairs, a, b);
            let even = builder.binary_by(And, pairs, even, 0xff);
            let a = builder.binary_by(LShr, pairs, a, 8);
            let b = builder.binary_by(And, pairs, b, 0xff00);
            let odd = builder.binary(Mul, pairs, a, b);
            builder.binary(Or, pairs, even, odd)
        }))
    }

    /// Whether both 64-bit lanes of a register are known to be below 2<sup>32</sup>.
    fn has_empty_upper_halves(&self, register: Operand) -> bool {
        let is_small = |it| self.function.constant(it).is_some_and(|bits| bits & UPPER_HALVES == 0);
        is_small(register)
            || self.definition(register).is_some_and(|inst| match inst.opcode {
                op::AND => is_small(inst.operands[2]),
                op::WIDEN_ZERO => inst.ty() == Ty::V2S64,
                op::LSHR if inst.ty() == Ty::V2S64 => {
                    self.function.signed(inst.operands[2], Ty::S32) >= Some(32)
                }
                _ => false,
            })
    }

    /// Division by one constant, as a multiplication of the magnitudes by its reciprocal.
    fn divide_lanes(
        &mut self,
        operation: BinaryOp,
        ty: LowType,
        a: Operand,
        b: Operand,
    ) -> Option<Operand> {
        let divisor = self.uniform_constant(ty, b).filter(|&it| it != 0 && ty.bits <= 32)?;
        let quotient = if matches!(operation, BinaryOp::SDiv | BinaryOp::SRem) {
            let divisor = sign_extend(divisor as i64, ty.bits);
            let magnitude = self.absolute(ty, a);
            let quotient = self.divide_lanes_by(ty, magnitude, divisor.unsigned_abs(), ty.bits - 1);
            let sign = self.binary_by(AShr, ty, a, (ty.bits - 1).into());
            let sign = self.binary_by(Xor, ty, sign, divisor >> 63);
            let flipped = self.binary(Xor, ty, quotient, sign);
            self.binary(Sub, ty, flipped, sign)
        } else {
            self.divide_lanes_by(ty, a, divisor, ty.bits)
        };
        if matches!(operation, BinaryOp::SDiv | BinaryOp::UDiv) {
            return Some(quotient);
        }
        let whole = self.binary(Mul, ty, quotient, b);
        Some(self.binary(Sub, ty, a, whole))
    }

    /// No lane of `a` is above two to the power of `bits`.
    fn divide_lanes_by(&mut self, ty: LowType, a: Operand, divisor: u64, bits: u32) -> Operand {
        let mut high = a;
        if !divisor.is_power_of_two() {
            let (multiplier, is_exact) = match bits < ty.bits {
                true => ((1 << (ty.bits + divisor.ilog2())) / u128::from(divisor) + 1, true),
                false => super::divide::reciprocal(ty.bits, divisor.into()),
            };
            let multiplier = self.int(ty, multiplier as i64);
            high = self.try_native(op::UMUL_HIGH, ty, [a, multiplier]).unwrap_or_else(|| {
                let wide = ty.with_int(2 * ty.bits);
                let [a, b] = [a, multiplier].map(|value| self.cast(CastOp::ZExt, ty, wide, value));
                let product = self.binary(Mul, wide, a, b);
                let high = self.binary_by(LShr, wide, product, ty.bits.into());
                self.cast(CastOp::Trunc, wide, ty, high)
            });
            if !is_exact {
                let difference = self.binary(Sub, ty, a, high);
                let half = self.binary_by(LShr, ty, difference, 1);
                high = self.binary(Add, ty, half, high);
            }
        }
        self.binary_by(LShr, ty, high, divisor.ilog2().into())
    }

    /// The magnitude of a signed scalar, or of each lane of a vector in registers.
    pub fn absolute(&mut self, ty: LowType, value: Operand) -> Operand {
        if !ty.is_vector() {
            return self.magnitude(ty, value).0;
        }
        self.try_native(op::ABS, ty, [value]).unwrap_or_else(|| {
            let sign = self.binary_by(AShr, ty, value, (ty.bits - 1).into());
            let flipped = self.binary(Xor, ty, value, sign);
            self.binary(Sub, ty, flipped, sign)
        })
    }

    /// The bytes of a vector in registers.
    fn as_bytes(ty: LowType) -> Option<LowType> {
        Some(LowType::I8.with_lanes(ty.store_bytes().try_into().ok()?))
    }

    /// Counts in each byte, and then adds neighbours up.
    pub(super) fn count_ones_in_lanes(&mut self, ty: LowType, value: Operand) -> Option<Operand> {
        let bytes = Self::as_bytes(ty).filter(|_| ty.bits > 8)?;
        let counts = self.count(Count::Ones, bytes, value);
        let sums = (3..ty.bits.ilog2()).fold(counts, |sums, power| {
            let raised = self.binary_by(Shl, ty, sums, 1 << power);
            self.binary(Add, ty, sums, raised)
        });
        Some(self.binary_by(LShr, ty, sums, (ty.bits - 8).into()))
    }

    pub(super) fn reverse_bytes_in_lanes(&mut self, ty: LowType, value: Operand) -> Operand {
        let last = (ty.bits / 8 - 1) as u8;
        self.map_pieces([value], |b, [piece]| {
            b.gather_bytes(std::array::from_fn(|at| Some((piece, at as u8 ^ last))))
        })
    }

    /// Combines the integer lanes of a vector by `ADD`, `MUL`, a bitwise operation or an extreme.
    pub fn reduce_lanes(&mut self, opcode: Opcode, mut ty: LowType, mut value: Operand) -> Operand {
        let combine = |b: &mut Self, ty, x, y| match opcode {
            op::SMIN => b.extreme(Cond::Slt, ty, x, y),
            op::SMAX => b.extreme(Cond::Sgt, ty, x, y),
            op::UMIN => b.extreme(Cond::Ult, ty, x, y),
            op::UMAX => b.extreme(Cond::Ugt, ty, x, y),
            op::MUL => b.binary(Mul, ty, x, y),
            op::AND => b.binary(And, ty, x, y),
            op::OR => b.binary(Or, ty, x, y),
            op::XOR => b.binary(Xor, ty, x, y),
            _ => b.binary(Add, ty, x, y),
        };
        let piece = match self.packing(ty) {
            Some(_) if ty.bits == 1 => return self.reduce_mask(opcode, ty, value),
            Some(packing) if ty.lanes.is_power_of_two() => packing.piece,
            _ => {
                let lanes = self.lanes(ty, value);
                return lanes[1..].iter().fold(lanes[0], |x, &y| combine(self, ty.lane(), x, y));
            }
        };
        let is_native = self.rules.is_legal(op::REDUCE, piece)
            && !matches!(opcode, op::MUL | op::AND | op::OR | op::XOR);
        while ty.lanes > 2 {
            if is_native && matches!(ty.total_bits(), 64 | 128) {
                let uses = [opcode.index() as i32, ty.store_bytes() as i32].map(Operand::raw);
                let result = self.define(op::REDUCE, piece as u16, [value, uses[0], uses[1]]);
                return self.lane(ty, result, 0);
            }
            let lanes: Vec<_> = (0..ty.lanes.into()).map(Some).collect();
            let (low, high) = lanes.split_at(lanes.len() / 2);
            let [low, high] = [low, high].map(|half| self.shuffle(ty, [value; 2], half));
            ty.lanes /= 2;
            value = combine(self, ty, low, high);
        }
        if ty.bits == 64 && opcode != op::ADD {
            let [x, y] = [0, 1].map(|at| self.lane(ty, value, at));
            return combine(self, ty.lane(), x, y);
        }
        let second = self.shuffle(ty, [value; 2], &[Some(1), None]);
        let both = combine(self, ty, value, second);
        self.lane(ty, both, 0)
    }

    fn reduce_mask(&mut self, opcode: Opcode, ty: LowType, mask: Operand) -> Operand {
        let (int, bits) = (LowType::int(ty.lanes.into()), self.mask_to_bits(ty, mask));
        match opcode {
            op::AND | op::MUL | op::UMIN | op::SMAX => self.compare_with(Cond::Eq, int, bits, -1),
            op::OR | op::UMAX | op::SMIN => self.compare_with(Cond::Ne, int, bits, 0),
            _ => {
                let count = self.count(Count::Ones, int, bits);
                self.cast(CastOp::Trunc, int, LowType::I1, count)
            }
        }
    }
}
