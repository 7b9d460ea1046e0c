//! Thread-local variables.
//!
//! The C library has no room for those of code that it did not load. So loaded code reaches every
//! such variable by the dynamic models, whose calls come to [`address_of`]. A thread gets its copy of
//! an object's [`Block`] at its first use. The copy goes when the thread ends, or when a later block
//! takes the same slot.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ffi::c_void;
use std::ptr;
use std::sync::LazyLock;

use parking_lot::Mutex;

/// The argument of `__tls_get_addr`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Variable {
    /// The address of a [`Block`], or twice the C library's number for a module plus one.
    block: usize,
    pub offset: usize,
}

impl Variable {
    pub fn in_library(module: usize, offset: usize) -> Self {
        Self { block: module << 1 | 1, offset }
    }

    /// Its [record](crate::stubs), whose second half is the variable itself. The first is what finds
    /// the start of its block on x86-64, and its descriptor on AArch64.
    pub fn record(self, address: usize) -> [usize; 4] {
        #[cfg(target_arch = "x86_64")]
        let ([first, second], _) = ([self.block, 0], address);
        #[cfg(target_arch = "aarch64")]
        let [first, second] = [descriptor as *const () as usize, address + crate::stubs::ARGUMENT];
        [first, second, self.block, self.offset]
    }
}

/// The variables of one object.
pub struct Block {
    /// Its index among each thread's copies, which no other living block has.
    slot: usize,
    /// No other block ever has this.
    serial: u64,
    /// The address of the initial bytes, and how many there are before zeros follow.
    image: (usize, usize),
    layout: Layout,
}

struct Slots {
    free: Vec<usize>,
    count: usize,
    serials: u64,
}

static SLOTS: Mutex<Slots> = Mutex::new(Slots { free: Vec::new(), count: 0, serials: 0 });

impl Block {
    /// `layout` is not empty.
    pub fn new(image: (usize, usize), layout: Layout) -> Box<Self> {
        let slots = &mut *SLOTS.lock();
        let slot = slots.free.pop().unwrap_or(slots.count);
        (slots.count, slots.serials) = (slots.count.max(slot + 1), slots.serials + 1);
        Box::new(Self { slot, serial: slots.serials, image, layout })
    }

    pub fn variable(&self, offset: usize) -> Variable {
        Variable { block: ptr::from_ref(self) as usize, offset }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        SLOTS.lock().free.push(self.slot);
    }
}

struct BlockCopy {
    serial: u64,
    bytes: *mut u8,
    layout: Layout,
}

impl Drop for BlockCopy {
    fn drop(&mut self) {
        // SAFETY: `copy_block` allocated it with this layout.
        unsafe { alloc::dealloc(self.bytes, self.layout) }
    }
}

#[derive(Default)]
struct Thread {
    copies: Vec<Option<BlockCopy>>,
    /// How often [`end_thread`] has been called.
    endings: u32,
}

thread_local! {
    static THREAD: Cell<*mut Thread> = const { Cell::new(ptr::null_mut()) };
}

/// Without one, the copies of threads that end are never freed.
static KEY: LazyLock<Option<libc::pthread_key_t>> = LazyLock::new(|| {
    let mut key = 0;
    // SAFETY: each value of the key is a `Thread` from a box.
    (unsafe { libc::pthread_key_create(&mut key, Some(end_thread)) } == 0).then_some(key)
});

fn await_ending(thread: *mut Thread) {
    // SAFETY: the key is valid.
    KEY.map(|key| unsafe { libc::pthread_setspecific(key, thread.cast()) });
}

/// The destructors of other keys may still use variables, so this waits for the last round of them.
unsafe extern "C" fn end_thread(thread: *mut c_void) {
    const PTHREAD_DESTRUCTOR_ITERATIONS: u32 = 4;
    let thread = thread.cast::<Thread>();
    unsafe {
        (*thread).endings += 1;
        if (*thread).endings < PTHREAD_DESTRUCTOR_ITERATIONS {
            return await_ending(thread);
        }
        THREAD.set(ptr::null_mut());
        drop(Box::from_raw(thread));
    }
}

/// Stands in for `__tls_get_addr`.
///
/// # Safety
///
/// The variable's block must be alive.
pub unsafe extern "C" fn address_of(variable: &Variable) -> *mut u8 {
    unsafe extern "C" {
        fn __tls_get_addr(index: &[usize; 2]) -> *mut u8;
    }
    unsafe {
        if variable.block & 1 != 0 {
            return __tls_get_addr(&[variable.block >> 1, variable.offset]);
        }
        let block = &*(variable.block as *const Block);
        let bytes = match THREAD.get().as_ref().and_then(|thread| thread.copies.get(block.slot)) {
            Some(Some(copy)) if copy.serial == block.serial => copy.bytes,
            _ => copy_block(block),
        };
        bytes.wrapping_add(variable.offset)
    }
}

#[cold]
fn copy_block(block: &Block) -> *mut u8 {
    if THREAD.get().is_null() {
        THREAD.set(Box::into_raw(Box::default()));
        await_ending(THREAD.get());
    }
    let &Block { slot, serial, image: (image, size), layout } = block;
    // SAFETY: only this thread reaches its `Thread`. The image lives as long as its block, and is no
    // larger than the layout.
    unsafe {
        let bytes = alloc::alloc_zeroed(layout);
        if bytes.is_null() {
            alloc::handle_alloc_error(layout);
        }
        bytes.copy_from_nonoverlapping(image as *const u8, size);
        let copies = &mut (*THREAD.get()).copies;
        copies.resize_with(copies.len().max(slot + 1), || None);
        copies[slot] = Some(BlockCopy { serial, bytes, layout });
        bytes
    }
}

/// The routine of a descriptor. It takes that in `x0`, gives the variable's distance from the thread
/// pointer there, and keeps every other register.
#[cfg(target_arch = "aarch64")]
#[unsafe(naked)]
unsafe extern "C" fn descriptor() {
    std::arch::naked_asm!(
        "stp x29, x30, [sp, #-16]!",
        "mov x29, sp",
        ".irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18",
        "str x\\n, [sp, #-16]!",
        ".endr",
        ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
        "str q\\n, [sp, #-16]!",
        ".endr",
        "ldr x0, [x0, #8]",
        "bl {address_of}",
        "mrs x1, tpidr_el0",
        "sub x0, x0, x1",
        ".irp n, 31,30,29,28,27,26,25,24,23,22,21,20,19,18,17,16,15,14,13,12,11,10,9,8,7,6,5,4,3,2,1,0",
        "ldr q\\n, [sp], #16",
        ".endr",
        ".irp n, 18,17,16,15,14,13,12,11,10,9,8,7,6,5,4,3,2,1",
        "ldr x\\n, [sp], #16",
        ".endr",
        "ldp x29, x30, [sp], #16",
        "ret",
        address_of = sym address_of,
    )
}
