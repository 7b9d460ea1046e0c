//! Binds names, and keeps the table of them.
//!
//! A name means the first of these that has it: the table, the objects that are being linked, the
//! loader itself, the resolver, and the process. Nothing enters the table until nothing can fail.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::collections::hash_map::Entry as Slot;
use std::ffi::{c_char, c_int};
use std::ops::Range;
use std::sync::Arc;
use std::{mem, slice};

use basis::{Error, Result};
use mc::image::Image;
use parking_lot::ReentrantMutex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::debugger::Announcement;
use crate::fixups::Target;
use crate::memory::{Pool, Region, Sharing};
use crate::place::{Reference, Structors, Unlinked, place};
use crate::resident::{Handle, Resident, supplied_routine};
use crate::stubs::{self, Stub};
use crate::symbols::{Definition, Location, Name, Strength, quoted};
use crate::unwinder::Frames;
use crate::{process, profiler, threads};

/// A message names no more missing symbols than this.
const MOST_NAMED: usize = 8;

/// Gives the address for a name. It may use the linker.
pub type Resolver = Box<dyn Fn(&[u8]) -> Option<usize> + Send + Sync>;

/// Which tools are told of loaded code.
#[derive(Clone, Copy)]
pub struct Tools {
    pub debugger: bool,
    pub profiler: bool,
}

pub struct Linker {
    table: ReentrantMutex<RefCell<Table>>,
    pool: Arc<Pool>,
    resolver: Option<Resolver>,
    tools: Tools,
    sharing: Sharing,
}

#[derive(Default)]
struct Table {
    names: FxHashMap<Name, Entry>,
    /// By their numbers, which rise. Each has the names that it defines, even those that it lost.
    residents: BTreeMap<u64, (Arc<Resident>, Vec<Name>)>,
    next_number: u64,
}

struct Entry {
    definition: Definition,
    /// `None` for the host's.
    owner: Option<Arc<Resident>>,
    /// How many define the name. It keeps its meaning until the last of them is unlinked.
    definers: usize,
}

/// What [`Linker::link`] gives.
pub struct Linked {
    pub number: u64,
    /// The section of stack maps of each object that has one.
    pub stack_maps: Vec<Vec<u8>>,
}

/// The best definition of each name among the objects, with the index of the one that has it.
type Offers = FxHashMap<Name, (Definition, usize)>;

/// What binding gathers for the new resident.
#[derive(Default)]
struct Binder {
    handle: Option<Box<Handle>>,
    needs: Vec<Arc<Resident>>,
    needed: FxHashSet<usize>,
}

impl Binder {
    fn handle(&mut self) -> usize {
        self.handle.get_or_insert_default().address()
    }

    fn take(&mut self, entry: &Entry) -> Location {
        if let Some(owner) = &entry.owner
            && self.needed.insert(Arc::as_ptr(owner) as usize)
        {
            self.needs.push(Arc::clone(owner));
        }
        entry.definition.location
    }

    /// What the loader itself defines.
    fn supply(&mut self, reference: &Reference, region: &Region) -> Option<usize> {
        match &*reference.name {
            b"__dso_handle" => Some(self.handle()),
            b"__tls_get_addr" => Some(threads::address_of as *const () as usize),
            name => supplied_routine(name).map(|(routine, argument)| {
                let (stub, handle) = (reference.spare_record, self.handle());
                // Without a pen, linking fails later.
                if let Ok(pen) = region.pen() {
                    // SAFETY: a reference to such a routine has a spare record.
                    unsafe { stubs::write(pen.at(stub), Stub::Supply(argument), handle, routine) };
                }
                stub
            }),
        }
    }
}

fn defined_twice(name: &[u8]) -> Error {
    Error::new(format!("the symbol {} is already defined", quoted(name)))
}

fn gather_offers(objects: &[Unlinked]) -> Result<Offers> {
    let mut offers = Offers::default();
    for (index, object) in objects.iter().enumerate() {
        offers.reserve(object.definitions.len());
        for &(ref name, definition) in &object.definitions {
            match offers.entry(Name::clone(name)) {
                Slot::Vacant(slot) => _ = slot.insert((definition, index)),
                Slot::Occupied(mut slot) => match (slot.get().0.strength, definition.strength) {
                    (Strength::Strong, Strength::Strong) => return Err(defined_twice(name)),
                    (old, new) if new > old => _ = slot.insert((definition, index)),
                    _ => {}
                },
            }
        }
    }
    Ok(offers)
}

fn undefined(mut names: Vec<&Name>) -> Error {
    names.sort_unstable();
    names.dedup();
    let listed: Vec<_> = names.iter().take(MOST_NAMED).map(|name| quoted(name)).collect();
    let message = match (names.len(), listed.join(", ")) {
        (1, name) => format!("the symbol {name} is not defined"),
        (..=MOST_NAMED, listed) => format!("the symbols {listed} are not defined"),
        (all, listed) => {
            format!("the symbols {listed} and {} more are not defined", all - MOST_NAMED)
        }
    };
    Error::new(message).with_help("add the module or load the library that has the definition")
}

impl Linker {
    pub fn new(resolver: Option<Resolver>, tools: Tools, sharing: Sharing) -> Self {
        Self { table: ReentrantMutex::default(), pool: Arc::default(), resolver, tools, sharing }
    }

    /// Gives a name an address in the host.
    pub fn define(&self, name: &[u8], address: usize) -> Result<()> {
        let location = Location::Address(address);
        let definition = Definition { location, strength: Strength::Strong, size: u64::MAX };
        match self.table.lock().borrow_mut().names.entry(name.into()) {
            Slot::Occupied(_) => return Err(defined_twice(name)),
            Slot::Vacant(slot) => slot.insert(Entry { definition, owner: None, definers: 1 }),
        };
        Ok(())
    }

    /// The address of a name in the table. That of a thread-local variable is this thread's.
    pub fn lookup(&self, name: &[u8]) -> Option<usize> {
        let table = self.table.lock();
        let location = table.borrow().names.get(name)?.definition.location;
        Some(match location {
            Location::Address(address) => address,
            // SAFETY: the table keeps the variable's owner, and is locked.
            Location::Thread(variable) => unsafe { threads::address_of(&variable) as usize },
        })
    }

    /// The image must be of position-independent code for this machine.
    pub fn place(&self, image: &mut Image) -> Result<Unlinked> {
        place(image, &self.pool, [self.tools.debugger, self.tools.profiler], self.sharing)
    }

    /// Links objects, which may use each other, and runs their resolvers and constructors.
    pub fn link(&self, mut objects: Vec<Unlinked>) -> Result<Linked> {
        let table = self.table.lock();
        let (mut offers, mut binder) = (gather_offers(&objects)?, Binder::default());
        let imports = self.find_imports(&table, &objects, &offers, &mut binder)?;
        table.borrow().prevail(&mut offers, &mut binder)?;
        for (object, imports) in objects.iter_mut().zip(imports) {
            finish(object, imports, &offers)?;
        }
        objects.iter().flat_map(|it| &it.profile).try_for_each(|it| profiler::append(it))?;

        let (mut loaded, mut ifuncs, mut structors, mut stack_maps) =
            <(Vec<_>, Vec<_>, Vec<_>, Vec<_>)>::default();
        for (index, mut object) in objects.into_iter().enumerate() {
            // SAFETY: the frames are finished, and `Loaded` drops them before its memory.
            let frames = object.frames.iter().map(|&it| unsafe { Frames::register(it) });
            object.loaded.frames.extend(frames);
            object.loaded.announcement = object.symbol_file.map(Announcement::new);
            let has_lost = |key: &Name| offers.get(key).is_some_and(|offer| offer.1 != index);
            object.structors.retain(|list| !list.key.as_ref().is_some_and(has_lost));
            structors.append(&mut object.structors);
            ifuncs.append(&mut object.ifuncs);
            // SAFETY: the section lies there.
            stack_maps.extend(object.stack_maps.map(|it| unsafe { contents(&it) }.to_vec()));
            loaded.push(object.loaded);
        }
        if structors.iter().any(|list| list.is_destructors) {
            binder.handle();
        }
        let resident = Resident::new(loaded, binder.handle, binder.needs);
        let number = table.borrow_mut().publish(&resident, offers);
        // SAFETY: all of it is linked. What its code does is for the caller to answer for.
        unsafe { start(&resident, &ifuncs, structors) };
        Ok(Linked { number, stack_maps })
    }

    /// For each reference of each object, its location unless one of the objects offers it.
    fn find_imports(
        &self,
        table: &RefCell<Table>,
        objects: &[Unlinked],
        offers: &Offers,
        binder: &mut Binder,
    ) -> Result<Vec<Vec<Option<Location>>>> {
        let (mut imports, mut missing) = (Vec::new(), Vec::new());
        for object in objects {
            let import = |reference: &'_ Reference| {
                let found = match offers.contains_key(&reference.name) {
                    true => return Ok(None),
                    false => self.find(table, reference, &object.loaded.region, binder),
                };
                match found {
                    None if reference.is_required || reference.is_thread_local => Err(()),
                    found => Ok(found.or(Some(Location::Address(0)))),
                }
            };
            let found = object.references.iter().map(import).zip(&object.references);
            let found = found.map(|(found, reference)| {
                found.unwrap_or_else(|()| {
                    missing.push(&reference.name);
                    None
                })
            });
            imports.push(found.collect());
        }
        if missing.is_empty() { Ok(imports) } else { Err(undefined(missing)) }
    }

    fn find(
        &self,
        table: &RefCell<Table>,
        wanted: &Reference,
        region: &Region,
        binder: &mut Binder,
    ) -> Option<Location> {
        let name = &*wanted.name;
        let known = |binder: &mut Binder| table.borrow().names.get(name).map(|it| binder.take(it));
        if let Some(location) = known(binder) {
            return Some(location);
        }
        let address = binder.supply(wanted, region).or_else(|| self.resolver.as_ref()?(name));
        // The resolver may have added a module.
        known(binder).or_else(|| {
            let address = address.or_else(|| process::find(name, wanted.is_required))?;
            let variable = wanted.is_thread_local.then(|| process::thread_variable(address));
            variable.flatten().or(Some(Location::Address(address)))
        })
    }

    /// Takes a resident's names out of the table. It ends once no other needs it.
    pub fn unlink(&self, number: u64) {
        let table = self.table.lock();
        // Destructors may use the linker, so they run after the table has been given back.
        let ended = table.borrow_mut().withdraw(number);
        drop(ended);
    }
}

impl Drop for Linker {
    fn drop(&mut self) {
        let table = self.table.get_mut().get_mut();
        while let Some((&number, _)) = table.residents.last_key_value() {
            table.withdraw(number);
        }
    }
}

impl Table {
    /// Code is already bound to what the table has, so that takes the place of any offer.
    fn prevail(&self, offers: &mut Offers, binder: &mut Binder) -> Result<()> {
        let mut refused = None;
        for (name, offer) in offers {
            let Some(entry) = self.names.get(name) else { continue };
            if offer.0.strength == Strength::Strong
                || matches!(offer.0.strength, Strength::Common(size) if size > entry.definition.size)
            {
                refused = refused.into_iter().chain([name]).min();
            }
            *offer = (Definition { location: binder.take(entry), ..entry.definition }, usize::MAX);
        }
        refused.map_or(Ok(()), |name| Err(defined_twice(name)))
    }

    fn publish(&mut self, resident: &Arc<Resident>, offers: Offers) -> u64 {
        let names = offers.into_iter().map(|(name, (definition, _))| {
            let new = || Entry { definition, owner: Some(Arc::clone(resident)), definers: 0 };
            self.names.entry(Name::clone(&name)).or_insert_with(new).definers += 1;
            name
        });
        let names = names.collect();
        self.next_number += 1;
        self.residents.insert(self.next_number, (Arc::clone(resident), names));
        self.next_number
    }

    /// The resident needs each owner that the table lets go of, so none ends here.
    fn withdraw(&mut self, number: u64) -> Option<Arc<Resident>> {
        let (resident, names) = self.residents.remove(&number)?;
        for name in names {
            if let Slot::Occupied(mut slot) = self.names.entry(name) {
                slot.get_mut().definers -= 1;
                if slot.get().definers == 0 {
                    slot.remove();
                }
            }
        }
        Some(resident)
    }
}

/// Applies the fixups that were kept, and makes the code executable.
fn finish(object: &mut Unlinked, imports: Vec<Option<Location>>, offers: &Offers) -> Result<()> {
    let targets = object.references.iter().zip(imports).map(|(reference, import)| {
        let location = import.unwrap_or_else(|| offers[&reference.name].0.location);
        Target { location, record: reference.record }
    });
    let (targets, pen): (Vec<_>, _) = (targets.collect(), object.loaded.region.pen()?);
    // SAFETY: records and fields lie in the region, which is still writable.
    unsafe {
        targets.iter().for_each(|target| target.write_record(pen));
        for &(fixup, index) in &object.fixups {
            let index = index as usize;
            fixup.apply(pen, &object.model, targets[index], &object.references[index].name)?;
        }
    }
    object.loaded.region.make_executable()
}

unsafe fn contents<'a, T>(range: &Range<usize>) -> &'a [T] {
    unsafe { slice::from_raw_parts(range.start as *const T, range.len() / size_of::<T>()) }
}

/// Runs resolvers and then constructors. Destructors are registered first, so that they run after
/// whatever the constructors register, and in the opposite order.
unsafe fn start(resident: &Resident, ifuncs: &[(usize, usize)], mut structors: Vec<Structors>) {
    type Chooser = unsafe extern "C-unwind" fn(capabilities: u64) -> usize;
    type Strings = *const *const c_char;
    type Constructor = unsafe extern "C-unwind" fn(c_int, Strings, Strings);
    static NO_ARGUMENTS: usize = 0;
    unsafe extern "C" {
        static environ: Strings;
    }

    structors.sort_by_key(|list| (!list.is_destructors, list.rank));
    unsafe {
        for &(resolver, word) in ifuncs {
            let choose = mem::transmute::<usize, Chooser>(resolver);
            (word as *mut usize).write(choose(libc::getauxval(libc::AT_HWCAP)));
        }
        for list in structors {
            for &function in contents::<[u8; 8]>(&list.functions) {
                let function = usize::from_ne_bytes(function);
                match resident.handle.as_ref().filter(|_| list.is_destructors) {
                    _ if function == 0 => {}
                    Some(handle) => handle.add_destructor(function),
                    None => {
                        let construct = mem::transmute::<usize, Constructor>(function);
                        construct(0, (&raw const NO_ARGUMENTS).cast(), environ);
                    }
                }
            }
        }
    }
}
