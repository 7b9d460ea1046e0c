//! Where a stack protector finds its value, and whom it tells of a changed one.

use basis::Os;
use ir::{Align, BinaryOp, Error, Flag};
use mir::{LowType, Operand, SlotKind};

use super::Translator;
use crate::Memory;
use crate::assembly::Purpose;

impl Translator<'_, '_> {
    pub(super) fn guard_memory(&self) -> Memory {
        Memory { volatile: true, ..self.b.word_memory() }
    }

    pub(super) fn load_guard(&mut self) -> Operand {
        let (module, word) = (self.scope.module, self.b.word());
        let text = |name| match module.flag(name) {
            Some(Flag::String(text)) => &**text,
            _ => "",
        };
        let (base, offset) = match text("stack-protector-guard") {
            "sysreg" => {
                let base = self.system_register(text("stack-protector-guard-reg"));
                let base = base.map_err(|error| self.b.fail(error)).unwrap_or(Operand::ZERO);
                (base, module.int_flag("stack-protector-guard-offset") as i32)
            }
            "" if self.b.options.triple.os == Os::OpenBsd => {
                let guard = self.b.runtime_symbol("__guard_local", false);
                // Each program and library has its own.
                guard
                    .symbol()
                    .into_iter()
                    .for_each(|id| self.b.function.symbols[id].dso_local = true);
                (guard, 0)
            }
            _ => {
                let value = self.subtarget.lowering.stack_guard(self.b);
                return self.mix_guard(value);
            }
        };
        self.b.load(word, base, offset.into(), self.guard_memory())
    }

    /// It is its own inverse.
    pub(super) fn mix_guard(&mut self, value: Operand) -> Operand {
        match self.b.rules.guard_checker {
            Some(_) => self.b.binary(BinaryOp::Xor, self.b.word(), value, self.guard),
            None => value,
        }
    }

    fn system_register(&mut self, register: &str) -> ir::Result<Operand> {
        let ty = self.b.word();
        let snippet = self.snippet_for(Purpose::Read { register, ty }).ok_or_else(|| {
            Error::new(format!("a stack guard cannot be found from the register `{register}`"))
        })?;
        self.snippet(&snippet, Some(ty), &[])
    }

    /// OpenBSD's routine takes the function's name.
    pub(super) fn report_smashed_stack(&mut self) {
        const LONGEST_NAME: usize = 63;
        if self.b.options.triple.os != Os::OpenBsd {
            self.b.call_runtime("__stack_chk_fail", None, &[]);
            return;
        }
        let name = &self.scope.module.globals[self.id].name;
        let name = &name[..name.len().min(LONGEST_NAME)];
        let text = self.b.slot(name.len() as u32 + 1, Align::ONE, SlotKind::Local);
        for (&byte, offset) in name.iter().chain(&[0]).zip(0..) {
            let byte = self.b.int(LowType::I8, byte.into());
            self.b.store(LowType::I8, byte, text, offset, Memory::aligned(Align::ONE));
        }
        self.b.call_runtime("__stack_smash_handler", None, &[(self.b.word(), text)]);
    }
}
