//! Instructions that compute a value or touch memory.

use ir::{
    BinaryOp, CastOp, Constant, Instruction, Op, Ordering, Predicate, Result, SyncScope, Type,
    TypeId, Value,
};
use mir::{Cond, LowType, Operand, Order};

use super::segments::Place;
use super::{Translator, little_endian};
use crate::Memory;
use crate::abi::Extension;
use crate::builder::Origin;
use crate::legalize::integers::divide;
use crate::legalize::vectors::shuffle;

/// The condition of a predicate, or the constant that it always gives.
pub(super) fn condition(predicate: Predicate) -> std::result::Result<Cond, bool> {
    use Cond::*;
    const FLOAT: [Cond; 14] =
        [FOeq, FOgt, FOge, FOlt, FOle, FOne, FOrd, FUno, FUeq, FUgt, FUge, FUlt, FUle, FUne];
    const INT: [Cond; 10] = [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle];
    match predicate.number() {
        number @ (0 | 15) => Err(number == 15),
        number @ 1..15 => Ok(FLOAT[usize::from(number - 1)]),
        number => Ok(INT[usize::from(number - Predicate::FIRST_INT)]),
    }
}

fn order(ordering: Ordering) -> Order {
    match ordering {
        Ordering::NotAtomic => Order::Plain,
        Ordering::Unordered | Ordering::Monotonic => Order::Relaxed,
        Ordering::Acquire | Ordering::Release | Ordering::AcquireRelease => Order::AcquireRelease,
        Ordering::SequentiallyConsistent => Order::Sequential,
    }
}

fn memory(access: ir::Access) -> Memory {
    Memory { align: access.align, volatile: access.volatile, order: order(access.ordering) }
}

impl Translator<'_, '_> {
    /// Translates one instruction, and says whether that ended the block.
    #[inline(always)]
    pub(super) fn instruction(&mut self, index: usize) -> Result<bool> {
        let body = self.body;
        let instruction = &body.instructions[index];
        let ty = self.result_type(instruction);
        let value = match instruction.op {
            _ if self.optimises
                && let Some(value) = self.idiom(&instruction.op) =>
            {
                value
            }
            Op::Binary(operation, a, b)
                if self.optimises
                    && operation.has_flags_for_code()
                    && let Some(value) = self.promised_binary(operation, a, b)? =>
            {
                value
            }
            Op::Binary(operation, a, b) => self.binary(operation, a, b)?,
            Op::Cast(cast, value) => self.cast(cast, value, ty)?,
            Op::Compare(predicate, a, b) => self.compare(predicate, a, b)?,
            Op::Select { condition, if_true, if_false } => {
                self.select(condition, if_true, if_false)?
            }
            Op::ElementPointer { source, operands } => {
                self.element_pointer(source, &body.values[operands], ty)?
            }
            Op::Load { address, .. } if self.errors.position(address).is_some() => {
                self.read_error(address)?
            }
            Op::Store { address, value, .. } if self.errors.position(address).is_some() => {
                let value = self.value(value)?;
                self.write_error(address, value).map(|()| Operand::NONE)?
            }
            Op::Load { address, access } => self.load(ty, address, access)?,
            Op::Store { address, value, access } => self.store(value, address, access)?,
            Op::Alloca { .. } => self.alloca(index)?,
            Op::Call(call) => return self.call(index, &body.calls[call as usize]),
            _ if instruction.op.is_terminator() => {
                return self.terminator(instruction).map(|()| true);
            }
            _ => self.rare_instruction(instruction, ty)?,
        };
        let value = if self.optimises { self.as_wanted(instruction, value) } else { value };
        self.define(instruction, value);
        Ok(false)
    }

    #[inline(never)]
    fn rare_instruction(&mut self, instruction: &Instruction, ty: TypeId) -> Result<Operand> {
        Ok(match instruction.op {
            Op::FNeg(value) => {
                let (ty, value) = self.typed(value)?;
                self.b.float_negate(ty, value)
            }
            // An undefined value is always some fixed bits here.
            Op::Freeze(value) => self.value(value)?,
            Op::Fence { scope: SyncScope::SingleThread, .. } => {
                self.b.keep(Operand::NONE);
                Operand::NONE
            }
            Op::Fence { ordering, scope } if let Some(spaces) = self.spaces() => {
                spaces.fence(self.b, ordering, scope);
                Operand::NONE
            }
            Op::Fence { ordering, .. } => {
                self.b.fence(order(ordering));
                Operand::NONE
            }
            Op::CompareExchange { address, expected, new, access } => {
                self.refuse_segment(address, "`cmpxchg`")?;
                let (address, (int, expected), new) =
                    (self.reached(address, access.scope)?, self.typed(expected)?, self.value(new)?);
                let results = self.b.compare_exchange(int, address, expected, new, memory(access));
                self.b.bundle(&results)
            }
            Op::AtomicRmw { op, address, value, access } => {
                self.refuse_segment(address, "`atomicrmw`")?;
                let space = self.space_of(self.scope.type_of(address));
                let (address, (ty, value)) =
                    (self.reached(address, access.scope)?, self.typed(value)?);
                let place = (space, address, memory(access));
                let own = self.spaces().and_then(|it| it.update(self.b, place, op, (ty, value)));
                own.unwrap_or_else(|| self.b.atomic_update(op, ty, address, value, memory(access)))
            }
            Op::ExtractValue { aggregate, indices } => {
                self.extract_value(ty, aggregate, &self.body.indices[indices])?
            }
            Op::InsertValue { operands, indices } => {
                self.insert_value(instruction, operands, &self.body.indices[indices])?
            }
            Op::ExtractElement { vector, index } => self.extract_element(vector, index)?,
            Op::InsertElement { vector, element, index } => {
                self.insert_element(instruction, [vector, element, index])?
            }
            Op::Shuffle { first, .. } if self.admit_scalable(ty)? => {
                self.repeat_first_lane(ty, first)?
            }
            Op::Shuffle { first, second, mask } => {
                let mask = self.shuffle_mask(mask)?;
                let ((ty, first), second) = (self.typed(first)?, self.value(second)?);
                shuffle::shuffle(self.b, ty, [first, second], &mask)
            }
            Op::VaArg(list) => {
                self.refuse_segment(list, "`va_arg`")?;
                let (list, ty) = (self.value(list)?, self.low(ty)?);

                self.subtarget.lowering.va_arg(self.b, list, ty)?
            }
            Op::CatchPad { .. } | Op::CleanupPad { .. } if self.has_wasm_personality() => {
                self.wasm_funclet(&self.body.instructions[self.b.origin as usize])?
            }
            Op::CatchPad { .. } | Op::CleanupPad { .. } => {
                return Err(self.refuse_funclets(&instruction.op));
            }
            _ => return Err(ir::Error::new("a `phi` or `landingpad` is not first in its block")),
        })
    }

    pub(super) fn binary(&mut self, operation: BinaryOp, a: Value, b: Value) -> Result<Operand> {
        let ((ty, a), b) = (self.typed(a)?, self.value(b)?);
        Ok(self.b.binary(operation, ty, a, b))
    }

    /// A cheaper form of the current instruction, which its flags and a constant operand allow. An access
    /// can take over a sum.
    fn promised_binary(
        &mut self,
        operation: BinaryOp,
        a: Value,
        b: Value,
    ) -> Result<Option<Operand>> {
        let constant = self
            .scope
            .bits(b)
            .filter(|&it| it != 0 && self.has_flag(ir::OpFlags::EXACT | ir::OpFlags::DISJOINT));
        let Some(constant) = constant else { return Ok(None) };
        let (ty, a) = self.typed(a)?;
        Ok(match operation {
            _ if ty.is_vector() || ty.bits > 64 => None,
            BinaryOp::Or => (constant < 1 << 7 && ty == self.b.word())
                .then(|| self.b.binary_by(BinaryOp::Add, ty, a, constant as i64)),
            _ => Some(divide::exactly(self.b, operation == BinaryOp::SDiv, ty, a, constant)),
        })
    }

    pub(super) fn cast(&mut self, cast: CastOp, value: Value, to: TypeId) -> Result<Operand> {
        if cast == CastOp::AddrSpaceCast
            && let Some(spaces) = self.spaces()
        {
            return self.cast_space(spaces, value, to);
        }
        let ((from, value), to) = (self.typed(value)?, self.low(to)?);
        Ok(self.b.cast(cast, from, to, value))
    }

    pub(super) fn compare(&mut self, predicate: Predicate, a: Value, b: Value) -> Result<Operand> {
        let ((ty, a), b) = (self.typed(a)?, self.value(b)?);
        Ok(match condition(predicate) {
            Ok(cond) => self.b.compare(cond, ty, a, b),
            Err(always) => self.b.int(ty.with_int(1), always.into()),
        })
    }

    pub(super) fn select(&mut self, condition: Value, yes: Value, no: Value) -> Result<Operand> {
        let ((mask_ty, condition), ty) = (self.typed(condition)?, self.scope.type_of(yes));
        let choices = [self.value(yes)?, self.value(no)?];
        self.map_leaves(ty, choices, |b, leaf, [yes, no]| match mask_ty.is_vector() {
            true => b.select_lanes(leaf.ty, condition, yes, no),
            false => b.select(leaf.ty, condition, yes, no),
        })
    }

    /// A pointer, unless its address space is refused.
    #[inline(always)]
    pub(super) fn address(&mut self, pointer: Value) -> Result<Place> {
        self.scoped_address(pointer, SyncScope::System)
    }

    #[inline(always)]
    fn scoped_address(&mut self, pointer: Value, scope: SyncScope) -> Result<Place> {
        match self.scope.type_of(pointer) {
            TypeId::PTR => Ok(Place(None, self.value(pointer)?)),
            _ => Ok(Place(self.segment_of(pointer), self.reached(pointer, scope)?)),
        }
    }

    #[inline]
    fn load(&mut self, ty: TypeId, address: Value, access: ir::Access) -> Result<Operand> {
        let memory = memory(access);
        let address = match self.scoped_address(address, access.scope)? {
            Place(None, address) => address,
            far => return self.load_far(ty, far, memory),
        };
        self.map_leaves(ty, [], |b, leaf, []| match memory.order {
            Order::Plain => b.load(leaf.ty, address, leaf.offset as i64, memory.at(leaf.offset)),
            _ => b.atomic_load(leaf.ty, address, memory),
        })
    }

    #[inline]
    fn store(&mut self, value: Value, address: Value, access: ir::Access) -> Result<Operand> {
        let memory = memory(access);
        if self.segment_of(address).is_some() {
            return self.address(address).and_then(|far| self.store_far(value, far, memory));
        }
        let (ty, value, Place(_, address)) = (
            self.scope.type_of(value),
            self.value(value)?,
            self.scoped_address(address, access.scope)?,
        );
        self.map_leaves(ty, [value], |b, leaf, [value]| {
            match memory.order {
                Order::Plain => {
                    b.store(leaf.ty, value, address, leaf.offset as i64, memory.at(leaf.offset))
                }
                _ => b.atomic_store(leaf.ty, value, address, memory),
            }
            Operand::NONE
        })
    }

    /// Adds the constant part last, so that a load or store can take it over.
    pub(super) fn element_pointer(
        &mut self,
        source: TypeId,
        operands: &[Value],
        result: TypeId,
    ) -> Result<Operand> {
        let types = &self.scope.module.types;
        let word = self.low(result)?;
        let mut address = match result {
            TypeId::PTR => self.value(operands[0])?,
            _ => self.spread_over(word, operands[0])?,
        };
        let (mut current, mut offset, mut is_in_order) = (source, 0i64, true);
        // For a vector of pointers: the index and stride of each term that is no constant.
        let mut terms = Vec::new();
        for (position, &index) in operands[1..].iter().enumerate() {
            let known = self.scope.bits(index);
            if position > 0 {
                match (&types[current], known) {
                    (Type::Struct { fields, .. }, _) => {
                        let field = known.map_or_else(|| self.uniform_index(index), Ok)? as usize;
                        offset =
                            offset.wrapping_add(types.layout(current).fields[field].offset as i64);
                        current = fields[field];
                        continue;
                    }
                    (
                        &(Type::Array { element, .. }
                        | Type::Vector { element, .. }
                        | Type::Scalable { element, .. }),
                        _,
                    ) => current = element,
                    _ => {}
                }
            }
            if known == Some(0) {
                continue;
            }
            let layout = types.layout(current);
            let stride = layout.size as i64;
            let bits = self.low(self.scope.type_of(index))?.bits.min(64);
            if layout.scales {
                let index = self.spread_over(word, index)?;
                let distance = self.times_scaled(word, index, stride);
                address = self.b.binary(BinaryOp::Add, word, address, distance);
            } else if let Some(known) = known {
                let index = (known as i64) << (64 - bits) >> (64 - bits);
                offset = offset.wrapping_add(index.wrapping_mul(stride));
            } else {
                is_in_order &= offset == 0;
                let index = self.spread_over(word, index)?;
                terms.extend(word.is_vector().then_some((index, stride)));
                let scaled = if stride == 1 {
                    index
                } else {
                    self.b.binary_by(BinaryOp::Mul, word, index, stride)
                };
                address = self.b.binary(BinaryOp::Add, word, address, scaled);
            }
        }
        Ok(
            if let [(indices, stride)] = terms[..]
                && !types.layout(source).scales
                && !word.scalable
                && let (LowType { lanes: 0, .. }, base) = self.typed(operands[0])?
            {
                let pointers = self.b.binary_by(BinaryOp::Add, word, address, offset);
                let (base, indices) = (self.b.offset(base, offset), (word, indices));
                self.b.note_origin(word, pointers, Origin::Elements { base, indices, stride });
                pointers
            } else if offset == 0 {
                address
            } else if !self.b.rules.offsets_wrap
                && is_in_order
                && self.is_in_bounds(operands[0], result)
            {
                self.b.offset_inside(address, offset)
            } else {
                self.b.binary_by(BinaryOp::Add, word, address, offset)
            },
        )
    }

    /// Whether this is the scalar result of the current instruction, and that is `inbounds`.
    fn is_in_bounds(&self, base: Value, result: TypeId) -> bool {
        result == TypeId::PTR
            && self.scope.constant(base).is_none()
            && self.has_flag(ir::OpFlags::IN_BOUNDS)
    }

    /// Whether the current instruction has any of these.
    fn has_flag(&self, flags: ir::OpFlags) -> bool {
        let (hints, at) = (&self.body.hints, self.b.origin);
        let own = hints[hints.partition_point(|hint| hint.0 < at)..].iter();
        let mut own = own.take_while(|hint| hint.0 == at);
        own.any(|hint| matches!(hint.1, ir::Hint::Flags(it) if it.intersects(flags)))
    }

    /// A pointer or index as a value of `word`, which may be a vector.
    #[inline]
    fn spread_over(&mut self, word: LowType, value: Value) -> Result<Operand> {
        let (ty, value) = self.typed(value)?;
        Ok(match ty.is_vector() {
            _ if ty == word => value,
            true => self.b.cast(CastOp::SExt, ty, word, value),
            false => {
                let lane = self.b.resize(ty, word.lane(), Extension::Sign, value);
                if word.is_vector() { self.b.splat(word, lane) } else { lane }
            }
        })
    }

    /// The field that a vector of equal indices names.
    fn uniform_index(&mut self, index: Value) -> Result<u64> {
        Ok(self.shuffle_mask(index)?[0].unwrap_or(0).into())
    }

    /// The lanes of a constant vector of `i32`.
    pub(super) fn shuffle_mask(&mut self, mask: Value) -> Result<Vec<Option<u32>>> {
        let lanes = usize::from(self.low(self.scope.type_of(mask))?.lanes.max(1));
        let index = |lane: Value| match self.scope.constant(lane)?.constant {
            Constant::Undef => None,
            _ => self.scope.bits(lane).map(|bits| bits as u32),
        };
        Ok(match self.scope.constant(mask).map(|mask| (mask.constant, mask.table)) {
            Some((Constant::Aggregate(members), table)) => {
                table.values[members].iter().map(|&lane| index(lane)).collect()
            }
            Some((Constant::Data(bytes), table)) => {
                table.bytes[bytes].chunks(4).map(|lane| Some(little_endian(lane) as u32)).collect()
            }
            _ => vec![index(mask); lanes],
        })
    }
}
