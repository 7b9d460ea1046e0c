//! Instructions that read or replace one member of an aggregate, or one lane of a vector.

use ir::{Constant, Instruction, Result, TypeId, Value};
use mir::{LowType, Operand};

use super::Translator;
use super::edits::{SMALL, Version};
use crate::Values;
use crate::legalize::vectors::lanes;

/// A lane of a large vector, and the member of its bundle that holds it.
struct Lane {
    vector: Version,
    member: u32,
    /// The member's type, if it is itself a vector, and the lane's index there.
    within: Option<(LowType, (LowType, Operand))>,
}

impl Translator<'_, '_> {
    /// The index of the first leaf of the member that `indices` lead to.
    fn first_leaf(&self, mut ty: TypeId, indices: &[u32]) -> u32 {
        let types = &self.scope.module.types;
        indices.iter().fold(0, |first, &index| {
            let fields = &types.layout(ty).fields;
            ty = types.member(ty, index.into()).unwrap_or(ty);
            let within = fields.get(index as usize).map(|field| field.first_leaf);
            first.saturating_add(within.unwrap_or(index.saturating_mul(types.layout(ty).leaves)))
        })
    }

    pub(super) fn extract_value(
        &mut self,
        ty: TypeId,
        aggregate: Value,
        indices: &[u32],
    ) -> Result<Operand> {
        let first = self.first_leaf(self.scope.type_of(aggregate), indices);
        let aggregate = self.version(aggregate)?;
        if self.leaf_type(ty)?.is_some() {
            return Ok(self.member(aggregate, first));
        }
        let places = (first..).take(self.leaves(ty)?.len());
        let leaves: Values = places.map(|at| self.member(aggregate, at)).collect();
        Ok(self.b.bundle(&leaves))
    }

    pub(super) fn insert_value(
        &mut self,
        instruction: &Instruction,
        [aggregate, member]: [Value; 2],
        indices: &[u32],
    ) -> Result<Operand> {
        let first = self.first_leaf(self.result_type(instruction), indices);
        let (aggregate, value) = (self.version(aggregate)?, self.value(member)?);
        let leaves = match self.leaf_type(self.scope.type_of(member))? {
            Some(_) => Values::from_slice(&[value]),
            None => Values::from_slice(self.b.members(value)),
        };
        Ok(self.replace_members(instruction.result, aggregate, first, &leaves))
    }

    /// `None` unless the index is a constant and the vector is a large bundle. What an index beyond
    /// the end gives is undefined.
    fn lane_of_large(&mut self, vector: Value, index: Value) -> Result<Option<Lane>> {
        let ty = self.low(self.scope.type_of(vector))?;
        let (Some(index), Some(each)) = (self.scope.bits(index), self.b.lanes_per_member(ty))
        else {
            return Ok(None);
        };
        if ty.scalable || u32::from(ty.lanes).div_ceil(each) as usize <= SMALL {
            return Ok(None);
        }
        let index = index.min(u64::from(ty.lanes) - 1) as u32;
        let place = (LowType::I32, self.b.function.int((index % each).into()));
        let within = (each > 1).then_some((ty.with_lanes(each as u16), place));
        Ok(Some(Lane { vector: self.version(vector)?, member: index / each, within }))
    }

    pub(super) fn extract_element(&mut self, vector: Value, index: Value) -> Result<Operand> {
        let Some(lane) = self.lane_of_large(vector, index)? else {
            let ((ty, vector), index) = (self.typed(vector)?, self.typed(index)?);
            return Ok(self.b.extract_element(ty, vector, index));
        };
        let member = self.member(lane.vector, lane.member);
        Ok(lane.within.map_or(member, |(ty, index)| self.b.extract_element(ty, member, index)))
    }

    pub(super) fn insert_element(
        &mut self,
        instruction: &Instruction,
        [vector, element, index]: [Value; 3],
    ) -> Result<Operand> {
        if let Some(lane) = self.lane_of_large(vector, index)? {
            let (old, mut new) = (self.member(lane.vector, lane.member), self.value(element)?);
            if let Some((ty, index)) = lane.within {
                new = self.b.insert_element(ty, old, new, index);
            }
            return Ok(self.replace_members(instruction.result, lane.vector, lane.member, &[new]));
        }
        let source = self.scope.constant(vector).map(|it| it.constant);
        let is_first = matches!(source, Some(Constant::Undef)) && self.scope.bits(index) == Some(0);
        let ((ty, vector), lane, index) =
            (self.typed(vector)?, self.value(element)?, self.typed(index)?);
        let started = match is_first {
            true if ty.scalable => Some(self.b.splat(ty, lane)),
            true => lanes::start_vector(self.b, ty, lane),
            false => None,
        };
        Ok(started.unwrap_or_else(|| self.b.insert_element(ty, vector, lane, index)))
    }
}
