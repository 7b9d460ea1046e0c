//! The intrinsics of NEON, cryptography and CRC. Most are a row of the table of instructions, whose
//! pattern has a letter for the result, `=`, and one for each argument:
//!
//! | Letter | Type |
//! |---|---|
//! | `V` | The instruction's own vector, of 64 or 128 bits |
//! | `H`, `A` | The same, if it has 64 bits, or at least four lanes |
//! | `D`, `P` | A vector with lanes twice as wide: of 128 bits, or of the same size |
//! | `Q` | Any vector of 128 bits |
//! | `U`, `S` | The first of such wide lanes as a scalar, extended with zeros or its sign |
//! | `w`, `x`, `e` | An `i32` or `i64` in a general register, or an `i64` in a vector register |
//! | `l`, `r` | A constant by which lanes can shift left, or right |
//!
//! A call says that the CPU has the instruction, so features are not checked.

use ir::{BinaryOp, Result};
use lower::abi::Extension;
use lower::legalize::vectors::structures::{self, Order};
use lower::{Builder, IntrinsicCall};
use mir::generic::Custom;
use mir::{LowType, Opcode, Operand, Ty, op};

use crate::inst::{Op, Row, SHORT};

const NONE: Operand = Operand::NONE;

/// Gives nothing if the call has the wrong types.
type Build = fn(&mut Builder, &IntrinsicCall) -> Option<Vec<Operand>>;

/// The intrinsics of `llvm.aarch64.neon` that are made of other operations.
const COMPOSED: &[(&[&str], Build)] = &[
    (&["uaddv"], |b, call| reduce(b, call, op::ADD, Extension::Zero)),
    (&["saddv"], |b, call| reduce(b, call, op::ADD, Extension::Sign)),
    (&["uminv"], |b, call| reduce(b, call, op::UMIN, Extension::Zero)),
    (&["umaxv"], |b, call| reduce(b, call, op::UMAX, Extension::Zero)),
    (&["sminv"], |b, call| reduce(b, call, op::SMIN, Extension::Sign)),
    (&["smaxv"], |b, call| reduce(b, call, op::SMAX, Extension::Sign)),
    (&["faddv"], |b, call| reduce_pairs(b, call, Op::VFaddp)),
    (&["fmaxv"], |b, call| reduce_pairs(b, call, Op::VFmaxp)),
    (&["fminv"], |b, call| reduce_pairs(b, call, Op::VFminp)),
    (&["fmaxnmv"], |b, call| reduce_pairs(b, call, Op::VFmaxnmp)),
    (&["fminnmv"], |b, call| reduce_pairs(b, call, Op::VFminnmp)),
    (&["tbl2", "tbl3", "tbl4"], |b, call| look_up(b, call, 0)),
    (&["tbx2", "tbx3", "tbx4"], |b, call| look_up(b, call, 1)),
    (&["ld1x2", "ld1x3", "ld1x4"], |b, call| load(b, call, Order::InTurn)),
    (&["ld2", "ld3", "ld4"], |b, call| load(b, call, Order::Interleaved)),
    (&["st1x2", "st1x3", "st1x4"], |b, call| store(b, call, Order::InTurn)),
    (&["st2", "st3", "st4"], |b, call| store(b, call, Order::Interleaved)),
];

pub fn lower(b: &mut Builder, call: &IntrinsicCall) -> Result<Vec<Operand>> {
    let name = call.stem().strip_prefix("aarch64.").ok_or_else(|| call.unsupported())?;
    let mut rows = (0..).map_while(Op::numbered);
    let op = rows.find(|op| op.row().is_some_and(|row| row.intrinsic.0 == name));
    let short_name = name.strip_prefix("neon.").unwrap_or_default();
    let composed = COMPOSED.iter().find(|row| row.0.contains(&short_name));
    let results = match (op.filter(|_| !name.is_empty()), composed) {
        (None, None) => return Err(call.unsupported()),
        _ if let Some(recorded) = b.record_intrinsic(call) => Some(recorded),
        (Some(op), _) => instruction(b, op, call.results, call.arguments).map(|it| vec![it]),
        (_, Some((_, build))) => build(b, call),
    };
    results.ok_or_else(|| call.mistyped())
}

/// The instruction's own vector, if the types fit its row.
fn own_type(b: &Builder, row: &Row, types: &[(LowType, Operand)]) -> Option<LowType> {
    let letters = || row.intrinsic.1.bytes().filter(|&letter| letter != b'=');
    let takes = |bits: &u32| row.lanes.contains(['b', 'h', 's', 'd'][bits.ilog2() as usize - 3]);
    let own = match letters().zip(types).find(|it| b"VHA".contains(&it.0)) {
        Some((_, &(ty, _))) => Some(ty).filter(|&ty| b.is_packed_data(ty) && takes(&ty.bits))?,
        None => Ty::VECTORS
            .map(LowType::from)
            .into_iter()
            .find(|ty| takes(&ty.bits))
            .unwrap_or(LowType::I64),
    };
    let fits = |(letter, &(ty, value)): (u8, &(LowType, Operand))| {
        let is_vector =
            |bits, total| b.is_packed_data(ty) && (ty.bits, ty.total_bits()) == (bits, total);
        let amount = b.function.signed(value, Ty::S32).filter(|_| ty.is_int()).unwrap_or(-1);
        match letter {
            b'V' => is_vector(own.bits, own.total_bits()),
            b'H' => is_vector(own.bits, 64),
            b'A' => ty.lanes >= 4,
            b'D' => is_vector(2 * own.bits, 128),
            b'P' => ty.bits == 2 * own.bits && ty.total_bits() == own.total_bits(),
            b'Q' => is_vector(ty.bits, 128),
            b'U' | b'S' => ty.is_int(),
            b'w' => ty == LowType::I32,
            b'l' => (0..own.bits.into()).contains(&amount),
            b'r' => (1..=own.bits.into()).contains(&amount),
            _ => ty == LowType::I64,
        }
    };
    let is_whole = matches!(own.total_bits(), 64 | 128) && letters().count() == types.len();
    (is_whole && letters().zip(types).all(fits)).then_some(own)
}

fn instruction(
    b: &mut Builder,
    op: Op,
    results: &[LowType],
    arguments: &[(LowType, Operand)],
) -> Option<Operand> {
    let (row, &[result]) = (op.row()?, results) else { return None };
    let types: Vec<_> = [(result, NONE)].into_iter().chain(arguments.iter().copied()).collect();
    let (own, pattern) = (own_type(b, row, &types)?, row.intrinsic.1.as_bytes());
    let mut uses = [NONE; 3];
    for ((slot, &(ty, value)), letter) in uses.iter_mut().zip(arguments).zip(&pattern[2..]) {
        *slot = if *letter == b'e' { b.splat(ty.with_lanes(2), value) } else { value };
    }
    if pattern[0] == b'w' {
        return Some(b.define_custom(op::TARGET_PURE, Ty::S32, op as i32, &uses));
    }
    let piece = own.with_lanes((128 / own.bits) as u16).exact()?;
    let detail = if own.total_bits() == 64 { (SHORT >> 8) as u8 } else { 0 };
    let (opcode, number, [first, second, c]) = (op::TARGET_PURE, op as i32, uses);
    let value = b.define_by(piece, |result| Custom {
        opcode,
        ty: piece,
        detail,
        result,
        a: first,
        b: second,
        c,
        number,
        d: NONE,
    });
    if result.lanes > 1 {
        return Some(value);
    }
    let wide = LowType::int(2 * own.bits);
    let lane = b.lane(wide.with_lanes(2), value, 0);
    let extension = if pattern[0] == b'S' { Extension::Sign } else { Extension::Zero };
    Some(match result.is_vector() {
        true => b.vector(result, &[lane]),
        false => b.resize(wide, result, extension, lane),
    })
}

fn reduce(
    b: &mut Builder,
    call: &IntrinsicCall,
    opcode: Opcode,
    extension: Extension,
) -> Option<Vec<Operand>> {
    let (&[result], &[(ty, vector)]) = (call.results, call.arguments) else { return None };
    (result.is_int() && ty.is_vector() && ty.float.is_none()).then(|| {
        let lane = b.reduce_lanes(opcode, ty, vector);
        vec![b.resize(ty.lane(), result, extension, lane)]
    })
}

/// Combines neighbours until one lane is left, which is the order that the architecture has.
fn reduce_pairs(b: &mut Builder, call: &IntrinsicCall, op: Op) -> Option<Vec<Operand>> {
    let (&[result], &[(ty, vector)]) = (call.results, call.arguments) else { return None };
    let rounds = ty.lanes.checked_ilog2().filter(|_| result == ty.lane())?;
    let reduced =
        (0..rounds).try_fold(vector, |it, _| instruction(b, op, &[ty], &[(ty, it); 2]))?;
    Some(vec![b.lane(ty, reduced, 0)])
}

/// The tables come after `first` other arguments. Each is searched alone, so that they need not
/// lie in consecutive registers.
fn look_up(b: &mut Builder, call: &IntrinsicCall, first: usize) -> Option<Vec<Operand>> {
    let (&(ty, mut indices), others) = call.arguments.split_last()?;
    let (start, tables) = others.split_at_checked(first)?;
    let mut found = start.first().copied();
    for &table in tables {
        let op = if found.is_some() { Op::VTbx } else { Op::VTbl };
        let arguments: Vec<_> = found.into_iter().chain([table, (ty, indices)]).collect();
        found = Some((ty, instruction(b, op, call.results, &arguments)?));
        indices = b.binary_by(BinaryOp::Sub, ty, indices, 16);
    }
    Some(vec![found.filter(|_| !tables.is_empty())?.1])
}

fn load(b: &mut Builder, call: &IntrinsicCall, order: Order) -> Option<Vec<Operand>> {
    structures::load(b, order, call.results, *call.arguments.first()?)
}

fn store(b: &mut Builder, call: &IntrinsicCall, order: Order) -> Option<Vec<Operand>> {
    let (&address, vectors) = call.arguments.split_last().filter(|_| call.results.is_empty())?;
    structures::store(b, order, vectors, address).map(|()| Vec::new())
}
