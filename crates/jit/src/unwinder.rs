//! Tells libgcc's unwinder of loaded frames.
//!
//! A process may have two: one that the program was linked with statically, and the shared one that
//! C++'s library calls.

use std::mem;
use std::sync::LazyLock;

use crate::process::LIBGCC;

type Routine = unsafe extern "C" fn(frames: usize);

unsafe extern "C" {
    fn __register_frame(frames: usize);
    fn __deregister_frame(frames: usize);
}

/// For each unwinder, what adds frames and what removes them.
static UNWINDERS: LazyLock<Vec<[Routine; 2]>> = LazyLock::new(|| {
    let mut all: Vec<[Routine; 2]> = vec![[__register_frame, __deregister_frame]];
    if let Some(add) = LIBGCC.symbol(c"__register_frame")
        && let Some(remove) = LIBGCC.symbol(c"__deregister_frame")
        && add != all[0][0] as usize
    {
        // SAFETY: these are the same routines, from another copy of the library.
        all.push(unsafe { mem::transmute::<[usize; 2], [Routine; 2]>([add, remove]) });
    }
    all
});

/// The unwinders know the frames until this is dropped.
pub struct Frames(usize);

impl Frames {
    /// # Safety
    ///
    /// `frames` is the address of a relocated `.eh_frame` and a zero word, which outlive the result.
    pub unsafe fn register(frames: usize) -> Self {
        UNWINDERS.iter().for_each(|[add, _]| unsafe { add(frames) });
        Self(frames)
    }
}

impl Drop for Frames {
    fn drop(&mut self) {
        // SAFETY: each has been given these frames.
        UNWINDERS.iter().for_each(|[_, remove]| unsafe { remove(self.0) });
    }
}
