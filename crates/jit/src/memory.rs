//! Pages for code and data.
//!
//! An object gets a [`Region`]: room for code, and bytes within reach of that which stay writable.
//! A small one may be [packed](crate::packed) with others. Any other has whole pages, which are
//! writable until they become executable. Up to a size, those come from chunks that hold many
//! regions of one shape, with all their code first:
//!
//! ```text
//! | code 0 | code 1 | ... | code 31 | data 0 | data 1 | ... | data 31 |
//! ```
//!
//! Neighbours then have the same protection, so the kernel counts them as one mapping, and a region
//! costs one system call. These pages are private, so a forked child has a JIT of its own.

use std::sync::{Arc, LazyLock};
use std::{io, ptr};

use basis::{Error, Result};
use memmap2::{MmapMut, MmapOptions};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::packed::{self, Chunk, Packer};

const REGIONS_PER_CHUNK: usize = 32;
/// A region with a larger part is a mapping of its own.
const LARGEST_POOLED: usize = 64 << 10;
/// The pages of further free regions of one shape go back to the system.
const MOST_KEPT: usize = 4 * REGIONS_PER_CHUNK;

// SAFETY: the call only reads a number.
static PAGE: LazyLock<usize> = LazyLock::new(|| unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as _);

/// The size and the alignment of a part of a region.
#[derive(Clone, Copy)]
pub struct Extent {
    pub size: usize,
    pub alignment: usize,
}

impl Extent {
    pub const EMPTY: Self = Self { size: 0, alignment: 1 };

    /// Adds bytes at the end, and gives their offset. A size that overflows is one that no
    /// allocation can have.
    pub fn reserve(&mut self, size: usize, alignment: usize) -> usize {
        let offset = self.size.checked_next_multiple_of(alignment).unwrap_or(usize::MAX);
        (self.size, self.alignment) = (offset.saturating_add(size), self.alignment.max(alignment));
        offset
    }
}

/// Whether the code of small objects shares pages.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    Packed,
    Private,
}

/// Finds where the bytes of a region can be written.
#[derive(Clone, Copy)]
pub struct Pen {
    code: usize,
    code_size: usize,
    /// From where the code runs to where it is written.
    distance: usize,
}

impl Pen {
    #[inline]
    pub fn at(self, address: usize) -> *mut u8 {
        let is_code = address.wrapping_sub(self.code) < self.code_size;
        address.wrapping_add(if is_code { self.distance } else { 0 }) as *mut u8
    }
}

/// The bytes of code and of data that each region of a chunk has room for.
type Shape = [usize; 2];

#[derive(Default)]
pub struct Pool(Mutex<Chunks>);

#[derive(Default)]
struct Chunks {
    packer: Packer,
    mappings: Vec<MmapMut>,
    /// The addresses of code and of data. All their bytes are writable zeros.
    free: FxHashMap<Shape, Vec<[usize; 2]>>,
}

enum Home {
    Packed(Chunk),
    Pool(Arc<Pool>, Shape),
    Own { _mapping: MmapMut },
}

/// Zeros at first.
pub struct Region {
    pub code: usize,
    pub data: usize,
    code_size: usize,
    data_size: usize,
    home: Home,
}

fn map(options: &mut MmapOptions, size: usize) -> Result<MmapMut> {
    let refused = |error| Error::new(format!("cannot map {size} bytes for the module: {error}"));
    options.len(size).map_anon().map_err(refused)
}

fn protect(start: usize, size: usize, protection: libc::c_int) -> io::Result<()> {
    // SAFETY: the callers own these pages, and hold no reference into them.
    match unsafe { libc::mprotect(start as *mut _, size, protection) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

impl Chunks {
    fn take(&mut self, shape @ [code, data]: Shape) -> Result<[usize; 2]> {
        let free = self.free.entry(shape).or_default();
        if let Some(region) = free.pop() {
            return Ok(region);
        }
        let mut options = MmapOptions::new();
        if code == *PAGE && data <= *PAGE {
            options.populate();
        }
        let mut mapping = map(&mut options, REGIONS_PER_CHUNK * (code + data))?;
        let start = mapping.as_mut_ptr() as usize;
        let region = |at| [start + at * code, start + REGIONS_PER_CHUNK * code + at * data];
        free.extend((1..REGIONS_PER_CHUNK).rev().map(region));
        self.mappings.push(mapping);
        Ok(region(0))
    }
}

impl Region {
    pub fn new(pool: &Arc<Pool>, code: Extent, data: Extent, sharing: Sharing) -> Result<Self> {
        let (page, code_size, data_size) = (*PAGE, code.size, data.size);
        let alignment = code.alignment.max(data.alignment);
        let parts = [(code_size, code.alignment), (data_size, data.alignment)];
        if sharing == Sharing::Packed
            && code_size.max(data_size).max(alignment) <= packed::LARGEST
            && let Some((chunk, [code, data])) = pool.0.lock().packer.take(parts)
        {
            return Ok(Self { code, data, code_size, data_size, home: Home::Packed(chunk) });
        }
        if code_size.max(data_size) <= LARGEST_POOLED && alignment <= page {
            let room = data_size.max(data.alignment).next_power_of_two();
            let shape = [code_size.next_power_of_two().max(page), room.max(align_of::<u128>())];
            let [code, data] = pool.0.lock().take(shape)?;
            let home = Home::Pool(Arc::clone(pool), shape);
            return Ok(Self { code, data, code_size, data_size, home });
        }
        let mut whole = Extent { alignment: alignment.max(page), ..code };
        let data_offset = whole.reserve(data_size, data.alignment.max(page));
        let size = whole.size.saturating_add(whole.alignment);
        let mut mapping = map(MmapOptions::new().no_reserve_swap(), size)?;
        let code = (mapping.as_mut_ptr() as usize).next_multiple_of(whole.alignment);
        let home = Home::Own { _mapping: mapping };
        Ok(Self { code, data: code + data_offset, code_size, data_size, home })
    }

    /// It serves until the code is made executable.
    pub fn pen(&self) -> Result<Pen> {
        let mut distance = 0;
        if let Home::Packed(chunk) = &self.home {
            let window = chunk.window.as_ref().and_then(|window| window.address());
            let window = window.ok_or_else(|| {
                Error::new("the module was compiled before this process was forked")
                    .with_help("link it before the fork, or do not have the JIT pack code")
            })?;
            distance = window.wrapping_sub(chunk.start());
        }
        Ok(Pen { code: self.code, code_size: self.code_size, distance })
    }

    /// Ends the time in which the code can be written.
    pub fn make_executable(&mut self) -> Result<()> {
        #[cfg(target_arch = "aarch64")]
        {
            unsafe extern "C" {
                fn __clear_cache(start: usize, end: usize);
            }
            // SAFETY: the range is mapped.
            unsafe { __clear_cache(self.code, self.code + self.code_size) };
        }
        if let Home::Packed(chunk) = &mut self.home {
            chunk.window = None;
            return Ok(());
        }
        protect(self.code, self.code_size, libc::PROT_READ | libc::PROT_EXEC)
            .map_err(|error| Error::new(format!("cannot make memory executable: {error}")))
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        let Home::Pool(pool, shape) = &self.home else { return };
        // At the kernel's limit on mappings this fails, and the region stays out of use.
        if protect(self.code, self.code_size, libc::PROT_READ | libc::PROT_WRITE).is_err() {
            return;
        }
        let mut chunks = pool.0.lock();
        let free = chunks.free.entry(*shape).or_default();
        // SAFETY: the region is writable, and nothing uses it any more.
        unsafe {
            ptr::write_bytes(self.data as *mut u8, 0, self.data_size);
            if free.len() < MOST_KEPT
                || libc::madvise(self.code as *mut _, shape[0], libc::MADV_DONTNEED) != 0
            {
                ptr::write_bytes(self.code as *mut u8, 0, self.code_size);
            }
        }
        free.push([self.code, self.data]);
    }
}
