//! Calls during which a collector may move objects, and the other intrinsics that runtimes use.
//!
//! Each pointer that is live across a statepoint is stored in a slot before the call. Its stack map
//! names those slots, and the collector rewrites them. Directly after the call, and at the start of
//! its landing pad, each `gc.relocate` gets its value from there, wherever it stands itself:
//!
//! ```text
//! %t = call token @gc.statepoint(@f) ["gc-live"(%p)]      store %p, slot0
//! ...                                                     call @f          ; records slot0
//! %q = call @gc.relocate(%t, 0, 0)                        %q = load slot0
//! ```
//!
//! So no slot holds anything between two statepoints, and all of a function's share them.

use ir::{
    BlockId, BundleTag, Call, Collector, Error, Instruction, Op, ParamAttributes, Result, Type,
    TypeId, Value, ValueKind,
};
use mir::{Block, LowType, Operand, PatchTarget, Place, Recorded, SiteKind, SlotKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Translator;
use super::stack_maps::Draft;
use crate::Memory;

/// The identifier that LLVM gives to a plain call with a `"deopt"` bundle.
const DEOPT_ID: u64 = 0xabcd_ef0f;
/// The address space of the pointers that both collectors manage.
const HEAP: u32 = 1;

/// A call that is not translated as other calls and intrinsics are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RuntimeCall {
    Statepoint,
    Deoptimizing,
    StackMap,
    Patchpoint,
    Relocate,
    Result,
    Root,
    Read,
    Write,
}

const NAMES: [(&str, RuntimeCall); 8] = [
    ("llvm.experimental.gc.statepoint", RuntimeCall::Statepoint),
    ("llvm.experimental.gc.relocate", RuntimeCall::Relocate),
    ("llvm.experimental.gc.result", RuntimeCall::Result),
    ("llvm.experimental.stackmap", RuntimeCall::StackMap),
    ("llvm.experimental.patchpoint", RuntimeCall::Patchpoint),
    ("llvm.gcroot", RuntimeCall::Root),
    ("llvm.gcread", RuntimeCall::Read),
    ("llvm.gcwrite", RuntimeCall::Write),
];

/// Where a `gc.relocate` finds its value.
#[derive(Clone, Copy)]
enum Relocated {
    Unmoved(Operand),
    InSlot(LowType, Operand),
}

/// The local that each `gc.relocate` defines.
type Relocations = Vec<(u32, Relocated)>;

#[derive(Default)]
pub(super) struct Statepoints {
    /// For each token, the instructions that project from it. It is filled at the first statepoint.
    users: Option<FxHashMap<u32, Vec<usize>>>,
    /// The slots of each size, and how many of them the current statepoint has taken.
    slots: FxHashMap<u16, (Vec<Operand>, usize)>,
    /// The slot of each value at the current statepoint.
    stored: FxHashMap<Operand, Operand>,
    /// What landing pads are yet to load, by the index of their instruction.
    pads: FxHashMap<usize, Relocations>,
}

impl<'a> Translator<'a, '_> {
    /// Which of these a call of the intrinsic is, if any.
    #[inline]
    pub(super) fn runtime_call(&self, call: &Call) -> Option<RuntimeCall> {
        let Some(id) = self.intrinsic_of(call) else {
            let is_deoptimizing = !call.bundles.is_empty()
                && self.body.bundle(call, BundleTag::Deopt).is_some()
                && self.is_real_call(call);
            return is_deoptimizing.then_some(RuntimeCall::Deoptimizing);
        };
        let name = &self.scope.module.globals[id].name;
        if !matches!(name.get("llvm.".len()), Some(b'e' | b'g')) {
            return None;
        }
        NAMES.iter().find(|known| name.starts_with(known.0.as_bytes())).map(|known| known.1)
    }

    /// `unwind` has the landing pad of an `invoke`, in the IR and in MIR.
    #[inline(never)]
    pub(super) fn translate_runtime_call(
        &mut self,
        kind: RuntimeCall,
        (instruction, call): (&Instruction, &Call),
        unwind: Option<(BlockId, Block)>,
    ) -> Result<Operand> {
        use RuntimeCall as R;
        let (ty, arguments) = (self.result_type(instruction), &self.body.values[call.args]);
        let is_allowed = |tag| match kind {
            R::Statepoint => tag != BundleTag::Funclet,
            _ => kind == R::Deoptimizing && tag == BundleTag::Deopt,
        };
        if let Some(bundle) = self.body.bundles[call.bundles].iter().find(|it| !is_allowed(it.tag))
        {
            let name = bundle.tag.name();
            return Err(Error::new(format!(
                "the operand bundle \"{name}\" is not supported on this call"
            )));
        }
        if call.tail == ir::TailKind::MustTail {
            return Err(Error::new("a `musttail` call cannot have a stack map"));
        }
        let pad = match unwind {
            None if matches!(kind, R::Deoptimizing | R::Patchpoint) => self.popping_pad(call),
            _ => unwind.map(|it| it.1),
        };
        let is_pointer = |ty| matches!(self.scope.module.types[ty], Type::Pointer { .. });
        let are_pointers = arguments.iter().all(|&it| is_pointer(self.scope.type_of(it)));
        match (kind, arguments) {
            (R::Statepoint, _) if self.scope.module.types[ty] == Type::Token => {
                self.statepoint(instruction, call, unwind)
            }
            (R::Deoptimizing, _) => self.deoptimizing_call(call, pad),
            (R::StackMap, _) if ty == TypeId::VOID => self.stack_map(call, pad),
            (R::Patchpoint, _) => self.patchpoint(call, ty, pad),
            (R::Relocate | R::Result, &[token, ..]) if pad.is_none() => {
                self.projection(instruction, token)
            }
            (R::Root | R::Read | R::Write, _) if pad.is_some() => {
                Err(Error::new("this intrinsic cannot be invoked"))
            }
            (R::Root, [_, _]) if self.function.collector == Some(Collector::ShadowStack) => {
                Ok(Operand::NONE)
            }
            (R::Root, _) => {
                Err(Error::new("`llvm.gcroot` needs a function with `gc \"shadow-stack\"`"))
            }
            (R::Read, &[_, address]) if are_pointers && is_pointer(ty) => {
                let (address, memory) = (self.value(address)?, self.b.word_memory());
                Ok(self.b.load(self.b.word(), address, 0, memory))
            }
            (R::Write, &[value, _, address]) if are_pointers && ty == TypeId::VOID => {
                let (value, address) = (self.value(value)?, self.value(address)?);
                self.b.store_word(value, address, 0);
                Ok(Operand::NONE)
            }
            _ => {
                let ty = ir::print::brief(self.scope.module.types.display(call.function_type));
                Err(Error::new(format!("this intrinsic cannot be used with the type `{ty}`")))
            }
        }
    }

    /// Its statepoint has defined it, unless an optimiser has found that it cannot be reached.
    fn projection(&mut self, instruction: &Instruction, token: Value) -> Result<Operand> {
        match self.state.values.get(instruction.result as usize) {
            Some(&value) if !value.is_none() => Ok(value),
            _ if self.scope.constant(token).is_some() => {
                self.map_leaves(self.result_type(instruction), [], |b, leaf, []| b.zero(leaf.ty))
            }
            _ => {
                Err(Error::new("the token must be that of a statepoint, or of its own landing pad"))
            }
        }
    }

    /// The calls of one kind that project from the token which `instruction` defines.
    fn projections(
        &mut self,
        instruction: &Instruction,
        kind: RuntimeCall,
    ) -> Vec<(u32, &'a Call)> {
        let body = self.body;
        let call_at = |index: usize| match body.instructions[index].op {
            Op::Call(call) => Some(&body.calls[call as usize]),
            _ => None,
        };
        let users = self.statepoints.users.get_or_insert_with(|| {
            let mut users = FxHashMap::<_, Vec<_>>::default();
            for index in 0..body.instructions.len() {
                let first = call_at(index).and_then(|call| body.values[call.args].first());
                if let Some(ValueKind::Local(token)) = first.map(|it| it.kind())
                    && self.scope.module.types[body.local_types[token as usize]] == Type::Token
                {
                    users.entry(token).or_default().push(index);
                }
            }
            users
        });
        let users = users.get(&instruction.result).cloned().unwrap_or_default();
        let calls =
            users.into_iter().filter_map(|at| Some((body.instructions[at].result, call_at(at)?)));
        calls
            .filter(|it| it.0 != Instruction::NO_RESULT && self.runtime_call(it.1) == Some(kind))
            .collect()
    }

    fn is_in_heap(&self, ty: TypeId) -> bool {
        match self.scope.module.types[ty] {
            Type::Pointer { address_space } => address_space == HEAP,
            Type::Vector { element, .. } => self.is_in_heap(element),
            _ => false,
        }
    }

    /// Puts a pointer where the collector can change it, unless it is a constant or an alloca.
    fn expose(&mut self, pointer: Value) -> Result<((Recorded, u16), Relocated)> {
        let (ty, value) = self.typed(pointer)?;
        if let Some(known) = self.as_known(ty, value) {
            return Ok((known, Relocated::Unmoved(value)));
        }
        let (size, memory) = (Self::recorded_size(ty)?, self.exposed_memory());
        let Statepoints { slots, stored, .. } = &mut self.statepoints;
        let (slots, taken) = slots.entry(size).or_default();
        let slot = match stored.get(&value) {
            // One constant may stand for vectors of different lengths.
            Some(&slot) if self.b.function.constant(value).is_none() => slot,
            _ => {
                if *taken == slots.len() {
                    slots.push(self.b.slot(size.into(), memory.align, SlotKind::Local));
                }
                *taken += 1;
                stored.insert(value, slots[*taken - 1]);
                self.b.store(ty, value, slots[*taken - 1], 0, memory);
                slots[*taken - 1]
            }
        };
        let recorded = slot
            .slot()
            .map(Recorded::Contents)
            .ok_or_else(|| Error::new("internal error: no slot"))?;
        Ok(((recorded, size), Relocated::InSlot(ty, slot)))
    }

    fn exposed_memory(&self) -> Memory {
        Memory { volatile: true, ..self.b.word_memory() }
    }

    /// Starts the map with its three constants and the `"deopt"` values, and gives those of them that
    /// the collector manages.
    fn record_deopt(&mut self, draft: &mut Draft, call: &Call, flags: u64) -> Result<Vec<Value>> {
        self.statepoints.stored.clear();
        self.statepoints.slots.values_mut().for_each(|slots| slots.1 = 0);
        let (values, mut managed) =
            (self.body.bundle(call, BundleTag::Deopt).unwrap_or_default(), Vec::new());
        for constant in [call.convention.0.into(), flags, values.len() as u64] {
            draft.push_constant(constant);
        }
        for &value in values {
            if self.function.collector.is_some() && self.is_in_heap(self.scope.type_of(value)) {
                draft.map.values.push(self.expose(value)?.0);
                managed.push(value);
            } else {
                self.record(draft, value, Place::Slot)?;
            }
        }
        Ok(managed)
    }

    /// Records a pair of pointers, unless the derived one is among `seen`.
    fn record_pair(
        &mut self,
        draft: &mut Draft,
        seen: &mut FxHashSet<Operand>,
        [base, derived]: [Value; 2],
    ) -> Result<Relocated> {
        let (recorded, relocated) = self.expose(derived)?;
        let (Relocated::Unmoved(key) | Relocated::InSlot(_, key)) = relocated;
        if seen.insert(key) {
            draft.map.values.extend([self.expose(base)?.0, recorded]);
        }
        Ok(relocated)
    }

    fn deoptimizing_call(&mut self, call: &Call, pad: Option<Block>) -> Result<Operand> {
        let attributes = self.scope.module.function_attributes(call.attributes);
        let number = |key| attributes.get(key).and_then(|text| text.parse::<u64>().ok());
        let patch = number("statepoint-num-patch-bytes").filter(|&bytes| bytes > 0);
        let id = number("statepoint-id").unwrap_or(DEOPT_ID);
        let mut draft =
            self.draft(id, SiteKind::Statepoint, patch.map(|it| (it, PatchTarget::Nothing)))?;
        let mut seen = FxHashSet::default();
        for pointer in self.record_deopt(&mut draft, call, 0)? {
            self.record_pair(&mut draft, &mut seen, [pointer; 2])?;
        }
        self.recorded_call(call, draft, pad)
    }

    /// `statepoint(id, patch bytes, callee, count, flags, arguments..., 0, 0)`
    fn statepoint(
        &mut self,
        instruction: &Instruction,
        call: &Call,
        unwind: Option<(BlockId, Block)>,
    ) -> Result<Operand> {
        const FIRST_ARGUMENT: usize = 5;
        if !matches!(
            self.function.collector,
            Some(Collector::StatepointExample | Collector::CoreClr)
        ) {
            return Err(Error::new(
                "a statepoint's function needs `gc \"statepoint-example\"` or `gc \"coreclr\"`",
            ));
        }
        let [id, bytes, count, flags] = self.numbers(call, [0, 1, 3, 4])?;
        let end = FIRST_ARGUMENT + count.min(u32::MAX.into()) as usize;
        if call.args.len() != end + 2 || self.numbers(call, [end, end + 1])? != [0, 0] {
            return Err(Error::new("a statepoint's arguments must end in two zeros").with_help(
                "put other values in the \"deopt\", \"gc-transition\" and \"gc-live\" bundles",
            ));
        }
        let module = self.scope.module;
        let function_type = (module.attributes[call.attributes].param(2).pointee)
            .ok_or_else(|| Error::new("a statepoint's callee needs the attribute `elementtype`"))?;
        let results = self.projections(instruction, RuntimeCall::Result);
        let result = results
            .first()
            .map_or(ParamAttributes::default(), |it| module.attributes[it.1.attributes].result);
        let inner = self.inner_call(call, (function_type, result), FIRST_ARGUMENT..end)?;
        let is_result = |local: u32| matches!(module.types[function_type], Type::Function { result, .. } if result == self.body.local_types[local as usize]);
        if !results.iter().all(|it| is_result(it.0)) {
            return Err(Error::new(
                "`gc.result` must have the type that its statepoint's callee returns",
            ));
        }

        let mut draft = self.draft(
            id,
            SiteKind::Statepoint,
            (bytes > 0).then_some((bytes, PatchTarget::Nothing)),
        )?;
        let managed = self.record_deopt(&mut draft, call, flags)?;
        let live = self.body.bundle(call, BundleTag::GcLive).unwrap_or_default();
        let mut seen = FxHashSet::default();
        let returned = self.record_relocations(&mut draft, &mut seen, instruction, live)?;
        if let Some((block, _)) = unwind {
            let index = self.body.block(block).start + self.phis(block).count();
            let caught = self.record_relocations(
                &mut draft,
                &mut seen,
                &self.body.instructions[index],
                live,
            )?;
            if !caught.is_empty() && self.predecessors(block) > 1 {
                return Err(Error::new(
                    "a landing pad with a `gc.relocate` must have only one `invoke`",
                ));
            }
            self.statepoints.pads.insert(index, caught);
        }
        for pointer in managed {
            self.record_pair(&mut draft, &mut seen, [pointer; 2])?;
        }
        for &pointer in live.iter().filter(|it| matches!(it.kind(), ValueKind::Local(_))) {
            let slot = self.value(pointer)?.slot();
            draft.map.values.extend(slot.map(|slot| (Recorded::Address(slot), 8)));
        }

        let value = self.recorded_call(&inner, draft, unwind.map(|it| it.1))?;
        results.iter().for_each(|it| self.state.values[it.0 as usize] = value);
        self.relocate(returned);
        Ok(self.b.bundle(&[]))
    }

    /// Records the pointers that are relocated from the token of `instruction`.
    fn record_relocations(
        &mut self,
        draft: &mut Draft,
        seen: &mut FxHashSet<Operand>,
        instruction: &Instruction,
        live: &[Value],
    ) -> Result<Relocations> {
        let mut relocations = Relocations::new();
        for (local, relocate) in self.projections(instruction, RuntimeCall::Relocate) {
            let [Some(base), Some(derived)] =
                self.numbers(relocate, [1, 2])?.map(|at| live.get(at as usize).copied())
            else {
                return Err(Error::new("a `gc.relocate` names a value that \"gc-live\" lacks"));
            };
            if self.low(self.body.local_types[local as usize])?
                != self.low(self.scope.type_of(derived))?
            {
                return Err(Error::new(
                    "a `gc.relocate` must have the type of its derived pointer",
                ));
            }
            relocations.push((local, self.record_pair(draft, seen, [base, derived])?));
        }
        Ok(relocations)
    }

    fn relocate(&mut self, relocations: Relocations) {
        for (local, relocated) in relocations {
            self.state.values[local as usize] = match relocated {
                Relocated::Unmoved(value) => value,
                Relocated::InSlot(ty, slot) => self.b.load(ty, slot, 0, self.exposed_memory()),
            };
        }
    }

    /// Call this at the start of the landing pad whose instruction is at `index`.
    pub(super) fn relocate_in_pad(&mut self, index: usize) {
        if let Some(relocations) = self.statepoints.pads.remove(&index) {
            self.relocate(relocations);
        }
    }
}
