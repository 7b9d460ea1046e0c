//! Code generation for x86-64 and i686, which share one selector and one encoder.
//!
//! # Invariants
//!
//! - Flags and the x87 stack hold nothing between the code for two generic instructions. The only
//!   exception is a result on its way to `ret`.
//! - The upper half of a register that holds an `S32` may be anything.
//! - A vector register holds one value of any width. What lies above that may be anything.
//! - With AVX, every instruction that has a VEX encoding takes it.
//! - A listing assembles to the bytes that the encoder makes.
//!
//! This crate is internal to Downhaul and has no stable interface.

mod abi;
mod elf;
mod encode;
mod features;
mod fixups;
mod frame;
mod fusion;
mod inline_asm;
mod inst;
mod intrinsics;
mod legal;
mod macho;
mod object;
mod regs;
mod select;
mod size;
mod subtarget;
mod toolchain;
mod tuning;
mod windows;

use basis::{CodeModel, Options};
use ir::{DataLayout, Error, FunctionAttributes, Module, Result};
use lower::abi::{Abi, CallLayout, Convention, Routine, Signature};
use lower::assembly::Dialect;
use lower::{Builder, IntrinsicCall, Lowering, Rules};
use machine::{Backend, Emitter, Frame, Selection, Tuning};
use mir::{Base, Function, Inst, Isa, LowType, Operand, PReg, RegSet, Traits, op};
use target::{FeatureTable, Generator, PreferredAlignment, Target};

use inst::Size;
use intrinsics::system;
use subtarget::{Platform, Segment, Subtarget};

pub use features::FEATURES;

/// The target for an `x86_64` or `i686` triple.
pub fn target(options: &Options, module: &Module) -> Result<Box<dyn Target>> {
    let is_64_bit = options.triple.arch == basis::Arch::X86_64;
    if options.code_model == CodeModel::Tiny || !is_64_bit && options.code_model != CodeModel::Small
    {
        let name = format!("{:?}", options.code_model).to_lowercase();
        return Err(Error::new(format!("the {name} code model is not supported on this target"))
            .with_help("use the small code model"));
    }
    let platform = Platform::new(options, module)?;
    let large_data_threshold = match (options.code_model, module.flag("Large Data Threshold")) {
        (CodeModel::Medium | CodeModel::Large, Some(&ir::Flag::Int(bytes))) => bytes,
        (CodeModel::Medium, _) => 1 << 16,
        (CodeModel::Large, _) => 0,
        _ => u64::MAX,
    };
    let (mut format, options) = (object::format(&platform), options.clone());
    if let Some(windows) = platform.windows {
        format = windows::format(windows, format);
    } else if let basis::Os::MacOs(version) = options.triple.os {
        format = format.for_macos(version, &macho::MACHINE);
    }
    Ok(Box::new(X86 { platform, format, options, large_data_threshold }))
}

struct X86 {
    platform: Platform,
    format: formats::Format,
    options: Options,
    large_data_threshold: u64,
}

impl Target for X86 {
    fn data_layout(&self) -> DataLayout {
        let wide = DataLayout::default();
        match self.platform.is_64_bit {
            true => wide,
            false => {
                DataLayout { pointer_bytes: 4, i64_align: 4, f64_align: 4, f80_align: 4, ..wide }
            }
        }
    }

    fn preferred_alignment(&self) -> PreferredAlignment {
        PreferredAlignment { small_integer: 1, structure: 8 }
    }

    fn format(&self) -> &formats::Format {
        &self.format
    }

    fn large_data_threshold(&self) -> Option<u64> {
        (self.platform.is_64_bit && self.platform.windows.is_none())
            .then_some(self.large_data_threshold)
    }

    fn features(&self) -> &'static FeatureTable {
        &FEATURES
    }

    fn generator(&self, function: &FunctionAttributes) -> Result<Generator> {
        Ok(Generator::new(Subtarget::new(self.platform, &self.options, function)?))
    }
}

impl Abi for Subtarget {
    fn convention<'a>(&'a self, signature: &'a Signature) -> Result<Box<dyn Convention + 'a>> {
        abi::convention(self, signature)
    }

    fn routine(&self, name: &'static str) -> Routine {
        abi::routine(self, name)
    }
}

impl Lowering for Subtarget {
    fn rules(&self) -> Rules {
        legal::rules(self)
    }

    fn patching(&self) -> Option<lower::Patching> {
        self.is_64_bit().then_some(lower::Patching {
            instruction_bytes: 1,
            call_bytes: (!self.has(features::RETPOLINE_CALLS))
                .then_some(encode::PATCHED_CALL_BYTES),
            address_bits: 64,
            scratch: Some(regs::R11),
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
        Ok(b.define(op::TLS_ADDRESS, self.word, [symbol]))
    }

    fn stack_guard(&self, b: &mut Builder) -> Operand {
        system::stack_guard(self, b)
    }

    fn access_segment(
        &self,
        b: &mut Builder,
        space: u32,
        address: Operand,
        ty: LowType,
        value: Option<Operand>,
    ) -> Option<Operand> {
        let segment = if space == lower::SEGMENT_SPACES[0] { Segment::Gs } else { Segment::Fs };
        Some(system::access(b, segment, address, ty, value))
    }

    fn intrinsic(&self, b: &mut Builder, call: &IntrinsicCall) -> Result<Vec<Operand>> {
        if let Some(result) = self.platform.windows.and_then(|_| windows::intrinsic(b, call)) {
            return result;
        }
        match call.name.trim_end_matches(".p0") {
            "thread.pointer" => {
                let segment = Segment::of_thread(self.is_64_bit());
                Ok(vec![system::access(b, segment, Operand::ZERO, b.word(), None)])
            }
            "init.trampoline" => system::init_trampoline(self, b, call).map(|()| Vec::new()),
            "addressofreturnaddress" => {
                let below = -i64::from(self.word_bytes());
                Ok(vec![b.offset(mir::Slot::INCOMING.into(), below)])
            }
            "readcyclecounter" => {
                intrinsics::lower(self, b, &IntrinsicCall { name: "x86.rdtsc", ..*call })
            }
            _ => intrinsics::lower(self, b, call),
        }
    }

    fn assembly(&self) -> &dyn Dialect {
        self
    }
}

impl Backend for Subtarget {
    fn isa(&self) -> Isa {
        let is_64_bit = self.is_64_bit();
        Isa {
            descriptors: inst::descriptors(is_64_bit, self.has(subtarget::AVX)),
            classes: &regs::CLASSES,
            class_of: regs::banks(self.has(subtarget::SSE2)),
            register_name: match is_64_bit {
                true => |register| regs::name(register, Size::Quad),
                false => |register| regs::name(register, Size::Long),
            },
            suffix: inst::suffix,
        }
    }

    fn name_holding(&self, register: mir::PReg, ty: mir::Ty) -> String {
        regs::name_at(
            register,
            if self.is_64_bit() { Size::Quad } else { Size::Long },
            size::Length::of(ty),
        )
    }

    fn tuning(&self) -> Option<&dyn Tuning> {
        Some(self)
    }

    fn select(&self, selection: Selection) -> Result<()> {
        select::run(self, selection)
    }

    fn effects(&self, inst: &Inst) -> Traits {
        inst::effects(inst)
    }

    fn allocatable(&self, frame: &Frame) -> RegSet {
        frame::allocatable(self, frame)
    }

    fn prologue(&self, f: &mut Function, frame: &mut Frame, out: &mut Vec<Inst>) -> Result<()> {
        frame::prologue(self, f, frame, out)
    }

    fn epilogue(
        &self,
        f: &Function,
        frame: &Frame,
        exit: Inst,
        is_last: bool,
        out: &mut Vec<Inst>,
    ) {
        frame::epilogue(self, f, frame, exit, is_last, out);
    }

    fn funclet_prologue(&self, f: &mut Function, frame: &Frame, out: &mut Vec<Inst>) {
        windows::frame::funclet_prologue(self, f, frame, out);
    }

    fn funclet_epilogue(&self, f: &mut Function, frame: &Frame, exit: Inst, out: &mut Vec<Inst>) {
        windows::frame::funclet_epilogue(self, f, frame, exit, out);
    }

    fn invert(&self, branch: &mut Inst) -> bool {
        inst::invert(branch)
    }

    fn encode(&self, emitter: &mut Emitter) -> Result<()> {
        encode::encode(self, self.isa(), emitter)
    }

    fn dwarf_base(&self, base: Base) -> u16 {
        let register = match base {
            Base::StackPointer => regs::RSP,
            Base::FramePointer => regs::RBP,
            Base::BasePointer => self.base_pointer(),
        };
        regs::dwarf(register, self.is_64_bit())
    }

    fn dwarf_register(&self, register: PReg) -> Option<u16> {
        (register.unit() < regs::FIRST_CELL).then(|| regs::dwarf(register, self.is_64_bit()))
    }
}
