//! Changes an object into what Mach-O can hold, before it is written as bytes or as text.

use mc::object::{Definition, Piece};
use mc::{
    Access, Binding, Contents, Declaration, Error, Object, Section, SectionKind, Symbol,
    SymbolKind, Target, Visibility,
};
use rustc_hash::FxHashMap;

use super::sections::{descriptors, shared};

pub(crate) fn prepare(object: &mut Object<'_>) -> Result<(), Error> {
    check(object)?;
    let mut runtime = Runtime::default();
    for index in 0..object.data.len() {
        make_atom(object, index);
        describe_thread_local(object, index, &mut runtime)?;
    }
    runtime.rename_in_functions(object);
    Ok(())
}

fn check(object: &Object<'_>) -> Result<(), Error> {
    let refuse = |what: &str, global| {
        let name = object.describe(Symbol::Global(global));
        Err(Error::Unsupported(format!("Mach-O has no {what}, such as {name}")))
    };
    for (index, global) in (0..).zip(&object.globals) {
        match (global.declaration.kind, global.definition) {
            (SymbolKind::IndirectFunction, _) => return refuse("ifuncs", index),
            (SymbolKind::ThreadLocal, Definition::Alias { offset, .. }) if offset != 0 => {
                return refuse("aliases into thread-local variables", index);
            }
            _ => {}
        }
    }
    let functions = object.functions.iter().map(|it| (it.global, it.section));
    let data = object.data.iter().filter_map(|it| Some((it.global?, it.section)));
    let mut placed = functions.chain(data);
    let member = placed.find(|it| object.sections[it.1.0 as usize].group.is_some());
    member.map_or(Ok(()), |(global, _)| refuse("members of comdats", global))
}

fn declare(object: &mut Object<'_>, name: Vec<u8>, binding: Binding) -> u32 {
    let (kind, visibility) = (SymbolKind::Unknown, Visibility::Default);
    object.declare(Declaration { name: name.into(), binding, kind, visibility })
}

/// An atom has a symbol and at least a byte. Only a private one may be merged with its equals, and
/// a weak one must have bytes in the file.
fn make_atom(object: &mut Object<'_>, index: usize) {
    if object.data[index].is_prefix {
        let start = declare(object, Vec::new(), Binding::Private);
        object.globals[start as usize].definition = Definition::Placed;
        object.data[index].global = Some(start);
        return;
    }
    let datum = &mut object.data[index];
    let Some(global) = datum.global else { return };
    if datum.size == 0 {
        (datum.size, datum.pieces) = (1, object.pieces.len()..object.pieces.len() + 1);
        object.pieces.push(Piece::Zeros(1));
    }
    let section = &object.sections[datum.section.0 as usize];
    let contents = match object.globals[global as usize].declaration.binding {
        Binding::Private => return,
        _ if section.kind.is_merged() => Contents::ReadOnly,
        Binding::Weak if section.kind == SectionKind::Zeros && section.access == Access::Write => {
            Contents::Data
        }
        _ => return,
    };
    let section = Section { is_retained: section.is_retained, ..shared(contents) };
    object.data[index].section = object.section(section);
}

/// A thread-local variable's symbol goes to its descriptor: a routine that finds the variable, a
/// key that `dyld` fills in, and the place of the first value.
fn describe_thread_local(
    object: &mut Object<'_>,
    index: usize,
    runtime: &mut Runtime,
) -> Result<(), Error> {
    let section = &object.sections[object.data[index].section.0 as usize];
    let Some(global) = object.data[index].global.filter(|_| section.access == Access::Thread)
    else {
        return Ok(());
    };
    let section = Section { is_retained: section.is_retained, ..descriptors() };
    let name = [&object.globals[global as usize].declaration.name, &b"$tlv$init"[..]].concat();
    let value = declare(object, name, Binding::Local);
    object.globals[value as usize].definition = Definition::Placed;
    object.data[index].global = Some(value);

    let (routine, section) = (runtime.global(object, "_tlv_bootstrap"), object.section(section));
    let mut descriptor = object.define_data(Some(global), section, 8);
    descriptor.address(8, Symbol::Global(routine), 0)?;
    descriptor.integer(8, 0);
    descriptor.address(8, Symbol::Global(value), 0)
}

/// The globals that stand for the names of the runtime, which get an underscore as C's do.
#[derive(Default)]
struct Runtime {
    known: FxHashMap<&'static str, u32>,
}

impl Runtime {
    /// The search is linear, but Downhaul knows only so many names.
    fn global(&mut self, object: &mut Object<'_>, name: &'static str) -> u32 {
        *self.known.entry(name).or_insert_with(|| {
            let name = [b"_", name.as_bytes()].concat();
            let own = object.globals.iter().position(|global| {
                global.declaration.binding != Binding::Private && *global.declaration.name == *name
            });
            own.map_or_else(|| declare(object, name, Binding::Global), |index| index as u32)
        })
    }

    fn rename_in_functions(&mut self, object: &mut Object<'_>) {
        let mut functions = std::mem::take(&mut object.functions);
        for function in functions.iter_mut().map(|placed| &mut placed.function) {
            for fixup in &mut function.fixups {
                fixup.target = match fixup.target {
                    Target::Symbol(Symbol::Runtime(name)) => {
                        Target::Symbol(Symbol::Global(self.global(object, name)))
                    }
                    Target::IndirectRuntime(name) => {
                        Target::IndirectGlobal(self.global(object, name))
                    }
                    other => other,
                };
            }
            let Some(rare) = &mut function.rare else { continue };
            if let Some(Symbol::Runtime(name)) = rare.personality {
                rare.personality = Some(Symbol::Global(self.global(object, name)));
            }
            if let Some(listing) = &mut rare.listing {
                for text in [&mut listing.code, &mut listing.lsda] {
                    *text = mc::text::with_globals(text, |name| self.known.get(name).copied());
                }
            }
        }
        object.functions = functions;
    }
}
