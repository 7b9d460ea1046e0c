//! A statement of inline assembly, as lowering leaves it for the emitter.
//!
//! It is one `INLINE_ASM` instruction, whose list has the operands that need registers. An operand
//! that the allocator cannot put in its register travels in a *carrier*, which is any register or a
//! frame slot, and [`Step`]s around the statement's text move it. The same steps read the flags, and
//! keep the frame's own registers from a statement that clobbers them.

use basis::Error;
use smallvec::SmallVec;

use crate::{Base, LowType, Operand, PReg, RegSet, SymbolName};

/// The fixed facts of a target's assembly language.
#[derive(Debug)]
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
pub enum Spot {
    /// The one that this item of the list gets.
    Item(usize),
    Fixed(Register),
}

/// An operand, before allocation.
#[derive(Clone, Debug)]
pub enum Argument {
    Registers(LowType, SmallVec<[Spot; 2]>),
    Integer(i64),
    Symbol(SymbolName, i64),
    /// The memory at an offset from what this item of the list points to.
    Pointed(usize, i32),
    /// The memory at an offset from a slot or symbol.
    Named(Operand, i32),
    /// An index into the statement's table of targets.
    Label(usize),
}

/// What an `INLINE_ASM` instruction stands for.
#[derive(Debug)]
pub struct Statement {
    pub syntax: &'static Syntax,
    pub pieces: Vec<Piece>,
    /// `None` if it needs the assembler, or else the alignment that is all it asks for.
    pub only_alignment: Option<u32>,
    pub is_intel: bool,
    pub arguments: Vec<Argument>,
    pub before: Vec<Step<Argument>>,
    pub after: Vec<Step<Argument>>,
    /// The registers that the allocator must give its operands.
    pub pinned: RegSet,
    /// The operands that have borrowed registers, and the slot that has a word for each.
    pub staged: Option<(Operand, Vec<Staged>)>,
    /// An error without a message, which says where the statement is.
    pub place: Option<Error>,
    /// It may leave the stack pointer elsewhere.
    pub moves_stack: bool,
    /// A jump from elsewhere may enter it, with only the frame and stack pointers restored.
    pub is_reentered: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Piece {
    Text(Vec<u8>),
    /// The index of an operand, and its modifier.
    Operand(usize, Option<char>),
}

/// An item of a statement's list that the allocator does not see.
#[derive(Clone, Copy, Debug)]
pub struct Staged {
    pub item: usize,
    pub register: PReg,
    pub is_output: bool,
}

impl Statement {
    pub fn new(syntax: &'static Syntax) -> Self {
        Self {
            syntax,
            pieces: Vec::new(),
            only_alignment: None,
            is_intel: false,
            arguments: Vec::new(),
            before: Vec::new(),
            after: Vec::new(),
            pinned: RegSet::EMPTY,
            staged: None,
            place: None,
            moves_stack: false,
            is_reentered: false,
        }
    }
}

impl<Carrier> Step<Carrier> {
    pub fn carrier(&self) -> Option<&Carrier> {
        match self {
            Self::Load(.., carrier) | Self::Store(.., carrier) | Self::Flag(_, carrier) => {
                Some(carrier)
            }
            Self::Discard | Self::Save(_) | Self::Restore(_) | Self::Point(..) => None,
        }
    }
}
