//! What memory is known to hold.
//!
//! The walk carries a short list of *entries*, each a location with its content. A write removes
//! those that it may touch. A join keeps what all its predecessors have, and a loop's header what
//! nothing in the loop may write. The list is capped, so each access takes constant time.

use std::ops::Range;

use ir::{AliasTag, Align, BinaryOp, CastOp, OpFlags, Type, TypeId};

use super::initializers;
use crate::analysis::alias::{Aliasing, Location};
use crate::analysis::loops::Loops;
use crate::graph::{Block, Effects, Op, Operands, Value, refill};
use crate::rules::Builder;

const MOST_ENTRIES: usize = 24;
/// A join of more edges keeps nothing, and one of more than `MOST_INPUTS` nothing that differs.
const MOST_EDGES: usize = 16;
const MOST_INPUTS: usize = 4;
/// One load becomes PHIs in no more joins than this, one after another.
const DEEPEST_MERGE: u8 = 3;
/// A loop of more nodes is taken to write anything.
const LARGEST_LOOP: usize = 600;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Value(Value),
    /// Each predecessor of the block has a value. A PHI is made if one is asked for.
    Merged {
        block: Block,
        ty: TypeId,
        depth: u8,
    },
    Filled(u8),
    /// The same as another place, which has this alignment.
    Copied(Location, Align),
}

#[derive(Clone, Copy)]
struct Entry {
    place: Location,
    content: Content,
}

#[derive(Default)]
pub struct Memory {
    entries: Vec<Entry>,
    /// For each block that has been visited, the entries at its end, as a range of `pool`.
    ends: Vec<Range<u32>>,
    pool: Vec<Entry>,
    /// Where the entries are in the pool, if they have not changed since.
    saved: Option<Range<u32>>,
}

fn is_same(a: &Location, b: &Location) -> bool {
    (a.base, a.offset, a.bytes) == (b.base, b.offset, b.bytes)
}

impl Memory {
    pub fn begin(&mut self, blocks: usize) {
        refill(&mut self.ends, blocks, 0..0);
        self.pool.clear();
    }

    fn at_end(&self, block: Block) -> &[Entry] {
        let Range { start, end } = self.ends[block.at()];
        &self.pool[start as usize..end as usize]
    }

    pub fn enter(&mut self, b: &Builder, aliasing: &Aliasing, loops: &Loops, block: Block) {
        let mut entries = std::mem::take(&mut self.entries);
        entries.clear();
        let mut earlier =
            b.predecessors(block).filter(|&from| b.flow.rank(from) < b.flow.rank(block));
        let (count, is_reentered) = (b[block].predecessors.len(), b.flow.is_reentered(block));
        let first = earlier.next().filter(|_| count <= MOST_EDGES);
        entries.extend(first.map_or(&[][..], |first| self.at_end(first)));
        self.saved = first
            .filter(|_| count == 1 && !is_reentered)
            .map(|first| self.ends[first.at()].clone());
        for other in earlier {
            let may_merge = !is_reentered && count <= MOST_INPUTS;
            entries.retain_mut(|entry| {
                self.meet(b, entry, other, may_merge.then_some(block)).is_some()
            });
        }
        self.entries = entries;
        if is_reentered && !self.entries.is_empty() {
            self.enter_loop(b, aliasing, loops, block);
        }
    }

    /// Leaves `entry` with what also holds after `other`. It may stand for a PHI of `join`.
    fn meet(
        &self,
        b: &Builder,
        entry: &mut Entry,
        other: Block,
        join: Option<Block>,
    ) -> Option<()> {
        let twin = self.at_end(other).iter().find(|twin| is_same(&twin.place, &entry.place))?;
        if twin.place.tag != entry.place.tag {
            entry.place.tag = AliasTag::NONE;
        }
        if twin.content != entry.content {
            let [first, second] = [entry.content, twin.content].map(|content| match content {
                Content::Value(value) => Some((b.ty(value), 1)),
                Content::Merged { block, ty, depth } => {
                    Some((ty, depth + u8::from(Some(block) != join)))
                }
                _ => None,
            });
            let ((ty, depth), (same, other_depth)) = (first?, second?);
            let depth = Some(depth.max(other_depth))
                .filter(|&depth| ty == same && depth <= DEEPEST_MERGE)?;
            entry.content = Content::Merged { block: join?, ty, depth };
        }
        Some(())
    }

    fn enter_loop(&mut self, b: &Builder, aliasing: &Aliasing, loops: &Loops, header: Block) {
        let is_natural = b
            .predecessors(header)
            .all(|from| b.flow.rank(from) < b.flow.rank(header) || b.flow.dominates(header, from));
        let Some(id) = loops.headed_by(header).filter(|_| is_natural) else {
            return self.entries.clear();
        };
        let nodes = loops.blocks(id).iter().flat_map(|&block| b.nodes_of(block));
        for (count, value) in nodes.filter(|&value| !b[value].op.is_remark()).enumerate() {
            if count == LARGEST_LOOP || self.entries.is_empty() {
                return self.entries.clear();
            }
            self.clobber(b, aliasing, value);
        }
    }

    pub fn leave(&mut self, block: Block) {
        self.ends[block.at()] = self.saved.take().unwrap_or_else(|| {
            self.pool.extend(&self.entries);
            (self.pool.len() - self.entries.len()) as u32..self.pool.len() as u32
        });
    }

    fn add(&mut self, place: Location, content: Content) {
        if place.is_exact() {
            self.entries.retain(|entry| !is_same(&entry.place, &place));
            self.entries.drain(..usize::from(self.entries.len() == MOST_ENTRIES));
            self.entries.push(Entry { place, content });
            self.saved = None;
        }
    }

    /// Forgets what a node may change.
    #[inline]
    pub fn clobber(&mut self, b: &Builder, aliasing: &Aliasing, value: Value) {
        if self.entries.is_empty() || !b[value].op.effects().intersects(Effects::WRITES) {
            return;
        }
        let (written, count) = (aliasing.accessed(b, value), self.entries.len());
        let touches = |place: &Location| match &written {
            Some(written) => aliasing.may_overlap(b, written, place),
            None => aliasing.may_write(b, value, place),
        };
        self.entries.retain(|entry| {
            !touches(&entry.place)
                && !matches!(&entry.content, Content::Copied(from, _) if touches(from))
        });
        if self.entries.len() != count {
            self.saved = None;
        }
    }

    /// The latest entry that holds all of `place`, and how far into it that is.
    fn find(&self, place: &Location) -> Option<(Entry, u64)> {
        self.entries.iter().rev().find_map(|entry| Some((*entry, entry.place.place_of(place)?)))
    }

    fn value_of(&self, b: &mut Builder, entry: Entry) -> Option<Value> {
        let (block, ty) = match entry.content {
            Content::Value(value) => return Some(value),
            Content::Merged { block, ty, .. } => (block, ty),
            _ => return None,
        };
        let edges = 0..b[block].predecessors.len();
        let input = |index: usize| {
            let earlier = self.at_end(b[block].predecessors[index].block);
            self.value_of(b, *earlier.iter().find(|it| is_same(&it.place, &entry.place))?)
        };
        let inputs: Operands = edges.map(input).collect::<Option<_>>()?;
        let known = b[block]
            .phis
            .iter()
            .rev()
            .take(MOST_ENTRIES)
            .find(|&&phi| b[phi].operands == inputs)
            .copied();
        Some(known.unwrap_or_else(|| b.new_phi(block, ty, &inputs)))
    }

    /// What a load gives, if that is known.
    pub fn load(&mut self, b: &mut Builder, aliasing: &Aliasing, load: Value) -> Option<Value> {
        let (ty, Some(mut place)) = (b.ty(load), aliasing.accessed(b, load)) else {
            self.clobber(b, aliasing, load);
            return None;
        };
        if let Some((Entry { content: Content::Copied(from, align), .. }, start)) =
            self.find(&place)
        {
            let outer = std::mem::replace(&mut b.place, load);
            let address = b.offset(from.base, from.offset + start as i64);
            b.place = outer;
            (b[load].op, b[load].operands[0]) = (Op::load(align.at_offset(start)), address);
            place = aliasing.accessed(b, load)?;
        }
        let address = b.operand(load, 0);
        let known = initializers::load(b.graph, b.context, address, ty).or_else(|| {
            match self.find(&place)? {
                (Entry { content: Content::Filled(0), .. }, _) => Some(b.zero(ty)),
                (Entry { content: Content::Filled(byte), .. }, _) => {
                    b.int_bits(ty).filter(|&bits| bits <= 128 && bits % 8 == 0)?;
                    Some(b.int(ty, u128::MAX / 255 * u128::from(byte)))
                }
                (entry, start) => {
                    let value = self.value_of(b, entry)?;
                    part_of(b, value, start, ty)
                }
            }
        });
        let known = known.or_else(|| self.load_either(b, aliasing, load));
        if known.is_none() {
            self.add(place, Content::Value(load));
        }
        known
    }

    /// A load from one of two places becomes a choice of two values, if neither costs an access.
    /// What `std::max` returns would otherwise keep its arguments in memory.
    fn load_either(&mut self, b: &mut Builder, aliasing: &Aliasing, load: Value) -> Option<Value> {
        let ([condition, yes, no], ty) = (b.matching(b.operand(load, 0), Op::Select)?, b.ty(load));
        let bytes = b.stored_bytes(ty);
        let is_free = |&address: &Value| {
            let is_in_slot = b.slot_address(address).is_some_and(|(slot, start)| {
                matches!(b[slot].op, Op::Slot(ty, _) if start.saturating_add(bytes) <= b.module.types.layout(ty).size)
            });
            is_in_slot
                || b[address].op != Op::Select
                    && self.find(&aliasing.location(b, address, bytes, AliasTag::NONE)).is_some()
        };
        [yes, no].iter().all(is_free).then_some(())?;
        let [yes, no] = [yes, no].map(|address| {
            let own = b.insert(load, Op::load(Align::ONE), ty, &[address]);
            self.load(b, aliasing, own).unwrap_or(own)
        });
        Some(b.select(condition, yes, no))
    }

    /// Takes in any other node. Stores, copies and fills that change nothing are removed.
    pub fn write(&mut self, b: &mut Builder, aliasing: &Aliasing, value: Value) -> Option<Value> {
        let place = aliasing.accessed(b, value);
        let content = match (b[value].op, place) {
            (Op::Store(..), Some(place)) => {
                let content = Content::Value(b.operand(value, 1));
                let is_there =
                    |(entry, _): (Entry, _)| entry.content == content && entry.place == place;
                if b.is_undef(b.operand(value, 1)) || self.find(&place).is_some_and(is_there) {
                    return remove(b, value);
                }
                Some(content)
            }
            (Op::Copy { .. } | Op::Fill(_), _) if b.as_u64(b.operand(value, 2)) == Some(0) => {
                return remove(b, value);
            }
            (Op::Copy { .. }, Some(place)) => return self.copy(b, aliasing, value, place),
            (Op::Fill(align), Some(place)) => {
                let byte = b.as_u64(b.operand(value, 1));
                if let Some((ty, byte)) = word_of(b, value).zip(byte) {
                    let operands =
                        [b.operand(value, 0), b.int(ty, u128::MAX / 255 * u128::from(byte))];
                    b.redefine(value, Op::store(align), &operands);
                    b[value].flags = OpFlags::RAW_BYTES;
                    return self.write(b, aliasing, value);
                }
                byte.map(|byte| Content::Filled(byte as u8)).filter(|_| place.is_exact())
            }
            _ => None,
        };
        self.clobber(b, aliasing, value);
        self.add(place?, content?);
        None
    }

    fn copy(
        &mut self,
        b: &mut Builder,
        aliasing: &Aliasing,
        copy: Value,
        place: Location,
    ) -> Option<Value> {
        let (Op::Copy { to, from: mut align, may_overlap }, [target, source, bytes]) =
            (b[copy].op, b.operands(copy))
        else {
            return None;
        };
        if let Some(ty) = word_of(b, copy) {
            let load = b.insert(copy, Op::load(align), ty, &[source]);
            b[load].flags = OpFlags::RAW_BYTES;
            let value = self.load(b, aliasing, load).unwrap_or(load);
            b.redefine(copy, Op::store(to), &[target, value]);
            b[copy].flags = OpFlags::RAW_BYTES;
            return self.write(b, aliasing, copy);
        }
        let mut from = aliasing.copied(b, copy);
        match self.find(&from) {
            _ if source == target => return remove(b, copy),
            Some((Entry { content: Content::Filled(byte), .. }, _)) => {
                let byte = b.int(TypeId::I8, byte.into());
                b.redefine(copy, Op::Fill(to), &[target, byte, bytes]);
                return self.write(b, aliasing, copy);
            }
            Some((Entry { content: Content::Copied(first, first_align), .. }, start)) => {
                let earlier =
                    Location { offset: first.offset + start as i64, bytes: from.bytes, ..first };
                if is_same(&earlier, &place) {
                    return remove(b, copy);
                } else if !aliasing.may_overlap(b, &earlier, &place) {
                    b.context.spend("copy from the original");
                    b[copy].operands[1] = b.offset(earlier.base, earlier.offset);
                    (from, align) = (earlier, first_align.at_offset(start));
                }
            }
            _ => {}
        }
        let overlaps = aliasing.may_overlap(b, &from, &place);
        b[copy].op = Op::Copy { to, from: align, may_overlap: may_overlap && overlaps };
        self.clobber(b, aliasing, copy);
        // To read the original instead only pays if the copy may then go.
        if from.is_exact() && matches!(b[place.base].op, Op::Slot(..)) && !(may_overlap && overlaps)
        {
            self.add(place, Content::Copied(from, align));
        }
        None
    }
}

fn remove(b: &mut Builder, value: Value) -> Option<Value> {
    b.context.spend("remove a write");
    b.remove(value);
    None
}

/// The integer that a copy or fill is as long as, if one register holds that.
fn word_of(b: &Builder, value: Value) -> Option<TypeId> {
    let bytes = b
        .as_u64(b.operand(value, 2))
        .filter(|it| it.is_power_of_two() && *it <= u64::from(b.word_bits() / 8))?;
    Some(b.int_type(8 * bytes as u32))
}

/// The value of type `ty` that starts `start` bytes into `whole`.
fn part_of(b: &mut Builder, mut whole: Value, start: u64, ty: TypeId) -> Option<Value> {
    let from = b.ty(whole);
    if from == ty {
        return Some(whole);
    }
    let ([whole_bytes, bytes], types) = ([from, ty].map(|it| b.stored_bytes(it)), &b.module.types);
    let is_scalar = |it: TypeId| match types[it] {
        Type::Int(bits) => bits % 8 == 0,
        Type::Float(_) => !b.context.program.target.loads_quiet_floats,
        _ => it == TypeId::PTR,
    };
    if !is_scalar(from) || !is_scalar(ty) || whole_bytes > 8 {
        return None;
    }
    let [wide, narrow] = [whole_bytes, bytes].map(|it| b.int_type(8 * it as u32));
    if from != wide {
        whole = b.make(
            Op::Cast(if from == TypeId::PTR { CastOp::PtrToInt } else { CastOp::Bitcast }),
            wide,
            &[whole],
        );
    }
    let shifted = b.by(BinaryOp::LShr, whole, b.shift_of(whole_bytes, start, bytes).into());
    let part = b.resize(CastOp::ZExt, shifted, narrow);
    Some(b.make(
        Op::Cast(if ty == TypeId::PTR { CastOp::IntToPtr } else { CastOp::Bitcast }),
        ty,
        &[part],
    ))
}
