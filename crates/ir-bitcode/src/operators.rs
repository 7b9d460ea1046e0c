//! The numbers of operators and orderings, which instructions and constants share.

use ir::{BinaryOp, CastOp, OpFlags, Ordering, Predicate, Result, RmwOp, Type, TypeId, Types};

use crate::record::unknown;

#[inline(always)]
fn look_up<T: Copy>(table: &[T], number: u64, what: &str) -> Result<T> {
    let entry = usize::try_from(number).ok().and_then(|index| table.get(index));
    entry.copied().ok_or_else(|| unknown(what, number))
}

/// Float operators reuse the numbers of signed ones, so the operands' type decides.
#[inline]
pub fn binary(number: u64, ty: TypeId, types: &Types) -> Result<BinaryOp> {
    use BinaryOp::*;
    const INTEGER: &[BinaryOp] =
        &[Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor];
    let op = look_up(INTEGER, number, "binary operator")?;
    let float = match &types[ty] {
        Type::Float(_) => true,
        Type::Vector { element, .. } | Type::Scalable { element, .. } => {
            matches!(types[*element], Type::Float(_))
        }
        _ => false,
    };
    Ok(match op {
        _ if !float => op,
        Add => FAdd,
        Sub => FSub,
        Mul => FMul,
        SDiv => FDiv,
        SRem => FRem,
        _ => return Err(unknown("float operator", number)),
    })
}

#[inline]
pub fn cast(number: u64) -> Result<CastOp> {
    use CastOp::*;
    const PTR_TO_ADDR: CastOp = PtrToInt;
    #[rustfmt::skip]
    const CASTS: &[CastOp] = &[
        Trunc, ZExt, SExt, FpToUi, FpToSi, UiToFp, SiToFp, FpTrunc, FpExt, PtrToInt, IntToPtr,
        Bitcast, AddrSpaceCast, PTR_TO_ADDR,
    ];
    look_up(CASTS, number, "cast")
}

#[inline]
pub fn predicate(number: u64) -> Result<Predicate> {
    Predicate::from_number(number).ok_or_else(|| unknown("comparison", number))
}

pub fn read_modify_write(number: u64) -> Result<RmwOp> {
    use RmwOp::*;
    #[rustfmt::skip]
    const OPERATIONS: &[RmwOp] = &[
        Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin, FAdd, FSub, FMax, FMin, UIncWrap,
        UDecWrap, USubCond, USubSat, FMaximum, FMinimum,
    ];
    look_up(OPERATIONS, number, "`atomicrmw` operation")
}

pub fn ordering(number: u64) -> Result<Ordering> {
    use Ordering::*;
    const ORDERINGS: &[Ordering] = &[
        NotAtomic,
        Unordered,
        Monotonic,
        Acquire,
        Release,
        AcquireRelease,
        SequentiallyConsistent,
    ];
    look_up(ORDERINGS, number, "atomic ordering")
}

/// The weakest ordering that serves a `cmpxchg` both when it succeeds and when it fails.
pub fn merged_ordering(success: u64, failure: u64) -> Result<Ordering> {
    use Ordering::*;
    Ok(match (ordering(success)?, ordering(failure)?) {
        (_, SequentiallyConsistent) => SequentiallyConsistent,
        (Monotonic, Acquire) => Acquire,
        (Release, Acquire) => AcquireRelease,
        (success, _) => success,
    })
}

/// `bits` has one for each of `flags`, from the lowest.
fn flags_in(bits: u64, flags: &[OpFlags]) -> OpFlags {
    flags.iter().zip(0..).filter(|(_, bit)| bits >> bit & 1 != 0).map(|(&flag, _)| flag).collect()
}

pub fn binary_flags(op: BinaryOp, bits: u64) -> OpFlags {
    use BinaryOp::*;
    const CONTRACTS: u64 = 5;
    const REASSOCIATES: u64 = 7;
    match op {
        Add | Sub | Mul | Shl => flags_in(bits, &[OpFlags::NUW, OpFlags::NSW]),
        UDiv | SDiv | LShr | AShr => flags_in(bits, &[OpFlags::EXACT]),
        Or => flags_in(bits, &[OpFlags::DISJOINT]),
        FAdd | FSub | FMul | FDiv | FRem => {
            flags_in(bits >> REASSOCIATES, &[OpFlags::REASSOCIATES])
                | flags_in(bits >> CONTRACTS, &[OpFlags::CONTRACTS])
        }
        URem | SRem | And | Xor => OpFlags::empty(),
    }
}

pub fn cast_flags(op: CastOp, bits: u64) -> OpFlags {
    match op {
        CastOp::Trunc => flags_in(bits, &[OpFlags::NUW, OpFlags::NSW]),
        CastOp::ZExt | CastOp::UiToFp => flags_in(bits, &[OpFlags::NON_NEGATIVE]),
        _ => OpFlags::empty(),
    }
}
