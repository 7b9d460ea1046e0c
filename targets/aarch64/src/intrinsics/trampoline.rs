//! `llvm.init.trampoline`: code that loads the `nest` argument and jumps to a function.

use ir::{Align, Result};
use lower::{Builder, IntrinsicCall, Memory};
use mir::LowType;

/// `ldr x15, .+16`, `ldr x17, .+20` and `br x17`. The two addresses follow at 16 and 24.
const CODE: [i64; 3] = [0x5800_008f, 0x5800_00b1, 0xd61f_0220];

pub fn init(b: &mut Builder, call: &IntrinsicCall) -> Result<()> {
    const WORD: LowType = LowType::I64;
    let (&[(WORD, code), (WORD, function), (WORD, chain)], []) = (call.arguments, call.results)
    else {
        return Err(call.mistyped());
    };
    let memory = Memory::aligned(Align::covering(4));
    for (instruction, offset) in CODE.into_iter().zip((0..).step_by(4)) {
        let instruction = b.int(LowType::I32, instruction);
        b.store(LowType::I32, instruction, code, offset, memory);
    }
    b.store(WORD, chain, code, 16, memory);
    b.store(WORD, function, code, 24, memory);
    let end = b.offset(code, 4 * CODE.len() as i64);
    b.call_runtime("__clear_cache", None, &[(WORD, code), (WORD, end)]);
    Ok(())
}
