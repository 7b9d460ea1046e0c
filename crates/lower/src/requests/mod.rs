//! What a module may ask of a code generator by name, and what becomes of each request.
//!
//! There is one table of [string attributes](ATTRIBUTES) and one of [module flags](MODULE_FLAGS).
//! Each has a row for every name that LLVM's code generators read, so that no hardening or
//! instrumentation is left out without a word. As in LLVM, a name without a row is a front end's
//! own and means nothing, and so does one whose row is for another target.

mod attributes;
mod flags;

pub use attributes::ATTRIBUTES;
use basis::{Arch, ObjectFormat, Triple};
use bitflags::bitflags;
use ir::{ComdatKind, Error, Flag, FunctionAttributes, FunctionFlags, Keyword, Module, Result};

use crate::Rules;

pub use flags::MODULE_FLAGS;

bitflags! {
    #[derive(Clone, Copy, Debug)]
    struct Targets: u8 {
        const X86 = 1;
        const AARCH64 = 1 << 1;
        const ARM = 1 << 2;
        const MIPS = 1 << 3;
        const WASM = 1 << 4;
        const AMDGPU = 1 << 5;
        const RISCV = 1 << 6;
    }

    /// Where a refused request would have to be met.
    #[derive(Clone, Copy, Debug)]
    pub(crate) struct Places: u8 {
        /// In the code of a function that has it, or of any function in a module that has it.
        const CODE = 1;
        /// At a call that has it, or whose callee has.
        const CALL = 1 << 1;
        /// At a call of `llvm.trap` or its kin.
        const TRAP = 1 << 2;
        /// In the object as a whole.
        const OBJECT = 1 << 3;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub name: &'static str,
    targets: Targets,
    treatment: Treatment,
}

#[derive(Clone, Copy, Debug)]
enum Treatment {
    /// The code that it bears on reads it, and refuses a value that it cannot serve.
    Honoured,
    /// It cannot change what the code does.
    Inert,
    Refused {
        places: Places,
        /// What asks for it in clang.
        source: &'static str,
    },
}

const fn honoured(name: &'static str) -> Request {
    Request { name, targets: Targets::all(), treatment: Treatment::Honoured }
}

const fn inert(name: &'static str) -> Request {
    Request { treatment: Treatment::Inert, ..honoured(name) }
}

const fn refused(name: &'static str, places: Places, source: &'static str) -> Request {
    Request { treatment: Treatment::Refused { places, source }, ..honoured(name) }
}

impl Request {
    const fn on(self, targets: Targets) -> Self {
        Self { targets, ..self }
    }
}

/// The values by which a request asks for nothing.
const OFF: [&str; 5] = ["0", "false", "none", "skip", "xray-never"];

pub(crate) fn unsupported(what: &str, name: &str, source: &str) -> Error {
    Error::new(format!("the {what} \"{name}\" is not supported"))
        .with_help(format!("build without `{source}`"))
}

/// Fails at the first row of `table` that is refused at this place and that `is_asked`.
fn check(
    (what, table): (&str, &[Request]),
    arch: Arch,
    place: Places,
    is_asked: impl Fn(&str) -> bool,
) -> Result<()> {
    let target = match arch {
        Arch::X86_64 | Arch::I686 => Targets::X86,
        Arch::AArch64 => Targets::AARCH64,
        Arch::Wasm32 => Targets::WASM,
        Arch::AmdGpu => Targets::AMDGPU,
        Arch::Arm { .. } => Targets::ARM,
        Arch::Mips { .. } => Targets::MIPS,
        Arch::RiscV { .. } => Targets::RISCV,
    };
    table.iter().try_for_each(|row| match row.treatment {
        Treatment::Refused { places, source }
            if places.contains(place) && row.targets.contains(target) && is_asked(row.name) =>
        {
            Err(unsupported(what, row.name, source))
        }
        _ => Ok(()),
    })
}

pub(crate) fn check_strings(list: &FunctionAttributes, arch: Arch, place: Places) -> Result<()> {
    let is_asked = |name: &str| list.get(name).is_some_and(|value| !OFF.contains(&value));
    check(("attribute", ATTRIBUTES), arch, place, is_asked)
}

fn check_flags(module: &Module, arch: Arch, place: Places) -> Result<()> {
    let is_asked = |name: &str| match module.flag(name) {
        Some(Flag::Int(number)) => *number != 0,
        Some(Flag::String(text)) => !text.is_empty(),
        None => false,
    };
    check(("module flag", MODULE_FLAGS), arch, place, is_asked)
}

/// Checks the module flags that bear on the object, whatever functions it has.
pub fn check_module(module: &Module, triple: &Triple) -> Result<()> {
    if module.debug.is_present() && module.int_flag("DWARF64") != 0 {
        return Err(unsupported("module flag", "DWARF64", "-gdwarf64"));
    }
    let is_known = |kind| {
        matches!(kind, ComdatKind::Any | ComdatKind::NoDeduplicate)
            || triple.object_format() == ObjectFormat::Coff
    };
    if let Some(comdat) = module.comdats.values().find(|comdat| !is_known(comdat.kind)) {
        let error = Error::new(format!("only COFF has `{}` comdats", comdat.kind.name()));
        return Err(error.in_global(&comdat.name).with_help("use `any` or `nodeduplicate`"));
    }
    check_flags(module, triple.arch, Places::OBJECT)
}

/// Checks the flags of a definition.
pub fn check_keywords(flags: FunctionFlags) -> Result<()> {
    if !flags.intersects(Keyword::REFUSED) {
        return Ok(());
    }
    let mut asked = Keyword::names(|it| matches!(it, Keyword::Refused(it) if flags.contains(it)));
    let refuse = |name| Err(Error::new(format!("the attribute `{name}` is not supported")));
    asked.next().map_or(Ok(()), refuse)
}

/// Checks the string attributes of a definition, and the module flags that bear on its code.
pub(crate) fn check_function(module: &Module, list: &FunctionAttributes, arch: Arch) -> Result<()> {
    check_strings(list, arch, Places::CODE)?;
    check_flags(module, arch, Places::CODE)
}

/// A module may state the alignment that the stack has anyway.
pub(crate) fn check_stack_alignment(module: &Module, rules: &Rules) -> Result<()> {
    match module.flag("override-stack-alignment") {
        Some(&Flag::Int(bytes)) if bytes != rules.stack_align.bytes() => {
            Err(unsupported("module flag", "override-stack-alignment", "-mstack-alignment"))
        }
        _ => Ok(()),
    }
}
