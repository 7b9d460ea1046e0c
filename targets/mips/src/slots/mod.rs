//! Finds fillers for the delay slots of an optimised function, and reloads its `$gp`.
//!
//! The [encoder](crate::encode) fills a slot only with the instruction directly before. This pass
//! runs on the final stream, and puts a suitable one there. It tries, in turn:
//!
//! 1. To *sink* an earlier instruction past those that it commutes with.
//! 2. To *borrow* one from the start of a successor. After a conditional branch it runs on the other
//!    path too, so it must be harmless and write a register that is dead there. If others reach that
//!    successor as well, the branch takes a copy and goes to a new label after the original.
//!
//! A borrowed filler may write a register that its branch reads. So it follows an [`Op::Delay`], which
//! says that the branch after it reads its registers first.
//!
//! ```text
//! top: lw   $v0, 8($sp)          top: lw   $v0, 8($sp)
//!      ...                       new: ...
//!      sltu $v0, $a0, $a1             sltu $v0, $a0, $a1
//!      bnez $v0, top                  bnez $v0, new
//!      nop                            lw   $v0, 8($sp)
//! ```
//!
//! Under o32 a call may change `$gp`. It is reloaded before the first step that reads it, or before
//! a branch or label beyond which one does.

mod liveness;
mod step;

use cranelift_entity::SecondaryMap;
use machine::Frame;
use mir::generic::Label;
use mir::{Block, BlockData, Function, Inst, Isa, Traits, UnitMask, op};

use crate::encode::{DESTROYED, Effects};
use crate::frame;
use crate::inst::Op;
use crate::regs::GP;
use crate::subtarget::Subtarget;
use liveness::Liveness;
use step::{Describer, Mobility, Reach, Step};

/// How many steps are searched for a filler, back from a slot or on from a label.
const WINDOW: usize = 10;

/// What becomes of a step.
#[derive(Clone, Copy, Default)]
struct Fate {
    /// It fills the slot of the next step.
    is_filler: bool,
    /// It now runs in a slot, and not here.
    is_gone: bool,
    /// For a branch, the step that it has borrowed.
    borrowed: Option<u32>,
    /// The label that follows it, for those that have borrowed it.
    resumed_at: Option<Block>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    position: u32,
    /// How many ways lead to the label.
    ways: u32,
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Filler {
    old: Vec<Step>,
    steps: Vec<Step>,
    fates: Vec<Fate>,
    /// The unwind rules that only a debugger reads, each with the step that follows it. They stay
    /// out of the steps, since they must not change the code.
    rules: Vec<(usize, Inst)>,
    entries: SecondaryMap<Block, Entry>,
    liveness: Liveness,
}

/// The steps that a candidate would have to pass.
#[derive(Clone, Copy)]
struct Passed(Effects, Reach);

impl Passed {
    fn allow(self, step: &Step) -> bool {
        self.0.commutes_with(step.effects()) && self.1.commutes_with(step.memory)
    }

    fn add(&mut self, step: &Step) {
        self.0.touches |= step.reads;
        *self = Self(self.0.and_writes(step.writes), self.1.union(step.memory));
    }
}

/// The block of a branch or jump, and where that is among its operands.
fn destination(inst: &Inst) -> Option<(usize, Block)> {
    let is_branch = inst.opcode == op::JUMP || Op::of(inst).and_then(Op::inverse).is_some();
    let operands = inst.operands.iter().enumerate().filter(|_| is_branch);
    operands.into_iter().find_map(|(at, operand)| Some((at, operand.block()?)))
}

impl Filler {
    pub fn run(&mut self, cpu: &Subtarget, isa: &Isa, function: &mut Function, frame: &Frame) {
        let describer = Describer::new(cpu, isa, function, frame);
        let pinned = describer.pinned;
        self.old.clear();
        self.rules.clear();
        for &inst in &function.insts {
            match inst.opcode {
                op::UNWIND if !frame.needs.unwinds => self.rules.push((self.old.len(), inst)),
                _ => self.old.push(describer.describe(inst)),
            }
        }
        self.liveness.compute(function, isa, &mut self.old);
        self.copy(function, isa, &describer, frame::reloads_gp(cpu, frame));
        self.count_ways(function, isa);
        for at in 1..self.steps.len() {
            if !self.fates[at - 1].is_filler
                && let Some((operand, target)) = destination(&self.steps[at].inst)
            {
                self.borrow(function, (at, operand), target, pinned);
            }
        }
        self.write(function);
    }

    /// Copies the steps, with the reloads of `$gp`, and sinks what it can.
    fn copy(&mut self, function: &Function, isa: &Isa, describer: &Describer, reloads_gp: bool) {
        self.steps.clear();
        self.fates.clear();
        let (mut is_stale, mut rule) = (false, 0);
        for index in 0..self.old.len() {
            let step = self.old[index];
            if is_stale {
                let mut needed = step.reads | self.liveness.at_targets(function, isa, &step);
                if step.inst.opcode == op::LABEL {
                    needed |= step.live_after;
                }
                let is_needed = needed.touches(GP);
                if is_needed {
                    self.push(describer.reload_of_gp(self.old[index - 1].inst.origin));
                }
                let ends = isa.descriptor(step.inst.opcode).is(Traits::TERMINATOR);
                is_stale = !(is_needed || ends || step.inst.opcode == op::LABEL);
            }
            while let Some((at, _)) = self.rules.get_mut(rule).filter(|it| it.0 == index) {
                (*at, rule) = (self.steps.len(), rule + 1);
            }
            if let Mobility::Transfer(effects) = step.mobility {
                self.sink(effects);
            }
            self.push(step);
            is_stale |= reloads_gp
                && (step.inst.opcode == op::LANDING_PAD || Op::of(&step.inst) == Some(Op::Call));
        }
        self.rules[rule..].iter_mut().for_each(|(at, _)| *at = self.steps.len());
    }

    fn push(&mut self, step: Step) {
        self.steps.push(step);
        self.fates.push(Fate::default());
    }

    /// Makes the last step one that can fill the slot of a transfer that has these effects.
    fn sink(&mut self, transfer: Effects) {
        let (mut passed, end) = (Passed(transfer, Reach::default()), self.steps.len());
        for at in (end.saturating_sub(WINDOW)..end).rev() {
            let step = &self.steps[at];
            let is_in_place = step.mobility == Mobility::Anchored && at + 1 == end;
            if (step.moves() || is_in_place) && passed.allow(step) {
                self.steps[at..].rotate_left(1);
                self.fates[end - 1].is_filler = true;
                return;
            } else if !step.moves() {
                return;
            }
            passed.add(step);
        }
    }

    fn count_ways(&mut self, function: &Function, isa: &Isa) {
        self.entries.clear();
        let mut falls_through = true;
        for (position, step) in (0..).zip(&self.steps) {
            if let Some(Label { block }) = step.inst.view() {
                let is_open = falls_through || function.blocks[block].address_of.is_some();
                self.entries[block].position = position;
                self.entries[block].ways += u32::from(is_open);
            } else if !step.moves() {
                function.for_each_target(isa, &step.inst, |block| self.entries[block].ways += 1);
            }
            falls_through =
                step.moves() || !isa.descriptor(step.inst.opcode).is(Traits::TERMINATOR);
        }
    }

    /// The first of at most `window` steps from `start` that can run before the others, in a slot.
    /// `live` is what matters on the other path, if there is one.
    fn lender(&self, start: usize, window: usize, live: Option<UnitMask>) -> Option<usize> {
        let long_form = Effects { writes: DESTROYED, touches: DESTROYED };
        let mut passed = Passed(long_form, Reach::default());
        for (at, step) in self.steps.iter().enumerate().skip(start).take(window) {
            if !step.moves() || self.fates[at].is_filler {
                return None;
            }
            let is_harmless = |live: UnitMask| {
                step.mobility == Mobility::Harmless && (step.writes & live).is_empty()
            };
            if step.is_word && live.is_none_or(is_harmless) && passed.allow(step) {
                return Some(at);
            }
            passed.add(step);
        }
        None
    }

    /// `operand` is where the branch at `at` has its target.
    fn borrow(
        &mut self,
        function: &mut Function,
        (at, operand): (usize, usize),
        target: Block,
        pinned: UnitMask,
    ) {
        let is_jump = self.steps[at].inst.opcode == op::JUMP;
        let Entry { position, ways } = self.entries[target];
        let first = position as usize + 1;
        let is_alone = ways == 1 && self.fates[first].resumed_at.is_none();
        let live = (!is_jump).then_some(self.steps[at].live_after | pinned);
        let taken = self.lender(first, if is_alone { WINDOW } else { 1 }, live);
        // The layout has made the busier edge fall through, unless the other closes a loop.
        let next = match taken {
            _ if is_jump => None,
            Some(_) if first <= at => None,
            _ => self.lender(at + 1, WINDOW, Some(self.liveness.at(target) | pinned)),
        };
        let Some(lent) = next.or(taken) else { return };
        self.fates[at].borrowed = Some(lent as u32);
        let fate = &mut self.fates[lent];
        if next.is_some() || is_alone {
            fate.is_gone = true;
            return;
        }
        let resumed =
            fate.resumed_at.get_or_insert_with(|| function.blocks.push(BlockData::default()));
        self.steps[at].inst.operands[operand] = (*resumed).into();
        self.entries[target].ways -= 1;
        fate.is_gone = ways == 1;
    }

    fn write(&self, function: &mut Function) {
        let out = &mut function.insts;
        out.clear();
        let mut rules = self.rules.iter().peekable();
        for (at, (step, fate)) in self.steps.iter().zip(&self.fates).enumerate() {
            out.extend(std::iter::from_fn(|| rules.next_if(|it| it.0 == at)).map(|it| it.1));
            if let Some(lent) = fate.borrowed {
                let filler = self.steps[lent as usize].inst;
                let delay = Inst::new(Op::Delay.opcode(), 0, []);
                out.extend([Inst { origin: step.inst.origin, ..delay }, filler]);
            }
            out.extend((!fate.is_gone).then_some(step.inst));
            out.extend(fate.resumed_at.map(|block| Inst::from(Label { block })));
        }
        out.extend(rules.map(|it| it.1));
    }
}
