//! What a target knows of the constraints of inline assembly.

use ir::{Error, Result};
use mir::assembly::{File, Register, Syntax};
use mir::{LowType, PReg, RegSet, Ty};

use super::snippet::{FloatControl, Purpose, Snippet};

/// What a target knows of its assembly language.
pub trait Dialect {
    fn syntax(&self) -> &'static Syntax;

    /// The meaning of a constraint code, or `None` if there is none for this type. Shared code
    /// knows `g`, `i`, `m`, `n`, `o`, `p`, `s`, `V` and `X`, and the names of registers.
    fn constraint(&self, code: &str, operand: Wanted) -> Option<Constraint>;

    /// The register with this name, which is in lower case.
    fn register(&self, name: &str) -> Option<Register>;

    /// How a value of type `ty` lies in a named register, and any that follow it.
    fn starting_at(&self, register: Register, ty: LowType) -> Option<Registers>;

    /// The units that change when a statement clobbers an allocated register.
    fn overlapping(&self, register: PReg) -> RegSet {
        register.units()
    }

    /// The registers in which no value of this type may wait: scratch and reserved ones, and those
    /// that a frame may need.
    fn off_limits(&self, ty: Ty) -> RegSet;

    /// The general registers among those that a statement can borrow if it needs more, the best first.
    fn spare_registers(&self) -> Vec<PReg>;

    /// Whether a memory operand can name this symbol, or without one, any frame slot and an offset
    /// from a register.
    fn addresses(&self, _symbol: Option<&mir::Symbol>) -> bool {
        false
    }

    fn snippet(&self, _purpose: Purpose) -> Option<Snippet> {
        None
    }

    /// The registers that `llvm.set.rounding` changes.
    fn float_controls(&self) -> Vec<FloatControl> {
        Vec::new()
    }

    /// The templates and constraints of `llvm.eh.sjlj.setjmp` and `llvm.eh.sjlj.longjmp`. Their
    /// buffer holds the frame pointer, the address to go on at, and the stack pointer.
    fn non_local_jump(&self) -> Result<[(String, &'static str); 2]> {
        Err(Error::new(
            "`__builtin_setjmp` and `__builtin_longjmp` are not supported on this target",
        )
        .with_help("use `setjmp` and `longjmp`"))
    }
}

/// What is known of an operand when its constraint is read.
#[derive(Clone, Copy, Debug)]
pub struct Wanted {
    /// `None` for an aggregate in memory.
    pub ty: Option<LowType>,
    /// The value of an integer constant, extended from its type in each way.
    pub signed: Option<i64>,
    pub unsigned: Option<u64>,
}

impl Wanted {
    /// An integer whose signed value passes `test`.
    pub fn signed_if(self, test: impl FnOnce(i64) -> bool) -> Option<Constraint> {
        self.signed.filter(|&value| test(value)).map(Constraint::Integer)
    }

    /// An integer whose unsigned value passes `test`.
    pub fn unsigned_if(self, test: impl FnOnce(u64) -> bool) -> Option<Constraint> {
        self.unsigned.filter(|&value| test(value)).map(|value| Constraint::Integer(value as i64))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Constraint {
    Registers(Registers),
    /// An output that is 1 if the condition of this name holds afterward, and otherwise 0.
    Flag(&'static str, Registers),
    Memory,
    /// A pointer, which is spelled as the memory that it points to.
    Address,
    Integer(i64),
    /// The address of a symbol, plus a constant.
    Symbol,
}

/// The registers that an operand may have.
#[derive(Clone, Copy, Debug)]
pub struct Registers {
    pub file: File,
    /// Where the first may start. `None` leaves each of them to the allocator.
    pub members: Option<RegSet>,
    pub log2_units: u8,
    /// The type that each holds. With `None` the value passes through memory.
    pub carrier: Option<Ty>,
    /// If the value takes two, how many units the second is above the first.
    pub second: Option<u8>,
}

impl Registers {
    /// Any one register of the class of `ty`.
    pub const fn any(ty: Ty) -> Self {
        Self {
            file: File::Allocated,
            members: None,
            log2_units: 0,
            carrier: Some(ty),
            second: None,
        }
    }

    /// As many general registers as `ty` needs, if that is one or two.
    pub fn general(word: Ty, ty: LowType) -> Option<Self> {
        let second = (ty.total_bits() > word.bits()).then_some(1);
        (ty.total_bits() <= 2 * word.bits()).then_some(Self { second, ..Self::any(word) })
    }

    /// One of `members`, which is loaded from memory and stored there.
    pub const fn through_memory(file: File, members: RegSet) -> Self {
        Self { file, members: Some(members), log2_units: 0, carrier: None, second: None }
    }

    pub const fn among(self, members: RegSet) -> Self {
        Self { members: Some(members), ..self }
    }

    pub const fn at(self, register: Register) -> Self {
        Self { file: register.file, ..self.among(PReg::new(register.units.unit()).units()) }
    }
}

/// The number in a name such as `xmm7`, if it is below `count`.
pub fn numbered(name: &str, stem: &str, count: u8) -> Option<u8> {
    let digits = name.strip_prefix(stem).filter(|rest| rest.bytes().all(|it| it.is_ascii_digit()));
    digits?.parse().ok().filter(|&number| number < count)
}
