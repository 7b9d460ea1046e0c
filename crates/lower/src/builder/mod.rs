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
mod origins;
mod scalable;
mod sink;
mod values;

use std::mem;
use std::rc::Rc;

use basis::Options;
use cranelift_entity::EntityRef;
use ir::{Align, Error, Module};
use mir::generic::{Bare, Custom, Label, Listed};
use mir::{
    Function, Inst, LowType, Needs, Opcode, Operand, Role, SlotData, SlotKind, Symbol, SymbolName,
    Ty, View, op,
};

use crate::Rules;
use crate::abi::{CallLayout, Layouts};
use facts::Facts;

pub(crate) use fold::{Test, low_mask, sign_extend};
pub use memory::Memory;
pub(crate) use origins::Origin;
pub use scalable::{Scalable, ScalableUnit};
pub(crate) use sink::Sink;
pub(crate) use values::Packing;
pub use values::{Form, Values};

/// Builds in place the routine of libgcc or libc that has this name, result and arguments, or fails.
pub type InlineRoutines =
    fn(&mut Builder, &'static str, Option<LowType>, &[(LowType, Operand)]) -> Operand;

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
    pub(crate) inline_routines: Option<InlineRoutines>,
    pub(crate) scalable_unit: Option<Rc<dyn ScalableUnit>>,
    /// The IR instruction that is being built.
    pub(crate) origin: u32,
    pub(crate) sink: Sink,
    /// It makes legal code that need not keep to its statements.
    pub(crate) optimises: bool,
    /// A float operation must round as the current mode says, and raise only its own exceptions.
    pub(crate) is_strict: bool,
    pub(crate) big_endian: bool,
    facts: Vec<Facts>,
    origins: origins::Origins,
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

/// What a builder leaves for that of the next module.
#[derive(Default)]
pub(crate) struct Leftovers {
    layout: Rc<CallLayout>,
    facts: Vec<Facts>,
    bundles: Vec<Operand>,
}

impl<'m> Builder<'m> {
    pub(crate) fn new(
        module: &'m Module<'m>,
        options: &'m Options,
        layouts: Rc<Layouts>,
        Leftovers { layout, facts, bundles }: Leftovers,
    ) -> Self {
        Self {
            function: Function::default(),
            needs: Needs::default(),
            convention: ir::Convention::default(),
            flags: ir::FunctionFlags::empty(),
            layout,
            rules: layouts.rules.clone(),
            module,
            options,
            layouts,
            inline_routines: None,
            scalable_unit: None,
            origin: Inst::NO_ORIGIN,
            sink: Sink::Code,
            optimises: false,
            is_strict: false,
            big_endian: module.types.data_layout().big_endian,
            facts,
            origins: Default::default(),
            bundles,
            runtime_symbols: Vec::new(),
            block_start: 0,
            result_pointer: Operand::NONE,
            returned_error: Operand::NONE,
            error: None,
        }
    }

    pub(crate) fn take_leftovers(&mut self) -> Leftovers {
        let (facts, bundles) = (mem::take(&mut self.facts), mem::take(&mut self.bundles));
        Leftovers { layout: Rc::clone(&self.layout), facts, bundles }
    }

    pub(crate) fn reset(&mut self, layouts: &Rc<Layouts>, sink: Sink) {
        if !Rc::ptr_eq(layouts, &self.layouts) {
            self.layouts = Rc::clone(layouts);
            self.rules = layouts.rules.clone();
        }
        self.function.reset();
        self.facts.clear();
        self.origins.clear();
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

    /// The widest legal integer, of which wider ones are made. It may be wider than a pointer.
    #[inline]
    pub fn widest(&self) -> Ty {
        if self.rules.has_type(Ty::S64) { Ty::S64 } else { Ty::S32 }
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
    #[inline(always)]
    pub fn push(&mut self, inst: impl Into<Inst>) {
        self.function.insts.push(Inst { origin: self.origin, ..inst.into() });
    }

    /// Appends the instruction that `make` gives for a new register of `ty`, and gives that register.
    #[inline(always)]
    pub fn define_by<V: Into<Inst>>(&mut self, ty: Ty, make: impl FnOnce(Operand) -> V) -> Operand {
        let result = self.vreg(ty);
        self.push(make(result));
        result
    }

    /// The same for two words, the low one first.
    pub(crate) fn define_pair<V: Into<Inst>>(
        &mut self,
        make: impl FnOnce(Operand, Operand) -> V,
    ) -> [Operand; 2] {
        let [low, high] = [self.vreg(self.rules.word), self.vreg(self.rules.word)];
        self.push(make(low, high));
        [low, high]
    }

    /// Appends an operation that has a result of `ty`, and otherwise only these uses.
    #[inline]
    pub fn define<const N: usize>(
        &mut self,
        opcode: Opcode,
        ty: Ty,
        uses: [Operand; N],
    ) -> Operand {
        debug_assert!(op::aux(opcode) == op::Aux::Type && op::descriptor(opcode).raw == 0);
        self.define_by(ty, |result| {
            let mut inst = Inst::new(opcode, ty.aux(), [result]);
            inst.operands[1..=N].copy_from_slice(&uses);
            inst
        })
    }

    /// Appends an operation that the target numbers itself, and gives its result.
    pub fn define_custom(
        &mut self,
        opcode: Opcode,
        ty: Ty,
        number: i32,
        uses: &[Operand],
    ) -> Operand {
        let [a, b, c, d] = std::array::from_fn(|at| uses.get(at).copied().unwrap_or(Operand::NONE));
        self.define_by(ty, |result| Custom { opcode, ty, detail: 0, result, a, b, c, number, d })
    }

    /// Ends the block, and says that control never gets here.
    pub(crate) fn unreachable(&mut self) {
        self.push(Bare { opcode: op::UNREACHABLE });
    }

    /// The value in a virtual register.
    #[inline]
    pub fn in_vreg(&mut self, value: Operand, ty: Ty) -> Operand {
        if value.vreg().is_some() { value } else { self.define(op::COPY, ty, [value]) }
    }

    #[inline]
    fn facts(&self, value: Operand) -> Option<&Facts> {
        value.vreg().map(|vreg| &self.facts[vreg.index()])
    }

    /// The instruction that defines `value`, if it has this opcode.
    #[inline]
    pub(crate) fn defined_by<V: View>(&self, value: Operand, opcode: Opcode) -> Option<V> {
        let inst = self.function.insts.get(self.facts(value)?.def as usize)?;
        (inst.opcode == opcode && inst.result() == value).then(|| inst.parts())
    }

    /// The instruction whose first operand defines `value`.
    pub(crate) fn definition(&self, value: Operand) -> Option<Inst> {
        Some(self.function.insts[self.position_of(value)?])
    }

    /// Where that instruction is in the function.
    pub fn position_of(&self, value: Operand) -> Option<usize> {
        let position = self.facts(value)?.def as usize;
        let inst = self.function.insts.get(position)?;
        (inst.result() == value && op::descriptor(inst.opcode).defs & 1 != 0).then_some(position)
    }

    /// Whether it is a parameter of the block that is being filled.
    pub fn is_parameter(&self, value: Operand) -> bool {
        let Label { block } = self.function.insts[self.block_start as usize].parts();
        self.function.blocks[block].params().any(|param| value == param.into())
    }

    pub fn is_in_this_block(&self, value: Operand) -> bool {
        self.facts(value).is_some_and(|facts| facts.def > self.block_start)
    }

    /// Makes sure that `value` is computed before anything that follows, though nothing uses it.
    pub fn keep(&mut self, value: Operand) {
        if self.members(value).is_empty() {
            let list = self.function.add_list(value.vreg().map(|_| (value, Role::USE)));
            return self.push(Listed { opcode: op::BARRIER, list });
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
