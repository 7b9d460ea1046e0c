//! Operations on one vector register: reaching its lanes, and filling it.

use mir::generic::{Binary, ExtractHalf, ExtractLane, InsertLane, Permute, ResizeLanes, Unary};
use mir::{Lane, Operand, Ty, op};
use smallvec::SmallVec;

use crate::builder::{Packing, sign_extend};
use crate::legalize::vectors::halves;
use crate::{Builder, Values};

/// How many instructions a search for the origin of a lane looks at.
const LONGEST_TRACE: u32 = 16;
/// Instructions reach the lanes of no wider register.
const REACHABLE_BITS: u32 = 128;

/// Whether a lane fits no register, so that it is reached as two words.
pub(crate) fn has_split_lanes(b: &Builder, piece: Ty) -> bool {
    piece.lane_kind() == Lane::S64 && b.widest() == Ty::S32
}

/// The register of the same width whose lanes have 32 bits.
pub(crate) fn in_words(piece: Ty) -> Ty {
    Ty::V4S32.with_bits(piece.bits())
}

/// Only the lanes of `piece` matter, and not its width.
pub(crate) fn extract_lane(b: &mut Builder, piece: Ty, register: Operand, at: u32) -> Operand {
    trace_lane(b, piece, register, at).unwrap_or_else(|(mut vector, mut lane)| {
        let mut ty = halves::type_of(b, vector, piece);
        while ty.bits() > REACHABLE_BITS {
            vector = halves::half(b, ty, vector, lane >= ty.lanes() / 2);
            ty = ty.half();
            lane %= ty.lanes();
        }
        // A register of 64 bits has no lanes so wide.
        if ty.lane_kind() != piece.lane_kind() {
            ty = piece.with_bits(REACHABLE_BITS);
            vector = halves::fit(b, vector, ty);
        }
        if vector.is_constant() {
            return extract_lane(b, ty, vector, lane);
        }
        let value = b.define_by(ty.lane(), |result| ExtractLane { ty, result, vector, lane });
        b.known_zero_from(value, ty.lane_bits())
    })
}

pub(crate) fn insert_lane(
    b: &mut Builder,
    ty: Ty,
    vector: Operand,
    value: Operand,
    lane: u32,
) -> Operand {
    if ty.bits() <= REACHABLE_BITS {
        return b.define_by(ty, |result| InsertLane { ty, result, vector, value, lane });
    }
    let mut parts = [false, true].map(|is_upper| halves::half(b, ty, vector, is_upper));
    let (each, part) = (ty.lanes() / 2, usize::from(lane >= ty.lanes() / 2));
    parts[part] = insert_lane(b, ty.half(), parts[part], value, lane % each);
    halves::concat(b, ty, parts[0], parts[1])
}

/// A lane of a packed vector, if it is a constant or came from a scalar.
pub(crate) fn known_lane(
    b: &mut Builder,
    packing: Packing,
    from: Operand,
    at: u32,
) -> Option<Operand> {
    let (piece, each) = (packing.piece, packing.piece.lanes());
    let register = Some(b.piece(from, at / each)).filter(|_| !has_split_lanes(b, piece))?;
    trace_lane(b, piece, register, at % each).ok()
}

/// The scalar that a lane came from, or else the earliest register and lane that hold it.
fn trace_lane(
    b: &mut Builder,
    piece: Ty,
    mut register: Operand,
    mut at: u32,
) -> Result<Operand, (Operand, u32)> {
    let (bits, width) = (piece.lane_bits(), piece.lane_bits() as usize / 8);
    for _ in 0..LONGEST_TRACE {
        let Some(inst) = b.definition(register) else { break };
        let (is_alike, lanes) =
            (inst.ty().lane_kind() == piece.lane_kind(), inst.ty().bits() / bits);
        match inst.opcode {
            op::SPLAT if is_alike => return Ok(inst.parts::<Unary>().value),
            op::LOW_LANE if inst.ty().lane() == piece.lane() && at == 0 => {
                return Ok(inst.parts::<Unary>().value);
            }
            op::INSERT_LANE if is_alike => match inst.parts() {
                InsertLane { value, lane, .. } if lane == at => return Ok(value),
                InsertLane { vector, .. } => register = vector,
            },
            op::EXTRACT_HALF => {
                let ExtractHalf { vector, is_upper, .. } = inst.parts();
                (register, at) = (vector, at + u32::from(is_upper) * lanes);
            }
            op::CONCAT => {
                let Binary { a: low, b: high, .. } = inst.parts();
                register = if at < lanes / 2 || high.is_none() { low } else { high };
                at %= lanes / 2;
            }
            op::ZEXT_LANES if is_alike && b.optimises => {
                let ResizeLanes { vector, bits: narrow, .. } = inst.parts();
                let from = Ty::VECTORS[narrow.ilog2() as usize - 3];
                let lane = extract_lane(b, from, vector, at);
                return Ok(b.zero_extend(piece.lane(), lane, narrow));
            }
            op::SHUFFLE => {
                let Permute { ty, a, b: second, picks, .. } = inst.parts();
                let pick =
                    |byte| b.function.constants.byte(picks, (at as usize * width + byte) as u8);
                let is_whole = |start: &u8| {
                    start.is_multiple_of(width as u8)
                        && u32::from(*start) < 2 * ty.bytes()
                        && (0..width).all(|byte| pick(byte) == Some(start + byte as u8))
                };
                let Some(start) = pick(0).filter(is_whole).map(u32::from) else { break };
                register = if start < ty.bytes() { a } else { second };
                at = start % ty.bytes() * 8 / bits;
            }
            _ => break,
        }
    }
    let end = (at as usize + 1) * width;
    let bytes = b.function.constants.bytes(register, end).ok_or((register, at))?;
    let lane = bytes[end - width..].iter().rev().fold(0, |lane, &byte| lane << 8 | i64::from(byte));
    Ok(b.function.int(sign_extend(lane, bits)))
}

/// The constant whose lanes are these, with zero for each that is no constant.
fn constant_lanes(b: &mut Builder, piece: Ty, lanes: impl Iterator<Item = Operand>) -> Operand {
    let width = piece.lane_bits() as usize / 8;
    let bytes = |lane| b.function.constant(lane).unwrap_or(0).to_le_bytes().into_iter().take(width);
    let mut bytes: SmallVec<[u8; 64]> = lanes.flat_map(bytes).collect();
    bytes.resize(piece.bytes() as usize, 0);
    b.function.constants.vector(&bytes)
}

/// A register with these as its first lanes. If all are constants they repeat, so that it is
/// cheaper to make.
pub(crate) fn fill_register(b: &mut Builder, piece: Ty, lanes: &[Operand]) -> Operand {
    if has_split_lanes(b, piece) {
        let words: Values = lanes.iter().flat_map(|&lane| b.spread(lane)).collect();
        return fill_register(b, in_words(piece), &words);
    }
    if lanes.iter().all(|lane| lane.is_constant()) {
        return constant_lanes(
            b,
            piece,
            lanes.iter().copied().cycle().take(piece.lanes() as usize),
        );
    } else if let [only] = *lanes {
        return low_lane(b, piece, only);
    } else if lanes.iter().all(|&it| it == lanes[0]) && b.rules.is_legal(op::SPLAT, piece) {
        let key = (op::SPLAT, piece, [lanes[0]; 2]);
        return b.define_once(key, |b| b.define(op::SPLAT, piece, [lanes[0]]));
    } else if piece.bits() > REACHABLE_BITS {
        let (first, rest) = lanes.split_at(lanes.len().min(piece.lanes() as usize / 2));
        let low = fill_register(b, piece.half(), first);
        let high = match rest {
            [] => Operand::NONE,
            _ if rest == first => low,
            _ => fill_register(b, piece.half(), rest),
        };
        return halves::concat(b, piece, low, high);
    }
    let constants = constant_lanes(b, piece, lanes.iter().copied());
    let variable = lanes.iter().enumerate().filter(|(_, lane)| !lane.is_constant());
    variable
        .fold(constants, |register, (at, &lane)| insert_lane(b, piece, register, lane, at as u32))
}

/// A register with `value` in its first lane, and anything in the others.
pub(crate) fn low_lane(b: &mut Builder, piece: Ty, value: Operand) -> Operand {
    let narrow = piece.with_bits(piece.bits().min(REACHABLE_BITS));
    let narrow = if narrow.lane() == Ty::S32 { in_words(narrow) } else { narrow };
    let low = match b.defined_by(value, op::EXTRACT_LANE) {
        _ if value.is_constant() => fill_register(b, narrow, &[value]),
        Some(ExtractLane { ty, vector, lane: 0, .. }) if ty == narrow => vector,
        _ => b.define(op::LOW_LANE, narrow, [value]),
    };
    halves::regroup(b, Values::from_slice(&[low]), narrow, Packing { piece, count: 1 })[0]
}
