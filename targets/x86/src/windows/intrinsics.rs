//! How the filters and `__finally` blocks of a function, which are functions of their own, reach its
//! locals.
//!
//! They are handed its frame pointer. `llvm.localescape` stores the addresses of the locals there, so
//! no function needs to know how another's frame is laid out, and realignment does not matter.

use ir::{Align, Error, Result};
use lower::{Builder, IntrinsicCall};
use mir::{LowType, Operand, SlotKind, Ty, op};

const WORD: i64 = 8;

/// `None` if Windows has nothing of its own for this intrinsic.
pub fn intrinsic(b: &mut Builder, call: &IntrinsicCall) -> Option<Result<Vec<Operand>>> {
    const POINTER: LowType = LowType::I64;
    Some(Ok(match (call.name, call.arguments, call.results) {
        ("localescape", locals, []) if locals.iter().all(|local| local.0 == POINTER) => {
            let bytes = (locals.len() as i64 * WORD) as u32;
            let table = b.slot(bytes, Align::covering(WORD as u64), SlotKind::Fixed);
            if std::mem::replace(&mut b.function.funclets.escapes, table.slot()).is_some() {
                return Some(Err(Error::new("a function can call `llvm.localescape` only once")));
            }
            b.needs.demands_frame_pointer = true;
            (0..).zip(locals).for_each(|(at, local)| b.store_word(local.1, table, at * WORD));
            Vec::new()
        }
        ("localrecover", &[_, (POINTER, frame), (LowType::I32, index)], [POINTER])
            if let Some(index @ 0..) = b.function.signed(index, Ty::S32) =>
        {
            vec![b.load_word(frame, index * WORD)]
        }
        ("localaddress", [], [POINTER]) => {
            b.needs.demands_frame_pointer = true;
            vec![b.define(op::FRAME_ADDRESS, Ty::S64, [])]
        }
        ("eh.recoverfp" | "x86.seh.recoverfp", &[_, (POINTER, frame)], [POINTER]) => vec![frame],
        (name, ..) if name.starts_with("thread.pointer") => return Some(Err(call.unsupported())),
        _ => return None,
    }))
}
