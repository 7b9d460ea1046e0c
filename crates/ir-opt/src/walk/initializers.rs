//! Reads the initial value of a variable that never changes.

use ir::{Body, Constant, Scope, Type, TypeId};

use crate::convert::ConstantImporter;
use crate::graph::{Graph, Op, Value};
use crate::unit::Context;

/// The constant that holds the byte at `offset`, as small as it can be while it holds `bytes`, and
/// where that byte is in it.
fn descend(scope: Scope, mut value: ir::Value, mut offset: u64, bytes: u64) -> (ir::Value, u64) {
    let types = &scope.module.types;
    while let Some(found) = scope.constant(value)
        && let Constant::Aggregate(members) = found.constant
    {
        let (index, start) = match types[found.ty] {
            Type::Struct { .. } => {
                let fields = &types.layout(found.ty).fields;
                let index =
                    fields.partition_point(|field| field.offset <= offset).saturating_sub(1);
                (index as u64, fields.get(index).map_or(0, |field| field.offset))
            }
            Type::Array { element, .. } => {
                let size = types.layout(element).size.max(1);
                (offset / size, offset / size * size)
            }
            _ => break,
        };
        match found.table.values[members].get(index as usize) {
            Some(&member) if offset - start + bytes <= types.layout(scope.type_of(member)).size => {
                (value, offset) = (member, offset - start)
            }
            _ => break,
        }
    }
    (value, offset)
}

fn byte_at(scope: Scope, whole: ir::Value, offset: u64) -> Option<u8> {
    let (value, offset) = descend(scope, whole, offset, 1);
    let (found, types) = (scope.constant(value)?, &scope.module.types);
    // Numbers are kept with their lowest byte first.
    let place = |size: u64| match types.data_layout().big_endian {
        true => offset / size * size + (size - 1 - offset % size),
        false => offset,
    };
    let whole_bytes =
        |ty| types.scalar_bits(ty).filter(|bits| bits % 8 == 0).map(|bits| u64::from(bits / 8));
    match found.constant {
        Constant::Zero | Constant::Undef => Some(0),
        Constant::Bits(bits) => {
            let size = whole_bytes(found.ty).filter(|&size| offset < size)?;
            Some((bits >> (8 * place(size))) as u8)
        }
        Constant::Data(bytes) => found.table.bytes[bytes]
            .get(place(whole_bytes(types.member(found.ty, 0)?)?) as usize)
            .copied(),
        // Padding.
        Constant::Aggregate(_) if matches!(types[found.ty], Type::Struct { .. }) => Some(0),
        _ => None,
    }
}

/// The initial value of the unchanging variable that a pointer is into, where it points, and how
/// many bytes follow.
fn place(graph: &Graph, context: &Context, pointer: Value) -> Option<(ir::Value, u64, u64)> {
    let (base, offset) = graph.base_and_offset(pointer);
    let Op::Global(id) = graph[base].op else { return None };
    let size = graph.module.types.layout(graph.module.globals[id].value_type).size;
    Some((context.program.lasting_value(id)?, offset as u64, size.checked_sub(offset as u64)?))
}

/// The length of a constant string, if it is short.
pub fn string_length(graph: &Graph, context: &Context, pointer: Value) -> Option<u64> {
    const LONGEST: u64 = 1024;
    let ((whole, offset, room), scope) =
        (place(graph, context, pointer)?, Scope { module: graph.module, body: &Body::default() });
    let bytes = (0..room.min(LONGEST)).map_while(|index| byte_at(scope, whole, offset + index));
    bytes.zip(0..).find(|it| it.0 == 0).map(|it| it.1)
}

#[inline]
pub fn load(graph: &mut Graph, context: &Context, pointer: Value, ty: TypeId) -> Option<Value> {
    if graph[pointer].block().is_some() {
        return None;
    }
    let ((whole, offset, room), bytes) = (place(graph, context, pointer)?, graph.stored_bytes(ty));
    let (module, body) = (graph.module, Body::default());
    let scope = Scope { module, body: &body };
    let (value, start) = descend(scope, whole, offset, bytes);
    match scope.constant(value)?.constant {
        _ if bytes > room || graph.leaf_bits(ty).is_none() => None,
        Constant::Zero => Some(graph.zero(ty)),
        Constant::Undef => Some(graph.undef(ty)),
        _ if start == 0 && scope.type_of(value) == ty => {
            Some(ConstantImporter::default().import(graph, scope, value))
        }
        _ if module.types.scalar_bits(ty) == Some(8 * bytes as u32) && bytes <= 16 => {
            let mut parts = (0..bytes).map(|at| {
                Some(u128::from(byte_at(scope, value, start + at)?) << graph.shift_of(bytes, at, 1))
            });
            let number = parts.try_fold(0, |sum, part| Some(sum | part?))?;
            (number == 0 || !matches!(module.types[ty], Type::Pointer { .. }))
                .then(|| graph.int(ty, number))
        }
        _ => None,
    }
}
