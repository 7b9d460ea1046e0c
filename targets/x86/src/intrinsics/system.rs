//! Segments, the stack protector's guard, and trampolines.

use ir::{Align, BinaryOp, Convention, Error, GlobalId, Result};
use lower::legalize::memory;
use lower::{Builder, IntrinsicCall, Memory};
use mir::generic::Custom;
use mir::{LowType, Operand, SymbolName, op};

use crate::regs::{RAX, RCX};
use crate::subtarget::{Guard, Segment, Subtarget};

/// The `number` of a `TARGET_EFFECT` that loads from `a`, or stores `b` there. It is negative.
#[derive(Clone, Copy)]
pub struct SegmentAccess {
    pub segment: Segment,
    pub log2_bytes: u8,
}

impl SegmentAccess {
    fn number(self) -> i32 {
        !(i32::from(self.log2_bytes) << 1 | i32::from(self.segment == Segment::Gs))
    }

    pub fn of(number: i32) -> Option<Self> {
        let segment = if !number & 1 != 0 { Segment::Gs } else { Segment::Fs };
        (number < 0).then_some(Self { segment, log2_bytes: (!number >> 1) as u8 })
    }
}

/// Stores `value`, or loads if there is none. Each call does so anew, so that a stack guard is
/// never read from a spill slot.
pub fn access(
    b: &mut Builder,
    segment: Segment,
    address: Operand,
    ty: LowType,
    value: Option<Operand>,
) -> Operand {
    const NONE: Operand = Operand::NONE;
    let number = SegmentAccess { segment, log2_bytes: ty.store_bytes().ilog2() as u8 }.number();
    let (opcode, ty) = (op::TARGET_EFFECT, super::register(b, ty));
    let Some(value) = value else { return b.define_custom(opcode, ty, number, &[address]) };
    b.push(Custom {
        opcode,
        ty,
        detail: 0,
        result: NONE,
        a: address,
        b: value,
        c: NONE,
        number,
        d: NONE,
    });
    NONE
}

pub fn stack_guard(target: &Subtarget, b: &mut Builder) -> Operand {
    let (segment, address) = match target.platform.guard {
        Guard::Cookie => {
            let cookie = b.runtime_symbol("__security_cookie", false);
            cookie.symbol().into_iter().for_each(|id| b.function.symbols[id].dso_local = true);
            let memory = lower::Memory::aligned(ir::Align::covering(8));
            return b.load(b.word(), cookie, 0, lower::Memory { volatile: true, ..memory });
        }
        Guard::Global => return memory::load_global_stack_guard(b),
        Guard::At(segment, offset) => (segment, b.int(b.word(), offset.into())),
        Guard::Named(segment, name) => {
            let symbol = b.runtime_symbol(name, false);
            let is_local = !b.options.is_pic();
            symbol.symbol().into_iter().for_each(|id| b.function.symbols[id].dso_local = is_local);
            (segment, symbol)
        }
    };
    access(b, segment, address, b.word(), None)
}

/// Writes code that loads the `nest` argument and jumps to a function, in no more room than LLVM's.
pub fn init_trampoline(target: &Subtarget, b: &mut Builder, call: &IntrinsicCall) -> Result<()> {
    const MOVE_TO_REGISTER: i64 = 0xb8;
    const JUMP: i64 = 0xe9;
    const MOVE_TO_R11: i64 = 0xbb49;
    const MOVE_TO_R10: i64 = 0xba49;
    const JUMP_TO_R11: i64 = 0xe3_ff49;
    let word = b.word();
    let (&[(_, code), (_, function), (_, chain)], []) = (call.arguments, call.results) else {
        return Err(call.mistyped());
    };
    if call.arguments.iter().any(|argument| argument.0 != word) {
        return Err(call.mistyped());
    }
    let pieces = if target.is_64_bit() {
        let mut bytes =
            |count: u32, bits| (LowType::int(8 * count), b.int(LowType::int(8 * count), bits));
        let (first, second) = (bytes(2, MOVE_TO_R11), bytes(2, MOVE_TO_R10));
        vec![first, (word, function), second, (word, chain), bytes(3, JUMP_TO_R11)]
    } else {
        let register = match convention_of(b, function)? {
            Convention::FAST | Convention::TAIL | Convention::X86_FASTCALL => RAX,
            _ => RCX,
        };
        let end = b.offset(code, 10);
        let distance = b.binary(BinaryOp::Sub, word, function, end);
        let [load, jump] = [MOVE_TO_REGISTER | i64::from(register.unit()), JUMP]
            .map(|byte| (LowType::I8, b.int(LowType::I8, byte)));
        vec![load, (word, chain), jump, (word, distance)]
    };
    let mut offset = 0;
    for (ty, value) in pieces {
        b.store(ty, value, code, offset, Memory::aligned(Align::ONE));
        offset += i64::from(ty.store_bytes());
    }
    Ok(())
}

fn convention_of(b: &Builder, function: Operand) -> Result<Convention> {
    let function = match function.symbol().map(|id| b.function.symbols[id].name) {
        Some(SymbolName::Global(index)) => b.module.globals[GlobalId::from_u32(index)].function(),
        _ => None,
    };
    function.map(|it| it.convention).ok_or_else(|| Error::new("a trampoline must name a function"))
}
