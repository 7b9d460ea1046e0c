//! What shared passes ask about optimised code.

use machine::Tuning;
use mir::{Access, Ty};

use crate::subtarget::Subtarget;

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
}
