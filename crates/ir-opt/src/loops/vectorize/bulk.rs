//! A loop that only fills or copies memory has one `memset` or `memmove` in place of a vector loop.

use ir::BinaryOp::Mul;
use ir::TypeId;

use super::guards::Guards;
use super::{Access, Plan};
use crate::graph::{Graph, Op, Value};
use crate::unit::Context;

#[derive(Clone, Copy)]
pub enum Bulk {
    Fill { store: Access },
    Copy { store: Access, load: Access },
}

/// The number whose every byte is the same, as that byte.
fn repeated_byte(graph: &Graph, value: Value, bytes: i64) -> Option<u8> {
    let bits = graph.as_int(value)?.to_le_bytes();
    bits[..bytes as usize].iter().all(|&byte| byte == bits[0]).then_some(bits[0])
}

impl Bulk {
    pub fn of(graph: &Graph, context: &Context, plan: &Plan) -> Option<Self> {
        // The routines themselves are such loops, and so may be what they call.
        let defines_routine = || {
            let own = &context.module.globals[context.id];
            let is_named = |word: &[u8]| own.name.windows(word.len()).any(|it| it == word);
            [b"memset".as_slice(), b"memcpy", b"memmove", b"bzero", b"bcopy"]
                .into_iter()
                .any(is_named)
        };
        let is_dense = plan.accesses.iter().all(|access| access.stride == access.bytes);
        let store = *plan.accesses.last().filter(|it| it.is_store && is_dense)?;
        let value = graph.operand(store.node, 1);
        let bulk = match plan.accesses[..] {
            [load, _] if load.node == value => Self::Copy { store, load },
            [_] if store.bytes == 1 && !plan.contains(graph, value) => Self::Fill { store },
            [_] => repeated_byte(graph, value, store.bytes).map(|_| Self::Fill { store })?,
            _ => return None,
        };
        (plan.accumulators.is_empty() && context.has_builtins() && !defines_routine())
            .then_some(bulk)
    }

    /// Does the work of `turns` before `place`.
    pub fn emit(self, graph: &mut Graph, guards: &mut Guards, turns: Value, place: Value) {
        let (Self::Fill { store } | Self::Copy { store, .. }) = self;
        let align = |access: Access| match graph[access.node].op {
            Op::Load(own, _) | Op::Store(own, _) => own.align,
            _ => ir::Align::default(),
        };
        let op = match self {
            Self::Fill { .. } => Op::Fill(align(store)),
            Self::Copy { load, .. } => {
                Op::Copy { to: align(store), from: align(load), may_overlap: true }
            }
        };
        let value = graph.operand(store.node, 1);
        let source = match self {
            Self::Copy { load, .. } => guards.first(graph, load.address),
            Self::Fill { .. } => match repeated_byte(graph, value, store.bytes) {
                Some(byte) => graph.int(TypeId::I8, byte.into()),
                None => value,
            },
        };
        let (to, bytes) =
            (guards.first(graph, store.address), graph.by(place, Mul, turns, store.bytes as u128));
        let node = graph.insert(place, op, TypeId::VOID, &[to, source, bytes]);
        graph[node].origin = graph[store.node].origin;
    }
}
