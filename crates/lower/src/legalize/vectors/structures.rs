//! Loads and stores of several vectors at once, as the intrinsics of SIMD units have them. Each
//! gives nothing if the types are wrong.

use ir::Align;
use mir::{LowType, Operand};

use crate::legalize::vectors::shuffle;
use crate::{Builder, Memory};

/// How the vectors lie in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    InTurn,
    /// As an array of structures, with a member from each vector.
    Interleaved,
}

/// The one type of up to four vectors of 64 or 128 bits.
fn common_type(mut types: impl ExactSizeIterator<Item = LowType>) -> Option<LowType> {
    let (count, ty) = (types.len(), types.next()?);
    let is_register = ty.is_vector() && ty.bits >= 8 && matches!(ty.total_bits(), 64 | 128);
    (is_register && count <= 4 && types.all(|other| other == ty)).then_some(ty)
}

pub fn load(
    b: &mut Builder,
    order: Order,
    results: &[LowType],
    (address_ty, address): (LowType, Operand),
) -> Option<Vec<Operand>> {
    let ty = common_type(results.iter().copied()).filter(|_| address_ty == b.word())?;
    let (count, memory) = (results.len() as u16, Memory::aligned(Align::ONE));
    if order == Order::Interleaved {
        let whole = ty.with_lanes(ty.lanes * count);
        let all = b.load(whole, address, 0, memory);
        return Some(shuffle::deinterleave(b, whole, all, count.into()).to_vec());
    }
    let offsets = (0..count.into()).map(|index: i64| index * i64::from(ty.store_bytes()));
    Some(offsets.map(|offset| b.load(ty, address, offset, memory)).collect())
}

pub fn store(
    b: &mut Builder,
    order: Order,
    vectors: &[(LowType, Operand)],
    (address_ty, address): (LowType, Operand),
) -> Option<()> {
    let mut ty = common_type(vectors.iter().map(|it| it.0)).filter(|_| address_ty == b.word())?;
    let mut vectors: Vec<_> = vectors.iter().map(|vector| vector.1).collect();
    if order == Order::Interleaved && vectors.len() > 1 {
        let whole = ty.with_lanes(ty.lanes * vectors.len() as u16);
        (ty, vectors) = (whole, vec![shuffle::interleave(b, ty, &vectors)]);
    }
    for (index, vector) in (0..).zip(vectors) {
        let offset = index * i64::from(ty.store_bytes());
        b.store(ty, vector, address, offset, Memory::aligned(Align::ONE));
    }
    Some(())
}
