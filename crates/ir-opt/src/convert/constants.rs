//! Turns constants of the input into floating nodes.

use std::sync::Arc;

use ir::{CastOp, Constant, ConstantRef, Scope, Type, TypeId};
use rustc_hash::FxHashMap;

use crate::graph::{Blob, Graph, Op, Operands, Value, empty, signed};

/// One index of a `getelementptr`.
pub enum Step {
    Bytes(u64),
    /// The index is not a plain number, and counts elements of this size.
    Scaled(ir::Value, u64),
}

/// The steps of a `getelementptr` that gives one pointer.
pub fn steps(scope: Scope, source: TypeId, indices: &[ir::Value]) -> impl Iterator<Item = Step> {
    let (types, mut current) = (&scope.module.types, source);
    indices.iter().enumerate().map(move |(position, &index)| {
        let known = scope.bits(index);
        match &types[current] {
            _ if position == 0 => {}
            Type::Struct { fields, .. } => {
                let field = known.unwrap_or(0) as usize;
                let offset = types.layout(current).fields[field].offset;
                current = fields[field];
                return Step::Bytes(offset);
            }
            &Type::Array { element, .. } | &Type::Vector { element, .. } => current = element,
            _ => {}
        }
        let stride = types.layout(current).size;
        let bits = types.scalar_bits(scope.type_of(index)).unwrap_or(64).min(64);
        match known {
            Some(count) => Step::Bytes((signed(count.into(), bits) as u64).wrapping_mul(stride)),
            None => Step::Scaled(index, stride),
        }
    })
}

#[derive(Default)]
pub struct ConstantImporter {
    /// Those that have operands, which many others may share.
    known: FxHashMap<ir::Value, Value>,
}

impl ConstantImporter {
    pub fn clear(&mut self) {
        empty(&mut self.known);
    }

    #[inline]
    pub fn import(&mut self, graph: &mut Graph, scope: Scope, value: ir::Value) -> Value {
        let found = scope.constant(value).expect("the value is a constant");
        match found.constant {
            Constant::Bits(bits) => graph.int(found.ty, bits.into()),
            Constant::Global(id) => graph.constant(Op::Global(id), found.ty, &[]),
            Constant::Zero => graph.zero(found.ty),
            Constant::Undef => graph.undef(found.ty),
            _ if let Some(&known) = self.known.get(&value) => known,
            _ => {
                let made = self.compound(graph, scope, found);
                self.known.insert(value, made);
                made
            }
        }
    }

    fn compound(&mut self, graph: &mut Graph, scope: Scope, found: ConstantRef) -> Value {
        let ConstantRef { ty, constant, table } = found;
        let mut of = |graph: &mut Graph, op: Op, operands: &[ir::Value]| {
            let operands: Operands =
                operands.iter().map(|&it| self.import(graph, scope, it)).collect();
            match (op, &operands[..]) {
                (Op::Cast(CastOp::Bitcast), &[same]) if graph.ty(same) == ty => same,
                _ => graph.constant(op, ty, &operands),
            }
        };
        match constant {
            Constant::WideBits(words) => graph.words(ty, &table.words[words]),
            Constant::BlockAddress { function, block } => {
                of(graph, Op::BlockAddress(function, block), &[])
            }
            Constant::Aggregate(members) => of(graph, Op::Aggregate, &table.values[members]),
            Constant::Data(bytes) => {
                let element = scope.module.types.member(ty, 0).unwrap_or(TypeId::I8);
                let members = table.bytes[bytes].chunks(graph.stored_bytes(element) as usize);
                let number =
                    |bytes: &[u8]| bytes.iter().rfold(0, |sum, &it| sum << 8 | u128::from(it));
                let members: Operands = members.map(|it| graph.int(element, number(it))).collect();
                graph.constant(Op::Aggregate, ty, &members)
            }
            Constant::Splat(lane) => of(graph, Op::Splat, &[lane]),
            Constant::Cast(op, value) => of(graph, Op::Cast(op), &[value]),
            Constant::Binary(op, a, b) => of(graph, Op::Binary(op), &[a, b]),
            Constant::Compare(predicate, a, b) => of(graph, Op::Compare(predicate), &[a, b]),
            Constant::Select { condition, if_true, if_false } => {
                of(graph, Op::Select, &[condition, if_true, if_false])
            }
            Constant::Insert(operands) => of(graph, Op::WithLane, &operands),
            Constant::ElementPointer { source, operands } => {
                let operands = &table.values[operands];
                let whole = of(graph, Op::ElementPointer(source), operands);
                let types = &scope.module.types;
                if !matches!(types[ty], Type::Pointer { .. }) || types.layout(source).scales {
                    return whole;
                }
                let bytes =
                    steps(scope, source, &operands[1..]).try_fold(0u64, |sum, step| match step {
                        Step::Bytes(bytes) => Some(sum.wrapping_add(bytes)),
                        Step::Scaled(..) => None,
                    });
                let base = graph[whole].operands[0];
                bytes.and_then(|bytes| graph.floating_offset(base, bytes)).unwrap_or(whole)
            }
            Constant::InlineAsm(index) => {
                graph.blob(ty, Arc::new(Blob::Assembly(table.inline_asm[index as usize].clone())))
            }
            Constant::Metadata(bytes) => {
                graph.blob(ty, Arc::new(Blob::Metadata(table.bytes[bytes].into())))
            }
            Constant::Undef | Constant::Zero | Constant::Bits(_) | Constant::Global(_) => {
                unreachable!("a plain constant has no operands")
            }
        }
    }
}
