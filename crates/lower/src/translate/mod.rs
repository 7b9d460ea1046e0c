//! Translation: one walk over a function's IR, which asks the builder for each operation.
//!
//! The IR has been verified. Blocks are taken in their own order, except that one waits until a
//! predecessor has been translated. So definitions come before uses, and unreachable code is
//! never looked at.

mod assembly;
mod callees;
mod calls;
mod constants;
mod control;
mod edits;
mod exceptions;
mod extensions;
mod funclets;
mod guard;
mod hooks;
mod idioms;
mod intrinsics;
mod lifetimes;
mod lowerer;
mod members;
mod operations;
mod scalable;
mod segments;
mod shadow_stack;
mod spaces;
mod stack;
mod stack_maps;
mod statepoints;
mod swift_error;
mod wasm_pads;

use std::cell::OnceCell;
use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use ir::{
    BlockId, Body, Constant, Error, FunctionAttributes, GlobalId, Instruction, Module, Result,
    Scope, Type, TypeId, Value, ValueKind,
};
use mir::{LowType, Operand};
use rustc_hash::FxHashMap;

use crate::calls::boundary;
use crate::{Builder, Leaf, Subtarget, Values, flatten, leaf_type};

pub use lowerer::{Linking, Lowered, Lowerer, LoweringBuffers, Placement, Product};
pub use shadow_stack::prepare_shadow_stack;
pub use wasm_pads::{RETHROW, THROW, WASM_PERSONALITY};

/// What translation keeps from one function to the next.
#[derive(Default)]
struct State {
    /// The value of each local.
    values: Vec<Operand>,
    diagnostics: Vec<ir::Diagnostic>,
    /// The inverse of [`mir::Exceptions::types`].
    type_ids: FxHashMap<Option<u32>, u32>,
    flow: control::Flow,
    pads: funclets::Pads,
    /// For each local. It is empty unless the function is optimised.
    wishes: Vec<extensions::Wishes>,
    idioms: idioms::Idioms,
    lifetimes: lifetimes::Lifetimes,
    arrays: stack::Arrays,
    /// For each global, its symbol and the number of the translation that made it.
    symbols: SecondaryMap<GlobalId, (u32, Option<Operand>)>,
    translations: u32,
    low_types: SecondaryMap<TypeId, Option<LowType>>,
    leaves: FxHashMap<TypeId, Rc<[Leaf]>>,
    intrinsics: SecondaryMap<GlobalId, Option<&'static intrinsics::Intrinsic>>,
    demands: SecondaryMap<ir::AttributesId, Option<callees::Demands>>,
    /// The blocks whose addresses the module's data holds.
    addressed_blocks: FxHashMap<GlobalId, Vec<BlockId>>,
    /// The head of the shadow stack.
    root_chain: OnceCell<Option<GlobalId>>,
}

impl State {
    fn new(module: &Module) -> Self {
        let mut state = Self::default();
        for (_, constant) in &module.constants.entries {
            if let Constant::BlockAddress { function, block } = *constant {
                state.addressed_blocks.entry(function).or_default().push(block);
            }
        }
        state
    }

    fn reset(&mut self) {
        self.translations += 1;
        self.values.clear();
        self.diagnostics.clear();
        self.type_ids.clear();
        self.wishes.clear();
        self.idioms.clear();
        self.lifetimes.clear();
        self.pads.clear();
    }
}

struct Translator<'a, 'm> {
    b: &'a mut Builder<'m>,
    state: &'a mut State,
    subtarget: &'a Subtarget,
    linking: &'a dyn Linking,
    scope: Scope<'a>,
    body: &'a Body,
    id: GlobalId,
    function: &'a ir::Function,
    attributes: &'a FunctionAttributes,
    optimises: bool,
    /// The IR block that is being translated.
    block: BlockId,
    /// What the target kept of the unnamed arguments, for `va_start`.
    unnamed: Operand,
    /// Their registers, for a `musttail` call to hand on.
    forwarded: Values,
    errors: swift_error::Variables,
    /// The slot of the stack protector's guard, if there is one.
    guard: Operand,
    edits: edits::Edits,
    statepoints: statepoints::Statepoints,
    shadow_stack: Option<shadow_stack::ShadowStack>,
}

/// An element of [`Constant::Data`].
fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

impl Translator<'_, '_> {
    fn run(&mut self) -> Result<()> {
        self.find_pads();
        if self.optimises {
            self.gather_wishes();
            // The runtime fills a catch object before the lifetimes within the `try` have ended.
            if self.state.pads.is_empty() {
                self.find_shared_slots();
            }
        }
        self.enter()?;
        self.blocks()?;
        self.finish_popping_pad()
    }

    fn enter(&mut self) -> Result<()> {
        let function_type = &self.scope.module.types[self.scope.module.globals[self.id].value_type];
        let is_variadic = matches!(function_type, Type::Function { variadic: true, .. });
        let starts_list = is_variadic && self.uses_va_start();
        let needs_unnamed = starts_list || is_variadic && self.forwards_unnamed();
        self.forwarded = boundary::enter(self.b, &mut self.state.values, needs_unnamed);
        self.state.values.resize(self.body.local_types.len(), Operand::NONE);
        if self.b.layout.demoted.is_some() {
            self.reach_result();
        }
        if starts_list {
            let layout = Rc::clone(&self.b.layout);
            let registers = &self.forwarded[..layout.unnamed.len()];
            self.unnamed = self.subtarget.lowering.save_unnamed(self.b, &layout, registers);
        }
        self.receive_error()?;
        self.protect_stack();
        self.push_roots()?;
        self.call_hook(self.subtarget.hooks.entry);
        self.b.check()
    }

    /// Translates a block's instructions from `first` on.
    fn instructions(&mut self, first: usize) -> Result<()> {
        for index in first..self.body.block(self.block).end {
            self.b.origin = index as u32;
            let has_ended =
                self.instruction(index).and_then(|ended| self.b.check().map(|()| ended));
            if has_ended.map_err(|error| self.scope.locate(index, error))? {
                break;
            } else if !self.b.fits_operands() {
                return Err(Error::new("the function is too large").with_help(
                    "the limit is 67 million machine instructions, or members of values",
                ));
            }
        }
        Ok(())
    }

    #[inline]
    fn define(&mut self, instruction: &Instruction, value: Operand) {
        if let Some(local) = self.state.values.get_mut(instruction.result as usize) {
            *local = value;
        }
    }

    #[inline]
    fn result_type(&self, instruction: &Instruction) -> TypeId {
        self.body.local_types.get(instruction.result as usize).copied().unwrap_or(TypeId::VOID)
    }

    #[inline(always)]
    fn value(&mut self, value: Value) -> Result<Operand> {
        match value.kind() {
            ValueKind::Local(index) => Ok(self.state.values[index as usize]),
            _ => self.constant(value),
        }
    }

    /// A scalar or vector, with its type.
    #[inline]
    fn typed(&mut self, value: Value) -> Result<(LowType, Operand)> {
        Ok((self.low(self.scope.type_of(value))?, self.value(value)?))
    }

    /// The type of a scalar or vector, or `None` for any other.
    #[inline(always)]
    fn leaf_type(&mut self, id: TypeId) -> Result<Option<LowType>> {
        match self.state.low_types[id] {
            None => self.find_leaf_type(id),
            known => Ok(known),
        }
    }

    #[inline(never)]
    fn find_leaf_type(&mut self, id: TypeId) -> Result<Option<LowType>> {
        let found = leaf_type(&self.scope.module.types, id)?;
        if !self.admit_scalable(id)? {
            self.state.low_types[id] = found;
        }
        Ok(found)
    }

    #[inline]
    fn low(&mut self, id: TypeId) -> Result<LowType> {
        self.leaf_type(id)?.ok_or_else(|| {
            let name = ir::print::brief(self.scope.module.types.display(id));
            Error::new(format!("this operation is not supported on `{name}`"))
        })
    }

    fn leaves(&mut self, id: TypeId) -> Result<Rc<[Leaf]>> {
        if let Some(leaves) = self.state.leaves.get(&id) {
            return Ok(Rc::clone(leaves));
        }
        let leaves: Rc<[Leaf]> = flatten(&self.scope.module.types, id)?.into();
        if !self.admit_scalable(id)? {
            self.state.leaves.insert(id, Rc::clone(&leaves));
        }
        Ok(leaves)
    }

    /// Makes a value of any type from what `work` gives for each leaf. It is handed the same leaf
    /// of each input.
    #[inline]
    fn map_leaves<const N: usize>(
        &mut self,
        id: TypeId,
        inputs: [Operand; N],
        mut work: impl FnMut(&mut Builder, Leaf, [Operand; N]) -> Operand,
    ) -> Result<Operand> {
        if let Some(ty) = self.leaf_type(id)? {
            return Ok(work(self.b, Leaf { ty, offset: 0 }, inputs));
        }
        let leaves = self.leaves(id)?;
        Ok(self.b.collect(leaves.len() as u32, |b, index| {
            let members = inputs.map(|input| b.member(input, index));
            work(b, leaves[index as usize], members)
        }))
    }
}
