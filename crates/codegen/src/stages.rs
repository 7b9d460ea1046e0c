//! The stages that a function goes through, in order.

use basis::{Error, Options, Result, Stage};
use ir::Module;
use lower::{Lowered, Lowerer, LoweringBuffers, Product};
use machine::{
    Allocator, Emitter, Handlers, Improver, Linearizer, Selection, SelectionBuffers, Subject,
};
use mc::CodeBuffer;
use mir::{Form, Rewriter};
use target::{BackEnd, StackBackend, StackJob, Target};

use crate::object::{self, Placements};
use crate::unit::{Source, Unit};

pub(crate) struct Row {
    pub stage: Stage,
    /// What `-time-passes` charges it to.
    pub clock: &'static str,
    /// The form that the verifier expects afterward.
    pub form: Option<Form>,
    pub run: fn(&mut Tools, &Source, &mut Unit) -> Result<()>,
}

/// The stages of a kind of back end. A stack machine does all the rest as it is encoded.
pub(crate) fn stages_of(backend: &BackEnd) -> &'static [Row] {
    match backend {
        BackEnd::Registers(_) => &STAGES,
        BackEnd::Stack(_) => &STAGES[..STAGES.partition_point(|row| row.stage <= Stage::Legalizer)],
    }
}

/// [`Tools::encode`] follows the last. The first runs only if its MIR is to be shown.
#[rustfmt::skip]
static STAGES: [Row; 7] = [
    Row { stage: Stage::IrTranslator, clock: "translate", form: None, run: record },
    Row { stage: Stage::Legalizer, clock: "translate", form: Some(Form::Generic), run: lower },
    Row { stage: Stage::Improve, clock: "select", form: Some(Form::Generic), run: improve },
    Row { stage: Stage::RegBankSelect, clock: "select", form: None, run: pick_banks },
    Row { stage: Stage::InstructionSelect, clock: "select", form: Some(Form::Selected), run: select },
    Row { stage: Stage::RegAlloc, clock: "allocate", form: Some(Form::Allocated), run: allocate },
    Row { stage: Stage::PrologEpilog, clock: "frame", form: None, run: linearize },
];

/// What the stages of one worker keep from one function to the next.
pub(crate) struct Tools<'a> {
    module: &'a Module<'a>,
    options: &'a Options,
    lowerer: Lowerer<'a>,
    pub buffers: Box<Buffers>,
    /// What a call instruction pushes.
    entry_depth: u8,
}

/// The part of that which knows nothing of a module.
pub(crate) struct Buffers {
    lowering: LoweringBuffers,
    rewriter: Rewriter,
    improver: Improver,
    selection: SelectionBuffers,
    allocator: Allocator,
    linearizer: Linearizer,
    handlers: Handlers,
    pub code: CodeBuffer,
}

impl Buffers {
    pub fn new(target: &dyn Target, options: &Options) -> Box<Self> {
        Box::new(Self {
            lowering: LoweringBuffers::default(),
            rewriter: Rewriter::default(),
            improver: Improver::default(),
            selection: SelectionBuffers::default(),
            allocator: Allocator::new(options.verify_mir),
            linearizer: Linearizer::default(),
            handlers: Handlers::default(),
            code: CodeBuffer::new(&target.format().model),
        })
    }
}

fn record(tools: &mut Tools, Source { id, body }: &Source, unit: &mut Unit) -> Result<()> {
    let subtarget = &unit.subtarget.lowering;
    tools.lowerer.lower((*id, body), subtarget, Product::Record, &mut unit.lowered)
}

fn lower(tools: &mut Tools, Source { id, body }: &Source, unit: &mut Unit) -> Result<()> {
    let subtarget = &unit.subtarget.lowering;
    tools.lowerer.lower((*id, body), subtarget, Product::LegalCode, &mut unit.lowered)
}

fn improve(tools: &mut Tools, _: &Source, unit: &mut Unit) -> Result<()> {
    let Unit { subtarget, lowered: Lowered { function, needs, values, .. }, .. } = unit;
    if !needs.is_stepped
        && let Some(tuning) = subtarget.machine().tuning()
    {
        let subject = Subject { function, needs, values };
        tools.buffers.improver.run(subject, tuning, &subtarget.isa, &mut tools.buffers.rewriter);
    }
    Ok(())
}

fn pick_banks(tools: &mut Tools, _: &Source, unit: &mut Unit) -> Result<()> {
    let Unit { subtarget, lowered: Lowered { function, .. }, .. } = unit;
    machine::pick_classes(
        function,
        subtarget.machine(),
        &subtarget.isa,
        &mut tools.buffers.rewriter,
    )
}

fn select(tools: &mut Tools, _: &Source, unit: &mut Unit) -> Result<()> {
    let Unit { subtarget, lowered: Lowered { function, needs, .. }, frame, .. } = unit;
    let (options, Buffers { selection, rewriter, .. }) = (tools.options, &mut *tools.buffers);
    let selection = Selection::new(function, needs, options, &subtarget.isa, selection, rewriter);
    subtarget.machine().select(selection)?;
    frame.start(function, *needs, subtarget.frame_pointer)
}

fn allocate(tools: &mut Tools, _: &Source, unit: &mut Unit) -> Result<()> {
    let Unit { subtarget, lowered: Lowered { function, .. }, frame, .. } = unit;
    tools.buffers.allocator.run(
        function,
        frame,
        subtarget.machine(),
        &subtarget.isa,
        &mut tools.buffers.rewriter,
    )
}

fn linearize(tools: &mut Tools, _: &Source, unit: &mut Unit) -> Result<()> {
    let Unit { subtarget, lowered: Lowered { function, .. }, frame, .. } = unit;
    tools.buffers.linearizer.run(
        function,
        frame,
        subtarget.machine(),
        &subtarget.isa,
        &mut tools.buffers.rewriter,
    )
}

impl<'a> Tools<'a> {
    pub fn new(
        module: &'a Module<'a>,
        target: &'a dyn Target,
        options: &'a Options,
        mut buffers: Box<Buffers>,
    ) -> Self {
        let mut lowerer = Lowerer::new(module, options, Placements::new(module, target));
        lowerer.swap_buffers(&mut buffers.lowering);
        Self { module, options, lowerer, buffers, entry_depth: target.format().model.entry.depth }
    }

    pub fn finish(mut self) -> Box<Buffers> {
        self.lowerer.swap_buffers(&mut self.buffers.lowering);
        self.buffers
    }

    pub fn compile_for_stack(
        &mut self,
        backend: &dyn StackBackend,
        source: &Source,
        Unit { lowered: Lowered { function, needs, .. }, frame, recorder, .. }: &mut Unit,
        lap: &mut dyn FnMut(&'static str),
    ) -> Result<mc::Function> {
        let (Self { module, options, buffers, .. }, id) = (self, source.id);
        let code = &mut buffers.code;
        let trail = needs.has_debug_info.then(|| recorder.start_trail(&source.body));
        backend.compile(StackJob { module, id, options, function, needs, frame, code, trail, lap })
    }

    pub fn encode(&mut self, source: &Source, unit: &mut Unit) -> Result<mc::Function> {
        let Unit { subtarget, lowered: Lowered { function, .. }, frame, recorder } = unit;
        self.buffers.handlers.fill(&function.exceptions);
        let mut emitter = Emitter {
            code: &mut self.buffers.code,
            function,
            frame,
            options: self.options,
            handlers: &self.buffers.handlers,
            least_alignment: object::function_alignment(self.module, source.id)?,
            prologue_data: &object::prologue_data(self.module, source.id)?,
            debug: frame.needs.has_debug_info.then_some(&mut recorder.steps),
            sites: Vec::new(),
        };
        subtarget.machine().encode(&mut emitter)?;
        emitter.code.occupy();
        emitter.debug.into_iter().for_each(|steps| steps.end(emitter.code, function));
        let sites = emitter.sites;
        let finished = self.buffers.code.finish(Some(&self.buffers.handlers.table));
        let mut finished = finished.map_err(|error| Error::new(error.to_string()))?;
        if !sites.is_empty() {
            let (backend, depth) = (subtarget.machine(), self.entry_depth);
            let maps = machine::describe_stack_maps((function, frame), backend, &sites, depth)?;
            finished.set_stack_maps(maps);
        }
        Ok(finished)
    }
}
