//! The algebra: what a pure node can be replaced with.
//!
//! A rule looks at a node whose operands have been reduced, and gives a value that is the same
//! wherever the node is not poison. It makes new nodes through the [`Builder`], which reduces each
//! in turn. A constant is the second operand of what commutes.
//!
//! The crate's tests run each shape of expression that a rule matches, on all its inputs at small
//! widths. A new rule needs a line there.

mod addresses;
mod aggregates;
mod arithmetic;
mod bitwise;
mod casts;
mod comparisons;
pub mod facts;
mod intrinsics;
mod logic;
pub mod numbering;
mod selects;

use std::ops::{Deref, DerefMut};

use ir::{BinaryOp, CastOp, OpFlags, Predicate, Type, TypeId};
use smallvec::SmallVec;

pub use aggregates::known_member;
pub use logic::as_range;

use crate::analysis::bounds::{Bounds, Outcomes};
use crate::analysis::flow::Flow;
use crate::analysis::uses::Uses;
use crate::fold;
use crate::graph::{Graph, Intrinsic, Op, Value, mask};
use crate::unit::Context;
use facts::Facts;
use numbering::Numbers;

/// Rules that make nodes which make nodes stop here.
const DEEPEST: u32 = 8;

/// Makes reduced nodes before `place`.
pub struct Builder<'a, 'm> {
    pub graph: &'a mut Graph<'m>,
    pub flow: &'a Flow,
    pub context: &'a Context<'m>,
    pub uses: &'a mut Uses,
    pub facts: &'a mut Facts,
    pub numbers: &'a mut Numbers,
    pub place: Value,
    pub depth: u32,
}

impl<'m> Deref for Builder<'_, 'm> {
    type Target = Graph<'m>;

    #[inline]
    fn deref(&self) -> &Graph<'m> {
        self.graph
    }
}

impl<'m> DerefMut for Builder<'_, 'm> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Graph<'m> {
        self.graph
    }
}

impl Builder<'_, '_> {
    /// The simplest value that a pure node is known to equal, which may be itself.
    pub fn reduce(&mut self, value: Value) -> Value {
        if self.depth < DEEPEST {
            let place = std::mem::replace(&mut self.place, value);
            self.depth += 1;
            let simpler = simplify(self, value);
            (self.depth, self.place) = (self.depth - 1, place);
            if let Some(simpler) = simpler {
                return simpler;
            }
        }
        let bounds = self.facts.work_out(self.graph, value);
        if let Some(constant) = self.constant_within(self.ty(value), bounds) {
            return constant;
        }
        let first = self.numbers.find_or_add(self.graph, self.flow, value);
        match first == value {
            true => self.facts.define(value, bounds),
            false => self.facts.refine(self.graph, first, bounds),
        }
        self.as_known(first)
    }

    #[inline]
    fn constant_within(&mut self, ty: TypeId, bounds: Bounds) -> Option<Value> {
        let bits = bounds.constant().filter(|&bits| bits == 0 || self.int_bits(ty).is_some())?;
        Some(self.int(ty, bits.into()))
    }

    /// The constant that a value is known to be here, or else the value.
    #[inline]
    pub fn as_known(&mut self, value: Value) -> Value {
        let Some(&bounds) = self.facts.recorded(value) else { return value };
        self.constant_within(self.ty(value), bounds).unwrap_or(value)
    }

    pub fn make_flagged(
        &mut self,
        op: Op,
        ty: TypeId,
        operands: &[Value],
        flags: OpFlags,
    ) -> Value {
        let value = self.graph.insert(self.place, op, ty, operands);
        self.graph[value].flags = flags;
        let reduced = self.reduce(value);
        if reduced != value {
            self.graph.remove(value);
        }
        reduced
    }

    pub fn make(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Value {
        self.make_flagged(op, ty, operands, OpFlags::empty())
    }

    pub fn binary(&mut self, op: BinaryOp, x: Value, y: Value) -> Value {
        self.make(Op::Binary(op), self.ty(x), &[x, y])
    }

    pub fn flagged_by(&mut self, op: BinaryOp, x: Value, y: u128, flags: OpFlags) -> Value {
        let (ty, y) = (self.ty(x), self.like(x, y));
        self.make_flagged(Op::Binary(op), ty, &[x, y], flags)
    }

    /// An operation whose second operand is a number.
    pub fn by(&mut self, op: BinaryOp, x: Value, y: u128) -> Value {
        self.flagged_by(op, x, y, OpFlags::empty())
    }

    /// A number of the same type as `model`.
    pub fn like(&mut self, model: Value, number: u128) -> Value {
        self.graph.int(self.graph.ty(model), number)
    }

    pub fn not(&mut self, x: Value) -> Value {
        self.by(BinaryOp::Xor, x, !0)
    }

    pub fn subtract_from(&mut self, number: u128, x: Value) -> Value {
        let number = self.like(x, number);
        self.binary(BinaryOp::Sub, number, x)
    }

    pub fn compare(&mut self, predicate: Predicate, x: Value, y: Value) -> Value {
        self.make(Op::Compare(predicate), TypeId::I1, &[x, y])
    }

    pub fn compare_with(&mut self, predicate: Predicate, x: Value, number: u128) -> Value {
        let y = self.like(x, number);
        self.compare(predicate, x, y)
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.make(Op::Select, self.ty(yes), &[condition, yes, no])
    }

    pub fn intrinsic(&mut self, op: Intrinsic, operands: &[Value]) -> Value {
        self.make(Op::Intrinsic(op), self.ty(operands[0]), operands)
    }

    /// An integer as one of another width. `extension` is for a wider one.
    pub fn resize(&mut self, extension: CastOp, x: Value, to: TypeId) -> Value {
        match self.int_bits(self.ty(x)).cmp(&self.int_bits(to)) {
            std::cmp::Ordering::Less => self.make(Op::Cast(extension), to, &[x]),
            std::cmp::Ordering::Equal => x,
            std::cmp::Ordering::Greater => self.make(Op::Cast(CastOp::Trunc), to, &[x]),
        }
    }

    pub fn offset(&mut self, pointer: Value, bytes: i64) -> Value {
        let bytes = self.graph.int(self.graph.word, bytes as u128);
        self.make(Op::Offset, self.ty(pointer), &[pointer, bytes])
    }

    /// The width of an integer that rules can compute with.
    #[inline]
    fn width(&self, value: Value) -> Option<u32> {
        self.int_bits(self.ty(value)).filter(|&bits| bits <= 128)
    }

    #[inline]
    fn flags(&self, value: Value) -> OpFlags {
        self.graph[value].flags
    }

    #[inline]
    pub fn bounds(&self, value: Value) -> Bounds {
        self.facts.bounds(self.graph, value)
    }

    fn outcomes(&self, x: Value, y: Value) -> Outcomes {
        self.facts.outcomes(self.graph, x, y)
    }

    /// The bits of an integer that may be set.
    fn ones(&self, value: Value) -> u128 {
        let of_narrow = |value| match (
            self.width(value),
            self.as_int(value),
            self.as_cast(value, CastOp::ZExt),
        ) {
            (Some(..=64), ..) => self.bounds(value).ones.into(),
            (_, Some(number), _) => number,
            (.., Some(narrow)) => self.ones(narrow),
            (bits, ..) => mask(bits.unwrap_or(128)),
        };
        match (
            self.width(value),
            self.with_number(value, BinaryOp::Shl),
            self.with_number(value, BinaryOp::And),
        ) {
            (Some(bits @ 65..), Some((x, by)), _) if by < bits.into() => {
                of_narrow(x) << by & mask(bits)
            }
            (Some(65..), _, Some((_, kept))) => kept,
            _ => of_narrow(value),
        }
    }

    /// A product with a number, which may be written as a shift. Its flags mean the same either way.
    fn factor(&self, value: Value) -> Option<(Value, u128)> {
        let shifted = || {
            self.with_number(value, BinaryOp::Shl)
                .filter(|it| it.1.saturating_add(1) < self.width(value).unwrap_or(0).into())
        };
        self.with_number(value, BinaryOp::Mul).or_else(|| shifted().map(|(x, by)| (x, 1 << by)))
    }

    #[inline]
    fn is_single(&self, value: Value) -> bool {
        self.uses.is_single(value)
    }
}

pub fn commutes(op: Op) -> bool {
    use {BinaryOp::*, Intrinsic::*};
    matches!(
        op,
        Op::Binary(Add | Mul | And | Or | Xor)
            | Op::Compare(Predicate::EQ | Predicate::NE)
            | Op::Intrinsic(
                SMin | SMax | UMin | UMax | SAddChecked | UAddChecked | SMulChecked | UMulChecked
            )
    )
}

fn fold_numbers(b: &mut Builder, value: Value) -> Option<Value> {
    let node = &b.graph[value];
    let numbers = node.operands.iter().map(|&it| Some((b.ty(it), b.as_int(it)?)));
    let numbers: SmallVec<[_; 3]> = numbers.collect::<Option<_>>()?;
    let (ty, result) = (node.ty, fold::evaluate(&b.module.types, node.op, node.ty, &numbers)?);
    Some(b.int(ty, result))
}

/// Moves an `llvm.expect` outward, so that it reaches the branch and hides nothing.
fn lift_expectation(b: &mut Builder, value: Value) -> Option<Value> {
    let [actual, expected] = b.matching(b[value].operands[0], Op::Intrinsic(Intrinsic::Expect))?;
    let (op, ty, mut operands) = (b[value].op, b.ty(value), b[value].operands.clone());
    operands[0] = actual;
    let actual = b.make_flagged(op, ty, &operands, b.flags(value));
    operands[0] = expected;
    if b.int_bits(ty).is_none() || !operands.iter().all(|&it| b.as_int(it).is_some()) {
        return Some(actual);
    }
    let expected = b.make(op, ty, &operands);
    Some(b.intrinsic(Intrinsic::Expect, &[actual, expected]))
}

#[inline]
fn simplify(b: &mut Builder, value: Value) -> Option<Value> {
    let (op, first) = (b[value].op, b[value].operands[0]);
    if b[first].block().is_none() {
        if let Some(number) = fold_numbers(b, value) {
            return Some(number);
        } else if commutes(op) && b.is_constant(first) && !b.is_constant(b[value].operands[1]) {
            b[value].operands.swap(0, 1);
        }
    } else if let Some(lifted) = lift_expectation(b, value) {
        return Some(lifted);
    }
    // An undefined operand may as well be zero. As a divisor, it is left to trap.
    if matches!(op, Op::Binary(_) | Op::Compare(_))
        && let Some(at) = b[value].operands.iter().position(|&it| b.is_undef(it))
        && (at == 0 || b.can_speculate(value))
    {
        let mut operands = b[value].operands.clone();
        operands[at] = b.graph.zero(b.graph.ty(first));
        return Some(b.make(op, b.ty(value), &operands));
    }
    use BinaryOp::*;
    match op {
        Op::Binary(op @ (FAdd | FSub | FMul | FDiv | FRem)) => arithmetic::float(b, value, op),
        Op::Binary(op @ (And | Or | Xor | Shl | LShr | AShr)) => bitwise::simplify(b, value, op),
        Op::Binary(op) => arithmetic::simplify(b, value, op),
        Op::FNeg => b.matching(first, Op::FNeg).map(|[x]| x),
        Op::Cast(op) => casts::simplify(b, value, op),
        Op::Compare(predicate) if !matches!(b.type_of(first), Type::Vector { .. }) => {
            comparisons::simplify(b, value, predicate)
        }
        Op::Select => selects::simplify(b, value),
        Op::Freeze => selects::freeze(b, first),
        Op::Offset => addresses::simplify(b, value),
        Op::Intrinsic(op) => intrinsics::simplify(b, value, op),
        _ => aggregates::simplify(b, value),
    }
}
