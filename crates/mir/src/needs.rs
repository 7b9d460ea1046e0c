//! What a function needs of its frame. Where things then lie is the back end's business.

use basis::{Align, Error, Result};

use crate::{RegSet, Slot};

/// Lowering finds these, and selection may add to them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    /// What the function's convention lets it change.
    pub clobbers: RegSet,
    /// The registers in which its arguments arrive.
    pub argument_registers: RegSet,
    /// The size of its stack arguments.
    pub incoming_bytes: u32,
    /// How much of that every caller provides, whatever the signature.
    pub home_bytes: u32,
    /// What the stack is aligned to at calls.
    pub stack_align: Align,
    /// It keeps the whole of the vector registers that other conventions keep half of.
    pub preserves_all: bool,
    /// It has no prologue and no epilogue.
    pub is_naked: bool,
    /// Nothing may lie below the stack pointer.
    pub shuns_red_zone: bool,
    /// Its entry need not be marked as the target of an indirect call.
    pub is_untracked: bool,
    /// It jumps to a routine of the program's in place of returning.
    pub returns_by_thunk: bool,
    /// It needs an entry in the unwind tables.
    pub unwinds: bool,
    /// It needs unwind rules for a debugger. This must never change its code.
    pub has_debug_info: bool,
    /// It is not optimised, so its code keeps to its statements, with debug information or without.
    pub is_stepped: bool,
    pub goal: Goal,

    /// Known only for optimised code, and only once it has been improved.
    pub has_loops: bool,
    pub has_dynamic_allocas: bool,
    pub has_landing_pads: bool,
    /// Some of its code runs with another stack pointer, and can only use the frame's other pointers.
    pub has_funclets: bool,
    /// It holds a statement that needs the assembler.
    pub has_inline_asm: bool,
    /// It takes its frame address, or for another reason needs a frame pointer.
    pub demands_frame_pointer: bool,
    pub takes_return_address: bool,
    /// The largest area for stack arguments that a call needs.
    pub outgoing_bytes: u32,
    /// How much below the canonical frame address, and any return address there, holds argument
    /// registers or the arguments of a tail call. The prologue reserves it.
    pub bytes_below_incoming: u32,
    /// What the prologue must align the stack pointer to.
    pub realign: Option<Align>,

    /// Known only after selection, which may make calls of its own.
    pub has_calls: bool,
    /// Its frame may come to have a scalable area.
    pub has_scalable_values: bool,
    /// The prologue must point a reserved register at the GOT.
    pub uses_global_pointer: bool,
    /// Where the prologue keeps that register, if not with the saved ones.
    pub global_pointer_slot: Option<Slot>,
}

/// What a function's code should have least of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    #[default]
    Speed,
    /// `optsize`: fewer bytes, where that costs little time.
    Size,
    /// `minsize`: fewer bytes at any cost.
    LeastSize,
}

impl Needs {
    /// Whether anything reads DWARF unwind rules for the function.
    pub fn has_rules(&self) -> bool {
        self.unwinds || self.has_debug_info
    }

    /// Whether the first blocks could do without the frame, if no instruction there names it.
    pub fn may_shrink_wrap(&self) -> bool {
        let is_plain = !(self.is_naked
            || self.has_dynamic_allocas
            || self.has_funclets
            || self.has_inline_asm
            || self.demands_frame_pointer
            || self.takes_return_address
            || self.uses_global_pointer);
        is_plain
            && self.goal == Goal::Speed
            && self.realign.is_none()
            && self.outgoing_bytes <= 1 << 8
            && (self.incoming_bytes, self.bytes_below_incoming) == (0, 0)
    }

    /// The area for outgoing arguments, which a dynamic alloca must lie above.
    pub fn aligned_outgoing_bytes(&self) -> u32 {
        self.stack_align.round_up(self.outgoing_bytes.into()) as u32
    }

    pub fn check_alignment(align: Align) -> Result<()> {
        if align > Align::covering(1 << 30) {
            return Err(Error::new("a stack object is aligned to more than the limit of 1 GiB"));
        }
        Ok(())
    }
}

/// A register that a frame is reached from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    StackPointer,
    FramePointer,
    BasePointer,
}
