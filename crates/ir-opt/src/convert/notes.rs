//! Carries source locations and debug records into a graph, and out again.

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use ir::debug::{BodyDebug, Kind, Node, NodeId, Nodes, Record, RecordKind, Source};
use ir::{Module, Scope, TypeId};
use rustc_hash::FxHashMap;

use crate::graph::{
    Block, Graph, Note, NoteKind, Op, Origin, OriginId, Piece, Value, empty, refill,
};

/// Operations of a `DIExpression`.
pub const DEREF: u64 = 0x06;
const PLUS_CONSTANT: u64 = 0x23;
pub const FRAGMENT: u64 = 0x1000;

fn nodes<'a>(scope: Scope<'a>) -> Nodes<'a> {
    Nodes { module: &scope.module.debug.nodes, function: &scope.body.debug.nodes }
}

#[derive(Default)]
pub struct NoteImporter {
    calls: FxHashMap<NodeId, OriginId>,
    chain: Vec<NodeId>,
    latest: (Source, OriginId),
    /// The variables that stores change without a record. Nothing is said of them.
    assigned: FxHashMap<(NodeId, NodeId), ()>,
    /// The notes that have no operand yet, as it may be defined later.
    waiting: Vec<(Value, NodeId)>,
    /// The block start that `next_record` was found for.
    block_start: Option<usize>,
    next_record: usize,
}

impl NoteImporter {
    pub fn begin(&mut self, graph: &mut Graph, scope: Scope) {
        graph.subprogram = scope.body.debug.subprogram;
        empty(&mut self.calls);
        empty(&mut self.assigned);
        (self.latest, self.block_start) = Default::default();
        let records = scope.body.debug.records.iter();
        let assignments = records.filter(|record| matches!(record.kind, RecordKind::Assign { .. }));
        self.assigned.extend(assignments.map(|record| ((record.subject, record.inlined_at), ())));
    }

    #[inline]
    pub fn origin(&mut self, graph: &mut Graph, scope: Scope, index: usize) -> OriginId {
        let source = scope.body.debug.sources.get(index).filter(|_| !graph.subprogram.is_null());
        let (source, text_offset) =
            (source.copied().unwrap_or_default(), scope.body.text_offsets.get(index));
        let cookie = scope
            .body
            .cookies
            .binary_search_by_key(&(index as u32), |it| it.0)
            .map_or(0, |at| scope.body.cookies[at].1);
        if text_offset.is_some()
            || source != self.latest.0
            || cookie != graph.origins[self.latest.1].cookie
        {
            let Source { line, column, scope: node, inlined_at } = source;
            let (call, text_offset) =
                (self.call(graph, scope, inlined_at), text_offset.copied().unwrap_or(0));
            self.latest = (
                source,
                graph.origins.push(Origin { line, column, scope: node, call, text_offset, cookie }),
            );
        }
        self.latest.1
    }

    /// Metadata is not verified, so a chain may be a cycle. That is cut where it closes.
    fn call(&mut self, graph: &mut Graph, scope: Scope, mut location: NodeId) -> OriginId {
        let mut call = OriginId::NONE;
        while !location.is_null() {
            if let Some(&known) = self.calls.get(&location) {
                call = known;
                break;
            }
            self.calls.insert(location, OriginId::NONE);
            self.chain.push(location);
            location = Source::from(nodes(scope).get(location)).inlined_at;
        }
        while let Some(location) = self.chain.pop() {
            let Source { line, column, scope, .. } = nodes(scope).get(location).into();
            call = graph.origins.push(Origin { line, column, scope, call, ..Origin::default() });
            self.calls.insert(location, call);
        }
        call
    }

    /// Appends the notes that come no later than the instruction `index` of the block at `start`.
    #[inline]
    pub fn place(
        &mut self,
        graph: &mut Graph,
        scope: Scope,
        block: Block,
        start: usize,
        index: usize,
    ) {
        if graph.subprogram.is_null() {
            return;
        }
        let records = &scope.body.debug.records;
        if self.block_start.replace(start) != Some(start) {
            self.next_record = records.partition_point(|record| (record.position as usize) < start);
        }
        while let Some(record) =
            records.get(self.next_record).filter(|it| it.position as usize <= index)
        {
            self.next_record += 1;
            let kind = match record.kind {
                _ if self.assigned.contains_key(&(record.subject, record.inlined_at)) => continue,
                RecordKind::Declare => NoteKind::Address,
                RecordKind::Label => NoteKind::Label,
                _ => NoteKind::Value,
            };
            let (subject, expression, piece) =
                (record.subject, record.expression, Piece::default());
            let call = self.call(graph, scope, record.inlined_at);
            let origin = graph.origins.push(Origin { call, ..Origin::default() });
            let note = graph.create(
                Op::Note(Note { kind, subject, expression, piece }),
                TypeId::VOID,
                &[],
                origin,
            );
            graph.put_last(block, note);
            self.waiting.push((note, record.value));
        }
    }

    /// Gives the notes their operands. A record may name a value that does not dominate it, which
    /// a [sweep](crate::sweep) finds.
    pub fn finish(&mut self, graph: &mut Graph, scope: Scope, locals: &[PackedOption<Value>]) {
        for (note, node) in self.waiting.drain(..) {
            let value = match nodes(scope).get(node) {
                Node::Local(local) => locals.get(local as usize).and_then(|it| it.expand()),
                Node::Bits { width: width @ 1..=64, bits } => {
                    Some(graph.int(graph.int_type(width), bits))
                }
                _ => None,
            };
            let value = value.unwrap_or_else(|| graph.undef(TypeId::I1));
            graph[note].operands.push(value);
        }
    }
}

#[derive(Default)]
pub struct NoteExporter {
    /// For each origin that is a call, its location.
    calls: Vec<NodeId>,
    chain: Vec<OriginId>,
    elements: Vec<u64>,
}

impl NoteExporter {
    pub fn begin(&mut self, graph: &Graph, debug: &mut BodyDebug) {
        debug.subprogram = graph.subprogram;
        debug.nodes.continue_from(&graph.module.debug.nodes);
        refill(&mut self.calls, graph.origins.len(), NodeId::NULL);
    }

    pub fn source(&mut self, graph: &Graph, debug: &mut BodyDebug, origin: OriginId) -> Source {
        let Origin { line, column, scope, mut call, .. } = graph.origins[origin];
        while call != OriginId::NONE && self.calls[call.index()].is_null() {
            self.chain.push(call);
            call = graph.origins[call].call;
        }
        let mut inlined_at = self.calls[call.index()];
        while let Some(call) = self.chain.pop() {
            let Origin { line, column, scope, .. } = graph.origins[call];
            let operands = [1, line, column, scope.0, inlined_at.0].map(u64::from);
            inlined_at = debug.nodes.push(Kind::Location, &operands);
            self.calls[call.index()] = inlined_at;
        }
        Source { line, column, scope, inlined_at }
    }

    /// Adds the record of a note, before the instruction at `position`. `local` numbers values.
    pub fn record(
        &mut self,
        graph: &Graph,
        debug: &mut BodyDebug,
        (note, position): (Value, usize),
        local: impl Fn(Value) -> Option<u32>,
    ) {
        let Op::Note(Note { kind, subject, expression, piece }) = graph[note].op else { return };
        let operand = graph.operand(note, 0);
        let (operand, offset) = graph.slot_address(operand).unwrap_or((operand, 0));
        let bits = graph.module.types.scalar_bits(graph.ty(operand));
        let value = match (local(operand), graph[operand].op, graph.as_int(operand).zip(bits)) {
            (Some(local), ..) => debug.nodes.push(Kind::Local, &[local.into()]),
            (_, Op::Global(id), _) => debug.nodes.push(Kind::Global, &[id.as_u32().into()]),
            (.., Some((number, bits))) => debug.nodes.push_bits(bits, number),
            _ => NodeId::NULL,
        };
        let (value, expression) = match (kind, offset, piece.bytes) {
            (NoteKind::Address, ..) if value.is_null() => return,
            (_, 0, 0) => (value, expression),
            (NoteKind::Address, ..) | (_, 0, _) => {
                (value, self.expression(graph.module, debug, expression, offset, piece))
            }
            _ => (NodeId::NULL, self.expression(graph.module, debug, expression, 0, piece)),
        };
        let kind = match kind {
            NoteKind::Address => RecordKind::Declare,
            NoteKind::Value => RecordKind::Value,
            NoteKind::Label => RecordKind::Label,
        };
        let inlined_at = self.source(graph, debug, graph[note].origin).inlined_at;
        debug.records.push(Record {
            kind,
            position: position as u32,
            subject,
            value,
            expression,
            inlined_at,
        });
    }

    /// An expression of a piece is empty but for a fragment.
    fn expression(
        &mut self,
        module: &Module,
        debug: &mut BodyDebug,
        base: NodeId,
        offset: u64,
        piece: Piece,
    ) -> NodeId {
        let base = Nodes { module: &module.debug.nodes, function: &debug.nodes }.expression(base);
        self.elements.clear();
        if offset != 0 {
            self.elements.extend([PLUS_CONSTANT, offset]);
        }
        let start = if let [FRAGMENT, start, _] = *base { start } else { 0 };
        match u64::from(piece.bytes) {
            0 => self.elements.extend(base),
            bytes => {
                self.elements.extend([FRAGMENT, start + 8 * u64::from(piece.start), 8 * bytes])
            }
        }
        debug.nodes.push(Kind::Expression, &self.elements)
    }
}
