//! One worker, which runs the stages and shows what they make.
//!
//! Each stage runs over a whole batch of functions before the next starts. The code that a typical
//! function passes through is several times a core's instruction cache, but that of one stage about
//! fits in it.

use std::mem;
use std::rc::Rc;
use std::time::Duration;

use basis::{Options, Stage};
use ir::debug::{Node, Nodes};
use ir::{Body, Diagnostic, Error, Module, Result, Scope};
use target::{BackEnd, Target};

use crate::explain::Explanation;
use crate::stages::{Buffers, Row, Tools, stages_of};
use crate::subtargets::{Known, Subtargets};
use crate::trace::{self, Stopwatch};
use crate::unit::{Source, Unit};

/// What becomes of one function.
#[derive(Default)]
pub struct Compiled {
    /// `None` under `stop_after`.
    pub function: Option<mc::Function>,
    pub heading: ir::metadata::Heading,
    /// If the function has debug information.
    pub debug: Option<Box<debuginfo::Function>>,
    pub diagnostics: Vec<ir::Diagnostic>,
    /// Its line of the report, under `stack_usage`.
    pub stack_usage: String,
    /// The MIR after the stage that `stop_after` names.
    pub mir: String,
    /// The MIR after each stage, under `print_after_all`.
    pub trace: String,
    /// Under `explain`.
    pub explanation: Option<Box<Explanation>>,
}

/// Keeps its memory from one batch to the next.
pub struct Compiler<'a> {
    module: &'a Module<'a>,
    options: &'a Options,
    subtargets: Subtargets<'a>,
    tools: Tools<'a>,
    units: Vec<Unit>,
    /// `None` if the module has no debug information.
    debug_encoding: Option<debuginfo::Encoding>,
    stopwatch: Stopwatch,
}

/// What a [`Compiler`] leaves for that of another module. Both must have one [`Target`], and the
/// same options and module flags.
pub struct Workshop {
    subtargets: Known,
    buffers: Box<Buffers>,
    units: Vec<Unit>,
}

impl<'a> Compiler<'a> {
    pub fn new(module: &'a Module<'a>, target: &'a dyn Target, options: &'a Options) -> Self {
        let buffers = Buffers::new(target, options);
        let workshop = Workshop { subtargets: Known::default(), buffers, units: Vec::new() };
        Self::resume(module, target, options, workshop)
    }

    pub fn resume(
        module: &'a Module<'a>,
        target: &'a dyn Target,
        options: &'a Options,
        Workshop { subtargets, buffers, units }: Workshop,
    ) -> Self {
        Self {
            module,
            options,
            subtargets: Subtargets::new(module, target, options, subtargets),
            tools: Tools::new(module, target, options, buffers),
            units,
            debug_encoding: debuginfo::Encoding::of(
                module,
                &target.format().model,
                options.split_dwarf,
            ),
            stopwatch: Stopwatch::new(options.time_passes),
        }
    }

    /// No function may have failed.
    pub fn into_workshop(mut self) -> Workshop {
        // Their recorders know the module's metadata.
        if self.module.debug.is_present() {
            self.units.clear();
        }
        let (subtargets, buffers) = (self.subtargets.finish(), self.tools.finish());
        Workshop { subtargets, buffers, units: self.units }
    }

    /// Fills `results`, which has a blank for each function of `batch`. An error may be that of any.
    pub fn compile(&mut self, batch: &[Source], results: &mut [Compiled]) -> Result<()> {
        let options = self.options;
        let mut units = mem::take(&mut self.units);
        for (index, source) in batch.iter().enumerate() {
            let subtarget = self.subtargets.of(source.id)?;
            match units.get_mut(index) {
                Some(unit) => unit.subtarget = subtarget,
                None => units.push(Unit::new(subtarget)),
            }
        }
        let shows_all = options.print_after_all || options.explain;
        let is_watched = shows_all || options.verify_mir || options.stop_after.is_some();
        let is_run = |row: &&Row| match options.stop_after {
            Some(last) if row.stage >= last => row.stage == last,
            _ => shows_all || row.stage != Stage::IrTranslator,
        };

        // All the subtargets of a module have one kind of back end.
        let stages = units.first().map_or(&[][..], |unit| stages_of(&unit.subtarget.backend));
        if let Some(last) =
            options.stop_after.filter(|&it| stages.iter().all(|row| row.stage != it))
        {
            return Err(Error::new(format!("this target has no stage `{}`", last.name())));
        }

        self.stopwatch.restart();
        for row in stages.iter().filter(is_run) {
            for ((source, unit), compiled) in batch.iter().zip(&mut units).zip(&mut *results) {
                (row.run)(&mut self.tools, source, unit)?;
                self.stopwatch.lap(row.clock);
                if unit.lowered.needs.has_debug_info {
                    self.record(row.stage, &source.body, unit);
                }
                if is_watched {
                    self.inspect(row, source, unit, compiled)?;
                }
            }
        }
        if options.stop_after.is_none() {
            for ((source, unit), compiled) in batch.iter().zip(&mut units).zip(results) {
                self.finish(source, unit, compiled)?;
            }
        }
        self.units = units;
        Ok(())
    }

    /// Shows debug information what a stage has made.
    fn record(&mut self, stage: Stage, body: &Body, unit: &mut Unit) {
        let Unit { subtarget, lowered, recorder, .. } = unit;
        let (function, isa) = (&lowered.function, &subtarget.isa);
        let scope = Scope { module: self.module, body };
        match stage {
            Stage::Legalizer if matches!(subtarget.backend, BackEnd::Registers(_)) => return,
            Stage::Legalizer | Stage::Improve => {
                recorder.translated(scope, &lowered.values, function);
            }
            Stage::InstructionSelect => recorder.selected(function, isa),
            Stage::RegAlloc => recorder.allocated(function, isa),
            Stage::PrologEpilog => recorder.linearized(body, function, isa),
            _ => return,
        }
        self.stopwatch.lap("debug");
    }

    /// Verifies, explains and prints as the options ask.
    fn inspect(
        &self,
        &Row { stage, form, .. }: &Row,
        source: &Source,
        unit: &Unit,
        compiled: &mut Compiled,
    ) -> Result<()> {
        let view = trace::View { module: self.module, unit, stage };
        if self.options.explain {
            compiled.explanation.get_or_insert_default().record(&view, &source.body);
        }
        if let Some(form) = form.filter(|_| self.options.verify_mir) {
            mir::verify(&unit.lowered.function, &unit.subtarget.isa, form).map_err(|fault| {
                Error::new(format!("internal error: bad MIR after {}: {fault}", stage.name()))
            })?;
        }
        if self.options.print_after_all {
            compiled.trace += &view.print(source.id);
        }
        if self.options.stop_after == Some(stage) {
            compiled.mir = view.print(source.id);
        }
        Ok(())
    }

    fn finish(&mut self, source: &Source, unit: &mut Unit, compiled: &mut Compiled) -> Result<()> {
        let code = compiled.function.insert(match &Rc::clone(&unit.subtarget).backend {
            BackEnd::Registers(_) => self.tools.encode(source, unit)?,
            BackEnd::Stack(backend) => {
                let lap = &mut |clock| self.stopwatch.lap(clock);
                self.tools.compile_for_stack(&**backend, source, unit, lap)?
            }
        });
        self.stopwatch.lap("encode");
        if let Some(explanation) = &mut compiled.explanation {
            explanation.record_code(self.module, code);
        }
        compiled.diagnostics = mem::take(&mut unit.lowered.diagnostics);
        compiled.diagnostics.extend(self.check_stack_size(source, unit));
        if self.options.stack_usage {
            compiled.stack_usage = self.stack_usage(source, unit);
        }
        compiled.heading = source.body.heading.clone();
        let Unit { subtarget, lowered, frame, recorder } = unit;
        if let Some(encoding) = self.debug_encoding.filter(|_| lowered.needs.has_debug_info) {
            let (scope, code) =
                (Scope { module: self.module, body: &source.body }, &mut self.tools.buffers.code);
            let described = recorder.describe(scope, encoding, code, frame, &subtarget.backend)?;
            compiled.debug = described.map(Box::new);
            self.stopwatch.lap("debug");
        }
        Ok(())
    }

    /// `FILE:LINE:NAME`, the frame's size and its kind. Only debug information knows the line.
    fn stack_usage(&self, Source { id, body }: &Source, unit: &Unit) -> String {
        let text = String::from_utf8_lossy;
        let nodes = Nodes { module: &self.module.debug.nodes, function: &body.debug.nodes };
        let place = if let Node::Subprogram(subprogram) = nodes.get(body.debug.subprogram)
            && let Node::File(file) = nodes.get(subprogram.file)
        {
            format!("{}:{}", text(nodes.string(file.name)), subprogram.line)
        } else {
            text(self.module.source_filename.as_deref().unwrap_or_default()).into_owned()
        };
        let kind = if unit.frame.needs.has_dynamic_allocas { "dynamic" } else { "static" };
        format!("{place}:{}\t{}\t{kind}\n", text(&self.module.globals[*id].name), frame_size(unit))
    }

    fn check_stack_size(&self, source: &Source, unit: &Unit) -> Option<Diagnostic> {
        let (limit, bytes) = (unit.subtarget.stack_limit?, frame_size(unit));
        (u64::from(bytes) > limit).then(|| {
            let cause = Error::new(format!("stack frame size ({bytes}) exceeds limit ({limit})"));
            let cause = Scope { module: self.module, body: &source.body }.locate_function(cause);
            Diagnostic::warning("frame-larger-than", self.module.blame(source.id, cause))
        })
    }

    /// Each stage's name, and its time over all functions.
    pub fn times(&self) -> Vec<(&'static str, Duration)> {
        self.stopwatch.times.clone()
    }
}

/// As LLVM counts it, without a return address that the call pushed.
fn frame_size(unit: &Unit) -> u32 {
    let rules = unit.subtarget.lowering.rules();
    unit.frame.bytes.saturating_sub(if rules.pushes_return_address {
        rules.word.bytes()
    } else {
        0
    })
}
