//! Edits the flow graph. Each edge knows its index at both ends, so each edit takes constant time
//! for each PHI. Two edges from one block may give a PHI different values.

use ir::TypeId;

use super::{Block, Code, Edge, Graph, Op, Operands, OriginId, Value};

impl Code {
    #[inline]
    pub fn successor(&self, block: Block, index: usize) -> Block {
        self[block].successors[index].block
    }

    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> + Clone {
        self[block].successors.iter().map(|edge| edge.block)
    }

    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> + Clone {
        self[block].predecessors.iter().map(|edge| edge.block)
    }

    /// What the PHIs get over the edge that is `from`'s successor `index`.
    pub fn inputs(&self, from: Block, index: usize) -> Operands {
        let Edge { block, index } = self[from].successors[index];
        self[block].phis.iter().map(|&phi| self.operand(phi, index as usize)).collect()
    }

    /// Gives `from` one more successor, whose PHIs get `inputs`.
    pub fn add_edge(&mut self, from: Block, to: Block, inputs: &[Value]) {
        let edge = self.attach(
            Edge { block: from, index: self[from].successors.len() as u32 },
            to,
            inputs,
        );
        self[from].successors.push(edge);
    }

    /// Makes an edge lead to another block, whose PHIs get `inputs`.
    pub fn redirect(&mut self, from: Block, index: usize, to: Block, inputs: &[Value]) {
        self.detach(self[from].successors[index]);
        self[from].successors[index] =
            self.attach(Edge { block: from, index: index as u32 }, to, inputs);
    }

    /// The last successor takes its index.
    pub fn remove_edge(&mut self, from: Block, index: usize) {
        self.detach(self[from].successors[index]);
        self[from].successors.swap_remove(index);
        self.mend_successor(from, index);
    }

    pub fn remove_edges(&mut self, from: Block) {
        while let Some(last) = self[from].successors.len().checked_sub(1) {
            self.remove_edge(from, last);
        }
    }

    pub fn swap_successors(&mut self, from: Block, first: usize, second: usize) {
        self.edition += 1;
        self[from].successors.swap(first, second);
        self.mend_successor(from, first);
        self.mend_successor(from, second);
    }

    fn attach(&mut self, source: Edge, to: Block, inputs: &[Value]) -> Edge {
        debug_assert_eq!(inputs.len(), self[to].phis.len());
        self.edition += 1;
        for (&phi, &input) in self.blocks[to].phis.iter().zip(inputs) {
            self.nodes[phi].operands.push(input);
        }
        self[to].predecessors.push(source);
        Edge { block: to, index: self[to].predecessors.len() as u32 - 1 }
    }

    fn detach(&mut self, Edge { block, index }: Edge) {
        self.edition += 1;
        for &phi in &self.blocks[block].phis {
            self.nodes[phi].operands.swap_remove(index as usize);
        }
        self[block].predecessors.swap_remove(index as usize);
        if let Some(&moved) = self[block].predecessors.get(index as usize) {
            self[moved.block].successors[moved.index as usize].index = index;
        }
    }

    fn mend_successor(&mut self, block: Block, index: usize) {
        if let Some(&edge) = self[block].successors.get(index) {
            self[edge.block].predecessors[edge.index as usize] =
                Edge { block, index: index as u32 };
        }
    }

    /// Makes a block end with a jump over one of its edges.
    pub fn keep_only_edge(&mut self, block: Block, index: usize) {
        self.swap_successors(block, 0, index);
        while self[block].successors.len() > 1 {
            self.remove_edge(block, self[block].successors.len() - 1);
        }
        self.redefine(self.terminator(block), Op::Jump, &[]);
    }

    /// Ends a block that has no terminator.
    pub fn jump(&mut self, from: Block, to: Block, inputs: &[Value]) -> Value {
        self.add_edge(from, to, inputs);
        self.append(from, Op::Jump, TypeId::VOID, &[])
    }

    /// Puts an empty block on an edge.
    pub fn split_edge(&mut self, from: Block, index: usize) -> Block {
        let (middle, target) = (self.new_block(), self[from].successors[index]);
        self[middle].predecessors.push(Edge { block: from, index: index as u32 });
        self[middle].successors.push(target);
        self[from].successors[index] = Edge { block: middle, index: 0 };
        self.mend_successor(middle, 0);
        self.append(middle, Op::Jump, TypeId::VOID, &[]);
        middle
    }

    /// Moves `first`, all that follows it, and the edges out of its block, to the end of `to`.
    pub fn move_tail(&mut self, first: Value, to: Block) {
        let Some(from) = self[first].block() else { return };
        let mut next = Some(first);
        while let Some(value) = next {
            next = self.after(value);
            self.remove(value);
            self.put_last(to, value);
        }
        self.edition += 1;
        self[to].successors = std::mem::take(&mut self[from].successors);
        (0..self[to].successors.len()).for_each(|index| self.mend_successor(to, index));
    }

    /// Makes a new block that `edges`, which all lead to one block, pass through first.
    pub fn gather_edges(&mut self, edges: &[Edge]) -> Block {
        let (target, middle) =
            (self.successor(edges[0].block, edges[0].index as usize), self.new_block());
        let types: Vec<_> = self[target].phis.iter().map(|&phi| self.ty(phi)).collect();
        let phis: Operands = types.into_iter().map(|ty| self.new_phi(middle, ty, &[])).collect();
        for &Edge { block, index } in edges {
            self.redirect(block, index as usize, middle, &self.inputs(block, index as usize));
        }
        self.jump(middle, target, &phis);
        middle
    }

    /// Drops `first` and all that follows it in its block, which nothing can reach.
    pub fn cut_off(&mut self, first: Value, origin: OriginId) {
        let Some(block) = self[first].block() else { return };
        self.remove_edges(block);
        let mut next = Some(first);
        while let Some(value) = next {
            next = self.after(value);
            self.remove(value);
        }
        let end = self.append(block, Op::Unreachable, TypeId::VOID, &[]);
        self[end].origin = origin;
    }

    /// Whether the edges out of a block may be made to lead elsewhere.
    pub fn can_redirect(&self, block: Block) -> bool {
        matches!(self[self.terminator(block)].op, Op::Jump | Op::Branch(_) | Op::Switch)
    }
}

impl Graph<'_> {
    /// Lets an `invoke` that is about to lose its edges have its result itself.
    pub fn settle_outcome(&mut self, invoke: Value) {
        let (Op::Invoke(call), Some(block)) = (self[invoke].op, self[invoke].block()) else {
            return;
        };
        self[invoke].ty = self.result_type(call.function_type);
        let normal: Block = self.successor(block, 0);
        if self.ty(invoke) != TypeId::VOID && self[normal].predecessors.len() <= 2 {
            let outcome =
                self.nodes_of(normal).find(|&it| self.matching(it, Op::Outcome) == Some([invoke]));
            outcome.into_iter().for_each(|outcome| self.replace(outcome, invoke));
        }
    }
}
