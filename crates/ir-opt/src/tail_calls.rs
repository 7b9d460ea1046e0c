//! Calls after which a function only returns.

use ir::{BinaryOp, OpFlags, ParamFlags, TailKind, Type, TypeId};

use crate::graph::{Block, Graph, Op, Operands, OriginId, Value};
use crate::unit::Unit;

/// Whether a callee can reach the function's frame only through its own arguments.
fn is_frame_private(Unit { graph, aliasing, context, .. }: &Unit) -> bool {
    let in_frame = ParamFlags::BY_VAL | ParamFlags::IN_ALLOCA | ParamFlags::PREALLOCATED;
    let params = &graph.module.attributes[context.function.attributes].params;
    !context.returns_twice
        && context.attributes.get("disable-tail-calls") != Some("true")
        && !params.iter().any(|param| param.flags.intersects(in_frame))
        && graph.nodes.iter().all(|(value, node)| match node.op {
            Op::Slot(..) => !aliasing.is_captured(value),
            Op::Alloca { .. } => node.block().is_none(),
            Op::Global(id) => !graph.module.globals[id].name.starts_with(b"llvm.frameaddress"),
            _ => true,
        })
}

fn can_be_tail(Unit { graph, aliasing, .. }: &Unit, call: Value) -> bool {
    let is_outside = |&it: &Value| {
        aliasing.source(graph, it).is_some_and(|it| !matches!(graph[it].op, Op::Slot(..)))
    };
    !graph[call].flags.contains(OpFlags::NO_TAIL) && graph[call].operands.iter().all(is_outside)
}

/// Marks the last call of each block, where it may. The code generator looks at what follows.
pub fn mark(unit: &mut Unit) {
    unit.analyse();
    if !is_frame_private(unit) {
        return;
    }
    for index in 0..unit.flow.order.len() {
        let graph = &unit.graph;
        if let Some(Ending { call, step: None, .. }) = ending(graph, unit.flow.order[index])
            && can_be_tail(unit, call)
            && graph
                .callee(call)
                .is_none_or(|id| !graph.module.globals[id].name.starts_with(b"llvm."))
            && !matches!(graph[graph.operand(call, 0)].op, Op::Blob(_))
            && let Op::Call(op) = &mut unit.graph[call].op
            && op.tail == TailKind::None
            && unit.context.allow("mark a tail call")
        {
            op.tail = TailKind::Tail;
        }
    }
}

/// A call whose result is returned, perhaps after one `step` that combines it with another value.
struct Ending {
    block: Block,
    call: Value,
    step: Option<(BinaryOp, Value)>,
}

fn ending(graph: &Graph, block: Block) -> Option<Ending> {
    use BinaryOp::*;
    let is_idle = |&value: &Value| graph[value].op.is_remark() || graph[value].op == Op::LifeEnd;
    let last = graph
        .jump_target(block)
        .filter(|&it| graph.work_of(it).all(|it| is_idle(&it)))
        .unwrap_or(block);
    let end = Some(graph.terminator(last)).filter(|&it| graph[it].op == Op::Return)?;
    let returned =
        graph[end].operands.first().map(|&it| graph.resolve(it)).map(|it| match graph[it].op {
            Op::Phi if last != block && graph[it].block() == Some(last) => {
                graph.operand(it, graph[block].successors[0].index as usize)
            }
            _ => it,
        });
    let mut before =
        std::iter::successors(graph.before(graph.terminator(block)), |&it| graph.before(it))
            .filter(|it| !is_idle(it));
    let latest = before.next()?;
    returned.is_none_or(|it| it == latest).then_some(())?;
    match graph[latest].op {
        Op::Call(_) => Some(Ending { block, call: latest, step: None }),
        Op::Binary(op @ (Add | Mul | And | Or | Xor))
            if returned.is_some()
                && graph.int_bits(graph.ty(latest)).is_some_and(|it| it <= 128) =>
        {
            let (call, [x, y]) = (
                before.next().filter(|&it| matches!(graph[it].op, Op::Call(_)))?,
                graph.operands(latest),
            );
            ((x == call) != (y == call)).then_some(Ending {
                block,
                call,
                step: Some((op, if x == call { y } else { x })),
            })
        }
        _ => None,
    }
}

/// Turns such calls of the function itself into a loop, and says whether there were any.
pub fn make_loop(unit: &mut Unit) -> bool {
    let Unit { graph, flow, context, .. } = &*unit;
    let ty = graph.module.globals[context.id].value_type;
    let is_own = |it: &Ending| {
        graph.callee(it.call) == Some(context.id)
            && graph[it.call].op.call().is_some_and(|call| {
                call.function_type == ty && call.convention == context.function.convention
            })
    };
    let mut endings: Vec<_> =
        flow.order.iter().filter_map(|&block| ending(graph, block)).filter(is_own).collect();
    if endings.is_empty()
        || !context.program.is_known(context.id)
        || matches!(graph.module.types[ty], Type::Function { variadic: true, .. })
    {
        return false;
    }
    unit.analyse();
    let op = endings.iter().find_map(|it| it.step).map(|it| it.0);
    endings
        .retain(|it| can_be_tail(unit, it.call) && it.step.is_none_or(|step| Some(step.0) == op));
    let has_must_tail = || {
        unit.graph
            .nodes
            .values()
            .any(|it| it.op.call().is_some_and(|it| it.tail == TailKind::MustTail))
    };
    if endings.is_empty()
        || !is_frame_private(unit)
        || has_must_tail()
        || !unit.context.allow("make recursion a loop")
    {
        return false;
    }
    let graph = &mut unit.graph;
    let header = make_header(graph);
    let total = op.map(|op| {
        let ty = graph.result_type(ty);
        let neutral =
            graph.int(ty, if op == BinaryOp::And { !0 } else { (op == BinaryOp::Mul).into() });
        (op, graph.new_phi(header, ty, &[neutral]))
    });
    for Ending { block, call, step } in endings {
        let block = if block == Block::ENTRY { header } else { block };
        let (mut inputs, origin) =
            (Operands::from_slice(&graph[call].operands[1..]), graph[call].origin);
        inputs.extend(
            total.map(|(op, total)| step.map_or(total, |it| graph.combine(call, op, total, it.1))),
        );
        graph.cut_off(call, origin);
        let end = graph.terminator(block);
        graph.redefine(end, Op::Jump, &[]);
        graph.add_edge(block, header, &inputs);
    }
    unit.flow.update(graph);
    for end in unit.flow.order.iter().map(|&block| graph.terminator(block)).collect::<Vec<_>>() {
        if let (Op::Return, Some((op, total))) = (graph[end].op, total) {
            let last = graph.operand(end, 0);
            graph[end].operands[0] = graph.combine(end, op, total, last);
        }
    }
    true
}

/// Moves the entry block's nodes to a new one, whose PHIs take the place of the parameters.
fn make_header(graph: &mut Graph) -> Block {
    let (header, first) = (graph.new_block(), graph.start(Block::ENTRY));
    graph.move_tail(first, header);
    graph.jump(Block::ENTRY, header, &[]);
    for index in 0..graph.params.len() {
        let old = graph.params[index];
        let (op, ty): (_, TypeId) = (graph[old].op, graph.ty(old));
        let new = graph.create(op, ty, &[], OriginId::NONE);
        graph.params[index] = new;
        graph.redefine(old, Op::Phi, &[new]);
        graph.put_phi(header, old);
    }
    header
}
