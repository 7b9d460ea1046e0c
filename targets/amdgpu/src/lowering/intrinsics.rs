//! The `llvm.amdgcn` intrinsics of compute kernels, and the shared ones that have instructions.

use ir::{BinaryOp, Error, FloatKind, Result};
use lower::abi::Extension;
use lower::{Builder, IntrinsicCall};
use mir::{Cond, LowType, Operand, Ty};

use super::routines::machine;
use crate::inst::Op;
use crate::space::Space;
use crate::special::{Inputs, Special};

const I32: LowType = LowType::I32;
const HALF: LowType = LowType::float(FloatKind::Half);

/// Those that are one instruction. The types choose among rows of one name.
const PLAIN: &[(&str, Op)] = &[
    ("rcp", Op::VRcpF32),
    ("rcp", Op::VRcpF64),
    ("rsq", Op::VRsqF32),
    ("rsq", Op::VRsqF64),
    ("sqrt", Op::VSqrtF32),
    ("sqrt", Op::VSqrtF64),
    ("exp2", Op::VExpF32),
    ("log", Op::VLogF32),
    ("sin", Op::VSinF32),
    ("cos", Op::VCosF32),
    ("fract", Op::VFractF32),
    ("fract", Op::VFractF64),
    ("frexp.mant", Op::VFrexpMantF32),
    ("frexp.mant", Op::VFrexpMantF64),
    ("frexp.exp", Op::VFrexpExpF32),
    ("frexp.exp", Op::VFrexpExpF64),
    ("fmed3", Op::VMed3F32),
    ("div.fixup", Op::VDivFixupF32),
    ("div.fixup", Op::VDivFixupF64),
    ("class", Op::VClassF32),
    ("class", Op::VClassF64),
    ("ubfe", Op::VBfeU),
    ("sbfe", Op::VBfeI),
    ("alignbyte", Op::VAlignbyte),
    ("perm", Op::VPerm),
    ("mul.u24", Op::VMulU24),
    ("mul.i24", Op::VMulI24),
    ("mbcnt.lo", Op::VMbcntLo),
    ("mbcnt.hi", Op::VMbcntHi),
];

/// Whether shared code knows it, but would not use the instruction.
pub fn is_native(name: &str) -> bool {
    let is_half = name.ends_with("f16") && !name.ends_with("bf16");
    is_half && (name.starts_with("fma.") || name.starts_with("fmuladd."))
}

fn type_of_letter(letter: u8) -> LowType {
    match letter {
        b'f' => LowType::F32,
        b'd' => LowType::F64,
        b's' => LowType::I1,
        _ => I32,
    }
}

pub fn lower(b: &mut Builder, call: &IntrinsicCall) -> Result<Vec<Operand>> {
    if let Some(results) = b.record_intrinsic(call) {
        return Ok(results);
    }
    // The end of this one's name looks like a type.
    let stem = if call.name.starts_with("amdgcn.mul.i24") { "amdgcn.mul.i24" } else { call.stem() };
    let name = match (stem.strip_prefix("amdgcn."), call.results, call.arguments) {
        (Some(name), ..) => name,
        (None, &[ty], &[x, y, z])
            if is_native(call.name) && [x.0, y.0, z.0] == [ty; 3] && ty.lane() == HALF =>
        {
            return Ok(vec![b.map_lanes(ty, [x, y, z], |b, lanes| machine(b, Op::VFmaF16, lanes))]);
        }
        _ => return Err(call.unsupported()),
    };
    let types = || call.results.iter().copied().chain(call.arguments.iter().map(|it| it.0));
    let fits = |op: Op| {
        call.results.len() == 1 && types().eq(op.row().types.iter().map(|&it| type_of_letter(it)))
    };
    if let Some(&(_, op)) = PLAIN.iter().find(|it| it.0 == name && fits(it.1)) {
        let sources =
            std::array::from_fn(|at| call.arguments.get(at).map_or(Operand::NONE, |it| it.1));
        return Ok(vec![machine::<3>(b, op, sources)]);
    }
    match *call.results {
        [] => effect(b, name, call).map(|()| Vec::new()),
        [ty] => value(b, name, ty, call).map(|value| vec![value]),
        _ => Err(call.unsupported()),
    }
}

fn constant(b: &Builder, call: &IntrinsicCall, index: usize) -> Result<u32> {
    let (ty, value) = call.arguments[index];
    let bits =
        b.function.constant(value).map(|bits| bits as u32 & (u32::MAX >> (32 - ty.bits.min(32))));
    bits.ok_or_else(|| {
        Error::new(format!("argument {index} of `llvm.{}` must be a constant", call.name))
    })
}

fn effect(b: &mut Builder, name: &str, call: &IntrinsicCall) -> Result<()> {
    let (op, number) = match (name, call.arguments) {
        ("s.barrier", []) => (Op::Barrier, 0),
        ("s.sleep", [(I32, _)]) => (Op::Sleep, constant(b, call, 0)? & 0x7f),
        ("s.waitcnt", [(I32, _)]) => (Op::Drain, 0),
        // The lanes of a wave run together anyway, and nothing is scheduled.
        ("wave.barrier" | "sched.barrier" | "sched.group.barrier", _) => {
            b.keep(Operand::NONE);
            return Ok(());
        }
        _ => return Err(call.unsupported()),
    };
    b.push(Special::Bare(op).inst(Ty::S32, Operand::NONE, &[Operand::small(number as i16)]));
    Ok(())
}

/// Moves values of any type between lanes, a word at a time.
fn by_words<const N: usize>(
    b: &mut Builder,
    ty: LowType,
    values: [Operand; N],
    mut work: impl FnMut(&mut Builder, [Operand; N]) -> Operand,
) -> Operand {
    let count = ty.total_bits().div_ceil(32);
    let (exact, padded) = (LowType::int(ty.total_bits()), LowType::int(32 * count));
    let words = if count == 1 { I32 } else { I32.with_lanes(count as u16) };
    let sources = values.map(|value| {
        let bits = b.bitcast(ty, exact, value);
        let bits = b.resize(exact, padded, Extension::Any, bits);
        (words, b.bitcast(padded, words, bits))
    });
    let moved = b.map_lanes(words, sources, |b, lanes| work(b, lanes));
    let bits = b.bitcast(words, padded, moved);
    let bits = b.resize(padded, exact, Extension::Any, bits);
    b.bitcast(exact, ty, bits)
}

fn value(b: &mut Builder, name: &str, ty: LowType, call: &IntrinsicCall) -> Result<Operand> {
    let is_mask = ty == I32 || ty == LowType::I64;
    if let Some(input) = Inputs::read_by(name) {
        let register = if Inputs::WIDE.contains(input) { Ty::S64 } else { Ty::S32 };
        let fits = ty == register.into() && call.arguments.is_empty();
        return fits
            .then(|| Special::Input(input).define(b, register, &[]))
            .ok_or_else(|| call.mistyped());
    }
    Ok(match (name, call.arguments) {
        ("kernarg.segment.ptr", []) if ty == LowType::I64 => {
            Special::Arguments.define(b, Ty::S64, &[])
        }
        ("wavefrontsize", []) if ty == I32 => Operand::small(32),
        ("is.shared" | "is.private", &[(LowType::I64, pointer)]) if ty == LowType::I1 => {
            let space = if name == "is.shared" { Space::Local } else { Space::Private };
            let start = Special::Aperture(space).define(b, Ty::S64, &[]);
            let [own, start] = [pointer, start].map(|it| Special::High.define(b, Ty::S32, &[it]));
            b.compare(Cond::Eq, I32, own, start)
        }
        ("ballot", &[(LowType::I1, vote)]) if is_mask => {
            let vote = b.resize(LowType::I1, I32, Extension::Zero, vote);
            let votes = Special::Ballot.define(b, Ty::S32, &[vote]);
            b.resize(I32, ty, Extension::Zero, votes)
        }
        ("inverse.ballot", &[(I32, mask)]) if ty == LowType::I1 => {
            Special::OwnBit.define(b, Ty::S32, &[mask])
        }
        ("readfirstlane", &[(own, value)]) if own == ty => {
            by_words(b, ty, [value], |b, word| Special::First.define(b, Ty::S32, &word))
        }
        ("readlane", &[(own, value), (I32, lane)]) if own == ty => {
            by_words(b, ty, [value], |b, [word]| machine(b, Op::VReadlane, [word, lane]))
        }
        ("writelane", &[(own, value), (I32, lane), (other, old)]) if [own, other] == [ty; 2] => {
            by_words(b, ty, [old, value], |b, [old, word]| {
                machine(b, Op::Writelane, [old, word, lane])
            })
        }
        ("ds.bpermute" | "ds.permute", &[(I32, address), (I32, value)]) if ty == I32 => machine(
            b,
            if name == "ds.permute" { Op::Permute } else { Op::Bpermute },
            [value, address],
        ),
        ("ds.swizzle", &[(I32, value), (I32, _)]) if ty == I32 => {
            let pattern = b.int(I32, (constant(b, call, 1)? & 0xffff).into());
            machine(b, Op::Swizzle, [value, pattern])
        }
        ("mov.dpp", &[(own, value), _, _, _, _]) if own == ty => dpp(b, call, ty, [value; 2])?,
        ("update.dpp", &[(own, old), (other, value), _, _, _, _]) if [own, other] == [ty; 2] => {
            dpp(b, call, ty, [old, value])?
        }
        (
            "permlane16" | "permlanex16",
            &[(own, old), (other, value), (I32, low), (I32, high), _, _],
        ) if [own, other] == [ty; 2] => {
            let flags = constant(b, call, 4)? & 1 | (constant(b, call, 5)? & 1) << 1;
            let detail = (flags | u32::from(name == "permlanex16") << 2) as u8;
            by_words(b, ty, [old, value], |b, [old, word]| {
                let inst = |result| {
                    Special::Machine(Op::Permlane).inst(Ty::S32, result, &[old, word, low, high])
                };
                b.define_by(Ty::S32, |result| mir::generic::Custom { detail, ..inst(result) })
            })
        }
        ("fdiv.fast", &[(LowType::F32, x), (LowType::F32, y)]) if ty == LowType::F32 => {
            b.binary(BinaryOp::FDiv, ty, x, y)
        }
        _ => return Err(call.unsupported()),
    })
}

/// The last four arguments are the pattern, the masks of rows and of banks, and whether a lane that
/// has no source gets zero.
fn dpp(
    b: &mut Builder,
    call: &IntrinsicCall,
    ty: LowType,
    values: [Operand; 2],
) -> Result<Operand> {
    let field = |index: usize| constant(b, call, call.arguments.len() - 4 + index);
    let pattern = field(0)?;
    if !matches!(pattern, 0..=0xff | 0x101..=0x10f | 0x111..=0x11f | 0x121..=0x12f | 0x140 | 0x141 | 0x150..=0x16f)
    {
        return Err(Error::new(format!("RDNA 3 has no DPP pattern {pattern:#x}")));
    }
    let control = pattern << 8 | (field(3)? & 1) << 19 | (field(2)? & 15) << 24 | field(1)? << 28;
    let control = b.int(I32, (control as i32).into());
    Ok(by_words(b, ty, values, |b, [old, word]| machine(b, Op::Dpp, [old, word, control])))
}
