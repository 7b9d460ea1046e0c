//! The final order of a function: the prologue and epilogues go in, blocks that only jump go out,
//! and a block falls through to the next where it can. An optimised function first has its
//! [`tails`] merged and its blocks put in [`order`], and [`wrapping`] may put its prologue off.
//! One with funclets is cut into [`regions`].

mod order;
mod regions;
mod tails;
mod wrapping;

use std::ops::Range;

use basis::Result;
use cranelift_entity::{EntityRef, SecondaryMap};
use mir::flow::Flow;
use mir::generic::{Jump, Label};
use mir::{Block, Function, Goal, Inst, Isa, Operand, Rewriter, Traits, op, positions};

use crate::{Backend, Frame};

/// Blocks that go to merged blocks may then have equal tails themselves.
const MERGE_ROUNDS: usize = 2;

/// A block's instructions, from its label on.
#[derive(Clone, Copy)]
struct Extent {
    block: Block,
    start: usize,
    end: usize,
}

#[derive(Default)]
pub struct Linearizer {
    /// The blocks that are not bypassed, in the order of the stream.
    extents: Vec<Extent>,
    /// Where a jump to each block really goes.
    destinations: Vec<Block>,
    /// Set once a block's destination is final.
    is_resolved: SecondaryMap<Block, bool>,
    is_referenced: SecondaryMap<Block, bool>,
    /// A prologue or an epilogue.
    added: Vec<Inst>,
    flow: Flow,
    merger: tails::Merger,
    arranger: order::Arranger,
    wrapper: wrapping::Wrapper,
}

/// The position of a branch's block operand.
#[inline]
fn target_position(isa: &Isa, inst: &Inst) -> Option<usize> {
    positions(inst.block_mask() & !isa.descriptor(inst.opcode).raw).next()
}

impl Linearizer {
    #[inline(never)]
    pub fn run(
        &mut self,
        function: &mut Function,
        frame: &mut Frame,
        target: &dyn Backend,
        isa: &Isa,
        rewriter: &mut Rewriter,
    ) -> Result<()> {
        let is_optimised = !frame.needs.is_stepped;
        let late_start =
            is_optimised.then(|| self.improve(function, frame, target, isa, rewriter)).flatten();
        if frame.needs.has_funclets {
            self.flow.compute(function, isa);
            regions::separate(function, isa, &self.flow, rewriter)?;
        }
        self.added.clear();
        self.added.push(function.insts[0]);
        target.prologue(function, frame, &mut self.added)?;
        let is_naked = frame.needs.is_naked;
        if is_naked {
            self.added.truncate(1);
        }
        self.thread_jumps(function, isa);
        self.drop_jumps(function, target, isa);
        let old = &*rewriter.take(function);
        let mut has_frame = late_start.is_none() && !is_naked;
        function
            .insts
            .extend(self.added.drain(..if late_start.is_some() { 1 } else { self.added.len() }));
        let mut is_in_funclet = false;
        for &Extent { block, start, end } in &self.extents {
            let data = function.blocks[block];
            let has_label =
                self.is_referenced[block] || data.address_of.is_some() || data.is_landing_pad;
            let is_late_start = late_start == Some(block);
            if is_late_start {
                has_frame = true;
                function.insts.push(old[start]);
                function.insts.append(&mut self.added);
            } else if data.starts_funclet {
                is_in_funclet = true;
                self.added.push(old[start]);
                target.funclet_prologue(function, frame, &mut self.added);
                self.added.iter_mut().for_each(|added| added.origin = old[start].origin);
                function.insts.append(&mut self.added);
            }
            // The label of an entry went before its prologue.
            let is_entry = start == 0 || data.starts_funclet || is_late_start;
            match old[start + usize::from(is_entry || !has_label)..end] {
                [ref code @ .., exit]
                    if isa.descriptor(exit.opcode).is(Traits::EXIT) && has_frame =>
                {
                    function.insts.extend_from_slice(code);
                    match is_in_funclet {
                        true => target.funclet_epilogue(function, frame, exit, &mut self.added),
                        false => target.epilogue(
                            function,
                            frame,
                            exit,
                            end == old.len(),
                            &mut self.added,
                        ),
                    }
                    self.added.iter_mut().for_each(|added| added.origin = exit.origin);
                    function.insts.append(&mut self.added);
                }
                ref code => function.insts.extend_from_slice(code),
            }
        }
        if is_optimised {
            target.reorder(function, frame);
        }
        Ok(())
    }

    /// Gives the block that is to hold the prologue, unless that is the first.
    fn improve(
        &mut self,
        function: &mut Function,
        frame: &Frame,
        target: &dyn Backend,
        isa: &Isa,
        rewriter: &mut Rewriter,
    ) -> Option<Block> {
        let has_branches = function.blocks.len() > 1;
        if has_branches {
            self.arrange(function, frame.needs.goal, isa, rewriter);
        }
        let tuning = target.tuning()?;
        tuning.fuse(function);
        let usable = tuning.frameless_registers() & frame.needs.clobbers;
        let wraps = has_branches && !usable.is_empty() && frame.needs.may_shrink_wrap();
        wraps.then(|| self.wrapper.run(function, usable, isa, &mut self.flow, rewriter))?
    }

    fn arrange(&mut self, function: &mut Function, goal: Goal, isa: &Isa, rewriter: &mut Rewriter) {
        self.bypass_empty_blocks(function, isa);
        // Code after `setjmp` may be entered by a way that the flow does not show.
        let may_merge = !function.calls_returns_twice && function.funclets.scheme.is_none();
        for _ in 0..MERGE_ROUNDS {
            if !may_merge || !self.merger.run(function, goal, isa, &self.flow, rewriter) {
                break;
            }
            self.bypass_empty_blocks(function, isa);
        }
        self.arranger.run(function, goal, isa, &self.flow, rewriter);
    }

    /// Also brings the flow up to date.
    fn bypass_empty_blocks(&mut self, function: &mut Function, isa: &Isa) {
        self.thread_jumps(function, isa);
        let mut len = 0;
        for &Extent { start, end, .. } in &self.extents {
            function.insts.copy_within(start..end, len);
            len += end - start;
        }
        function.insts.truncate(len);
        self.flow.compute(function, isa);
    }

    /// Sends each edge past the blocks that only jump, and lists the other blocks.
    fn thread_jumps(&mut self, function: &mut Function, isa: &Isa) {
        self.find_destinations(function);
        for block in &mut function.table_blocks {
            *block = self.destinations[block.index()];
        }
        for extent in &self.extents {
            for inst in &mut function.insts[extent.exits()] {
                if isa.descriptor(inst.opcode).is(Traits::BRANCH | Traits::TERMINATOR)
                    && let Some(at) = target_position(isa, inst)
                    && let Some(block) = inst.operands[at].block()
                {
                    inst.operands[at] = self.destinations[block.index()].into();
                }
            }
        }
    }

    /// Going backward, a forward jump finds its target resolved. A backward jump to an empty block
    /// makes that block stay, so no cycle of empty blocks vanishes.
    fn find_destinations(&mut self, function: &Function) {
        self.destinations.clear();
        self.destinations.extend(function.blocks.keys());
        self.is_resolved.clear();
        self.is_resolved.resize(function.blocks.len());
        self.extents.clear();
        let mut end = function.insts.len();
        while let Some(start) = function.insts[..end].iter().rposition(|it| it.opcode == op::LABEL)
        {
            let Label { block } = function.insts[start].parts();
            let (data, first) = (&function.blocks[block], &function.insts[start + 1]);
            if let Some(Jump { target: next, .. }) = first.view()
                && start > 0
                && !self.is_resolved[block]
                && data.address_of.is_none()
                && !data.is_landing_pad
                && !data.keeps_jump
            {
                self.destinations[block.index()] = self.destinations[next.index()];
                self.is_resolved[next] = true;
            }
            self.is_resolved[block] = true;
            if self.destinations[block.index()] == block {
                self.extents.push(Extent { block, start, end });
            }
            end = start;
        }
        self.extents.reverse();
    }

    /// Lets blocks fall through, and notes those that still need a label.
    fn drop_jumps(&mut self, function: &mut Function, target: &dyn Backend, isa: &Isa) {
        self.is_referenced.clear();
        self.is_referenced.resize(function.blocks.len());
        for index in 0..self.extents.len() {
            let next = self.extents.get(index + 1).map(|next| next.block);
            let extent = &mut self.extents[index];
            let code = &mut function.insts[extent.start..extent.end];
            let is_kept = code.len() == 2 && function.blocks[extent.block].keeps_jump;
            let exits = extent.exits();
            if !is_kept && next.is_some_and(|next| falls_through(code, next.into(), target, isa)) {
                extent.end -= 1;
            }
            for inst in &function.insts[exits.start..extent.end] {
                function.for_each_target(isa, inst, |block| self.is_referenced[block] = true);
            }
        }
    }
}

impl Extent {
    /// The instructions that can name another block.
    fn exits(&self) -> Range<usize> {
        self.end - 2..self.end
    }
}

/// Whether the jump that ends `code` can go, as it or the branch before it leads to the block
/// `next`. Such a branch is inverted.
fn falls_through(code: &mut [Inst], next: Operand, target: &dyn Backend, isa: &Isa) -> bool {
    let [.., before, last] = code else { return false };
    let Some(Jump { target: other, .. }) = last.view() else { return false };
    if Operand::from(other) == next {
        return true;
    }
    let is_branch = isa.descriptor(before.opcode).is(Traits::BRANCH);
    match target_position(isa, before) {
        Some(at) if is_branch && before.operands[at] == next && target.invert(before) => {
            let at = target_position(isa, before).unwrap_or(at);
            before.operands[at] = other.into();
            true
        }
        _ => false,
    }
}
