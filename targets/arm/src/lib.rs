//! Code generation for 32-bit Arm, in the ARM, Thumb-2 and Thumb-1 instruction sets. Internal to
//! Downhaul.
//!
//! One selector serves all three. ARM and Thumb-2 differ only in the constants and offsets that fit
//! an instruction. Thumb-1 is Thumb-2's 16-bit forms: it allocates only `r0` to `r7`, has roles of its
//! own for the instructions that overwrite an operand, and expands pseudo-instructions in its own way.
//!
//! # Invariants
//!
//! - Condition flags never live from one MIR instruction to the next: a comparison and what reads
//!   it are one instruction. So any Thumb instruction may take a 16-bit form that sets them, and
//!   an IT block is never split. That covers Thumb-1's copies, constants and far spills, which all
//!   set them. Only the encoder, which sees the final order, reuses flags.
//! - `ip` is never allocated. The encoder uses it within one MIR instruction, for offsets out of
//!   reach and in expansions.
//! - Vectors lie in registers only in little-endian code with NEON.

mod abi;
mod attributes;
mod elf;
mod encode;
mod features;
mod fixups;
mod frame;
mod fusion;
mod immediate;
mod inline_asm;
mod inst;
mod intrinsics;
mod legal;
mod object;
mod regs;
mod select;
mod subtarget;
mod tuning;

use basis::Options;
use ir::{DataLayout, FunctionAttributes, Module, Result};
use lower::abi::{Abi, CallLayout, Convention, Routine, Signature};
use lower::assembly::Dialect;
use lower::{Builder, IntrinsicCall, Lowering, Rules};
use machine::{Backend, Emitter, Frame, Selection, Tuning};
use mir::{Base, Function, Inst, Isa, LowType, Operand, PReg, RegSet};
use target::{FeatureTable, Generator, PreferredAlignment, Target};

use crate::subtarget::Subtarget;

pub use crate::features::FEATURES;

pub fn target(options: &Options, module: &Module) -> Result<Box<dyn Target>> {
    let usual = Subtarget::of_module(options, module)?;
    let covering = usual.covering(options, module)?;
    let marking = attributes::Attributes::new(options, &usual, &covering, module);
    let mut format = object::format(covering, &marking, module);
    format.assembler.arguments.extend(options.implicit_it.map(|it| format!("-mimplicit-it={it}")));
    let is_execute_only = Subtarget::are_all_execute_only(options, module);
    Ok(Box::new(Arm { options: options.clone(), format, is_execute_only }))
}

struct Arm {
    options: Options,
    format: formats::Format,
    is_execute_only: bool,
}

impl Target for Arm {
    fn data_layout(&self) -> DataLayout {
        DataLayout {
            big_endian: self.options.triple.is_big_endian(),
            pointer_bytes: 4,
            i128_align: 8,
            v128_align: 8,
            ..DataLayout::default()
        }
    }

    fn preferred_alignment(&self) -> PreferredAlignment {
        PreferredAlignment { small_integer: 1, structure: 4 }
    }

    fn format(&self) -> &formats::Format {
        &self.format
    }

    fn is_execute_only(&self) -> bool {
        self.is_execute_only
    }

    fn features(&self) -> &'static FeatureTable {
        &FEATURES
    }

    fn generator(&self, function: &FunctionAttributes) -> Result<Generator> {
        Ok(Generator::new(Subtarget::new(&self.options, function)?))
    }
}

impl Abi for Subtarget {
    fn convention<'a>(&'a self, signature: &'a Signature) -> Result<Box<dyn Convention + 'a>> {
        Ok(Box::new(abi::Aapcs::new(*self, signature)?))
    }

    fn routine(&self, name: &'static str) -> Routine {
        abi::routines::routine(name)
    }
}

impl Lowering for Subtarget {
    fn rules(&self) -> Rules {
        legal::rules(*self)
    }

    fn save_unnamed(&self, b: &mut Builder, layout: &CallLayout, registers: &[Operand]) -> Operand {
        abi::variadic::save_unnamed(b, layout, registers)
    }

    fn va_arg(&self, b: &mut Builder, list: Operand, ty: LowType) -> Result<Operand> {
        Ok(abi::variadic::va_arg(b, list, ty))
    }

    fn thread_local_address(&self, b: &mut Builder, symbol: Operand) -> Result<Operand> {
        abi::thread_local::address(*self, b, symbol)
    }

    fn stack_guard(&self, b: &mut Builder) -> Operand {
        abi::thread_local::stack_guard(*self, b)
    }

    fn intrinsic(&self, b: &mut Builder, call: &IntrinsicCall) -> Result<Vec<Operand>> {
        intrinsics::lower(*self, b, call)
    }

    fn assembly(&self) -> &dyn Dialect {
        self
    }
}

impl Backend for Subtarget {
    fn isa(&self) -> Isa {
        match () {
            () if self.is_thumb1() => inst::THUMB1_ISA,
            () if self.has_large_fpu() => inst::LARGE_FPU_ISA,
            () => inst::ISA,
        }
    }

    fn tuning(&self) -> Option<&dyn Tuning> {
        Some(self)
    }

    fn select(&self, selection: Selection) -> Result<()> {
        select::run(*self, selection)
    }

    fn allocatable(&self, frame: &Frame) -> RegSet {
        frame::allocatable(*self, frame)
    }

    fn prologue(&self, f: &mut Function, frame: &mut Frame, out: &mut Vec<Inst>) -> Result<()> {
        frame::prologue(*self, f, frame, out)
    }

    fn epilogue(&self, f: &Function, frame: &Frame, exit: Inst, _: bool, out: &mut Vec<Inst>) {
        frame::epilogue(*self, f, frame, exit, out);
    }

    fn invert(&self, branch: &mut Inst) -> bool {
        inst::invert(branch)
    }

    fn encode(&self, emitter: &mut Emitter) -> Result<()> {
        encode::run(*self, emitter)
    }

    fn dwarf_base(&self, base: Base) -> u16 {
        regs::dwarf(self.base_register(base))
    }

    fn dwarf_register(&self, register: PReg) -> Option<u16> {
        (!regs::is_quad(register)).then(|| regs::dwarf(register))
    }
}
