//! Cutting registers in halves, and joining those. Masks in mask registers go the same way.
//!
//! A half of a concatenation is what went into it, so a run of operations that each work on halves
//! cuts its inputs once and joins its result once.

use ir::Align;
use mir::generic::{Binary, ExtractHalf, Load};
use mir::{LowType, Opcode, Operand, Ty, op};

use crate::builder::{Packing, sign_extend};
use crate::{Builder, Memory, Values};

/// A half that is narrower than this is not worth a load of its own.
const NARROWEST_RELOAD: u32 = 128;

/// The type under which halves and concatenations are remembered, whatever their lanes.
const ANY: Ty = Ty::V16S8;

/// The lower or the upper half of a `piece`.
pub fn half(b: &mut Builder, piece: Ty, register: Operand, is_upper: bool) -> Operand {
    let ty = piece.half();
    if let Some(bits) = b.function.constant(register).filter(|_| piece.is_mask()) {
        let bits = bits >> (u32::from(is_upper) * ty.lanes());
        return b.function.int(sign_extend(bits as i64, ty.lanes()));
    } else if let Some(bytes) = b.function.constants.bytes(register, piece.bytes() as usize) {
        let (low, high) = bytes.split_at(bytes.len() / 2);
        return b.function.constants.vector(if is_upper { high } else { low });
    }
    let inst = b.definition(register);
    if let Some(Binary { opcode: op::CONCAT, a: low, b: high, .. }) = inst.and_then(|it| it.view())
    {
        return if is_upper && !high.is_none() { high } else { low };
    }
    let is_upper = is_upper && inst.is_none_or(|it| it.opcode != op::SPLAT);
    b.define_once((op::EXTRACT_HALF, ANY, [register, Operand::raw(is_upper.into())]), |b| {
        let offset = u32::from(is_upper) * ty.bytes();
        let reloaded =
            (ty.bits() >= NARROWEST_RELOAD).then(|| reload(b, ty.into(), register, offset));
        reloaded.flatten().unwrap_or_else(|| {
            b.define_by(ty, |result| ExtractHalf { ty, result, vector: register, is_upper })
        })
    })
}

/// The `ty` at `at` bytes into a register, by a load of its own, if the register came from one.
pub(crate) fn reload(b: &mut Builder, ty: LowType, register: Operand, at: u32) -> Option<Operand> {
    let Load { access, base, offset, .. } = b.repeatable_load(register)?;
    let align = if access.is_aligned { Align::covering(access.bytes().into()) } else { Align::ONE };
    let (offset, memory) = (i64::from(offset) + i64::from(at), Memory::aligned(align));
    (at + ty.store_bytes() <= access.bytes())
        .then(|| b.load(ty, base, offset, memory.at(at.into())))
}

/// The `piece` that has these halves. An upper one that is nothing may be anything.
pub fn concat(b: &mut Builder, piece: Ty, low: Operand, high: Operand) -> Operand {
    let (ty, stand_in) = (piece.half(), if high.is_none() { low } else { high });
    if piece.is_mask() {
        if let Some(bits) = b.pack_constants(&[low, stand_in], ty.lanes()) {
            return b.function.int(sign_extend(bits as i64, piece.lanes()));
        }
    } else if let [Some(low), Some(high)] =
        [low, stand_in].map(|half| b.function.constants.bytes(half, ty.bytes() as usize))
    {
        return b.function.constants.vector(&[&low[..], &high[..]].concat());
    }
    let whole = |half: Operand, upper: bool| {
        let ExtractHalf { vector, is_upper, .. } = b.defined_by(half, op::EXTRACT_HALF)?;
        (is_upper == upper).then_some(vector)
    };
    match whole(low, false).filter(|&it| high.is_none() || whole(high, true) == Some(it)) {
        Some(whole) => whole,
        None => b.define_once((op::CONCAT, ANY, [low, high]), |b| {
            b.define(op::CONCAT, piece, [low, high])
        }),
    }
}

/// The type of the register that holds a vector's `register`, with the lanes of `like`.
pub(crate) fn type_of(b: &Builder, register: Operand, like: Ty) -> Ty {
    let own = register.vreg().map_or(like, |vreg| b.function.vregs[vreg]);
    like.with_bits(b.rules.register_bits(own.bits()))
}

/// A `to` that starts as a vector's `register` does, whatever the width of that.
pub fn fit(b: &mut Builder, register: Operand, to: Ty) -> Operand {
    let from = type_of(b, register, to);
    regroup(b, Values::from_slice(&[register]), from, Packing { piece: to, count: 1 })[0]
}

/// The bits of `registers`, each a `from`, in registers of another width.
pub(crate) fn regroup(b: &mut Builder, mut registers: Values, mut from: Ty, to: Packing) -> Values {
    let total = to.count * to.piece.bits();
    while from.bits() > to.piece.bits() {
        let count = total.div_ceil(from.bits() / 2).min(2 * registers.len() as u32) as usize;
        registers = (0..count).map(|at| half(b, from, registers[at / 2], at % 2 == 1)).collect();
        from = from.half();
    }
    while from.bits() < to.piece.bits() {
        from = to.piece.with_bits(2 * from.bits());
        let high = |pair: &[Operand]| pair.get(1).copied().unwrap_or(Operand::NONE);
        registers = registers.chunks(2).map(|pair| concat(b, from, pair[0], high(pair))).collect();
    }
    registers.resize(to.count as usize, Operand::ZERO);
    registers
}

/// The registers of a packed `ty`, as so many of `part` as its lanes need.
pub fn cut(b: &mut Builder, ty: LowType, value: Operand, part: Ty) -> Values {
    let piece = b.packing(ty).map_or(part, |packing| packing.piece);
    let bits = if part.is_mask() { ty.lanes.into() } else { ty.carrier().total_bits() };
    regroup(b, b.spread(value), piece, Packing { piece: part, count: bits.div_ceil(part.bits()) })
}

/// The inverse of [`cut`].
pub fn join(b: &mut Builder, ty: LowType, parts: Values, part: Ty) -> Operand {
    let registers = match b.packing(ty) {
        Some(packing) => regroup(b, parts, part, packing),
        None => parts,
    };
    b.pack(&registers)
}

/// Runs `work` on `inputs`, which are each a `piece`, in the widest parts on which `opcode` is legal.
pub(crate) fn in_legal_parts<const N: usize>(
    b: &mut Builder,
    opcode: Opcode,
    piece: Ty,
    inputs: [Operand; N],
    work: &dyn Fn(&mut Builder, Ty, [Operand; N]) -> Operand,
) -> Operand {
    if b.rules.legal_part(opcode, piece).is_none_or(|part| part == piece) {
        return work(b, piece, inputs);
    }
    let [low, high] = [false, true].map(|is_upper| {
        let halves = inputs.map(|input| half(b, piece, input, is_upper));
        in_legal_parts(b, opcode, piece.half(), halves, work)
    });
    concat(b, piece, low, high)
}
