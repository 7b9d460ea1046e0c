//! Values and constants. The module and each function body have a table of constants each.

use crate::{BinaryOp, BlockId, CastOp, GlobalId, List, Pool, Predicate, TypeId, Value, ValueKind};

/// Constants never refer to themselves, except through the address of a global.
#[derive(Clone, Copy, Debug)]
pub enum Constant {
    /// `undef`, `poison` or `none`.
    Undef,
    /// `zeroinitializer` or `null`.
    Zero,
    /// The bits of an integer or float of at most 64 bits, zero-extended.
    Bits(u64),
    /// The bits of a wider one, lowest word first, with every word present and zero-extended.
    WideBits(List<u64>),
    /// The address of a global; also `dso_local_equivalent` and `no_cfi` of it.
    Global(GlobalId),
    BlockAddress {
        function: GlobalId,
        block: BlockId,
    },
    /// Each member of a struct, array or vector.
    Aggregate(List<Value>),
    /// Each element of an array or vector of 8-, 16-, 32- or 64-bit scalars, little endian.
    Data(List<u8>),
    /// A vector that has this value in each lane.
    Splat(Value),
    Cast(CastOp, Value),
    Binary(BinaryOp, Value, Value),
    Compare(Predicate, Value, Value),
    Select {
        condition: Value,
        if_true: Value,
        if_false: Value,
    },
    /// A scalable vector, a new lane for it, and that lane's index.
    Insert([Value; 3]),
    /// The base, then the indices.
    ElementPointer {
        source: TypeId,
        operands: List<Value>,
    },
    /// An index into [`Constants::inline_asm`].
    InlineAsm(u32),
    /// A metadata argument. The bytes are those of a string, or of a node's only string; they
    /// are empty for other metadata.
    Metadata(List<u8>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InlineAsm {
    pub template: Box<[u8]>,
    pub constraints: Box<str>,
    pub side_effects: bool,
    pub align_stack: bool,
    pub intel_syntax: bool,
    pub may_unwind: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Constants {
    pub entries: Vec<(TypeId, Constant)>,
    pub values: Pool<Value>,
    pub words: Pool<u64>,
    pub bytes: Pool<u8>,
    pub inline_asm: Vec<InlineAsm>,
}

impl Constants {
    /// Readers refuse constants that nest deeper, so that code may recurse on a constant.
    pub const MAX_DEPTH: u32 = 512;

    /// Adds a constant and returns its index.
    #[inline(always)]
    pub fn push(&mut self, ty: TypeId, constant: Constant) -> u32 {
        self.entries.push((ty, constant));
        self.entries.len() as u32 - 1
    }

    /// The global whose address a constant of the module is, if this is the module's table.
    pub fn global(&self, value: Value) -> Option<GlobalId> {
        let ValueKind::ModuleConstant(index) = value.kind() else { return None };
        match self.entries.get(index as usize)?.1 {
            Constant::Global(global) => Some(global),
            Constant::Cast(CastOp::Bitcast, pointer) => self.global(pointer),
            _ => None,
        }
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.values.clear();
        self.words.clear();
        self.bytes.clear();
        self.inline_asm.clear();
    }
}

/// A constant, with the table that holds its lists.
#[derive(Clone, Copy)]
pub struct ConstantRef<'a> {
    pub ty: TypeId,
    pub constant: Constant,
    pub table: &'a Constants,
}

impl ConstantRef<'_> {
    /// Visits the constants that it is made of.
    pub fn for_each_operand(self, visit: impl FnMut(Value)) {
        let operands: &[Value] = match self.constant {
            Constant::Aggregate(list) | Constant::ElementPointer { operands: list, .. } => {
                &self.table.values[list]
            }
            Constant::Splat(a) | Constant::Cast(_, a) => &[a],
            Constant::Binary(_, a, b) | Constant::Compare(_, a, b) => &[a, b],
            Constant::Select { condition, if_true, if_false } => &[condition, if_true, if_false],
            Constant::Insert(ref operands) => operands,
            _ => &[],
        };
        operands.iter().copied().for_each(visit);
    }
}
