//! Copies one function into another: to inline it, to keep it in little memory, or to work on it.

use std::sync::Arc;

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;

use super::{Blob, Block, Code, Edge, Graph, Op, Origin, OriginId, Value, refill};

/// What a copy's origins become.
#[derive(Clone, Copy)]
pub enum Placement {
    Same,
    /// They are inlined into this call.
    Within(OriginId),
    /// All are this one, and notes are dropped.
    At(OriginId),
}

#[derive(Default)]
pub struct Copier {
    values: Vec<PackedOption<Value>>,
    blocks: Vec<PackedOption<Block>>,
    origins: Vec<PackedOption<OriginId>>,
    chain: Vec<OriginId>,
    notes: Vec<(Value, Value)>,
    order: Vec<Block>,
}

impl Copier {
    /// Makes `graph` the function that `blocks` of `source` are.
    pub fn load(&mut self, graph: &mut Graph, source: &Code, blocks: impl Iterator<Item = Block>) {
        graph.reset(source.params.iter().map(|&param| source.ty(param)));
        (graph.subprogram, graph.personality) = (source.subprogram, source.personality);
        graph.heading = source.heading.clone();
        let params = std::mem::take(&mut graph.params);
        self.copy(graph, source, blocks, (Block::ENTRY, &params), Placement::Same);
        for (&copy, &param) in params.iter().zip(&source.params) {
            graph[copy].flags = source[param].flags;
        }
        graph.params = params;
    }

    /// Gives a function with only `blocks` of `source`, in that order, and with nothing unused.
    pub fn keep(&mut self, spare: &mut Graph, source: &Code, blocks: &[Block]) -> Code {
        self.load(spare, source, blocks.iter().copied());
        let Code { nodes, blocks, params, blobs, origins, heading, .. } = &mut spare.code;
        Code {
            nodes: nodes
                .values_mut()
                .map(|node| super::Node { operands: std::mem::take(&mut node.operands), ..*node })
                .collect(),
            blocks: blocks.values_mut().map(std::mem::take).collect(),
            params: params.clone(),
            blobs: blobs.clone(),
            origins: origins.clone(),
            heading: heading.clone(),
            ..spare.code
        }
    }

    /// Copies `blocks`, which are all that can be reached. The first goes to the end of `entry`,
    /// which has no terminator.
    pub fn copy(
        &mut self,
        graph: &mut Graph,
        source: &Code,
        blocks: impl Iterator<Item = Block>,
        (entry, arguments): (Block, &[Value]),
        placement: Placement,
    ) {
        refill(&mut self.values, source.nodes.len(), None.into());
        refill(&mut self.blocks, source.blocks.len(), None.into());
        refill(&mut self.origins, source.origins.len(), None.into());
        for (param, &argument) in source.params.iter().zip(arguments) {
            self.values[param.index()] = argument.into();
        }
        let mut order = std::mem::take(&mut self.order);
        order.clear();
        order.extend(blocks);
        let first_node = graph.nodes.len();
        for &block in &order {
            let copy = if block == Block::ENTRY { entry } else { graph.new_block() };
            self.blocks[block.index()] = copy.into();
            graph[copy].pinned = graph[copy].pinned.or(source[block].pinned);
            self.copy_nodes(graph, source, block, placement);
        }
        self.place_notes(graph, source, placement);
        for value in (first_node..graph.nodes.len()).map(Value::new) {
            for index in 0..graph[value].operands.len() {
                let operand = source.resolve(graph[value].operands[index]);
                graph[value].operands[index] = self.value(graph, source, operand);
            }
        }
        graph.edition += 1;
        for &block in &order {
            let end =
                |edge: &Edge| Edge { block: self.blocks[edge.block.index()].unwrap(), ..*edge };
            let copy = &mut graph[self.blocks[block.index()].unwrap()];
            copy.predecessors.extend(source[block].predecessors.iter().map(end));
            copy.successors.extend(source[block].successors.iter().map(end));
        }
        self.order = order;
    }

    /// The operands are still those of the source.
    fn copy_nodes(&mut self, graph: &mut Graph, source: &Code, block: Block, placement: Placement) {
        let copy = self.blocks[block.index()].unwrap();
        for value in source.all_of(block) {
            let node = &source[value];
            let origin = match (node.op, placement) {
                (Op::Note(_), Placement::At(_)) => continue,
                (Op::Note(_), _) => OriginId::NONE,
                _ => self.origin(graph, source, node.origin, placement),
            };
            let made = graph.create(node.op, node.ty, &node.operands, origin);
            graph[made].flags = node.flags;
            self.values[value.index()] = made.into();
            match node.op {
                Op::Phi => graph.put_phi(copy, made),
                _ => graph.put_last(copy, made),
            }
            self.notes.extend(matches!(node.op, Op::Note(_)).then_some((value, made)));
        }
    }

    /// No debugger sees the variables of an inlined call that has no code left. To drop their
    /// notes keeps their number in proportion to the code.
    fn place_notes(&mut self, graph: &mut Graph, source: &Code, placement: Placement) {
        while let Some((note, made)) = self.notes.pop() {
            let call = source.origins[source[note].origin].call;
            if call == OriginId::NONE || self.origins[call.index()].is_some() {
                graph[made].origin = self.origin(graph, source, source[note].origin, placement);
            } else {
                graph.remove(made);
                graph[made].operands.clear();
            }
        }
    }

    #[inline]
    fn origin(
        &mut self,
        graph: &mut Graph,
        source: &Code,
        id: OriginId,
        placement: Placement,
    ) -> OriginId {
        let mut outer = match placement {
            Placement::At(origin) => return origin,
            _ if id == OriginId::NONE => return id,
            Placement::Within(call) => call,
            Placement::Same => OriginId::NONE,
        };
        let mut next = id;
        while next != OriginId::NONE {
            if let Some(known) = self.origins[next.index()].expand() {
                outer = known;
                break;
            }
            self.chain.push(next);
            next = source.origins[next].call;
        }
        while let Some(link) = self.chain.pop() {
            outer = graph.origins.push(Origin { call: outer, ..source.origins[link] });
            self.origins[link.index()] = outer.into();
        }
        outer
    }

    #[inline]
    fn value(&mut self, graph: &mut Graph, source: &Code, value: Value) -> Value {
        match self.values[value.index()].expand() {
            Some(copy) => copy,
            None => self.floating(graph, source, value),
        }
    }

    fn floating(&mut self, graph: &mut Graph, source: &Code, value: Value) -> Value {
        let node = &source[value];
        let copy = match node.op {
            Op::Bits(bits) => graph.bits(node.ty, bits),
            Op::Blob(index) => match &source.blobs[index as usize] {
                blob if let Blob::Words(words) = &**blob => graph.words(node.ty, words),
                blob => graph.blob(node.ty, Arc::clone(blob)),
            },
            Op::Slot(..) => {
                let slot = graph.create(node.op, node.ty, &[], OriginId::NONE);
                graph[slot].flags = node.flags;
                slot
            }
            op => {
                let operands = node.operands.iter().map(|&it| self.value(graph, source, it));
                let operands: super::Operands = operands.collect();
                graph.constant(op, node.ty, &operands)
            }
        };
        self.values[value.index()] = copy.into();
        copy
    }

    /// The copy of a value, if the copied blocks use it.
    pub fn copy_of(&self, value: Value) -> Option<Value> {
        self.values[value.index()].expand()
    }

    /// The copy of a block.
    pub fn block(&self, block: Block) -> Block {
        self.blocks[block.index()].unwrap()
    }
}
