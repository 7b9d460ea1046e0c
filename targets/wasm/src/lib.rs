//! Code generation for WebAssembly with 32-bit addresses. Internal to Downhaul.
//!
//! It shares lowering with the register machines, and has a back end and an
//! object writer of its own. The "tool conventions" that comments name are those of
//! `github.com/WebAssembly/tool-conventions`.

mod abi;
mod back_end;
mod encode;
mod features;
mod fixups;
mod inline_asm;
mod inst;
mod intrinsics;
mod legal;
mod locals;
mod long_jumps;
mod object;
mod prepare;
mod regs;
mod select;
mod step;
mod subtarget;

use std::rc::Rc;

use basis::Options;
use ir::{Align, DataLayout, FunctionAttributes, Module, Result};
use lower::abi::CallLayout;
use lower::assembly::Dialect;
use lower::calls::variadic;
use lower::{Builder, IntrinsicCall, Lowering, Rules};
use mir::{LowType, Operand};
use target::{BackEnd, FeatureTable, Generator, PreferredAlignment, Target, Writer};

pub use crate::features::FEATURES;
use crate::subtarget::Subtarget;

pub fn target(options: &Options, module: &Module) -> Result<Box<dyn Target>> {
    Ok(Box::new(WasmTarget { cpu: Subtarget::new(options, module)?, format: object::format() }))
}

struct WasmTarget {
    cpu: Subtarget,
    format: formats::Format,
}

impl Target for WasmTarget {
    fn data_layout(&self) -> DataLayout {
        let f128_align = if self.cpu.is_emscripten { 8 } else { 16 };
        DataLayout { pointer_bytes: 4, f128_align, ..DataLayout::default() }
    }

    fn preferred_alignment(&self) -> PreferredAlignment {
        PreferredAlignment { small_integer: 1, structure: 8 }
    }

    fn format(&self) -> &formats::Format {
        &self.format
    }

    fn writer(&self) -> Option<&dyn Writer> {
        Some(&self.cpu)
    }

    fn needs_flags(&self) -> bool {
        true
    }

    fn features(&self) -> &'static FeatureTable {
        &FEATURES
    }

    fn generator(&self, _: &FunctionAttributes) -> Result<Generator> {
        let backend = BackEnd::Stack(Rc::new(back_end::BackEnd::new(self.cpu)));
        Ok(Generator { lowering: Rc::new(self.cpu), backend })
    }
}

impl Lowering for Subtarget {
    fn rules(&self) -> Rules {
        legal::rules(self).clone()
    }

    fn save_unnamed(&self, _: &mut Builder, _: &CallLayout, buffer: &[Operand]) -> Operand {
        buffer[0]
    }

    fn va_arg(&self, b: &mut Builder, list: Operand, ty: LowType) -> Result<Operand> {
        Ok(variadic::va_arg_from_pointer(b, list, ty, 4, Align::covering(16)))
    }

    /// Selection reaches such a symbol from `__tls_base`.
    fn thread_local_address(&self, _: &mut Builder, symbol: Operand) -> Result<Operand> {
        Ok(symbol)
    }

    fn takes_intrinsic(&self, name: &str) -> bool {
        intrinsics::is_native(self, name)
    }

    fn intrinsic(&self, b: &mut Builder, call: &IntrinsicCall) -> Result<Vec<Operand>> {
        intrinsics::lower(self, b, call)
    }

    fn assembly(&self) -> &dyn Dialect {
        self
    }
}
