//! What an x86 instruction keeps in `aux`.

use mir::{Cond, Ty};

pub use crate::size::Length;
use crate::size::Size;

/// A condition of the flags. The first sixteen have their numbers in the encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cc {
    O,
    No,
    B,
    Ae,
    E,
    Ne,
    Be,
    A,
    S,
    Ns,
    P,
    Np,
    L,
    Ge,
    Le,
    G,
    /// Floats are equal and ordered. It takes two tests, like its inverse.
    EAndNp,
    NeOrP,
}

impl Cc {
    pub const ALL: [Self; 18] = {
        use Cc::*;
        [O, No, B, Ae, E, Ne, Be, A, S, Ns, P, Np, L, Ge, Le, G, EAndNp, NeOrP]
    };

    /// The condition after `cmp` or `ucomis` of `a` with `b`. An unordered comparison sets ZF, PF
    /// and CF, so four conditions need their operands exchanged first, and give `None`.
    #[inline]
    pub fn of(cond: Cond) -> Option<Self> {
        use Cond::*;
        Some(match cond {
            Eq | FUeq => Self::E,
            Ne | FOne => Self::Ne,
            Ult | FUlt => Self::B,
            Ule | FUle => Self::Be,
            Ugt | FOgt => Self::A,
            Uge | FOge => Self::Ae,
            Slt => Self::L,
            Sle => Self::Le,
            Sgt => Self::G,
            Sge => Self::Ge,
            FOeq => Self::EAndNp,
            FUne => Self::NeOrP,
            FOrd => Self::Np,
            FUno => Self::P,
            FOlt | FOle | FUgt | FUge => return None,
        })
    }

    #[inline]
    pub fn inverse(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    pub fn is_compound(self) -> bool {
        matches!(self, Self::EAndNp | Self::NeOrP)
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// What the symbol in an address stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Its own address.
    Direct,
    /// Its entry in the GOT.
    Got,
    /// Its distance from the GOT.
    GotOffset,
    /// Its distance from the thread pointer, and the GOT entry that holds that.
    ThreadOffset,
    GotThreadOffset,
    /// Its distance from its module's thread-local block.
    ModuleOffset,
    /// The arguments of `__tls_get_addr` for the variable and for its module.
    GeneralDynamic,
    LocalDynamic,
}

impl Reach {
    const ALL: [Self; 8] = [
        Self::Direct,
        Self::Got,
        Self::GotOffset,
        Self::ThreadOffset,
        Self::GotThreadOffset,
        Self::ModuleOffset,
        Self::GeneralDynamic,
        Self::LocalDynamic,
    ];
}

/// An instruction's `aux`: three bits of size, two of scale, three of reach, three flags and a
/// condition. One on vectors has a length and three more flags in place of the condition. Combine
/// the fields with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mode(pub u16);

impl Mode {
    /// The instruction has an address.
    pub const MEMORY: Self = Self(1 << 8);
    /// The address is in the thread's segment, `%fs` or `%gs`.
    pub const THREAD: Self = Self(1 << 9);
    /// It is in the other of those two.
    pub const OTHER_SEGMENT: Self = Self(1 << 15);

    /// One lane in memory stands for all.
    pub const BROADCAST: Self = Self(1 << 12);
    /// It has a mask, and it clears the lanes that are off.
    pub const MASKED: Self = Self(1 << 13);
    pub const ZEROING: Self = Self(1 << 14);
    /// For a call or an exit: it passes vectors of more than 128 bits, and it gets some back.
    pub const SENDS_WIDE: Self = Self(1 << 10);
    pub const RECEIVES_WIDE: Self = Self(1 << 11);
    /// All the bits of an `xmm` register.
    pub const XMM: Self = Self(Size::Long as u16 | (Length::X as u16) << 10);

    /// The size of a value's lanes, and its length.
    #[inline]
    pub fn of(ty: Ty) -> Self {
        Self::from(Size::of(ty)) | Length::of(ty)
    }

    /// The same for a move, to which lanes do not matter.
    #[inline]
    pub fn moving(ty: Ty) -> Self {
        match Length::of(ty) {
            Length::Scalar => Size::of(ty).into(),
            length => Self::from(Size::Long) | length,
        }
    }

    #[inline]
    pub fn length(self) -> Length {
        Length::ALL[usize::from(self.0 >> 10 & 3)]
    }

    #[inline]
    pub fn with_length(self, length: Length) -> Self {
        Self(self.0 & !(3 << 10)) | length
    }

    #[inline]
    pub fn scaled(log2_scale: u8) -> Self {
        Self(u16::from(log2_scale) << 3)
    }

    /// For a call, which has no address: the sizes of its two x87 results.
    pub fn of_results([first, second]: [Size; 2]) -> Self {
        Self(first as u16 | (second as u16) << 3)
    }

    pub fn results(self) -> [Size; 2] {
        [self.size(), Self(self.0 >> 3).size()]
    }

    #[inline]
    pub fn size(self) -> Size {
        Size::ALL[usize::from(self.0 & 7)]
    }

    #[inline]
    pub fn log2_scale(self) -> u8 {
        (self.0 >> 3 & 3) as u8
    }

    #[inline]
    pub fn reach(self) -> Reach {
        Reach::ALL[usize::from(self.0 >> 5 & 7)]
    }

    #[inline]
    pub fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }

    #[inline]
    pub fn cc(self) -> Cc {
        Cc::ALL[usize::from(self.0 >> 10 & 31)]
    }
}

impl From<Size> for Mode {
    #[inline]
    fn from(size: Size) -> Self {
        Self(size as u16)
    }
}

impl From<Length> for Mode {
    #[inline]
    fn from(length: Length) -> Self {
        Self((length as u16) << 10)
    }
}

impl From<Reach> for Mode {
    #[inline]
    fn from(reach: Reach) -> Self {
        Self((reach as u16) << 5)
    }
}

impl From<Cc> for Mode {
    #[inline]
    fn from(cc: Cc) -> Self {
        Self((cc as u16) << 10)
    }
}

impl<T: Into<Mode>> std::ops::BitOr<T> for Mode {
    type Output = Self;

    #[inline]
    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}
