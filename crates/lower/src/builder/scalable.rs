//! Scalable vectors, whose lanes cannot be counted and so cannot be worked on one by one.
//!
//! The builder knows how they [lie in registers](LowType::scalable_pieces), which is enough for PHIs,
//! aggregates and calls. Each operation on one goes whole to the target's [`ScalableUnit`], and each
//! intrinsic to [`Lowering::intrinsic`](crate::Lowering::intrinsic).

use ir::{Align, BinaryOp, CastOp, Result};
use mir::{Cond, LowType, Operand, SlotKind};

use super::Builder;
use crate::Rules;

/// The operands are those of the IR instruction, in its order.
#[derive(Clone, Copy, Debug)]
pub enum Scalable {
    Binary(BinaryOp),
    Negate,
    Compare(Cond),
    Cast(CastOp),
    /// `select`, with a condition for each lane.
    Choose,
    Splat,
    Extract,
    Insert,
    /// The offset is multiplied by `vscale`.
    Load {
        offset: i64,
        volatile: bool,
    },
    Store {
        offset: i64,
    },
    /// This number times `vscale`, as a word.
    Scale(i64),
}

pub trait ScalableUnit {
    /// The type of a store is that of its value.
    fn build(
        &self,
        b: &mut Builder,
        operation: Scalable,
        ty: LowType,
        operands: &[(LowType, Operand)],
    ) -> Result<Operand>;
}

impl Builder<'_> {
    #[cold]
    pub(crate) fn on_scalable(
        &mut self,
        operation: Scalable,
        ty: LowType,
        operands: &[(LowType, Operand)],
    ) -> Operand {
        self.perform_on_all("scalable", ty, operands.iter().map(|it| it.1), |b| {
            let unit = b.scalable_unit.clone().ok_or_else(Rules::lack_of_scalable_vectors);
            unit.and_then(|unit| unit.build(b, operation, ty, operands)).unwrap_or_else(|error| {
                b.fail(error);
                b.zero(ty)
            })
        })
    }

    /// A new frame slot of `bytes` times `vscale`, which is aligned for any vector or mask that fits.
    pub fn scalable_slot(&mut self, bytes: u32) -> Operand {
        let align = Align::covering(bytes.clamp(2, 16).into());
        self.slot(align.round_up(bytes.max(1).into()) as u32, align, SlotKind::Scalable)
    }

    pub(crate) fn is_scalable_slot(&self, value: Operand) -> bool {
        value.slot().is_some_and(|slot| self.function.slots[slot].kind == SlotKind::Scalable)
    }
}
