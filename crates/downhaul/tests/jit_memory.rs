//! Freeing a module gives back all that adding it took. This measures the whole process, so it is a
//! program of its own.

#![cfg(has_jit)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use downhaul::Options;
use downhaul::jit::{Jit, Settings};

struct Counting;

static ALLOCATED: AtomicUsize = AtomicUsize::new(0);
#[global_allocator]
static HEAP: Counting = Counting;

unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.fetch_add(layout.size(), Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        ALLOCATED.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(block, layout) }
    }
}

/// The bytes of Rust's heap, and the pages of all mappings.
fn in_use() -> (usize, usize) {
    let allocated = ALLOCATED.load(Relaxed);
    let pages = std::fs::read_to_string("/proc/self/statm").unwrap();
    (allocated, pages.split(' ').next().unwrap().parse().unwrap())
}

#[test]
fn adding_and_freeing_leaves_memory_flat() {
    // Only without the debugger are small modules packed.
    [true, false].into_iter().for_each(expect_flat_memory);
}

fn expect_flat_memory(debugger: bool) {
    let mut settings = Settings::default();
    (settings.debugger, settings.packs_code) = (debugger, true);
    let jit = Jit::new(settings);
    let cycle = |number: u32| {
        let zeros = if number.is_multiple_of(8) { 100_000 } else { 100 };
        let text = format!(
            "@own{number:05} = thread_local global [512 x i64] zeroinitializer
             @zeros = global [{zeros} x i8] zeroinitializer
             @llvm.global_dtors = appending global [1 x {{i32, ptr, ptr}}] [{{i32, ptr, ptr}} {{i32 1, ptr @f, ptr null}}]
             define i64 @f() {{ %old = atomicrmw add ptr @own{number:05}, i64 1 monotonic  ret i64 %old }}"
        );
        let module = jit.add(text.as_bytes(), &Options::default()).unwrap();
        let f: extern "C" fn() -> i64 = unsafe { std::mem::transmute(jit.lookup("f").unwrap()) };
        assert_eq!([f(), f()], [0, 1]);
        module.free();
    };
    (0..64).for_each(cycle);
    let before = in_use();
    (64..512).for_each(cycle);
    assert_eq!(in_use(), before);
}
