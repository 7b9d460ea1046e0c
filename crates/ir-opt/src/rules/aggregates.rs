//! Members of aggregates, and lanes of vectors.

use super::Builder;
use crate::graph::{Graph, Op, Value};

/// A longer chain of insertions is not searched.
const LONGEST_CHAIN: usize = 16;

/// A member that was put into `whole`, or else the earliest aggregate that is known to hold it.
pub fn known_member(graph: &mut Graph, mut whole: Value, index: u32) -> Result<Value, Value> {
    for _ in 0..LONGEST_CHAIN {
        match graph[whole].op {
            Op::WithMember(at) if at == index => return Ok(graph.operand(whole, 1)),
            Op::WithMember(_) => whole = graph.operand(whole, 0),
            _ => break,
        }
    }
    graph.member_of(whole, index.into()).ok_or(whole)
}

pub fn simplify(b: &mut Builder, value: Value) -> Option<Value> {
    let (whole, ty) = (b.operand(value, 0), b.ty(value));
    match b[value].op {
        Op::Member(index) => match known_member(b, whole, index) {
            Ok(member) => Some(member),
            Err(earlier) => {
                let is_end = !matches!(b[earlier].op, Op::WithMember(_));
                (earlier != whole && is_end).then(|| b.make(Op::Member(index), ty, &[earlier]))
            }
        },
        Op::WithMember(index) => {
            // An aggregate that is put together again from all its members.
            let [source] = b
                .matching(b.operand(value, 1), Op::Member(index))
                .filter(|it| b.ty(it[0]) == ty)?;
            let types = &b.module.types;
            let mut indices =
                (0..).take_while(|&at| types.member(ty, at).is_some()).take(LONGEST_CHAIN + 1);
            let is_whole = indices.all(|at| {
                let member = known_member(b, value, at as u32);
                at < LONGEST_CHAIN as u64
                    && member.map_or_else(
                        |rest| rest == source,
                        |it| b.matching(it, Op::Member(at as u32)) == Some([source]),
                    )
            });
            is_whole.then_some(source)
        }
        Op::Lane => {
            let (index, mut vector) = (b.as_u64(b.operand(value, 1))?, whole);
            for _ in 0..LONGEST_CHAIN {
                let Some([rest, lane, at]) = b.matching(vector, Op::WithLane) else { break };
                if b.as_u64(at)? == index {
                    return Some(lane);
                }
                vector = rest;
            }
            b.member_of(vector, index)
        }
        _ => None,
    }
}
