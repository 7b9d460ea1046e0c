//! `llvm.experimental.stackmap` and `patchpoint`, and what they share with statepoints.
//!
//! Each is a call whose list names a [`StackMap`]. The values that it records are further uses in
//! that list, which the allocator may leave in a slot or in a register that the call keeps.

use ir::{
    Attributes, Call, Constant, Convention, Error, FunctionFlags, ParamAttributes, ParamFlags,
    Result, Type, TypeId, Value,
};
use mir::{
    Block, ListId, LowType, Operand, Patch, PatchTarget, Place, Recorded, Role, SiteKind, SlotKind,
    StackMap, generic, op,
};

use super::Translator;
use crate::abi::{CallLayout, Extension};
use crate::builder::sign_extend;
use crate::calls::{CallKind, CallSite, site};
use crate::{Form, Memory, Patching};

const LONGEST_PATCH: u64 = 1 << 20;
/// What LLVM records for a value that is undefined.
const UNDEFINED: i64 = 0xfefe_fefe_u32 as i32 as i64;

/// A stack map that is being made, and the uses that its call will get.
pub(super) struct Draft {
    pub map: StackMap,
    uses: Vec<(Operand, Role)>,
}

impl Draft {
    pub fn push_constant(&mut self, value: u64) {
        self.map.values.push((Recorded::Constant(value as i64), 8));
    }
}

impl<'a> Translator<'a, '_> {
    pub(super) fn writes_elf(&self) -> bool {
        self.b.options.triple.object_format() == basis::ObjectFormat::Elf
    }

    fn patching(&self) -> Result<Patching> {
        self.subtarget.lowering.patching().filter(|_| self.writes_elf()).ok_or_else(|| {
            Error::new("statepoints and stack maps are not supported on this target").with_help(
                "they need x86-64 or AArch64, and ELF; `gc \"shadow-stack\"` needs only ELF",
            )
        })
    }

    /// The arguments of an intrinsic at these positions, which must be constant integers.
    pub(super) fn numbers<const N: usize>(&self, call: &Call, at: [usize; N]) -> Result<[u64; N]> {
        let arguments = &self.body.values[call.args];
        let mut numbers = [0; N];
        for (number, at) in numbers.iter_mut().zip(at) {
            *number = arguments.get(at).and_then(|&it| self.scope.bits(it)).ok_or_else(|| {
                Error::new(format!("argument {} of this intrinsic must be a constant", at + 1))
            })?;
        }
        Ok(numbers)
    }

    pub(super) fn draft(
        &self,
        id: u64,
        kind: SiteKind,
        patch: Option<(u64, PatchTarget)>,
    ) -> Result<Draft> {
        let Patching { instruction_bytes: unit, call_bytes, .. } = self.patching()?;
        let checked = |(bytes, target)| {
            let least = match (target, call_bytes) {
                (PatchTarget::Nothing, _) => 0,
                (_, Some(bytes)) => bytes.into(),
                (_, None) => {
                    return Err(Error::new("a patchpoint cannot call through a retpoline"));
                }
            };
            if !(least..=LONGEST_PATCH).contains(&bytes) || bytes % u64::from(unit) != 0 {
                return Err(Error::new(format!("{bytes} bytes cannot be reserved for patching"))
                    .with_help(format!(
                        "take from {least} to {LONGEST_PATCH}, in steps of {unit}"
                    )));
            }
            Ok(Patch { bytes: bytes as u32, target })
        };
        let patch = patch.map(checked).transpose()?;
        Ok(Draft { map: StackMap { id, kind, patch, values: Vec::new() }, uses: Vec::new() })
    }

    pub(super) fn recorded_size(ty: LowType) -> Result<u16> {
        u16::try_from(ty.store_bytes())
            .map_err(|_| Error::new("a value is too large for a stack map"))
    }

    /// What a stack map says of a value that has no need of a place.
    pub(super) fn as_known(&self, ty: LowType, value: Operand) -> Option<(Recorded, u16)> {
        if ty.is_vector() || ty.bits > 64 {
            return None;
        }
        let known = match (value.slot(), self.b.function.constant(value)) {
            (Some(slot), _) => Recorded::Address(slot),
            (_, Some(bits)) if ty.is_int() => Recorded::Constant(sign_extend(bits as i64, ty.bits)),
            (_, Some(bits)) => Recorded::Constant((bits as u64 & !0 >> (64 - ty.bits)) as i64),
            _ => return None,
        };
        Some((known, 8))
    }

    /// Adds a value to a stack map, as a use in `place` unless it is known or fits no one register.
    pub(super) fn record(&mut self, draft: &mut Draft, source: Value, place: Place) -> Result<()> {
        let (ty, mut value) = self.typed(source)?;
        let size = Self::recorded_size(ty)?;
        let is_undefined = |it: ir::ConstantRef| matches!(it.constant, Constant::Undef);
        let recorded = match self.b.form(ty) {
            _ if place.allows_slot() && self.scope.constant(source).is_some_and(is_undefined) => {
                (Recorded::Constant(UNDEFINED), 8)
            }
            _ if place.allows_slot()
                && let Some(known) = self.as_known(ty, value) =>
            {
                known
            }
            Form::Register(register)
                if register != mir::Ty::F80 && (!ty.is_vector() || ty.bits > 1) =>
            {
                if ty.is_int() && !ty.bits.is_multiple_of(32) {
                    value = self.b.resize(ty, self.b.word(), Extension::Zero, value);
                }
                let register = value.vreg().map_or(register, |it| self.b.function.vregs[it]);
                draft.uses.push((self.b.in_vreg(value, register), Role::Use(place)));
                (Recorded::Use, size)
            }
            _ if !place.allows_slot() => return Err(not_one_register()),
            _ => {
                let memory = Memory { volatile: true, ..self.b.word_memory() };
                let slot = self.b.slot(size.into(), memory.align, SlotKind::Local);
                self.b.store(ty, value, slot, 0, memory);
                (Recorded::Contents(slot.slot().ok_or_else(not_one_register)?), size)
            }
        };
        draft.map.values.push(recorded);
        Ok(())
    }

    fn attach(&mut self, list: ListId, Draft { map, uses }: Draft) -> Result<()> {
        if map.values.len() > u16::MAX.into() {
            return Err(Error::new("a stack map has more than the limit of 65,535 locations"));
        }
        let function = &mut self.b.function;
        uses.into_iter().for_each(|(value, role)| function.extend_list(list, value, role));
        function.lists[list].stack_map = Some(function.stack_maps.len() as u32);
        function.stack_maps.push(map);
        Ok(())
    }

    /// The call within an intrinsic, whose arguments are those at `range` among the intrinsic's.
    pub(super) fn inner_call(
        &self,
        outer: &Call,
        (function_type, result): (TypeId, ParamAttributes),
        range: std::ops::Range<usize>,
    ) -> Result<Call> {
        let module = self.scope.module;
        let args = outer.args.part(range.clone());
        let (Some(args), Type::Function { params, variadic, .. }) =
            (args, &module.types[function_type])
        else {
            return Err(Error::new("the intrinsic lacks the arguments or the type of its call"));
        };
        let types = self.body.values[args].iter().map(|&value| self.scope.type_of(value));
        if !types.take(params.len()).eq(params.iter().copied())
            || !variadic && args.len() > params.len()
        {
            return Err(Error::new(
                "the arguments within the intrinsic do not match its callee's type",
            ));
        }
        let stated = &module.attributes[outer.attributes];
        let params = stated.params.iter().take(range.end).skip(range.start).copied().collect();
        let attributes =
            module.attributes.intern(&Attributes { function: stated.function, result, params });
        let (callee, bundles) = (self.body.values[outer.args][2], Default::default());
        Ok(Call { callee, function_type, args, bundles, attributes, ..*outer })
    }

    /// Makes a call that has a stack map, and gives its result.
    pub(super) fn recorded_call(
        &mut self,
        call: &Call,
        draft: Draft,
        pad: Option<Block>,
    ) -> Result<Operand> {
        let layout: &CallLayout = &*self.call_layout(call)?;
        let odd = ParamFlags::SWIFT_ERROR | ParamFlags::IN_ALLOCA | ParamFlags::PREALLOCATED;
        if layout.params.iter().any(|param| param.has(odd)) {
            return Err(Error::new(
                "a call with a stack map cannot have a `swifterror`, `inalloca` or `preallocated` argument",
            ));
        }
        let flags = self.heed(call)? | FunctionFlags::NO_MERGE;
        let values = self.body.values[call.args].iter().map(|&argument| self.value(argument));
        let arguments = &values.collect::<Result<Vec<_>>>()?;
        let (callee, kind) =
            (self.callee(call, &draft)?, pad.map_or(CallKind::Plain, CallKind::Invoke));
        let flags = flags - FunctionFlags::COLD;
        let result =
            site::call(self.b, CallSite { layout, callee, arguments, kind, flags, forwarded: &[] });
        // Taking the result apart may have called the runtime.
        let calls = self.b.function.insts.iter().rev().filter(|inst| inst.opcode == op::CALL);
        let made = calls.map(|inst| inst.parts::<generic::Call>()).find(|it| it.callee == callee);
        self.attach(made.ok_or_else(|| Error::new("internal error: a call is lost"))?.list, draft)?;
        Ok(result)
    }

    /// Where a patch names no symbol, the function's own stands in, which takes no register.
    fn callee(&mut self, call: &Call, draft: &Draft) -> Result<Operand> {
        match draft.map.patch {
            Some(patch) if patch.target != PatchTarget::Callee => Ok(self.symbol(self.id)),
            _ => self.value(call.callee),
        }
    }

    /// A call that keeps every register but those that `fixed` defines.
    fn bare_call(
        &mut self,
        call: &Call,
        draft: Draft,
        fixed: Vec<(Operand, Role)>,
        pad: Option<Block>,
    ) -> Result<()> {
        let (callee, list) = (self.callee(call, &draft)?, self.b.function.add_list(fixed));
        self.attach(list, draft)?;
        self.b.push(generic::Call { list, callee, popped_bytes: 0 });
        self.b.current_block().is_unique = true;
        if pad.is_some() {
            self.b.function.lists[list].landing_pad = pad;
            let normal = self.b.new_block();
            self.b.jump(normal, &[]);
            self.b.start_block(normal);
        }
        Ok(())
    }

    /// `stackmap(id, shadow bytes, live values...)`
    pub(super) fn stack_map(&mut self, call: &Call, pad: Option<Block>) -> Result<Operand> {
        let [id, bytes] = self.numbers(call, [0, 1])?;
        let bytes = bytes.next_multiple_of(self.patching()?.instruction_bytes.into());
        let mut draft = self.draft(id, SiteKind::StackMap, Some((bytes, PatchTarget::Nothing)))?;
        for &value in &self.body.values[call.args][2..] {
            self.record(&mut draft, value, Place::RegisterOrSlot)?;
        }
        self.bare_call(call, draft, Vec::new(), pad).map(|()| Operand::NONE)
    }

    /// `patchpoint(id, bytes, target, count, arguments..., live values...)`
    pub(super) fn patchpoint(
        &mut self,
        call: &Call,
        result: TypeId,
        pad: Option<Block>,
    ) -> Result<Operand> {
        const FIRST_ARGUMENT: usize = 4;
        let [id, bytes, count] = self.numbers(call, [0, 1, 3])?;
        let all: &'a [Value] = &self.body.values[call.args];
        let (arguments, live) = (all[FIRST_ARGUMENT..].split_at_checked(count as usize))
            .ok_or_else(|| Error::new("the patchpoint has fewer arguments than it says"))?;
        let target = self.value(all[2])?;
        let target = match self.b.function.constant(target).map(|bits| bits as u64) {
            Some(0) => PatchTarget::Nothing,
            Some(address) if u128::from(address) >> self.patching()?.address_bits == 0 => {
                PatchTarget::Address(address)
            }
            None if target.symbol().is_some() => PatchTarget::Callee,
            _ => {
                return Err(Error::new(
                    "a patchpoint's target must be null, an address or a global",
                ));
            }
        };
        let mut draft = self.draft(id, SiteKind::Patchpoint, Some((bytes, target)))?;
        let module = self.scope.module;
        let params = arguments.iter().map(|&value| self.scope.type_of(value)).collect();
        let ty = module.types.intern(&Type::Function { result, params, variadic: false });
        let signature = (ty, module.attributes[call.attributes].result);
        let inner =
            self.inner_call(call, signature, FIRST_ARGUMENT..FIRST_ARGUMENT + arguments.len())?;

        let (is_any, mut fixed, mut value) =
            (call.convention == Convention::ANY_REG, Vec::new(), Operand::NONE);
        if is_any {
            if result != TypeId::VOID {
                let ty = self.low(result)?;
                let Form::Register(register) = self.b.form(ty) else {
                    return Err(not_one_register());
                };
                if register == mir::Ty::F80 {
                    return Err(not_one_register());
                }
                value = self.b.vreg(register);
                fixed.push((value, Role::DEF));
                draft.map.values.push((Recorded::Definition, Self::recorded_size(ty)?));
            }
            let scratch = self.patching()?.scratch.map(|it| Role::EarlyDef(Place::Fixed(it)));
            fixed.extend(scratch.map(|role| (self.b.vreg(self.b.rules.word), role)));
            arguments.iter().try_for_each(|&it| self.record(&mut draft, it, Place::Any))?;
        }
        live.iter().try_for_each(|&it| self.record(&mut draft, it, Place::RegisterOrSlot))?;
        if is_any {
            return self.bare_call(&inner, draft, fixed, pad).map(|()| value);
        }
        if let Some(scratch) = self.patching()?.scratch {
            if self.call_layout(&inner)?.argument_registers.touches(scratch) {
                return Err(Error::new("an argument of the patchpoint takes its scratch register"));
            }
            draft
                .uses
                .push((self.b.vreg(self.b.rules.word), Role::EarlyDef(Place::Fixed(scratch))));
        }
        self.recorded_call(&inner, draft, pad)
    }
}

fn not_one_register() -> Error {
    Error::new("each argument and result of `anyregcc` must fit one register")
}
