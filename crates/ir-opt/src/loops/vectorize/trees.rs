//! Vectorises a reduction that is written out, as a loop is once it has been unrolled whole.
//!
//! A *tree* is the nodes of one associative operation that serve only each other. If its *leaves* all
//! have one shape over neighbouring loads, they are the lanes of one vector:
//!
//! ```text
//! (p[0] == x) | (p[1] == x) | … | (p[15] == x)    →    reduce.or(load <16 x i32> p == splat x)
//! ```

use ir::BinaryOp::{Add, And, Or, Xor};
use ir::{Type, TypeId};
use smallvec::SmallVec;

use super::emit::{reduction_of, splat};
use super::is_lane_type;
use super::widths::weight;
use crate::graph::{Graph, Intrinsic, Op, Operands, Value, is_plain};
use crate::unit::Unit;

const FEWEST_LANES: usize = 8;
const MOST_LEAVES: usize = 65;
/// Of a leaf's shape.
const DEEPEST: u32 = 4;
/// How many nodes may lie between the first load and the root.
const LONGEST: usize = 512;

type Lanes = SmallVec<[Value; 16]>;

/// Takes a function that has been swept. Says whether it changed.
pub fn run(unit: &mut Unit) -> bool {
    let register_bytes = super::register_bytes(&unit.context);
    let is_link = |op| {
        matches!(
            op,
            Op::Binary(Add | And | Or | Xor)
                | Op::Intrinsic(
                    Intrinsic::SMin | Intrinsic::SMax | Intrinsic::UMin | Intrinsic::UMax
                )
        )
    };
    let (mut is_changed, mut inner) = (false, Vec::new());
    for index in (0..unit.flow.order.len()).filter(|_| register_bytes > 0) {
        let block = unit.flow.order[index];
        let mut cursor = Some(unit.graph.terminator(block));
        while let Some(root) = cursor {
            cursor = unit.graph.before(root);
            if !is_link(unit.graph[root].op) || !is_lane_type(&unit.graph, unit.graph.ty(root)) {
                continue;
            }
            // The links of a tree come before its root, so each is met after it.
            if let Some(at) = inner.iter().rposition(|&link| link == root) {
                inner.swap_remove(at);
                continue;
            }
            inner.drain(..inner.len().saturating_sub(MOST_LEAVES));
            let leaves = leaves_of(unit, root, &mut inner);
            is_changed |= leaves.len() >= FEWEST_LANES
                && vectorize(unit, root, leaves, register_bytes).is_some();
        }
    }
    is_changed
}

fn leaves_of(Unit { graph, uses, .. }: &Unit, root: Value, inner: &mut Vec<Value>) -> Lanes {
    let mut leaves = Lanes::from_slice(&graph.operands::<2>(root));
    let mut next = 0;
    while let Some(&leaf) = leaves.get(next).filter(|_| leaves.len() < MOST_LEAVES) {
        if (graph[leaf].op, graph[leaf].block()) == (graph[root].op, graph[root].block())
            && uses.is_single(leaf)
        {
            let [first, second] = graph.operands(leaf);
            leaves[next] = first;
            leaves.push(second);
            inner.push(leaf);
        } else {
            next += 1;
        }
    }
    leaves
}

/// The place of the first load that a value is made from.
fn anchor(graph: &Graph, value: Value, depth: u32) -> Option<(Value, i64)> {
    match graph[value].op {
        Op::Load(..) => Some(graph.base_and_offset(graph.operand(value, 0))),
        op if op.is_pure() && depth > 0 => {
            graph[value].operands.iter().find_map(|&it| anchor(graph, graph.resolve(it), depth - 1))
        }
        _ => None,
    }
}

fn vectorize(unit: &mut Unit, root: Value, mut leaves: Lanes, register_bytes: u32) -> Option<()> {
    let graph = &unit.graph;
    leaves.sort_by_cached_key(|&leaf| anchor(graph, leaf, DEEPEST));
    // One leaf may be apart, as the start of an accumulator is.
    let count = 1 << leaves.len().ilog2();
    let (first, costs) = (0..=(leaves.len() - count).min(1)).find_map(|first| {
        Some((first, cost(unit, root, &leaves[first..][..count], register_bytes, DEEPEST)?))
    })?;
    let [scalar, vector] = [costs[0] + count as u32, costs[1] + 2 * count.ilog2() + 2];
    unit.analyse();
    let lanes: Lanes = leaves.drain(first..first + count).collect();
    (4 * vector <= 3 * scalar
        && loads_stay(unit, root, &lanes)
        && unit.context.allow("vectorise a reduction"))
    .then_some(())?;

    let graph = &mut unit.graph;
    let (op, ty, vector) = (graph[root].op, graph.ty(root), pack(graph, root, &lanes));
    let total = graph.insert(root, Op::Intrinsic(reduction_of(op)?), ty, &[vector]);
    let total =
        leaves.into_iter().fold(total, |total, leaf| graph.insert(root, op, ty, &[total, leaf]));
    graph.replace(root, total);
    Some(())
}

fn operand_lanes(graph: &Graph, lanes: &[Value], index: usize) -> Lanes {
    lanes.iter().map(|&lane| graph.operand(lane, index)).collect()
}

fn is_uniform(lanes: &[Value]) -> bool {
    lanes.iter().all(|&lane| lane == lanes[0])
}

/// What the lanes cost as they are, and as a vector, if they can be one.
fn cost(
    unit: &Unit,
    root: Value,
    lanes: &[Value],
    register_bytes: u32,
    depth: u32,
) -> Option<[u32; 2]> {
    let (graph, model) = (&unit.graph, lanes[0]);
    let (op, ty, count) = (graph[model].op, graph.ty(model), lanes.len() as u32);
    let is_alike = |&lane: &Value| {
        let has_op =
            graph[lane].op == op || matches!((graph[lane].op, op), (Op::Load(..), Op::Load(..)));
        has_op
            && (graph.ty(lane), graph[lane].block()) == (ty, graph[root].block())
            && unit.uses.is_single(lane)
    };
    if !is_lane_type(graph, ty) {
        return None;
    } else if is_uniform(lanes) {
        return Some([0, 1]);
    } else if depth == 0 || !lanes.iter().all(is_alike) {
        return None;
    }
    let sizes = graph[model]
        .operands
        .iter()
        .filter(|_| op.is_pure())
        .map(|&it| graph.ty(graph.resolve(it)));
    let bytes = sizes.chain([ty]).map(|ty| graph.stored_bytes(ty) as u32).max()?;
    let registers = (bytes * count).div_ceil(register_bytes);
    if let Op::Load(..) = op {
        let (base, start) = anchor(graph, model, 0)?;
        let is_next = |(&lane, at): (&Value, i64)| {
            matches!(graph[lane].op, Op::Load(access, _) if is_plain(access))
                && anchor(graph, lane, 0) == Some((base, start.wrapping_add(at * i64::from(bytes))))
        };
        return (ty != TypeId::I1 && lanes.iter().zip(0..).all(is_next))
            .then_some([count, registers]);
    }
    let own = weight(graph, model, bytes).filter(|_| op.is_pure() && bytes <= 8)?;
    (0..graph[model].operands.len()).try_fold([count, own * registers], |sums, index| {
        let below =
            cost(unit, root, &operand_lanes(graph, lanes, index), register_bytes, depth - 1)?;
        Some([sums[0] + below[0], sums[1] + below[1]])
    })
}

/// Whether every load under the lanes would read the same at the root.
fn loads_stay(unit: &Unit, root: Value, lanes: &[Value]) -> bool {
    let Unit { graph, aliasing, .. } = unit;
    let stays = |&load: &Value| {
        let mut later = std::iter::successors(Some(load), |&node| graph.after(node));
        let place = aliasing.accessed(graph, load);
        let changes = |node| place.is_none_or(|place| aliasing.may_write(graph, node, &place));
        let mut work = later.by_ref().filter(|&node| !graph[node].op.is_remark()).take(LONGEST);
        work.find(|&node| node == root || changes(node)) == Some(root)
    };
    match graph[lanes[0]].op {
        _ if is_uniform(lanes) => true,
        Op::Load(..) => lanes.iter().all(stays),
        _ => (0..graph[lanes[0]].operands.len())
            .all(|at| loads_stay(unit, root, &operand_lanes(graph, lanes, at))),
    }
}

fn pack(graph: &mut Graph, place: Value, lanes: &[Value]) -> Value {
    let (model, count) = (lanes[0], lanes.len() as u32);
    let ty = graph.module.types.intern(&Type::Vector { element: graph.ty(model), lanes: count });
    match graph[model].op {
        _ if is_uniform(lanes) => splat(graph, place, model, count),
        Op::Load(access, _) => {
            let address = graph.operand(model, 0);
            graph.insert(place, Op::load(access.align), ty, &[address])
        }
        op => {
            let operands: Operands = (0..graph[model].operands.len())
                .map(|at| pack(graph, place, &operand_lanes(graph, lanes, at)))
                .collect();
            graph.insert(place, op, ty, &operands)
        }
    }
}
