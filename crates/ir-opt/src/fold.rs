//! Computes operations on numbers. `None` means that the operation is left as it is.

use ir::{BinaryOp, CastOp, FloatKind, Predicate, Type, TypeId, Types};

use crate::graph::{Intrinsic, Op, mask, signed};

/// A scalar constant: its type and its bits.
pub type Number = (TypeId, u128);

/// The bits of the result, of type `ty`. Where that is poison, they may be any.
pub fn evaluate(types: &Types, op: Op, ty: TypeId, operands: &[Number]) -> Option<u128> {
    let (&(from, a), b) = (operands.first()?, operands.get(1).map_or(0, |it| it.1));
    let [bits, result_bits] =
        [from, ty].map(|ty| types.scalar_bits(ty).filter(|&bits| bits <= 128));
    let (bits, result_bits) = (bits?, result_bits?);
    let result = match (op, &types[from]) {
        (Op::Cast(op), _) => cast(op, (&types[from], bits), (&types[ty], result_bits), a)?,
        (Op::Select, _) => operands.get(2 - a as usize)?.1,
        (Op::Freeze, _) => a,
        (Op::FNeg, _) => a ^ 1 << (bits - 1),
        (Op::Intrinsic(Intrinsic::FAbs), _) => a & mask(bits - 1),
        (Op::Binary(op), &Type::Float(kind)) => float_binary(op, kind, a, b)?,
        (Op::Compare(predicate), &Type::Float(kind)) => {
            let outcome = match float(kind, a)?.partial_cmp(&float(kind, b)?) {
                Some(order) => [2, 0, 1][(order as i8 + 1) as usize],
                None => 3,
            };
            u128::from(predicate.number() >> outcome & 1)
        }
        (Op::Binary(op), _) => binary(op, bits, a, b)?,
        (Op::Compare(predicate), _) => compare(predicate, bits, a, b).into(),
        (Op::Intrinsic(op), Type::Int(_)) => {
            intrinsic(op, bits, [a, b, operands.get(2).map_or(0, |it| it.1)])?
        }
        _ => return None,
    };
    Some(result & mask(result_bits))
}

pub fn binary(op: BinaryOp, bits: u32, a: u128, b: u128) -> Option<u128> {
    use BinaryOp::*;
    let (x, y) = (signed(a, bits), signed(b, bits));
    let result = match op {
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        UDiv => a.checked_div(b)?,
        URem => a.checked_rem(b)?,
        SDiv => x.checked_div(y)? as u128,
        SRem => x.checked_rem(y)? as u128,
        Shl | LShr | AShr if b >= bits.into() => 0,
        Shl => a << b,
        LShr => a >> b,
        AShr => (x >> b) as u128,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        FAdd | FSub | FMul | FDiv | FRem => return None,
    };
    Some(result & mask(bits))
}

pub fn compare(predicate: Predicate, bits: u32, a: u128, b: u128) -> bool {
    let (x, y) = (signed(a, bits), signed(b, bits));
    [a == b, a != b, a > b, a >= b, a < b, a <= b, x > y, x >= y, x < y, x <= y]
        [usize::from(predicate.number() - Predicate::FIRST_INT)]
}

/// Whether an addition, subtraction or product overflows.
pub fn overflows(op: BinaryOp, is_signed: bool, bits: u32, a: u128, b: u128) -> bool {
    let (x, y) = (signed(a, bits), signed(b, bits));
    let (unsigned, with_sign) = match op {
        BinaryOp::Add => (a.checked_add(b), x.checked_add(y)),
        BinaryOp::Sub => (a.checked_sub(b), x.checked_sub(y)),
        _ => (a.checked_mul(b), x.checked_mul(y)),
    };
    match is_signed {
        true => with_sign.is_none_or(|it| signed(it as u128, bits) != it),
        false => unsigned.is_none_or(|it| it > mask(bits)),
    }
}

fn intrinsic(op: Intrinsic, bits: u32, [a, b, c]: [u128; 3]) -> Option<u128> {
    use Intrinsic::*;
    let (x, y, amount) = (signed(a, bits), signed(b, bits), (c % u128::from(bits)) as u32);
    let clamp = |it: i128| it.clamp(!(mask(bits - 1) as i128), mask(bits - 1) as i128) as u128;
    Some(match op {
        SMin => x.min(y) as u128,
        SMax => x.max(y) as u128,
        UMin => a.min(b),
        UMax => a.max(b),
        Abs => x.unsigned_abs(),
        LeadingZeros => (a.leading_zeros() - (128 - bits)).into(),
        TrailingZeros => a.trailing_zeros().min(bits).into(),
        Ones => a.count_ones().into(),
        SwapBytes if bits.is_multiple_of(16) => a.swap_bytes() >> (128 - bits),
        FunnelLeft if amount == 0 => a,
        FunnelRight if amount == 0 => b,
        FunnelLeft => a << amount | b >> (bits - amount),
        FunnelRight => a << (bits - amount) | b >> amount,
        SCompare => x.cmp(&y) as i128 as u128,
        UCompare => a.cmp(&b) as i128 as u128,
        SAddSaturating => clamp(x.saturating_add(y)),
        SSubSaturating => clamp(x.saturating_sub(y)),
        UAddSaturating => a.saturating_add(b).min(mask(bits)),
        USubSaturating => a.saturating_sub(b),
        Expect => a,
        _ => return None,
    })
}

pub fn float(kind: FloatKind, bits: u128) -> Option<f64> {
    match kind {
        FloatKind::Single => Some(f32::from_bits(bits as u32).into()),
        FloatKind::Double => Some(f64::from_bits(bits as u64)),
        _ => None,
    }
}

/// Which NaN an operation gives depends on the processor.
pub fn float_bits(kind: FloatKind, value: f64) -> Option<u128> {
    match kind {
        _ if value.is_nan() => None,
        FloatKind::Single => Some((value as f32).to_bits().into()),
        FloatKind::Double => Some(value.to_bits().into()),
        _ => None,
    }
}

/// A `double` has more than twice the digits of a `float`, so to round twice does no harm here.
fn float_binary(op: BinaryOp, kind: FloatKind, a: u128, b: u128) -> Option<u128> {
    let (a, b) = (float(kind, a)?, float(kind, b)?);
    let result = match op {
        BinaryOp::FAdd => a + b,
        BinaryOp::FSub => a - b,
        BinaryOp::FMul => a * b,
        BinaryOp::FDiv => a / b,
        _ => return None,
    };
    float_bits(kind, result)
}

fn cast(
    op: CastOp,
    (from, bits): (&Type, u32),
    (to, to_bits): (&Type, u32),
    a: u128,
) -> Option<u128> {
    use CastOp::*;
    match (op, from, to) {
        (Trunc | ZExt | Bitcast | PtrToInt, ..) => Some(a),
        (IntToPtr, ..) => (a == 0).then_some(0),
        (SExt, ..) => Some(signed(a, bits) as u128),
        (FpTrunc | FpExt, &Type::Float(from), &Type::Float(to)) => float_bits(to, float(from, a)?),
        (FpToUi, &Type::Float(from), _) => {
            let whole = float(from, a)?.trunc();
            (0.0..2f64.powi(to_bits as i32)).contains(&whole).then_some(whole as u128)
        }
        (FpToSi, &Type::Float(from), _) => {
            let (whole, limit) = (float(from, a)?.trunc(), 2f64.powi(to_bits as i32 - 1));
            (-limit..limit).contains(&whole).then_some(whole as i128 as u128)
        }
        (UiToFp, _, Type::Float(FloatKind::Single)) => Some((a as f32).to_bits().into()),
        (UiToFp, _, Type::Float(FloatKind::Double)) => Some((a as f64).to_bits().into()),
        (SiToFp, _, Type::Float(FloatKind::Single)) => {
            Some((signed(a, bits) as f32).to_bits().into())
        }
        (SiToFp, _, Type::Float(FloatKind::Double)) => {
            Some((signed(a, bits) as f64).to_bits().into())
        }
        _ => None,
    }
}
