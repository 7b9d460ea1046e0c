//! The builder, which is also the legaliser.
//!
//! It is asked for operations on any [`LowType`], and emits only what the target's [`Rules`] allow.
//! An operation that is not legal is asked for again in terms of simpler ones. A value is one
//! [`Operand`], whose form follows from its type alone:
//!
//! | Type | Value |
//! |---|---|
//! | Integer up to a word | An `S32` or `S64`. The bits above its width may be anything. |
//! | Wider integer | A bundle of words, lowest first. The last may have spare bits too. |
//! | Float with registers | An `F32`, `F64` or `F80`. |
//! | Other float | The integer of its width. |
//! | Vector whose lanes suit registers | One, or a bundle of them. Spare lanes may be anything. |
//! | The same of `i1` | Those of its [`LowType::carrier`], with lanes of all ones or zeros. |
//! | Other vector | A bundle of its lanes' values. |
//! | Struct or array | A bundle of its leaves' values. |
//!
//! Bundles exist only here, so taking one apart or building one emits nothing. What is known of
//! each register's spare bits is kept, so that most extensions emit nothing either.
//!
//! Methods do not return errors. One that cannot do its job calls [`Builder::fail`] and goes on.

mod assembly;
mod atomics;
mod bits;
mod branches;
mod calls;
mod control;
mod convert;
mod copy;
mod counting;
mod divide;
mod encoding;
mod facts;
mod float;
mod integer;
mod lanewise;
mod libatomic;
mod masks;
mod memory;
mod parts;
mod runtime;
mod short;
mod shuffle;
mod switch;
mod tail_calls;
mod vector;
mod wide;
mod word;

use std::rc::Rc;

use basis::Options;
use cranelift_entity::{EntityRef, SecondaryMap};
use ir::{Align, Error, Module};
use mir::{
    Function, Inst, Kind, LowType, Needs, Opcode, Operand, Role, SlotData, SlotKind, Symbol,
    SymbolName, Ty, VReg, op,
};
use smallvec::SmallVec;

use crate::abi::{CallLayout, Layouts};
use crate::{IntrinsicCall, Rules};
use facts::Facts;

pub(crate) use assembly::{Given, Operands};
pub(crate) use calls::{CallKind, CallSite};
pub use counting::Count;
pub use float::FloatFunction;
pub use memory::Memory;
pub(crate) use switch::SwitchCase;
pub(crate) use tail_calls::Urgency;

/// The members of a bundle.
pub type Values = SmallVec<[Operand; 8]>;

/// The form of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Register(Ty),
    Words(u32),
    /// Two or more vector registers.
    Pieces(Ty, u32),
    Lanes(u32),
}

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
    /// Operations are recorded as they are asked for, and every leaf is one register.
    is_abstract: bool,
    pub(crate) abstract_types: SecondaryMap<VReg, Option<LowType>>,
    /// A float operation must round as the current mode says, and raise only its own exceptions.
    pub(crate) is_strict: bool,
    big_endian: bool,
    facts: Vec<Facts>,
    /// Each bundle is its length, then its members.
    bundles: Vec<Operand>,
    runtime_symbols: Vec<(&'static str, Operand)>,
    /// The index of the current block's label.
    block_start: u32,
    /// The `sret` pointer or the hidden one, where a return needs it.
    result_pointer: Operand,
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
            is_abstract: false,
            abstract_types: SecondaryMap::new(),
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

    pub(crate) fn reset(&mut self, layouts: &Rc<Layouts>, is_abstract: bool) {
        if !Rc::ptr_eq(layouts, &self.layouts) {
            self.layouts = Rc::clone(layouts);
            self.rules = layouts.rules.clone();
        }
        self.function.reset();
        self.abstract_types.clear();
        self.facts.clear();
        self.bundles.clear();
        self.runtime_symbols.clear();
        self.is_abstract = is_abstract;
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

    #[inline]
    pub fn form(&self, ty: LowType) -> Form {
        if ty.is_int() || self.is_abstract {
            return self.int_form(ty.bits);
        }
        self.float_or_vector_form(ty)
    }

    #[inline]
    fn int_form(&self, bits: u32) -> Form {
        let word = self.rules.word;
        match bits {
            0..=32 => Form::Register(Ty::S32),
            _ if bits <= word.bits() || self.is_abstract => Form::Register(word),
            _ => Form::Words(bits.div_ceil(word.bits())),
        }
    }

    fn float_or_vector_form(&self, ty: LowType) -> Form {
        let legal = |ty: LowType| ty.exact().filter(|&exact| self.rules.has_type(exact));
        if !ty.is_vector() {
            return legal(ty).map_or(self.int_form(ty.bits), Form::Register);
        }
        match self.packing(ty) {
            Some(packing) if packing.count == 1 => Form::Register(packing.piece),
            Some(packing) => Form::Pieces(packing.piece, packing.count),
            None => Form::Lanes(ty.lanes.into()),
        }
    }

    /// Makes a value of type `ty` from one operand for each register that it takes.
    pub(crate) fn assemble(
        &mut self,
        ty: LowType,
        register: &mut dyn FnMut(&mut Self, Ty) -> Operand,
    ) -> Operand {
        match self.form(ty) {
            Form::Register(single) => {
                let value = register(self, single);
                if let (Some(vreg), true) = (value.vreg(), self.is_abstract) {
                    self.abstract_types[vreg] = Some(ty);
                }
                value
            }
            Form::Words(count) => self.collect(count, |b, _| register(b, b.rules.word)),
            Form::Pieces(piece, count) => self.collect(count, |b, _| register(b, piece)),
            Form::Lanes(count) => self.collect(count, |b, _| b.assemble(ty.lane(), register)),
        }
    }

    /// A value with no bit set.
    pub fn zero(&mut self, ty: LowType) -> Operand {
        self.assemble(ty, &mut |_, _| Operand::ZERO)
    }

    /// An integer constant, sign-extended to any width, in every lane.
    #[inline]
    pub fn int(&mut self, ty: LowType, value: i64) -> Operand {
        match self.form(ty) {
            Form::Register(_) if !ty.is_vector() => self.function.int(value),
            _ => self.constant(ty, &[value as u64, (value >> 63) as u64]),
        }
    }

    /// A constant from its bits, lowest word first, in every lane. The last word repeats.
    pub fn constant(&mut self, ty: LowType, words: &[u64]) -> Operand {
        let word = |index: u32| words[(index as usize).min(words.len() - 1)];
        if ty.is_vector() {
            let lane = self.constant(ty.lane(), words);
            return self.splat(ty, lane);
        }
        match self.form(ty) {
            Form::Words(count) => self.collect(count, |b, index| match b.rules.word {
                Ty::S32 => b.function.int(((word(index / 2) >> (index % 2 * 32)) as i32).into()),
                _ => b.function.int(word(index) as i64),
            }),
            _ if ty.bits > 64 => self.function.bits(u128::from(word(1)) << 64 | word(0) as u128),
            _ if ty.bits == 1 => self.function.int(word(0) as i64 & 1),
            _ => self.function.int(word::sign_extend(word(0) as i64, ty.bits)),
        }
    }

    pub fn bundle(&mut self, members: &[Operand]) -> Operand {
        let bundle = Operand::bundle(self.bundles.len());
        self.bundles.push(Operand::raw(members.len() as i32));
        self.bundles.extend_from_slice(members);
        bundle
    }

    /// A bundle of what `member` gives for each index below `count`.
    pub fn collect(
        &mut self,
        count: u32,
        mut member: impl FnMut(&mut Self, u32) -> Operand,
    ) -> Operand {
        let members: Values = (0..count).map(|index| member(self, index)).collect();
        self.bundle(&members)
    }

    /// The members of a bundle. Anything else has none.
    #[inline]
    pub fn members(&self, bundle: Operand) -> &[Operand] {
        let Kind::Bundle(start) = bundle.kind() else { return &[] };
        let rest = &self.bundles[start as usize..];
        &rest[1..=rest[0].as_raw() as usize]
    }

    #[inline]
    pub fn member(&self, bundle: Operand, index: u32) -> Operand {
        self.members(bundle)[index as usize]
    }

    /// The members of a bundle, or else the value itself.
    pub fn spread(&self, value: Operand) -> Values {
        match value.kind() {
            Kind::Bundle(_) => Values::from_slice(self.members(value)),
            _ => Values::from_slice(&[value]),
        }
    }

    /// Appends each register or constant of `value` to the open list.
    fn list_registers(&mut self, value: Operand, role: Role) {
        if !matches!(value.kind(), Kind::Bundle(_)) {
            return self.function.list_items.push((value, role));
        }
        for index in 0..self.members(value).len() {
            self.list_registers(self.member(value, index as u32), role);
        }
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
    fn defined_by(&self, value: Operand, opcode: Opcode) -> Option<Inst> {
        let inst = self.function.insts.get(self.facts(value)?.def as usize)?;
        (inst.opcode == opcode && inst.operands[0] == value).then_some(*inst)
    }

    /// The instruction whose first operand defines `value`.
    fn definition(&self, value: Operand) -> Option<Inst> {
        let inst = self.function.insts.get(self.facts(value)?.def as usize)?;
        (inst.operands[0] == value && op::descriptor(inst.opcode).defs & 1 != 0).then_some(*inst)
    }

    fn is_in_this_block(&self, value: Operand) -> bool {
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

    pub fn is_abstract(&self) -> bool {
        self.is_abstract
    }

    /// The results of a target's intrinsic, if operations are only being recorded.
    pub fn describe_intrinsic(&mut self, call: &IntrinsicCall) -> Option<Vec<Operand>> {
        self.is_abstract.then(|| {
            let uses: Values = call.arguments.iter().map(|argument| argument.1).collect();
            match call.results {
                [] => {
                    self.describe("intrinsic", None, &uses);
                    Vec::new()
                }
                types => {
                    types.iter().map(|&ty| self.describe("intrinsic", Some(ty), &uses)).collect()
                }
            }
        })
    }

    /// Records an operation in place of building it.
    #[cold]
    fn describe(&mut self, name: &'static str, ty: Option<LowType>, uses: &[Operand]) -> Operand {
        let result = ty.map_or(Operand::NONE, |ty| self.assemble(ty, &mut |b, ty| b.vreg(ty)));
        let start = self.function.list_items.len();
        self.list_registers(result, Role::DEF);
        uses.iter().for_each(|&value| self.list_registers(value, Role::USE));
        let operands = [self.function.close_list(start).into(), self.runtime_symbol(name, true)];
        self.emit(op::ABSTRACT, 0, operands);
        result
    }
}
