//! How a target spells the operands of inline assembly, and the steps around it.

use mc::Text;
use mir::assembly::{Register, Step};
use mir::{Base, LowType, PReg, RegSet};

use crate::Frame;

pub trait Spelling {
    /// The directives that go around a statement with this text.
    fn state(&self, template: &[u8]) -> State;

    /// The registers, other than the stack pointer, that must keep their values in this frame.
    fn frame_registers(&self, frame: &Frame) -> RegSet;

    /// Appends an operand. Gives `None` if the modifier does not apply to it.
    fn spell(&self, text: &mut Text, operand: Shown, style: Style) -> Option<()>;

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
    /// Like the next, only where the target's constraints allow it.
    Frame(Base),
    Symbol(mc::Symbol),
}

/// How a template asks for an operand.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub modifier: Option<char>,
    pub is_intel: bool,
}
