//! Checks that definitions dominate uses, with one subtraction and one comparison for each use.
//!
//! Instructions have places in a preorder of the dominator tree, so those that may use a value
//! are one span of places. The type rules ask for the type of every operand, and each use is
//! noted as they do. That spares a second dispatch on the opcode.

use std::cell::Cell;

use cranelift_entity::EntityRef;

use super::dominators::Span;
use super::flow::Flow;
use crate::{BlockId, Body, Error, Instruction, Op};

#[derive(Default)]
pub struct Uses {
    /// Where each local value is available. One more entry absorbs instructions without a result.
    spans: Vec<Span>,
    /// The place of the instruction that is being checked.
    place: Cell<u32>,
    undominated: Cell<bool>,
}

impl Uses {
    pub fn start(&mut self, body: &Body, flow: &mut Flow) {
        let spare = body.local_types.len();
        self.spans.clear();
        self.spans.resize(spare + 1, Span::EVERYWHERE);
        for block in (0..body.block_ends.len()).map(BlockId::new) {
            let instructions = &body.instructions[body.block(block)];
            let mut span = flow.dominators.span(block);
            for instruction in instructions {
                span = span.without_first();
                self.spans[spare.min(instruction.result as usize)] = span;
            }
            if let [.., Instruction { op: Op::Invoke { normal, .. }, result }] = *instructions
                && result != Instruction::NO_RESULT
            {
                self.spans[result as usize] =
                    flow.dominators.edge_span(&flow.predecessors, block, normal);
            }
        }
    }

    #[inline]
    pub fn is_available(&self, local: u32, place: u32) -> bool {
        self.spans[local as usize].contains(place)
    }

    #[inline]
    pub fn enter_instruction(&self, place: u32) {
        self.place.set(place);
        self.undominated.set(false);
    }

    #[inline]
    pub fn note(&self, local: u32) {
        self.undominated.set(self.undominated.get() | !self.is_available(local, self.place.get()));
    }

    /// Whether every use since the instruction was entered is available.
    #[inline]
    pub fn are_dominated(&self) -> bool {
        !self.undominated.get()
    }
}

#[cold]
pub fn not_dominated() -> Error {
    Error::new("the definition of an operand does not dominate this use")
        .with_help("a value must be computed on every path to its use; merge paths with `phi`")
}
