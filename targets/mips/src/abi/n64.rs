//! The n64 calling convention ("MIPSpro N32 ABI Handbook", chapter 2).
//!
//! Each part of the arguments takes a doubleword. The first eight travel in registers: the one at
//! position `n` in `$a<n>`, or if it is a named float in `$f<12 + n>`. There is no home area.

use ir::{Align, ParamFlags, Result};
use lower::abi::{
    CallLayout, Convention, Extension, PassedLeaf, Passing, Shape, Signature, StackArea,
};
use mir::{PReg, Ty};

use super::{assign_result, finish, justify, split};
use crate::regs::A0;
use crate::subtarget::Subtarget;

pub const ARGUMENT_REGISTERS: u8 = 8;
const FIRST_FLOAT_REGISTER: u8 = 12;

const DOUBLEWORD: Align = Align::covering(8);

pub struct N64 {
    cpu: Subtarget,
    /// The next position.
    position: u8,
    area: StackArea,
    variadic: bool,
    /// A value of 16 bytes starts at an even position. Front ends pad their own signatures for
    /// that, but none has seen that of a runtime routine.
    aligns_pairs: bool,
}

fn general(position: u8) -> PReg {
    PReg::new(A0.unit() + position)
}

/// Whether the sender's attribute makes a narrow integer the sign extension of its low word.
fn is_extended_word(leaf: &PassedLeaf) -> bool {
    leaf.trusted && leaf.ty.is_int() && (leaf.extension == Extension::Sign || leaf.ty.bits < 32)
}

impl N64 {
    pub fn new(cpu: Subtarget, signature: &Signature) -> Self {
        let (variadic, aligns_pairs) = (signature.named.is_some(), signature.register_words != 0);
        Self { cpu, position: 0, area: StackArea::default(), variadic, aligns_pairs }
    }

    fn take_position(&mut self) -> Option<u8> {
        let position = Some(self.position).filter(|&position| position < ARGUMENT_REGISTERS)?;
        self.position += 1;
        Some(position)
    }

    fn align(&mut self, align: Align) {
        if align > DOUBLEWORD {
            self.position = self.position.next_multiple_of(2);
        }
    }

    fn assign(&mut self, leaf: &mut PassedLeaf, ty: Ty, is_named: bool) {
        let Some(position) = self.take_position() else {
            // A short float lies at the start of its doubleword, and an integer fills it.
            let is_soft_float = leaf.ty.float.is_some() && !leaf.ty.is_vector() && is_named;
            let is_short = ty == Ty::S32 && is_soft_float && !self.cpu.has_fpu();
            let stored =
                if ty.is_float() || is_short && !leaf.left_justified { ty } else { Ty::S64 };
            return leaf.on_stack(stored, self.area.reserve(8, DOUBLEWORD));
        };
        match ty {
            Ty::F32 | Ty::F64 if is_named => {
                let number = FIRST_FLOAT_REGISTER + position;
                leaf.in_register(ty, self.cpu.float_file().register(number, ty));
            }
            Ty::F32 => leaf.in_register(Ty::S32, general(position)),
            Ty::S32 if is_extended_word(leaf) && !leaf.left_justified => {
                leaf.in_register(ty, general(position));
            }
            _ => leaf.in_register(Ty::S64, general(position)),
        }
    }

    fn by_value(&mut self, leaf: &mut PassedLeaf, bytes: u64, align: Align) {
        self.align(align);
        let mut left = DOUBLEWORD.round_up(bytes);
        while left > 0
            && let Some(position) = self.take_position()
        {
            leaf.in_register(Ty::S64, general(position));
            left -= DOUBLEWORD.bytes();
        }
        if left > 0 || bytes == 0 {
            leaf.on_stack(Ty::S64, self.area.reserve(left, align.max(DOUBLEWORD)));
        }
    }
}

impl Convention for N64 {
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
            if self.aligns_pairs {
                self.align(leaf.align);
            }
            justify(&self.cpu, is_in_reg, leaf);
            let (ty, count) = split(&self.cpu, leaf);
            // C extends the sign of every word, even an unsigned one, and GCC's callees rely on it.
            if ty == Ty::S32 && leaf.ty.bits == 32 && leaf.extension == Extension::Any {
                leaf.extension = Extension::Sign;
            }
            (0..count).for_each(|_| self.assign(leaf, ty, !value.unnamed));
        }
        Ok(())
    }

    fn finish(&mut self, layout: &mut CallLayout) {
        finish(&self.cpu, self.area.bytes, layout);
        if self.variadic {
            let free = self.position..ARGUMENT_REGISTERS;
            layout.unnamed = free.map(|position| (general(position), Ty::S64)).collect();
        }
    }
}
