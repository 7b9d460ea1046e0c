//! Calls to libgcc, libatomic and the C library, which take the path of any other call.

use ir::FunctionFlags;
use mir::{LowType, Operand};

use super::{Builder, CallKind, CallSite, Values};
use crate::abi::Answer;

impl Builder<'_> {
    /// Calls the routine that libgcc or the C library knows by `name`, or the target's stand-in.
    pub fn call_runtime(
        &mut self,
        name: &'static str,
        result: Option<LowType>,
        arguments: &[(LowType, Operand)],
    ) -> Operand {
        let routine = self.layouts.abi.routine(name);
        let wants_second = routine.answer == Answer::Second;
        let params = arguments.iter().map(|argument| argument.0);
        let results = [result.unwrap_or(LowType::I32); 2];
        let results = &results[..usize::from(result.is_some()) + usize::from(wants_second)];
        let layout = match self.layouts.of_routine(&self.module.types, routine, results, params) {
            Ok(layout) => layout,
            Err(error) => {
                self.fail(error);
                return result.map_or(Operand::NONE, |ty| self.zero(ty));
            }
        };
        let arguments: Values = arguments.iter().map(|argument| argument.1).collect();
        let callee = self.runtime_symbol(routine.name, true);
        let site = CallSite {
            layout: &layout,
            callee,
            arguments: &arguments,
            kind: CallKind::Plain,
            flags: FunctionFlags::empty(),
            forwarded: &[],
        };
        let value = self.call(site);
        if wants_second { self.member(value, 1) } else { value }
    }
}
