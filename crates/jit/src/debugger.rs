//! Tells gdb of loaded code, as its manual's chapter "JIT Compilation Interface" describes.
//!
//! gdb wants an object file. This one has the addresses of the code and the data but not their bytes,
//! with their symbols, their frames and the debug sections, in which each fixup is already applied.

use std::ptr::{self, null_mut};
use std::slice;

use basis::{Error, Result};
use mc::image::{Image, ImageSection, Meaning, Run};
use mc::{SectionKind, SymbolKind};
use object::read::elf::FileHeader;
use object::write::{Object, Symbol, SymbolSection};
use object::{Architecture, BinaryFormat, Endianness, elf, pod};
use parking_lot::Mutex;

use crate::layout::{Layout, is_loaded};
use crate::symbols::Location;

const ARCHITECTURE: Architecture =
    if cfg!(target_arch = "x86_64") { Architecture::X86_64 } else { Architecture::Aarch64 };

/// The loaded sections must have been filled.
pub fn symbol_file(image: &Image, layout: &Layout) -> Result<Vec<u8>> {
    let mut file = Object::new(BinaryFormat::Elf, ARCHITECTURE, Endianness::Little);
    // The address of each section of the file, in order.
    let mut addresses = Vec::new();
    let areas = [
        (".text", &layout.instructions, elf::SHF_ALLOC | elf::SHF_EXECINSTR),
        (".rodata", &layout.constants, elf::SHF_ALLOC),
        (".bss", &layout.variables, elf::SHF_ALLOC | elf::SHF_WRITE),
    ];
    let areas = areas.map(|(name, range, flags)| {
        let id = file.add_section(vec![], name.into(), object::SectionKind::UninitializedData);
        file.append_section_bss(id, range.len() as u64, 1);
        addresses.push((range.start, flags));
        (id, range)
    });
    for (section, &start) in image.sections.iter().zip(&layout.sections) {
        let (bytes, flags) = match section.header.kind {
            SectionKind::Frames if is_loaded(section) => {
                let size = section.contents.size() as usize;
                // SAFETY: the section lies there.
                (
                    unsafe { slice::from_raw_parts(start as *const u8, size) }.to_vec(),
                    elf::SHF_ALLOC,
                )
            }
            SectionKind::Debug | SectionKind::DebugStrings if section.needed => {
                (relocated(image, layout, section), Default::default())
            }
            _ => continue,
        };
        let id = file.add_section(vec![], section.header.name.to_vec(), object::SectionKind::Other);
        file.set_section_data(id, bytes, 1);
        addresses.push((start, flags));
    }
    for (index, symbol) in image.symbols.iter().enumerate() {
        let kind = match symbol.kind {
            SymbolKind::Function => object::SymbolKind::Text,
            SymbolKind::Object if symbol.binding != mc::Binding::Private => {
                object::SymbolKind::Data
            }
            _ => continue,
        };
        if let Some(Location::Address(address)) = layout.locate(image, index)
            && let Some((id, range)) = areas.iter().find(|area| area.1.contains(&address))
            && !symbol.name.contains(&0)
        {
            use object::SymbolScope::{Compilation, Dynamic};
            file.add_symbol(Symbol {
                name: symbol.name.to_vec(),
                value: (address - range.start) as u64,
                size: symbol.size,
                kind,
                scope: if symbol.is_local() { Compilation } else { Dynamic },
                weak: false,
                section: SymbolSection::Section(*id),
                flags: object::SymbolFlags::None,
            });
        }
    }
    let mut bytes = file.write().map_err(|error| Error::new(format!("internal error: {error}")))?;
    set_addresses(&mut bytes, &addresses)
        .ok_or_else(|| Error::new("internal error: the debugger's file has no sections"))?;
    Ok(bytes)
}

/// The writer of relocatable files gives no section an address.
fn set_addresses(file: &mut [u8], sections: &[(usize, elf::SectionFlags)]) -> Option<()> {
    const ENDIAN: Endianness = Endianness::Little;
    let table = elf::FileHeader64::parse(&*file).ok()?.e_shoff(ENDIAN) as usize;
    let (headers, _) = pod::slice_from_bytes_mut::<elf::SectionHeader64<Endianness>>(
        file.get_mut(table..)?,
        1 + sections.len(),
    )
    .ok()?;
    for (header, &(address, flags)) in headers[1..].iter_mut().zip(sections) {
        header.sh_addr.set(ENDIAN, address as u64);
        header.sh_flags.set(ENDIAN, flags);
    }
    Some(())
}

/// A symbol that the object does not define counts as zero, as one that a linker has dropped does.
fn relocated(image: &Image, layout: &Layout, section: &ImageSection) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(section.contents.size() as usize);
    section.contents.for_each(|run| match run {
        Run::Borrowed(run) => bytes.extend_from_slice(run),
        Run::Zeros(count) => bytes.resize(bytes.len() + count as usize, 0),
    });
    for fixup in &section.fixups {
        let Meaning::Known(kind) = fixup.kind else { continue };
        let value = match fixup.symbol.and_then(|index| layout.locate(image, index as usize)) {
            Some(Location::Address(address)) => address as u64,
            Some(Location::Thread(variable)) => variable.offset as u64,
            None => 0,
        };
        let field = &mut bytes[fixup.offset as usize..];
        image.object.model.apply(kind, field, value.wrapping_add_signed(fixup.addend), 0);
    }
    bytes
}

#[repr(C)]
struct Entry {
    next: *mut Entry,
    previous: *mut Entry,
    file: *const u8,
    size: u64,
}

#[repr(u32)]
enum Action {
    None,
    Register,
    Unregister,
}

#[repr(C)]
struct Descriptor {
    version: u32,
    action: Action,
    relevant: *mut Entry,
    first: *mut Entry,
}

#[unsafe(no_mangle)]
static mut __jit_debug_descriptor: Descriptor =
    Descriptor { version: 1, action: Action::None, relevant: null_mut(), first: null_mut() };

/// It guards the descriptor and all entries.
static LOCK: Mutex<()> = Mutex::new(());

/// gdb has a breakpoint here. The assembly keeps the call, and the stores before it.
#[unsafe(no_mangle)]
#[inline(never)]
extern "C" fn __jit_debug_register_code() {
    // SAFETY: there is no instruction.
    unsafe { std::arch::asm!("/* {} */", in(reg) &raw mut __jit_debug_descriptor) }
}

/// The debugger knows a file until this is dropped.
pub struct Announcement {
    entry: usize,
    _file: Vec<u8>,
}

/// # Safety
///
/// The caller holds the lock.
unsafe fn notify(action: Action, entry: *mut Entry) {
    unsafe { (__jit_debug_descriptor.action, __jit_debug_descriptor.relevant) = (action, entry) };
    __jit_debug_register_code();
}

impl Announcement {
    pub fn new(file: Vec<u8>) -> Self {
        let _guard = LOCK.lock();
        // SAFETY: the lock is held, and each entry in the list is alive.
        unsafe {
            let (next, size) = (__jit_debug_descriptor.first, file.len() as u64);
            let entry = Entry { next, previous: ptr::null_mut(), file: file.as_ptr(), size };
            let entry = Box::into_raw(Box::new(entry));
            next.as_mut().into_iter().for_each(|next| next.previous = entry);
            __jit_debug_descriptor.first = entry;
            notify(Action::Register, entry);
            Self { entry: entry as usize, _file: file }
        }
    }
}

impl Drop for Announcement {
    fn drop(&mut self) {
        let (_guard, entry) = (LOCK.lock(), self.entry as *mut Entry);
        // SAFETY: as above. The entry came from a box.
        unsafe {
            let Entry { next, previous, .. } = *entry;
            next.as_mut().into_iter().for_each(|next| next.previous = previous);
            match previous.as_mut() {
                Some(previous) => previous.next = next,
                None => __jit_debug_descriptor.first = next,
            }
            notify(Action::Unregister, entry);
            drop(Box::from_raw(entry));
        }
    }
}
