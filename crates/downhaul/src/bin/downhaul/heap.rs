//! Tunes glibc's heap for a short process, in which page faults are a sixth of the time.
//!
//! The memory of a large module then comes in huge pages, where the kernel has them, and is never
//! given back only to be asked for again. `mimalloc` does the same, but takes twice the memory.

use std::sync::Once;

/// The work on a smaller input does not fill a huge page, which must be cleared whole.
const LARGE_INPUT: u64 = 256 << 10;

#[cfg(all(target_os = "linux", target_env = "gnu"))]
const HUGE_PAGE: usize = 2 << 20;

/// Call this before reading a file of this size.
pub fn expect_input(bytes: u64) {
    static TUNED: Once = Once::new();
    if bytes >= LARGE_INPUT {
        TUNED.call_once(tune);
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn tune() {
    /// The most that `mallopt` allows on a 64-bit machine. Larger blocks get their own mapping.
    const LARGEST_BLOCK: usize = 32 << 20;
    const STRETCH: usize = LARGEST_BLOCK - HUGE_PAGE;

    // SAFETY: the options only move thresholds. The advice is for pages inside a block that this
    // function owns, and changes none of their contents. Each call may fail without harm.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGEST_BLOCK as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * LARGEST_BLOCK as i32);
        libc::mallopt(libc::M_TOP_PAD, HUGE_PAGE as i32);
        // Once it is freed, this is where the heap grows.
        let stretch = libc::malloc(STRETCH).cast::<u8>();
        if !stretch.is_null() {
            let aligned = stretch.add(stretch.addr().wrapping_neg() % HUGE_PAGE);
            libc::madvise(aligned.cast(), STRETCH - HUGE_PAGE, libc::MADV_HUGEPAGE);
            libc::free(stretch.cast());
        }
        // A large block that no longer fits there gets a mapping, which grows without a copy.
        libc::mallopt(libc::M_MMAP_THRESHOLD, HUGE_PAGE as i32);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn tune() {}

/// The arrays of a giant function outgrow what [`tune`] advises. In small pages they would cost more
/// for each byte than those of a smaller one.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod large_blocks {
    use std::alloc::{GlobalAlloc, Layout, System};

    struct Advised;

    #[global_allocator]
    static ALLOCATOR: Advised = Advised;

    #[inline]
    fn advised(block: *mut u8, size: usize) -> *mut u8 {
        if size >= super::HUGE_PAGE && !block.is_null() {
            // SAFETY: the advice changes no contents, and may fail without harm. It covers each page
            // that the block touches, since `realloc` cannot move a mapping that was split.
            unsafe {
                let before = block.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
                libc::madvise(
                    block.wrapping_sub(before).cast(),
                    before + size,
                    libc::MADV_HUGEPAGE,
                );
            }
        }
        block
    }

    // SAFETY: each method hands its arguments to the system's allocator, and gives back its result.
    unsafe impl GlobalAlloc for Advised {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            advised(unsafe { System.alloc(layout) }, layout.size())
        }

        unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
            advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
        }

        unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
            advised(unsafe { System.realloc(block, layout, size) }, size)
        }

        unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
            unsafe { System.dealloc(block, layout) }
        }
    }
}
