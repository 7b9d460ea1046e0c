//! Puts the blocks of a reducible function in the order that a [wave](crate::wave) takes them.
//!
//! That is a preorder of the dominator tree, so that a wave which skips a block skips all that it
//! dominates, except that the blocks of each loop stand together, with its one latch last. Of the two
//! targets of a branch, the one that dominates less comes first, so that few lanes wait for long.

use mir::flow::{Flow, NEVER};
use mir::generic::{Jump, Label};
use mir::{Block, BlockData, Dominators, Function, Inst, Loops, Operand, Ranking, Rewriter, Role};

use crate::inst::ISA;

#[derive(Default)]
pub struct Orderer {
    flow: Flow,
    ranking: Ranking,
    dominators: Dominators,
    loops: Loops,
}

impl Orderer {
    /// Drops the blocks that cannot be reached. `exit` comes last.
    pub fn run(&mut self, function: &mut Function, exit: Block, rewriter: &mut Rewriter) {
        self.analyse(function);
        if self.join_latches(function) {
            self.analyse(function);
        }
        self.loops.compute(&self.ranking);
        let (old, exit) = (&*rewriter.take(function), self.flow.node_of(exit));
        let last = self.dominators.dominates(0, exit).then_some(exit);
        for node in
            self.gather_loops(&self.preorder()).into_iter().filter(|&it| it != exit).chain(last)
        {
            let node = &self.flow.nodes[node];
            function.insts.extend_from_slice(&old[node.start as usize..node.end as usize]);
        }
    }

    fn analyse(&mut self, function: &Function) {
        self.flow.compute(function, &ISA);
        self.ranking.compute(&self.flow);
        self.dominators.compute(&self.flow, &self.ranking);
    }

    /// Says whether any loop had several.
    fn join_latches(&self, function: &mut Function) -> bool {
        let count = function.blocks.len();
        for (header, node) in self.flow.nodes.iter().enumerate() {
            let latches = || {
                self.ranking
                    .predecessors(header)
                    .filter(|&it| self.dominators.dominates(header, it))
            };
            if latches().count() < 2 {
                continue;
            }
            let (first_param, params) =
                (function.vregs.len() as u32, function.blocks[node.block].params());
            let block = function.blocks.push(BlockData {
                first_param,
                param_count: params.len() as u32,
                ..BlockData::default()
            });
            let copies: Vec<Operand> =
                params.map(|it| function.vregs.push(function.vregs[it]).into()).collect();
            for latch in latches() {
                let last = &mut function.insts[self.flow.nodes[latch].end as usize - 1];
                last.replace(Jump { target: block, ..last.parts() });
            }
            let arguments = (!copies.is_empty())
                .then(|| function.add_list(copies.iter().map(|&it| (it, Role::USE))));
            function.insts.extend([
                Label { block }.into(),
                Inst::from(Jump { arguments, target: node.block }),
            ]);
        }
        function.blocks.len() > count
    }

    fn preorder(&self) -> Vec<usize> {
        let Self { flow, ranking, dominators, .. } = self;
        let (mut sizes, mut children) = (vec![0; flow.nodes.len()], Vec::new());
        for node in ranking.nodes().rev() {
            let Some(parent) = dominators.immediate(node) else { continue };
            sizes[node] += flow.nodes[node].end - flow.nodes[node].start;
            sizes[parent] += sizes[node];
            let is_join = flow.nodes[node].predecessor_count > 1;
            children.push((
                parent,
                is_join,
                if is_join { ranking.rank(node) } else { sizes[node] },
                node,
            ));
        }
        children.sort_unstable();
        let (mut order, mut pending) = (Vec::new(), vec![0]);
        while let Some(node) = pending.pop() {
            order.push(node);
            let own = &children[children.partition_point(|it| it.0 < node)
                ..children.partition_point(|it| it.0 <= node)];
            pending.extend(own.iter().rev().map(|it| it.3));
        }
        order
    }

    /// Moves the blocks of each loop up to its header.
    fn gather_loops(&self, order: &[usize]) -> Vec<usize> {
        // Each loop, and the function, has a linked list of the blocks and loops directly in it.
        let (mut firsts, mut nexts) =
            (vec![NEVER; self.flow.nodes.len()], vec![NEVER; self.flow.nodes.len()]);
        for &node in order[1..].iter().rev() {
            nexts[node] = std::mem::replace(
                &mut firsts[self.loops.enclosing(node).unwrap_or(0)],
                node as u32,
            );
        }
        let (mut gathered, mut pending) = (Vec::new(), vec![0]);
        while let Some(node) = pending.pop() {
            gathered.push(node);
            pending.extend(
                [nexts[node], firsts[node]]
                    .into_iter()
                    .filter(|&it| it != NEVER)
                    .map(|it| it as usize),
            );
        }
        gathered
    }
}
