//! Pointers on a target whose [address spaces](Spaces) are different kinds of memory.

use ir::{Align, Call, ParamFlags, Result, SyncScope, Type, TypeId, Value};
use mir::Operand;

use super::Translator;
use crate::abi::{CallLayout, Extension};
use crate::{Memory, Spaces};

impl<'a> Translator<'a, '_> {
    pub(super) fn spaces(&self) -> Option<&'a dyn Spaces> {
        self.subtarget.lowering.spaces()
    }

    /// That of a pointer, or of each in a vector.
    pub(super) fn space_of(&self, ty: TypeId) -> u32 {
        match self.scope.module.types[ty] {
            Type::Pointer { address_space } => address_space,
            Type::Vector { element, .. } => self.space_of(element),
            _ => 0,
        }
    }

    /// The word through which shared code reaches what `pointer` points to.
    #[inline(never)]
    pub(super) fn reached(&mut self, pointer: Value, scope: SyncScope) -> Result<Operand> {
        let (space, value) = (self.space_of(self.scope.type_of(pointer)), self.typed(pointer)?.1);
        Ok(self.spaces().map_or(value, |spaces| spaces.reach(self.b, space, scope, value)))
    }

    pub(super) fn cast_space(
        &mut self,
        spaces: &dyn Spaces,
        value: Value,
        to: TypeId,
    ) -> Result<Operand> {
        let [from_space, to_space] = [self.scope.type_of(value), to].map(|ty| self.space_of(ty));
        let (value, to) = (self.typed(value)?, self.low(to)?);
        Ok(self.b.map_lanes(to, [value], |b, [lane]| spaces.cast(b, from_space, to_space, lane)))
    }

    /// Lets shared code store a result that was demoted.
    pub(super) fn reach_result(&mut self) {
        if let Some(spaces) = self.spaces() {
            let pointer = self.b.result_pointer;
            self.b.result_pointer =
                spaces.reach(self.b, spaces.of_stack(), SyncScope::System, pointer);
        }
    }

    /// Lets shared code copy the `byval` arguments of a call.
    pub(super) fn reach_copied(
        &mut self,
        call: &Call,
        layout: &CallLayout,
        arguments: &mut [Operand],
    ) -> Result<()> {
        for (index, _) in layout.params.iter().enumerate().filter(|it| it.1.has(ParamFlags::BY_VAL))
        {
            arguments[index] =
                self.reached(self.body.values[call.args][index], SyncScope::System)?;
        }
        Ok(())
    }

    /// Translates a call of `llvm.memcpy`, `llvm.memmove` or `llvm.memset`, and says whether it was one.
    pub(super) fn move_between_spaces(&mut self, call: &Call) -> Result<bool> {
        let [copies, moves, fills] = [&b"llvm.memcpy."[..], b"llvm.memmove.", b"llvm.memset."]
            .map(|it| self.is_intrinsic_named(call, it));
        let [to, from, size, is_volatile] = self.body.values[call.args] else { return Ok(false) };
        let type_of = |value| &self.scope.module.types[self.scope.type_of(value)];
        let is_right = match (type_of(to), type_of(from), type_of(size)) {
            (Type::Pointer { .. }, Type::Pointer { .. }, Type::Int(_)) => copies || moves,
            (Type::Pointer { .. }, Type::Int(8), Type::Int(_)) => fills,
            _ => false,
        };
        if !is_right {
            return Ok(false);
        }
        let attributes = &self.scope.module.attributes[call.attributes];
        let aligns =
            (0..2 - usize::from(fills)).map(|it| attributes.param(it).align.unwrap_or(Align::ONE));
        let volatile = self.scope.bits(is_volatile) != Some(0);
        let memory = Memory { volatile, ..Memory::aligned(aligns.min().unwrap_or(Align::ONE)) };
        let (to, (size_ty, size)) = (self.reached(to, SyncScope::System)?, self.typed(size)?);
        let size = self.b.resize(size_ty, self.b.word(), Extension::Zero, size);
        if fills {
            let byte = self.value(from)?;
            self.b.fill_memory(to, byte, size, memory);
        } else {
            let from = self.reached(from, SyncScope::System)?;
            self.b.copy_memory(to, from, size, memory, moves);
        }
        Ok(true)
    }
}
