//! The records of instructions. Flags that only permit optimisation come last, and are hints.

use ir::{
    Access, Align, BlockId, Case, Incoming, List, Op, OpFlags, Ordering, Result, SyncScope, Type,
    TypeId,
};

use super::Decoder;
use crate::bits::signed;
use crate::record::{Record, alignment, malformed, unknown, unsupported};
use crate::{operators, types};

const BINARY: u32 = 2;
const CAST: u32 = 3;
const EXTRACT_ELEMENT: u32 = 6;
const INSERT_ELEMENT: u32 = 7;
const SHUFFLE: u32 = 8;
const RETURN: u32 = 10;
const BRANCH: u32 = 11;
const SWITCH: u32 = 12;
const INVOKE: u32 = 13;
const UNREACHABLE: u32 = 15;
const PHI: u32 = 16;
const ALLOCA: u32 = 19;
const LOAD: u32 = 20;
const VA_ARG: u32 = 23;
const EXTRACT_VALUE: u32 = 26;
const INSERT_VALUE: u32 = 27;
const COMPARE: u32 = 28;
const SELECT: u32 = 29;
const INDIRECT_BRANCH: u32 = 31;
const CALL: u32 = 34;
const FENCE: u32 = 36;
const RESUME: u32 = 39;
const ATOMIC_LOAD: u32 = 41;
const ELEMENT_POINTER: u32 = 43;
const STORE: u32 = 44;
const ATOMIC_STORE: u32 = 45;
const COMPARE_EXCHANGE: u32 = 46;
const LANDING_PAD: u32 = 47;
const CLEANUP_RETURN: u32 = 48;
const CATCH_RETURN: u32 = 49;
const CATCH_PAD: u32 = 50;
const CLEANUP_PAD: u32 = 51;
const CATCH_SWITCH: u32 = 52;
const OPERAND_BUNDLE: u32 = 55;
const NEGATE: u32 = 56;
const CALL_BRANCH: u32 = 57;
const FREEZE: u32 = 58;
const ATOMIC_RMW: u32 = 59;

impl Decoder<'_> {
    /// Decodes the common instructions in line, and passes the others on.
    #[inline(always)]
    pub(super) fn instruction(&mut self, code: u32, mut operands: Record) -> Result<()> {
        let record = &mut operands;
        match code {
            LOAD | ATOMIC_LOAD => {
                let (address, _) = self.next_typed_value(record)?;
                let ty = self.next_value_type(record)?;
                let access = self.access(record, ty, code == ATOMIC_LOAD)?;
                self.emit(Op::Load { address, access }, ty);
            }
            STORE | ATOMIC_STORE => {
                let (address, _) = self.next_typed_value(record)?;
                let (value, ty) = self.next_typed_value(record)?;
                let access = self.access(record, ty, code == ATOMIC_STORE)?;
                self.emit(Op::Store { address, value, access }, TypeId::VOID);
            }
            ELEMENT_POINTER => self.element_pointer(record)?,
            BINARY => {
                let (left, ty) = self.next_typed_value(record)?;
                let right = self.next_value(record)?;
                let op = operators::binary(record.next()?, ty, &self.module.types)?;
                if self.keeps_hints || op.has_flags_for_code() {
                    self.body.flag_next(operators::binary_flags(op, record.optional()));
                }
                self.emit(Op::Binary(op, left, right), ty);
            }
            CAST => {
                let (value, _) = self.next_typed_value(record)?;
                let ty = self.next_value_type(record)?;
                let op = operators::cast(record.next()?)?;
                if self.keeps_hints {
                    self.body.flag_next(operators::cast_flags(op, record.optional()));
                }
                self.emit(Op::Cast(op, value), ty);
            }
            COMPARE => {
                let (left, ty) = self.next_typed_value(record)?;
                let right = self.next_value(record)?;
                let predicate = operators::predicate(record.next()?)?;
                self.emit(Op::Compare(predicate, left, right), self.shaped_like(ty, TypeId::I1));
            }
            BRANCH => {
                let if_true = self.next_block(record)?;
                if record.is_empty() {
                    self.terminate(Op::Jump(if_true), TypeId::VOID);
                } else {
                    let if_false = self.next_block(record)?;
                    let condition = self.next_value(record)?;
                    self.terminate(Op::Branch { condition, if_true, if_false }, TypeId::VOID);
                }
            }
            ALLOCA => self.alloca(record)?,
            PHI => self.phi(record)?,
            CALL => self.call(operands)?,
            _ => self.rare_instruction(code, operands)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn rare_instruction(&mut self, code: u32, mut operands: Record) -> Result<()> {
        let record = &mut operands;
        let (op, ty) = match code {
            RETURN if record.is_empty() => (Op::Return(None), TypeId::VOID),
            RETURN => (Op::Return(Some(self.next_typed_value(record)?.0)), TypeId::VOID),
            RESUME => (Op::Resume(self.next_typed_value(record)?.0), TypeId::VOID),
            UNREACHABLE => (Op::Unreachable, TypeId::VOID),
            SWITCH => (self.switch(record)?, TypeId::VOID),
            INDIRECT_BRANCH => {
                let _type = record.next()?;
                let address = self.next_value(record)?;
                let targets = self.targets(record.len(), record)?;
                (Op::IndirectBranch { address, targets }, TypeId::VOID)
            }
            INVOKE => self.invoke(record)?,
            CALL_BRANCH => self.call_branch(record)?,
            OPERAND_BUNDLE => return self.operand_bundle(record),
            SELECT => {
                let (if_true, ty) = self.next_typed_value(record)?;
                let if_false = self.next_value(record)?;
                let (condition, _) = self.next_typed_value(record)?;
                (Op::Select { condition, if_true, if_false }, ty)
            }
            NEGATE => {
                let (value, ty) = self.next_typed_value(record)?;
                match record.next()? {
                    0 => (Op::FNeg(value), ty),
                    number => return Err(unknown("unary operator", number)),
                }
            }
            FREEZE => {
                let (value, ty) = self.next_typed_value(record)?;
                (Op::Freeze(value), ty)
            }
            EXTRACT_VALUE => {
                let (aggregate, ty) = self.next_typed_value(record)?;
                let (indices, member) = self.member_path(ty, record)?;
                (Op::ExtractValue { aggregate, indices }, member)
            }
            INSERT_VALUE => {
                let (aggregate, ty) = self.next_typed_value(record)?;
                let (member, _) = self.next_typed_value(record)?;
                let (indices, _) = self.member_path(ty, record)?;
                (Op::InsertValue { operands: [aggregate, member], indices }, ty)
            }
            EXTRACT_ELEMENT => {
                let (vector, ty) = self.next_typed_value(record)?;
                let (index, _) = self.next_typed_value(record)?;
                (Op::ExtractElement { vector, index }, self.lane_type(ty)?)
            }
            INSERT_ELEMENT => {
                let (vector, ty) = self.next_typed_value(record)?;
                let element = self.next_value(record)?;
                let (index, _) = self.next_typed_value(record)?;
                (Op::InsertElement { vector, element, index }, ty)
            }
            SHUFFLE => {
                let (first, ty) = self.next_typed_value(record)?;
                let second = self.next_value(record)?;
                let (mask, mask_type) = self.next_typed_value(record)?;
                let ty = self.shaped_like(mask_type, self.lane_type(ty)?);
                (Op::Shuffle { first, second, mask }, ty)
            }
            VA_ARG => {
                let _list_type = record.next()?;
                (Op::VaArg(self.next_value(record)?), self.next_value_type(record)?)
            }
            FENCE => {
                let [ordering, scope] = record.take()?;
                let ordering = operators::ordering(ordering)?;
                (Op::Fence { ordering, scope: self.sync_scope(scope) }, TypeId::VOID)
            }
            COMPARE_EXCHANGE => self.compare_exchange(record)?,
            ATOMIC_RMW => {
                let (address, _) = self.next_typed_value(record)?;
                let (value, ty) = self.next_typed_value(record)?;
                let [op, volatile, ordering, scope, align] = record.take()?;
                let op = operators::read_modify_write(op)?;
                let (align, ordering) = (self.align(align, ty)?, operators::ordering(ordering)?);
                let access = Access {
                    align,
                    volatile: volatile != 0,
                    ordering,
                    scope: self.sync_scope(scope),
                };
                (Op::AtomicRmw { op, address, value, access }, ty)
            }
            LANDING_PAD => self.landing_pad(record)?,
            CLEANUP_RETURN..=CATCH_SWITCH => self.funclet_instruction(code, record)?,
            _ => return Err(unknown("instruction record", code)),
        };
        if op.is_terminator() {
            self.terminate(op, ty);
        } else {
            self.emit(op, ty);
        }
        Ok(())
    }

    /// `scalar`, or a vector of it with as many lanes as `shape` has.
    #[inline(always)]
    fn shaped_like(&self, shape: TypeId, scalar: TypeId) -> TypeId {
        let types = &self.module.types;
        match types[shape].with_element(scalar) {
            Some(vector) if types.scalar_bits(scalar).is_some() => types.intern(&vector),
            _ => scalar,
        }
    }

    fn lane_type(&self, vector: TypeId) -> Result<TypeId> {
        match &self.module.types[vector] {
            Type::Vector { element, .. } | Type::Scalable { element, .. } => Ok(*element),
            Type::Unsupported(spelling) => Err(unsupported(format_args!("the type `{spelling}`"))),
            _ => Err(malformed("a vector instruction's operand is not a vector")),
        }
    }

    #[inline(always)]
    fn align(&self, encoded: u64, ty: TypeId) -> Result<Align> {
        Ok(alignment(encoded)?.unwrap_or_else(|| self.module.types.layout(ty).align))
    }

    #[inline(always)]
    fn access(&self, record: &mut Record, ty: TypeId, atomic: bool) -> Result<Access> {
        let [align, volatile] = record.take()?;
        let (ordering, scope) = match atomic {
            true => (operators::ordering(record.next()?)?, self.sync_scope(record.next()?)),
            false => (Ordering::NotAtomic, SyncScope::System),
        };
        Ok(Access { align: self.align(align, ty)?, volatile: volatile != 0, ordering, scope })
    }

    fn sync_scope(&self, number: u64) -> SyncScope {
        self.tables.sync_scopes.get(number as usize).copied().unwrap_or_default()
    }

    #[inline(always)]
    fn element_pointer(&mut self, record: &mut Record) -> Result<()> {
        const IN_BOUNDS: u64 = 1;
        let flags = record.next()?;
        if self.keeps_hints && flags & IN_BOUNDS != 0 {
            self.body.flag_next(OpFlags::IN_BOUNDS);
        }
        let source = self.next_type(record)?;
        let start = self.body.values.mark();
        let (base, mut ty) = self.next_typed_value(record)?;
        self.body.values.push(base);
        while !record.is_empty() {
            let (index, index_type) = self.next_typed_value(record)?;
            self.body.values.push(index);
            ty = self.shaped_like(index_type, ty);
        }
        self.emit(Op::ElementPointer { source, operands: self.body.values.since(start) }, ty);
        Ok(())
    }

    #[inline(always)]
    fn alloca(&mut self, record: &mut Record) -> Result<()> {
        const IN_ALLOCA: u64 = 1 << 5;
        const EXPLICIT_TYPE: u64 = 1 << 6;
        const SWIFT_ERROR: u64 = 1 << 7;
        let ty = self.next_value_type(record)?;
        let _count_type = record.next()?;
        let count = self.value(record.index()?);
        let flags = record.next()?;
        if flags & EXPLICIT_TYPE == 0 {
            return Err(malformed("an `alloca` has no explicit type"));
        }
        // Three more bits of the alignment lie above the flags.
        let align = alignment(flags & 0x1f | (flags >> 8 & 7) << 5)?;
        let (swift_error, in_alloca) = (flags & SWIFT_ERROR != 0, flags & IN_ALLOCA != 0);
        let space = if record.is_empty() { self.tables.stack_space } else { record.next()? };
        let pointer = types::pointer(&self.module.types, space)?;
        self.emit(Op::Alloca { ty, count, align, swift_error, in_alloca }, pointer);
        Ok(())
    }

    #[inline(always)]
    fn phi(&mut self, record: &mut Record) -> Result<()> {
        let ty = self.next_value_type(record)?;
        let start = self.body.incoming.mark();
        while record.len() >= 2 {
            let value = self.value(self.number_at(signed(record.next()?)));
            let block = self.next_block(record)?;
            self.body.incoming.push(Incoming { value, block });
        }
        self.emit(Op::Phi(self.body.incoming.since(start)), ty);
        Ok(())
    }

    fn switch(&mut self, record: &mut Record) -> Result<Op> {
        let _type = record.next()?;
        let value = self.next_value(record)?;
        let default = self.next_block(record)?;
        let start = self.body.cases.mark();
        while !record.is_empty() {
            let value = self.value(record.index()?);
            let block = self.next_block(record)?;
            self.body.cases.push(Case { value, block });
        }
        Ok(Op::Switch { value, default, cases: self.body.cases.since(start) })
    }

    pub(super) fn targets(&mut self, count: usize, record: &mut Record) -> Result<List<BlockId>> {
        let start = self.body.targets.mark();
        for _ in 0..count {
            self.body.targets.push(self.next_block(record)?);
        }
        Ok(self.body.targets.since(start))
    }

    /// The indices of an `extractvalue` or `insertvalue`, and the type that they lead to.
    fn member_path(&mut self, mut ty: TypeId, record: &mut Record) -> Result<(List<u32>, TypeId)> {
        let path = record.rest();
        let invalid = || malformed("an index into an aggregate is missing or out of range");
        if path.is_empty() {
            return Err(invalid());
        }
        for &index in path {
            let member = self.module.types.member(ty, index);
            ty = member.filter(|_| index <= u32::MAX.into()).ok_or_else(invalid)?;
        }
        Ok((self.body.indices.add(path.iter().map(|&index| index as u32)), ty))
    }

    fn compare_exchange(&mut self, record: &mut Record) -> Result<(Op, TypeId)> {
        let (address, _) = self.next_typed_value(record)?;
        let (expected, ty) = self.next_typed_value(record)?;
        let new = self.next_value(record)?;
        let [volatile, success, scope, failure, _weak, align] = record.take()?;
        if self.module.types.scalar_bits(ty).is_none() {
            return Err(malformed("a `cmpxchg` operand is not a scalar"));
        }
        let ordering = operators::merged_ordering(success, failure)?;
        let access = Access {
            align: self.align(align, ty)?,
            volatile: volatile != 0,
            ordering,
            scope: self.sync_scope(scope),
        };
        if let Type::Struct { fields, .. } = &mut self.exchange_result {
            fields[0] = ty;
        }
        let result = self.module.types.intern(&self.exchange_result);
        Ok((Op::CompareExchange { address, expected, new, access }, result))
    }

    fn landing_pad(&mut self, record: &mut Record) -> Result<(Op, TypeId)> {
        let ty = self.next_value_type(record)?;
        let [cleanup, count] = record.take()?;
        let start = self.body.values.mark();
        for _ in 0..count {
            let _catch_or_filter = record.next()?;
            let (clause, _) = self.next_typed_value(record)?;
            self.body.values.push(clause);
        }
        Ok((Op::LandingPad { cleanup: cleanup != 0, clauses: self.body.values.since(start) }, ty))
    }

    /// Each starts with a token. Where an exception goes on to a pad, that comes last.
    fn funclet_instruction(&mut self, code: u32, record: &mut Record) -> Result<(Op, TypeId)> {
        let token = self.next_value(record)?;
        let unwind = |decoder: &Self, record: &mut Record| match record.is_empty() {
            true => Ok(None),
            false => decoder.next_block(record).map(Some),
        };
        let op = match code {
            CLEANUP_RETURN => {
                Op::CleanupReturn { pad: token, unwind: unwind(self, record)?.into() }
            }
            CATCH_RETURN => Op::CatchReturn { pad: token, target: self.next_block(record)? },
            CATCH_SWITCH => {
                let handlers = self.targets(record.index()?, record)?;
                Op::CatchSwitch { parent: token, handlers, unwind: unwind(self, record)?.into() }
            }
            CATCH_PAD => Op::CatchPad { switch: token, args: self.pad_arguments(record)? },
            CLEANUP_PAD => Op::CleanupPad { parent: token, args: self.pad_arguments(record)? },
            _ => return Err(unknown("instruction record", code)),
        };
        Ok((op, if op.is_pad() { TypeId::TOKEN } else { TypeId::VOID }))
    }

    fn pad_arguments(&mut self, record: &mut Record) -> Result<List<ir::Value>> {
        let start = self.body.values.mark();
        for _ in 0..record.next()? {
            let (argument, _) = self.next_typed_value(record)?;
            self.body.values.push(argument);
        }
        Ok(self.body.values.since(start))
    }
}
