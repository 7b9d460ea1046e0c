//! The rules that tie instructions to the control-flow graph.
//!
//! Most uses follow their definition in the same block, or use a value of the entry block. The
//! predecessor lists and the dominator tree are only built once something else turns up.

use cranelift_entity::EntityRef;

use super::dominators::{Dominators, Predecessors};
use crate::print::{brief, constant};
use crate::{BlockId, Body, Error, Incoming, Instruction, Op, Result, Scope, Value, ValueKind};

#[derive(Clone, Copy)]
struct Definition {
    /// The index after the defining instruction, or zero for an argument.
    end: u32,
    block: BlockId,
}

/// What the PHI that is being checked has of one predecessor.
#[derive(Clone, Copy, Default)]
struct Edge {
    unmatched: u32,
    value: Option<Value>,
}

#[derive(Default)]
pub struct Flow {
    definitions: Vec<Definition>,
    is_landing_pad: Vec<bool>,
    /// Empty until the predecessors are known.
    edges: Vec<Edge>,
    predecessors: Predecessors,
    dominators: Dominators,
    has_dominators: bool,
}

impl Flow {
    pub fn start(&mut self, body: &Body) {
        self.edges.clear();
        self.has_dominators = false;
        self.is_landing_pad.clear();
        self.definitions.clear();
        self.definitions
            .resize(body.local_types.len(), Definition { end: 0, block: BlockId::new(0) });
        for block in (0..body.block_ends.len()).map(BlockId::new) {
            let range = body.block(block);
            let mut is_landing_pad = false;
            for (end, instruction) in (range.start as u32 + 1..).zip(&body.instructions[range]) {
                is_landing_pad |= matches!(instruction.op, Op::LandingPad { .. });
                if instruction.result != Instruction::NO_RESULT {
                    self.definitions[instruction.result as usize] = Definition { end, block };
                }
            }
            self.is_landing_pad.push(is_landing_pad);
        }
    }

    /// Checks instruction `index` of `block`, which starts at `first`.
    #[inline]
    pub fn check(
        &mut self,
        scope: Scope,
        block: BlockId,
        first: usize,
        index: usize,
    ) -> Result<()> {
        let body = scope.body;
        let op = &body.instructions[index].op;
        let at_top = || index == first || matches!(body.instructions[index - 1].op, Op::Phi(_));
        match *op {
            Op::Phi(incoming) => {
                ensure!(at_top(), "a PHI must come before the other instructions of its block");
                ensure!(first != 0, "the entry block cannot have a PHI");
                return self.phi(scope, block, &body.incoming[incoming]);
            }
            Op::LandingPad { .. } => {
                ensure!(at_top(), "only PHIs can come before `landingpad` in its block");
                ensure!(first != 0, "the entry block cannot be a landing pad");
            }
            _ if op.is_terminator() => self.successors(body, block)?,
            _ => {}
        }
        // The entry block's terminator is left out, since an `invoke` defines its result later.
        let everywhere = index.min(body.block_ends[0] as usize - 1);
        let mut dominated = true;
        body.for_each_operand(op, |operand| {
            if let ValueKind::Local(local) = operand.kind() {
                let definition = self.definitions[local as usize];
                let end = definition.end as usize;
                if end > everywhere && !(first < end && end <= index) {
                    dominated &= self.reaches_start(body, definition, block);
                }
            }
        });
        if dominated { Ok(()) } else { Err(not_dominated()) }
    }

    #[inline]
    fn successors(&self, body: &Body, block: BlockId) -> Result<()> {
        let (mut to_entry, mut landing_pads) = (false, 0);
        body.for_each_successor(block, |target| {
            to_entry |= target.index() == 0;
            landing_pads += usize::from(self.is_landing_pad[target.index()]);
        });
        ensure!(!to_entry, "nothing can branch to the entry block");
        if let Op::Invoke { unwind, .. } = *body.terminator(block) {
            ensure!(self.is_landing_pad[unwind.index()], "`invoke` must unwind to a `landingpad`");
            landing_pads -= 1;
        }
        ensure!(landing_pads == 0, "only the unwind edge of `invoke` can lead to a `landingpad`");
        Ok(())
    }

    fn find_predecessors(&mut self, body: &Body) {
        if self.edges.is_empty() {
            self.edges.resize(body.block_ends.len(), Edge::default());
            self.predecessors.compute(body);
        }
    }

    /// Whether a value is ready when `block` starts. Everything is, in an unreachable block.
    fn reaches_start(&mut self, body: &Body, definition: Definition, block: BlockId) -> bool {
        if !self.has_dominators {
            self.find_predecessors(body);
            self.dominators.compute(body, &self.predecessors);
            self.has_dominators = true;
        }
        let tree = &self.dominators;
        !tree.is_reachable(block)
            || match body.instructions[definition.end as usize - 1].op {
                Op::Invoke { normal, .. } => tree.edge_dominates(definition.block, normal, block),
                _ => definition.block != block && tree.dominates(definition.block, block),
            }
    }

    /// Whether a PHI of `block` has its value on this edge.
    fn reaches_edge(&mut self, body: &Body, edge: Incoming, block: BlockId) -> bool {
        let ValueKind::Local(local) = edge.value.kind() else { return true };
        let definition = self.definitions[local as usize];
        if definition.end < body.block_ends[0] {
            return true;
        }
        let ready_in_source = definition.block == edge.block
            && match body.instructions[definition.end as usize - 1].op {
                Op::Invoke { normal, .. } => normal == block,
                _ => true,
            };
        ready_in_source || self.reaches_start(body, definition, edge.block)
    }

    fn phi(&mut self, scope: Scope, block: BlockId, incoming: &[Incoming]) -> Result<()> {
        self.find_predecessors(scope.body);
        let predecessors = self.predecessors.of(block);
        ensure!(
            incoming.len() == predecessors.len(),
            "the PHI has {} values, but {} edges lead to its block",
            incoming.len(),
            predecessors.len()
        );
        for predecessor in predecessors {
            let edge = &mut self.edges[predecessor.index()];
            *edge = Edge { unmatched: edge.unmatched + 1, value: None };
        }
        for (position, &entry) in (1..).zip(incoming) {
            let edge = &mut self.edges[entry.block.index()];
            ensure!(
                edge.unmatched > 0,
                "value {position} of the PHI is for an edge that is not there"
            );
            edge.unmatched -= 1;
            let earlier = edge.value.replace(entry.value);
            ensure!(
                earlier.is_none_or(|earlier| same_value(scope, earlier, entry.value)),
                "the PHI has different values for two edges from one block"
            );
            if !self.reaches_edge(scope.body, entry, block) {
                return Err(not_dominated());
            }
        }
        Ok(())
    }
}

/// Equal constants can be separate entries of a table.
fn same_value(scope: Scope, a: Value, b: Value) -> bool {
    a == b
        || scope.constant(a).is_some()
            && scope.constant(b).is_some()
            && match (scope.bits(a), scope.bits(b)) {
                (Some(a), Some(b)) => a == b,
                _ => brief(constant(scope, a)) == brief(constant(scope, b)),
            }
}

#[cold]
fn not_dominated() -> Error {
    Error::new("the definition of an operand does not dominate this use")
        .with_help("a value must be computed on every path to its use; merge paths with `phi`")
}
