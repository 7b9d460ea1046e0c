//! Objects that were linked together, for as long as they are in memory.
//!
//! To the C library a resident is like a shared library, whose `__dso_handle` is its [`Handle`].
//! What it registers to run at the process's exit runs at its own end instead, if that is sooner.

use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::{Arc, OnceLock, Weak};

use crate::debugger::Announcement;
use crate::memory::Region;
use crate::threads::Block;
use crate::unwinder::Frames;

type Destructor = unsafe extern "C" fn(*mut c_void);

unsafe extern "C" {
    static __dso_handle: u8;
    fn __cxa_atexit(function: usize, argument: usize, handle: usize) -> c_int;
    fn __cxa_at_quick_exit(function: usize, handle: usize) -> c_int;
    fn __cxa_finalize(handle: usize);
    fn __cxa_thread_atexit_impl(run: Destructor, argument: *mut c_void, handle: &u8) -> c_int;
    fn __register_atfork(before: usize, parent: usize, child: usize, handle: usize) -> c_int;
}

/// One object. Its fields are dropped in order, so its memory goes last.
pub struct Loaded {
    pub announcement: Option<Announcement>,
    pub frames: Vec<Frames>,
    _block: Option<Box<Block>>,
    pub region: Region,
}

impl Loaded {
    pub fn new(region: Region, block: Option<Box<Block>>) -> Self {
        Self { announcement: None, frames: Vec::new(), _block: block, region }
    }
}

#[derive(Default)]
pub struct Handle(OnceLock<Weak<Resident>>);

impl Handle {
    pub fn address(&self) -> usize {
        ptr::from_ref(self) as usize
    }

    /// # Safety
    ///
    /// `function` is the address of a destructor, in this resident or in one that it needs.
    pub unsafe fn add_destructor(&self, function: usize) {
        unsafe { __cxa_atexit(function, 0, self.address()) };
    }
}

pub struct Resident {
    _objects: Vec<Loaded>,
    /// Most have none, which spares the C library's search of all that is registered.
    pub handle: Option<Box<Handle>>,
    needs: Vec<Arc<Resident>>,
}

impl Resident {
    pub fn new(
        objects: Vec<Loaded>,
        handle: Option<Box<Handle>>,
        needs: Vec<Arc<Self>>,
    ) -> Arc<Self> {
        let resident = Arc::new(Self { _objects: objects, handle, needs });
        resident.handle.iter().for_each(|it| _ = it.0.set(Arc::downgrade(&resident)));
        resident
    }
}

impl Drop for Resident {
    fn drop(&mut self) {
        if let Some(handle) = &self.handle {
            // SAFETY: all that was registered with the handle is still in memory.
            unsafe { __cxa_finalize(handle.address()) };
        }
        // A chain of residents may be too long to drop by recursion.
        while let Some(needed) = self.needs.pop() {
            if let Some(mut unused) = Arc::into_inner(needed) {
                self.needs.append(&mut unused.needs);
            }
        }
    }
}

/// For a routine that works on behalf of its caller's library: the address of one that takes that
/// library's handle, and the index of that argument. Linkers take most of them from
/// `libc_nonshared.a`.
pub fn supplied_routine(name: &[u8]) -> Option<(usize, usize)> {
    let (routine, argument) = match name {
        b"atexit" => (__cxa_atexit as *const (), 2),
        b"at_quick_exit" => (__cxa_at_quick_exit as *const (), 1),
        b"pthread_atfork" => (__register_atfork as *const (), 3),
        b"__cxa_thread_atexit" | b"__cxa_thread_atexit_impl" => (at_thread_exit as *const (), 2),
        _ => return None,
    };
    Some((routine as usize, argument))
}

/// The resident stays in memory until the destructor has run.
unsafe extern "C" fn at_thread_exit(
    run: Destructor,
    object: *mut c_void,
    handle: &Handle,
) -> c_int {
    type Pending = (Destructor, *mut c_void, Arc<Resident>);

    unsafe extern "C" fn finish(pending: *mut c_void) {
        let (run, object, _resident) = *unsafe { Box::from_raw(pending.cast::<Pending>()) };
        unsafe { run(object) }
    }

    // A resident that is running its own destructors will be gone by then.
    let Some(resident) = handle.0.get().and_then(Weak::upgrade) else { return 0 };
    let pending: Box<Pending> = Box::new((run, object, resident));
    unsafe { __cxa_thread_atexit_impl(finish, Box::into_raw(pending).cast(), &__dso_handle) }
}
