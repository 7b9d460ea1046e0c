//! Choosing between two values of any type.

use mir::{Cond, LowType, Operand, Ty, op};

use crate::legalize::vectors::masks;
use crate::{Builder, Form};

pub(crate) fn select(
    b: &mut Builder,
    ty: LowType,
    condition: Operand,
    yes: Operand,
    no: Operand,
) -> Operand {
    if ty == LowType::I1 && no == Operand::ZERO {
        return b.arith(op::AND, Ty::S32, condition, yes);
    } else if ty == LowType::I1 && yes == Operand::ONE {
        return b.arith(op::OR, Ty::S32, condition, no);
    }
    let (register, count) = match b.form(ty) {
        Form::Register(register) if register.is_int() && b.optimises => {
            return b.choose_by_each_test(register, condition, [yes, no]);
        }
        Form::Register(register) => {
            let test = b.test(condition);
            return b.choose(register, test, yes, no);
        }
        Form::Lanes(_) => {
            return b.map_lanes(ty, [(ty, yes), (ty, no)], |b, [yes, no]| {
                b.select(ty.lane(), condition, yes, no)
            });
        }
        Form::Words(count) => (b.widest(), count),
        Form::Pieces(piece, count) => (piece, count),
    };
    let test = b.test(condition);
    b.collect(count, |b, at| b.choose(register, test, b.member(yes, at), b.member(no, at)))
}

pub(crate) fn extreme(
    builder: &mut Builder,
    cond: Cond,
    ty: LowType,
    a: Operand,
    b: Operand,
) -> Operand {
    let opcode = match cond {
        Cond::Slt => op::SMIN,
        Cond::Sgt => op::SMAX,
        Cond::Ult => op::UMIN,
        _ => op::UMAX,
    };
    if let Some(result) = builder.try_native(opcode, ty, [a, b]) {
        return result;
    } else if builder.packing(ty).is_some() {
        let first = builder.compare(cond, ty, a, b);
        return masks::select_lanes(builder, ty, first, a, b);
    }
    builder.map_lanes(ty, [(ty, a), (ty, b)], |builder, [a, b]| {
        let first = builder.compare(cond, ty.lane(), a, b);
        builder.select(ty.lane(), first, a, b)
    })
}
