//! What shared passes ask about optimised code.

use machine::{Backend, Tuning};
use mir::{Access, Function, RegSet, Ty};

use crate::fusion;
use crate::regs::GPRS;
use crate::subtarget::{AVX, Subtarget};

impl Tuning for Subtarget {
    fn word(&self) -> Ty {
        self.word
    }

    fn indexes(&self, _: Ty, _: Access, scale: i64, _: bool) -> bool {
        matches!(scale, 1 | 2 | 4 | 8)
    }

    fn spare_pointers(&self) -> usize {
        if self.is_64_bit() { 5 } else { 2 }
    }

    /// Windows wants the prologue first, and probes need a register.
    fn frameless_registers(&self) -> RegSet {
        let probes_early = self.probe_interval.is_some_and(|interval| interval < 1 << 12);
        if self.platform.windows.is_some() || probes_early { RegSet::EMPTY } else { GPRS }
    }

    fn fuse(&self, function: &mut Function) {
        fusion::run(function, &self.isa(), self.has(AVX));
    }
}
