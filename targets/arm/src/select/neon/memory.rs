//! Loads and stores of vectors and of their lanes.

use machine::Selector;
use mir::generic::{InsertLane, Interleaved, Load, Store, Unary};
use mir::{Opcode, Operand, Ty, op};

use super::{NONE, Select, half};
use crate::inst::neon::Portion;
use crate::inst::{views as own, *};

impl Select<'_> {
    /// An access that keeps nothing of its register.
    fn vector_access(
        &mut self,
        (opcode, ty, portion): (Opcode, Ty, Portion),
        value: Operand,
        base: Operand,
        offset: i32,
    ) -> own::VectorAccess {
        let base = if base.slot().is_some() { base } else { self.core(base) };
        own::VectorAccess { opcode, ty, portion, value, base, offset, stepped: NONE, kept: NONE }
    }

    /// Only `vldr` and `vstr` have an offset, but they need a `d` register and alignment.
    pub(super) fn load_vector(&mut self, load @ Load { ty, access, .. }: Load) {
        if ty.bits() == 64 && access.is_aligned {
            return self.load(Load { ty: Ty::F64, ..load });
        }
        let kind = (VECTOR_LOAD, ty, Portion::Whole);
        let load = self.vector_access(kind, load.result, load.base, load.offset);
        self.s.emit(load);
    }

    /// Selects a store if it is of a vector, or of a lane of one, and says whether it was.
    pub(super) fn store_vector(&mut self, store @ Store { ty, access, value, .. }: Store) -> bool {
        let bits = 8 * access.bytes();
        let (ty, portion, value) = if ty.is_vector() {
            let value = self.vector_register(value, bits);
            if bits == 64 && access.is_aligned {
                self.store(Store { ty: Ty::F64, value, ..store });
                return true;
            }
            (ty, Portion::Whole, value)
        } else if let Some((vector, lane)) = self.lane_holding(value, bits)
            && access.is_plain()
            && bits < 64
            && self.s.has_one_use(value)
        {
            let each = 64 / bits;
            let source = self.half_register(half(vector, lane >= each));
            let lane = lane % each + u32::from(source.is_upper) * each;
            (asimd::integers(bits, 64), Portion::Lane(lane as u8), source.value)
        } else {
            return false;
        };
        let store =
            self.vector_access((VECTOR_STORE, ty, portion), value, store.base, store.offset);
        self.s.emit(store);
        true
    }

    /// The load that can bring `value` straight into a lane of a `ty`.
    fn lane_load(&self, value: Operand, ty: Ty) -> Option<Load> {
        let load = self.s.foldable_load(self.before_move(value))?;
        let bits = 8 * load.access.bytes();
        (bits == ty.lane_bits() && bits < 64 && self.s.has_one_use(value)).then_some(load)
    }

    /// These two say whether the scalar comes from a load.
    pub(super) fn load_repeated(&mut self, Unary { ty, result, value, .. }: Unary) -> bool {
        let Some(Load { base, offset, .. }) = self.lane_load(value, ty) else { return false };
        let load = self.vector_access((VECTOR_LOAD, ty, Portion::Repeated), result, base, offset);
        self.s.emit(load);
        true
    }

    pub(super) fn load_lane(&mut self, insert: InsertLane) -> bool {
        let InsertLane { ty, result, vector, value, lane } = insert;
        let Some(Load { base, offset, .. }) = self.lane_load(value, ty) else { return false };
        let kept = self.vector_register(vector, ty.bits());
        let load =
            self.vector_access((LANE_LOAD, ty, Portion::Lane(lane as u8)), result, base, offset);
        self.s.emit(own::VectorAccess { kept, ..load });
        true
    }

    pub(super) fn interleaved(&mut self, access: Interleaved) {
        let Interleaved { opcode, ty, first, second, third, fourth, address } = access;
        let mut members = [first, second, third, fourth];
        let count = members.iter().take_while(|it| !it.is_none()).count();
        let is_store = opcode == op::STORE_INTERLEAVED;
        if is_store {
            members[..count].iter_mut().for_each(|it| *it = self.register(*it, ty));
        }
        let opcodes = STRUCTURES[usize::from(is_store)][usize::from(ty.bits() == 128)];
        let ([first, second, third, fourth], address) = (members, self.core(address));
        self.s.emit(own::Structures {
            opcode: opcodes[count - 2],
            ty,
            first,
            second,
            third,
            fourth,
            address,
            stepped: NONE,
        });
    }
}
