//! A function body: its parameters, its blocks, and what surrounds each instruction.

use std::mem;

use ir::debug::Source;
use ir::metadata::Attachment;
use ir::{Body, BodyReader, Error, GlobalId, Instruction, Op, Result, TypeId};

use crate::cursor::{Cursor, error_at};
use crate::outline::{Definition, Labels};
use crate::parser::Parser;

impl BodyReader for Parser<'_, '_> {
    fn read(&mut self, function: GlobalId, body: &mut Body) -> Result<()> {
        mem::swap(&mut self.body, body);
        let result = self.function_body(function);
        mem::swap(&mut self.body, body);
        result
    }
}

impl<'a> Parser<'a, '_> {
    pub fn labels(mut self, function: GlobalId) -> Result<Labels<'a>> {
        self.function_body(function)?;
        Ok(self.locals.labels())
    }

    fn function_body(&mut self, function: GlobalId) -> Result<()> {
        let symbol = &self.outline.symbols[function];
        let Some(definition) = &symbol.definition else {
            return Err(symbol.blame(error_at(symbol.text.start, "this function has no body")));
        };
        self.body.clear();
        self.locals.reset(definition.body.len());
        // An earlier error can leave lists open.
        self.members.clear();
        self.types.members.clear();
        self.attributes.open.params.clear();
        self.debug.clear();
        self.body.debug.nodes.continue_from(&self.module.debug.nodes);
        self.params_and_blocks(definition).map_err(|error| symbol.blame(error))
    }

    fn params_and_blocks(&mut self, definition: &Definition) -> Result<()> {
        if let Some(subprogram) = definition.subprogram.filter(|_| self.module.debug.is_present()) {
            self.seek(subprogram);
            self.body.debug.subprogram = self.node()?;
        }
        self.seek(definition.params);
        self.params(|parser, ty, name| {
            let start = name.unwrap_or(parser.text).offset();
            if ty == TypeId::LABEL {
                return Err(error_at(start, "a parameter cannot be a block"));
            }
            let name = name.map(|mut name| name.identifier(b'%')).transpose()?;
            let name = name.map(|name| parser.locals.key(name));
            parser.define(start, name, ty).map(drop)
        })?;
        self.own_attachments(definition.body.start)?;
        self.seek(definition.body.start + 1);
        loop {
            self.block()?;
            while self.text.at_word("uselistorder") && { self.text }.label()?.is_none() {
                self.skip_use_list_order()?;
            }
            if self.text.peek() == b'}' {
                break;
            }
        }
        self.body.block_text_offsets.push(self.text.offset() as u32);
        self.parse_unparsed()?;
        self.check_all_defined()?;
        self.number_blocks();
        Ok(())
    }

    #[inline]
    fn has_debug(&self) -> bool {
        !self.body.debug.subprogram.is_null()
    }

    /// Passes `uselistorder TYPE VALUE, { INDICES }`.
    fn skip_use_list_order(&mut self) -> Result<()> {
        while !self.text.eat(b',') {
            self.text.skip_token()?;
        }
        self.text.skip_token()
    }

    fn block(&mut self) -> Result<()> {
        let start = self.text.offset();
        self.body.block_text_offsets.push(start as u32);
        let label = self.text.label()?.map(|label| self.locals.key(label));
        self.define(start, label, TypeId::LABEL)?;
        loop {
            while self.text.peek() == b'#' && self.text.starts_with("#dbg_") {
                if self.has_debug() {
                    self.debug_record()?;
                    continue;
                }
                self.text.advance(1);
                self.text.take_word();
                self.text.skip_arguments()?;
            }
            let start = self.text.offset();
            if self.statement().map_err(|error| explain(self.text.at(start), error))? {
                self.body.block_ends.push(self.body.instructions.len() as u32);
                return Ok(());
            }
        }
    }

    /// An instruction with its name and attachments. Returns whether it ends the block.
    #[inline(always)]
    fn statement(&mut self) -> Result<bool> {
        let start = self.text.offset();
        let mut name = None;
        if self.text.peek() == b'%' {
            name = Some(self.result_name()?);
        }
        let index = self.body.instructions.len();
        let ty = self.instruction()?;
        let mut source = Source::default();
        while self.text.eat(b',') {
            let start = self.text.offset();
            match self.text.attachment_kind()? {
                Attachment::Debug if self.has_debug() => source = self.source()?,
                Attachment::AssignId if self.has_debug() => {
                    let assignment = (index as u32, self.node()?);
                    self.body.debug.assignments.push(assignment);
                }
                Attachment::AliasTag if self.module.keeps_attached_hints() => {
                    self.alias_tag(index as u32)?
                }
                kind => self.attached_node(start, kind, |parser, items| {
                    parser.body.attach_to(index as u32, kind, items)
                })?,
            }
        }
        if name.is_none()
            && ty == TypeId::VOID
            && let Some(kind) = self.take_debug_call()
        {
            if self.has_debug() {
                self.debug_intrinsic(self.arguments_start, kind, source)?;
            }
            return Ok(false);
        }
        if self.has_debug() {
            self.body.debug.sources.push(source);
        }
        let result = match ty {
            TypeId::VOID if name.is_none() => Instruction::NO_RESULT,
            TypeId::VOID => return Err(error_at(start, "this instruction has no result to name")),
            TypeId::LABEL => return Err(error_at(start, "a result cannot be a block")),
            _ => self.define(start, name, ty)?,
        };
        self.body.text_offsets.push(start as u32);
        let instruction = &mut self.body.instructions[index];
        instruction.result = result;
        Ok(instruction.op.is_terminator())
    }

    fn number_blocks(&mut self) {
        let (body, locals) = (&mut self.body, &self.locals);
        let renumber = |block: &mut ir::BlockId| *block = locals.final_id(*block);
        body.incoming.items_mut().iter_mut().for_each(|edge| renumber(&mut edge.block));
        body.cases.items_mut().iter_mut().for_each(|case| renumber(&mut case.block));
        body.targets.items_mut().iter_mut().for_each(renumber);
        for &end in &body.block_ends {
            match &mut body.instructions[end as usize - 1].op {
                Op::Jump(block)
                | Op::CatchReturn { target: block, .. }
                | Op::Switch { default: block, .. }
                | Op::CallBranch { fallthrough: block, .. } => renumber(block),
                Op::Branch { if_true: first, if_false: second, .. }
                | Op::Invoke { normal: first, unwind: second, .. } => {
                    renumber(first);
                    renumber(second);
                }
                Op::CatchSwitch { unwind, .. } | Op::CleanupReturn { unwind, .. } => {
                    *unwind = unwind.map(|block| locals.final_id(block)).into();
                }
                _ => {}
            }
        }
    }
}

/// Names the real fault when the block ended where an instruction was expected.
#[cold]
fn explain(statement: Cursor, error: Error) -> Error {
    if statement.peek() == b'}' || matches!({ statement }.label(), Ok(Some(_))) {
        let error = statement.error("the block before this has no terminator");
        return error.with_help("end each block with an instruction such as `br` or `ret`");
    }
    error
}
