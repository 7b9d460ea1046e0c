//! The pads of funclets, and their returns.

use cranelift_entity::packed_option::PackedOption;
use ir::{BlockId, List, Op, Result, TypeId, Value};

use crate::instructions::Parsed;
use crate::parser::Parser;

impl Parser<'_, '_> {
    pub fn catch_switch(&mut self) -> Parsed {
        let (parent, handlers) = (self.token_after("within")?, self.targets()?);
        Ok((Op::CatchSwitch { parent, handlers, unwind: self.unwind_target()? }, TypeId::TOKEN))
    }

    pub fn catch_pad(&mut self) -> Parsed {
        let switch = self.token_after("within")?;
        Ok((Op::CatchPad { switch, args: self.pad_arguments()? }, TypeId::TOKEN))
    }

    pub fn cleanup_pad(&mut self) -> Parsed {
        let parent = self.token_after("within")?;
        Ok((Op::CleanupPad { parent, args: self.pad_arguments()? }, TypeId::TOKEN))
    }

    pub fn catch_return(&mut self) -> Parsed {
        let pad = self.token_after("from")?;
        self.text.expect_word("to")?;
        Ok((Op::CatchReturn { pad, target: self.target()? }, TypeId::VOID))
    }

    pub fn cleanup_return(&mut self) -> Parsed {
        let pad = self.token_after("from")?;
        Ok((Op::CleanupReturn { pad, unwind: self.unwind_target()? }, TypeId::VOID))
    }

    fn token_after(&mut self, word: &'static str) -> Result<Value> {
        self.text.expect_word(word)?;
        self.value(TypeId::TOKEN)
    }

    /// `unwind to caller`, or `unwind label %pad`.
    fn unwind_target(&mut self) -> Result<PackedOption<BlockId>> {
        self.text.expect_word("unwind")?;
        match self.text.eat_word("to") {
            true => self.text.expect_word("caller").map(|()| None.into()),
            false => self.target().map(Into::into),
        }
    }

    fn pad_arguments(&mut self) -> Result<List<Value>> {
        self.text.expect(b'[')?;
        let (mark, mut first) = (self.body.values.mark(), true);
        while self.text.next_item(&mut first, b']')? {
            let (_, value) = self.operand()?;
            self.body.values.push(value);
        }
        Ok(self.body.values.since(mark))
    }
}
