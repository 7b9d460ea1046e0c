//! Data segments. Each variable has its own, unless it names a section.

use ir::{Error, GlobalId, Module, Result};
use mc::{Access, GroupId, Object, SectionKind};
use rustc_hash::FxHashMap;

use crate::subtarget::Subtarget;

pub(super) const STRINGS: u32 = 1;
pub(super) const THREAD_LOCAL: u32 = 2;
pub(super) const RETAINED: u32 = 4;

/// Even zeros take room in an object.
const MOST_BYTES: u64 = 1 << 31;

pub(super) struct Segment {
    pub name: Vec<u8>,
    pub flags: u32,
    pub alignment: u64,
    pub group: Option<GroupId>,
    /// Each index into [`Object::data`], with its offset here.
    pub data: Vec<(usize, u32)>,
    pub size: u32,
    /// Where it would lie if the object were the whole program.
    pub address: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub segment: u32,
    pub offset: u32,
    pub size: u32,
}

pub(super) struct Segments {
    pub all: Vec<Segment>,
    /// By global.
    pub places: Vec<Option<Place>>,
    pub end: u32,
}

impl Segments {
    pub fn new(cpu: &Subtarget, module: &Module, object: &Object) -> Result<Self> {
        let mut new = Self { all: Vec::new(), places: vec![None; object.globals.len()], end: 0 };
        let (mut stated, mut total) = (FxHashMap::default(), 0u64);
        for (index, datum) in object.data.iter().enumerate() {
            let section = &object.sections[datum.section.0 as usize];
            let Some(global) = datum.global else {
                match section.kind {
                    SectionKind::Constructors | SectionKind::Destructors => continue,
                    _ => {
                        return Err(Error::new(format!(
                            "WebAssembly objects have no section `{}`",
                            section.name.escape_ascii()
                        )));
                    }
                }
            };
            total += datum.size + 2 * datum.alignment;
            if total > MOST_BYTES {
                return Err(Error::new("the module has more than 2 GiB of data and padding"));
            }
            let is_stated = module
                .globals
                .get(GlobalId::from_u32(global))
                .is_some_and(|it| it.section.is_some());
            let fresh = new.all.len();
            let at = if is_stated {
                *stated.entry((&section.name, section.group)).or_insert(fresh)
            } else {
                fresh
            };
            let is_thread_local = section.access == Access::Thread && cpu.has_thread_storage();
            if at == fresh {
                let prefix: &[u8] = match (section.kind, section.access) {
                    (SectionKind::Zeros, _) if is_thread_local => b".tbss.",
                    _ if is_thread_local => b".tdata.",
                    (SectionKind::Zeros, _) => b".bss.",
                    (_, Access::Read) => b".rodata.",
                    _ => b".data.",
                };
                let own = || [prefix, &linker_name(object, global)].concat();
                let name = if is_stated { section.name.to_vec() } else { own() };
                let (group, data) = (section.group, Vec::new());
                new.all.push(Segment {
                    name,
                    flags: 0,
                    alignment: 1,
                    group,
                    data,
                    size: 0,
                    address: 0,
                });
            }
            let segment = &mut new.all[at];
            let is_string = section.kind == SectionKind::Strings(1) && datum.alignment == 1;
            segment.flags |= (STRINGS * u32::from(is_string))
                | (THREAD_LOCAL * u32::from(is_thread_local))
                | (RETAINED * u32::from(section.is_retained));
            segment.alignment = segment.alignment.max(datum.alignment);
            let (offset, size) =
                (segment.size.next_multiple_of(datum.alignment as u32), datum.size as u32);
            segment.data.push((index, offset));
            segment.size = offset + size;
            new.places[global as usize] = Some(Place { segment: at as u32, offset, size });
        }
        for segment in &mut new.all {
            segment.address = new.end.next_multiple_of(segment.alignment as u32);
            new.end = segment.address + segment.size;
        }
        Ok(new)
    }

    pub fn address(&self, place: Place) -> u32 {
        self.all[place.segment as usize].address.wrapping_add(place.offset)
    }
}

pub(super) fn linker_name<'a>(object: &'a Object, global: u32) -> std::borrow::Cow<'a, [u8]> {
    let mc::Declaration { name, binding, .. } = &object.globals[global as usize].declaration;
    if *binding == mc::Binding::Private {
        [b".L", &**name].concat().into()
    } else {
        (&**name).into()
    }
}
