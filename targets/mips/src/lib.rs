//! Code generation for MIPS32 with the o32 ABI and MIPS64 with n64, big and little endian. Internal
//! to Downhaul.
//!
//! # Invariants
//!
//! - `$at` is never allocated. It is the scratch register of the encoder and of the prologue.
//! - `$gp` is never allocated. A function that needs the GOT sets it on entry. Under o32 a call may
//!   change it, so the frame keeps a copy to reload. Under n64 each function preserves it.
//! - On MIPS64 an `S32` is [sign-extended](lower::UpperHalf::Sign), as the instructions on words
//!   demand of what they read.
//! - HI, LO and the floating-point condition live only inside the sequence that is selected for
//!   one generic instruction.
//! - MIR has no delay slots. The encoder fills each with the instruction before, or with a `nop`.
//!   In optimised code, `slots` has put a suitable one there.

mod abi;
mod elf;
mod encode;
mod features;
mod fixups;
mod frame;
mod inline_asm;
mod inst;
mod intrinsics;
mod legal;
mod object;
mod regs;
mod select;
mod slots;
mod subtarget;
mod tuning;

use std::cell::RefCell;
use std::sync::Arc;

use basis::{CodeModel, Options};
use ir::{DataLayout, Error, FunctionAttributes, Module, Result};
use lower::abi::{Abi, CallLayout, Convention, Routine, Signature};
use lower::assembly::Dialect;
use lower::{Builder, IntrinsicCall, Lowering, Rules};
use machine::{Backend, Emitter, Frame, Selection, Tuning};
use mir::{Base, Function, Inst, Isa, LowType, Operand, PReg, RegSet, Symbol, SymbolName};
use target::{FeatureTable, Features, Generator, PreferredAlignment, Target};

use crate::inst::Op;
use crate::subtarget::{FloatMode, Subtarget};

pub use crate::features::FEATURES;

/// As in `llc`, the first function that names features decides how the object is marked, and so
/// does `"use-soft-float"` on the first definition.
pub fn target(options: &Options, module: &Module) -> Result<Box<dyn Target>> {
    if options.code_model != CodeModel::Small {
        let name = format!("{:?}", options.code_model).to_lowercase();
        return Err(Error::new(format!("MIPS has no code model `{name}`"))
            .with_help("use -mattr=+xgot for a large GOT, and -mattr=+long-calls for far calls"));
    }
    if let Some(ir::Flag::String(place)) = module.flag("stack-protector-guard")
        && &**place != "global"
    {
        return Err(Error::new(format!("unsupported MIPS stack protector guard `{place}`")));
    }
    let functions = || {
        module.globals.iter().filter_map(|(id, global)| {
            Some((id.as_u32(), global, module.function_attributes(global.function()?.attributes)))
        })
    };
    let usual = match functions().find(|function| names_features(function.2)) {
        Some((_, global, attributes)) => {
            Subtarget::new(options, attributes).map_err(|error| error.in_global(&global.name))?
        }
        None => Subtarget::new(options, &FunctionAttributes::default())?,
    };
    let names = if usual.is_64_bit() { ["n64", "64"] } else { ["o32", "32"] };
    let flag = match module.flag("target-abi") {
        Some(ir::Flag::String(abi)) => &**abi,
        _ => "",
    };
    let is_other = |abi: &&str| !abi.is_empty() && !names.contains(abi);
    if let Some(abi) = [&*options.abi, flag].into_iter().find(is_other) {
        let error = Error::new(format!("unsupported MIPS ABI `{abi}`"));
        return Err(error.with_help(format!("this triple has {}", names[0])));
    }
    let first = functions().find(|function| function.1.is_defined());
    let marking = match first.is_some_and(|first| Features::new(options, first.2).soft_float) {
        true => Subtarget { float: FloatMode::Soft, ..usual },
        false => usual,
    };
    let ranges = functions().filter(|_| !usual.pic).filter_map(|(index, _, attributes)| {
        let is_long = attributes.get("long-call").is_some();
        (is_long || attributes.get("short-call").is_some()).then_some((index, is_long))
    });
    Ok(Box::new(MipsTarget {
        options: options.clone(),
        format: object::format(&marking),
        usual,
        marking,
        call_ranges: ranges.collect(),
    }))
}

fn names_features(function: &FunctionAttributes) -> bool {
    ["target-cpu", "target-features"].iter().any(|key| function.get(key).is_some())
}

struct MipsTarget {
    options: Options,
    format: formats::Format,
    /// For functions that name no features.
    usual: Subtarget,
    marking: Subtarget,
    call_ranges: Arc<[(u32, bool)]>,
}

impl Target for MipsTarget {
    fn data_layout(&self) -> DataLayout {
        DataLayout {
            big_endian: self.marking.big_endian,
            pointer_bytes: self.marking.word.bytes() as _,
            i128_align: 2 * self.marking.word.bytes() as u8,
            ..DataLayout::default()
        }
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
        let own = Subtarget::new(&self.options, function)?;
        // Code with no features of its own must still be what the object says that it is.
        let cpu = if names_features(function) || !own.has_fpu() { own } else { self.usual };
        cpu.check_against(&self.marking)?;
        Ok(Generator::new(Mips {
            cpu,
            marking: self.marking,
            call_ranges: self.call_ranges.clone(),
            filler: RefCell::default(),
        }))
    }
}

struct Mips {
    cpu: Subtarget,
    /// What the object says of its code, and so what an assembler assumes.
    marking: Subtarget,
    /// In order, the globals that are `"long-call"` (true) or `"short-call"`.
    call_ranges: Arc<[(u32, bool)]>,
    filler: RefCell<slots::Filler>,
}

impl Mips {
    /// Whether a call goes through `$t9`. Otherwise it is a `jal`, which stays within 256 MiB.
    #[inline]
    fn calls_through_register(&self, callee: &Symbol) -> bool {
        let SymbolName::Global(index) = callee.name else {
            return self.cpu.pic || self.cpu.long_calls;
        };
        match self.call_ranges.binary_search_by_key(&index, |range| range.0) {
            Ok(found) => self.call_ranges[found].1,
            Err(_) => self.cpu.pic || self.cpu.long_calls,
        }
    }
}

impl Abi for Mips {
    fn convention<'a>(&'a self, signature: &'a Signature) -> Result<Box<dyn Convention + 'a>> {
        abi::convention(self.cpu, signature)
    }

    fn routine(&self, name: &'static str) -> Routine {
        abi::routine(&self.cpu, name)
    }
}

impl Lowering for Mips {
    fn rules(&self) -> Rules {
        legal::rules(&self.cpu)
    }

    fn save_unnamed(&self, b: &mut Builder, layout: &CallLayout, registers: &[Operand]) -> Operand {
        abi::variadic::save_unnamed(b, layout, registers)
    }

    fn va_arg(&self, b: &mut Builder, list: Operand, ty: LowType) -> Result<Operand> {
        Ok(abi::variadic::va_arg(b, list, ty))
    }

    fn thread_local_address(&self, b: &mut Builder, symbol: Operand) -> Result<Operand> {
        Ok(abi::thread_local::address(b, symbol))
    }

    fn intrinsic(&self, b: &mut Builder, call: &IntrinsicCall) -> Result<Vec<Operand>> {
        intrinsics::lower(b, call)
    }

    fn assembly(&self) -> &dyn Dialect {
        self
    }
}

impl Backend for Mips {
    fn isa(&self) -> Isa {
        let file = self.cpu.float_file();
        Isa {
            descriptors: inst::DESCRIPTORS,
            classes: file.classes(),
            class_of: file.class_of(),
            register_name: if self.cpu.is_64_bit() {
                regs::name::<true>
            } else {
                regs::name::<false>
            },
            suffix: inst::suffix,
        }
    }

    fn tuning(&self) -> Option<&dyn Tuning> {
        Some(self)
    }

    fn select(&self, selection: Selection) -> Result<()> {
        select::run(self.cpu, selection)
    }

    fn allocatable(&self, frame: &Frame) -> RegSet {
        frame::allocatable(&self.cpu, frame)
    }

    fn prologue(&self, f: &mut Function, frame: &mut Frame, out: &mut Vec<Inst>) -> Result<()> {
        frame::prologue(&self.cpu, f, frame, out)
    }

    fn epilogue(&self, _: &Function, frame: &Frame, exit: Inst, last: bool, out: &mut Vec<Inst>) {
        frame::epilogue(&self.cpu, frame, exit, last, out);
    }

    fn invert(&self, branch: &mut Inst) -> bool {
        let inverse = Op::of(branch).and_then(Op::inverse);
        inverse.map(|inverse| branch.opcode = inverse.opcode()).is_some()
    }

    fn reorder(&self, f: &mut Function, frame: &Frame) {
        self.filler.borrow_mut().run(&self.cpu, &self.isa(), f, frame);
    }

    fn encode(&self, emitter: &mut Emitter) -> Result<()> {
        encode::run(self, emitter)
    }

    fn dwarf_base(&self, base: Base) -> u16 {
        let register = match base {
            Base::StackPointer => regs::SP,
            Base::FramePointer => regs::FP,
            Base::BasePointer => regs::S7,
        };
        register.unit().into()
    }

    fn dwarf_register(&self, register: PReg) -> Option<u16> {
        // Where a float lies in its register depends on the mode that the program runs in.
        (register.unit() < regs::FIRST_FLOAT).then_some(register.unit().into())
    }
}
