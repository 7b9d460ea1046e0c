//! Which registers matter after each step.

use cranelift_entity::SecondaryMap;
use mir::generic::Label;
use mir::{Block, Function, Isa, Traits, UnitMask};

use super::step::{EVERYTHING, Mobility, Step};

/// Each round carries liveness over one more backward branch. After these, everything is live.
const MOST_ROUNDS: usize = 16;

#[derive(Default)]
pub struct Liveness {
    at_label: SecondaryMap<Block, UnitMask>,
}

impl Liveness {
    pub fn at(&self, block: Block) -> UnitMask {
        self.at_label[block]
    }

    /// Fills in [`Step::live_after`]. Past a branch, that is what the next step needs.
    pub fn compute(&mut self, function: &Function, isa: &Isa, steps: &mut [Step]) {
        self.at_label.clear();
        if (0..MOST_ROUNDS).all(|_| self.round(function, isa, steps)) {
            function.blocks.keys().for_each(|block| self.at_label[block] = EVERYTHING);
            self.round(function, isa, steps);
        }
    }

    /// What the steps that `step` can go to need, other than the next.
    #[inline]
    pub fn at_targets(&self, function: &Function, isa: &Isa, step: &Step) -> UnitMask {
        let mut live = UnitMask::EMPTY;
        if matches!(step.mobility, Mobility::Transfer(_) | Mobility::Fixed) {
            function.for_each_target(isa, &step.inst, |block| live |= self.at_label[block]);
        }
        live
    }

    /// Says whether it learned anything.
    fn round(&mut self, function: &Function, isa: &Isa, steps: &mut [Step]) -> bool {
        let (mut live, mut has_changed) = (UnitMask::EMPTY, false);
        for step in steps.iter_mut().rev() {
            if let Some(Label { block }) = step.inst.view() {
                has_changed |= !live.without(self.at_label[block]).is_empty();
                self.at_label[block] |= live;
                live = self.at_label[block];
            } else if !step.moves() && isa.descriptor(step.inst.opcode).is(Traits::TERMINATOR) {
                live = UnitMask::EMPTY;
            }
            step.live_after = live;
            live = (live | self.at_targets(function, isa, step)).without(step.writes) | step.reads;
        }
        has_changed
    }
}
