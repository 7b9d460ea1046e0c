//! Arithmetic on vectors: a register at a time where the rules allow it, from other operations on
//! registers where those are cheap, and otherwise a lane at a time.

use ir::BinaryOp::{self, AShr, Add, And, LShr, Mul, Or, Shl, Sub, Xor};
use ir::CastOp;
use mir::generic::{Binary, Reduce, Unary};
use mir::{Cond, LowType, Opcode, Operand, Ty, op};

use crate::Builder;
use crate::builder::{Packing, sign_extend};
use crate::legalize::Count;
use crate::legalize::integers::{self, divide, opcode_of};
use crate::legalize::vectors::{bytes, casts, halves, masks, shuffle};

pub(crate) fn binary(
    builder: &mut Builder,
    operation: BinaryOp,
    ty: LowType,
    a: Operand,
    b: Operand,
) -> Operand {
    let opcode = opcode_of(operation).0;
    let [is_a_known, is_b_known] = [a, b].map(|value| is_constant_vector(builder, value));
    let commutes = matches!(operation, Add | Mul | And | Or | Xor);
    let (a, b) = if is_a_known && commutes { (b, a) } else { (a, b) };
    let native = builder.packing(ty).and_then(|packing| match operation {
        _ if ty.float.is_some() => (builder.try_native(opcode, ty, [a, b]))
            .or_else(|| casts::by_way_of_singles(builder, operation, ty, [a, b])),
        _ if is_a_known && is_b_known => None,
        Add | Sub | Or | Xor if b == Operand::ZERO => Some(a),
        _ if ty.bits == 1 => masks::combine_masks(builder, opcode, ty, [a, b]),
        Shl | LShr | AShr => Some(shift_lanes(builder, operation, ty, packing, a, b)),
        Mul => multiply_lanes(builder, ty, a, b),
        Add | Sub | And | Or | Xor => builder.try_native(opcode, ty, [a, b]),
        _ => divide_lanes(builder, operation, ty, a, b),
    });
    native.unwrap_or_else(|| {
        builder.map_lanes(ty, [(ty, a), (ty, b)], |builder, [a, b]| {
            builder.binary(operation, ty.lane(), a, b)
        })
    })
}

fn is_constant_vector(b: &Builder, value: Operand) -> bool {
    value.is_constant()
        || b.members(value).iter().map(|piece| piece.is_constant()).min() == Some(true)
}

/// The constant that every lane of a vector in registers holds, zero-extended.
pub fn uniform_constant(b: &Builder, ty: LowType, value: Operand) -> Option<u64> {
    let (each, width) = (b.packing(ty)?.piece.bytes() as usize, ty.bits as usize / 8);
    let (mut first, mut left) = (None, ty.store_bytes() as usize);
    for piece in b.spread(value) {
        for lane in b.function.constants.bytes(piece, left.min(each))?.chunks(width.max(1)) {
            let lane = lane.iter().rev().fold(0, |lane, &byte| lane << 8 | u64::from(byte));
            if *first.get_or_insert(lane) != lane {
                return None;
            }
        }
        left = left.saturating_sub(each);
    }
    first
}

fn shift_lanes(
    b: &mut Builder,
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
    let known = uniform_constant(b, ty, by).map(|amount| amount.min(ty.bits.into()) as u32);
    if operation == AShr && b.rules.legal_part(opcode, piece).is_none() {
        if known == Some(ty.bits - 1) {
            let negative = b.compare_with(Cond::Slt, ty, a, 0);
            return masks::mask_as(b, ty.with_int(1), ty.bits, negative);
        }
        // Flipping the sign where it has come to lie, and taking it away, extends it.
        let top = b.single_bit(ty, ty.bits - 1);
        let [shifted, sign] = [a, top].map(|value| b.binary(LShr, ty, value, by));
        let flipped = b.binary(Xor, ty, shifted, sign);
        return b.binary(Sub, ty, flipped, sign);
    } else if let Some(amount) = known {
        return each_part(b, opcode, piece, a, &|b, part, [a]| {
            shift_register(b, opcode, part, a, amount)
        });
    }
    let first = b.piece(by, 0);
    let splat = b.defined_by::<Unary>(first, op::SPLAT).filter(|splat| splat.ty == piece);
    if let Some(splat) = splat.filter(|_| b.members(by).iter().all(|&it| it == first))
        && ty.bits > 8
    {
        let amount = b.zero_extend(Ty::S32, splat.value, ty.bits.min(32));
        return each_part(b, opcode, piece, a, &|b, part, [a]| b.define(opcode, part, [a, amount]));
    }
    if operation == Shl && ty.bits <= 32 && is_constant_vector(b, by) {
        let one = b.int(ty, 1);
        let factors = b.binary(Shl, ty, one, by);
        return b.binary(Mul, ty, a, factors);
    }
    b.try_native(by_lane, ty, [a, by]).unwrap_or_else(|| {
        (0..ty.bits.ilog2()).fold(a, |value, power| {
            let bit = b.binary_by(And, ty, by, 1 << power);
            let is_clear = b.compare_with(Cond::Eq, ty, bit, 0);
            let shifted = b.binary_by(operation, ty, value, 1 << power);
            masks::select_lanes(b, ty, is_clear, value, shifted)
        })
    })
}

/// Runs `work` on each part of a vector's registers on which `opcode` is legal.
fn each_part(
    b: &mut Builder,
    opcode: Opcode,
    piece: Ty,
    value: Operand,
    work: &dyn Fn(&mut Builder, Ty, [Operand; 1]) -> Operand,
) -> Operand {
    b.map_pieces([value], |b, value| halves::in_legal_parts(b, opcode, piece, value, work))
}

/// Rotates each lane to the right, if that takes one instruction for each register.
pub(crate) fn rotate_lanes(
    b: &mut Builder,
    ty: LowType,
    value: Operand,
    by: Operand,
) -> Option<Operand> {
    let piece = b.packing(ty)?.piece;
    let known = uniform_constant(b, ty, by).map(|by| by % u64::from(ty.bits));
    match known.filter(|_| b.rules.legal_part(op::ROTATE_RIGHT, piece).is_some()) {
        Some(0) => Some(value),
        Some(by) => Some(each_part(b, op::ROTATE_RIGHT, piece, value, &|b, part, [value]| {
            b.define(op::ROTATE_RIGHT, part, [value, Operand::small(by as i16)])
        })),
        None => b.try_native(op::ROTATE_LANES, ty, [value, by]),
    }
}

fn shift_register(b: &mut Builder, opcode: Opcode, piece: Ty, value: Operand, by: u32) -> Operand {
    let inner = b.defined_by::<Binary>(value, opcode).filter(|shift| shift.ty == piece);
    let inner =
        inner.and_then(|shift| Some((shift.a, b.function.signed(shift.b, Ty::S32)? as u32)));
    let (value, by) = inner.map_or((value, by), |(value, earlier)| (value, earlier + by));
    let last = piece.lane_bits() - 1;
    match by {
        0 => value,
        _ if by > last && opcode != op::ASHR => Operand::ZERO,
        _ => b.define(opcode, piece, [value, Operand::small(by.min(last) as i16)]),
    }
}

fn multiply_lanes(builder: &mut Builder, ty: LowType, a: Operand, b: Operand) -> Option<Operand> {
    if let Some(factor) = uniform_constant(builder, ty, b).filter(|it| it.is_power_of_two()) {
        return Some(builder.binary_by(Shl, ty, a, factor.ilog2().into()));
    }
    let piece = builder.packing(ty)?.piece;
    let mut pieces = builder.spread(a).into_iter().chain(builder.spread(b));
    if ty.bits == 64
        && pieces.all(|register| has_empty_upper_halves(builder, piece, register))
        && let Some(product) = builder.try_native(op::UMUL_HALVES, ty, [a, b])
    {
        return Some(product);
    }
    if ty.bits > 8 || builder.rules.legal_part(op::MUL, piece).is_some() {
        return builder.try_native(op::MUL, ty, [a, b]);
    }
    // The even and the odd bytes are multiplied in turn, as pairs.
    let pairs = LowType::from(Ty::V8S16.with_bits(piece.bits()));
    Some(builder.map_pieces([a, b], |builder, [a, b]| {
        let even = builder.binary(Mul, pairs, a, b);
        let even = builder.binary_by(And, pairs, even, 0xff);
        let a = builder.binary_by(LShr, pairs, a, 8);
        let b = builder.binary_by(And, pairs, b, 0xff00);
        let odd = builder.binary(Mul, pairs, a, b);
        builder.binary(Or, pairs, even, odd)
    }))
}

/// Whether each 64-bit lane of a register is known to be below 2<sup>32</sup>.
fn has_empty_upper_halves(b: &Builder, piece: Ty, register: Operand) -> bool {
    let is_small = |it| {
        let bytes = b.function.constants.bytes(it, piece.bytes() as usize);
        bytes.is_some_and(|bytes| bytes.chunks(8).all(|lane| lane[4..] == [0; 4]))
    };
    is_small(register)
        || b.definition(register).is_some_and(|inst| match inst.opcode {
            op::AND => is_small(inst.parts::<Binary>().b),
            op::WIDEN_ZERO | op::ZEXT_LANES => inst.ty().lane_bits() == 64,
            op::LSHR if inst.ty().lane_bits() == 64 => {
                b.function.signed(inst.parts::<Binary>().b, Ty::S32) >= Some(32)
            }
            _ => false,
        })
}

/// Division by one constant, as a multiplication of the magnitudes by its reciprocal.
fn divide_lanes(
    builder: &mut Builder,
    operation: BinaryOp,
    ty: LowType,
    a: Operand,
    b: Operand,
) -> Option<Operand> {
    let divisor = uniform_constant(builder, ty, b).filter(|&it| it != 0 && ty.bits <= 32)?;
    let quotient = if matches!(operation, BinaryOp::SDiv | BinaryOp::SRem) {
        let divisor = sign_extend(divisor as i64, ty.bits);
        let magnitude = absolute(builder, ty, a);
        let quotient = divide_lanes_by(builder, ty, magnitude, divisor.unsigned_abs(), ty.bits - 1);
        let sign = builder.binary_by(AShr, ty, a, (ty.bits - 1).into());
        let sign = builder.binary_by(Xor, ty, sign, divisor >> 63);
        let flipped = builder.binary(Xor, ty, quotient, sign);
        builder.binary(Sub, ty, flipped, sign)
    } else {
        divide_lanes_by(builder, ty, a, divisor, ty.bits)
    };
    if matches!(operation, BinaryOp::SDiv | BinaryOp::UDiv) {
        return Some(quotient);
    }
    let whole = builder.binary(Mul, ty, quotient, b);
    Some(builder.binary(Sub, ty, a, whole))
}

/// No lane of `a` is above two to the power of `bits`.
fn divide_lanes_by(
    builder: &mut Builder,
    ty: LowType,
    a: Operand,
    divisor: u64,
    bits: u32,
) -> Operand {
    let mut high = a;
    if !divisor.is_power_of_two() {
        let (multiplier, is_exact) = match bits < ty.bits {
            true => ((1 << (ty.bits + divisor.ilog2())) / u128::from(divisor) + 1, true),
            false => divide::reciprocal(ty.bits, divisor.into()),
        };
        let multiplier = builder.int(ty, multiplier as i64);
        high = builder.try_native(op::UMUL_HIGH, ty, [a, multiplier]).unwrap_or_else(|| {
            let wide = ty.with_int(2 * ty.bits);
            let [a, b] = [a, multiplier].map(|value| builder.cast(CastOp::ZExt, ty, wide, value));
            let product = builder.binary(Mul, wide, a, b);
            let high = builder.binary_by(LShr, wide, product, ty.bits.into());
            builder.cast(CastOp::Trunc, wide, ty, high)
        });
        if !is_exact {
            let difference = builder.binary(Sub, ty, a, high);
            let half = builder.binary_by(LShr, ty, difference, 1);
            high = builder.binary(Add, ty, half, high);
        }
    }
    builder.binary_by(LShr, ty, high, divisor.ilog2().into())
}

/// The magnitude of a signed scalar, or of each lane of a vector in registers.
pub fn absolute(b: &mut Builder, ty: LowType, value: Operand) -> Operand {
    if !ty.is_vector() {
        return integers::magnitude(b, ty, value).0;
    }
    b.try_native(op::ABS, ty, [value]).unwrap_or_else(|| {
        let sign = b.binary_by(AShr, ty, value, (ty.bits - 1).into());
        let flipped = b.binary(Xor, ty, value, sign);
        b.binary(Sub, ty, flipped, sign)
    })
}

/// The bytes of a vector in registers.
fn as_bytes(ty: LowType) -> Option<LowType> {
    Some(LowType::I8.with_lanes(ty.store_bytes().try_into().ok()?))
}

/// Counts in each byte, and then adds neighbours up.
pub(crate) fn count_ones_in_lanes(b: &mut Builder, ty: LowType, value: Operand) -> Option<Operand> {
    let bytes = as_bytes(ty).filter(|_| ty.bits > 8)?;
    let counts = b.count(Count::Ones, bytes, value);
    let sums = (3..ty.bits.ilog2()).fold(counts, |sums, power| {
        let raised = b.binary_by(Shl, ty, sums, 1 << power);
        b.binary(Add, ty, sums, raised)
    });
    Some(b.binary_by(LShr, ty, sums, (ty.bits - 8).into()))
}

pub(crate) fn reverse_bytes_in_lanes(b: &mut Builder, ty: LowType, value: Operand) -> Operand {
    let last = (ty.bits / 8 - 1) as u8;
    let width = b.packing(ty).map_or(0, |packing| packing.piece.bytes());
    b.map_pieces([value], |b, [piece]| {
        bytes::gather_with(b, width, |at| Some((piece, at as u8 ^ last)))
    })
}

pub(crate) fn reduce_lanes(
    b: &mut Builder,
    opcode: Opcode,
    mut ty: LowType,
    mut value: Operand,
) -> Operand {
    let combine = |b: &mut Builder, ty, x, y| match opcode {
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
    match b.packing(ty) {
        Some(_) if ty.bits == 1 => return reduce_mask(b, opcode, ty, value),
        Some(_) if ty.lanes.is_power_of_two() => {}
        _ => {
            let lanes = b.lanes(ty, value);
            return lanes[1..].iter().fold(lanes[0], |x, &y| combine(b, ty.lane(), x, y));
        }
    }
    while ty.lanes > 2 {
        if let Some(Packing { piece, .. }) = b.packing(ty)
            && b.rules.is_legal(op::REDUCE, piece)
            && !matches!(opcode, op::MUL | op::AND | op::OR | op::XOR)
            && matches!(ty.total_bits(), 64 | 128)
        {
            let bytes = ty.store_bytes();
            let result = b.define_by(piece, |result| Reduce {
                ty: piece,
                result,
                vector: value,
                by: opcode,
                bytes,
            });
            return b.lane(ty, result, 0);
        }
        let lanes: Vec<_> = (0..ty.lanes.into()).map(Some).collect();
        let (low, high) = lanes.split_at(lanes.len() / 2);
        let [low, high] = [low, high].map(|half| shuffle::shuffle(b, ty, [value; 2], half));
        ty.lanes /= 2;
        value = combine(b, ty, low, high);
    }
    if ty.bits == 64 && opcode != op::ADD {
        let [x, y] = [0, 1].map(|at| b.lane(ty, value, at));
        return combine(b, ty.lane(), x, y);
    }
    let second = shuffle::shuffle(b, ty, [value; 2], &[Some(1), None]);
    let both = combine(b, ty, value, second);
    b.lane(ty, both, 0)
}

fn reduce_mask(b: &mut Builder, opcode: Opcode, ty: LowType, mask: Operand) -> Operand {
    let (int, bits) = (LowType::int(ty.lanes.into()), masks::mask_to_bits(b, ty, mask));
    match opcode {
        op::AND | op::MUL | op::UMIN | op::SMAX => b.compare_with(Cond::Eq, int, bits, -1),
        op::OR | op::UMAX | op::SMIN => b.compare_with(Cond::Ne, int, bits, 0),
        _ => {
            let count = b.count(Count::Ones, int, bits);
            b.cast(CastOp::Trunc, int, LowType::I1, count)
        }
    }
}
