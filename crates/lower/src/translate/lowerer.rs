//! The way into translation, and what comes out of it.

use std::mem;
use std::rc::Rc;

use basis::{OptLevel, Options};
use cranelift_entity::{EntityRef, SecondaryMap};
use ir::debug::RecordKind;
use ir::{BlockId, Body, Convention, Error, FunctionFlags, GlobalId, Module, Result, Scope};
use mir::{Function, LowType, Needs, Operand, VReg};

use super::{State, Translator, control};
use crate::abi::SignatureKey;
use crate::builder::{Leftovers, Sink};
use crate::{Builder, Subtarget, Values};

/// What the object will make of a global, where that bears on the code that names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    Near,
    /// It may lie beyond the reach of code, which then takes its address from the GOT.
    Far,
    /// The linker puts it in the image, or a stub for it, whatever the IR says.
    InImage,
    /// Even calls reach it through a word that holds its address.
    Imported,
    /// An alias of this number, which no linker can change.
    Number(i64),
    /// An alias of a number, for which a linker may take another.
    ReplaceableNumber,
}

pub trait Linking {
    fn placement(&self, global: GlobalId) -> Placement;
}

/// What lowering is asked to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    LegalCode,
    /// The operations as the translator asks for them. They can only be printed.
    Record,
}

/// One function in MIR. Its memory serves the next that is lowered into it.
#[derive(Default)]
pub struct Lowered {
    pub function: Function,
    pub needs: Needs,
    /// The value of each of the body's locals. If debug records give values, a bundle is the index of
    /// its members, which follow the locals and end with nothing.
    pub values: Vec<Operand>,
    /// In a [`Product::Record`], the type that each register stands for.
    pub recorded_types: SecondaryMap<VReg, Option<LowType>>,
    pub diagnostics: Vec<ir::Diagnostic>,
}

/// The memory of a [`Lowerer`] that can serve another module.
#[derive(Default)]
pub struct LoweringBuffers {
    flow: control::Flow,
    values: Vec<Operand>,
    low_types: SecondaryMap<ir::TypeId, Option<LowType>>,
    builder: Option<Leftovers>,
}

/// Lowers the functions of one module, on one thread.
pub struct Lowerer<'m> {
    module: &'m Module<'m>,
    options: &'m Options,
    linking: Box<dyn Linking + 'm>,
    /// Made for the first function, from the leftovers.
    builder: Option<Box<Builder<'m>>>,
    leftovers: Option<Leftovers>,
    state: Box<State>,
}

impl<'m> Lowerer<'m> {
    pub fn new(module: &'m Module<'m>, options: &'m Options, linking: impl Linking + 'm) -> Self {
        let (linking, state) = (Box::new(linking), Box::new(State::new(module)));
        Self { module, options, linking, builder: None, leftovers: None, state }
    }

    /// Exchanges its buffers for those that another module has left, or is to find.
    pub fn swap_buffers(&mut self, buffers: &mut LoweringBuffers) {
        mem::swap(&mut self.state.flow, &mut buffers.flow);
        mem::swap(&mut self.state.values, &mut buffers.values);
        mem::swap(&mut self.state.low_types, &mut buffers.low_types);
        self.state.low_types.clear();
        match &mut self.builder {
            Some(builder) => buffers.builder = Some(builder.take_leftovers()),
            None => mem::swap(&mut self.leftovers, &mut buffers.builder),
        }
    }

    pub fn lower(
        &mut self,
        (id, body): (GlobalId, &Body),
        subtarget: &Subtarget,
        product: Product,
        out: &mut Lowered,
    ) -> Result<()> {
        let Self { module, options, ref mut state, ref mut leftovers, .. } = *self;
        let b = &mut **self.builder.get_or_insert_with(|| {
            let leftovers = leftovers.take().unwrap_or_default();
            let mut new = Builder::new(module, options, Rc::clone(&subtarget.layouts), leftovers);
            new.inline_routines = subtarget.lowering.inline_routines();
            Box::new(new)
        });
        let global = &module.globals[id];
        let function = global.function().ok_or_else(|| Error::new("not a function"))?;
        mem::swap(&mut b.function, &mut out.function);
        mem::swap(&mut state.values, &mut out.values);
        let sink = match product {
            Product::LegalCode => Sink::Code,
            Product::Record => Sink::Record(SecondaryMap::new()),
        };
        b.reset(&subtarget.layouts, sink);
        b.scalable_unit.clone_from(&subtarget.scalable_unit);
        b.function.global = id.as_u32();
        state.reset();
        begin(b, global, function, body)?;
        b.optimises = !b.needs.is_stepped && product == Product::LegalCode;
        let mut translator = Translator {
            optimises: b.optimises,
            b,
            state,
            subtarget,
            linking: &*self.linking,
            scope: Scope { module, body },
            body,
            id,
            function,
            attributes: module.function_attributes(function.attributes),
            block: BlockId::new(0),
            unnamed: Operand::NONE,
            forwarded: Values::new(),
            errors: Default::default(),
            guard: Operand::NONE,
            edits: Default::default(),
            statepoints: Default::default(),
            shadow_stack: None,
        };
        translator.run()?;
        if body.debug.records.iter().any(|record| record.kind != RecordKind::Declare) {
            spread_bundles(b, &mut state.values);
        }
        mem::swap(&mut b.function, &mut out.function);
        mem::swap(&mut state.values, &mut out.values);
        out.recorded_types = b.sink.take_types();
        (out.needs, out.diagnostics) = (b.needs, mem::take(&mut state.diagnostics));
        Ok(())
    }
}

/// Keeps the members of short bundles, which the builder forgets with the function.
fn spread_bundles(b: &Builder, values: &mut Vec<Operand>) {
    const MOST_MEMBERS: usize = 4;
    for local in 0..values.len() {
        match b.members(values[local]) {
            [] => {}
            members if members.len() > MOST_MEMBERS => values[local] = Operand::NONE,
            members => {
                values[local] = Operand::bundle(values.len());
                values.extend(members.iter().chain([&Operand::NONE]));
            }
        }
    }
}

/// Tells the builder what a function's signature and attributes say.
fn begin(b: &mut Builder, global: &ir::Global, function: &ir::Function, body: &Body) -> Result<()> {
    let &ir::Function { attributes, convention, .. } = function;
    let (function_type, unnamed) = (global.value_type, Default::default());
    b.layout = b.layouts.of(
        b.module,
        SignatureKey { function_type, attributes, declared: attributes, convention, unnamed },
    )?;
    let attributes = b.module.function_attributes(attributes);
    let (has, stack_align) = (|flag| attributes.flags.contains(flag), b.rules.stack_align);
    (b.flags, b.convention) = (attributes.flags, convention);
    b.needs = Needs {
        clobbers: b.layout.clobbers,
        argument_registers: b.layout.argument_registers,
        incoming_bytes: b.layout.stack_bytes,
        home_bytes: b.layout.home_bytes,
        stack_align,
        preserves_all: convention == Convention::PRESERVE_ALL,
        is_naked: has(FunctionFlags::NAKED),
        shuns_red_zone: has(FunctionFlags::NO_RED_ZONE),
        is_untracked: has(FunctionFlags::NO_CF_CHECK),
        returns_by_thunk: has(FunctionFlags::RETURN_THUNK_EXTERN)
            && *global.name != *b"__x86_return_thunk",
        unwinds: b.rules.always_unwinds
            || !has(FunctionFlags::NO_UNWIND)
            || has(FunctionFlags::UNWIND_TABLE)
            || function.personality.is_some(),
        has_debug_info: !body.debug.subprogram.is_null(),
        is_stepped: b.options.opt_level == OptLevel::O0 || has(FunctionFlags::OPT_NONE),
        goal: crate::Subtarget::goal(attributes),
        realign: attributes.stack_align.or(attributes.get("stackrealign").map(|_| stack_align)),
        ..Needs::default()
    };
    b.reserve(body.instructions.len());
    Ok(())
}
