//! NEON's instructions that compute. They have a [table](table) of their own, since their registers
//! take only a few sets of roles. The main table has an opcode for each such set, whose raw operand
//! is an [`Operation`].
//!
//! A row's *pattern* has a letter for the result, `=`, and one for each source.
//!
//! | Letter | Operand |
//! |---|---|
//! | `V` | The operation's own type, in a `d` or a `q` register |
//! | `N`, `W` | Its lanes in a `d` register, or twice as wide in a `q` register |
//! | `P`, `X` | As large as a `V`, with lanes twice as wide or with any |
//! | `Q` | Any lanes in a `q` register |
//! | `L`, `R` | A lane of a register of any size, or a scalar |
//! | `l`, `r`, `c` | A constant by which lanes can shift left, or right, or any other |
//! | `k`, `n` | The first two in every lane of a vector, where a shift to the right is negative |

mod table;

use mir::Ty;
use target::Feature;

pub use table::{OPS, Op};

/// A set of the kinds of lane: integers from the narrowest, then floats.
pub type Lanes = u8;

/// Where the size of the lanes and the constant go in the bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sizing {
    Fixed,
    /// Two bits from this one on are the size.
    At(u8),
    /// The same from bit 20 on, in an instruction that has its first source in `Vm`.
    Reversed,
    /// Bit 20 is set for `half`, or for `float`.
    Half,
    Single,
    /// One field has both the size and the amount of a shift.
    Left,
    Right,
    /// The constant is how many bits a fixed-point number has after its point.
    Fraction,
    Slide,
    Duplicate,
    /// The first sources are a table of so many `d` registers.
    Table(u8),
    /// It moves a scalar, and the encoder knows it by its name.
    Transfer,
}

pub struct Row {
    /// `?` stands for `s` or `u`, `#` for the bits of a lane, and `%` for twice as many.
    mnemonic: &'static str,
    /// What follows the operands.
    pub tail: &'static str,
    /// In ARM code, for signed lanes.
    pub bits: u32,
    /// Those that unsigned lanes add.
    pub unsigned_bits: u32,
    /// Those of the form whose last factor is one lane.
    pub by_lane_bits: Option<u32>,
    pub sizing: Sizing,
    pattern: &'static str,
    /// The result takes the register of the first source, which the text leaves out.
    pub accumulates: bool,
    pub lanes: Lanes,
    /// Of the intrinsics that it is, after `llvm.arm.neon.`, with spaces between them.
    pub names: &'static str,
    pub feature: Option<Feature>,
}

impl Row {
    pub fn result(&self) -> u8 {
        self.pattern.as_bytes()[0]
    }

    pub fn sources(&self) -> &'static [u8] {
        &self.pattern.as_bytes()[2..]
    }

    /// A constant is the last source.
    pub fn constant(&self) -> Option<u8> {
        self.sources().last().copied().filter(u8::is_ascii_lowercase)
    }

    pub fn registers(&self) -> &'static [u8] {
        &self.sources()[..self.sources().len() - usize::from(self.constant().is_some())]
    }

    /// Whether it has forms for both sizes of register.
    pub fn has_both_widths(&self) -> bool {
        self.pattern.contains('V')
    }
}

/// The size of the register for an operand of this letter, in an operation on a `ty`.
pub fn register_bits(letter: u8, ty: Ty) -> u32 {
    match letter {
        b'N' => 64,
        b'W' | b'Q' => 128,
        _ => ty.bits(),
    }
}

/// One instruction, but for its registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation {
    pub op: Op,
    /// Its lanes are integers, even if they stand for floats. One of 64 bits alone is an `S64`.
    pub ty: Ty,
    pub is_unsigned: bool,
    /// Its constant or its lane.
    pub number: u8,
    /// Its last factor is one lane.
    pub is_by_lane: bool,
}

impl Operation {
    pub fn new(op: Op, ty: Ty) -> Self {
        Self { op, ty: ty.of_integers(), is_unsigned: false, number: 0, is_by_lane: false }
    }

    pub fn row(self) -> &'static Row {
        &table::ROWS[self.op as usize]
    }

    pub fn mnemonic(self) -> String {
        let (sign, bits) = (if self.is_unsigned { "u" } else { "s" }, self.ty.lane_bits());
        let signed = self.row().mnemonic.replace('?', sign);
        signed.replace('#', &bits.to_string()).replace('%', &(2 * bits).to_string())
    }

    pub fn packed(self) -> i32 {
        let flags = u8::from(self.is_unsigned) | u8::from(self.is_by_lane) << 1;
        i32::from_le_bytes([self.op as u8, self.ty.aux() as u8, self.number, flags])
    }

    pub fn unpacked(bits: i32) -> Self {
        let [op, ty, number, flags] = bits.to_le_bytes();
        let (op, ty) = (OPS[usize::from(op)], Ty::from_aux(ty.into()));
        Self { op, ty, is_unsigned: flags & 1 != 0, number, is_by_lane: flags & 2 != 0 }
    }
}

/// Where an operand of 64 bits has a `q` register, whether it is the upper half of that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Uppers {
    pub result: bool,
    pub sources: [bool; 3],
}

/// What an access moves of its register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Portion {
    Whole,
    /// One lane's worth of memory, which fills every lane.
    Repeated,
    Lane(u8),
}

impl Portion {
    pub fn bytes(self, ty: Ty) -> i32 {
        (if self == Self::Whole { ty.bits() } else { ty.lane_bits() } / 8) as i32
    }
}

mir::raw_parts! {
    Operation: |bits| Self::unpacked(bits), |operation| operation.packed();
}

mir::head_parts! {
    Uppers:
        |inst| Self { result: inst.aux & 1 != 0, sources: [2, 4, 8].map(|it| inst.aux & it != 0) },
        |uppers| inst.aux = (uppers.sources.iter().rev().chain([&uppers.result]))
            .fold(0, |all, &is_upper| all << 1 | u16::from(is_upper));
    Portion:
        |inst| match inst.aux >> 8 {
            0 => Self::Whole,
            1 => Self::Repeated,
            code => Self::Lane(code as u8 - 2),
        },
        |portion| inst.aux |= match portion {
            Self::Whole => 0,
            Self::Repeated => 1,
            Self::Lane(lane) => u16::from(lane) + 2,
        } << 8;
}
