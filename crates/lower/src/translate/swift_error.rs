//! `swifterror` variables. IR treats one as memory, but its value travels in a register to each
//! callee that takes it, and back.
//!
//! The parameter and the entry block's allocas are SSA values: each block with several predecessors
//! has a parameter for each, ahead of its PHIs. Any other variable stays in its slot.

use ir::{Align, BlockId, Call, Error, Op, ParamFlags, Result, Value};
use mir::{Block, Operand, SlotKind};
use rustc_hash::FxHashMap;

use super::Translator;
use crate::Values;
use crate::abi::CallLayout;

/// Each costs a parameter in every block that joins others, and front ends make one.
const MOST_IN_REGISTERS: usize = 4;

#[derive(Default)]
pub(super) struct Variables {
    /// Those that are SSA values.
    pointers: Vec<Value>,
    /// What each of them holds now.
    pub current: Values,
    /// What they hold where each block starts.
    at_start: FxHashMap<BlockId, Values>,
}

impl Variables {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.pointers.is_empty()
    }

    #[inline]
    pub fn position(&self, pointer: Value) -> Option<usize> {
        self.pointers.iter().position(|&known| known == pointer)
    }

    #[inline]
    pub fn start(&mut self, block: BlockId) {
        if !self.is_empty() {
            self.current = self.at_start.remove(&block).unwrap_or_default();
        }
    }
}

/// Which argument is the variable.
pub(super) fn error_position(layout: &CallLayout) -> Option<usize> {
    layout.params.iter().position(|param| param.has(ParamFlags::SWIFT_ERROR))
}

impl Translator<'_, '_> {
    fn own_error(&self) -> Option<usize> {
        let layout = &self.b.layout;
        layout.error_register.and_then(|_| error_position(layout))
    }

    /// Makes a variable of this function's `swifterror` parameter, if it has one.
    #[inline]
    pub(super) fn receive_error(&mut self) -> Result<()> {
        if let Some(index) = self.own_error() {
            self.state.values[index] =
                self.declare_error(index as u32, self.state.values[index])?;
        }
        Ok(())
    }

    /// Gives the address of a new variable, which means nothing if it is an SSA value.
    #[cold]
    pub(super) fn declare_error(&mut self, local: u32, first: Operand) -> Result<Operand> {
        let (body, pointer) = (self.body, Value::local(local));
        // The edges of an indirect branch cannot pass values.
        let is_indirect = |it: &ir::Instruction| matches!(it.op, Op::IndirectBranch { .. });
        if !self.b.rules.swift_error
            || self.block.as_u32() != 0
            || self.errors.pointers.len() == MOST_IN_REGISTERS
            || body.instructions.iter().any(is_indirect)
        {
            let bytes = self.b.rules.word.bytes();
            let slot = self.b.slot(bytes, Align::covering(bytes.into()), SlotKind::Local);
            self.b.store_word(first, slot, 0);
            return Ok(slot);
        }
        for (index, instruction) in body.instructions.iter().enumerate() {
            let mut uses = 0;
            body.for_each_operand(&instruction.op, |operand| {
                uses += usize::from(operand == pointer)
            });
            if uses > 0 && (uses > 1 || !self.is_error_use(instruction, pointer)) {
                let message = "a `swifterror` value can only be loaded, stored, or passed as one";
                return Err(Error::new(message).at(body.position(index)));
            }
        }
        self.errors.pointers.push(pointer);
        self.errors.current.push(first);
        Ok(Operand::ZERO)
    }

    fn is_error_use(&self, instruction: &ir::Instruction, pointer: Value) -> bool {
        let module = self.scope.module;
        let is_pointer = |ty| matches!(module.types[ty], ir::Type::Pointer { .. });
        match instruction.op {
            Op::Load { .. } => is_pointer(self.result_type(instruction)),
            Op::Store { address, value, .. } => {
                address == pointer && is_pointer(self.scope.type_of(value))
            }
            Op::Call(call) | Op::Invoke { call, .. } => {
                let call = &self.body.calls[call as usize];
                let index = self.body.values[call.args].iter().position(|&it| it == pointer);
                let flags =
                    index.map(|index| module.attributes[call.attributes].param(index).flags);
                flags.is_some_and(|flags| flags.contains(ParamFlags::SWIFT_ERROR))
                    || self.is_intrinsic_named(call, b"llvm.lifetime.")
            }
            _ => false,
        }
    }

    pub(super) fn read_error(&mut self, pointer: Value) -> Result<Operand> {
        match self.errors.position(pointer) {
            Some(index) => Ok(self.errors.current[index]),
            None => self.value(pointer).map(|address| self.b.load_word(address, 0)),
        }
    }

    pub(super) fn write_error(&mut self, pointer: Value, value: Operand) -> Result<()> {
        match self.errors.position(pointer) {
            Some(index) => self.errors.current[index] = value,
            None => self.value(pointer).map(|address| self.b.store_word(value, address, 0))?,
        }
        Ok(())
    }

    /// What a return gives back for the function's `swifterror` parameter, if it has one.
    #[inline]
    pub(super) fn error_to_return(&mut self) -> Result<Operand> {
        let own = self.own_error();
        own.map_or(Ok(Operand::NONE), |index| self.read_error(Value::local(index as u32)))
    }

    /// Whether what a callee gives back for `swifterror` is what this function must.
    pub(super) fn returns_error_of(&self, call: &Call, layout: &CallLayout) -> bool {
        match layout.error_register.and_then(|_| error_position(layout)) {
            Some(index) => self.is_own_parameter(call, layout, index) && self.own_error().is_some(),
            None => self.own_error().is_none(),
        }
    }

    /// Notes the variables' values for a block that has just been made.
    #[cold]
    pub(super) fn carry_errors(&mut self, source: BlockId, block: Block) {
        let mut values = self.errors.current.clone();
        if self.has_params(source) {
            values.fill_with(|| self.b.add_param(block, self.b.word()));
        }
        self.errors.at_start.insert(source, values);
    }
}
