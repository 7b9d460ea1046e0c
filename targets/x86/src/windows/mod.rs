//! Windows on x86-64: its objects, its frames, and what its system does in a way of its own.
//! The calling convention is with the others, in `abi`.

pub mod frame;
mod intrinsics;
mod object;

pub use intrinsics::intrinsic;
pub use object::format;

/// The offset in `gs` of the thread's array of thread-local blocks, one for each image.
pub const THREAD_BLOCKS: i16 = 0x58;
