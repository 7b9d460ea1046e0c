//! The pipeline of one worker.
//!
//! Each stage runs over a whole batch of functions before the next starts. The code that a typical
//! function passes through is several times a core's instruction cache, but that of one stage about
//! fits in it.

use std::mem;
use std::rc::Rc;
use std::time::Duration;

use ir::{Body, Error, GlobalId, Module, Result, Scope};
use mc::CodeBuffer;
use mir::{Form, Inst};
use regalloc::{Allocator, Registers, Strategy};

use crate::debug::Recorder;
use crate::explain::Explanation;
use crate::linearize::Linearizer;
use crate::select::SelectionBuffers;
use crate::subtarget::{Subtarget, Subtargets};
use crate::trace::{self, Stopwatch};
use crate::translate::{self, translate};
use crate::{Builder, Emitter, Machine, Options, Selection, Stage, object};

/// What becomes of one function.
#[derive(Default)]
pub struct Compiled {
    /// `None` under `stop_after`.
    pub function: Option<mc::Function>,
    pub heading: ir::metadata::Heading,
    /// If the function has debug information.
    pub debug: Option<Box<debuginfo::Function>>,
    pub diagnostics: Vec<ir::Diagnostic>,
    /// The MIR after the stage that `stop_after` names.
    pub mir: String,
    /// The MIR after each stage, under `print_after_all`.
    pub trace: String,
    /// Under `explain`.
    pub explanation: Option<Box<Explanation>>,
}

/// A function to compile.
pub struct Source {
    pub id: GlobalId,
    pub body: Body,
}

/// What one function of a batch carries from each stage to the next.
struct Lane<'a> {
    builder: Builder<'a>,
    notes: translate::Notes,
    recorder: Recorder,
}

/// Keeps its memory from one batch to the next.
pub struct Compiler<'a> {
    module: &'a Module<'a>,
    machine: &'a dyn Machine,
    options: &'a Options,
    subtargets: Subtargets<'a>,
    lanes: Vec<Lane<'a>>,
    translation: translate::State,
    /// A stage that rewrites the instructions swaps them with this.
    scratch: Vec<Inst>,
    selection: SelectionBuffers,
    allocator: Allocator,
    linearizer: Linearizer,
    code: CodeBuffer,
    /// `None` if the module has no debug information.
    debug_encoding: Option<debuginfo::Encoding>,
    stopwatch: Stopwatch,
}

fn internal(stage: Stage, fault: String) -> Error {
    Error::new(format!("internal error: bad MIR after {}: {fault}", stage.name()))
}

impl<'a> Compiler<'a> {
    pub fn new(module: &'a Module<'a>, machine: &'a dyn Machine, options: &'a Options) -> Self {
        Self {
            module,
            machine,
            options,
            subtargets: Subtargets::default(),
            lanes: Vec::new(),
            translation: translate::State::new(module, machine),
            scratch: Vec::new(),
            selection: SelectionBuffers::default(),
            allocator: Allocator::default(),
            linearizer: Linearizer::default(),
            code: CodeBuffer::new(machine.format()),
            debug_encoding: debuginfo::Encoding::of(
                module,
                machine.format(),
                machine.thread_offset(),
            ),
            stopwatch: Stopwatch::new(options.time_passes),
        }
    }

    /// Fills `results`, which has a blank for each function of `batch`. An error may be that of any.
    pub fn compile(&mut self, batch: &[Source], results: &mut [Compiled]) -> Result<()> {
        let options = self.options;
        let mut lanes = mem::take(&mut self.lanes);
        for source in batch.iter().skip(lanes.len()) {
            let builder = Builder::new(self.module, options, self.subtarget(source.id)?);
            lanes.push(Lane { builder, notes: Default::default(), recorder: Default::default() });
        }
        let shows_translation = options.print_after_all
            || options.explain
            || options.stop_after == Some(Stage::IrTranslator);
        let is_run = |&stage: &Stage| {
            (shows_translation || stage != Stage::IrTranslator)
                && options.stop_after.is_none_or(|last| stage <= last)
        };

        self.stopwatch.restart();
        for stage in Stage::ALL.into_iter().filter(is_run) {
            for ((source, lane), compiled) in batch.iter().zip(&mut lanes).zip(&mut *results) {
                self.run(stage, source, lane)?;
                self.record(stage, &source.body, lane);
                self.inspect(stage, source, lane, compiled)?;
            }
        }
        if options.stop_after.is_none() {
            for ((source, lane), compiled) in batch.iter().zip(&mut lanes).zip(results) {
                let code = compiled.function.insert(self.encode(source, lane)?);
                if let Some(explanation) = &mut compiled.explanation {
                    explanation.record_code(&lane.builder, code);
                }
                compiled.diagnostics = mem::take(&mut lane.notes.diagnostics);
                compiled.diagnostics.extend(self.check_stack_size(source, &lane.builder));
                compiled.heading = source.body.heading.clone();
                compiled.debug = self.describe(&source.body, lane)?;
            }
        }
        self.lanes = lanes;
        Ok(())
    }

    fn check_stack_size(&self, source: &Source, builder: &Builder) -> Option<ir::Diagnostic> {
        let Builder { frame, rules, subtarget, .. } = builder;
        let limit = subtarget.stack_limit?;
        let return_address = if rules.pushes_return_address { rules.word.bytes() } else { 0 };
        let bytes = frame.bytes.saturating_sub(return_address);
        (u64::from(bytes) > limit).then(|| {
            let cause = Error::new(format!("stack frame size ({bytes}) exceeds limit ({limit})"));
            let cause = Scope { module: self.module, body: &source.body }.locate_function(cause);
            ir::Diagnostic::warning("frame-larger-than", self.module.blame(source.id, cause))
        })
    }

    fn attributes(&self, id: GlobalId) -> Result<ir::FunctionAttributesId> {
        let function = self.module.globals[id].function();
        let function = function.ok_or_else(|| Error::new("not a function"))?;
        Ok(self.module.attributes[function.attributes].function)
    }

    fn subtarget(&mut self, id: GlobalId) -> Result<Rc<Subtarget>> {
        self.subtargets.get(self.module, self.machine, self.options, self.attributes(id)?)
    }

    fn run(&mut self, stage: Stage, source: &Source, lane: &mut Lane) -> Result<()> {
        let builder = &mut lane.builder;
        match stage {
            Stage::IrTranslator | Stage::Legalizer => {
                builder.reset(&self.subtarget(source.id)?, stage == Stage::IrTranslator);
                let scope = Scope { module: self.module, body: &source.body };
                translate(builder, &mut self.translation, scope, source.id)?;
                mem::swap(&mut lane.notes, &mut self.translation.notes);
                self.stopwatch.lap("translate");
            }
            // A legal type has one bank, so the builder has already chosen.
            Stage::RegBankSelect => {}
            Stage::InstructionSelect => self.select(builder, self.attributes(source.id)?)?,
            Stage::RegAlloc => self.allocate(builder)?,
            Stage::PrologEpilog => {
                let Builder { function, frame, subtarget, .. } = builder;
                let (target, isa) = (&*subtarget.target, &subtarget.isa);
                self.linearizer.run(function, frame, target, isa, &mut self.scratch)?;
                self.stopwatch.lap("frame");
            }
        }
        Ok(())
    }

    /// Shows debug information what a stage has made.
    fn record(&mut self, stage: Stage, body: &Body, Lane { builder, notes, recorder }: &mut Lane) {
        let (function, isa) = (&builder.function, &builder.subtarget.isa);
        let scope = Scope { module: self.module, body };
        match stage {
            _ if body.debug.subprogram.is_null() => return,
            Stage::Legalizer => recorder.translated(scope, &notes.values, function),
            Stage::InstructionSelect => recorder.selected(function, isa),
            Stage::PrologEpilog => recorder.linearized(body, function, isa),
            _ => return,
        }
        self.stopwatch.lap("debug");
    }

    fn describe(
        &mut self,
        body: &Body,
        Lane { builder, recorder, .. }: &mut Lane,
    ) -> Result<Option<Box<debuginfo::Function>>> {
        let Some(encoding) = self.debug_encoding.filter(|_| !body.debug.subprogram.is_null())
        else {
            return Ok(None);
        };
        let (scope, target) = (Scope { module: self.module, body }, &*builder.subtarget.target);
        let described = recorder.describe(scope, encoding, &mut self.code, &builder.frame, target);
        self.stopwatch.lap("debug");
        Ok(described?.map(Box::new))
    }

    /// Verifies, explains and prints as the options ask.
    fn inspect(
        &self,
        stage: Stage,
        &Source { id, ref body }: &Source,
        Lane { builder, notes, .. }: &Lane,
        compiled: &mut Compiled,
    ) -> Result<()> {
        if self.options.explain {
            let explanation = compiled.explanation.get_or_insert_default();
            explanation.record(builder, body, &notes.values, stage);
        }
        let form = match stage {
            Stage::Legalizer => Some(Form::Generic),
            Stage::InstructionSelect => Some(Form::Selected),
            Stage::RegAlloc => Some(Form::Allocated),
            _ => None,
        };
        if let Some(form) = form.filter(|_| self.options.verify_mir) {
            let verified = mir::verify(&builder.function, &builder.subtarget.isa, form);
            verified.map_err(|fault| internal(stage, fault))?;
        }
        if self.options.print_after_all {
            compiled.trace += &trace::print(builder, id, stage);
        }
        if self.options.stop_after == Some(stage) {
            compiled.mir = trace::print(builder, id, stage);
        }
        Ok(())
    }

    fn select(
        &mut self,
        builder: &mut Builder,
        attributes: ir::FunctionAttributesId,
    ) -> Result<()> {
        let Builder { function, frame, subtarget, .. } = builder;
        let (buffers, scratch) = (&mut self.selection, &mut self.scratch);
        let selection =
            Selection::new(function, frame, self.options, &subtarget.isa, buffers, scratch);
        subtarget.target.select(selection)?;
        let policy = self.options.frame_pointer_of(&self.module.function_attributes[attributes]);
        frame.choose_pointers(function, policy)?;
        self.stopwatch.lap("select");
        Ok(())
    }

    fn allocate(&mut self, builder: &mut Builder) -> Result<()> {
        let Builder { function, frame, subtarget, .. } = builder;
        let allocatable = subtarget.target.allocatable(frame);
        let registers =
            Registers { allocatable, callee_saved: allocatable.without(frame.layout.clobbers) };
        let strategy = if frame.is_stepped { Strategy::Fast } else { Strategy::Global };
        let written = self.allocator.run(
            function,
            &subtarget.isa,
            &registers,
            strategy,
            self.options.verify_mir,
            &mut self.scratch,
        );
        frame.written =
            written.map_err(|fault| Error::new(format!("cannot allocate registers: {fault}")))?;
        frame.saved = frame.written & registers.callee_saved;
        self.stopwatch.lap("allocate");
        Ok(())
    }

    fn encode(
        &mut self,
        &Source { id, ref body }: &Source,
        Lane { builder, notes, recorder }: &mut Lane,
    ) -> Result<mc::Function> {
        let translate::Notes { exceptions, actions, .. } = notes;
        let Builder { function, frame, subtarget, .. } = builder;
        let mut emitter = Emitter {
            code: &mut self.code,
            function,
            frame,
            options: self.options,
            actions,
            least_alignment: object::function_alignment(self.module, id)?,
            prologue_data: &object::prologue_data(self.module, id)?,
            debug: (!body.debug.subprogram.is_null()).then_some(recorder),
        };
        subtarget.target.encode(&mut emitter)?;
        emitter.code.occupy();
        emitter.debug.into_iter().for_each(|debug| debug.end(emitter.code, function));
        let finished =
            self.code.finish(Some(exceptions)).map_err(|error| Error::new(error.to_string()));
        self.stopwatch.lap("encode");
        finished
    }

    /// Each stage's name, and its time over all functions.
    pub fn times(&self) -> Vec<(&'static str, Duration)> {
        self.stopwatch.times.clone()
    }
}
