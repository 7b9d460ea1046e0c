//! What a target provides for lowering.

use std::rc::Rc;

use ir::{GlobalId, Ordering, Result, RmwOp, SyncScope};
use mir::{LowType, Operand, PReg};

use crate::abi::{Abi, CallLayout};
use crate::assembly::Dialect;
use crate::legalize::memory;
use crate::{Builder, InlineRoutines, IntrinsicCall, Memory, Rules, ScalableUnit};

/// How a target makes the bytes that a runtime may rewrite, for a [`mir::Patch`].
#[derive(Clone, Copy)]
pub struct Patching {
    /// Their number is a multiple of this.
    pub instruction_bytes: u32,
    /// How many a call takes, unless there can be none, and how long its address can be.
    pub call_bytes: Option<u32>,
    pub address_bits: u32,
    /// The register that this call changes, unless it is reserved.
    pub scratch: Option<PReg>,
}

/// Address spaces that are different kinds of memory, as on a GPU.
///
/// Shared code reaches all memory through pointers of one word, which such a target calls flat.
/// It may trace those back to their spaces later, to use better instructions.
pub trait Spaces {
    /// The space of slots. A slot's address reads as a pointer into it, and also as a flat one.
    fn of_stack(&self) -> u32;

    /// The flat address of a pointer that is not null, for one access.
    fn reach(&self, b: &mut Builder, space: u32, scope: SyncScope, pointer: Operand) -> Operand;

    /// `addrspacecast`.
    fn cast(&self, b: &mut Builder, from: u32, to: u32, pointer: Operand) -> Operand;

    /// The address of a variable that has no symbol.
    fn variable(&self, b: &mut Builder, global: GlobalId) -> Option<Operand>;

    fn fence(&self, b: &mut Builder, ordering: Ordering, scope: SyncScope);

    /// The old value of an `atomicrmw` that has an instruction. The place is a space, an address
    /// from [`Spaces::reach`], and what is known of the access.
    fn update(
        &self,
        b: &mut Builder,
        place: (u32, Operand, Memory),
        operation: RmwOp,
        value: (LowType, Operand),
    ) -> Option<Operand>;
}

/// It depends only on the options, the module, and a function's string attributes and
/// [`Subtarget::FLAGS`](crate::Subtarget::FLAGS).
pub trait Lowering: Abi {
    fn rules(&self) -> Rules;

    /// At the entry of a function that uses `va_start`, stores `registers`, which are the values
    /// of [`CallLayout::unnamed`]. The result is handed to [`Lowering::va_start`].
    fn save_unnamed(&self, b: &mut Builder, layout: &CallLayout, registers: &[Operand]) -> Operand;

    /// Fills the `va_list` at `list`. By default it is the pointer that `save_unnamed` gave.
    fn va_start(&self, b: &mut Builder, _layout: &CallLayout, saved: Operand, list: Operand) {
        b.store_word(saved, list, 0);
    }

    /// The `va_arg` instruction. See [`va_arg_from_pointer`](crate::calls::variadic::va_arg_from_pointer).
    fn va_arg(&self, b: &mut Builder, list: Operand, ty: LowType) -> Result<Operand>;

    /// The address of a thread-local variable, by way of `TLS_ADDRESS` and runtime calls.
    fn thread_local_address(&self, b: &mut Builder, symbol: Operand) -> Result<Operand>;

    /// Loads the value that stack protectors compare with.
    fn stack_guard(&self, b: &mut Builder) -> Operand {
        memory::load_global_stack_guard(b)
    }

    /// Stores `value` in one of [`SEGMENT_SPACES`](crate::SEGMENT_SPACES), or loads if there is
    /// none. `ty` is an integer that fits a word. `None` if the target lacks that space.
    fn access_segment(
        &self,
        _b: &mut Builder,
        _space: u32,
        _address: Operand,
        _ty: LowType,
        _value: Option<Operand>,
    ) -> Option<Operand> {
        None
    }

    /// For a target that says [`Rules::has_spaces`].
    fn spaces(&self) -> Option<&dyn Spaces> {
        None
    }

    /// For a target that has no runtime library.
    fn inline_routines(&self) -> Option<InlineRoutines> {
        None
    }

    /// Whether [`Lowering::intrinsic`] is to get one that shared code knows too.
    fn takes_intrinsic(&self, _name: &str) -> bool {
        false
    }

    /// Lowers an intrinsic that shared code does not know. `name` lacks its `llvm.`, and the
    /// arguments are those that are not metadata. Gives a value for each leaf of the result.
    fn intrinsic(&self, _b: &mut Builder, call: &IntrinsicCall) -> Result<Vec<Operand>> {
        Err(call.unsupported())
    }

    /// A target that answers has scalable vectors, and its rules name that of bytes among their types.
    fn scalable_unit(&self) -> Option<Rc<dyn ScalableUnit>> {
        None
    }

    /// A target that answers has statepoints, stack maps and patchpoints.
    fn patching(&self) -> Option<Patching> {
        None
    }

    /// The constraints of inline assembly.
    fn assembly(&self) -> &dyn Dialect;
}
