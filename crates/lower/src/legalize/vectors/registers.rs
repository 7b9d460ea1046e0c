//! Operations on one vector register: reaching its lanes, filling it, and moving its bytes.

use mir::generic::{Binary, ExtractLane, InsertLane, Unary, Widen};
use mir::{Inst, LowType, Opcode, Operand, Shuffle, Ty, op};

use crate::builder::{Packing, sign_extend};
use crate::{Builder, Values};

/// How many instructions a search for the origin of a lane, or for an equal splat, looks at.
const LONGEST_TRACE: u32 = 16;

/// The vector register with integer lanes of 8, 16, 32 or 64 bits.
pub(crate) fn integer_piece(bits: u32) -> Ty {
    Ty::VECTORS[bits.ilog2() as usize - 3]
}

/// Whether a lane fits no register, so that it is reached as two words.
pub(crate) fn has_split_lanes(b: &Builder, piece: Ty) -> bool {
    piece == Ty::V2S64 && b.widest() == Ty::S32
}

pub(crate) fn extract_lane(b: &mut Builder, piece: Ty, register: Operand, at: u32) -> Operand {
    trace_lane(b, piece, register, at).unwrap_or_else(|(register, at)| {
        let lane = b.define_by(piece.lane(), |result| ExtractLane {
            ty: piece,
            result,
            vector: register,
            lane: at,
        });
        b.known_zero_from(lane, piece.lane_bits())
    })
}

pub(crate) fn insert_lane(
    b: &mut Builder,
    ty: Ty,
    vector: Operand,
    value: Operand,
    lane: u32,
) -> Operand {
    b.define_by(ty, |result| InsertLane { ty, result, vector, value, lane })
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
        let is_alike = inst.ty() == piece;
        match inst.opcode {
            op::SPLAT if is_alike => return Ok(inst.parts::<Unary>().value),
            op::LOW_LANE if inst.ty().lane() == piece.lane() && at == 0 => {
                return Ok(inst.parts::<Unary>().value);
            }
            op::INSERT_LANE if is_alike => match inst.parts() {
                InsertLane { value, lane, .. } if lane == at => return Ok(value),
                InsertLane { vector, .. } => register = vector,
            },
            op::SHUFFLE => {
                let shuffle = Shuffle::of(&b.function, &inst);
                let picks = &shuffle.picks[at as usize * width..][..width];
                let is_whole = |start: &u8| {
                    start.is_multiple_of(width as u8)
                        && (*start..).zip(picks).all(|(byte, &pick)| pick == Some(byte))
                };
                let Some(start) = picks[0].filter(is_whole) else { break };
                (register, at) = (shuffle.source_of(start), u32::from(start % 16) * 8 / bits);
            }
            _ => break,
        }
    }
    let constant = b.function.constant(register).ok_or((register, at))?;
    Ok(b.function.int(sign_extend((constant >> (at * bits)) as i64, bits)))
}

/// A register with these as its first lanes. If all are constants they repeat, so that it is
/// cheaper to make.
pub(crate) fn fill_register(b: &mut Builder, piece: Ty, lanes: &[Operand]) -> Operand {
    if has_split_lanes(b, piece) {
        let words: Values = lanes.iter().flat_map(|&lane| b.spread(lane)).collect();
        return fill_register(b, Ty::V4S32, &words);
    }
    if lanes.iter().all(|lane| lane.is_constant()) {
        let all: Values = lanes.iter().copied().cycle().take(piece.lanes() as usize).collect();
        let bits = b.pack_constants(&all, piece.lane_bits()).unwrap_or_default();
        return b.function.bits(bits);
    } else if let [only] = *lanes {
        return low_lane(b, piece, only);
    } else if lanes.iter().all(|&it| it == lanes[0]) && b.rules.is_legal(op::SPLAT, piece) {
        let recent = b.function.insts[b.block_start as usize..].iter().rev();
        let mut recent = recent.take(LONGEST_TRACE as usize).filter_map(Inst::view::<Unary>);
        let earlier =
            recent.find(|it| (it.opcode, it.ty, it.value) == (op::SPLAT, piece, lanes[0]));
        let earlier = earlier.map(|splat| splat.result);
        return earlier.unwrap_or_else(|| b.define(op::SPLAT, piece, [lanes[0]]));
    }
    let constant_or_zero = |&lane: &Operand| if lane.is_constant() { lane } else { Operand::ZERO };
    let constants: Values = lanes.iter().map(constant_or_zero).collect();
    let bits = b.pack_constants(&constants, piece.lane_bits()).unwrap_or_default();
    let variable = lanes.iter().enumerate().filter(|(_, lane)| !lane.is_constant());
    variable.fold(b.function.bits(bits), |register, (at, &lane)| {
        insert_lane(b, piece, register, lane, at as u32)
    })
}

/// A register with `value` in its first lane, and anything in the others.
pub(crate) fn low_lane(b: &mut Builder, piece: Ty, value: Operand) -> Operand {
    let piece = if piece.lanes() > 4 { Ty::V4S32 } else { piece };
    match b.defined_by(value, op::EXTRACT_LANE) {
        _ if value.is_constant() => fill_register(b, piece, &[value]),
        Some(ExtractLane { ty, vector, lane: 0, .. }) if ty == piece => vector,
        _ => b.define(op::LOW_LANE, piece, [value]),
    }
}

/// A register in which each byte is undefined, or is one of some other register.
pub(crate) fn gather_bytes(b: &mut Builder, mut bytes: [Option<(Operand, u8)>; 16]) -> Operand {
    let known = bytes.map(|byte| {
        let (source, at) = byte?;
        Some(b.function.constant(source)?.to_le_bytes()[usize::from(at)])
    });
    let constant = b.function.bits(u128::from_le_bytes(known.map(|byte| byte.unwrap_or(0))));
    let mut sources = Values::new();
    for (at, byte) in (0..).zip(&mut bytes) {
        match *byte {
            Some((source, _)) if source.is_constant() => *byte = Some((constant, at)),
            Some((source, _)) if !sources.contains(&source) => sources.push(source),
            _ => {}
        }
    }
    if sources.is_empty() {
        return constant;
    }
    sources.extend(known.iter().any(Option::is_some).then_some(constant));
    let mut gathered = sources[0];
    for &next in &sources[1.min(sources.len() - 1)..] {
        let picks = bytes.map(|byte| match byte? {
            (source, at) if source == gathered => Some(at),
            (source, at) => (source == next).then_some(16 + at),
        });
        let shuffle = Shuffle { sources: [gathered, next], picks };
        if shuffle.defined().any(|(at, pick)| at != pick) {
            let picks = shuffle.pooled(&mut b.function);
            let second = if next == gathered { Operand::ZERO } else { next };
            gathered = b.define(op::SHUFFLE, Ty::V16S8, [gathered, second, picks]);
            shuffle.defined().for_each(|(at, _)| bytes[usize::from(at)] = Some((gathered, at)));
        }
    }
    gathered
}

/// A register whose lower half is the upper half of this one.
pub(crate) fn upper_half(b: &mut Builder, register: Operand) -> Operand {
    gather_bytes(b, std::array::from_fn(|at| (at < 8).then_some((register, at as u8 + 8))))
}

/// Doubles the width of the lanes with `WIDEN_ZERO`, `WIDEN_SIGN` or `WIDEN_MASK`.
pub(crate) fn widen_lanes(b: &mut Builder, opcode: Opcode, ty: LowType, value: Operand) -> Operand {
    let (narrow, wide) = (integer_piece(ty.bits), integer_piece(2 * ty.bits));
    let pieces = (0..ty.total_bits().div_ceil(64)).map(|index| {
        let (source, half) = (b.piece(value, index / 2), index % 2);
        let packing = b.defined_by::<Binary>(source, op::PACK_MASKS).filter(|it| it.ty == narrow);
        match (b.function.constant(source), packing) {
            (Some(bits), _) => {
                let lanes = (0..wide.lanes()).map(|at| {
                    let top = (bits >> (half * 64 + at * ty.bits)) << (128 - ty.bits);
                    let lane = match opcode {
                        op::WIDEN_ZERO => top >> ty.bits,
                        _ => (top as i128 >> ty.bits) as u128,
                    };
                    lane >> (128 - 2 * ty.bits) << (at * 2 * ty.bits)
                });
                b.function.bits(lanes.sum())
            }
            (_, Some(pack)) if opcode == op::WIDEN_MASK => [pack.a, pack.b][half as usize],
            _ => b.define_by(wide, |result| Widen {
                opcode,
                ty: wide,
                result,
                vector: source,
                is_upper: half == 1,
            }),
        }
    });
    let pieces: Values = pieces.collect();
    b.pack(&pieces)
}
