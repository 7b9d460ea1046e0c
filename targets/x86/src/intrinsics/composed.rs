//! The intrinsics that are made of generic operations, or of other intrinsics.

use ir::BinaryOp::{self, AShr, Add, And, LShr, Or, Shl, Sub, Xor};
use ir::{Align, CastOp, FloatKind};
use lower::abi::Extension;
use lower::{Builder, IntrinsicCall, Memory, Values, libm};
use mir::Cond::{self, *};
use mir::{LowType, Operand, Ty, op};

use super::{instruction, row_named};

pub(super) struct Row {
    pub names: &'static [&'static str],
    pub pattern: &'static str,
    pub build: fn(&mut Builder, &IntrinsicCall) -> Vec<Operand>,
}

macro_rules! rows {
    ($($($name:literal)|+ : $pattern:literal $build:expr;)*) => {
        &[$(Row { names: &[$($name),+], pattern: $pattern, build: $build }),*]
    };
}

pub(super) const ROWS: &[Row] = rows! {
    "addcarry.32" | "addcarry.64": "nn=nnn" |b, call| with_carry(b, call, Add);
    "subborrow.32" | "subborrow.64": "nn=nnn" |b, call| with_carry(b, call, Sub);
    "sse42.crc32.32.16": "n=nn" checksum_word;

    "sse.movmsk.ps" | "sse2.movmsk.pd" | "sse2.pmovmskb.128" | "avx.movmsk.ps.256"
        | "avx.movmsk.pd.256" | "avx2.pmovmskb":
        "n=V" |b, call| vec![signs(b, call.arguments[0], call.results[0])];
    "avx.ptestz.256" | "avx.ptestc.256" | "avx.ptestnzc.256":
        "n=VV" |b, call| test(b, call, is_zero);
    "avx.vtestz.ps" | "avx.vtestc.ps" | "avx.vtestnzc.ps" | "avx.vtestz.pd" | "avx.vtestc.pd"
        | "avx.vtestnzc.pd" | "avx.vtestz.ps.256" | "avx.vtestc.ps.256" | "avx.vtestnzc.ps.256"
        | "avx.vtestz.pd.256" | "avx.vtestc.pd.256" | "avx.vtestnzc.pd.256":
        "n=VV" |b, call| test(b, call, has_no_sign);

    "sse.cmp.ps" | "sse2.cmp.pd" | "avx.cmp.ps.256" | "avx.cmp.pd.256": "V=VVi" compare_lanes;
    "sse.cmp.ss" | "sse2.cmp.sd": "v=vvi" compare_low_lane;
    "sse.comieq.ss" | "sse.ucomieq.ss" | "sse2.comieq.sd" | "sse2.ucomieq.sd":
        "n=vv" |b, call| compare_scalars(b, call, FOeq);
    "sse.comineq.ss" | "sse.ucomineq.ss" | "sse2.comineq.sd" | "sse2.ucomineq.sd":
        "n=vv" |b, call| compare_scalars(b, call, FUne);
    "sse.comilt.ss" | "sse.ucomilt.ss" | "sse2.comilt.sd" | "sse2.ucomilt.sd":
        "n=vv" |b, call| compare_scalars(b, call, FOlt);
    "sse.comile.ss" | "sse.ucomile.ss" | "sse2.comile.sd" | "sse2.ucomile.sd":
        "n=vv" |b, call| compare_scalars(b, call, FOle);
    "sse.comigt.ss" | "sse.ucomigt.ss" | "sse2.comigt.sd" | "sse2.ucomigt.sd":
        "n=vv" |b, call| compare_scalars(b, call, FOgt);
    "sse.comige.ss" | "sse.ucomige.ss" | "sse2.comige.sd" | "sse2.ucomige.sd":
        "n=vv" |b, call| compare_scalars(b, call, FOge);

    "sse2.pslli.w" | "avx2.pslli.w" | "avx512.pslli.w.512":
        "V=Vn" |b, call| shift(b, call, Shl, "sse2.psll.w");
    "sse2.pslli.d" | "avx2.pslli.d" | "avx512.pslli.d.512":
        "V=Vn" |b, call| shift(b, call, Shl, "sse2.psll.d");
    "sse2.pslli.q" | "avx2.pslli.q" | "avx512.pslli.q.512":
        "V=Vn" |b, call| shift(b, call, Shl, "sse2.psll.q");
    "sse2.psrli.w" | "avx2.psrli.w" | "avx512.psrli.w.512":
        "V=Vn" |b, call| shift(b, call, LShr, "sse2.psrl.w");
    "sse2.psrli.d" | "avx2.psrli.d" | "avx512.psrli.d.512":
        "V=Vn" |b, call| shift(b, call, LShr, "sse2.psrl.d");
    "sse2.psrli.q" | "avx2.psrli.q" | "avx512.psrli.q.512":
        "V=Vn" |b, call| shift(b, call, LShr, "sse2.psrl.q");
    "sse2.psrai.w" | "avx2.psrai.w" | "avx512.psrai.w.512":
        "V=Vn" |b, call| shift(b, call, AShr, "sse2.psra.w");
    "sse2.psrai.d" | "avx2.psrai.d" | "avx512.psrai.d.512":
        "V=Vn" |b, call| shift(b, call, AShr, "sse2.psra.d");

    "avx512.pternlog.d.128" | "avx512.pternlog.d.256" | "avx512.pternlog.d.512"
        | "avx512.pternlog.q.128" | "avx512.pternlog.q.256" | "avx512.pternlog.q.512":
        "V=VVVi" ternary_logic;
    "avx2.mpsadbw": "V=VVi" sum_differences;
    "avx2.permd" | "avx2.permps": "V=VV" permute;
    "fma.vfmaddsub.ps" | "fma.vfmaddsub.pd" | "fma.vfmaddsub.ps.256" | "fma.vfmaddsub.pd.256":
        "V=VVV" alternate;

    "sse3.ldu.dq" | "avx.ldu.dq.256":
        "V=p" |b, call| vec![b.load(call.results[0], call.arguments[0].1, 0, unaligned())];
    "avx.maskload.ps" | "avx.maskload.pd" | "avx2.maskload.d" | "avx2.maskload.q"
        | "avx.maskload.ps.256" | "avx.maskload.pd.256" | "avx2.maskload.d.256"
        | "avx2.maskload.q.256":
        "V=pV" masked_load;
    "avx.maskstore.ps" | "avx.maskstore.pd" | "avx2.maskstore.d" | "avx2.maskstore.q"
        | "avx.maskstore.ps.256" | "avx.maskstore.pd.256" | "avx2.maskstore.d.256"
        | "avx2.maskstore.q.256":
        "=pVV" |b, call| masked_store(b, call, [2, 1, 0]);
    "sse2.maskmov.dqu": "=VVp" |b, call| masked_store(b, call, [0, 1, 2]);
    "avx2.gather.d.d" | "avx2.gather.d.q" | "avx2.gather.d.ps" | "avx2.gather.d.pd"
        | "avx2.gather.q.d" | "avx2.gather.q.q" | "avx2.gather.q.ps" | "avx2.gather.q.pd"
        | "avx2.gather.d.d.256" | "avx2.gather.d.q.256" | "avx2.gather.d.ps.256"
        | "avx2.gather.d.pd.256" | "avx2.gather.q.d.256" | "avx2.gather.q.q.256"
        | "avx2.gather.q.ps.256" | "avx2.gather.q.pd.256":
        "V=VpWVi" gather;
};

fn unaligned() -> Memory {
    Memory::aligned(Align::ONE)
}

fn values<const N: usize>(call: &IntrinsicCall) -> [Operand; N] {
    std::array::from_fn(|index| call.arguments[index].1)
}

/// The intrinsic of this name, which is an instruction.
fn apply(b: &mut Builder, name: &str, ty: LowType, arguments: &[(LowType, Operand)]) -> Operand {
    let row = row_named(name).expect("the instruction has a row");
    instruction(b, row, &IntrinsicCall { name, results: &[ty], arguments })[0]
}

/// The same bits as floats, in lanes of 64 bits if `ty` has those, and otherwise of 32.
fn as_floats(ty: LowType) -> LowType {
    let lane = LowType::float(if ty.bits == 64 { FloatKind::Double } else { FloatKind::Single });
    lane.with_lanes((ty.total_bits() / lane.bits) as u16)
}

fn with_carry(b: &mut Builder, call: &IntrinsicCall, operation: BinaryOp) -> Vec<Operand> {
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

fn checksum_word(b: &mut Builder, call: &IntrinsicCall) -> Vec<Operand> {
    let (int, [sum, word]) = (LowType::I32, values(call));
    let bytes = [word, b.binary_by(LShr, int, word, 8)].into_iter();
    vec![bytes.fold(sum, |sum, byte| apply(b, "sse42.crc32.32.8", int, &[(int, sum), (int, byte)]))]
}

/// The immediate is a truth table. As a polynomial over GF(2) it is an exclusive-or of products,
/// which needs no negation and is short for the usual tables.
fn ternary_logic(b: &mut Builder, call: &IntrinsicCall) -> Vec<Operand> {
    let (ty, [x, y, z, table]) = (call.results[0], values(call));
    let mut terms = b.function.constant(table).unwrap_or(0) as u8;
    for (distance, lower) in [(1, 0x55), (2, 0x33), (4, 0x0f)] {
        terms ^= (terms & lower) << distance;
    }
    let mut sum = None;
    for term in (1..8).filter(|term| terms >> term & 1 != 0) {
        let factors = [(4, x), (2, y), (1, z)].into_iter().filter(|factor| term & factor.0 != 0);
        let product = factors.map(|factor| factor.1).reduce(|p, q| b.binary(And, ty, p, q));
        sum = sum.into_iter().chain(product).reduce(|p, q| b.binary(Xor, ty, p, q));
    }
    let sum = sum.unwrap_or_else(|| b.binary_by(And, ty, x, 0));
    vec![if terms & 1 == 0 { sum } else { b.binary_by(Xor, ty, sum, -1) }]
}

/// Whether the top bit of each lane is set.
fn negative_lanes(b: &mut Builder, (ty, vector): (LowType, Operand)) -> Operand {
    b.compare_with(Slt, ty.with_int(ty.bits), vector, 0)
}

fn signs(b: &mut Builder, vector: (LowType, Operand), result: LowType) -> Operand {
    let (mask, int) = (negative_lanes(b, vector), LowType::int(vector.0.lanes.into()));
    let bits = b.bitcast(vector.0.with_int(1), int, mask);
    b.resize(int, result, Extension::Zero, bits)
}

fn is_zero(b: &mut Builder, _: LowType, vector: Operand) -> Operand {
    let (piece, pieces) = (Ty::V4S32.into(), b.spread(vector));
    let any = pieces[1..].iter().fold(pieces[0], |any, &next| b.binary(Or, piece, any, next));
    apply(b, "sse41.ptestz", LowType::I32, &[(piece, any); 2])
}

fn has_no_sign(b: &mut Builder, ty: LowType, vector: Operand) -> Operand {
    let signs = signs(b, (ty, vector), LowType::I32);
    b.compare_with(Eq, LowType::I32, signs, 0)
}

/// `z` asks whether `x & y` is empty, `c` whether `!x & y` is, and `nzc` whether neither is.
fn test(
    b: &mut Builder,
    call: &IntrinsicCall,
    is_empty: fn(&mut Builder, LowType, Operand) -> Operand,
) -> Vec<Operand> {
    let (ty, [x, y]) = (call.arguments[0].0.with_int(call.arguments[0].0.bits), values(call));
    let inverse = b.binary_by(Xor, ty, x, -1);
    let [zero, carry] = [x, inverse].map(|x| {
        let both = b.binary(And, ty, x, y);
        is_empty(b, ty, both)
    });
    let holds = if call.name.contains("testnzc") {
        let either = b.binary(Or, LowType::I1, zero, carry);
        b.binary_by(Xor, LowType::I1, either, 1)
    } else if call.name.contains("testc") {
        carry
    } else {
        zero
    };
    vec![b.resize(LowType::I1, call.results[0], Extension::Zero, holds)]
}

/// All ones or zeros, as `cmpps` gives for this immediate. Bit 4 only says which NaNs signal.
fn by_predicate(b: &mut Builder, ty: LowType, [x, y, immediate]: [Operand; 3]) -> Operand {
    let int = ty.with_int(ty.bits);
    let number = b.function.constant(immediate).unwrap_or(0) as usize & 15;
    let cond = match number {
        11 | 15 => return b.int(int, -i64::from(number == 15)),
        12.. => [FOne, FOge, FOgt][number - 12],
        _ => [FOeq, FOlt, FOle, FUno, FUne, FUge, FUgt, FOrd, FUeq, FUlt, FUle][number],
    };
    let holds = b.compare(cond, ty, x, y);
    b.cast(CastOp::SExt, ty.with_int(1), int, holds)
}

fn compare_lanes(b: &mut Builder, call: &IntrinsicCall) -> Vec<Operand> {
    vec![by_predicate(b, as_floats(call.results[0]), values(call))]
}

fn compare_low_lane(b: &mut Builder, call: &IntrinsicCall) -> Vec<Operand> {
    let (ty, [x, y, immediate]) = (as_floats(call.results[0]), values(call));
    let [low_x, low_y] = [x, y].map(|vector| b.lane(ty, vector, 0));
    let mask = by_predicate(b, ty.lane(), [low_x, low_y, immediate]);
    vec![b.insert_element(ty.with_int(ty.bits), x, mask, (LowType::I32, Operand::ZERO))]
}

fn compare_scalars(b: &mut Builder, call: &IntrinsicCall, cond: Cond) -> Vec<Operand> {
    let ty = as_floats(call.arguments[0].0);
    let [x, y] = values(call).map(|vector| b.lane(ty, vector, 0));
    let holds = b.compare(cond, ty.lane(), x, y);
    vec![b.resize(LowType::I1, call.results[0], Extension::Zero, holds)]
}

/// Unlike IR's shifts, these take any amount.
fn shift(b: &mut Builder, call: &IntrinsicCall, operation: BinaryOp, name: &str) -> Vec<Operand> {
    let (ty, [vector, amount]) = (call.results[0].with_int(call.results[0].bits), values(call));
    let known = b.function.signed(amount, Ty::S32);
    if let Some(amount) = known.filter(|amount| (0..ty.bits.into()).contains(amount)) {
        return vec![b.binary_by(operation, ty, vector, amount)];
    }
    let count = b.vector(Ty::V4S32.into(), &[amount, Operand::ZERO, Operand::ZERO, Operand::ZERO]);
    vec![apply(b, name, ty, &[(ty, vector), (Ty::V4S32.into(), count)])]
}

/// Each half has three bits of the immediate.
fn sum_differences(b: &mut Builder, call: &IntrinsicCall) -> Vec<Operand> {
    let (piece, [x, y, immediate]) = (LowType::from(Ty::V8S16), values(call));
    let halves = (0..).zip(b.spread(x).into_iter().zip(b.spread(y))).map(|(half, (x, y))| {
        let immediate = (LowType::I32, b.binary_by(LShr, LowType::I32, immediate, 3 * half));
        apply(b, "sse41.mpsadbw", piece, &[(piece, x), (piece, y), immediate])
    });
    let halves: Values = halves.collect();
    vec![if let [only] = halves[..] { only } else { b.bundle(&halves) }]
}

/// Looks each index up in both halves of the table, and chooses by its bit 2.
fn permute(b: &mut Builder, call: &IntrinsicCall) -> Vec<Operand> {
    let (ty, [table, indices]) = (call.results[0], values(call));
    let (int, halves) = (LowType::I32.with_lanes(ty.total_bits() as u16 / 32), b.spread(table));
    let [low, high] = [halves[0], halves[halves.len() - 1]].map(|half| {
        let twice = if halves.len() == 1 { half } else { b.bundle(&[half; 2]) };
        (ty, apply(b, "avx.vpermilvar.ps", ty, &[(ty, twice), (int, indices)]))
    });
    let is_high = b.binary_by(Shl, int, indices, 29);
    vec![apply(b, "sse41.blendvps", ty, &[low, high, (int, is_high)])]
}

/// `x * y - z` in even lanes, and `x * y + z` in odd ones.
fn alternate(b: &mut Builder, call: &IntrinsicCall) -> Vec<Operand> {
    let (ty, [x, y, z]) = (as_floats(call.results[0]), values(call));
    let int = ty.with_int(ty.bits);
    let pair = [b.single_bit(int.lane(), ty.bits - 1), b.zero(int.lane())];
    let flips = b.vector(int, &pair.repeat(usize::from(ty.lanes) / 2));
    let addend = b.binary(Xor, int, z, flips);
    vec![b.float_function(libm!("fma", op::FMA), ty, [x, y, addend])]
}

/// For each lane of a `ty`, whether that of `mask` has its top bit set.
fn enabled_lanes(b: &mut Builder, ty: LowType, mask: Operand) -> Values {
    let mask = negative_lanes(b, (ty, mask));
    b.lanes(ty.with_int(1), mask)
}

fn masked_load(b: &mut Builder, call: &IntrinsicCall) -> Vec<Operand> {
    let (ty, [address, mask]) = (call.results[0], values(call));
    let (lane, zero) = (ty.lane(), b.zero(ty.lane()));
    let lanes = (0..).zip(enabled_lanes(b, ty, mask)).map(|(index, is_on)| {
        let offset = index * i64::from(lane.store_bytes());
        b.value_if(lane, is_on, zero, |b| b.load(lane, address, offset, unaligned()))
    });
    let lanes: Values = lanes.collect();
    vec![b.vector(ty, &lanes)]
}

/// `order` has the positions of the vector, the mask and the address among the arguments.
fn masked_store(b: &mut Builder, call: &IntrinsicCall, order: [usize; 3]) -> Vec<Operand> {
    let [(ty, vector), (_, mask), (_, address)] = order.map(|index| call.arguments[index]);
    for (index, is_on) in (0..).zip(enabled_lanes(b, ty, mask)) {
        b.only_if(is_on, |b| {
            let (lane, offset) = (b.lane(ty, vector, index), index * ty.lane().store_bytes());
            b.store(ty.lane(), lane, address, offset.into(), unaligned());
        });
    }
    Vec::new()
}

/// Lanes beyond the last index are zero.
fn gather(b: &mut Builder, call: &IntrinsicCall) -> Vec<Operand> {
    let (ty, [others, base, indices, mask, scale]) = (call.results[0], values(call));
    let (lane, word, index_ty) = (ty.lane(), b.word(), call.arguments[2].0);
    let index_ty = index_ty.with_int(index_ty.bits);
    let lanes = (0..).zip(enabled_lanes(b, ty, mask)).map(|(at, is_on)| {
        if at >= index_ty.lanes.into() {
            return b.zero(lane);
        }
        let other = b.lane(ty, others, at);
        b.value_if(lane, is_on, other, |b| {
            let index = b.lane(index_ty, indices, at);
            let index = b.resize(index_ty.lane(), word, Extension::Sign, index);
            let offset = b.binary(BinaryOp::Mul, word, index, scale);
            let address = b.binary(Add, word, base, offset);
            b.load(lane, address, 0, unaligned())
        })
    });
    let lanes: Values = lanes.collect();
    vec![b.vector(ty, &lanes)]
}
