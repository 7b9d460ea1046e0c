//! Two comparisons that are one.

use ir::{BinaryOp, Predicate, TypeId};

use super::Builder;
use crate::analysis::bounds::Outcomes;
use crate::graph::{Graph, Op, Value, mask};

/// Whether a condition is an `and`, not an `or`, and its two sides. It may be written as a select,
/// whose second side may be poison where the first decides.
pub fn as_logic(graph: &Graph, value: Value) -> Option<(bool, Value, Value)> {
    match graph[value].op {
        _ if graph.ty(value) != TypeId::I1 => None,
        Op::Binary(op @ (BinaryOp::And | BinaryOp::Or)) => {
            Some((op == BinaryOp::And, graph.operand(value, 0), graph.operand(value, 1)))
        }
        Op::Select => match graph.operands(value) {
            [first, second, no] if graph.as_u64(no) == Some(0) => Some((true, first, second)),
            [first, yes, second] if graph.as_u64(yes) == Some(1) => Some((false, first, second)),
            _ => None,
        },
        _ => None,
    }
}

/// `count` numbers from `first`, of which there are `all`, and which wrap around.
#[derive(Clone, Copy)]
pub struct Range {
    pub first: u128,
    pub count: u128,
    pub all: u128,
}

impl Range {
    pub fn inverse(self) -> Self {
        Self { first: (self.first + self.count) % self.all, count: self.all - self.count, ..self }
    }

    /// What both hold, unless that is two ranges.
    pub fn and(self, other: Self) -> Option<Self> {
        let start = (other.first + self.all - self.first) % self.all;
        let upper = (start + other.count).min(self.count).saturating_sub(start);
        let lower = (start + other.count).saturating_sub(self.all).min(self.count);
        match (lower, upper) {
            (0, count) => Some(Self { first: other.first, count, ..self }),
            (count, 0) => Some(Self { count, ..self }),
            _ => None,
        }
    }
}

/// The integer that a condition compares with a number, and where that makes it true.
pub fn as_range(graph: &Graph, condition: Value) -> Option<(Value, Range)> {
    let (predicate, x, y) = graph.as_comparison(condition)?;
    let (bits, number) =
        (graph.int_bits(graph.ty(x)).filter(|&bits| bits <= 64)?, graph.as_int(y)?);
    let all = mask(bits) + 1;
    let below = |least: u128, or_equal: u128| Range {
        first: least,
        count: (number + all - least) % all + or_equal,
        all,
    };
    let range = match predicate {
        Predicate::EQ => Range { first: number, count: 1, all },
        Predicate::NE => Range { first: number, count: 1, all }.inverse(),
        Predicate::ULT => below(0, 0),
        Predicate::ULE => below(0, 1),
        Predicate::UGE => below(0, 0).inverse(),
        Predicate::UGT => below(0, 1).inverse(),
        Predicate::SLT => below(all / 2, 0),
        Predicate::SLE => below(all / 2, 1),
        Predicate::SGE => below(all / 2, 0).inverse(),
        _ => below(all / 2, 1).inverse(),
    };
    let (x, added) = graph.with_number(x, BinaryOp::Add).unwrap_or((x, 0));
    Some((x, Range { first: (range.first + all - added) % all, ..range }))
}

/// The result is poison only if what both compare is, so it will do for a select too.
pub fn merge(b: &mut Builder, is_and: bool, first: Value, second: Value) -> Option<Value> {
    let ((p, x, y), (q, u, v)) = (b.as_comparison(first)?, b.as_comparison(second)?);
    if (x, y) == (u, v) || (x, y) == (v, u) {
        let other = if x == u { Outcomes::of(q) } else { Outcomes::of(q).swapped() };
        return match if is_and { Outcomes::of(p).and(other) } else { Outcomes::of(p).or(other) } {
            Outcomes::NONE => Some(b.bool(false)),
            Outcomes::ANY => Some(b.bool(true)),
            outcomes => Some(b.compare(outcomes.predicate()?, x, y)),
        };
    }
    let ((x, one), (same, other)) = (as_range(b, first)?, as_range(b, second)?);
    let range = match is_and {
        _ if x != same => return None,
        true => one.and(other)?,
        false => one.inverse().and(other.inverse())?.inverse(),
    };
    let (end, half) = ((range.first + range.count) % range.all, range.all / 2);
    Some(match (range.first, end) {
        _ if range.count % range.all == 0 => b.bool(range.count != 0),
        (first, _) if range.count == 1 => b.compare_with(Predicate::EQ, x, first),
        (_, end) if range.count + 1 == range.all => b.compare_with(Predicate::NE, x, end),
        (first, 0) => b.compare_with(Predicate::UGE, x, first),
        (first, end) if first == half => b.compare_with(Predicate::SLT, x, end),
        (first, end) if end == half => b.compare_with(Predicate::SGE, x, first),
        (first, _) => {
            let moved = b.by(BinaryOp::Add, x, first.wrapping_neg());
            b.compare_with(Predicate::ULT, moved, range.count)
        }
    })
}
