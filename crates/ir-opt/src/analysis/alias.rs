//! Which accesses can touch the same memory.
//!
//! Each pointer has a *source*: the value that it is derived from by offsets, PHIs and selects. An
//! *object* is a source whose memory no other object reaches: a slot, a variable, a `noalias`
//! parameter or a fresh allocation. An object is *private* if its address is never captured, so
//! that only pointers with that source reach it.

use cranelift_entity::EntityRef;
use ir::{AliasTag, GlobalKind, OpFlags, Type};

use super::flow::Flow;
use crate::graph::{Effects, Graph, Op, Value, is_plain, refill};

/// A run of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub base: Value,
    pub offset: i64,
    /// [`Location::ANY_BYTES`] stands for any run that the base reaches, before it or after.
    pub bytes: u32,
    pub tag: AliasTag,
    /// If it is not known, the location may be any.
    pub source: Option<Value>,
}

impl Location {
    pub const ANY_BYTES: u32 = u32::MAX;

    pub fn is_exact(&self) -> bool {
        self.bytes != Self::ANY_BYTES
    }

    /// Where `inner` starts in this, if all of it lies here.
    #[inline]
    pub fn place_of(&self, inner: &Self) -> Option<u64> {
        let start = inner.offset.wrapping_sub(self.offset) as u64;
        let room = self.bytes.checked_sub(inner.bytes)?;
        (self.base == inner.base && self.is_exact() && start <= room.into()).then_some(start)
    }
}

#[derive(Default)]
pub struct Aliasing {
    /// For each node that there was at the latest update.
    sources: Vec<Value>,
    is_captured: Vec<bool>,
    /// The PHIs that have been found to have several sources.
    is_mixed: Vec<bool>,
    /// Nothing is private in a function that returns twice.
    is_exposed: bool,
}

impl Aliasing {
    pub fn update(&mut self, graph: &Graph, flow: &Flow, is_exposed: bool) {
        const HOPEFUL_ROUNDS: usize = 2;
        self.is_exposed = is_exposed;
        refill(&mut self.is_mixed, graph.nodes.len(), false);
        for round in 0.. {
            self.find_sources(graph, flow, round < HOPEFUL_ROUNDS);
            if self.check_phis(graph, flow) {
                break;
            }
        }
    }

    /// Hopes that retreating edges bring no other source, if `is_hopeful`.
    fn find_sources(&mut self, graph: &Graph, flow: &Flow, is_hopeful: bool) {
        self.sources.clear();
        self.sources.extend(graph.nodes.keys());
        refill(&mut self.is_captured, graph.nodes.len(), false);
        for &block in &flow.order {
            for &phi in graph[block].phis.iter().filter(|&&phi| is_pointer(graph, phi)) {
                let inputs = graph.predecessors(block).zip(&graph[phi].operands);
                let forward = inputs.filter(|input| flow.rank(input.0) < flow.rank(block));
                let mut sources = forward.map(|input| self.known_source(graph, *input.1));
                if let Some(first) = sources.next()
                    && sources.all(|source| source == first)
                    && !self.is_mixed[phi.index()]
                    && (is_hopeful || !flow.is_reentered(block))
                {
                    self.sources[phi.index()] = first;
                }
            }
            graph.nodes_of(block).for_each(|value| self.follow(graph, value));
        }
    }

    #[inline]
    fn follow(&mut self, graph: &Graph, value: Value) {
        let node = &graph[value];
        let source = |index| self.known_source(graph, node.operands[index]);
        let captured = match node.op {
            Op::Offset => return self.sources[value.index()] = source(0),
            Op::Select if is_pointer(graph, value) && source(1) == source(2) => {
                return self.sources[value.index()] = source(1);
            }
            Op::Load(access, _) if !access.volatile => return,
            Op::Store(access, _) if !access.volatile => &node.operands[1..],
            Op::Compare(_) | Op::Binary(_) | Op::Copy { .. } | Op::Fill(_) => return,
            Op::LifeStart | Op::LifeEnd | Op::Within | Op::Note(_) => return,
            Op::Call(call) | Op::Invoke(call) => {
                for (index, &argument) in node.operands[1..].iter().enumerate() {
                    if call.summary.may_capture(index) {
                        self.capture(graph, argument);
                    }
                }
                &node.operands[..1]
            }
            _ => &node.operands[..],
        };
        captured.iter().for_each(|&operand| self.capture(graph, operand));
    }

    /// Says whether each PHI that was given a source has only that.
    fn check_phis(&mut self, graph: &Graph, flow: &Flow) -> bool {
        let mut holds = true;
        for &block in &flow.order {
            for &phi in graph[block].phis.iter().filter(|&&phi| is_pointer(graph, phi)) {
                let (source, inputs) = (self.sources[phi.index()], &graph[phi].operands);
                if source == phi {
                    inputs.iter().for_each(|&input| self.capture(graph, input));
                } else if inputs.iter().any(|&input| self.known_source(graph, input) != source) {
                    (self.is_mixed[phi.index()], holds) = (true, false);
                }
            }
        }
        holds
    }

    #[inline]
    fn capture(&mut self, graph: &Graph, pointer: Value) {
        let source = self.known_source(graph, pointer);
        self.is_captured[source.index()] = true;
    }

    #[inline]
    fn known_source(&self, graph: &Graph, pointer: Value) -> Value {
        let mut source = self.sources[graph.resolve(pointer).index()];
        while matches!(graph[source].op, Op::Offset) && graph[source].block().is_none() {
            source = graph[source].operands[0];
        }
        source
    }

    /// The source of any pointer, even one that is newer than the analysis.
    #[inline]
    pub fn source(&self, graph: &Graph, pointer: Value) -> Option<Value> {
        const DEEPEST: usize = 8;
        let mut pointer = graph.resolve(pointer);
        for _ in 0..DEEPEST {
            match graph[pointer].op {
                _ if pointer.index() < self.sources.len() => {
                    let source = self.known_source(graph, pointer);
                    // What a source has been replaced with may be derived from another.
                    if !matches!(graph[source].op, Op::Alias | Op::Offset) {
                        return Some(source);
                    }
                    pointer = graph.resolve(source);
                    if matches!(graph[pointer].op, Op::Offset) {
                        pointer = graph.operand(pointer, 0);
                    }
                }
                Op::Offset => pointer = graph.operand(pointer, 0),
                Op::Phi | Op::Select => return None,
                _ => return Some(pointer),
            }
        }
        None
    }

    pub fn is_captured(&self, source: Value) -> bool {
        self.is_exposed || self.is_captured.get(source.index()) != Some(&false)
    }

    #[inline]
    pub fn is_private(&self, graph: &Graph, source: Value) -> bool {
        is_own_object(graph, source) && !self.is_captured(source)
    }

    #[inline]
    pub fn location(&self, graph: &Graph, pointer: Value, bytes: u64, tag: AliasTag) -> Location {
        const FURTHEST: u64 = 1 << 30;
        let (base, offset) = graph.base_and_offset(graph.resolve(pointer));
        // Distances between offsets must not wrap around, even with addresses of 32 bits.
        let is_near = bytes < FURTHEST && offset.unsigned_abs() < FURTHEST;
        let bytes = if is_near { bytes as u32 } else { Location::ANY_BYTES };
        Location { base, offset, bytes, tag, source: self.source(graph, base) }
    }

    pub fn anywhere_from(&self, graph: &Graph, pointer: Value) -> Location {
        self.location(graph, pointer, u64::MAX, AliasTag::NONE)
    }

    /// What a load reads, or what another access of one place writes.
    #[inline]
    pub fn accessed(&self, graph: &Graph, value: Value) -> Option<Location> {
        let (bytes, tag) = match graph[value].op {
            Op::Load(access, tag) if is_plain(access) => (graph.stored_bytes(graph.ty(value)), tag),
            Op::Store(access, tag) if is_plain(access) => {
                (graph.stored_bytes(graph.ty(graph[value].operands[1])), tag)
            }
            Op::Copy { .. } | Op::Fill(_) => (length(graph, value), AliasTag::NONE),
            Op::LifeStart | Op::LifeEnd => (u64::MAX, AliasTag::NONE),
            _ => return None,
        };
        Some(self.location(graph, graph[value].operands[0], bytes, tag))
    }

    /// What a copy reads.
    pub fn copied(&self, graph: &Graph, copy: Value) -> Location {
        self.location(graph, graph[copy].operands[1], length(graph, copy), AliasTag::NONE)
    }

    #[inline]
    pub fn may_overlap(&self, graph: &Graph, a: &Location, b: &Location) -> bool {
        if a.base == b.base {
            let is_before = |a: &Location, b: &Location| a.offset + i64::from(a.bytes) <= b.offset;
            return !(a.is_exact() && b.is_exact() && (is_before(a, b) || is_before(b, a)));
        }
        if let (Some(first), Some(second)) = (a.source, b.source)
            && first != second
            && (self.excludes(graph, first, second) || self.excludes(graph, second, first))
        {
            return false;
        }
        graph.module.alias_tags.may_alias(a.tag, b.tag)
    }

    /// Whether `object` is one, and a pointer from the source `other` cannot reach it.
    #[inline]
    fn excludes(&self, graph: &Graph, object: Value, other: Value) -> bool {
        if is_own_object(graph, object) {
            !self.is_captured(object)
                || matches!(graph[other].op, Op::Param(_) | Op::Global(_))
                || is_own_object(graph, other)
        } else {
            is_variable(graph, object) && is_variable(graph, other)
        }
    }

    /// Whether a node may write any byte of `location`.
    pub fn may_write(&self, graph: &Graph, value: Value, location: &Location) -> bool {
        let effects = graph[value].op.effects();
        effects.intersects(Effects::WRITES)
            && match self.accessed(graph, value) {
                Some(written) => self.may_overlap(graph, &written, location),
                None => self.call_reaches(graph, value, location, Effects::WRITES),
            }
    }

    /// Whether a node may read any byte of `location`.
    pub fn may_read(&self, graph: &Graph, value: Value, location: &Location) -> bool {
        graph[value].op.effects().intersects(Effects::READS)
            && match (graph[value].op, self.accessed(graph, value)) {
                (Op::Copy { .. }, _) => {
                    self.may_overlap(graph, &self.copied(graph, value), location)
                }
                (_, Some(read)) => self.may_overlap(graph, &read, location),
                (_, None) => self.call_reaches(graph, value, location, Effects::READS),
            }
    }

    /// The same for a call, or an access that is atomic or volatile.
    fn call_reaches(&self, graph: &Graph, value: Value, location: &Location, way: Effects) -> bool {
        let node = &graph[value];
        let effects = node.op.effects() & way;
        if effects.intersects(Effects::READS_OTHER | Effects::WRITES_OTHER)
            && location.source.is_none_or(|source| !self.is_private(graph, source))
        {
            return true;
        }
        let arguments = &node.operands[usize::from(node.op.call().is_some())..];
        let is_used = |index| match node.op.call() {
            Some(call) if way == Effects::WRITES => call.summary.may_write(index),
            _ => effects.intersects(Effects::READS_ARGUMENTS | Effects::WRITES_ARGUMENTS),
        };
        arguments.iter().enumerate().any(|(index, &argument)| match graph.type_of(argument) {
            _ if !is_used(index) => false,
            Type::Pointer { .. } => {
                self.may_overlap(graph, &self.anywhere_from(graph, argument), location)
            }
            Type::Int(_) | Type::Float(_) | Type::Metadata => false,
            // Whatever pointers it holds have been captured.
            _ => location.source.is_none_or(|source| !self.is_private(graph, source)),
        })
    }
}

fn length(graph: &Graph, copy: Value) -> u64 {
    graph.as_u64(graph.operand(copy, 2)).unwrap_or(u64::MAX)
}

#[inline]
pub fn is_pointer(graph: &Graph, value: Value) -> bool {
    matches!(graph.type_of(value), Type::Pointer { .. })
}

/// Whether it is an object that nothing outside the function reaches unless it is told of it.
#[inline]
fn is_own_object(graph: &Graph, source: Value) -> bool {
    matches!(graph[source].op, Op::Slot(..) | Op::Alloca { .. })
        || graph[source].flags.contains(OpFlags::NO_ALIAS)
}

fn is_variable(graph: &Graph, source: Value) -> bool {
    matches!(graph[source].op, Op::Global(id)
        if matches!(graph.module.globals[id].kind, GlobalKind::Variable { .. }))
}
