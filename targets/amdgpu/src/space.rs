//! The kinds of memory.

/// An address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// Reaches all the others. Local and private memory each lie in an *aperture* of 4 GiB.
    Flat,
    Global,
    /// What a work-group shares: the LDS.
    Local,
    /// Global memory that does not change while the kernel reads it.
    Constant,
    /// A lane's own stack: scratch memory.
    Private,
}

impl Space {
    pub const ALL: [Self; 5] =
        [Self::Flat, Self::Global, Self::Local, Self::Constant, Self::Private];
    /// In the IR.
    pub const PRIVATE_NUMBER: u32 = 5;

    pub fn numbered(number: u32) -> Option<Self> {
        match number {
            0 => Some(Self::Flat),
            1 => Some(Self::Global),
            3 => Some(Self::Local),
            4 => Some(Self::Constant),
            Self::PRIVATE_NUMBER => Some(Self::Private),
            _ => None,
        }
    }

    pub fn of_pointer(types: &ir::Types, ty: ir::TypeId) -> Option<Self> {
        let ir::Type::Pointer { address_space } = types[ty] else { return None };
        Self::numbered(address_space)
    }

    /// Its pointers have 32 bits, and all ones stands for null.
    pub fn is_narrow(self) -> bool {
        matches!(self, Self::Local | Self::Private)
    }

    pub fn pointer(self) -> mir::Ty {
        if self.is_narrow() { mir::Ty::S32 } else { mir::Ty::S64 }
    }

    pub fn may_overlap(self, other: Self) -> bool {
        let neither_is_constant = self != Self::Constant && other != Self::Constant;
        neither_is_constant && (self == other || self == Self::Flat || other == Self::Flat)
    }

    /// Whether the offset field of a vector access can hold this.
    pub fn takes_offset(self, offset: i64) -> bool {
        match self {
            Self::Global | Self::Constant => -4096..4096,
            Self::Flat | Self::Private => 0..4096,
            Self::Local => 0..65536,
        }
        .contains(&offset)
    }
}
