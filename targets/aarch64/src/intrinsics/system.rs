//! The intrinsics of `arm_acle.h` that are not just a row of the table of instructions.

use lower::assembly::Snippet;
use lower::{Builder, IntrinsicCall};
use mir::generic::Custom;
use mir::{Access, Cond, LowType, Operand, Order, Ty, op};
use target::Feature;

use super::Composed;
use super::patterns::{apply, fit};
use crate::features::{GCS, LS64, MOPS, MTE, RAND};
use crate::inst::Op;
use crate::subtarget::Subtarget;

const WORD: LowType = LowType::I64;

pub(super) const COMPOSED: &[Composed] = &[
    ("thread.pointer", None, |b, call| read(b, call, Op::ThreadPointer)),
    ("readcyclecounter readsteadycounter", None, |b, call| read(b, call, Op::VirtualCount)),
    ("rndr", Some(RAND), |b, call| random(b, call, Op::Random)),
    ("rndrrs", Some(RAND), |b, call| random(b, call, Op::Reseeded)),
    ("sdiv", None, |b, call| divide(b, call, op::SDIV)),
    ("udiv", None, |b, call| divide(b, call, op::UDIV)),
    ("ldxr", None, |b, call| exclusive(b, call, Op::Ldxr, Order::Relaxed)),
    ("ldaxr", None, |b, call| exclusive(b, call, Op::Ldxr, Order::AcquireRelease)),
    ("stxr", None, |b, call| exclusive(b, call, Op::Stxr, Order::Relaxed)),
    ("stlxr", None, |b, call| exclusive(b, call, Op::Stxr, Order::AcquireRelease)),
    // The options are whether it is to be written, the level, whether it streams, and if it is data.
    ("prefetch", None, |b, call| {
        let (&address, options) = call.arguments.split_first()?;
        let operation = options_at(b, options, &[(4, 1), (1, 3), (0, 1), (3, 1)])? ^ 1 << 3;
        let sources = [(WORD, b.int(WORD, operation)), address, (WORD, Operand::ZERO)];
        Some(Vec::from_iter(fit(b, Op::Prfm, call.results, &sources)?.build(b)))
    }),
    ("range.prefetch", None, |b, call| {
        let &[address, ref options @ .., range] = call.arguments else { return None };
        let operation = options_at(b, options, &[(0, 1), (2, 1)])?;
        let sources = [address, range, (WORD, b.int(WORD, operation))];
        Some(Vec::from_iter(fit(b, Op::RangePrefetch, call.results, &sources)?.build(b)))
    }),
];

/// Those that need certain registers, or several instructions: the name, the features, the template
/// and the constraints.
const SNIPPETS: [(&str, &[Feature], &str, &str); 8] = [
    ("chkfeat", &[], "mov x16, $1\n\thint #40\n\tmov $0, x16", "=r,r"),
    ("gcspopm", &[GCS], "sysl $0, #3, c7, c7, #1", "=r,0,~{memory}"),
    (
        "gcsss",
        &[GCS],
        "sys #3, c7, c7, #2, $1\n\tmov $0, xzr\n\tsysl $0, #3, c7, c7, #3",
        "=r,r,~{memory}",
    ),
    (
        "mops.memset.tag",
        &[MOPS, MTE],
        "mov x16, $3\n\tsetgp [$0]!, x16!, $2\n\tsetgm [$0]!, x16!, $2\n\tsetge [$0]!, x16!, $2",
        "=&r,0,r,r,~{memory},~{cc}",
    ),
    (
        "ld64b",
        &[LS64],
        "ld64b x0, [$8]",
        "={x0},={x1},={x2},={x3},={x4},={x5},={x6},={x7},r,~{memory}",
    ),
    ("st64b", &[LS64], "st64b x0, [$0]", "r,{x0},{x1},{x2},{x3},{x4},{x5},{x6},{x7},~{memory}"),
    (
        "st64bv",
        &[LS64],
        "st64bv $0, x0, [$1]",
        "=r,r,{x0},{x1},{x2},{x3},{x4},{x5},{x6},{x7},~{memory}",
    ),
    (
        "st64bv0",
        &[LS64],
        "st64bv0 $0, x0, [$1]",
        "=r,r,{x0},{x1},{x2},{x3},{x4},{x5},{x6},{x7},~{memory}",
    ),
];

pub(super) fn snippet_features(name: &str) -> &'static [Feature] {
    SNIPPETS.iter().find(|row| row.0 == name).map_or(&[], |row| row.1)
}

pub fn snippet(cpu: &Subtarget, name: &str) -> Option<Snippet> {
    let name = name.strip_prefix("aarch64.")?;
    let &(_, features, template, constraints) = SNIPPETS.iter().find(|row| row.0 == name)?;
    features.iter().all(|&it| cpu.has(it)).then(|| Snippet::new(template, constraints))
}

fn read(b: &mut Builder, call: &IntrinsicCall, op: Op) -> Option<Vec<Operand>> {
    Some(vec![fit(b, op, call.results, call.arguments)?.build(b)?])
}

/// A true zero counts as a failure too, after which callers try again.
fn random(b: &mut Builder, call: &IntrinsicCall, op: Op) -> Option<Vec<Operand>> {
    (call.results == [WORD, LowType::I1]).then_some(())?;
    let number = apply(b, op, WORD, call.arguments)?;
    Some(vec![number, b.compare_with(Cond::Eq, WORD, number, 0)])
}

/// The instruction itself, which gives zero for a divisor of zero.
fn divide(b: &mut Builder, call: &IntrinsicCall, opcode: mir::Opcode) -> Option<Vec<Operand>> {
    let (&[ty], &[x, y]) = (call.results, call.arguments) else { return None };
    (ty.is_int() && x.0 == ty && y.0 == ty).then_some(())?;
    Some(vec![b.try_native(opcode, ty, [x.1, y.1])?])
}

/// Puts constants together, each at its bit and no greater than its limit.
fn options_at(b: &Builder, options: &[(LowType, Operand)], places: &[(u8, i64)]) -> Option<i64> {
    let each = options.iter().zip(places).map(|(option, &(bit, limit))| {
        Some(b.function.signed(option.1, Ty::S32).filter(|it| (0..=limit).contains(it))? << bit)
    });
    each.sum::<Option<i64>>().filter(|_| options.len() == places.len())
}

fn exclusive(b: &mut Builder, call: &IntrinsicCall, op: Op, order: Order) -> Option<Vec<Operand>> {
    let (element, arguments) = call.arguments.split_last().filter(|it| it.0.1.is_none())?;
    let bytes = Some(element.0.store_bytes()).filter(|bytes| matches!(bytes, 1 | 2 | 4 | 8))?;
    fit(b, op, call.results, arguments)?;
    let access = Access { log2_bytes: bytes.ilog2() as u8, order, ..Access::default() };
    let (ty, detail) = (Ty::S64, (access.aux(Ty::S64) >> 8) as u8);
    let [a, second, c, d] =
        [0, 1, 2, 3].map(|at| arguments.get(at).map_or(Operand::NONE, |it| it.1));
    let (opcode, number) = (op::TARGET_EFFECT, op as i32);
    let custom = |result| Custom { opcode, ty, detail, result, a, b: second, c, number, d };
    Some(vec![b.define_by(call.results[0].exact()?, custom)])
}
