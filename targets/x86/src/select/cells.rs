//! Floats in SSE registers, on an x86-64 that has SSE but not SSE2.
//!
//! Such a CPU computes on the x87, and the ABI still passes floats in `xmm` registers. So around an
//! entry, a call or a return, each goes through the transfer slot between its cell and a vector.

use mir::{ListId, Operand, Place, Role, Ty};

use super::Select;
use crate::inst as x;
use crate::inst::{Mode, Size};
use crate::regs::XMMS;

/// Floats, each with its type and the vector that stands in for it.
type StandIns = Vec<(Operand, Ty, Operand)>;

/// SSE alone has no move of eight bytes that clears the rest, so a `double` moves as all sixteen.
fn size_of_move(ty: Ty) -> Mode {
    if ty == Ty::F32 { Size::Long.into() } else { Mode::XMM }
}

impl Select<'_, '_> {
    /// Runs `emit`, which emits the instruction that has `list`.
    #[inline]
    pub(super) fn with_cells_in_sse<T>(
        &mut self,
        list: ListId,
        emit: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if !self.target.passes_cells_in_sse() {
            return emit(self);
        }
        let received = self.send_cells(list);
        let outcome = emit(self);
        self.receive_cells(received);
        outcome
    }

    /// Gives the floats that the instruction defines.
    #[cold]
    fn send_cells(&mut self, list: ListId) -> StandIns {
        let mut received = StandIns::new();
        for index in 0..self.s.function.items(list).len() {
            let (value, role) = self.s.function.items(list)[index];
            let (Role::Use(Place::Fixed(register)) | Role::Def(Place::Fixed(register))) = role
            else {
                continue;
            };
            let ty = value.vreg().map(|vreg| self.s.function.vregs[vreg]);
            let Some(ty) = ty.filter(|ty| ty.is_float() && XMMS.touches(register)) else {
                continue;
            };
            let vector = self.s.vreg(Ty::V2S64);
            self.s.function.items_mut(list)[index].0 = vector;
            if let Role::Def(_) = role {
                received.push((value, ty, vector));
            } else {
                let slot = self.transfer(0);
                self.copy_from_cell(ty, value, slot);
                self.emit_from(x::FMOV, size_of_move(ty), vector, slot);
            }
        }
        received
    }

    #[cold]
    fn receive_cells(&mut self, received: StandIns) {
        for (value, ty, vector) in received {
            let slot = self.transfer(0);
            self.emit_on(x::FSTORE, size_of_move(ty), slot.storing(vector));
            self.load_cell(ty, value, slot);
        }
    }
}
