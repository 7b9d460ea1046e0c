//! The builder, which appends legal instructions to a function and folds them on the way.
//!
//! It knows how [values](values) of any type lie in registers, and what their spare bits hold. The
//! operations on such values are in [`operations`](crate::operations).
//!
//! Methods do not return errors. One that cannot do its job calls [`Builder::fail`] and goes on.

mod branches;
mod control;
mod facts;
mod fold;
mod memory;
mod sink;
mod values;

use std::rc::Rc;

use basis::Options;
use cranelift_entity::EntityRef;
use facts::Facts;
pub(crate) use fold::{Test, low_mask, sign_extend};
use ir::{Align, Error, Module};
pub use memory::Memory;
use mir::{
    Function, Inst, LowType, Needs, Opcode, Operand, Role, SlotData, SlotKind, Symbol, SymbolName,
    Ty, op,
};
pub(crate) use sink::Sink;
pub(crate) use values::Packing;
pub use values::{Form, Values};

use crate::Rules;
use crate::abi::{CallLayout, Layouts};

pub struct Builder<'m> {
    pub function: Function,
    pub needs: Needs,
    /// The function's own.
    pub convention: ir::Convention,
    pub(crate) flags: ir::FunctionFlags,
    pub(crate) layout: Rc<CallLayout>,
    pub rules: Rules,
    pub module: &'m Module<'m>,
    pub options: &'m Options,
    pub(crate) layouts: Rc<Layouts>,
    /// The IR instruction that is being built.
    pub(crate) origin: u32,
    pub(crate) sink: Sink,
    /// It makes legal code that need not keep to its statements.
    pub(crate) optimises: bool,
    /// A float operation must round as the current mode says, and raise only its own exceptions.
    pub(crate) is_strict: bool,
    pub(crate) big_endian: bool,
    facts: Vec<Facts>,
    /// Each bundle is its length, then its members.
    bundles: Vec<Operand>,
    runtime_symbols: Vec<(&'static str, Operand)>,
    /// The index of the current block's label.
    pub(crate) block_start: u32,
    /// The `sret` pointer or the hidden one, where a return needs it.
    pub(crate) result_pointer: Operand,
    /// What the latest call that took a `swifterror` value gave back for it.
    pub(crate) returned_error: Operand,
    error: Option<Error>,
}

impl<'m> Builder<'m> {
    pub(crate) fn new(module: &'m Module<'m>, options: &'m Options, layouts: Rc<Layouts>) -> Self {
        Self {
            function: Function::default(),
            needs: Needs::default(),
            convention: ir::Convention::default(),
            flags: ir::FunctionFlags::empty(),
            layout: Rc::default(),
            rules: layouts.rules.clone(),
            module,
            options,
            layouts,
            origin: Inst::NO_ORIGIN,
            sink: Sink::Code,
            optimises: false,
            is_strict: false,
            big_endian: module.types.data_layout().big_endian,
            facts: Vec::new(),
            bundles: Vec::new(),
            runtime_symbols: Vec::new(),
            block_start: 0,
            result_pointer: Operand::NONE,
            returned_error: Operand::NONE,
            error: None,
        }
    }

    pub(crate) fn reset(&mut self, layouts: &Rc<Layouts>, sink: Sink) {
        if !Rc::ptr_eq(layouts, &self.layouts) {
            self.layouts = Rc::clone(layouts);
            self.rules = layouts.rules.clone();
        }
        self.function.reset();
        self.facts.clear();
        self.bundles.clear();
        self.runtime_symbols.clear();
        self.sink = sink;
        self.is_strict = false;
        self.origin = Inst::NO_ORIGIN;
        self.result_pointer = Operand::NONE;
        self.error = None;
    }

    /// Makes room for about what this many IR instructions become, which spares copying it later.
    pub(crate) fn reserve(&mut self, instructions: usize) {
        self.function.insts.reserve(instructions + instructions / 2);
        self.function.vregs.reserve(instructions);
        self.facts.reserve(instructions);
    }

    /// Records the function's error, unless it has one.
    #[cold]
    pub fn fail(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }

    #[inline]
    pub(crate) fn check(&mut self) -> ir::Result<()> {
        self.error.take().map_or(Ok(()), Err)
    }

    #[inline]
    pub(crate) fn fits_operands(&self) -> bool {
        self.function.fits_operands() && self.bundles.len() < Function::MAX_ENTRIES
    }

    /// The type of pointers.
    #[inline]
    pub fn word(&self) -> LowType {
        LowType::int(self.rules.word.bits())
    }

    pub fn is_big_endian(&self) -> bool {
        self.big_endian
    }

    /// A register for the next instruction to define.
    #[inline]
    pub fn vreg(&mut self, ty: Ty) -> Operand {
        self.facts.push(Facts::new(self.function.insts.len() as u32, ty));
        self.function.vregs.push(ty).into()
    }

    /// Appends an instruction, which must be legal.
    #[inline]
    pub fn emit<const N: usize>(&mut self, opcode: Opcode, aux: u16, operands: [Operand; N]) {
        self.function.insts.push(Inst { origin: self.origin, ..Inst::new(opcode, aux, operands) });
    }

    /// Appends a legal instruction that has one result, of the type in `aux`, and gives that.
    #[inline]
    pub fn define<const N: usize>(
        &mut self,
        opcode: Opcode,
        aux: u16,
        uses: [Operand; N],
    ) -> Operand {
        self.define_as(Ty::from_code(aux), opcode, aux, uses)
    }

    #[inline]
    pub fn define_as<const N: usize>(
        &mut self,
        ty: Ty,
        opcode: Opcode,
        aux: u16,
        uses: [Operand; N],
    ) -> Operand {
        let result = self.vreg(ty);
        let mut inst = Inst { origin: self.origin, ..Inst::new(opcode, aux, [result]) };
        inst.operands[1..=N].copy_from_slice(&uses);
        self.function.insts.push(inst);
        result
    }

    /// The value in a virtual register.
    #[inline]
    pub fn in_vreg(&mut self, value: Operand, ty: Ty) -> Operand {
        if value.vreg().is_some() { value } else { self.define(op::COPY, ty as u16, [value]) }
    }

    #[inline]
    fn facts(&self, value: Operand) -> Option<&Facts> {
        value.vreg().map(|vreg| &self.facts[vreg.index()])
    }

    /// The instruction that defines `value`, if it has this opcode.
    #[inline]
    pub(crate) fn defined_by(&self, value: Operand, opcode: Opcode) -> Option<Inst> {
        let inst = self.function.insts.get(self.facts(value)?.def as usize)?;
        (inst.opcode == opcode && inst.operands[0] == value).then_some(*inst)
    }

    /// The instruction whose first operand defines `value`.
    pub(crate) fn definition(&self, value: Operand) -> Option<Inst> {
        let inst = self.function.insts.get(self.facts(value)?.def as usize)?;
        (inst.operands[0] == value && op::descriptor(inst.opcode).defs & 1 != 0).then_some(*inst)
    }

    pub(crate) fn is_in_this_block(&self, value: Operand) -> bool {
        self.facts(value).is_some_and(|facts| facts.def > self.block_start)
    }

    /// Makes sure that `value` is computed before anything that follows, though nothing uses it.
    pub fn keep(&mut self, value: Operand) {
        if self.members(value).is_empty() {
            let list = self.function.add_list(value.vreg().map(|_| (value, Role::USE)));
            return self.emit(op::BARRIER, 0, [list.into()]);
        }
        self.spread(value).into_iter().for_each(|member| self.keep(member));
    }

    /// A new frame slot.
    pub fn slot(&mut self, bytes: u32, align: Align, kind: SlotKind) -> Operand {
        let slot = SlotData { bytes: bytes.max(1), log2_align: align.log2(), kind };
        self.function.slots.push(slot).into()
    }

    /// A routine of libgcc or libc, or with `is_function` false a variable.
    pub fn runtime_symbol(&mut self, name: &'static str, is_function: bool) -> Operand {
        if let Some(&(_, known)) = self.runtime_symbols.iter().find(|known| known.0 == name) {
            return known;
        }
        let symbol = Symbol {
            name: SymbolName::Runtime(name),
            dso_local: false,
            internal: false,
            is_function,
            undefined_weak: false,
            is_number: false,
            non_lazy: is_function && self.module.int_flag("RtLibUseGOT") != 0,
            log2_align: 0,
            tls: None,
        };
        let symbol = self.function.symbols.push(symbol).into();
        self.runtime_symbols.push((name, symbol));
        symbol
    }
}
