//! Fitting a call to the [pattern](crate::inst::neon) of an instruction. `TARGET_PURE` then carries
//! the [`Operation`], and its registers in order.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use asimd::integers;
use ir::FloatKind;
use lower::legalize::vectors::halves;
use lower::{Builder, IntrinsicCall};
use mir::{LowType, Operand, Ty, op};
use target::Feature;

use crate::features::{FULL_FP16, SHA2};
use crate::inst::neon::{OPS, Operation, Row, Sizing};
use crate::regs::{DOUBLE_VECTOR, QUAD_VECTOR};

type Typed = (LowType, Operand);

/// For each name, its instructions in the order in which to try them.
static NAMED: LazyLock<BTreeMap<String, Vec<Operation>>> = LazyLock::new(|| {
    let mut named = BTreeMap::<_, Vec<_>>::new();
    for signed in OPS.iter().map(|&op| Operation::new(op, QUAD_VECTOR)) {
        for name in signed.row().names.split_whitespace() {
            named.entry(name.replace('?', "s")).or_default().push(signed);
            if name.contains('?') {
                let unsigned = Operation { is_unsigned: true, ..signed };
                named.entry(name.replace('?', "u")).or_default().push(unsigned);
            }
        }
    }
    named
});

pub fn named(name: &str) -> &'static [Operation] {
    NAMED.get(name).map_or(&[], Vec::as_slice)
}

/// An instruction, and a call that fits it.
pub struct Fit<'a> {
    operation: Operation,
    result: LowType,
    /// The arguments that are no constant.
    registers: &'a [Typed],
}

/// SHA-1 has scalars, which are the first lanes of `q` registers.
fn is_hashed_word(row: &Row, ty: LowType) -> bool {
    ty == LowType::I32 && row.feature == Some(SHA2)
}

fn has_type(row: &Row, letter: u8, own: Ty, ty: LowType) -> bool {
    let (bits, size) = (own.lane_bits(), own.bits());
    let is = |lane, all| ty.is_vector() && (ty.bits, ty.total_bits()) == (lane, all);
    let is_any = |all| ty.bits >= 8 && ty.bits <= 64 && is(ty.bits, all);
    match letter {
        b'V' => is(bits, size),
        b'N' => is(bits, 64),
        b'W' => is(2 * bits, 128),
        b'P' => is(2 * bits, size),
        b'X' => is_any(size),
        _ => is_any(128) || is_hashed_word(row, ty),
    }
}

/// The constant that a scalar is, or that every lane of a vector holds, sign-extended.
fn constant(b: &mut Builder, (ty, value): Typed) -> Option<i64> {
    (ty.float.is_none() && (1..=64).contains(&ty.bits)).then_some(())?;
    let lanes = b.lanes(ty, value);
    let mut lanes = lanes.into_iter().map(|lane| {
        let mut words = b.spread(lane).into_iter().rev();
        let bits =
            words.try_fold(0, |all, it| Some(all << 32 | b.function.constant(it)? as u32 as i64));
        bits.map(|bits: i64| bits << (64 - ty.bits) >> (64 - ty.bits))
    });
    let first = lanes.next()?;
    first.filter(|_| lanes.all(|lane| lane == first))
}

pub fn fit<'a>(
    b: &mut Builder,
    mut operation: Operation,
    call: &IntrinsicCall<'a>,
) -> Option<Fit<'a>> {
    let (row, &[result]) = (operation.row(), call.results) else { return None };
    // A call has a table as so many `d` registers.
    let letters = match row.sizing {
        Sizing::Table(count) => &[b'N'; 6][..usize::from(count + 1) + usize::from(row.accumulates)],
        _ => row.registers(),
    };
    let (registers, rest) = call.arguments.split_at_checked(letters.len())?;
    let types = letters.iter().copied().zip(registers.iter().map(|it| it.0));
    let mut types = types.chain([(row.result(), result)]);
    if let Some((_, own)) = types.clone().find(|it| b"VN".contains(&it.0)) {
        (matches!(own.bits, 8 | 16 | 32 | 64) && matches!(own.total_bits(), 64 | 128))
            .then_some(())?;
        let kind = (own.bits / 8) << if own.float.is_some() { 4 } else { 0 };
        let is_brain = own.float == Some(FloatKind::BFloat) && row.sizing != Sizing::Fixed;
        (u32::from(row.lanes) & kind != 0 && !is_brain).then_some(())?;
        operation.ty = integers(own.bits, own.total_bits());
    }
    types.all(|(letter, ty)| has_type(row, letter, operation.ty, ty)).then_some(())?;
    let bits = i64::from(operation.ty.lane_bits());
    let (number, range) = match (row.constant(), rest) {
        (None, []) => (0, 0..1),
        (Some(b'k'), &[amounts]) => (constant(b, amounts)?, 0..bits),
        (Some(b'n'), &[amounts]) => (constant(b, amounts)?.wrapping_neg(), 1..bits + 1),
        (Some(_), &[amount]) => (constant(b, amount)?, 1..bits + 1),
        _ => return None,
    };
    operation.number = range.contains(&number).then_some(number as u8)?;
    Some(Fit { operation, result, registers })
}

/// The register that holds a vector, even one of `half` or of one lane.
fn holder(ty: LowType) -> Ty {
    if ty.total_bits() == 64 { DOUBLE_VECTOR } else { QUAD_VECTOR }
}

impl Fit<'_> {
    pub fn needs(&self) -> impl Iterator<Item = Feature> + use<> {
        let mut types = self.registers.iter().map(|it| it.0).chain([self.result]);
        let has_halves = types.any(|ty| ty.float == Some(FloatKind::Half));
        self.operation.row().feature.into_iter().chain(has_halves.then_some(FULL_FP16))
    }

    pub fn build(&self, b: &mut Builder) -> Operand {
        let row = self.operation.row();
        let sources = self.registers.iter().map(|&(ty, value)| match ty.is_vector() {
            true => {
                let lanes = b.bitcast(ty, ty.with_int(ty.bits), value);
                b.bitcast(ty.with_int(ty.bits), holder(ty).into(), lanes)
            }
            false => b.splat(QUAD_VECTOR.into(), value),
        });
        let mut sources: Vec<_> = sources.collect();
        if let Sizing::Table(count @ 2..) = row.sizing {
            let table =
                usize::from(row.accumulates)..usize::from(row.accumulates) + usize::from(count);
            let pairs = sources[table.clone()].chunks(2).map(|pair| {
                halves::concat(
                    b,
                    QUAD_VECTOR,
                    pair[0],
                    pair.get(1).copied().unwrap_or(Operand::NONE),
                )
            });
            let pairs: Vec<_> = pairs.collect();
            sources.splice(table, pairs);
        }
        let (ty, held) = (self.result, holder(self.result));
        let value = b.define_custom(op::TARGET_PURE, held, self.operation.packed(), &sources);
        if !ty.is_vector() {
            return b.lane(held.into(), value, 0);
        }
        let lanes = b.bitcast(held.into(), ty.with_int(ty.bits), value);
        b.bitcast(ty.with_int(ty.bits), ty, lanes)
    }
}
