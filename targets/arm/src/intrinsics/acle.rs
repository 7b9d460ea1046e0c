//! The intrinsics of `arm_acle.h`. Most are the instruction of their name.
//!
//! `TARGET_PURE` or `TARGET_EFFECT` carries its opcode, and its operands in order. Each has one result,
//! so a second is [`SECOND_RESULT`] of the first.

use std::ops::Range;

use ir::{BinaryOp, Error, Result};
use lower::abi::Extension;
use lower::{Builder, Count, IntrinsicCall};
use mir::{Cond, LowType, Operand, Role, Traits, Ty, op};

use crate::inst::*;
use crate::subtarget::*;

const WORD: LowType = LowType::I32;

/// Gives nothing if the intrinsic is none of these.
pub fn lower(
    cpu: Subtarget,
    b: &mut Builder,
    call: &IntrinsicCall,
) -> Option<Result<Vec<Operand>>> {
    let name = call.stem().strip_prefix("arm.")?;
    let mut arguments = call.arguments.to_vec();
    // The type that an exclusive access reaches is the last.
    let suffix = match arguments.pop_if(|last| last.1.is_none()).map(|last| last.0.bits) {
        Some(8) => "b",
        Some(16) => "h",
        None | Some(32) => "",
        Some(_) => return Some(Err(call.mistyped())),
    };
    match (name, &arguments[..], call.results) {
        ("cls", &[(ty @ WORD, value)], [WORD])
        | ("cls64", &[(ty @ LowType::I64, value)], [WORD]) => {
            return Some(Ok(vec![leading_signs(b, ty, value)]));
        }
        ("mrrc" | "mrrc2", &[_, _, _], _) => {
            let field = |all: i64, it: &(_, Operand)| {
                Some(
                    all << 4
                        | b.function.signed(it.1, Ty::S32).filter(|it| (0..16).contains(it))?,
                )
            };
            let Some(fields) = arguments.iter().try_fold(0, field) else {
                return Some(Err(call.mistyped()));
            };
            arguments = vec![(WORD, b.int(WORD, fields))];
        }
        _ => {}
    }
    let is_named = |op: &&Op| encoding(op.opcode()).name.strip_suffix(suffix) == Some(name);
    let op = *OPS.iter().find(is_named)?;
    Some(match is_available(cpu, op)? {
        true => instruction(b, call, op, &arguments),
        false => Err(Error::new(format!("this CPU has no instruction for `llvm.{}`", call.name))),
    })
}

/// Gives nothing for an instruction that is no intrinsic.
fn is_available(cpu: Subtarget, op: Op) -> Option<bool> {
    use Op::*;
    let is_among = |first: Op, last: Op| (first as usize..=last as usize).contains(&(op as usize));
    let (is_wide, is_arm) = (!cpu.is_thumb1(), !cpu.is_thumb());
    let has_dsp = is_wide && (cpu.has(DSP) || !cpu.has(M_PROFILE));
    Some(match op {
        HINT => cpu.has(V6M) || is_arm && cpu.has(V6K),
        DMB | DSB | ISB => cpu.has_barriers(),
        MRRC => is_wide && cpu.has(V5TE),
        MRRC2 | SSAT | USAT => is_wide && cpu.has(V6),
        LDREX | STREX => cpu.has_exclusives() || is_wide && cpu.has(V6),
        LDREXB | LDREXH | STREXB | STREXH | CLREX => cpu.has_exclusives(),
        LDREXD | STREXD => cpu.has_exclusive_pairs(),
        LDAEXD | STLEXD => cpu.has_exclusive_pairs() && cpu.has(ACQUIRE_RELEASE),
        _ if is_among(LDAEXB, LDAEX) || is_among(STLEXB, STLEX) => cpu.has(ACQUIRE_RELEASE),
        _ if is_among(SADD16, SMLSLDX) => has_dsp && cpu.has(V6),
        _ if is_among(QADD, SMLAWT) => has_dsp && cpu.has(V5TE),
        _ if is_among(CRC32B, CRC32CW) => is_wide && cpu.has(CRC),
        _ => return None,
    })
}

/// What an instruction's constant may be.
fn range(op: Op) -> Range<u128> {
    match op {
        Op::HINT => 0..HINTS.len() as u128,
        Op::SSAT => 1..33,
        Op::SSAT16 => 1..17,
        Op::USAT => 0..32,
        Op::MRRC | Op::MRRC2 => 0..1 << 12,
        _ => 0..16,
    }
}

fn instruction(
    b: &mut Builder,
    call: &IntrinsicCall,
    op: Op,
    arguments: &[(LowType, Operand)],
) -> Result<Vec<Operand>> {
    let descriptor = ISA.descriptor(op.opcode());
    let roles: Vec<_> =
        descriptor.roles.iter().filter(|it| it.is_use() || **it == Role::Raw).collect();
    let words: Vec<_> = arguments.iter().flat_map(|it| b.spread(it.1)).collect();
    let results = call.results.iter().map(|ty| ty.bits / 32).sum::<u32>();
    let mut types = arguments.iter().map(|it| &it.0).chain(call.results);
    if !types.all(|ty| [WORD, LowType::I64].contains(ty))
        || (words.len(), results) != (roles.len(), descriptor.defs.count_ones())
    {
        return Err(call.mistyped());
    }
    let range = range(op);
    let is_allowed = |word| b.function.constant(word).is_some_and(|it| range.contains(&it));
    if roles.iter().zip(&words).any(|(role, &word)| **role == Role::Raw && !is_allowed(word)) {
        let (name, least, most) = (call.name, range.start, range.end - 1);
        return Err(Error::new(format!("`llvm.{name}` takes a constant from {least} to {most}")));
    }
    let has_effect = descriptor.is(Traits::EFFECT | Traits::MEMORY);
    let carrier = if has_effect { op::TARGET_EFFECT } else { op::TARGET_PURE };
    let mut values = vec![b.define_custom(carrier, Ty::S32, op as i32, &words)];
    if results == 2 {
        values.push(b.define_custom(op::TARGET_PURE, Ty::S32, SECOND_RESULT, &[values[0]]));
    }
    values.truncate(results as usize);
    Ok(if call.results == [LowType::I64] { vec![b.bundle(&values)] } else { values })
}

/// How many bits after the sign equal it.
fn leading_signs(b: &mut Builder, ty: LowType, value: Operand) -> Operand {
    let inverse = b.binary_by(BinaryOp::Xor, ty, value, -1);
    let is_negative = b.compare_with(Cond::Slt, ty, value, 0);
    let positive = b.select(ty, is_negative, inverse, value);
    let zeros = b.count(Count::LeadingZeros, ty, positive);
    let zeros = b.resize(ty, WORD, Extension::Any, zeros);
    b.binary_by(BinaryOp::Sub, WORD, zeros, 1)
}
