//! What stands in for a linker's GOT and PLT: records of 32 bytes, beside an object's code.
//!
//! A record is a stub of 16 bytes and two words, an argument and a target. The target is also the
//! symbol's entry in the GOT. A thread-local variable's record is four words instead.

pub const RECORD_BYTES: usize = 32;
pub const ARGUMENT: usize = 16;
pub const TARGET: usize = 24;

#[derive(Clone, Copy)]
pub enum Stub {
    /// Jumps to the target.
    Jump,
    /// Jumps to what the word at the target holds.
    JumpThrough,
    /// Replaces the argument of this index, from 1 to 3, and jumps to the target.
    Supply(usize),
}

#[cfg(target_arch = "x86_64")]
fn encode(stub: Stub) -> [u8; 16] {
    const RCX: u8 = 1;
    const RDX: u8 = 2;
    const RSI: u8 = 6;
    const RDI: u8 = 7;
    const R11: u8 = 11;
    const INT3: u8 = 0xcc;
    const JUMP_THROUGH_R11: [u8; 3] = [0x41, 0xff, 0x23];
    // `mov word(%rip), register` at the start, and `jmp *target(%rip)` at any offset.
    let load = |register: u8, word: usize| {
        [0x48 | register >> 3 << 2, 0x8b, (register & 7) << 3 | 5, word as u8 - 7, 0, 0, 0]
    };
    let jump = |offset: u8| [0xff, 0x25, TARGET as u8 - offset - 6, 0, 0, 0];
    let parts: [&[u8]; 2] = match stub {
        Stub::Jump => [&jump(0), &[]],
        Stub::JumpThrough => [&load(R11, TARGET), &JUMP_THROUGH_R11],
        Stub::Supply(index) => [&load([RDI, RSI, RDX, RCX][index], ARGUMENT), &jump(7)],
    };
    let mut bytes = parts.into_iter().flatten().copied();
    std::array::from_fn(|_| bytes.next().unwrap_or(INT3))
}

#[cfg(target_arch = "aarch64")]
fn encode(stub: Stub) -> [u8; 16] {
    const X16: usize = 16;
    const LOAD_THROUGH_X16: u32 = 0xf940_0210;
    const JUMP_TO_X16: u32 = 0xd61f_0200;
    // `ldr register, .+distance`
    let load = |register: usize, distance: usize| 0x5800_0000 | (distance << 3 | register) as u32;
    let words = match stub {
        Stub::Jump => [load(X16, TARGET), JUMP_TO_X16, 0, 0],
        Stub::JumpThrough => [load(X16, TARGET), LOAD_THROUGH_X16, JUMP_TO_X16, 0],
        Stub::Supply(index) => [load(index, ARGUMENT), load(X16, TARGET - 4), JUMP_TO_X16, 0],
    };
    std::array::from_fn(|at| words[at / 4].to_le_bytes()[at % 4])
}

/// # Safety
///
/// `record` must be where a record can be written.
pub unsafe fn write(record: *mut u8, stub: Stub, argument: usize, target: usize) {
    unsafe {
        record.cast::<[u8; 16]>().write(encode(stub));
        record.add(ARGUMENT).cast::<[usize; 2]>().write([argument, target]);
    }
}
