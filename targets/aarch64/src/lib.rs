//! Code generation for little-endian AArch64 with AAPCS64. Internal to Downhaul.
//!
//! # Invariants
//!
//! - `x16` and `x17` are never allocated. They hold nothing from one MIR instruction to the next,
//!   except in a prologue or an epilogue. `x30` only ever holds a return address.
//! - Register number 31 is two registers. In MIR the stack pointer is a physical register and the
//!   zero register is the constant zero, which goes only where the instruction reads it as such.
//! - In a function that calls, no vector of 128 bits or more lives in `v8` to `v15`, of which a
//!   callee preserves only the low 64 bits.

mod abi;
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
mod macho;
mod object;
mod regs;
mod select;
mod subtarget;
mod sve;
mod tuning;

use std::rc::Rc;

use basis::Options;
use ir::{DataLayout, FunctionAttributes, Module, Result};
use lower::abi::{Abi, CallLayout, Convention, Routine, Signature};
use lower::assembly::Dialect;
use lower::{Builder, IntrinsicCall, Lowering, Rules, ScalableUnit};
use machine::{Backend, Emitter, Frame, Selection, Tuning};
use mir::{Base, Function, Inst, Isa, LowType, Operand, PReg, RegSet, Traits};
use target::{FeatureTable, Features, Generator, PreferredAlignment, Target};

use crate::inst::Op;
use crate::subtarget::{Protection, Subtarget};

pub use crate::features::FEATURES;

pub fn target(options: &Options, module: &Module) -> Result<Box<dyn Target>> {
    subtarget::check_module(options, module)?;
    let features = Features::new(options, &FunctionAttributes::default()).resolve(&FEATURES, []);
    let mut format = object::format(&features, module);
    if let basis::Os::MacOs(version) = options.triple.os {
        format = format.for_macos(version, &macho::MACHINE);
    }
    Ok(Box::new(AArch64 {
        options: options.clone(),
        format,
        protection: Protection::of_module(module),
    }))
}

struct AArch64 {
    options: Options,
    format: formats::Format,
    /// For functions whose attributes do not say.
    protection: Protection,
}

impl Target for AArch64 {
    fn data_layout(&self) -> DataLayout {
        DataLayout::default()
    }

    fn preferred_alignment(&self) -> PreferredAlignment {
        PreferredAlignment { small_integer: 4, structure: 8 }
    }

    fn format(&self) -> &formats::Format {
        &self.format
    }

    fn features(&self) -> &'static FeatureTable {
        &FEATURES
    }

    fn generator(&self, function: &FunctionAttributes) -> Result<Generator> {
        Ok(Generator::new(Subtarget::new(&self.options, self.protection, function)?))
    }
}

impl Abi for Subtarget {
    fn convention<'a>(&'a self, signature: &'a Signature) -> Result<Box<dyn Convention + 'a>> {
        abi::convention(self, signature)
    }

    fn routine(&self, name: &'static str) -> Routine {
        if self.is_macos { Routine::on_macos(name) } else { Routine::plain(name) }
    }
}

impl Lowering for Subtarget {
    fn rules(&self) -> Rules {
        legal::rules(self)
    }

    /// The call is `movz`, two of `movk` and `blr`, with the reserved `x16`.
    fn patching(&self) -> Option<lower::Patching> {
        Some(lower::Patching {
            instruction_bytes: 4,
            call_bytes: Some(16),
            address_bits: 48,
            scratch: None,
        })
    }

    fn save_unnamed(&self, b: &mut Builder, layout: &CallLayout, registers: &[Operand]) -> Operand {
        abi::variadic::save_unnamed(self, b, layout, registers)
    }

    fn va_start(&self, b: &mut Builder, layout: &CallLayout, saved: Operand, list: Operand) {
        abi::variadic::va_start(self, b, layout, saved, list);
    }

    fn va_arg(&self, b: &mut Builder, list: Operand, ty: LowType) -> Result<Operand> {
        abi::variadic::va_arg(self, b, list, ty)
    }

    fn thread_local_address(&self, b: &mut Builder, symbol: Operand) -> Result<Operand> {
        Ok(b.define(mir::op::TLS_ADDRESS, mir::Ty::S64, [symbol]))
    }

    fn intrinsic(&self, b: &mut Builder, call: &IntrinsicCall) -> Result<Vec<Operand>> {
        if sve::takes(call) {
            sve::intrinsic(self, b, call)
        } else {
            intrinsics::lower(self, b, call)
        }
    }

    fn scalable_unit(&self) -> Option<Rc<dyn ScalableUnit>> {
        self.has_sve.then(|| Rc::new(*self) as _)
    }

    fn assembly(&self) -> &dyn Dialect {
        self
    }
}

impl Backend for Subtarget {
    fn isa(&self) -> Isa {
        Isa {
            descriptors: inst::DESCRIPTORS,
            classes: if self.has_sve {
                &regs::CLASSES
            } else {
                &regs::CLASSES[..regs::PREDICATE.index()]
            },
            class_of: &regs::CLASS_OF,
            register_name: regs::name,
            suffix: inst::suffix,
        }
    }

    fn name_holding(&self, register: PReg, ty: mir::Ty) -> String {
        if ty.is_scalable() { regs::name(register).replace('v', "z") } else { regs::name(register) }
    }

    fn tuning(&self) -> Option<&dyn Tuning> {
        Some(self)
    }

    fn select(&self, selection: Selection) -> Result<()> {
        select::run(self, selection)
    }

    fn effects(&self, inst: &Inst) -> Traits {
        let effects = inst.effects(&inst::DESCRIPTORS[inst.opcode.index()]);
        match Op::of(inst) {
            Some(Op::Load | Op::Store | Op::LdrX | Op::LdrW | Op::StrX | Op::StrW)
                if inst.access().is_plain() =>
            {
                effects - Traits::EFFECT
            }
            _ => effects,
        }
    }

    fn allocatable(&self, frame: &Frame) -> RegSet {
        frame::allocatable(self, frame)
    }

    fn prologue(&self, f: &mut Function, frame: &mut Frame, out: &mut Vec<Inst>) -> Result<()> {
        frame::prologue(self, f, frame, out)
    }

    fn epilogue(&self, f: &Function, frame: &Frame, exit: Inst, last: bool, out: &mut Vec<Inst>) {
        frame::epilogue(self, f, frame, exit, last, out);
    }

    fn invert(&self, branch: &mut Inst) -> bool {
        inst::invert(branch)
    }

    fn encode(&self, emitter: &mut Emitter) -> Result<()> {
        encode::run(self, emitter)
    }

    fn dwarf_base(&self, base: Base) -> u16 {
        regs::dwarf_number(match base {
            Base::StackPointer => regs::SP,
            Base::FramePointer => regs::FP,
            Base::BasePointer => regs::BP,
        })
    }

    fn dwarf_register(&self, register: PReg) -> Option<u16> {
        Some(regs::dwarf_number(register.into()))
    }
}
