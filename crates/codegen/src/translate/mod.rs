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
pub(crate) mod hooks;
pub(crate) mod intrinsics;
mod lifetimes;
mod members;
mod operations;
mod stack;
mod swift_error;

use std::rc::Rc;

use cranelift_entity::{EntityRef, SecondaryMap};
use ir::{
    BlockId, Body, Constant, Error, FunctionAttributes, FunctionFlags, GlobalId, Instruction,
    Module, Result, Scope, Type, TypeId, Value, ValueKind,
};
use mir::{Block, Operand};
use rustc_hash::FxHashMap;

use crate::subtarget::SignatureKey;
use crate::{Builder, Leaf, LowType, Machine, OptLevel, Values, flatten};

/// What later stages need to know of a translation, beside its MIR.
#[derive(Default)]
pub(crate) struct Notes {
    /// The function's exception tables, and what each landing pad handles.
    pub exceptions: mc::ExceptionTable,
    pub actions: SecondaryMap<Block, mc::Action>,
    /// The value of each local.
    pub values: Vec<Operand>,
    pub diagnostics: Vec<ir::Diagnostic>,
}

/// What translation keeps from one function to the next.
#[derive(Default)]
pub(crate) struct State {
    /// Those of the latest function.
    pub notes: Notes,
    flow: control::Flow,
    /// For each local. It is empty unless the function is optimised.
    wishes: Vec<extensions::Wishes>,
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
    /// Found when a function first names an alias that may be one.
    numbers: Option<crate::object::Numbers>,
    uses_ehabi: bool,
    large_data_threshold: Option<u64>,
}

impl State {
    pub fn new(module: &Module, machine: &dyn Machine) -> Self {
        let uses_ehabi = matches!(machine.format().unwinding, mc::Unwinding::Ehabi);
        let large_data_threshold = machine.large_data_threshold();
        let mut state = Self { uses_ehabi, large_data_threshold, ..Self::default() };
        for (_, constant) in &module.constants.entries {
            if let Constant::BlockAddress { function, block } = *constant {
                state.addressed_blocks.entry(function).or_default().push(block);
            }
        }
        state
    }
}

struct Translator<'a, 'm> {
    b: &'a mut Builder<'m>,
    state: &'a mut State,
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
}

/// Fills a builder that has been reset.
pub(crate) fn translate(
    b: &mut Builder,
    state: &mut State,
    scope: Scope,
    id: GlobalId,
) -> Result<()> {
    let global = &scope.module.globals[id];
    let function = global.function().ok_or_else(|| Error::new("not a function"))?;
    let attributes = scope.module.function_attributes(function.attributes);
    let key = SignatureKey {
        function_type: global.value_type,
        attributes: function.attributes,
        convention: function.convention,
        unnamed: Default::default(),
    };
    let layout = b.subtarget.layout(scope.module, key)?;
    layout.check_reach(Some(&scope.module.globals[id]))?;
    b.frame.reset(b.rules.stack_align, layout);
    b.frame.flags = attributes.flags;
    b.frame.convention = function.convention;
    b.frame.realign =
        attributes.stack_align.or(attributes.get("stackrealign").map(|_| b.rules.stack_align));
    b.frame.unwinds = !attributes.flags.contains(FunctionFlags::NO_UNWIND)
        || attributes.flags.contains(FunctionFlags::UNWIND_TABLE)
        || function.personality.is_some();
    b.frame.has_debug_info = !scope.body.debug.subprogram.is_null();
    b.frame.is_stepped =
        b.options.opt_level == OptLevel::O0 || attributes.flags.contains(FunctionFlags::OPT_NONE);
    state.translations += 1;
    state.notes.exceptions.clear();
    state.notes.actions.clear();
    state.notes.values.clear();
    state.notes.diagnostics.clear();
    state.wishes.clear();
    state.lifetimes.clear();

    let mut translator = Translator {
        optimises: !b.frame.is_stepped && !b.is_abstract(),
        b,
        state,
        scope,
        body: scope.body,
        id,
        function,
        attributes,
        block: BlockId::new(0),
        unnamed: Operand::NONE,
        forwarded: Values::new(),
        errors: swift_error::Variables::default(),
        guard: Operand::NONE,
        edits: edits::Edits::default(),
    };
    translator.b.reserve(scope.body.instructions.len());
    if translator.optimises {
        translator.gather_wishes();
        translator.find_shared_slots();
    }
    translator.enter()?;
    translator.blocks()
}

impl Translator<'_, '_> {
    fn enter(&mut self) -> Result<()> {
        let function_type = &self.scope.module.types[self.scope.module.globals[self.id].value_type];
        let is_variadic = matches!(function_type, Type::Function { variadic: true, .. });
        let starts_list = is_variadic && self.uses_va_start();
        let needs_unnamed = starts_list || is_variadic && self.forwards_unnamed();
        self.forwarded = self.b.enter(&mut self.state.notes.values, needs_unnamed);
        self.state.notes.values.resize(self.body.local_types.len(), Operand::NONE);
        if starts_list {
            let (subtarget, layout) =
                (Rc::clone(&self.b.subtarget), Rc::clone(&self.b.frame.layout));
            let registers = &self.forwarded[..layout.unnamed.len()];
            self.unnamed = subtarget.target.save_unnamed(self.b, &layout, registers);
        }
        self.receive_error()?;
        self.protect_stack();
        self.call_hook(self.b.subtarget.hooks.entry);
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
        if let Some(local) = self.state.notes.values.get_mut(instruction.result as usize) {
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
            ValueKind::Local(index) => Ok(self.state.notes.values[index as usize]),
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
        self.state.low_types[id] = LowType::of(&self.scope.module.types, id)?;
        Ok(self.state.low_types[id])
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
        self.state.leaves.insert(id, Rc::clone(&leaves));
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
