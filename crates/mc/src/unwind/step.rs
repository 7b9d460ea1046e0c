//! What a function does to its frame, in terms that every unwinder's tables can be made from.
//!
//! A step is recorded after the instruction that takes it, in the order of the code. Registers have
//! their DWARF numbers. The *CFA* is the stack pointer as it was before the call, and a *depth* is
//! a number of bytes below that. The frame is found from the stack pointer until a step sets a
//! frame pointer.
//!
//! The steps of a prologue say what was done, so a scheme that undoes instructions needs no more:
//!
//! ```text
//! instruction       step                DWARF                             Windows
//! push rbp          Push(rbp)           CFA = rsp + 16; rbp at CFA - 16   UWOP_PUSH_NONVOL
//! sub rsp, 64       Allocate(64)        CFA = rsp + 80                    UWOP_ALLOC_SMALL
//! lea rbp, [rsp+32] SetFramePointer     CFA = rbp + 48                    UWOP_SET_FPREG
//! ```
//!
//! The others keep the frame in sight through epilogues and odd moments of the body. Only a scheme
//! that is exact at every instruction reads them.

use gimli::Register;

/// What a call leaves for the function that it enters.
#[derive(Clone, Copy, Debug)]
pub struct EntryState {
    pub stack_pointer: Register,
    pub return_address: Register,
    /// The size of the return address if the call pushes it, or else zero.
    pub depth: u8,
}

/// The registers of one push: `first + n` for each bit `n` of `mask`, from the lowest address up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pushed {
    pub first: u16,
    pub mask: u32,
    /// The size of each.
    pub bytes: u8,
}

impl Pushed {
    #[inline]
    pub fn one(register: u16, bytes: u8) -> Self {
        Self { first: register, mask: 1, bytes }
    }

    #[inline]
    pub fn registers(self) -> impl Iterator<Item = u16> {
        let rest = |&mask: &u32| Some(mask & mask.wrapping_sub(1));
        let masks = std::iter::successors(Some(self.mask), rest).take_while(|&mask| mask != 0);
        masks.map(move |mask| self.first + mask.trailing_zeros() as u16)
    }

    #[inline]
    pub fn size(self) -> u32 {
        self.mask.count_ones() * u32::from(self.bytes)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnwindStep {
    /// Registers went onto the stack. In a run of pushes they all keep their values until the one
    /// that `ends_run`, so DWARF tells of them together there.
    Push { pushed: Pushed, ends_run: bool },
    /// The stack grew by so many bytes. Once there is a frame pointer, this may be left out unless
    /// a push follows.
    Allocate(u32),
    /// A register was stored at `CFA + offset`.
    Save { register: u16, offset: i32 },
    /// The register became the frame pointer, with the value of the stack pointer.
    CopyToFramePointer(u16),
    /// The register became the frame pointer, with the value of the stack pointer plus `offset`.
    SetFramePointer { register: u16, offset: i32 },
    /// The return address became signed, or stopped being so.
    ToggleSignature,

    /// The stack pointer is now at this depth.
    Depth(u32),
    /// The stack pointer is where the frame pointer is, and the frame is found from it again.
    LeaveFramePointer,
    /// The frame is now found from this register, which is at this depth.
    Rebase { register: u16, depth: u32 },
    /// A register has its caller's value again.
    Restore(u16),
    /// Starts an epilogue that more code follows. These do not nest.
    Remember,
    /// All is as it was at the last `Remember`.
    Recall,
}
