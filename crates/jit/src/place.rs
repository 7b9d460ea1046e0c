//! Copies an image into memory, and does all the linking that needs no other object.
//!
//! A symbol is *open* if its location depends on other objects: it is undefined, or another
//! definition may win over its own. The fixups that name one are kept for later.

use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use basis::{Error, Result};
use mc::image::{Image, ImageFixup, ImageSection, ImageSymbol, Meaning, Place, Run};
use mc::{Binding, GroupKind, Model, SectionKind, SymbolKind};

use crate::fixups::{Fixup, Target, needs_record};
use crate::layout::{Layout, is_loaded};
use crate::memory::{Pen, Pool, Sharing};
use crate::resident::{Loaded, supplied_routine};
use crate::stubs::{self, RECORD_BYTES, Stub};
use crate::symbols::{Definition, Location, Name, Strength, quoted};
use crate::{debugger, profiler};

const STACK_MAPS: &[u8] = b".llvm_stackmaps";
/// That of constructors and destructors that state none.
const LAST_PRIORITY: u32 = 1 << 16;

/// An open symbol that some fixup names.
pub struct Reference {
    pub name: Name,
    pub is_required: bool,
    pub is_thread_local: bool,
    pub record: usize,
    /// A second record, for a [routine that the loader supplies](supplied_routine).
    pub spare_record: usize,
}

/// A section of constructors or destructors.
pub struct Structors {
    pub is_destructors: bool,
    /// Whether it comes after the early ones, and its priority.
    pub rank: (bool, u32),
    /// The name of its comdat.
    pub key: Option<Name>,
    pub functions: Range<usize>,
}

/// An object in memory that cannot run yet.
pub struct Unlinked {
    pub(crate) loaded: Loaded,
    pub(crate) model: Model,
    pub(crate) definitions: Vec<(Name, Definition)>,
    pub(crate) references: Vec<Reference>,
    /// Each with the index of its reference.
    pub(crate) fixups: Vec<(Fixup, u32)>,
    /// The address of each resolver, and of the word for its answer.
    pub(crate) ifuncs: Vec<(usize, usize)>,
    pub(crate) structors: Vec<Structors>,
    pub(crate) frames: Vec<usize>,
    pub(crate) stack_maps: Option<Range<usize>>,
    pub(crate) symbol_file: Option<Vec<u8>>,
    pub(crate) profile: Option<String>,
}

/// What is known of one of the image's symbols.
#[derive(Clone, Copy, Default)]
struct Use {
    is_open: bool,
    /// Some fixup of a loaded section names it.
    is_named: bool,
    needs_record: bool,
    /// Set if it is not open.
    target: Option<Target>,
    reference: u32,
}

struct Placer<'a, 'o> {
    image: &'a Image<'o>,
    layout: Layout,
    pen: Pen,
    uses: Vec<Use>,
    next_record: usize,
}

fn strength(image: &Image, symbol: &ImageSymbol) -> Strength {
    let group = |section: u32| image.sections[section as usize].header.group;
    let is_comdat = |group: mc::GroupId| image.groups[group.0 as usize].kind == GroupKind::Comdat;
    match symbol.place {
        Place::Common => Strength::Common(symbol.size),
        Place::Section(section) if group(section).is_some_and(is_comdat) => Strength::Weak,
        _ if symbol.binding == Binding::Global => Strength::Strong,
        _ => Strength::Weak,
    }
}

/// Frames reach the word that holds their personality by its distance, so each object keeps its own.
fn is_shared(symbol: &ImageSymbol) -> bool {
    !symbol.is_local() && !symbol.name.starts_with(b"DW.ref.")
}

fn is_ifunc(symbol: &ImageSymbol) -> bool {
    symbol.kind == SymbolKind::IndirectFunction && matches!(symbol.place, Place::Section(_))
}

fn is_supplied(symbol: &ImageSymbol) -> bool {
    symbol.needed && symbol.place == Place::Undefined && supplied_routine(symbol.name).is_some()
}

fn survey(image: &Image) -> Vec<Use> {
    let is_open = |it: &ImageSymbol| {
        it.place == Place::Undefined || is_shared(it) && strength(image, it) != Strength::Strong
    };
    let uses = image.symbols.iter().map(|it| Use { is_open: is_open(it), ..Use::default() });
    let mut uses: Vec<_> = uses.collect();
    for fixup in image.sections.iter().filter(|it| is_loaded(it)).flat_map(|it| &it.fixups) {
        if let ImageFixup { kind: Meaning::Known(kind), symbol: Some(symbol), .. } = *fixup {
            let known = &mut uses[symbol as usize];
            let may_be_far =
                known.is_open || image.symbols[symbol as usize].place == Place::Absolute;
            known.is_named = true;
            known.needs_record |= needs_record(kind.wanted, may_be_far);
        }
    }
    uses
}

/// `describes` says whether to make a file for the debugger, and lines for the profiler.
pub fn place(
    image: &mut Image,
    pool: &Arc<Pool>,
    describes: [bool; 2],
    sharing: Sharing,
) -> Result<Unlinked> {
    if image.executable_stack {
        return Err(Error::new(
            "the module needs an executable stack, which the JIT does not give",
        )
        .with_help("pass the `nest` argument yourself, in place of `llvm.init.trampoline`"));
    }
    image.resolve(|_| false).map_err(|error| Error::new(error.to_string()))?;
    let (image, uses) = (&*image, survey(image));
    let ifuncs = image.symbols.iter().filter(|it| is_ifunc(it)).count();
    let supplied = image.symbols.iter().filter(|it| is_supplied(it)).count();
    let records = uses.iter().filter(|it| it.needs_record).count() + ifuncs + supplied;
    // gdb sets no breakpoint in shared pages, `perf` takes them for a file, and a runtime that
    // patches code changes the protection of whole pages.
    let needs_pages = describes.contains(&true)
        || image.sections.iter().any(|section| *section.header.name == *STACK_MAPS);
    let sharing = if needs_pages { Sharing::Private } else { sharing };
    let layout = Layout::new(image, records, ifuncs, pool, sharing)?;
    let mut placer =
        Placer { image, pen: layout.region.pen()?, next_record: layout.records, layout, uses };

    let (mut definitions, mut references, mut ifuncs) = Default::default();
    for index in 0..image.symbols.len() {
        placer.settle(index, &mut definitions, &mut references, &mut ifuncs);
    }
    let (mut fixups, mut structors, mut frames) = (Vec::new(), Vec::new(), Vec::new());
    for (section, &start) in image.sections.iter().zip(&placer.layout.sections) {
        if is_loaded(section) {
            placer.fill(section, start, &mut fixups)?;
            structors.extend(structors_of(image, section, start));
            frames.extend((section.header.kind == SectionKind::Frames).then_some(start));
        }
    }
    let layout = placer.layout;
    Ok(Unlinked {
        model: *image.object.model,
        definitions,
        references,
        fixups,
        ifuncs,
        structors,
        frames,
        stack_maps: layout.span(image, STACK_MAPS),
        symbol_file: describes[0].then(|| debugger::symbol_file(image, &layout)).transpose()?,
        profile: describes[1].then(|| profiler::lines(image, &layout)),
        loaded: Loaded::new(layout.region, layout.block),
    })
}

impl Placer<'_, '_> {
    fn take_record(&mut self, is_needed: bool) -> usize {
        if !is_needed {
            return 0;
        }
        self.next_record += RECORD_BYTES;
        self.next_record - RECORD_BYTES
    }

    /// A linker defines `__start_NAME` and `__stop_NAME` for the sections of that name.
    fn section_bound(&self, symbol: &ImageSymbol) -> Option<Location> {
        let span = |prefix| self.layout.span(self.image, symbol.name.strip_prefix(prefix)?);
        let start = span(&b"__start_"[..]).map(|span| span.start);
        start.or_else(|| Some(span(b"__stop_")?.end)).map(Location::Address)
    }

    /// Gives a symbol its location, or else a reference.
    fn settle(
        &mut self,
        index: usize,
        definitions: &mut Vec<(Name, Definition)>,
        references: &mut Vec<Reference>,
        ifuncs: &mut Vec<(usize, usize)>,
    ) {
        let (symbol, mut name) = (&self.image.symbols[index], None);
        let mut own = self.layout.locate(self.image, index);
        if let Some(Location::Address(resolver)) = own.filter(|_| is_ifunc(symbol)) {
            let word = self.layout.targets + ifuncs.len() * size_of::<usize>();
            let stub = self.take_record(true);
            // SAFETY: the layout has room for each record that is taken.
            unsafe { stubs::write(self.pen.at(stub), Stub::JumpThrough, 0, word) };
            ifuncs.push((resolver, word));
            own = Some(Location::Address(stub));
        }
        if let Some(location) = own.filter(|_| is_shared(symbol)) {
            let (strength, size) = (strength(self.image, symbol), symbol.size);
            let name = Name::clone(name.insert(Name::from(symbol.name)));
            definitions.push((name, Definition { location, strength, size }));
        }
        if !self.uses[index].is_named {
            return;
        }
        let record = self.take_record(self.uses[index].needs_record);
        let settled = match own {
            None => self.section_bound(symbol),
            Some(_) => own.filter(|_| !self.uses[index].is_open),
        };
        if let Some(location) = settled {
            // SAFETY: as above.
            unsafe {
                self.uses[index].target.insert(Target { location, record }).write_record(self.pen)
            };
            return;
        }
        self.uses[index].reference = references.len() as u32;
        references.push(Reference {
            name: name.unwrap_or_else(|| symbol.name.into()),
            is_required: symbol.binding != Binding::Weak,
            is_thread_local: symbol.kind == SymbolKind::ThreadLocal,
            record,
            spare_record: self.take_record(is_supplied(symbol)),
        });
    }

    /// Copies a section to `start`, and applies or keeps each of its fixups.
    fn fill(
        &self,
        section: &ImageSection,
        start: usize,
        kept: &mut Vec<(Fixup, u32)>,
    ) -> Result<()> {
        let mut end = start;
        section.contents.for_each(|run| match run {
            // SAFETY: the layout has room for the section, which is zeros so far.
            Run::Borrowed(bytes) if section.header.kind != SectionKind::Zeros => unsafe {
                ptr::copy_nonoverlapping(bytes.as_ptr(), self.pen.at(end), bytes.len());
                end += bytes.len();
            },
            Run::Borrowed(bytes) => end += bytes.len(),
            Run::Zeros(count) => end += count as usize,
        });
        // A stack map is about this object's code, even where another's copy of it has won.
        let is_about_own_code = *section.header.name == *STACK_MAPS;
        for &ImageFixup { offset, addend, kind, symbol, .. } in &section.fixups {
            let name = symbol.map_or(&[][..], |index| self.image.symbols[index as usize].name);
            let kind = match kind {
                Meaning::Known(kind) => kind,
                Meaning::Foreign(number) => {
                    let name = quoted(name);
                    return Err(Error::new(format!(
                        "the JIT does not support relocation {number}, by which assembly names {name}"
                    )));
                }
            };
            let place = start + offset as usize;
            let fixup = Fixup { place, room: (end - place).min(8) as u8, kind, addend };
            let own = |index| self.layout.locate(self.image, index);
            let target = match symbol.map(|index| index as usize) {
                None => Target { location: Location::Address(0), record: 0 },
                Some(index) if let Some(target) = self.uses[index].target => target,
                Some(index) if is_about_own_code && let Some(location) = own(index) => {
                    Target { location, record: 0 }
                }
                Some(index) => {
                    kept.push((fixup, self.uses[index].reference));
                    continue;
                }
            };
            // SAFETY: the field lies in the section.
            unsafe { fixup.apply(self.pen, self.image.object.model, target, name) }?;
        }
        Ok(())
    }
}

fn structors_of(image: &Image, section: &ImageSection, start: usize) -> Option<Structors> {
    use SectionKind::{Constructors, Destructors, EarlyConstructors};
    let header = &section.header;
    if !matches!(header.kind, EarlyConstructors | Constructors | Destructors) {
        return None;
    }
    let ending = header.name.rsplit(|&byte| byte == b'.').next();
    let priority = ending.and_then(|it| str::from_utf8(it).ok()?.parse().ok());
    let group = header.group.map(|group| &image.groups[group.0 as usize]);
    Some(Structors {
        is_destructors: header.kind == Destructors,
        rank: (header.kind != EarlyConstructors, priority.unwrap_or(LAST_PRIORITY)),
        key: group.filter(|it| it.kind == GroupKind::Comdat).map(|it| Name::from(&*it.name)),
        functions: start..start + section.contents.size() as usize,
    })
}
