//! Which values become vectors, how narrow their lanes can be, and how many lanes pay.
//!
//! C computes on bytes as `int`. Where only the low bits of a result are used, so many lanes are
//! enough for the sums and products that lead to it.

use ir::BinaryOp::*;
use ir::{CastOp, TypeId};
use rustc_hash::FxHashMap;

use super::{Plan, is_lane_type};
use crate::graph::{Graph, Intrinsic, Op, Value};

/// No value takes more registers than this.
const MOST_REGISTERS: u32 = 4;

/// For each value of the loop that becomes a vector, how many of its low bits matter.
#[derive(Default)]
pub struct Widths(FxHashMap<Value, u32>);

fn bits_of(graph: &Graph, value: Value) -> u32 {
    graph.module.types.scalar_bits(graph.ty(value)).unwrap_or(0)
}

/// The amount of a shift by a number that leaves something.
fn shift_of(graph: &Graph, value: Value) -> Option<u32> {
    let Op::Binary(Shl | LShr | AShr) = graph[value].op else { return None };
    graph
        .as_u64(graph.operand(value, 1))
        .filter(|&it| it < bits_of(graph, value).into())
        .map(|it| it as u32)
}

impl Widths {
    pub fn new(graph: &Graph, plan: &Plan) -> Option<Self> {
        let mut widths = Self::default();
        let stored =
            plan.accesses.iter().filter(|it| it.is_store).map(|it| graph.operand(it.node, 1));
        let carried = plan.accumulators.iter().flat_map(|it| [it.0, plan.next_of(graph, it.0)]);
        let is_inner = |&block: &_| {
            graph.successors(block).all(|next| plan.blocks.contains(&next))
                && graph.jump_target(block).is_none()
        };
        let conditions = plan
            .blocks
            .iter()
            .copied()
            .filter(is_inner)
            .map(|block| graph.operand(graph.terminator(block), 0));
        stored
            .chain(carried)
            .chain(conditions)
            .try_for_each(|value| widths.demand(graph, plan, value, u32::MAX))?;
        for value in plan.values(graph).collect::<Vec<_>>().into_iter().rev() {
            let Some(&needed) = widths.0.get(&value) else { continue };
            let (whole, operands) = (u32::MAX, &graph[value].operands);
            let (skipped, needed) = match graph[value].op {
                Op::Load(..) => continue,
                Op::Phi if graph[value].block() == Some(plan.shape.header) => continue,
                Op::Select => {
                    widths.demand(graph, plan, operands[0], whole)?;
                    (1, needed)
                }
                Op::Phi | Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt) => (0, needed),
                Op::Binary(op) if keeps_low_bits(op) => (0, needed),
                Op::Binary(Shl) if shift_of(graph, value).is_some() => (0, needed),
                _ if let Some(amount) = shift_of(graph, value) => (0, needed + amount),
                _ => (0, whole),
            };
            operands[skipped..]
                .iter()
                .try_for_each(|&it| widths.demand(graph, plan, it, needed))?;
        }
        Some(widths)
    }

    fn demand(&mut self, graph: &Graph, plan: &Plan, value: Value, bits: u32) -> Option<()> {
        let value = graph.resolve(value);
        if plan.contains(graph, value) {
            let needed = self.0.entry(value).or_default();
            *needed = bits.min(bits_of(graph, value)).max(*needed);
        }
        is_lane_type(graph, graph.ty(value)).then_some(())
    }

    /// The type of a value's lanes, if it becomes a vector.
    pub fn lane_type(&self, graph: &Graph, plan: &Plan, value: Value) -> Option<TypeId> {
        let (needed, own) = (*self.0.get(&value)?, graph.ty(value));
        let needed = match graph[value].op {
            _ if graph.int_bits(own).is_none_or(|bits| bits == 1) => return Some(own),
            Op::Phi if plan.accumulators.iter().any(|it| it.0 == value) => return Some(own),
            Op::Phi | Op::Select | Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt) => needed,
            // Few processors multiply or shift bytes.
            Op::Binary(Mul) => needed.max(16),
            Op::Binary(op) if keeps_low_bits(op) => needed,
            _ if let Some(amount) = shift_of(graph, value) => (needed + amount).max(16),
            _ => return Some(own),
        };
        Some(graph.int_type(needed.next_power_of_two().max(8).min(bits_of(graph, value))))
    }

    /// `scalar_cost` is that of one turn.
    pub fn choose_lanes(
        &self,
        graph: &Graph,
        plan: &Plan,
        register_bytes: u32,
        scalar_cost: u32,
    ) -> Option<u32> {
        let bytes =
            |value| {
                Some(graph.stored_bytes(
                    self.lane_type(graph, plan, value).filter(|&ty| ty != TypeId::I1)?,
                ) as u32)
            };
        let accessed = plan.accesses.iter().map(|access| access.bytes as u32);
        let widest =
            self.0.keys().filter_map(|&value| bytes(value)).chain(accessed.clone()).max()?;
        let narrowest = accessed.min().unwrap_or(widest);
        let lanes = (register_bytes / narrowest)
            .clamp(2 * register_bytes / widest, MOST_REGISTERS * register_bytes / widest);
        let registers = |bytes: u32| (bytes * lanes).div_ceil(register_bytes);
        let mut cost = 3;
        for access in &plan.accesses {
            cost += registers(access.bytes as u32)
                * match access.stride / access.bytes {
                    ..0 => 2,
                    0 | 1 => 1,
                    every => (every * (1 + 8 / access.bytes)) as u32,
                };
        }
        for &value in self.0.keys() {
            let operands = graph[value].operands.iter().filter_map(|&it| bytes(graph.resolve(it)));
            let bytes = operands.chain(bytes(value)).max().unwrap_or(narrowest);
            cost += registers(bytes) * weight(graph, value, bytes)?;
        }
        (4 * cost <= 3 * scalar_cost * lanes).then_some(lanes)
    }
}

/// About how many instructions an operation takes for each register, on the least of the targets.
pub fn weight(graph: &Graph, value: Value, bytes: u32) -> Option<u32> {
    use Intrinsic::*;
    let is_long = |value| graph.ty(value) == TypeId::I64;
    let of_long = bytes == 8 && graph[value].operands.iter().any(|&it| is_long(it));
    Some(match graph[value].op {
        Op::Load(..) => 0,
        Op::Binary(Mul) => [3, 1, 4, 7][bytes.ilog2() as usize],
        Op::Binary(AShr) if of_long => shift_of(graph, value).map(|_| 4)?,
        Op::Binary(Shl | LShr | AShr) => shift_of(graph, value).map_or(8, |_| 1),
        Op::Binary(UDiv | SDiv | URem | SRem) if !of_long => 8,
        Op::Binary(UDiv | SDiv | URem | SRem | FRem) => return None,
        Op::Cast(CastOp::FpToUi | CastOp::UiToFp | CastOp::FpToSi | CastOp::SiToFp)
            if of_long || is_long(value) =>
        {
            return None;
        }
        Op::Cast(CastOp::FpToUi | CastOp::UiToFp) => 4,
        Op::Compare(_) | Op::Intrinsic(SMin | SMax | UMin | UMax | Abs) if of_long => 7,
        Op::Select | Op::Intrinsic(SMin | SMax | UMin | UMax | Abs) => 2,
        Op::Intrinsic(FunnelLeft | FunnelRight) => {
            graph.as_u64(graph.operand(value, 2)).map(|_| 3)?
        }
        Op::Intrinsic(SAddSaturating | UAddSaturating | SSubSaturating | USubSaturating)
            if bytes <= 2 =>
        {
            1
        }
        Op::Phi | Op::Binary(_) | Op::Cast(_) | Op::Compare(_) | Op::FNeg | Op::Freeze => 1,
        Op::Intrinsic(FAbs | Sqrt | FMulAdd) => 2,
        _ => return None,
    })
}

/// Whether the low bits of the result depend only on those of the operands.
fn keeps_low_bits(op: ir::BinaryOp) -> bool {
    matches!(op, Add | Sub | Mul | And | Or | Xor)
}
