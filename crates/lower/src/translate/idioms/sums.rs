//! Sums of many narrow lanes, distances or products.
//!
//! Where only the total of a vector's lanes matters, a term may go into any lane. So neighbours are
//! added as they widen, and sixteen bytes become one register of words, not four. That holds for the
//! operand of `vector.reduce.add`, for the terms of `vector.partial.reduce.add`, and for a loop's
//! accumulator: a web of sums and PHIs that nothing reads but such a reduction.

use ir::BinaryOp::{Add, And, Mul, Or, Xor};
use ir::{CastOp, Op, Value, ValueKind};
use mir::generic::Dot;
use mir::{LowType, Opcode, Operand, Ty, op};

use super::arithmetic::{distance, long};
use super::terms::{Range, Term, narrowest};
use crate::legalize::vectors::halves;
use crate::translate::Translator;
use crate::{Builder, Values};

const BYTES: Range = Range { bits: 8, signed: false };
const SIGNED_BYTES: Range = Range { bits: 8, signed: true };
const SIGNED_HALVES: Range = Range { bits: 16, signed: true };

/// Registers whose lanes add up to what is wanted.
enum Sums {
    Ready(Ty, Values),
    /// Dot products, which can start from an accumulator.
    Dots(Opcode, Ty, [Values; 2]),
}

fn with_lane_bits(piece: Ty, bits: u32) -> Option<Ty> {
    Ty::VECTORS[bits.ilog2() as usize - 3].resized(piece.bits())
}

/// The type in which `opcode` makes lanes of `bits` from a `narrow`, and the registers that it takes.
/// None of them may have lanes to spare, but those of a sum of distances are cleared.
fn parts<const N: usize>(
    b: &mut Builder,
    (opcode, bits): (Opcode, u32),
    narrow: LowType,
    operands: [Operand; N],
) -> Option<(Ty, [Values; N])> {
    let piece = b.piece_type(narrow)?;
    let ty = b.rules.legal_part(opcode, with_lane_bits(piece, bits)?)?;
    if opcode == op::SUM_DISTANCES && piece == Ty::V16S8 && matches!(narrow.total_bits(), 32 | 64) {
        let kept = u128::MAX >> (128 - narrow.total_bits());
        let kept = b.function.constants.vector(&kept.to_le_bytes());
        let cleared = |value| Values::from_slice(&[b.binary(And, piece.into(), value, kept)]);
        return Some((ty, operands.map(cleared)));
    }
    narrow.total_bits().is_multiple_of(ty.bits()).then_some(())?;
    Some((ty, operands.map(|value| halves::cut(b, narrow, value, piece.with_bits(ty.bits())))))
}

/// Applies `opcode` to each register, and reads the results as lanes of `read_as` bits.
fn each_part<const N: usize>(
    b: &mut Builder,
    (opcode, bits): (Opcode, u32),
    narrow: LowType,
    operands: [Operand; N],
    read_as: u32,
) -> Option<Sums> {
    let (ty, parts) = parts(b, (opcode, bits), narrow, operands)?;
    let sums =
        (0..parts[0].len()).map(|at| b.define(opcode, ty, parts.each_ref().map(|it| it[at])));
    Some(Sums::Ready(with_lane_bits(ty, read_as)?, sums.collect()))
}

fn dots(
    b: &mut Builder,
    opcode: Opcode,
    bytes: LowType,
    factors: [Operand; 2],
    bits: u32,
) -> Option<Sums> {
    (bytes.bits == 8 && bits == 32).then_some(())?;
    let (ty, factors) = parts(b, (opcode, 32), bytes, factors)?;
    Some(Sums::Dots(opcode, ty, factors))
}

/// The sums of the lanes of a `narrow`, in lanes of `bits`.
fn sums_of_lanes(
    b: &mut Builder,
    narrow: LowType,
    range: Range,
    value: Operand,
    bits: u32,
) -> Option<Sums> {
    let (pairs, ones, zeros) =
        (range.pick(op::UADD_PAIRS, op::SADD_PAIRS), b.int(narrow, 1), b.zero(narrow));
    if let Some(sums) = dots(b, range.pick(op::UDOT, op::SDOT), narrow, [value, ones], bits) {
        return Some(sums);
    } else if let Some(Sums::Ready(mut ty, mut sums)) =
        each_part(b, (pairs, 2 * range.bits), narrow, [value], 2 * range.bits)
    {
        while ty.lane_bits() < bits {
            ty =
                with_lane_bits(ty, 2 * ty.lane_bits()).filter(|&it| b.rules.is_legal(pairs, it))?;
            sums.iter_mut().for_each(|sum| *sum = b.define(pairs, ty, [*sum]));
        }
        return Some(Sums::Ready(ty, sums));
    }
    match (range, bits) {
        (BYTES, _) => each_part(b, (op::SUM_DISTANCES, 64), narrow, [value, zeros], bits),
        (SIGNED_HALVES, 32) => each_part(b, (op::SMUL_PAIRS, 32), narrow, [value, ones], bits),
        _ => None,
    }
}

/// Adds the sums into `totals`, which are registers of their type, in turn.
fn add_into(b: &mut Builder, totals: &mut [Operand], sums: &Sums) {
    let count = totals.len();
    match *sums {
        Sums::Ready(ty, ref sums) => {
            for (at, &sum) in sums.iter().enumerate() {
                totals[at % count] = b.binary(Add, ty.into(), totals[at % count], sum);
            }
        }
        Sums::Dots(opcode, ty, [ref first, ref second]) => {
            for (at, (&x, &y)) in first.iter().zip(second).enumerate() {
                let addend = totals[at % count];
                totals[at % count] =
                    b.define_by(ty, |result| Dot { opcode, ty, result, a: x, b: y, addend });
            }
        }
    }
}

impl Sums {
    fn ty(&self) -> Ty {
        let (&Self::Ready(ty, _) | &Self::Dots(_, ty, _)) = self;
        ty
    }
}

impl Translator<'_, '_> {
    /// The width of the lanes that were compared to give a mask.
    fn compared_bits(&mut self, mut mask: Value) -> Option<u32> {
        for _ in 0..4 {
            match *self.op_of(mask)? {
                Op::Compare(_, compared, _) => return Some(self.type_of(compared)?.bits),
                Op::Binary(And | Or | Xor, first, _) => mask = first,
                _ => break,
            }
        }
        None
    }

    /// The lanes of `terms` added up into fewer, if an instruction helps with that.
    fn sums(&mut self, terms: Value) -> Option<Sums> {
        let (ty, op) = (self.type_of(terms)?, self.op_of(terms)?);
        if let Some((terms, range)) = self.as_distance(ty, op) {
            let narrow = ty.with_int(range.bits);
            let operands = self.terms_as(terms, narrow)?;
            let native = (range == BYTES && ty.bits > 8)
                .then(|| each_part(self.b, (op::SUM_DISTANCES, 64), narrow, operands, ty.bits));
            return native.flatten().or_else(|| {
                let distances = distance(self.b, narrow, range, operands);
                sums_of_lanes(self.b, narrow, Range { signed: false, ..range }, distances, ty.bits)
            });
        }
        match *op {
            Op::Binary(Mul, x, y) => self.sums_of_products(ty, [x, y]),
            Op::Cast(cast @ (CastOp::ZExt | CastOp::SExt), narrow) => {
                let from = self.type_of(narrow)?;
                let bits = if from.bits == 1 { self.compared_bits(narrow)? } else { from.bits };
                (matches!(bits, 8 | 16 | 32) && bits < ty.bits).then_some(())?;
                let value = self.operand(narrow)?;
                let value = self.b.cast(cast, from, ty.with_int(bits), value);
                sums_of_lanes(
                    self.b,
                    ty.with_int(bits),
                    Range { bits, signed: cast == CastOp::SExt },
                    value,
                    ty.bits,
                )
            }
            _ => None,
        }
    }

    fn sums_of_products(&mut self, ty: LowType, factors: [Value; 2]) -> Option<Sums> {
        let terms @ [x, y] = self.terms(factors)?;
        let kinds = [
            (op::UDOT, [BYTES; 2], terms),
            (op::SDOT, [SIGNED_BYTES; 2], terms),
            (op::USDOT, [BYTES, SIGNED_BYTES], terms),
            (op::USDOT, [BYTES, SIGNED_BYTES], [y, x]),
            (op::SMUL_PAIRS, [SIGNED_HALVES; 2], terms),
        ];
        for (opcode, [first, second], terms @ [x, y]) in kinds {
            if ty.bits == 32
                && x.fits(first)
                && y.fits(second)
                && self.b.rules.is_legal(opcode, Ty::V4S32)
            {
                let narrow = ty.with_int(first.bits);
                let factors = self.terms_as(terms, narrow)?;
                return match opcode {
                    op::SMUL_PAIRS => each_part(self.b, (opcode, 32), narrow, factors, 32),
                    _ => dots(self.b, opcode, narrow, factors, 32),
                };
            }
        }
        let range = narrowest(&terms, ty.bits / 2)?;
        let (narrow, wide) = (ty.with_int(range.bits), Range { bits: 2 * range.bits, ..range });
        let factors = self.terms_as(terms, narrow)?;
        let products = long(self.b, Mul, (narrow, range), factors)?;
        sums_of_lanes(self.b, ty.with_int(wide.bits), wide, products, ty.bits)
    }

    /// The sum of all the lanes.
    pub(super) fn total(&mut self, ty: LowType, terms: Value) -> Option<Operand> {
        let (sums, mut total) =
            (self.sums(terms).filter(|it| it.ty().lane_bits() == ty.bits)?, [Operand::ZERO]);
        add_into(self.b, &mut total, &sums);
        Some(self.b.reduce_lanes(op::ADD, sums.ty().into(), total[0]))
    }

    /// A `ty` whose lanes add up to those of `start` and of `terms`.
    pub(super) fn accumulate(
        &mut self,
        ty: LowType,
        start: Value,
        terms: Value,
    ) -> Option<Operand> {
        let (piece, start) = (self.b.piece_type(ty)?, self.operand(start)?);
        // One instruction extends lanes into one register.
        if ty.total_bits() == piece.bits() && matches!(self.op_of(terms)?, Op::Cast(..)) {
            return None;
        }
        let sums = self.sums(terms).filter(|it| it.ty().lane_bits() == ty.bits)?;
        let part = sums.ty();
        let is_whole =
            ty.total_bits().is_multiple_of(piece.bits()) && part.bits() >= piece.bits().min(128);
        let mut totals = Some(self.b.spread(start)).filter(|_| is_whole)?;
        if part.bits() == piece.bits() {
            add_into(self.b, &mut totals, &sums);
            return Some(self.b.pack(&totals));
        }
        let (mut sum, mut own) = ([Operand::ZERO], part);
        add_into(self.b, &mut sum, &sums);
        while own.bits() < piece.bits() {
            own = own.with_bits(2 * own.bits());
            sum[0] = halves::concat(self.b, own, sum[0], Operand::ZERO);
        }
        let rest = halves::cut(self.b, own.into(), sum[0], piece);
        add_into(self.b, &mut totals, &Sums::Ready(piece, rest));
        Some(self.b.pack(&totals))
    }

    /// The sum `result`, if it belongs to an accumulator.
    pub(super) fn added_to_sum(
        &mut self,
        result: u32,
        ty: LowType,
        x: Value,
        y: Value,
    ) -> Option<Operand> {
        if self.state.idioms.needs_lanes.is_empty() {
            self.find_accumulators();
        }
        (!self.state.idioms.needs_lanes[result as usize]).then_some(())?;
        self.accumulate(ty, x, y).or_else(|| self.accumulate(ty, y, x))
    }

    /// A sum or a PHI needs the lanes of its operands only if its own are needed.
    fn find_accumulators(&mut self) {
        let (body, mut needs_lanes) =
            (self.body, std::mem::take(&mut self.state.idioms.needs_lanes));
        needs_lanes.resize(body.local_types.len(), false);
        let passes_on = |op: &Op| matches!(op, Op::Binary(Add, ..) | Op::Phi(_));
        let is_total =
            |op: &Op| self.as_intrinsic(op).is_some_and(|it| it.0 == "vector.reduce.add");
        let mut pending = Vec::new();
        for user in body.instructions.iter().filter(|it| !passes_on(&it.op) && !is_total(&it.op)) {
            pending.push(&user.op);
            while let Some(op) = pending.pop() {
                body.for_each_operand(op, |value| {
                    if let ValueKind::Local(local) = value.kind()
                        && !std::mem::replace(&mut needs_lanes[local as usize], true)
                    {
                        pending.extend(self.op_of(value).filter(|op| passes_on(op)));
                    }
                });
            }
        }
        self.state.idioms.needs_lanes = needs_lanes;
    }

    /// The even lanes of a vector plus the odd ones, or the same of two vectors' products.
    pub(super) fn sum_of_neighbours(&mut self, ty: LowType, x: Value, y: Value) -> Option<Operand> {
        let Some(products) = self.operands_of(Mul, x).zip(self.operands_of(Mul, y)) else {
            let (whole, range, _) = self.neighbours(ty, x, y)?;
            return self.b.try_native(range.pick(op::UADD_PAIRS, op::SADD_PAIRS), ty, [whole]);
        };
        let ([a, b], [c, d]) = products;
        [(c, d), (d, c)].into_iter().find_map(|(c, d)| {
            let (first, second) = (self.neighbours(ty, a, c)?, self.neighbours(ty, b, d)?);
            ((first.1, second.1) == (SIGNED_HALVES, SIGNED_HALVES) && first.2 == second.2)
                .then_some(())?;
            self.b.try_native(op::SMUL_PAIRS, ty, [first.0, second.0])
        })
    }

    /// The vector whose even and odd lanes these two extend to twice their width, and where the
    /// first starts.
    fn neighbours(&mut self, ty: LowType, x: Value, y: Value) -> Option<(Operand, Range, u32)> {
        let [Term::Extended(x, range), Term::Extended(y, other)] = self.terms([x, y])? else {
            return None;
        };
        let (x, y) = (self.as_member(self.op_of(x)?)?, self.as_member(self.op_of(y)?)?);
        let are_pair = x.whole == y.whole && (x.count, y.count, x.index + y.index) == (2, 2, 1);
        (are_pair && range == other && 2 * range.bits == ty.bits).then_some(())?;
        Some((self.operand(x.whole)?, range, x.index))
    }
}
