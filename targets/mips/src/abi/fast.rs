//! LLVM's `fastcc`, under either ABI.

use ir::{Align, Result};
use lower::abi::{CallLayout, Convention, Passing, Shape, StackArea};
use mir::{PReg, RegSet, Ty};

use super::{assign_result, finish, split};
use crate::regs::{A0, T8, V1};
use crate::subtarget::Subtarget;

/// `fastcc` passes floats in `$f0` to `$f19`.
const FAST_FLOAT_REGISTERS: u8 = 20;

/// `fastcc` gives each part the first free register of its kind, and has no home area.
pub struct Fast {
    cpu: Subtarget,
    area: StackArea,
    taken: RegSet,
}

impl Fast {
    pub fn new(cpu: Subtarget) -> Self {
        Self { cpu, area: StackArea::default(), taken: RegSet::EMPTY }
    }

    fn take(&mut self, ty: Ty) -> Option<PReg> {
        let is_free = |register: &PReg| !self.taken.touches(*register);
        let register = if ty.is_int() {
            // Those for arguments, and the temporaries after them.
            (A0.unit()..A0.unit() + 12).map(PReg::new).chain([T8, V1]).find(is_free)
        } else {
            let file = self.cpu.float_file();
            let class = file.classes()[usize::from(file.class_of()[ty.index()].0)];
            let all = (0..FAST_FLOAT_REGISTERS).map(|number| file.register(number, ty));
            all.filter(|register| class.members.touches(PReg::new(register.unit()))).find(is_free)
        }?;
        self.taken |= register.units();
        Some(register)
    }
}

impl Convention for Fast {
    fn result(&mut self, value: &mut Passing) -> Result<bool> {
        Ok(assign_result(&self.cpu, value))
    }

    fn argument(&mut self, value: &mut Passing) -> Result<()> {
        for leaf in &mut value.leaves {
            if let Shape::ByVal { bytes, align } = leaf.shape {
                let word = Align::covering(self.cpu.word.bytes().into());
                leaf.on_stack(Ty::S32, self.area.reserve(word.round_up(bytes.max(1)), align));
                continue;
            }
            let (ty, count) = split(&self.cpu, leaf);
            for _ in 0..count {
                let bytes = ty.bytes().into();
                match self.take(ty) {
                    Some(register) => leaf.in_register(ty, register),
                    None => leaf.on_stack(ty, self.area.reserve(bytes, Align::covering(bytes))),
                }
            }
        }
        Ok(())
    }

    fn finish(&mut self, layout: &mut CallLayout) {
        finish(&self.cpu, self.area.bytes, layout);
    }
}
