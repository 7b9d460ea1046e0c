//! Asks what a node is.

use ir::{BinaryOp, CastOp, Predicate, TypeId};

use super::{Block, Code, Graph, Op, Value, mask, signed};

impl Code {
    /// The operands of `value`, if it does `op`.
    #[inline]
    pub fn matching<const N: usize>(&self, value: Value, op: Op) -> Option<[Value; N]> {
        (self[value].op == op).then(|| self.operands(value))
    }

    #[inline]
    pub fn as_binary(&self, value: Value, op: BinaryOp) -> Option<[Value; 2]> {
        matches!(self[value].op, Op::Binary(found) if found == op).then(|| self.operands(value))
    }

    /// The function that a call names.
    #[inline]
    pub fn callee(&self, call: Value) -> Option<ir::GlobalId> {
        self[call].op.call()?;
        match self[self.operand(call, 0)].op {
            Op::Global(id) => Some(id),
            _ => None,
        }
    }

    /// A pointer as a base and a constant number of bytes.
    #[inline]
    pub fn split_offset(&self, mut pointer: Value, word_bits: u32) -> (Value, i64) {
        const DEEPEST: usize = 6;
        let mut offset = 0u64;
        for _ in 0..DEEPEST {
            let Op::Offset = self[pointer].op else { break };
            let Op::Bits(bytes) = self[self.operand(pointer, 1)].op else { break };
            (pointer, offset) = (self.operand(pointer, 0), offset.wrapping_add(bytes));
        }
        (pointer, signed(offset.into(), word_bits) as i64)
    }

    /// Whether it does nothing but say that it cannot be reached.
    pub fn is_dead_end(&self, block: Block) -> bool {
        self[self.terminator(block)].op == Op::Unreachable && self.work_of(block).next().is_none()
    }

    /// Where a block jumps to, if that is how it ends.
    pub fn jump_target(&self, block: Block) -> Option<Block> {
        (self[self.terminator(block)].op == Op::Jump).then(|| self.successor(block, 0))
    }
}

impl Graph<'_> {
    /// The operands of `value`, if it does `op` and the second is a number.
    #[inline]
    pub fn with_number(&self, value: Value, op: BinaryOp) -> Option<(Value, u128)> {
        let [x, y] = self.as_binary(value, op)?;
        Some((x, self.as_int(y)?))
    }

    #[inline]
    pub fn as_cast(&self, value: Value, op: CastOp) -> Option<Value> {
        matches!(self[value].op, Op::Cast(found) if found == op).then(|| self.operand(value, 0))
    }

    /// The operand of a bitwise negation.
    pub fn as_not(&self, value: Value) -> Option<Value> {
        let (x, ones) = self.with_number(value, BinaryOp::Xor)?;
        (ones == mask(self.int_bits(self.ty(x)).filter(|&bits| bits <= 128)?)).then_some(x)
    }

    /// A comparison of scalar integers or pointers.
    #[inline]
    pub fn as_comparison(&self, value: Value) -> Option<(Predicate, Value, Value)> {
        match self[value].op {
            Op::Compare(predicate) if !predicate.is_float() && self.ty(value) == TypeId::I1 => {
                Some((predicate, self.operand(value, 0), self.operand(value, 1)))
            }
            _ => None,
        }
    }

    /// Whether a pure node can run where it would not have run.
    pub fn can_speculate(&self, value: Value) -> bool {
        use BinaryOp::{SDiv, SRem, UDiv, URem};
        match self[value].op {
            Op::Binary(op @ (UDiv | URem | SDiv | SRem)) => {
                let divisor = self.operand(value, 1);
                self.as_int(divisor).is_some_and(|it| it != 0)
                    && (matches!(op, UDiv | URem) || self.as_signed(divisor) != Some(-1))
            }
            op => op.is_pure(),
        }
    }
}
