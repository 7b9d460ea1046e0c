//! Inline assembly. Constraints and templates are read here for all targets, and a target's
//! [`Assembly`] gives only its constraint letters, register names and spelling.
//!
//! A statement is one `INLINE_ASM` instruction, whose list has the operands that need registers.
//! An operand that the allocator cannot put in its register travels in a *carrier*, which is any
//! register or a frame slot, and [`Step`]s around the statement's text move it. The same steps read
//! the flags, and keep the frame's own registers from a statement that clobbers them.
//! If there are not enough registers even for carriers, see [`crowding`].

pub(crate) mod constraints;
pub(crate) mod crowding;
pub(crate) mod plan;
pub(crate) mod template;
mod write;

use ir::{Error, Result};
use mc::Text;
use mir::{Operand, PReg, RegSet, Ty};
use smallvec::SmallVec;

use crate::{Base, Frame, LowType};

/// What a target knows of its assembly language.
pub trait Assembly {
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

    /// The directives that go around a statement with this text.
    fn state(&self, template: &[u8]) -> State;

    /// The registers, other than the stack pointer, that must keep their values in this frame.
    fn frame_registers(&self, frame: &Frame) -> RegSet;

    /// Whether a memory operand can name this symbol, or without one, any frame slot and an offset
    /// from a register.
    fn addresses(&self, _symbol: Option<&mir::Symbol>) -> bool {
        false
    }

    /// Appends an operand. Gives `None` if the modifier does not apply to it.
    fn spell(&self, text: &mut Text, operand: Shown, style: Style) -> Option<()>;

    /// The templates and constraints of `llvm.eh.sjlj.setjmp` and `llvm.eh.sjlj.longjmp`. Their
    /// buffer holds the frame pointer, the address to go on at, and the stack pointer.
    fn non_local_jump(&self) -> Result<[(String, &'static str); 2]> {
        Err(Error::new(
            "`__builtin_setjmp` and `__builtin_longjmp` are not supported on this target",
        )
        .with_help("use `setjmp` and `longjmp`"))
    }

    /// Appends the instructions of a step.
    fn step(&self, text: &mut Text, step: Step<Shown>);
}

/// Lines that keep a statement and its function's code from changing how the other is assembled.
#[derive(Default)]
pub struct State {
    /// Before the statement's steps: the function's architecture and extensions.
    pub open: String,
    /// After a template that has directives: all that they may have changed.
    pub restore: String,
    /// After the last step.
    pub close: String,
}

/// The fixed facts of a target's assembly language.
pub struct Syntax {
    pub comment: &'static str,
    /// What starts a label that stays out of the symbol table.
    pub private_prefix: &'static str,
    /// The mnemonic of a jump to a label.
    pub jump: &'static str,
    /// The bytes that [`Step::Save`] pushes, and the register's offset among them.
    pub push: [i32; 2],
    /// The directives around a template in Intel syntax, if the target has it.
    pub intel: Option<[&'static str; 2]>,
    /// What can be clobbered but never holds a value. A name here may be followed by a number.
    pub unused_registers: &'static [&'static str],
    pub stack_pointer: PReg,
    /// A general register that is never off limits.
    pub any_register: PReg,
    /// The register that a function must save if it makes calls.
    pub link_register: Option<PReg>,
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

/// Each file numbers its own units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum File {
    /// The registers that MIR names.
    Allocated,
    /// Registers that compiled code never keeps a value in.
    Foreign,
    /// A stack that is empty between statements. Unit 0 is its top.
    Stack,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    pub file: File,
    pub units: PReg,
}

impl From<PReg> for Register {
    fn from(units: PReg) -> Self {
        Self { file: File::Allocated, units }
    }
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
        Self { file: register.file, ..self.among(RegSet(1 << register.units.unit())) }
    }
}

/// An operand, after allocation.
#[derive(Clone, Copy, Debug)]
pub enum Shown {
    Registers { ty: LowType, first: Register, second: Option<Register> },
    Integer(i64),
    Symbol(mc::Symbol, i64),
    Memory(Address, i32),
}

/// What the offset of a memory operand is added to.
#[derive(Clone, Copy, Debug)]
pub enum Address {
    Register(PReg),
    /// Like the next, only where [`Assembly::addresses`] allows it.
    Frame(Base),
    Symbol(mc::Symbol),
}

/// How a template asks for an operand.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub modifier: Option<char>,
    pub is_intel: bool,
}

/// What happens just before or after the text of a statement. No step may change the flags.
#[derive(Clone, Copy, Debug)]
pub enum Step<Carrier> {
    /// Fills a register with a value of this type.
    Load(Register, LowType, Carrier),
    Store(Register, LowType, Carrier),
    /// Takes an input that the statement left there off the register stack.
    Discard,
    /// Sets a general register to whether the condition holds.
    Flag(&'static str, Carrier),
    /// Pushes a general register, and keeps the stack aligned.
    Save(PReg),
    Restore(PReg),
    /// Points a general register at a place in the frame.
    Point(PReg, Base, i32),
}

/// A register of an operand, before allocation.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Spot {
    /// The one that this item of the list gets.
    Item(usize),
    Fixed(Register),
}

/// An operand, before allocation.
#[derive(Clone, Debug)]
pub(crate) enum Argument {
    Registers(LowType, SmallVec<[Spot; 2]>),
    Integer(i64),
    Symbol(mc::Symbol, i64),
    /// The memory at an offset from what this item of the list points to.
    Pointed(usize, i32),
    /// The memory at an offset from a slot or symbol.
    Named(Operand, i32),
    /// An index into the statement's table of targets.
    Label(usize),
}

/// What an `INLINE_ASM` instruction stands for.
#[derive(Debug, Default)]
pub(crate) struct Statement {
    pub pieces: Vec<template::Piece>,
    /// `None` if it needs the assembler, or else the alignment that is all it asks for.
    pub only_alignment: Option<u32>,
    pub is_intel: bool,
    pub arguments: Vec<Argument>,
    pub before: Vec<Step<Argument>>,
    pub after: Vec<Step<Argument>>,
    /// The registers that the allocator must give its operands.
    pub pinned: RegSet,
    /// The operands that have borrowed registers, and the slot that has a word for each.
    pub staged: Option<(Operand, Vec<crowding::Staged>)>,
    /// An error without a message, which says where the statement is.
    pub place: Option<Error>,
    /// It may leave the stack pointer elsewhere.
    pub moves_stack: bool,
    /// A jump from elsewhere may enter it, with only the frame and stack pointers restored.
    pub is_reentered: bool,
}

/// The number in a name such as `xmm7`, if it is below `count`.
pub fn numbered(name: &str, stem: &str, count: u8) -> Option<u8> {
    let digits = name.strip_prefix(stem).filter(|rest| rest.bytes().all(|it| it.is_ascii_digit()));
    digits?.parse().ok().filter(|&number| number < count)
}
