//! The instructions that [intrinsics](crate::intrinsics) ask for by number.

use ir::Result;
use machine::{Selector, unselectable};
use mir::generic::Custom;
use mir::{Inst, Operand, OperandPart, Ty};

use super::Select;
use crate::inst::{Op, Row, views as own};

impl Select<'_, '_> {
    pub(super) fn intrinsic(&mut self, inst: &Inst) -> Result<()> {
        let Custom { result, a, b, c, number, .. } = inst.parts();
        let op = Op::numbered(number as usize).ok_or_else(|| unselectable(inst))?;
        match self.s.signed(a, Ty::S32) {
            _ if let Some(row) = op.row().filter(|row| !row.intrinsic.0.is_empty()) => {
                let sources = self.sources(row, [a, b, c]);
                self.emit(op, inst.aux, result, sources);
            }
            Some(number) => self.s.emit(own::System { op, number: number as i32 }),
            None => self.emit(op, inst.aux, result, []),
        }
        Ok(())
    }

    /// Each argument in the place that the row's pattern gives it.
    fn sources(&mut self, row: &Row, mut arguments: [Operand; 3]) -> [Operand; 3] {
        for (value, letter) in arguments.iter_mut().zip(row.intrinsic.1.bytes().skip(2)) {
            *value = match letter {
                b'l' | b'r' => (self.s.signed(*value, Ty::S32).unwrap_or(0) as i32).write(),
                b'w' => self.register(*value, Ty::S32),
                b'x' => self.register(*value, Ty::S64),
                _ => self.register(*value, Ty::V2S64),
            };
        }
        arguments
    }
}
