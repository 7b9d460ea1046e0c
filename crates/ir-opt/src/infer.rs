//! Learns from a body what it may do, and which globals it names.

use ir::FunctionHints as H;
use rustc_hash::FxHashMap;

use crate::analysis::alias::is_pointer;
use crate::analysis::summary::copied_arguments;
use crate::graph::{Effects as E, Op, Summary, Value};
use crate::program::Reference;
use crate::unit::Unit;

struct Inference<'a, 'm> {
    unit: &'a Unit<'m>,
    summary: Summary,
}

/// The unit must have been analysed.
pub fn summary(unit: &Unit) -> Summary {
    let Unit { graph, flow, aliasing, context, .. } = unit;
    let effects = copied_arguments(graph.module, context.function.attributes);
    let mut inference = Inference { unit, summary: Summary { effects, captures: !0, writes: !0 } };
    for (index, &param) in graph.params.iter().enumerate() {
        if is_pointer(graph, param) && !aliasing.is_captured(param) {
            inference.summary.captures &= !Summary::bit(index);
            inference.summary.writes &= !Summary::bit(index);
        }
    }
    flow.order
        .iter()
        .flat_map(|&block| graph.nodes_of(block))
        .for_each(|value| inference.node(value));
    let mut effects = inference.summary.effects;
    let loops_end = context.has(H::MUST_PROGRESS) && !effects.intersects(E::OBSERVABLE);
    if flow.has_cycles && !loops_end {
        effects |= E::STAYS;
    }
    // Other memory may be that of an argument which has been captured.
    for (other, arguments) in
        [(E::READS_OTHER, E::READS_ARGUMENTS), (E::WRITES_OTHER, E::WRITES_ARGUMENTS)]
    {
        effects |= if effects.contains(other) { arguments } else { E::empty() };
    }
    Summary { effects, ..inference.summary }
}

impl Inference<'_, '_> {
    fn node(&mut self, value: Value) {
        let graph = &self.unit.graph;
        let (node, of_arguments) = (&graph[value], E::READS_ARGUMENTS | E::WRITES_ARGUMENTS);
        let mut effects = node.op.effects();
        match node.op {
            Op::Return => return self.summary.effects |= E::RETURNS,
            Op::Invoke(_) if self.catches_all(value) => effects -= E::UNWINDS,
            _ => {}
        }
        self.summary.effects |= effects - of_arguments - E::RETURNS;
        if !effects.intersects(of_arguments) {
            return;
        }
        let arguments = &node.operands[usize::from(node.op.call().is_some())..];
        for (index, &argument) in arguments.iter().enumerate() {
            let writes = match node.op {
                Op::Load(..) | Op::Store(..) | Op::Fill(_) if index > 0 => return,
                Op::Copy { .. } => index == 0,
                op => op.call().map_or(effects.contains(E::WRITES_ARGUMENTS), |it| {
                    it.summary.may_write(index)
                }),
            };
            if !matches!(graph.type_of(argument), ir::Type::Int(_) | ir::Type::Float(_)) {
                self.access(argument, effects.contains(E::READS_ARGUMENTS), writes);
            }
        }
    }

    fn catches_all(&self, invoke: Value) -> bool {
        let graph = &self.unit.graph;
        let pad = graph[invoke].block().and_then(|block| graph.first(graph.successor(block, 1)));
        pad.is_some_and(|pad| {
            graph[pad].operands.iter().any(|&clause| graph.as_u64(clause) == Some(0))
        })
    }

    fn access(&mut self, pointer: Value, reads: bool, writes: bool) {
        let Unit { graph, aliasing, context, .. } = self.unit;
        let source = aliasing.source(graph, pointer).filter(|_| is_pointer(graph, pointer));
        let (read, write) = match source.map(|source| graph[source].op) {
            Some(Op::Slot(..) | Op::Alloca { .. }) => return,
            Some(Op::Global(id)) if context.program.lasting_value(id).is_some() => return,
            Some(Op::Param(index)) => {
                self.summary.writes |= if writes { Summary::bit(index as usize) } else { 0 };
                (E::READS_ARGUMENTS, E::WRITES_ARGUMENTS)
            }
            _ => (E::READS_OTHER, E::WRITES_OTHER),
        };
        self.summary.effects |=
            [(reads, read), (writes, write)].into_iter().filter(|it| it.0).map(|it| it.1).collect();
    }
}

/// The globals that the function names. This also analyses the unit, which must have been swept.
pub fn references(unit: &mut Unit) -> Vec<Reference> {
    unit.analyse();
    let Unit { graph, flow, aliasing, uses, .. } = &*unit;
    let (mut found, mut places) = (Vec::new(), FxHashMap::default());
    let used = || graph.nodes.iter().filter(|it| uses.of(it.0) > 0 && it.1.block().is_none());
    for (value, node) in used() {
        if let Op::Global(global) | Op::BlockAddress(global, _) = node.op {
            places.insert(value, found.len());
            found.push(Reference {
                global,
                calls: 0,
                is_taken: false,
                may_change: aliasing.is_captured(value),
            });
        }
    }
    let mut change = |pointer: Value| {
        if let Some(&place) = aliasing.source(graph, pointer).and_then(|source| places.get(&source))
        {
            found[place].may_change = true;
        }
    };
    for (_, node) in used().filter(|it| it.1.op != Op::Offset) {
        node.operands.iter().for_each(|&operand| change(operand));
    }
    let mut callees = Vec::new();
    for value in flow.order.iter().flat_map(|&block| graph.nodes_of(block)) {
        let node = &graph[value];
        if let Some(call) = node.op.call() {
            callees.push(node.operands[0]);
            let written =
                node.operands[1..].iter().enumerate().filter(|it| call.summary.may_write(it.0));
            written.for_each(|it| change(*it.1));
        } else if let Op::Store(..) | Op::Copy { .. } | Op::Fill(_) = node.op {
            change(node.operands[0]);
        }
    }
    callees
        .iter()
        .filter_map(|callee| places.get(callee))
        .for_each(|&place| found[place].calls += 1);
    for (&value, &place) in &places {
        found[place].is_taken = uses.of(value) > found[place].calls;
    }
    let personality = graph.personality.and_then(|it| graph.module.constants.global(it));
    found.extend(personality.map(|global| Reference {
        global,
        calls: 0,
        is_taken: true,
        may_change: true,
    }));
    found
}
