//! Allocas, and the stack protector that watches them.

use cranelift_entity::EntityRef;
use ir::{BinaryOp, FunctionFlags, Op, Result, Type, TypeId, Types, Value, ValueKind};
use mir::generic::DynamicAlloca;
use mir::{Cond, Needs, Operand, SlotKind};
use rustc_hash::FxHashMap;

use super::Translator;
use crate::abi::Extension;

const PROTECTORS: FunctionFlags = FunctionFlags::STACK_PROTECT
    .union(FunctionFlags::STACK_PROTECT_STRONG)
    .union(FunctionFlags::STACK_PROTECT_REQUIRED);

/// Finds arrays within types. A struct may be reached in any number of ways, and is searched once.
#[derive(Default)]
pub(super) struct Arrays(FxHashMap<TypeId, Held>);

#[derive(Clone, Copy, Default)]
struct Held {
    any: bool,
    /// The length of the longest array of bytes.
    bytes: Option<u64>,
}

impl Arrays {
    fn within(&mut self, types: &Types, ty: TypeId) -> Held {
        match &types[ty] {
            &Type::Array { element, len } => {
                Held { any: true, bytes: (element == TypeId::I8).then_some(len) }
            }
            Type::Struct { .. } if let Some(&known) = self.0.get(&ty) => known,
            Type::Struct { fields, .. } => {
                let held = fields.iter().fold(Held::default(), |all, &field| {
                    let own = self.within(types, field);
                    Held { any: all.any || own.any, bytes: all.bytes.max(own.bytes) }
                });
                *self.0.entry(ty).or_insert(held)
            }
            _ => Held::default(),
        }
    }
}

impl Translator<'_, '_> {
    pub(super) fn alloca(&mut self, index: usize) -> Result<Operand> {
        let Op::Alloca { ty, count, align, swift_error: false, in_alloca } =
            self.body.instructions[index].op
        else {
            return self.declare_error(self.body.instructions[index].result, Operand::ZERO);
        };
        if let Some(root) = self.root_address(self.body.instructions[index].result) {
            return Ok(root);
        }
        let types = &self.scope.module.types;
        let (layout, stack_align) = (types.layout(ty), self.b.rules.stack_align);
        let align = align.unwrap_or(layout.align);
        Needs::check_alignment(align)?;
        let may_realign = || self.attributes.get("no-realign-stack").is_none();
        if layout.scales {
            if let Some(slot) = self.scalable_alloca(ty, count, align) {
                return Ok(slot);
            }
        } else if let Some(count) = self.scope.bits(count)
            && self.block.index() == 0
            && !in_alloca
            && (align <= stack_align || may_realign())
        {
            let is_buffer =
                !self.guard.is_none() && (count > 1 || self.state.arrays.within(types, ty).any);
            let bytes = layout.size.saturating_mul(count).min(u32::MAX.into()) as u32;
            let align = align.max(layout.align.min(stack_align));
            let kind = if is_buffer { SlotKind::Buffer } else { SlotKind::Local };
            return Ok(self.slot_for(self.body.instructions[index].result, bytes, align, kind));
        }
        let (word, (count_ty, count)) = (self.b.word(), self.typed(count)?);
        let count = self.b.resize(count_ty, word, Extension::Zero, count);
        let bytes = match layout.scales {
            true => self.times_scaled(word, count, layout.size as i64),
            false => self.b.binary_by(BinaryOp::Mul, word, count, layout.size as i64),
        };
        let bytes = self.b.offset(bytes, stack_align.bytes() as i64 - 1);
        let bytes = self.b.binary_by(BinaryOp::And, word, bytes, -(stack_align.bytes() as i64));
        self.b.needs.has_dynamic_allocas = true;
        let (ty, alignment) = (self.b.rules.word, align.max(stack_align).bytes() as u32);
        Ok(self.b.define_by(ty, |result| DynamicAlloca { ty, result, bytes, alignment }))
    }

    /// The rules of the language reference for `ssp`, `sspstrong` and `sspreq`.
    fn needs_guard(&mut self) -> bool {
        let (flags, types) = (self.attributes.flags, &self.scope.module.types);
        if flags.contains(FunctionFlags::STACK_PROTECT_REQUIRED) {
            return true;
        }
        let is_strong = flags.contains(FunctionFlags::STACK_PROTECT_STRONG);
        let size =
            self.attributes.get("stack-protector-buffer-size").and_then(|size| size.parse().ok());
        let is_buffer = |held: Held| is_strong && held.any || held.bytes >= size.or(Some(8));
        let mut is_alloca = vec![false; self.body.local_types.len()];
        for instruction in &self.body.instructions {
            if let Op::Alloca { ty, count, .. } = instruction.op {
                let counted =
                    |count| count > 1 && is_buffer(Held { any: true, bytes: Some(count) });
                if self.scope.bits(count).is_none_or(counted)
                    || is_buffer(self.state.arrays.within(types, ty))
                {
                    return true;
                }
                is_alloca[instruction.result as usize] = true;
            }
        }
        let is_local =
            |value: Value| matches!(value.kind(), ValueKind::Local(at) if is_alloca[at as usize]);
        let takes_address = |op: &Op| match *op {
            Op::Load { .. } => false,
            Op::Store { value, .. } => is_local(value),
            Op::Call(call)
                if self.is_intrinsic_named(&self.body.calls[call as usize], b"llvm.lifetime.") =>
            {
                false
            }
            _ => {
                let mut found = false;
                self.body.for_each_operand(op, |operand| found |= is_local(operand));
                found
            }
        };
        is_strong && self.body.instructions.iter().any(|instruction| takes_address(&instruction.op))
    }

    pub(super) fn protect_stack(&mut self) {
        let flags = self.attributes.flags;
        if flags.intersects(PROTECTORS)
            && !flags.contains(FunctionFlags::NAKED)
            && self.needs_guard()
        {
            let (word, memory) = (self.b.word(), self.guard_memory());
            self.guard = self.b.slot(word.store_bytes(), memory.align, SlotKind::Guard);
            let value = self.load_guard();
            self.b.store(word, value, self.guard, 0, memory);
        }
    }

    /// Comes before each way out of the function, but for an exception from a call that may return.
    #[inline]
    pub(super) fn check_guard(&mut self) {
        if self.guard.is_none() {
            return;
        }
        let (word, expected) = (self.b.word(), self.load_guard());
        let found = self.b.load(word, self.guard, 0, self.guard_memory());
        let is_intact = self.b.compare(Cond::Eq, word, found, expected);
        let intact = self.b.new_block();
        self.b.branch_or_continue(is_intact, intact);
        match self.b.rules.guard_checker {
            Some(checker) => {
                let found = self.mix_guard(found);
                self.b.call_runtime(checker, None, &[(word, found)]);
            }
            None => self.report_smashed_stack(),
        }
        self.b.unreachable();
        self.b.start_block(intact);
    }
}
