//! The constrained forms of instructions, without their `experimental.constrained.`. Those of
//! intrinsics are looked up under their plain names.
//!
//! No float operation is folded or moved past a call here, and each one rounds as the current mode
//! says. So they are the plain operations, kept even when nothing uses them.

use ir::{BinaryOp, Call, CastOp, Constant, Error, Predicate, Result};
use mir::Operand;

use super::{Intrinsic, Site, Translator, build, translated};
use crate::Builder;
use crate::legalize::floats::encoding;
use crate::translate::operations::condition;

pub(super) const TABLE: &[Intrinsic] = &[
    build("fadd", "F=FF", |b, site| binary(b, site, BinaryOp::FAdd)),
    build("fsub", "F=FF", |b, site| binary(b, site, BinaryOp::FSub)),
    build("fmul", "F=FF", |b, site| binary(b, site, BinaryOp::FMul)),
    build("fdiv", "F=FF", |b, site| binary(b, site, BinaryOp::FDiv)),
    build("frem", "F=FF", |b, site| binary(b, site, BinaryOp::FRem)),
    build("fptosi", "J=F", |b, site| cast(b, site, CastOp::FpToSi)),
    build("fptoui", "J=F", |b, site| cast(b, site, CastOp::FpToUi)),
    build("sitofp", "F=J", |b, site| cast(b, site, CastOp::SiToFp)),
    build("uitofp", "F=J", |b, site| cast(b, site, CastOp::UiToFp)),
    build("fptrunc", "G=F", |b, site| cast(b, site, CastOp::FpTrunc)),
    build("fpext", "G=F", |b, site| cast(b, site, CastOp::FpExt)),
    translated("fcmp", "B=FF", compare),
    translated("fcmps", "B=FF", |t, call, site| {
        signal_on_nan(t.b, site);
        compare(t, call, site)
    }),
];

fn binary(b: &mut Builder, site: &Site, operation: BinaryOp) -> Operand {
    b.binary(operation, site.ty(), site.arguments[0].1, site.arguments[1].1)
}

fn cast(b: &mut Builder, site: &Site, cast: CastOp) -> Operand {
    b.cast(cast, site.ty(), site.results[0], site.arguments[0].1)
}

fn compare(t: &mut Translator, call: &Call, site: &Site) -> Result<Operand> {
    let name = t.body.values[call.args].get(2).and_then(|&value| t.scope.constant(value));
    let number = name.and_then(|name| match name.constant {
        Constant::Metadata(bytes) => Predicate::FLOAT_NAMES
            .iter()
            .position(|known| *known.as_bytes() == name.table.bytes[bytes]),
        _ => None,
    });
    let cond = number.and_then(|number| condition(Predicate::from_number(number as u64)?).ok());
    let cond = cond.ok_or_else(|| Error::new("a constrained comparison lacks its predicate"))?;
    let (ty, inputs) = (site.ty(), [site.arguments[0], site.arguments[1]]);
    Ok(t.b.map_lanes(site.results[0], inputs, |b, [x, y]| b.compare(cond, ty.lane(), x, y)))
}

/// Comparisons are quiet, so this raises "invalid" for a NaN by subtracting infinity from itself.
fn signal_on_nan(b: &mut Builder, site: &Site) {
    let (ty, [x, y]) = (site.ty(), site.values());
    let infinity = encoding::power_of_two(b, ty.float.unwrap_or(ir::FloatKind::Double), i32::MAX);
    let signals = b.map_lanes(ty, [(ty, x), (ty, y)], |b, [x, y]| {
        let (unordered, zero) = (b.compare(mir::Cond::FUno, ty.lane(), x, y), b.zero(ty.lane()));
        let value = b.select(ty.lane(), unordered, infinity, zero);
        b.binary(BinaryOp::FSub, ty.lane(), value, value)
    });
    b.keep(signals);
}
