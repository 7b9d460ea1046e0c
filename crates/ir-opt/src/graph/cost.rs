//! About how many machine instructions a node makes.

use ir::CastOp;

use super::{Code, Intrinsic, Op, Value};

/// What a call costs beside its operands, mostly in the registers that it clobbers.
const CALL: u32 = 5;

impl Code {
    pub fn cost(&self, value: Value) -> u32 {
        let operands = self[value].operands.len() as u32;
        match self[value].op {
            Op::Cast(CastOp::Trunc | CastOp::Bitcast | CastOp::PtrToInt | CastOp::IntToPtr) => 0,
            Op::Offset => self.as_u64(self.operand(value, 1)).is_none().into(),
            Op::Member(_) | Op::WithMember(_) | Op::Freeze | Op::Phi | Op::Outcome => 0,
            Op::Intrinsic(Intrinsic::Expect | Intrinsic::IsConstant | Intrinsic::ObjectSize) => 0,
            Op::LifeStart | Op::LifeEnd | Op::Assume | Op::Within | Op::Note(_) => 0,
            Op::Return | Op::Jump | Op::Unreachable => 0,
            Op::Call(_) | Op::Invoke(_) | Op::CallBranch(_) => CALL + operands,
            Op::Copy { .. } | Op::Fill(_) => match self.as_u64(self.operand(value, 2)) {
                Some(bytes @ ..=64) => 2 * bytes.div_ceil(16) as u32,
                _ => CALL + operands,
            },
            Op::Switch => (2 * operands).min(operands + 4),
            _ => 1,
        }
    }
}
