//! The rules that each instruction keeps on its own.

use rustc_hash::FxHashSet;

use super::Owner;
use super::rules::{Lane, Rules};
use crate::{
    Access, Case, Constant, Error, Incoming, Instruction, List, Op, Ordering, Result, RmwOp, Type,
    TypeId, Value, print,
};

impl Rules<'_> {
    /// Any instruction after the PHIs of its block. `cases` is only a buffer.
    #[inline(always)]
    pub(super) fn instruction(
        &self,
        owner: &Owner,
        instruction: &Instruction,
        index: usize,
        cases: &mut Vec<u64>,
    ) -> Result<()> {
        let body = self.scope.body;
        let ty = self.result_type(instruction.result);
        match instruction.op {
            Op::Binary(op, a, b) => self.binary(op, a, b, ty),
            Op::FNeg(a) => match self.shape(self.type_of(a)).0 {
                Lane::Float(_) => self.same("the result", self.type_of(a), ty),
                _ => Err(self.mismatch("the operand of `fneg`", "a float", self.type_of(a))),
            },
            Op::Cast(op, a) => self.cast(op, a, ty),
            Op::Compare(predicate, a, b) => self.compare(predicate, a, b, ty),
            Op::Select { condition, if_true, if_false } => {
                self.select([condition, if_true, if_false], ty)
            }
            Op::Freeze(a) => self.sized(ty).and_then(|()| self.has_type("the operand", ty, a)),
            Op::Phi(_) => {
                Err(Error::new("a PHI must come before the other instructions of its block"))
            }

            Op::Alloca { ty: allocated, count, .. } => {
                self.sized(allocated)?;
                self.integer("the count", self.type_of(count))?;
                self.pointer("the result", ty)
            }
            Op::Load { address, access } => self.access(address, ty, access, Ordering::Release),
            Op::Store { address, value, access } => {
                self.access(address, self.type_of(value), access, Ordering::Acquire)
            }
            Op::ElementPointer { source, operands } => {
                self.element_pointer(source, &body.values[operands], ty)
            }
            Op::Fence { ordering, .. } => {
                use Ordering::{Monotonic, NotAtomic, Unordered};
                let weak = matches!(ordering, NotAtomic | Unordered | Monotonic);
                ensure!(!weak, "a fence must be `acquire`, `release`, `acq_rel` or `seq_cst`");
                Ok(())
            }
            Op::CompareExchange { address, expected, new, access } => {
                self.read_modify_write(address, self.type_of(expected), access)?;
                self.compare_exchange(self.type_of(expected), new, ty)
            }
            Op::AtomicRmw { op, address, value, access } => {
                self.read_modify_write(address, self.type_of(value), access)?;
                self.rmw_operand(op, self.type_of(value))?;
                self.same("the result", self.type_of(value), ty)
            }

            Op::ExtractValue { aggregate, indices } => {
                self.same("the result", self.member_at(aggregate, indices)?, ty)
            }
            Op::InsertValue { operands: [aggregate, member], indices } => {
                self.has_type("the new member", self.member_at(aggregate, indices)?, member)?;
                self.same("the result", self.type_of(aggregate), ty)
            }
            Op::ExtractElement { vector, index } => {
                self.integer("the index", self.type_of(index))?;
                self.same("the result", self.vector(self.type_of(vector))?.0, ty)
            }
            Op::InsertElement { vector, element, index } => {
                self.integer("the index", self.type_of(index))?;
                self.has_type("the new element", self.vector(self.type_of(vector))?.0, element)?;
                self.same("the result", self.type_of(vector), ty)
            }
            Op::Shuffle { first, second, mask } => self.shuffle(first, second, mask, ty),

            Op::Call(call) => {
                self.call(&body.calls[call as usize], ty)?;
                self.tail_position(owner, &body.calls[call as usize], index)
            }
            Op::VaArg(list) => {
                self.pointer("the argument list", self.type_of(list))?;
                self.sized(ty)
            }
            Op::LandingPad { cleanup, clauses } => {
                self.starts_block(owner, "landingpad", index)?;
                self.landing_pad(cleanup, &body.values[clauses], ty)
            }

            Op::Return(value) => {
                let returned = value.map_or(TypeId::VOID, |value| self.type_of(value));
                self.same("the returned value", owner.result, returned)
            }
            Op::Branch { condition, .. } => self.has_type("the condition", TypeId::I1, condition),
            Op::Switch { value, cases: list, .. } => self.switch(value, &body.cases[list], cases),
            Op::IndirectBranch { address, .. } => {
                self.pointer("the address", self.type_of(address))
            }
            Op::Invoke { call, .. } => self.call(&body.calls[call as usize], ty),
            Op::CallBranch { call, .. } => self.call_branch(&body.calls[call as usize], ty),
            Op::Resume(value) => {
                needs_personality(owner, "resume")?;
                self.exception(self.type_of(value))
            }
            Op::CatchSwitch { parent, .. } => {
                self.pad(owner, "catchswitch", index, parent, List::default())
            }
            Op::CatchPad { switch, args } => self.pad(owner, "catchpad", index, switch, args),
            Op::CleanupPad { parent, args } => self.pad(owner, "cleanuppad", index, parent, args),
            Op::CatchReturn { pad, .. } | Op::CleanupReturn { pad, .. } => {
                ensure!(owner.has_funclets, "there is no pad to return from");
                self.has_type("the pad", TypeId::TOKEN, pad)
            }
            Op::Jump(_) | Op::Unreachable => Ok(()),
        }
    }

    /// What holds for each instruction that an exception arrives at.
    fn starts_block(&self, owner: &Owner, opcode: &str, index: usize) -> Result<()> {
        needs_personality(owner, opcode)?;
        let instructions = &self.scope.body.instructions[..index];
        let before = instructions.iter().rfind(|it| !matches!(it.op, Op::Phi(_)));
        let before = before.ok_or_else(|| Error::new("the entry block cannot be a landing pad"))?;
        ensure!(before.op.is_terminator(), "only PHIs can come before `{opcode}` in its block");
        Ok(())
    }

    #[inline(never)]
    fn pad(
        &self,
        owner: &Owner,
        opcode: &str,
        index: usize,
        parent: Value,
        args: List<Value>,
    ) -> Result<()> {
        self.starts_block(owner, opcode, index)?;
        self.has_type("what a pad is within", TypeId::TOKEN, parent)?;
        self.scope.body.values[args].iter().try_for_each(|&arg| self.value_type(self.type_of(arg)))
    }

    /// A PHI's values are used on its edges, so no use is noted here.
    pub fn phi(&self, incoming: &[Incoming], result: u32) -> Result<()> {
        let ty = self.result_type(result);
        self.sized(ty)?;
        let mut types = incoming.iter().map(|edge| self.scope.type_of(edge.value));
        types.try_for_each(|found| self.same("each value of the PHI", ty, found))
    }

    #[inline(always)]
    fn result_type(&self, result: u32) -> TypeId {
        *self.scope.body.local_types.get(result as usize).unwrap_or(&TypeId::VOID)
    }

    /// A load or store, which cannot have the `other_way` ordering.
    #[inline(always)]
    fn access(
        &self,
        address: Value,
        ty: TypeId,
        access: Access,
        other_way: Ordering,
    ) -> Result<()> {
        self.pointer("the address", self.type_of(address))?;
        self.sized(ty)?;
        if access.ordering == Ordering::NotAtomic {
            return Ok(());
        }
        ensure!(
            access.ordering != other_way && access.ordering != Ordering::AcquireRelease,
            "a load cannot release, and a store cannot acquire"
        );
        self.atomic_size(ty)
    }

    fn atomic_size(&self, ty: TypeId) -> Result<()> {
        let (lane, lanes) = self.shape(ty);
        let bits = match lane {
            Lane::Int(bits) | Lane::Float(bits) => bits,
            Lane::Pointer(space) => self.types.data_layout().pointer_bits_in(space),
            Lane::Other => 0,
        };
        let (count, scales) = lanes.unwrap_or((1, false));
        let bits = u64::from(bits) * u64::from(count);
        if scales || bits < 8 || !bits.is_power_of_two() {
            let wanted = "a number or pointer whose size is a power of two bytes";
            return Err(self.mismatch("an atomic value", wanted, ty));
        }
        Ok(())
    }

    fn read_modify_write(&self, address: Value, ty: TypeId, access: Access) -> Result<()> {
        let weak = matches!(access.ordering, Ordering::NotAtomic | Ordering::Unordered);
        ensure!(!weak, "an atomic update must be at least `monotonic`");
        self.pointer("the address", self.type_of(address))?;
        self.atomic_size(ty)
    }

    fn compare_exchange(&self, ty: TypeId, new: Value, result: TypeId) -> Result<()> {
        if !matches!(self.shape(ty), (Lane::Int(_) | Lane::Pointer(_), None)) {
            return Err(self.mismatch("the operands of `cmpxchg`", "integers or pointers", ty));
        }
        self.has_type("the new value", ty, new)?;
        match &self.types[result] {
            Type::Struct { fields, packed: false } if **fields == [ty, TypeId::I1] => Ok(()),
            _ => Err(self.mismatch("the result", "the old value and an `i1`", result)),
        }
    }

    fn rmw_operand(&self, op: RmwOp, ty: TypeId) -> Result<()> {
        use RmwOp::{FAdd, FMax, FMaximum, FMin, FMinimum, FSub, Xchg};
        let role = "the operand of this `atomicrmw`";
        match (op, self.shape(ty)) {
            (Xchg, (_, None)) => Ok(()),
            (Xchg, _) => Err(self.mismatch(role, "a scalar", ty)),
            (FAdd | FSub | FMax | FMin | FMaximum | FMinimum, (lane, _)) => match lane {
                Lane::Float(_) => Ok(()),
                _ => Err(self.mismatch(role, "a float", ty)),
            },
            _ => self.integer(role, ty),
        }
    }

    fn member_at(&self, aggregate: Value, indices: List<u32>) -> Result<TypeId> {
        let whole = self.type_of(aggregate);
        ensure!(!indices.is_empty(), "there is no index");
        self.sized(whole)?;
        self.scope.body.indices[indices].iter().try_fold(whole, |ty, &index| match self.types[ty] {
            Type::Struct { .. } | Type::Array { .. } => self.member(ty, index.into()),
            _ => Err(self.mismatch("what is indexed", "a struct or an array", ty)),
        })
    }

    /// The type and the number of a vector's elements.
    fn vector(&self, ty: TypeId) -> Result<(TypeId, (u32, bool))> {
        match self.types[ty] {
            Type::Vector { element, lanes } => Ok((element, (lanes, false))),
            Type::Scalable { element, lanes } => Ok((element, (lanes, true))),
            _ => Err(self.mismatch("the operand", "a vector", ty)),
        }
    }

    fn shuffle(&self, first: Value, second: Value, mask: Value, result: TypeId) -> Result<()> {
        let (element, (lanes, scales)) = self.vector(self.type_of(first))?;
        self.has_type("the second operand", self.type_of(first), second)?;
        let (Lane::Int(32), Some(picked)) = self.shape(self.type_of(mask)) else {
            return Err(self.mismatch("the mask", "a vector of `i32`", self.type_of(mask)));
        };
        if !matches!(self.vector(result), Ok(found) if found == (element, picked)) {
            return Err(self.mismatch("the result", "a vector as long as the mask", result));
        }
        let is_splat = scales == picked.1 && self.scope.bits(mask) == Some(0);
        ensure!(is_splat || !scales && !picked.1, "a scalable shuffle can only repeat lane 0");
        let choices = u64::from(lanes) * 2;
        let in_range = |lane: Option<u64>| {
            let lane = lane.ok_or_else(|| Error::new("the mask must be a plain constant"))?;
            ensure!(lane < choices, "the mask picks lane {lane} of {choices}");
            Ok(())
        };
        match self.scope.constant(mask).map(|mask| (mask.constant, mask.table)) {
            Some((Constant::Data(bytes), table)) => (table.bytes[bytes].as_chunks().0.iter())
                .try_for_each(|&lane| in_range(Some(u32::from_le_bytes(lane).into()))),
            Some((Constant::Aggregate(members), table)) => {
                table.values[members].iter().try_for_each(|&lane| in_range(self.scope.bits(lane)))
            }
            _ => in_range(self.scope.bits(mask)),
        }
    }

    /// The unwinder hands over the exception's address and a selector, in two registers.
    fn exception(&self, ty: TypeId) -> Result<()> {
        let is_word = |&field| matches!(self.shape(field), (Lane::Pointer(_) | Lane::Int(_), None));
        match &self.types[ty] {
            Type::Struct { fields, .. } if fields.len() == 2 && fields.iter().all(is_word) => {
                Ok(())
            }
            _ => Err(self.mismatch("an exception", "a pair such as `{ptr, i32}`", ty)),
        }
    }

    fn landing_pad(&self, cleanup: bool, clauses: &[Value], ty: TypeId) -> Result<()> {
        ensure!(cleanup || !clauses.is_empty(), "`landingpad` needs `cleanup` or a clause");
        for &clause in clauses {
            ensure!(self.scope.constant(clause).is_some(), "a clause must be a constant");
            match self.types[self.type_of(clause)] {
                Type::Array { len: 0, .. } => {}
                Type::Array { element, .. } => self.pointer("each member of a filter", element)?,
                _ => self.pointer("what is caught", self.type_of(clause))?,
            }
        }
        if self.types[ty] == Type::Token { Ok(()) } else { self.exception(ty) }
    }

    fn switch(&self, value: Value, cases: &[Case], narrow: &mut Vec<u64>) -> Result<()> {
        let ty = self.type_of(value);
        self.integer("the value of `switch`", ty)?;
        narrow.clear();
        let mut wide = FxHashSet::default();
        let twice = |case| {
            let case = print::brief(print::constant(self.scope, case));
            Error::new(format!("the case {case} occurs twice"))
        };
        let words = |case: Value| {
            let case = self.scope.constant(case)?;
            match case.constant {
                Constant::Zero => Some((0, &[][..])),
                Constant::Bits(bits) => Some((bits, &[][..])),
                Constant::WideBits(words) => match case.table.words[words] {
                    [low, ref high @ ..] if high.iter().all(|&word| word == 0) => {
                        Some((low, &[][..]))
                    }
                    ref words => Some((0, words)),
                },
                _ => None,
            }
        };
        for case in cases {
            self.has_type("each case", ty, case.value)?;
            match words(case.value) {
                Some((bits, [])) => narrow.push(bits),
                Some((_, words)) if wide.insert(words) => {}
                Some(_) => return Err(twice(case.value)),
                None => return Err(Error::new("each case must be a plain integer")),
            }
        }
        narrow.sort_unstable();
        let repeated = narrow
            .windows(2)
            .find(|pair| pair[0] == pair[1])
            .and_then(|pair| cases.iter().find(|case| words(case.value) == Some((pair[0], &[]))));
        repeated.map_or(Ok(()), |case| Err(twice(case.value)))
    }
}

fn needs_personality(owner: &Owner, opcode: &str) -> Result<()> {
    ensure!(
        owner.function.personality.is_some(),
        "`{opcode}` needs a function with a `personality`"
    );
    Ok(())
}
