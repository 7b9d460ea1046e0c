//! Shrink-wrapping: a way out that needs no frame builds none.
//!
//! A block is *heavy* if it calls, or names a slot or a register that only a frame makes usable. It is
//! *framed* if it is heavy or a heavy one leads to it. The others are *bare*, and go first. Then comes
//! one new block for the prologue, so unwind rules change only once, and in the usual way. A short exit
//! that both kinds lead to is repeated among the bare blocks.
//!
//! ```text
//! entry: branch done;  jump work        entry: branch done';  jump prologue
//! work:  call;  jump done          →    done': return
//! done:  return                         prologue, work, done
//! ```

use mir::flow::Flow;
use mir::generic::{Jump, Label, Listed};
use mir::{Block, BlockData, Function, Inst, Isa, Operand, RegSet, Rewriter, Role, Traits, op};

use super::target_position;

/// With its label.
const LONGEST_EXIT: u32 = 5;
/// How many bare blocks are given up in search of a single way into the framed ones.
const MOST_RETREATS: usize = 4;
/// A larger frame may need probes, and registers to build it with.
const LARGEST_FRAME: u64 = 1 << 10;

#[derive(Default)]
pub struct Wrapper {
    /// These two are by node.
    is_heavy: Vec<bool>,
    is_framed: Vec<bool>,
    pending: Vec<usize>,
    /// The framed blocks that bare ones lead to, and what they will lead to in their place.
    detours: Vec<(usize, Block)>,
}

impl Wrapper {
    /// Gives the block that is to hold the prologue, unless that stays at the entry. `usable` has the
    /// registers that need no frame.
    pub fn run(
        &mut self,
        function: &mut Function,
        usable: RegSet,
        isa: &Isa,
        flow: &mut Flow,
        rewriter: &mut Rewriter,
    ) -> Option<Block> {
        let weighs = |inst: &Inst| is_heavy(function, isa, inst, usable);
        let mut first_block = function.insts[1..].iter().take_while(|it| it.opcode != op::LABEL);
        let bytes = || function.slots.values().map(|slot| u64::from(slot.bytes)).sum::<u64>();
        if first_block.any(weighs) || bytes() > LARGEST_FRAME {
            return None;
        }
        flow.compute(function, isa);
        self.is_heavy.clear();
        self.is_heavy.extend(flow.nodes.iter().enumerate().map(|(index, node)| {
            index > 0 && node.predecessor_count == 0
                || function.insts[node.start as usize..node.end as usize].iter().any(weighs)
        }));
        self.is_framed.clear();
        self.is_framed.resize(flow.nodes.len(), false);
        self.pending.extend((0..flow.nodes.len()).filter(|&node| self.is_heavy[node]));
        for _ in 0..=MOST_RETREATS {
            self.spread(flow);
            let mut ways_in = self.crossings(flow).filter(|&(_, to)| !self.is_short_exit(flow, to));
            let (_, start) = ways_in.next()?;
            let Some((from, _)) = ways_in.filter(|&(_, to)| to != start).last() else {
                return self.wrap(function, start, isa, flow, rewriter);
            };
            self.pending.push(from);
        }
        self.pending.clear();
        None
    }

    fn spread(&mut self, flow: &Flow) {
        while let Some(node) = self.pending.pop() {
            if !std::mem::replace(&mut self.is_framed[node], true) {
                self.pending.extend(flow.successors(node));
            }
        }
    }

    fn bare(&self) -> impl Iterator<Item = usize> {
        (0..self.is_framed.len()).filter(|&node| !self.is_framed[node])
    }

    /// The edges from bare blocks to framed ones.
    fn crossings(&self, flow: &Flow) -> impl Iterator<Item = (usize, usize)> {
        let edges = self.bare().flat_map(|from| flow.successors(from).map(move |to| (from, to)));
        edges.filter(|&(_, to)| self.is_framed[to])
    }

    fn is_short_exit(&self, flow: &Flow, node: usize) -> bool {
        let length = flow.nodes[node].end - flow.nodes[node].start;
        !self.is_heavy[node] && flow.edges(node).is_empty() && length <= LONGEST_EXIT
    }

    fn wrap(
        &mut self,
        function: &mut Function,
        start: usize,
        isa: &Isa,
        flow: &Flow,
        rewriter: &mut Rewriter,
    ) -> Option<Block> {
        let mut detours = std::mem::take(&mut self.detours);
        detours.clear();
        detours.extend(self.crossings(flow).map(|(_, to)| (to, flow.nodes[to].block)));
        detours.sort_unstable();
        detours.dedup();
        let returns = |node: usize| {
            isa.descriptor(function.insts[flow.nodes[node].exit as usize].opcode).is(Traits::EXIT)
        };
        let exits = detours.iter().map(|detour| detour.0).filter(|&node| node != start);
        if self.is_framed[0] || !self.bare().chain(exits).any(returns) {
            self.detours = detours;
            return None;
        }
        detours.iter_mut().for_each(|detour| detour.1 = function.blocks.push(BlockData::default()));
        let detour_to = |node: usize| {
            detours.binary_search_by_key(&node, |it| it.0).ok().map(|index| detours[index].1)
        };
        let old = &*rewriter.take(function);
        let code =
            |node: usize| &old[flow.nodes[node].start as usize..flow.nodes[node].end as usize];
        for mut inst in self.bare().flat_map(code).copied() {
            if isa.descriptor(inst.opcode).is(Traits::BRANCH | Traits::TERMINATOR)
                && let Some(at) = target_position(isa, &inst)
                && let Some(detour) =
                    inst.operands[at].block().and_then(|to| detour_to(flow.node_of(to)))
            {
                inst.operands[at] = detour.into();
            }
            function.insts.push(inst);
        }
        for &(exit, block) in detours.iter().filter(|detour| detour.0 != start) {
            function.insts.push(Label { block }.into());
            function.insts.extend(&code(exit)[1..]);
        }
        let block = detour_to(start);
        // The barrier keeps the block from being passed over as empty.
        let barrier = Listed { opcode: op::BARRIER, list: function.add_list([]) };
        let jump = Jump { arguments: None, target: flow.nodes[start].block };
        function.insts.extend(block.map(|block| Inst::from(Label { block })));
        function.insts.extend([Inst::from(barrier), jump.into()]);
        let framed = (0..flow.nodes.len()).filter(|&node| self.is_framed[node]);
        framed.for_each(|node| function.insts.extend(code(node)));
        self.detours = detours;
        block
    }
}

fn is_heavy(function: &Function, isa: &Isa, inst: &Inst, usable: RegSet) -> bool {
    let descriptor = isa.descriptor(inst.opcode);
    let weighs = |(operand, role): (Operand, Role)| {
        role != Role::Raw
            && (operand.slot().is_some()
                || operand.table().is_some()
                || operand.preg().is_some_and(|it| !it.units().without(usable).is_empty()))
    };
    let list = function.list_of(isa, inst).filter(|_| inst.opcode != op::ENTRY);
    // An epilogue may have to prepare the jump of a tail call.
    let is_tail_call = descriptor.is(Traits::EXIT) && descriptor.uses != 0;
    descriptor.is(Traits::CALL)
        || is_tail_call
        || inst.opcode == op::INLINE_ASM
        || !descriptor.clobbers.is_empty()
        || inst.operands.into_iter().zip(descriptor.roles).any(weighs)
        || list.is_some_and(|list| function.items(list).iter().copied().any(weighs))
}
