//! Finds an earlier node that does the same to the same operands.
//!
//! Blocks come in the dominator tree's preorder, so a node that does not dominate the present place
//! dominates no later one, and gives up its entry.

use std::hash::{BuildHasher, Hash, Hasher};

use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxBuildHasher;

use super::commutes;
use crate::analysis::flow::Flow;
use crate::graph::{Graph, Op, Value, refill};

#[derive(Default)]
pub struct Numbers {
    table: Vec<PackedOption<Value>>,
    room: usize,
    /// Nodes with an earlier twin that promises more. The twin's flags cannot be dropped during the
    /// walk, whose facts rest on them.
    twins: Vec<(Value, Value)>,
}

fn are_alike(graph: &Graph, a: Value, b: Value) -> bool {
    let (a, b) = (&graph[a], &graph[b]);
    let is_reversed = || commutes(a.op) && a.operands.iter().eq(b.operands.iter().rev());
    a.op == b.op
        && a.ty == b.ty
        && (a.operands == b.operands || is_reversed())
        && (a.op != Op::Phi || a.block() == b.block())
}

impl Numbers {
    pub fn begin(&mut self, nodes: usize) {
        let len = (2 * nodes + 32).next_power_of_two();
        refill(&mut self.table, len, None.into());
        self.room = len / 4 * 3;
    }

    #[inline]
    pub fn find_or_add(&mut self, graph: &Graph, flow: &Flow, value: Value) -> Value {
        let (node, mut hasher) = (&graph[value], FxBuildHasher.build_hasher());
        node.op.hash(&mut hasher);
        match node.operands[..] {
            [a, b] => (a.min(b), a.max(b)).hash(&mut hasher),
            ref operands => operands.hash(&mut hasher),
        }
        node.block().filter(|_| node.op == Op::Phi).hash(&mut hasher);
        let mut at = hasher.finish() as usize & (self.table.len() - 1);
        while let Some(known) = self.table[at].expand() {
            if are_alike(graph, known, value) {
                match graph[known].block().zip(node.block()) {
                    Some((above, here)) if flow.dominates(above, here) => {
                        if node.flags.contains(graph[known].flags) {
                            return known;
                        }
                        self.twins.push((value, known));
                    }
                    _ => {}
                }
                self.table[at] = value.into();
                return value;
            }
            at = (at + 1) & (self.table.len() - 1);
        }
        if self.room > 0 {
            (self.table[at], self.room) = (value.into(), self.room - 1);
        }
        value
    }

    pub fn finish(&mut self, graph: &mut Graph) {
        for (later, earlier) in self.twins.drain(..) {
            let earlier = graph.resolve(earlier);
            if graph[later].block().is_some()
                && graph[earlier].block().is_some()
                && graph[later].op != Op::Alias
            {
                let flags = graph[later].flags;
                graph[earlier].flags &= flags;
                graph.replace(later, earlier);
            }
        }
    }
}
