//! Where `vzeroupper` goes.
//!
//! SSE code is slow while any register holds something above its low 128 bits, and is then said to
//! find them *dirty*. So code that may have dirtied them cleans them before a call or an exit, unless
//! that passes a wide vector. No wide value lives in a register across a call.

use mir::generic::Label;
use mir::{Function, Inst, Isa, Traits, op};

use crate::inst::{self as x, Length, Mode};

/// A flow that has not settled after so many walks counts as dirty throughout.
const MOST_WALKS: usize = 4;

pub(super) struct Uppers {
    /// By block, whether a branch may come there dirty.
    arrives_dirty: Vec<bool>,
    is_dirty: bool,
    /// Whether cleaning may come right before an exit, and not only where the epilogue says.
    cleans_at_exits: bool,
}

fn dirties(inst: &Inst) -> bool {
    match inst.opcode {
        op::COPY | op::RELOAD => inst.ty().bits() > 128,
        x::CMOV => Mode(inst.aux).log2_scale() > Length::X as u8,
        opcode => x::vector::is_vector(opcode) && Mode(inst.aux).length() > Length::X,
    }
}

impl Uppers {
    /// Nothing if the function never dirties them.
    pub fn survey(function: &Function, isa: &Isa, cleans_at_exits: bool) -> Option<Self> {
        function.insts.iter().find(|inst| dirties(inst))?;
        let arrives_dirty = vec![false; function.blocks.len()];
        let mut uppers = Self { arrives_dirty, is_dirty: false, cleans_at_exits };
        for _ in 0..MOST_WALKS {
            let mut has_changed = false;
            for inst in &function.insts {
                if uppers.is_dirty {
                    function.for_each_target(isa, inst, |block| {
                        let arrives_dirty = &mut uppers.arrives_dirty[block.as_u32() as usize];
                        has_changed |= !std::mem::replace(arrives_dirty, true);
                    });
                }
                uppers.need_cleaning_before(inst, isa);
            }
            uppers.is_dirty = false;
            if !has_changed {
                return Some(uppers);
            }
        }
        uppers.arrives_dirty.fill(true);
        Some(uppers)
    }

    /// Must see each instruction, in order.
    pub fn need_cleaning_before(&mut self, inst: &Inst, isa: &Isa) -> bool {
        let (mode, was_dirty) = (Mode(inst.aux), self.is_dirty);
        let cleans = match inst.opcode {
            x::CALL => !mode.has(Mode::SENDS_WIDE),
            x::RET | x::TAIL_JUMP => self.cleans_at_exits && !mode.has(Mode::SENDS_WIDE),
            opcode => opcode == x::CLEAN_UPPERS,
        };
        self.is_dirty = match inst.view() {
            Some(Label { block }) => was_dirty || self.arrives_dirty[block.as_u32() as usize],
            None if isa.descriptor(inst.opcode).is(Traits::TERMINATOR) => false,
            None if inst.opcode == x::CALL => mode.has(Mode::SENDS_WIDE | Mode::RECEIVES_WIDE),
            None => was_dirty && !cleans || dirties(inst),
        };
        was_dirty && cleans
    }
}
