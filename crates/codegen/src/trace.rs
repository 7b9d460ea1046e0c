//! What the user can ask to see of the pipeline: MIR after each stage, and where time goes.

use std::time::{Duration, Instant};

use cranelift_entity::EntityRef;
use ir::{GlobalId, Module};
use mir::VReg;

use crate::{Builder, Stage};

struct Names<'a> {
    builder: &'a Builder<'a>,
    stage: Stage,
}

pub(crate) fn global_name(module: &Module, id: GlobalId) -> String {
    match &*module.globals[id].name {
        [] => id.index().to_string(),
        name => name.escape_ascii().to_string(),
    }
}

impl mir::Names for Names<'_> {
    fn global(&self, index: u32) -> String {
        global_name(self.builder.module, GlobalId::from_u32(index))
    }

    fn type_of(&self, vreg: VReg) -> String {
        let ty = self.builder.function.vregs[vreg];
        match self.builder.abstract_types[vreg] {
            Some(asked) => asked.to_string(),
            None if self.stage < Stage::RegBankSelect => ty.name().to_owned(),
            None => format!("{}({})", self.builder.subtarget.isa.class(ty).name, ty.name()),
        }
    }
}

/// The function's MIR as it is after `stage`.
pub(crate) fn print(builder: &Builder, id: GlobalId, stage: Stage) -> String {
    let body = mir::print(&builder.function, &builder.subtarget.isa, &Names { builder, stage });
    format!("function @{} after {}\n{body}\n", global_name(builder.module, id), stage.name())
}

/// The text of each of the function's instructions.
pub(crate) fn lines(builder: &Builder, stage: Stage) -> Vec<String> {
    mir::print_lines(&builder.function, &builder.subtarget.isa, &Names { builder, stage })
}

/// Adds up the time of each stage. When it is off, it never reads the clock.
pub(crate) struct Stopwatch {
    last: Option<Instant>,
    pub times: Vec<(&'static str, Duration)>,
}

impl Stopwatch {
    pub fn new(is_on: bool) -> Self {
        Self { last: is_on.then(Instant::now), times: Vec::new() }
    }

    pub fn restart(&mut self) {
        self.last = self.last.map(|_| Instant::now());
    }

    /// Charges the time since the last lap to `stage`.
    pub fn lap(&mut self, stage: &'static str) {
        let Some(last) = self.last else { return };
        match self.times.iter_mut().find(|known| known.0 == stage) {
            Some(known) => known.1 += last.elapsed(),
            None => self.times.push((stage, last.elapsed())),
        }
        self.restart();
    }
}
