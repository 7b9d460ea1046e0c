//! The instructions that [intrinsics](crate::intrinsics) ask for by number.

use ir::Result;
use machine::unselectable;
use mir::Inst;

use super::Select;

impl Select<'_, '_> {
    pub(super) fn intrinsic(&mut self, inst: &Inst) -> Result<()> {
        let simd = self.as_simd(inst).ok_or_else(|| unselectable(inst))?;
        let simd = self.fuse(simd);
        let (row, sources) = (simd.row(), self.source_operands(simd));
        // An access has its size and its order beside its type.
        let aux = simd.ty.aux() | inst.aux & 0xff00;
        self.s.emit(match row.has_result() {
            true => Inst::computing(simd.op, aux, inst.result(), sources),
            false => Inst::new(simd.op.opcode(), aux, sources),
        });
        Ok(())
    }
}
