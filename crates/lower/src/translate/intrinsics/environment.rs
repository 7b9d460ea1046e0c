//! Intrinsics that change the floating-point environment, or read all of it.
//!
//! The whole environment and its modes are the C library's `fenv_t` and `femode_t`.

use ir::{Align, BinaryOp, Call, Error, Result};
use mir::{LowType, Operand, SlotKind};

use super::{Intrinsic, Site, Translator, build, translated};
use crate::{Builder, Memory};

pub(super) const TABLE: &[Intrinsic] = &[
    translated("set.rounding", "=n", set_rounding),
    build("get.fpenv", "n=", |b, site| get(b, "fegetenv", site.results[0])),
    build("get.fpmode", "n=", |b, site| get(b, "fegetmode", site.results[0])),
    build("set.fpenv", "=n", |b, site| set(b, "fesetenv", site)),
    build("set.fpmode", "=n", |b, site| set(b, "fesetmode", site)),
    build("reset.fpenv", "=", |b, _| call(b, "fesetenv", DEFAULTS)),
    build("reset.fpmode", "=", |b, _| call(b, "fesetmode", DEFAULTS)),
];

/// `FE_DFL_ENV` and `FE_DFL_MODE`.
const DEFAULTS: Operand = Operand::ALL_ONES;
/// No target's `fenv_t` is larger, whatever type the module gives it.
const LARGEST_STATE: u32 = 32;
const ALIGNED: Memory = Memory::aligned(Align::covering(4));

fn call(b: &mut Builder, routine: &'static str, state: Operand) -> Operand {
    b.call_runtime(routine, None, &[(b.word(), state)])
}

fn room_for(b: &mut Builder, ty: LowType, value: Operand) -> Operand {
    let slot = b.slot(ty.store_bytes().max(LARGEST_STATE), ALIGNED.align, SlotKind::Local);
    b.store(ty, value, slot, 0, ALIGNED);
    slot
}

fn get(b: &mut Builder, routine: &'static str, ty: LowType) -> Operand {
    let zero = b.zero(ty);
    let state = room_for(b, ty, zero);
    call(b, routine, state);
    b.load(ty, state, 0, ALIGNED)
}

fn set(b: &mut Builder, routine: &'static str, site: &Site) -> Operand {
    let state = room_for(b, site.ty(), site.arguments[0].1);
    call(b, routine, state)
}

/// The argument counts as `FLT_ROUNDS` does.
fn set_rounding(t: &mut Translator, _: &Call, site: &Site) -> Result<Operand> {
    let (ty, controls) = (LowType::I32, t.subtarget.lowering.assembly().float_controls());
    if controls.is_empty() || site.ty() != ty {
        return Err(Error::new("`llvm.set.rounding` needs a floating-point unit, and an `i32`"));
    }
    let b = &mut *t.b;
    let modes = b.rules.rounding.modes.into_iter().zip(0..);
    let table = b.int(ty, modes.map(|(mode, field): (_, i64)| field << (2 * mode as u8)).sum());
    let mode = b.binary_by(BinaryOp::And, ty, site.arguments[0].1, 3);
    let position = b.binary_by(BinaryOp::Shl, ty, mode, 1);
    let field = b.binary(BinaryOp::LShr, ty, table, position);
    let field = b.binary_by(BinaryOp::And, ty, field, 3);
    let word = room_for(b, ty, Operand::ZERO);
    for control in controls {
        let address = [(t.b.word(), word)];
        t.snippet(&control.save, None, &address)?;
        let (b, shift) = (&mut *t.b, i64::from(control.shift));
        let old = b.load(ty, word, 0, ALIGNED);
        let rest = b.binary_by(BinaryOp::And, ty, old, !(3 << shift));
        let field = b.binary_by(BinaryOp::Shl, ty, field, shift);
        let new = b.binary(BinaryOp::Or, ty, rest, field);
        b.store(ty, new, word, 0, ALIGNED);
        t.snippet(&control.load, None, &address)?;
    }
    Ok(Operand::NONE)
}
