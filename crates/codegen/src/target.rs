//! What a target crate provides for each function.

use ir::{Error, Result};
use mir::{Function, Inst, Isa, Operand, PReg, RegSet};

use crate::abi::{CallLayout, Convention, Signature};
use crate::assembly::Assembly;
use crate::{Base, Builder, Emitter, Frame, LowType, Rules, Selection};

/// A subtarget: one instruction set with one set of features. It depends only on the options, the
/// module and a function's string attributes. The methods are in the order of the pipeline.
pub trait Target {
    fn isa(&self) -> Isa;

    fn rules(&self) -> Rules;

    /// Starts to lay out a signature, or refuses its convention.
    fn convention<'a>(&'a self, signature: &'a Signature) -> Result<Box<dyn Convention + 'a>>;

    /// What stands in for the libgcc or libm routine of this name.
    fn routine(&self, name: &'static str) -> Routine {
        Routine::plain(name)
    }

    /// At the entry of a function that uses `va_start`, stores `registers`, which are the values
    /// of [`CallLayout::unnamed`]. The result is handed to [`Target::va_start`].
    fn save_unnamed(&self, b: &mut Builder, layout: &CallLayout, registers: &[Operand]) -> Operand;

    /// Fills the `va_list` at `list`. By default it is the pointer that `save_unnamed` gave.
    fn va_start(&self, b: &mut Builder, _layout: &CallLayout, saved: Operand, list: Operand) {
        b.store_word(saved, list, 0);
    }

    /// The `va_arg` instruction. See [`Builder::va_arg_from_pointer`].
    fn va_arg(&self, b: &mut Builder, list: Operand, ty: LowType) -> Result<Operand>;

    /// The address of a thread-local variable, by way of `TLS_ADDRESS` and runtime calls.
    fn thread_local_address(&self, b: &mut Builder, symbol: Operand) -> Result<Operand>;

    /// Loads the value that stack protectors compare with.
    fn stack_guard(&self, b: &mut Builder) -> Operand {
        b.load_global_stack_guard()
    }

    /// Lowers an intrinsic that shared code does not know. `name` lacks its `llvm.`, and the
    /// arguments are those that are not metadata. Gives a value for each leaf of the result.
    fn intrinsic(&self, _b: &mut Builder, call: &IntrinsicCall) -> Result<Vec<Operand>> {
        Err(call.unsupported())
    }

    /// The constraints and spelling of inline assembly.
    fn assembly(&self) -> &dyn Assembly;

    /// Makes a [`Selector`](crate::Selector), and runs it.
    fn select(&self, selection: Selection) -> Result<()>;

    /// The registers that the allocator may hand out, given the pointers that the frame needs.
    fn allocatable(&self, frame: &Frame) -> RegSet;

    /// Calls [`Frame::lay_out`], and appends the instructions that build the frame.
    fn prologue(&self, f: &mut Function, frame: &mut Frame, out: &mut Vec<Inst>) -> Result<()>;

    /// Appends the instructions that take the frame down, and `exit` or what replaces it. Unless
    /// `is_last`, more of the function follows, and unwind rules must be as they were before.
    fn epilogue(&self, f: &Function, frame: &Frame, exit: Inst, is_last: bool, out: &mut Vec<Inst>);

    /// Makes a conditional branch go exactly when it did not, if that can be done.
    fn invert(&self, branch: &mut Inst) -> bool;

    /// Calls [`Emitter::begin`], and encodes the function's stream.
    fn encode(&self, emitter: &mut Emitter) -> Result<()>;

    /// The DWARF number of one of the frame's pointers.
    fn dwarf_base(&self, base: Base) -> u16;

    /// The DWARF number of an allocatable register, if a debugger can read a scalar from it.
    fn dwarf_register(&self, register: PReg) -> Option<u16>;
}

/// A runtime routine, as a target has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Routine {
    pub name: &'static str,
    pub convention: ir::Convention,
    pub answer: Answer,
    /// See [`Signature::register_words`].
    pub register_words: u32,
}

/// How a routine's result differs from that of the one it stands in for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Same,
    /// It returns two values of the wanted type, as a struct would, and the second is wanted.
    Second,
    /// A comparison gives one if its relation holds and zero if not, instead of a sign.
    Boolean,
}

impl Routine {
    pub const fn plain(name: &'static str) -> Self {
        Self { name, convention: ir::Convention::C, answer: Answer::Same, register_words: 0 }
    }
}

pub struct IntrinsicCall<'a> {
    pub name: &'a str,
    pub results: &'a [LowType],
    pub arguments: &'a [(LowType, Operand)],
}

impl IntrinsicCall<'_> {
    /// The name without those of overloaded types.
    pub fn stem(&self) -> &str {
        crate::translate::intrinsics::stem(self.name)
    }

    pub fn mistyped(&self) -> Error {
        Error::new(format!("`llvm.{}` cannot have these arguments and results here", self.name))
    }

    pub fn unsupported(&self) -> Error {
        Error::new(format!("the intrinsic `llvm.{}` is not supported on this target", self.name))
    }
}
