//! The symbols of this process, and of the libraries that compiled code takes for granted.

use std::ffi::{CStr, CString, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::slice;
use std::sync::OnceLock;

use basis::{Error, Result};

use crate::symbols::Location;
use crate::threads::Variable;

/// A library that is opened when it is first asked for a symbol.
pub struct Runtime {
    name: &'static CStr,
    handle: OnceLock<usize>,
}

pub static LIBGCC: Runtime = Runtime::new(c"libgcc_s.so.1");
static LIBM: Runtime = Runtime::new(c"libm.so.6");
static LIBATOMIC: Runtime = Runtime::new(c"libatomic.so.1");
static LIBSTDCXX: Runtime = Runtime::new(c"libstdc++.so.6");

fn found(address: *mut c_void) -> Option<usize> {
    (!address.is_null()).then_some(address as usize)
}

impl Runtime {
    const fn new(name: &'static CStr) -> Self {
        Self { name, handle: OnceLock::new() }
    }

    pub fn symbol(&self, name: &CStr) -> Option<usize> {
        // SAFETY: the names are C strings, and the library is never closed.
        unsafe {
            let open = || libc::dlopen(self.name.as_ptr(), libc::RTLD_LAZY) as usize;
            let handle = found(*self.handle.get_or_init(open) as *mut _)? as *mut _;
            // libgcc's account of the CPU has no default version.
            found(libc::dlsym(handle, name.as_ptr()))
                .or_else(|| found(libc::dlvsym(handle, name.as_ptr(), c"GCC_4.8.0".as_ptr())))
        }
    }
}

/// Adds a shared library to the process, for good.
pub fn load_library(path: &Path) -> Result<()> {
    let refused = |reason: &str| Error::new(format!("cannot load {}: {reason}", path.display()));
    let name = CString::new(path.as_os_str().as_bytes()).map_err(|it| refused(&it.to_string()))?;
    // SAFETY: the name is a C string, and so is the message after a failure.
    unsafe {
        match found(libc::dlopen(name.as_ptr(), libc::RTLD_NOW | libc::RTLD_GLOBAL)) {
            Some(_) => Ok(()),
            None => Err(refused(&CStr::from_ptr(libc::dlerror()).to_string_lossy())),
        }
    }
}

/// The address of a symbol. As with a linker, only one that is required brings a library in.
pub fn find(name: &[u8], is_required: bool) -> Option<usize> {
    let name = CString::new(name).ok()?;
    let mut runtimes = [&LIBGCC, &LIBM, &LIBATOMIC, &LIBSTDCXX]
        .into_iter()
        .filter(|runtime| is_required || runtime.handle.get().is_some());
    // SAFETY: the name is a C string.
    found(unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) })
        .or_else(|| runtimes.find_map(|runtime| runtime.symbol(&name)))
}

/// The thread-local variable of which this thread has its copy at `address`, if there is one.
pub fn thread_variable(address: usize) -> Option<Location> {
    type Search = (usize, Option<Variable>);

    unsafe extern "C" fn visit(
        module: *mut libc::dl_phdr_info,
        _: usize,
        it: *mut c_void,
    ) -> c_int {
        let (module, (address, variable)) = unsafe { (&*module, &mut *it.cast::<Search>()) };
        let headers = unsafe { slice::from_raw_parts(module.dlpi_phdr, module.dlpi_phnum.into()) };
        let offset = address.wrapping_sub(module.dlpi_tls_data as usize);
        let holds =
            headers.iter().any(|it| it.p_type == libc::PT_TLS && it.p_memsz > offset as u64);
        *variable = holds.then(|| Variable::in_library(module.dlpi_tls_modid, offset));
        holds.into()
    }

    let mut search: Search = (address, None);
    // SAFETY: `visit` gets the argument that it expects.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut search).cast()) };
    search.1.map(Location::Thread)
}
