//! The intrinsics of `llvm.arm.neon` that move data. Like all vectors here, they go lane by lane.

use ir::{BinaryOp, Result};
use lower::legalize::vectors::structures::{self, Order};
use lower::{Builder, IntrinsicCall};
use mir::{Operand, Ty};

/// Gives nothing if the call has the wrong types.
type Build = fn(&mut Builder, &IntrinsicCall) -> Option<Vec<Operand>>;

const ROWS: &[(&[&str], Build)] = &[
    (&["vld1", "vld1x2", "vld1x3", "vld1x4"], |b, call| load(b, call, Order::InTurn)),
    (&["vld2", "vld3", "vld4"], |b, call| load(b, call, Order::Interleaved)),
    (&["vst1", "vst1x2", "vst1x3", "vst1x4"], |b, call| store(b, call, Order::InTurn)),
    (&["vst2", "vst3", "vst4"], |b, call| store(b, call, Order::Interleaved)),
    (&["vshiftins"], shift_and_insert),
];

pub fn lower(b: &mut Builder, call: &IntrinsicCall) -> Result<Vec<Operand>> {
    let name = call.stem().strip_prefix("arm.neon.").unwrap_or_default();
    let row = ROWS.iter().find(|row| row.0.contains(&name)).ok_or_else(|| call.unsupported())?;
    b.record_intrinsic(call).or_else(|| row.1(b, call)).ok_or_else(|| call.mistyped())
}

fn load(b: &mut Builder, call: &IntrinsicCall, order: Order) -> Option<Vec<Operand>> {
    structures::load(b, order, call.results, *call.arguments.first()?)
}

/// An alignment may follow the vectors.
fn store(b: &mut Builder, call: &IntrinsicCall, order: Order) -> Option<Vec<Operand>> {
    let (&address, rest) = call.arguments.split_first().filter(|_| call.results.is_empty())?;
    let count = rest.iter().take_while(|argument| argument.0.is_vector()).count();
    structures::store(b, order, &rest[..count], address).map(|()| Vec::new())
}

/// `vsli`, or with a negative amount `vsri`: the bits that the shift leaves empty keep their value.
fn shift_and_insert(b: &mut Builder, call: &IntrinsicCall) -> Option<Vec<Operand>> {
    let (&[ty], &[kept, shifted, amounts]) = (call.results, call.arguments) else { return None };
    if !ty.is_vector() || ty.float.is_some() || call.arguments.iter().any(|it| it.0 != ty) {
        return None;
    }
    let amount = b.lane(ty, amounts.1, 0);
    let amount = b.function.signed(b.spread(amount)[0], Ty::S32)?;
    if amount.unsigned_abs() >= ty.bits.into() {
        return Some(vec![kept.1]);
    }
    let (direction, ones) =
        (if amount < 0 { BinaryOp::LShr } else { BinaryOp::Shl }, b.int(ty, -1));
    let [inserted, filled] =
        [shifted.1, ones].map(|it| b.binary_by(direction, ty, it, amount.abs()));
    let empty = b.binary(BinaryOp::Xor, ty, filled, ones);
    let kept = b.binary(BinaryOp::And, ty, kept.1, empty);
    Some(vec![b.binary(BinaryOp::Or, ty, kept, inserted)])
}
