//! Inlining. All the calls of a function are [judged](cost) first, and the chosen ones are then
//! replaced from the last to the first, so that no node is moved more than twice.

mod cost;
mod legality;
mod unwinding;

use ir::{Align, ParamFlags, TailKind, TypeId};

use crate::graph::{Call, Copier, Graph, Op, Operands, OriginId, Placement, Value};
use crate::intrinsics::call_on_stack;
use crate::program::Version;
use crate::unit::Unit;
use cost::Judge;
use unwinding::Handlers;

#[derive(Default)]
pub struct Inliner {
    judge: Judge,
    handlers: Handlers,
    /// For the [traits](crate::program::Traits::depth) of the latest function.
    pub depth: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    /// Only what asks to be inlined always.
    Required,
    /// The calls are those that the function was written with.
    First,
    Again,
}

impl Inliner {
    /// Says whether anything was inlined. The unit must have been swept.
    pub fn run(&mut self, unit: &mut Unit, copier: &mut Copier, choice: Choice) -> bool {
        let chosen = self.judge.choose(unit, choice, &mut self.depth);
        self.handlers.clear();
        for &(call, callee) in chosen.iter().rev() {
            self.inline(&mut unit.graph, copier, call, callee);
        }
        !chosen.is_empty()
    }

    fn inline(&mut self, graph: &mut Graph, copier: &mut Copier, site: Value, callee: &Version) {
        let (Op::Call(call) | Op::Invoke(call), Some(block)) =
            (graph[site].op, graph[site].block())
        else {
            return;
        };
        let (arguments, copies) = pass_arguments(graph, site, call);
        let saved = callee
            .traits
            .has_dynamic_allocas
            .then(|| call_on_stack(graph, site, "stacksave", None));
        let (next, origin) = (graph.new_block(), graph[site].origin);
        let catcher = match graph.after(site) {
            Some(rest) => {
                graph.move_tail(rest, next);
                None
            }
            None => {
                let catcher = self.handlers.catcher(graph, block, callee);
                let (normal, inputs) = (graph.successor(block, 0), graph.inputs(block, 0));
                graph.jump(next, normal, &inputs);
                graph.settle_outcome(site);
                graph.remove_edges(block);
                Some(catcher)
            }
        };
        let before = graph.before(site);
        graph.remove(site);
        graph.personality = graph.personality.or(callee.code.personality);
        let placement = placement(graph, origin, callee);
        copier.copy(graph, &callee.code, callee.code.all_blocks(), (block, &arguments), placement);
        let entry = before.and_then(|it| graph.after(it)).or(graph.first(block)).unwrap_or(site);

        let keeps_tail_calls = call.tail == TailKind::Tail && copies.is_empty() && saved.is_none();
        let mut results = Operands::new();
        for copy in callee.code.all_blocks().map(|it| copier.block(it)) {
            let first = if copy == block { entry } else { graph.start(copy) };
            if !keeps_tail_calls {
                clear_tail_marks(graph, first);
            }
            let end = graph.terminator(copy);
            if graph[end].op == Op::Return {
                results.extend(graph[end].operands.first().copied());
                graph.redefine(end, Op::Jump, &[]);
                graph.add_edge(copy, next, &[]);
            }
        }
        let slots: Operands =
            callee.traits.unmarked_slots.iter().filter_map(|&it| copier.copy_of(it)).collect();
        slots
            .iter()
            .for_each(|&slot| _ = graph.insert(entry, Op::LifeStart, TypeId::VOID, &[slot]));
        let start = graph.start(next);
        for &slot in slots.iter().chain(&copies) {
            let end = graph.insert(start, Op::LifeEnd, TypeId::VOID, &[slot]);
            graph[end].origin = origin;
        }
        saved
            .into_iter()
            .for_each(|saved| _ = call_on_stack(graph, start, "stackrestore", Some(saved)));
        if let Some(ty) = Some(graph.ty(site)).filter(|&ty| ty != TypeId::VOID) {
            let result = graph.new_phi(next, ty, &results);
            graph.replace(site, result);
        }
        if let Some(catcher) = catcher {
            for copy in callee.code.all_blocks().map(|it| copier.block(it)) {
                catcher.guard(graph, copy, if copy == block { before } else { None });
            }
        }
    }
}

/// The arguments, and the slots that hold copies of those that are `byval`.
fn pass_arguments(graph: &mut Graph, site: Value, call: Call) -> (Operands, Operands) {
    let module = graph.module;
    let declared = graph.callee(site).and_then(|id| module.globals[id].function());
    let list = &module.attributes[declared.map_or(call.attributes, |it| it.attributes)];
    let mut copies = Operands::new();
    let pass = |index: usize| {
        let (argument, param) = (graph.operand(site, index + 1), list.param(index));
        let Some(ty) = param.pointee.filter(|_| param.flags.contains(ParamFlags::BY_VAL)) else {
            return argument;
        };
        let layout = module.types.layout(ty);
        let align = param.align.unwrap_or(Align::ONE).max(layout.align);
        let slot = graph.create(Op::Slot(ty, align), TypeId::PTR, &[], OriginId::NONE);
        let bytes = graph.int(graph.word, layout.size.into());
        graph.insert(site, Op::LifeStart, TypeId::VOID, &[slot]);
        let copy = Op::Copy { to: align, from: Align::ONE, may_overlap: false };
        graph.insert(site, copy, TypeId::VOID, &[slot, argument, bytes]);
        copies.push(slot);
        slot
    };
    let count = match &module.types[call.function_type] {
        ir::Type::Function { params, .. } => params.len(),
        _ => 0,
    };
    ((0..count).map(pass).collect(), copies)
}

fn placement(graph: &mut Graph, call: OriginId, callee: &Version) -> Placement {
    let origin = graph.origins[call];
    match (graph.subprogram.is_null(), callee.code.subprogram.is_null()) {
        (true, true) => Placement::Same,
        (false, false) if !origin.scope.is_null() => Placement::Within(graph.origins.push(origin)),
        _ => Placement::At(call),
    }
}

/// From `first` to the end of its block. The calls may now be passed the caller's slots.
fn clear_tail_marks(graph: &mut Graph, first: Value) {
    let mut next = Some(first);
    while let Some(value) = next {
        if let Op::Call(call) = &mut graph[value].op {
            call.tail = TailKind::None;
        }
        next = graph.after(value);
    }
}
