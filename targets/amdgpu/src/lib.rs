//! Code generation for compute kernels on AMD's RDNA 3, in waves of 32 lanes. Internal to Downhaul.
//!
//! A wave runs one instruction for all its *active* lanes, which are the bits of `exec`. It has vector
//! registers, with a word for each lane, and scalar ones. `prepare` finds which values need which, and
//! `wave` how the lanes of one wave get through branches on which they disagree.
//!
//! # Invariants
//!
//! - Until allocation, a function is the program of one lane, and nothing in it sets `exec`.
//! - No instruction that needs an active lane runs without one.
//! - `scc` and `vcc` live only inside one instruction's code, but for the `vcc` of a division.
//! - A register of 32 bits reads as 64 with zeros above it.

mod abi;
mod elf;
mod encode;
mod features;
mod fixups;
mod frame;
mod inst;
mod legal;
mod lowering;
mod object;
mod prepare;
mod regs;
mod select;
mod space;
mod special;
mod subtarget;
mod survey;
mod wave;

use std::cell::RefCell;
use std::sync::Arc;

use basis::Options;
use ir::{DataLayout, FunctionAttributes, Module, Result};
use machine::{Backend, Emitter, Frame, Selection};
use mir::{Base, Function, Inst, Isa, PReg, RegSet, Rewriter};
use target::{FeatureTable, Generator, PreferredAlignment, Target, Writer};

pub use crate::features::FEATURES;
use crate::subtarget::{Chip, Subtarget};
use crate::survey::{Facts, Survey};

pub fn target(options: &Options, module: &Module) -> Result<Box<dyn Target>> {
    let chip = Chip::of_module(options, module)?;
    let format = object::format(options, module, chip)?;
    Ok(Box::new(GpuTarget { options: options.clone(), chip, format, survey: Arc::default() }))
}

struct GpuTarget {
    options: Options,
    chip: Chip,
    format: formats::Format,
    survey: Arc<Survey>,
}

impl Target for GpuTarget {
    fn data_layout(&self) -> DataLayout {
        DataLayout {
            space_bytes: [8, 8, 4, 4, 8, 4, 4, 20, 16, 24],
            i128_align: 8,
            ..DataLayout::default()
        }
    }

    fn preferred_alignment(&self) -> PreferredAlignment {
        PreferredAlignment { small_integer: 1, structure: 8 }
    }

    fn format(&self) -> &formats::Format {
        &self.format
    }

    fn writer(&self) -> Option<&dyn Writer> {
        Some(self)
    }

    fn needs_hints(&self) -> bool {
        true
    }

    fn survey(&mut self, module: &mut Module, bodies: &dyn ir::Bodies) -> Result<()> {
        self.survey = Arc::new(Survey::new(module, bodies)?);
        Ok(())
    }

    fn features(&self) -> &'static FeatureTable {
        &FEATURES
    }

    fn generator(&self, function: &FunctionAttributes) -> Result<Generator> {
        let (chip, cpu) = (self.chip, Subtarget::new(&self.options, self.chip, function)?);
        Ok(Generator::new(AmdGpu {
            chip,
            cpu,
            survey: Arc::clone(&self.survey),
            tools: RefCell::default(),
        }))
    }
}

struct AmdGpu {
    chip: Chip,
    cpu: Subtarget,
    survey: Arc<Survey>,
    tools: RefCell<(prepare::Preparer, wave::Graph, Rewriter)>,
}

impl AmdGpu {
    fn facts(&self, function: &Function) -> &Facts {
        &self.survey.nodes[function.global as usize]
    }
}

impl Backend for AmdGpu {
    fn isa(&self) -> Isa {
        inst::ISA
    }

    fn choose_classes(&self, function: &mut Function) -> Result<()> {
        let (preparer, graph, rewriter) = &mut *self.tools.borrow_mut();
        preparer.run(self, function, graph, rewriter)
    }

    fn select(&self, selection: Selection) -> Result<()> {
        // Nothing unwinds a wave.
        selection.needs.unwinds = false;
        select::run(self, selection)
    }

    fn allocatable(&self, _: &Frame) -> RegSet {
        regs::ALLOCATABLE
    }

    fn allocate(
        &self,
        f: &mut Function,
        run: &mut dyn FnMut(&mut Function) -> Result<()>,
    ) -> Result<()> {
        let (_, graph, rewriter) = &mut *self.tools.borrow_mut();
        wave::allocate(f, (graph, rewriter), run)
    }

    fn prologue(&self, f: &mut Function, frame: &mut Frame, out: &mut Vec<Inst>) -> Result<()> {
        frame::build(f, frame, self.facts(f).is_kernel, out)
    }

    /// There is one return, before which the epilogue was put along with the prologue.
    fn epilogue(&self, _: &Function, _: &Frame, exit: Inst, _: bool, out: &mut Vec<Inst>) {
        out.push(exit);
    }

    fn invert(&self, inst: &mut Inst) -> bool {
        let inverse =
            inst.view().map(|it: inst::Branch| inst::Branch { test: it.test.inverse(), ..it });
        inverse.map(|it| inst.replace(it)).is_some()
    }

    fn encode(&self, emitter: &mut Emitter) -> Result<()> {
        encode::run(self, emitter)
    }

    /// Debug information is refused.
    fn dwarf_base(&self, _: Base) -> u16 {
        0
    }

    fn dwarf_register(&self, _: PReg) -> Option<u16> {
        None
    }
}
