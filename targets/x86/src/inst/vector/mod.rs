//! The instructions on vector and mask registers, which scalar floats use too.
//!
//! A [`Row`] of the [`table`] is a family: one operation, for each size of lane, at each [`Length`], in
//! the SSE, VEX and EVEX encodings. An instruction's [`Mode`] picks the size and the length, and the
//! encoder picks the shortest encoding that has the operands.
//!
//! What an allocator must know of a row depends on its use, so with AVX each has an opcode for each
//! [`Tie`].

mod operation;
mod row;
pub mod table;

use mir::{Descriptor, Opcode, Place, Role, Traits};

use super::FIRST_VECTOR;
use crate::regs::{INDEX_VECTOR, LOW_VECTOR, RAX, RCX, RDX, xmm};
pub use operation::{Operation, Rounding};
pub use row::*;
pub use table::ROWS;

pub const COUNT: usize = ROWS.len();

/// How an instruction's registers are constrained.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tie {
    /// Only as its layout says.
    Plain,
    /// The result is in the register of a first source, whose lanes stay where the mask is off.
    Merging,
    /// It has no EVEX encoding on this CPU, and so must keep to the first 16 registers.
    Confined,
}

impl Tie {
    pub const ALL: [Self; 3] = [Self::Plain, Self::Merging, Self::Confined];

    pub fn opcode(self, plain: Opcode) -> Opcode {
        Opcode::target((plain.index() - Opcode::FIRST_TARGET + self as usize * COUNT) as u16)
    }
}

#[inline]
pub fn is_vector(opcode: Opcode) -> bool {
    opcode.index() >= Opcode::FIRST_TARGET + FIRST_VECTOR
}

/// The plain opcode of a row, and the tie that `opcode` adds.
#[inline]
pub fn untied(opcode: Opcode) -> (Opcode, Tie) {
    let index = opcode.index() - Opcode::FIRST_TARGET - FIRST_VECTOR;
    (Opcode::target((FIRST_VECTOR + index % COUNT) as u16), Tie::ALL[index / COUNT])
}

#[inline]
pub fn row(opcode: Opcode) -> &'static Row {
    &ROWS[(opcode.index() - Opcode::FIRST_TARGET - FIRST_VECTOR) % COUNT]
}

/// The descriptor of the row at `index`.
pub(super) const fn descriptor(index: usize, has_avx: bool, tie: Tie) -> Descriptor {
    use Layout::*;
    const U: Role = Role::USE;
    // QEMU 7 takes `xmm4` for no index, as it would `rsp`.
    const INDICES: Role = Role::Use(Place::Within(INDEX_VECTOR));
    let (row, name) = (&ROWS[index], table::NAMES[index]);
    let vector = if matches!(tie, Tie::Confined) { Place::Within(LOW_VECTOR) } else { Place::Any };
    let (source, is_merging) = (Role::Use(vector), matches!(tie, Tie::Merging));
    let result = match row.layout {
        Fill | Constant => return Descriptor::new(name, &[Role::DEF]).with(Traits::CHEAP),
        Gather => {
            let roles = [Role::EARLY, U, U, U, INDICES, Role::EARLY];
            return Descriptor::new(name, &roles).with(Traits::READS_MEMORY);
        }
        Scatter => {
            let roles = [Role::EARLY, U, U, U, U];
            return Descriptor::new(name, &roles).with(Traits::MEMORY.union(Traits::EFFECT));
        }
        StringIndex | StringMask => {
            let result = Role::def_in(if matches!(row.layout, StringIndex) { RCX } else { xmm(0) });
            let roles = [result, source, source, Role::use_in(RAX), Role::use_in(RDX)];
            return Descriptor::new(name, &roles).with(Traits::SETS_FLAGS);
        }
        Test | StoreMasked => Role::Other,
        _ if row.has(Quirks::DISTINCT) => Role::EARLY,
        _ if is_merging => Role::Reuse(1),
        Ternary | Updating | WithXmm0 => Role::Reuse(1),
        Binary | Commutative | Digit(_) if !has_avx => Role::Reuse(1),
        _ if row.has(Quirks::TO_GENERAL) => Role::DEF,
        _ => Role::Def(vector),
    };
    let (first, second) = match (row.has(Quirks::FROM_GENERAL), row.layout) {
        (true, Unary) => (U, U),
        (true, _) => (source, U),
        _ => (source, source),
    };
    // The third source is in the place of a base, so a confined one rules an address out.
    let third = match row.layout {
        WithXmm0 => Role::use_in(xmm(0)),
        Ternary | Blend => source,
        _ => U,
    };
    let traits = match row.layout {
        Test => Traits::SETS_FLAGS,
        Commutative if !is_merging => Traits::COMMUTES,
        _ if row.has(Quirks::FACTORS_FIRST) && !is_merging => Traits::COMMUTES,
        _ => Traits::empty(),
    };
    Descriptor::new(name, &[result, first, second, third, U]).with(traits.union(Traits::MEMORY))
}
