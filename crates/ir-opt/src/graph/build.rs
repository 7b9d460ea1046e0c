//! Makes common nodes before a place, as they are. The next walk reduces them.

use ir::{BinaryOp, CastOp, Predicate, Type, TypeId};

use super::{Graph, Op, OriginId, Value};

impl Graph<'_> {
    pub fn combine(&mut self, place: Value, op: BinaryOp, x: Value, y: Value) -> Value {
        let ty = self.ty(x);
        self.insert(place, Op::Binary(op), ty, &[x, y])
    }

    /// An operation whose second operand is a number.
    pub fn by(&mut self, place: Value, op: BinaryOp, x: Value, number: u128) -> Value {
        let y = self.int(self.ty(x), number);
        self.combine(place, op, x, y)
    }

    /// A comparison of scalars.
    pub fn test(&mut self, place: Value, predicate: Predicate, x: Value, y: Value) -> Value {
        self.insert(place, Op::Compare(predicate), TypeId::I1, &[x, y])
    }

    pub fn choose(&mut self, place: Value, condition: Value, yes: Value, no: Value) -> Value {
        let ty = self.ty(yes);
        self.insert(place, Op::Select, ty, &[condition, yes, no])
    }

    /// An integer without a sign, as one of another width.
    pub fn resize(&mut self, place: Value, x: Value, to: TypeId) -> Value {
        let op = if self.int_bits(to) > self.int_bits(self.ty(x)) {
            CastOp::ZExt
        } else {
            CastOp::Trunc
        };
        if self.ty(x) == to { x } else { self.insert(place, Op::Cast(op), to, &[x]) }
    }

    /// The address `bytes` after `pointer`, made before `place`.
    pub fn offset_by(&mut self, place: Value, pointer: Value, bytes: u64) -> Value {
        if bytes == 0 {
            return pointer;
        } else if let Some(address) = self.floating_offset(pointer, bytes) {
            return address;
        }
        let (ty, bytes) = (self.ty(pointer), self.int(self.word, bytes.into()));
        self.insert(place, Op::Offset, ty, &[pointer, bytes])
    }

    /// The slot for an `alloca` of the entry block, if its count is constant.
    pub fn slot_for(&mut self, alloca: Op, pointer: TypeId, count: Value) -> Option<Value> {
        let (Op::Alloca { mut ty, align, .. }, types) = (alloca, &self.module.types) else {
            return None;
        };
        let (layout, count) =
            (types.layout(ty), self.as_u64(count).filter(|_| pointer == TypeId::PTR)?);
        if layout.scales {
            return None;
        } else if count != 1 {
            // The stack protector takes any such for a buffer, as it does an array of bytes.
            ty = types
                .intern(&Type::Array { element: TypeId::I8, len: layout.size.checked_mul(count)? });
        }
        Some(self.create(Op::Slot(ty, align.unwrap_or(layout.align)), pointer, &[], OriginId::NONE))
    }

    /// The value of type `to` that has the same bytes, made before `place`.
    pub fn reinterpret(&mut self, place: Value, value: Value, to: TypeId) -> Value {
        let (types, from) = (&self.module.types, self.ty(value));
        if from == to {
            return value;
        }
        let whole = self.int_type(8 * self.stored_bytes(to) as u32);
        let is_plain =
            |ty| ty == whole || !matches!(types[ty], Type::Int(_) | Type::Pointer { .. });
        let op = match (&types[from], &types[to]) {
            _ if is_plain(from) && is_plain(to) => CastOp::Bitcast,
            (_, Type::Pointer { .. }) if from == whole => CastOp::IntToPtr,
            (Type::Pointer { .. }, _) if to == whole => CastOp::PtrToInt,
            _ if from == whole => CastOp::Trunc,
            _ if to == whole => CastOp::ZExt,
            _ => {
                let int = self.reinterpret(place, value, whole);
                return self.reinterpret(place, int, to);
            }
        };
        self.insert(place, Op::Cast(op), to, &[value])
    }

    /// How far up in the integer of `whole` bytes those at `offset` lie.
    pub fn shift_of(&self, whole: u64, offset: u64, bytes: u64) -> u64 {
        8 * if self.module.types.data_layout().big_endian { whole - offset - bytes } else { offset }
    }
}
