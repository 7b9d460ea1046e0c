//! Decides which slots go, and cuts each into pieces.
//!
//! A *slice* is the bytes and the type of a load or store. A slot is cut at the ends of its slices
//! and copies, but not inside a pointer, a float or a whole vector, and inside an integer only where
//! another slice starts. A copy between slots gives each the other's slices. Bytes that only a copy
//! reads are cut into words, and bytes that nothing reads get no piece.
//!
//! ```text
//! slices   |---------- i64 ----------|            the struct is returned as one integer
//!          |--- i32 ----|- i8 -|
//! pieces   |--- i32 ----|- i8 -|-i24-|
//! ```

use std::ops::Range;

use cranelift_entity::EntityRef;
use ir::{OpFlags, Type, TypeId};

use crate::graph::{Block, Graph, Op, Value, is_plain, refill};
use crate::unit::Unit;

/// A slot stays if a copy or fill would become more accesses than this,
const MOST_PIECES: usize = 48;
/// or if it has more bytes than this that are only copied, which wide moves do better.
const MOST_COPIED_BYTES: u64 = 64;
/// A piece that is no vector has at most this many bytes.
const WIDEST_INTEGER: u64 = 16;

/// Some bytes of a slot.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    slot: u32,
    pub start: u64,
    pub end: u64,
}

impl Span {
    pub fn bytes(self) -> u64 {
        self.end - self.start
    }

    pub fn part(self, offset: u64, bytes: u64) -> Self {
        Self { start: self.start + offset, end: self.start + offset + bytes, ..self }
    }

    pub fn shared_with(self, other: Self) -> Self {
        Self { start: self.start.max(other.start), end: self.end.min(other.end), ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Slice {
    pub span: Span,
    pub ty: TypeId,
    /// It is part of a copy that has been opened, and its type means little.
    is_raw: bool,
}

#[derive(Default)]
struct Slot {
    bytes: u64,
    stays: bool,
    slices: Vec<Slice>,
    /// The ends of copies and fills.
    ends: Vec<u64>,
    /// From the first byte that a copy reads, to the last.
    copied: Option<Range<u64>>,
    pieces: Range<usize>,
}

#[derive(Default)]
pub struct Plan {
    /// For each node that is a slot, one more than its index.
    numbers: Vec<u32>,
    /// Those from `count` on only keep their memory.
    slots: Vec<Slot>,
    count: usize,
    /// Those between two slots.
    copies: Vec<[Span; 2]>,
    /// The nodes that name a slot, in order.
    pub users: Vec<(Block, Value)>,
    pub pieces: Vec<Slice>,
    /// A place, how many more firm slices and integers cover the next byte than the one before, and
    /// whether a slice starts there.
    events: Vec<(u64, i32, i32, bool)>,
}

/// Whether a value of this type can be turned into an integer and back.
fn has_bytes(graph: &Graph, ty: TypeId) -> bool {
    match graph.module.types[ty] {
        Type::Int(_) | Type::Float(_) | Type::Pointer { address_space: 0 } => true,
        Type::Vector { element, .. } => {
            matches!(graph.module.types[element], Type::Int(8 | 16 | 32 | 64) | Type::Float(_))
        }
        _ => false,
    }
}

impl Plan {
    /// Says whether any slot goes.
    pub fn make(&mut self, Unit { graph, flow, context, .. }: &Unit) -> bool {
        refill(&mut self.numbers, graph.nodes.len(), 0);
        self.count = 0;
        self.copies.clear();
        self.users.clear();
        self.pieces.clear();
        for &block in &flow.order {
            graph.all_of(block).for_each(|user| self.survey(graph, block, user));
        }
        self.slots[..self.count].iter_mut().for_each(Slot::sort);
        self.share_slices();
        let mut any_goes = false;
        for index in 0..self.count {
            if !self.slots[index].stays {
                let first = self.pieces.len();
                let goes = self.cut(graph, index, context.program.target.loads_quiet_floats)
                    && context.allow("promote a slot");
                self.pieces.truncate(if goes { self.pieces.len() } else { first });
                (self.slots[index].stays, self.slots[index].pieces) =
                    (!goes, first..self.pieces.len());
                any_goes |= goes;
            }
        }
        any_goes
    }

    fn number(&mut self, graph: &Graph, slot: Value) -> u32 {
        if let (0, Op::Slot(ty, _)) = (self.numbers[slot.index()], graph[slot].op) {
            self.count += 1;
            self.numbers[slot.index()] = self.count as u32;
            self.slots.resize_with(self.slots.len().max(self.count), Slot::default);
            let new = &mut self.slots[self.count - 1];
            (new.bytes, new.stays, new.copied) = (graph.module.types.layout(ty).size, false, None);
            new.slices.clear();
            new.ends.clear();
        }
        self.numbers[slot.index()] - 1
    }

    #[inline]
    fn survey(&mut self, graph: &Graph, block: Block, user: Value) {
        let node = &graph[user];
        let mut target = None;
        for (index, &operand) in node.operands.iter().enumerate() {
            let Some((slot, start)) = graph.slot_address(graph.resolve(operand)) else { continue };
            if self.users.last() != Some(&(block, user)) {
                self.users.push((block, user));
            }
            if matches!(node.op, Op::Note(_) | Op::Within) {
                continue;
            }
            let length = || graph.as_u64(graph.operand(user, 2));
            let (ty, bytes) = match (node.op, index) {
                (Op::Load(access, _), 0) if is_plain(access) => (Some(node.ty), None),
                (Op::Store(access, _), 0) if is_plain(access) => {
                    (Some(graph.ty(node.operands[1])), None)
                }
                (Op::Copy { .. }, _) => (None, length()),
                (Op::Fill(_), _) => (None, graph.as_u64(graph.operand(user, 1)).and(length())),
                (Op::LifeStart | Op::LifeEnd, _) => (None, Some(0)),
                _ => (None, None),
            };
            let bytes =
                ty.filter(|&ty| has_bytes(graph, ty)).map(|ty| graph.stored_bytes(ty)).or(bytes);
            let number = self.number(graph, slot);
            let slot = &mut self.slots[number as usize];
            let Some(end) =
                bytes.and_then(|it| start.checked_add(it)).filter(|&end| end <= slot.bytes)
            else {
                slot.stays = true;
                continue;
            };
            let span = Span { slot: number, start, end };
            match ty {
                _ if slot.stays || start == end => {}
                Some(ty) => {
                    let slice = Slice { span, ty, is_raw: node.flags.contains(OpFlags::RAW_BYTES) };
                    if slot.slices.last() != Some(&slice) {
                        slot.slices.push(slice);
                    }
                }
                None => {
                    slot.ends.extend([start, end]);
                    if index == 1 {
                        let old = slot.copied.clone().unwrap_or(start..end);
                        slot.copied = Some(old.start.min(start)..old.end.max(end));
                    }
                    self.copies.extend(target.replace(span).map(|to| [to, span]));
                }
            }
        }
    }

    /// One pass each way carries slices along a chain of copies.
    fn share_slices(&mut self) {
        let mut moved = Vec::new();
        let forward = self.copies.iter().map(|&[to, from]| (from, to));
        for (from, to) in forward.chain(self.copies.iter().rev().map(|&[to, from]| (to, from))) {
            let [source, target] = [from, to].map(|span| &self.slots[span.slot as usize]);
            if source.stays
                || target.stays
                || source.slices.len().max(target.slices.len()) > 2 * MOST_PIECES
            {
                continue;
            }
            let inside = source.slices.iter().filter(|it| it.span.shared_with(from) == it.span);
            moved.extend(inside.map(|&it| Slice {
                span: to.part(it.span.start - from.start, it.span.bytes()),
                ..it
            }));
            let target = &mut self.slots[to.slot as usize];
            target.slices.append(&mut moved);
            target.sort();
        }
    }

    /// Adds the pieces of a slot, and says whether they will do.
    fn cut(&mut self, graph: &Graph, index: usize, loads_quiet_floats: bool) -> bool {
        let (slot, first) = (&self.slots[index], self.pieces.len());
        if let ([only], []) = (&slot.slices[..], &slot.ends[..]) {
            self.pieces.push(*only);
            return true;
        }
        self.events.clear();
        for &Slice { span, ty, is_raw } in &slot.slices {
            let is_firm = match graph.module.types[ty] {
                Type::Int(_) => false,
                Type::Vector { .. } => span.bytes() >= 16,
                _ => true,
            };
            let (firm, soft) = (i32::from(is_firm), i32::from(!is_firm));
            self.events
                .extend([(span.start, firm, soft, !is_raw), (span.end, -firm, -soft, false)]);
        }
        self.events.extend(slot.ends.iter().map(|&end| (end, 0, 0, false)));
        self.events.sort_unstable_by_key(|event| event.0);
        let (mut start, mut firm, mut soft, mut copied_bytes, mut slices) =
            (0, 0, 0, 0, &slot.slices[..]);
        for events in self.events.chunk_by(|a, b| a.0 == b.0) {
            let (end, was_covered) = (events[0].0, firm + soft > 0);
            let ending =
                |(firm, soft), it: &(u64, i32, i32, bool)| (firm + it.1.min(0), soft + it.2.min(0));
            let (firm_across, soft_across) = events.iter().fold((firm, soft), ending);
            (firm, soft) =
                events.iter().fold((firm, soft), |sums, it| (sums.0 + it.1, sums.1 + it.2));
            let is_too_long = end - start >= WIDEST_INTEGER / 2;
            if firm_across > 0 || soft_across > 0 && !is_too_long && !events.iter().any(|it| it.3) {
                continue;
            }
            let span = Span { slot: index as u32, start: std::mem::replace(&mut start, end), end };
            if was_covered {
                let own;
                (own, slices) = slices.split_at(slices.partition_point(|it| it.span.start < end));
                let keeps_bits = loads_quiet_floats && !slot.ends.is_empty();
                let Some(ty) = piece_type(graph, span, own, keeps_bits) else { return false };
                self.pieces.push(Slice { span, ty, is_raw: false });
            } else if let Some(copied) = &slot.copied {
                let mut at = span.start.max(copied.start);
                let end = span.end.min(copied.end).max(at);
                copied_bytes += end - at;
                while at < end && copied_bytes <= MOST_COPIED_BYTES {
                    let widest = u64::from(graph.word_bits() / 8).min(end - at);
                    let bytes = 1 << widest.ilog2().min(at.trailing_zeros());
                    let ty = graph.int_type(8 * bytes as u32);
                    self.pieces.push(Slice {
                        span: Span { start: at, end: at + bytes, ..span },
                        ty,
                        is_raw: true,
                    });
                    at += bytes;
                }
            }
        }
        copied_bytes <= MOST_COPIED_BYTES
            && (slot.ends.is_empty() || self.pieces.len() - first <= MOST_PIECES)
    }

    /// Up to `bytes` at `address`, if that is in a slot that goes.
    pub fn span(&self, graph: &Graph, address: Value, bytes: u64) -> Option<Span> {
        let (slot, start) = graph.slot_address(address)?;
        let slot = self.numbers.get(slot.index())?.checked_sub(1)?;
        let end = start.saturating_add(bytes).min(self.slots[slot as usize].bytes).max(start);
        (!self.slots[slot as usize].stays).then_some(Span { slot, start, end })
    }

    /// The indices of the pieces that hold any of a span.
    pub fn pieces_in(&self, span: Span) -> Range<usize> {
        let own = self.slots[span.slot as usize].pieces.clone();
        let before = |test: &dyn Fn(Span) -> bool| {
            own.start + self.pieces[own.clone()].partition_point(|it| test(it.span))
        };
        let first = before(&|piece| piece.end <= span.start);
        first..if span.bytes() == 0 { first } else { before(&|piece| piece.start < span.end) }
    }

    /// What each piece holds of a span, with a type for that.
    pub fn parts(&self, graph: &Graph, span: Span) -> Vec<(Span, TypeId)> {
        let part = |piece: &Slice| match piece.span.shared_with(span) {
            whole
                if whole == piece.span && graph.leaf_bits(piece.ty) == Some(8 * whole.bytes()) =>
            {
                (whole, piece.ty)
            }
            part => (part, graph.int_type(8 * part.bytes() as u32)),
        };
        self.pieces[self.pieces_in(span)].iter().map(part).collect()
    }
}

impl Slot {
    /// Types are not compared, as their numbers differ from run to run.
    fn sort(&mut self) {
        self.slices.sort_by_key(|slice| slice.span);
        self.slices.dedup();
    }
}

/// `slices` are those that start in the piece. With `keeps_bits`, a float's type will not do.
fn piece_type(graph: &Graph, span: Span, slices: &[Slice], keeps_bits: bool) -> Option<TypeId> {
    let types = &graph.module.types;
    let exact = || slices.iter().filter(|slice| slice.span == span);
    let is_typed = exact().any(|slice| !slice.is_raw);
    let mut stated = exact().filter(|slice| !(is_typed && slice.is_raw)).map(|slice| slice.ty);
    let is_rich = |ty: &TypeId| matches!(types[*ty], Type::Vector { .. } | Type::Pointer { .. });
    let is_whole = |ty: TypeId| graph.leaf_bits(ty) == Some(8 * span.bytes());
    let is_copied =
        keeps_bits || slices.iter().any(|slice| slice.is_raw) && graph.word_bits() == 32;
    let rich = stated.clone().find(is_rich);
    let common = stated.next().filter(|&first| stated.all(|ty| ty == first));
    let common = common.filter(|&ty| match types[ty] {
        Type::Float(_) => !is_copied && slices.iter().all(|slice| slice.span == span),
        _ => is_whole(ty),
    });
    rich.or(common).or_else(|| {
        (span.bytes() <= WIDEST_INTEGER).then(|| graph.int_type(8 * span.bytes() as u32))
    })
}
