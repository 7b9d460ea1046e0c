//! The parts of instructions.

use bitflags::bitflags;
use mir::{Block, Comparison, Cond, ListId, Opcode, Ty};

use super::table::opcodes as is;
use super::table::{Op, ROWS, Unit};
use crate::space::Space;

bitflags! {
    /// Each of the first three has a bit for each source, of which it names the lowest.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Modifiers: u16 {
        const NEGATED = 1;
        const ABSOLUTE = 1 << 3;
        /// The source is the upper word of its register.
        const HIGH = 1 << 6;
        /// The second result goes to `vcc`, not nowhere.
        const SETS_VCC = 1 << 9;
        /// Lanes may disagree on a branch.
        const DIVERGES = 1 << 10;
        /// A branch's mask has no bit for an inactive lane.
        const EXACT = 1 << 11;
    }
}

impl Modifiers {
    pub fn of_source(self, index: usize) -> Self {
        Self::from_bits_retain(self.bits() << index)
    }

    /// The three bits from `lowest` on.
    pub fn field(self, lowest: Self) -> u32 {
        u32::from((self.bits() / lowest.bits()) & 7)
    }
}

/// What an access moves, and where.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transfer {
    /// [`Space::Constant`] stands for the scalar unit's loads.
    pub space: Space,
    /// Of one value.
    pub log2_bytes: u8,
    pub is_signed: bool,
    pub caching: Caching,
    /// Of the address before its offset, up to 4.
    pub log2_align: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caching {
    Plain,
    /// Atomic, so a load must miss the caches that other waves do not share.
    Coherent,
    Volatile,
}

/// The operation of an atomic update.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Swap,
    Add,
    Sub,
    MinSigned,
    Min,
    MaxSigned,
    Max,
    And,
    Or,
    Xor,
    Increment,
    Decrement,
    AddFloat,
}

impl Change {
    pub const ALL: [Self; 13] = {
        use Change::*;
        [
            Swap, Add, Sub, MinSigned, Min, MaxSigned, Max, And, Or, Xor, Increment, Decrement,
            AddFloat,
        ]
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Test(pub Comparison);

impl Test {
    pub fn words(cond: Cond) -> Self {
        Self(Comparison { cond, ty: Ty::S32 })
    }

    pub fn inverse(self) -> Self {
        Self(Comparison { cond: self.0.cond.inverse(), ..self.0 })
    }
}

mir::head_parts! {
    Modifiers: |inst| Self::from_bits_retain(inst.aux), |modifiers| inst.aux = modifiers.bits();
    Transfer: |inst| Self {
        space: Space::ALL[usize::from(inst.aux & 7)],
        log2_bytes: (inst.aux >> 3 & 3) as u8,
        is_signed: inst.aux >> 5 & 1 != 0,
        caching: [Caching::Plain, Caching::Coherent, Caching::Volatile][usize::from(inst.aux >> 6 & 3)],
        log2_align: (inst.aux >> 8) as u8,
    }, |it| inst.aux = it.space as u16
        | u16::from(it.log2_bytes) << 3
        | u16::from(it.is_signed) << 5
        | (it.caching as u16) << 6
        | u16::from(it.log2_align) << 8;
}

mir::raw_parts! {
    Test: |bits| Self(Comparison { cond: Cond::ALL[bits as usize >> 8], ty: Ty::from_aux(bits as u16) }),
        |test| (test.0.cond as i32) << 8 | i32::from(test.0.ty.aux());
    Change: |bits| Self::ALL[bits as usize], |change| change as i32;
    Space: |bits| Self::ALL[bits as usize], |space| space as i32;
}

fn is_alu(opcode: Opcode) -> bool {
    let is_real = opcode.target_index().is_some_and(|index| ROWS[index].unit != Unit::Own);
    is_real
        || matches!(opcode, is::Move | is::Join | is::WidenSigned | is::Blend | is::AddHigh)
        || matches!(opcode, is::AddPair | is::SubPair | is::AndPair | is::OrPair | is::XorPair)
        || matches!(opcode, is::Writelane | is::Permute | is::Bpermute | is::Swizzle)
}

mir::views! {
    /// The sources that it lacks are nothing.
    Alu(if is_alu) [op: Op, modifiers: Modifiers] { result, a, b, c }
    Known(is::Constant | is::AddressOf) [op: Op] { result, value }
    Aperture(is::Aperture) [] { result, space: Space }
    /// Gives a mask.
    Compare(is::Compare) [modifiers: Modifiers] { result, a, b, test: Test }
    /// A scalar's choice, by a comparison of scalars.
    Pick(is::Pick) [modifiers: Modifiers] { result, a, b, if_true, if_false, test: Test }
    Dpp(is::Dpp) [] { result, old, value, control: u32 }
    /// The lowest bits of `control` say to fetch from inactive lanes, to give zeros for them, and to
    /// cross the rows.
    Permlane(is::Permlane) [] { result, old, value, low_picks, high_picks, control: u32 }

    /// The address is the sum of the parts that it has. `base` is a scalar register or a slot, and
    /// `index` a vector register, unless the scalar unit loads.
    Access(is::Load | is::Store | is::LoadRun | is::StoreRun | is::LoadTwo | is::StoreTwo | is::Exchange)
        [op: Op, transfer: Transfer] { data, base, index, offset: i32 }
    /// It may have no result.
    Update(is::Update) [transfer: Transfer] { old, base, index, offset: i32, value, change: Change }

    Bare(is::Drain | is::Invalidate | is::Barrier | is::Sleep | is::DenormMode | is::Trap | is::Breakpoint)
        [op: Op] { number: u32 }
    Branch(is::BranchScalar | is::BranchVector | is::BranchMask | is::BranchExec)
        [op: Op, modifiers: Modifiers] { target: Block, a, b, test: Test }
    /// A return has no callee.
    Transition(is::Call | is::Return) [op: Op] { list: ListId, callee }
}
