//! Lowers operations on scalable vectors to instructions of SVE, which ride in `TARGET_PURE` and its kin.
//!
//! A value is one or more *pieces*, each a register. The size of a piece's lanes decides how many it has
//! for each 128 bits: its *cut*. A vector with too few lanes to fill a register is *unpacked*: each lane
//! lies at the bottom of a wider *container*, whose other bits may be anything. So may the bits between
//! those of a predicate's lanes.
//!
//! | Type | Pieces | Cut | Container |
//! |---|---|---|---|
//! | `<vscale x 4 x i32>` | 1 | 4 | 32 |
//! | `<vscale x 4 x i8>` | 1 | 4 | 32 |
//! | `<vscale x 8 x i64>` | 4 | 2 | 64 |
//!
//! Work on integers uses the size of the lane, and so also works on the bits between, which does no harm.
//! Work on floats is kept from them by a predicate, since they could raise exceptions.

mod arithmetic;
mod casts;
mod generic;
mod lanes;
mod memory;
mod reductions;
mod vendor;

use ir::{Error, Result};
use lower::{Builder, IntrinsicCall, Scalable, ScalableUnit, Values};
use mir::generic::Custom;
use mir::{Inst, Lane, LowType, Operand, Traits, Ty, op};

use crate::features::SVE;
use crate::inst::scalable::{ALL, each_of, is_all_on, register_type, repeat, repeated, sized};
use crate::inst::{DESCRIPTORS, Op};
use crate::subtarget::Subtarget;

type Typed = (LowType, Operand);

struct Sve<'a, 'm> {
    b: &'a mut Builder<'m>,
    cpu: &'a Subtarget,
}

impl ScalableUnit for Subtarget {
    fn build(
        &self,
        b: &mut Builder,
        operation: Scalable,
        ty: LowType,
        operands: &[Typed],
    ) -> Result<Operand> {
        let mut s = Sve { b, cpu: self };
        Ok(match (operation, operands) {
            (Scalable::Binary(operation), &[(_, x), (_, y)]) => s.binary(operation, ty, x, y)?,
            (Scalable::Negate, &[value]) => s.negate(value),
            (Scalable::Compare(cond), &[(ty, x), (_, y)]) => s.compare(cond, ty, x, y),
            (Scalable::Cast(cast), &[value]) => s.cast(cast, value, ty)?,
            (Scalable::Choose, &[mask, (_, yes), (_, no)]) => s.choose(ty, mask.1, yes, no),
            (Scalable::Splat, &[(_, lane)]) => s.splat(ty, lane),
            (Scalable::Extract, &[vector, index]) => s.extract(vector, index),
            (Scalable::Insert, &[vector, (_, lane), index]) => s.insert(vector, lane, index),
            (Scalable::Load { offset, volatile }, &[(_, base)]) => {
                let value = s.load(ty, base, offset, None)?;
                if volatile {
                    s.b.keep(value);
                }
                value
            }
            (Scalable::Store { offset }, &[value, (_, base)]) => {
                s.store(value, base, offset, None)?
            }
            (Scalable::Scale(factor), []) => s.scale(factor),
            _ => unreachable!("{operation:?} has other operands"),
        })
    }
}

/// Whether an intrinsic is one for [`intrinsic`].
pub fn takes(call: &IntrinsicCall) -> bool {
    let mut types = call.results.iter().chain(call.arguments.iter().map(|it| &it.0));
    types.any(|ty| ty.scalable) || call.stem() == "vscale" || call.name.starts_with("aarch64.sve.")
}

pub fn intrinsic(cpu: &Subtarget, b: &mut Builder, call: &IntrinsicCall) -> Result<Vec<Operand>> {
    cpu.require(call.name, SVE)?;
    if let Some(recorded) = b.record_intrinsic(call) {
        return Ok(recorded);
    }
    let mut s = Sve { b, cpu };
    let value = match call.stem().strip_prefix("aarch64.sve.") {
        Some(name) => s.vendor(name, call)?,
        None => s.generic(call)?,
    };
    Ok(if let [_] = call.results { vec![value] } else { s.b.members(value).to_vec() })
}

/// The cut of a type, and how many pieces it has.
fn shape(ty: LowType) -> (u32, u32) {
    let (piece, count) = ty.scalable_pieces().expect("translation refuses the others");
    (piece.lanes(), count)
}

fn cut(ty: LowType) -> u32 {
    shape(ty).0
}

fn is_mask(ty: LowType) -> bool {
    ty.bits == 1
}

fn is_packed(ty: LowType) -> bool {
    cut(ty) * ty.bits == 128
}

fn is_bfloat(ty: LowType) -> bool {
    ty.float == Some(ir::FloatKind::BFloat)
}

/// The vector of `lane` that has as many lanes as `ty`.
fn with_lane(ty: LowType, lane: LowType) -> LowType {
    lane.with_lanes(ty.lanes).scaled()
}

/// A type whose lanes are at least bytes.
fn data_type(ty: LowType) -> LowType {
    if is_mask(ty) { ty.with_int(8) } else { ty }
}

/// The predicate for just the lanes of a cut.
fn exactly(cut: u32) -> Operand {
    Operand::small(each_of(cut))
}

/// The predicate under which to work on every lane.
fn governing(ty: LowType) -> Operand {
    if ty.float.is_none() || is_packed(ty) { ALL } else { exactly(cut(ty)) }
}

fn unsupported(what: &str, ty: LowType) -> Error {
    Error::new(format!("{what} is not supported on `{ty}`"))
}

impl Sve<'_, '_> {
    /// An instruction on lanes of `bits`, whose result has the type `result`.
    fn emit_as(&mut self, result: Ty, op: Op, bits: u32, detail: u8, from: &[Operand]) -> Operand {
        let is_pure = !DESCRIPTORS[op.opcode().index()].is(Traits::EFFECT | Traits::MEMORY);
        let opcode = if is_pure { op::TARGET_PURE } else { op::TARGET_EFFECT };
        let [a, b, c, d] = std::array::from_fn(|at| from.get(at).copied().unwrap_or(Operand::NONE));
        let (ty, number) = (sized(bits), op as i32);
        self.b.define_by(result, |result| Custom { opcode, ty, detail, result, a, b, c, number, d })
    }

    /// The same where the row says what the result is.
    fn emit(&mut self, op: Op, bits: u32, sources: &[Operand]) -> Operand {
        let letter = op.row().map_or(b'V', |row| row.pattern.as_bytes()[0]);
        let result = match register_type(letter, sized(bits)) {
            Some(ty) if ty.is_mask() => sized(bits).with_lane(Lane::S1).scalable(),
            Some(ty) if !ty.is_scalable() => ty,
            _ => sized(bits).scalable(),
        };
        self.emit_as(result, op, bits, 0, sources)
    }

    /// The same for one whose result is a `lane`, or holds one in its low bits.
    fn emit_scalar(&mut self, lane: LowType, op: Op, bits: u32, sources: &[Operand]) -> Operand {
        if let Some(float) = lane.register().filter(|ty| ty.is_float()) {
            return self.emit_as(float, op, bits, 0, sources);
        }
        let value = self.emit(op, bits, sources);
        let held = LowType::from(value.vreg().map_or(Ty::S64, |it| self.b.function.vregs[it]));
        let value = self.b.bitcast(held, LowType::int(held.bits), value);
        self.b.resize(LowType::int(held.bits), lane, lower::abi::Extension::Any, value)
    }

    fn definition(&self, value: Operand) -> Option<Inst> {
        Some(self.b.function.insts[self.b.position_of(value)?])
    }

    /// The instruction that makes a value, the size of its lanes, and its sources.
    fn maker(&self, value: Operand) -> Option<(Op, u32, [Operand; 4])> {
        let Custom { ty, a, b, c, d, number, .. } = self.definition(value)?.view()?;
        Some((Op::numbered(number as usize)?, ty.lane_bits(), [a, b, c, d]))
    }

    fn sources_of(&self, op: Op, bits: u32, value: Operand) -> Option<[Operand; 4]> {
        self.maker(value).filter(|it| (it.0, it.1) == (op, bits)).map(|it| it.2)
    }

    fn number(&self, value: Operand) -> Option<i64> {
        self.b.function.signed(value, Ty::S64)
    }

    /// The constant in each lane of a piece.
    fn uniform(&self, piece: Operand, bits: u32) -> Option<i64> {
        repeated(self.number(piece)?, bits)
    }

    fn constant(&mut self, lane: i64, bits: u32) -> Operand {
        self.b.function.int(repeat(lane, bits))
    }

    /// An integer as a word.
    fn word(&mut self, (ty, value): Typed) -> Operand {
        self.b.resize(ty, LowType::I64, lower::abi::Extension::Zero, value)
    }

    /// `factor` times `vscale`.
    fn scale(&mut self, factor: i64) -> Operand {
        let constant = self.b.function.int(factor);
        if factor == 0 { constant } else { self.emit(Op::ZRdvl, 8, &[constant]) }
    }

    /// Applies `work` to each piece of values that have one cut.
    fn map<const N: usize>(
        &mut self,
        values: [Operand; N],
        mut work: impl FnMut(&mut Self, [Operand; N]) -> Operand,
    ) -> Operand {
        let all = values.map(|value| self.b.spread(value));
        let each = (0..all[0].len()).map(|at| work(self, std::array::from_fn(|it| all[it][at])));
        let pieces: Values = each.collect();
        self.b.pack(&pieces)
    }

    /// The same lanes in another cut. Where containers grow, they are extended with zeros or their sign.
    fn recut(
        &mut self,
        is_mask: bool,
        value: Operand,
        [mut from, to]: [u32; 2],
        signed: bool,
    ) -> Operand {
        if from == to {
            return value;
        }
        let mut pieces = self.b.spread(value);
        while from > to {
            let halves = pieces.iter().flat_map(|&it| self.halves(is_mask, it, from, signed));
            (pieces, from) = (halves.collect(), from / 2);
        }
        while from < to {
            let op = if is_mask { Op::ZPUzp1 } else { Op::ZUzp1 };
            let joined = pieces.chunks(2).map(|pair| self.emit(op, 64 / from, pair));
            (pieces, from) = (joined.collect(), from * 2);
        }
        self.b.pack(&pieces)
    }

    fn halves(&mut self, is_mask: bool, piece: Operand, cut: u32, signed: bool) -> [Operand; 2] {
        let ops = match (is_mask, signed) {
            _ if piece == Operand::ZERO => return [piece; 2],
            (true, _) if is_all_on(&self.b.function, piece, cut) => return [ALL; 2],
            (true, _) => match self.sources_of(Op::ZPUzp1, 128 / cut, piece) {
                Some([low, high, ..]) => return [low, high],
                None => [Op::ZPunpklo, Op::ZPunpkhi],
            },
            (false, true) => [Op::ZSunpklo, Op::ZSunpkhi],
            (false, false) => [Op::ZUunpklo, Op::ZUunpkhi],
        };
        ops.map(|op| self.emit(op, 256 / cut, &[piece]))
    }

    /// A value in another cut than its type has.
    fn in_cut(&mut self, (ty, value): Typed, to: u32) -> Operand {
        self.recut(is_mask(ty), value, [cut(ty), to], false)
    }

    /// The inverse.
    fn settle(&mut self, ty: LowType, value: Operand, from: u32) -> Operand {
        self.recut(is_mask(ty), value, [from, cut(ty)], false)
    }

    /// The mask for a vector of `ty`, with a piece for each of the vector's.
    fn mask_for(&mut self, ty: LowType, mask: Operand) -> Operand {
        self.in_cut((ty.with_int(1), mask), cut(ty))
    }
}
