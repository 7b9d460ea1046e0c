//! Instructions. Flags that only permit optimisation, such as `nsw`, are [hints](crate::Hint).

use cranelift_entity::packed_option::PackedOption;

use crate::{Align, AttributesId, BlockId, Convention, List, TypeId, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FRem,
}

impl BinaryOp {
    /// Whether its flag makes better code, so that readers keep it in any module.
    #[inline]
    pub fn has_flags_for_code(self) -> bool {
        matches!(self, Self::SDiv | Self::UDiv | Self::Or)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CastOp {
    Trunc,
    ZExt,
    SExt,
    FpToUi,
    FpToSi,
    UiToFp,
    SiToFp,
    FpTrunc,
    FpExt,
    /// Also `ptrtoaddr`.
    PtrToInt,
    IntToPtr,
    Bitcast,
    AddrSpaceCast,
}

/// A comparison by LLVM's number: 0–15 for `fcmp`, and 32–41 for `icmp`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Predicate(u8);

impl Predicate {
    pub const FLOAT_NAMES: [&str; 16] = [
        "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge",
        "ult", "ule", "une", "true",
    ];
    pub const INT_NAMES: [&str; 10] =
        ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
    pub const FIRST_INT: u8 = 32;

    pub const EQ: Self = Self(32);
    pub const NE: Self = Self(33);
    pub const UGT: Self = Self(34);
    pub const UGE: Self = Self(35);
    pub const ULT: Self = Self(36);
    pub const ULE: Self = Self(37);
    pub const SGT: Self = Self(38);
    pub const SGE: Self = Self(39);
    pub const SLT: Self = Self(40);
    pub const SLE: Self = Self(41);

    pub fn from_number(number: u64) -> Option<Self> {
        matches!(number, 0..=15 | 32..=41).then_some(Self(number as u8))
    }

    pub fn number(self) -> u8 {
        self.0
    }

    pub fn is_float(self) -> bool {
        self.0 < Self::FIRST_INT
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Ordering {
    #[default]
    NotAtomic,
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcquireRelease,
    SequentiallyConsistent,
}

/// The threads with which an atomic operation synchronises. A wider scope can stand in for any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SyncScope {
    SingleThread,
    Wavefront,
    Workgroup,
    Agent,
    #[default]
    System,
}

impl SyncScope {
    /// A name that ends in `one-as` orders only one address space, which is less.
    pub fn named(name: &[u8]) -> Self {
        match name.strip_suffix(b"-one-as").unwrap_or(name) {
            b"singlethread" => Self::SingleThread,
            b"wavefront" => Self::Wavefront,
            b"workgroup" => Self::Workgroup,
            b"agent" => Self::Agent,
            _ => Self::System,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// Where the input gives none, the reader supplies the type's alignment.
    pub align: Align,
    pub volatile: bool,
    pub ordering: Ordering,
    pub scope: SyncScope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RmwOp {
    Xchg,
    Add,
    Sub,
    And,
    Nand,
    Or,
    Xor,
    Max,
    Min,
    UMax,
    UMin,
    FAdd,
    FSub,
    FMax,
    FMin,
    UIncWrap,
    UDecWrap,
    USubCond,
    USubSat,
    FMaximum,
    FMinimum,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TailKind {
    None,
    Tail,
    MustTail,
}

/// The kinds of operand bundle. Readers drop those of `llvm.assume`, and refuse any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BundleTag {
    Deopt,
    Funclet,
    GcLive,
    GcTransition,
}

impl BundleTag {
    pub const ALL: [Self; 4] = [Self::Deopt, Self::Funclet, Self::GcLive, Self::GcTransition];

    pub fn name(self) -> &'static str {
        match self {
            Self::Deopt => "deopt",
            Self::Funclet => "funclet",
            Self::GcLive => "gc-live",
            Self::GcTransition => "gc-transition",
        }
    }

    pub fn named(name: &[u8]) -> Option<Self> {
        Self::ALL.into_iter().find(|tag| tag.name().as_bytes() == name)
    }
}

/// Operands of a call that are not its arguments.
#[derive(Clone, Copy, Debug)]
pub struct OperandBundle {
    pub tag: BundleTag,
    pub values: List<Value>,
}

/// What `call`, `invoke` and `callbr` have in common.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub callee: Value,
    pub function_type: TypeId,
    pub args: List<Value>,
    /// No two have the same tag.
    pub bundles: List<OperandBundle>,
    pub attributes: AttributesId,
    pub convention: Convention,
    pub tail: TailKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Incoming {
    pub value: Value,
    pub block: BlockId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    pub value: Value,
    pub block: BlockId,
}

/// Calls are indices into [`Body::calls`](crate::Body::calls).
#[derive(Clone, Copy, Debug)]
pub enum Op {
    Binary(BinaryOp, Value, Value),
    FNeg(Value),
    Cast(CastOp, Value),
    Compare(Predicate, Value, Value),
    Select {
        condition: Value,
        if_true: Value,
        if_false: Value,
    },
    Freeze(Value),
    Phi(List<Incoming>),

    /// `align` is `None` where the input gives none.
    Alloca {
        ty: TypeId,
        count: Value,
        align: Option<Align>,
        swift_error: bool,
        in_alloca: bool,
    },
    Load {
        address: Value,
        access: Access,
    },
    Store {
        address: Value,
        value: Value,
        access: Access,
    },
    /// The base, then the indices.
    ElementPointer {
        source: TypeId,
        operands: List<Value>,
    },
    Fence {
        ordering: Ordering,
        scope: SyncScope,
    },
    /// The ordering is the stronger of those for success and for failure.
    CompareExchange {
        address: Value,
        expected: Value,
        new: Value,
        access: Access,
    },
    AtomicRmw {
        op: RmwOp,
        address: Value,
        value: Value,
        access: Access,
    },

    ExtractValue {
        aggregate: Value,
        indices: List<u32>,
    },
    /// The two operands are the aggregate and the new member.
    InsertValue {
        operands: [Value; 2],
        indices: List<u32>,
    },
    ExtractElement {
        vector: Value,
        index: Value,
    },
    InsertElement {
        vector: Value,
        element: Value,
        index: Value,
    },
    Shuffle {
        first: Value,
        second: Value,
        mask: Value,
    },

    Call(u32),
    VaArg(Value),
    /// A clause of array type is a filter; any other is a catch.
    LandingPad {
        cleanup: bool,
        clauses: List<Value>,
    },
    /// The operands of funclets' pads and returns are tokens. See [`Funclets`](crate::Funclets).
    CatchPad {
        switch: Value,
        args: List<Value>,
    },
    /// A `parent` is a pad, or `none`.
    CleanupPad {
        parent: Value,
        args: List<Value>,
    },

    Return(Option<Value>),
    Jump(BlockId),
    Branch {
        condition: Value,
        if_true: BlockId,
        if_false: BlockId,
    },
    Switch {
        value: Value,
        default: BlockId,
        cases: List<Case>,
    },
    IndirectBranch {
        address: Value,
        targets: List<BlockId>,
    },
    Invoke {
        call: u32,
        normal: BlockId,
        unwind: BlockId,
    },
    CallBranch {
        call: u32,
        fallthrough: BlockId,
        targets: List<BlockId>,
    },
    Resume(Value),
    /// Without `unwind`, an exception goes on to the caller.
    CatchSwitch {
        parent: Value,
        handlers: List<BlockId>,
        unwind: PackedOption<BlockId>,
    },
    CatchReturn {
        pad: Value,
        target: BlockId,
    },
    CleanupReturn {
        pad: Value,
        unwind: PackedOption<BlockId>,
    },
    Unreachable,
}

impl Op {
    pub fn is_terminator(&self) -> bool {
        matches!(
            self,
            Self::Return(_)
                | Self::Jump(_)
                | Self::Branch { .. }
                | Self::Switch { .. }
                | Self::IndirectBranch { .. }
                | Self::Invoke { .. }
                | Self::CallBranch { .. }
                | Self::Resume(_)
                | Self::CatchSwitch { .. }
                | Self::CatchReturn { .. }
                | Self::CleanupReturn { .. }
                | Self::Unreachable
        )
    }

    /// For a funclet's pad, the token that it is `within`.
    #[inline]
    pub fn parent_pad(&self) -> Option<Value> {
        match *self {
            Self::CatchSwitch { parent, .. }
            | Self::CleanupPad { parent, .. }
            | Self::CatchPad { switch: parent, .. } => Some(parent),
            _ => None,
        }
    }

    /// Whether only an exception leads to it. Nothing but PHIs comes before it in its block.
    #[inline]
    pub fn is_pad(&self) -> bool {
        matches!(self, Self::LandingPad { .. }) || self.parent_pad().is_some()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub op: Op,
    /// The local value that this defines, or [`Instruction::NO_RESULT`] if its type is void.
    pub result: u32,
}

impl Instruction {
    pub const NO_RESULT: u32 = u32::MAX;
}
