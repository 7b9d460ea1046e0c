//! What shared passes know of an opcode: the role of each operand, and a few traits.

use bitflags::bitflags;

use crate::{ClassId, MAX_OPERANDS, PReg, RegSet, UnitMask};

/// Which registers an operand may get.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Any of the value's class.
    Any,
    /// This one, which need not be allocatable. It has the bank and width of the value's class.
    Fixed(PReg),
    /// Any of this class, which has the bank and width of the value's own.
    Within(ClassId),
    /// The register at this position in a run of this class. The operands of one run are virtual
    /// registers that stand side by side, in order, and are all uses or all definitions.
    InRun(ClassId, u8),
    /// A spill slot. Only for a use in a list, which no result reuses.
    Slot,
    /// The same, or else a register that the instruction leaves as it is.
    RegisterOrSlot,
}

impl Place {
    #[inline]
    pub const fn allows_slot(self) -> bool {
        matches!(self, Self::Slot | Self::RegisterOrSlot)
    }
}

/// An instruction writes its early definitions, reads its uses, destroys its clobbers, and writes
/// its other definitions, in that order.
///
/// A register role may also hold what is not a virtual register, such as a constant, a slot, a
/// reserved physical register or nothing. Allocators leave those alone. A scratch register is an
/// early definition that nothing uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A tagged operand that is never a virtual register.
    Other,
    /// 32 plain bits.
    Raw,
    Use(Place),
    Def(Place),
    /// Shares a register with no use.
    EarlyDef(Place),
    /// A definition in the register of the use at this index, which it destroys. No other use
    /// shares that register unless it is the same value. In a list, the index is the list's.
    Reuse(u8),
}

impl Role {
    pub const USE: Self = Self::Use(Place::Any);
    pub const DEF: Self = Self::Def(Place::Any);
    pub const EARLY: Self = Self::EarlyDef(Place::Any);

    pub const fn use_in(register: PReg) -> Self {
        Self::Use(Place::Fixed(register))
    }

    pub const fn def_in(register: PReg) -> Self {
        Self::Def(Place::Fixed(register))
    }

    #[inline]
    pub const fn place(self) -> Option<Place> {
        match self {
            Self::Use(place) | Self::Def(place) | Self::EarlyDef(place) => Some(place),
            Self::Other | Self::Raw | Self::Reuse(_) => None,
        }
    }

    #[inline]
    pub const fn is_use(self) -> bool {
        matches!(self, Self::Use(_))
    }

    #[inline]
    pub const fn is_def(self) -> bool {
        matches!(self, Self::Def(_) | Self::EarlyDef(_) | Self::Reuse(_))
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u16 {
        /// Ends its block. Its successors are its block operands and the entries of its table.
        const TERMINATOR = 1;
        /// May go to its block operand, or on to the jump that follows.
        const BRANCH = 1 << 1;
        /// A terminator that leaves the function, after the epilogue.
        const EXIT = 1 << 2;
        /// Makes the function not a leaf.
        const CALL = 1 << 3;
        /// Its first operand is an [`OperandList`](crate::OperandList).
        const LIST = 1 << 4;
        /// It does something that no other trait describes. It stays when nothing uses its results,
        /// and keeps its order with accesses and with other effects.
        const EFFECT = 1 << 5;
        /// It has one definition and no uses, leaves the flags alone, and gives the same value
        /// anywhere in the function, so an allocator may repeat it in place of a reload.
        const CHEAP = 1 << 6;
        /// Its two uses at indices 1 and 2 may be exchanged.
        const COMMUTES = 1 << 7;
        /// With some operands at least, it reads memory that may change.
        const READS_MEMORY = 1 << 8;
        const WRITES_MEMORY = 1 << 9;
        /// It needs the flags that the last [`Self::SETS_FLAGS`] in its block left.
        const READS_FLAGS = 1 << 10;
        const SETS_FLAGS = 1 << 11;
        /// It may change the flags to anything.
        const CLOBBERS_FLAGS = 1 << 12;
        /// Some operands make it trap, so it may be dropped but not run ahead of a branch.
        const TRAPS = 1 << 13;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Descriptor {
    pub name: &'static str,
    pub clobbers: RegSet,
    pub roles: [Role; MAX_OPERANDS],
    pub traits: Traits,
    /// A bit for each operand that is a use.
    pub uses: u8,
    /// A bit for each operand that is a definition.
    pub defs: u8,
    /// A bit for each operand that is [`Role::Raw`].
    pub raw: u8,
    /// It has no list, clobber or early definition, and every place is [`Place::Any`].
    pub unconstrained: bool,
}

impl Descriptor {
    pub const fn new(name: &'static str, roles: &[Role]) -> Self {
        let mut new = Self {
            name,
            clobbers: RegSet::EMPTY,
            roles: [Role::Other; MAX_OPERANDS],
            traits: Traits::empty(),
            uses: 0,
            defs: 0,
            raw: 0,
            unconstrained: true,
        };
        let mut index = 0;
        while index < roles.len() {
            let role = roles[index];
            new.roles[index] = role;
            new.uses |= (role.is_use() as u8) << index;
            new.defs |= (role.is_def() as u8) << index;
            new.raw |= (matches!(role, Role::Raw) as u8) << index;
            new.unconstrained &= matches!(
                role,
                Role::Other
                    | Role::Raw
                    | Role::Reuse(_)
                    | Role::Use(Place::Any)
                    | Role::Def(Place::Any)
            );
            index += 1;
        }
        new
    }

    pub const fn with(mut self, traits: Traits) -> Self {
        self.traits = self.traits.union(traits);
        self.unconstrained &= !traits.contains(Traits::LIST);
        self
    }

    pub const fn clobbering(mut self, clobbers: RegSet) -> Self {
        self.clobbers = clobbers;
        self.unconstrained &= clobbers.is_empty();
        self
    }

    #[inline]
    pub fn is(&self, traits: Traits) -> bool {
        self.traits.intersects(traits)
    }
}

/// The indices of the set bits of [`Descriptor::uses`] or [`Descriptor::defs`].
#[inline]
pub fn positions(mask: u8) -> impl Iterator<Item = usize> {
    UnitMask(mask.into()).iter().map(usize::from)
}
