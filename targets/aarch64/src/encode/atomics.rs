//! Loops of exclusive loads and stores. They expand after allocation, since a spill between the two
//! could make the store fail for ever.

use mir::{Access, Inst, Ty};

use super::{Encoder, W, X, skipping};
use crate::inst::{Condition, Op, Shift};
use crate::regs::{IP0, IP1};

impl Encoder<'_, '_> {
    pub(super) fn compare_exchange(&mut self, inst: &Inst) {
        let [old, address, expected, new, ..] = inst.operands;
        self.put(Op::Ldxr, inst.aux, [old, address]);
        self.put(Op::Cmp, inst.ty().aux(), [old, expected, Shift::NONE]);
        self.put(Op::BCond, 0, [skipping(3), Condition::Ne.holds()]);
        self.put(Op::Stxr, inst.aux, [IP0, new, address]);
        self.put(Op::Cbnz, W, [skipping(-4), IP0]);
    }

    /// A pair is read as one only if a store succeeds, so on a mismatch the old one is put back.
    pub(super) fn compare_exchange_pair(&mut self, inst: &Inst) {
        let items = inst.operands[0].list().map_or(&[][..], |list| self.e.function.items(list));
        let [low, high, address, expected_low, expected_high, new_low, new_high] =
            std::array::from_fn(|index| items[index].0);
        let aux = Access { log2_bytes: 3, ..inst.access() }.aux(Ty::S64);
        self.put(Op::Ldxp, aux, [low, high, address]);
        self.put(Op::Cmp, X, [low, expected_low, Shift::NONE]);
        self.put(Op::Ccmp, X, [high, expected_high, Condition::Eq.holds()]);
        self.put(Op::BCond, 0, [skipping(3), Condition::Eq.holds()]);
        self.put(Op::Stxp, aux, [IP0, low, high, address]);
        self.put(Op::B, 0, [skipping(2)]);
        self.put(Op::Stxp, aux, [IP0, new_low, new_high, address]);
        self.put(Op::Cbnz, W, [skipping(-7), IP0]);
    }

    /// Without an `operation`, it is a swap.
    pub(super) fn update(&mut self, inst: &Inst, operation: Option<Op>) {
        let [old, address, mut new, ..] = inst.operands;
        self.put(Op::Ldxr, inst.aux, [old, address]);
        if let Some(operation) = operation {
            self.put(operation, inst.ty().aux(), [IP1, old, new, Shift::NONE]);
            new = IP1;
        }
        self.put(Op::Stxr, inst.aux, [IP0, new, address]);
        self.put(Op::Cbnz, W, [skipping(-2 - i32::from(operation.is_some())), IP0]);
    }
}
