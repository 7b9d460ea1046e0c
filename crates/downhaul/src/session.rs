//! What one thread keeps from one module to the next.
//!
//! Making a target, its subtargets and the buffers of each stage costs several times more than
//! compiling a function of ten lines. So after a small module its thread keeps them as a *session*,
//! which the next module takes over if all that they were made from is the same. Anything else, and
//! any failure, ends the session. The output never depends on it.

use std::cell::Cell;

use basis::Arch;
use ir::{Flag, Module, Result};
use target::Target;

use crate::functions::Memory;
use crate::{Options, targets};

/// Changes the options to give code that a loader can take.
pub(crate) type Adjust<'a> = &'a dyn Fn(&mut basis::Options) -> Result<()>;

pub(crate) struct Session {
    origin: Origin,
    pub options: basis::Options,
    pub target: Box<dyn Target>,
    pub memory: Option<Memory>,
}

/// All that a session's options and target are made from.
struct Origin {
    choices: Options,
    triple: Option<String>,
    flags: Vec<(Box<str>, Flag)>,
    traits: Traits,
}

#[derive(PartialEq, Eq)]
struct Traits {
    is_loaded: bool,
    has_debug_info: bool,
    has_assembly: bool,
}

thread_local! {
    static KEPT: Cell<Option<Box<Session>>> = const { Cell::new(None) };
}

impl Session {
    /// The thread's own if that suits the module, or else a new one.
    pub fn open(choices: &Options, module: &Module, adjust: Option<Adjust>) -> Result<Box<Self>> {
        let traits = Traits {
            is_loaded: adjust.is_some(),
            has_debug_info: module.debug.is_present(),
            has_assembly: !module.assembly.is_empty(),
        };
        let Module { triple, flags, .. } = module;
        if let Ok(Some(kept)) = KEPT.try_with(Cell::take)
            && let Origin { choices: old, .. } = &kept.origin
            && (old, &kept.origin.triple, &kept.origin.flags) == (choices, triple, flags)
            && kept.origin.traits == traits
        {
            return Ok(kept);
        }
        let mut options = choices.resolve(module)?;
        adjust.map_or(Ok(()), |adjust| adjust(&mut options))?;
        let target = targets::choose(&options, module)?;
        let (choices, triple, flags) = (choices.clone(), triple.clone(), flags.clone());
        let origin = Origin { choices, triple, flags, traits };
        Ok(Box::new(Self { origin, options, target, memory: None }))
    }

    /// Call it only after a module has been compiled.
    pub fn keep(self: Box<Self>) {
        // Other targets are made from the module's functions too.
        let can_last =
            matches!(self.options.triple.arch, Arch::X86_64 | Arch::I686 | Arch::AArch64);
        if can_last && self.memory.is_some() {
            // A thread that is ending keeps nothing.
            _ = KEPT.try_with(|kept| kept.set(Some(self)));
        }
    }
}
