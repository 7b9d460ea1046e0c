//! Code generation for RV32 and RV64, little endian. Internal to Downhaul.
//!
//! # Invariants
//!
//! - `t1` is never allocated. It is the scratch register of the encoder and of the frame's code.
//! - On RV64, a register whose type is `S32` holds its sign extension.
//! - MIR has no compressed instructions. The encoder takes each one that fits.
//! - With `+relax`, a linker may shorten each instruction that names a symbol. The encoder tells the
//!   code buffer of each, and gives a fixup to any branch over one.

mod abi;
mod attributes;
mod elf;
mod encode;
mod features;
mod fixups;
mod frame;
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
mod widths;

use basis::Options;
use ir::{DataLayout, FunctionAttributes, Module, Result};
use lower::abi::{Abi, CallLayout, Convention, Signature};
use lower::assembly::Dialect;
use lower::{Builder, IntrinsicCall, Lowering, Rules};
use machine::{Backend, Emitter, Frame, Selection, Tuning};
use mir::{Base, Function, Inst, Isa, LowType, Operand, PReg, RegSet, Traits};
use target::{FeatureTable, Generator, PreferredAlignment, Target};

use crate::inst::{Op, views};
use crate::subtarget::{Platform, Subtarget};

pub use crate::features::FEATURES;

pub fn target(options: &Options, module: &Module) -> Result<Box<dyn Target>> {
    let platform = Platform::new(options, module)?;
    Ok(Box::new(RiscV { options: options.clone(), format: object::format(&platform), platform }))
}

struct RiscV {
    options: Options,
    format: formats::Format,
    platform: Platform,
}

impl Target for RiscV {
    fn data_layout(&self) -> DataLayout {
        let pointer_bytes = self.platform.word.bytes() as u8;
        DataLayout { pointer_bytes, i128_align: 2 * pointer_bytes, ..DataLayout::default() }
    }

    fn preferred_alignment(&self) -> PreferredAlignment {
        PreferredAlignment { small_integer: 1, structure: 8 }
    }

    fn format(&self) -> &formats::Format {
        &self.format
    }

    fn features(&self) -> &'static FeatureTable {
        &FEATURES
    }

    fn generator(&self, function: &FunctionAttributes) -> Result<Generator> {
        Ok(Generator::new(Subtarget::new(&self.options, self.platform, function)?))
    }
}

impl Abi for Subtarget {
    fn convention<'a>(&'a self, signature: &'a Signature) -> Result<Box<dyn Convention + 'a>> {
        abi::convention(self, signature)
    }
}

impl Lowering for Subtarget {
    fn rules(&self) -> Rules {
        legal::rules(self)
    }

    fn save_unnamed(&self, b: &mut Builder, layout: &CallLayout, registers: &[Operand]) -> Operand {
        abi::variadic::save_unnamed(self, b, layout, registers)
    }

    fn va_arg(&self, b: &mut Builder, list: Operand, ty: LowType) -> Result<Operand> {
        abi::variadic::va_arg(self, b, list, ty)
    }

    fn thread_local_address(&self, b: &mut Builder, symbol: Operand) -> Result<Operand> {
        Ok(abi::thread_local::address(b, symbol))
    }

    fn stack_guard(&self, b: &mut Builder) -> Operand {
        abi::thread_local::stack_guard(self, b)
    }

    fn takes_intrinsic(&self, name: &str) -> bool {
        intrinsics::takes(self, name)
    }

    fn intrinsic(&self, b: &mut Builder, call: &IntrinsicCall) -> Result<Vec<Operand>> {
        intrinsics::lower(self, b, call)
    }

    fn assembly(&self) -> &dyn Dialect {
        self
    }
}

impl Backend for Subtarget {
    fn isa(&self) -> Isa {
        Isa {
            descriptors: inst::DESCRIPTORS,
            classes: &regs::CLASSES,
            class_of: regs::class_of(self.halves_saved_doubles()),
            register_name: |register| regs::name(regs::number(register)).to_owned(),
            suffix: inst::suffix,
        }
    }

    fn tuning(&self) -> Option<&dyn Tuning> {
        Some(self)
    }

    fn select(&self, selection: Selection) -> Result<()> {
        select::run(self, selection)
    }

    fn effects(&self, inst: &Inst) -> Traits {
        let effects = inst.effects(&inst::DESCRIPTORS[inst.opcode.index()]);
        match inst.view() {
            Some(views::Memory { kind: inst::Kind::Plain, .. }) => effects - Traits::EFFECT,
            _ => effects,
        }
    }

    fn allocatable(&self, frame: &Frame) -> RegSet {
        frame::allocatable(self, frame)
    }

    fn prologue(&self, f: &mut Function, frame: &mut Frame, out: &mut Vec<Inst>) -> Result<()> {
        frame::prologue(self, f, frame, out)
    }

    fn epilogue(&self, _: &Function, frame: &Frame, exit: Inst, last: bool, out: &mut Vec<Inst>) {
        frame::epilogue(self, frame, exit, last, out);
    }

    fn invert(&self, branch: &mut Inst) -> bool {
        let inverse = Op::of(branch).and_then(Op::inverse);
        inverse.map(|inverse| branch.opcode = inverse.opcode()).is_some()
    }

    fn encode(&self, emitter: &mut Emitter) -> Result<()> {
        encode::run(self, emitter)
    }

    fn dwarf_base(&self, base: Base) -> u16 {
        regs::number(regs::pointer(base)).into()
    }

    fn dwarf_register(&self, register: PReg) -> Option<u16> {
        Some(regs::number(register).into())
    }
}
