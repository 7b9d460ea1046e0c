//! Memory for small objects that costs no system call for each.
//!
//! A [`Chunk`] has room for the code of hundreds of them, and for their data. Its code is a file in
//! memory that is mapped twice: where it runs, and where it is written.
//!
//! ```text
//! | code, r-x, shared | data, rw-, private |        | the same code, rw-, shared |
//! ```
//!
//! The second mapping goes once the chunk is full and its objects are linked. The chunk goes with the
//! last of them. No byte is given out twice, which makes two things safe. An emulator never has a
//! stale translation, though it does not see the writes. And after `fork`, the parent may go on
//! filling a chunk whose older code the child runs. The child starts a new one.

use std::fs::File;
use std::os::fd::{AsRawFd, FromRawFd};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use memmap2::{MmapMut, MmapOptions};

/// Of each of a chunk's two parts. It is a multiple of every size of page.
const PART_BYTES: usize = 64 << 10;
/// Writing to a line of the cache that holds running code is slow.
const LINE_BYTES: usize = 64;
/// The largest size and alignment of an object's code or data.
pub const LARGEST: usize = 4 << 10;

/// How many forks have led to this process.
static FORKS: AtomicU64 = AtomicU64::new(0);

static COUNTS_FORKS: LazyLock<bool> = LazyLock::new(|| {
    extern "C" fn count() {
        FORKS.fetch_add(1, Relaxed);
    }
    // SAFETY: the handler only adds to a number.
    unsafe { libc::pthread_atfork(None, None, Some(count)) == 0 }
});

/// The writable mapping of a chunk's code.
pub struct Window {
    mapping: MmapMut,
    forks: u64,
}

impl Window {
    /// `None` in a forked child, which must not write to its parent's code.
    pub fn address(&self) -> Option<usize> {
        (self.forks == FORKS.load(Relaxed)).then_some(self.mapping.as_ptr() as usize)
    }
}

#[derive(Clone)]
pub struct Chunk {
    pub mapping: Arc<MmapMut>,
    /// Whoever has no more to write drops it.
    pub window: Option<Arc<Window>>,
}

impl Chunk {
    fn new() -> Option<Self> {
        let forks = COUNTS_FORKS.then(|| FORKS.load(Relaxed))?;
        // SAFETY: the name is a C string, and nothing else owns the new file.
        let file = unsafe {
            let descriptor = libc::memfd_create(c"downhaul-jit".as_ptr(), libc::MFD_CLOEXEC);
            (descriptor >= 0).then(|| File::from_raw_fd(descriptor))?
        };
        file.set_len(PART_BYTES as u64).ok()?;
        // SAFETY: no other process has the file.
        let window =
            unsafe { MmapOptions::new().len(PART_BYTES).populate().map_mut(&file) }.ok()?;
        let mut mapping = MmapOptions::new().len(2 * PART_BYTES).map_anon().ok()?;
        let (start, protection) = (mapping.as_mut_ptr().cast(), libc::PROT_READ | libc::PROT_EXEC);
        let flags = libc::MAP_SHARED | libc::MAP_FIXED | libc::MAP_POPULATE;
        // SAFETY: it replaces the first half of a mapping that nothing uses yet.
        let code = unsafe { libc::mmap(start, PART_BYTES, protection, flags, file.as_raw_fd(), 0) };
        let window = Some(Arc::new(Window { mapping: window, forks }));
        (code == start).then(|| Self { mapping: Arc::new(mapping), window })
    }

    pub fn start(&self) -> usize {
        self.mapping.as_ptr() as usize
    }
}

#[derive(Default)]
pub struct Packer {
    /// The chunk that is being filled, and how much of its code and of its data is taken.
    current: Option<(Chunk, [usize; 2])>,
    /// The system has refused a chunk, as a sandbox may.
    is_refused: bool,
}

impl Packer {
    /// The addresses of zeros for code and for data, each of a size and an alignment.
    pub fn take(&mut self, parts: [(usize, usize); 2]) -> Option<(Chunk, [usize; 2])> {
        if let Some((chunk, taken)) = &mut self.current
            && chunk.window.as_ref().is_some_and(|window| window.address().is_some())
        {
            let code = taken[0].next_multiple_of(parts[0].1.max(LINE_BYTES));
            let data = taken[1].next_multiple_of(parts[1].1);
            let ends = [code + parts[0].0, data + parts[1].0];
            if ends.iter().all(|&end| end <= PART_BYTES) {
                *taken = ends;
                let addresses = [chunk.start() + code, chunk.start() + PART_BYTES + data];
                return Some((chunk.clone(), addresses));
            }
        }
        self.current = (!self.is_refused).then(Chunk::new).flatten().map(|chunk| (chunk, [0; 2]));
        self.is_refused = self.current.is_none();
        if self.is_refused { None } else { self.take(parts) }
    }
}
