//! Memory in the address spaces that x86 reaches through a segment: `__seg_gs` and `__seg_fs`.
//!
//! A pointer there is an offset. A target moves one integer at a time, and any other value passes
//! through a slot.

use ir::{Align, Error, Result, Type, TypeId, Value};
use mir::{LowType, Operand, Order, SlotKind};

use super::Translator;
use crate::{Memory, SEGMENT_SPACES};

const UNALIGNED: Memory = Memory::aligned(Align::ONE);

/// An address, with its space if that is a segment.
#[derive(Clone, Copy)]
pub(super) struct Place(pub Option<u32>, pub Operand);

impl Translator<'_, '_> {
    /// The segment that a pointer, or each lane of a vector, is in.
    #[inline]
    pub(super) fn segment_of(&self, pointer: Value) -> Option<u32> {
        let (types, id) = (&self.scope.module.types, self.scope.type_of(pointer));
        if id == TypeId::PTR {
            return None;
        }
        let lane = if let Type::Vector { element, .. } = types[id] { element } else { id };
        let Type::Pointer { address_space } = types[lane] else { return None };
        SEGMENT_SPACES.contains(&address_space).then_some(address_space)
    }

    /// Fails if `what` would reach memory through a segment.
    #[inline]
    pub(super) fn refuse_segment(&self, pointer: Value, what: &str) -> Result<()> {
        let refuse =
            |space| Err(Error::new(format!("{what} in `addrspace({space})` is not supported")));
        self.segment_of(pointer).map_or(Ok(()), refuse)
    }

    #[cold]
    pub(super) fn load_far(&mut self, ty: TypeId, from: Place, memory: Memory) -> Result<Operand> {
        if let Some(int) = self.single_access(ty, memory)? {
            return self.access(from, 0, int, None);
        }
        let (slot, bytes) = self.slot_of(ty);
        self.copy_far(Place(None, slot), from, bytes)?;
        self.map_leaves(ty, [], |b, leaf, []| b.load(leaf.ty, slot, leaf.offset as i64, UNALIGNED))
    }

    #[cold]
    pub(super) fn store_far(&mut self, value: Value, to: Place, memory: Memory) -> Result<Operand> {
        let (ty, value) = (self.scope.type_of(value), self.value(value)?);
        if let Some(int) = self.single_access(ty, memory)? {
            self.access(to, 0, int, Some(value))?;
        } else {
            let (slot, bytes) = self.slot_of(ty);
            self.map_leaves(ty, [value], |b, leaf, [value]| {
                b.store(leaf.ty, value, slot, leaf.offset as i64, UNALIGNED);
                Operand::NONE
            })?;
            self.copy_far(to, Place(None, slot), bytes)?;
        }
        if memory.order == Order::Sequential {
            self.b.fence(Order::Sequential);
        }
        Ok(Operand::NONE)
    }

    /// Copies the widest integers first, so a value that fits one is moved at once.
    pub(super) fn copy_far(&mut self, to: Place, from: Place, bytes: u64) -> Result<Operand> {
        const MOST_BYTES: u64 = 1 << 16;
        if bytes > MOST_BYTES {
            return Err(Error::new("a copy through a segment is larger than the limit of 64 KiB"));
        }
        let mut offset = 0;
        while offset < bytes {
            let size = (1 << (bytes - offset).ilog2()).min(self.b.rules.word.bytes());
            let (ty, at) = (LowType::int(8 * size), offset as i64);
            let value = self.access(from, at, ty, None)?;
            self.access(to, at, ty, Some(value))?;
            offset += u64::from(size);
        }
        Ok(Operand::NONE)
    }

    /// The integer that a value is, if a target moves it as it is.
    fn single_access(&mut self, ty: TypeId, memory: Memory) -> Result<Option<LowType>> {
        let (leaf, word) = (self.leaf_type(ty)?, self.b.word());
        if memory.order != Order::Plain && leaf.is_none_or(|it| it.total_bits() > word.bits) {
            return Err(Error::new("an atomic access this wide is not supported in a segment"));
        }
        Ok(leaf.filter(|ty| [LowType::I8, LowType::I16, LowType::I32, word].contains(ty)))
    }

    fn slot_of(&mut self, ty: TypeId) -> (Operand, u64) {
        let size = self.scope.module.types.layout(ty).size;
        let leaf = self.leaf_type(ty).ok().flatten();
        let slot = self.b.slot(size as u32, Align::ONE, SlotKind::Local);
        (slot, leaf.map_or(size, |leaf| leaf.store_bytes().into()))
    }

    /// Stores `value`, or loads if there is none.
    fn access(
        &mut self,
        Place(space, base): Place,
        offset: i64,
        ty: LowType,
        value: Option<Operand>,
    ) -> Result<Operand> {
        let address = self.b.offset(base, offset);
        match (space, value) {
            (Some(space), _) => self
                .subtarget
                .lowering
                .access_segment(self.b, space, address, ty, value)
                .ok_or_else(|| {
                    Error::new(format!("this target has no memory in `addrspace({space})`"))
                }),
            (None, None) => Ok(self.b.load(ty, address, 0, UNALIGNED)),
            (None, Some(value)) => {
                self.b.store(ty, value, address, 0, UNALIGNED);
                Ok(Operand::NONE)
            }
        }
    }
}
