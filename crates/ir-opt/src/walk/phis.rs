//! PHIs.

use ir::{BinaryOp, OpFlags, Predicate, Type};

use crate::analysis::bounds::{Bounds, Outcomes};
use crate::graph::{Block, Op, Operands, Value};
use crate::rules::{Builder, known_member};

/// A PHI of a struct with more fields stays whole.
const MOST_FIELDS: usize = 4;

pub fn reduce(b: &mut Builder, block: Block) {
    let count = b[block].phis.len();
    if count == 0 {
        return;
    }
    b.place = b.start(block);
    let mut index = 0;
    while let Some(&phi) = b[block].phis.get(index) {
        b.resolve_operands(phi);
        let reduced = b.context.may_rewrite().then(|| simplify(b, block, phi)).flatten();
        match reduced.filter(|&it| it != phi) {
            Some(reduced) => b.supersede(phi, reduced),
            None if b.flow.is_reentered(block) => _ = bound_counter(b, block, phi),
            None => {}
        }
        index += 1;
    }
    b.forget_replaced_phis(block);
}

/// Whether the walk has been where a value is made. In code that turns out to be unreachable, a
/// PHI's only input may depend on it.
fn is_earlier(b: &Builder, value: Value, block: Block) -> bool {
    b[value].block().is_none_or(|home| b.flow.rank(home) < b.flow.rank(block))
}

fn simplify(b: &mut Builder, block: Block, phi: Value) -> Option<Value> {
    let mut inputs = b[phi].operands.iter().copied().filter(|&input| input != phi);
    let mut defined = inputs.clone().filter(|&input| !b.is_undef(input));
    let Some(first) = defined.next() else { return Some(b.graph.undef(b.graph.ty(phi))) };
    // An undefined input may be taken for any other that cannot be poison.
    if inputs.all(|input| input == first)
        || b.is_constant(first) && defined.all(|input| input == first)
    {
        return is_earlier(b, first, block).then_some(first);
    } else if !b.flow.is_reentered(block) {
        let known = b.as_known(phi);
        if let Some(simpler) = (known != phi)
            .then_some(known)
            .or_else(|| of_twins(b, phi))
            .or_else(|| split(b, block, phi))
        {
            return Some(simpler);
        }
    }
    Some(b.numbers.find_or_add(b.graph, b.flow, phi))
}

/// Each input does the same to the same operands, as copies of a block leave them.
fn of_twins(b: &mut Builder, phi: Value) -> Option<Value> {
    let first = &b[b[phi].operands[0]];
    let is_twin = |&input: &Value| {
        b[input].op == first.op && b[input].operands == first.operands && b[input].block().is_some()
    };
    if !first.op.is_pure() || !b[phi].operands.iter().all(is_twin) {
        return None;
    }
    let flags = b[phi].operands.iter().fold(first.flags, |flags, &input| flags & b[input].flags);
    let (op, ty, operands) = (first.op, first.ty, first.operands.clone());
    Some(b.make_flagged(op, ty, &operands, flags))
}

/// Gives each field of a struct a PHI of its own, if any input has been put together from fields.
fn split(b: &mut Builder, block: Block, phi: Value) -> Option<Value> {
    let Type::Struct { fields, .. } = b.type_of(phi) else { return None };
    let is_built = b[phi].operands.iter().any(|&input| matches!(b[input].op, Op::WithMember(_)));
    if fields.len() > MOST_FIELDS
        || !is_built
        || !b.predecessors(block).all(|from| b.can_redirect(from))
    {
        return None;
    }
    let mut whole = b.graph.undef(b.graph.ty(phi));
    for (index, &ty) in (0..).zip(fields) {
        let inputs = (0..b[phi].operands.len()).map(|edge| {
            let (input, end) =
                (b.operand(phi, edge), b.terminator(b[block].predecessors[edge].block));
            known_member(b, input, index)
                .unwrap_or_else(|rest| b.insert(end, Op::Member(index), ty, &[rest]))
        });
        let inputs: Operands = inputs.collect();
        let member = b.new_phi(block, ty, &inputs);
        whole = b.make(Op::WithMember(index), b.ty(phi), &[whole, member]);
    }
    Some(whole)
}

/// A value that only ever moves one way, and does not wrap, stays on that side of its start.
fn bound_counter(b: &mut Builder, block: Block, phi: Value) -> Option<()> {
    let mut start = None;
    let mut outcomes = Outcomes::NONE;
    let (mut stride, mut stays_in_bounds) = (0, true);
    for (from, &input) in b.predecessors(block).zip(&b[phi].operands) {
        if b.flow.rank(from) < b.flow.rank(block) {
            if start.replace(input).is_some_and(|other| other != input) {
                return None;
            }
        } else if input != phi {
            let [same, step] =
                b.as_binary(input, BinaryOp::Add).or(b.matching(input, Op::Offset))?;
            let (step, flags) = (b.as_signed(step).filter(|_| same == phi)?, b[input].flags);
            let unsigned = flags.contains(OpFlags::NUW).then_some(Predicate::UGE);
            let signed = flags.contains(OpFlags::NSW).then_some(if step < 0 {
                Predicate::SLE
            } else {
                Predicate::SGE
            });
            outcomes = outcomes.or(unsigned
                .into_iter()
                .chain(signed)
                .map(Outcomes::of)
                .fold(Outcomes::ANY, Outcomes::and));
            (stride, stays_in_bounds) =
                (stride | step as u64, stays_in_bounds && flags.contains(OpFlags::IN_BOUNDS));
        }
    }
    let start = start.filter(|&it| !b.is_undef(it) && stride != 0)?;
    let first = b.bounds(start);
    let mut bounds = Bounds::any(first.width.into());
    bounds.ones &= u64::MAX << (stride | first.ones).trailing_zeros();
    bounds.low = (stays_in_bounds && first.low > 0).into();
    for predicate in [Predicate::UGE, Predicate::SGE, Predicate::SLE]
        .into_iter()
        .filter(|&it| outcomes.implies(it))
    {
        bounds = bounds.given(predicate, first);
    }
    b.facts.define(phi, Bounds::any(first.width.into()).and(bounds));
    if outcomes != Outcomes::ANY && b.as_int(start).is_none() {
        b.facts.relate(b.graph, phi, start, outcomes);
    }
    Some(())
}
