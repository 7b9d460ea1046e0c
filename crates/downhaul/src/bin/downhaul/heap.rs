//! The heap: the system's, which ends the program with one line when it runs out.
//!
//! glibc's is tuned for a short process, in which page faults are a sixth of the time. The memory
//! of a large module then comes in huge pages, where the kernel has them, and is never given back
//! only to be asked for again. `mimalloc` does the same, but takes twice the memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Once;

use crate::signals;

/// Rust would abort, and stable Rust has no hook to do otherwise.
struct Checked;

#[global_allocator]
static HEAP: Checked = Checked;

// SAFETY: each call goes to the system's allocator unchanged, and none unwinds.
unsafe impl GlobalAlloc for Checked {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        run_out();
    }
    block
}

#[cold]
pub fn run_out() -> ! {
    signals::fail("error: out of memory")
}

/// The work on a smaller input does not fill a huge page, which must be cleared whole.
pub const LARGE_INPUT: u64 = 256 << 10;

static TUNED: Once = Once::new();

/// Call this before reading a file of this size.
pub fn expect_input(bytes: u64) {
    if bytes >= LARGE_INPUT {
        TUNED.call_once(|| tune(bytes));
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn tune(input_bytes: u64) {
    const HUGE_PAGE: usize = 2 << 20;
    /// Enough for a module that is one giant function. A page costs nothing until it is touched.
    const STRETCH_PER_INPUT_BYTE: u64 = 64;
    const LONGEST_STRETCH: u64 = 1 << 30;
    /// Only the first arena has huge pages. Workers keep their buffers, so they seldom meet in one.
    const THREADS_PER_ARENA: usize = 2;

    let bytes = input_bytes.saturating_mul(STRETCH_PER_INPUT_BYTE).min(LONGEST_STRETCH) as usize;
    let arenas = crate::jobserver::processors().div_ceil(THREADS_PER_ARENA);
    // SAFETY: the options only move thresholds. The advice is for pages inside a block that this
    // function owns, and changes none of their contents. Each call may fail without harm.
    unsafe {
        libc::mallopt(libc::M_MMAP_MAX, 0);
        libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX);
        libc::mallopt(libc::M_TOP_PAD, HUGE_PAGE as i32);
        libc::mallopt(libc::M_ARENA_MAX, arenas as i32);
        // Once it is freed, this is where the heap grows.
        let stretch = libc::malloc(bytes).cast::<u8>();
        if !stretch.is_null() {
            let aligned = stretch.add(stretch.addr().wrapping_neg() % HUGE_PAGE);
            libc::madvise(aligned.cast(), bytes - HUGE_PAGE, libc::MADV_HUGEPAGE);
            libc::free(stretch.cast());
        }
    }
}

/// Gives glibc's usual thresholds to a program that is about to run in this process.
#[cfg(has_jit)]
pub fn expect_program() {
    const USUAL_MMAP_MAX: i32 = 65536;
    const USUAL_PAD: i32 = 128 << 10;
    /// What glibc itself raises these to, in a program that frees large blocks.
    const MMAP_THRESHOLD: i32 = 32 << 20;
    if TUNED.is_completed() {
        // SAFETY: the options only move thresholds.
        unsafe {
            libc::mallopt(libc::M_MMAP_MAX, USUAL_MMAP_MAX);
            libc::mallopt(libc::M_MMAP_THRESHOLD, MMAP_THRESHOLD);
            libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * MMAP_THRESHOLD);
            libc::mallopt(libc::M_TOP_PAD, USUAL_PAD);
        }
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn tune(_input_bytes: u64) {}
