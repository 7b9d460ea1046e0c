//! The operations that are spelled as inline assembly.

use std::fmt::Write;

use lower::assembly::{FloatControl, Purpose, Snippet};

use crate::subtarget::Subtarget;

pub fn float_controls(cpu: &Subtarget) -> Vec<FloatControl> {
    let save = ".set noat\n\tcfc1 $$1, $$31\n\tsw $$1, 0($0)";
    let load = ".set noat\n\tlw $$1, 0($0)\n\tctc1 $$1, $$31";
    cpu.has_fpu().then(|| FloatControl::new(save, load, 0)).into_iter().collect()
}

/// `_mcount` takes the return address in `$at`, and keeps the arguments. Under o32 it pops two words,
/// and in position-independent code it loads a `$gp` of its own.
pub fn snippet(cpu: &Subtarget, purpose: Purpose) -> Option<Snippet> {
    let Purpose::CountCall("_mcount") = purpose else { return None };
    let call = if cpu.pic { "move $$25, $1\n\tjalr $$25" } else { "jal _mcount" };
    let slot = if cpu.is_64_bit() { "nop" } else { "addiu $$sp, $$sp, -8" };
    let mut template = format!(".set noat\n\t.set noreorder\n\tmove $$1, $0\n\t{call}\n\t{slot}");
    let mut constraints = if cpu.pic { "r,r" } else { "r" }.to_owned();
    if cpu.pic && !cpu.is_64_bit() {
        template = format!("move $$16, $$gp\n\t{template}\n\tmove $$gp, $$16");
        constraints += ",~{$16}";
    }
    for number in [2, 3, 24, 25, 31].into_iter().chain(8..16) {
        _ = write!(constraints, ",~{{${number}}}");
    }
    Some(Snippet::new(template, constraints + ",~{memory}"))
}
