//! Reads and writes any bytes of a slot, as any type, in terms of its pieces.
//!
//! In general both sides become integers, which are shifted and masked. The walk that follows folds
//! most of that away. A lane of a vector is reached directly.

use ir::{BinaryOp, CastOp, Type, TypeId};

use super::Promoter;
use super::pieces::Span;
use crate::graph::{Block, Graph, Op, Value};

pub struct Editor<'a, 'm> {
    pub promoter: &'a mut Promoter,
    pub graph: &'a mut Graph<'m>,
    pub block: Block,
    /// The access that is being replaced.
    pub place: Value,
}

impl Editor<'_, '_> {
    fn add(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Value {
        self.graph.insert(self.place, op, ty, operands)
    }

    fn convert(&mut self, value: Value, to: TypeId) -> Value {
        self.graph.reinterpret(self.place, value, to)
    }

    fn int_for(&self, span: Span) -> TypeId {
        self.graph.int_type(8 * span.bytes() as u32)
    }

    fn shift(&mut self, op: BinaryOp, value: Value, whole: Span, part: Span) -> Value {
        let amount = self.graph.shift_of(whole.bytes(), part.start - whole.start, part.bytes());
        let (ty, amount) =
            (self.graph.ty(value), self.graph.int(self.graph.ty(value), amount.into()));
        self.add(Op::Binary(op), ty, &[value, amount])
    }

    /// If `ty` is a vector and `part` can be a lane of it: the type of that vector and of its
    /// lanes, and the index.
    fn as_lane(&mut self, ty: TypeId, whole: Span, part: Span) -> Option<(TypeId, TypeId, Value)> {
        let Type::Vector { mut element, .. } = self.graph.module.types[ty] else { return None };
        let (offset, bytes) = (part.start - whole.start, part.bytes());
        if !matches!(bytes, 1 | 2 | 4 | 8)
            || offset % bytes != 0
            || !whole.bytes().is_multiple_of(bytes)
        {
            return None;
        } else if self.graph.stored_bytes(element) != bytes {
            element = self.int_for(part);
        }
        let lanes = (whole.bytes() / bytes) as u32;
        let vector = self.graph.module.types.intern(&Type::Vector { element, lanes });
        Some((vector, element, self.graph.int(TypeId::I32, (offset / bytes).into())))
    }

    /// The bytes `part` of a value that holds `whole`.
    fn extract(&mut self, value: Value, whole: Span, part: Span) -> Value {
        if part == whole {
            return value;
        } else if let Some((vector, element, index)) =
            self.as_lane(self.graph.ty(value), whole, part)
        {
            let vector = self.convert(value, vector);
            return self.add(Op::Lane, element, &[vector, index]);
        }
        let int = self.convert(value, self.int_for(whole));
        let shifted = self.shift(BinaryOp::LShr, int, whole, part);
        self.add(Op::Cast(CastOp::Trunc), self.int_for(part), &[shifted])
    }

    /// `old`, which holds `whole`, with `value` for the bytes `part`.
    fn insert(&mut self, old: Value, whole: Span, part: Span, value: Value) -> Value {
        if let Some((vector, element, index)) = self.as_lane(self.graph.ty(old), whole, part) {
            let operands = [self.convert(old, vector), self.convert(value, element), index];
            return self.add(Op::WithLane, vector, &operands);
        }
        let (ty, narrow) = (self.int_for(whole), self.int_for(part));
        let (old, filled) = (self.convert(old, ty), self.graph.words(narrow, &ones(part.bytes())));
        let [value, hole] = [self.convert(value, narrow), filled].map(|it| {
            let wide = self.add(Op::Cast(CastOp::ZExt), ty, &[it]);
            self.shift(BinaryOp::Shl, wide, whole, part)
        });
        let all = self.graph.words(ty, &ones(whole.bytes()));
        let others = self.add(Op::Binary(BinaryOp::Xor), ty, &[hole, all]);
        let kept = self.add(Op::Binary(BinaryOp::And), ty, &[old, others]);
        self.add(Op::Binary(BinaryOp::Or), ty, &[kept, value])
    }

    pub fn read(&mut self, span: Span, ty: TypeId) -> Value {
        let mut result = None;
        for piece in self.promoter.plan.pieces_in(span) {
            let whole = self.promoter.plan.pieces[piece].span;
            let (part, value) = (whole.shared_with(span), self.get(piece));
            let value = self.extract(value, whole, part);
            result = Some(match result {
                _ if part == span => value,
                Some(old) => self.insert(old, span, part, value),
                None => {
                    let is_vector = matches!(self.graph.module.types[ty], Type::Vector { .. });
                    let blank = self.graph.zero(if is_vector { ty } else { self.int_for(span) });
                    self.insert(blank, span, part, value)
                }
            });
        }
        match result {
            Some(value) => self.convert(value, ty),
            None => self.graph.undef(ty),
        }
    }

    pub fn write(&mut self, span: Span, value: Value) {
        for piece in self.promoter.plan.pieces_in(span) {
            let (whole, ty) =
                (self.promoter.plan.pieces[piece].span, self.promoter.plan.pieces[piece].ty);
            let part = whole.shared_with(span);
            let mut new = self.extract(value, span, part);
            if part != whole {
                let old = self.get(piece);
                new = self.insert(old, whole, part, new);
            }
            let new = self.convert(new, ty);
            self.set(piece, new);
        }
    }
}

/// The words of a number whose lowest `bytes` are all ones.
fn ones(bytes: u64) -> Vec<u64> {
    (0..bytes.div_ceil(8)).map(|word| u64::MAX >> (64 - 8 * (bytes - 8 * word).min(8))).collect()
}
