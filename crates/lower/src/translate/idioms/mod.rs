//! Groups of operations on vectors that vector units have one instruction for.
//!
//! IR has no average or long multiplication. It extends, computes and truncates, and once those are
//! cut into registers the group is hard to see. So above `-O0`, the last instruction of a group is
//! matched against the IR before it, and built from the values that the group starts with. The other
//! members are translated as usual, and are never selected if nothing else reads them.
//!
//! ```text
//! %x = zext <16 x i8> %a to <16 x i16>      two registers, which die
//! %y = zext <16 x i8> %b to <16 x i16>      the same
//! %s = add %x, %y                           uadd_long of each half, which die too
//! %h = lshr %s, 1
//! %r = trunc %h to <16 x i8>                uaverage_down %a, %b
//! ```
//!
//! Each idiom is an optional opcode. One that the rules do not allow leaves the group as it is.

mod arithmetic;
mod interleaved;
mod narrowing;
mod sums;
mod terms;

use ir::{BinaryOp, CastOp, Op, Value, ValueKind};
use mir::{LowType, Operand};
use rustc_hash::FxHashMap;

use super::Translator;
use crate::Values;

/// What is known of one function. Each part is empty until it is wanted.
#[derive(Default)]
pub(super) struct Idioms {
    /// For each local, the index of its instruction.
    definitions: Vec<u32>,
    /// For each local, whether some user tells its lanes apart, and does not just add them all up.
    needs_lanes: Vec<bool>,
    /// The vectors that a load has been taken apart into, by the load and their number.
    members: FxHashMap<(Value, u32), Values>,
}

impl Idioms {
    pub fn clear(&mut self) {
        self.definitions.clear();
        self.needs_lanes.clear();
        self.members.clear();
    }
}

impl<'a> Translator<'a, '_> {
    /// The value of the current instruction, if it ends an idiom.
    #[inline]
    pub(super) fn idiom(&mut self, op: &'a Op) -> Option<Operand> {
        let first = match *op {
            Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, first, _)
            | Op::Cast(CastOp::Trunc, first)
            | Op::Shuffle { first, .. }
            | Op::Store { value: first, .. } => first,
            Op::Call(call) => *self.body.values[self.body.calls[call as usize].args].first()?,
            _ => return None,
        };
        let is_vector =
            matches!(self.scope.module.types[self.scope.type_of(first)], ir::Type::Vector { .. });
        if is_vector { self.vector_idiom(op, first) } else { None }
    }

    #[inline(never)]
    fn vector_idiom(&mut self, op: &'a Op, first: Value) -> Option<Operand> {
        let ty = self.type_of(first).filter(|&ty| self.b.is_packed_data(ty))?;
        let definitions = &mut self.state.idioms.definitions;
        if definitions.is_empty() {
            definitions.resize(self.body.local_types.len(), u32::MAX);
            for (index, instruction) in (0..).zip(&self.body.instructions) {
                definitions
                    .get_mut(instruction.result as usize)
                    .into_iter()
                    .for_each(|it| *it = index);
            }
        }
        let instruction = &self.body.instructions[self.b.origin as usize];
        let result = self.leaf_type(self.result_type(instruction)).ok()?;
        match *op {
            Op::Binary(BinaryOp::Add, x, y) => (self.added_to_sum(instruction.result, ty, x, y))
                .or_else(|| self.sum_of_neighbours(ty, x, y))
                .or_else(|| self.long_arithmetic(BinaryOp::Add, ty, x, y)),
            Op::Binary(BinaryOp::Sub, x, y) => {
                self.span(ty, x, y).or_else(|| self.long_arithmetic(BinaryOp::Sub, ty, x, y))
            }
            Op::Binary(operation, x, y) => self.long_arithmetic(operation, ty, x, y),
            Op::Cast(..) => {
                self.narrowing(ty, result.filter(|&it| self.b.is_packed_data(it))?, first)
            }
            Op::Shuffle { .. } => self.loaded_member(op),
            Op::Store { address, access, .. } => self.interleaved_store(ty, first, address, access),
            _ => match self.as_intrinsic(op)? {
                ("abs", _) if result == Some(ty) => self.widened_distance(ty, op),
                ("vector.reduce.add", &[_]) if result == Some(ty.lane()) => self.total(ty, first),
                ("vector.partial.reduce.add", &[_, terms]) if result == Some(ty) => {
                    self.accumulate(ty, first, terms)
                }
                (name, &[_]) => self.loaded_members(name, first),
                _ => None,
            },
        }
    }

    fn type_of(&mut self, value: Value) -> Option<LowType> {
        self.leaf_type(self.scope.type_of(value)).ok()?
    }

    /// A value that cannot be translated is reported by the instruction that has it.
    fn operand(&mut self, value: Value) -> Option<Operand> {
        self.value(value).ok().filter(|it| !it.is_none())
    }

    fn index_of(&self, value: Value) -> Option<usize> {
        let ValueKind::Local(local) = value.kind() else { return None };
        Some(self.state.idioms.definitions[local as usize] as usize)
    }

    fn op_of(&self, value: Value) -> Option<&'a Op> {
        Some(&self.body.instructions.get(self.index_of(value)?)?.op)
    }

    /// The name, without `llvm.` and its types, and the arguments.
    fn as_intrinsic(&self, op: &Op) -> Option<(&'a str, &'a [Value])> {
        let &Op::Call(call) = op else { return None };
        let call = Some(&self.body.calls[call as usize]).filter(|call| call.bundles.is_empty())?;
        let name =
            str::from_utf8(&self.scope.module.globals[self.intrinsic_of(call)?].name).ok()?;
        let name = crate::intrinsic::stem(&name["llvm.".len()..]);
        Some((name.strip_prefix("experimental.").unwrap_or(name), &self.body.values[call.args]))
    }

    /// The operands of this operation, if it makes `value`.
    fn operands_of(&self, operation: BinaryOp, value: Value) -> Option<[Value; 2]> {
        match *self.op_of(value)? {
            Op::Binary(own, x, y) if own == operation => Some([x, y]),
            _ => None,
        }
    }

    /// The same for an intrinsic whose two arguments have the type of its result.
    fn arguments_of(&self, name: &str, value: Value) -> Option<[Value; 2]> {
        let (own, arguments) = self.as_intrinsic(self.op_of(value)?)?;
        let is_alike = |it: &Value| self.scope.type_of(*it) == self.scope.type_of(value);
        arguments.try_into().ok().filter(|_| own == name && arguments.iter().all(is_alike))
    }
}
