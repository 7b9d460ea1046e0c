//! What a node does. The operands are apart, and each variant lists them.

use bitflags::bitflags;
use ir::debug::NodeId;
use ir::{
    Access, AliasTag, Align, AttributesId, BinaryOp, CastOp, Convention, GlobalId, Ordering,
    Predicate, RmwOp, TailKind, TypeId,
};

use super::Block;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    // These *float*: they are in no block, and are available everywhere.
    /// The bits of an integer, float or pointer, zero-extended. A pointer's are zero.
    Bits(u64),
    /// An index into [`Code::blobs`](super::Code::blobs).
    Blob(u32),
    /// `undef` or `poison`, which is taken for `undef`.
    Undef,
    /// `zeroinitializer`, of a vector or an aggregate.
    Zero,
    Global(GlobalId),
    /// The block has the number that it had in the input.
    BlockAddress(GlobalId, ir::BlockId),
    /// `[members...]`
    Aggregate,
    /// `[lane]`
    Splat,
    Param(u32),
    /// An `alloca` of the entry block that has a constant size.
    Slot(TypeId, Align),

    // These are pure. They float if they are constant expressions, and so does a constant offset
    // from a slot.
    /// `[value]`: what is left of a node that has been replaced.
    Alias,
    Binary(BinaryOp),
    FNeg,
    Cast(CastOp),
    Compare(Predicate),
    /// `[condition, if_true, if_false]`
    Select,
    Freeze,
    /// `[pointer, bytes]`, where `bytes` is as wide as a pointer.
    Offset,
    /// `[base, indices...]`: a `getelementptr` that gives a vector.
    ElementPointer(TypeId),
    /// `[aggregate]`
    Member(u32),
    /// `[aggregate, member]`
    WithMember(u32),
    /// `[vector, index]`
    Lane,
    /// `[vector, lane, index]`
    WithLane,
    /// `[first, second, mask]`
    Shuffle,
    Intrinsic(Intrinsic),

    /// One operand for each edge into the block, in their order.
    Phi,
    /// `[count]`
    Alloca {
        ty: TypeId,
        align: Option<Align>,
        swift_error: bool,
        in_alloca: bool,
    },
    /// `[address]`
    Load(Access, AliasTag),
    /// `[address, value]`
    Store(Access, AliasTag),
    /// `[to, from, bytes]`, not volatile.
    Copy {
        to: Align,
        from: Align,
        may_overlap: bool,
    },
    /// `[to, byte, bytes]`, not volatile.
    Fill(Align),
    /// `[slot]`
    LifeStart,
    LifeEnd,
    Fence(Ordering, ir::SyncScope),
    /// `[address, expected, new]`
    CompareExchange(Access),
    /// `[address, value]`
    AtomicRmw(RmwOp, Access),
    VaArg,
    /// `[callee, arguments...]`
    Call(Call),
    /// `[invoke]`: its result, in the block that only its normal edge leads to.
    Outcome,
    /// `[clauses...]`, and whether it is a cleanup.
    LandingPad(bool),
    /// `[token, arguments...]`; for one that ends a block, its targets. A function that has any is
    /// kept as it is.
    Funclet(Funclet),

    // These are *remarks*: they make no code, and any may be dropped but a note.
    /// `[condition]`, which is true here.
    Assume,
    /// `[value, low, high]`: here, `value - low < high - low`, without signs. It keeps no value alive.
    Within,
    /// `[value]`, for a debugger. It keeps no value alive.
    Note(Note),

    // These end a block. Each lists its successors after its operands.
    /// `[]` or `[value]`
    Return,
    Jump,
    /// `[condition]`; if true, if false. The weights are both zero if they are not known.
    Branch([u32; 2]),
    /// `[value, cases...]`; the default, then one for each case.
    Switch,
    /// `[address]`; the targets.
    IndirectBranch,
    /// As `Call`, but it has no value; normal, unwind.
    Invoke(Call),
    /// As `Call`; the next block, then the labels.
    CallBranch(Call),
    Resume,
    Unreachable,
}

/// The pads of funclets, and their returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Funclet {
    /// Its last target may be where it unwinds to.
    CatchSwitch {
        unwinds: bool,
    },
    CatchPad,
    CleanupPad,
    CatchReturn,
    CleanupReturn,
}

impl Op {
    pub const BRANCH: Self = Self::Branch([0; 2]);

    pub fn load(align: Align) -> Self {
        Self::Load(plain(align), AliasTag::NONE)
    }

    pub fn store(align: Align) -> Self {
        Self::Store(plain(align), AliasTag::NONE)
    }

    /// Whether the result depends on the operands alone. It may still trap, as a division does.
    #[inline]
    pub fn is_pure(&self) -> bool {
        matches!(
            self,
            Self::Binary(_)
                | Self::FNeg
                | Self::Cast(_)
                | Self::Compare(_)
                | Self::Select
                | Self::Freeze
                | Self::Offset
                | Self::ElementPointer(_)
                | Self::Member(_)
                | Self::WithMember(_)
                | Self::Lane
                | Self::WithLane
                | Self::Shuffle
                | Self::Intrinsic(_)
        )
    }

    #[inline]
    pub fn is_remark(&self) -> bool {
        matches!(self, Self::Assume | Self::Within | Self::Note(_))
    }

    #[inline]
    pub fn call(&self) -> Option<&Call> {
        match self {
            Self::Call(call) | Self::Invoke(call) | Self::CallBranch(call) => Some(call),
            _ => None,
        }
    }

    /// What it may do, beside giving its result. The arguments of what is not a call are its
    /// operands.
    #[inline]
    pub fn effects(&self) -> Effects {
        match self {
            Self::Load(access, _) if is_plain(*access) => Effects::READS_ARGUMENTS,
            Self::Store(access, _) if is_plain(*access) => Effects::WRITES_ARGUMENTS,
            Self::Copy { .. } => Effects::READS_ARGUMENTS | Effects::WRITES_ARGUMENTS,
            Self::Fill(_) | Self::LifeStart | Self::LifeEnd => Effects::WRITES_ARGUMENTS,
            Self::Load(..)
            | Self::Store(..)
            | Self::Fence(..)
            | Self::CompareExchange(_)
            | Self::AtomicRmw(..)
            | Self::VaArg => Effects::MEMORY | Effects::STAYS,
            Self::Call(call) | Self::Invoke(call) | Self::CallBranch(call) => call.summary.effects,
            Self::Resume => Effects::UNWINDS,
            Self::Funclet(_) => Effects::all(),
            _ => Effects::empty(),
        }
    }
}

fn plain(align: Align) -> Access {
    Access { align, volatile: false, ordering: Ordering::NotAtomic, scope: ir::SyncScope::System }
}

/// Neither volatile nor atomic.
#[inline]
pub fn is_plain(access: Access) -> bool {
    !access.volatile && access.ordering == Ordering::NotAtomic
}

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Effects: u8 {
        /// Memory that is reached through a pointer argument.
        const READS_ARGUMENTS = 1;
        const WRITES_ARGUMENTS = 1 << 1;
        const READS_OTHER = 1 << 2;
        const WRITES_OTHER = 1 << 3;
        /// State that no pointer of the module reaches, such as an allocator's.
        const HIDDEN = 1 << 4;
        const UNWINDS = 1 << 5;
        /// It may neither return nor unwind.
        const STAYS = 1 << 6;
        const RETURNS = 1 << 7;

        const READS = Self::READS_ARGUMENTS.bits() | Self::READS_OTHER.bits();
        const WRITES = Self::WRITES_ARGUMENTS.bits() | Self::WRITES_OTHER.bits();
        const MEMORY = Self::READS.bits() | Self::WRITES.bits() | Self::HIDDEN.bits();
        /// What follows it may not run.
        const LEAVES = Self::UNWINDS.bits() | Self::STAYS.bits();
        /// It must run, even if nothing uses its result.
        const OBSERVABLE = Self::WRITES.bits() | Self::HIDDEN.bits() | Self::LEAVES.bits();
    }
}

/// What a function may do. Each mask has a bit for each of the first eight arguments, and nothing
/// is known of the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Summary {
    pub effects: Effects,
    /// The pointers of which it may keep or return a copy.
    pub captures: u8,
    /// The pointers through which it may write.
    pub writes: u8,
}

impl Summary {
    pub const ANYTHING: Self = Self { effects: Effects::all(), captures: !0, writes: !0 };

    /// What is left when both are true.
    pub fn and(self, other: Self) -> Self {
        Self {
            effects: self.effects & other.effects,
            captures: self.captures & other.captures,
            writes: self.writes & other.writes,
        }
    }

    pub fn bit(argument: usize) -> u8 {
        if argument < 8 { 1 << argument } else { 0 }
    }

    pub fn may_capture(self, argument: usize) -> bool {
        !self.captures & Self::bit(argument) == 0
    }

    pub fn may_write(self, argument: usize) -> bool {
        self.effects.contains(Effects::WRITES_ARGUMENTS) && !self.writes & Self::bit(argument) == 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub function_type: TypeId,
    pub attributes: AttributesId,
    pub convention: Convention,
    pub tail: TailKind,
    pub summary: Summary,
    /// The arguments are followed by operand bundles: for each a [`Blob::Bundle`], then its values.
    pub has_bundles: bool,
}

/// The pure intrinsics that the optimiser understands or makes. Any other is a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    SMin,
    SMax,
    UMin,
    UMax,
    Abs,
    LeadingZeros,
    TrailingZeros,
    Ones,
    SwapBytes,
    FunnelLeft,
    FunnelRight,
    SCompare,
    UCompare,
    SAddChecked,
    UAddChecked,
    SSubChecked,
    USubChecked,
    SMulChecked,
    UMulChecked,
    SAddSaturating,
    UAddSaturating,
    SSubSaturating,
    USubSaturating,
    FAbs,
    Sqrt,
    FMulAdd,
    ReduceAdd,
    ReduceMul,
    ReduceAnd,
    ReduceOr,
    ReduceXor,
    ReduceSMin,
    ReduceSMax,
    ReduceUMin,
    ReduceUMax,
    Expect,
    IsConstant,
    ObjectSize,
}

/// A constant that is too large for a node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Blob {
    /// A number that does not fit in 64 bits, lowest word first.
    Words(Box<[u64]>),
    Assembly(ir::InlineAsm),
    Metadata(Box<[u8]>),
    /// Among a call's operands, the start of an operand bundle.
    Bundle(ir::BundleTag),
    /// A global that the module does not have yet.
    Wanted(Wanted),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wanted {
    /// A declaration, with its name and type.
    Function(String, TypeId),
    /// A private constant array of integers.
    Table { element: TypeId, entries: Box<[u64]> },
}

/// One end of an edge: the block there, and the edge's index among that block's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub block: Block,
    pub index: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NoteKind {
    /// The operand is the variable's address, for all its life.
    Address,
    /// The variable has the operand's value from here on.
    Value,
    Label,
}

/// Some bytes of what a note's expression describes. Without any, it is all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Piece {
    pub start: u16,
    pub bytes: u16,
}

/// The node's origin says which inlined copy of the variable is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Note {
    pub kind: NoteKind,
    pub subject: NodeId,
    pub expression: NodeId,
    pub piece: Piece,
}
