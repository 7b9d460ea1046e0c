//! The pipeline of one worker.

use std::ops::ControlFlow;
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
use crate::subtarget::Subtargets;
use crate::trace::{self, Stopwatch};
use crate::translate::{self, translate};
use crate::{Builder, Emitter, Machine, Options, Selection, Stage, object};

/// What becomes of one function.
#[derive(Default)]
pub struct Compiled {
    /// `None` under `stop_after`.
    pub function: Option<mc::Function>,
    /// The words that go before it.
    pub signature: Option<[u32; 2]>,
    /// If the function has debug information.
    pub debug: Option<Box<debuginfo::Function>>,
    /// The MIR after the stage that `stop_after` names.
    pub mir: String,
    /// The MIR after each stage, under `print_after_all`.
    pub trace: String,
    /// Under `explain`.
    pub explanation: Option<Box<Explanation>>,
}

/// Keeps its memory from one function to the next.
pub struct Compiler<'a> {
    module: &'a Module<'a>,
    machine: &'a dyn Machine,
    options: &'a Options,
    subtargets: Subtargets<'a>,
    builder: Option<Box<Builder<'a>>>,
    translation: translate::State,
    /// A stage that rewrites the instructions swaps them with this, so that two arrays serve all.
    scratch: Vec<Inst>,
    selection: SelectionBuffers,
    allocator: Allocator,
    linearizer: Linearizer,
    code: CodeBuffer,
    /// `None` if the module has no debug information.
    debug_encoding: Option<debuginfo::Encoding>,
    recorder: Recorder,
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
            builder: None,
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
            recorder: Recorder::default(),
            stopwatch: Stopwatch::new(options.time_passes),
        }
    }

    pub fn compile(&mut self, id: GlobalId, body: &Body) -> Result<Compiled> {
        let (module, options) = (self.module, self.options);
        let function = module.globals[id].function().ok_or_else(|| Error::new("not a function"))?;
        let attributes = module.attributes[function.attributes].function;
        let subtarget = self.subtargets.get(module, self.machine, attributes)?;
        let new_builder = || Box::new(Builder::new(module, options, Rc::clone(&subtarget)));
        let mut builder = self.builder.take().unwrap_or_else(new_builder);
        let mut compiled = Compiled::default();
        let shows_translation = options.print_after_all
            || options.explain
            || options.stop_after == Some(Stage::IrTranslator);
        let first = if shows_translation { 0 } else { 1 };

        self.stopwatch.restart();
        let mut flow = ControlFlow::Continue(());
        for &stage in &Stage::ALL[first..] {
            match stage {
                Stage::IrTranslator | Stage::Legalizer => {
                    builder.reset(&subtarget, stage == Stage::IrTranslator);
                    translate(&mut builder, &mut self.translation, Scope { module, body }, id)?;
                    self.stopwatch.lap("translate");
                }
                // A legal type has one bank, so the builder has already chosen.
                Stage::RegBankSelect => {}
                Stage::InstructionSelect => self.select(&mut builder, attributes)?,
                Stage::RegAlloc => self.allocate(&mut builder)?,
                Stage::PrologEpilog => {
                    let Builder { function, frame, .. } = &mut *builder;
                    let (target, isa) = (&*subtarget.target, &subtarget.isa);
                    self.linearizer.run(function, frame, target, isa, &mut self.scratch)?;
                    self.stopwatch.lap("frame");
                }
            }
            if !body.debug.subprogram.is_null() {
                self.record(&builder, body, stage);
            }
            if options.explain {
                let explanation = compiled.explanation.get_or_insert_default();
                explanation.record(&builder, body, &self.translation.values, stage);
            }
            flow = self.inspect(&builder, id, stage, &mut compiled)?;
            if flow.is_break() {
                break;
            }
        }
        if flow.is_continue() {
            compiled.function = Some(self.encode(&builder, id, body)?);
            compiled.signature = body.signature;
            compiled.debug = self.describe(&builder, body)?;
        }
        if let (Some(explanation), Some(code)) = (&mut compiled.explanation, &compiled.function) {
            explanation.record_code(&builder, code);
        }
        self.builder = Some(builder);
        Ok(compiled)
    }

    /// Shows debug information what a stage has made.
    fn record(&mut self, builder: &Builder, body: &Body, stage: Stage) {
        let (function, isa) = (&builder.function, &builder.subtarget.isa);
        let (scope, values) = (Scope { module: self.module, body }, &self.translation.values);
        match stage {
            Stage::Legalizer => self.recorder.translated(scope, values, function),
            Stage::InstructionSelect => self.recorder.selected(function, isa),
            Stage::PrologEpilog => self.recorder.linearized(body, function, isa),
            _ => return,
        }
        self.stopwatch.lap("debug");
    }

    fn describe(
        &mut self,
        builder: &Builder,
        body: &Body,
    ) -> Result<Option<Box<debuginfo::Function>>> {
        let Some(encoding) = self.debug_encoding.filter(|_| !body.debug.subprogram.is_null())
        else {
            return Ok(None);
        };
        let (scope, target) = (Scope { module: self.module, body }, &*builder.subtarget.target);
        let described =
            self.recorder.describe(scope, encoding, &mut self.code, &builder.frame, target);
        self.stopwatch.lap("debug");
        Ok(described?.map(Box::new))
    }

    /// Verifies and prints as the options ask, and says whether to stop.
    fn inspect(
        &self,
        builder: &Builder,
        id: GlobalId,
        stage: Stage,
        compiled: &mut Compiled,
    ) -> Result<ControlFlow<()>> {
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
        if self.options.stop_after != Some(stage) {
            return Ok(ControlFlow::Continue(()));
        }
        compiled.mir = trace::print(builder, id, stage);
        Ok(ControlFlow::Break(()))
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
        frame.choose_pointers(function, policy);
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

    fn encode(&mut self, builder: &Builder, id: GlobalId, body: &Body) -> Result<mc::Function> {
        let (exceptions, actions) = (&self.translation.exceptions, &self.translation.actions);
        let Builder { function, frame, subtarget, .. } = builder;
        let mut emitter = Emitter {
            code: &mut self.code,
            function,
            frame,
            options: self.options,
            actions,
            least_alignment: object::function_alignment(self.module, id)?,
            prologue_data: &object::prologue_data(self.module, id)?,
            debug: (!body.debug.subprogram.is_null()).then_some(&mut self.recorder),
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
