//! Renumbers spill slots so that the most used come first, where a frame has its short offsets.

use std::cmp::Reverse;

use mir::generic::Spill;
use mir::{Function, Inst, Place, Role, Slot, SlotData};

/// Fewer slots than this are all close enough.
const FEW: usize = 4;

#[derive(Default)]
pub struct SlotOrder {
    /// Each spill slot, and how many instructions name it.
    slots: Vec<(Slot, SlotData, u32)>,
    renamed: Vec<Slot>,
}

fn slot_of(inst: &Inst) -> Option<Slot> {
    inst.view().map(|spill: Spill| spill.slot)
}

impl SlotOrder {
    /// The slots from `first` on are the allocator's.
    pub fn run(&mut self, function: &mut Function, first: usize) {
        let count = function.slots.len() - first;
        if count < FEW {
            return;
        }
        let index = |slot: Slot| slot.as_u32() as usize - first;
        self.slots.clear();
        self.slots.extend(function.slots.iter().skip(first).map(|(slot, &data)| (slot, data, 0)));
        function.insts.iter().filter_map(slot_of).for_each(|slot| self.slots[index(slot)].2 += 1);
        self.slots
            .sort_unstable_by_key(|&(slot, data, uses)| (Reverse(uses * 16 / data.bytes), slot));

        self.renamed.resize(count, Slot::OUTGOING);
        for (new, &(old, data, _)) in (first as u32..).map(Slot::from_u32).zip(&self.slots) {
            self.renamed[index(old)] = new;
            function.slots[new] = data;
        }
        for inst in &mut function.insts {
            if let Some(spill @ Spill { slot, .. }) = inst.view() {
                inst.replace(Spill { slot: self.renamed[index(slot)], ..spill });
            }
        }
        for (operand, role) in &mut function.list_items {
            if let Role::Use(Place::Slot | Place::RegisterOrSlot) = role
                && let Some(slot) = operand.slot().filter(|slot| slot.as_u32() as usize >= first)
            {
                *operand = self.renamed[index(slot)].into();
            }
        }
    }
}
