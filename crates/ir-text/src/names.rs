//! Defines and looks up the local values and blocks of a body.

use cranelift_entity::EntityRef;
use ir::{BlockId, Result, TypeId, Value};

use crate::cursor::error_at;
use crate::locals::{Local, Slot};
use crate::parser::Parser;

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
