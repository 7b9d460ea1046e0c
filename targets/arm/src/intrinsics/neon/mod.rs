//! The intrinsics of `llvm.arm.neon`. Most are a [row](rows) of the table of instructions. Those here
//! are made of other operations, so they also serve big-endian code, whose vectors go lane by lane.

mod rows;

use ir::{BinaryOp, Error, Result};
use lower::legalize::vectors::structures::{self, Order};
use lower::{Builder, IntrinsicCall};
use mir::{Operand, Ty};

use crate::subtarget::{FEATURES, NEON, Subtarget};

/// Gives nothing if the call has the wrong types.
type Build = fn(&mut Builder, &IntrinsicCall) -> Option<Vec<Operand>>;

const COMPOSED: &[(&[&str], Build)] = &[
    (&["vld1", "vld1x2", "vld1x3", "vld1x4"], |b, call| load(b, call, Order::InTurn)),
    (&["vld2", "vld3", "vld4"], |b, call| load(b, call, Order::Interleaved)),
    (&["vld2dup", "vld3dup", "vld4dup"], |b, call| load(b, call, Order::Repeated)),
    (&["vst1", "vst1x2", "vst1x3", "vst1x4"], |b, call| store(b, call, Order::InTurn)),
    (&["vst2", "vst3", "vst4"], |b, call| store(b, call, Order::Interleaved)),
    (&["vld2lane", "vld3lane", "vld4lane"], |b, call| {
        let [address, vectors @ .., lane, _] = call.arguments else { return None };
        let are_alike = call.results.iter().eq(vectors.iter().map(|vector| &vector.0));
        are_alike.then(|| structures::load_lane(b, vectors, *lane, *address))?
    }),
    (&["vst2lane", "vst3lane", "vst4lane"], |b, call| {
        let [address, vectors @ .., lane, _] = call.arguments else { return None };
        call.results.is_empty().then(|| structures::store_lane(b, vectors, *lane, *address))??;
        Some(Vec::new())
    }),
    (&["vshiftins"], shift_and_insert),
];

pub fn lower(cpu: Subtarget, b: &mut Builder, call: &IntrinsicCall) -> Result<Vec<Operand>> {
    let name = call.stem().strip_prefix("arm.neon.").unwrap_or_default();
    let (rows, composed) = (rows::named(name), COMPOSED.iter().find(|row| row.0.contains(&name)));
    if rows.is_empty() && composed.is_none() {
        return Err(call.unsupported());
    }
    let require = |feature, is_there: bool| {
        is_there
            .then_some(())
            .ok_or_else(|| asimd::missing_feature(call.name, FEATURES.name(feature)))
    };
    require(NEON, cpu.has(NEON) && cpu.has_vfp())?;
    if let Some(recorded) = b.record_intrinsic(call) {
        return Ok(recorded);
    } else if !cpu.has_vectors() && composed.is_none() {
        return Err(Error::new(format!(
            "`llvm.{}` is not supported in big-endian code",
            call.name
        )));
    }
    let fit = rows.iter().filter(|_| cpu.has_vectors()).find_map(|&row| rows::fit(b, row, call));
    if let Some(fit) = fit {
        fit.needs().try_for_each(|feature| require(feature, cpu.has(feature)))?;
        return Ok(vec![fit.build(b)]);
    }
    let fault = || call.mistyped().with_help("a lane or an amount must be a constant in range");
    composed.and_then(|row| row.1(b, call)).ok_or_else(fault)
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
