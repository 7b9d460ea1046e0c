//! The names of one function's values and blocks, which share a namespace.
//!
//! Each gets an id when it is first mentioned. That id is final for a value. Blocks are numbered
//! again, in the order of their definitions, once the body is complete.

use cranelift_entity::EntityRef;
use indexmap::IndexMap;
use ir::{BlockId, Name, Result, TypeId, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::cursor::{Identifier, error_at};
use crate::outline::Labels;
use crate::parser::Parser;

#[derive(Clone, Copy)]
struct Slot {
    id: u32,
    /// `label` for a block, and `void` for a name that was not mentioned yet.
    ty: TypeId,
    /// Where it was first used, until it is defined.
    first_use: u32,
}

impl Slot {
    const DEFINED: u32 = u32::MAX;
    const VACANT: Self = Self { id: 0, ty: TypeId::VOID, first_use: Self::DEFINED };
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
    numbered: Vec<Slot>,
    /// Numbers may have gaps. Those from here on are `far`, to bound memory.
    number_limit: usize,
    far: FxHashMap<u32, Slot>,
    named: IndexMap<Name<'a>, Slot, FxBuildHasher>,
    next_number: u64,
    undefined: usize,
    /// The final id of each block.
    block_order: Vec<BlockId>,
}

impl<'a> Locals<'a> {
    pub fn reset(&mut self, body_bytes: usize) {
        // Clearing costs as much as the table is large, which small functions must not pay for.
        const ALWAYS_KEPT: usize = 1 << 12;
        self.named.clear();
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
    fn slot(&mut self, local: Local) -> &mut Slot {
        match local {
            Local::Number(number) if (number as usize) < self.numbered.len() => {
                &mut self.numbered[number as usize]
            }
            Local::Number(number) => self.slot_beyond(number),
            Local::Name(index) => &mut self.named[index as usize],
        }
    }

    #[cold]
    fn slot_beyond(&mut self, number: u32) -> &mut Slot {
        let index = number as usize;
        if index >= self.number_limit {
            return self.far.entry(number).or_insert(Slot::VACANT);
        }
        self.numbered.resize(self.number_limit.min(index + 64), Slot::VACANT);
        &mut self.numbered[index]
    }

    fn slots(&self) -> impl Iterator<Item = (Identifier<'a>, Slot)> {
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

impl Parser<'_, '_> {
    /// Parses `%name`.
    #[inline(always)]
    pub fn local(&mut self) -> Result<Local> {
        if self.text.peek() == b'%'
            && let Some(number) = self.text.eat_short_identifier()
        {
            return Ok(Local::Number(number));
        }
        self.any_local()
    }

    /// Parses `%name =`.
    #[inline(always)]
    pub fn result_name(&mut self) -> Result<Local> {
        if let Some(number) = self.text.eat_short_result() {
            return Ok(Local::Number(number));
        }
        let name = self.any_local()?;
        self.text.expect(b'=').map(|()| name)
    }

    fn any_local(&mut self) -> Result<Local> {
        Ok(self.locals.key(self.text.identifier(b'%')?))
    }

    /// The slot of a name, which gets an id and `ty` if it is new. Returns whether it is.
    #[inline(always)]
    fn mention(&mut self, local: Local, ty: TypeId) -> (&mut Slot, bool) {
        let blocks = self.locals.block_order.len();
        let slot = self.locals.slot(local);
        let new = slot.ty == TypeId::VOID;
        if new {
            slot.ty = ty;
            if ty == TypeId::LABEL {
                slot.id = blocks as u32;
            } else {
                slot.id = self.body.local_types.len() as u32;
                self.body.local_types.push(ty);
            }
        }
        (slot, new)
    }

    /// Parses `%name`, used as a `ty`.
    #[inline(always)]
    fn use_local(&mut self, ty: TypeId) -> Result<u32> {
        let start = self.text.offset();
        let local = self.local()?;
        let (slot, new) = self.mention(local, ty);
        let Slot { id, ty: own_type, .. } = *slot;
        if new {
            slot.first_use = start as u32;
            self.locals.undefined += 1;
            if ty == TypeId::LABEL {
                self.locals.block_order.push(BlockId::new(0));
            }
        } else if own_type != ty {
            return Err(self.misused(start, own_type, ty));
        }
        Ok(id)
    }

    #[cold]
    fn misused(&self, usage: usize, own_type: TypeId, used_as: TypeId) -> ir::Error {
        let name = self.text.at(usage).spelling();
        let (own_type, used_as) = (self.spell(own_type), self.spell(used_as));
        error_at(usage, format!("`{name}` has type `{own_type}`, but is used as `{used_as}`"))
    }

    #[inline(always)]
    pub fn local_value(&mut self, ty: TypeId) -> Result<Value> {
        if ty == TypeId::LABEL {
            return Err(self.text.error("a block cannot be used as a value"));
        }
        self.use_local(ty).map(Value::local)
    }

    /// Parses `%name`, and gives an id for [`Locals::final_id`].
    pub fn block_name(&mut self) -> Result<BlockId> {
        self.use_local(TypeId::LABEL).map(BlockId::from_u32)
    }

    /// Defines a value, or a block if `ty` is `label`. Without a name it takes the next number.
    #[inline(always)]
    pub fn define(&mut self, start: usize, name: Option<Local>, ty: TypeId) -> Result<u32> {
        let next = self.locals.next_number;
        let local = name.unwrap_or(Local::Number(next as u32));
        if let Local::Number(number) = local {
            if u64::from(number) < next {
                let message = format!("expected the number {next} or a higher one, found {number}");
                let help = "unnamed parameters, blocks and results take numbers too";
                return Err(error_at(start, message).with_help(help));
            }
            self.locals.next_number = u64::from(number) + 1;
        }
        let (slot, new) = self.mention(local, ty);
        let Slot { id, ty: used_as, first_use } = *slot;
        slot.first_use = Slot::DEFINED;
        if !new {
            if first_use == Slot::DEFINED {
                let name = self.text.at(start).spelling();
                return Err(error_at(start, format!("`{name}` is defined twice")));
            }
            if used_as != ty {
                return Err(self.misused(first_use as usize, ty, used_as));
            }
            self.locals.undefined -= 1;
        }
        if ty == TypeId::LABEL {
            let block = BlockId::new(self.body.block_ends.len());
            match self.locals.block_order.get_mut(id as usize) {
                Some(entry) => *entry = block,
                None => self.locals.block_order.push(block),
            }
        }
        Ok(id)
    }

    pub fn check_all_defined(&self) -> Result<()> {
        if self.locals.undefined == 0 {
            return Ok(());
        }
        let first_use = self.locals.slots().map(|(_, slot)| slot.first_use).min();
        let name = self.text.at(first_use.unwrap_or(0) as usize);
        Err(name.error(format!("`{}` is not defined", name.spelling())))
    }
}
