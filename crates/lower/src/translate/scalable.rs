//! What translation does differently for scalable vectors.

use cranelift_entity::EntityRef;
use ir::{Align, BinaryOp, Call, Error, Result, TypeId, Value, ValueKind};
use mir::{LowType, Operand, op};

use super::Translator;
use crate::{Rules, Scalable};

/// A larger scalable alloca is made as a dynamic one, so that the slots stay near each other.
const LARGEST_SLOT: u64 = 1 << 10;

impl Translator<'_, '_> {
    /// Whether a type scales, which is an error unless this function may have such types. What is found
    /// of those cannot be kept for the next function.
    pub(super) fn admit_scalable(&self, id: TypeId) -> Result<bool> {
        match self.scope.module.types.layout(id).scales {
            true if self.b.scalable_unit.is_none() => Err(Rules::lack_of_scalable_vectors()),
            scales => Ok(scales),
        }
    }

    /// `count` times `bytes` times `vscale`. The count is a word, or a vector of them.
    #[cold]
    pub(super) fn times_scaled(&mut self, ty: LowType, count: Operand, bytes: i64) -> Operand {
        let known = self.b.function.signed(count, self.b.rules.word).filter(|_| !ty.is_vector());
        let scale = Scalable::Scale(bytes.wrapping_mul(known.unwrap_or(1)));
        let size = self.b.on_scalable(scale, ty.lane(), &[]);
        if known.is_some() {
            return size;
        }
        let size = if ty.is_vector() { self.b.splat(ty, size) } else { size };
        self.b.binary(BinaryOp::Mul, ty, count, size)
    }

    /// The slot for an alloca of `count` of a scalable type, if it can have one.
    #[cold]
    pub(super) fn scalable_alloca(
        &mut self,
        ty: TypeId,
        count: Value,
        align: Align,
    ) -> Option<Operand> {
        let bytes = self.scope.module.types.layout(ty).size.checked_mul(self.scope.bits(count)?)?;
        let is_static = self.block.index() == 0 && self.b.scalable_unit.is_some();
        (is_static && bytes <= LARGEST_SLOT && align <= self.b.rules.stack_align)
            .then(|| self.b.scalable_slot(bytes.max(align.bytes()) as u32))
    }

    /// The only shuffle that a scalable vector has.
    pub(super) fn repeat_first_lane(&mut self, ty: TypeId, vector: Value) -> Result<Operand> {
        let ((from, vector), ty) = (self.typed(vector)?, self.low(ty)?);
        let lane = self.b.extract_element(from, vector, (self.b.word(), Operand::ZERO));
        Ok(self.b.splat(ty, lane))
    }

    /// Builds a statement of inline assembly. No text can name a scalable slot, so meanwhile each operand
    /// that points into one is a register.
    pub(super) fn without_scalable_slots(
        &mut self,
        call: &Call,
        build: impl FnOnce(&mut Self) -> Result<Operand>,
    ) -> Result<Operand> {
        if self.scope.module.types.layout(call.function_type).scales {
            return Err(Error::new("inline assembly cannot have a scalable vector as an operand"));
        }
        let mut hidden = Vec::new();
        for argument in &self.body.values[call.args] {
            if let ValueKind::Local(local) = argument.kind()
                && let address = self.state.values[local as usize]
                && self.b.is_scalable_slot(self.b.base_and_offset(address).0)
            {
                let copy = self.b.define(op::COPY, self.b.rules.word, [address]);
                self.state.values[local as usize] = copy;
                hidden.push((local as usize, address));
            }
        }
        let result = build(self);
        hidden.into_iter().for_each(|(local, address)| self.state.values[local] = address);
        result
    }
}
