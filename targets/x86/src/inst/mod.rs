//! The instructions: their tables, their [`views`], and what they keep in `aux`.
//!
//! Those on [`vector`] registers have a table of their own. Unless its row says otherwise, any other's
//! operands are
//!
//! ```text
//! result, first, second, base, index, displacement
//! ```
//!
//! and those that it does not need are absent. `second` may be an immediate. With
//! [`Mode::MEMORY`], the address stands in for `second` if that is absent, and otherwise for the
//! destination, so one opcode covers the register, immediate, load and store forms.
//!
//! A base is a register, a slot, a symbol, a constant (which means its copy in read-only data) or
//! nothing.

pub mod intrinsics;
mod mode;
mod table;
#[cfg(test)]
mod tests;
pub mod vector;
pub mod views;

use std::sync::LazyLock;

use mir::{Descriptor, Inst, Opcode, Traits};

pub use crate::size::Size;
pub use mode::{Cc, Length, Mode, Reach};
pub use table::opcodes::*;
pub use vector::table::opcodes::*;
use vector::{Layout, Tie};

/// Where an encoding puts its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// One of the eight arithmetic operations that share a block of opcodes.
    Arithmetic(u8),
    Move,
    Test,
    /// By an immediate or by `cl`.
    Shift(u8),
    /// ModRM's `reg` is the destination.
    Load,
    /// The same, from a general register of this size.
    LoadFrom(Size),
    /// ModRM's `reg` is the source.
    Store,
    /// ModRM's `reg` is this digit, and there is one operand.
    Digit(u8),
    /// The register is added to the opcode.
    InOpcode,
    /// The code is up to four bytes, first byte highest, and the spelling is the whole line.
    Bare,
    /// `result, nothing, vvvv, r/m` behind a three-byte VEX prefix.
    Vex,
    /// The encoder writes it out itself.
    Pseudo,
}

/// How [`Size`] changes an encoding and its spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sizing {
    Fixed,
    /// Clears the opcode's low bit for `b`, adds the 0x66 prefix for `w` and REX.W for `q`.
    Integer,
    /// REX.W for a quad, and no suffix.
    Wide,
    /// Sets bit 2 of the opcode for a double in memory.
    X87,
}

#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    pub spelling: &'static str,
    /// A mandatory prefix, the opcode map (0x0f, 0x38 or 0x3a) and the opcode, a byte each.
    pub code: u32,
    pub form: Form,
    pub sizing: Sizing,
}

const COUNT: usize = table::Op::COUNT;
const FIRST_VECTOR: usize = COUNT + intrinsics::ROWS.len();
const WITH_VECTORS: usize = FIRST_VECTOR + vector::COUNT;

const fn all_descriptors(is_64_bit: bool) -> [Descriptor; WITH_VECTORS] {
    let own = table::descriptors(is_64_bit);
    let (mut all, mut index) = ([own[0]; WITH_VECTORS], 0);
    while index < WITH_VECTORS {
        all[index] = match (index.checked_sub(FIRST_VECTOR), index.checked_sub(COUNT)) {
            (Some(row), _) => vector::descriptor(row, false, Tie::Plain),
            (_, Some(row)) => intrinsics::ROWS[row].descriptor(is_64_bit),
            _ => own[index],
        };
        index += 1;
    }
    all
}

static DESCRIPTORS_64: &[Descriptor] = mir::descriptors!(&all_descriptors(true));
static DESCRIPTORS_32: &[Descriptor] = mir::descriptors!(&all_descriptors(false));

/// These are three times as many, and are made only for a program that needs them.
fn with_avx(plain: &[Descriptor]) -> Vec<Descriptor> {
    let tied = |tie| (0..vector::COUNT).map(move |row| vector::descriptor(row, true, tie));
    let others = plain[..Opcode::FIRST_TARGET + FIRST_VECTOR].iter().copied();
    others.chain(Tie::ALL.into_iter().flat_map(tied)).collect()
}

pub fn descriptors(is_64_bit: bool, has_avx: bool) -> &'static [Descriptor] {
    static AVX_64: LazyLock<Vec<Descriptor>> = LazyLock::new(|| with_avx(DESCRIPTORS_64));
    static AVX_32: LazyLock<Vec<Descriptor>> = LazyLock::new(|| with_avx(DESCRIPTORS_32));
    match (is_64_bit, has_avx) {
        (true, false) => DESCRIPTORS_64,
        (false, false) => DESCRIPTORS_32,
        (true, true) => &AVX_64,
        (false, true) => &AVX_32,
    }
}

/// The descriptor of an opcode, as far as it is the same for every CPU.
#[inline]
fn descriptor(opcode: Opcode) -> &'static Descriptor {
    &DESCRIPTORS_64
        [if vector::is_vector(opcode) { vector::untied(opcode).0 } else { opcode }.index()]
}

/// `opcode` is one of this module's, and not on vectors.
#[inline]
pub fn encoding(opcode: Opcode) -> &'static Encoding {
    let index = opcode.index() - Opcode::FIRST_TARGET;
    table::ROWS
        .get(index)
        .map_or_else(|| &intrinsics::ROWS[index - COUNT].encoding, |row| &row.encoding)
}

/// Whether the flags are live before an instruction.
#[inline]
pub fn reads_flags(opcode: Opcode) -> bool {
    descriptor(opcode).is(Traits::READS_FLAGS)
}

/// Whether an instruction surely leaves no flag as it was. It may say no of one that does.
#[inline]
pub fn overwrites_flags(opcode: Opcode) -> bool {
    matches!(opcode, ADD | SUB | AND | OR | XOR | CMP | TEST | NEG | ADJUST_SP)
}

/// What an instruction may do. One that has no address leaves memory alone.
pub fn effects(inst: &Inst) -> Traits {
    let descriptor = descriptor(inst.opcode);
    let usual = inst.view().filter(|_| !descriptor.is(Traits::EFFECT));
    let Some(views::Usual { opcode, mode, result, base, .. }) = usual else {
        return inst.effects(descriptor);
    };
    let (is_test, is_store) = match vector::is_vector(opcode) {
        true => (vector::row(opcode).layout == Layout::Test, true),
        false => (
            matches!(opcode, CMP | TEST),
            matches!(encoding(opcode).form, Form::Move | Form::Store),
        ),
    };
    let unused = if !mode.has(Mode::MEMORY) || opcode == LEA || base.is_constant() {
        Traits::MEMORY
    } else if !result.is_none() || is_test {
        Traits::WRITES_MEMORY
    } else if is_store && !mode.has(Mode::MASKED) {
        Traits::READS_MEMORY
    } else {
        Traits::empty()
    };
    (descriptor.traits - unused).effects()
}

/// Makes a conditional branch go exactly when it did not.
pub fn invert(branch: &mut Inst) -> bool {
    let Some(views::Branch { cc, target }) = branch.view() else { return false };
    branch.replace(views::Branch { cc: cc.inverse(), target });
    true
}

/// The mode, as printed MIR shows it.
pub fn suffix(inst: &Inst) -> String {
    let mode = Mode(inst.aux);
    let mode =
        if matches!(inst.opcode, CALL | RET | TAIL_JUMP) { mode.size().into() } else { mode };
    let size = ["", "b", "w", "l", "q", "t"][mode.size() as usize];
    let is_vector = vector::is_vector(inst.opcode);
    let vector_word = |is_there: bool, word: &str| (is_vector && is_there).then(|| word.to_owned());
    let words = [
        (!is_vector && mode.cc() != Cc::O).then(|| mode.cc().name()),
        (!size.is_empty()).then(|| size.to_owned()),
        vector_word(mode.length() != Length::Scalar, mode.length().register_stem()),
        vector_word(
            mode.has(Mode::MASKED),
            if mode.has(Mode::ZEROING) { "zeroing" } else { "masked" },
        ),
        vector_word(mode.has(Mode::BROADCAST), "broadcast"),
        mode.has(Mode::MEMORY).then(|| "mem".to_owned()),
        mode.has(Mode::THREAD).then(|| "thread".to_owned()),
        mode.has(Mode::OTHER_SEGMENT).then(|| "segment".to_owned()),
        (mode.log2_scale() != 0).then(|| format!("x{}", 1 << mode.log2_scale())),
        (mode.reach() != Reach::Direct).then(|| format!("{:?}", mode.reach()).to_lowercase()),
    ];
    words.into_iter().flatten().map(|word| format!(".{word}")).collect()
}
