//! What only the optimiser needs. Readers keep it only in a module that
//! [keeps hints](crate::Module::keeps_hints), and any of it may be dropped.

use bitflags::bitflags;
use cranelift_entity::entity_impl;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct OpFlags: u16 {
        const NUW = 1;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        /// `nneg`
        const NON_NEGATIVE = 1 << 4;
        const IN_BOUNDS = 1 << 5;
        /// `reassoc`
        const REASSOCIATES = 1 << 6;
        const NO_TAIL = 1 << 7;
        /// A load's `!nonnull`, `!noundef` and `!invariant.load`.
        const NON_NULL = 1 << 8;
        const NO_UNDEF = 1 << 9;
        const INVARIANT = 1 << 10;
        /// The optimiser's own: a parameter or a result is `noalias`.
        const NO_ALIAS = 1 << 11;
        /// The optimiser's own: an access is part of a copy, so its type says nothing of the data.
        const RAW_BYTES = 1 << 12;
        /// `contract`
        const CONTRACTS = 1 << 13;
        /// `!amdgpu.no.fine.grained.memory`: an atomic operation need not cross a bus.
        const STAYS_ON_DEVICE = 1 << 14;
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ParamHints: u8 {
        const NO_ALIAS = 1;
        /// No copy of the pointer through which memory is reached outlives the call.
        const NO_CAPTURE = 1 << 1;
        const NON_NULL = 1 << 2;
        const NO_UNDEF = 1 << 3;
        const READ_ONLY = 1 << 4;
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FunctionHints: u16 {
        const NO_READ_ARGUMENTS = 1;
        const NO_WRITE_ARGUMENTS = 1 << 1;
        const NO_READ_OTHER = 1 << 2;
        const NO_WRITE_OTHER = 1 << 3;
        /// It does not write `inaccessiblemem`, and reads that only if it reads other memory too.
        const NO_HIDDEN = 1 << 4;
        const WILL_RETURN = 1 << 5;
        const MUST_PROGRESS = 1 << 6;
        const ALWAYS_INLINE = 1 << 7;
        const INLINE_HINT = 1 << 8;
        const NO_INLINE = 1 << 9;
        const CONVERGENT = 1 << 10;
        const NO_DUPLICATE = 1 << 11;
        const NO_BUILTIN = 1 << 12;
        const NULL_IS_VALID = 1 << 13;
        const STRICT_FLOATS = 1 << 14;

        const NO_ARGUMENTS = Self::NO_READ_ARGUMENTS.bits() | Self::NO_WRITE_ARGUMENTS.bits();
        const NO_OTHER = Self::NO_READ_OTHER.bits() | Self::NO_WRITE_OTHER.bits();
        const NO_WRITE = Self::NO_WRITE_ARGUMENTS.bits() | Self::NO_WRITE_OTHER.bits();
        const NO_MEMORY = Self::NO_ARGUMENTS.bits() | Self::NO_OTHER.bits() | Self::NO_HIDDEN.bits();
    }
}

impl OpFlags {
    /// Those that are keywords after an opcode, and that the printer writes.
    pub const KEYWORDS: [(Self, &str); 6] = [
        (Self::NUW, "nuw"),
        (Self::NSW, "nsw"),
        (Self::EXACT, "exact"),
        (Self::DISJOINT, "disjoint"),
        (Self::NON_NEGATIVE, "nneg"),
        (Self::IN_BOUNDS, "inbounds"),
    ];
}

impl FunctionHints {
    /// What `memory(...)` says, given the access to arguments, to inaccessible memory and to any
    /// other. In each, as in bitcode, the lowest bit is for reading and the next for writing.
    pub fn of_memory([arguments, hidden, other]: [u64; 3]) -> Self {
        let mut hints = Self::empty();
        hints.set(Self::NO_READ_ARGUMENTS, arguments & 1 == 0);
        hints.set(Self::NO_WRITE_ARGUMENTS, arguments & 2 == 0);
        hints.set(Self::NO_READ_OTHER, other & 1 == 0);
        hints.set(Self::NO_WRITE_OTHER, other & 2 == 0);
        hints.set(Self::NO_HIDDEN, hidden == 0 || hidden == 1 && other & 1 == 1);
        hints
    }
}

/// What is said of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    Flags(OpFlags),
    Alias(AliasTag),
    /// `!range`: from the first up to before the second, which may wrap around.
    Range(u64, u64),
}

/// A `!tbaa` node.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct AliasTag(u32);
entity_impl!(AliasTag, "tag");

impl AliasTag {
    /// The access may be to anything.
    pub const NONE: Self = Self(0);
}
