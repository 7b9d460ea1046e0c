//! Tells a debugger the value of each variable that lived in a slot that goes.

use ir::TypeId;
use ir::debug::{Node, NodeId, Nodes};

use super::pieces::Plan;
use crate::convert::notes::{DEREF, FRAGMENT};
use crate::graph::{Graph, Note, NoteKind, Op, OriginId, Piece, Value};

/// More variables than this in one piece are left out.
const MOST_VARIABLES: usize = 8;

/// For each piece, the notes to make when it gets a value. They are sorted by piece.
#[derive(Default)]
pub struct Descriptions(Vec<(u32, Note, OriginId)>);

/// The size of a variable's type, through any typedefs and qualifiers.
fn variable_bytes(nodes: Nodes, variable: NodeId) -> Option<u64> {
    const LONGEST_CHAIN: usize = 32;
    let Node::LocalVariable(variable) = nodes.get(variable) else { return None };
    let mut ty = variable.ty;
    for _ in 0..LONGEST_CHAIN {
        match nodes.get(ty) {
            Node::DerivedType(derived) if derived.size == 0 => ty = derived.base,
            Node::DerivedType(derived) => return Some(derived.size / 8),
            Node::BasicType(basic) => return Some(basic.size / 8),
            Node::CompositeType(composite) => return Some(composite.size / 8),
            _ => break,
        }
    }
    None
}

impl Descriptions {
    pub fn gather(&mut self, graph: &Graph, plan: &Plan, nodes: Nodes) {
        self.0.clear();
        for &(_, user) in &plan.users {
            let Op::Note(note @ Note { kind: NoteKind::Address, .. }) = graph[user].op else {
                continue;
            };
            let (bytes, is_divisible) = match *nodes.expression(note.expression) {
                [] => (variable_bytes(nodes, note.subject), true),
                [FRAGMENT, _, bits] => (Some(bits / 8), true),
                // The slot holds the variable's address.
                [DEREF] => (Some((graph.word_bits() / 8).into()), false),
                _ => (None, false),
            };
            let Some(span) =
                bytes.and_then(|bytes| plan.span(graph, graph.operand(user, 0), bytes))
            else {
                continue;
            };
            for index in plan.pieces_in(span) {
                let own = plan.pieces[index].span;
                let place = u16::try_from(own.start.wrapping_sub(span.start))
                    .ok()
                    .zip(own.bytes().try_into().ok());
                let piece = match place {
                    _ if own == span && bytes == Some(span.bytes()) => Piece::default(),
                    Some((start, bytes)) if is_divisible && own.end <= span.end => {
                        Piece { start, bytes }
                    }
                    _ => continue,
                };
                self.0.push((
                    index as u32,
                    Note { kind: NoteKind::Value, piece, ..note },
                    graph[user].origin,
                ));
            }
        }
        self.0.sort_by_key(|description| description.0);
        self.0.dedup();
    }

    /// Says before `place` that a piece has a new value.
    #[inline]
    pub fn announce(&self, graph: &mut Graph, piece: u32, value: Value, place: Value) {
        let own = self.0[self.0.partition_point(|it| it.0 < piece)..].iter();
        for &(_, note, origin) in own.take_while(|it| it.0 == piece).take(MOST_VARIABLES) {
            let note = graph.create(Op::Note(note), TypeId::VOID, &[value], origin);
            graph.put_before(place, note);
        }
    }
}
