//! A kernel has no runtime library, so the routines that lowering would call are built in place.

use ir::BinaryOp::{Add, And, FAdd, FDiv, FMul, FSub, LShr, Mul, Or, Shl, Sub, Xor};
use ir::CastOp::{FpExt, FpToSi, FpToUi, SiToFp, UiToFp};
use ir::{Align, BinaryOp, Error};
use lower::abi::Extension;
use lower::legalize::floats::arithmetic;
use lower::legalize::memory::copy;
use lower::{Builder, Count, Memory};
use mir::{Cond, LowType, Operand, Ty, op};

use crate::inst::Op;
use crate::special::Special;

const I32: LowType = LowType::I32;
const I64: LowType = LowType::I64;
const F32: LowType = LowType::F32;
const F64: LowType = LowType::F64;

pub fn build(
    b: &mut Builder,
    name: &'static str,
    result: Option<LowType>,
    arguments: &[(LowType, Operand)],
) -> Operand {
    let [x, y, z] = std::array::from_fn(|at| arguments.get(at).map_or(Operand::NONE, |it| it.1));
    let (from, ty) = (arguments.first().map_or(I32, |it| it.0), result.unwrap_or(I32));
    match name {
        "__udivsi3" | "__udivdi3" => divide(b, ty, x, y)[0],
        "__umodsi3" | "__umoddi3" => divide(b, ty, x, y)[1],
        "__divsi3" | "__divdi3" => divide_signed(b, ty, x, y)[0],
        "__modsi3" | "__moddi3" => divide_signed(b, ty, x, y)[1],
        "__floatundidf" => wide_to_double(b, UiToFp, x),
        "__floatdidf" => wide_to_double(b, SiToFp, x),
        "__floatundisf" => wide_to_single(b, x),
        "__floatdisf" => {
            let (size, sign) = magnitude(b, I64, x);
            let (size, sign) = (wide_to_single(b, size), b.bitcast(I32, F32, sign));
            arithmetic::copy_sign(b, F32, size, sign)
        }
        "__fixunssfdi" | "__fixunsdfdi" => float_to_wide(b, FpToUi, from, x),
        "__fixsfdi" | "__fixdfdi" => float_to_wide(b, FpToSi, from, x),
        "__extendhfsf2" => machine(b, Op::VCvtF32F16, [x]),
        "__truncsfhf2" => machine(b, Op::VCvtF16F32, [x]),
        "sqrtf" => single_root(b, x),
        "sqrt" => double_root(b, x),
        "ldexpf" => machine(b, Op::VLdexpF32, [x, y]),
        "ldexp" => machine(b, Op::VLdexpF64, [x, y]),
        "frexpf" | "frexp" => {
            let [exponent, fraction] = match ty {
                F32 => [Op::VFrexpExpF32, Op::VFrexpMantF32],
                _ => [Op::VFrexpExpF64, Op::VFrexpMantF64],
            }
            .map(|op| machine(b, op, [x]));
            b.store(I32, exponent, y, 0, Memory::aligned(Align::covering(4)));
            fraction
        }
        "nearbyintf" | "nearbyint" | "roundevenf" | "roundeven" => native(b, op::FRINT, ty, [x]),
        "roundf" | "round" => round(b, ty, x),
        "exp2f" => power_of_two(b, x),
        "log2f" => logarithm(b, x),
        "memcpy" => copy(b, x, y, z, false),
        "memmove" => copy(b, x, y, z, true),
        "memset" => fill(b, x, y, z),
        _ => {
            let error = Error::new(format!("this needs the routine `{name}`, which AMDGPU lacks"));
            b.fail(error.with_help("link the device libraries into the module, and call those"));
            result.map_or(Operand::NONE, |ty| b.zero(ty))
        }
    }
}

pub fn machine<const N: usize>(b: &mut Builder, op: Op, sources: [Operand; N]) -> Operand {
    let ty = match op.row().types.first() {
        Some(b'f') => Ty::F32,
        Some(b'd') => Ty::F64,
        _ => Ty::S32,
    };
    Special::Machine(op).define(b, ty, &sources)
}

fn native<const N: usize>(
    b: &mut Builder,
    opcode: mir::Opcode,
    ty: LowType,
    sources: [Operand; N],
) -> Operand {
    b.define(opcode, if ty == F32 { Ty::F32 } else { Ty::F64 }, sources)
}

fn float(b: &mut Builder, ty: LowType, value: f64) -> Operand {
    b.constant(ty, &[if ty == F32 { (value as f32).to_bits().into() } else { value.to_bits() }])
}

fn float_by(b: &mut Builder, operation: BinaryOp, ty: LowType, x: Operand, y: f64) -> Operand {
    let y = float(b, ty, y);
    b.binary(operation, ty, x, y)
}

/// `addend - x * y`, rounded once.
fn less_product(b: &mut Builder, ty: LowType, addend: Operand, x: Operand, y: Operand) -> Operand {
    let negated = b.float_negate(ty, x);
    native(b, op::FMA, ty, [negated, y, addend])
}

fn halves(b: &mut Builder, value: Operand) -> [Operand; 2] {
    [value, b.binary_by(LShr, I64, value, 32)].map(|it| b.resize(I64, I32, Extension::Any, it))
}

/// Also gives the sign, in every bit.
fn magnitude(b: &mut Builder, ty: LowType, value: Operand) -> (Operand, Operand) {
    let sign = b.binary_by(BinaryOp::AShr, ty, value, (ty.bits - 1).into());
    (with_sign(b, ty, value, sign), sign)
}

fn with_sign(b: &mut Builder, ty: LowType, value: Operand, sign: Operand) -> Operand {
    let flipped = b.binary(Xor, ty, value, sign);
    b.binary(Sub, ty, flipped, sign)
}

fn divide_signed(b: &mut Builder, ty: LowType, x: Operand, y: Operand) -> [Operand; 2] {
    let [(x, x_sign), (y, y_sign)] = [x, y].map(|value| magnitude(b, ty, value));
    let ([quotient, remainder], sign) = (divide(b, ty, x, y), b.binary(Xor, ty, x_sign, y_sign));
    [with_sign(b, ty, quotient, sign), with_sign(b, ty, remainder, x_sign)]
}

/// The quotient and the remainder, from an estimate that is never too large.
fn divide(b: &mut Builder, ty: LowType, x: Operand, y: Operand) -> [Operand; 2] {
    let (mut quotient, shortfall) =
        if ty == I32 { (estimate_word(b, x, y), 2) } else { (estimate_wide(b, x, y), 1) };
    let product = b.binary(Mul, ty, quotient, y);
    let mut remainder = b.binary(Sub, ty, x, product);
    for _ in 0..shortfall {
        let is_short = b.compare(Cond::Uge, ty, remainder, y);
        let (more, less) = (b.binary_by(Add, ty, quotient, 1), b.binary(Sub, ty, remainder, y));
        quotient = b.select(ty, is_short, more, quotient);
        remainder = b.select(ty, is_short, less, remainder);
    }
    [quotient, remainder]
}

/// Rodeheffer, "Software Integer Division": a reciprocal, improved by one step of Newton's.
fn estimate_word(b: &mut Builder, x: Operand, y: Operand) -> Operand {
    const NEARLY_2_TO_32: f64 = 4_294_966_784.0;
    let divisor = b.cast(UiToFp, I32, F32, y);
    let inverse = machine(b, Op::VRcpIflagF32, [divisor]);
    let scaled = float_by(b, FMul, F32, inverse, NEARLY_2_TO_32);
    let (inverse, negated) = (b.cast(FpToUi, F32, I32, scaled), b.negate(I32, y));
    let error = b.binary(Mul, I32, negated, inverse);
    let step = b.define(op::UMUL_HIGH, Ty::S32, [inverse, error]);
    let inverse = b.binary(Add, I32, inverse, step);
    b.define(op::UMUL_HIGH, Ty::S32, [x, inverse])
}

/// The reciprocal is too small by about 2^-48, which outweighs every rounding. So a first estimate
/// falls short by less than 2^18, and one of what is left then by at most one.
fn estimate_wide(b: &mut Builder, x: Operand, y: Operand) -> Operand {
    let (nearly_one, divisor) =
        (float(b, F64, 1.0 - 16.0 * f64::EPSILON), wide_to_double(b, UiToFp, y));
    let inverse = b.binary(FDiv, F64, nearly_one, divisor);
    let estimate = |b: &mut Builder, dividend| {
        let dividend = wide_to_double(b, UiToFp, dividend);
        b.binary(FMul, F64, dividend, inverse)
    };
    let first = estimate(b, x);
    let first = float_to_wide(b, FpToUi, F64, first);
    let product = b.binary(Mul, I64, first, y);
    let left = b.binary(Sub, I64, x, product);
    let second = estimate(b, left);
    let second = b.cast(FpToUi, F64, I32, second);
    let second = b.resize(I32, I64, Extension::Zero, second);
    b.binary(Add, I64, first, second)
}

const TWO_TO_32: f64 = 4_294_967_296.0;

fn wide_to_double(b: &mut Builder, cast: ir::CastOp, value: Operand) -> Operand {
    let [low, high] = halves(b, value);
    let terms =
        [b.cast(cast, I32, F64, high), float(b, F64, TWO_TO_32), b.cast(UiToFp, I32, F64, low)];
    native(b, op::FMA, F64, terms)
}

/// Converts the leading 32 bits, with a last one that says whether any follow.
fn wide_to_single(b: &mut Builder, value: Operand) -> Operand {
    let high = halves(b, value)[1];
    let zeros = b.count(Count::LeadingZeros, I32, high);
    let raised = b.binary(Shl, I64, value, zeros);
    let [rest, leading] = halves(b, raised);
    let any = b.extreme(Cond::Ult, I32, rest, Operand::ONE);
    let leading = b.binary(Or, I32, leading, any);
    let sources =
        [b.cast(UiToFp, I32, F32, leading), b.binary(Sub, I32, Operand::small(32), zeros)];
    machine(b, Op::VLdexpF32, sources)
}

fn float_to_wide(b: &mut Builder, cast: ir::CastOp, from: LowType, value: Operand) -> Operand {
    let value = b.cast(FpExt, from, F64, value);
    let whole = native(b, op::FTRUNC, F64, [value]);
    let scaled = float_by(b, FMul, F64, whole, 1.0 / TWO_TO_32);
    let (high, unit) = (native(b, op::FLOOR, F64, [scaled]), float(b, F64, TWO_TO_32));
    let low = less_product(b, F64, whole, high, unit);
    let words = [b.cast(FpToUi, F64, I32, low), b.cast(cast, F64, I32, high)];
    Special::Join.define(b, Ty::S64, &words)
}

/// `if_small` where `value` is below `bound`, and elsewhere `otherwise`.
fn below(
    b: &mut Builder,
    ty: LowType,
    (value, bound): (Operand, f64),
    if_small: i16,
    otherwise: i16,
) -> Operand {
    let bound = float(b, ty, bound);
    let is_small = b.compare(Cond::FOlt, ty, value, bound);
    b.select(I32, is_small, Operand::small(if_small), Operand::small(otherwise))
}

/// Zeros and positive infinity are their own roots, which the steps would lose.
fn unless_own_root(b: &mut Builder, ty: LowType, value: Operand, root: Operand) -> Operand {
    const ZEROS_AND_INFINITY: Operand = Operand::small(0x260);
    let op = if ty == F32 { Op::VClassF32 } else { Op::VClassF64 };
    let is_own = machine(b, op, [value, ZEROS_AND_INFINITY]);
    b.select(ty, is_own, value, root)
}

/// The instruction is within one unit, so the answer is its result or a neighbour of that.
fn single_root(b: &mut Builder, value: Operand) -> Operand {
    let scale = below(b, F32, (value, 2f64.powi(-96)), 32, 0);
    let scaled = machine(b, Op::VLdexpF32, [value, scale]);
    let near = machine(b, Op::VSqrtF32, [scaled]);
    let (bits, zero) = (b.bitcast(F32, I32, near), b.zero(F32));
    let root = [(-1, Cond::FOle), (1, Cond::FOgt)].into_iter().fold(near, |root, (step, cond)| {
        let neighbour = b.binary_by(Add, I32, bits, step);
        let neighbour = b.bitcast(I32, F32, neighbour);
        let error = less_product(b, F32, scaled, neighbour, near);
        let is_nearer = b.compare(cond, F32, error, zero);
        b.select(F32, is_nearer, neighbour, root)
    });
    let back = below(b, F32, (value, 2f64.powi(-96)), -16, 0);
    let root = machine(b, Op::VLdexpF32, [root, back]);
    unless_own_root(b, F32, value, root)
}

/// One of Goldschmidt's steps on the root and on half its reciprocal, and then two of Newton's.
fn double_root(b: &mut Builder, value: Operand) -> Operand {
    let scale = below(b, F64, (value, 2f64.powi(-767)), 256, 0);
    let scaled = machine(b, Op::VLdexpF64, [value, scale]);
    let inverse = machine(b, Op::VRsqF64, [scaled]);
    let (root, half_inverse) =
        (b.binary(FMul, F64, scaled, inverse), float_by(b, FMul, F64, inverse, 0.5));
    let half = float(b, F64, 0.5);
    let error = less_product(b, F64, half, half_inverse, root);
    let [mut root, half_inverse] =
        [root, half_inverse].map(|it| native(b, op::FMA, F64, [it, error, it]));
    for _ in 0..2 {
        let error = less_product(b, F64, scaled, root, root);
        root = native(b, op::FMA, F64, [error, half_inverse, root]);
    }
    let back = below(b, F64, (value, 2f64.powi(-767)), -128, 0);
    let root = machine(b, Op::VLdexpF64, [root, back]);
    unless_own_root(b, F64, value, root)
}

fn round(b: &mut Builder, ty: LowType, value: Operand) -> Operand {
    let whole = native(b, op::FTRUNC, ty, [value]);
    let rest = b.binary(FSub, ty, value, whole);
    let [rest, half, one, zero] =
        [arithmetic::absolute(b, ty, rest), float(b, ty, 0.5), float(b, ty, 1.0), b.zero(ty)];
    let goes_up = b.compare(Cond::FOge, ty, rest, half);
    let step = b.select(ty, goes_up, one, zero);
    let step = arithmetic::copy_sign(b, ty, step, value);
    b.binary(FAdd, ty, whole, step)
}

/// This instruction and the next know no subnormal numbers, so those are scaled around them.
fn power_of_two(b: &mut Builder, exponent: Operand) -> Operand {
    let scale = below(b, F32, (exponent, -126.0), -64, 0);
    let excess = b.cast(SiToFp, I32, F32, scale);
    let raised = b.binary(FSub, F32, exponent, excess);
    let power = machine(b, Op::VExpF32, [raised]);
    machine(b, Op::VLdexpF32, [power, scale])
}

fn logarithm(b: &mut Builder, value: Operand) -> Operand {
    let scale = below(b, F32, (value, f32::MIN_POSITIVE.into()), 32, 0);
    let raised = machine(b, Op::VLdexpF32, [value, scale]);
    let (result, excess) = (machine(b, Op::VLogF32, [raised]), b.cast(SiToFp, I32, F32, scale));
    b.binary(FSub, F32, result, excess)
}

/// Any access may be unaligned.
const UNALIGNED: Memory = Memory::aligned(Align::ONE);

/// Runs `body` for each offset from `start` up to `end`, in steps.
fn each_offset(
    b: &mut Builder,
    [start, end]: [Operand; 2],
    step: i64,
    body: impl FnOnce(&mut Builder, Operand),
) {
    let any = b.compare(Cond::Ne, I64, start, end);
    if any != Operand::ZERO {
        b.only_if(any, |b| {
            b.repeat([(I64, start)], |b, [offset]| {
                body(b, offset);
                let next = b.offset(offset, step);
                ([next], b.compare(Cond::Ne, I64, next, end))
            });
        });
    }
}

/// Covers `size` bytes with eight at a time, and then with one.
fn each_piece(
    b: &mut Builder,
    size: Operand,
    body: impl Fn(&mut Builder, LowType, Operand),
) -> Operand {
    let whole = b.binary_by(And, I64, size, -8);
    each_offset(b, [Operand::ZERO, whole], 8, |b, offset| body(b, I64, offset));
    each_offset(b, [whole, size], 1, |b, offset| body(b, LowType::I8, offset));
    Operand::NONE
}

fn copy(b: &mut Builder, to: Operand, from: Operand, size: Operand, may_overlap: bool) -> Operand {
    let is_backward = may_overlap.then(|| b.compare(Cond::Ugt, I64, to, from));
    each_piece(b, size, |b, ty, mut offset| {
        if let Some(is_backward) = is_backward {
            let end = b.binary(Sub, I64, size, offset);
            let mirrored = b.binary_by(Sub, I64, end, ty.store_bytes().into());
            offset = b.select(I64, is_backward, mirrored, offset);
        }
        let [to, from] = [to, from].map(|base| b.binary(Add, I64, base, offset));
        copy::copy_inline(b, to, from, ty.store_bytes().into(), UNALIGNED);
    })
}

fn fill(b: &mut Builder, to: Operand, byte: Operand, size: Operand) -> Operand {
    let word = b.binary_by(Mul, I32, byte, 0x0101_0101);
    let value = Special::Join.define(b, Ty::S64, &[word, word]);
    each_piece(b, size, |b, ty, offset| {
        let address = b.binary(Add, I64, to, offset);
        b.store(ty, value, address, 0, UNALIGNED);
    })
}
