//! Extends a narrow integer once, in the way that most of its users want.
//!
//! An ordinary value is extended where it is defined, if that serves several users. A PHI has its
//! inputs extended, which is mostly free, and so needs no extension even in a loop.

use ir::{BinaryOp, CastOp, Instruction, Op, ParamFlags, Type, Value, ValueKind};
use mir::{LowType, Operand};

use super::Translator;
use super::operations::condition;
use crate::abi::Extension;

/// How many users of a value need each extension, and how many need either.
#[derive(Clone, Copy, Default)]
pub(super) struct Wishes {
    zero: u16,
    sign: u16,
    either: u16,
}

fn asked_by(flags: ParamFlags) -> Option<Extension> {
    let sign = flags.contains(ParamFlags::SIGN_EXT).then_some(Extension::Sign);
    sign.or(flags.contains(ParamFlags::ZERO_EXT).then_some(Extension::Zero))
}

impl Translator<'_, '_> {
    pub(super) fn gather_wishes(&mut self) {
        let (module, body, wishes) = (self.scope.module, self.body, &mut self.state.wishes);
        wishes.resize(body.local_types.len(), Wishes::default());
        let mut wish = |extension: Extension, values: &[Value]| {
            for value in values {
                let ValueKind::Local(local) = value.kind() else { continue };
                let Wishes { zero, sign, either } = &mut wishes[local as usize];
                let count = match extension {
                    Extension::Zero => zero,
                    Extension::Sign => sign,
                    Extension::Any => either,
                };
                *count = count.saturating_add(1);
            }
        };
        for instruction in &body.instructions {
            match instruction.op {
                Op::Cast(CastOp::SExt | CastOp::SiToFp, value)
                | Op::Binary(BinaryOp::AShr, value, _) => wish(Extension::Sign, &[value]),
                Op::Cast(CastOp::ZExt | CastOp::UiToFp, value)
                | Op::Binary(BinaryOp::LShr, value, _)
                | Op::Branch { condition: value, .. }
                | Op::Select { condition: value, .. }
                | Op::Switch { value, .. } => wish(Extension::Zero, &[value]),
                Op::Binary(BinaryOp::SDiv | BinaryOp::SRem, a, b) => wish(Extension::Sign, &[a, b]),
                Op::Binary(BinaryOp::UDiv | BinaryOp::URem, a, b) => wish(Extension::Zero, &[a, b]),
                Op::Compare(predicate, a, b) => {
                    let is_signed = condition(predicate).is_ok_and(|cond| cond.is_signed());
                    wish(if is_signed { Extension::Sign } else { Extension::Any }, &[a, b]);
                }
                Op::Call(call) | Op::Invoke { call, .. } => {
                    let call = &body.calls[call as usize];
                    let params = &module.attributes[call.attributes].params;
                    for (param, &value) in params.iter().zip(&body.values[call.args]) {
                        asked_by(param.flags).into_iter().for_each(|asked| wish(asked, &[value]));
                    }
                }
                Op::Return(Some(value)) => {
                    let result = module.attributes[self.function.attributes].result;
                    asked_by(result.flags).into_iter().for_each(|asked| wish(asked, &[value]));
                }
                _ => {}
            }
        }
    }

    /// If the result of `instruction` is worth extending: whether by its sign, and its width.
    #[inline]
    pub(super) fn wanted_extension(&self, instruction: &Instruction) -> Option<(bool, u32)> {
        let Wishes { zero, sign, either } = *self.state.wishes.get(instruction.result as usize)?;
        let Type::Int(bits @ ..32) = self.scope.module.types[self.result_type(instruction)] else {
            return None;
        };
        let fewest = if matches!(instruction.op, Op::Phi(_)) { 1 } else { 2 };
        let signed = sign > zero && bits > 1;
        (either.saturating_add(if signed { sign } else { zero }) >= fewest)
            .then_some((signed, bits))
    }

    /// The result of an instruction other than a PHI, extended if that is wanted.
    #[inline]
    pub(super) fn as_wanted(&mut self, instruction: &Instruction, value: Operand) -> Operand {
        let Some((signed, bits)) = self.wanted_extension(instruction) else { return value };
        let extension = if signed { Extension::Sign } else { Extension::Zero };
        self.b.resize(LowType::int(bits), LowType::I32, extension, value)
    }
}
