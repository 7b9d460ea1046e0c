//! Removes what nothing needs, resolves aliases, and counts the uses of each value.
//!
//! Remarks about a value and a slot's lifetime markers are *weak* uses: they do not count, and they
//! go when the value does.

use cranelift_entity::EntityRef;

use crate::analysis::flow::Flow;
use crate::graph::{Effects, Graph, Note, NoteKind, Op, Value, refill};
use crate::unit::Unit;

#[derive(Default)]
pub struct Sweeper {
    pending: Vec<Value>,
    /// For each value, whether anything needs it.
    is_live: Vec<bool>,
}

#[inline]
fn is_weak(op: &Op) -> bool {
    matches!(op, Op::Note(_) | Op::Within | Op::LifeStart | Op::LifeEnd)
}

#[inline]
fn is_needed(graph: &Graph, value: Value) -> bool {
    let op = &graph[value].op;
    graph.after(value).is_none()
        || matches!(op, Op::LandingPad(_) | Op::Assume)
        || op.effects().intersects(Effects::OBSERVABLE) && !is_weak(op)
}

impl Sweeper {
    pub fn run(&mut self, Unit { graph, flow, uses, .. }: &mut Unit) {
        flow.update(graph);
        refill(&mut uses.counts, graph.nodes.len(), 0);
        refill(&mut self.is_live, graph.nodes.len(), false);
        (uses.slots, uses.nodes) = (0, 0);
        for &block in &flow.order {
            let mut cursor = graph.cursor(block);
            while let Some(value) = cursor.next(graph) {
                if is_needed(graph, value) {
                    self.is_live[value.index()] = true;
                    self.pending.push(value);
                }
            }
        }
        while let Some(value) = self.pending.pop() {
            graph.resolve_operands(value);
            uses.nodes += usize::from(graph[value].block().is_some());
            uses.slots += usize::from(matches!(graph[value].op, Op::Slot(..)));
            for &operand in &graph[value].operands {
                uses.counts[operand.index()] += 1;
                if !std::mem::replace(&mut self.is_live[operand.index()], true) {
                    self.pending.push(operand);
                }
            }
        }
        for &block in &flow.order {
            graph.retain_phis(block, |phi| self.is_live[phi.index()]);
            let mut cursor = graph.cursor(block);
            while let Some(value) = cursor.next(graph) {
                if self.is_live[value.index()] {
                } else if is_weak(&graph[value].op) {
                    self.weaken(graph, flow, value);
                } else {
                    graph.remove(value);
                }
            }
        }
    }

    fn weaken(&self, graph: &mut Graph, flow: &Flow, user: Value) {
        graph.resolve_operands(user);
        let (value, here) = (graph[user].operands[0], graph[user].block());
        let value = graph.slot_address(value).map_or(value, |address| address.0);
        let is_live = self.is_live.get(value.index()) == Some(&true);
        let is_there = match (graph[value].op, graph[value].block().zip(here)) {
            (Op::Bits(_) | Op::Undef, _) => graph[user].op != Op::Within,
            (Op::Param(_), _) => true,
            (_, Some((home, here))) => is_live && flow.dominates(home, here),
            _ => is_live,
        };
        match graph[user].op {
            _ if is_there => {}
            Op::Note(Note { kind: NoteKind::Value, .. }) => graph.blank_note(user),
            _ => graph.remove(user),
        }
    }
}
