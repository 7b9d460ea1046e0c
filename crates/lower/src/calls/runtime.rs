//! Calls to libgcc, libatomic and the C library, which take the path of any other call.

use ir::FunctionFlags;
use mir::{LowType, Operand};

use crate::abi::Answer;
use crate::calls::{CallKind, CallSite, site};
use crate::{Builder, Values};

pub(crate) fn call(
    b: &mut Builder,
    name: &'static str,
    result: Option<LowType>,
    arguments: &[(LowType, Operand)],
) -> Operand {
    if let Some(build) = b.inline_routines {
        return build(b, name, result, arguments);
    }
    let routine = b.layouts.abi.routine(name);
    let wants_second = routine.answer == Answer::Second;
    let params = arguments.iter().map(|argument| argument.0);
    let results = [result.unwrap_or(LowType::I32); 2];
    let results = &results[..usize::from(result.is_some()) + usize::from(wants_second)];
    let layout = match b.layouts.of_routine(&b.module.types, routine, results, params) {
        Ok(layout) => layout,
        Err(error) => {
            b.fail(error);
            return result.map_or(Operand::NONE, |ty| b.zero(ty));
        }
    };
    let arguments: Values = arguments.iter().map(|argument| argument.1).collect();
    let callee = b.runtime_symbol(routine.name, true);
    let site = CallSite {
        layout: &layout,
        callee,
        arguments: &arguments,
        kind: CallKind::Plain,
        flags: FunctionFlags::empty(),
        forwarded: &[],
    };
    let value = site::call(b, site);
    if wants_second { b.member(value, 1) } else { value }
}
