//! The names of one function's values and blocks, which share a namespace.
//!
//! Each gets an id when it is first mentioned. That id is final for a value. Blocks are numbered
//! again, in the order of their definitions, once the body is complete.

use cranelift_entity::EntityRef;
use indexmap::IndexMap;
use ir::{BlockId, Name, TypeId};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::cursor::Identifier;
use crate::outline::Labels;

#[derive(Clone, Copy)]
pub struct Slot {
    pub id: u32,
    /// `label` for a block, and `void` for a name that was not mentioned yet.
    pub ty: TypeId,
    /// Where it was first used, until it is defined.
    pub first_use: u32,
}

impl Slot {
    pub const DEFINED: u32 = u32::MAX;
    pub const VACANT: Self = Self { id: 0, ty: TypeId::VOID, first_use: Self::DEFINED };
}

/// What follows a `%` in a body.
#[derive(Clone, Copy)]
pub enum Local {
    Number(u32),
    /// An index into [`Locals::named`].
    Name(u32),
}

#[derive(Default)]
pub struct Locals<'a> {
    pub numbered: Vec<Slot>,
    /// Numbers may have gaps. Those from here on are `far`, to bound memory.
    pub number_limit: usize,
    pub far: FxHashMap<u32, Slot>,
    pub named: IndexMap<Name<'a>, Slot, FxBuildHasher>,
    pub next_number: u64,
    pub undefined: usize,
    /// The final id of each block.
    pub block_order: Vec<BlockId>,
}

impl<'a> Locals<'a> {
    pub fn reset(&mut self, body_bytes: usize) {
        // Clearing costs as much as the table is large, which small functions must not pay for.
        const ALWAYS_KEPT: usize = 1 << 12;
        const FIRST_ROOM: usize = 14;
        self.named.clear();
        self.named.reserve(FIRST_ROOM);
        self.named.shrink_to(body_bytes.max(ALWAYS_KEPT));
        self.far = FxHashMap::default();
        self.numbered.clear();
        self.block_order.clear();
        (self.number_limit, self.next_number, self.undefined) = (body_bytes, 0, 0);
    }

    #[inline]
    pub fn key(&mut self, identifier: Identifier<'a>) -> Local {
        match identifier {
            Identifier::Number(number) => Local::Number(number),
            Identifier::Name(name) => {
                let entry = self.named.entry(name);
                let index = entry.index() as u32;
                entry.or_insert(Slot::VACANT);
                Local::Name(index)
            }
        }
    }

    #[inline(always)]
    pub fn slot(&mut self, local: Local) -> &mut Slot {
        match local {
            Local::Number(number) if (number as usize) < self.numbered.len() => {
                &mut self.numbered[number as usize]
            }
            Local::Number(number) => self.slot_beyond(number),
            Local::Name(index) => &mut self.named[index as usize],
        }
    }

    #[cold]
    pub fn slot_beyond(&mut self, number: u32) -> &mut Slot {
        let index = number as usize;
        if index >= self.number_limit {
            return self.far.entry(number).or_insert(Slot::VACANT);
        }
        self.numbered.resize(self.number_limit.min(index + 64), Slot::VACANT);
        &mut self.numbered[index]
    }

    pub fn slots(&self) -> impl Iterator<Item = (Identifier<'a>, Slot)> {
        let far = self.far.iter().map(|(&number, slot)| (number, slot));
        let numbered = (0..).zip(&self.numbered).chain(far);
        (numbered.map(|(number, &slot)| (Identifier::Number(number), slot)))
            .chain(self.named.iter().map(|(name, &slot)| (Identifier::Name(name.clone()), slot)))
    }

    pub fn final_id(&self, block: BlockId) -> BlockId {
        self.block_order[block.index()]
    }

    pub fn labels(&self) -> Labels<'a> {
        let blocks = self.slots().filter(|(_, slot)| slot.ty == TypeId::LABEL);
        blocks.map(|(name, slot)| (name, self.block_order[slot.id as usize])).collect()
    }
}
