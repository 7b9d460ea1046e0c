//! Funclets under WebAssembly's personality, where they are ordinary blocks.
//!
//! A `cleanuppad`, or a `catchswitch` with its one `catchpad`, is a landing pad. It defines the
//! exception, and a `catchswitch` also the thrown pointer and the selector. Those are the value of
//! the pad's token. An exception that is not C++'s never enters a `catchswitch`, so that pad has a
//! landing pad of its own. Throwing is a call of [`THROW`] or [`RETHROW`], which selection knows.
//!
//! No code can run on the way to a pad, so its PHIs wait in slots.

use ir::{BlockId, BundleTag, Call, Error, FunctionFlags, Instruction, Op, Result, Value};
use mir::generic::Listed;
use mir::{Block, Clause, Handler, ListId, Operand, Role, op};

use super::Translator;
use crate::calls::CallKind;

pub const WASM_PERSONALITY: &str = "__gxx_wasm_personality_v0";
/// By the number of the tag: C++'s, then that of `longjmp`. They take the thrown pointer.
pub const THROW: [&str; 2] = ["llvm.wasm.throw", "llvm.wasm.throw.longjmp"];
/// It takes the exception of a pad.
pub const RETHROW: &str = "llvm.wasm.rethrow";

impl Translator<'_, '_> {
    pub(super) fn has_wasm_personality(&self) -> bool {
        let personality = self.function.personality.and_then(|routine| self.scope.global(routine));
        personality
            .is_some_and(|id| *self.scope.module.globals[id].name == *WASM_PERSONALITY.as_bytes())
    }

    /// Whether a block starts with a `catchswitch` or a `cleanuppad`.
    pub(super) fn is_wasm_pad(&self, block: BlockId) -> bool {
        let first = &self.body.instructions[self.body.after_phis(block)].op;
        matches!(first, Op::CatchSwitch { .. } | Op::CleanupPad { .. })
            && self.has_wasm_personality()
    }

    /// Translates a pad, or what ends a funclet.
    pub(super) fn wasm_funclet(&mut self, instruction: &Instruction) -> Result<Operand> {
        match instruction.op {
            Op::CleanupPad { .. } => {
                let pad = self.reach(self.block)?;
                let (token, _) = self.receive(pad, None);
                self.load_phis()?;
                return Ok(token);
            }
            Op::CatchPad { switch, .. } => return self.value(switch),
            Op::CatchSwitch { handlers, unwind, .. } => {
                self.catch_switch(instruction, &self.body.targets[handlers], unwind.expand())?;
            }
            Op::CatchReturn { target, .. } => self.jump(target)?,
            Op::CleanupReturn { pad, unwind } => {
                let token = self.value(pad)?;
                self.raise(RETHROW, self.b.member(token, 0), unwind.expand())?;
            }
            _ => {}
        }
        Ok(Operand::NONE)
    }

    /// Starts a pad that catches these types, or without them cleans up.
    fn receive(&mut self, pad: Block, clauses: Option<Vec<Clause>>) -> (Operand, ListId) {
        let personality = self.function.personality.and_then(|routine| self.scope.global(routine));
        let (word, cleanup) = (self.b.rules.word, clauses.is_none());
        let function = &mut self.b.function;
        function.exceptions.personality = personality.map(|id| id.as_u32());
        function.exceptions.handlers.push(Handler {
            pad,
            clauses: clauses.unwrap_or_default(),
            cleanup,
        });
        function.blocks[pad].is_landing_pad = true;
        let values: Vec<_> = (0..if cleanup { 1 } else { 3 }).map(|_| self.b.vreg(word)).collect();
        let list = self.b.function.add_list(values.iter().map(|&value| (value, Role::DEF)));
        self.b.push(Listed { opcode: op::LANDING_PAD, list });
        (self.b.bundle(&values), list)
    }

    fn load_phis(&mut self) -> Result<()> {
        let values = self.move_phis(self.block, None)?;
        for ((index, _), value) in self.phis(self.block).zip(values) {
            self.define(&self.body.instructions[index], value);
        }
        Ok(())
    }

    /// The block of a pad, once its PHIs have their values from the current block.
    fn unwind_to(&mut self, pad: BlockId) -> Result<Block> {
        let values = self.phi_inputs(pad)?;
        self.move_phis(pad, Some(&values))?;
        self.reach(pad)
    }

    fn catch_switch(
        &mut self,
        instruction: &Instruction,
        handlers: &[BlockId],
        unwind: Option<BlockId>,
    ) -> Result<()> {
        let &[handler] = handlers else {
            return Err(Error::new("a `catchswitch` has one handler under this personality"));
        };
        let Op::CatchPad { args, .. } = self.body.instructions[self.body.after_phis(handler)].op
        else {
            return Err(Error::new("a handler does not start with a `catchpad`"));
        };
        let mut clauses = Vec::new();
        for &description in &self.body.values[args] {
            let description = self.type_symbol(description)?;
            clauses.push(Clause::Catch(self.type_id(description)));
        }
        let pad = self.reach(self.block)?;
        let (token, list) = self.receive(pad, Some(clauses));
        self.define(instruction, token);
        if let Some(outer) = unwind {
            let (foreign, caught) = (self.b.new_block(), self.b.new_block());
            self.b.function.lists[list].landing_pad = Some(foreign);
            self.b.jump(caught, &[]);
            self.b.start_block(foreign);
            let (token, _) = self.receive(foreign, None);
            self.load_phis()?;
            self.raise(RETHROW, self.b.member(token, 0), Some(outer))?;
            self.b.start_block(caught);
        }
        self.load_phis()?;
        self.jump(handler)
    }

    /// Ends the block.
    fn raise(&mut self, name: &'static str, value: Operand, unwind: Option<BlockId>) -> Result<()> {
        let pad = unwind.map(|pad| self.unwind_to(pad)).transpose()?;
        self.b.call_runtime(name, None, &[(self.b.word(), value)]);
        if let Some(list) =
            self.b.function.insts.last().and_then(mir::Inst::list).filter(|_| pad.is_some())
        {
            self.b.function.lists[list].landing_pad = pad;
            let next = self.b.new_block();
            self.b.jump(next, &[]);
            self.b.start_block(next);
        }
        self.b.unreachable();
        Ok(())
    }

    /// What a call throws, and by which routine, if it is of one of the two intrinsics.
    fn thrown(&mut self, call: &Call) -> Result<Option<(&'static str, Operand)>> {
        if self.is_intrinsic_named(call, THROW[0].as_bytes()) {
            return match self.body.values[call.args] {
                [tag, pointer] if let Some(tag @ 0..=1) = self.scope.bits(tag) => {
                    Ok(Some((THROW[tag as usize], self.value(pointer)?)))
                }
                _ => Err(Error::new("`llvm.wasm.throw` takes the tag 0 or 1, and a pointer")),
            };
        } else if !self.is_intrinsic_named(call, RETHROW.as_bytes()) {
            return Ok(None);
        }
        let pad = self.body.bundle(call, BundleTag::Funclet).and_then(<[Value]>::first);
        Ok(Some((RETHROW, self.token_member(pad.copied(), 0)?)))
    }

    fn token_member(&mut self, token: Option<Value>, index: usize) -> Result<Operand> {
        let token = token.map(|token| self.value(token)).transpose()?;
        let member = token.and_then(|token| self.b.members(token).get(index).copied());
        member.ok_or_else(|| Error::new("this intrinsic needs the token of a `catchpad`"))
    }

    /// Translates a call of one of the intrinsics for exceptions.
    pub(super) fn wasm_intrinsic(&mut self, call: &Call) -> Result<Option<Operand>> {
        if let Some((name, value)) = self.thrown(call)? {
            self.b.call_runtime(name, None, &[(self.b.word(), value)]);
            return Ok(Some(Operand::NONE));
        }
        let names = [b"llvm.wasm.get.exception".as_slice(), b"llvm.wasm.get.ehselector"];
        let index = names.into_iter().position(|name| self.is_intrinsic_named(call, name));
        let token = self.body.values[call.args].first().copied();
        index.map(|index| self.token_member(token, index + 1)).transpose()
    }

    pub(super) fn wasm_invoke(
        &mut self,
        instruction: &Instruction,
        call: &Call,
        normal: BlockId,
        unwind: BlockId,
    ) -> Result<()> {
        if let Some((name, value)) = self.thrown(call)? {
            return self.raise(name, value, Some(unwind));
        }
        let value = if self.is_real_call(call) {
            let (layout, flags, pad) =
                (self.call_layout(call)?, self.heed(call)?, self.unwind_to(unwind)?);
            self.real_call(call, &layout, CallKind::Invoke(pad), flags - FunctionFlags::COLD)?
        } else {
            self.inline_call(call)?
        };
        self.define(instruction, value);
        self.jump(normal)
    }
}
