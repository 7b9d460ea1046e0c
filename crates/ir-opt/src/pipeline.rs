//! The passes that one function gets in each phase.

use ir::debug::{Nodes, Table};
use ir::{Body, FunctionFlags, GlobalId, Module, ParamFlags, Type};

use crate::analysis::summary::attributes_of_call;
use crate::convert::{Exported, Exporter, Importer};
use crate::graph::{Copier, Graph, Op, Summary};
use crate::inline::{Choice, Inliner};
use crate::program::{Program, Reference, Traits, Version};
use crate::simplify::Basics;
use crate::sink::Sinker;
use crate::stores::DeadStores;
use crate::unit::{Context, Stage, Unit};
use crate::{infer, loops, tail_calls, tidy};

/// How often a function is simplified at most, in each place where that is done.
const ROUNDS_ALONE: usize = 3;
const ROUNDS_AFTER_INLINING: usize = 5;
const ROUNDS_LATE: usize = 2;
/// A call that has become direct, or has been given constants, is judged again.
const INLINING_ROUNDS: usize = 3;

/// One worker's state. It keeps its memory from one function to the next.
pub struct Optimizer<'m> {
    unit: Unit<'m>,
    spare: Graph<'m>,
    basics: Basics,
    importer: Importer,
    exporter: Exporter,
    copier: Copier,
    inliner: Inliner,
    dead_stores: DeadStores,
    sinker: Sinker,
}

impl<'m> Optimizer<'m> {
    /// `any` is any function of the module.
    pub fn new(module: &'m Module<'m>, program: &'m Program, any: GlobalId, stage: Stage) -> Self {
        let (unit, spare) =
            (Unit::new(Context::new(module, program, any, stage)), Graph::new(module));
        let (basics, importer, exporter, copier, inliner, dead_stores, sinker) = Default::default();
        Self { unit, spare, basics, importer, exporter, copier, inliner, dead_stores, sinker }
    }

    fn begin(&mut self, id: GlobalId, stage: Stage) {
        let Context { module, program, .. } = self.unit.context;
        self.unit.context = Context::new(module, program, id, stage);
    }

    fn load(&mut self, id: GlobalId, stage: Stage, version: &Version) {
        self.begin(id, stage);
        self.unit.context.returns_twice = version.traits.returns_twice;
        self.copier.load(&mut self.unit.graph, &version.code, version.code.all_blocks());
    }

    /// The first phase: what can be done without other functions.
    pub fn prepare(&mut self, id: GlobalId, body: &Body) -> Version {
        self.begin(id, Stage::Alone);
        let Self { unit, basics, importer, .. } = self;
        importer.import(&mut unit.graph, &unit.context, body);
        unit.context.returns_twice = returns_twice(&unit.graph);
        let is_kept = must_be_kept(unit, body);
        if !is_kept {
            let nodes =
                Nodes { module: &unit.context.module.debug.nodes, function: &body.debug.nodes };
            basics.promoter.run(unit, nodes);
        }
        basics.sweeper.run(unit);
        if !is_kept {
            basics.simplify(unit, &body.debug.nodes, ROUNDS_ALONE);
        }
        self.keep(is_kept, 0)
    }

    /// The second: inlines callees, which have been through it.
    pub fn inline(&mut self, id: GlobalId, prepared: &Version) -> Version {
        self.load(id, Stage::Inlining, prepared);
        let Self { unit, basics, inliner, copier, dead_stores, .. } = self;
        let no_nodes = &Table::default();
        basics.sweeper.run(unit);
        inliner.depth = 0;
        for round in 0..INLINING_ROUNDS {
            let choice = match round {
                _ if prepared.traits.has_funclets => break,
                _ if prepared.is_kept => Choice::Required,
                0 => Choice::First,
                _ => Choice::Again,
            };
            let has_grown = inliner.run(unit, copier, choice);
            if has_grown {
                basics.sweeper.run(unit);
            }
            if !prepared.is_kept && (has_grown || round == 0) {
                basics.simplify(unit, no_nodes, ROUNDS_AFTER_INLINING);
            }
            if !has_grown && round > 0 {
                break;
            }
        }
        if !prepared.is_kept {
            loops::hoist_early(unit, basics);
            dead_stores.run(unit);
            basics.sweeper.run(unit);
            if tail_calls::make_loop(unit) {
                basics.sweeper.run(unit);
                basics.simplify(unit, no_nodes, ROUNDS_LATE);
            }
        }
        let depth = inliner.depth;
        self.keep(prepared.is_kept, depth)
    }

    /// The third, for a function that the object needs: what would be in the way of inlining.
    pub fn finish(&mut self, id: GlobalId, finished: &Version) -> (Exported, Vec<Reference>) {
        self.load(id, Stage::Late, finished);
        let Self { unit, basics, dead_stores, sinker, exporter, .. } = self;
        let no_nodes = &Table::default();
        basics.sweeper.run(unit);
        if !finished.is_kept {
            basics.simplify(unit, no_nodes, ROUNDS_LATE);
            loops::run(unit, basics);
            drop_assumptions(unit);
            tidy::tables::run(unit);
            basics.sweeper.run(unit);
            if loops::vectorize_trees(unit) {
                basics.sweeper.run(unit);
            }
            unit.context.stage = Stage::Last;
            basics.simplify(unit, no_nodes, 1);
            dead_stores.run(unit);
            sinker.run(unit);
            tail_calls::mark(unit);
        }
        drop_assumptions(unit);
        basics.sweeper.run(unit);
        let references = infer::references(unit);
        exporter.prepare(&mut unit.graph, &unit.flow.order);
        unit.find_loops();
        let blocks = unit.flow.layout(&unit.graph, |block| unit.loops.depth(block));
        (exporter.export(&unit.graph, blocks), references)
    }

    fn keep(&mut self, is_kept: bool, depth: u32) -> Version {
        let unit = &mut self.unit;
        let references = infer::references(unit);
        let is_told = !is_kept && unit.context.stage == Stage::Inlining;
        let summary = if is_told { infer::summary(unit) } else { Summary::ANYTHING };
        let result = self.basics.walker.result(&unit.context).filter(|_| is_told);
        let code = self.copier.keep(&mut self.spare, &unit.graph, &unit.flow.order);
        let Context { module, id, returns_twice, .. } = unit.context;
        let mut traits = Traits { depth, ..Traits::of(module, id, &code, returns_twice) };
        traits.is_bound |= is_kept
            && (!unit.context.attributes.flags.contains(FunctionFlags::OPT_NONE)
                || has_scalable_types(&unit.graph));
        Version { code, traits, references, summary, result, is_kept }
    }
}

fn returns_twice(graph: &Graph) -> bool {
    // Front ends do not always say so of these, and LLVM knows them by name.
    const NAMES: [&[u8]; 8] = [
        b"llvm.eh.sjlj.setjmp",
        b"setjmp",
        b"_setjmp",
        b"sigsetjmp",
        b"__sigsetjmp",
        b"vfork",
        b"getcontext",
        b"savectx",
    ];
    graph.nodes.iter().filter(|it| it.1.op.call().is_some()).any(|(call, _)| {
        attributes_of_call(graph, call).0.contains(FunctionFlags::RETURNS_TWICE)
            || graph.callee(call).is_some_and(|id| NAMES.contains(&&*graph.module.globals[id].name))
    })
}

/// Whether a function asks not to be optimised, or holds what passes know nothing of: tokens, as
/// statepoints have, a collector, operand bundles, scalable vectors, and values that only seem to be in memory.
fn must_be_kept(Unit { graph, context, .. }: &Unit, body: &Body) -> bool {
    let odd = ParamFlags::SWIFT_ERROR | ParamFlags::IN_ALLOCA | ParamFlags::PREALLOCATED;
    context.attributes.flags.intersects(FunctionFlags::OPT_NONE | FunctionFlags::NAKED)
        || graph.module.attributes[context.function.attributes]
            .params
            .iter()
            .any(|it| it.flags.intersects(odd))
        || context.function.collector.is_some()
        || has_scalable_types(graph)
        || body.calls.iter().any(|call| !call.bundles.is_empty())
        || body.local_types.iter().any(|&ty| matches!(graph.module.types[ty], Type::Token))
        || graph.nodes.values().any(|it| {
            matches!(
                it.op,
                Op::Alloca { swift_error: true, .. } | Op::Alloca { in_alloca: true, .. }
            )
        })
}

fn has_scalable_types(graph: &Graph) -> bool {
    graph.nodes.values().any(|node| {
        let ty = match node.op {
            Op::Alloca { ty, .. } => ty,
            Op::ElementPointer(ty) if graph.module.types.layout(ty).scales => ty,
            _ => node.ty,
        };
        graph.module.types.layout(ty).scales
    })
}

fn drop_assumptions(Unit { graph, .. }: &mut Unit) {
    for value in graph.nodes.keys() {
        if graph[value].op == Op::Assume {
            graph.remove(value);
        }
    }
}
