//! Runs modules in this process.
//!
//! ```
//! use downhaul::Options;
//! use downhaul::jit::Jit;
//!
//! let jit = Jit::default();
//! let module = jit.add(b"define i32 @answer() { ret i32 42 }", &Options::default())?;
//! let address = jit.lookup("answer").expect("the module defines it");
//! // SAFETY: this is the function's type, and its module is not yet freed.
//! let answer: extern "C" fn() -> i32 = unsafe { std::mem::transmute(address) };
//! assert_eq!(answer(), 42);
//! module.free();
//! # Ok::<(), downhaul::Error>(())
//! ```
//!
//! A module is as trusted as the program itself: its constructors, destructors and the resolvers of
//! its ifuncs run when it is added and freed. It needs Linux with glibc, on x86-64 or AArch64.

mod loader;
mod stack_maps;

use std::ffi::c_void;
use std::fmt;
use std::path::Path;
use std::ptr::NonNull;
use std::sync::{Arc, Weak};

use ::jit::{Linker, Sharing, Tools, Unlinked};

use crate::{Error, Options, Warning, error, pipeline};
use loader::Placing;

pub use stack_maps::{LiveOut, Location, Place, StackMap};

/// Gives the address for a name that the JIT lacks, or `None` to go on to the process's symbols. It
/// may add modules to the JIT.
pub type Resolver = Box<dyn Fn(&str) -> Option<NonNull<c_void>> + Send + Sync>;

/// How to make a [`Jit`].
#[derive(Default)]
#[non_exhaustive]
pub struct Settings {
    /// Tells gdb of each module's functions, and of its debug information.
    pub debugger: bool,
    /// Appends the name of each function to `/tmp/perf-PID.map`, where `perf` looks for it.
    pub perf_map: bool,
    /// Packs small modules into shared pages, which saves a system call and a page for each. Until they
    /// are full, those pages have a second address, which is writable. `debugger` and `perf_map` turn it off.
    pub packs_code: bool,
    /// Asked for each symbol that a module needs, before the process is.
    pub resolver: Option<Resolver>,
}

/// Modules that share their symbols. Dropping it frees them all, the newest first.
///
/// Any number of threads may use it. They compile at the same time, and link one at a time.
pub struct Jit {
    linker: Arc<Linker>,
    has_debugger: bool,
}

/// A module that [`Jit::link`] can add.
pub struct Compiled {
    object: Unlinked,
    warnings: Vec<Warning>,
}

/// One module in a [`Jit`], or several that were linked together. Dropping this leaves them there.
#[derive(Debug)]
pub struct Module {
    linker: Weak<Linker>,
    number: u64,
    warnings: Vec<Warning>,
    stack_maps: Vec<StackMap>,
}

impl Default for Jit {
    fn default() -> Self {
        Self::new(Settings::default())
    }
}

impl Jit {
    /// A JIT without modules.
    pub fn new(Settings { debugger, perf_map, packs_code, resolver }: Settings) -> Self {
        let resolver = resolver.map(|resolve| -> ::jit::Resolver {
            Box::new(move |name| Some(resolve(str::from_utf8(name).ok()?)?.as_ptr() as usize))
        });
        let sharing = if packs_code { Sharing::Packed } else { Sharing::Private };
        let linker = Linker::new(resolver, Tools { debugger, profiler: perf_map }, sharing);
        Self { linker: Arc::new(linker), has_debugger: debugger }
    }

    /// Gives a name to a function or a variable of the host.
    ///
    /// # Errors
    ///
    /// If the JIT already has that name.
    pub fn define(&self, name: &str, address: *const c_void) -> Result<(), Error> {
        self.linker.define(name.as_bytes(), address as usize).map_err(Error::new)
    }

    /// Compiles one module, and adds it: [`compile`](Self::compile) and then [`link`](Self::link).
    ///
    /// # Errors
    ///
    /// As for those two.
    pub fn add(&self, input: &[u8], options: &Options) -> Result<Module, Error> {
        self.link([self.compile(input, options)?])
    }

    /// Compiles text or bitcode for this machine. The JIT chooses the relocation and code models.
    ///
    /// # Errors
    ///
    /// As for [`compile`](crate::compile), or if the module is for another machine, or the options
    /// ask for text.
    pub fn compile(&self, input: &[u8], options: &Options) -> Result<Compiled, Error> {
        let mut loader = Placing::new(&self.linker, self.has_debugger);
        let mut diagnostics = Vec::new();
        let outcome = Error::catch(|| {
            loader::check(options).map_err(Error::new)?;
            pipeline::run(input, options, Some(&mut loader), &mut diagnostics)?;
            loader.finish().map_err(Error::new)
        });
        let (object, warnings) = error::conclude(outcome, diagnostics, input)?;
        Ok(Compiled { object, warnings })
    }

    /// Adds modules, which may use each other and all that the JIT has, and runs their constructors.
    ///
    /// # Errors
    ///
    /// If a symbol is missing or is defined twice. The JIT is then as it was.
    pub fn link(&self, modules: impl IntoIterator<Item = Compiled>) -> Result<Module, Error> {
        let mut warnings = Vec::new();
        let objects = modules.into_iter().map(|mut module| {
            warnings.append(&mut module.warnings);
            module.object
        });
        let objects = objects.collect();
        let linked = Error::catch(|| self.linker.link(objects).map_err(Error::new))?;
        let (linker, number) = (Arc::downgrade(&self.linker), linked.number);
        let mut module = Module { linker, number, warnings, stack_maps: Vec::new() };
        match stack_maps::parse(&linked.stack_maps) {
            Some(stack_maps) => module.stack_maps = stack_maps,
            None => {
                module.free();
                return Err(Error::new(ir::Error::new("`.llvm_stackmaps` holds no stack maps")));
            }
        }
        Ok(module)
    }

    /// The address of what a module or [`define`](Self::define) has defined. That of a thread-local
    /// variable is the calling thread's. It is valid until the module is freed.
    pub fn lookup(&self, name: &str) -> Option<NonNull<c_void>> {
        NonNull::new(self.linker.lookup(name.as_bytes())? as *mut c_void)
    }
}

/// Adds a shared library to the process for good, so that modules can use its symbols. A name
/// without a slash is searched for as `dlopen` does.
///
/// # Errors
///
/// If the library cannot be loaded.
pub fn load_library(path: impl AsRef<Path>) -> Result<(), Error> {
    ::jit::load_library(path.as_ref()).map_err(Error::new)
}

impl Compiled {
    /// What compiling it has warned of.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

impl Module {
    /// What compiling it has warned of.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// One for each statepoint, stack map and patchpoint, by rising [address](StackMap::address).
    pub fn stack_maps(&self) -> &[StackMap] {
        &self.stack_maps
    }

    /// The first at this address, such as the return address of a statepoint.
    pub fn stack_map_at(&self, address: usize) -> Option<&StackMap> {
        let index = self.stack_maps.partition_point(|map| map.address < address);
        self.stack_maps.get(index).filter(|map| map.address == address)
    }

    /// Takes its names out of the JIT, so that they can be defined again. Its destructors run and
    /// its memory goes as soon as no other module uses it, and no thread has one of its
    /// thread-local objects left to destroy. Its code must not be running then.
    pub fn free(self) {
        if let Some(linker) = self.linker.upgrade() {
            linker.unlink(self.number);
        }
    }
}

impl fmt::Debug for Jit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Jit").finish_non_exhaustive()
    }
}

impl fmt::Debug for Compiled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Compiled").finish_non_exhaustive()
    }
}
