//! The o32 calling convention (System V ABI, MIPS supplement, chapter 3).

use ir::{Align, ParamFlags, Result};
use lower::abi::{CallLayout, Convention, Part, PassedLeaf, Passing, Shape, StackArea};
use mir::{PReg, Ty};

use super::{assign_result, finish, justify, split};
use crate::regs::{A0, A1, A2, A3};
use crate::subtarget::Subtarget;

/// The first 16 bytes of the arguments travel in these. The caller still leaves room for them.
const ARGUMENT_REGISTERS: [PReg; 4] = [A0, A1, A2, A3];
const HOME_BYTES: u32 = 16;
const LEADING_FLOAT_REGISTERS: [u8; 2] = [12, 14];

const WORD: Align = Align::covering(4);
const DOUBLEWORD: Align = Align::covering(8);

/// o32 lays arguments out like a struct, whose first 16 bytes travel in `$a0`–`$a3`.
pub struct O32 {
    cpu: Subtarget,
    area: StackArea,
    variadic: bool,
    /// The floating-point registers that are left. Any other argument ends their use.
    leading_floats: &'static [u8],
}

impl O32 {
    pub fn new(cpu: Subtarget, variadic: bool) -> Self {
        let leading_floats = if variadic { &[][..] } else { &LEADING_FLOAT_REGISTERS };
        Self { cpu, area: StackArea::default(), variadic, leading_floats }
    }

    /// Places one part, or a `double` as two words.
    fn assign(&mut self, leaf: &mut PassedLeaf, ty: Ty, align: Align) {
        let offset = self.area.reserve(ty.bytes().into(), align);
        let leading = std::mem::take(&mut self.leading_floats).split_first();
        match leading.filter(|_| ty.is_float()) {
            Some((&number, rest)) => {
                self.leading_floats = rest;
                leaf.in_register(ty, self.cpu.float_file().register(number, ty));
            }
            None if offset < HOME_BYTES => Self::in_words(leaf, offset, offset + ty.bytes()),
            // Lanes share a leaf's parts equally, so all are words if some may have to be.
            None if ty == Ty::F64 && leaf.ty.is_vector() && leaf.parts.iter().any(is_word) => {
                leaf.on_stack(Ty::S32, offset);
                leaf.on_stack(Ty::S32, offset + 4);
            }
            None => leaf.on_stack(ty, offset),
        }
    }

    fn in_words(leaf: &mut PassedLeaf, start: u32, end: u32) {
        for &register in &ARGUMENT_REGISTERS[start as usize / 4..end as usize / 4] {
            leaf.in_register(Ty::S32, register);
        }
    }

    /// The alignment of a leaf's first part. Among the registers, LLVM heeds only that of
    /// doublewords, and only for integers.
    fn alignment(&self, leaf: &PassedLeaf, ty: Ty) -> Align {
        let align = if leaf.ty.is_vector() { leaf.align.min(DOUBLEWORD) } else { leaf.align };
        let is_paired = align == DOUBLEWORD && ty != Ty::F32;
        if is_paired || self.area.bytes >= HOME_BYTES { align } else { WORD }
    }

    fn by_value(&mut self, leaf: &mut PassedLeaf, bytes: u64, align: Align) {
        let align = if self.area.bytes < HOME_BYTES { align.min(DOUBLEWORD) } else { align };
        let start = self.area.reserve(WORD.round_up(bytes), align);
        self.leading_floats = &[];
        Self::in_words(leaf, start.min(HOME_BYTES), self.area.bytes.min(HOME_BYTES));
        if self.area.bytes > HOME_BYTES || bytes == 0 {
            leaf.on_stack(Ty::S32, start.max(HOME_BYTES));
        }
    }
}

fn is_word(part: &Part) -> bool {
    part.ty == Ty::S32
}

impl Convention for O32 {
    fn result(&mut self, value: &mut Passing) -> Result<bool> {
        Ok(assign_result(&self.cpu, value))
    }

    fn argument(&mut self, value: &mut Passing) -> Result<()> {
        let is_in_reg = value.has(ParamFlags::IN_REG);
        for leaf in &mut value.leaves {
            if let Shape::ByVal { bytes, align } = leaf.shape {
                self.by_value(leaf, bytes, align);
                continue;
            }
            justify(&self.cpu, is_in_reg, leaf);
            let (ty, count) = split(&self.cpu, leaf);
            let mut align = self.alignment(leaf, ty);
            for _ in 0..count {
                self.assign(leaf, ty, std::mem::replace(&mut align, WORD));
            }
        }
        Ok(())
    }

    fn finish(&mut self, layout: &mut CallLayout) {
        finish(&self.cpu, self.area.bytes.max(HOME_BYTES), layout);
        layout.home_bytes = HOME_BYTES;
        if self.variadic {
            let free = ARGUMENT_REGISTERS.iter().skip(self.area.bytes as usize / 4);
            layout.unnamed = free.map(|&register| (register, Ty::S32)).collect();
        }
    }
}
