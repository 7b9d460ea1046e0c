//! Loops of exclusive loads and stores. They expand after allocation, since a spill between the two
//! could make the store fail for ever.

use mir::{Access, Inst, Operand, Ty};

use super::{Encoder, skipping};
use crate::inst::views::{self as own, FlagsBranch, Ordered, StoreExclusive};
use crate::inst::{Condition, Modifier, Op};
use crate::regs::{IP0, IP1};

fn compare(ty: Ty, a: Operand, b: Operand) -> own::TestModified {
    own::TestModified { op: Op::Cmp, ty, a, b, modifier: Modifier::NONE }
}

/// Goes back by so many instructions if the store, whose status is in `x16`, failed.
fn retry(instructions: i32) -> own::ZeroBranch {
    own::ZeroBranch { op: Op::Cbnz, ty: Ty::S32, target: skipping(-instructions), value: IP0 }
}

impl Encoder<'_, '_> {
    pub(super) fn compare_exchange(&mut self, inst: &Inst) {
        let own::Exchange { aux, old, address, expected, new } = inst.parts();
        self.put(Ordered { op: Op::Ldxr, aux, value: old, address });
        self.put(compare(inst.ty(), old, expected));
        self.put(FlagsBranch { target: skipping(3), condition: Condition::Ne });
        self.put(StoreExclusive { aux, status: IP0, value: new, address });
        self.put(retry(4));
    }

    /// A pair is read as one only if a store succeeds, so on a mismatch the old one is put back.
    pub(super) fn compare_exchange_pair(&mut self, inst: &Inst) {
        let items = self.e.function.items(inst.parts::<own::PairExchange>().list);
        let [low, high, address, expected_low, expected_high, new_low, new_high] =
            std::array::from_fn(|index| items[index].0);
        let aux = Access { log2_bytes: 3, ..inst.access() }.aux(Ty::S64);
        let store = |low, high| own::StoreExclusivePair { aux, status: IP0, low, high, address };
        self.put(own::LoadExclusivePair { aux, low, high, address });
        self.put(compare(Ty::S64, low, expected_low));
        self.put(own::TestIf { ty: Ty::S64, a: high, b: expected_high, condition: Condition::Eq });
        self.put(FlagsBranch { target: skipping(3), condition: Condition::Eq });
        self.put(store(low, high));
        self.put(own::Jump { op: Op::B, target: skipping(2) });
        self.put(store(new_low, new_high));
        self.put(retry(7));
    }

    /// Without an `operation`, it is a swap.
    pub(super) fn update(&mut self, inst: &Inst, operation: Option<Op>) {
        let own::Update { aux, old, address, mut value, .. } = inst.parts();
        self.put(Ordered { op: Op::Ldxr, aux, value: old, address });
        if let Some(op) = operation {
            let (ty, modifier) = (inst.ty(), Modifier::NONE);
            self.put(own::Modified { op, ty, result: IP1, a: old, b: value, modifier });
            value = IP1;
        }
        self.put(StoreExclusive { aux, status: IP0, value, address });
        self.put(retry(2 + i32::from(operation.is_some())));
    }
}
