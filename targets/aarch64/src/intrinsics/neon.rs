//! The intrinsics of NEON that are made of several operations.

use ir::BinaryOp;
use lower::abi::Extension::{self, Sign, Zero};
use lower::legalize::vectors::structures::{self, Order};
use lower::{Builder, IntrinsicCall};
use mir::{Opcode, Operand, op};

use super::Composed;
use super::patterns::apply;
use crate::inst::Op;

pub(super) const COMPOSED: &[Composed] = &[
    ("neon.uaddv", None, |b, call| reduce(b, call, op::ADD, Zero)),
    ("neon.saddv", None, |b, call| reduce(b, call, op::ADD, Sign)),
    ("neon.uminv", None, |b, call| reduce(b, call, op::UMIN, Zero)),
    ("neon.umaxv", None, |b, call| reduce(b, call, op::UMAX, Zero)),
    ("neon.sminv", None, |b, call| reduce(b, call, op::SMIN, Sign)),
    ("neon.smaxv", None, |b, call| reduce(b, call, op::SMAX, Sign)),
    ("neon.uaddlv", None, |b, call| add_pair(b, call, Op::VUaddlp)),
    ("neon.saddlv", None, |b, call| add_pair(b, call, Op::VSaddlp)),
    ("neon.faddv", None, add_four),
    ("neon.tbl4", None, |b, call| look_up(b, call, 0)),
    ("neon.tbx3 neon.tbx4", None, |b, call| look_up(b, call, 1)),
    ("neon.ld1x2 neon.ld1x3 neon.ld1x4", None, |b, call| load(b, call, Order::InTurn)),
    ("neon.ld2 neon.ld3 neon.ld4", None, |b, call| load(b, call, Order::Interleaved)),
    ("neon.ld2r neon.ld3r neon.ld4r", None, |b, call| load(b, call, Order::Repeated)),
    ("neon.st1x2 neon.st1x3 neon.st1x4", None, |b, call| store(b, call, Order::InTurn)),
    ("neon.st2 neon.st3 neon.st4", None, |b, call| store(b, call, Order::Interleaved)),
    ("neon.ld2lane neon.ld3lane neon.ld4lane", None, |b, call| {
        let [vectors @ .., lane, address] = call.arguments else { return None };
        call.results.iter().eq(vectors.iter().map(|vector| &vector.0)).then_some(())?;
        structures::load_lane(b, vectors, *lane, *address)
    }),
    ("neon.st2lane neon.st3lane neon.st4lane", None, |b, call| {
        let ([vectors @ .., lane, address], []) = (call.arguments, call.results) else {
            return None;
        };
        structures::store_lane(b, vectors, *lane, *address).map(|()| Vec::new())
    }),
];

fn reduce(
    b: &mut Builder,
    call: &IntrinsicCall,
    opcode: Opcode,
    extension: Extension,
) -> Option<Vec<Operand>> {
    let (&[result], &[(ty, vector)]) = (call.results, call.arguments) else { return None };
    (result.is_int() && ty.is_vector() && ty.float.is_none()).then(|| {
        let lane = b.reduce_lanes(opcode, ty, vector);
        vec![b.resize(ty.lane(), result, extension, lane)]
    })
}

/// No instruction goes across just two lanes.
fn add_pair(b: &mut Builder, call: &IntrinsicCall, op: Op) -> Option<Vec<Operand>> {
    let result = call.results.first().filter(|ty| ty.is_int() && call.results.len() == 1)?;
    Some(vec![apply(b, op, *result, call.arguments)?])
}

/// Adds neighbours first, which is the order that the architecture has.
fn add_four(b: &mut Builder, call: &IntrinsicCall) -> Option<Vec<Operand>> {
    let (&[result], &[(ty, vector)]) = (call.results, call.arguments) else { return None };
    (ty.bits == 32 && result == ty.lane()).then_some(())?;
    let sums = apply(b, Op::VFaddp, ty, &[(ty, vector); 2])?;
    let sum = apply(b, Op::VFaddp, ty, &[(ty, sums); 2])?;
    Some(vec![b.lane(ty, sum, 0)])
}

/// The tables come after `first` other arguments. They are searched two at a time, since MIR has no
/// room for more operands.
fn look_up(b: &mut Builder, call: &IntrinsicCall, first: usize) -> Option<Vec<Operand>> {
    let (&(ty, mut indices), others) = call.arguments.split_last()?;
    let (start, tables) = others.split_at_checked(first).filter(|_| call.results == [ty])?;
    let mut found = start.first().copied();
    for pair in tables.chunks(2) {
        let op = [[Op::VTbl, Op::VTbl2], [Op::VTbx, Op::VTbx2]][usize::from(found.is_some())];
        let sources = found.into_iter().chain(pair.iter().copied()).chain([(ty, indices)]);
        found = Some((ty, apply(b, op[pair.len() - 1], ty, &sources.collect::<Vec<_>>())?));
        indices = b.binary_by(BinaryOp::Sub, ty, indices, 32);
    }
    Some(vec![found.filter(|_| !tables.is_empty())?.1])
}

fn load(b: &mut Builder, call: &IntrinsicCall, order: Order) -> Option<Vec<Operand>> {
    structures::load(b, order, call.results, *call.arguments.first()?)
}

fn store(b: &mut Builder, call: &IntrinsicCall, order: Order) -> Option<Vec<Operand>> {
    let (&address, vectors) = call.arguments.split_last().filter(|_| call.results.is_empty())?;
    structures::store(b, order, vectors, address).map(|()| Vec::new())
}
