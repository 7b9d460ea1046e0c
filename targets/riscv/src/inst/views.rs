//! The [views](mir::View) of the instructions, but for those that only compute in registers.

use mir::{Block, ListId, Opcode, TableId};

use super::table::{Form, Op, ROWS, opcodes as o};

/// Whether an access may be moved or dropped like a computation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Fixed,
    Plain,
}

mir::head_parts! {
    Kind: |inst| if inst.aux == 0 { Self::Fixed } else { Self::Plain }, |kind| inst.aux = kind as u16;
}

#[inline]
fn form(opcode: Opcode) -> Option<Form> {
    Some(ROWS.get(opcode.target_index()?)?.form)
}

#[inline]
fn has_immediate(opcode: Opcode) -> bool {
    matches!(form(opcode), Some(Form::Immediate))
}

#[inline]
fn is_access(opcode: Opcode) -> bool {
    matches!(form(opcode), Some(Form::Load | Form::Store))
}

#[inline]
fn is_update(opcode: Opcode) -> bool {
    matches!(form(opcode), Some(Form::Atomic))
}

mir::views! {
    /// That of `addi` may have any size.
    Immediate(if has_immediate) [op: Op] { result, value, immediate: i32 }
    /// The bits of an integer or a float.
    Constant(o::Constant | o::SingleConstant | o::DoubleConstant) [op: Op] {
        result, low: i32, high: i32,
    }
    /// The base is a slot or a symbol. The offset from a symbol in the GOT is zero.
    Address(o::Address) [] { result, base, offset: i32 }
    ThreadLocal(o::ThreadLocal) [] { result, variable }
    /// The result is in the register of `kept`. It becomes `moved`, which may be an immediate, unless
    /// the branch on `a` and `b` goes.
    Select(o::Select) [] { result, a, b, moved, kept, unless: Op }

    /// The base may be a slot, or a symbol that is not in the GOT. The offset may have any size.
    Memory(if is_access) [op: Op, kind: Kind] { value, base, offset: i32 }
    /// The order is the bits `aq` and `rl`.
    Update(if is_update) [op: Op] { old, address, value, order: i32 }
    Exchange(o::ExchangeW | o::ExchangeD) [op: Op] { old, address, expected, new, order: i32 }
    Probe(o::Probe) [] { bottom }

    Branch(o::Beq | o::Bne | o::Blt | o::Bge | o::Bltu | o::Bgeu) [op: Op] { a, b, target: Block }
    /// The offset is in bytes, and its register is used up.
    JumpTable(o::JumpTable) [] { scratch, offset, table: TableId }
    JumpIndirect(o::JumpIndirect) [] { address, table: TableId }
    /// The bytes are those that the callee pops, or by which a tail call shifts its arguments.
    Call(o::Call | o::TailCall) [op: Op] { list: ListId, callee, bytes: i32 }
    Return(o::Return) [] { list: ListId, popped_bytes: i32 }
}
