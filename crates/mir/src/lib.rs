//! Machine IR: one function as a flat stream of fixed-size instructions.
//!
//! The same [`Function`] holds generic instructions before selection, target instructions over
//! virtual registers after it, and physical registers after allocation.
//!
//! # Invariants
//!
//! - The stream is a sequence of blocks. Each starts with [`op::LABEL`] and ends with a
//!   [`Traits::TERMINATOR`]. A conditional branch, or a call with a landing pad, is followed at
//!   once by a [`op::JUMP`] without arguments. Only the final layout lets blocks fall through.
//! - Until allocation the code is in SSA form, and a definition precedes all its uses in the
//!   stream. Every block but the first comes after at least one of its predecessors, unless it
//!   has none.
//! - Blocks have parameters in place of PHIs. Only [`op::JUMP`] passes arguments, so a block with
//!   parameters is reached by nothing else.
//! - A virtual register's [`Ty`] is that of its definition, and decides how much a spill saves. It
//!   also decides the class, unless [`Function::set_class`] has chosen one. A use may read it as
//!   another type of the same class: an `S64` as `S32` is a truncation, the reverse leaves the
//!   upper half undefined, and vectors change shape freely. On a target that keeps an `S32`
//!   sign-extended, the reverse is that extension, and every definition of an `S32` must leave it.
//! - Condition flags are not registers here. They live only inside the sequence selected for one
//!   generic instruction, and everything that the allocator inserts must preserve them.
//!
//! This crate is internal to Downhaul. Neither its interface nor printed MIR is stable.

pub mod assembly;
mod constants;
mod descriptor;
mod dominators;
mod effects;
mod exceptions;
pub mod flow;
mod funclets;
mod function;
pub mod generic;
mod inst;
mod isa;
mod loops;
mod low_type;
mod needs;
pub mod op;
mod opcode;
mod operand;
mod print;
mod ranking;
mod registers;
mod rewrite;
mod shuffle;
mod stack_map;
mod symbol;
mod table;
mod ty;
mod unwind;
mod verify;
mod view;
mod weights;

pub use constants::Constants;
pub use descriptor::*;
pub use dominators::Dominators;
pub use exceptions::*;
pub use funclets::*;
pub use function::*;
pub use inst::*;
pub use isa::*;
pub use loops::Loops;
pub use low_type::LowType;
pub use needs::{Base, Goal, Needs};
pub use opcode::Opcode;
pub use operand::*;
pub use print::{Names, print, print_lines};
pub use ranking::Ranking;
pub use registers::*;
pub use rewrite::Rewriter;
pub use shuffle::{ByteShuffle, Shuffle};
pub use stack_map::*;
pub use symbol::*;
pub use ty::*;
pub use unwind::UnwindKind;
pub use verify::{Form, verify};
pub use view::*;
pub use weights::Weights;
