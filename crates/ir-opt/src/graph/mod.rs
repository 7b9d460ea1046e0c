//! A function as the optimiser holds it: nodes in one array, linked into blocks.
//!
//! There are no use lists. To replace a node is to make it an [`Op::Alias`] of another, and each
//! reader of an operand [resolves](Code::resolve) it. A sweep removes the aliases, and counts the
//! uses. Equal constants are one node, so operands are equal if their ids are.
//!
//! Each block has its PHIs apart, and its other nodes in a list that ends with the terminator.

mod build;
mod constants;
mod copy;
mod cost;
mod debug;
mod edges;
mod op;
mod patterns;

use std::ops::{Deref, DerefMut, Index, IndexMut};
use std::sync::Arc;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, Keys, PrimaryMap, entity_impl};
use ir::debug::NodeId;
use ir::metadata::Heading;
use ir::{Module, OpFlags, Type, TypeId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use constants::{mask, signed};
pub use copy::{Copier, Placement};
pub use debug::{Origin, OriginId};
pub use op::*;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "v");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "b");

impl Block {
    /// Nothing leads to it.
    pub const ENTRY: Self = Self(0);
}

pub type Operands = SmallVec<[Value; 4]>;

#[derive(Debug)]
pub struct Node {
    pub op: Op,
    pub operands: Operands,
    pub ty: TypeId,
    pub flags: OpFlags,
    pub origin: OriginId,
    /// Empty if it floats, or has been removed.
    block: PackedOption<Block>,
    previous: PackedOption<Value>,
    next: PackedOption<Value>,
}

impl Node {
    #[inline]
    pub fn block(&self) -> Option<Block> {
        self.block.expand()
    }
}

#[derive(Debug, Default)]
pub struct BlockData {
    pub phis: SmallVec<[Value; 4]>,
    pub predecessors: SmallVec<[Edge; 2]>,
    pub successors: SmallVec<[Edge; 2]>,
    first: PackedOption<Value>,
    last: PackedOption<Value>,
    /// If its address may be taken, its number in the input. It is then never merged or copied.
    pub pinned: Option<ir::BlockId>,
}

/// A function, without the tables that only editing needs.
#[derive(Debug, Default)]
pub struct Code {
    pub nodes: PrimaryMap<Value, Node>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub params: Vec<Value>,
    pub blobs: Vec<Arc<Blob>>,
    pub origins: PrimaryMap<OriginId, Origin>,
    pub subprogram: NodeId,
    /// A constant of the module.
    pub personality: Option<ir::Value>,
    pub heading: Heading,
    /// It changes whenever an edge does.
    edition: u64,
}

/// A function that is being edited.
pub struct Graph<'m> {
    code: Code,
    pub module: &'m Module<'m>,
    /// The integer type that is as wide as a pointer.
    pub word: TypeId,
    constants: FxHashMap<(Op, TypeId, Operands), Value>,
    numbers: FxHashMap<(u64, TypeId), Value>,
    wide_numbers: FxHashMap<(Box<[u64]>, TypeId), Value>,
}

impl Deref for Graph<'_> {
    type Target = Code;

    #[inline]
    fn deref(&self) -> &Code {
        &self.code
    }
}

impl DerefMut for Graph<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Code {
        &mut self.code
    }
}

macro_rules! index_by {
    ($id:ty, $field:ident, $item:ty) => {
        impl Index<$id> for Code {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$field[id]
            }
        }

        impl IndexMut<$id> for Code {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id]
            }
        }
    };
}
index_by!(Value, nodes, Node);
index_by!(Block, blocks, BlockData);

/// A walk through a block, during which the latest node may be removed or moved, and others may be
/// put before it.
pub struct Cursor(Option<Value>);

impl Cursor {
    #[inline]
    pub fn next(&mut self, code: &Code) -> Option<Value> {
        let value = self.0?;
        self.0 = code.after(value);
        Some(value)
    }
}

/// Makes a side table as long as `len`, and fills it.
pub fn refill<T: Clone>(table: &mut Vec<T>, len: usize, blank: T) {
    table.clear();
    table.resize(len, blank);
}

/// Clearing costs as much as a map is large, which a small function must not pay for.
pub fn empty<K: Eq + std::hash::Hash, V>(map: &mut FxHashMap<K, V>) {
    let used = map.len();
    map.clear();
    if map.capacity() > 256.max(8 * used) {
        map.shrink_to(2 * used);
    }
}

impl Code {
    pub fn all_blocks(&self) -> Keys<Block> {
        self.blocks.keys()
    }

    pub fn edition(&self) -> u64 {
        self.edition
    }

    #[inline]
    pub fn ty(&self, value: Value) -> TypeId {
        self[value].ty
    }

    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while matches!(self[value].op, Op::Alias) {
            value = self[value].operands[0];
        }
        value
    }

    #[inline]
    pub fn operand(&self, value: Value, index: usize) -> Value {
        self.resolve(self[value].operands[index])
    }

    /// The first `N` operands.
    #[inline]
    pub fn operands<const N: usize>(&self, value: Value) -> [Value; N] {
        std::array::from_fn(|index| self.operand(value, index))
    }

    /// Rewrites the operands of a node without their aliases. Chains of those are cut short.
    #[inline]
    pub fn resolve_operands(&mut self, value: Value) {
        for index in 0..self[value].operands.len() {
            let operand = self[value].operands[index];
            if matches!(self[operand].op, Op::Alias) {
                self[value].operands[index] = self.shorten(operand);
            }
        }
    }

    fn shorten(&mut self, mut alias: Value) -> Value {
        let end = self.resolve(alias);
        while alias != end {
            alias = std::mem::replace(&mut self[alias].operands[0], end);
        }
        end
    }

    #[inline]
    pub fn first(&self, block: Block) -> Option<Value> {
        self[block].first.expand()
    }

    #[inline]
    pub fn after(&self, value: Value) -> Option<Value> {
        self[value].next.expand()
    }

    #[inline]
    pub fn before(&self, value: Value) -> Option<Value> {
        self[value].previous.expand()
    }

    #[inline]
    pub fn terminator(&self, block: Block) -> Value {
        self[block].last.unwrap()
    }

    #[inline]
    pub fn cursor(&self, block: Block) -> Cursor {
        Cursor(self.first(block))
    }

    /// A block's nodes, but not its PHIs.
    #[inline]
    pub fn nodes_of(&self, block: Block) -> impl Iterator<Item = Value> + Clone {
        std::iter::successors(self.first(block), |&value| self.after(value))
    }

    /// A block's PHIs, and then its nodes.
    #[inline]
    pub fn all_of(&self, block: Block) -> impl Iterator<Item = Value> + Clone {
        self[block].phis.iter().copied().chain(self.nodes_of(block))
    }

    /// A block's nodes, without remarks and the terminator.
    pub fn work_of(&self, block: Block) -> impl Iterator<Item = Value> + Clone {
        let is_work = |&value: &Value| !self[value].op.is_remark() && self.after(value).is_some();
        self.nodes_of(block).filter(is_work)
    }

    /// The first node before which others may be put.
    pub fn start(&self, block: Block) -> Value {
        let first = self[block].first.unwrap();
        match self[first].op {
            Op::LandingPad(_) => self[first].next.unwrap(),
            _ => first,
        }
    }

    pub fn new_block(&mut self) -> Block {
        self.edition += 1;
        self.blocks.push(BlockData::default())
    }

    /// A node that is in no block yet.
    #[inline]
    pub fn create(&mut self, op: Op, ty: TypeId, operands: &[Value], origin: OriginId) -> Value {
        let (block, previous, next) = Default::default();
        let (operands, flags) = (Operands::from_slice(operands), OpFlags::empty());
        self.nodes.push(Node { op, operands, ty, flags, origin, block, previous, next })
    }

    /// A node like `model`, in no block yet.
    pub fn create_like(&mut self, model: Value) -> Value {
        let Node { op, ty, flags, origin, .. } = self[model];
        let operands = Operands::from_slice(&self[model].operands);
        let (block, previous, next) = Default::default();
        self.nodes.push(Node { op, operands, ty, flags, origin, block, previous, next })
    }

    /// Makes a node before `place`, with its origin.
    #[inline]
    pub fn insert(&mut self, place: Value, op: Op, ty: TypeId, operands: &[Value]) -> Value {
        let value = self.create(op, ty, operands, self[place].origin);
        self.put_before(place, value);
        value
    }

    /// Makes a node at the end of a block.
    #[inline]
    pub fn append(&mut self, block: Block, op: Op, ty: TypeId, operands: &[Value]) -> Value {
        let value = self.create(op, ty, operands, OriginId::NONE);
        self.put_last(block, value);
        value
    }

    pub fn new_phi(&mut self, block: Block, ty: TypeId, operands: &[Value]) -> Value {
        let phi = self.create(Op::Phi, ty, operands, OriginId::NONE);
        self.put_phi(block, phi);
        phi
    }

    pub fn put_phi(&mut self, block: Block, phi: Value) {
        self[phi].block = block.into();
        self[block].phis.push(phi);
    }

    #[inline]
    pub fn put_last(&mut self, block: Block, value: Value) {
        let previous = std::mem::replace(&mut self[block].last, value.into());
        match previous.expand() {
            Some(previous) => self[previous].next = value.into(),
            None => self[block].first = value.into(),
        }
        let node = &mut self[value];
        (node.block, node.previous, node.next) = (block.into(), previous, None.into());
    }

    #[inline]
    pub fn put_before(&mut self, place: Value, value: Value) {
        let block = self[place].block.unwrap();
        let previous = std::mem::replace(&mut self[place].previous, value.into());
        match previous.expand() {
            Some(previous) => self[previous].next = value.into(),
            None => self[block].first = value.into(),
        }
        let node = &mut self[value];
        (node.block, node.previous, node.next) = (block.into(), previous, place.into());
    }

    /// Takes a node that is not a PHI out of its block.
    #[inline]
    pub fn remove(&mut self, value: Value) {
        let node = &mut self[value];
        let (Some(block), previous, next) = (node.block.take(), node.previous, node.next) else {
            return;
        };
        match previous.expand() {
            Some(previous) => self[previous].next = next,
            None => self[block].first = next,
        }
        match next.expand() {
            Some(next) => self[next].previous = previous,
            None => self[block].last = previous,
        }
    }

    pub fn move_before(&mut self, place: Value, value: Value) {
        self.remove(value);
        self.put_before(place, value);
    }

    /// Makes every use of `old` mean `new`. If `old` is a PHI, the caller takes it from its list.
    #[inline]
    pub fn replace(&mut self, old: Value, new: Value) {
        debug_assert!(self.resolve(new) != old && self.ty(old) == self.ty(new));
        if !matches!(self[old].op, Op::Phi) {
            self.remove(old);
        }
        self[old].block = None.into();
        self.redefine(old, Op::Alias, &[new]);
    }

    /// Changes what a node does, and drops its flags.
    #[inline]
    pub fn redefine(&mut self, value: Value, op: Op, operands: &[Value]) {
        let node = &mut self[value];
        (node.op, node.operands, node.flags) =
            (op, Operands::from_slice(operands), OpFlags::empty());
    }

    /// Drops the PHIs of a block that have been replaced.
    pub fn forget_replaced_phis(&mut self, block: Block) {
        let Self { nodes, blocks, .. } = self;
        blocks[block].phis.retain(|phi| matches!(nodes[*phi].op, Op::Phi));
    }

    /// Drops the PHIs of a block that nothing uses, for which `is_used` is false.
    pub fn retain_phis(&mut self, block: Block, is_used: impl Fn(Value) -> bool) {
        let Self { nodes, blocks, .. } = self;
        blocks[block].phis.retain(|&mut phi| {
            nodes[phi].block = is_used(phi).then_some(block).into();
            is_used(phi)
        });
    }
}

impl<'m> Graph<'m> {
    pub fn new(module: &'m Module<'m>) -> Self {
        let word = module.types.intern(&Type::Int(module.types.data_layout().pointer_bits()));
        let (code, constants, numbers, wide_numbers) = Default::default();
        Self { code, module, word, constants, numbers, wide_numbers }
    }

    /// Leaves only an empty entry block, and the parameters.
    pub fn reset(&mut self, params: impl Iterator<Item = TypeId>) {
        let code = &mut self.code;
        code.nodes.clear();
        code.blocks.clear();
        code.params.clear();
        code.blobs.clear();
        code.origins.clear();
        code.origins.push(Origin::default());
        (code.subprogram, code.personality, code.heading) = Default::default();
        code.new_block();
        for (index, ty) in (0..).zip(params) {
            let param = code.create(Op::Param(index), ty, &[], OriginId::NONE);
            code.params.push(param);
        }
        empty(&mut self.constants);
        empty(&mut self.numbers);
        empty(&mut self.wide_numbers);
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> &'m Type {
        &self.module.types[self.ty(value)]
    }

    pub fn result_type(&self, function_type: TypeId) -> TypeId {
        match self.module.types[function_type] {
            Type::Function { result, .. } => result,
            _ => TypeId::VOID,
        }
    }

    /// The width of an integer type.
    #[inline]
    pub fn int_bits(&self, ty: TypeId) -> Option<u32> {
        match self.module.types[ty] {
            Type::Int(bits) => Some(bits),
            _ => None,
        }
    }

    #[inline]
    pub fn word_bits(&self) -> u32 {
        self.module.types.data_layout().pointer_bits()
    }

    pub fn int_type(&self, bits: u32) -> TypeId {
        match bits {
            1 => TypeId::I1,
            8 => TypeId::I8,
            16 => TypeId::I16,
            32 => TypeId::I32,
            64 => TypeId::I64,
            _ => self.module.types.intern(&Type::Int(bits)),
        }
    }

    /// How many bits a scalar or a vector has.
    pub fn leaf_bits(&self, ty: TypeId) -> Option<u64> {
        let types = &self.module.types;
        match types[ty] {
            Type::Vector { element, lanes } => {
                Some(u64::from(types.scalar_bits(element)?) * u64::from(lanes))
            }
            _ => types.scalar_bits(ty).map(u64::from),
        }
    }

    /// How many bytes a load or store of this type touches.
    #[inline]
    pub fn stored_bytes(&self, ty: TypeId) -> u64 {
        let whole = || self.module.types.layout(ty).size;
        self.leaf_bits(ty).map_or_else(whole, |bits| bits.div_ceil(8))
    }

    #[inline]
    pub fn base_and_offset(&self, pointer: Value) -> (Value, i64) {
        self.split_offset(pointer, self.word_bits())
    }
}

impl Value {
    #[inline]
    pub fn at(self) -> usize {
        self.index()
    }
}

impl Block {
    #[inline]
    pub fn at(self) -> usize {
        self.index()
    }
}
