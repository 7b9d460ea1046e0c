//! The JIT, and the stack maps of its modules.

use std::collections::HashSet;
use std::ffi::{CString, c_char, c_void};
use std::ptr::{self, NonNull};
use std::sync::{Mutex, MutexGuard, PoisonError};

use downhaul::jit::{self, Jit, Module, Place, Settings, StackMap};
use libc::size_t;

use crate::messages::{DownhaulMessages, answer};
use crate::options::{self, DownhaulOptions};
use crate::pointers::{array, boxed, bytes, free, required, text};

/// A flag of `downhaul_jit_new`: tell gdb of each module.
pub const DOWNHAUL_JIT_DEBUGGER: u32 = 1;
/// Another: append the names of functions to /tmp/perf-PID.map.
pub const DOWNHAUL_JIT_PERF_MAP: u32 = 2;
/// Another: pack small modules into shared pages, which have a writable address until they are full.
pub const DOWNHAUL_JIT_PACK_CODE: u32 = 4;

/// The kind of a location whose value is in `reg`.
pub const DOWNHAUL_REGISTER: u16 = 1;
/// The value is `reg` plus `value`.
pub const DOWNHAUL_DIRECT: u16 = 2;
/// It is in memory at `reg` plus `value`.
pub const DOWNHAUL_INDIRECT: u16 = 3;
/// It is `value`.
pub const DOWNHAUL_CONSTANT: u16 = 4;

/// Gives the address for a name that the JIT lacks, or NULL to go on to the process's symbols. It
/// runs on the thread that adds a module, and may add others.
pub type DownhaulResolver =
    Option<unsafe extern "C" fn(context: *mut c_void, name: *const c_char) -> *mut c_void>;

/// Modules that share their symbols. It needs Linux with glibc, on x86-64 or AArch64.
pub struct DownhaulJit {
    jit: Jit,
    /// The address of each [`DownhaulModule`] that has not been removed.
    modules: Mutex<HashSet<usize>>,
}

/// One module in a JIT, or several that were added together.
pub struct DownhaulModule {
    module: Module,
    maps: Vec<DownhaulStackMap>,
    /// What the maps point to.
    _lists: Vec<(Vec<DownhaulLocation>, Vec<DownhaulLiveOut>)>,
}

/// Where a stack map finds a value. Registers have DWARF's numbers.
#[repr(C)]
pub struct DownhaulLocation {
    kind: u16,
    size: u16,
    reg: u16,
    value: i64,
}

/// A register that holds a value across a patchpoint.
#[repr(C)]
pub struct DownhaulLiveOut {
    reg: u16,
    size: u16,
}

/// A later version may add fields at its end.
#[repr(C)]
pub struct DownhaulStackMap {
    id: u64,
    /// The return address of a statepoint, or else the first byte.
    address: usize,
    function: usize,
    /// UINT64_MAX if it is not fixed.
    frame_size: u64,
    location_count: size_t,
    locations: *const DownhaulLocation,
    live_out_count: size_t,
    live_outs: *const DownhaulLiveOut,
}

fn lists_of(map: &StackMap) -> (Vec<DownhaulLocation>, Vec<DownhaulLiveOut>) {
    let locations = map.locations.iter().map(|location| {
        let (kind, reg, value) = match location.place {
            Place::Register(register) => (DOWNHAUL_REGISTER, register, 0),
            Place::Direct(register, offset) => (DOWNHAUL_DIRECT, register, offset.into()),
            Place::Indirect(register, offset) => (DOWNHAUL_INDIRECT, register, offset.into()),
            Place::Constant(value) => (DOWNHAUL_CONSTANT, 0, value),
            _ => unreachable!("version 3 has no other kind of location"),
        };
        DownhaulLocation { kind, size: location.size, reg, value }
    });
    let live_outs = map.live_outs.iter();
    let live_outs = live_outs.map(|it| DownhaulLiveOut { reg: it.register, size: it.size.into() });
    (locations.collect(), live_outs.collect())
}

impl DownhaulModule {
    fn new(module: Module) -> Self {
        let lists: Vec<_> = module.stack_maps().iter().map(lists_of).collect();
        let maps = module.stack_maps().iter().zip(&lists);
        let maps = maps.map(|(map, (locations, live_outs))| DownhaulStackMap {
            id: map.id,
            address: map.address,
            function: map.function,
            frame_size: map.frame_size.unwrap_or(u64::MAX),
            location_count: locations.len(),
            locations: locations.as_ptr(),
            live_out_count: live_outs.len(),
            live_outs: live_outs.as_ptr(),
        });
        Self { maps: maps.collect(), module, _lists: lists }
    }
}

impl DownhaulJit {
    fn modules(&self) -> MutexGuard<'_, HashSet<usize>> {
        self.modules.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// `resolver` may be NULL. It gives NULL for a flag that it does not know.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn downhaul_jit_new(
    flags: u32,
    resolver: DownhaulResolver,
    context: *mut c_void,
) -> *mut DownhaulJit {
    let (mut settings, context) = (Settings::default(), context as usize);
    (settings.debugger, settings.perf_map) =
        (flags & DOWNHAUL_JIT_DEBUGGER != 0, flags & DOWNHAUL_JIT_PERF_MAP != 0);
    settings.packs_code = flags & DOWNHAUL_JIT_PACK_CODE != 0;
    settings.resolver = resolver.map(|resolve| -> jit::Resolver {
        Box::new(move |name| {
            let name = CString::new(name).ok()?;
            NonNull::new(unsafe { resolve(context as *mut c_void, name.as_ptr()) })
        })
    });
    let is_known =
        flags & !(DOWNHAUL_JIT_DEBUGGER | DOWNHAUL_JIT_PERF_MAP | DOWNHAUL_JIT_PACK_CODE) == 0;
    boxed(is_known.then(|| DownhaulJit { jit: Jit::new(settings), modules: Mutex::default() }))
}

/// Frees its modules too, the newest first, and their `DownhaulModule`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn downhaul_jit_free(jit: *mut DownhaulJit) {
    let work = |_: &mut DownhaulMessages| unsafe {
        // Destructors may still ask for stack maps.
        let modules = std::mem::take(&mut *jit.as_ref()?.modules());
        free(jit);
        modules.into_iter().for_each(|module| free(module as *mut DownhaulModule));
        Some(())
    };
    unsafe { answer(ptr::null_mut(), work) };
}

/// Gives a name to a function or a variable of the host.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn downhaul_jit_define(
    jit: *const DownhaulJit,
    name: *const c_char,
    address: *const c_void,
    messages: *mut *mut DownhaulMessages,
) -> bool {
    let work = |said: &mut DownhaulMessages| {
        let (jit, name) = unsafe { (required(jit, said)?, text(name, said)?) };
        said.take(jit.jit.define(name, address), "<host>")
    };
    unsafe { answer(messages, work) }.is_some()
}

/// Adds a shared library to the process for good, so that modules can use its symbols.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn downhaul_load_library(
    path: *const c_char,
    messages: *mut *mut DownhaulMessages,
) -> bool {
    let work = |said: &mut DownhaulMessages| {
        let path = unsafe { text(path, said) }?;
        said.take(jit::load_library(path), path)
    };
    unsafe { answer(messages, work) }.is_some()
}

/// Compiles a module, links it and runs its constructors. A failure leaves the JIT as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn downhaul_jit_add(
    jit: *const DownhaulJit,
    input: *const c_void,
    size: size_t,
    options: *const DownhaulOptions,
    messages: *mut *mut DownhaulMessages,
) -> *mut DownhaulModule {
    unsafe { downhaul_jit_add_all(jit, 1, &input, &size, options, messages) }
}

/// The same for `count` modules that may use each other, and that are freed as one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn downhaul_jit_add_all(
    jit: *const DownhaulJit,
    count: size_t,
    inputs: *const *const c_void,
    sizes: *const size_t,
    options: *const DownhaulOptions,
    messages: *mut *mut DownhaulMessages,
) -> *mut DownhaulModule {
    let work = |said: &mut DownhaulMessages| unsafe {
        let (jit, options) = (required(jit, said)?, options::or_default(options));
        let (inputs, sizes) = (array(inputs, count, said)?, array(sizes, count, said)?);
        let mut compiled = Vec::new();
        for (index, (&input, &size)) in inputs.iter().zip(sizes).enumerate() {
            let numbered = (count > 1).then(|| format!("<input {index}>"));
            let (file, input) =
                (numbered.as_deref().unwrap_or("<input>"), bytes(input, size, said)?);
            let module = said.take(jit.jit.compile(input, options), file)?;
            said.warn(module.warnings(), file);
            compiled.push(module);
        }
        let module =
            boxed(Some(DownhaulModule::new(said.take(jit.jit.link(compiled), "<input>")?)));
        jit.modules().insert(module as usize);
        Some(module)
    };
    unsafe { answer(messages, work) }.unwrap_or(ptr::null_mut())
}

/// The address of what a module or `downhaul_jit_define` has defined, or NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn downhaul_jit_lookup(
    jit: *const DownhaulJit,
    name: *const c_char,
) -> *mut c_void {
    let work = |said: &mut DownhaulMessages| unsafe { jit.as_ref()?.jit.lookup(text(name, said)?) };
    unsafe { answer(ptr::null_mut(), work) }.map_or(ptr::null_mut(), NonNull::as_ptr)
}

/// Takes a module's names out of the JIT. Its destructors run and its memory goes as soon as no
/// other module uses it. Its code must not be running then.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn downhaul_jit_remove(jit: *const DownhaulJit, module: *mut DownhaulModule) {
    let work = |_: &mut DownhaulMessages| unsafe {
        let is_own = jit.as_ref()?.modules().remove(&(module as usize));
        is_own.then(|| Box::from_raw(module).module.free())
    };
    unsafe { answer(ptr::null_mut(), work) };
}

/// They rise by address, and live as long as the module. It gives NULL past the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn downhaul_module_stack_map(
    module: *const DownhaulModule,
    index: size_t,
) -> *const DownhaulStackMap {
    unsafe { module.as_ref() }.and_then(|it| it.maps.get(index)).map_or(ptr::null(), ptr::from_ref)
}

/// The first at this address, or NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn downhaul_module_stack_map_at(
    module: *const DownhaulModule,
    address: usize,
) -> *const DownhaulStackMap {
    let maps = unsafe { module.as_ref() }.map_or(&[][..], |module| &module.maps);
    let found = maps.get(maps.partition_point(|map| map.address < address));
    found.filter(|map| map.address == address).map_or(ptr::null(), ptr::from_ref)
}
