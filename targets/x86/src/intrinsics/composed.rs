//! The intrinsics that are made of generic operations, or of other intrinsics.

use ir::BinaryOp::{self, AShr, Add, And, LShr, Shl, Sub};
use ir::{Align, FloatKind, Result};
use lower::abi::Extension;
use lower::legalize::vectors::masked::{self, Place};
use lower::legalize::vectors::shuffle;
use lower::{Builder, IntrinsicCall, Memory};
use mir::Cond::{self, *};
use mir::{LowType, Operand, Ty};

use super::lacking;
use crate::subtarget::{AVX512, AVX512VL, Subtarget};

pub(super) struct Site<'s, 'm> {
    pub target: &'s Subtarget,
    pub b: &'s mut Builder<'m>,
    pub call: &'s IntrinsicCall<'s>,
}

pub(super) struct Row {
    /// Without the words for an extension, a mask and a length.
    pub names: &'static [&'static str],
    pub pattern: &'static str,
    pub build: fn(&mut Site) -> Result<Vec<Operand>>,
}

macro_rules! rows {
    ($($($name:literal)|+ : $pattern:literal $build:expr;)*) => {
        &[$(Row { names: &[$($name),+], pattern: $pattern, build: $build }),*]
    };
}

pub(super) const ROWS: &[Row] = rows! {
    "addcarry.32" | "addcarry.64": "nn=nnn" |site| Ok(site.with_carry(Add));
    "subborrow.32" | "subborrow.64": "nn=nnn" |site| Ok(site.with_carry(Sub));
    "crc32.32.16": "n=nn" |site| site.checksum_word();
    "bextri.u32" | "bextri.u64": "n=ni" |site| Ok(vec![site.field()]);

    "comieq.s*" | "ucomieq.s*": "n=vv" |site| Ok(site.compare_scalars(FOeq));
    "comineq.s*" | "ucomineq.s*": "n=vv" |site| Ok(site.compare_scalars(FUne));
    "comilt.s*" | "ucomilt.s*": "n=vv" |site| Ok(site.compare_scalars(FOlt));
    "comile.s*" | "ucomile.s*": "n=vv" |site| Ok(site.compare_scalars(FOle));
    "comigt.s*" | "ucomigt.s*": "n=vv" |site| Ok(site.compare_scalars(FOgt));
    "comige.s*" | "ucomige.s*": "n=vv" |site| Ok(site.compare_scalars(FOge));
    "vcomi.s*": "n=vvii" |site| site.compare_by_predicate();

    "pslli.w" | "pslli.d" | "pslli.q": "V=Vn" |site| site.shift(Shl);
    "psrli.w" | "psrli.d" | "psrli.q": "V=Vn" |site| site.shift(LShr);
    "psrai.w" | "psrai.d" | "psrai.q": "V=Vn" |site| site.shift(AShr);
    "extrqi": "v=vii" |site| site.with_field("extrq");
    "insertqi": "v=vvii" |site| site.with_field("insertq");

    "ldu.dq": "V=p" |site| Ok(vec![site.b.load(site.call.results[0], site.call.arguments[0].1, 0, UNALIGNED)]);
    "maskload.*": "V=pV" |site| site.masked_load();
    "maskstore.*": "=pVV" |site| site.masked_store([2, 1, 0]);
    "maskmov.dqu": "=VVp" |site| site.masked_store([0, 1, 2]);
    "gather*": "V=VpWKi" |site| site.gather();
    "scatter*": "=pKWWi" |site| site.scatter();
};

const UNALIGNED: Memory = Memory::aligned(Align::ONE);

/// The first `count` lanes of a vector, and zeros if it has fewer.
fn first_lanes(
    b: &mut Builder,
    (ty, vector): (LowType, Operand),
    count: u16,
) -> (LowType, Operand) {
    let (order, zero): (Vec<_>, _) = ((0..count.into()).map(Some).collect(), b.zero(ty));
    (
        ty.with_lanes(count),
        if count == ty.lanes { vector } else { shuffle::shuffle(b, ty, [vector, zero], &order) },
    )
}

impl Site<'_, '_> {
    fn values<const N: usize>(&self) -> [Operand; N] {
        std::array::from_fn(|index| self.call.arguments[index].1)
    }

    /// Another intrinsic, whose name is this one's with `from` replaced.
    fn apply(
        &mut self,
        [from, to]: [&str; 2],
        ty: LowType,
        arguments: &[(LowType, Operand)],
    ) -> Result<Operand> {
        let name = self.call.name.replace(from, to);
        let call = IntrinsicCall { name: &name, results: &[ty], arguments };
        Ok(super::lower(self.target, self.b, &call)?[0])
    }

    fn with_carry(&mut self, operation: BinaryOp) -> Vec<Operand> {
        let Self { b, call, .. } = self;
        let (ty, (carry_ty, carry)) = (call.results[1], call.arguments[0]);
        let wide = LowType::int(2 * ty.bits);
        let carry = (LowType::I1, b.compare_with(Ne, carry_ty, carry, 0));
        let [x, y, carry] = [call.arguments[1], call.arguments[2], carry]
            .map(|(from, value)| b.resize(from, wide, Extension::Zero, value));
        let total =
            [y, carry].into_iter().fold(x, |total, term| b.binary(operation, wide, total, term));
        let above = b.binary_by(LShr, wide, total, ty.bits.into());
        let carry = b.resize(wide, LowType::I1, Extension::Any, above);
        vec![
            b.resize(LowType::I1, call.results[0], Extension::Zero, carry),
            b.resize(wide, ty, Extension::Any, total),
        ]
    }

    fn checksum_word(&mut self) -> Result<Vec<Operand>> {
        let (int, [mut sum, word]) = (LowType::I32, self.values());
        for byte in [word, self.b.binary_by(LShr, int, word, 8)] {
            sum = self.apply([".16", ".8"], int, &[(int, sum), (int, byte)])?;
        }
        Ok(vec![sum])
    }

    /// The low byte of the constant says where the field starts, and the next how long it is.
    fn field(&mut self) -> Operand {
        let (ty, [value, control], b) = (self.call.results[0], self.values(), &mut *self.b);
        let [start, length, ..] =
            b.function.constant(control).unwrap_or(0).to_le_bytes().map(u32::from);
        let kept = b.low_bits(ty, length.min(ty.bits.saturating_sub(start)));
        let shifted = b.binary_by(LShr, ty, value, start.min(ty.bits - 1).into());
        b.binary(And, ty, shifted, kept)
    }

    fn compare_scalars(&mut self, cond: Cond) -> Vec<Operand> {
        let kind =
            if self.call.name.ends_with('d') { FloatKind::Double } else { FloatKind::Single };
        let ty = LowType::float(kind).with_lanes((128 / kind.bits()) as u16);
        let [x, y] = self.values().map(|vector| self.b.lane(ty, vector, 0));
        let holds = self.b.compare(cond, ty.lane(), x, y);
        vec![self.b.resize(LowType::I1, self.call.results[0], Extension::Zero, holds)]
    }

    fn compare_by_predicate(&mut self) -> Result<Vec<Operand>> {
        let (given, all) = (self.call.arguments, (LowType::I8, Operand::ALL_ONES));
        let holds = self.apply(
            ["vcomi", "mask.cmp"],
            LowType::I8,
            &[given[0], given[1], given[2], all, given[3]],
        )?;
        Ok(vec![self.b.resize(LowType::I8, self.call.results[0], Extension::Zero, holds)])
    }

    /// Unlike IR's shifts, these take any amount.
    fn shift(&mut self, operation: BinaryOp) -> Result<Vec<Operand>> {
        let (ty, [vector, amount]) =
            (self.call.results[0].with_int(self.call.results[0].bits), self.values());
        let count =
            self.b.vector(Ty::V4S32.into(), &[amount, Operand::ZERO, Operand::ZERO, Operand::ZERO]);
        // This checks the features, even where its result is not used.
        let by_count = self.apply(["i.", "."], ty, &[(ty, vector), (Ty::V4S32.into(), count)])?;
        let known = self
            .b
            .function
            .signed(amount, Ty::S32)
            .filter(|amount| (0..ty.bits.into()).contains(amount));
        Ok(vec![known.map_or(by_count, |amount| self.b.binary_by(operation, ty, vector, amount))])
    }

    /// The instruction that takes the length and the start of a field from its last register.
    fn with_field(&mut self, name: &str) -> Result<Vec<Operand>> {
        let (ty, count) = (LowType::from(Ty::V16S8), self.call.arguments.len());
        let (vectors, numbers) = self.call.arguments.split_at(count - 2);
        let control = self.b.vector(ty, &[numbers[0].1, numbers[1].1].repeat(8));
        let last = match vectors.get(1) {
            Some(&(_, field)) => {
                shuffle::shuffle(self.b, Ty::V2S64.into(), [field, control], &[Some(0), Some(2)])
            }
            None => control,
        };
        Ok(vec![self.apply([&format!("{name}i"), name], ty, &[vectors[0], (ty, last)])?])
    }

    /// A vector of `count` times `i1`: the bits of an integer, or the signs of the lanes of a vector.
    fn enabled(&mut self, (ty, mask): (LowType, Operand), count: u16) -> Operand {
        let bits = LowType::I1.with_lanes(if ty.is_vector() { ty.lanes } else { ty.bits as u16 });
        let mask = match ty.is_vector() && ty.bits > 1 {
            true => self.b.compare_with(Slt, ty.with_int(ty.bits), mask, 0),
            false => self.b.bitcast(ty, bits, mask),
        };
        first_lanes(self.b, (bits, mask), count).1
    }

    fn masked_load(&mut self) -> Result<Vec<Operand>> {
        let (ty, [address, _]) = (self.call.results[0], self.values());
        let (mask, zero) = (self.enabled(self.call.arguments[1], ty.lanes), self.b.zero(ty));
        Ok(vec![masked::load(self.b, ty, Place::InOrder(address), mask, zero, UNALIGNED)])
    }

    /// `order` has the positions of the vector, the mask and the address among the arguments.
    fn masked_store(&mut self, order: [usize; 3]) -> Result<Vec<Operand>> {
        let [(ty, vector), mask, (_, address)] = order.map(|index| self.call.arguments[index]);
        let mask = self.enabled(mask, ty.lanes);
        masked::store(self.b, ty, Place::InOrder(address), mask, vector, UNALIGNED);
        Ok(Vec::new())
    }

    /// Where the lanes of a gather or a scatter lie, and those lanes of `values`. There are as many as
    /// it has values, or indices if those are fewer.
    fn indexed(
        &mut self,
        base: Operand,
        indices: (LowType, Operand),
        values: (LowType, Operand),
    ) -> Result<(Place, (LowType, Operand))> {
        let is_long = indices.0.total_bits().max(values.0.total_bits()) == 512;
        let feature = if is_long { AVX512 } else { AVX512VL };
        if self.call.name.contains("avx512") && !self.target.has(feature) {
            return Err(lacking(self.call, feature));
        }
        let scale = self
            .b
            .function
            .signed(self.call.arguments[4].1, Ty::S32)
            .filter(|it| [1, 2, 4, 8].contains(it));
        let scale =
            scale.filter(|_| indices.0.float.is_none()).ok_or_else(|| self.call.mistyped())? as u8;
        let count = indices.0.lanes.min(values.0.lanes);
        let [indices, values] = [indices, values].map(|vector| first_lanes(self.b, vector, count));
        Ok((Place::Indexed { base, indices, scale }, values))
    }

    /// Lanes beyond the last index are zero.
    fn gather(&mut self) -> Result<Vec<Operand>> {
        let given = self.call.arguments;
        let (place, (ty, others)) = self.indexed(given[1].1, given[2], given[0])?;
        let mask = self.enabled(given[3], ty.lanes);
        let loaded = masked::load(self.b, ty, place, mask, others, UNALIGNED);
        Ok(vec![first_lanes(self.b, (ty, loaded), given[0].0.lanes).1])
    }

    fn scatter(&mut self) -> Result<Vec<Operand>> {
        let given = self.call.arguments;
        let (place, (ty, values)) = self.indexed(given[0].1, given[2], given[3])?;
        let mask = self.enabled(given[1], ty.lanes);
        masked::store(self.b, ty, place, mask, values, UNALIGNED);
        Ok(Vec::new())
    }
}
