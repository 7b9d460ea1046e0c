//! What the user can ask to see of the pipeline: MIR after each stage, and where time goes.

use std::time::{Duration, Instant};

use basis::Stage;
use cranelift_entity::EntityRef;
use ir::{GlobalId, Module};
use mir::VReg;

use crate::unit::Unit;

/// A function as it is after a stage.
pub(crate) struct View<'a> {
    pub module: &'a Module<'a>,
    pub unit: &'a Unit,
    pub stage: Stage,
}

pub(crate) fn global_name(module: &Module, id: GlobalId) -> String {
    match &*module.globals[id].name {
        [] => id.index().to_string(),
        name => name.escape_ascii().to_string(),
    }
}

impl mir::Names for View<'_> {
    fn global(&self, index: u32) -> String {
        global_name(self.module, GlobalId::from_u32(index))
    }

    fn type_of(&self, vreg: VReg) -> String {
        let Unit { subtarget, lowered, .. } = self.unit;
        let ty = lowered.function.vregs[vreg];
        match lowered.recorded_types[vreg] {
            Some(asked) => asked.to_string(),
            None if self.stage < Stage::RegBankSelect => ty.to_string(),
            None => format!("{}({ty})", lowered.function.class(&subtarget.isa, vreg).name),
        }
    }
}

impl View<'_> {
    pub fn print(&self, id: GlobalId) -> String {
        let body = mir::print(&self.unit.lowered.function, &self.unit.subtarget.isa, self);
        format!("function @{} after {}\n{body}\n", global_name(self.module, id), self.stage.name())
    }

    /// The text of each instruction.
    pub fn lines(&self) -> Vec<String> {
        mir::print_lines(&self.unit.lowered.function, &self.unit.subtarget.isa, self)
    }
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
    #[inline]
    pub fn lap(&mut self, stage: &'static str) {
        let Some(last) = self.last else { return };
        match self.times.iter_mut().find(|known| known.0 == stage) {
            Some(known) => known.1 += last.elapsed(),
            None => self.times.push((stage, last.elapsed())),
        }
        self.restart();
    }
}
