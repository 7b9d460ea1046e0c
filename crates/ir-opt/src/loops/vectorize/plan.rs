//! Whether a loop can be vectorised, and whether that pays.
//!
//! Each PHI of the header must be a counter or an *accumulator*, which turns only combine with other
//! values, by one operation. Each address must have a *stride*: a number of bytes that it moves by
//! in each turn. Only pure operations may be conditional.

use ir::BinaryOp::*;
use ir::{CastOp, OpFlags, TypeId};

use super::bulk::Bulk;
use super::widths::Widths;
use super::{Access, Plan, is_lane_type};
use crate::graph::{Block, Graph, Intrinsic, Op, Value, is_plain};
use crate::loops::Shape;
use crate::loops::counters::{Counter, Test};
use crate::unit::Unit;

const MOST_COST: u32 = 80;
const MOST_BLOCKS: usize = 12;
/// A load takes every lane up to every fourth.
const WIDEST_STRIDE: i64 = 4;
/// Not every target can turn narrower lanes around.
const NARROWEST_REVERSED: i64 = 4;
/// Fewer turns are not worth a call.
const FEWEST_IN_BULK: u32 = 4;
const MOST_OVERLAPS: usize = 12;

impl Plan {
    pub fn new(unit: &Unit, shape: Shape, register_bytes: u32) -> Option<Self> {
        let Unit { graph, flow, loops, .. } = unit;
        let blocks = Some(loops.blocks(shape.id))
            .filter(|it| shape.is_innermost && it.len() <= MOST_BLOCKS)?;
        let cost = shape.cost_within(unit, MOST_COST)?;
        let is_plain_block =
            |&block: &Block| matches!(graph[graph.terminator(block)].op, Op::Jump | Op::Branch(_));
        (blocks.iter().all(is_plain_block) && !blocks[1..].iter().any(|&it| flow.is_reentered(it)))
            .then_some(())?;
        let test = |exit| Test::of(unit, shape, exit).filter(|test| test.moves_toward_limit());
        let tests =
            shape.exits(unit).map(test).collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())?;
        let unconditional =
            blocks.iter().copied().filter(|&block| shape.always_passes(unit, block)).collect();
        let (counters, accumulators, accesses, overlaps, strides, extensions, widths) =
            Default::default();
        let blocks = blocks.to_vec();
        let mut plan = Self {
            shape,
            blocks,
            tests,
            counters,
            accumulators,
            accesses,
            overlaps,
            strides,
            extensions,
            widths,
            unconditional,
            lanes: 0,
            bulk: None,
        };
        for &phi in &graph[shape.header].phis {
            match Counter::of(graph, shape, phi) {
                Some(counter) => plan.counters.push(counter),
                None => plan.accumulators.push((phi, plan.accumulation(graph, phi)?)),
            }
        }
        shape.nodes(unit).try_for_each(|value| plan.admit(graph, value))?;
        // A wide load may only read up to what the next turn is sure to.
        let is_whole = shape.exits(unit).all(|exit| Some(exit.block) == shape.latch(graph));
        (is_whole || plan.accesses.iter().all(|access| access.stride <= access.bytes))
            .then_some(())?;
        plan.find_overlaps(unit)?;
        plan.widths = Widths::new(graph, &plan)?;
        plan.lanes = plan.widths.choose_lanes(graph, &plan, register_bytes, cost)?;
        plan.bulk = Bulk::of(graph, &unit.context, &plan);
        plan.lanes = if plan.bulk.is_some() { FEWEST_IN_BULK } else { plan.lanes };
        let is_short = |test: &Test| test.constant_turns(graph, 2 * plan.lanes).is_some();
        (!plan.tests.iter().any(is_short)).then_some(plan)
    }

    /// The one operation that a PHI accumulates with. Nothing else in the loop may see it on the way.
    fn accumulation(&self, graph: &Graph, phi: Value) -> Option<Op> {
        use Intrinsic::*;
        let (mut chain, mut operation) = (vec![phi], None);
        for value in self
            .values(graph)
            .filter(|&it| graph[it].op != Op::Phi || graph[it].block() != Some(self.shape.header))
        {
            let is_in_chain: Vec<_> = graph[value]
                .operands
                .iter()
                .map(|&it| chain.contains(&graph.resolve(it)))
                .collect();
            let may_reorder = graph[value].flags.contains(OpFlags::REASSOCIATES);
            let own = match (graph[value].op, &is_in_chain[..]) {
                _ if !is_in_chain.contains(&true) => continue,
                (Op::Select, [false, true, true]) => None,
                (Op::Phi, _) if !is_in_chain.contains(&false) => None,
                (_, [true, true]) => return None,
                (Op::Binary(Sub), [true, false]) => Some(Op::Binary(Add)),
                (
                    op @ (Op::Binary(Add | Mul | And | Or | Xor)
                    | Op::Intrinsic(SMin | SMax | UMin | UMax)),
                    _,
                ) => Some(op),
                (op @ Op::Binary(FAdd | FMul), _) if may_reorder => Some(op),
                _ => return None,
            };
            operation = Some(operation.or(own)).filter(|&it| own.is_none() || it == own)?;
            chain.push(value);
        }
        let is_shared =
            |&other: &Value| other != phi && chain.contains(&self.next_of(graph, other));
        let is_closed = chain.contains(&self.next_of(graph, phi))
            && !graph[self.shape.header].phis.iter().any(is_shared);
        operation.filter(|_| is_closed && graph.ty(phi) != TypeId::I1)
    }

    fn admit(&mut self, graph: &Graph, value: Value) -> Option<()> {
        let is_unconditional =
            graph[value].block().is_some_and(|block| self.unconditional.contains(&block));
        let (access, ty) = match graph[value].op {
            Op::Load(access, _) => (access, graph.ty(value)),
            Op::Store(access, _) => (access, graph.ty(graph.operand(value, 1))),
            Op::Jump | Op::Branch(_) => return Some(()),
            op => return (op.is_remark() || graph.can_speculate(value)).then_some(()),
        };
        let (address, bytes, is_store) = (
            graph.operand(value, 0),
            graph.stored_bytes(ty) as i64,
            graph.ty(value) == TypeId::VOID,
        );
        let stride = self.stride(graph, address)?;
        let is_regular = stride == bytes
            || stride == -bytes && bytes >= NARROWEST_REVERSED
            || !is_store && stride % bytes == 0 && (0..=WIDEST_STRIDE).contains(&(stride / bytes));
        (is_plain(access)
            && is_unconditional
            && is_regular
            && is_lane_type(graph, ty)
            && ty != TypeId::I1
            && graph.ty(address) == TypeId::PTR)
            .then(|| self.accesses.push(Access { node: value, address, stride, bytes, is_store }))
    }

    fn stride(&mut self, graph: &Graph, value: Value) -> Option<i64> {
        if !self.contains(graph, value) {
            return Some(0);
        } else if let Some(&known) = self.strides.get(&value) {
            return Some(known);
        }
        let mut of = |index| self.stride(graph, graph.operand(value, index));
        let number =
            || graph.as_signed(graph.operand(value, 1)).and_then(|it| i64::try_from(it).ok());
        let stride = match graph[value].op {
            Op::Offset | Op::Binary(Add) => of(0)? + of(1)?,
            Op::Binary(Sub) => of(0)? - of(1)?,
            Op::Binary(Mul) => of(0)?.checked_mul(number()?)?,
            Op::Binary(Shl) => {
                of(0)?.checked_mul(1 << number().filter(|it| (0..30).contains(it))?)?
            }
            Op::Cast(CastOp::SExt | CastOp::ZExt)
                if graph.int_bits(graph.ty(graph.operand(value, 0)))? <= 32 =>
            {
                let stride = of(0)?;
                self.extensions.push(value);
                stride
            }
            Op::Phi => self.counters.iter().find(|counter| counter.phi == value)?.step,
            _ => return None,
        };
        self.strides.insert(value, Some(stride).filter(|it| it.unsigned_abs() < 1 << 20)?);
        Some(stride)
    }

    fn find_overlaps(&mut self, Unit { graph, aliasing, .. }: &Unit) -> Option<()> {
        for (index, &later) in self.accesses.iter().enumerate() {
            for &earlier in self.accesses[..index].iter().filter(|it| it.is_store || later.is_store)
            {
                let [a, b] = [earlier, later].map(|it| {
                    let tag = aliasing
                        .accessed(graph, it.node)
                        .map(|place| place.tag)
                        .unwrap_or_default();
                    aliasing.location(graph, it.address, u64::MAX, tag)
                });
                let is_same = earlier.address == later.address && earlier.bytes == later.bytes;
                if !is_same && aliasing.may_overlap(graph, &a, &b) {
                    self.overlaps.push([earlier, later]);
                }
            }
        }
        (self.overlaps.len() <= MOST_OVERLAPS
            && (!self.accesses.is_empty() || !self.accumulators.is_empty()))
        .then_some(())
    }
}
