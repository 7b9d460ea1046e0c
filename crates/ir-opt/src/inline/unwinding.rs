//! Makes what unwinds out of an inlined body reach the landing pad of the `invoke` that it replaces.

use ir::TypeId;
use rustc_hash::FxHashMap;

use crate::graph::{Block, Edge, Effects, Graph, Op, Operands, Value, empty};
use crate::program::Version;

/// For each pad that has been split, its *handler*: the block with all that followed the
/// `landingpad`. That has a PHI for each of the pad's, and a last one for the exception.
#[derive(Default)]
pub struct Handlers(FxHashMap<Block, Block>);

pub struct Catcher {
    pad: Block,
    handler: Option<Block>,
    /// What the `invoke` gave the pad's PHIs.
    inputs: Operands,
}

impl Handlers {
    pub fn clear(&mut self) {
        empty(&mut self.0);
    }

    /// For the `invoke` that ends `block`.
    pub fn catcher(&mut self, graph: &mut Graph, block: Block, callee: &Version) -> Catcher {
        let mut pad = graph.successor(block, 1);
        if callee.traits.resumes && !self.0.contains_key(&pad) {
            let (handler, edges): (_, Vec<Edge>) = (pad, graph[pad].predecessors.to_vec());
            pad = graph.gather_edges(&edges);
            if let Some(exception) = graph.first(handler) {
                let landing = graph.create_like(exception);
                let jump = graph.terminator(pad);
                graph.put_before(jump, landing);
                graph.remove(exception);
                graph.redefine(exception, Op::Phi, &[landing]);
                graph.put_phi(handler, exception);
            }
            self.0.insert(pad, handler);
        }
        Catcher { pad, handler: self.0.get(&pad).copied(), inputs: graph.inputs(block, 1) }
    }
}

impl Catcher {
    /// Mends a block of the inlined body. What comes no later than `own` is the caller's.
    pub fn guard(&self, graph: &mut Graph, block: Block, own: Option<Value>) {
        let end = graph.terminator(block);
        if let (Op::Resume, Some(handler)) = (graph[end].op, self.handler) {
            let inputs: Operands =
                self.inputs.iter().copied().chain([graph.operand(end, 0)]).collect();
            graph.redefine(end, Op::Jump, &[]);
            graph.add_edge(block, handler, &inputs);
        }
        let mut next = graph.before(end);
        while let Some(value) = next.filter(|_| next != own) {
            next = graph.before(value);
            match graph[value].op {
                Op::Call(call) if call.summary.effects.contains(Effects::UNWINDS) => {
                    let (invoke, rest) = (graph.create_like(value), graph.new_block());
                    (graph[invoke].op, graph[invoke].ty) = (
                        Op::Invoke(crate::graph::Call { tail: ir::TailKind::None, ..call }),
                        TypeId::VOID,
                    );
                    graph.move_tail(value, rest);
                    graph.put_last(block, invoke);
                    graph.add_edge(block, rest, &[]);
                    graph.add_edge(block, self.pad, &self.inputs);
                    let flags = graph[value].flags;
                    match graph.ty(value) {
                        TypeId::VOID => graph.remove(value),
                        _ => graph.redefine(value, Op::Outcome, &[invoke]),
                    }
                    graph[value].flags = flags;
                }
                Op::LandingPad(is_cleanup) => self.add_clauses(graph, value, is_cleanup),
                _ => {}
            }
        }
    }

    /// The inner pad must also stop for all that the outer one does.
    fn add_clauses(&self, graph: &mut Graph, inner: Value, is_cleanup: bool) {
        let Some(outer) = graph.first(self.pad) else { return };
        graph[inner].op = Op::LandingPad(is_cleanup || graph[outer].op == Op::LandingPad(true));
        for clause in graph[outer].operands.clone() {
            if !graph[inner].operands.contains(&clause) {
                graph[inner].operands.push(clause);
            }
        }
    }
}
