//! The upper halves of `ymm` registers, which hold only arguments and results.

use mir::{Inst, ListId, Operand, Place, Role};

use super::{NONE, Select};
use crate::inst as x;
use crate::inst::views as own;
use crate::regs::{self, FIRST_UPPER, UPPERS};

impl Select<'_, '_> {
    /// The position in `list`, and the `ymm` register, of each upper half that is used or defined.
    fn upper_halves(&self, list: ListId, are_used: bool) -> Vec<(usize, u8)> {
        let items = self.s.function.items(list).iter().enumerate();
        let halves = items.filter_map(|(position, item)| match item.1 {
            Role::Use(Place::Fixed(register)) | Role::Def(Place::Fixed(register))
                if UPPERS.touches(register) && item.1.is_use() == are_used =>
            {
                Some((position, register.unit() - FIRST_UPPER))
            }
            _ => None,
        });
        halves.collect()
    }

    fn take_at(&mut self, list: ListId, position: usize) -> Operand {
        std::mem::replace(&mut self.s.function.items_mut(list)[position], (NONE, Role::Other)).0
    }

    /// Fills the upper halves that a call or a return passes. What allocators insert after this
    /// has SSE encodings, which leave those alone. The encoder takes a call's results from theirs.
    pub(super) fn send_upper_halves(&mut self, list: ListId) {
        for (position, number) in self.upper_halves(list, true) {
            let value = self.take_at(list, position);
            let number = Operand::small(number.into());
            self.s.emit(own::UpperHalf { opcode: x::TO_UPPER, result: NONE, number, value });
        }
        for (position, number) in self.upper_halves(list, false) {
            self.s.function.items_mut(list)[position].1 = Role::def_in(regs::spare_for(number));
        }
    }

    /// Emits a function's `ENTRY`, and takes arguments from the upper halves.
    pub(super) fn enter_with_upper_halves(&mut self, entry: &Inst, list: ListId) {
        let halves = self.upper_halves(list, false).into_iter();
        let halves = halves.map(|(position, number)| (self.take_at(list, position), number));
        let halves: Vec<_> = halves.collect();
        self.s.emit(*entry);
        for &(result, number) in &halves {
            let number = Operand::small(number.into());
            self.s.emit(own::UpperHalf { opcode: x::FROM_UPPER, result, number, value: NONE });
        }
        if !halves.is_empty() {
            self.bare(x::VZEROUPPER);
        }
    }
}
