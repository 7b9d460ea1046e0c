//! Moving lanes within and between vectors.

use mir::{LowType, Operand};

use crate::legalize::vectors::{bytes, mask_registers, masks, registers};
use crate::{Builder, Values};

/// The lanes of `first` and then `second` that `mask` names. `None` leaves a lane undefined.
pub fn shuffle(
    b: &mut Builder,
    ty: LowType,
    sources: [Operand; 2],
    mask: &[Option<u32>],
) -> Operand {
    let (count, to) = (u32::from(ty.lanes), ty.with_lanes(mask.len() as u16));
    let place = |index: Option<u32>| {
        let index = index.filter(|&index| index < 2 * count)?;
        Some((sources[(index / count) as usize], index % count))
    };
    let (Some(from), Some(packing)) = (b.packing(ty), b.packing(to)) else {
        let mut found = vec![Operand::NONE; 2 * count as usize];
        let lanes = mask.iter().map(|&index| match (index, place(index)) {
            (Some(index), Some((source, at))) => {
                if found[index as usize].is_none() {
                    found[index as usize] = b.lane(ty, source, at);
                }
                found[index as usize]
            }
            _ => b.zero(ty.lane()),
        });
        let lanes: Values = lanes.collect();
        return b.vector(to, &lanes);
    };
    if from.piece.is_mask()
        && let Some(moved) = mask_registers::move_runs(b, ty, sources, mask)
    {
        return moved;
    } else if ty.bits == 1 {
        // Even an undefined lane must be all ones or zeros, since it may be frozen.
        let mask: Vec<_> = mask.iter().map(|index| index.or(Some(0))).collect();
        let (int, sources) = masks::natural_masks(b, ty, sources);
        let lanes = shuffle(b, int, sources, &mask);
        return masks::mask_from(b, to.with_int(int.bits), lanes);
    }
    let (width, each) = (ty.bits / 8, packing.piece.lanes());
    let pieces = mask.chunks(each as usize).map(|mask| {
        let mut defined = mask.iter().filter_map(|&index| place(index));
        if let Some((source, at)) = defined.next()
            && defined.all(|other| other == (source, at))
            && mask[1..].iter().any(Option::is_some)
            && let Some(lane) = registers::known_lane(b, from, source, at)
        {
            return b.splat(packing.piece.into(), lane);
        }
        let byte = |byte: usize| {
            let ((source, at), each) =
                (place(*mask.get(byte / width as usize)?)?, from.piece.lanes());
            Some((b.piece(source, at / each), (at % each * width + byte as u32 % width) as u8))
        };
        let picks = (0..packing.piece.bytes() as usize).map(byte).collect();
        bytes::gather(b, picks)
    });
    let pieces: Values = pieces.collect();
    b.pack(&pieces)
}

/// A vector with the first lane of each of `vectors`, then the second of each, and so on.
pub fn interleave(b: &mut Builder, ty: LowType, vectors: &[Operand]) -> Operand {
    let (lanes, count) = (u32::from(ty.lanes), vectors.len() as u32);
    let whole = ty.with_lanes((lanes * count) as u16);
    let order = (0..lanes * count).map(|at| Some(at % count * lanes + at / count));
    let order: Vec<_> = order.collect();
    if let [first, second] = *vectors {
        return shuffle(b, ty, [first, second], &order);
    }
    let joined = if b.is_packed_data(ty) && ty.lanes.is_power_of_two() {
        let pieces: Values = vectors.iter().flat_map(|&vector| b.spread(vector)).collect();
        bytes::chain(b, whole, &pieces, whole.store_bytes() / pieces.len() as u32)
    } else {
        let all: Values = vectors.iter().flat_map(|&vector| b.lanes(ty, vector)).collect();
        b.vector(whole, &all)
    };
    shuffle(b, whole, [joined; 2], &order)
}

/// The `count` vectors that [`interleave`] would make this one from.
pub fn deinterleave(b: &mut Builder, ty: LowType, vector: Operand, count: u32) -> Values {
    let vectors = (0..count).map(|first| {
        let own: Vec<_> = (first..ty.lanes.into()).step_by(count as usize).map(Some).collect();
        shuffle(b, ty, [vector; 2], &own)
    });
    vectors.collect()
}
