//! Making the integer lanes of a packed vector wider or narrower.

use mir::generic::{ResizeLanes, Widen};
use mir::{LowType, Opcode, Operand, Ty, op};
use smallvec::SmallVec;

use crate::builder::Packing;
use crate::legalize::vectors::{bytes, halves};
use crate::{Builder, Values};

/// The width of the registers that `WIDEN_ZERO` and its kin make.
const WIDENED_BITS: u32 = 128;

fn piece_of(b: &Builder, ty: LowType) -> Ty {
    b.packing(ty).expect("integer lanes of every width are packed").piece
}

/// The narrowest register that starts with `count` lanes, from `first` on.
pub(crate) fn run_of(
    b: &mut Builder,
    ty: LowType,
    value: Operand,
    first: u32,
    count: u32,
) -> Operand {
    let (width, lane) = (piece_of(b, ty).bytes(), ty.bits / 8);
    let (start, part) = (first * lane, ty.with_lanes(count as u16));
    // A unit that has registers of 64 bits reads them from the halves of its others.
    let is_part = count * lane < width && b.rules.register_bits(64) > 64;
    let reloaded =
        is_part.then(|| halves::reload(b, part, b.piece(value, start / width), start % width));
    reloaded.flatten().unwrap_or_else(|| bytes::window(b, ty, value, start, count * lane))
}

/// Extends each lane to `bits`, as `WIDEN_ZERO`, `WIDEN_SIGN` or `WIDEN_MASK` does.
pub(crate) fn widen(
    b: &mut Builder,
    opcode: Opcode,
    ty: LowType,
    bits: u32,
    value: Operand,
) -> Operand {
    if bits == ty.bits {
        return value;
    }
    let wide = ty.with_int(bits);
    let piece = piece_of(b, wide);
    let direct = if opcode == op::WIDEN_ZERO { op::ZEXT_LANES } else { op::SEXT_LANES };
    // An upper half that is in a register of 128 bits is quicker to reach by doubling.
    let is_better = piece.bits() > WIDENED_BITS
        || bits > 2 * ty.bits
        || wide.total_bits() <= WIDENED_BITS
        || b.repeatable_load(b.piece(value, 0)).is_some();
    let Some(part) = b.rules.legal_part(direct, piece).filter(|_| is_better) else {
        let doubled = double(b, opcode, ty, value);
        return widen(b, opcode, ty.with_int(2 * ty.bits), bits, doubled);
    };
    let parts = (0..ty.lanes.into()).step_by(part.lanes() as usize).map(|first| {
        let vector = run_of(b, ty, value, first, part.lanes());
        extend_constant(b, opcode, part, vector, ty.bits, 0).unwrap_or_else(|| {
            let bits = ty.bits;
            b.define_by(part, |result| ResizeLanes {
                opcode: direct,
                ty: part,
                result,
                vector,
                bits,
            })
        })
    });
    let parts = parts.collect();
    halves::join(b, wide, parts, part)
}

/// The `wide` whose lanes extend those of `bits` that a constant has from the byte `start` on.
fn extend_constant(
    b: &mut Builder,
    opcode: Opcode,
    wide: Ty,
    vector: Operand,
    bits: u32,
    start: usize,
) -> Option<Operand> {
    let (narrow, width) = (bits as usize / 8, wide.lane_bits() as usize / 8);
    let known = b.function.constants.bytes(vector, start + narrow * wide.lanes() as usize)?;
    let lanes = known[start..].chunks(narrow).flat_map(|lane| {
        let fill = if opcode == op::WIDEN_ZERO { 0 } else { (lane[narrow - 1] as i8 >> 7) as u8 };
        lane.iter().copied().chain(std::iter::repeat(fill)).take(width)
    });
    let lanes: SmallVec<[u8; 64]> = lanes.collect();
    Some(b.function.constants.vector(&lanes))
}

fn double(b: &mut Builder, opcode: Opcode, from: LowType, value: Operand) -> Operand {
    let (wide, narrow) = (from.with_int(2 * from.bits), piece_of(b, from));
    let ty = piece_of(b, wide).with_bits(WIDENED_BITS);
    let sources = halves::cut(b, from, value, narrow.with_bits(narrow.bits().min(WIDENED_BITS)));
    let parts = (0..wide.total_bits().div_ceil(WIDENED_BITS) as usize).map(|index| {
        let (vector, is_upper) = (sources[index / 2], index % 2 == 1);
        extend_constant(b, opcode, ty, vector, from.bits, index % 2 * 8).unwrap_or_else(|| {
            b.define_by(ty, |result| Widen { opcode, ty, result, vector, is_upper })
        })
    });
    let parts = parts.collect();
    halves::join(b, wide, parts, ty)
}

/// Keeps the low `bits` of each lane.
pub(crate) fn truncate(b: &mut Builder, mut ty: LowType, bits: u32, mut value: Operand) -> Operand {
    while ty.bits > bits {
        if let Some(narrow) = truncate_directly(b, ty, bits, value) {
            return narrow;
        }
        let narrow = ty.with_int(ty.bits / 2);
        let [from, to] = [ty, narrow].map(|ty| piece_of(b, ty).bytes());
        let (lane, total, sources) = (narrow.bits / 8, narrow.store_bytes(), b.spread(value));
        let pieces = (0..total).step_by(to as usize).map(|start| {
            bytes::gather_with(b, to, |at| {
                let at = Some(start + at as u32).filter(|&at| at < total)?;
                let at = at / lane * 2 * lane + at % lane;
                Some((sources[(at / from) as usize], (at % from) as u8))
            })
        });
        let pieces: Values = pieces.collect();
        (ty, value) = (narrow, b.pack(&pieces));
    }
    value
}

fn truncate_directly(b: &mut Builder, from: LowType, bits: u32, value: Operand) -> Option<Operand> {
    let ty = piece_of(b, from);
    if !b.rules.is_legal(op::TRUNC_LANES, ty) || b.spread(value).iter().any(|it| it.is_constant()) {
        return None;
    }
    let narrow = piece_of(b, from.with_int(bits).with_lanes(ty.lanes() as u16));
    let parts = b.spread(value).into_iter().map(|vector| {
        b.define_by(narrow, |result| ResizeLanes {
            opcode: op::TRUNC_LANES,
            ty,
            result,
            vector,
            bits,
        })
    });
    let parts: Values = parts.collect();
    Some(bytes::chain(b, from.with_int(bits), &parts, ty.lanes() * bits / 8))
}

/// Gives lanes that are all ones or zeros another width.
pub(crate) fn resize_mask(
    b: &mut Builder,
    mut ty: LowType,
    bits: u32,
    mut value: Operand,
) -> Operand {
    while ty.bits > bits {
        if let Some(narrow) = truncate_directly(b, ty, bits, value) {
            return narrow;
        }
        value = halve_mask(b, ty, value);
        ty.bits /= 2;
    }
    widen(b, op::WIDEN_MASK, ty, bits, value)
}

fn halve_mask(b: &mut Builder, ty: LowType, value: Operand) -> Operand {
    let narrow = ty.with_int(ty.bits / 2);
    let (source, piece) = (piece_of(b, ty), piece_of(b, narrow));
    let widest = b.rules.legal_part(op::PACK_MASKS, piece).map_or(0, Ty::bits);
    let part = piece.with_bits(widest.max(WIDENED_BITS));
    let count = ty.total_bits().div_ceil(part.bits());
    let wide = Packing { piece: source.with_bits(part.bits()), count };
    let sources = halves::regroup(b, b.spread(value), source, wide);
    let parts = sources.chunks(2).map(|pair| {
        let (pair, half) = ([pair[0], pair[pair.len() - 1]], part.bytes() as usize / 2);
        match pair.iter().all(|it| it.is_constant()) {
            true => bytes::gather_with(b, part.bytes(), |at| {
                Some((pair[at / half], (at % half * 2) as u8))
            }),
            false => b.define(op::PACK_MASKS, part, pair),
        }
    });
    let parts = parts.collect();
    halves::join(b, narrow, parts, part)
}
