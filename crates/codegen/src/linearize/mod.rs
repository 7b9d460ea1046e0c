//! The final order of a function: the prologue and epilogues go in, blocks that only jump go out,
//! and a block falls through to the next where it can. An optimised function first has its
//! [`tails`] merged and its blocks put in [`order`].

mod order;
mod tails;

use cranelift_entity::{EntityRef, SecondaryMap};
use ir::{FunctionFlags, Result};
use mir::flow::Flow;
use mir::{Block, Function, Inst, Isa, Operand, Traits, op, positions};

use crate::{Frame, Target};

#[derive(Default)]
pub(crate) struct Linearizer {
    /// Where a jump to each block really goes.
    destinations: Vec<Block>,
    /// Set once a block's destination is final.
    is_resolved: SecondaryMap<Block, bool>,
    is_referenced: SecondaryMap<Block, bool>,
    flow: Flow,
    merger: tails::Merger,
    arranger: order::Arranger,
}

/// The position of a branch's block operand.
#[inline]
fn target_position(isa: &Isa, inst: &Inst) -> Option<usize> {
    positions(inst.block_mask() & !isa.descriptor(inst.opcode).raw).next()
}

impl Linearizer {
    /// `out` is scratch.
    #[inline(never)]
    pub fn run(
        &mut self,
        function: &mut Function,
        frame: &mut Frame,
        target: &dyn Target,
        isa: &Isa,
        out: &mut Vec<Inst>,
    ) -> Result<()> {
        if !frame.is_stepped && function.blocks.len() > 1 {
            self.improve(function, isa, out);
        }
        self.thread_jumps(function);
        out.clear();
        out.push(function.insts[0]);
        target.prologue(function, frame, out)?;
        let is_naked = frame.flags.contains(FunctionFlags::NAKED);
        if is_naked {
            out.truncate(1);
        }
        let mut index = 1;
        while let Some(&inst) = function.insts.get(index) {
            index += 1;
            let traits = isa.descriptor(inst.opcode).traits;
            if inst.opcode == op::LABEL {
                if self.is_bypassed(&inst) {
                    index += 1;
                    continue;
                }
                if !ends_with_kept_jump(function, out) {
                    fall_through(out, inst.operands[0], target, isa);
                }
            } else if traits.contains(Traits::EXIT) && !is_naked {
                let start = out.len();
                target.epilogue(function, frame, inst, index == function.insts.len(), out);
                out[start..].iter_mut().for_each(|added| added.origin = inst.origin);
                continue;
            }
            self.redirect(isa, traits, out.push_mut(inst));
        }
        std::mem::swap(&mut function.insts, out);
        self.drop_unused_labels(function, isa);
        Ok(())
    }

    fn improve(&mut self, function: &mut Function, isa: &Isa, scratch: &mut Vec<Inst>) {
        self.bypass_empty_blocks(function, isa);
        // Code after `setjmp` may be entered by a way that the flow does not show.
        if !function.calls_returns_twice && self.merger.run(function, isa, &self.flow, scratch) {
            self.bypass_empty_blocks(function, isa);
        }
        self.arranger.run(function, isa, &self.flow, scratch);
    }

    /// Also brings the flow up to date.
    fn bypass_empty_blocks(&mut self, function: &mut Function, isa: &Isa) {
        self.thread_jumps(function);
        let mut is_bypassed = false;
        function.insts.retain_mut(|inst| {
            if inst.opcode == op::LABEL {
                is_bypassed = self.is_bypassed(inst);
            }
            self.redirect(isa, isa.descriptor(inst.opcode).traits, inst);
            !is_bypassed
        });
        self.flow.compute(function, isa);
    }

    #[inline]
    fn is_bypassed(&self, label: &Inst) -> bool {
        label.operands[0].block().is_some_and(|block| self.destinations[block.index()] != block)
    }

    #[inline(always)]
    fn redirect(&self, isa: &Isa, traits: Traits, inst: &mut Inst) {
        if traits.intersects(Traits::BRANCH | Traits::TERMINATOR)
            && let Some(at) = target_position(isa, inst)
            && let Some(block) = inst.operands[at].block()
        {
            inst.operands[at] = self.destinations[block.index()].into();
        }
    }

    /// Going backward, a forward jump finds its target resolved. A backward jump to an empty block
    /// makes that block stay, so no cycle of empty blocks vanishes.
    fn thread_jumps(&mut self, function: &mut Function) {
        self.destinations.clear();
        self.destinations.extend(function.blocks.keys());
        self.is_resolved.clear();
        self.is_resolved.resize(function.blocks.len());
        for pair in function.insts[1..].windows(2).rev().filter(|pair| pair[0].opcode == op::LABEL)
        {
            let Some(block) = pair[0].operands[0].block() else { continue };
            let data = &function.blocks[block];
            if pair[1].opcode == op::JUMP
                && !self.is_resolved[block]
                && data.address_of.is_none()
                && !data.is_landing_pad
                && !data.keeps_jump
                && let Some(next) = pair[1].operands[1].block()
            {
                self.destinations[block.index()] = self.destinations[next.index()];
                self.is_resolved[next] = true;
            }
            self.is_resolved[block] = true;
        }
        for block in &mut function.table_blocks {
            *block = self.destinations[block.index()];
        }
    }

    fn drop_unused_labels(&mut self, function: &mut Function, isa: &Isa) {
        self.is_referenced.clear();
        self.is_referenced.resize(function.blocks.len());
        self.is_referenced[Block::new(0)] = true;
        for inst in &function.insts {
            function.for_each_target(isa, inst, |block| self.is_referenced[block] = true);
        }
        let is_used =
            |block| self.is_referenced[block] || function.blocks[block].address_of.is_some();
        function.insts.retain(|inst| {
            inst.opcode != op::LABEL || inst.operands[0].block().is_some_and(is_used)
        });
    }
}

/// Whether the last block of `out` has one instruction, and keeps it.
fn ends_with_kept_jump(function: &Function, out: &[Inst]) -> bool {
    matches!(out, [.., label, _] if label.opcode == op::LABEL
        && label.operands[0].block().is_some_and(|block| function.blocks[block].keeps_jump))
}

/// Removes the jump that ends `out` if it, or the branch before it, goes to the block `next`.
fn fall_through(out: &mut Vec<Inst>, next: Operand, target: &dyn Target, isa: &Isa) {
    let [.., before, jump] = &mut out[..] else { return };
    if jump.opcode != op::JUMP {
        return;
    }
    if jump.operands[1] != next {
        let is_branch = isa.descriptor(before.opcode).is(Traits::BRANCH);
        match target_position(isa, before) {
            Some(at) if is_branch && before.operands[at] == next && target.invert(before) => {
                let at = target_position(isa, before).unwrap_or(at);
                before.operands[at] = jump.operands[1];
            }
            _ => return,
        }
    }
    out.pop();
}
