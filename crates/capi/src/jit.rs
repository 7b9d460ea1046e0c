//! The JIT, and the stack maps of its modules.

use std::collections::HashSet;
use std::ffi::{CString, c_char, c_void};
use std::ptr::{self, NonNull};
use std::sync::{Mutex, MutexGuard, PoisonError};

use downhaul::jit::{self, Jit, Module, Place, Settings, StackMap};

use crate::messages::{DownhaulMessages, answer};
use crate::options::{self, DownhaulOptions};
use crate::pointers::{array, boxed, bytes, free, required, text};

const DEBUGGER: u32 = 1;
const PERF_MAP: u32 = 2;

type DownhaulResolver = Option<unsafe extern "C" fn(*mut c_void, *const c_char) -> *mut c_void>;

pub struct DownhaulJit {
    jit: Jit,
    /// The address of each [`DownhaulModule`] that has not been removed.
    modules: Mutex<HashSet<usize>>,
}

pub struct DownhaulModule {
    module: Module,
    maps: Vec<DownhaulStackMap>,
    /// What the maps point to.
    _lists: Vec<(Vec<DownhaulLocation>, Vec<DownhaulLiveOut>)>,
}

#[repr(C)]
pub struct DownhaulLocation {
    kind: u16,
    size: u16,
    reg: u16,
    value: i64,
}

#[repr(C)]
pub struct DownhaulLiveOut {
    reg: u16,
    size: u16,
}

#[repr(C)]
pub struct DownhaulStackMap {
    id: u64,
    address: usize,
    function: usize,
    frame_size: u64,
    location_count: usize,
    locations: *const DownhaulLocation,
    live_out_count: usize,
    live_outs: *const DownhaulLiveOut,
}

fn lists_of(map: &StackMap) -> (Vec<DownhaulLocation>, Vec<DownhaulLiveOut>) {
    let locations = map.locations.iter().map(|location| {
        let (kind, reg, value) = match location.place {
            Place::Register(register) => (1, register, 0),
            Place::Direct(register, offset) => (2, register, offset.into()),
            Place::Indirect(register, offset) => (3, register, offset.into()),
            Place::Constant(value) => (4, 0, value),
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

#[unsafe(no_mangle)]
pub unsafe extern "C" fn downhaul_jit_new(
    flags: u32,
    resolver: DownhaulResolver,
    context: *mut c_void,
) -> *mut DownhaulJit {
    let (mut settings, context) = (Settings::default(), context as usize);
    (settings.debugger, settings.perf_map) = (flags & DEBUGGER != 0, flags & PERF_MAP != 0);
    settings.resolver = resolver.map(|resolve| -> jit::Resolver {
        Box::new(move |name| {
            let name = CString::new(name).ok()?;
            NonNull::new(unsafe { resolve(context as *mut c_void, name.as_ptr()) })
        })
    });
    let is_known = flags & !(DEBUGGER | PERF_MAP) == 0;
    boxed(is_known.then(|| DownhaulJit { jit: Jit::new(settings), modules: Mutex::default() }))
}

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

#[unsafe(no_mangle)]
pub unsafe extern "C" fn downhaul_jit_add(
    jit: *const DownhaulJit,
    input: *const c_void,
    size: usize,
    options: *const DownhaulOptions,
    messages: *mut *mut DownhaulMessages,
) -> *mut DownhaulModule {
    unsafe { downhaul_jit_add_all(jit, 1, &input, &size, options, messages) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn downhaul_jit_add_all(
    jit: *const DownhaulJit,
    count: usize,
    inputs: *const *const c_void,
    sizes: *const usize,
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

#[unsafe(no_mangle)]
pub unsafe extern "C" fn downhaul_jit_lookup(
    jit: *const DownhaulJit,
    name: *const c_char,
) -> *mut c_void {
    let work = |said: &mut DownhaulMessages| unsafe { jit.as_ref()?.jit.lookup(text(name, said)?) };
    unsafe { answer(ptr::null_mut(), work) }.map_or(ptr::null_mut(), NonNull::as_ptr)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn downhaul_jit_remove(jit: *const DownhaulJit, module: *mut DownhaulModule) {
    let work = |_: &mut DownhaulMessages| unsafe {
        let is_own = jit.as_ref()?.modules().remove(&(module as usize));
        is_own.then(|| Box::from_raw(module).module.free())
    };
    unsafe { answer(ptr::null_mut(), work) };
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn downhaul_module_stack_map(
    module: *const DownhaulModule,
    index: usize,
) -> *const DownhaulStackMap {
    unsafe { module.as_ref() }.and_then(|it| it.maps.get(index)).map_or(ptr::null(), ptr::from_ref)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn downhaul_module_stack_map_at(
    module: *const DownhaulModule,
    address: usize,
) -> *const DownhaulStackMap {
    let maps = unsafe { module.as_ref() }.map_or(&[][..], |module| &module.maps);
    let found = maps.get(maps.partition_point(|map| map.address < address));
    found.filter(|map| map.address == address).map_or(ptr::null(), ptr::from_ref)
}
