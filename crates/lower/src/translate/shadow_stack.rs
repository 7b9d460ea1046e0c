//! `gc "shadow-stack"`: a function's roots lie in an entry of a list that a collector can walk.
//!
//! ```c
//! struct FrameMap { int32_t roots, described; const void *metadata[]; };
//! struct StackEntry { struct StackEntry *next; const struct FrameMap *map; /* the roots */ };
//! struct StackEntry *llvm_gc_root_chain;
//! ```
//!
//! The roots that have metadata come first. The entry is pushed when the function starts, and popped
//! at each way out of it. For exceptions, each call that may unwind gets a landing pad that does so.

use std::borrow::Cow;

use cranelift_entity::EntityRef;
use ir::{
    BlockId, Call, CastOp, Collector, Constant, Error, FunctionFlags, Global, GlobalId, GlobalKind,
    Linkage, Module, Op, Result, Type, TypeId, Value, ValueKind,
};
use mir::{Block, Handler, LowType, Operand, SlotKind};
use rustc_hash::FxHashMap;

use super::Translator;
use super::statepoints::RuntimeCall;
use crate::Memory;
use crate::calls::CallKind;

const CHAIN: &[u8] = b"llvm_gc_root_chain";
const PERSONALITY: &[u8] = b"__gcc_personality_v0";

fn named(module: &Module, name: &[u8]) -> Option<GlobalId> {
    module.globals.iter().find(|it| *it.1.name == *name).map(|it| it.0)
}

fn named_or_new(
    module: &mut Module,
    name: &'static [u8],
    kind: GlobalKind,
    ty: TypeId,
) -> GlobalId {
    named(module, name)
        .unwrap_or_else(|| module.globals.push(Global::new(Cow::Borrowed(name), kind, ty)))
}

/// Gives a module the globals that its functions with a shadow stack need.
pub fn prepare_shadow_stack(module: &mut Module) {
    let has_shadow_stack = |global: &Global| {
        global.is_defined()
            && global.function().is_some_and(|it| it.collector == Some(Collector::ShadowStack))
    };
    let users: Vec<_> =
        module.globals.iter().filter(|it| has_shadow_stack(it.1)).map(|it| it.0).collect();
    if users.is_empty() {
        return;
    }
    let declared = GlobalKind::Variable { initializer: None, constant: false };
    let chain = named_or_new(module, CHAIN, declared, TypeId::PTR);
    let chain = &mut module.globals[chain];
    if let GlobalKind::Variable { initializer: initializer @ None, .. } = &mut chain.kind {
        *initializer =
            Some(Value::module_constant(module.constants.push(TypeId::PTR, Constant::Zero)));
        (chain.linkage, chain.value_type) = (Linkage::LinkOnce, TypeId::PTR);
    }
    let ty = module.types.intern(&Type::Function {
        result: TypeId::I32,
        params: [].into(),
        variadic: true,
    });
    let routine =
        named_or_new(module, PERSONALITY, GlobalKind::Function(ir::Function::default()), ty);
    let routine =
        Value::module_constant(module.constants.push(TypeId::PTR, Constant::Global(routine)));
    for id in users {
        let is_needed = |it: &ir::Function| {
            !module.function_attributes(it.attributes).flags.contains(FunctionFlags::NO_UNWIND)
        };
        if module.globals[id].function().is_some_and(is_needed)
            && let GlobalKind::Function(function) = &mut module.globals[id].kind
        {
            function.personality.get_or_insert(routine);
        }
    }
}

pub(super) struct ShadowStack {
    chain: GlobalId,
    /// The slot of the entry.
    entry: Operand,
    /// The offset there of each root, by the local of its alloca.
    roots: FxHashMap<u32, u64>,
    /// The landing pad of calls that have none of their own.
    pad: Option<Block>,
}

/// The local of a root's alloca, its type and alignment, and its metadata unless that is null.
type Root = (u32, TypeId, Option<ir::Align>, Option<Value>);

impl Translator<'_, '_> {
    fn find_roots(&self) -> Result<Vec<Root>> {
        let (body, mut allocas, mut roots) = (self.body, FxHashMap::default(), Vec::new());
        let local = |value: Value| match value.kind() {
            ValueKind::Local(local) => Some(local),
            _ => None,
        };
        for (index, instruction) in body.instructions.iter().enumerate() {
            match instruction.op {
                Op::Alloca { ty, count, align, swift_error: false, in_alloca: false }
                    if self.scope.bits(count) == Some(1)
                        && index < body.block(BlockId::new(0)).end =>
                {
                    allocas.insert(instruction.result, (instruction.result, ty, align));
                }
                Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast, pointer) => {
                    let alloca = local(pointer).and_then(|it| allocas.get(&it)).copied();
                    allocas.extend(alloca.map(|it| (instruction.result, it)));
                }
                Op::Call(call)
                    if let call = &body.calls[call as usize]
                        && self.runtime_call(call) == Some(RuntimeCall::Root) =>
                {
                    let root = match body.values[call.args] {
                        [pointer, metadata] if local(metadata).is_none() => {
                            local(pointer).and_then(|it| allocas.get(&it)).zip(Some(metadata))
                        }
                        _ => None,
                    };
                    let Some((&(local, ty, align), metadata)) = root else {
                        let message =
                            "`llvm.gcroot` takes an `alloca` of the entry block, and a constant";
                        return Err(self.scope.locate(index, Error::new(message)));
                    };
                    let is_null = self.scope.bits(metadata) == Some(0);
                    roots.push((local, ty, align, (!is_null).then_some(metadata)));
                }
                _ => {}
            }
        }
        roots.sort_by_key(|root| root.3.is_none());
        Ok(roots)
    }

    /// Makes the entry, with its roots null, and pushes it.
    pub(super) fn push_roots(&mut self) -> Result<()> {
        if self.function.collector != Some(Collector::ShadowStack) {
            return Ok(());
        } else if !self.writes_elf() {
            return Err(Error::new("`gc \"shadow-stack\"` is supported only on targets with ELF"));
        }
        let (roots, module) = (self.find_roots()?, self.scope.module);
        let chain = *self.state.root_chain.get_or_init(|| named(module, CHAIN));
        let Some(chain) = chain.filter(|_| !roots.is_empty()) else { return Ok(()) };
        let (word, memory) = (self.b.word().store_bytes(), self.b.word_memory());
        let (header, mut align) = (2 * u64::from(word), memory.align);
        let (mut end, mut offsets) = (header, FxHashMap::default());
        for &(local, ty, stated, _) in &roots {
            let layout = module.types.layout(ty);
            let offset = layout.align.round_up(end);
            align = align.max(layout.align);
            if stated.is_some_and(|it| it.round_up(offset) != offset && it > memory.align) {
                return Err(Error::new(
                    "a root of a shadow stack cannot be aligned more than its type",
                ));
            }
            align = align.max(stated.unwrap_or(align));
            offsets.insert(local, offset);
            end = offset.saturating_add(layout.size).min(u32::MAX.into());
        }
        mir::Needs::check_alignment(align)?;
        let entry = self.b.slot(end as u32, align, SlotKind::Local);
        let (start, bytes) =
            (self.b.offset(entry, header as i64), self.b.int(self.b.word(), (end - header) as i64));
        self.b.fill_memory(start, Operand::ZERO, bytes, memory);

        let metadata: Vec<_> = roots.iter().filter_map(|root| root.3).collect();
        let map = self.b.slot(8 + word * metadata.len() as u32, memory.align, SlotKind::Local);
        for (offset, count) in [(0, roots.len()), (4, metadata.len())] {
            let count = self.b.int(LowType::I32, count as i64);
            self.b.store(LowType::I32, count, map, offset, Memory::aligned(ir::Align::covering(4)));
        }
        for (offset, value) in (8..).step_by(word as usize).zip(metadata) {
            let value = self.value(value)?;
            self.b.store_word(value, map, offset);
        }
        let head = self.global_address(chain)?;
        let next = self.b.load(self.b.word(), head, 0, memory);
        self.b.store_word(next, entry, 0);
        self.b.store_word(map, entry, word.into());
        self.b.store_word(entry, head, 0);
        self.shadow_stack = Some(ShadowStack { chain, entry, roots: offsets, pad: None });
        Ok(())
    }

    /// Comes before each way out of the function.
    #[inline]
    pub(super) fn pop_roots(&mut self) -> Result<()> {
        let Some(ShadowStack { chain, entry, .. }) = self.shadow_stack else { return Ok(()) };
        let next = self.b.load(self.b.word(), entry, 0, self.b.word_memory());
        let head = self.global_address(chain)?;
        self.b.store_word(next, head, 0);
        Ok(())
    }

    /// The address of the alloca that defines `local`, if it is a root.
    #[inline]
    pub(super) fn root_address(&mut self, local: u32) -> Option<Operand> {
        let stack = self.shadow_stack.as_ref()?;
        Some(self.b.offset(stack.entry, *stack.roots.get(&local)? as i64))
    }

    /// The pad that pops the entry when `call` unwinds, if it needs one.
    #[inline]
    pub(super) fn popping_pad(&mut self, call: &Call) -> Option<Block> {
        self.shadow_stack.as_ref()?;
        let may_unwind =
            !(self.attributes.flags | self.flags_of(call)).contains(FunctionFlags::NO_UNWIND);
        let pad = &mut self.shadow_stack.as_mut()?.pad;
        may_unwind.then(|| *pad.get_or_insert_with(|| self.b.new_block()))
    }

    #[inline]
    pub(super) fn plain_call_kind(&mut self, call: &Call) -> CallKind {
        self.popping_pad(call).map_or(CallKind::Plain, CallKind::Invoke)
    }

    /// Call this after the last block.
    pub(super) fn finish_popping_pad(&mut self) -> Result<()> {
        let Some(ShadowStack { pad: Some(pad), .. }) = self.shadow_stack else { return Ok(()) };
        self.b.start_block(pad);
        self.use_personality()?;
        self.b.function.exceptions.handlers.push(Handler {
            pad,
            clauses: Vec::new(),
            cleanup: true,
        });
        let [exception, _] = self.enter_pad(pad);
        self.resume_unwinding(exception)?;
        self.b.check()
    }
}
