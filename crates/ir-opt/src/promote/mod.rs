//! Turns slots into values.
//!
//! A slot qualifies if it is only loaded, stored, copied and filled, at constant offsets. It is
//! [cut](pieces) into pieces, and each piece becomes a variable. One pass then replaces each access
//! with reads and writes of those, and [`Ssa`](crate::ssa::Ssa) joins them across blocks.

mod access;
mod pieces;
mod variables;

use ir::debug::Nodes;
use ir::{Align, OpFlags, TypeId};

use crate::graph::{Block, Graph, Note, NoteKind, Op, Value};
use crate::unit::Unit;
use access::Editor;
use pieces::{Plan, Span};
use variables::Descriptions;

#[derive(Default)]
pub struct Promoter {
    plan: Plan,
    /// For each piece, its value in the block that last touched it.
    current: Vec<Option<(Block, Value)>>,
    /// The piece, and its value at the end of the block.
    definitions: Vec<(u32, Block, Value)>,
    /// The piece, and a PHI in no block that stands for its value at the start of the block.
    reads: Vec<(u32, Block, Value)>,
    written: Vec<u32>,
    descriptions: Descriptions,
}

impl Promoter {
    /// Says whether any slot has gone. `nodes` are those that the function's notes refer to.
    pub fn run(&mut self, unit: &mut Unit, nodes: Nodes) -> bool {
        unit.flow.update(&mut unit.graph);
        if unit.context.returns_twice || !self.plan.make(unit) {
            return false;
        }
        let Unit { graph, flow, ssa, .. } = unit;
        self.descriptions.gather(graph, &self.plan, nodes);
        crate::graph::refill(&mut self.current, self.plan.pieces.len(), None);
        self.definitions.clear();
        for users in std::mem::take(&mut self.plan.users).chunk_by(|a, b| a.0 == b.0) {
            let block = users[0].0;
            users.iter().for_each(|&(_, user)| self.rewrite(graph, block, user));
            self.written.sort_unstable();
            self.written.dedup();
            for piece in self.written.drain(..) {
                self.definitions.extend(self.current[piece as usize].map(|it| (piece, it.0, it.1)));
            }
        }

        self.definitions.sort_by_key(|definition| definition.0);
        self.reads.sort_by_key(|read| read.0);
        for reads in self.reads.chunk_by(|a, b| a.0 == b.0) {
            let (piece, ty) = (reads[0].0, self.plan.pieces[reads[0].0 as usize].ty);
            let own = &self.definitions[self.definitions.partition_point(|it| it.0 < piece)..];
            ssa.begin(
                graph,
                flow,
                own.iter().take_while(|it| it.0 == piece).map(|it| (it.1, it.2)),
            );
            for &(_, block, unknown) in reads {
                let value = ssa.reaching(graph, flow, ty, block, false);
                graph.replace(unknown, value);
            }
            ssa.finish(graph, flow);
            for &phi in &ssa.phis {
                let start = graph.start(graph[phi].block().unwrap_or(Block::ENTRY));
                self.descriptions.announce(graph, piece, phi, start);
            }
        }
        self.reads.clear();
        true
    }

    fn rewrite(&mut self, graph: &mut Graph, block: Block, user: Value) {
        let span =
            |graph: &Graph, index, bytes| self.plan.span(graph, graph.operand(user, index), bytes);
        let length = || graph.as_u64(graph.operand(user, 2)).unwrap_or(0);
        let op = graph[user].op;
        let (first, second) = match op {
            Op::Load(..) => (span(graph, 0, graph.stored_bytes(graph.ty(user))), None),
            Op::Store(..) => {
                (span(graph, 0, graph.stored_bytes(graph.ty(graph.operand(user, 1)))), None)
            }
            Op::Copy { .. } => (span(graph, 0, length()), span(graph, 1, length())),
            Op::Fill(_) => (span(graph, 0, length()), None),
            _ => (span(graph, 0, u64::MAX), None),
        };
        let mut editor = Editor { promoter: self, graph, block, place: user };
        match (op, first, second) {
            (_, None, None) => return,
            (Op::Load(..), Some(span), _) => {
                let value = editor.read(span, editor.graph.ty(user));
                return graph.replace(user, value);
            }
            (Op::Store(..), Some(span), _) => editor.write(span, editor.graph.operand(user, 1)),
            (Op::Copy { to, from, .. }, ..) => editor.copy((first, to), (second, from)),
            (Op::Fill(_), Some(span), _) => editor.fill(span),
            (Op::LifeStart | Op::LifeEnd, Some(span), _) => editor.forget(span),
            (Op::Note(Note { kind: NoteKind::Value, .. }), ..) => return graph.blank_note(user),
            _ => {}
        }
        graph.remove(user);
    }
}

impl Editor<'_, '_> {
    /// One side at least is in a slot that goes. All is read before anything is written.
    fn copy(
        &mut self,
        (to, to_align): (Option<Span>, Align),
        (from, from_align): (Option<Span>, Align),
    ) {
        let Some(guide) = to.or(from) else { return };
        let parts = self.promoter.plan.parts(self.graph, guide);
        let [to_address, from_address] = self.graph.operands(self.place);
        let mut values = Vec::with_capacity(parts.len());
        for &(part, ty) in &parts {
            let offset = part.start - guide.start;
            values.push(match from {
                Some(from) => self.read(from.part(offset, part.bytes()), ty),
                None => self.access(
                    Op::load(from_align.at_offset(offset)),
                    ty,
                    from_address,
                    offset,
                    None,
                ),
            });
        }
        for ((part, _), value) in parts.into_iter().zip(values) {
            let offset = part.start - guide.start;
            match to {
                Some(_) => self.write(part, value),
                None => {
                    _ = self.access(
                        Op::store(to_align.at_offset(offset)),
                        TypeId::VOID,
                        to_address,
                        offset,
                        Some(value),
                    )
                }
            }
        }
    }

    fn access(
        &mut self,
        op: Op,
        ty: TypeId,
        base: Value,
        offset: u64,
        stored: Option<Value>,
    ) -> Value {
        let address = self.graph.offset_by(self.place, base, offset);
        let operands = [address, stored.unwrap_or(address)];
        let access =
            self.graph.insert(self.place, op, ty, &operands[..1 + usize::from(stored.is_some())]);
        self.graph[access].flags = OpFlags::RAW_BYTES;
        access
    }

    fn fill(&mut self, span: Span) {
        let byte = self.graph.as_u64(self.graph.operand(self.place, 1)).unwrap_or(0);
        for (part, ty) in self.promoter.plan.parts(self.graph, span) {
            let mut words = vec![byte * 0x0101_0101_0101_0101; part.bytes().div_ceil(8) as usize];
            words[0] >>= 8 * (part.bytes().wrapping_neg() % 8);
            words.reverse();
            let int = self.graph.int_type(8 * part.bytes() as u32);
            let value = if byte == 0 { self.graph.zero(ty) } else { self.graph.words(int, &words) };
            self.write(part, value);
        }
    }

    fn forget(&mut self, span: Span) {
        for piece in self.promoter.plan.pieces_in(span) {
            let blank = self.graph.undef(self.promoter.plan.pieces[piece].ty);
            self.promoter.current[piece] = Some((self.block, blank));
            self.promoter.written.push(piece as u32);
        }
    }

    fn get(&mut self, piece: usize) -> Value {
        if let Some((block, value)) = self.promoter.current[piece]
            && block == self.block
        {
            return value;
        }
        let ty = self.promoter.plan.pieces[piece].ty;
        let unknown = self.graph.create(Op::Phi, ty, &[], Default::default());
        self.promoter.reads.push((piece as u32, self.block, unknown));
        self.promoter.current[piece] = Some((self.block, unknown));
        unknown
    }

    fn set(&mut self, piece: usize, value: Value) {
        self.promoter.current[piece] = Some((self.block, value));
        self.promoter.written.push(piece as u32);
        self.promoter.descriptions.announce(self.graph, piece as u32, value, self.place);
    }
}
