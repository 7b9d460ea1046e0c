//! A worker's subtargets. Functions share one if their string attributes are equal.

use std::rc::Rc;

use basis::{FramePointer, Options};
use ir::{
    Error, FunctionAttributes, FunctionAttributesId, FunctionFlags, GlobalId, Module, Result,
};
use lower::assembly::RegisterFile;
use machine::{Backend, Frame};
use mir::{Isa, RegSet};
use rustc_hash::FxHashMap;
use target::{BackEnd, Generator, Target};

pub(crate) struct Subtarget {
    pub lowering: lower::Subtarget,
    pub backend: BackEnd,
    pub isa: Isa,
    pub frame_pointer: FramePointer,
    /// A frame of more bytes gets a warning.
    pub stack_limit: Option<u64>,
}

impl Subtarget {
    /// For the stages of a register machine, which no other kind of back end has.
    pub fn machine(&self) -> &dyn Backend {
        match &self.backend {
            BackEnd::Registers(backend) => &**backend,
            BackEnd::Stack(_) => unreachable!("a stack machine has none of these stages"),
        }
    }
}

/// With more than this, none is kept for the next module.
const MOST_KEPT: usize = 16;

type Strings = Box<[(Box<str>, Box<str>)]>;

#[derive(Default)]
pub(crate) struct Known {
    by_id: FxHashMap<FunctionAttributesId, Rc<Subtarget>>,
    /// By string attributes, and those of [`lower::Subtarget::FLAGS`] that the function has.
    by_strings: FxHashMap<Strings, Vec<(FunctionFlags, Rc<Subtarget>)>>,
}

pub(crate) struct Subtargets<'m> {
    module: &'m Module<'m>,
    target: &'m dyn Target,
    options: &'m Options,
    known: Known,
}

impl<'m> Subtargets<'m> {
    /// `known` is empty, or comes from a module with the same target, options and flags.
    pub fn new(
        module: &'m Module<'m>,
        target: &'m dyn Target,
        options: &'m Options,
        known: Known,
    ) -> Self {
        Self { module, target, options, known }
    }

    /// What can serve another module.
    pub fn finish(self) -> Known {
        let mut known = self.known;
        known.by_id.drain().for_each(|(_, used)| used.lowering.forget_module());
        if known.by_strings.len() > MOST_KEPT {
            known.by_strings.clear();
        }
        known
    }

    pub fn of(&mut self, function: GlobalId) -> Result<Rc<Subtarget>> {
        let function = self.module.globals[function].function();
        let function = function.ok_or_else(|| Error::new("not a function"))?;
        let id = self.module.attributes[function.attributes].function;
        if let Some(known) = self.known.by_id.get(&id) {
            return Ok(Rc::clone(known));
        }
        let attributes = &self.module.function_attributes[id];
        lower::requests::check_keywords(attributes.flags)?;
        let (strings, flags) =
            (&attributes.strings[..], attributes.flags & lower::Subtarget::FLAGS);
        let mut alike = self.known.by_strings.get(strings).into_iter().flatten();
        let subtarget = match alike.find(|known| known.0 == flags) {
            Some(known) => Rc::clone(&known.1),
            None => {
                let made = Rc::new(self.make(attributes)?);
                let alike = self.known.by_strings.entry(strings.into()).or_default();
                alike.push((flags, Rc::clone(&made)));
                made
            }
        };
        self.known.by_id.insert(id, Rc::clone(&subtarget));
        Ok(subtarget)
    }

    fn make(&self, attributes: &FunctionAttributes) -> Result<Subtarget> {
        let Generator { lowering, backend } = self.target.generator(attributes)?;
        let [sometimes, always] = [false, true].map(|reserves| {
            let mut frame = Frame::default();
            frame.reserves_frame_pointer = reserves;
            match &backend {
                BackEnd::Registers(backend) => backend.allocatable(&frame),
                BackEnd::Stack(_) => {
                    backend.isa().classes.iter().fold(RegSet::EMPTY, |all, it| all | it.members)
                }
            }
        });
        let isa = backend.isa();
        let registers = RegisterFile { isa, sometimes, always };
        let lowering =
            lower::Subtarget::new(self.module, self.options, attributes, lowering, registers)?;
        // As in `llc`, a function's own attribute wins over `-frame-pointer`.
        let frame_pointer = match attributes.get("frame-pointer") {
            Some("all") => FramePointer::All,
            Some("non-leaf" | "non-leaf-no-reserve") => FramePointer::NonLeaf,
            Some("reserved") => FramePointer::Reserved,
            Some(_) => FramePointer::None,
            None => self.options.frame_pointer,
        };
        let stack_limit = attributes.get("warn-stack-size").map(str::parse).transpose();
        let stack_limit =
            stack_limit.map_err(|_| Error::new("\"warn-stack-size\" takes a number of bytes"))?;
        Ok(Subtarget { lowering, backend, isa, frame_pointer, stack_limit })
    }
}
